//! The [`GameCamera`] script: a [`SpringArm`], with a view for each thing that the player does.
//!
//! The arm turns around a pivot above the player's feet. A swing is a turn that a script orders:
//! the aim changes at once, and the picture catches up smoothly. `ease(rate, dt)` is the fraction
//! of the way to a goal to cover in one tick, for exponential smoothing.

use super::{controls::Controls, level, prelude::*};
use crate::spring_arm::{FOLLOW_RATE, Framing, Heading, MIN_DISTANCE, SpringArm};
use std::f32::consts::{PI, TAU};

/// The pitch that a swing ends at, in radians.
const SWING_PITCH: f32 = -0.05;
/// How quickly a swing catches up, per second.
const SWING_RATE: f32 = 5.0;
/// How quickly the camera moves from one view's distance and side to another's, per second.
const VIEW_CHANGE_RATE: f32 = 6.0;
/// How quickly the pivot moves to a close-up, per second.
const CLOSE_UP_RATE: f32 = 5.0;
/// What one notch of the wheel multiplies the distance by.
const ZOOM_PER_NOTCH: f32 = 0.9;
/// The furthest zoom, in notches.
const MIN_ZOOM: f32 = -6.0;
/// The nearest zoom, in notches.
const MAX_ZOOM: f32 = 8.0;

/// Follows the player from over the shoulder, and stays out of walls. Put it on a camera at the
/// scene's root.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40d")]
#[visit(optional)]
pub struct GameCamera {
    /// The view on foot.
    pub running: InheritableVariable<View>,
    /// The view while the aim button is held.
    pub aiming: InheritableVariable<View>,
    /// The view on horseback. Its height is above the saddle.
    pub riding: InheritableVariable<View>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<CameraState>,
}

/// Where the camera stands, relative to the player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit, Reflect)]
#[visit(optional)]
pub struct View {
    /// How far above the feet to look, in metres.
    #[reflect(step = 0.1)]
    pub height: f32,
    /// In metres from the character.
    #[reflect(min_value = 0.3, max_value = 50.0, step = 0.1)]
    pub distance: f32,
    /// How far the camera stands to its own right, in metres.
    #[reflect(step = 0.1)]
    pub side: f32,
}

/// What a [`GameCamera`] works out while the game runs.
#[derive(Default)]
struct CameraState {
    player: Handle<Node>,
    is_riding: bool,
    /// Where the player aims and walks.
    heading: Heading,
    /// How far the picture still trails `heading`, during a swing.
    swing_left: Heading,
    /// In notches of the wheel. Positive is nearer.
    zoom: f32,
    /// The dressing room's view, while it is open.
    close_up: Option<View>,
    /// The camera's position from the arm's pivot, as eased so far. `None` before the first tick.
    offset: Option<Vec3>,
    arm: SpringArm,
}

impl Default for GameCamera {
    fn default() -> Self {
        Self {
            running: View {
                height: 1.85,
                distance: 4.6,
                side: 0.6,
            }
            .into(),
            aiming: View {
                height: 1.85,
                distance: 2.6,
                side: 0.85,
            }
            .into(),
            riding: View {
                height: 1.1,
                distance: 5.8,
                side: 0.6,
            }
            .into(),
            state: Runtime::default(),
        }
    }
}

impl GameCamera {
    /// Where it looks, or will once a swing is over.
    pub fn direction(&self) -> Vec3 {
        self.state.heading.direction()
    }

    /// Sets the node to follow, and whether it is on horseback.
    pub(super) fn follow(&mut self, player: Handle<Node>, is_riding: bool) {
        self.state.player = player;
        self.state.is_riding = is_riding;
    }

    /// Looks along `ahead` from now on. The picture swings round to it, the shorter way.
    pub(super) fn swing_to(&mut self, ahead: Vec3) {
        let state = &mut *self.state;
        let heading = Heading::along(ahead, SWING_PITCH);
        // Before the first picture there is nothing to swing from.
        if state.offset.is_some() {
            let yaw_left = state.swing_left.yaw + (state.heading.yaw - heading.yaw);
            // Wrap the angle to between -π and π.
            state.swing_left.yaw = (yaw_left + PI).rem_euclid(TAU) - PI;
            state.swing_left.pitch += state.heading.pitch - heading.pitch;
        }
        state.heading = heading;
    }

    /// Shows a close-up of the dressing room in place of the usual views, until it is given `None`.
    pub(super) fn frame(&mut self, close_up: Option<View>) {
        if self.state.close_up != close_up {
            self.state.close_up = close_up;
            self.state.zoom = 0.0;
        }
    }

    fn current_view(&self, is_aiming: bool) -> View {
        if let Some(close_up) = self.state.close_up {
            close_up
        } else if self.state.is_riding {
            *self.riding
        } else if is_aiming {
            *self.aiming
        } else {
            *self.running
        }
    }
}

impl CameraState {
    /// Moves the camera's offset from the pivot towards that of `view`, and returns it.
    fn ease_offset(&mut self, view: View, dt: f32) -> Vec3 {
        // A camera has +X to its left, and +Z ahead.
        let unzoomed = Vec3::new(-view.side, 0.0, -view.distance.max(MIN_DISTANCE));
        let wanted = unzoomed * ZOOM_PER_NOTCH.powf(self.zoom);
        let offset = match self.offset {
            Some(last) => last.lerp(&wanted, ease(VIEW_CHANGE_RATE, dt)),
            None => wanted,
        };
        self.offset = Some(offset);
        offset
    }

    /// Advances the swing, and returns the heading that the picture has now.
    fn ease_swing(&mut self, dt: f32) -> Heading {
        let kept = 1.0 - ease(SWING_RATE, dt);
        self.swing_left.yaw *= kept;
        self.swing_left.pitch *= kept;
        Heading {
            yaw: self.heading.yaw + self.swing_left.yaw,
            pitch: self.heading.pitch + self.swing_left.pitch,
        }
    }
}

impl ScriptTrait for GameCamera {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if !graph.is_valid_handle(self.state.player) {
            return Ok(());
        }
        let intent = Controls::now(graph);
        let view = self.current_view(intent.aim);
        let state = &mut *self.state;

        // In the dressing room, it is the character that turns sideways.
        let is_close_up = state.close_up.is_some();
        // `look` is this tick's turn in degrees: X to the right, and Y up.
        let right_degrees = if is_close_up { 0.0 } else { intent.look.x };
        state.heading.turn(right_degrees, intent.look.y);
        state.zoom = (state.zoom + intent.zoom).clamp(MIN_ZOOM, MAX_ZOOM);

        let framing = Framing {
            player: state.player,
            height: view.height,
            offset: state.ease_offset(view, ctx.dt),
            heading: state.ease_swing(ctx.dt),
            follow_rate: if is_close_up {
                CLOSE_UP_RATE
            } else {
                FOLLOW_RATE
            },
            walls: level::IN_THE_CAMERAS_WAY,
        };
        state.arm.place(graph, ctx.handle, &framing, ctx.dt);
        Ok(())
    }
}
