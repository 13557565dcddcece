//! Where a character's limbs are, worked out from its bones.

use crate::{
    math::{self, Mat4, Quat, Vec3},
    pose::runner,
    skeleton::Skeleton,
};
use dollworks_core::ragdoll::Hit;
use dollworks_core::{
    ragdoll::{Capsule, RagdollPlan},
    rig::Role,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::{f32::consts::TAU, sync::Arc};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LimbHit {
    /// The limb's bone.
    pub bone: Handle<Node>,
    /// For a humanoid: which part of the body that is.
    pub role: Option<Role>,
    /// In metres from the ray's origin.
    pub distance: f32,
    pub point: Vec3,
}

impl Hit for LimbHit {
    fn point(&self) -> Vec3 {
        self.point
    }
}

pub(super) struct Shapes {
    pub skeleton: Skeleton,
    pub plan: Arc<RagdollPlan>,
}

impl Shapes {
    pub fn pose(&self, graph: &Graph) -> Vec<Mat4> {
        runner::true_pose(graph, &self.skeleton)
    }

    pub fn capsules(&self, graph: &Graph) -> Vec<(Handle<Node>, Capsule)> {
        let bones = self
            .plan
            .limbs
            .iter()
            .map(|limb| self.skeleton.nodes[limb.bone]);
        bones
            .zip(self.plan.world_capsules(&self.pose(graph)))
            .collect()
    }

    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LimbHit> {
        let Self { skeleton, plan } = self;
        let direction = math::direction(direction)
            .filter(|_| math::is_finite(&origin) && max_distance >= 0.0)?;
        let (centre, radius) = skeleton.world_reach(graph);
        let along = (centre - origin).dot(&direction).clamp(0.0, max_distance);
        // The bones of one that waits for its turn may be some way from its pose.
        if (origin + direction * along - centre).norm() > 2.0 * radius {
            return None;
        }
        let pose = self.pose(graph);
        let hits = plan.world_capsules(&pose).zip(&plan.limbs);
        let hits = hits.filter_map(|(capsule, limb)| {
            Some((
                capsule.cast_ray(origin, direction, max_distance)?,
                limb.bone,
            ))
        });
        let (distance, bone) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(LimbHit {
            bone: skeleton.nodes[bone],
            role: skeleton.rig.humanoid.role(bone),
            distance,
            point: origin + direction * distance,
        })
    }

    pub fn joint_limits(&self, graph: &Graph) -> Vec<Vec<Vec3>> {
        const SEGMENTS: usize = 24;
        let pose = self.pose(graph);
        let outlines = self.plan.limbs.iter().filter_map(|limb| {
            let parent = &self.plan.limbs[limb.parent?];
            let (to_world, joint) = (
                pose[parent.bone] * parent.to_bone,
                math::position(&pose[limb.bone]),
            );
            let outline = (0..=SEGMENTS).flat_map(|step| {
                let (sin, cos) = (step as f32 / SEGMENTS as f32 * TAU).sin_cos();
                let swing = Quat::new(limb.half_range.component_mul(&Vec3::new(cos, 0.0, sin)));
                let half_limb = limb.middle * swing * Vec3::y() * limb.capsule.length() * 0.5;
                let point = joint + to_world.transform_vector(&half_limb);
                // A spoke at each quarter shows it as a cone, or as a fan.
                if step % (SEGMENTS / 4) == 0 {
                    vec![point, joint, point]
                } else {
                    vec![point]
                }
            });
            Some(outline.collect())
        });
        outlines.collect()
    }

    pub fn is_face_up(&self, graph: &Graph) -> bool {
        let [_, front] = self.trunk_axes(&self.pose(graph));
        front.y > 0.0
    }

    /// The directions in the world of the first limb's head end, and of its front.
    pub fn trunk_axes(&self, pose: &[Mat4]) -> [Vec3; 2] {
        let (rig, first) = (&self.skeleton.rig, &self.plan.limbs[0]);
        let (stance, to_world) = (
            rig.humanoid.stance(rig).unwrap_or_default(),
            pose[first.bone] * first.to_bone,
        );
        [Vec3::y(), Vec3::z()].map(|axis| to_world.transform_vector(&(stance * axis)))
    }
}
