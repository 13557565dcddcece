//! The [`OrbitCamera`] script.

use crate::{
    math::{self, Quat, Vec3},
    problem::{Problem, ProblemKind},
    ragdoll::{RagdollController, RagdollState},
    runtime::Runtime,
};
use fyrox::{
    core::{
        log::Log, pool::Handle, reflect::prelude::*, type_traits::prelude::*,
        variable::InheritableVariable, visitor::prelude::*,
    },
    event::{ElementState, Event, MouseScrollDelta, WindowEvent},
    graph::SceneGraph,
    gui::UiContainer,
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};

/// Circles a target. Drag to turn, and use the wheel to zoom. Put it on a camera at the scene's root.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a401")]
#[visit(optional)]
pub struct OrbitCamera {
    /// The node to look at. The camera follows its ragdoll, if it has one.
    pub target: InheritableVariable<Handle<Node>>,
    /// How far above the target to look, in metres.
    #[reflect(step = 0.1)]
    pub height: InheritableVariable<f32>,
    /// In metres from the target.
    #[reflect(min_value = 0.1, max_value = 1000.0, step = 0.1)]
    pub distance: InheritableVariable<f32>,
    /// In degrees around the target. 0 looks at it from +Z.
    #[reflect(step = 5.0)]
    pub yaw: InheritableVariable<f32>,
    /// In degrees above the target.
    #[reflect(min_value = 0.0, max_value = 85.0, step = 5.0)]
    pub pitch: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    focus: Option<Vec3>,
    cursor: (f32, f32),
    dragging: bool,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            target: Handle::NONE.into(),
            height: 0.9.into(),
            distance: 3.2.into(),
            yaw: 20.0.into(),
            pitch: 10.0.into(),
            run: Runtime::default(),
        }
    }
}

/// Whether the mouse is over a widget.
#[doc(hidden)]
pub fn is_over_ui(uis: &UiContainer) -> bool {
    uis.iter()
        .any(|ui| ![Handle::NONE, ui.root()].contains(&ui.hit_test(ui.cursor_position())))
}

/// How far the wheel has turned, in notches.
#[doc(hidden)]
pub fn notches(delta: &MouseScrollDelta) -> f32 {
    const PIXELS_PER_NOTCH: f32 = 40.0;
    match delta {
        MouseScrollDelta::LineDelta(_, lines) => *lines,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
    }
}

impl OrbitCamera {
    /// The engine keeps the handle of a node that was deleted in the editor.
    #[doc(hidden)]
    pub fn lost_target(&self, graph: &Graph, camera: Handle<Node>) -> Option<Problem> {
        let message =
            "its Orbit Camera's Target is no longer in the scene. Choose another, or none.";
        (self.target.is_some() && !graph.is_valid_handle(*self.target))
            .then(|| Problem::new(ProblemKind::BadSetting, graph[camera].name(), message))
    }
}

impl ScriptTrait for OrbitCamera {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        if let Some(problem) = self.lost_target(&ctx.scene.graph, ctx.handle) {
            Log::warn(problem.to_string());
        }
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        const DEGREES_PER_PIXEL: f32 = 0.3;
        let Event::WindowEvent { event, .. } = event else {
            return Ok(());
        };
        match event {
            WindowEvent::MouseInput { state, .. } => {
                self.run.dragging =
                    *state == ElementState::Pressed && !is_over_ui(ctx.user_interfaces);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let (x, y) =
                    std::mem::replace(&mut self.run.cursor, (position.x as f32, position.y as f32));
                if self.run.dragging {
                    *self.yaw -= (self.run.cursor.0 - x) * DEGREES_PER_PIXEL;
                    *self.pitch = (*self.pitch + (self.run.cursor.1 - y) * DEGREES_PER_PIXEL)
                        .clamp(0.0, 85.0);
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !is_over_ui(ctx.user_interfaces) => {
                *self.distance = (*self.distance * 0.9f32.powf(notches(delta))).clamp(0.1, 1000.0);
            }
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let wanted = graph
            .try_get_node(*self.target)
            .map_or(Vec3::zeros(), |node| {
                match node.try_get_script::<RagdollController>() {
                    // A corpse leaves its node behind.
                    Some(ragdoll) if ragdoll.state() != RagdollState::Alive => {
                        ragdoll.centre(graph)
                    }
                    _ => node.global_position() + Vec3::y() * *self.height,
                }
            });
        let focus = self
            .run
            .focus
            .map_or(wanted, |focus| focus.lerp(&wanted, math::ease(4.0, ctx.dt)));
        self.run.focus = Some(focus);

        // A camera looks along its +Z.
        let turn = Quat::new(Vec3::y() * (*self.yaw + 180.0).to_radians())
            * Quat::new(Vec3::x() * self.pitch.to_radians());
        graph[ctx.handle]
            .local_transform_mut()
            .set_position(focus - turn * Vec3::z() * *self.distance)
            .set_rotation(turn);
        Ok(())
    }
}
