//! The [`Bomb`] script: how a bomb is thrown, and what its explosion does.
//!
//! A puff is a ball that swells and shrinks away. `tell` calls a closure with a node's script of
//! the closure's type, and does nothing if there is none.

use super::{fighter::Fighter, level, prelude::*, puff::Puff, sounds::Sounds};
use dollworks::ragdoll::blast_all;
use fyrox::scene::{Scene, rigidbody::RigidBody};

/// Where a bomb leaves the hand, in the thrower's space, in metres.
const LOCAL_RELEASE_POINT: Vec3 = Vec3::new(0.2, 1.5, 0.1);
/// The time that even the shortest throw is in the air, in seconds.
const MIN_FLIGHT_SECONDS: f32 = 0.35;
/// The time that each metre adds to a throw, in seconds.
const FLIGHT_SECONDS_PER_METRE: f32 = 0.06;

/// How far above the bomb the fireball is centred, in metres.
const FIREBALL_HEIGHT: f32 = 0.3;
/// The fireball's radius, as a fraction of the deadly radius.
const FIREBALL_SIZE: f32 = 0.55;
/// How many small puffs spiral up round the fireball.
const SPIRAL_PUFFS: usize = 7;
/// How far out the small puffs are, as a fraction of the deadly radius.
const SPIRAL_REACH: f32 = 0.7;
/// The angle from one small puff to the next, in radians. The golden angle spreads them evenly.
const SPIRAL_ANGLE: f32 = 2.4;
/// How much steeper each small puff's direction is than the last, as a slope.
const SPIRAL_RISE: f32 = 0.15;
/// The radius of the first small puff, in metres.
const SPIRAL_PUFF_RADIUS: f32 = 0.6;
/// How much smaller each small puff's radius is than the last, in metres.
const SPIRAL_PUFF_SHRINK: f32 = 0.04;

/// Blows up when its fuse has burnt down. Put it on a rigid body, at the root of a prefab.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a409")]
#[visit(optional)]
pub struct Bomb {
    /// The seconds from the throw until the explosion.
    #[reflect(min_value = 0.0, step = 0.1)]
    pub fuse: InheritableVariable<f32>,
    /// The blast, which knocks down whoever it reaches. Its point is an offset from the bomb.
    pub blast: InheritableVariable<Blast>,
    /// Whoever is nearer than this does not get up again, in metres.
    #[reflect(min_value = 0.0, step = 0.1)]
    pub deadly_radius: InheritableVariable<f32>,
    /// The prefab that draws the explosion.
    pub puff: InheritableVariable<Option<ModelResource>>,
    /// The seconds since the bomb was thrown.
    #[reflect(hidden)]
    age: f32,
    /// The character who is credited with the kills.
    #[reflect(hidden)]
    thrower: Handle<Node>,
}

impl Default for Bomb {
    fn default() -> Self {
        Self {
            fuse: 2.0.into(),
            blast: Blast {
                point: Vec3::zeros(),
                // The speed that a limb at `point` gains, in m/s. It fades to nothing at `radius`.
                strength: 11.0,
                radius: 4.5,
                // It pushes as if it were this many metres lower, which throws the limbs upward.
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
    /// Throws a bomb from over a character's shoulder, in an arc that ends at `target`.
    pub(super) fn lob(
        scene: &mut Scene,
        prefab: &Option<ModelResource>,
        thrower: Handle<Node>,
        target: Vec3,
    ) {
        let thrower_to_world = math::world_transform(&scene.graph, thrower);
        let start = math::point(&thrower_to_world, LOCAL_RELEASE_POINT);
        let to_target = target - start;
        let flight_seconds = MIN_FLIGHT_SECONDS + to_target.norm() * FLIGHT_SECONDS_PER_METRE;
        // This solves `to_target = velocity * t + gravity * t * t / 2` for the velocity.
        let gravity = *scene.graph.physics.gravity;
        let velocity = to_target / flight_seconds - gravity * flight_seconds / 2.0;

        // With no prefab this is `Handle::NONE`, which the next two steps ignore.
        let node = spawn(scene, prefab, start).unwrap_or_default();
        if let Ok(body) = scene.graph.try_get_mut_of_type::<RigidBody>(node) {
            body.set_lin_vel(velocity);
        }
        tell(&mut scene.graph, node, |bomb: &mut Self| {
            bomb.thrower = thrower
        });
        Sounds::play_at(&mut scene.graph, "whoosh", start, Sounds::FULL_GAIN);
    }

    fn explode(&self, scene: &mut Scene, centre: Vec3) {
        let graph = &mut scene.graph;
        let blast = Blast {
            point: centre + self.blast.point,
            ..*self.blast
        };
        blast_all(graph, blast);
        let is_head_shot = false;
        for victim in self.characters_in_deadly_range(graph, centre) {
            Fighter::kill(graph, victim, self.thrower, is_head_shot);
        }

        Sounds::play_at(graph, "blast", centre, Sounds::FULL_GAIN);
        self.draw_explosion(scene, centre);
    }

    fn characters_in_deadly_range(&self, graph: &Graph, centre: Vec3) -> Vec<Handle<Node>> {
        let range = self.deadly_radius.min(self.blast.radius);
        let is_in_range = |node: &Node| {
            node.try_get_script::<RagdollController>()
                .is_some_and(|ragdoll| (ragdoll.centre(graph) - centre).norm() < range)
        };
        graph
            .pair_iter()
            .filter(|(_, node)| is_in_range(node))
            .map(|(handle, _)| handle)
            .collect()
    }

    /// Spawns a fireball, and a spiral of smaller puffs that stop at walls.
    fn draw_explosion(&self, scene: &mut Scene, centre: Vec3) {
        let fireball_centre = centre + Vec3::y() * FIREBALL_HEIGHT;
        let fireball_radius = *self.deadly_radius * FIREBALL_SIZE;
        Puff::ball(scene, &self.puff, fireball_centre, fireball_radius);

        let reach = *self.deadly_radius * SPIRAL_REACH;
        for index in 0..SPIRAL_PUFFS {
            let index = index as f32;
            let rotation = Quat::new(Vec3::y() * index * SPIRAL_ANGLE);
            let direction = rotation * Vec3::new(1.0, SPIRAL_RISE * index, 0.0).normalize();
            let distance = level::clear_distance(&scene.graph, centre, direction, reach);
            let radius = SPIRAL_PUFF_RADIUS - SPIRAL_PUFF_SHRINK * index;
            Puff::ball(scene, &self.puff, centre + direction * distance, radius);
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
