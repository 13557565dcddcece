//! The [`FollowCamera`] script: a third-person camera that the mouse turns.

use crate::{
    spring_arm::{FOLLOW_RATE, Framing, Heading, MIN_DISTANCE, SpringArm},
    walker::SOLID,
};
use dollworks::{Runtime, math::Vec3};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    engine::GraphicsContext,
    event::{DeviceEvent, Event, WindowEvent},
    graph::SceneGraph,
    keyboard::KeyCode,
    plugin::error::GameResult,
    scene::node::Node,
    script::{ScriptContext, ScriptTrait},
    window::CursorGrabMode,
};

/// The pitch at which a new player is seen, in radians: a little from above.
const FIRST_PITCH: f32 = -0.2;

/// Follows the player, and stays out of walls. A click captures the mouse, and Esc frees it. Put it
/// on a camera at the scene's root.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
// Utils > Make Player finds the script by this id.
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a902")]
#[visit(optional)]
pub struct FollowCamera {
    /// How far above the feet to look, in metres.
    #[reflect(step = 0.1)]
    pub height: InheritableVariable<f32>,
    /// In metres from the player.
    #[reflect(min_value = 0.3, max_value = 50.0, step = 0.1)]
    pub distance: InheritableVariable<f32>,
    /// The degrees that the view turns for each pixel that the mouse moves.
    #[reflect(min_value = 0.0, max_value = 2.0, step = 0.01)]
    pub sensitivity: InheritableVariable<f32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<FollowState>,
}

/// What a [`FollowCamera`] works out while the game runs.
#[derive(Default)]
struct FollowState {
    player: Handle<Node>,
    heading: Heading,
    arm: SpringArm,
    /// Whether the mouse is captured, and so turns the view.
    has_mouse: bool,
}

impl Default for FollowCamera {
    fn default() -> Self {
        Self {
            height: 1.5.into(),
            distance: 4.0.into(),
            sensitivity: 0.15.into(),
            state: Runtime::default(),
        }
    }
}

impl FollowCamera {
    /// Sets the node to follow. A new one, which is `facing` some direction, is seen from behind.
    pub fn follow(&mut self, player: Handle<Node>, facing: Vec3) {
        if self.state.player != player {
            self.state.player = player;
            self.state.heading = Heading::along(facing, FIRST_PITCH);
        }
    }

    /// Turns the view to the right and up.
    pub fn turn(&mut self, right_degrees: f32, up_degrees: f32) {
        self.state.heading.turn(right_degrees, up_degrees);
    }

    /// The unit vector that the camera looks along.
    pub fn direction(&self) -> Vec3 {
        self.state.heading.direction()
    }
}

impl ScriptTrait for FollowCamera {
    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        match event {
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta: (x, y) },
                ..
            } if self.state.has_mouse => {
                let degrees_per_pixel = *self.sensitivity;
                self.turn(
                    *x as f32 * degrees_per_pixel,
                    -*y as f32 * degrees_per_pixel,
                );
            }
            Event::WindowEvent { event, .. } => {
                if let Some(capture) = wants_capture(event)
                    && capture != self.state.has_mouse
                {
                    self.state.has_mouse = capture;
                    capture_mouse(ctx.graphics_context, capture);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if !graph.is_valid_handle(self.state.player) {
            return Ok(());
        }
        let framing = Framing {
            player: self.state.player,
            height: *self.height,
            // A camera looks along its +Z, so this is straight behind the point that it watches.
            offset: -Vec3::z() * self.distance.max(MIN_DISTANCE),
            heading: self.state.heading,
            follow_rate: FOLLOW_RATE,
            // The camera stays out of every collision group but the ragdolls'.
            walls: SOLID,
        };
        self.state.arm.place(graph, ctx.handle, &framing, ctx.dt);
        Ok(())
    }
}

/// Whether an event captures the mouse or frees it. `None` if it does neither.
fn wants_capture(event: &WindowEvent) -> Option<bool> {
    match event {
        WindowEvent::MouseInput { .. } => Some(true),
        WindowEvent::KeyboardInput { event, .. } if event.physical_key == KeyCode::Escape => {
            Some(false)
        }
        WindowEvent::Focused(false) => Some(false),
        _ => None,
    }
}

/// Hides the mouse and holds it in the window, or frees it.
pub fn capture_mouse(graphics: &GraphicsContext, capture: bool) {
    let GraphicsContext::Initialized(graphics) = graphics else {
        return;
    };
    let grab = |mode| graphics.window.set_cursor_grab(mode).is_ok();
    let is_held = if capture {
        // Each platform has only one of the two ways to hold the mouse.
        grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined)
    } else {
        grab(CursorGrabMode::None);
        false
    };
    graphics.window.set_cursor_visible(!is_held);
}
