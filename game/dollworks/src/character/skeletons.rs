//! Gives the scripts that pose a character the same skeleton.
//!
//! A skeleton lists every node of its model, and a pose knows a bone by its index in that list. Each
//! script searches for the skeleton when it starts. If a node was added to the model between two
//! searches, their lists would differ, and one script could not build on the pose of the other.

use super::bones;
use crate::{problem::Problem, skeleton::Skeleton};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// The first skeleton that was found for each model of a scene, by the model's root.
#[derive(Default)]
pub(crate) struct SceneSkeletons {
    by_root: FxHashMap<Handle<Node>, Skeleton>,
    /// The number of entries at which those of removed models are next dropped.
    prune_at: usize,
}

impl SceneSkeletons {
    /// The root of each model whose skeleton has been found. Some may be gone.
    pub fn roots(&self) -> impl Iterator<Item = Handle<Node>> {
        self.by_root.keys().copied()
    }

    /// Finds the skeleton of the body at or under `character`. A packed body is unpacked first.
    pub fn find(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
    ) -> Result<Skeleton, Problem> {
        bones::open_all(graph, character);
        let found = Skeleton::of_host(graph, character)?;
        Ok(self.agree_on(graph, found))
    }

    /// Returns the skeleton that scripts already use for the same model as `found`. If there is
    /// none, or it has lost a node, `found` takes its place.
    pub fn agree_on(&mut self, graph: &Graph, found: Skeleton) -> Skeleton {
        if let Some(known) = self.by_root.get(&found.root())
            && known.nodes != found.nodes
            && known.is_intact(graph)
        {
            return known.clone();
        }

        // Waiting until the map has doubled keeps the cost of pruning constant for each entry.
        if self.by_root.len() >= self.prune_at {
            self.by_root.retain(|&root, _| graph.is_valid_handle(root));
            self.prune_at = 2 * self.by_root.len() + 1;
        }
        self.by_root.insert(found.root(), found.clone());
        found
    }
}
