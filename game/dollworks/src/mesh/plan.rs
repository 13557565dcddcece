//! What each step of the pipeline takes and gives: meshes that are not yet in a scene.

use crate::{geometry, rig::Anchor};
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

/// A mesh for any instance of one host.
#[derive(Clone)]
pub(crate) struct MeshPlan {
    pub name: String,
    pub surfaces: Vec<SurfacePlan>,
    pub blend_shapes: Vec<BlendShape>,
    pub cast_shadows: bool,
    pub render_path: RenderPath,
    pub render_mask: BitMask,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SurfacePlan {
    pub data: SurfaceResource,
    pub material: MaterialResource,
    pub anchors: Vec<Anchor>,
}

impl MeshPlan {
    /// Whether one node could draw the surfaces of both.
    pub fn is_drawn_like(&self, other: &Self) -> bool {
        (self.cast_shadows, self.render_path, self.render_mask)
            == (other.cast_shadows, other.render_path, other.render_mask)
    }

    /// False once the game has hidden or repainted the mesh, which must not pass to the next item.
    pub fn is_drawn_by(&self, mesh: &Mesh) -> bool {
        let materials = mesh.surfaces().iter().map(|surface| surface.material().key());
        mesh.visibility()
            && mesh.is_enabled()
            && mesh.children().is_empty()
            && (*mesh.render_mask, mesh.cast_shadows()) == (self.render_mask, self.cast_shadows)
            && materials.eq(self.surfaces.iter().map(|surface| surface.material.key()))
    }

    /// `mesh`, with other geometry and bones for each of its surfaces.
    pub fn like(mesh: &Mesh, surfaces: impl IntoIterator<Item = (SurfaceResource, Vec<Anchor>)>) -> Self {
        let surfaces = mesh.surfaces().iter().zip(surfaces);
        Self {
            name: mesh.name_owned(),
            surfaces: surfaces
                .map(|(own, (data, anchors))| SurfacePlan { data, material: own.material().clone(), anchors })
                .collect(),
            blend_shapes: mesh.blend_shapes().to_vec(),
            cast_shadows: mesh.cast_shadows(),
            render_path: mesh.render_path(),
            render_mask: *mesh.render_mask,
        }
    }
}

/// Of the geometry.
pub(super) fn bytes(meshes: &[MeshPlan]) -> usize {
    meshes.iter().flat_map(|mesh| &mesh.surfaces).map(|surface| geometry::bytes(&surface.data)).sum()
}
