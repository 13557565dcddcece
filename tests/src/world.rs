//! A scene on the real engine, with helpers that panic where a test cannot go on.

use editor::stage::{Stage, TICK};
use fyrox::{
    asset::state::ResourceState,
    core::{
        log::{Log, LogMessage},
        pool::Handle,
        reflect::prelude::*,
        type_traits::prelude::*,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{
        Scene, base::BaseBuilder, collider::BitMask, graph::Graph, mesh::Mesh, node::Node,
        pivot::PivotBuilder,
    },
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};
use game::{
    equipment::{EquipmentEvent, EquipmentManager, Slot},
    math::{self, Quat, Vec3},
    ragdoll::{LimbImpact, RagdollController, RagdollEvent, RagdollState},
    skeleton::{self, Skeleton},
};
use std::{
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, mpsc},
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

type Lines = (mpsc::Receiver<LogMessage>, Vec<String>);

static LOG: LazyLock<Mutex<Lines>> = LazyLock::new(|| {
    Log::set_log_info(false);
    Log::enable_writing_to_stdout(false);
    let (sender, receiver) = mpsc::channel();
    Log::add_listener(sender);
    Mutex::new((receiver, Vec::new()))
});

/// A command such as `pack` switches the whole process's log off for a moment. Hold this while running
/// one, and throughout a test that reads the log in the same binary.
pub fn hold_log() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The warnings and errors that hold `text`. All tests share one log, so make it a test's own, and see [`hold_log`].
pub fn logged(text: &str) -> Vec<String> {
    let (receiver, lines) = &mut *LOG.lock().unwrap();
    lines.extend(receiver.try_iter().map(|message| message.content));
    lines.iter().filter(|line| line.contains(text)).cloned().collect()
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
    assert_eq!(first, folder, "the tests of one binary must all use the same data");
    LazyLock::force(&LOG);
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
        stage.executor.serialization_context.script_constructors.add::<Listener>("Listener");
        Self { stage, folder: TempDir::new().unwrap() }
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
        resources.state().resource_registry.lock().set_path(self.path("resources.registry"));
        resources.update_or_load_registry();
    }

    pub fn spawn(&mut self, model: impl AsRef<Path>) -> Handle<Node> {
        self.load_model(model).unwrap().instantiate(self.scene_mut())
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
        self.graph_mut()[node].local_transform_mut().set_position(at);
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
        Slot::DEFAULTS.into_iter().zip(items).for_each(|(slot, item)| manager.equip(slot, *item));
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

    pub fn equip(&mut self, character: Handle<Node>, slot: Slot, item: impl Into<game::equipment::ItemRef>) {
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
        self.wait_until(|world| world.executor.resource_manager.state().count_pending_resources() == 0);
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
        ticks.unwrap_or_else(|| panic!("it never froze: {:?}", self.ragdoll(character).problems())) as f32
            * TICK
    }

    /// Plays one clip alone from `time`, and shows that pose. At a speed of 0 it stays in it.
    pub fn play(&mut self, character: Handle<Node>, clip: &str, time: f32, speed: f32) {
        let player = skeleton::find_player(self.graph(), character).unwrap();
        let clips = self.graph_mut()[player].animations_mut();
        let chosen = skeleton::find_clip(clips, clip).unwrap();
        skeleton::play_only(clips, chosen);
        clips.iter_mut().for_each(|clip| _ = clip.set_time_position(time).set_speed(speed));
        self.run(2);
    }

    pub fn stop_clips(&mut self, character: Handle<Node>) {
        if let Some(player) = skeleton::find_player(self.graph(), character) {
            skeleton::play_only(self.graph_mut()[player].animations_mut(), Handle::NONE);
        }
    }

    pub fn skeleton(&self, character: Handle<Node>) -> Skeleton {
        Skeleton::of_host(self.graph(), character).unwrap()
    }

    pub fn bone(&self, character: Handle<Node>, name: &str) -> Handle<Node> {
        let skeleton = self.skeleton(character);
        skeleton.nodes[skeleton.rig.find(name).unwrap()]
    }

    pub fn position(&self, character: Handle<Node>, bone: &str) -> Vec3 {
        self.graph()[self.bone(character, bone)].global_position()
    }

    pub fn bone_positions(&self, character: Handle<Node>) -> Vec<Vec3> {
        let skeleton = self.skeleton(character);
        let pose = skeleton.world_pose(self.graph());
        skeleton.rig.joints().map(|bone| math::position(&pose[bone])).collect()
    }

    /// The meshes at or under a node that a camera would draw.
    pub fn drawn(&self, root: Handle<Node>) -> Vec<&Mesh> {
        let shown = self
            .graph()
            .traverse_iter(root)
            .filter(|(_, node)| node.should_be_rendered(None, BitMask::all()));
        shown.filter_map(|(_, node)| node.cast::<Mesh>()).collect()
    }

    /// Where the corners of the triangles that are drawn at or under a node are.
    pub fn vertices(&self, root: Handle<Node>) -> Vec<Vec3> {
        let mut corners = Vec::new();
        for mesh in self.drawn(root) {
            for surface in mesh.surfaces() {
                let vertices = skeleton::world_vertices(self.graph(), mesh, surface);
                let mut used = vec![false; vertices.len()];
                surface
                    .data()
                    .data_ref()
                    .geometry_buffer
                    .iter()
                    .flat_map(|triangle| triangle.0)
                    .for_each(|index| used[index as usize] = true);
                corners.extend(
                    vertices.into_iter().zip(used).filter_map(|(vertex, used)| used.then_some(vertex)),
                );
            }
        }
        corners
    }

    pub fn triangles(&self, root: Handle<Node>) -> usize {
        self.drawn(root)
            .iter()
            .flat_map(|mesh| mesh.surfaces())
            .map(|surface| surface.data().data_ref().geometry_buffer.len())
            .sum()
    }

    pub fn node_count(&self) -> usize {
        self.graph().linear_iter().count()
    }

    pub fn count<T: fyrox::scene::node::NodeTrait>(&self) -> usize {
        self.graph().linear_iter().filter(|node| node.cast::<T>().is_some()).count()
    }

    /// Saves the scene to a file, and returns that.
    pub fn save(&mut self, name: &str) -> PathBuf {
        let path = self.path(name);
        save(self.scene_mut(), &path);
        path
    }

    /// Handles stay good across this.
    pub fn save_and_load(&mut self) {
        let path = self.save("saved.rgs");
        let scene = self.load_scene(path).unwrap();
        self.set_scene(scene);
    }

    /// The engine's `copy_node_inplace` loses all below the node's children.
    pub fn copy_node(&mut self, node: Handle<Node>) -> Handle<Node> {
        let copy = |from: &Graph, node: Handle<Node>, to: &mut Graph| {
            from.copy_node(node, to, false, &mut |_, _| true, &mut |_, _| {}, &mut |_, _, _| {}).0
        };
        let mut between = Graph::new();
        let node = copy(self.graph(), node, &mut between);
        copy(&between, node, self.graph_mut())
    }

    /// Writes a prefab that holds a model with a script on it.
    pub fn prefab(&self, name: &str, model: impl AsRef<Path>, script: impl ScriptTrait) -> PathBuf {
        self.prefab_with(name, model, |graph, root| graph[root].add_script(script))
    }

    /// `change` gets the root of the model.
    pub fn prefab_with(
        &self,
        name: &str,
        model: impl AsRef<Path>,
        change: impl FnOnce(&mut Graph, Handle<Node>),
    ) -> PathBuf {
        let (mut scene, path) = (Scene::new(), self.path(name));
        let root = self.load_model(model).unwrap().instantiate(&mut scene);
        change(&mut scene.graph, root);
        save(&mut scene, &path);
        path
    }

    pub fn listen(&mut self) -> Handle<Node> {
        let node =
            PivotBuilder::new(BaseBuilder::new().with_script(Listener::default())).build(self.graph_mut());
        self.step(TICK);
        node.to_base()
    }
}

fn save(scene: &mut Scene, path: &Path) {
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_ascii_to_file(path).unwrap();
}

/// Keeps every announcement, as a game's own script would hear it.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a501")]
#[reflect(hide_all)]
pub struct Listener {
    #[visit(skip)]
    pub equipment: Vec<EquipmentEvent>,
    #[visit(skip)]
    pub ragdoll: Vec<RagdollEvent>,
    #[visit(skip)]
    pub clips: Vec<skeleton::ClipEvent>,
    #[visit(skip)]
    pub impacts: Vec<LimbImpact>,
}

impl ScriptTrait for Listener {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<EquipmentEvent>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<RagdollEvent>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<LimbImpact>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<skeleton::ClipEvent>(ctx.handle);
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        self.equipment.extend(message.downcast_ref().cloned());
        self.impacts.extend(message.downcast_ref::<LimbImpact>());
        self.clips.extend(message.downcast_ref().cloned());
        self.ragdoll.extend(message.downcast_ref::<RagdollEvent>());
        Ok(())
    }
}

/// Makes a loaded model look as if it were still loading, until [`Stalled::finish`].
pub struct Stalled(ModelResource, ResourceState);

impl Stalled {
    pub fn new(model: &ModelResource) -> Self {
        Self(model.clone(), std::mem::replace(&mut model.header().state, ResourceState::new_pending()))
    }

    pub fn finish(self) {
        self.0.header().state.commit(self.1);
    }
}

/// A PNG of one colour.
pub fn png(path: PathBuf, colour: [u8; 4]) -> PathBuf {
    image::RgbaImage::from_pixel(4, 4, image::Rgba(colour)).save(&path).unwrap();
    path
}
