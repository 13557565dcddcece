//! Where a character stands, as locomotion, footsteps and root motion need to know it.

use super::clip_set::ClipSet;
use crate::{
    character::capsule,
    math::{self, Mat4, Vec3},
    ragdoll::controller::LIMB_GROUP_BIT,
    ray,
};
use fyrox::{
    core::pool::Handle,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::{Graph, physics::Intersection},
        node::Node,
    },
};

/// How far above or below a character's floor its ground is looked for, as a fraction of its height.
const GROUND_REACH: f32 = 0.25;

/// A character's place in the world.
pub(crate) struct Standing {
    /// The node with its scripts.
    pub character: Handle<Node>,
    /// Places its upright space, whose origin is between the feet, with Y up and Z ahead.
    pub upright_to_world: Mat4,
    /// The collision groups that it stands on.
    pub ground: BitMask,
    /// The body's height, in metres.
    pub height: f32,
}

impl Standing {
    /// With no `ground` given, it stands on all but the limbs of ragdolls.
    pub fn new(
        graph: &Graph,
        character: Handle<Node>,
        clip_set: &ClipSet,
        ground: Option<BitMask>,
    ) -> Self {
        let upright_to_world = clip_set.upright_to_world(graph);
        let upright_height = clip_set
            .metrics
            .as_ref()
            .map_or(1.0, |metrics| metrics.height);
        Self {
            character,
            upright_to_world,
            ground: ground.unwrap_or(BitMask::all().without(LIMB_GROUP_BIT)),
            height: upright_height * math::scale(&upright_to_world),
        }
    }

    /// The point between its feet.
    pub fn feet(&self) -> Vec3 {
        math::position(&self.upright_to_world)
    }

    /// The unit direction from its feet to its head.
    pub fn up(&self) -> Vec3 {
        math::direction(self.upright_to_world.column(1).xyz()).unwrap_or(Vec3::y())
    }

    /// The ground that is within a step of a point on its floor, which is in the world.
    pub fn ground_at(&self, graph: &Graph, point: Vec3) -> Option<Intersection> {
        let reach = GROUND_REACH * self.height;
        self.cast_ray(graph, point + self.up() * reach, -self.up(), 2.0 * reach)
    }

    /// The nearest collider along a ray, of those in its ground's groups that are not its own.
    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        length: f32,
    ) -> Option<Intersection> {
        let groups = InteractionGroups::new(BitMask::all(), self.ground);
        ray::solids(graph, origin, direction, length, groups).find(|hit| {
            hit.toi > 0.0 && !capsule::is_collider_of(graph, hit.collider.to_base(), self.character)
        })
    }
}
