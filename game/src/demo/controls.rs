//! The [`Controls`] script, which turns the input devices into an [`Intent`] for each tick.
//!
//! An intent holds the player's commands, such as walk and jump, whichever device gave them.

use super::{intent::Intent, prelude::*};
use crate::gamepad::{Gamepads, Pad};
use dollworks::orbit_camera::{is_over_ui, notches};
use fyrox::{
    event::{DeviceEvent, Event, MouseButton, WindowEvent},
    gui::{key::KeyBinding, message::KeyCode},
    keyboard::PhysicalKey,
    utils::translate_key_to_ui,
};
use gilrs::Button;

/// A key that can be changed in the Inspector.
type Key = InheritableVariable<KeyBinding>;

/// Turns keys, the mouse and gamepads into an intent, and pauses the game. The left mouse button
/// shoots, and the right one aims.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a403")]
#[visit(optional)]
pub struct Controls {
    /// Runs away from the camera.
    pub forward: Key,
    /// Runs to the left.
    pub left: Key,
    /// Runs towards the camera.
    pub back: Key,
    /// Runs to the right.
    pub right: Key,
    /// Walks while held.
    pub slowly: Key,
    /// Jumps.
    pub jump: Key,
    /// Throws a bomb.
    pub throw: Key,
    /// Loots, picks up, mounts, dismounts, or enters the dressing room.
    pub interact: Key,
    /// Offers the next item that a corpse wears.
    pub next_item: Key,
    /// Takes hold of a corpse, or lets go.
    pub drag: Key,
    /// Starts a new round.
    pub restart: Key,
    /// Goes to the dressing room, or from there to the arena.
    pub dress: Key,
    /// Lowers the volume.
    pub quieter: Key,
    /// Raises the volume.
    pub louder: Key,
    /// Adds a crowd of opponents.
    pub add_crowd: Key,
    /// Shows frame time, draw calls, ragdolls and corpses.
    pub statistics: Key,
    /// Pauses, and frees the mouse.
    pub pause: Key,
    /// How far the camera turns for each pixel that the mouse moves, in degrees.
    #[reflect(min_value = 0.01, max_value = 2.0, step = 0.05)]
    pub sensitivity: InheritableVariable<f32>,
    /// How fast a gamepad's right stick turns the camera, in degrees per second.
    #[reflect(min_value = 10.0, max_value = 720.0, step = 10.0)]
    pub stick_speed: InheritableVariable<f32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<ControlsState>,
}

/// What [`Controls`] works out while the game runs.
#[derive(Default)]
struct ControlsState {
    /// The intent that input events are filling in for the next tick.
    next: Intent,
    /// The intent that the other scripts act on in this tick.
    current: Intent,
    held_keys: Vec<KeyCode>,
    is_paused: bool,
    /// Whether the mouse is to be captured. It is, except in the dressing room.
    wants_mouse: bool,
    /// Whether the mouse is captured now. A pause frees it.
    has_mouse: bool,
    /// Whether the free mouse is being dragged outside the UI, which turns the view.
    is_dragging: bool,
    gamepads: Gamepads,
    /// The right stick, if a gamepad was used after the last key.
    right_stick: Option<Vec2>,
}

impl Default for Controls {
    fn default() -> Self {
        let key = |code| KeyBinding::Some(code).into();
        Self {
            forward: key(KeyCode::KeyW),
            left: key(KeyCode::KeyA),
            back: key(KeyCode::KeyS),
            right: key(KeyCode::KeyD),
            slowly: key(KeyCode::ShiftLeft),
            jump: key(KeyCode::Space),
            throw: key(KeyCode::KeyG),
            interact: key(KeyCode::KeyE),
            next_item: key(KeyCode::KeyQ),
            drag: key(KeyCode::KeyF),
            restart: key(KeyCode::KeyR),
            dress: key(KeyCode::Tab),
            quieter: key(KeyCode::Minus),
            louder: key(KeyCode::Equal),
            add_crowd: key(KeyCode::KeyN),
            statistics: key(KeyCode::F3),
            pause: key(KeyCode::Escape),
            sensitivity: 0.15.into(),
            stick_speed: 170.0.into(),
            state: Runtime::default(),
        }
    }
}

