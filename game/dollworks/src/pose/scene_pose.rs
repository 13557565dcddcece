//! Reads a skeleton's source pose from its nodes, and writes the pipeline's result to them.
//!
//! The source pose is what the engine's animation or the game has put on the bones, before any
//! stage of the pose pipeline. The nodes hold the last result instead. So each bone that a stage
//! has changed is remembered with its source. That is why an edit never adds up over ticks on a
//! bone that no clip moves.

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
pub(crate) struct DisplacedBone {
    /// The bone's index in the skeleton.
    bone: u32,
    /// Its pose before any stage.
    source: LocalPose,
    /// The pose that was written to its node. With `None`, as after a load, whatever the node has
    /// counts as the pipeline's result.
    #[visit(skip)]
    written: Option<LocalPose>,
}

impl DisplacedBone {
    /// The source pose of a bone whose node now has `current`. A position, rotation or scale that
    /// differs from what the pipeline wrote is from the engine's animation or from the game, and is
    /// the new source.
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
pub(crate) struct ScenePose {
    skeleton: Skeleton,
    /// The pivots and offsets of the bones that have any, each with the bone's index.
    pivots: Vec<(usize, Pivots)>,
    /// The bones whose nodes do not hold their source pose.
    pub displaced_bones: Vec<DisplacedBone>,
}

/// A source pose that has just been read.
pub(crate) struct SourcePose {
    /// The bones before any stage.
    pub pose: Pose,
    /// Whether something else may have written the bones. It is false only if the nodes are sure to
    /// be as the pipeline left them.
    pub has_other_writer: bool,
}

impl ScenePose {
    /// Links to a skeleton, whose nodes must be in the graph. `displaced` is empty, or is carried
    /// over from a saved or copied character or an earlier skeleton.
    pub fn new(graph: &Graph, skeleton: Skeleton, mut displaced: Vec<DisplacedBone>) -> Self {
        displaced.retain(|displaced| (displaced.bone as usize) < skeleton.nodes.len());
        let mut pivots = Vec::new();
        for (bone, &node) in skeleton.nodes.iter().enumerate() {
            if let Ok(node) = graph.try_get_node(node)
                && let Some(bone_pivots) = transforms::pivots(node.local_transform())
            {
                pivots.push((bone, bone_pivots));
            }
        }
        Self {
            skeleton,
            pivots,
            displaced_bones: displaced,
        }
    }

    /// Makes a link to a changed skeleton of the same body, as when a node has been added or
    /// removed. Displaced bones get their new indices.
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
            self.displaced_bones.iter().filter_map(renumbered).collect(),
        )
    }

    /// The skeleton whose nodes it reads and writes.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Makes a pose from these local poses, at the world transform that the model's root has now.
    pub fn pose_of(&self, graph: &Graph, locals: Vec<LocalPose>) -> Pose {
        let root = math::world_transform(graph, self.skeleton.root());
        Pose::new(self.skeleton.rig.clone(), root, locals).with_pivots(self.pivots.clone())
    }

    /// Reads the source pose. With `wanted`, it may leave out the bones for which that is false,
    /// since most of a read is the wait for each node's memory.
    pub fn read(&self, graph: &Graph, wanted: Option<&[bool]>) -> SourcePose {
        // Read all bones if a displaced one is not wanted, since its source pose must be put back.
        let wanted = wanted.filter(|wanted| {
            self.displaced_bones
                .iter()
                .all(|displaced| wanted[displaced.bone as usize])
        });
        let mut locals = self.read_nodes(graph, |bone| wanted.is_none_or(|wanted| wanted[bone]));

        // With no displaced bone there is nothing to compare, so assume another writer.
        let mut has_other_writer = self.displaced_bones.is_empty();
        for displaced in &self.displaced_bones {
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
        let mut was_displaced = vec![false; source.len()];
        for displaced in self.displaced_bones.drain(..) {
            was_displaced[displaced.bone as usize] = true;
        }
        // Bone 0 is the model's root, which is the game's to move.
        for (bone, (&source, local)) in source.iter().zip(result.locals()).enumerate().skip(1) {
            let is_displaced = *local != source;
            if is_displaced {
                self.displaced_bones.push(DisplacedBone {
                    bone: bone as u32,
                    source,
                    written: Some(*local),
                });
            }
            if (is_displaced || was_displaced[bone])
                && let Ok(node) = graph.try_get_node_mut(self.skeleton.nodes[bone])
            {
                transforms::write(local, node);
            }
        }
    }

    /// Replaces the source pose of one bone. Its node gets that at the next write.
    pub fn set_source(&mut self, bone: usize, source: LocalPose) {
        self.displaced_bones
            .retain(|displaced| displaced.bone as usize != bone);
        self.displaced_bones.push(DisplacedBone {
            bone: bone as u32,
            source,
            written: None,
        });
    }

    /// Makes what the nodes hold the source pose. Returns the source pose before that.
    pub fn bake_into_source_pose(&mut self, graph: &Graph) -> Vec<LocalPose> {
        let mut locals = self.read_nodes(graph, |_| true);
        for displaced in self.displaced_bones.drain(..) {
            locals[displaced.bone as usize] = displaced.source;
        }
        locals
    }

    /// Reads each node's local pose. A node that is gone, or not wanted, gets the identity.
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
