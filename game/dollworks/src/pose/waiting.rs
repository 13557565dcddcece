//! What a pipeline does in a tick in which the bones in the scene are left as they are, or are packed away.

use super::{
    buffer::Changed,
    footwork::Feet,
    pipeline::{Pipeline, read_source},
};
use crate::{
    importance::{Candidate, Choice},
    math::Mat4,
    rig::packed,
    simd,
    turns::{self, Work},
};
use fyrox::{graph::SceneGraph, scene::graph::Graph};

/// A body stays unpacked for at least this many ticks, since whoever has needed its bones may need them again.
const UNPACKED: u16 = 60;

impl Pipeline {
    pub(super) fn candidate(&self) -> Candidate {
        let (waited, is_packed) = (
            self.waiting.missed.0.saturating_add(1),
            self.waiting.packed_source.is_some(),
        );
        Candidate {
            body: self.skeleton().body(),
            waited,
            is_shared: self.waiting.is_shared,
            is_packed,
        }
    }

    /// Ends a tick of `dt` seconds with no run, if it is not due or is packed. Returns whether it has.
    pub(super) fn wait(
        &mut self,
        graph: &mut Graph,
        displaced: &[Changed],
        choice: Choice,
        now: f32,
        dt: f32,
    ) -> bool {
        // It takes two runs to tell whether the bones are shared.
        let can_wait = self.physics.is_none()
            && !self.input.is_empty()
            && self.waiting.runs > 1
            && self.last_run != Some(now);
        let can_pack = can_wait
            && choice.is_packed
            && !self.waiting.is_shared
            && self.input.playback.is_some();
        if self.waiting.packed_source.is_some() {
            if !can_pack || graph.is_valid_handle(self.skeleton().middle()) {
                return false;
            }
        } else {
            self.waiting.unpacked_for = self.waiting.unpacked_for.saturating_add(1);
            if can_pack
                && self.waiting.unpacked_for >= UNPACKED
                && turns::take(Work::Pack, graph, now, 0)
            {
                self.pack(graph, displaced);
            }
        }
        if !can_wait || choice.is_due && self.waiting.packed_source.is_none() {
            return false;
        }
        if choice.is_due {
            self.pose_packed(graph, now);
        } else {
            let (ticks, seconds) = self.waiting.missed;
            self.waiting.missed = (ticks.saturating_add(1), seconds + dt);
        }
        (self.waiting.skipped, self.waiting.skipped_at) =
            (Some(std::mem::take(&mut self.input)), Some(now));
        true
    }

    fn pack(&mut self, graph: &mut Graph, displaced: &[Changed]) {
        self.waiting.unpacked_for = 0;
        self.waiting.is_shared = read_source(graph, &mut self.pose, displaced, &self.input, true);
        if !self.waiting.is_shared {
            self.skeleton().pack(graph);
            self.waiting.packed_source = self
                .skeleton()
                .packed(graph)
                .map(|_| self.pose.locals().into());
        }
        self.pose.release();
    }

    fn pose_packed(&mut self, graph: &mut Graph, now: f32) {
        self.catch_up();
        self.pose.fill(
            graph,
            self.waiting.packed_source.as_deref().unwrap_or_default(),
        );
        self.apply(graph, now);
        if let Some(packed) = packed::under_mut(graph, self.skeleton().root()) {
            packed
                .drawing
                .set_pose(self.pose.in_model(), self.skeleton().rig.reach());
        }
        self.pose.release();
    }

    /// Each bone's transform in the world, had the last tick been a run. `None` if the body is drawn so.
    pub(super) fn true_pose(&self, graph: &Graph, displaced: &[Changed]) -> Option<Vec<Mat4>> {
        let is_drawn = self.waiting.missed.0 == 0 && self.skeleton().packed(graph).is_some();
        let (input, mut pose) = (
            self.waiting.skipped.as_ref().filter(|_| !is_drawn)?,
            self.pose.twin(),
        );
        match &self.waiting.packed_source {
            Some(source) => pose.fill(graph, source),
            None => _ = read_source(graph, &mut pose, displaced, input, true),
        }
        input.apply(
            graph,
            &mut pose,
            &mut Feet::default(),
            self.waiting.skipped_at?,
        );
        let (root, bones) = (pose.world(0), pose.in_model());
        pose.release();
        Some(
            bones
                .into_iter()
                .map(|bone| root * simd::matrix(bone))
                .collect(),
        )
    }
}
