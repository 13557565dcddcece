//! A rehearsal runs the Dollworks scripts, and no others, on a copy of a scene.
//!
//! The editor runs no scripts. Its previews and the `check` command both rehearse instead, so what
//! they show and report is what the game will do, and the scene itself is never touched.
//!
//! It runs on a stage, which is a second engine that is stepped by hand.

use crate::stage::{Stage, TICK, quietly};
use dollworks::tooling;
use dollworks::{
    crowd::{Crowd, CrowdBudget},
    equipment::{DroppedItem, EquipmentManager},
    locomotion::Locomotion,
    problem::Problem,
    skeleton::{ClipPlayer, SharedSkeleton},
    springs::Springs,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        Scene,
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        node::Node,
    },
};

/// Puts the scene on the stage, with physics and animation at a standstill.
pub fn begin(stage: &mut Stage, mut scene: Scene) {
    *scene.graph.physics.enabled = false;
    *scene.graph.physics2d.enabled = false;

    for node in scene.graph.linear_iter_mut() {
        node.set_lifetime(None);
        tooling::silence_scripts(node, tooling::is_previewed);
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
    if let Some(crowd) = node.try_get_script_mut::<Crowd>() {
        crowd.set_still();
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
