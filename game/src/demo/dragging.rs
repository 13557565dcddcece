//! Pulls a corpse along behind the player.
//!
//! `tell` calls a closure with a node's script of the closure's type, and does nothing if there is
//! none.

use super::prelude::*;
use dollworks::pose;

/// A corpse that is stuck further away than this is let go, in metres.
const MAX_DISTANCE: f32 = 2.5;
/// How far from the player the held limb trails, in metres.
const GRIP_DISTANCE: f32 = 0.35;
/// How high above the player's feet the limb is held, in metres.
const GRIP_HEIGHT: f32 = 0.7;

/// The player's hold on one limb of a corpse.
#[derive(Clone, Copy)]
pub(super) struct Drag {
    /// The character who is being dragged.
    pub corpse: Handle<Node>,
    bone: Handle<Node>,
}

impl Drag {
    /// Takes hold of the limb whose far end is nearest to `position`.
    pub fn begin(graph: &Graph, corpse: Handle<Node>, position: Vec3) -> Option<Self> {
        let limbs = script::<RagdollController>(graph, corpse)?.limb_shapes(graph);
        // Each limb's shape is a capsule in the world, and `ends[1]` is its far end.
        let (bone, _) = limbs
            .into_iter()
            .map(|(bone, shape)| (bone, (shape.ends[1] - position).norm()))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some(Self { corpse, bone })
    }

    /// Pulls the limb towards the player for one tick. Returns whether the hold lasts.
    pub fn pull(self, graph: &mut Graph, player: Handle<Node>) -> bool {
        if !graph.is_valid_handle(self.corpse) {
            return false;
        }

        let player_position = place_of(graph, player);
        // A corpse at rest may be packed: replaced by one node, to save time. It then has no bone
        // nodes until it is pulled.
        let limb_position = graph
            .try_get_node(self.bone)
            .map_or(player_position, |bone| bone.global_position());
        let to_limb = limb_position - player_position;
        let grip =
            player_position + flat(to_limb).cap_magnitude(GRIP_DISTANCE) + Vec3::y() * GRIP_HEIGHT;
        tell(graph, self.corpse, |ragdoll: &mut RagdollController| {
            ragdoll.drag(self.bone, grip)
        });

        // Point the player's left arm at the limb.
        let arm_edit = pose::edit(graph, player, move |pose| {
            let upper_arm = pose.find("LeftUpperArm")?;
            let forearm = pose.find("LeftForearm")?;
            let hand = pose.find("LeftHand").unwrap_or(forearm);
            let shoulder = pose.position(upper_arm);
            let rotation = math::arc(pose.position(hand) - shoulder, limb_position - shoulder);
            pose.turn(upper_arm, rotation);
            Ok(())
        });
        arm_edit.is_ok() && to_limb.norm() < MAX_DISTANCE
    }

    /// Lets go of the corpse.
    pub fn end(self, graph: &mut Graph) {
        tell(graph, self.corpse, RagdollController::let_go);
    }
}