impl Controls {
    /// Returns the intent that the next tick acts on. Change it to play without a keyboard.
    pub fn intent(&mut self) -> &mut Intent {
        &mut self.state.next
    }

    /// Returns whether the game is paused. This changes as soon as the key is down, so that the
    /// last tick before a pause can show the notice.
    pub fn is_paused(&self) -> bool {
        self.state.is_paused != self.state.next.pause
    }

    /// Returns whether the scene must skip the next tick. The tick that ends a pause has to run.
    pub(super) fn holds_the_scene(&self) -> bool {
        self.state.is_paused && !self.state.next.pause
    }

    /// Returns the intent of this tick, or an empty one if the scene has no controls.
    pub(super) fn now(graph: &Graph) -> Intent {
        find::<Self>(graph)
            .map(|(_, controls)| controls.state.current)
            .unwrap_or_default()
    }

    /// Captures or frees the mouse. A captured mouse turns the camera. A free one works the panel,
    /// and turns the camera by dragging.
    pub(super) fn capture_mouse(&mut self, capture: bool) {
        self.state.wants_mouse = capture;
    }

    /// Returns whether a gamepad was used more recently than the keyboard.
    pub(super) fn uses_gamepad(&self) -> bool {
        self.state.right_stick.is_some()
    }

    /// Takes in the state of a gamepad. The script calls this by itself for the real gamepads.
    pub fn gamepad(&mut self, pad: &Pad) {
        let state = &mut *self.state;
        // An idle gamepad must not take over from the keyboard.
        if state.right_stick.is_some() || *pad != Pad::default() {
            state.next.walk = pad.left_stick;
            state.next.aim = pad.holds_left_trigger;
            state.right_stick = Some(pad.right_stick);
        }

        for &button in &pad.pressed {
            match button {
                Button::Start => state.next.pause = true,
                Button::Select => state.next.dress = true,
                _ if state.wants_mouse => press_in_arena(&mut state.next, button),
                _ => press_in_dressing_room(&mut state.next, button),
            }
        }
    }

    fn on_key(&mut self, code: KeyCode, is_down: bool) {
        let ControlsState {
            next,
            held_keys,
            right_stick,
            ..
        } = &mut *self.state;
        *right_stick = None;

        held_keys.retain(|&held| held != code);
        if is_down {
            held_keys.push(code);
        }
        let is_held = |key: &Key| held_keys.iter().any(|held| **key == *held);
        let axis = |positive, negative| f32::from(is_held(positive)) - f32::from(is_held(negative));
        next.walk = Vec2::new(
            axis(&self.right, &self.left),
            axis(&self.forward, &self.back),
        );
        next.slowly = is_held(&self.slowly);

        let was_pressed = |key: &Key| is_down && **key == code;
        next.jump |= was_pressed(&self.jump);
        next.throw |= was_pressed(&self.throw);
        next.interact |= was_pressed(&self.interact);
        next.next_item |= was_pressed(&self.next_item);
        next.drag |= was_pressed(&self.drag);
        next.restart |= was_pressed(&self.restart);
        next.dress |= was_pressed(&self.dress);
        next.add_crowd |= was_pressed(&self.add_crowd);
        next.statistics |= was_pressed(&self.statistics);
        next.pause |= was_pressed(&self.pause);
        if was_pressed(&self.louder) {
            next.louder += 1;
        }
        if was_pressed(&self.quieter) {
            next.louder -= 1;
        }
    }

