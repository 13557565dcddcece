//! Moves a character to where its corpse lies, and blends from the corpse into the animation.

use super::{
    life::{self, NodePose},
    plan::Plan,
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::first_solid,
    skeleton::{BoneKind, Skeleton},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};

/// The directions in the world in which the first limb's head end and its front now point.
fn lie(skeleton: &Skeleton, plan: &Plan, pose: &[Mat4]) -> [Vec3; 2] {
    let stance = skeleton.rig.humanoid.stance(&skeleton.rig).unwrap_or_default();
    let to_world = pose[plan.limbs[0].bone] * plan.limbs[0].to_bone;
    [Vec3::y(), Vec3::z()].map(|axis| to_world.transform_vector(&(stance * axis)))
}

pub(super) fn is_face_up(skeleton: &Skeleton, plan: &Plan, pose: &[Mat4]) -> bool {
    lie(skeleton, plan, pose)[1].y > 0.0
}

/// Puts the model's origin on the ground under the hips, facing the way that the body would rise: to
/// its feet from its back, to its head from its front. The corpse stays where it is.
pub(super) fn move_under_corpse(
    graph: &mut Graph,
    character: Handle<Node>,
    skeleton: &Skeleton,
    plan: &Plan,
    level: InteractionGroups,
) {
    let pose = skeleton.world_pose(graph);
    let [to_head, front] = lie(skeleton, plan, &pose);
    let stance = skeleton.rig.humanoid.stance(&skeleton.rig).unwrap_or_default();
    let heading = |v: Vec3| v.x.atan2(v.z);
    let rises_to = front + to_head * if front.y > 0.0 { -1.0 } else { 1.0 };
    let turn =
        Quat::new(Vec3::y() * (heading(rises_to) - heading(pose[0].transform_vector(&(stance * Vec3::z())))));

    let hips = math::position(&pose[plan.limbs[0].bone]);
    let lowest = plan
        .world_capsules(&pose)
        .flat_map(|capsule| capsule.ends.map(|end| end.y - capsule.radius))
        .fold(hips.y, f32::min);
    let ground = first_solid(graph, hips, -Vec3::y(), 2.0 * (hips.y - lowest), level)
        .map_or(lowest, |hit| hit.position.y);
    // Some models have their origin at the hips, and not between the soles.
    let soles = plan
        .limbs
        .iter()
        .flat_map(|limb| limb.capsule.ends.map(|end| end.y - limb.capsule.radius))
        .fold(0.0, f32::min);
    let soles = if soles < -0.1 * skeleton.rig.reach().1 { soles } else { 0.0 };
    let from = math::point(&pose[0], Vec3::y() * soles);
    let shift = turn.to_homogeneous().append_translation(&(Vec3::new(hips.x, ground, hips.z) - turn * from));

    let mover = life::capsule_above(graph, character).unwrap_or(character);
    let local = math::inverse(&math::world_transform(graph, graph[mover].parent()))
        * shift
        * math::world_transform(graph, mover);
    math::set_local(&mut graph[mover], &local);
    skeleton.set_world_pose(graph, |bone| plan.drivers[bone].map(|_| pose[bone]));
}

pub(super) struct Blend {
    bones: Vec<BlendedBone>,
    elapsed: f32,
}

struct BlendedBone {
    corpse: NodePose,
    animated: NodePose,
    written: NodePose,
}

impl Blend {
    /// `living` is the pose at death, which is the target for whatever no clip moves.
    pub fn begin(graph: &mut Graph, skeleton: &Skeleton, living: &[NodePose]) -> Self {
        let mut bones = Vec::new();
        for &animated in living {
            match skeleton
                .nodes
                .iter()
                .position(|&node| node == animated.node)
                .map(|bone| skeleton.rig.bones[bone].kind)
            {
                Some(BoneKind::Joint) => {
                    let corpse = NodePose::of(graph, animated.node);
                    bones.push(BlendedBone { corpse, animated, written: corpse });
                }
                Some(_) => animated.apply(graph),
                None => {}
            }
        }
        Self { bones, elapsed: 0.0 }
    }

    /// Scripts run after the animation and before drawing, so what is written here is seen. True when done.
    pub fn advance(&mut self, graph: &mut Graph, dt: f32, duration: f32) -> bool {
        self.elapsed += dt;
        let t = (self.elapsed / duration).min(1.0);
        let eased = t * t * (3.0 - 2.0 * t);
        for BlendedBone { corpse, animated, written } in &mut self.bones {
            if !graph.is_valid_handle(corpse.node) {
                continue;
            }
            // Whatever differs from our own last word came from a clip.
            let now = NodePose::of(graph, corpse.node);
            if now.position != written.position {
                animated.position = now.position;
            }
            if now.rotation != written.rotation {
                animated.rotation = now.rotation;
            }
            *written = NodePose { scale: now.scale, ..*animated };
            if t < 1.0 {
                written.position = corpse.position.lerp(&animated.position, eased);
                written.rotation = corpse.rotation.slerp(&animated.rotation, eased);
            }
            written.apply(graph);
        }
        t >= 1.0
    }
}
