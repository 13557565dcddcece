//! The recursive search for a character's bones in a scene.

use super::{BoneAttachment, HumanoidMap, Rig, SharedSkeleton, origin};
use crate::{
    math::{self, Mat4, Vec3},
    problem::{Problem, ProblemKind},
};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashSet,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use std::sync::Arc;

/// Every node that we generate has a tag that starts with this.
pub(super) const GENERATED: &str = "dollworks:";

/// A [`Rig`], and the nodes in one graph that its bones stand for.
#[derive(Clone)]
#[non_exhaustive]
pub struct Skeleton {
    pub rig: Arc<Rig>,
    /// In the order of `rig.bones`. The first is the model's root.
    pub nodes: Vec<Handle<Node>>,
}

impl Skeleton {
    /// The skeleton of the body at or under `host`, whatever else it wears or carries.
    pub fn of_host(graph: &Graph, host: Handle<Node>) -> Result<Self, Problem> {
        Self::of_host_without(graph, host, Handle::NONE)
    }

    /// A running script is out of its node for the moment, so it must name that node as `guest`.
    pub(super) fn of_host_without(
        graph: &Graph,
        host: Handle<Node>,
        guest: Handle<Node>,
    ) -> Result<Self, Problem> {
        let Ok(host_node) = graph.try_get_node(host) else {
            return Err(Problem::new(
                ProblemKind::BadSetting,
                "the host",
                "its node no longer exists. Choose another.",
            ));
        };
        let near = walk(graph, host, |node| node == guest || is_guest(&graph[node]));
        let roles = near.iter().find_map(|&node| graph[node].try_get_script::<HumanoidMap>());

        // Other skinned models may be parked under the host. The body is the least nested, then the
        // one with the most bones.
        let mut armatures: Vec<_> = near.iter().filter_map(|&node| armature(graph, node, host)).collect();
        armatures.sort_by_cached_key(|(top, bones)| {
            (math::ancestors(graph, *top).count(), usize::MAX - bones.len())
        });
        let (mut root, mut foreign) = (host, FxHashSet::default());
        if let Some((top, bones)) = armatures.first() {
            let above = math::ancestors(graph, *top).take_while(|&node| node != host);
            root = above.into_iter().find(|&node| origin::is_model_root(&graph[node])).unwrap_or(host);
            let ours: FxHashSet<_> = bones.iter().flat_map(|&bone| math::ancestors(graph, bone)).collect();
            let file = |node| math::ancestors(graph, node).find(|&node| origin::is_model_root(&graph[node]));
            let others = armatures
                .iter()
                .map(|&(top, _)| file(top).filter(|file| !ours.contains(file)).unwrap_or(top));
            foreign.extend(others.filter(|top| !ours.contains(top)));
        }

        let nodes =
            walk(graph, root, |node| node == guest || foreign.contains(&node) || is_guest(&graph[node]));
        let rig = Rig::read(graph, &nodes, roles.map_or(&[], |map| &map.roles));
        let rig = rig.map_err(|message| Problem::new(ProblemKind::BadSetting, host_node.name(), message))?;
        if rig.joints().next().is_none() {
            let message = "it has no bones. Choose a node that has a rigged model at or under it.";
            return Err(Problem::new(ProblemKind::NoSkeleton, host_node.name(), message));
        }
        Ok(Self { rig, nodes })
    }

    /// The host that a script on `guest` means: the one it names, or else its nearest rigged ancestor.
    pub(super) fn for_guest(
        graph: &Graph,
        guest: Handle<Node>,
        named: Handle<Node>,
    ) -> Result<Self, Problem> {
        let refuse = |message| Err(Problem::new(ProblemKind::BadSetting, graph[guest].name(), message));
        if named.is_some() {
            if !graph.is_valid_handle(named) {
                return refuse("its Host no longer exists. Choose another in the Inspector.");
            }
            if math::ancestors(graph, named).any(|node| node == guest) {
                return refuse("its Host is itself, or inside it. Set Host to the character.");
            }
            return Self::of_host_without(graph, named, guest);
        }
        let has_body = |&node: &Handle<Node>| {
            let near = walk(graph, node, |node| node == guest || is_guest(&graph[node]));
            near.iter().any(|&mesh| armature(graph, mesh, node).is_some())
        };
        let above = || math::ancestors(graph, guest).skip(1).take_while(|&node| node != graph.get_root());
        let Some(body) = above().find(has_body) else {
            return refuse("it has no Host. Set Host in the Inspector, or put it under the character.");
        };
        // From the model's root, or from the character above it if that is what sets the roles.
        let model = math::ancestors(graph, body)
            .find(|&node| node != graph.get_root() && origin::is_model_root(&graph[node]));
        let model = model.unwrap_or(body);
        let mapped =
            math::ancestors(graph, model).take(2).find(|&node| graph[node].has_script::<HumanoidMap>());
        Self::of_host_without(graph, mapped.unwrap_or(model), guest)
    }

