//! The [`Puff`] script, which draws explosions, impacts and the streaks of shots.

use super::prelude::*;
use fyrox::scene::Scene;

/// The fraction of its full radius that a puff starts with.
const START_SIZE: f32 = 0.4;
/// How fast a puff swells, in full radii per lifetime.
const SWELL_RATE: f32 = 5.0;
/// The radius of a streak, in metres.
const STREAK_RADIUS: f32 = 0.03;
/// The fraction of the prefab's duration that a streak lasts.
const STREAK_DURATION_FACTOR: f32 = 0.4;

/// Swells to the size that it was given, shrinks away, and removes itself. Its model has a radius
/// of 1.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40a")]
#[visit(optional)]
pub struct Puff {
    /// How long the puff lasts, in seconds.
    #[reflect(min_value = 0.01, step = 0.05)]
    pub duration: InheritableVariable<f32>,
    /// The full radius, in metres.
    #[reflect(hidden)]
    radius: f32,
    /// Half the length of a streak, which does not change. `None` for a ball.
    #[reflect(hidden)]
    reach: Option<f32>,
    /// The fraction of the duration that has passed.
    #[reflect(hidden)]
    age: f32,
}

impl Default for Puff {
    fn default() -> Self {
        Self {
            duration: 0.5.into(),
            radius: 1.0,
            reach: None,
            age: 0.0,
        }
    }
}

impl Puff {
    /// Spawns a round puff.
    pub(super) fn ball(
        scene: &mut Scene,
        prefab: &Option<ModelResource>,
        centre: Vec3,
        radius: f32,
    ) {
        let node = spawn(scene, prefab, centre).unwrap_or_default();
        // `tell` runs the closure on the node's script, and does nothing if either is missing.
        tell(&mut scene.graph, node, |puff: &mut Self| {
            puff.radius = radius
        });
    }

    /// Spawns a thin, brief puff that stretches between two points.
    pub(super) fn streak(scene: &mut Scene, prefab: &Option<ModelResource>, from: Vec3, to: Vec3) {
        let Some(node) = spawn(scene, prefab, from.lerp(&to, 0.5)) else {
            return;
        };
        scene.graph[node]
            .local_transform_mut()
            .set_rotation(math::arc(Vec3::z(), to - from));
        tell(&mut scene.graph, node, |puff: &mut Self| {
            puff.radius = STREAK_RADIUS;
            puff.reach = Some((to - from).norm() / 2.0);
            *puff.duration *= STREAK_DURATION_FACTOR;
        });
    }
}

impl ScriptTrait for Puff {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // 0.01 s is the Inspector's minimum duration, and prevents a division by zero.
        self.age += ctx.dt / self.duration.max(0.01);
        if self.age >= 1.0 {
            ctx.scene.graph.remove_node(ctx.handle);
            return Ok(());
        }

        let swell = (START_SIZE + SWELL_RATE * self.age).min(1.0);
        let shrink = 1.0 - self.age * self.age;
        let size = self.radius * swell * shrink;
        ctx.scene.graph[ctx.handle]
            .local_transform_mut()
            .set_scale(Vec3::new(size, size, self.reach.unwrap_or(size)));
        Ok(())
    }
}
