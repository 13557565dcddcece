//! Packs a corpse that has lain for a while, and unpacks it when its bones are needed.

use super::{corpse::Corpse, lifecycle::Lifecycle};
use crate::{
    importance,
    mesh::bounds::refresh_bounds,
    rig::packed,
    turns::{self, Work},
};
use fyrox::graph::SceneGraph;

impl Lifecycle<'_> {
    /// Call it on each tick in which a frozen corpse has not moved.
    pub fn lie_still(&mut self, dt: f32) {
        if std::mem::take(self.run.is_asked.get_mut()) {
            self.unpack();
        }
        let Some(skeleton) = &self.run.skeleton else { return };
        if !self.graph.is_valid_handle(skeleton.middle()) {
            return;
        }
        self.run.lain += dt;
        if matches!(self.run.corpse.as_deref(), Some(Corpse::Riding(_) | Corpse::Afloat))
            && importance::may_pack(self.graph, self.now, skeleton.root(), self.run.lain)
            && turns::take(Work::PackCorpse, self.graph, self.now, 0)
        {
            self.run.lain = 0.0;
            if skeleton.is_intact(self.graph) {
                refresh_bounds(self.graph, skeleton, true);
                let needed = skeleton.rig.joints().chain(skeleton.rig.meshes()).filter(|&bone| bone != 0);
                let needed = needed.map(|bone| skeleton.nodes[bone]);
                packed::pack(self.graph, skeleton.root(), skeleton.middle(), needed);
            }
        }
    }

    pub fn unpack(&mut self) {
        self.run.lain = 0.0;
        self.run.skeleton.iter().for_each(|skeleton| skeleton.unpack(self.graph));
    }
}
