//! Cuts hidden triangles out of surfaces, and finds which of an item's triangles are opaque.
//!
//! Only opaque triangles hide what is under them. The `cover` module of `dollworks-core` works out
//! what that is.
//!
//! A triangle is "hidden" when an item lies over it. A `Hidden` has a mask for each surface, with a
//! flag for each triangle. A "plan" describes a mesh or a surface that is not yet in a scene.

use super::{
    derivation::Derivation,
    plan::{MeshPlan, SurfacePlan},
};
use crate::{
    geometry::GeometryExt,
    material::texels::{self, with_texels},
};
use dollworks_core::{
    mesh::{Geometry, lod},
    tailor::cover::{Hidden, Opaque},
};
use fyrox::{
    core::algebra::Vector2,
    scene::mesh::{RenderPath, surface::SurfaceResource},
};
use std::sync::Arc;

/// How many samples of the texture's alpha are taken along each edge of a triangle.
const SAMPLES_PER_EDGE: usize = 5;

/// How far the samples are set in from a triangle's edges, as a fraction of their spacing.
const SAMPLE_INSET: f32 = 0.33;

/// What is left of a surface once its hidden triangles are removed.
pub(super) enum Cut {
    /// No triangle is hidden.
    Whole,
    /// Some triangles are hidden.
    Partial {
        /// The geometry without them.
        rest: SurfaceResource,
        /// How that was made.
        derivation: Arc<Derivation>,
    },
    /// Every triangle is hidden.
    Empty,
}

impl Cut {
    /// Removes the hidden triangles from a surface's geometry. `hidden` has an entry for each thing
    /// that covers the surface, and `surface_index` finds the surface within an entry.
    pub fn new(data: &SurfaceResource, surface_index: usize, hidden: &[Arc<Hidden>]) -> Self {
        let masks: Vec<_> = hidden
            .iter()
            .filter_map(|surfaces| surfaces.get(surface_index))
            .filter(|mask| mask.contains(&true))
            .collect();
        if crate::geometry::has_no_triangles(data) {
            return Self::Empty;
        }
        if masks.is_empty() {
            return Self::Whole;
        }

        let is_hidden =
            |triangle: usize| masks.iter().any(|mask| mask.get(triangle) == Some(&true));
        let mut geometry = Geometry::read(data);
        let hidden_vertices =
            lod::hidden_vertices(geometry.vertices.len(), &geometry.triangles, is_hidden);
        let mut indices = 0..;
        geometry
            .triangles
            .retain(|_| !indices.next().is_some_and(is_hidden));
        if geometry.triangles.is_empty() {
            return Self::Empty;
        }

        let rest = geometry.without_loose_vertices().into_data();
        let derivation = Derivation {
            hidden_vertices,
            ..Derivation::clone(&Derivation::of(data))
        }
        .record(&rest);
        Self::Partial { rest, derivation }
    }

    /// Gives a surface the geometry that is left. Returns `false` if there is none, in which case
    /// the caller must drop the surface.
    pub fn apply(&self, surface: &mut SurfacePlan) -> bool {
        if let Self::Partial { rest, derivation } = self {
            surface.data = rest.clone();
            surface.derivation = Some(derivation.clone());
        }
        !matches!(self, Self::Empty)
    }

    /// The memory that its geometry takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Partial { rest, .. } => crate::geometry::size_in_bytes(rest),
            Self::Whole | Self::Empty => 0,
        }
    }
}

/// Returns, for each of an item's surfaces, the triangles that cannot be seen through.
pub(super) fn opaque_triangles(item: &[MeshPlan]) -> Opaque {
    let mut opaque = Opaque::new();
    for mesh in item {
        for surface in &mesh.surfaces {
            let is_blended =
                mesh.render_path != RenderPath::Deferred && texels::blends(&surface.material);
            opaque.push(if is_blended {
                Vec::new()
            } else {
                triangles_without_holes(surface)
            });
        }
    }
    opaque
}

/// Returns the triangles in which the alpha test cuts no holes, as it does in lace or hair cards.
fn triangles_without_holes(surface: &SurfacePlan) -> Vec<[u32; 3]> {
    // `None` means that no texel is sure to pass the alpha test.
    let Some(min_alpha) = texels::least_solid_alpha(&surface.material) else {
        return Vec::new();
    };
    let Geometry {
        vertices,
        extras,
        mut triangles,
        ..
    } = Geometry::read(&surface.data);

    // `extras` has the vertex colours, and is empty if the surface has none.
    let has_vertex_alpha = |index: &u32| {
        extras
            .get(*index as usize)
            .is_some_and(|extra| extra.colour.w < 1.0)
    };
    triangles.retain(|triangle| !triangle.iter().any(has_vertex_alpha));

    // Every texel passes, so there is no need to read the texture.
    if min_alpha == 0 {
        return triangles;
    }

    with_texels(&surface.material, |texel_at| {
        triangles.retain(|triangle| {
            let corner_uvs = triangle.map(|index| vertices[index as usize].tex_coord);
            sample_uvs(corner_uvs).all(|uv| texel_at(uv).a >= min_alpha)
        })
    });
    triangles
}

/// Returns texture coordinates on a regular barycentric grid inside a triangle.
fn sample_uvs([a, b, c]: [Vector2<f32>; 3]) -> impl Iterator<Item = Vector2<f32>> {
    fn weight(step: usize) -> f32 {
        (step as f32 + SAMPLE_INSET) / SAMPLES_PER_EDGE as f32
    }

    (0..SAMPLES_PER_EDGE).flat_map(move |i| {
        (0..SAMPLES_PER_EDGE - i).map(move |j| a + (b - a) * weight(i) + (c - a) * weight(j))
    })
}
