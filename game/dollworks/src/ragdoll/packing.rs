//! Packs a corpse that has lain for a while, and unpacks a body when its bones are needed.

use super::{corpse::Corpse, lifecycle::Lifecycle, run::Run};
use crate::{
    importance,
    mesh::bounds::refresh_bounds,
    physics::notices,
    turns::{self, Work},
};
use fyrox::{graph::SceneGraph, scene::graph::Graph};

impl Lifecycle<'_> {
    /// Call it on each tick in which a frozen corpse has not moved.
    pub fn lie_still(&mut self, dt: f32) {
        let Run {
            skeleton: Some(skeleton),
            corpse: Some(corpse),
            lying,
            lain,
            ..
        } = self.run
        else {
            return;
        };
        if !self.graph.is_valid_handle(skeleton.middle()) {
            let is_solid = lying.as_ref().is_some_and(|own| own.obstacle.is_some());
            return self.run.packed = (!is_solid).then(|| [skeleton.root(), skeleton.middle()]);
        }
        *lain += dt;
        if matches!(**corpse, Corpse::Riding(_) | Corpse::Afloat)
            && importance::may_pack(self.graph, self.now, skeleton.root(), *lain)
            && turns::take(Work::Pack, self.graph, self.now, 0)
        {
            *lain = 0.0;
            refresh_bounds(self.graph, skeleton, true);
            self.graph
                .update_hierarchical_data_for_descendants(skeleton.root());
            skeleton.pack(self.graph);
        }
    }

    pub fn unpack(&mut self) {
        (self.run.lain, self.run.packed) = (0.0, None);
        self.run
            .skeleton
            .iter()
            .for_each(|skeleton| skeleton.unpack(self.graph));
    }
}

impl Run {
    /// Whether it is a packed corpse with nothing to do in this tick. This reads as little memory as it can.
    pub fn is_undisturbed(&mut self, graph: &Graph, now: f32) -> bool {
        let is_undisturbed = self.packed.is_some_and(|[root, middle]| {
            graph.is_valid_handle(root)
                && !graph.is_valid_handle(middle)
                && notices::are_none(graph, now)
                && self
                    .corpse
                    .as_ref()
                    .is_some_and(|own| own.is_unmoved(graph))
        });
        self.packed.take_if(|_| !is_undisturbed);
        is_undisturbed
    }
}
