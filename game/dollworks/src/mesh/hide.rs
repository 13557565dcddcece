//! Cuts hidden triangles out of surfaces, and finds which of an item's triangles are opaque.

use super::plan::{MeshPlan, SurfacePlan};
use crate::{
    geometry::GeometryExt,
    material::texels::{self, with_texels},
};
use dollworks_core::mesh::{
    Geometry,
    cover::{Hidden, Opaque},
};
use fyrox::scene::mesh::{RenderPath, surface::SurfaceResource};
use std::sync::Arc;

/// What is left of a surface.
pub(super) enum Cut {
    Whole,
    Part(SurfaceResource),
    Nothing,
}

impl Cut {
    /// Returns whether anything is left.
    pub fn apply(&self, surface: &mut SurfacePlan) -> bool {
        if let Self::Part(data) = self {
            surface.data = data.clone();
        }
        !matches!(self, Self::Nothing)
    }
}

/// Leaves the hidden triangles out of the surface that has this `place` in each list.
pub(super) fn cut(data: &SurfaceResource, place: usize, hidden: &[Arc<Hidden>]) -> Cut {
    let masks: Vec<_> = hidden
        .iter()
        .filter_map(|hidden| hidden.get(place))
        .filter(|mask| mask.contains(&true))
        .collect();
    if masks.is_empty() {
        return Cut::Whole;
    }
    let mut geometry = Geometry::read(data);
    let mut indices = 0..;
    geometry.triangles.retain(|_| {
        indices
            .next()
            .is_some_and(|index| !masks.iter().any(|mask| mask.get(index) == Some(&true)))
    });
    if geometry.triangles.is_empty() {
        Cut::Nothing
    } else {
        Cut::Part(geometry.without_loose_vertices().into_data())
    }
}

pub(super) fn opaque_triangles(item: &[MeshPlan]) -> Opaque {
    let of_surface = |mesh: &MeshPlan, surface: &SurfacePlan| {
        let is_blended =
            mesh.render_path != RenderPath::Deferred && texels::blends(&surface.material);
        if is_blended {
            Vec::new()
        } else {
            solid_triangles(surface)
        }
    };
    item.iter()
        .flat_map(|mesh| {
            mesh.surfaces
                .iter()
                .map(move |surface| of_surface(mesh, surface))
        })
        .collect()
}

/// The triangles that the material's alpha does not cut into, as it does in lace or hair cards.
fn solid_triangles(SurfacePlan { data, material, .. }: &SurfacePlan) -> Vec<[u32; 3]> {
    /// Along each edge of a triangle.
    const SAMPLES: usize = 5;
    let Some(least) = texels::least_solid_alpha(material) else {
        return Vec::new();
    };
    let Geometry {
        vertices,
        extras,
        mut triangles,
        ..
    } = Geometry::read(data);
    let is_faded = |index: &u32| {
        extras
            .get(*index as usize)
            .is_some_and(|extra| extra.colour.w < 1.0)
    };
    triangles.retain(|triangle| !triangle.iter().any(is_faded));
    if least == 0 {
        return triangles;
    }
    // A third of a step in from the edges.
    let share = |step: usize| (step as f32 + 0.33) / SAMPLES as f32;
    with_texels(material, |texel| {
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].tex_coord);
            let mut grid =
                (0..SAMPLES).flat_map(|i| (0..SAMPLES - i).map(move |j| (share(i), share(j))));
            grid.all(|(i, j)| texel(a + (b - a) * i + (c - a) * j).a >= least)
        })
    });
    triangles
}