    /// Everything at and under `root`, as one part.
    pub(super) fn of_part(graph: &Graph, root: Handle<Node>) -> Result<Self, String> {
        let nodes = walk(graph, root, |node| graph[node].tag().starts_with(GENERATED));
        Ok(Self { rig: Rig::read(graph, &nodes, &[])?, nodes })
    }

    pub fn root(&self) -> Handle<Node> {
        self.nodes[0]
    }

    /// The model file that the body came from.
    pub fn model(&self, graph: &Graph) -> Option<ModelResource> {
        origin::with(graph.try_get_node(self.root()).ok()?, |model, _, _| model.clone())
    }

    /// False once a node has been removed from the scene.
    pub fn is_intact(&self, graph: &Graph) -> bool {
        self.nodes.iter().all(|&node| graph.is_valid_handle(node))
    }

    /// Each bone's world transform as of now, which is a tick ahead of `global_transform`.
    pub fn world_pose(&self, graph: &Graph) -> Vec<Mat4> {
        let mut pose: Vec<Mat4> = Vec::with_capacity(self.nodes.len());
        for (bone, &node) in self.rig.bones.iter().zip(&self.nodes) {
            pose.push(match (bone.parent, graph.try_get_node(node)) {
                (Some(parent), Ok(node)) => pose[parent] * node.local_transform().matrix(),
                _ => math::world_transform(graph, node),
            });
        }
        pose
    }

    /// Moves and turns each bone for which `wanted` gives a world transform. The rest are carried along.
    pub(crate) fn set_world_pose(&self, graph: &mut Graph, wanted: impl Fn(usize) -> Option<Mat4>) {
        let mut pose = Vec::with_capacity(self.nodes.len());
        pose.push(math::world_transform(graph, self.root()));
        for (index, (bone, &node)) in self.rig.bones.iter().zip(&self.nodes).enumerate().skip(1) {
            let parent: Mat4 = pose[bone.parent.unwrap_or(0)];
            let Ok(node) = graph.try_get_node_mut(node) else {
                pose.push(parent);
                continue;
            };
            if let Some(world) = wanted(index) {
                math::set_local(node, &(math::inverse(&parent) * world));
            }
            pose.push(parent * node.local_transform().matrix());
        }
    }

    /// The centre and radius of a sphere that holds the dressed body, however its limbs move.
    pub(crate) fn world_reach(&self, graph: &Graph) -> (Vec3, f32) {
        const ROOM_FOR_CLOTHES: f32 = 1.2;
        let (centre, reach) = self.rig.reach();
        let world = math::world_transform(graph, self.nodes[centre]);
        let scale = math::scale(&world) / math::scale(&self.rig.bones[centre].bind);
        (math::position(&world), reach * scale * ROOM_FOR_CLOTHES)
    }
}

/// A part, an attachment, or a node that we generated: under the character, but not its own.
pub(super) fn is_guest(node: &Node) -> bool {
    node.tag().starts_with(GENERATED)
        || node.has_script::<SharedSkeleton>()
        || node.has_script::<BoneAttachment>()
}

/// `character` and what is under it, guests aside.
pub(crate) fn own_nodes(graph: &Graph, character: Handle<Node>) -> Vec<Handle<Node>> {
    walk(graph, character, |node| is_guest(&graph[node]))
}

/// Parents come before their children. A skipped node takes its subtree with it.
pub(super) fn walk(
    graph: &Graph,
    root: Handle<Node>,
    skip: impl Fn(Handle<Node>) -> bool,
) -> Vec<Handle<Node>> {
    let (mut found, mut stack) = (Vec::new(), vec![root]);
    while let Some(node) = stack.pop() {
        found.push(node);
        stack.extend(graph[node].children().iter().rev().filter(|&&child| !skip(child)));
    }
    found
}

/// For a skinned mesh: the lowest node that holds both it and its bones, if under `host`; and the bones.
fn armature(
    graph: &Graph,
    mesh: Handle<Node>,
    host: Handle<Node>,
) -> Option<(Handle<Node>, &[Handle<Node>])> {
    let surfaces = graph[mesh].cast::<Mesh>()?.surfaces();
    let bones = surfaces.iter().map(|surface| surface.bones()).max_by_key(|bones| bones.len())?;
    let first = *bones.first()?;
    let holds = |node, bone| math::ancestors(graph, bone).any(|above| above == node);
    let top = math::ancestors(graph, mesh).find(|&node| holds(node, first))?;
    holds(host, top).then_some((top, bones))
}
