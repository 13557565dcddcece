//! Stored data keeps opening.

use tests::prelude::*;

/// The demo scene of the first release.
#[test]
fn an_old_scene_opens_whole() {
    let mut world = World::default();
    let scene = world.load_scene("tests/fixtures/scene-1.rgs").unwrap();
    assert!(scene.collect_used_resources().iter().all(|used| !used.is_failed_to_load()));
    world.set_scene(scene);
    let [character, panel] =
        ["Character", "Panel"].map(|name| world.graph().find_by_name_from_root(name).unwrap().0);
    world.settle(character);
    assert_eq!(world.look(character), "doll; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers");
    assert_eq!(*world.script::<game::demo::DemoPanel>(panel).character, character);
}
