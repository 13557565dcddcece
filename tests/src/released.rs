//! Opens the scenes of the release, with whichever files the world knows.

use crate::prelude::*;
use game::demo::{Arena, Controls, DemoPanel, Player};

/// Opens a scene of `tests/fixtures`, and asserts that none of its resources failed to load.
pub fn open(world: &mut World, name: &str) {
    let scene = world
        .load_scene(format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap();
    assert!(
        scene
            .collect_used_resources()
            .iter()
            .all(|used| !used.is_failed_to_load())
    );
    world.set_scene(scene);
}

/// Returns the first node that has a script of this type.
fn node_with<T: fyrox::script::ScriptTrait>(world: &World) -> Handle<Node> {
    let (handle, _) = world
        .graph()
        .pair_iter()
        .find(|(_, node)| node.has_script::<T>())
        .unwrap();
    handle
}

/// Asserts that the released starter scene dresses its character, and that it can fall.
pub fn assert_the_starter_plays(mut world: World) {
    open(&mut world, "data/starter.rgs");
    let character = node_with::<EquipmentManager>(&world);
    world.settle(character);
    assert_eq!(
        world.look(character),
        "doll; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers"
    );

    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    assert!((0.0..0.9).contains(&world.position(character, "Head").y));
}

/// Asserts that in the released demo scene the player walks, dressed, and the arena fills.
pub fn assert_the_demo_plays(mut world: World) {
    open(&mut world, "data/scene.rgs");
    let player = node_with::<Player>(&world);
    let panel = node_with::<DemoPanel>(&world);
    *world.script::<DemoPanel>(panel).look_file = world.path("look.txt").display().to_string();
    world.settle(player);

    let start = world.position(player, "Hips");
    let controls = node_with::<Controls>(&world);
    let arena = node_with::<Arena>(&world);
    world.script::<Controls>(controls).intent().walk.y = 1.0;
    world.run(60);
    assert!((world.position(player, "Hips") - start).norm() > 1.0);
    assert_eq!(world.script::<Arena>(arena).opponents().len(), 10);
    assert!(
        world.manager(player).look().items.len() >= 4
            && world.manager(player).problems().is_empty()
    );
}
