//! What worn items do besides being drawn: their other nodes follow the bones, and hands close
//! round them.
//!
//! An item's prefab can have "live" nodes, such as a light, a muzzle or a node with a script. These
//! are copied into the scene under "mounts": pivots that are linked to the wearer's bones.
//!
//! `host` is the wearer's skeleton. An item's `Fit` says where the item's bones go on the host's. A
//! "look" is a body with all of its items.

use super::{slot::Slot, wielding::Wielding, worn_item::WornItem};
use crate::{
    character::system,
    math::{self, Mat4},
    mesh::{
        Worn,
        item::LoadedItem,
        live::{self, LiveNode},
    },
    pose::{self, runner},
    skeleton::{Skeleton, height::height_factor, nodes},
};
use dollworks_core::rig::Fit;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::{ops::Range, sync::Arc};

/// The model units per metre that are believed. Anything else comes of a degenerate scale.
const PLAUSIBLE_UNITS_PER_METRE: Range<f32> = 0.001..1000.0;
/// The units per metre are rounded to thousandths, so that float noise does not resize items.
const ROUNDING_STEPS_PER_UNIT: f32 = 1000.0;

/// The mounts and hand grips of the items that one character wears.
#[derive(Default)]
pub(super) struct AttachedItems {
    /// The items on show, in the order of the `worn` list that [`Self::replace`] was last given.
    pub items: Vec<LoadedItem>,
    mounts: Vec<SlotMounts>,
    /// Mounts that came with a saved scene, a copy or a dropped item. The next look reuses or
    /// removes them.
    pub spare_mounts: Vec<Handle<Node>>,
    /// The fit of each visible item that is held in a hand.
    pub in_hands: Vec<Arc<Fit>>,
    /// Which of those is aimed, or held in both hands.
    pub wielding: Wielding,
    /// The model units per metre that the items in the hands were sized for.
    fitted_units_per_metre: f32,
    /// The model units per metre in the previous tick.
    previous_units_per_metre: f32,
}

/// The mounts of the item in one slot.
struct SlotMounts {
    slot: Slot,
    nodes: Vec<Handle<Node>>,
}

impl AttachedItems {
    /// Returns the mounts of the slot's item.
    pub fn mounts(&self, slot: &Slot) -> &[Handle<Node>] {
        match self.mounts.iter().find(|mounts| mounts.slot == *slot) {
            Some(mounts) => &mounts.nodes,
            None => &[],
        }
    }

    /// Tells whether any item has a node that follows a bone.
    pub fn has_mounts(&self) -> bool {
        self.mounts.iter().any(|mounts| !mounts.nodes.is_empty())
    }

    /// Hands the mounts of the slot's item over to the caller. They stay in the graph.
    pub fn take_mounts(&mut self, slot: &Slot) -> Vec<Handle<Node>> {
        take_slot_mounts(&mut self.mounts, slot)
    }

    /// Attaches the items of a new look, and removes the mounts that it has no use for. An item
    /// that stays on keeps its nodes, and so the state of their scripts.
    ///
    /// `worn` and `items` list the same items in the same order. Without `with_live_nodes`, no
    /// nodes are mounted.
    pub fn replace(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        meshes: &Worn,
        worn: &[WornItem],
        items: Vec<LoadedItem>,
        with_live_nodes: bool,
    ) {
        let mut old_mounts = std::mem::take(&mut self.mounts);
        self.in_hands.clear();

        for (worn_item, item) in worn.iter().zip(&items) {
            let live_nodes: &[LiveNode] = if with_live_nodes {
                &item.settings.live_nodes[..]
            } else {
                &[]
            };
            if worn_item.comes_with_body || (!item.may_be_held() && live_nodes.is_empty()) {
                continue;
            }
            let Ok(fit) = item.bone_fit(&host.rig) else {
                continue;
            };

            // The slot's previous mounts go to the front of the spares. So if two slots have the
            // same item, each finds the nodes that it had.
            let previous_mounts = take_slot_mounts(&mut old_mounts, &worn_item.slot);
            self.spare_mounts.splice(..0, previous_mounts);
            let item_rig = &fit.part;
            let mounts = live::mount(
                graph,
                (&item.model, item_rig, live_nodes),
                &mut self.spare_mounts,
                |node| mount_point(node, &fit, host, meshes),
            );
            // An item is `covered` while another one hides it, as a robe hides the pants.
            for &mount in &mounts {
                graph[mount].set_enabled(!item.covered);
            }
            self.mounts.push(SlotMounts {
                slot: worn_item.slot.clone(),
                nodes: mounts,
            });

            // `held` is set for a rigid item that sits on one bone, as a sword or a hat does.
            let is_in_hand = fit.held.as_ref().is_some_and(|held| held.in_hand.is_some());
            if is_in_hand && !item.covered {
                let sized_for_units_per_metre = item.hold.host_units_per_metre;
                self.fitted_units_per_metre = sized_for_units_per_metre;
                self.previous_units_per_metre = sized_for_units_per_metre;
                self.in_hands.push(fit);
            }
        }

        for unused in old_mounts {
            nodes::remove_all(graph, unused.nodes);
        }
        nodes::remove_all(graph, self.spare_mounts.drain(..));
        self.items = items;
        self.wielding.replace(&self.in_hands);
    }

