//! Remembers how a character has walked in the ticks that a Crowd Budget skipped.
//!
//! A planted foot stays where it landed, which in a run is up to 15 cm from where its clip has it.
//! So to tell where the legs are, foot IK must go through the last step again.

use super::stages::StageInput;
use crate::math::Mat4;
use dollworks_core::animation::{PlaybackState, Pose};
use fyrox::scene::graph::Graph;
use std::collections::VecDeque;

/// How many ticks are kept. At 60 a second, that is as long as a foot is on the ground in a brisk walk.
const MAX_TICKS: usize = 32;

/// How exactly the legs of a character that has been skipped are worked out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Feet {
    /// Where they would be if no tick had been skipped. This takes a pose for each missed tick.
    Planted,
    /// Where this tick's clips put them.
    AsAnimated,
}

/// The latest skipped ticks in which a character was on the move, oldest first.
#[derive(Default)]
pub(super) struct MissedSteps {
    ticks: VecDeque<MissedTick>,
}

struct MissedTick {
    number: u64,
    /// Only the clips and the ground, since nothing else affects foot IK.
    input: StageInput,
    /// The world transform of the model's root in that tick.
    root_to_world: Mat4,
}

impl MissedSteps {
    /// Adds a skipped tick. One in which the character stands ends the record.
    pub fn record(&mut self, number: u64, input: StageInput, root_to_world: Mat4) {
        let foot_ik = input
            .playback
            .as_ref()
            .and_then(|playback| playback.foot_ik.as_ref());
        if foot_ik.is_none_or(|foot_ik| foot_ik.is_standing) {
            self.clear();
            return;
        }

        if self.ticks.len() == MAX_TICKS {
            self.ticks.pop_front();
        }
        let input = StageInput {
            playback: input.playback,
            ground: input.ground,
            ..StageInput::default()
        };
        self.ticks.push_back(MissedTick {
            number,
            input,
            root_to_world,
        });
    }

    /// Forgets every tick, since the pose has been worked out.
    pub fn clear(&mut self) {
        self.ticks.clear();
    }

    /// Takes `state` through these ticks. `source` is the pose before any stage.
    pub fn replay(&self, graph: &Graph, source: &Pose, state: &mut PlaybackState) {
        for tick in &self.ticks {
            let mut pose = source.clone().with_root(tick.root_to_world);
            tick.input.apply(graph, &mut pose, state, tick.number);
        }
    }
}
