//! The [`Controls`] script.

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

type Key = InheritableVariable<KeyBinding>;

/// Turns keys, the mouse and gamepads into an intent, and pauses. The left button shoots, and the right one aims.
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
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    next: Intent,
    now: Intent,
    held: Vec<KeyCode>,
    paused: bool,
    wants_mouse: bool,
    has_mouse: bool,
    dragging: bool,
    gamepads: Gamepads,
    /// The right stick, if a gamepad was used after the last key.
    stick: Option<Vec2>,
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
            run: Runtime::default(),
        }
    }
}

impl Controls {
    /// What the next tick is to act on.
    pub fn intent(&mut self) -> &mut Intent {
        &mut self.run.next
    }

    /// True as soon as the key is down, so that the last tick before a pause can show it.
    pub fn is_paused(&self) -> bool {
        self.run.paused != self.run.next.pause
    }

    pub(super) fn holds_the_scene(&self) -> bool {
        self.run.paused && !self.run.next.pause
    }

    /// The intent of this tick.
    pub(super) fn now(graph: &Graph) -> Intent {
        find::<Self>(graph)
            .map(|(_, controls)| controls.run.now)
            .unwrap_or_default()
    }

    /// A captured mouse turns the camera. A free one works the panel, and turns the camera by dragging.
    pub(super) fn capture_mouse(&mut self, capture: bool) {
        self.run.wants_mouse = capture;
    }

    pub(super) fn uses_gamepad(&self) -> bool {
        self.run.stick.is_some()
    }

    /// It reads the real gamepads by itself.
    pub fn gamepad(&mut self, pad: &Pad) {
        let Run {
            next,
            stick,
            wants_mouse: plays,
            ..
        } = &mut *self.run;
        if stick.is_some() || *pad != Pad::default() {
            (next.walk, next.aim, *stick) = (
                pad.left_stick,
                pad.holds_left_trigger,
                Some(pad.right_stick),
            );
        }
        for button in &pad.pressed {
            match (button, *plays) {
                (Button::Start, _) => next.pause = true,
                (Button::Select, _) | (Button::South, false) => next.dress = true,
                (Button::South, true) => next.jump = true,
                (Button::West, true) => next.interact = true,
                (Button::East, true) => next.next_item = true,
                (Button::North, true) => next.drag = true,
                (Button::RightTrigger2, true) => next.shoot = true,
                (Button::RightTrigger, true) => next.throw = true,
                (Button::DPadUp, true) => next.add_crowd = true,
                (Button::DPadDown, true) => next.restart = true,
                (Button::DPadLeft, true) => next.louder -= 1,
                (Button::DPadRight, true) => next.louder += 1,
                (Button::LeftTrigger, false) => next.page -= 1,
                (Button::RightTrigger, false) => next.page += 1,
                (Button::DPadLeft, false) => next.item -= 1,
                (Button::DPadRight, false) => next.item += 1,
                (Button::West, false) => next.colour = true,
                (Button::North, false) => next.random_look = true,
                _ => {}
            }
        }
    }

    fn key(&mut self, code: KeyCode, down: bool) {
        let Run {
            next, held, stick, ..
        } = &mut *self.run;
        *stick = None;
        next.louder +=
            i32::from(down && *self.louder == code) - i32::from(down && *self.quieter == code);
        held.retain(|&other| other != code);
        held.extend(down.then_some(code));
        let is_held = |key: &Key| held.iter().any(|code| **key == *code);
        let axis = |more, less| f32::from(is_held(more)) - f32::from(is_held(less));
        next.walk = Vec2::new(
            axis(&self.right, &self.left),
            axis(&self.forward, &self.back),
        );
        next.slowly = is_held(&self.slowly);
        for (key, wish) in [
            (&self.jump, &mut next.jump),
            (&self.throw, &mut next.throw),
            (&self.interact, &mut next.interact),
            (&self.next_item, &mut next.next_item),
            (&self.drag, &mut next.drag),
            (&self.restart, &mut next.restart),
            (&self.dress, &mut next.dress),
            (&self.add_crowd, &mut next.add_crowd),
            (&self.statistics, &mut next.statistics),
            (&self.pause, &mut next.pause),
        ] {
            *wish |= down && **key == code;
        }
    }

    fn window_event(&mut self, event: &WindowEvent, ctx: &ScriptContext) {
        let run = &mut *self.run;
        match event {
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if !event.repeat => {
                if let PhysicalKey::Code(code) = event.physical_key {
                    self.key(translate_key_to_ui(code), event.state.is_pressed());
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let (down, playing) = (state.is_pressed(), run.has_mouse);
                run.dragging = down && !playing && !is_over_ui(ctx.user_interfaces);
                match button {
                    MouseButton::Left => run.next.shoot |= down && playing,
                    MouseButton::Right => run.next.aim = down && playing,
                    _ => {}
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !is_over_ui(ctx.user_interfaces) => {
                run.next.zoom += notches(delta)
            }
            // Fetching the file from another window has paused the game.
            WindowEvent::DroppedFile(_) => run.next.pause = run.paused,
            // A key that is let go in another window would stay down for ever.
            WindowEvent::Focused(false) => {
                run.held.clear();
                run.next = Intent {
                    pause: run.has_mouse,
                    ..Intent::default()
                };
            }
            _ => {}
        }
    }
}

impl ScriptTrait for Controls {
    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        match event {
            Event::WindowEvent { event, .. } => self.window_event(event, ctx),
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta: (x, y) },
                ..
            } if self.run.has_mouse || self.run.dragging => {
                self.run.next.look += Vec2::new(*x as f32, -*y as f32) * *self.sensitivity;
            }
            // This comes before each frame, in a pause too.
            Event::AboutToWait => self
                .run
                .gamepads
                .poll()
                .iter()
                .for_each(|pad| self.gamepad(pad)),
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let run = &mut *self.run;
        // Squared, so that a small push aims finely.
        run.next.look += run.stick.map_or(Vec2::zeros(), |stick| {
            stick * stick.norm() * *self.stick_speed * ctx.dt
        });
        let intent = run.next.take();
        // What was pressed during a pause is dropped.
        run.now = if run.paused { run.next } else { intent };
        run.paused ^= intent.pause;

        let capture = run.wants_mouse && !run.paused;
        if std::mem::replace(&mut run.has_mouse, capture) != capture {
            crate::camera::capture_mouse(ctx.graphics_context, capture);
        }
        Ok(())
    }
}
