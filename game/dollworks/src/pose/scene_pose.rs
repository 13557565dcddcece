//! Reads a skeleton's source pose from its nodes, and writes the pipeline's result to them.
//!
//! The nodes hold the last result, and not the source pose. So each bone that a stage has changed is
//! remembered with its source. That is why an edit never adds up over ticks on a bone that no clip moves.

use super::transforms;
use crate::{math, skeleton::Skeleton};
use dollworks_core::animation::{LocalPose, Pivots, Pose};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// A bone whose node holds a stage's result, and where it was before any stage.
#[derive(Clone, Copy, Debug, Default, Visit)]
pub(super) struct DisplacedBone {
    bone: u32,
    source: LocalPose,
    /// What its node was given. `None` after a load, when whatever the node has counts as ours.
    #[visit(skip)]
    written: Option<LocalPose>,
}

impl DisplacedBone {
    /// The source pose of a bone whose node now has `current`. A part that differs from what we
    /// wrote is from the engine's animation or from the game, and is the new source.
    fn source_under(&self, current: LocalPose) -> LocalPose {
        let written = self.written.unwrap_or(current);
        let mut source = current;
        if current.position == written.position {
            source.position = self.source.position;
        }
        if current.rotation == written.rotation {
            source.rotation = self.source.rotation;
        }
        if current.scale == written.scale {
            source.scale = self.source.scale;
        }
        source
    }
}

/// The link between a skeleton's nodes and its [`Pose`].
pub(super) struct ScenePose {
    skeleton: Skeleton,
    pivots: Vec<(usize, Pivots)>,
    pub displaced: Vec<DisplacedBone>,
}

/// A source pose that has just been read.
pub(super) struct SourcePose {
    pub pose: Pose,
    /// False if the nodes are sure to be as the last write has left them.
    pub has_other_writer: bool,
}

impl ScenePose {
    /// `displaced` is from a saved or copied character. The skeleton's nodes must be in the graph.
    pub fn new(graph: &Graph, skeleton: Skeleton, mut displaced: Vec<DisplacedBone>) -> Self {
        displaced.retain(|displaced| (displaced.bone as usize) < skeleton.nodes.len());
        let pivots_of = |(bone, &node): (usize, &Handle<Node>)| {
            Some((
                bone,
                transforms::pivots(graph.try_get_node(node).ok()?.local_transform())?,
            ))
        };
        let pivots = skeleton
            .nodes
            .iter()
            .enumerate()
            .filter_map(pivots_of)
            .collect();
        Self {
            skeleton,
            pivots,
            displaced,
        }
    }

    /// Goes on with other nodes for the same body, as when one has been added or removed.
    pub fn with_skeleton(&self, graph: &Graph, skeleton: &Skeleton) -> Self {
        let renumbered = |displaced: &DisplacedBone| {
            let node = self.skeleton.nodes[displaced.bone as usize];
            let bone = skeleton.nodes.iter().position(|&other| other == node)?;
            Some(DisplacedBone {
                bone: bone as u32,
                ..*displaced
            })
        };
        Self::new(
            graph,
            skeleton.clone(),
            self.displaced.iter().filter_map(renumbered).collect(),
        )
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// A pose of these bones, at the place that the model's root has now.
    pub fn pose_of(&self, graph: &Graph, locals: Vec<LocalPose>) -> Pose {
        let root = math::world_transform(graph, self.skeleton.root());
        Pose::new(self.skeleton.rig.clone(), root, locals).with_pivots(self.pivots.clone())
    }

    /// Reads the source pose. With `wanted`, it may leave out the bones for which that is false,
    /// since most of a read is the wait for each node's memory.
    pub fn read(&self, graph: &Graph, wanted: Option<&[bool]>) -> SourcePose {
        let wanted = wanted.filter(|wanted| {
            self.displaced
                .iter()
                .all(|displaced| wanted[displaced.bone as usize])
        });
        let mut locals = self.read_nodes(graph, |bone| wanted.is_none_or(|wanted| wanted[bone]));

        let mut has_other_writer = self.displaced.is_empty();
        for displaced in &self.displaced {
            let local = &mut locals[displaced.bone as usize];
            if displaced.written == Some(*local) {
                *local = displaced.source;
            } else {
                *local = displaced.source_under(*local);
                has_other_writer = true;
            }
        }
        SourcePose {
            pose: self.pose_of(graph, locals),
            has_other_writer,
        }
    }

    /// Gives the nodes the `result` of the stages, which started from `source`.
    pub fn write(&mut self, graph: &mut Graph, source: &[LocalPose], result: &Pose) {
        let mut needs_write = vec![false; source.len()];
        for displaced in self.displaced.drain(..) {
            needs_write[displaced.bone as usize] = true;
        }
        // Bone 0 is the model's root, which is the game's to move.
        for (bone, (&source, local)) in source.iter().zip(result.locals()).enumerate().skip(1) {
            let is_displaced = *local != source;
            if is_displaced {
                self.displaced.push(DisplacedBone {
                    bone: bone as u32,
                    source,
                    written: Some(*local),
                });
            }
            if (is_displaced || needs_write[bone])
                && let Ok(node) = graph.try_get_node_mut(self.skeleton.nodes[bone])
            {
                transforms::write(local, node);
            }
        }
    }

    /// Replaces the source pose of one bone. Its node gets that at the next write.
    pub fn set_source(&mut self, bone: usize, source: LocalPose) {
        self.displaced
            .retain(|displaced| displaced.bone as usize != bone);
        self.displaced.push(DisplacedBone {
            bone: bone as u32,
            source,
            written: None,
        });
    }

    /// Makes what the nodes hold the source pose. Returns the source pose before that.
    pub fn bake(&mut self, graph: &Graph) -> Vec<LocalPose> {
        let mut locals = self.read_nodes(graph, |_| true);
        for displaced in self.displaced.drain(..) {
            locals[displaced.bone as usize] = displaced.source;
        }
        locals
    }

    /// A node that is gone, or not wanted, stays at its parent.
    fn read_nodes(&self, graph: &Graph, is_wanted: impl Fn(usize) -> bool) -> Vec<LocalPose> {
        let nodes = self.skeleton.nodes.iter().copied().enumerate();
        transforms::prefetch(
            graph,
            nodes
                .clone()
                .filter(|&(bone, _)| is_wanted(bone))
                .map(|(_, node)| node),
        );
        let read = |(bone, node): (usize, Handle<Node>)| {
            if is_wanted(bone)
                && let Ok(node) = graph.try_get_node(node)
            {
                transforms::local_pose(node.local_transform())
            } else {
                LocalPose::identity()
            }
        };
        nodes.map(read).collect()
    }
}
