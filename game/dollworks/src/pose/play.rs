//! The [`Play`] request, which tells a Clip Player what to play and how.

use crate::math::Vec3;
use dollworks_core::animation::{ClipRequest, Ending, Travel};
use fyrox::script::ScriptMessagePayload;

/// Long enough to hide the change of pose, and short enough for an action to feel immediate.
pub(super) const DEFAULT_FADE_SECONDS: f32 = 0.2;

/// A clip, and how to play it. Sent as a message to a character, it starts the clip.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
pub struct Play {
    pub(super) request: ClipRequest,
}

impl Play {
    /// Plays a clip again and again.
    pub fn looped(clip: &str) -> Self {
        Self::new(clip, Ending::Loop)
    }

    /// Plays a clip once, and then fades back to what is under it.
    pub fn once(clip: &str) -> Self {
        Self::new(clip, Ending::FadeOut)
    }

    /// Plays a clip once, and stays in its last pose.
    pub fn held(clip: &str) -> Self {
        Self::new(clip, Ending::Hold)
    }

    /// Sets how fast it plays, which is 1 by default. Below 0 it plays backwards.
    pub fn speed(mut self, speed: f32) -> Self {
        self.request.speed = speed;
        self
    }

    /// Sets the seconds that it takes to fade in and out, which are 0.2 by default.
    pub fn fade(mut self, seconds: f32) -> Self {
        self.request.fade = seconds;
        self
    }

    /// Plays it as an overlay, on one bone and those under it. It takes a role, or a bone's name.
    pub fn on(mut self, part: impl ToString) -> Self {
        self.request.part = Some(part.to_string());
        self
    }

    /// Plays it on the spot. Otherwise a clip that travels or turns moves the character.
    pub fn in_place(mut self) -> Self {
        self.request.travel = Travel::InPlace;
        self
    }

    /// Stretches and turns its way, so that the character ends with its feet at a point of the world. A
    /// clip that does not travel slides there. An attack has made up the difference by its first strike.
    pub fn warp_to(mut self, point: Vec3) -> Self {
        self.request.travel = Travel::WarpedTo(point);
        self
    }

    /// Turns the character toward a point of the world as the clip begins, whichever way a warp takes it.
    pub fn facing(mut self, point: Vec3) -> Self {
        self.request.faced_point = Some(point);
        self
    }

    /// Says whether the off hand stays on an item's second grip. By default it does in an attack, and in a clip
    /// whose name has a word such as `2H`, `rifle` or `shoot`.
    pub fn both_hands(mut self, keeps_hold: bool) -> Self {
        self.request.keeps_both_hands = Some(keeps_hold);
        self
    }

    fn new(clip: &str, ending: Ending) -> Self {
        Self {
            request: ClipRequest {
                clip: clip.into(),
                ending,
                speed: 1.0,
                fade: DEFAULT_FADE_SECONDS,
                part: None,
                start_fraction: 0.0,
                travel: Travel::Followed,
                faced_point: None,
                keeps_both_hands: None,
            },
        }
    }
}
