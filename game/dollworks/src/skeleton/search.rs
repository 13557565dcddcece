//! The recursive search for a character's bones in a scene.

use super::{
    nodes::{is_attached, is_generated, walk},
    origin, read,
};
use crate::pose::clips;
use crate::{
    crowd::{
        lod::BodySphere,
        packed::{self, Packed},
    },
    math::{self, Mat4, Vec3},
    problem::{Problem, ProblemKind, listed},
};
use dollworks_core::{
    rig::{Rig, RoleBone},
    simd,
    tailor::BodyShape,
};
use fyrox::{
    core::{log::Log, pool::Handle, variable::InheritableVariable},
    fxhash::FxHashSet,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use std::sync::Arc;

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
    fn of_host_without(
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
        let near = walk(graph, host, |node| {
            node == guest || is_attached(&graph[node])
        });
        let roles = near.iter().find_map(|&node| roles_set_on(&graph[node]));

        // Other skinned models may be parked under the host. The body is the least nested, then the
        // one with the most bones.
        let mut armatures: Vec<_> = near
            .iter()
            .filter_map(|&node| armature(graph, node, host))
            .collect();
        armatures.sort_by_cached_key(|(top, bones)| {
            (
                math::ancestors(graph, *top).count(),
                usize::MAX - bones.len(),
            )
        });
        let (mut root, mut foreign, mut rivals) = (host, FxHashSet::default(), Vec::new());
        if let Some((top, bones)) = armatures.first() {
            let mut above = math::ancestors(graph, *top).take_while(|&node| node != host);
            root = above
                .find(|&node| origin::is_model_root(&graph[node]))
                .unwrap_or(host);
            let ours: FxHashSet<_> = bones
                .iter()
                .flat_map(|&bone| math::ancestors(graph, bone))
                .collect();
            let others = armatures.iter().map(|&(top, _)| {
                model_root(graph, top)
                    .filter(|root| !ours.contains(root))
                    .unwrap_or(top)
            });
            foreign.extend(others.filter(|top| !ours.contains(top)));
            rivals = rigs_beside(graph, *top, bones, &armatures);
            foreign.extend(rivals.iter().skip(1));
        }

        let nodes = walk(graph, root, |node| {
            node == guest || foreign.contains(&node) || is_attached(&graph[node])
        });
        let rig = read::read_rig(graph, &nodes, Some(roles.unwrap_or_default()));
        let rig = rig
            .map_err(|message| Problem::new(ProblemKind::BadSetting, host_node.name(), message))?;
        if rig.joints().next().is_none() {
            let message = match near
                .iter()
                .any(|&node| packed::under(graph, node).is_some())
            {
                true => {
                    "it is packed, so its bones are not in the scene. Call crowd::unpack first."
                }
                false => "it has no bones. Choose a node that has a rigged model at or under it.",
            };
            return Err(Problem::new(
                ProblemKind::NoSkeleton,
                host_node.name(),
                message,
            ));
        }
        if let [used, others @ ..] = &rivals[..]
            && !others.is_empty()
        {
            rig.reported.call_once(|| {
                let (count, others) = (rivals.len(), listed(others.iter().map(|&other| format!("\"{}\"", graph[other].name()))));
                Log::warn(format!(
                    "{}: it holds {count} rigs. \"{}\" is used, and not {others}. To use another, export it alone.",
                    graph[root].name(),
                    graph[*used].name(),
                ))
            });
        }
        Ok(Self { rig, nodes })
    }

    /// The host that a script on `guest` means: the one it names, or else its nearest rigged ancestor.
    pub(crate) fn for_attached(
        graph: &Graph,
        guest: Handle<Node>,
        named: Handle<Node>,
    ) -> Result<Self, Problem> {
        let refuse = |message| {
            Err(Problem::new(
                ProblemKind::BadSetting,
                graph[guest].name(),
                message,
            ))
        };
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
            let near = walk(graph, node, |node| {
                node == guest || is_attached(&graph[node])
            });
            near.iter()
                .any(|&mesh| armature(graph, mesh, node).is_some())
        };
        let above = || {
            math::ancestors(graph, guest)
                .skip(1)
                .take_while(|&node| node != graph.get_root())
        };
        let Some(body) = above().find(has_body) else {
            return refuse(
                "it has no Host. Set Host in the Inspector, or put it under the character.",
            );
        };
        // From the model's root, or from the character above it if that is what sets the roles.
        let model = math::ancestors(graph, body)
            .find(|&node| node != graph.get_root() && origin::is_model_root(&graph[node]));
        let model = model.unwrap_or(body);
        let mapped = math::ancestors(graph, model)
            .take(2)
            .find(|&node| roles_set_on(&graph[node]).is_some());
        Self::of_host_without(graph, mapped.unwrap_or(model), guest)
    }

    /// Everything at and under `root`, as one part.
    pub(crate) fn of_part(graph: &Graph, root: Handle<Node>) -> Result<Self, String> {
        let nodes = walk(graph, root, |node| is_generated(&graph[node]));
        Ok(Self {
            rig: read::read_rig(graph, &nodes, None)?,
            nodes,
        })
    }

    /// The skeleton that clips play on: that of [`Self::of_host`], or else all the nodes of a model
    /// with no bones, such as a door.
    pub(crate) fn of_animated(graph: &Graph, node: Handle<Node>) -> Result<Self, Problem> {
        Self::of_host(graph, node).or_else(|problem| {
            let has_clips = problem.kind == ProblemKind::NoSkeleton
                && clips::find_player(graph, node).is_some();
            if !has_clips || !packed::roots(graph, node).is_empty() {
                return Err(problem);
            }
            let nodes = walk(graph, node, |node| is_attached(&graph[node]));
            let rig = read::read_rig(graph, &nodes, None).map_err(|_| problem)?;
            Ok(Self { rig, nodes })
        })
    }

    /// The body shape that a script at or above the model provides as a component.
    pub(crate) fn body_shape<'a>(&self, graph: &'a Graph) -> Option<&'a BodyShape> {
        let provided = |node: Handle<Node>| {
            graph[node].try_get_script_component::<InheritableVariable<BodyShape>>()
        };
        math::ancestors(graph, self.root())
            .find_map(provided)
            .map(|shape| &**shape)
    }

    /// The model's root node.
    pub fn root(&self) -> Handle<Node> {
        self.nodes[0]
    }

    /// The model file that the body came from.
    pub fn model(&self, graph: &Graph) -> Option<ModelResource> {
        origin::with(graph.try_get_node(self.root()).ok()?, |model, _, _| {
            model.clone()
        })
    }

    /// False once a node has been removed from the scene.
    pub fn is_intact(&self, graph: &Graph) -> bool {
        self.nodes.iter().all(|&node| graph.is_valid_handle(node))
    }

    /// The node of the hips, or of the like.
    pub(crate) fn middle(&self) -> Handle<Node> {
        self.nodes[self.rig.reach().0]
    }

    /// What holds its nodes while they are out of the scene.
    pub(crate) fn packed<'a>(&self, graph: &'a Graph) -> Option<&'a Packed> {
        (!graph.is_valid_handle(self.middle()))
            .then(|| packed::under(graph, self.root()))?
            .filter(|own| own.drawing.bones().len() == self.nodes.len())
    }

    /// Whether it still has all of its nodes, in the scene or packed.
    pub(crate) fn is_whole(&self, graph: &Graph) -> bool {
        self.packed(graph).is_some() || self.is_intact(graph)
    }

    /// Does nothing to a body that carries anything which must stay in the scene.
    pub(crate) fn pack(&self, graph: &mut Graph) {
        if self.is_intact(graph) {
            let needed = self
                .rig
                .joints()
                .chain(self.rig.meshes())
                .filter(|&bone| bone != 0);
            packed::pack(
                graph,
                &self.nodes,
                needed.map(|bone| self.nodes[bone]).chain([self.middle()]),
            );
        }
    }

    pub(crate) fn body(&self) -> BodySphere {
        let (centre, radius) = self.rig.reach();
        BodySphere {
            root: self.root(),
            centre: self.rig.bind_position(centre),
            radius,
        }
    }

    /// Each bone's world transform as of now, which is a tick ahead of `global_transform`.
    pub fn world_pose(&self, graph: &Graph) -> Vec<Mat4> {
        if let Some(packed) = self.packed(graph) {
            let root = math::world_transform(graph, self.root());
            return packed
                .drawing
                .bones()
                .iter()
                .map(|&bone| root * simd::matrix(bone))
                .collect();
        }
        let mut pose: Vec<Mat4> = Vec::with_capacity(self.nodes.len());
        for (bone, &node) in self.rig.bones.iter().zip(&self.nodes) {
            pose.push(match (bone.parent, graph.try_get_node(node)) {
                (Some(parent), Ok(node)) => pose[parent] * node.local_transform().matrix(),
                _ => math::world_transform(graph, node),
            });
        }
        pose
    }

    /// The centre and radius of a sphere that holds the dressed body, however its limbs move.
    pub(crate) fn world_reach(&self, graph: &Graph) -> (Vec3, f32) {
        const ROOM_FOR_CLOTHES: f32 = 1.2;
        let (centre, reach) = self.rig.reach();
        let world = match self.packed(graph) {
            Some(packed) => {
                math::world_transform(graph, self.root())
                    * simd::matrix(packed.drawing.bones()[centre])
            }
            None => math::world_transform(graph, self.middle()),
        };
        let scale = math::scale(&world) / math::scale(&self.rig.bones[centre].bind);
        (math::position(&world), reach * scale * ROOM_FOR_CLOTHES)
    }
}

