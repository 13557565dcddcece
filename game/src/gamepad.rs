//! Reads all gamepads as if they were one.

use fyrox::core::{algebra::Vector2, log::Log, parking_lot::Mutex};
use gilrs::{Axis, Button, EventType, Gilrs};
use std::{collections::VecDeque, sync::LazyLock};

/// A stick that is pushed less than this fraction of its travel counts as centred. A worn one never
/// returns to zero, and Linux reports no dead zone for most gamepads.
const DEAD_ZONE: f32 = 0.15;
/// A script that has not polled while more buttons than this went down misses the oldest.
const MAX_RECENT_PRESSES: usize = 32;

/// The state of a gamepad's sticks and buttons.
#[derive(Clone, Default, PartialEq)]
pub struct Pad {
    /// The left stick, from -1 to 1. X is to the right, and Y is up.
    pub left_stick: Vector2<f32>,
    /// The right stick, from -1 to 1. X is to the right, and Y is up.
    pub right_stick: Vector2<f32>,
    /// Whether the left trigger is held down.
    pub holds_left_trigger: bool,
    /// The buttons that went down since the last poll.
    pub pressed: Vec<Button>,
}

impl Pad {
    /// Adds the sticks and the trigger of another gamepad. Of two sticks, the one that is pushed
    /// further counts, so an idle gamepad cancels nothing.
    fn add(&mut self, other: &Self) {
        for (stick, other_stick) in [
            (&mut self.left_stick, other.left_stick),
            (&mut self.right_stick, other.right_stick),
        ] {
            let other_stick = without_dead_zone(other_stick);
            if other_stick.norm() > stick.norm() {
                *stick = other_stick;
            }
        }
        self.holds_left_trigger |= other.holds_left_trigger;
    }
}

/// Returns zero for a stick within the dead zone, and stretches the rest of its travel to 0 to 1.
fn without_dead_zone(stick: Vector2<f32>) -> Vector2<f32> {
    let push = (stick.norm() - DEAD_ZONE) / (1.0 - DEAD_ZONE);
    if push > 0.0 {
        stick.normalize() * push.min(1.0)
    } else {
        Vector2::zeros()
    }
}

/// The one connection to the system's gamepads. Each connection starts threads that never end, so
/// all scripts share this. It is `None` if the devices cannot be opened.
static DEVICES: LazyLock<Option<Mutex<Devices>>> = LazyLock::new(|| match Gilrs::new() {
    Ok(gilrs) => Some(Mutex::new(Devices {
        gilrs,
        recent_presses: VecDeque::new(),
        press_count: 0,
    })),
    Err(reason) => {
        Log::info(format!("Gamepads cannot be used: {reason}"));
        None
    }
});

struct Devices {
    gilrs: Gilrs,
    /// The last buttons that went down, oldest first. Each script reads them in its own time.
    recent_presses: VecDeque<Button>,
    /// How many buttons have gone down since the game started.
    press_count: usize,
}

impl Devices {
    fn read_events(&mut self) {
        while let Some(event) = self.gilrs.next_event() {
            if let EventType::ButtonPressed(button, _) = event.event {
                if self.recent_presses.len() == MAX_RECENT_PRESSES {
                    self.recent_presses.pop_front();
                }
                self.recent_presses.push_back(button);
                self.press_count += 1;
            }
        }
    }

    /// The sticks and the trigger of all gamepads together.
    fn held_controls(&self) -> Pad {
        let mut all = Pad::default();
        for (_, gamepad) in self.gilrs.gamepads() {
            let stick = |x, y| Vector2::new(gamepad.value(x), gamepad.value(y));
            all.add(&Pad {
                left_stick: stick(Axis::LeftStickX, Axis::LeftStickY),
                right_stick: stick(Axis::RightStickX, Axis::RightStickY),
                holds_left_trigger: gamepad.is_pressed(Button::LeftTrigger2),
                pressed: Vec::new(),
            });
        }
        all
    }
}

/// One script's view of the connected gamepads.
#[derive(Default)]
pub struct Gamepads {
    /// The sticks and the trigger at the last poll.
    held: Pad,
    /// The devices' `press_count` at the last poll, if there has been one.
    presses_seen: Option<usize>,
}

impl Gamepads {
    /// Returns the state of all gamepads as one, with the buttons that went down since the last
    /// poll. Returns `None` if nothing has changed since then.
    pub fn poll(&mut self) -> Option<Pad> {
        let mut devices = DEVICES.as_ref()?.lock();
        devices.read_events();

        let presses_seen = self.presses_seen.replace(devices.press_count);
        let new_presses = presses_seen.map_or(0, |seen| devices.press_count - seen);
        let held = devices.held_controls();
        if new_presses == 0 && held == self.held {
            return None;
        }

        self.held = held.clone();
        let first_new = devices.recent_presses.len().saturating_sub(new_presses);
        let pressed = devices.recent_presses.range(first_new..).copied().collect();
        Some(Pad { pressed, ..held })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_left_stick(x: f32, y: f32) -> Pad {
        Pad {
            left_stick: Vector2::new(x, y),
            ..Pad::default()
        }
    }

    #[test]
    fn a_stick_that_drifts_reads_as_centred() {
        let mut all = Pad::default();
        all.add(&with_left_stick(0.1, -0.08));
        assert!(all == Pad::default());
    }

    #[test]
    fn an_idle_second_gamepad_does_not_cancel_the_first() {
        let mut all = Pad::default();
        all.add(&with_left_stick(0.0, 1.0));
        all.add(&with_left_stick(0.05, 0.0));
        assert_eq!(all.left_stick, Vector2::y());
    }
}
