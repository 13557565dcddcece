//! Scenes and prefabs of format 2 open with the art that ships. Never change these
//! fixtures: games have files like them.
//!
//! The format is the version of the fields that this project's scripts save, and not the engine's
//! file version. `docs/architecture.md` lists the fixtures of each. The starter is the small scene
//! that a new game begins with.

use game::demo::Fighter;
use tests::{prelude::*, stored};

#[test]
fn the_starter_opens_and_plays() {
    stored::assert_the_starter_plays(World::shipped(), "scenes-2/starter.rgs");
}

#[test]
fn the_demo_opens_and_plays() {
    crate::stored_demo::assert_the_demo_plays(World::shipped(), "scenes-2/scene.rgs");
}

#[test]
fn the_prefabs_stand_and_fall() {
    for prefab in ["scenes-2/player.rgs", "scenes-2/opponent.rgs"] {
        let mut world = World::shipped();
        let floor_thickness = 1.0;
        world.add_floor(floor_thickness);
        let root = world.spawn(stored::fixture(prefab));
        let (character, _) = world
            .graph()
            .find(root, &mut |node| node.has_script::<Fighter>())
            .unwrap();
        // Once its outfit is on, it stands: its head is over 1.3 m up.
        world.settle(character);
        assert!(world.position(character, "Head").y > 1.3, "{prefab}");

        // Any seed but 0 makes the fall repeatable. In 60 ticks, or one second, it is well down.
        *world.ragdoll(character).seed = 1;
        world.ragdoll(character).kill();
        world.run(60);
        assert!(world.position(character, "Head").y < 0.9, "{prefab}");
    }
}
