//! When a character blinks.

use crate::math;
use std::ops::Range;

/// The seconds from one blink to the next. People at rest blink about every four.
const PAUSE_SECONDS: Range<f32> = 2.0..6.0;
const CLOSING_SECONDS: f32 = 0.05;
/// The lids stay shut for longer than a tick at 30 Hz, so that every blink is seen to close.
const SHUT_SECONDS: f32 = 0.04;
const OPENING_SECONDS: f32 = 0.12;

/// The clock of one character's eyelids.
pub struct Blinker {
    /// The time since the present blink began. It is negative in the pause before one.
    seconds: f32,
    /// Sets the length of the next pause.
    seed: u64,
}

impl Blinker {
    /// Characters with different seeds blink at different times.
    pub fn new(seed: u64) -> Self {
        let mut blinker = Self { seconds: 0.0, seed };
        blinker.begin_pause();
        blinker
    }

    /// Moves on, and returns how far the eyes are shut, from 0 to 1. A blink is left out unless
    /// `is_wanted` says so as it is due.
    pub fn advance(&mut self, dt: f32, is_wanted: impl FnOnce() -> bool) -> f32 {
        let is_due = self.seconds < 0.0 && self.seconds + dt >= 0.0;
        self.seconds += dt;
        let seconds_left = CLOSING_SECONDS + SHUT_SECONDS + OPENING_SECONDS - self.seconds;
        if seconds_left < 0.0 || (is_due && !is_wanted()) {
            self.begin_pause();
        }
        let closure = (self.seconds / CLOSING_SECONDS).min(seconds_left / OPENING_SECONDS);
        math::smoothstep(closure.clamp(0.0, 1.0))
    }

    fn begin_pause(&mut self) {
        self.seed = fxhash::hash64(&self.seed.wrapping_add(1)).rotate_left(32);
        let fraction = self.seed as u32 as f32 / u32::MAX as f32;
        self.seconds =
            -(PAUSE_SECONDS.start + fraction * (PAUSE_SECONDS.end - PAUSE_SECONDS.start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ticks of a minute at 30 Hz in which the eyes come to be fully shut.
    fn blinks(seed: u64, is_wanted: bool) -> Vec<usize> {
        let mut blinker = Blinker::new(seed);
        let closures: Vec<f32> = (0..1800)
            .map(|_| blinker.advance(1.0 / 30.0, || is_wanted))
            .collect();
        (1..1800)
            .filter(|&tick| closures[tick] == 1.0 && closures[tick - 1] < 1.0)
            .collect()
    }

    #[test]
    fn eyes_shut_fully_every_few_seconds_and_not_with_those_of_the_next_character() {
        let [first, second] = [1, 2].map(|seed| blinks(seed, true));
        assert!((10..=27).contains(&first.len()), "{first:?}");
        assert!(
            first
                .windows(2)
                .all(|pair| (60..190).contains(&(pair[1] - pair[0])))
        );
        assert!(first.iter().filter(|tick| second.contains(tick)).count() <= 1);
        assert!(blinks(1, false).is_empty());
    }
}
