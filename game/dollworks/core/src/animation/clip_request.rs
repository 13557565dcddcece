//! A request to the mixer: which clip to play, and how.

use crate::math::{self, Vec3};

/// The longest fade that a request may ask for.
const MAX_FADE_SECONDS: f32 = 3600.0;

/// A clip, and how to play it.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipRequest {
    /// The clip's name.
    pub clip: String,
    /// What happens at its end.
    pub ending: Ending,
    /// Its playback rate, where 1 is as it was made. Below 0 it plays backwards.
    pub speed: f32,
    /// The seconds that it takes to fade in and out.
    pub fade: f32,
    /// For an overlay: the role or the name of the topmost bone that it moves.
    pub part: Option<String>,
    /// How much of the clip is skipped as it begins, from 0 to 1.
    pub start_fraction: f32,
    /// What becomes of its root motion, if it is started on the whole body.
    pub travel: Travel,
    /// A point of the world that the character turns toward as it begins.
    pub faced_point: Option<Vec3>,
    /// Whether the off hand stays on a second grip. `None` leaves that to the clip's name and its strikes.
    pub keeps_both_hands: Option<bool>,
}

impl ClipRequest {
    /// Checks its numbers. The error is for the user.
    pub(super) fn check(&self) -> Result<(), String> {
        let Self {
            clip, speed, fade, ..
        } = self;
        if !speed.is_finite() || !(0.0..=MAX_FADE_SECONDS).contains(fade) {
            return Err(format!(
                "\"{clip}\" has a speed of {speed} and a fade of {fade}. Use any speed, and a fade from 0 to 3600."
            ));
        }
        if let Some(point) = &self.faced_point
            && (!math::is_finite(point) || self.part.is_some())
        {
            return Err(format!(
                "\"{clip}\" cannot face its point. Give a point that is made of numbers, and no part."
            ));
        }
        match self.travel {
            Travel::WarpedTo(target) if !math::is_finite(&target) => Err(format!(
                "\"{clip}\" is warped to a point that is not a number. Check how that is worked out."
            )),
            Travel::WarpedTo(_) if self.ending == Ending::Loop || self.part.is_some() => {
                Err(format!(
                    "\"{clip}\" is warped, so it must play once and on the whole body. Use Play::once, with no part."
                ))
            }
            _ => Ok(()),
        }
    }
}

/// What becomes of a clip's root motion. It is taken out of the pose in each case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Travel {
    /// It moves the character.
    Followed,
    /// The character stays where it is.
    InPlace,
    /// It is stretched and turned, to end at this point of the world.
    WarpedTo(Vec3),
}

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It starts again.
    Loop,
    /// It fades back to what is under it.
    FadeOut,
    /// It stays in its last pose.
    Hold,
}
