//! Plays the parts of one of the engine's clips that a baked clip does not hold: tracks for other
//! properties and other nodes, root motion, and the clip's own queue of signal events.
//!
//! The engine's clip stays disabled. It is stepped here, to the time that our mixer has.
//!
//! A baked clip is the table of samples that our mixer plays on the bones and blend shapes of the
//! host, which is the character's skeleton.

use super::{baking, clips};
use crate::skeleton::Skeleton;
use fyrox::{
    core::pool::Handle,
    generic_animation::value::ValueBinding,
    graph::SceneGraph,
    scene::{
        animation::{Animation, AnimationPlayer, BoundValueCollectionExt},
        graph::Graph,
        node::Node,
    },
};

/// A clip in the character's animation player that has more than bones and blend shapes.
pub(super) struct EngineTracks {
    player: Handle<AnimationPlayer>,
    clip: Handle<Animation>,
    /// The animated properties, each with its node, that the baked clip does not cover.
    properties: Vec<(Handle<Node>, ValueBinding)>,
}

impl EngineTracks {
    /// Rewinds the clip, and lists the tracks to play here. `None` if the baked clip covers it all.
    pub fn start(
        graph: &mut Graph,
        host: &Skeleton,
        player: Handle<AnimationPlayer>,
        clip: Handle<Animation>,
    ) -> Option<Self> {
        let animation = graph[player]
            .animations_mut()
            .get_value_mut_silent()
            .try_get_mut(clip)
            .ok()?;
        let root_motion_node = animation
            .root_motion_settings_ref()
            .map(|settings| settings.node);
        let mut properties = clips::keyed_properties(animation);
        properties.retain(|(node, binding)| {
            // The first node is the model's root, which a baked clip never moves.
            let is_bone = host.nodes[1..].contains(node) && Some(*node) != root_motion_node;
            // A property has no channel if a baked clip cannot hold it.
            !is_bone || baking::channel_of(binding).is_none()
        });
        if properties.is_empty() && animation.signals().is_empty() {
            return None;
        }
        animation.rewind();
        Some(Self {
            player,
            clip,
            properties,
        })
    }

    /// Plays the `seconds` of the clip that start at `time`. They are negative if it plays
    /// backwards.
    pub fn play(&self, graph: &mut Graph, time: f32, seconds: f32) {
        let Ok(player) = graph.try_get_mut(self.player) else {
            return;
        };
        let is_auto_apply = player.is_auto_apply();
        let Ok(animation) = player
            .animations_mut()
            .get_value_mut_silent()
            .try_get_mut(self.clip)
        else {
            return;
        };

        // The step's length includes the speed, so the clip runs at 1 or -1 for this one step.
        let saved_speed = animation.speed();
        let start = animation.time_slice().start;
        animation
            .set_time_position(start + time)
            .set_speed(seconds.signum());
        animation.tick(seconds.abs());
        // The engine works out a pose before it moves the time on. A step of no length gives the
        // pose at the new time, which is the one that the bones show.
        animation.tick(0.0);
        animation.set_speed(saved_speed);
        if !is_auto_apply {
            return;
        }

        let mut values = Vec::new();
        for (&node, pose) in animation.pose().poses() {
            let mut node_values = pose.values.clone();
            node_values.values.retain(|value| {
                self.properties
                    .iter()
                    .any(|(target, binding)| *target == node && *binding == value.binding)
            });
            values.push((node, node_values));
        }
        for (node, node_values) in values {
            if let Ok(node) = graph.try_get_node_mut(node) {
                node_values.apply(node);
            }
        }
    }

    /// Puts the nodes that it has moved back to rest.
    pub fn stop(self, graph: &mut Graph) {
        clips::put_back_to_rest(graph, &self.properties);
    }
}