    fn on_window_event(&mut self, event: &WindowEvent, ctx: &ScriptContext) {
        let state = &mut *self.state;
        match event {
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if !event.repeat => {
                if let PhysicalKey::Code(code) = event.physical_key {
                    self.on_key(translate_key_to_ui(code), event.state.is_pressed());
                }
            }
            WindowEvent::MouseInput {
                state: button_state,
                button,
                ..
            } => {
                let is_down = button_state.is_pressed();
                state.is_dragging = is_down && !state.has_mouse && !is_over_ui(ctx.user_interfaces);
                match button {
                    MouseButton::Left => state.next.shoot |= is_down && state.has_mouse,
                    MouseButton::Right => state.next.aim = is_down && state.has_mouse,
                    _ => {}
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !is_over_ui(ctx.user_interfaces) => {
                state.next.zoom += notches(delta);
            }
            // Fetching a file from another window pauses the game, so dropping it ends any pause.
            // `next.pause` is a toggle.
            WindowEvent::DroppedFile(_) => state.next.pause = state.is_paused,
            // A key that is let go in another window would stay down for ever.
            WindowEvent::Focused(false) => {
                state.held_keys.clear();
                state.next = Intent {
                    // Losing the focus during play also pauses the game.
                    pause: state.has_mouse,
                    ..Intent::default()
                };
            }
            _ => {}
        }
    }
}

/// Adds what a gamepad's button means outside the dressing room. In gilrs, `RightTrigger` is the
/// shoulder button, and `RightTrigger2` is the trigger.
fn press_in_arena(intent: &mut Intent, button: Button) {
    match button {
        Button::South => intent.jump = true,
        Button::West => intent.interact = true,
        Button::East => intent.next_item = true,
        Button::North => intent.drag = true,
        Button::RightTrigger2 => intent.shoot = true,
        Button::RightTrigger => intent.throw = true,
        Button::DPadUp => intent.add_crowd = true,
        Button::DPadDown => intent.restart = true,
        Button::DPadLeft => intent.louder -= 1,
        Button::DPadRight => intent.louder += 1,
        _ => {}
    }
}

/// Adds what a gamepad's button means in the dressing room. The shoulder buttons step through the
/// panel's pages, and the D-pad through the open page's items.
fn press_in_dressing_room(intent: &mut Intent, button: Button) {
    match button {
        Button::South => intent.dress = true,
        Button::LeftTrigger => intent.page -= 1,
        Button::RightTrigger => intent.page += 1,
        Button::DPadLeft => intent.item -= 1,
        Button::DPadRight => intent.item += 1,
        Button::West => intent.colour = true,
        Button::North => intent.random_look = true,
        _ => {}
    }
}

impl ScriptTrait for Controls {
    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        match event {
            Event::WindowEvent { event, .. } => self.on_window_event(event, ctx),
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta: (x, y) },
                ..
            } if self.state.has_mouse || self.state.is_dragging => {
                self.state.next.look += Vec2::new(*x as f32, -*y as f32) * *self.sensitivity;
            }
            // This event comes before each frame, in a pause too.
            Event::AboutToWait => {
                if let Some(pad) = self.state.gamepads.poll() {
                    self.gamepad(&pad);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let state = &mut *self.state;
        if let Some(stick) = state.right_stick {
            // The stick's deflection is squared, so that a small push aims finely.
            state.next.look += stick * stick.norm() * *self.stick_speed * ctx.dt;
        }

        // `take` leaves only the held controls in `next`: walk, slowly and aim. In a pause the
        // scripts get only those, so the keys that were pressed during it are dropped.
        let intent = state.next.take();
        state.current = if state.is_paused { state.next } else { intent };
        if intent.pause {
            state.is_paused = !state.is_paused;
        }

        let capture = state.wants_mouse && !state.is_paused;
        if state.has_mouse != capture {
            state.has_mouse = capture;
            crate::camera::capture_mouse(ctx.graphics_context, capture);
        }
        Ok(())
    }
}
