//! A rehearsal runs the Dollworks scripts, and no others, on a copy of a scene.
//!
//! The editor runs no scripts. Its previews and the `check` command both rehearse instead, so what
//! they show and report is what the game will do, and the scene itself is never touched.
//!
//! It runs on a stage, which is a second engine that is stepped by hand.

use crate::stage::{Stage, TICK, quietly};
use dollworks::tooling;
use dollworks::{
    crowd::CrowdBudget,
    equipment::{DroppedItem, EquipmentManager},
    locomotion::Locomotion,
    problem::Problem,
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

/// An empty script that replaces one that must not run. Removing a script would run its
/// `on_deinit`.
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
        for script in node.scripts_mut() {
            if !tooling::is_previewed(script) {
                *script = Script::new(StandIn {});
            }
        }
        hold_still(node);
    }
    stage.set_scene(scene);
}

/// Stops a node's scripts and animation from moving anything by themselves.
fn hold_still(node: &mut Node) {
    if let Some(clip_player) = node.try_get_script_mut::<ClipPlayer>() {
        clip_player.set_still(true);
    }
    if let Some(springs) = node.try_get_script_mut::<Springs>() {
        springs.set_still(true);
    }
    if let Some(manager) = node.try_get_script_mut::<EquipmentManager>() {
        manager.set_still();
    }
    if let Some(item) = node.try_get_script_mut::<DroppedItem>() {
        item.set_still();
    }
    if let Some(budget) = node.try_get_script_mut::<CrowdBudget>() {
        budget.set_still();
    }

    if let Some(player) = node.cast_mut::<AnimationPlayer>() {
        player.set_auto_apply(false);
    } else if node.cast::<AnimationBlendingStateMachine>().is_some() {
        node.set_enabled(false);
    }
}

/// Runs one tick. Returns whether every enabled character now wears its items and has its clips.
pub fn step(stage: &mut Stage) -> bool {
    // `quietly` switches the log off, since the tools list the problems themselves.
    quietly(|| stage.step(TICK));
    stage
        .graph()
        .linear_iter()
        .filter(|node| node.is_globally_enabled())
        .all(scripts_are_ready)
}

fn scripts_are_ready(node: &Node) -> bool {
    node.try_get_script().is_none_or(EquipmentManager::is_ready)
        && node.try_get_script().is_none_or(DroppedItem::is_ready)
        && node.try_get_script().is_none_or(ClipPlayer::is_ready)
        && node.try_get_script().is_none_or(SharedSkeleton::is_ready)
        && node.try_get_script().is_none_or(Locomotion::is_ready)
}

/// Every problem that the scripts on the stage report, each with the node of its script.
pub fn problems(stage: &Stage) -> Vec<(Handle<Node>, Problem)> {
    let graph = stage.graph();
    let mut problems = Vec::new();
    for (node, _) in graph.pair_iter() {
        for problem in tooling::problems(graph, node) {
            problems.push((node, problem));
        }
    }
    problems
}
