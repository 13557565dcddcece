//! A program that names the whole interface of the release. It must compile for ever, so only add to it.

use editor::{check, fitting_room, pack, package, stage::Stage, tools::Tools};
use fyrox::{
    asset::{Resource, manager::ResourceManager},
    core::{
        Uuid, algebra::Vector2, color::Color, math::aabb::AxisAlignedBoundingBox, pool::Handle,
        variable::InheritableVariable as Var, visitor::error::VisitError,
    },
    engine::executor::Executor,
    event_loop::EventLoop,
    gui::{
        UiNode, UserInterface, inspector::editors::PropertyEditorDefinitionContainer, key::KeyBinding,
        message::UiMessage,
    },
    material::MaterialResource,
    plugin::PluginRegistrationContext,
    resource::model::ModelResource,
    scene::{
        Scene, SceneContainer,
        animation::{Animation, AnimationContainer, AnimationPlayer},
        collider::{BitMask, InteractionGroups},
        graph::{Graph, physics::Intersection},
        mesh::{Mesh, surface::Surface},
        node::Node,
    },
};
use fyroxed_base::Editor;
use game::{
    demo::{self, *},
    equipment::*,
    import::{self, ReadOnlyIo},
    math::{self, Mat4, Quat, Vec3},
    orbit_camera::OrbitCamera,
    packs::{self, Download, Index, Pack, PackFile},
    problem::{Problem, ProblemKind},
    ragdoll::{self, *},
    ray, showroom,
    skeleton::{self, *},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

type Key = Var<KeyBinding>;
type Ui = Resource<UserInterface>;
type Vec2 = Vector2<f32>;

macro_rules! items {
    ($($item:path: $kind:ty;)*) => {$(
        #[allow(clippy::type_complexity, reason = "these are the released types")]
        const _: () = { let _ = || { let _: $kind = $item; }; };
    )*};
}

/// These may get more fields.
macro_rules! open_structs {
    ($($owner:path { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        const _: fn(&$owner) = |owner| { $(let _: &$kind = &owner.$field;)* };
    )*};
}

/// A program may write these out in full, so they may not.
macro_rules! closed_structs {
    ($($owner:path { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        const _: fn($($kind),*) -> $owner = |$($field),*| { type Owner = $owner; Owner { $($field),* } };
    )*};
}

macro_rules! variants {
    ($($owner:ident: $($variant:ident $(($($kind:ty),*))?),*;)*) => {$($(
        const _: $(fn($($kind),*) ->)? $owner = $owner::$variant;
    )*)*};
}

items! {
    Animator::is_gesturing: fn(&Animator) -> bool;
    Arena::living: fn(&Arena, &Graph) -> usize;
    Arena::opponents: fn(&Arena) -> &[Handle<Node>];
    BoneAttachment::detach: fn(&mut BoneAttachment);
    BoneAttachment::new: fn(Handle<Node>, &str) -> BoneAttachment;
    BoneAttachment::problems: fn(&BoneAttachment) -> &[Problem];
    Capsule::centre: fn(&Capsule) -> Vec3;
    Catalog::character: for<'a> fn(&'a Catalog, &str) -> Option<&'a Character>;
    Catalog::characters: fn(&Catalog) -> &[Character];
    Catalog::folder: fn(&Catalog) -> &Path;
    Catalog::item: for<'a> fn(&'a Catalog, &str, &Slot, &str) -> Option<&'a Item>;
    Catalog::items: for<'a> fn(&'a Catalog, &str, &Slot) -> Vec<&'a Item>;
    Catalog::list: fn(&ResourceManager, PathBuf) -> Arc<Catalog>;
    Catalog::slot_folder: fn(&Catalog, &str, &Slot) -> PathBuf;
    Catalog::slots: fn(&Catalog, &str) -> Vec<Slot>;
    ClipPlayer::play: fn(&mut ClipPlayer, &str);
    ClipPlayer::problems: fn(&ClipPlayer) -> &[Problem];
    Controls::intent: fn(&mut Controls) -> &mut Intent;
    Controls::is_paused: fn(&Controls) -> bool;
    DemoPanel::click: fn(&mut DemoPanel, Handle<UserInterface>, Handle<UiNode>);
    Download::new: fn(PathBuf) -> Download;
    DressingRoom::is_inviting: fn(&DressingRoom) -> bool;
    DressingRoom::is_occupied: fn(&DressingRoom) -> bool;
    EquipmentManager::apply_look: fn(&mut EquipmentManager, Look);
    EquipmentManager::character: fn(&EquipmentManager) -> &str;
    EquipmentManager::equip: fn(&mut EquipmentManager, Slot, ModelResource);
    EquipmentManager::is_ready: fn(&EquipmentManager) -> bool;
    EquipmentManager::look: fn(&EquipmentManager) -> Look;
    EquipmentManager::meshes: fn(&EquipmentManager) -> &[Handle<Node>];
    EquipmentManager::next: fn(&mut EquipmentManager, Slot);
    EquipmentManager::next_character: fn(&mut EquipmentManager);
    EquipmentManager::next_variant: fn(&mut EquipmentManager, Slot);
    EquipmentManager::previous: fn(&mut EquipmentManager, Slot);
    EquipmentManager::previous_character: fn(&mut EquipmentManager);
    EquipmentManager::problems: fn(&EquipmentManager) -> &[Problem];
    EquipmentManager::progress: fn(&EquipmentManager) -> f32;
    EquipmentManager::randomize: fn(&mut EquipmentManager, u64, Option<&str>);
    EquipmentManager::refresh: fn(&mut EquipmentManager);
    EquipmentManager::request: fn(&mut EquipmentManager, EquipmentMessage);
    EquipmentManager::set_character: fn(&mut EquipmentManager, &str);
    EquipmentManager::set_variant: fn(&mut EquipmentManager, Slot, &str);
    EquipmentManager::unequip: fn(&mut EquipmentManager, Slot);
    EquipmentManager::worn: for<'a> fn(&'a EquipmentManager, &Slot) -> Option<&'a WornItem>;
    Fighter::die: fn(&mut Fighter);
    Fighter::is_dead: fn(&Fighter) -> bool;
    Fighter::is_up: fn(&Graph, Handle<Node>) -> bool;
    Fit::plan: fn(&Rig, &Arc<Rig>, &str, &FitOptions) -> Result<Arc<Fit>, Problem>;
    GameCamera::direction: fn(&GameCamera) -> Vec3;
    Humanoid::bone: fn(&Humanoid, Role) -> Option<usize>;
    Humanoid::is_complete: fn(&Humanoid) -> bool;
    Humanoid::is_doubtful: fn(&Humanoid, &Rig, Role) -> bool;
    Humanoid::missing: fn(&Humanoid) -> Vec<Role>;
    Humanoid::role: fn(&Humanoid, usize) -> Option<Role>;
    Humanoid::spine: fn(&Humanoid) -> &[usize];
    Humanoid::stance: fn(&Humanoid, &Rig) -> Option<Quat>;
    Humanoid::why_not: fn(&Humanoid) -> Option<String>;
    Index::new: fn(Vec<PackFile>) -> Index;
    Index::parse: fn(&[u8]) -> Result<Index, String>;
    Limb::on: fn(&str) -> Limb;
    Look::item: for<'a> fn(&'a Look, &Slot) -> Option<&'a LookItem>;
    Look::new: fn(&str) -> Look;
    Look::with: fn(Look, &Slot, &str, &str) -> Look;
    LookFile::at: fn(PathBuf) -> LookFile;
    LookFile::delete: fn(&LookFile) -> Result<(), Problem>;
    LookFile::for_game: fn(&str) -> Result<LookFile, Problem>;
    LookFile::load: fn(&LookFile) -> Result<Option<Look>, Problem>;
    LookFile::path: fn(&LookFile) -> &Path;
    LookFile::save: fn(&LookFile, &Look) -> Result<(), Problem>;
    Matching::host_bone: fn(&Matching, usize) -> Option<usize>;
    Matching::new: fn(&Rig, &Rig, &[BoneRename]) -> Result<Matching, String>;
    Outfit::new: fn(Slot) -> Outfit;
    Outfit::of: fn(&ModelResource) -> Option<Outfit>;
    Pack::add_to: fn(&Pack, &ResourceManager, PathBuf) -> Result<(), Problem>;
    Pack::from_folder: fn(PathBuf) -> Result<Pack, Problem>;
    Pack::from_url: fn(&str, Download) -> Result<Pack, Problem>;
    Pack::index: fn(&Pack) -> &Index;
    Pack::progress: fn(&Pack) -> Option<f32>;
    PackFile::new: fn(String, &[u8], Option<Uuid>) -> PackFile;
    Player::is_riding: fn(&Player) -> bool;
    Player::offer: fn(&Player) -> Option<Offer>;
    Problem::new: fn(ProblemKind, String, String) -> Problem;
    RagdollBudget::corpses: fn(&RagdollBudget) -> usize;
    RagdollBudget::falling: fn(&RagdollBudget) -> usize;
    RagdollController::blast: fn(&mut RagdollController, Blast);
    RagdollController::cast_ray: fn(&RagdollController, &Graph, Vec3, Vec3, f32) -> Option<LimbHit>;
    RagdollController::centre: fn(&RagdollController, &Graph) -> Vec3;
    RagdollController::freeze_now: fn(&mut RagdollController);
    RagdollController::get_up: fn(&mut RagdollController);
    RagdollController::is_face_up: fn(&RagdollController, &Graph) -> bool;
    RagdollController::joint_limits: fn(&RagdollController, &Graph) -> Vec<Vec<Vec3>>;
    RagdollController::kill: fn(&mut RagdollController);
    RagdollController::kill_with: fn(&mut RagdollController, Blast);
    RagdollController::limb_shapes: fn(&RagdollController, &Graph) -> Vec<(Handle<Node>, Capsule)>;
    RagdollController::problems: fn(&RagdollController) -> &[Problem];
    RagdollController::reset: fn(&mut RagdollController);
    RagdollController::shoot: fn(&mut RagdollController, Shot);
    RagdollController::state: fn(&RagdollController) -> RagdollState;
    RagdollController::wake: fn(&mut RagdollController);
    ReadOnlyIo::files_read: fn(&ReadOnlyIo) -> BTreeSet<PathBuf>;
    ReadOnlyIo::install: fn(&ResourceManager, &Path);
    Rig::bind_position: fn(&Rig, usize) -> Vec3;
    Rig::bind_vertices: fn(&Rig) -> Vec<(usize, Vec3)>;
    Rig::find: fn(&Rig, &str) -> Result<usize, String>;
    Rig::is_under: fn(&Rig, usize, usize) -> bool;
    SharedSkeleton::fit: fn(&SharedSkeleton) -> Option<&Fit>;
    SharedSkeleton::new: fn(Handle<Node>) -> SharedSkeleton;
    SharedSkeleton::problems: fn(&SharedSkeleton) -> &[Problem];
    Shot::at: fn(&LimbHit, Vec3) -> Shot;
    Skeleton::is_intact: fn(&Skeleton, &Graph) -> bool;
    Skeleton::model: fn(&Skeleton, &Graph) -> Option<ModelResource>;
    Skeleton::of_host: fn(&Graph, Handle<Node>) -> Result<Skeleton, Problem>;
    Skeleton::root: fn(&Skeleton) -> Handle<Node>;
    Skeleton::world_pose: fn(&Skeleton, &Graph) -> Vec<Mat4>;
    Slot::name: fn(&Slot) -> &str;
    Slot::named: fn(&str) -> Slot;
    SlotSettings::new: fn(Slot) -> SlotSettings;
    Stage::add_block: fn(&mut Stage, Vec3, Vec3, Quat) -> Handle<Node>;
    Stage::graph: fn(&Stage) -> &Graph;
    Stage::graph_mut: fn(&mut Stage) -> &mut Graph;
    Stage::load_model: fn(&Stage, PathBuf) -> Result<ModelResource, Problem>;
    Stage::load_scene: fn(&Stage, PathBuf) -> Result<Scene, VisitError>;
    Stage::new: fn(game::Game, Option<&Path>, Option<EventLoop<()>>) -> Stage;
    Stage::scene_mut: fn(&mut Stage) -> &mut Scene;
    Stage::set_scene: fn(&mut Stage, Scene);
    Stage::step: fn(&mut Stage, f32);
    Tools::default: fn() -> Tools;
    Tools::is_settled: fn(&Tools) -> bool;
    Worn::follow_shapes: fn(&Worn, &mut Graph);
    Worn::meshes: fn(&Worn) -> &[Handle<Node>];
    Worn::take_off: fn(Worn, &mut Graph);
    WornItem::swatches: fn(&WornItem) -> Vec<Option<Color>>;
    check::run: fn() -> Result<(), Box<dyn Error>>;
    demo::hold_paused_scenes: fn(&mut SceneContainer, bool);
    demo::on_ui_message: fn(&mut SceneContainer, &UiMessage, Handle<UserInterface>);
    demo::register: fn(&PluginRegistrationContext);
    demo::register_property_editors: fn(&PropertyEditorDefinitionContainer);
    editor::open: fn(Vec<PathBuf>) -> Editor;
    fitting_room::run: fn(&fitting_room::Request) -> Result<(), Box<dyn Error>>;
    game::forget_plans: fn();
    game::free_unused: fn();
    game::register: fn(&PluginRegistrationContext);
    game::register_property_editors: fn(&PropertyEditorDefinitionContainer);
    import::install: fn(&PluginRegistrationContext);
    import::is_model: fn(&Path) -> bool;
    import::outcome: fn(&ResourceManager, &ModelResource) -> Option<Result<PathBuf, Problem>>;
    import::request: fn(&ResourceManager, &Path) -> Result<ModelResource, Problem>;
    math::arc: fn(Vec3, Vec3) -> Quat;
    math::direction: fn(Vec3) -> Option<Vec3>;
    math::frame: fn(Vec3, Vec3) -> Quat;
    math::inverse: fn(&Mat4) -> Mat4;
    math::is_finite: fn(&Vec3) -> bool;
    math::percentile: fn(&mut [f32], f32) -> Option<f32>;
    math::perpendicular: fn(Vec3) -> Vec3;
    math::point: fn(&Mat4, Vec3) -> Vec3;
    math::position: fn(&Mat4) -> Vec3;
    math::rotation: fn(&Mat4) -> Quat;
    math::scale: fn(&Mat4) -> f32;
    math::set_local: fn(&mut Node, &Mat4);
    math::world_transform: fn(&Graph, Handle<Node>) -> Mat4;
    pack::run: fn(&pack::Request) -> Result<(), Box<dyn Error>>;
    package::run: fn() -> Result<(), Box<dyn Error>>;
    packs::installed: fn(&str) -> Vec<Result<Pack, Problem>>;
    ragdoll::blast_all: fn(&mut Graph, Blast);
    ragdoll::cast_ray_all: fn(&Graph, Vec3, Vec3, f32, Handle<Node>) -> Option<(Handle<Node>, LimbHit)>;
    ragdoll::fit_limbs: fn(&Rig, f32) -> Result<Vec<Limb>, String>;
    ray::first_solid: fn(&Graph, Vec3, Vec3, f32, InteractionGroups) -> Option<Intersection>;
    showroom::add_block: fn(&mut Graph, Vec3, Vec3, Quat) -> Handle<Node>;
    showroom::around: fn(&ModelResource) -> Scene;
    showroom::furnish: fn(&mut Scene, Handle<Node>, &AxisAlignedBoundingBox);
    skeleton::add_clips: fn(&mut Graph, &Skeleton, &ModelResource, &Path) -> Result<Vec<Handle<Animation>>, Problem>;
    skeleton::find_clip: fn(&AnimationContainer, &str) -> Result<Handle<Animation>, String>;
    skeleton::find_player: fn(&Graph, Handle<Node>) -> Option<Handle<AnimationPlayer>>;
    skeleton::plan_fit: fn(&Rig, &ModelResource, &str, &FitOptions) -> Result<Arc<Fit>, Problem>;
    skeleton::wear: fn(&mut Graph, &Skeleton, &ModelResource, &str, &FitOptions) -> Result<(Worn, Arc<Fit>), Problem>;
    skeleton::world_vertices: fn(&Graph, &Mesh, &Surface) -> Vec<Vec3>;
    Catalog::DEFAULT_FOLDER: &str;
    Index::FILE: &str;
    Index::MAX_SIZE: u64;
    Look::MAX_TEXT: usize;
    PackFile::MAX_SIZE: u64;
    Role::ARMS: [[Role; 4]; 2];
    Role::LEGS: [[Role; 4]; 2];
    Slot::DEFAULTS: [Slot; 4];
    editor::stage::TICK: f32;
    game::NAME: &str;
    game::SCENE: &str;
    import::MODEL_EXTENSIONS: [&str; 4];
}

