//! A scene on the real engine, with helpers that panic where a test cannot go on.

mod listener;
mod log;
mod saving;
mod sight;

pub use listener::Listener;
pub use log::{hold_log, logged};

use dollworks::{
    equipment::{EquipmentManager, Slot},
    math::{Quat, Vec3},
    ragdoll::{RagdollController, RagdollState},
    skeleton,
};
use dollworks_editor::stage::{Stage, TICK};
use fyrox::{
    asset::state::ResourceState,
    core::pool::Handle,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{base::BaseBuilder, node::Node, pivot::PivotBuilder},
    script::{ScriptMessagePayload, ScriptTrait},
};
use std::{
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub const DOLL: &str = "data/characters/doll/doll.glb";

pub const OUTFIT: [&str; 4] = ["bob", "hoodie", "jeans", "sneakers"];

pub fn case(name: &str) -> PathBuf {
    Path::new("cases").join(name)
}

pub fn fault(name: &str) -> PathBuf {
    Path::new("faults").join(name)
}

/// Moves to `tests/fixtures`, which has a `data/` of its own, and starts listening to the log.
pub fn set_up() {
    set_up_in("fixtures".as_ref());
}

/// `folder` is from `tests/`. A process has one working directory, so all its tests must agree.
fn set_up_in(folder: &Path) {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let first = FOLDER.get_or_init(|| {
        std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        folder.into()
    });
    assert_eq!(
        first, folder,
        "the tests of one binary must all use the same data"
    );
    LazyLock::force(&log::LOG);
}

pub struct World {
    stage: Stage,
    /// For the test's own files. Those there before [`World::rescan`] are in the registry.
    pub folder: TempDir,
}

impl Deref for World {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Stage {
        &mut self.stage
    }
}

impl Default for World {
    /// Knows `tests/fixtures/data`.
    fn default() -> Self {
        set_up();
        Self::new()
    }
}

impl World {
    /// Knows the project's own `data/`.
    pub fn shipped() -> Self {
        Self::in_project("..".as_ref())
    }

    /// Knows the `data/` in this folder.
    pub fn in_project(folder: &Path) -> Self {
        set_up_in(folder);
        Self::new()
    }

    fn new() -> Self {
        let stage = Stage::new(game::Game::default(), Some(Path::new("data")), None);
        stage
            .executor
            .serialization_context
            .script_constructors
            .add::<Listener>("Listener");
        Self {
            stage,
            folder: TempDir::new().unwrap(),
        }
    }

    pub fn with_floor() -> Self {
        let mut world = Self::default();
        world.add_floor(2.0);
        world
    }

    /// Its top is at height 0.
    pub fn add_floor(&mut self, thickness: f32) -> Handle<Node> {
        self.add_block(
            Vec3::y() * -thickness / 2.0,
            Vec3::new(400.0, thickness / 2.0, 400.0),
            Quat::identity(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Lists the test's own folder in the place of `data/`. Do it before loading anything.
    pub fn rescan(&mut self) {
        let resources = &self.stage.executor.resource_manager;
        resources
            .state()
            .resource_registry
            .lock()
            .set_path(self.path("resources.registry"));
        resources.update_or_load_registry();
    }

    pub fn spawn(&mut self, model: impl AsRef<Path>) -> Handle<Node> {
        self.load_model(model)
            .unwrap()
            .instantiate(self.scene_mut())
    }

    /// A node for scripts, with the model under it.
    pub fn character(&mut self, model: impl AsRef<Path>) -> Handle<Node> {
        let body = self.spawn(model);
        PivotBuilder::new(BaseBuilder::new().with_name("Character").with_child(body))
            .build(self.graph_mut())
            .to_base()
    }

    pub fn add(&mut self, node: Handle<Node>, script: impl ScriptTrait) {
        self.graph_mut()[node].add_script(script);
    }

    pub fn place(&mut self, node: Handle<Node>, at: Vec3) {
        self.graph_mut()[node]
            .local_transform_mut()
            .set_position(at);
    }

    /// A started character with a seeded ragdoll.
    pub fn mortal(&mut self, model: impl AsRef<Path>, seed: u64) -> Handle<Node> {
        let character = self.character(model);
        let mut ragdoll = RagdollController::default();
        *ragdoll.seed = seed;
        self.add(character, ragdoll);
        self.run(2);
        character
    }

    /// Adds a manager, and waits until these items are on, one for each of the default slots.
    pub fn dress(&mut self, character: Handle<Node>, items: &[&str]) {
        let mut manager = EquipmentManager::default();
        Slot::DEFAULTS
            .into_iter()
            .zip(items)
            .for_each(|(slot, item)| manager.equip(slot, *item));
        self.add(character, manager);
        self.settle(character);
    }

    /// Spawns a part, and binds it to `host` with a `SharedSkeleton`.
    pub fn share(&mut self, host: Handle<Node>, model: impl AsRef<Path>) -> Handle<Node> {
        let part = self.spawn(model);
        self.add(part, skeleton::SharedSkeleton::new(host));
        self.run(1);
        part
    }

    /// Copies a file into the test's own folder.
    pub fn copy(&self, from: impl AsRef<Path>, name: &str) -> PathBuf {
        std::fs::copy(from, self.path(name)).unwrap();
        self.path(name)
    }

    pub fn equip(
        &mut self,
        character: Handle<Node>,
        slot: Slot,
        item: impl Into<dollworks::equipment::ItemRef>,
    ) {
        self.manager(character).equip(slot, item);
        self.settle(character);
    }

    pub fn look(&mut self, character: Handle<Node>) -> String {
        self.manager(character).look().to_string()
    }

    pub fn script<T: ScriptTrait>(&mut self, node: Handle<Node>) -> &mut T {
        self.graph_mut()[node].try_get_script_mut().unwrap()
    }

    pub fn manager(&mut self, node: Handle<Node>) -> &mut EquipmentManager {
        self.script(node)
    }

    pub fn ragdoll(&mut self, node: Handle<Node>) -> &mut RagdollController {
        self.script(node)
    }

    pub fn send(&mut self, node: Handle<Node>, message: impl ScriptMessagePayload) {
        let scenes = &self.executor.script_processor.scripted_scenes;
        scenes
            .iter()
            .find(|scene| scene.handle == self.scene)
            .unwrap()
            .message_sender
            .send_to_target(node, message);
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.step(TICK));
    }

    /// Steps while files load and background tasks run, however slow the machine.
    pub fn wait_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.step(TICK);
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it hangs");
            std::thread::sleep(Duration::from_micros(300));
            self.step(TICK);
        }
    }

    /// No script runs until then.
    pub fn wait_for_files(&mut self) {
        self.wait_until(|world| {
            world
                .executor
                .resource_manager
                .state()
                .count_pending_resources()
                == 0
        });
    }

    pub fn settle(&mut self, character: Handle<Node>) {
        self.wait_until(|world| world.manager(character).is_ready());
    }

    /// Returns the seconds that it took.
    pub fn run_until_frozen(&mut self, character: Handle<Node>) -> f32 {
        let ticks = (1..3000).find(|_| {
            self.step(TICK);
            self.ragdoll(character).state() == RagdollState::Frozen
        });
        ticks.unwrap_or_else(|| panic!("it never froze: {:?}", self.ragdoll(character).problems()))
            as f32
            * TICK
    }

    /// Plays one clip alone from `time`, and shows that pose. At a speed of 0 it stays in it.
    pub fn play(&mut self, character: Handle<Node>, clip: &str, time: f32, speed: f32) {
        let player = skeleton::find_player(self.graph(), character).unwrap();
        let clips = self.graph_mut()[player].animations_mut();
        let chosen = skeleton::find_clip(clips, clip).unwrap();
        skeleton::play_only(clips, chosen);
        clips
            .iter_mut()
            .for_each(|clip| _ = clip.set_time_position(time).set_speed(speed));
        self.run(2);
    }

    pub fn stop_clips(&mut self, character: Handle<Node>) {
        if let Some(player) = skeleton::find_player(self.graph(), character) {
            skeleton::play_only(self.graph_mut()[player].animations_mut(), Handle::NONE);
        }
    }
}

/// Makes a loaded model look as if it were still loading, until [`Stalled::finish`].
pub struct Stalled(ModelResource, ResourceState);

impl Stalled {
    pub fn new(model: &ModelResource) -> Self {
        Self(
            model.clone(),
            std::mem::replace(&mut model.header().state, ResourceState::new_pending()),
        )
    }

    pub fn finish(self) {
        self.0.header().state.commit(self.1);
    }
}

/// A PNG of one colour.
pub fn png(path: PathBuf, colour: [u8; 4]) -> PathBuf {
    image::RgbaImage::from_pixel(4, 4, image::Rgba(colour))
        .save(&path)
        .unwrap();
    path
}
