//! The one list of our scripts, for the engine and for the editor's previews.
//!
//! A preview runs some of these scripts on a copy of the scene, so that the editor can show what
//! they do. A problem is a fault that a script reports, with its cause and its fix.
//!
//! A host is a character's body, without what it wears or carries.

use crate::{
    batch::scene_node::CharacterBatches,
    character::{sweeper::Sweeper, system::CharacterSystem},
    crowd::{Crowd, CrowdBudget, members::drawing::CrowdMembers, packed::Packed},
    equipment::{DroppedItem, EquipmentManager, FirstOutfitMap, Outfit},
    import,
    locomotion::Locomotion,
    material::extra_draws::ExtraDraws,
    orbit_camera::OrbitCamera,
    packs,
    pose::{clip_player::ClipPlayer, runner::PoseRunner},
    problem::Problem,
    ragdoll::{RagdollBudget, RagdollController},
    skeleton::{BoneAttachment, HumanoidMap, SharedSkeleton, Skeleton},
    springs::{Springs, item_bones::KeptBones},
};
use fyrox::{
    core::{
        Uuid, log::Log, pool::Handle, reflect::prelude::*, type_traits::prelude::*,
        visitor::prelude::*,
    },
    graph::constructor::ConstructorProvider,
    plugin::{Plugin, PluginRegistrationContext},
    scene::{graph::Graph, node::Node},
    script::{Script, ScriptTrait, constructor::ScriptConstructor},
};
use std::sync::LazyLock;

/// Lists the problems of a script, given the script, its graph and its node.
type ProblemReader = Box<dyn Fn(&Script, &Graph, Handle<Node>) -> Vec<Problem> + Send + Sync>;

/// What the engine and the editor need to know about one type of script.
struct ScriptKind {
    id: Uuid,
    /// The name that the editor shows.
    name: &'static str,
    /// The file that defines it.
    source_path: &'static str,
    new: fn() -> Script,
    /// Present for the scripts that can have problems. Those are the ones that run in a preview.
    problems: Option<ProblemReader>,
}

static SCRIPT_KINDS: LazyLock<[ScriptKind; 20]> = LazyLock::new(|| {
    // A Humanoid Map keeps no problems, so its node's skeleton is read to find them.
    let map_problems =
        |_: &_, graph: &_, node| Vec::from_iter(Skeleton::of_host(graph, node).err());
    [
        ScriptKind::previewed("Bone Attachment", BoneAttachment::problems),
        ScriptKind::of::<CharacterSystem>("Character System (internal)"),
        ScriptKind::previewed("Clip Player", ClipPlayer::problems),
        ScriptKind::previewed("Crowd", Crowd::problems),
        ScriptKind::previewed("Crowd Budget", CrowdBudget::problems),
        ScriptKind::previewed("Dropped Item", DroppedItem::problems),
        ScriptKind::previewed("Equipment Manager", EquipmentManager::problems),
        ScriptKind {
            problems: Some(Box::new(|_, graph, node| {
                FirstOutfitMap::problems(graph, node)
            })),
            ..ScriptKind::of::<FirstOutfitMap>("First Outfit Map")
        },
        ScriptKind {
            problems: Some(Box::new(map_problems)),
            ..ScriptKind::of::<HumanoidMap>("Humanoid Map")
        },
        ScriptKind::of::<KeptBones>("Kept Bones (internal)"),
        ScriptKind::previewed("Locomotion", Locomotion::problems),
        ScriptKind::of::<OrbitCamera>("Orbit Camera"),
        ScriptKind::of::<Outfit>("Outfit"),
        ScriptKind::of::<PoseRunner>("Pose Runner (internal)"),
        ScriptKind::of::<RagdollBudget>("Ragdoll Budget"),
        ScriptKind::previewed("Ragdoll Controller", RagdollController::problems),
        ScriptKind::of::<Sweeper>("Ragdoll Sweeper (internal)"),
        ScriptKind::previewed("Shared Skeleton", SharedSkeleton::problems),
        ScriptKind::of::<Silenced>("Silenced (internal)"),
        ScriptKind::previewed("Springs", Springs::problems),
    ]
});

