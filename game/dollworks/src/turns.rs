//! Spreads expensive work over several ticks, when many characters ask for it at once.

use fyrox::{core::Uuid, scene::graph::Graph};
use std::cell::Cell;

/// For each kind of work.
const TURNS_IN_A_TICK: u32 = 10;
/// In ticks. A body that stands for longer after its death looks worse than a slow frame.
const LONGEST_WAIT: u32 = 30;

#[derive(Clone, Copy)]
pub(crate) enum Work {
    BuildRagdoll,
    PlanLook,
    Pack,
}

/// A scene, and the engine's elapsed time.
pub(crate) type Tick = (Uuid, f32);

pub(crate) fn tick(graph: &Graph, now: f32) -> Tick {
    (graph[graph.get_root()].instance_id().0, now)
}

/// Whether a caller that has `waited` this many ticks may do its work now. `now` is the engine's elapsed time.
pub(crate) fn take(work: Work, graph: &Graph, now: f32, waited: u32) -> bool {
    // A scene's scripts all run on one thread, one after another.
    thread_local!(static TAKEN: Cell<(Tick, [u32; 3])> = Cell::default());
    let (tick, (last, taken)) = (tick(graph, now), TAKEN.get());
    let mut taken = if last == tick { taken } else { [0; 3] };
    taken[work as usize] = taken[work as usize].saturating_add(1);
    TAKEN.set((tick, taken));
    taken[work as usize] <= TURNS_IN_A_TICK || waited >= LONGEST_WAIT
}
