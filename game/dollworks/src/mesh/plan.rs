//! What each step of the pipeline takes and gives: meshes that are not yet in a scene.

use crate::{geometry, problem::listed};
use dollworks_core::{
    mesh::SkinnedSurface,
    rig::{JointBinding, names},
    springs::Chains,
};
use fyrox::{
    material::MaterialResource,
    scene::{
        collider::BitMask,
        mesh::{
            Mesh, RenderPath,
            surface::{BlendShape, SurfaceResource},
        },
    },
};
use std::sync::Arc;

/// A mesh for any instance of one host.
#[derive(Clone)]
pub(crate) struct MeshPlan {
    pub name: String,
    pub surfaces: Vec<SurfacePlan>,
    pub blend_shapes: Vec<BlendShape>,
    /// What an item's file calls the material of each surface.
    pub material_names: Vec<String>,
    /// The bones of their own that its surfaces may be on.
    pub chains: Vec<Arc<Chains>>,
    pub cast_shadows: bool,
    pub render_path: RenderPath,
    pub render_mask: BitMask,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SurfacePlan {
    pub data: SurfaceResource,
    pub material: MaterialResource,
    pub anchors: Vec<JointBinding>,
    /// Whether it is bare skin that comes with an item.
    pub is_skin: bool,
}

impl MeshPlan {
    /// Whether one node could draw the surfaces of both.
    pub fn is_drawn_like(&self, other: &Self) -> bool {
        (self.cast_shadows, self.render_path, self.render_mask)
            == (other.cast_shadows, other.render_path, other.render_mask)
    }

    /// False once the game has hidden or repainted the mesh, which must not pass to the next item.
    pub fn is_drawn_by(&self, mesh: &Mesh) -> bool {
        let materials = mesh
            .surfaces()
            .iter()
            .map(|surface| surface.material().key());
        mesh.visibility()
            && mesh.is_enabled()
            && mesh.children().is_empty()
            && (*mesh.render_mask, mesh.cast_shadows()) == (self.render_mask, self.cast_shadows)
            && materials.eq(self.surfaces.iter().map(|surface| surface.material.key()))
    }

    /// `mesh`, with other geometry and bones for each of its surfaces.
    pub fn like(mesh: &Mesh, surfaces: impl IntoIterator<Item = SkinnedSurface>) -> Self {
        let surfaces = mesh.surfaces().iter().zip(surfaces);
        Self {
            name: mesh.name_owned(),
            surfaces: surfaces
                .map(|(own, SkinnedSurface { data, anchors })| SurfacePlan {
                    data: geometry::to_surface(&data),
                    material: own.material().clone(),
                    anchors,
                    is_skin: false,
                })
                .collect(),
            blend_shapes: mesh.blend_shapes().to_vec(),
            material_names: Vec::new(),
            chains: Vec::new(),
            cast_shadows: mesh.cast_shadows(),
            render_path: mesh.render_path(),
            render_mask: *mesh.render_mask,
        }
    }
}

/// Gives an item's chains to all of its meshes.
pub(super) fn set_chains(meshes: &mut [MeshPlan], chains: &Arc<Chains>) {
    meshes
        .iter_mut()
        .filter(|_| !chains.is_empty())
        .for_each(|mesh| mesh.chains = vec![chains.clone()]);
}

/// The size of their vertices and triangles.
pub(super) fn bytes(meshes: &[MeshPlan]) -> usize {
    meshes
        .iter()
        .flat_map(|mesh| &mesh.surfaces)
        .map(|surface| geometry::bytes(&surface.data))
        .sum()
}

pub(super) fn bound(meshes: &[MeshPlan]) -> Vec<SkinnedSurface> {
    meshes
        .iter()
        .flat_map(|mesh| &mesh.surfaces)
        .map(|own| SkinnedSurface {
            data: geometry::share(&own.data),
            anchors: own.anchors.clone(),
        })
        .collect()
}

/// The reverse of [`bound`].
pub(super) fn rebind(meshes: &mut [MeshPlan], surfaces: &[SkinnedSurface]) {
    for (own, new) in meshes
        .iter_mut()
        .flat_map(|mesh| &mut mesh.surfaces)
        .zip(surfaces)
    {
        own.data = geometry::to_surface(&new.data);
        own.anchors = new.anchors.clone();
    }
}

pub(super) fn mark_skin(meshes: &mut [MeshPlan], materials: &[String]) -> Result<(), String> {
    for wanted in materials.iter().filter(|name| !name.trim().is_empty()) {
        let named = meshes
            .iter_mut()
            .flat_map(|mesh| mesh.surfaces.iter_mut().zip(&mesh.material_names));
        let own = named.filter(|(_, name)| names::key(name) == names::key(wanted));
        if own.map(|(surface, _)| surface.is_skin = true).count() == 0 {
            let all: std::collections::BTreeSet<_> = meshes
                .iter()
                .flat_map(|mesh| &mesh.material_names)
                .collect();
            return Err(format!(
                "its Skin Materials has \"{wanted}\", which is not in the model. Choose from {}.",
                listed(all)
            ));
        }
    }
    Ok(())
}