impl ScriptKind {
    /// Describes a script that has no problems to list, and does not run in previews.
    fn of<T: ScriptTrait + TypeUuidProvider + Default>(name: &'static str) -> Self {
        let new = || Script::new(T::default());
        Self {
            id: T::type_uuid(),
            name,
            source_path: T::source_path(),
            new,
            problems: None,
        }
    }

    /// Describes a script that runs in previews, and whose problems `list` returns.
    fn previewed<T: ScriptTrait + TypeUuidProvider + Default>(
        name: &'static str,
        list: fn(&T) -> &[Problem],
    ) -> Self {
        let problems =
            move |script: &Script, _: &_, _| script.cast().map(list).unwrap_or_default().to_vec();
        Self {
            problems: Some(Box::new(problems)),
            ..Self::of::<T>(name)
        }
    }
}

/// Adds the scripts, and our importer for model files. Call it in `Plugin::register`, with `P`
/// as `Self`.
pub fn register<P: Plugin>(ctx: &PluginRegistrationContext) {
    import::install(ctx);
    // Anyone can make an outfit pack, so its items may only have scripts that can do no harm. These
    // two only describe an item.
    packs::allow_script::<Outfit>(ctx.resource_manager);
    packs::allow_script::<FirstOutfitMap>(ctx.resource_manager);
    packs::allow_script::<HumanoidMap>(ctx.resource_manager);

    // These nodes only draw, and the library adds them by itself.
    let nodes = &ctx.serialization_context.node_constructors;
    nodes.add_custom(Packed::type_uuid(), Packed::constructor());
    nodes.add_custom(ExtraDraws::type_uuid(), ExtraDraws::constructor());
    nodes.add_custom(
        CharacterBatches::type_uuid(),
        CharacterBatches::constructor(),
    );

    nodes.add_custom(CrowdMembers::type_uuid(), CrowdMembers::constructor());

    for kind in SCRIPT_KINDS.iter() {
        let constructor = ScriptConstructor {
            constructor: Box::new(kind.new),
            name: kind.name.into(),
            source_path: kind.source_path,
            // A hot reload replaces only the scripts that are registered under the plugin's
            // package.
            assembly_name: P::type_assembly_name(),
        };
        let constructors = &ctx.serialization_context.script_constructors;
        if let Err(error) = constructors.add_custom(kind.id, constructor) {
            Log::err(format!("Dollworks {error}. Register it only once."));
        }
    }
}

/// An empty script that replaces one that must not run. Removing a script would run its `on_deinit`.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a601")]
struct Silenced {}

impl ScriptTrait for Silenced {}

/// Keeps each of a node's scripts from ever running, unless `may_run` accepts it. They must not have
/// started yet.
pub fn silence_scripts(node: &mut Node, may_run: impl Fn(&Script) -> bool) {
    for script in node.scripts_mut() {
        if !may_run(script) {
            *script = Script::new(Silenced {});
        }
    }
}

/// Whether the editor's previews run this script.
pub fn is_previewed(script: &Script) -> bool {
    problem_reader(script).is_some()
}

/// The problems of all of our scripts on a node, each once.
pub fn problems(graph: &Graph, node: Handle<Node>) -> Vec<Problem> {
    let mut found = Vec::new();
    for script in graph[node].scripts() {
        let Some(read_problems) = problem_reader(script) else {
            continue;
        };
        for problem in read_problems(script, graph, node) {
            if !found.contains(&problem) {
                found.push(problem);
            }
        }
    }
    found
}

/// `None` for a script that is not ours, or that cannot have problems.
fn problem_reader(script: &Script) -> Option<&'static ProblemReader> {
    let kind = SCRIPT_KINDS.iter().find(|kind| kind.id == script.id())?;
    kind.problems.as_ref()
}