open_structs! {
    Animator { top_speed: Var<f32> }
    Arena {
        opponent: Var<Option<ModelResource>>, count: Var<u32>, crowd: Var<u32>, most: Var<u32>,
        refill_time: Var<f32>, attack_time: Var<f32>, attack_range: Var<f32>, seed: Var<u64>,
    }
    Bomb { fuse: Var<f32>, blast: Var<Blast>, deadly_radius: Var<f32>, puff: Var<Option<ModelResource>> }
    GameCamera { running: Var<View>, aiming: Var<View>, riding: Var<View> }
    Controls {
        forward: Key, left: Key, back: Key, right: Key, slowly: Key, jump: Key, throw: Key, interact: Key,
        add_crowd: Key, statistics: Key, pause: Key, sensitivity: Var<f32>,
    }
    DressingRoom {
        door: Var<Handle<Node>>, reach: Var<f32>, view: Var<View>, close_ups: Var<Vec<CloseUp>>,
        close_up_time: Var<f32>,
    }
    Fighter { down_time: Var<f32>, from_back: Var<String>, from_front: Var<String> }
    Gun {
        strength: Var<f32>, range: Var<f32>, interval: Var<f32>, muzzle: Var<Vec3>,
        puff: Var<Option<ModelResource>>, bomb: Var<Option<ModelResource>>, throw_range: Var<f32>,
    }
    Horse { walk_speed: Var<f32>, gallop_speed: Var<f32>, jump_speed: Var<f32>, saddle: Var<String> }
    Hud { hud: Var<Option<Ui>> }
    Intent {
        walk: Vec2, slowly: bool, aim: bool, look: Vec2, zoom: f32, jump: bool, shoot: bool, throw: bool,
        interact: bool, add_crowd: bool, statistics: bool, pause: bool,
    }
    Opponent {
        walk_speed: Var<f32>, run_speed: Var<f32>, run_chance: Var<f32>, rest_time: Var<f32>,
        bomb: Var<Option<ModelResource>>,
    }
    DemoPanel { panel: Var<Option<Ui>>, character: Var<Handle<Node>>, look_file: Var<String> }
    Player {
        walk_speed: Var<f32>, run_speed: Var<f32>, jump_speed: Var<f32>, reach: Var<f32>,
        loot: Var<Vec<Slot>>, respawn_point: Var<Handle<Node>>, respawn_time: Var<f32>,
    }
    Puff { duration: Var<f32> }
    AutoQuality { frame_rate: Var<f32>, least_lines: Var<u32>, least_lines_dressing: Var<u32> }
    Character { name: String, body: PathBuf }
    Item { name: String, path: PathBuf, textures: Vec<(String, PathBuf)>, normal_map: Option<PathBuf> }
    Look { character: String, items: BTreeMap<String, LookItem> }
    LookItem { item: String, variant: String }
    EquipmentManager {
        slots: Var<Vec<SlotSettings>>, hide_skin: Var<bool>, combine: Var<bool>, folder: Var<String>,
    }
    WornItem {
        slot: Slot, name: String, display_name: String, model: ModelResource, variant: String,
        variants: Vec<String>, covered: bool,
    }
    EquipmentEvent { character: Handle<Node>, change: EquipmentChange }
    Outfit {
        slot: Var<Slot>, display_name: Var<String>, covers: Var<Vec<Slot>>, variants: Var<Vec<Variant>>,
        palette_size: Var<Vector2<u32>>, hide_skin: Var<HideSkin>, hides: Var<Vec<String>>,
        meshes: Var<Vec<String>>, renames: Var<Vec<BoneRename>>,
    }
    SlotSettings {
        slot: Slot, item: Option<ModelResource>, variant: String, may_be_empty: bool, empty_chance: f32,
        bone: String,
    }
    OrbitCamera {
        target: Var<Handle<Node>>, height: Var<f32>, distance: Var<f32>, yaw: Var<f32>, pitch: Var<f32>,
    }
    Download { cache: PathBuf, index_timeout: Duration, file_timeout: Duration }
    Index { format: u32, files: Vec<PackFile> }
    PackFile { path: String, size: u64, sha256: String, id: Option<Uuid>, needs: Vec<String> }
    Problem { kind: ProblemKind, subject: String, message: String }
    RagdollBudget {
        max_falling: Var<u32>, max_corpses: Var<u32>, old_corpse: Var<OldCorpse>,
        keep: Var<Vec<Handle<Node>>>,
    }
    RagdollController {
        mass: Var<f32>, death_blast: Var<Blast>, variety: Var<f32>, seed: Var<u64>, freeze: Var<Freeze>,
        delay: Var<f32>, time_limit: Var<f32>, max_drop: Var<f32>, get_up_time: Var<f32>,
        switch_off: Var<Vec<Handle<Node>>>, friction: Var<f32>, group: Var<BitMask>,
        hits_groups: Var<BitMask>, hits_corpses: Var<bool>, hit_while_alive: Var<bool>,
        solver_passes: Var<u32>, limbs: Var<Vec<Limb>>,
    }
    LimbHit { bone: Handle<Node>, role: Option<Role>, distance: f32, point: Vec3 }
    RagdollEvent { character: Handle<Node>, change: RagdollChange }
    BoneAttachment {
        host: Var<Handle<Node>>, bone: Var<String>, position: Var<Vec3>, rotation: Var<Quat>,
    }
    ClipPlayer { files: Var<Vec<Option<ModelResource>>>, clip: Var<String> }
    FitOptions { renames: Vec<BoneRename>, meshes: Vec<String>, bone: String }
    Fit { part: Arc<Rig>, matching: Matching, scale: f32, carriers: Vec<usize> }
    Matching { bones: Vec<Option<(usize, MatchKind)>> }
    Bone {
        name: String, kind: BoneKind, parent: Option<usize>, rest: Mat4, bind: Mat4, weight: f32,
        carries: bool,
    }
    Rig { bones: Vec<Bone>, humanoid: Humanoid }
    Skeleton { rig: Arc<Rig>, nodes: Vec<Handle<Node>> }
    SharedSkeleton { host: Var<Handle<Node>>, renames: Var<Vec<BoneRename>> }
}

