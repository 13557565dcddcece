//! The stages that come before physics, and what they are given in one tick.

use super::{
    buffer::{Changed, Pose},
    footwork::Feet,
    layers::Playback,
};
use crate::physics::Reaction;
use fyrox::scene::graph::Graph;
use std::sync::Arc;

pub(crate) type Edit = Box<dyn Fn(&mut Pose) -> Result<(), String> + Send>;

/// A stage with no input is idle.
#[derive(Default)]
pub(super) struct Input {
    pub playback: Option<Playback>,
    pub edits: Vec<Edit>,
    pub reaction: Option<Arc<Reaction>>,
}

impl Input {
    pub fn is_empty(&self) -> bool {
        self.playback.is_none() && self.edits.is_empty() && self.reaction.is_none()
    }

    /// Takes `pose` from the source pose on. Returns what is wrong with the edits.
    pub fn apply(&self, graph: &Graph, pose: &mut Pose, feet: &mut Feet, now: f32) -> Vec<String> {
        self.playback
            .iter()
            .for_each(|playback| playback.apply(graph, pose, feet, now));
        let errors = if self.edits.is_empty() {
            Vec::new()
        } else {
            self.edit(pose)
        };
        if let Some(reaction) = &self.reaction {
            // With a velocity from the game, the gait does not see that the node moves.
            let footing = self
                .playback
                .as_ref()
                .and_then(|input| input.footing.as_ref());
            let takes_steps = footing.is_none_or(|footing| footing.velocity.is_some());
            let before = pose.about_root(&reaction.reads);
            reaction.changes(&before, takes_steps, |bone, turn, shift| {
                pose.nudge(&before, bone, turn, shift)
            });
        }
        errors
    }

    fn edit(&self, pose: &mut Pose) -> Vec<String> {
        let mut errors: Vec<_> = self
            .edits
            .iter()
            .filter_map(|edit| edit(pose).err())
            .collect();
        for index in 0..pose.changed.len() {
            let Changed { bone, source, .. } = pose.changed[index];
            if !pose.local(bone as usize).is_finite() {
                pose.overwrite(bone as usize, source);
                let name = &pose.rig().bones[bone as usize].name;
                errors.push(format!(
                    "it gives \"{name}\" a value that is not a number. Check how that is worked out."
                ));
            }
        }
        errors
    }
}
