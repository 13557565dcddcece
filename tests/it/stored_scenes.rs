//! Tests that scenes saved in the first version of the format still open, with the models that are
//! stored beside them. Never change these fixtures: games have files like them.
//!
//! The starter is the small scene that a new game begins with.

use fyrox::{core::Uuid, scene::joint::Joint};
use tests::{prelude::*, stored};

#[test]
fn the_starter_opens_and_plays() {
    stored::assert_the_starter_plays(World::default(), "data/starter.rgs");
}

#[test]
fn the_demo_opens_and_plays() {
    crate::stored_demo::assert_the_demo_plays(World::default(), "data/scene.rgs");
}

#[test]
fn the_first_demo_opens_whole() {
    let mut world = World::default();
    world.open_fully_loaded(&stored::fixture("scene-1.rgs"));
    let character = world.node_named("Character");
    let panel = world.node_named("Panel");
    // Settling waits until its clothes are on. Its look is its body and outfit, as text.
    world.settle(character);
    assert_eq!(world.look(character), stored::DOLL_LOOK);
    assert_eq!(
        *world.script::<game::demo::DemoPanel>(panel).character,
        character
    );
}

/// The saved game has four dressed characters, 10 m apart, each named for its state. Frozen has
/// shared wings, and Alive holds a sword.
#[test]
fn a_saved_game_goes_on_from_each_state() {
    let mut world = World::default();
    world.open_fully_loaded(&stored::fixture("saved-game-1.rgs"));
    let wings = world.node_named("Wings");
    let sword = world.node_named("Sword");
    let characters = ["Alive", "Frozen", "GettingUp", "Falling"].map(|name| world.node_named(name));
    let [alive, frozen, getting_up, falling] = characters;
    let corpse_as_saved = world.bone_positions(frozen);

    world.wait_until(|world| world.ragdoll(getting_up).state() == RagdollState::Alive);
    // Only Falling has rigid bodies by now, and one doll's ragdoll has 13 joints.
    assert_eq!(world.count::<Joint>(), 13);
    world.run_until_frozen(falling);
    for character in characters {
        world.settle(character);
    }

    assert!(world.bone_positions(frozen) == corpse_as_saved);
    // Falling has kept the speed that it was saved with.
    assert!(world.position(falling, "Hips").z > 4.0);
    // No vertex of the wings is a metre from the corpse.
    assert!(max_gap_to_nearest(&world.vertices(wings), &world.vertices(frozen)) < 1.0);
    let sword_position = world.graph()[sword].global_position();
    assert!((sword_position - world.position(alive, "RightHand")).norm() < 1e-3);

    for character in characters {
        world.ragdoll(character).reset();
        world.stop_clips(character);
        world.run(2);
        assert!(world.position(character, "Head").y > 1.3);
        assert_eq!(world.look(character), stored::DOLL_LOOK);
    }
}

/// Scenes know a script by its id.
#[test]
fn the_scripts_keep_their_ids_and_belong_to_the_games_package() {
    let world = World::default();
    let scripts = world
        .executor
        .serialization_context
        .script_constructors
        .map();
    for (last_digits, name) in [
        (0x102, "Humanoid Map"),
        (0x105, "Shared Skeleton"),
        (0x106, "Bone Attachment"),
        (0x107, "Clip Player"),
        (0x204, "Ragdoll Controller"),
        (0x206, "Ragdoll Budget"),
        (0x303, "Outfit"),
        (0x308, "Equipment Manager"),
        (0x401, "Orbit Camera"),
        (0xc01, "Character System (internal)"),
    ] {
        assert_eq!(
            scripts[&Uuid::from_u128(0x0b7a4c1e_52d3_4f0a_9a57_6f1c2de0a000 + last_digits)].name,
            name
        );
    }
    // A hot reload replaces only the scripts of the package `game`, so any other would keep its old
    // code. `Listener` is the tests' script.
    assert!(
        scripts
            .values()
            .all(|script| script.assembly_name == "game" || script.name == "Listener")
    );
}
