//! Notices when the game changes something that a character's look was made from.
//!
//! The engine announces no such change, so a digest of those things is compared on each tick.

use super::slot::SlotSettings;
use crate::{mesh::body::is_visible_within, skeleton::Skeleton};
use dollworks_core::cache;
use fyrox::{
    fxhash::FxHasher,
    graph::SceneGraph,
    scene::{collider::BitMask, graph::Graph, mesh::Mesh},
};
use std::hash::{Hash, Hasher};

/// The last known digests of one character. Each is `None` until it has first been taken.
#[derive(Default)]
pub(super) struct ChangeWatch {
    items: Option<u64>,
    other_settings: Option<u64>,
    body: Option<u64>,
}

impl ChangeWatch {
    /// Records the item and the variant of each slot, and whether it is put away.
    /// Returns whether they have changed.
    pub fn update_items(&mut self, slots: &[SlotSettings]) -> bool {
        let mut hasher = FxHasher::default();
        for settings in slots {
            (
                settings.slot.name(),
                &settings.item,
                &settings.variant,
                &settings.own_item,
                settings.is_put_away,
            )
                .hash(&mut hasher);
        }
        record(&mut self.items, hasher.finish())
    }

    /// Records the other settings of each slot, and the Equipment Manager's Folder and Borrow From
    /// fields. Returns whether they have changed.
    pub fn update_other_settings(
        &mut self,
        slots: &[SlotSettings],
        folder: &str,
        borrow_from: &[String],
    ) -> bool {
        let mut hasher = FxHasher::default();
        (folder, borrow_from).hash(&mut hasher);
        for SlotSettings {
            may_be_empty,
            bone,
            layer,
            offset,
            ..
        } in slots
        {
            (may_be_empty, bone, layer).hash(&mut hasher);
            let numbers = offset
                .position
                .iter()
                .chain(&offset.rotation.coords)
                .chain([&offset.scale]);
            cache::hash_floats(numbers.copied(), &mut hasher);
        }
        record(&mut self.other_settings, hasher.finish())
    }

    /// Records the materials, render masks and visibility of the body's meshes. Returns whether
    /// they have changed.
    ///
    /// `host` is the body without what it wears. It must not be packed, since a packed body's
    /// meshes are out of the graph.
    pub fn update_body(&mut self, graph: &Graph, host: &Skeleton) -> bool {
        let mut hasher = FxHasher::default();
        // A rig has a skin for each surface, and those of one mesh follow each other.
        for skins in host.rig.skins.chunk_by(|a, b| a.mesh_node == b.mesh_node) {
            let node = host.nodes[skins[0].mesh_node];
            let Ok(mesh) = graph.try_get_of_type::<Mesh>(node) else {
                continue;
            };
            let BitMask(render_mask) = *mesh.render_mask;
            (render_mask, is_visible_within(graph, node, host.root())).hash(&mut hasher);
            for surface in mesh.surfaces() {
                surface.material().hash(&mut hasher);
            }
        }
        record(&mut self.body, hasher.finish())
    }
}

/// Stores a digest, and returns whether it differs from one that was there.
fn record(known: &mut Option<u64>, digest: u64) -> bool {
    known.replace(digest).is_some_and(|old| old != digest)
}
