//! The shape step: gives a look's meshes its blend shapes and its physique.
//!
//! A "look" is a body with all of its items. Its "physique" is its weight, muscle and head sliders.
//! A "plan" is the data from which a mesh node or a surface will be built.

use super::plan::{self, MeshPlan};
use crate::geometry;
use dollworks_core::{
    rig::Rig,
    tailor::{self, Anatomy, BodyShape},
};
use std::sync::Arc;

/// Bakes the body shape's blend shapes into the meshes, and then deforms them to its physique.
pub(super) fn apply(rig: &Arc<Rig>, shape: &BodyShape, meshes: &mut [MeshPlan]) {
    if !shape.blend_shapes.is_empty() {
        for mesh in meshes.iter_mut() {
            bake_blend_shapes(mesh, shape);
        }
    }

    if shape.changes_physique()
        && let Ok(anatomy) = Anatomy::of(rig)
    {
        let reshaped = tailor::reshape(&anatomy, shape, &plan::skinned_surfaces(meshes));
        if let Some(surfaces) = reshaped {
            plan::set_skinned_surfaces(meshes, &surfaces);
        }
    }
}

/// Applies the blend shapes that `shape` lists to the vertices, and removes them from the mesh.
fn bake_blend_shapes(mesh: &mut MeshPlan, shape: &BodyShape) {
    mesh.blend_shapes
        .retain(|blend_shape| shape.blend_shape(&blend_shape.name).is_none());
    for surface in &mut mesh.surfaces {
        if let Some(baked) = tailor::bake(&geometry::as_shared(&surface.data), shape) {
            surface.data = geometry::to_surface(&baked);
        }
    }
}
