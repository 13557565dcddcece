//! Tests of crowds under a `CrowdBudget`. Many compare a character with a plain twin, which lives
//! in a scene with no budget.

mod far;
mod packing;
mod random;
mod waiting;

use tests::prelude::*;

fn world_with_floor() -> World {
    let mut world = World::shipped();
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    world
}

/// The ends of each limb's capsule, in world space.
fn hit_zones(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let shapes = world.controller(character).limb_shapes(world.graph());
    shapes
        .into_iter()
        .flat_map(|(_, capsule)| capsule.ends)
        .collect()
}
