//! Opens the scenes of the release, with whichever files the world knows.

use crate::prelude::*;
use game::demo::{Arena, Controls, DemoPanel, Player};

/// `name` is from `tests/fixtures`.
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

fn with<T: fyrox::script::ScriptTrait>(world: &World) -> Handle<Node> {
    world
        .graph()
        .pair_iter()
        .find(|(_, node)| node.has_script::<T>())
        .unwrap()
        .0
}

pub fn assert_the_starter_plays(mut world: World) {
    open(&mut world, "data/starter.rgs");
    let character = with::<EquipmentManager>(&world);
    world.settle(character);
    assert_eq!(
        world.look(character),
        "doll; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers"
    );
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    assert!((0.0..0.9).contains(&world.position(character, "Head").y));
}

pub fn assert_the_demo_plays(mut world: World) {
    open(&mut world, "data/scene.rgs");
    let (player, panel) = (with::<Player>(&world), with::<DemoPanel>(&world));
    *world.script::<DemoPanel>(panel).look_file = world.path("look.txt").display().to_string();
    world.settle(player);
    let (start, controls, arena) = (
        world.position(player, "Hips"),
        with::<Controls>(&world),
        with::<Arena>(&world),
    );
    world.script::<Controls>(controls).intent().walk.y = 1.0;
    world.run(60);
    assert!((world.position(player, "Hips") - start).norm() > 1.0);
    assert_eq!(world.script::<Arena>(arena).opponents().len(), 10);
    assert!(
        world.manager(player).look().items.len() >= 4
            && world.manager(player).problems().is_empty()
    );
}
