//! What death takes from a character, kept so that it can be given back. It is saved with the scene.

use crate::{
    math::{Quat, Vec3},
    pose::clips::animates,
    skeleton::{Skeleton, nodes::character_nodes},
};
use dollworks_core::animation::LocalPose;
use fyrox::{
    core::{Uuid, pool::Handle, visitor::prelude::*},
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{
        collider::{BitMask, Collider, ColliderShape, InteractionGroups},
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

#[derive(Clone, Debug, Default, Visit)]
#[visit(optional)]
pub(super) struct Suspended {
    pose: Vec<NodePose>,
    switched_off: Vec<Handle<Node>>,
    held_bodies: Vec<HeldBody>,
    /// The instance id of each of those nodes. A copy has the original's handles, and finds its own by these.
    ids: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, Default, Visit)]
struct NodeId {
    node: Handle<Node>,
    id: Uuid,
}

/// A node's local transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit)]
struct NodePose {
    node: Handle<Node>,
    position: Vec3,
    rotation: Quat,
    scale: Vec3,
}

#[derive(Clone, Debug, Default, Visit)]
struct HeldBody {
    node: Handle<Node>,
    kind: RigidBodyType,
}

impl Suspended {
    /// Keeps the pose that is already held, if the character falls again before it has got up.
    pub fn keep_pose(&mut self, skeleton: &Skeleton, pose: &[LocalPose]) {
        if self.pose.is_empty() {
            let saved = |(
                &node,
                &LocalPose {
                    position,
                    rotation,
                    scale,
                },
            )| NodePose {
                node,
                position,
                rotation,
                scale,
            };
            self.pose = skeleton.nodes.iter().zip(pose).skip(1).map(saved).collect();
        }
    }

    /// Switches off the character's animation, its own bodies, and the nodes `also`.
    pub fn switch_off(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        also: &[Handle<Node>],
    ) {
        let mut nodes: Vec<_> = character_nodes(graph, character)
            .into_iter()
            .filter(|&node| animates(&graph[node]))
            .collect();
        // Switching off a body would switch off the character under it, so it is held still instead.
        for node in own_bodies(graph, character) {
            nodes.extend(colliders(graph, node));
            let body = graph[node].as_rigid_body_mut();
            self.held_bodies.push(HeldBody {
                node,
                kind: body.set_body_type(RigidBodyType::Static),
            });
        }
        for node in nodes.into_iter().chain(also.iter().copied()) {
            if graph.try_get_node(node).is_ok_and(|node| node.is_enabled()) {
                graph[node].set_enabled(false);
                self.switched_off.push(node);
            }
        }
        self.note_ids(graph);
    }

    fn nodes(&self) -> impl Iterator<Item = Handle<Node>> {
        let bones = self.pose.iter().map(|bone| bone.node);
        bones
            .chain(self.switched_off.iter().copied())
            .chain(self.held_bodies.iter().map(|body| body.node))
    }

    fn note_ids(&mut self, graph: &Graph) {
        let id = |node| {
            Some(NodeId {
                node,
                id: graph.try_get_node(node).ok()?.instance_id().0,
            })
        };
        self.ids = self.nodes().filter_map(id).collect();
    }

    /// In a copy of a character, changes the original's nodes for the copy's own.
    pub fn adopt(&mut self, graph: &Graph, character: Handle<Node>, also: &[Handle<Node>]) {
        let mut own = character_nodes(graph, character);
        own.extend(
            capsule_above(graph, character)
                .into_iter()
                .flat_map(|body| colliders(graph, body).into_iter().chain([body])),
        );
        own.extend(also.iter().filter(|&&node| graph.is_valid_handle(node)));
        let find = |&NodeId { node, id }: &NodeId| {
            let alike = own
                .iter()
                .copied()
                .filter(|&other| graph[other].instance_id().0 == id);
            Some((node, alike.min_by_key(|&other| other != node)?))
        };
        let new: FxHashMap<_, _> = self.ids.iter().filter_map(find).collect();
        if new.iter().any(|(old, new)| old != new) {
            let adopt = |node: &mut Handle<Node>| new.get(node).map(|new| *node = *new).is_some();
            self.pose.retain_mut(|bone| adopt(&mut bone.node));
            self.switched_off.retain_mut(adopt);
            self.held_bodies.retain_mut(|body| adopt(&mut body.node));
        }
        self.note_ids(graph);
    }

    /// Switches on what [`Self::switch_off`] switched off.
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

    /// Each bone that the character still has, with its pose before the fall.
    pub fn living_pose(&self, skeleton: &Skeleton) -> Vec<(usize, LocalPose)> {
        let bones: FxHashMap<_, _> = skeleton.nodes.iter().zip(0..).collect();
        let local = |&NodePose {
                         position,
                         rotation,
                         scale,
                         ..
                     }: &NodePose| LocalPose {
            position,
            rotation,
            scale,
        };
        self.pose
            .iter()
            .filter_map(|own| Some((*bones.get(&own.node)?, local(own))))
            .collect()
    }

    pub fn forget_pose(&mut self) {
        self.pose.clear();
        self.ids.clear();
    }
}

/// A collider is in every group by default, so only the living can tell limbs from the level.
pub(super) fn ignore_group(graph: &mut Graph, character: Handle<Node>, group: BitMask) {
    for body in own_bodies(graph, character) {
        for node in colliders(graph, body) {
            let collider = graph[node].as_collider_mut();
            let groups = collider.collision_groups();
            collider.set_collision_groups(InteractionGroups {
                filter: BitMask(groups.filter.0 & !group.0),
                ..groups
            });
        }
    }
}

/// Bodies at or under the character, and the capsule that it is a child of, if it is.
fn own_bodies(graph: &Graph, character: Handle<Node>) -> Vec<Handle<Node>> {
    let mut nodes = character_nodes(graph, character);
    nodes.extend(capsule_above(graph, character));
    nodes.retain(|&node| graph[node].cast::<RigidBody>().is_some());
    nodes
}

/// The node to move or remove with the character: its capsule if it is the child of one, or else itself.
pub(super) fn top_node(graph: &Graph, character: Handle<Node>) -> Handle<Node> {
    capsule_above(graph, character).unwrap_or(character)
}

/// A lift or a boat that carries the character is a body too, but not a capsule.
fn capsule_above(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    let parent = graph[character].parent();
    graph.try_get_of_type::<RigidBody>(parent).ok()?;
    let is_capsule =
        |node: Handle<Node>| matches!(graph[node].as_collider().shape(), ColliderShape::Capsule(_));
    colliders(graph, parent)
        .into_iter()
        .any(is_capsule)
        .then_some(parent)
}

fn colliders(graph: &Graph, body: Handle<Node>) -> Vec<Handle<Node>> {
    graph[body]
        .children()
        .iter()
        .copied()
        .filter(|&child| graph[child].cast::<Collider>().is_some())
        .collect()
}
