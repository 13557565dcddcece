//! The step that gives a look's meshes its body shape and its skin tone.

use super::plan::{self, MeshPlan, SurfacePlan};
use crate::{
    geometry::{self, GeometryExt},
    material::{
        shader,
        texels::{self, base_colour, with_texels},
    },
    math::{self, Vec3},
    problem::{Problem, ProblemKind},
};
use dollworks_core::{
    mesh::{Extra, Geometry, strongest_joint},
    rig::Rig,
    tailor::{self, Anatomy, BodyShape},
};
use fyrox::{fxhash::FxHashMap, material::MaterialResourceExtension};
use std::sync::Arc;

pub(super) fn apply(rig: &Arc<Rig>, shape: &BodyShape, meshes: &mut [MeshPlan]) {
    for mesh in meshes.iter_mut().filter(|_| !shape.blend_shapes.is_empty()) {
        mesh.blend_shapes
            .retain(|own| shape.blend_shape(&own.name).is_none());
        for surface in &mut mesh.surfaces {
            if let Some(baked) = tailor::bake(&geometry::share(&surface.data), shape) {
                surface.data = geometry::to_surface(&baked);
            }
        }
    }
    let body = shape
        .changes_physique()
        .then(|| Anatomy::of(rig).ok())
        .flatten();
    let surfaces = body.and_then(|body| tailor::reshape(&body, shape, &plan::bound(meshes)));
    plan::rebind(meshes, &surfaces.unwrap_or_default());
}

/// Tones the skin through vertex colours. That needs no new texture, so the look still combines.
pub(super) struct Tone {
    /// In sRGB, from 0 to 1.
    own: Vec3,
    factor: Vec3,
}

impl Tone {
    /// The body's own colour is the one that most of its face and hands have.
    pub fn new(rig: &Arc<Rig>, body: &[(usize, MeshPlan)], shape: &BodyShape) -> Option<Self> {
        const PALE: Vec3 = Vec3::new(1.0, 0.88, 0.8);
        const DARK: Vec3 = Vec3::new(0.44, 0.29, 0.2);
        const LEVELS: f32 = 10.0;
        let anatomy = (shape.tone != 0).then(|| Anatomy::of(rig).ok())??;
        let mut areas = FxHashMap::<_, (f32, Vec3)>::default();
        for surface in body.iter().flat_map(|mesh| &mesh.1.surfaces) {
            let geometry = Geometry::read(&surface.data);
            let colours = colours(surface, &geometry);
            for triangle in &geometry.triangles {
                let joint = strongest_joint(&geometry.vertices[triangle[0] as usize]);
                let Some(anchor) = joint.and_then(|joint| surface.anchors.get(joint)) else {
                    continue;
                };
                let matrix = anchor.matrix(rig);
                let [a, b, c] = triangle
                    .map(|own| math::point(&matrix, geometry.vertices[own as usize].position));
                if anatomy.is_often_bare(anchor.host_bone, a) {
                    let colour = colours[triangle[0] as usize];
                    // Gloves and hair can be larger than the face, but are seldom of its hue.
                    let is_warm = colour.x > colour.y && colour.y > colour.z && colour.x > 0.25;
                    let area = (b - a).cross(&(c - a)).norm() * if is_warm { 4.0 } else { 1.0 };
                    let sum = areas.entry(colour.map(|x| (x * LEVELS) as u8)).or_default();
                    *sum = (sum.0 + area, sum.1 + colour * area);
                }
            }
        }
        let (area, sum) = areas
            .into_values()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|most| most.0 > 0.0)?;
        let own = (sum / area).map(|x| x.max(0.02));
        let end = if shape.tone < 0 { PALE } else { DARK };
        let wanted = own.lerp(&end, shape.tone.abs() as f32 / BodyShape::LIMIT as f32);
        let ratio = wanted
            .map(texels::linear)
            .component_div(&own.map(texels::linear));
        Some(Self {
            own,
            factor: ratio.map(texels::srgb),
        })
    }

    /// Of a body, it tones what has the skin's colour. Of an item, it tones the surfaces that are marked as skin.
    pub fn apply(&self, meshes: &mut [MeshPlan], is_body: bool) -> Result<(), Problem> {
        for MeshPlan { name, surfaces, .. } in meshes {
            for surface in surfaces
                .iter_mut()
                .filter(|surface| is_body || surface.is_skin)
            {
                let mut geometry = Geometry::read(&surface.data);
                let skin = match surface.is_skin {
                    true => vec![true; geometry.vertices.len()],
                    false => self.find_skin(surface, &geometry),
                };
                if !skin.contains(&true) {
                    continue;
                }
                if !shader::is_ours(&surface.material) {
                    let message = "its material has another shader than the imported one, so it takes no skin tone. Use the model's own material, or set Tone to 0.";
                    return Err(Problem::new(ProblemKind::BadSetting, &*name, message));
                }
                geometry.extras.resize(skin.len(), Extra::PLAIN);
                for (extra, _) in geometry.extras.iter_mut().zip(skin).filter(|own| own.1) {
                    extra.colour.component_mul_assign(&self.factor.push(1.0));
                }
                surface.data = geometry.into_data();
                surface.material = surface.material.deep_copy_as_embedded();
                surface
                    .material
                    .data_ref()
                    .set_property(shader::VERTEX_COLOUR, true);
            }
        }
        Ok(())
    }

    /// A piece that is nearly all skin is toned whole, so that painted brows and lips leave no blotches.
    fn find_skin(&self, surface: &SurfacePlan, geometry: &Geometry) -> Vec<bool> {
        let is_skin = |colour: Vec3| {
            (0.6..1.4).contains(&(colour.sum() / self.own.sum()))
                && (colour / colour.sum() - self.own / self.own.sum()).norm() < 0.055
        };
        let mut skin: Vec<_> = colours(surface, geometry)
            .into_iter()
            .map(is_skin)
            .collect();
        for piece in crate::geometry::pieces(skin.len(), &geometry.triangles) {
            let share =
                piece.iter().filter(|&&vertex| skin[vertex]).count() as f32 / piece.len() as f32;
            if !(0.1..0.7).contains(&share) {
                piece
                    .into_iter()
                    .for_each(|vertex| skin[vertex] = share > 0.5);
            }
        }
        skin
    }
}

/// Each vertex's colour in sRGB, from 0 to 1.
fn colours(surface: &SurfacePlan, geometry: &Geometry) -> Vec<Vec3> {
    let base = base_colour(&surface.material).as_frgb();
    with_texels(&surface.material, |texel| {
        let painted = |place: usize| {
            geometry
                .extras
                .get(place)
                .unwrap_or(&Extra::PLAIN)
                .colour
                .xyz()
        };
        let vertices = geometry.vertices.iter().enumerate();
        vertices
            .map(|(place, own)| {
                texel(own.tex_coord)
                    .as_frgb()
                    .component_mul(&base)
                    .component_mul(&painted(place))
            })
            .collect()
    })
}