    /// Links every mount to `parent`, so that none is removed with the body or item bone that it
    /// is on.
    pub fn move_mounts_to(&self, graph: &mut Graph, parent: Handle<Node>) {
        let in_use = self.mounts.iter().flat_map(|mounts| &mounts.nodes);
        for &mount in in_use.chain(&self.spare_mounts) {
            if graph.is_valid_handle(mount) {
                graph.link_nodes(mount, parent);
            }
        }
    }

    /// Removes every mount from the graph, and forgets the items.
    pub fn clear(&mut self, graph: &mut Graph) {
        let old = std::mem::take(self);
        for mounts in old.mounts {
            nodes::remove_all(graph, mounts.nodes);
        }
        nodes::remove_all(graph, old.spare_mounts);
    }

    /// Closes the fingers round each held item for this tick. Call it on every tick.
    pub fn pose_fingers(&self, graph: &mut Graph, character: Handle<Node>, host: &Skeleton) {
        for fit in &self.in_hands {
            let has_fingers = fit
                .held
                .as_ref()
                .is_some_and(|held| !held.fingers.is_empty());
            if !has_fingers || !host.is_intact(graph) {
                continue;
            }

            let fit = fit.clone();
            let close_fingers = move |pose: &mut pose::Pose| {
                if let Some(held) = &fit.held {
                    for (bone, local_matrix) in &held.fingers {
                        pose.set_local_matrix(*bone, local_matrix);
                    }
                }
                Ok(())
            };
            system::with_state(graph, |graph, shared| {
                runner::edit_skeleton(graph, shared, character, host, Box::new(close_fingers))
            });
        }
    }

    /// Returns true, once, when the body has a new scale, for which the items in its hands must be
    /// sized again. Call it on every tick.
    pub fn detect_rescale(&mut self, graph: &Graph, host: &Skeleton) -> bool {
        if self.in_hands.is_empty() {
            return false;
        }

        // Wait until the scale is the same for two ticks. Animating it would otherwise start a new
        // look on every tick.
        let current = units_per_metre(graph, host);
        let has_settled = current == self.previous_units_per_metre;
        self.previous_units_per_metre = current;

        let needs_resizing = has_settled && current != self.fitted_units_per_metre;
        if needs_resizing {
            self.fitted_units_per_metre = current;
        }
        needs_resizing
    }
}

/// Returns the length of a metre in the units of the body's model, from the scale of its root. The
/// look's height slider is factored out, so that tall and short characters share their meshes.
pub(super) fn units_per_metre(graph: &Graph, host: &Skeleton) -> f32 {
    let Ok(root) = graph.try_get_node(host.root()) else {
        return 1.0;
    };

    let units = height_factor(root) / root.local_transform().scale().abs().mean();
    if PLAUSIBLE_UNITS_PER_METRE.contains(&units) {
        (units * ROUNDING_STEPS_PER_UNIT).round() / ROUNDING_STEPS_PER_UNIT
    } else {
        1.0
    }
}

fn take_slot_mounts(all: &mut Vec<SlotMounts>, slot: &Slot) -> Vec<Handle<Node>> {
    all.extract_if(.., |mounts| mounts.slot == *slot)
        .flat_map(|mounts| mounts.nodes)
        .collect()
}

/// Chooses the bone that a live node's mount is linked to. Returns that bone's node, and the
/// transform from the item's model space to the bone's space.
fn mount_point(node: &LiveNode, fit: &Fit, host: &Skeleton, meshes: &Worn) -> (Handle<Node>, Mat4) {
    let item_rig = &fit.part;
    // A bone that the host lacks, such as one of a skirt, is kept as a node in the scene. A live
    // node under such a bone follows it.
    for item_bone in item_rig.bone_and_ancestors(node.bone) {
        if let Some(parent) = meshes.kept_bone(fit.kept_bone_ids[item_bone]) {
            return (parent, math::inverse(&item_rig.bones[item_bone].bind));
        }
    }

    // A node that holds skinned meshes stands for the whole garment, so it follows the bone at the
    // centre of the body.
    let host_bone = if node.holds_meshes && fit.is_skinned {
        let (centre_bone, _radius) = host.rig.reach();
        centre_bone
    } else {
        // The host's bone that moves this bone of the item.
        fit.carriers[node.bone]
    };
    let item_to_host_model = fit.part_to_host_by_bone[node.bone];
    let item_to_bone = math::inverse(&host.rig.bones[host_bone].bind) * item_to_host_model;
    (host.nodes[host_bone], item_to_bone)
}
