//! A scene on the real engine, with helpers that panic where a test cannot go on.
//!
//! A character's manager is its `EquipmentManager`, the script that dresses it. A look is a body
//! with its items, their colours and its shape. A corpse is frozen once it keeps its pose with no
//! physics.

mod clips;
mod listener;
mod log;
mod saving;
mod sight;

pub use clips::player_in_step;
pub use listener::Listener;
pub use log::{hold_log, log_lines_with};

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
    scene::{Scene, base::BaseBuilder, node::Node, pivot::PivotBuilder},
    script::{ScriptMessagePayload, ScriptTrait},
};
use std::{
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// The path of the doll, the body that most tests use.
pub const DOLL: &str = "data/characters/doll/doll.glb";

/// Items of the doll's, one for each of the default slots.
pub const OUTFIT: [&str; 4] = ["bob", "hoodie", "jeans", "sneakers"];

/// Returns the path of a file in `tests/fixtures/cases`, relative to `tests/fixtures`.
pub fn case_fixture(name: &str) -> PathBuf {
    Path::new("cases").join(name)
}

/// Returns the path of a file in `tests/fixtures/faults`, relative to `tests/fixtures`.
pub fn fault_fixture(name: &str) -> PathBuf {
    Path::new("faults").join(name)
}

/// Makes `tests/fixtures` the working directory, for its `data/`, and starts collecting the log.
pub fn set_up() {
    set_up_in("fixtures".as_ref());
}

/// Makes `folder`, which is taken from `tests/`, the working directory. A process has only one, so
/// all its tests must agree.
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

/// The seed of a ragdoll's random choices.
#[derive(Clone, Copy)]
pub struct Seed(pub u64);

/// The engine with one scene and no window, and a temporary folder. It derefs to [`Stage`], which
/// holds the engine and steps it.
pub struct World {
    stage: Stage,
    /// The folder for the test's files. Those there before [`World::rescan`] are in the registry.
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
    /// Makes a world that uses `tests/fixtures/data`.
    fn default() -> Self {
        set_up();
        Self::new()
    }
}

impl World {
    /// Makes a world that uses the `data/` that the project ships.
    pub fn shipped() -> Self {
        Self::in_project("..".as_ref())
    }

    /// Makes a world that uses the `data/` in this folder.
    pub fn in_project(folder: &Path) -> Self {
        set_up_in(folder);
        Self::new()
    }

    fn new() -> Self {
        let no_window = None;
        let stage = Stage::new(game::Game::default(), Some(Path::new("data")), no_window);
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

    /// Makes a default world with a floor at height 0.
    pub fn with_floor() -> Self {
        let mut world = Self::default();
        let floor_thickness = 2.0;
        world.add_floor(floor_thickness);
        world
    }

    /// Adds a solid floor, 800 m across, whose top is at height 0.
    pub fn add_floor(&mut self, thickness: f32) -> Handle<Node> {
        let centre = Vec3::y() * -thickness / 2.0;
        let half_extents = Vec3::new(400.0, thickness / 2.0, 400.0);
        self.add_block(centre, half_extents, Quat::identity())
    }

    /// Adds a scene that runs beside the current one, and returns its handle.
    pub fn add_scene(&mut self, scene: Scene) -> Handle<Scene> {
        let scene = self.executor.scenes.add(scene);
        self.executor.register_scripted_scene(scene);
        scene
    }

    /// Returns the path of a file in the test's folder, and makes the folders above it.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Makes the registry list the test's folder instead of `data/`. Call it before loading
    /// anything.
    pub fn rescan(&mut self) {
        let resources = &self.stage.executor.resource_manager;
        resources
            .state()
            .resource_registry
            .lock()
            .set_path(self.path("resources.registry"));
        resources.update_or_load_registry();
    }

    /// Loads a model and adds an instance of it to the scene. Returns the instance's root.
    pub fn spawn(&mut self, model: impl AsRef<Path>) -> Handle<Node> {
        self.load_model(model)
            .unwrap()
            .instantiate(self.scene_mut())
    }

    /// Adds a node for scripts, with an instance of the model under it.
    pub fn character(&mut self, model: impl AsRef<Path>) -> Handle<Node> {
        let body = self.spawn(model);
        PivotBuilder::new(BaseBuilder::new().with_name("Character").with_child(body))
            .build(self.graph_mut())
            .to_base()
    }

    /// Adds a script to a node.
    pub fn add(&mut self, node: Handle<Node>, script: impl ScriptTrait) {
        self.graph_mut()[node].add_script(script);
    }

    /// Sets a node's local position.
    pub fn place(&mut self, node: Handle<Node>, position: Vec3) {
        self.graph_mut()[node]
            .local_transform_mut()
            .set_position(position);
    }

    /// Adds a character with a seeded [`passive_ragdoll`], and lets its scripts start.
    pub fn add_passive_ragdoll_character(
        &mut self,
        model: impl AsRef<Path>,
        Seed(seed): Seed,
    ) -> Handle<Node> {
        let character = self.character(model);
        let mut ragdoll = passive_ragdoll();
        *ragdoll.seed = seed;
        self.add(character, ragdoll);
        self.run(2);
        character
    }

    /// Adds a manager, and waits until these items are on, one for each of the default slots.
    pub fn dress(&mut self, character: Handle<Node>, items: &[&str]) {
        self.dress_with(character, EquipmentManager::default(), items);
    }

    /// As [`World::dress`], with a manager that has other settings.
    pub fn dress_with(
        &mut self,
        character: Handle<Node>,
        mut manager: EquipmentManager,
        items: &[&str],
    ) {
        for (slot, item) in Slot::DEFAULTS.into_iter().zip(items) {
            manager.equip(slot, *item);
        }
        self.add(character, manager);
        self.settle(character);
    }

    /// Spawns a part, a skinned model that follows the bones of the character `host` by a
    /// `SharedSkeleton` with Tailor off.
    pub fn add_shared_part(&mut self, host: Handle<Node>, model: impl AsRef<Path>) -> Handle<Node> {
        let part = self.spawn(model);
        self.add(part, untailored_sharing(host));
        self.run(1);
        part
    }

    /// Copies a file into the test's folder, and returns the copy's path.
    pub fn copy_file(&self, from: impl AsRef<Path>, name: &str) -> PathBuf {
        std::fs::copy(from, self.path(name)).unwrap();
        self.path(name)
    }

    /// Puts an item on, and waits until the character is ready.
    pub fn equip(
        &mut self,
        character: Handle<Node>,
        slot: Slot,
        item: impl Into<dollworks::equipment::ItemRef>,
    ) {
        self.manager(character).equip(slot, item);
        self.settle(character);
    }

    /// Returns the character's look, as text.
    pub fn look(&mut self, character: Handle<Node>) -> String {
        self.manager(character).look().to_string()
    }

    /// Returns the node's script of this type.
    pub fn script<T: ScriptTrait>(&mut self, node: Handle<Node>) -> &mut T {
        self.graph_mut()[node].try_get_script_mut().unwrap()
    }

    /// Returns the path of the file that the character's item in `slot` came from.
    pub fn worn_item_path(&mut self, character: Handle<Node>, slot: &Slot) -> PathBuf {
        let model = self.manager(character).worn(slot).unwrap().model.clone();
        self.executor.resource_manager.resource_path(model).unwrap()
    }

    /// Returns the node's equipment manager.
    pub fn manager(&mut self, node: Handle<Node>) -> &mut EquipmentManager {
        self.script(node)
    }

    /// Returns the node's ragdoll controller.
    pub fn ragdoll(&mut self, node: Handle<Node>) -> &mut RagdollController {
        self.script(node)
    }

    /// Queues a script message for a node.
    pub fn send(&mut self, node: Handle<Node>, message: impl ScriptMessagePayload) {
        let scenes = &self.executor.script_processor.scripted_scenes;
        scenes
            .iter()
            .find(|scene| scene.handle == self.scene)
            .unwrap()
            .message_sender
            .send_to_target(node, message);
    }

    /// Steps the engine for this many ticks.
    pub fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.step(TICK);
        }
    }

    /// Steps until `done`, at least once. The limit is in wall time, so that files can load and
    /// background tasks can run however slow the machine is.
    pub fn wait_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.step(TICK);
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it hangs");
            std::thread::sleep(Duration::from_micros(300));
            self.step(TICK);
        }
    }

    /// Blocks until the engine's task pool has finished all that it has been given so far.
    pub fn wait_for_background_tasks(&self) {
        // The pool has a thread for each core, and takes tasks in order. So all of these run at once
        // only when the earlier ones are over.
        static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _guard = ONE_AT_A_TIME.lock();
        let threads = std::thread::available_parallelism().unwrap().get();
        let barrier = std::sync::Arc::new(std::sync::Barrier::new(threads + 1));
        for _ in 0..threads {
            let barrier = barrier.clone();
            self.executor
                .resource_manager
                .task_pool()
                .spawn_task(async move {
                    _ = barrier.wait();
                });
        }
        barrier.wait();
    }

    /// Steps until no resource is loading. The engine runs no script before then.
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

    /// Steps until the character's equipment manager is ready.
    pub fn settle(&mut self, character: Handle<Node>) {
        self.wait_until(|world| world.manager(character).is_ready());
    }

    /// Steps until the character's ragdoll is frozen, and returns the seconds that it took.
    pub fn run_until_frozen(&mut self, character: Handle<Node>) -> f32 {
        /// Turns a corpse that never rests into a failure instead of a hang.
        const TICK_LIMIT: usize = 3000;

        for ticks in 1..TICK_LIMIT {
            self.step(TICK);
            if self.ragdoll(character).state() == RagdollState::Frozen {
                return ticks as f32 * TICK;
            }
        }
        panic!("it never froze: {:?}", self.ragdoll(character).problems())
    }

    /// Has the engine's animation player hold a clip still at `time`, in seconds.
    pub fn hold_clip_at(&mut self, character: Handle<Node>, clip: &str, time: f32) {
        self.play_clip_at_speed(character, clip, time, 0.0);
    }

    /// Has the engine's animation player play a clip from `time`, in seconds.
    pub fn play_clip_from(&mut self, character: Handle<Node>, clip: &str, time: f32) {
        self.play_clip_at_speed(character, clip, time, 1.0);
    }

    /// Plays one clip alone from `time`, and steps until that shows.
    pub fn play_clip_at_speed(
        &mut self,
        character: Handle<Node>,
        clip: &str,
        time: f32,
        speed: f32,
    ) {
        let player = skeleton::find_player(self.graph(), character).unwrap();
        let clips = self.graph_mut()[player].animations_mut();
        let chosen = skeleton::find_clip(clips, clip).unwrap();
        skeleton::play_only(clips, chosen);
        for animation in clips.iter_mut() {
            animation.set_time_position(time).set_speed(speed);
        }
        self.run(2);
    }

    /// Stops every clip of the character's animation player, if it has one.
    pub fn stop_clips(&mut self, character: Handle<Node>) {
        if let Some(player) = skeleton::find_player(self.graph(), character) {
            skeleton::play_only(self.graph_mut()[player].animations_mut(), Handle::NONE);
        }
    }
}

