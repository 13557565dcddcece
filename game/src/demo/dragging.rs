//! Pulls a corpse along behind the player.

use super::prelude::*;
use dollworks::pose;

/// In metres: a corpse that is stuck further away than this is let go.
const TORN_LOOSE: f32 = 2.5;

#[derive(Clone, Copy)]
pub(super) struct Drag {
    pub corpse: Handle<Node>,
    bone: Handle<Node>,
}

impl Drag {
    /// Takes the limb that is nearest.
    pub fn begin(graph: &Graph, corpse: Handle<Node>, from: Vec3) -> Option<Self> {
        let limbs = script::<RagdollController>(graph, corpse)?.limb_shapes(graph);
        let distances = limbs
            .into_iter()
            .map(|(bone, shape)| (bone, (shape.ends[1] - from).norm()));
        distances
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(bone, _)| Self { corpse, bone })
    }

    /// Returns whether it still has hold.
    pub fn pull(self, graph: &mut Graph, player: Handle<Node>) -> bool {
        if !graph.is_valid_handle(self.corpse) {
            return false;
        }
        // A packed corpse has no bones until it is pulled.
        let here = place_of(graph, player);
        let limb = graph
            .try_get_node(self.bone)
            .map_or(here, |bone| bone.global_position());
        let to = here + flat(limb - here).cap_magnitude(0.35) + Vec3::y() * 0.7;
        tell(graph, self.corpse, |ragdoll: &mut RagdollController| {
            ragdoll.drag(self.bone, to)
        });
        let reach = pose::edit(graph, player, move |pose| {
            let (arm, forearm) = (pose.find("LeftUpperArm")?, pose.find("LeftForearm")?);
            let end = pose.find("LeftHand").unwrap_or(forearm);
            let shoulder = pose.position(arm);
            pose.turn(
                arm,
                math::arc(pose.position(end) - shoulder, limb - shoulder),
            );
            Ok(())
        });
        reach.is_ok() && (limb - here).norm() < TORN_LOOSE
    }

    pub fn end(self, graph: &mut Graph) {
        tell(graph, self.corpse, RagdollController::let_go);
    }
}
