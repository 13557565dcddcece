//! Crowds under a budget, each beside a twin in a scene with none.

mod far;
mod packing;
mod random;
mod waiting;

use tests::prelude::*;

fn world() -> World {
    let mut world = World::shipped();
    world.add_floor(2.0);
    world
}

/// The ends of each limb's shape.
fn hit_zones(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let shapes = world.controller(character).limb_shapes(world.graph());
    shapes.into_iter().flat_map(|(_, own)| own.ends).collect()
}
