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

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(a.len() == b.len() && !a.is_empty() && a.iter().chain(b).all(math::is_finite));
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f32::max)
}

fn controller(world: &World, character: Handle<Node>) -> &RagdollController {
    world.graph()[character].try_get_script().unwrap()
}

/// The ends of each limb's shape.
fn hit_zones(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let shapes = controller(world, character).limb_shapes(world.graph());
    shapes.into_iter().flat_map(|(_, own)| own.ends).collect()
}
