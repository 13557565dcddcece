//! Acts out what a body is doing with its `Locomotion` and its `ClipPlayer`, whatever its rig.

use super::prelude::*;
use dollworks::{
    locomotion::Locomotion,
    skeleton::{ClipPlayer, Play, Role},
};

/// What the body is doing.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    /// In the world.
    pub velocity: Vec3,
    pub airborne: bool,
    pub riding: bool,
    /// If aiming: how far above level, in radians.
    pub aim: Option<f32>,
}

#[derive(Default)]
pub(super) struct Acting {
    gesture: Option<String>,
    /// These three wait for the next update.
    pub next_gesture: Option<String>,
    pub ends_gesture: bool,
    pub throws: bool,
}

impl Acting {
    pub fn is_gesturing(&self) -> bool {
        self.gesture.is_some() && !self.ends_gesture || self.next_gesture.is_some()
    }

    pub fn update(&mut self, graph: &mut Graph, character: Handle<Node>, motion: Motion) {
        let ahead = walker::facing(graph, character);
        tell(graph, character, |locomotion: &mut Locomotion| {
            locomotion.set_airborne(Some(motion.airborne));
            // The saddle carries a rider, whose legs should not run.
            locomotion.set_velocity(motion.riding.then_some(Vec3::zeros()));
            locomotion.set_aim(
                motion
                    .aim
                    .map(|pitch| ahead * pitch.cos() + Vec3::y() * pitch.sin()),
            );
        });
        tell(graph, character, |clips: &mut ClipPlayer| {
            self.gesture.take_if(|gesture| !clips.is_playing(gesture));
            if std::mem::take(&mut self.ends_gesture) && self.gesture.take().is_some() {
                clips.stop();
            }
            if let Some(gesture) = self.next_gesture.take() {
                clips.start(Play::once(&gesture));
                self.gesture = Some(gesture);
            }
            match (motion.riding, clips.is_playing("ride")) {
                (true, false) => clips.start(Play::looped("ride").fade(0.1)),
                (false, true) => clips.stop(),
                _ => {}
            }
            if std::mem::take(&mut self.throws) {
                clips.start(Play::once("throw").fade(0.1).on(Role::Spine));
            }
        });
    }
}
