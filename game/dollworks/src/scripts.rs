//! The one list of our scripts, for the engine and for the editor's previews.

use crate::{
    character::{sweeper::Sweeper, system::CharacterSystem},
    crowd::{CrowdBudget, packed::Packed},
    equipment::{DroppedItem, EquipmentManager, Outfit},
    import,
    locomotion::Locomotion,
    orbit_camera::OrbitCamera,
    pose::{clip_player::ClipPlayer, runner::PoseRunner},
    problem::Problem,
    ragdoll::{RagdollBudget, RagdollController},
    skeleton::{BoneAttachment, HumanoidMap, SharedSkeleton, Skeleton},
    springs::{Springs, item_bones::KeptBones},
};
use fyrox::{
    core::{Uuid, log::Log, pool::Handle, type_traits::TypeUuidProvider},
    graph::constructor::ConstructorProvider,
    plugin::{Plugin, PluginRegistrationContext},
    scene::{graph::Graph, node::Node},
    script::{Script, ScriptTrait, constructor::ScriptConstructor},
};
use std::sync::LazyLock;

type ProblemsOf = Box<dyn Fn(&Script, &Graph, Handle<Node>) -> Vec<Problem> + Send + Sync>;

struct Kind {
    id: Uuid,
    name: &'static str,
    source_path: &'static str,
    new: fn() -> Script,
    /// Only for those that can have problems. They are the ones that run in a preview.
    problems: Option<ProblemsOf>,
}

static KINDS: LazyLock<[Kind; 17]> = LazyLock::new(|| {
    let map_problems =
        |_: &_, graph: &_, node| Vec::from_iter(Skeleton::of_host(graph, node).err());
    [
        Kind::previewed("Bone Attachment", BoneAttachment::problems),
        Kind::of::<CharacterSystem>("Character System (internal)"),
        Kind::previewed("Clip Player", ClipPlayer::problems),
        Kind::previewed("Crowd Budget", CrowdBudget::problems),
        Kind::previewed("Dropped Item", DroppedItem::problems),
        Kind::previewed("Equipment Manager", EquipmentManager::problems),
        Kind {
            problems: Some(Box::new(map_problems)),
            ..Kind::of::<HumanoidMap>("Humanoid Map")
        },
        Kind::of::<KeptBones>("Kept Bones (internal)"),
        Kind::previewed("Locomotion", Locomotion::problems),
        Kind::of::<OrbitCamera>("Orbit Camera"),
        Kind::of::<Outfit>("Outfit"),
        Kind::of::<PoseRunner>("Pose Runner (internal)"),
        Kind::of::<RagdollBudget>("Ragdoll Budget"),
        Kind::previewed("Ragdoll Controller", RagdollController::problems),
        Kind::of::<Sweeper>("Ragdoll Sweeper (internal)"),
        Kind::previewed("Shared Skeleton", SharedSkeleton::problems),
        Kind::previewed("Springs", Springs::problems),
    ]
});

impl Kind {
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
    ctx.serialization_context
        .node_constructors
        .add_custom(Packed::type_uuid(), Packed::constructor());
    for &Kind {
        id,
        name,
        source_path,
        new,
        ..
    } in KINDS.iter()
    {
        // A hot reload replaces only the scripts that are registered under the plugin's package.
        let assembly_name = P::type_assembly_name();
        let script = ScriptConstructor {
            constructor: Box::new(new),
            name: name.into(),
            source_path,
            assembly_name,
        };
        if let Err(error) = ctx
            .serialization_context
            .script_constructors
            .add_custom(id, script)
        {
            Log::err(format!("Dollworks {error}. Register it only once."));
        }
    }
}

/// Whether the editor's previews run this script.
pub fn is_previewed(script: &Script) -> bool {
    problems_of(script).is_some()
}

/// The problems of all of our scripts on a node, each once.
pub fn problems(graph: &Graph, node: Handle<Node>) -> Vec<Problem> {
    let mut found = Vec::new();
    for problem in graph[node]
        .scripts()
        .filter_map(|script| Some(problems_of(script)?(script, graph, node)))
        .flatten()
    {
        if !found.contains(&problem) {
            found.push(problem);
        }
    }
    found
}

fn problems_of(script: &Script) -> Option<&'static ProblemsOf> {
    KINDS
        .iter()
        .find(|kind| kind.id == script.id())?
        .problems
        .as_ref()
}
