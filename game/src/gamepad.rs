//! Reads all gamepads as if they were one.

use fyrox::core::{algebra::Vector2, log::Log};
use gilrs::{Axis, Button, EventType, Gilrs};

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

/// The connected gamepads. The devices are opened by the first poll.
#[derive(Default)]
pub struct Gamepads {
    has_tried_to_open: bool,
    /// `None` before the first poll, and if the devices could not be opened.
    gilrs: Option<Gilrs>,
}

impl Gamepads {
    /// Returns the sticks of the gamepad that was used last, and the buttons pressed on any of
    /// them. Returns `None` if nothing has changed since the last poll.
    pub fn poll(&mut self) -> Option<Pad> {
        if !self.has_tried_to_open {
            self.has_tried_to_open = true;
            match Gilrs::new() {
                Ok(gilrs) => self.gilrs = Some(gilrs),
                Err(reason) => Log::info(format!("Gamepads cannot be used: {reason}")),
            }
        }
        let gilrs = self.gilrs.as_mut()?;

        let mut pad = Pad::default();
        let mut last_used = None;
        while let Some(event) = gilrs.next_event() {
            last_used = Some(event.id);
            if let EventType::ButtonPressed(button, _) = event.event {
                pad.pressed.push(button);
            }
        }

        let gamepad = gilrs.gamepad(last_used?);
        if gamepad.is_connected() {
            let stick = |x, y| Vector2::new(gamepad.value(x), gamepad.value(y));
            pad.left_stick = stick(Axis::LeftStickX, Axis::LeftStickY);
            pad.right_stick = stick(Axis::RightStickX, Axis::RightStickY);
            pad.holds_left_trigger = gamepad.is_pressed(Button::LeftTrigger2);
        }
        Some(pad)
    }
}
