//! Runs our scripts, and nobody else's, on a copy of a scene.
//!
//! The editor runs no scripts. Its previews and `check` both rehearse instead, so what they show and
//! report is what the game will do, and the scene itself is never touched.

use crate::stage::{Stage, TICK, quietly};
use dollworks::{
    crowd::CrowdBudget,
    equipment::{DroppedItem, EquipmentManager},
    locomotion::Locomotion,
    problem::Problem,
    scripts,
    skeleton::{ClipPlayer, SharedSkeleton},
    springs::Springs,
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    scene::{
        Scene,
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        node::Node,
    },
    script::{Script, ScriptTrait},
};

/// Takes another script's place. Removing that one would run its `on_deinit`.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a601")]
struct StandIn {}

impl ScriptTrait for StandIn {}

/// Puts the scene on the stage, with physics and animation at a standstill.
pub fn begin(stage: &mut Stage, mut scene: Scene) {
    *scene.graph.physics.enabled = false;
    *scene.graph.physics2d.enabled = false;
    for node in scene.graph.linear_iter_mut() {
        node.set_lifetime(None);
        node.scripts_mut()
            .filter(|script| !scripts::is_previewed(script))
            .for_each(|script| *script = Script::new(StandIn {}));
        node.try_get_script_mut::<ClipPlayer>()
            .into_iter()
            .for_each(|clips| clips.set_still(true));
        node.try_get_script_mut::<Springs>()
            .into_iter()
            .for_each(|springs| springs.set_still(true));
        node.try_get_script_mut()
            .into_iter()
            .for_each(EquipmentManager::set_still);
        node.try_get_script_mut()
            .into_iter()
            .for_each(DroppedItem::set_still);
        node.try_get_script_mut()
            .into_iter()
            .for_each(CrowdBudget::set_still);
        if let Some(player) = node.cast_mut::<AnimationPlayer>() {
            player.set_auto_apply(false);
        } else if node.cast::<AnimationBlendingStateMachine>().is_some() {
            node.set_enabled(false);
        }
    }
    stage.set_scene(scene);
}

/// One tick. Returns whether every character has on what it should, and has its clips.
pub fn step(stage: &mut Stage) -> bool {
    quietly(|| stage.step(TICK));
    stage
        .graph()
        .linear_iter()
        .filter(|node| node.is_globally_enabled())
        .all(|node| {
            node.try_get_script().is_none_or(EquipmentManager::is_ready)
                && node.try_get_script().is_none_or(DroppedItem::is_ready)
                && node.try_get_script().is_none_or(ClipPlayer::is_ready)
                && node.try_get_script().is_none_or(SharedSkeleton::is_ready)
                && node.try_get_script().is_none_or(Locomotion::is_ready)
        })
}

/// Each problem, and the node whose script has it.
pub fn problems(stage: &Stage) -> Vec<(Handle<Node>, Problem)> {
    let of_node = |(node, _)| {
        scripts::problems(stage.graph(), node)
            .into_iter()
            .map(move |problem| (node, problem))
    };
    stage.graph().pair_iter().flat_map(of_node).collect()
}
