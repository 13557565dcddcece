//! Asks the engine's animation players and state machines what they have written.
//!
//! A bone that we wrote in the last tick still holds our value, unless one of them has replaced it. Each
//! keeps the pose that it last applied, which lists exactly those values.

use super::buffer::LocalPose;
use crate::rig::nodes::{is_guest, walk};
use fyrox::{
    core::pool::Handle,
    generic_animation::value::ValueBinding,
    graph::SceneGraph,
    scene::{
        animation::{
            Animation, AnimationPlayer, AnimationPose, absm::AnimationBlendingStateMachine as Machine,
        },
        graph::Graph,
        node::Node,
    },
};

enum Animator {
    Clip(Handle<AnimationPlayer>, Handle<Animation>),
    Machine(Handle<Machine>),
}

#[derive(Default)]
pub(super) struct Animators {
    running: Vec<Animator>,
    /// State machines that are not under the character. That takes a search of the scene, so it is done once.
    elsewhere: Option<Vec<Handle<Machine>>>,
}

impl Animators {
    /// Notes which will run in the engine's next update. A script may choose other clips before we ask.
    pub fn find(&mut self, graph: &Graph, character: Handle<Node>) {
        self.running.clear();
        let mut driven = Vec::new();
        for node in walk(graph, character, |node| is_guest(&graph[node]) || !graph[node].is_enabled()) {
            if graph[node].cast::<Machine>().is_some() {
                self.running.push(Animator::Machine(node.transmute()));
            }
            match graph[node].cast::<AnimationPlayer>() {
                Some(player) if player.is_auto_apply() => {
                    let clips = player.animations().pair_iter().filter(|(_, clip)| clip.is_enabled());
                    self.running.extend(clips.map(|(clip, _)| Animator::Clip(node.transmute(), clip)));
                }
                Some(_) => driven.push(node.transmute()),
                None => {}
            }
        }
        if self.running.is_empty() && !driven.is_empty() {
            let machines = self.elsewhere.get_or_insert_with(|| machines_of(graph, &driven));
            let is_on = |&machine: &Handle<Machine>| graph.try_get(machine).is_ok_and(|own| own.is_enabled());
            self.running.extend(machines.iter().copied().filter(is_on).map(Animator::Machine));
        }
    }

    /// `before`, with each value that an animator has written to `node` taken from `now`.
    pub fn update(&self, graph: &Graph, node: Handle<Node>, before: LocalPose, now: LocalPose) -> LocalPose {
        let poses = self.running.iter().filter_map(|animator| animator.last_pose(graph)?.poses().get(&node));
        poses.flat_map(|pose| &pose.values.values).fold(before, |local, value| match value.binding {
            ValueBinding::Position => LocalPose { position: now.position, ..local },
            ValueBinding::Rotation => LocalPose { rotation: now.rotation, ..local },
            ValueBinding::Scale => LocalPose { scale: now.scale, ..local },
            ValueBinding::Property { .. } => local,
        })
    }
}

impl Animator {
    fn last_pose<'a>(&self, graph: &'a Graph) -> Option<&'a AnimationPose> {
        Some(match *self {
            Self::Clip(player, clip) => graph.try_get(player).ok()?.animations().try_get(clip).ok()?.pose(),
            Self::Machine(machine) => graph.try_get(machine).ok()?.machine().pose(),
        })
    }
}

fn machines_of(graph: &Graph, players: &[Handle<AnimationPlayer>]) -> Vec<Handle<Machine>> {
    let drives =
        |node: &Node| node.cast::<Machine>().is_some_and(|own| players.contains(&own.animation_player()));
    graph.pair_iter().filter(|(_, node)| drives(node)).map(|(handle, _)| handle.transmute()).collect()
}
