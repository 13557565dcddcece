//! Turns an item with no wearer into static meshes, to lie on the ground or to be drawn as an icon.
//!
//! To "paint" an item is to give it the colours of its variant. A "role" is a humanoid's name for a
//! bone, such as Head. A `JointBinding`, or "anchor", is one entry in a surface's bone list. Here
//! the item is bound to its model's skeleton, so an anchor's `host_bone` is a bone of the item.

use super::{
    fit::{self, ItemId},
    item::LoadedItem,
    paint::Paint,
    plan::{self, MeshPlan},
};
use crate::{
    geometry::GeometryExt,
    math::{self, Mat4, Vec3},
    problem::{Problem, ProblemKind},
};
use dollworks_core::{
    cache::Cache,
    mesh::{Geometry, influences, skinning::skinning_matrix},
    rig::{Fit, JointBinding, Rig, Role},
};
use fyrox::scene::mesh::surface::SurfaceResource;
use std::sync::Arc;

/// The fraction of its depth that a garment keeps when it lies flat.
const FLAT_DEPTH_FRACTION: f32 = 0.14;

/// A painted item, baked in its bind pose.
pub(crate) struct UnwornItem {
    /// Its meshes, centred on the origin. Their vertices have no bone weights.
    pub meshes: Vec<MeshPlan>,
    /// The rig of the item's model.
    pub rig: Arc<Rig>,
    /// The transform from the item's model space to the space of `meshes`.
    pub model_to_mesh: Mat4,
    /// The centre of its bounding box, in the item's model space.
    pub(super) model_centre: Vec3,
    /// Whether it is a garment that has been flattened and laid on its back.
    pub is_flat: bool,
    /// Whether the model is skinned, as a garment is.
    pub(super) is_skinned: bool,
    /// The part of the body that `main_bone` is on.
    pub(super) role: Option<Role>,
    /// The bone with the most skin weight, as an index into the bones of `rig`.
    pub main_bone: usize,
}

/// Unworn items, by their file, their paint, and whether they may lie flat. The cache's name only
/// keeps its keys apart from those of the other caches, which share one store.
static UNWORN_ITEMS: Cache<(ItemId, Paint, bool), UnwornItem> =
    Cache::sized("mesh loose", |item| plan::bytes(&item.meshes));

impl UnwornItem {
    /// Bakes an item, or finds it in the cache. Y is up and Z is forward, except in a soft garment
    /// that `may_lie_flat`, which is laid on its back.
    pub fn of(item: &LoadedItem, may_lie_flat: bool) -> Result<Arc<Self>, Problem> {
        let key = (item.settings.id, item.paint.clone(), may_lie_flat);
        UNWORN_ITEMS.get(key, || Self::new(item, may_lie_flat))
    }

    fn new(item: &LoadedItem, may_lie_flat: bool) -> Result<Self, Problem> {
        let settings = &item.settings;
        let (mut meshes, fit) = fit::plan_with(&item.model, &settings.name, |rig| {
            // The item's skeleton stands in for a wearer's.
            Fit::plan_without_host(rig, &settings.name, &settings.fit).map(Arc::new)
        })?;
        plan::mark_skin(&mut meshes, &settings.skin_materials)
            .map_err(|reason| item.bad_setting(reason))?;
        item.paint
            .check()
            .map_err(|reason| item.bad_setting(reason))?;

        // The rig of the item's model.
        let rig = &fit.part;
        let mut bone_weights = vec![0.0_f32; rig.bones.len()];
        let mut geometries = Vec::new();
        for surface in meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces) {
            // Bare skin that comes with an item keeps its colour.
            if !surface.is_skin {
                item.paint.apply(surface);
            }
            geometries.push(bake_bind_pose(
                rig,
                &surface.data,
                &surface.joint_bindings,
                &mut bone_weights,
            ));
        }
        if geometries
            .iter()
            .all(|geometry| geometry.triangles.is_empty())
        {
            let message = "it has no visible mesh. Export it with one.";
            return Err(Problem::new(ProblemKind::BadFile, &settings.name, message));
        }

