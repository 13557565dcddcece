//! The [`Bomb`] script.

use super::{fighter::Fighter, level, prelude::*, puff::Puff, sounds::Sounds};
use dollworks::ragdoll::blast_all;
use fyrox::scene::{Scene, rigidbody::RigidBody};

/// Blows up when its fuse has burnt down. Put it on a rigid body, at the root of a prefab.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a409")]
#[visit(optional)]
pub struct Bomb {
    /// In seconds.
    #[reflect(min_value = 0.0, step = 0.1)]
    pub fuse: InheritableVariable<f32>,
    /// Its point is taken from the bomb. Whoever it reaches is knocked down.
    pub blast: InheritableVariable<Blast>,
    /// Whoever is nearer than this does not get up again, in metres.
    #[reflect(min_value = 0.0, step = 0.1)]
    pub deadly_radius: InheritableVariable<f32>,
    /// The prefab that draws the explosion.
    pub puff: InheritableVariable<Option<ModelResource>>,
    #[reflect(hidden)]
    age: f32,
    #[reflect(hidden)]
    thrower: Handle<Node>,
}

impl Default for Bomb {
    fn default() -> Self {
        Self {
            fuse: 2.0.into(),
            blast: Blast {
                point: Vec3::zeros(),
                strength: 11.0,
                radius: 4.5,
                lift: 0.8,
            }
            .into(),
            deadly_radius: 2.3.into(),
            puff: None.into(),
            age: 0.0,
            thrower: Handle::NONE,
        }
    }
}

impl Bomb {
    /// Throws one from over a character's shoulder, in an arc that ends at `target`.
    pub(super) fn lob(
        scene: &mut Scene,
        prefab: &Option<ModelResource>,
        thrower: Handle<Node>,
        target: Vec3,
    ) {
        let from = math::point(
            &math::world_transform(&scene.graph, thrower),
            Vec3::new(0.2, 1.5, 0.1),
        );
        let flight = 0.35 + (target - from).norm() * 0.06;
        let velocity = (target - from) / flight - *scene.graph.physics.gravity * flight / 2.0;
        let bomb = spawn(scene, prefab, from).unwrap_or_default();
        if let Ok(body) = scene.graph.try_get_mut_of_type::<RigidBody>(bomb) {
            body.set_lin_vel(velocity);
        }
        tell(&mut scene.graph, bomb, |own: &mut Self| {
            own.thrower = thrower
        });
        Sounds::play_at(&mut scene.graph, "whoosh", from, 1.0);
    }

    fn explode(&self, scene: &mut Scene, centre: Vec3) {
        let graph = &mut scene.graph;
        blast_all(
            graph,
            Blast {
                point: centre + self.blast.point,
                ..*self.blast
            },
        );
        let is_near = |node: &Node| {
            let ragdoll = node.try_get_script::<RagdollController>();
            ragdoll.is_some_and(|ragdoll| {
                (ragdoll.centre(graph) - centre).norm() < self.deadly_radius.min(self.blast.radius)
            })
        };
        let near: Vec<_> = graph
            .pair_iter()
            .filter(|(_, node)| is_near(node))
            .map(|(handle, _)| handle)
            .collect();
        near.into_iter()
            .for_each(|character| Fighter::fell(graph, character, self.thrower, false));
        Sounds::play_at(graph, "blast", centre, 1.0);

        Puff::ball(
            scene,
            &self.puff,
            centre + Vec3::y() * 0.3,
            *self.deadly_radius * 0.55,
        );
        for spoke in 0..7 {
            let way = Quat::new(Vec3::y() * spoke as f32 * 2.4)
                * Vec3::new(1.0, 0.15 * spoke as f32, 0.0).normalize();
            let distance =
                level::clear_distance(&scene.graph, centre, way, *self.deadly_radius * 0.7);
            Puff::ball(
                scene,
                &self.puff,
                centre + way * distance,
                0.6 - 0.04 * spoke as f32,
            );
        }
    }
}

impl ScriptTrait for Bomb {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.age += ctx.dt;
        if self.age >= *self.fuse {
            let centre = place_of(&ctx.scene.graph, ctx.handle);
            self.explode(ctx.scene, centre);
            ctx.scene.graph.remove_node(ctx.handle);
        }
        Ok(())
    }
}
