//! The [`FollowCamera`] script.

use crate::walker::{SOLID, place_of};
use dollworks::{
    Runtime,
    math::{self, Quat, Vec3},
    ragdoll::{RagdollController, RagdollState},
    ray::first_solid,
};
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
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
    },
    script::{ScriptContext, ScriptTrait},
    window::CursorGrabMode,
};

/// Follows the player, and stays out of walls. A click captures the mouse, and Esc frees it. Put it on a camera at the scene's root.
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
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    player: Handle<Node>,
    /// In radians. At a yaw of 0 it looks along +Z, and a positive pitch looks up.
    yaw: f32,
    pitch: f32,
    /// The point that it turns around.
    focus: Option<Vec3>,
    /// The share of its distance that walls have taken.
    blocked: f32,
    has_mouse: bool,
}

impl Default for FollowCamera {
    fn default() -> Self {
        Self {
            height: 1.5.into(),
            distance: 4.0.into(),
            sensitivity: 0.15.into(),
            run: Runtime::default(),
        }
    }
}

impl FollowCamera {
    /// A new player is seen from behind, and a little from above.
    pub fn follow(&mut self, player: Handle<Node>, facing: Vec3) {
        if std::mem::replace(&mut self.run.player, player) != player {
            (self.run.yaw, self.run.pitch) = (facing.x.atan2(facing.z), -0.2);
        }
    }

    /// In degrees, to the right and up.
    pub fn turn(&mut self, right: f32, up: f32) {
        self.run.yaw -= right.to_radians();
        self.run.pitch = (self.run.pitch + up.to_radians()).clamp(-1.25, 0.9);
    }

    pub fn direction(&self) -> Vec3 {
        rotation(self.run.yaw, self.run.pitch) * Vec3::z()
    }
}

/// A camera looks along its +Z, and has +X to its left.
pub fn rotation(yaw: f32, pitch: f32) -> Quat {
    Quat::new(Vec3::y() * yaw) * Quat::new(-Vec3::x() * pitch)
}

/// The share of `way` that is free of `walls`, for a lens with some width.
pub fn free_share(graph: &Graph, from: Vec3, way: Vec3, turn: Quat, walls: BitMask) -> f32 {
    const LENS: f32 = 0.2;
    let groups = InteractionGroups::new(BitMask::all(), walls);
    let share = |rim: Vec3| {
        let ray = way + turn * rim * LENS;
        first_solid(graph, from, ray, ray.norm() + LENS, groups)
            .map_or(1.0, |hit| (hit.toi - LENS) / ray.norm())
    };
    [Vec3::zeros(), Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()]
        .map(share)
        .into_iter()
        .fold(1.0, f32::min)
        .max(0.0)
}

/// Hides the mouse and holds it in the window, or frees it.
pub fn capture_mouse(graphics: &GraphicsContext, capture: bool) {
    if let GraphicsContext::Initialized(graphics) = graphics {
        // Each platform has only one of the two ways to hold the mouse.
        let modes = if capture {
            [CursorGrabMode::Locked, CursorGrabMode::Confined]
        } else {
            [CursorGrabMode::None; 2]
        };
        let held = modes
            .into_iter()
            .any(|mode| graphics.window.set_cursor_grab(mode).is_ok());
        graphics.window.set_cursor_visible(!(capture && held));
    }
}

impl ScriptTrait for FollowCamera {
    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        let had_mouse = self.run.has_mouse;
        match event {
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta: (x, y) },
                ..
            } if had_mouse => {
                self.turn(
                    *x as f32 * *self.sensitivity,
                    -*y as f32 * *self.sensitivity,
                );
            }
            Event::WindowEvent { event, .. } => match event {
                WindowEvent::MouseInput { .. } => self.run.has_mouse = true,
                WindowEvent::KeyboardInput { event, .. }
                    if event.physical_key == KeyCode::Escape =>
                {
                    self.run.has_mouse = false
                }
                WindowEvent::Focused(false) => self.run.has_mouse = false,
                _ => {}
            },
            _ => {}
        }
        if self.run.has_mouse != had_mouse {
            capture_mouse(ctx.graphics_context, self.run.has_mouse);
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, run) = (&mut ctx.scene.graph, &mut *self.run);
        let Ok(player) = graph.try_get_node(run.player) else {
            return Ok(());
        };
        let wanted = match player.try_get_script::<RagdollController>() {
            // A body that has fallen leaves its node behind.
            Some(ragdoll) if ragdoll.state() != RagdollState::Alive => {
                ragdoll.centre(graph) + Vec3::y() * 0.4
            }
            _ => place_of(graph, run.player) + Vec3::y() * *self.height,
        };
        // After a respawn it would fly through walls.
        let last = run
            .focus
            .filter(|last| (last - wanted).norm() < 5.0)
            .unwrap_or(wanted);
        let focus = *run
            .focus
            .insert(last.lerp(&wanted, math::ease(14.0, ctx.dt)));

        // It jumps in at a wall, and eases back out.
        let turn = rotation(run.yaw, run.pitch);
        let way = turn * -Vec3::z() * self.distance.max(0.3);
        run.blocked = (run.blocked * (1.0 - math::ease(4.0, ctx.dt)))
            .max(1.0 - free_share(graph, focus, way, turn, SOLID));
        graph[ctx.handle]
            .local_transform_mut()
            .set_position(focus + way * (1.0 - run.blocked))
            .set_rotation(turn);
        Ok(())
    }
}
