//! The [`Puff`] script.

use super::prelude::*;
use fyrox::scene::Scene;

/// Swells to the size that it was given, shrinks away, and removes itself. Its model has a radius of 1.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40a")]
#[visit(optional)]
pub struct Puff {
    /// In seconds.
    #[reflect(min_value = 0.01, step = 0.05)]
    pub duration: InheritableVariable<f32>,
    #[reflect(hidden)]
    radius: f32,
    /// For a streak: half its length, which does not change.
    #[reflect(hidden)]
    reach: Option<f32>,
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
    pub(super) fn ball(scene: &mut Scene, prefab: &Option<ModelResource>, at: Vec3, radius: f32) {
        let node = spawn(scene, prefab, at).unwrap_or_default();
        tell(&mut scene.graph, node, |puff: &mut Self| {
            puff.radius = radius
        });
    }

    pub(super) fn streak(scene: &mut Scene, prefab: &Option<ModelResource>, from: Vec3, to: Vec3) {
        let Some(node) = spawn(scene, prefab, from.lerp(&to, 0.5)) else {
            return;
        };
        scene.graph[node]
            .local_transform_mut()
            .set_rotation(math::arc(Vec3::z(), to - from));
        tell(&mut scene.graph, node, |puff: &mut Self| {
            (puff.radius, puff.reach) = (0.03, Some((to - from).norm() / 2.0));
            *puff.duration *= 0.4;
        });
    }
}

impl ScriptTrait for Puff {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.age += ctx.dt / self.duration.max(0.01);
        if self.age >= 1.0 {
            ctx.scene.graph.remove_node(ctx.handle);
            return Ok(());
        }
        let size = self.radius * (0.4 + 5.0 * self.age).min(1.0) * (1.0 - self.age * self.age);
        ctx.scene.graph[ctx.handle]
            .local_transform_mut()
            .set_scale(Vec3::new(size, size, self.reach.unwrap_or(size)));
        Ok(())
    }
}
