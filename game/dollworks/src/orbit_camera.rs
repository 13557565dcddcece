//! The [`OrbitCamera`] script, which lets the mouse move a camera round a character.

use crate::{
    math::{self, Quat, Vec3},
    problem::{Problem, ProblemKind},
    ragdoll::{RagdollController, RagdollState},
    runtime::Runtime,
};
use fyrox::{
    core::{
        algebra::Vector2, log::Log, pool::Handle, reflect::prelude::*, type_traits::prelude::*,
        variable::InheritableVariable, visitor::prelude::*,
    },
    event::{ElementState, Event, MouseScrollDelta, WindowEvent},
    graph::SceneGraph,
    gui::UiContainer,
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};

/// The limits of the distance, in metres. They match those of the Inspector.
const MIN_DISTANCE: f32 = 0.1;
const MAX_DISTANCE: f32 = 1000.0;

/// The highest pitch, which stops short of looking straight down. It matches the Inspector's.
const MAX_PITCH_DEGREES: f32 = 85.0;

/// How far the camera orbits for each pixel of a drag.
const DEGREES_PER_PIXEL: f32 = 0.3;

/// The factor by which one notch of the wheel scales the distance.
const ZOOM_PER_NOTCH: f32 = 0.9;

/// How quickly the focus catches up with the target, per second. The lag smooths a fall.
const FOLLOW_RATE: f32 = 4.0;

/// Circles a target. Drag to turn, and use the wheel to zoom. Put it on a camera at the scene's
/// root.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a401")]
#[visit(optional)]
pub struct OrbitCamera {
    /// The node to look at. The camera follows its ragdoll, if it has one.
    pub target: InheritableVariable<Handle<Node>>,
    /// How far above the target to look, in metres.
    #[reflect(step = 0.1)]
    pub height: InheritableVariable<f32>,
    /// The distance from the target, in metres.
    #[reflect(min_value = 0.1, max_value = 1000.0, step = 0.1)]
    pub distance: InheritableVariable<f32>,
    /// The angle around the target, in degrees. 0 looks at it from +Z.
    #[reflect(step = 5.0)]
    pub yaw: InheritableVariable<f32>,
    /// The angle above the target, in degrees.
    #[reflect(min_value = 0.0, max_value = 85.0, step = 5.0)]
    pub pitch: InheritableVariable<f32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<OrbitState>,
}

/// The run-time state of an [`OrbitCamera`], which is not saved.
#[derive(Default)]
struct OrbitState {
    /// The smoothed world position that the camera looks at. `None` before the first update.
    focus: Option<Vec3>,
    /// The cursor's last position in the window, in pixels.
    cursor: Vector2<f32>,
    is_dragging: bool,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            target: Handle::NONE.into(),
            height: 0.9.into(),
            distance: 3.2.into(),
            yaw: 20.0.into(),
            pitch: 10.0.into(),
            state: Runtime::default(),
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
    /// Returns a problem if the target is no longer in the scene. The engine keeps the handle of a
    /// node that was deleted in the editor.
    #[doc(hidden)]
    pub fn lost_target(&self, graph: &Graph, camera: Handle<Node>) -> Option<Problem> {
        let message =
            "its Orbit Camera's Target is no longer in the scene. Choose another, or none.";
        (self.target.is_some() && !graph.is_valid_handle(*self.target))
            .then(|| Problem::new(ProblemKind::BadSetting, graph[camera].name(), message))
    }

    /// The world position to look at, before smoothing. With no target, it is the origin.
    fn wanted_focus(&self, graph: &Graph) -> Vec3 {
        let Ok(node) = graph.try_get_node(*self.target) else {
            return Vec3::zeros();
        };
        match node.try_get_script::<RagdollController>() {
            // A ragdoll falls away from the character's node, which stays where it was.
            Some(ragdoll) if ragdoll.state() != RagdollState::Alive => ragdoll.centre(graph),
            _ => node.global_position() + Vec3::y() * *self.height,
        }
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
        let Event::WindowEvent { event, .. } = event else {
            return Ok(());
        };
        match event {
            WindowEvent::MouseInput { state, .. } => {
                self.state.is_dragging =
                    *state == ElementState::Pressed && !is_over_ui(ctx.user_interfaces);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vector2::new(position.x as f32, position.y as f32);
                let movement = cursor - self.state.cursor;
                self.state.cursor = cursor;
                if self.state.is_dragging {
                    *self.yaw -= movement.x * DEGREES_PER_PIXEL;
                    *self.pitch = (*self.pitch + movement.y * DEGREES_PER_PIXEL)
                        .clamp(0.0, MAX_PITCH_DEGREES);
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !is_over_ui(ctx.user_interfaces) => {
                let zoom = ZOOM_PER_NOTCH.powf(notches(delta));
                *self.distance = (*self.distance * zoom).clamp(MIN_DISTANCE, MAX_DISTANCE);
            }
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let wanted = self.wanted_focus(graph);
        let focus = self.state.focus.map_or(wanted, |focus| {
            let fraction_to_cover = math::ease(FOLLOW_RATE, ctx.dt);
            focus.lerp(&wanted, fraction_to_cover)
        });
        self.state.focus = Some(focus);

        // A camera looks along its +Z, so it needs half a turn to look at the target from +Z.
        let rotation = Quat::new(Vec3::y() * (*self.yaw + 180.0).to_radians())
            * Quat::new(Vec3::x() * self.pitch.to_radians());
        graph[ctx.handle]
            .local_transform_mut()
            .set_position(focus - rotation * Vec3::z() * *self.distance)
            .set_rotation(rotation);
        Ok(())
    }
}
