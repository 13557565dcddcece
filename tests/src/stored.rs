//! Opens the scenes that earlier releases saved, with whichever files the world knows.

use crate::prelude::*;
use flate2::read::GzDecoder;
use fyrox::script::ScriptTrait;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

/// The look that the stored scenes give their doll.
pub const DOLL_LOOK: &str = "doll; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers";

/// Returns the path of a file in `tests/fixtures`, whatever the working directory.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

impl World {
    /// Opens a scene, and asserts that none of its resources failed to load.
    pub fn open_fully_loaded(&mut self, path: &Path) {
        let scene = self.load_scene(path).unwrap();
        for resource in scene.collect_used_resources() {
            assert!(!resource.is_failed_to_load(), "{resource:?}");
        }
        self.set_scene(scene);
    }

    /// Unpacks a gzipped scene into the test's folder, and returns its path.
    pub fn unzip_scene(&self, zipped: &Path) -> PathBuf {
        let path = self.path("unzipped.rgs");
        let mut reader = GzDecoder::new(File::open(zipped).unwrap());
        std::io::copy(&mut reader, &mut File::create(&path).unwrap()).unwrap();
        path
    }

    /// Returns the first node with this name.
    pub fn node_named(&self, name: &str) -> Handle<Node> {
        let (handle, _) = self.graph().find_by_name_from_root(name).unwrap();
        handle
    }

    /// Returns the first node that has a script of this type.
    pub fn node_with<T: ScriptTrait>(&self) -> Handle<Node> {
        let mut nodes = self.graph().pair_iter();
        let (handle, _) = nodes.find(|(_, node)| node.has_script::<T>()).unwrap();
        handle
    }
}

/// Asserts that a stored starter, the small scene that a new game begins with, dresses its
/// character, and that the character can fall.
pub fn assert_the_starter_plays(mut world: World, scene: &str) {
    world.open_fully_loaded(&fixture(scene));
    let character = world.node_with::<EquipmentManager>();
    world.settle(character);
    assert_eq!(world.look(character), DOLL_LOOK);

    // A starter's player may get up by itself after 2.5 s, so this waits only 2 s.
    *world.ragdoll(character).seed = 1;
    world.ragdoll(character).kill();
    world.run(120);
    // The head ends above the floor, and under half of a standing height.
    assert!((0.0..0.9).contains(&world.position(character, "Head").y));
}
