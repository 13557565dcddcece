//! Answers queries about a character's limbs from its bones alone, so that they work with no
//! physics.
//!
//! A Crowd Budget is a script that writes the bones of distant characters less often. A plan's limb
//! 0 is the hips, which all the others hang from.

use crate::{
    math::{self, Mat4, Vec3},
    pose::{missed_steps::Feet, runner},
    skeleton::Skeleton,
};
use dollworks_core::{
    gravity::Gravity,
    ragdoll::{Capsule, Hit, PlannedLimb, RagdollPlan},
    rig::Role,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::{f32::consts::TAU, sync::Arc};

/// A ray is tested against the limbs only if it passes within this many radii of the body's
/// bounding sphere. There is a margin because a Crowd Budget may let the bones fall behind the true
/// pose.
const BROADPHASE_RADII: f32 = 2.0;

/// The number of segments in the outline of a joint's range.
const OUTLINE_SEGMENTS: usize = 24;

/// The number of lines from a joint to its outline, which show the range as a cone or a fan.
const OUTLINE_SPOKES: usize = 4;

/// Where a ray or a shape hits a character's limb.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LimbHit {
    /// The limb's bone.
    pub bone: Handle<Node>,
    /// The part of the body that the bone is, on a humanoid.
    pub role: Option<Role>,
    /// The distance from the ray's origin, or that the middle of a swept shape has gone, in metres.
    pub distance: f32,
    /// The point on the limb's capsule, in the world.
    pub point: Vec3,
}

impl Hit for LimbHit {
    fn point(&self) -> Vec3 {
        self.point
    }
}

/// A character's skeleton, with the limbs that are fitted to it.
pub(super) struct Shapes {
    /// The bones in the scene.
    pub skeleton: Skeleton,
    /// The limbs, and how they are joined.
    pub plan: Arc<RagdollPlan>,
}

impl Shapes {
    /// Each bone's world transform, even if a Crowd Budget has let the scene's bones fall behind.
    pub fn pose(&self, graph: &Graph) -> Vec<Mat4> {
        runner::true_pose(graph, &self.skeleton, Feet::AsAnimated)
    }

    /// Each limb's bone, and its capsule in the world.
    pub fn capsules(&self, graph: &Graph, feet: Feet) -> Vec<(Handle<Node>, Capsule)> {
        let bones = self
            .plan
            .limbs
            .iter()
            .map(|limb| self.skeleton.nodes[limb.bone]);
        bones
            .zip(
                self.plan
                    .world_capsules(&runner::true_pose(graph, &self.skeleton, feet)),
            )
            .collect()
    }

    /// The first limb that a ray hits. `direction` is a unit vector.
    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LimbHit> {
        let Self { skeleton, plan } = self;
        let pose = runner::true_pose(graph, skeleton, Feet::Planted);
        let (distance, bone) = plan.cast_ray(&pose, origin, direction, max_distance)?;
        Some(LimbHit {
            bone: skeleton.nodes[bone],
            role: skeleton.rig.humanoid.role(bone),
            distance,
            point: origin + direction * distance,
        })
    }

    /// For each joint, a polyline in the world that shows how far its limb can swing.
    pub fn joint_limits(&self, graph: &Graph) -> Vec<Vec<Vec3>> {
        let pose = self.pose(graph);
        let mut outlines = Vec::new();
        for limb in &self.plan.limbs {
            if let Some(parent) = limb.parent {
                outlines.push(swing_outline(limb, &self.plan.limbs[parent], &pose));
            }
        }
        outlines
    }

    /// Whether the front of the hips faces upward, as on a body that lies on its back.
    pub fn is_face_up(&self, graph: &Graph) -> bool {
        let [_, front] = self.trunk_axes(&self.pose(graph));
        Gravity::of(*graph.physics.gravity).height(front) > 0.0
    }

    /// Two directions in the world that are fixed to the hips: toward the head, and to the front.
    pub fn trunk_axes(&self, pose: &[Mat4]) -> [Vec3; 2] {
        let rig = &self.skeleton.rig;
        let hips = &self.plan.limbs[0];
        // The stance is how the body stands in the model's space: Y is up, and Z is ahead.
        let stance = rig.humanoid.stance(rig).unwrap_or_default();
        let bind_to_world = pose[hips.bone] * hips.inverse_bind;
        [Vec3::y(), Vec3::z()].map(|axis| bind_to_world.transform_vector(&(stance * axis)))
    }
}

/// The centre and the radius of a sphere outside which nothing hits a body. This reads one bone, where a
/// test against the limbs reads all. `None` for a body that has lost that bone.
pub(super) fn broadphase_sphere(graph: &Graph, skeleton: &Skeleton) -> Option<(Vec3, f32)> {
    if !graph.is_valid_handle(skeleton.centre_node()) && skeleton.packed(graph).is_none() {
        return None;
    }
    let (centre, radius) = skeleton.world_bounding_sphere(graph);
    Some((centre, BROADPHASE_RADII * radius))
}

/// The path in the world of a point half a limb's length from its joint, as the limb goes round the
/// limit of its swing. Spokes to the joint are part of the same polyline.
fn swing_outline(limb: &PlannedLimb, parent: &PlannedLimb, pose: &[Mat4]) -> Vec<Vec3> {
    // The range of a joint is fixed to the parent.
    let bind_to_world = pose[parent.bone] * parent.inverse_bind;
    let joint = math::position(&pose[limb.bone]);

    let mut outline = Vec::new();
    for step in 0..=OUTLINE_SEGMENTS {
        let (sin, cos) = (step as f32 / OUTLINE_SEGMENTS as f32 * TAU).sin_cos();
        // The fractions are of the joint's bend, twist and sideways lean, about X, Y and Z. Each
        // runs from -1 at one limit to 1 at the other. The frame's Y runs along the limb.
        let frame_at_limit = limb.axes_at_range_fractions(Vec3::new(cos, 0.0, sin));
        let half_limb = frame_at_limit * Vec3::y() * limb.capsule.length() * 0.5;
        let point = joint + bind_to_world.transform_vector(&half_limb);
        outline.push(point);

        let has_spoke = step.is_multiple_of(OUTLINE_SEGMENTS / OUTLINE_SPOKES);
        if has_spoke {
            outline.push(joint);
            outline.push(point);
        }
    }
    outline
}
