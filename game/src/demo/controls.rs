//! The [`Controls`] script.

use super::{intent::Intent, prelude::*};
use dollworks::orbit_camera::{is_over_ui, notches};
use fyrox::{
    event::{DeviceEvent, Event, MouseButton, WindowEvent},
    gui::{key::KeyBinding, message::KeyCode},
    keyboard::PhysicalKey,
    utils::translate_key_to_ui,
};

type Key = InheritableVariable<KeyBinding>;

/// Turns keys and the mouse into an intent, and pauses. The left button shoots, and the right one aims.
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
    /// Loots, mounts, dismounts, or enters the dressing room.
    pub interact: Key,
    /// Adds a crowd of opponents.
    pub add_crowd: Key,
    /// Shows frame time, draw calls, ragdolls and corpses.
    pub statistics: Key,
    /// Pauses, and frees the mouse.
    pub pause: Key,
    /// How far the camera turns for each pixel that the mouse moves, in degrees.
    #[reflect(min_value = 0.01, max_value = 2.0, step = 0.05)]
    pub sensitivity: InheritableVariable<f32>,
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
            add_crowd: key(KeyCode::KeyN),
            statistics: key(KeyCode::F3),
            pause: key(KeyCode::Escape),
            sensitivity: 0.15.into(),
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
        find::<Self>(graph).map(|(_, controls)| controls.run.now).unwrap_or_default()
    }

    /// A captured mouse turns the camera. A free one works the panel, and turns the camera by dragging.
    pub(super) fn capture_mouse(&mut self, capture: bool) {
        self.run.wants_mouse = capture;
    }

    fn key(&mut self, code: KeyCode, down: bool) {
        let Run { next, held, .. } = &mut *self.run;
        held.retain(|&other| other != code);
        held.extend(down.then_some(code));
        let is_held = |key: &Key| held.iter().any(|code| **key == *code);
        let axis = |more, less| f32::from(is_held(more)) - f32::from(is_held(less));
        next.walk = Vec2::new(axis(&self.right, &self.left), axis(&self.forward, &self.back));
        next.slowly = is_held(&self.slowly);
        for (key, wish) in [
            (&self.jump, &mut next.jump),
            (&self.throw, &mut next.throw),
            (&self.interact, &mut next.interact),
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
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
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
            WindowEvent::MouseWheel { delta, .. } => run.next.zoom += notches(delta),
            // A key that is let go in another window would stay down for ever.
            WindowEvent::Focused(false) => {
                run.held.clear();
                run.next = Intent { pause: run.has_mouse, ..Intent::default() };
            }
            _ => {}
        }
    }
}

impl ScriptTrait for Controls {
    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        match event {
            Event::WindowEvent { event, .. } => self.window_event(event, ctx),
            Event::DeviceEvent { event: DeviceEvent::MouseMotion { delta: (x, y) }, .. }
                if self.run.has_mouse || self.run.dragging =>
            {
                self.run.next.look += Vec2::new(*x as f32, -*y as f32) * *self.sensitivity;
            }
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let run = &mut *self.run;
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
