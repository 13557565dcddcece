//! An item with no wearer, as plain meshes: to lie on the ground, and for its icon.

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
    mesh::{Geometry, influences},
    rig::{Fit, JointBinding, Rig, Role},
};
use fyrox::scene::mesh::surface::SurfaceResource;
use std::sync::Arc;

/// The share of its depth that a garment keeps when it lies flat.
const FLAT: f32 = 0.14;

pub(crate) struct UnwornItem {
    /// About the middle of the item, with no bones.
    pub meshes: Vec<MeshPlan>,
    pub rig: Arc<Rig>,
    /// From the item's model to the meshes.
    pub placement: Mat4,
    /// Where that middle is in the item's model.
    pub(super) centre: Vec3,
    /// Whether it is a garment that has been laid on its back.
    pub is_flat: bool,
    pub(super) is_skinned: bool,
    /// The role of the bone that moves most of it in its own file.
    pub(super) role: Option<Role>,
    /// That bone.
    pub bone: usize,
}

static LOOSE: Cache<(ItemId, Paint, bool), UnwornItem> =
    Cache::sized("mesh loose", |loose| plan::bytes(&loose.meshes));

impl UnwornItem {
    /// Y is up and Z is ahead, except in a garment that `may_lie_flat`.
    pub fn of(item: &LoadedItem, may_lie_flat: bool) -> Result<Arc<Self>, Problem> {
        LOOSE.get((item.settings.id, item.paint.clone(), may_lie_flat), || {
            Self::new(item, may_lie_flat)
        })
    }

    fn new(item: &LoadedItem, may_lie_flat: bool) -> Result<Self, Problem> {
        let settings = &item.settings;
        let alone =
            |rig: &Arc<Rig>| Fit::alone(rig, &settings.name, &settings.fit.meshes).map(Arc::new);
        let (mut meshes, fit) = fit::plan_by(&item.model, &settings.name, alone)?;
        plan::mark_skin(&mut meshes, &settings.skin).map_err(|why| item.refusal(why))?;
        item.paint.check().map_err(|why| item.refusal(why))?;

        let (rig, mut weights) = (&fit.part, vec![0.0; fit.part.bones.len()]);
        let mut geometries = Vec::new();
        for surface in meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces) {
            if !surface.is_skin {
                item.paint.apply(surface);
            }
            geometries.push(unskin(rig, &surface.data, &surface.anchors, &mut weights));
        }
        if geometries.iter().all(|own| own.triangles.is_empty()) {
            return Err(Problem::new(
                ProblemKind::BadFile,
                &settings.name,
                "it has no visible mesh. Export it with one.",
            ));
        }
        let bone = (0..weights.len())
            .max_by(|&a, &b| weights[a].total_cmp(&weights[b]))
            .unwrap_or(0);
        let role = rig.nearest_role(bone);
        // Hair, shoes and things for a hand keep their shape.
        let ends = Role::LEGS.iter().flat_map(|leg| &leg[2..]).chain(&[
            Role::Head,
            Role::LeftHand,
            Role::RightHand,
        ]);
        let is_stiff = |role| ends.clone().any(|&end| end == role);
        let is_flat = may_lie_flat && fit.is_skinned && !role.is_some_and(is_stiff);

        let stance = rig
            .humanoid
            .stance(rig)
            .filter(|_| fit.is_skinned)
            .unwrap_or_default();
        let (least, most) = math::bounds(
            geometries
                .iter()
                .flat_map(|own| &own.vertices)
                .map(|own| own.position),
        );
        let centre = (least + most) / 2.0;
        let mut shape = stance
            .inverse()
            .to_homogeneous()
            .prepend_translation(&-centre);
        if is_flat {
            let on_back = math::frame(-Vec3::z(), Vec3::y()).to_homogeneous();
            shape = on_back * Mat4::new_nonuniform_scaling(&Vec3::new(1.0, 1.0, FLAT)) * shape;
        }
        // The normals keep the garment's folds.
        let turn = math::rotation(&shape);
        for (surface, mut geometry) in meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.surfaces)
            .zip(geometries)
        {
            for vertex in &mut geometry.vertices {
                vertex.position = math::point(&shape, vertex.position);
                vertex.normal = turn * vertex.normal;
                vertex.tangent = (turn * vertex.tangent.xyz()).push(vertex.tangent.w);
            }
            surface.data = SurfaceResource::new_embedded(geometry.into_surface_data(false));
        }
        Ok(Self {
            meshes,
            rig: rig.clone(),
            placement: shape,
            centre,
            is_flat,
            is_skinned: fit.is_skinned,
            role,
            bone,
        })
    }

    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let mut corners = Vec::new();
        for surface in self.meshes.iter().flat_map(|mesh| &mesh.surfaces) {
            let Geometry {
                vertices,
                triangles,
                ..
            } = Geometry::read(&surface.data);
            corners.extend(
                triangles
                    .iter()
                    .map(|own| own.map(|corner| vertices[corner as usize].position)),
            );
        }
        corners
    }
}

/// Moves a surface into the model's space, in the bind pose. It adds to each bone's share of the `weights`.
fn unskin(
    rig: &Rig,
    data: &SurfaceResource,
    anchors: &[JointBinding],
    weights: &mut [f32],
) -> Geometry {
    let mut geometry = Geometry {
        shapes: None,
        ..Geometry::read(data)
    };
    let palette: Vec<_> = anchors.iter().map(|anchor| anchor.matrix(rig)).collect();
    for vertex in &mut geometry.vertices {
        let matrix = dollworks_core::mesh::skinning::skinning_matrix(vertex, &palette);
        for (joint, weight) in influences(vertex) {
            if let Some(anchor) = anchors.get(joint) {
                weights[anchor.host_bone] += weight;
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