        let bone = (0..bone_weights.len())
            .max_by(|&a, &b| bone_weights[a].total_cmp(&bone_weights[b]))
            .unwrap_or(0);
        let role = rig.nearest_role(bone);
        let is_flat = may_lie_flat && fit.is_skinned && !role.is_some_and(is_extremity);

        let vertices = geometries.iter().flat_map(|geometry| &geometry.vertices);
        let (min, max) = math::bounds(vertices.map(|vertex| vertex.position));
        let model_centre = (min + max) / 2.0;

        // Centre the item, and undo the rotation in which a garment's skeleton stands in its file.
        let stance = rig
            .humanoid
            .stance(rig)
            .filter(|_| fit.is_skinned)
            .unwrap_or_default();
        let mut placement = stance
            .inverse()
            .to_homogeneous()
            .prepend_translation(&-model_centre);
        if is_flat {
            let flatten = Mat4::new_nonuniform_scaling(&Vec3::new(1.0, 1.0, FLAT_DEPTH_FRACTION));
            // `frame` takes the new Y and Z axes, so the garment's front (Z) comes to face up.
            let lay_on_back = math::frame(-Vec3::z(), Vec3::y()).to_homogeneous();
            placement = lay_on_back * flatten * placement;
        }

        let surfaces = meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces);
        for (surface, mut geometry) in surfaces.zip(geometries) {
            transform_vertices(&mut geometry, &placement);
            let with_bones = false;
            surface.data = SurfaceResource::new_embedded(geometry.into_surface_data(with_bones));
        }

        Ok(Self {
            meshes,
            rig: rig.clone(),
            model_to_mesh: placement,
            model_centre,
            is_flat,
            is_skinned: fit.is_skinned,
            role,
            main_bone: bone,
        })
    }

    /// Returns the corners of all its triangles, in the space of its meshes.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let mut triangles = Vec::new();
        for surface in self.meshes.iter().flat_map(|mesh| &mesh.surfaces) {
            let geometry = Geometry::read(&surface.data);
            for triangle in &geometry.triangles {
                triangles.push(triangle.map(|index| geometry.vertices[index as usize].position));
            }
        }
        triangles
    }
}

/// Whether a role is the head, a hand, a foot or the toes. What is worn there keeps its shape on
/// the ground, as hair and shoes do.
fn is_extremity(role: Role) -> bool {
    // Each leg lists its thigh and its shin first.
    let is_foot = Role::LEGS.iter().any(|leg| leg[2..].contains(&role));
    is_foot || matches!(role, Role::Head | Role::LeftHand | Role::RightHand)
}

/// Transforms the positions in full, but only rotates the normals and tangents. So a flattened
/// garment is still shaded with its folds.
fn transform_vertices(geometry: &mut Geometry, transform: &Mat4) {
    let rotation = math::rotation(transform);
    for vertex in &mut geometry.vertices {
        vertex.position = math::point(transform, vertex.position);
        vertex.normal = rotation * vertex.normal;
        vertex.tangent = (rotation * vertex.tangent.xyz()).push(vertex.tangent.w);
    }
}

/// Skins a surface into the model's space, in the bind pose, and drops its morph targets. It adds
/// each vertex's skin weights to the totals in `bone_weights`.
fn bake_bind_pose(
    rig: &Rig,
    data: &SurfaceResource,
    anchors: &[JointBinding],
    bone_weights: &mut [f32],
) -> Geometry {
    let mut geometry = Geometry {
        morph_targets: None,
        ..Geometry::read(data)
    };
    let palette: Vec<_> = anchors.iter().map(|anchor| anchor.matrix(rig)).collect();

    for vertex in &mut geometry.vertices {
        let matrix = skinning_matrix(vertex, &palette);
        for (joint, weight) in influences(vertex) {
            if let Some(anchor) = anchors.get(joint) {
                bone_weights[anchor.host_bone] += weight;
            }
        }

        let linear = math::linear(&matrix);
        vertex.position = math::point(&matrix, vertex.position);
        vertex.normal =
            math::direction(math::cofactors(&linear) * vertex.normal).unwrap_or(vertex.normal);
        vertex.tangent = math::direction(linear * vertex.tangent.xyz())
            .unwrap_or(Vec3::x())
            .push(vertex.tangent.w);
    }
    geometry
}
