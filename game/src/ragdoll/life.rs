//! What death takes from a character, kept so that it can be given back. It is saved with the scene.

use crate::{
    math::{self, Quat, Vec3},
    skeleton::{self, Skeleton},
    workarounds::bounds,
};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape},
        graph::Graph,
        mesh::Mesh,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

#[derive(Clone, Debug, Default, Visit)]
#[visit(optional)]
pub(super) struct Life {
    pub pose: Vec<NodePose>,
    switched_off: Vec<Handle<Node>>,
    held_bodies: Vec<HeldBody>,
}

/// A node's local transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit)]
pub(super) struct NodePose {
    pub node: Handle<Node>,
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[derive(Clone, Debug, Default, Visit)]
struct HeldBody {
    node: Handle<Node>,
    kind: RigidBodyType,
}

impl NodePose {
    pub fn of(graph: &Graph, node: Handle<Node>) -> Self {
        let transform = graph[node].local_transform();
        Self {
            node,
            position: **transform.position(),
            rotation: **transform.rotation(),
            scale: **transform.scale(),
        }
    }

    pub fn apply(&self, graph: &mut Graph) {
        // Setting an equal value would still cut its link to the prefab.
        if graph.is_valid_handle(self.node) && Self::of(graph, self.node) != *self {
            graph[self.node]
                .local_transform_mut()
                .set_position(self.position)
                .set_rotation(self.rotation)
                .set_scale(self.scale);
        }
    }
}

impl Life {
    /// Keeps the pose that is already held, if the character falls again before it has got up.
    pub fn take(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        skeleton: &Skeleton,
        also: &[Handle<Node>],
    ) {
        if self.pose.is_empty() {
            self.pose = skeleton.nodes[1..].iter().map(|&node| NodePose::of(graph, node)).collect();
        }
        let mut nodes: Vec<_> = skeleton::own_nodes(graph, character)
            .into_iter()
            .filter(|&node| skeleton::animates(&graph[node]))
            .collect();
        // Switching off a body would switch off the character under it, so it is held still instead.
        for node in own_bodies(graph, character) {
            nodes.extend(colliders(graph, node));
            let body = graph[node].as_rigid_body_mut();
            self.held_bodies.push(HeldBody { node, kind: body.set_body_type(RigidBodyType::Static) });
        }
        for node in nodes.into_iter().chain(also.iter().copied()) {
            if graph.try_get_node(node).is_ok_and(|node| node.is_enabled()) {
                graph[node].set_enabled(false);
                self.switched_off.push(node);
            }
        }
    }

    /// Switches on what [`Self::take`] switched off.
    pub fn resume(&mut self, graph: &mut Graph) {
        for node in self.switched_off.drain(..) {
            if let Ok(node) = graph.try_get_node_mut(node) {
                node.set_enabled(true);
            }
        }
        for HeldBody { node, kind } in self.held_bodies.drain(..) {
            if let Ok(body) = graph.try_get_mut_of_type::<RigidBody>(node) {
                body.set_body_type(kind);
                body.set_lin_vel(Vec3::zeros());
                body.set_ang_vel(Vec3::zeros());
            }
        }
    }

    pub fn restore_pose(&mut self, graph: &mut Graph, character: Handle<Node>) {
        for pose in self.pose.drain(..) {
            // The copy of a corpse remembers the original's bones.
            if math::ancestors(graph, pose.node).any(|node| node == character) {
                pose.apply(graph);
            }
        }
    }
}

/// Bodies at or under the character, and the capsule that it is a child of, if it is.
pub(super) fn own_bodies(graph: &Graph, character: Handle<Node>) -> Vec<Handle<Node>> {
    let mut nodes = skeleton::own_nodes(graph, character);
    nodes.extend(capsule_above(graph, character));
    nodes.retain(|&node| graph[node].cast::<RigidBody>().is_some());
    nodes
}

/// A lift or a boat that carries the character is a body too, but not a capsule.
pub(super) fn capsule_above(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    let parent = graph[character].parent();
    graph.try_get_of_type::<RigidBody>(parent).ok()?;
    let is_capsule =
        |node: Handle<Node>| matches!(graph[node].as_collider().shape(), ColliderShape::Capsule(_));
    colliders(graph, parent).into_iter().any(is_capsule).then_some(parent)
}

pub(super) fn colliders(graph: &Graph, body: Handle<Node>) -> Vec<Handle<Node>> {
    graph[body]
        .children()
        .iter()
        .copied()
        .filter(|&child| graph[child].cast::<Collider>().is_some())
        .collect()
}

/// Puts the bounds of the body's skin, if `with_body`, and of its clothes around where it lies now.
/// Returns how far the hips may move before this is needed again.
pub(super) fn refresh_bounds(graph: &mut Graph, skeleton: &Skeleton, with_body: bool) -> f32 {
    let (centre, radius) = skeleton.world_reach(graph);
    let worn = graph[skeleton.root()].children().iter().filter(|&&child| skeleton::is_worn(&graph[child]));
    let is_skinned = |node: &Node| {
        node.cast::<Mesh>()
            .is_some_and(|mesh| mesh.surfaces().iter().all(|surface| !surface.bones().is_empty()))
    };
    let nodes = worn.chain(skeleton.nodes[1..].iter().filter(|_| with_body));
    let meshes: Vec<_> =
        nodes.copied().filter(|&node| graph.try_get_node(node).is_ok_and(is_skinned)).collect();
    for mesh in meshes {
        bounds::enclose(graph, mesh, centre, radius);
    }
    radius * 0.1
}
