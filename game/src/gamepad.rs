//! Reads all gamepads as if they were one.

use fyrox::core::{algebra::Vector2, log::Log};
use gilrs::{Axis, Button, EventType, Gilrs};

/// What the hands are doing. A stick goes from -1 to 1, to the right and up.
#[derive(Clone, Default, PartialEq)]
pub struct Pad {
    pub left_stick: Vector2<f32>,
    pub right_stick: Vector2<f32>,
    pub holds_left_trigger: bool,
    /// The buttons that went down since the last poll.
    pub pressed: Vec<Button>,
}

/// It opens the devices when it is first polled.
#[derive(Default)]
pub struct Gamepads(Option<Option<Gilrs>>);

impl Gamepads {
    /// `None` if nothing has changed.
    pub fn poll(&mut self) -> Option<Pad> {
        let open = || {
            Gilrs::new()
                .map_err(|why| Log::info(format!("Gamepads cannot be used: {why}")))
                .ok()
        };
        let gilrs = self.0.get_or_insert_with(open).as_mut()?;
        let events: Vec<_> = std::iter::from_fn(|| gilrs.next_event()).collect();
        let last = gilrs.gamepad(events.last()?.id);
        let stick =
            |x, y| Vector2::new(last.value(x), last.value(y)) * f32::from(last.is_connected());
        let pressed = events.iter().filter_map(|event| match event.event {
            EventType::ButtonPressed(button, _) => Some(button),
            _ => None,
        });
        Some(Pad {
            left_stick: stick(Axis::LeftStickX, Axis::LeftStickY),
            right_stick: stick(Axis::RightStickX, Axis::RightStickY),
            holds_left_trigger: last.is_connected() && last.is_pressed(Button::LeftTrigger2),
            pressed: pressed.collect(),
        })
    }
}
