//! The [`GameCamera`] script.

use super::{controls::Controls, fighter::Fighter, level, prelude::*};
use crate::camera::{free_share, rotation};
use std::f32::consts::{PI, TAU};

/// Follows the player from over the shoulder, and stays out of walls. Put it on a camera at the scene's root.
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
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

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

#[derive(Default)]
struct Run {
    player: Handle<Node>,
    is_riding: bool,
    /// In radians. At a yaw of 0 it looks along +Z, and a positive pitch looks up.
    yaw: f32,
    pitch: f32,
    /// What is left of a swing: how far the picture's yaw and pitch trail those.
    trail: Vec2,
    /// In notches of the wheel.
    zoom: f32,
    framed: Option<View>,
    /// The point that it turns around, then its distance and side, as they are eased.
    eased: Option<(Vec3, Vec2)>,
    /// The share of its distance that walls have taken.
    blocked: f32,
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
            run: Runtime::default(),
        }
    }
}

impl GameCamera {
    /// Where it looks, or will once a swing is over.
    pub fn direction(&self) -> Vec3 {
        rotation(self.run.yaw, self.run.pitch) * Vec3::z()
    }

    pub(super) fn follow(&mut self, player: Handle<Node>, is_riding: bool) {
        (self.run.player, self.run.is_riding) = (player, is_riding);
    }

    pub(super) fn swing_to(&mut self, ahead: Vec3) {
        let (run, yaw, pitch) = (&mut *self.run, ahead.x.atan2(ahead.z), -0.05);
        if run.eased.is_some() {
            run.trail += Vec2::new(run.yaw - yaw, run.pitch - pitch);
            run.trail.x = (run.trail.x + PI).rem_euclid(TAU) - PI;
        }
        (run.yaw, run.pitch) = (yaw, pitch);
    }

    /// Takes this view in the place of its own, until it is given `None`.
    pub(super) fn frame(&mut self, view: Option<View>) {
        if std::mem::replace(&mut self.run.framed, view) != view {
            self.run.zoom = 0.0;
        }
    }
}

impl ScriptTrait for GameCamera {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, run, dt) = (&mut ctx.scene.graph, &mut *self.run, ctx.dt);
        let node = run.player;
        if !graph.is_valid_handle(node) {
            return Ok(());
        }
        let intent = Controls::now(graph);
        // In the dressing room, it is the character that turns.
        run.yaw -= run.framed.map_or(intent.look.x.to_radians(), |_| 0.0);
        run.pitch = (run.pitch + intent.look.y.to_radians()).clamp(-1.25, 0.9);
        run.zoom = (run.zoom + intent.zoom).clamp(-6.0, 8.0);
        run.trail *= 1.0 - ease(5.0, dt);

        let own = if run.is_riding {
            &self.riding
        } else if intent.aim {
            &self.aiming
        } else {
            &self.running
        };
        let view = run.framed.unwrap_or(**own);
        let focus = match script::<RagdollController>(graph, node) {
            // A corpse leaves its node behind.
            Some(ragdoll) if !Fighter::is_up(graph, node) => {
                ragdoll.centre(graph) + Vec3::y() * 0.4
            }
            _ => place_of(graph, node) + Vec3::y() * view.height,
        };
        let arm = Vec2::new(view.distance.max(0.3), view.side) * 0.9f32.powf(run.zoom);
        let quick = ease(if run.framed.is_some() { 5.0 } else { 14.0 }, dt);
        // After a respawn it would fly through walls.
        let last = run.eased.filter(|(last, _)| (last - focus).norm() < 5.0);
        let (focus, arm) = last.map_or((focus, arm), |last| {
            (last.0.lerp(&focus, quick), last.1.lerp(&arm, ease(6.0, dt)))
        });
        run.eased = Some((focus, arm));

        // A camera looks along its +Z, and has +X to its left. It jumps in at a wall, and eases back out.
        let turn = rotation(run.yaw + run.trail.x, run.pitch + run.trail.y);
        let way = turn * Vec3::new(-arm.y, 0.0, -arm.x);
        run.blocked = (run.blocked * (1.0 - ease(4.0, dt)))
            .max(1.0 - free_share(graph, focus, way, turn, level::IN_THE_CAMERAS_WAY));
        graph[ctx.handle]
            .local_transform_mut()
            .set_position(focus + way * (1.0 - run.blocked))
            .set_rotation(turn);
        Ok(())
    }
}
