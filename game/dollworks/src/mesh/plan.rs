//! What each step of the pipeline takes and gives: meshes that are not yet in a scene.
//!
//! The pipeline turns a body and its items into the meshes that are drawn. The "host" is the
//! wearer. "Chains" are the bones that an item has and its wearer lacks, such as those of a skirt.

use super::derivation::Derivation;
use crate::{geometry, problem::listed};
use dollworks_core::{
    rig::{JointBinding, SkinnedSurface, names},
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
use std::{collections::BTreeSet, sync::Arc};

/// All that is needed to build a mesh node. It refers to bones by index, so one plan serves every
/// character with the same rig.
#[derive(Clone)]
pub(crate) struct MeshPlan {
    /// The name of the node that it was read from.
    pub name: String,
    /// Its surfaces, each of which is one draw call.
    pub surfaces: Vec<SurfacePlan>,
    /// The names and weights of its morph targets.
    pub blend_shapes: Vec<BlendShape>,
    /// What an item's file calls the material of each surface.
    pub material_names: Vec<String>,
    /// The chains of item bones, which the host lacks, that its surfaces may be skinned to.
    pub chains: Vec<Arc<Chains>>,
    /// Whether it casts shadows.
    pub cast_shadows: bool,
    /// Whether the deferred or the forward renderer draws it.
    pub render_path: RenderPath,
    /// Which cameras draw it.
    pub render_mask: BitMask,
}

/// One surface of a [`MeshPlan`].
#[derive(Clone, PartialEq)]
pub(crate) struct SurfacePlan {
    /// Its vertices and triangles.
    pub data: SurfaceResource,
    /// The material that draws it.
    pub material: MaterialResource,
    /// Its bone list: for each joint that the vertices index, the bone that moves it.
    pub joint_bindings: Vec<JointBinding>,
    /// Whether it is bare skin that comes with an item.
    pub is_skin: bool,
    /// How it was made from another surface, if that is known. Holding that keeps it in its cache,
    /// for batching to find.
    pub derivation: Option<Arc<Derivation>>,
}

impl MeshPlan {
    /// Whether one node could draw the surfaces of both.
    pub fn is_drawn_like(&self, other: &Self) -> bool {
        self.cast_shadows == other.cast_shadows
            && self.render_path == other.render_path
            && self.render_mask == other.render_mask
    }

    /// Whether a node that was built from this plan is still as it was built. One that the game has
    /// hidden, repainted or given children must not be reused for the next item.
    pub fn is_drawn_by(&self, mesh: &Mesh) -> bool {
        let materials = mesh.surfaces().iter().map(|surface| surface.material());
        mesh.visibility()
            && mesh.is_enabled()
            && mesh.children().is_empty()
            && *mesh.render_mask == self.render_mask
            && mesh.cast_shadows() == self.cast_shadows
            && materials.eq(self.surfaces.iter().map(|surface| &surface.material))
    }

    /// Forgets its blend shapes if none of its surfaces has any left.
    pub fn drop_unused_blend_shapes(&mut self) {
        if (self.surfaces.iter()).all(|surface| geometry::shape_names(&surface.data).is_empty()) {
            self.blend_shapes.clear();
        }
    }

    /// Plans a mesh with the settings of `mesh`, and the geometry and bones of `surfaces`. Each
    /// comes with the index of the surface of `mesh` whose material it takes.
    pub fn from_mesh(
        mesh: &Mesh,
        surfaces: impl IntoIterator<Item = (usize, SkinnedSurface)>,
    ) -> Self {
        let plan_surface = |(index, surface): (usize, SkinnedSurface)| {
            Some(SurfacePlan {
                data: geometry::to_surface(&surface.geometry),
                material: mesh.surfaces().get(index)?.material().clone(),
                joint_bindings: surface.joint_bindings,
                is_skin: false,
                derivation: None,
            })
        };
        Self {
            name: mesh.name_owned(),
            surfaces: surfaces.into_iter().filter_map(plan_surface).collect(),
            blend_shapes: mesh.blend_shapes().to_vec(),
            material_names: Vec::new(),
            chains: Vec::new(),
            cast_shadows: mesh.cast_shadows(),
            render_path: mesh.render_path(),
            render_mask: *mesh.render_mask,
        }
    }
}

/// Gives an item's chains to all of its meshes, unless the chains are empty.
pub(super) fn set_chains(meshes: &mut [MeshPlan], chains: &Arc<Chains>) {
    if chains.is_empty() {
        return;
    }
    for mesh in meshes {
        mesh.chains = vec![chains.clone()];
    }
}

/// Returns the memory that the meshes' vertices and triangles take.
pub(super) fn bytes(meshes: &[MeshPlan]) -> usize {
    meshes
        .iter()
        .flat_map(|mesh| &mesh.surfaces)
        .map(|surface| geometry::size_in_bytes(&surface.data))
        .sum()
}

/// Returns the geometry and bones of every surface, in the form that `dollworks-core` takes. The
/// geometry is shared, not copied.
pub(super) fn skinned_surfaces(meshes: &[MeshPlan]) -> Vec<SkinnedSurface> {
    meshes
        .iter()
        .flat_map(|mesh| &mesh.surfaces)
        .map(|surface| SkinnedSurface {
            geometry: geometry::as_shared(&surface.data),
            joint_bindings: surface.joint_bindings.clone(),
        })
        .collect()
}

/// Gives the meshes new geometry and bones, in the order of [`skinned_surfaces`].
pub(super) fn set_skinned_surfaces(meshes: &mut [MeshPlan], replacements: &[SkinnedSurface]) {
    let surfaces = meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces);
    for (surface, replacement) in surfaces.zip(replacements) {
        surface.data = geometry::to_surface(&replacement.geometry);
        surface.joint_bindings = replacement.joint_bindings.clone();
    }
}

/// Marks the surfaces that use the named materials as bare skin. Returns an error for the first
/// name that no surface has.
pub(super) fn mark_skin(meshes: &mut [MeshPlan], materials: &[String]) -> Result<(), String> {
    for wanted in materials.iter().filter(|name| !name.trim().is_empty()) {
        let mut is_found = false;
        for mesh in meshes.iter_mut() {
            for (surface, name) in mesh.surfaces.iter_mut().zip(&mesh.material_names) {
                // A name's key is the same for all of its spellings.
                if names::key(name) == names::key(wanted) {
                    surface.is_skin = true;
                    is_found = true;
                }
            }
        }

        if !is_found {
            let choices: BTreeSet<_> = meshes
                .iter()
                .flat_map(|mesh| &mesh.material_names)
                .collect();
            return Err(format!(
                "its Skin Materials has \"{wanted}\", which is not in the model. Choose from {}.",
                listed(choices)
            ));
        }
    }
    Ok(())
}
