//! Moves an item from a wearer to the ground, or from the ground to a wearer.
//!
//! Each transfer gets a pending look to itself. The ground changes in the tick in which that look
//! is shown, so an item is never in both places or in neither. Only loot does not wait for its look.
//!
//! A "look" is a body with all of its items. It is "pending" while it is prepared, and then "on
//! show". An item's "mounts" are the pivots that its lights, sounds and scripts hang under.

use super::{
    dropped::DroppedItem, manager_state::ManagerState, messages::EquipmentChange, slot::Slot,
    topic::Topic,
};
use crate::{
    character::sweeper,
    math::{self, Mat4, Quat, Vec3},
    mesh::{live, unworn::UnwornItem},
    problem::{Problem, ProblemKind},
    ragdoll::RagdollController,
    workarounds::slots,
};
use dollworks_core::{gravity::Gravity, teleport};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{
        base::BaseBuilder, graph::Graph, node::Node, rigidbody::RigidBodyBuilder,
        transform::TransformBuilder,
    },
};
use std::{
    f32::consts::FRAC_PI_2,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

/// The smallest Size that a [`DroppedItem`] accepts.
const MIN_DROPPED_SIZE: f32 = 0.001;
/// The largest Size that a [`DroppedItem`] accepts.
const MAX_DROPPED_SIZE: f32 = 1000.0;
/// How fast a dropped item loses its spin, per second, so that it soon stops tumbling.
const ANGULAR_DAMPING: f32 = 1.0;
/// Enough node handles for a dropped item's rigid body and its colliders.
const HANDLES_PER_DROPPED_ITEM: usize = 8;

/// A drop or a pick-up. In both, what the slot has on falls to the ground when the look is shown.
pub(super) struct Transfer {
    /// The slot whose item changes.
    pub slot: Slot,
    /// For a pick-up: the dropped item that goes into the slot.
    pub claim: Option<Claim>,
}

impl Transfer {
    /// Whether it is a pick-up whose item another character has claimed since.
    pub fn has_lost_its_item(&self) -> bool {
        self.claim
            .as_ref()
            .is_some_and(|claim| claim.reservation.is_revoked.load(Ordering::Relaxed))
    }
}

/// A character's hold on a dropped item that it is picking up.
pub(super) struct Claim {
    node: Handle<Node>,
    /// The item's script has a weak reference to this, so dropping it releases the item.
    reservation: Arc<Reservation>,
}

/// Keeps other characters from picking an item up, for as long as `picker` is enabled.
pub(super) struct Reservation {
    pub picker: Handle<Node>,
    /// Whether another character has claimed the item while `picker` was disabled.
    pub is_revoked: AtomicBool,
}

/// A dropped item that has been reserved, with what is needed to equip it.
pub(super) struct ClaimedItem {
    /// The pick-up to carry out when the look is shown.
    pub transfer: Transfer,
    /// The item's model or prefab.
    pub model: ModelResource,
    /// The name of the item's variant.
    pub variant: String,
    /// If `model` is a whole character: which of the things that it comes with.
    pub own_item: String,
}

/// Reserves the dropped item on `node` for the character `picker`.
pub(super) fn claim(
    graph: &mut Graph,
    node: Handle<Node>,
    picker: Handle<Node>,
) -> Result<ClaimedItem, Problem> {
    let picker_name = graph[picker].name_owned();
    let is_claimed = graph
        .try_get_script_of::<DroppedItem>(node)
        .is_ok_and(|item| item.is_claimed(graph));
    let cannot_pick_up = |what: &str| {
        let message = format!("it cannot pick up {what}");
        Problem::new(ProblemKind::NoItem, &picker_name, message)
    };

    let Ok(item_node) = graph.try_get_node_mut(node) else {
        return Err(cannot_pick_up(
            "a node that is gone. It may have been picked up already.",
        ));
    };
    let name = item_node.name_owned();
    let Some(dropped) = item_node.try_get_script_mut::<DroppedItem>() else {
        return Err(cannot_pick_up(&format!(
            "\"{name}\", which has no Dropped Item script. Give it the node that has one."
        )));
    };
    let Some(model) = (*dropped.item).clone() else {
        return Err(cannot_pick_up(&format!(
            "\"{name}\", which has no Item. Choose one."
        )));
    };
    if is_claimed {
        return Err(cannot_pick_up(&format!(
            "\"{name}\", since another character is picking it up."
        )));
    }

    let transfer = Transfer {
        slot: (*dropped.slot).clone(),
        claim: Some(Claim {
            node,
            reservation: dropped.reserve_for(picker),
        }),
    };
    Ok(ClaimedItem {
        transfer,
        model,
        variant: (*dropped.variant).clone(),
        own_item: (*dropped.own_item).clone(),
    })
}

/// Drops the slot's current item, and removes the picked-up one from the world. Call it while the
/// old look is still on show. `folder` is the catalog's, and `dt` is the length of a tick in seconds.
pub(super) fn carry_out(
    state: &mut ManagerState,
    graph: &mut Graph,
    transfer: Transfer,
    folder: &str,
    dt: f32,
) {
    let Transfer { slot, claim } = transfer;

    match spawn_dropped_item(state, graph, &slot, folder, dt) {
        Some(Ok(node)) => state
            .unsent_changes
            .push(EquipmentChange::Dropped(slot.clone(), node)),
        Some(Err(problem)) => state.problems.report_on(Topic::Slot(slot.clone()), problem),
        None => {}
    }

    if let Some(claim) = claim {
        // The item's mounts carry its lights and scripts. They are kept for the new look to reuse.
        for mount in live::mounts_under(graph, &[claim.node]) {
            graph.link_nodes(mount, graph.get_root());
            state.attached_items.spare_mounts.push(mount);
        }
        // Unlike `remove_node`, this is safe for the physics even if one collider is left.
        sweeper::remove(graph, claim.node);
        state
            .unsent_changes
            .push(EquipmentChange::PickedUp(slot, claim.node));
    }
}

/// Spawns a rigid body for the item on show in the slot, with the position and velocity that it has
/// on its wearer. Returns `None` if there is nothing to drop.
fn spawn_dropped_item(
    state: &mut ManagerState,
    graph: &mut Graph,
    slot: &Slot,
    folder: &str,
    dt: f32,
) -> Option<Result<Handle<Node>, Problem>> {
    let index = state
        .shown_items
        .iter()
        .position(|worn| worn.slot == *slot)?;
    let worn = &state.shown_items[index];
    let item = state.attached_items.items.get(index)?.clone();
    let host = state.skeleton.as_ref()?;
    let fit = item.bone_fit(&host.rig).ok()?;
    let may_lie_flat = true;
    let unworn = match UnwornItem::of(&item, may_lie_flat) {
        Ok(unworn) => unworn,
        Err(problem) => return Some(Err(problem)),
    };

    // `unworn` is the item baked into static meshes. They are placed as if they were fixed to the
    // wearer's bone that moves most of the item. For each bone of the item, `carriers` has the
    // wearer's bone that moves it.
    let bone = fit.carriers[unworn.main_bone];
    let item_to_bone = math::inverse(&host.rig.bones[bone].bind)
        * fit.part_to_host_by_bone[unworn.main_bone]
        * math::inverse(&unworn.model_to_mesh);
    let item_to_world = math::world_transform(graph, host.nodes[bone]) * item_to_bone;

    // The engine's global transforms are a tick old, so they give the previous position.
    let bone_node = graph.try_get_node(host.nodes[bone]).ok()?;
    let previous_item_to_world = bone_node.global_transform() * item_to_bone;
    let position = math::position(&item_to_world);
    // A ragdoll has watched the body for longer, so it can tell a fast ride from a teleport.
    let ragdoll = math::ancestors(graph, host.root())
        .find_map(|node| graph[node].try_get_script::<RagdollController>());
    let velocity = match ragdoll {
        Some(ragdoll) => ragdoll.body_velocity(),
        None => inherited_velocity(position - math::position(&previous_item_to_world), dt),
    };

    // `fit.scale` is the wearer's size divided by that of the garment's model.
    let size = if fit.is_skinned {
        fit.scale * math::scale(&math::world_transform(graph, host.root()))
    } else {
        math::scale(&item_to_world)
    };

    let mut dropped = DroppedItem::default();
    *dropped.item = Some(item.model.clone());
    *dropped.slot = slot.clone();
    *dropped.variant = worn.variant.clone();
    *dropped.own_item = worn.own_item.clone();
    *dropped.folder = folder.into();
    *dropped.size = size.clamp(MIN_DROPPED_SIZE, MAX_DROPPED_SIZE);
    dropped.turn = initial_rotation(
        &item_to_world,
        unworn.is_flat,
        Gravity::of(*graph.physics.gravity),
    );

    let node = add_rigid_body(graph, &worn.display_name, position, velocity);
    let mounts = state.attached_items.take_mounts(slot);
    dropped.build(graph, node, &item, &unworn, mounts);
    graph[node].add_script(dropped);
    Some(Ok(node))
}

/// Returns the velocity of an item that moved by `displacement` in the last tick. It is zero after
/// a teleport, which would otherwise hurl the item away.
fn inherited_velocity(displacement: Vec3, dt: f32) -> Vec3 {
    let expected_velocity = Vec3::zeros();
    let human_scale = 1.0;
    if dt > 0.0 && !teleport::is_teleport(displacement, expected_velocity, dt, human_scale) {
        displacement / dt
    } else {
        Vec3::zeros()
    }
}

/// Returns the world rotation that a dropped item starts with. A garment that lies flat starts
/// level, and keeps only its heading.
fn initial_rotation(item_to_world: &Mat4, is_flat: bool, gravity: Gravity) -> Quat {
    let rotation = math::rotation(item_to_world);
    if !is_flat {
        return rotation;
    }

    // `math::frame` takes a Y axis and a Z axis.
    // The level frame has its Z axis along the item's X axis. A quarter turn about Y puts X there.
    let level_frame = math::frame(gravity.up, rotation * Vec3::x());
    level_frame * Quat::new(Vec3::y() * -FRAC_PI_2)
}

/// Adds an unrotated rigid body under the graph's root. Its mass is to come from its colliders.
fn add_rigid_body(graph: &mut Graph, name: &str, position: Vec3, velocity: Vec3) -> Handle<Node> {
    // The game may have moved or turned the root.
    let world_to_root = math::inverse(&math::world_transform(graph, graph.get_root()));
    let transform = TransformBuilder::new()
        .with_local_position(math::point(&world_to_root, position))
        .with_local_rotation(math::rotation(&world_to_root))
        .build();
    let base = BaseBuilder::new()
        .with_name(name)
        .with_local_transform(transform);
    let body = RigidBodyBuilder::new(base)
        .with_mass(0.0)
        .with_lin_vel(velocity)
        .with_ang_damping(ANGULAR_DAMPING)
        .with_ccd_enabled(true);

    // The body takes the lowest free handle, so that the engine reaches it before its colliders.
    let node = slots::lowest_first(graph, HANDLES_PER_DROPPED_ITEM)[0];
    graph.add_node_at_handle(body.build_node(), node);
    graph.link_nodes(node, graph.get_root());
    node
}
