//! Animates a humanoid of any rig, through its `Locomotion` and its `ClipPlayer`.
//!
//! Both are scripts of the library: `Locomotion` picks clips from the movement, and `ClipPlayer`
//! plays a named clip over them. A gesture is such a clip that plays once, such as looting. `tell`
//! calls a closure with a node's script of the closure's type, and does nothing if there is none.

use super::prelude::*;
use dollworks::{
    locomotion::Locomotion,
    skeleton::{ClipPlayer, Play, Role},
};

/// How long the riding and throwing clips take to fade in, in seconds.
const FADE_SECONDS: f32 = 0.1;

/// How a character is moving in this tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    /// The velocity in the world, in metres per second.
    pub velocity: Vec3,
    /// Whether the character is jumping or falling.
    pub airborne: bool,
    /// Whether the character sits on the horse.
    pub riding: bool,
    /// How far above the horizon the character aims, in radians. `None` if it does not aim.
    pub aim_pitch: Option<f32>,
}

/// The gesture that a humanoid is playing, and the requests that wait for the next update.
#[derive(Default)]
pub(super) struct Acting {
    /// The name of the clip that is playing as a gesture.
    gesture: Option<String>,
    /// The name of a clip to start as a gesture.
    pub next_gesture: Option<String>,
    /// Whether to stop the gesture that is playing.
    pub ends_gesture: bool,
    /// Whether to start the throwing clip.
    pub throws: bool,
}

impl Acting {
    /// Returns whether a gesture will be playing after the next update.
    pub fn is_gesturing(&self) -> bool {
        let keeps_gesture = self.gesture.is_some() && !self.ends_gesture;
        keeps_gesture || self.next_gesture.is_some()
    }

    /// Passes the motion and the waiting requests on to the character's scripts.
    pub fn update(&mut self, graph: &mut Graph, character: Handle<Node>, motion: Motion) {
        let ahead = walker::facing(graph, character);
        let aim_direction = motion
            .aim_pitch
            .map(|pitch| ahead * pitch.cos() + Vec3::y() * pitch.sin());

        tell(graph, character, |locomotion: &mut Locomotion| {
            locomotion.set_airborne(Some(motion.airborne));
            // The saddle carries a rider, whose legs should not run.
            locomotion.set_velocity(motion.riding.then_some(Vec3::zeros()));
            locomotion.set_aim(aim_direction);
        });
        tell(graph, character, |clips: &mut ClipPlayer| {
            self.play_clips(clips, motion.riding)
        });
    }

    fn play_clips(&mut self, clips: &mut ClipPlayer, is_riding: bool) {
        if let Some(gesture) = &self.gesture
            && !clips.is_playing(gesture)
        {
            self.gesture = None;
        }
        let ends_gesture = std::mem::take(&mut self.ends_gesture);
        if ends_gesture && self.gesture.is_some() {
            self.gesture = None;
            clips.stop();
        }
        if let Some(gesture) = self.next_gesture.take() {
            clips.start(Play::once(&gesture));
            self.gesture = Some(gesture);
        }

        let plays_ride = clips.is_playing("ride");
        if is_riding && !plays_ride {
            clips.start(Play::looped("ride").fade(FADE_SECONDS));
        } else if !is_riding && plays_ride {
            clips.stop();
        }

        if std::mem::take(&mut self.throws) {
            // The throw plays only from the spine up, so the legs keep running.
            clips.start(Play::once("throw").fade(FADE_SECONDS).on(Role::Spine));
        }
    }
}
