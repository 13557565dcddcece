//! Flinches, deaths with muscle, corpses among others, and skeletons that are no humanoids.
//!
//! Muscle is how strongly a falling body clutches, buckles or braces before it goes limp.

mod corpses;
mod deaths;
mod flinches;
mod skeletons;

use tests::prelude::*;

/// A bone's world position as of now. `World::position` trails the animation by a tick.
fn current_bone_position(world: &World, character: Handle<Node>, bone: &str) -> Vec3 {
    math::position(&math::world_transform(
        world.graph(),
        world.bone(character, bone),
    ))
}

/// Spawns a doll with a default ragdoll, held in the first frame of her idle clip.
fn add_idle_doll(world: &mut World, seed: u64) -> Handle<Node> {
    let character = world.add_ragdoll_character(DOLL, Seed(seed));
    world.hold_clip_at(character, "idle", 0.0);
    character
}

/// Runs two ticks, and returns the message of the ragdoll's problem. It must have exactly one.
fn only_problem(world: &mut World, character: Handle<Node>) -> String {
    world.run(2);
    let [problem] = world.controller(character).problems() else {
        panic!("{:?}", world.controller(character).problems());
    };

    problem.message.clone()
}
