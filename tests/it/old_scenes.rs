//! The scenes of the release keep opening. Never change these fixtures: games have files like them.

use fyrox::{core::Uuid, scene::joint::Joint};
use tests::{prelude::*, released};

#[test]
fn the_starter_opens_and_plays() {
    released::assert_the_starter_plays(World::default());
}

#[test]
fn the_demo_opens_and_plays() {
    released::assert_the_demo_plays(World::default());
}

#[test]
fn the_first_demo_opens_whole() {
    let mut world = World::default();
    released::open(&mut world, "scene-1.rgs");
    let [character, panel] =
        ["Character", "Panel"].map(|name| world.graph().find_by_name_from_root(name).unwrap().0);
    world.settle(character);
    assert_eq!(
        world.look(character),
        "doll; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers"
    );
    assert_eq!(
        *world.script::<game::demo::DemoPanel>(panel).character,
        character
    );
}

/// It has four dressed characters, 10 m apart, each named for its state.
#[test]
fn a_saved_game_goes_on_from_each_state() {
    let mut world = World::default();
    released::open(&mut world, "saved-game-1.rgs");
    let node = |name| world.graph().find_by_name_from_root(name).unwrap().0;
    let ([wings, sword], crowd) = (
        ["Wings", "Sword"].map(node),
        ["Alive", "Frozen", "GettingUp", "Falling"].map(node),
    );
    let [alive, frozen, _, falling] = crowd;
    let corpse = world.bone_positions(frozen);
    world.wait_until(|world| world.ragdoll(crowd[2]).state() == RagdollState::Alive);
    assert_eq!(world.count::<Joint>(), 13);
    world.run_until_frozen(falling);
    crowd
        .into_iter()
        .for_each(|character| world.settle(character));

    assert!(world.bone_positions(frozen) == corpse && world.position(falling, "Hips").z > 4.0);
    assert!(reach(&world.vertices(wings), &world.vertices(frozen)) < 1.0);
    assert!(
        (world.graph()[sword].global_position() - world.position(alive, "RightHand")).norm() < 1e-3
    );
    for character in crowd {
        world.ragdoll(character).reset();
        world.stop_clips(character);
        world.run(2);
        assert!(world.position(character, "Head").y > 1.3);
        assert_eq!(
            world.look(character),
            "doll; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers"
        );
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
    ] {
        assert_eq!(
            scripts[&Uuid::from_u128(0x0b7a4c1e_52d3_4f0a_9a57_6f1c2de0a000 + last_digits)].name,
            name
        );
    }
    // A hot reload would keep any other script's old code.
    assert!(
        scripts
            .values()
            .all(|script| script.assembly_name == "game" || script.name == "Listener")
    );
}
