//! Plays footsteps for any clip, by taking a foot to land when the two are furthest apart.

use super::{prelude::*, sounds::Sounds};
use dollworks::skeleton::Skeleton;

/// Slower movement than this makes no sound, in metres per second.
const MIN_SPEED: f32 = 0.4;
/// The gain that a step has before its speed is counted.
const BASE_GAIN: f32 = 0.4;
/// The speed that would add 1 to a step's gain, in metres per second.
const SPEED_PER_GAIN: f32 = 5.0;

/// Watches a character's feet for steps.
#[derive(Default)]
pub(super) struct Steps {
    feet: [Handle<Node>; 2],
    /// How far the first foot was ahead of the second in the last tick, in metres.
    lead: f32,
    was_lead_growing: bool,
}

impl Steps {
    /// Plays `sound` if a foot has just landed. `foot_names` are the names of two bones, or of two
    /// humanoid roles such as `LeftFoot`, which any rig's bone can have.
    pub fn listen(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        foot_names: [&str; 2],
        walker: &Walker,
        sound: &'static str,
    ) {
        let speed = walker.velocity.norm();
        if walker.airborne || speed < MIN_SPEED {
            return;
        }
        let [Some(first), Some(second)] = self.feet.map(|foot| foot_position(graph, foot)) else {
            // The feet are not known yet, or the character has changed its body.
            self.find_feet(graph, character, foot_names);
            return;
        };

        let lead = (first - second).dot(&walker.velocity) / speed;
        let is_lead_growing = lead > self.lead;
        let has_reversed = is_lead_growing != self.was_lead_growing;
        self.lead = lead;
        self.was_lead_growing = is_lead_growing;

        // Only a reversal after which the feet approach each other is the end of a stride.
        let are_feet_closing = (lead < 0.0) == is_lead_growing;
        if has_reversed && are_feet_closing {
            let gain = (BASE_GAIN + speed / SPEED_PER_GAIN).min(1.0);
            Sounds::play_at(graph, sound, first, gain);
        }
    }

    fn find_feet(&mut self, graph: &Graph, character: Handle<Node>, foot_names: [&str; 2]) {
        // The rig gives a bone's index, and `nodes` has the scene's node for each index.
        // The host is the node at or under which the body is.
        if let Ok(Skeleton { rig, nodes, .. }) = Skeleton::of_host(graph, character) {
            self.feet =
                foot_names.map(|name| rig.find(name).map_or(Handle::NONE, |bone| nodes[bone]));
        }
    }
}

/// Returns a foot's position in the world, or `None` if its node is gone or disabled.
fn foot_position(graph: &Graph, foot: Handle<Node>) -> Option<Vec3> {
    let node = graph.try_get_node(foot).ok()?;
    node.is_globally_enabled().then(|| node.global_position())
}