closed_structs! {
    pack::Request { out: PathBuf, items: Vec<PathBuf>, catalog: PathBuf }
    Stage { executor: Executor, scene: Handle<Scene> }
    View { height: f32, distance: f32, side: f32 }
    CloseUp { slot: Slot, view: View, angle: f32, clip: String }
    Variant { name: String, recolour: Recolour }
    CellSwap { from: Vector2<u32>, to: Vector2<u32> }
    Blast { point: Vec3, strength: f32, radius: f32, lift: f32 }
    Shot { point: Vec3, impulse: Vec3 }
    Limb {
        bone: String, parent: String, radius: f32, from: Vec3, to: Vec3, mass: f32, joint: JointKind,
        axis: Vec3, bend_toward: Vec3, bend: Range<f32>, lean: Range<f32>, twist: Range<f32>,
    }
    Capsule { ends: [Vec3; 2], radius: f32 }
    HumanoidMap { roles: Var<Vec<RoleBone>> }
    RoleBone { role: Role, bone: String }
    BoneRename { part_bone: String, host_bone: String }
}

variants! {
    BoneKind: Joint, Mesh, Other;
    EquipmentChange: Slot(Slot, Option<WornItem>), Character(String), Refused(Problem), Ready;
    EquipmentMessage:
        Equip(Slot, ItemRef), Unequip(Slot), Next(Slot), Previous(Slot), SetVariant(Slot, String),
        NextVariant(Slot), SetCharacter(String), NextCharacter, PreviousCharacter, ApplyLook(Look),
        Randomize(u64, Option<String>), Refresh;
    Freeze: AtRest, AfterDelay;
    HideSkin: Automatic, Off;
    ItemRef: Name(String), Path(PathBuf), Model(ModelResource);
    JointKind: Ball, Hinge;
    MatchKind: Rename, ExactName, SimilarName, Role;
    Offer: Loot(Handle<Node>), Mount(Handle<Node>), Dismount;
    OldCorpse: Remove, Disable;
    ProblemKind: BadFile, BadSetting, NotInCatalog, WrongSlot, NoSkeleton, BonesDoNotMatch, NotHumanoid;
    RagdollChange: Fell, Woke, Froze, FellOutOfWorld, Revived;
    RagdollMessage: Kill, KillWith(Blast), Blast(Blast), Shoot(Shot), Freeze, Wake, GetUp, Reset;
    RagdollState: Alive, Falling, Frozen, GettingUp;
    Recolour: Tint(Color), Material(MaterialResource), Palette(Vec<CellSwap>);
    Role:
        Hips, Spine, Chest, Neck, Head, LeftClavicle, LeftUpperArm, LeftForearm, LeftHand, LeftThigh,
        LeftShin, LeftFoot, LeftToes, RightClavicle, RightUpperArm, RightForearm, RightHand, RightThigh,
        RightShin, RightFoot, RightToes;
}

