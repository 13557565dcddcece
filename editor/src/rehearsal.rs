//! Runs our scripts, and nobody else's, on a copy of a scene.
//!
//! The editor runs no scripts. Its previews and `check` both rehearse instead, so what they show and
//! report is what the game will do, and the scene itself is never touched.

use crate::stage::{Stage, TICK};
use fyrox::{
    core::{log::Log, pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    scene::{
        Scene,
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        node::Node,
    },
    script::{Script, ScriptTrait},
};
use game::{
    equipment::EquipmentManager,
    problem::Problem,
    ragdoll::RagdollController,
    skeleton::{BoneAttachment, ClipPlayer, HumanoidMap, SharedSkeleton, Skeleton},
};

/// Takes another script's place. Removing that one would run its `on_deinit`.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a601")]
struct StandIn {}

impl ScriptTrait for StandIn {}

pub fn is_ours(script: &Script) -> bool {
    script.cast::<EquipmentManager>().is_some()
        || script.cast::<RagdollController>().is_some()
        || script.cast::<SharedSkeleton>().is_some()
        || script.cast::<BoneAttachment>().is_some()
        || script.cast::<ClipPlayer>().is_some()
        || script.cast::<HumanoidMap>().is_some()
}

/// Puts the scene on the stage, with physics and animation at a standstill.
pub fn begin(stage: &mut Stage, mut scene: Scene) {
    *scene.graph.physics.enabled = false;
    *scene.graph.physics2d.enabled = false;
    for node in scene.graph.linear_iter_mut() {
        node.set_lifetime(None);
        node.scripts_mut()
            .filter(|script| !is_ours(script))
            .for_each(|script| *script = Script::new(StandIn {}));
        if let Some(player) = node.cast_mut::<AnimationPlayer>() {
            player.set_auto_apply(false);
        } else if node.cast::<AnimationBlendingStateMachine>().is_some() {
            node.set_enabled(false);
        }
    }
    stage.set_scene(scene);
}

/// One tick. Returns whether every character has on what it should.
pub fn step(stage: &mut Stage) -> bool {
    quietly(|| stage.step(TICK));
    let nodes = stage.graph().linear_iter().filter(|node| node.is_globally_enabled());
    nodes.filter_map(|node| node.try_get_script::<EquipmentManager>()).all(EquipmentManager::is_ready)
}

/// Problems are listed, so the log need not repeat them at every rehearsal.
pub fn quietly<T>(act: impl FnOnce() -> T) -> T {
    let set = |[info, warning, error]: [bool; 3]| {
        Log::set_log_info(info);
        Log::set_log_warning(warning);
        Log::set_log_error(error);
    };
    let before = [Log::is_logging_info(), Log::is_logging_warning(), Log::is_logging_error()];
    set([false; 3]);
    let result = act();
    set(before);
    result
}

/// Each problem, and the node whose script has it.
pub fn problems(stage: &Stage) -> Vec<(Handle<Node>, Problem)> {
    let mut found = Vec::new();
    for (handle, node) in stage.graph().pair_iter() {
        let map = node
            .has_script::<HumanoidMap>()
            .then(|| Skeleton::of_host(stage.graph(), handle).err())
            .flatten();
        let lists = [
            node.try_get_script().map(EquipmentManager::problems),
            node.try_get_script().map(RagdollController::problems),
            node.try_get_script().map(SharedSkeleton::problems),
            node.try_get_script().map(BoneAttachment::problems),
            node.try_get_script().map(ClipPlayer::problems),
        ];
        for problem in lists.into_iter().flatten().flatten().chain(&map) {
            if !found.contains(&(handle, problem.clone())) {
                found.push((handle, problem.clone()));
            }
        }
    }
    found
}
