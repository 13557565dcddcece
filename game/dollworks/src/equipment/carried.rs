//! What worn items do besides being drawn: their other nodes follow the bones, and hands close round them.

use super::{slot::Slot, worn_item::WornItem};
use crate::{
    character::system,
    math,
    mesh::{Worn, item::LoadedItem, live},
    pose::{self, runner},
    skeleton::{Skeleton, height::height_factor, nodes},
};
use dollworks_core::rig::Fit;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Carried {
    /// One for each item on show.
    pub items: Vec<LoadedItem>,
    mounts: Vec<(Slot, Vec<Handle<Node>>)>,
    /// Mounts that came with a saved scene, a copy or a dropped item. The next look takes them or removes them.
    pub spare: Vec<Handle<Node>>,
    in_hands: Vec<Arc<Fit>>,
    /// The length of a metre that those were sized for, and the one in the last tick.
    metres: [f32; 2],
}

/// In the units of the body's model. A look's height does not count, so that tall and short share their meshes.
pub(super) fn metre(graph: &Graph, host: &Skeleton) -> f32 {
    let Ok(root) = graph.try_get_node(host.root()) else {
        return 1.0;
    };
    let metre = height_factor(root) / root.local_transform().scale().abs().mean();
    if (0.001..1000.0).contains(&metre) {
        (metre * 1000.0).round() / 1000.0
    } else {
        1.0
    }
}

impl Carried {
    pub fn mounts(&self, slot: &Slot) -> &[Handle<Node>] {
        self.mounts
            .iter()
            .find(|own| own.0 == *slot)
            .map_or(&[], |own| &own.1)
    }

    pub fn has_mounts(&self) -> bool {
        self.mounts.iter().any(|own| !own.1.is_empty())
    }

    pub fn take_mounts(&mut self, slot: &Slot) -> Vec<Handle<Node>> {
        self.mounts
            .extract_if(.., |own| own.0 == *slot)
            .flat_map(|own| own.1)
            .collect()
    }

    pub fn change(
        &mut self,
        graph: &mut Graph,
        (host, meshes): (&Skeleton, &Worn),
        worn: &[WornItem],
        items: Vec<LoadedItem>,
        is_alive: bool,
    ) {
        let mut old = std::mem::take(&mut self.mounts);
        self.in_hands.clear();
        for (worn, item) in worn.iter().zip(&items) {
            let nodes = if is_alive {
                &item.settings.live[..]
            } else {
                &[]
            };
            let fit = (item.may_be_held() || !nodes.is_empty()).then(|| item.placed(&host.rig));
            let Some(fit) = fit.flatten() else { continue };
            // Of two slots with one item, each keeps its own nodes.
            self.spare.splice(
                ..0,
                old.extract_if(.., |own| own.0 == worn.slot)
                    .flat_map(|own| own.1),
            );
            let mounts = live::mount(
                graph,
                (&item.model, &fit.part, nodes),
                &mut self.spare,
                |node| {
                    let kept = |bone: usize| Some((meshes.kept_bone(fit.item_bones[bone])?, bone));
                    if let Some((parent, bone)) = fit.part.upwards(node.bone).find_map(kept) {
                        return (parent, math::inverse(&fit.part.bones[bone].bind));
                    }
                    let is_whole = node.holds_meshes && fit.is_skinned;
                    let bone = if is_whole {
                        host.rig.reach().0
                    } else {
                        fit.carriers[node.bone]
                    };
                    (
                        host.nodes[bone],
                        math::inverse(&host.rig.bones[bone].bind) * fit.placements[node.bone],
                    )
                },
            );
            mounts
                .iter()
                .for_each(|&mount| _ = graph[mount].set_enabled(!item.covered));
            self.mounts.push((worn.slot.clone(), mounts));
            if fit.held.as_ref().is_some_and(|held| held.is_in_hand) && !item.covered {
                self.metres = [item.hold.metre; 2];
                self.in_hands.push(fit);
            }
        }
        nodes::remove_all(
            graph,
            old.into_iter()
                .flat_map(|own| own.1)
                .chain(self.spare.drain(..)),
        );
        self.items = items;
    }

    /// Moves the mounts off a body, or off the bones of items, before those go.
    pub fn move_to(&self, graph: &mut Graph, node: Handle<Node>) {
        for &mount in self.mounts.iter().flat_map(|own| &own.1).chain(&self.spare) {
            if graph.is_valid_handle(mount) {
                graph.link_nodes(mount, node);
            }
        }
    }

    pub fn clear(&mut self, graph: &mut Graph) {
        let Self { mounts, spare, .. } = std::mem::take(self);
        nodes::remove_all(graph, mounts.into_iter().flat_map(|own| own.1).chain(spare));
    }

    /// Call it on every tick. Returns whether the body has been scaled, so that what it holds needs its size again.
    pub fn hold_on(&mut self, graph: &mut Graph, character: Handle<Node>, host: &Skeleton) -> bool {
        if self.in_hands.is_empty() {
            return false;
        }
        for fit in self
            .in_hands
            .iter()
            .filter(|fit| fit.held.iter().any(|held| !held.fingers.is_empty()))
        {
            let fit = fit.clone();
            let close = move |pose: &mut pose::Pose| {
                fit.held
                    .iter()
                    .flat_map(|held| &held.fingers)
                    .for_each(|(bone, local)| pose.set_local_matrix(*bone, local));
                Ok(())
            };
            if host.is_intact(graph) {
                system::with_state(graph, |graph, shared| {
                    runner::edit_skeleton(graph, shared, character, host, Box::new(close))
                });
            }
        }
        let now = metre(graph, host);
        // A scale that is being animated is waited for.
        let is_scaled = std::mem::replace(&mut self.metres[1], now) == now && self.metres[0] != now;
        if is_scaled {
            self.metres[0] = now;
        }
        is_scaled
    }
}