const _: RagdollChange = RagdollChange::BeganGettingUp { face_up: true };
const _: fn(Slot) -> String = |slot| match slot {
    Slot::Hair | Slot::Cloth | Slot::Pants | Slot::Shoes => String::new(),
    Slot::Custom(name) => name,
};
const _: fn(&game::fyrox::scene::graph::Graph) -> Vec<Handle<Node>> =
    |graph| math::ancestors(graph, graph.get_root()).collect();
const _: fn() -> Vec<Quat> = || math::quarter_turns().collect();
const _: fn(&Fit, &Rig) -> Vec<usize> =
    |fit, rig| fit.riders().chain(rig.joints().clone()).chain(rig.above(0)).collect();

/// Scenes know a script by its id.
#[test]
fn the_scripts_keep_their_ids_and_belong_to_the_games_package() {
    let world = tests::world::World::default();
    let scripts = world.executor.serialization_context.script_constructors.map();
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
    assert!(scripts.values().all(|script| script.assembly_name == "game" || script.name == "Listener"));
}

#[test]
fn the_types_keep_their_reflected_names() {
    use fyrox::core::reflect::Reflect;
    fn name<T: Reflect + Default>() -> &'static str {
        T::default().type_name()
    }
    let names = [
        (name::<EquipmentManager>(), "game::equipment::manager::EquipmentManager"),
        (name::<CellSwap>(), "game::equipment::outfit::CellSwap"),
        (name::<HideSkin>(), "game::equipment::outfit::HideSkin"),
        (name::<Outfit>(), "game::equipment::outfit::Outfit"),
        (name::<Recolour>(), "game::equipment::outfit::Recolour"),
        (name::<Variant>(), "game::equipment::outfit::Variant"),
        (name::<Slot>(), "game::equipment::slot::Slot"),
        (name::<SlotSettings>(), "game::equipment::slot::SlotSettings"),
        (name::<OrbitCamera>(), "game::orbit_camera::OrbitCamera"),
        (name::<Blast>(), "game::ragdoll::blast::Blast"),
        (name::<OldCorpse>(), "game::ragdoll::budget::OldCorpse"),
        (name::<RagdollBudget>(), "game::ragdoll::budget::RagdollBudget"),
        (name::<Freeze>(), "game::ragdoll::controller::Freeze"),
        (name::<RagdollController>(), "game::ragdoll::controller::RagdollController"),
        (name::<JointKind>(), "game::ragdoll::limb::JointKind"),
        (name::<Limb>(), "game::ragdoll::limb::Limb"),
        (name::<BoneAttachment>(), "game::skeleton::attachment::BoneAttachment"),
        (name::<ClipPlayer>(), "game::skeleton::clip_player::ClipPlayer"),
        (name::<HumanoidMap>(), "game::skeleton::humanoid::HumanoidMap"),
        (name::<RoleBone>(), "game::skeleton::humanoid::RoleBone"),
        (name::<BoneRename>(), "game::skeleton::matching::BoneRename"),
        (name::<Role>(), "game::skeleton::role::Role"),
        (name::<SharedSkeleton>(), "game::skeleton::shared::SharedSkeleton"),
    ];
    names.into_iter().for_each(|(name, released)| assert_eq!(name, released));
}