/// The roles that a script on the node sets by hand, and provides as a component.
fn roles_set_on(node: &Node) -> Option<&[RoleBone]> {
    node.try_get_script_component::<InheritableVariable<Vec<RoleBone>>>()
        .map(|roles| roles.as_slice())
}

/// The root of the model file or prefab that a node is in.
fn model_root(graph: &Graph, node: Handle<Node>) -> Option<Handle<Node>> {
    math::ancestors(graph, node).find(|&node| origin::is_model_root(&graph[node]))
}

/// The top node of the rig that has `bones`, and of each other rig in its file.
fn rigs_beside(
    graph: &Graph,
    top: Handle<Node>,
    bones: &[Handle<Node>],
    armatures: &[(Handle<Node>, &[Handle<Node>])],
) -> Vec<Handle<Node>> {
    /// With fewer, it may be a loose hand of the body itself.
    const MIN_BONES: usize = 8;
    let file = model_root(graph, top);
    // The highest node above a rig's first bone that holds none of the other's bones.
    let own_top = |own: &[Handle<Node>], other: &[Handle<Node>]| {
        let shared: FxHashSet<_> = other
            .iter()
            .flat_map(|&bone| math::ancestors(graph, bone))
            .collect();
        let highest = math::ancestors(graph, own[0])
            .take_while(|node| !shared.contains(node))
            .last()?;
        // A rig that hangs on one of the other's bones is a piece of it.
        (!math::ancestors(graph, highest).any(|node| other.contains(&node))).then_some(highest)
    };
    let mut tops = Vec::new();
    for &(other_top, other) in armatures
        .iter()
        .filter(|other| other.1.len() >= MIN_BONES && other.1 != bones)
    {
        let Some(pair) = own_top(bones, other)
            .zip(own_top(other, bones))
            .filter(|_| file.is_some() && model_root(graph, other_top) == file)
        else {
            continue;
        };
        tops.extend(tops.is_empty().then_some(pair.0));
        tops.extend(Some(pair.1).filter(|top| !tops.contains(top)));
    }
    tops
}

/// For a skinned mesh: the lowest node that holds both it and its bones, if under `host`; and the bones.
fn armature(
    graph: &Graph,
    mesh: Handle<Node>,
    host: Handle<Node>,
) -> Option<(Handle<Node>, &[Handle<Node>])> {
    let surfaces = graph[mesh].cast::<Mesh>()?.surfaces();
    let bones = surfaces
        .iter()
        .map(|surface| surface.bones())
        .max_by_key(|bones| bones.len())?;
    let first = *bones.first()?;
    let holds = |node, bone| math::ancestors(graph, bone).any(|above| above == node);
    let top = math::ancestors(graph, mesh).find(|&node| holds(node, first))?;
    holds(host, top).then_some((top, bones))
}
