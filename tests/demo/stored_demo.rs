//! Plays a demo scene that an earlier release saved. The test program `it` uses this file too.

use game::demo::{Arena, Controls, DemoPanel, Player};
use tests::{prelude::*, stored::fixture};

/// Asserts that in a demo scene the player walks, dressed, and the arena fills.
pub fn assert_the_demo_plays(mut world: World, scene: &str) {
    world.open_fully_loaded(&fixture(scene));
    let player = world.node_with::<Player>();
    let panel = world.node_with::<DemoPanel>();
    *world.script::<DemoPanel>(panel).look_file = world.path("look.txt").display().to_string();
    world.settle(player);

    let start = world.position(player, "Hips");
    let controls = world.node_with::<Controls>();
    let arena = world.node_with::<Arena>();
    world.script::<Controls>(controls).intent().walk.y = 1.0;
    world.run(60);
    assert!((world.position(player, "Hips") - start).norm() > 1.0);
    assert_eq!(world.script::<Arena>(arena).opponents().len(), 10);
    assert!(world.manager(player).look().items.len() >= 4);
    assert!(world.manager(player).problems().is_empty());
}
