//! Hears footsteps in any clip: a foot comes down when the two are furthest apart.

use super::{prelude::*, sounds::Sounds};
use dollworks::skeleton::Skeleton;

#[derive(Default)]
pub(super) struct Steps {
    feet: [Handle<Node>; 2],
    /// How far the first foot is ahead of the second, and whether that is growing.
    lead: (f32, bool),
}

impl Steps {
    /// `feet` are two bones or roles. `velocity` is zero in the air.
    pub fn listen(
        &mut self,
        graph: &mut Graph,
        body: Handle<Node>,
        feet: [&str; 2],
        velocity: Vec3,
        sound: &'static str,
    ) {
        let speed = velocity.norm();
        if speed < 0.4 {
            return;
        }
        let place = |graph: &Graph, foot| {
            graph
                .try_get_node(foot)
                .ok()
                .filter(|own| own.is_globally_enabled())
                .map(|own| own.global_position())
        };
        let [Some(first), Some(second)] = self.feet.map(|foot| place(graph, foot)) else {
            if let Ok(Skeleton { rig, nodes, .. }) = Skeleton::of_host(graph, body) {
                self.feet =
                    feet.map(|foot| rig.find(foot).map_or(Handle::NONE, |bone| nodes[bone]));
            }
            return;
        };
        let lead = (first - second).dot(&velocity) / speed;
        let now = (lead, lead > self.lead.0);
        if std::mem::replace(&mut self.lead, now).1 != now.1 && (lead < 0.0) == now.1 {
            Sounds::play_at(graph, sound, first, (0.4 + speed / 5.0).min(1.0));
        }
    }
}