/// Makes a loaded model look as if it were still loading, until [`Stalled::finish`].
pub struct Stalled {
    model: ModelResource,
    loaded_state: ResourceState,
}

impl Stalled {
    /// Puts a loaded model back into the pending state.
    pub fn new(model: &ModelResource) -> Self {
        let loaded_state =
            std::mem::replace(&mut model.header().state, ResourceState::new_pending());
        Self {
            model: model.clone(),
            loaded_state,
        }
    }

    /// Lets the model finish loading.
    pub fn finish(self) {
        self.model.header().state.commit(self.loaded_state);
    }
}

/// Writes a small PNG of one colour, and returns its path.
pub fn write_solid_png(path: PathBuf, colour: [u8; 4]) -> PathBuf {
    image::RgbaImage::from_pixel(4, 4, image::Rgba(colour))
        .save(&path)
        .unwrap();
    path
}

/// A ragdoll that has no muscle and does not pile up on corpses, so that a test sees what physics
/// alone does.
pub fn passive_ragdoll() -> RagdollController {
    let mut ragdoll = RagdollController::default();
    *ragdoll.muscle = 0.0;
    *ragdoll.piles_up = false;
    ragdoll
}

/// A `SharedSkeleton` that only binds its part to `host`, or to the rig above it if that is `NONE`.
/// Tailoring ends in the background at no set tick, so a test would see either shape.
pub fn untailored_sharing(host: Handle<Node>) -> skeleton::SharedSkeleton {
    let mut sharing = skeleton::SharedSkeleton::new(host);
    *sharing.tailor = false;
    sharing
}
