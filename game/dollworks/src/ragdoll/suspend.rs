//! Switches off what moves a living character when it falls, and remembers how to undo that.
//!
//! `character_nodes` lists the nodes at or under a character, without what it wears or carries.

use crate::{
    character::capsule::{colliders, parent_capsule_body},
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
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// Maps the handle of a node in the original character to that of the same node in its copy.
type HandleMap = FxHashMap<Handle<Node>, Handle<Node>>;

/// What a fall has taken from a character, kept so that it can be given back. It is saved with the
/// scene.
#[derive(Clone, Debug, Default, Visit)]
#[visit(optional)]
pub(super) struct Suspended {
    /// The local transform of each bone before the fall, apart from the model's root.
    pose: Vec<NodePose>,
    /// The nodes that it has disabled.
    switched_off: Vec<Handle<Node>>,
    /// The rigid bodies that it has made static.
    held_bodies: Vec<HeldBody>,
    /// The instance id of each node in the three lists. A copy of a character starts with the
    /// original's handles, and finds its own nodes by these ids.
    ids: Vec<NodeId>,
}

/// A node's handle, and what it can be found by once that has changed.
#[derive(Clone, Debug, Default, Visit)]
struct NodeId {
    node: Handle<Node>,
    /// Its instance id. The bones of a body that was saved while packed get new ones at a load.
    id: Uuid,
    #[visit(optional)]
    name: String,
}

/// A node's local transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit)]
struct NodePose {
    node: Handle<Node>,
    position: Vec3,
    rotation: Quat,
    scale: Vec3,
}

/// A rigid body that is held still, and the type to give back to it.
#[derive(Clone, Debug, Default, Visit)]
struct HeldBody {
    node: Handle<Node>,
    kind: RigidBodyType,
}

impl NodePose {
    fn new(node: Handle<Node>, pose: &LocalPose) -> Self {
        Self {
            node,
            position: pose.position,
            rotation: pose.rotation,
            scale: pose.scale,
        }
    }

    fn local_pose(&self) -> LocalPose {
        LocalPose {
            position: self.position,
            rotation: self.rotation,
            scale: self.scale,
        }
    }
}

impl Suspended {
    /// Saves the living pose, which has each bone's local transform. If the character falls again
    /// before it has got up, the pose that was saved first stays.
    pub fn keep_pose(&mut self, skeleton: &Skeleton, pose: &[LocalPose]) {
        if !self.pose.is_empty() {
            return;
        }
        // The first node is the model's root, which a fall does not move.
        for (&node, local_pose) in skeleton.nodes.iter().zip(pose).skip(1) {
            self.pose.push(NodePose::new(node, local_pose));
        }
    }

    /// Disables the character's animation, its colliders and `extra_nodes`, and makes its rigid
    /// bodies static. `extra_nodes` are those in the controller's Switch Off setting.
    pub fn switch_off(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        extra_nodes: &[Handle<Node>],
    ) {
        let mut to_disable: Vec<_> = character_nodes(graph, character)
            .into_iter()
            .filter(|&node| animates(&graph[node]))
            .collect();

        // Disabling a body would disable the character under it, so it is held still instead.
        for node in character_bodies(graph, character) {
            to_disable.extend(colliders(graph, node));
            let body = graph[node].as_rigid_body_mut();
            let old_type = body.set_body_type(RigidBodyType::Static);
            self.held_bodies.push(HeldBody {
                node,
                kind: old_type,
            });
        }

        to_disable.extend_from_slice(extra_nodes);
        for node in to_disable {
            if graph.try_get_node(node).is_ok_and(|node| node.is_enabled()) {
                graph[node].set_enabled(false);
                self.switched_off.push(node);
            }
        }
        self.record_ids(graph);
    }

    fn saved_nodes(&self) -> impl Iterator<Item = Handle<Node>> {
        let bones = self.pose.iter().map(|bone| bone.node);
        bones
            .chain(self.switched_off.iter().copied())
            .chain(self.held_bodies.iter().map(|body| body.node))
    }

    fn record_ids(&mut self, graph: &Graph) {
        self.ids = self
            .saved_nodes()
            .filter_map(|handle| {
                let node = graph.try_get_node(handle).ok()?;
                Some(NodeId {
                    node: handle,
                    id: instance_id(node),
                    name: node.name_owned(),
                })
            })
            .collect();
    }

    /// In a copy of a character, replaces the handles of the original's nodes with those of the
    /// copy's. `extra_nodes` is as for [`Self::switch_off`].
    pub fn remap_to_copy(
        &mut self,
        graph: &Graph,
        character: Handle<Node>,
        extra_nodes: &[Handle<Node>],
    ) {
        let mut candidates = character_nodes(graph, character);
        if let Some(body) = parent_capsule_body(graph, character) {
            candidates.extend(colliders(graph, body));
            candidates.push(body);
        }
        candidates.extend(
            extra_nodes
                .iter()
                .filter(|&&node| graph.is_valid_handle(node)),
        );

        let mut old_to_new = HandleMap::default();
        for saved in &self.ids {
            if let Some(new_node) = find_by_id(graph, &candidates, saved) {
                old_to_new.insert(saved.node, new_node);
            }
        }

        let is_copy = old_to_new.iter().any(|(old, new)| old != new);
        if is_copy {
            self.pose
                .retain_mut(|bone| remap(&mut bone.node, &old_to_new));
            self.switched_off
                .retain_mut(|node| remap(node, &old_to_new));
            self.held_bodies
                .retain_mut(|body| remap(&mut body.node, &old_to_new));
        }
        self.record_ids(graph);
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

    /// The index of each saved bone that the skeleton still has, with its pose before the fall.
    pub fn living_pose(&self, skeleton: &Skeleton) -> Vec<(usize, LocalPose)> {
        let bone_indices: FxHashMap<_, usize> = skeleton.nodes.iter().zip(0..).collect();
        self.pose
            .iter()
            .filter_map(|saved| {
                let bone = *bone_indices.get(&saved.node)?;
                Some((bone, saved.local_pose()))
            })
            .collect()
    }

    /// Drops the saved pose and the ids, so that the next fall saves new ones.
    pub fn forget_pose(&mut self) {
        self.pose.clear();
        self.ids.clear();
    }
}

fn instance_id(node: &Node) -> Uuid {
    node.instance_id().0
}

/// The candidate with the saved instance id. If several have it, the saved node itself is
/// preferred, and then the first. If none has, it is the first from a model file with that name.
fn find_by_id(graph: &Graph, candidates: &[Handle<Node>], saved: &NodeId) -> Option<Handle<Node>> {
    let is_namesake = |node: &Node| node.name() == saved.name && node.resource().is_some();
    candidates
        .iter()
        .copied()
        .filter(|&candidate| instance_id(&graph[candidate]) == saved.id)
        .min_by_key(|&candidate| candidate != saved.node)
        .or_else(|| {
            candidates
                .iter()
                .copied()
                .find(|&candidate| is_namesake(&graph[candidate]))
        })
}

/// Replaces a handle with its new one. Returns false if it has none.
fn remap(node: &mut Handle<Node>, old_to_new: &HandleMap) -> bool {
    let Some(&new_node) = old_to_new.get(&*node) else {
        return false;
    };
    *node = new_node;
    true
}

/// Makes a character's own colliders ignore the collision `group` of falling limbs.
///
/// A collider is in every group by default, so a limb cannot tell a living character from the
/// level. The character's colliders have to do the filtering.
pub(super) fn ignore_group(graph: &mut Graph, character: Handle<Node>, group: BitMask) {
    for body in character_bodies(graph, character) {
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

/// The rigid bodies at or under the character, and its [`parent_capsule_body`] if it has one.
fn character_bodies(graph: &Graph, character: Handle<Node>) -> Vec<Handle<Node>> {
    let mut nodes = character_nodes(graph, character);
    nodes.extend(parent_capsule_body(graph, character));
    nodes.retain(|&node| graph[node].cast::<RigidBody>().is_some());
    nodes
}
