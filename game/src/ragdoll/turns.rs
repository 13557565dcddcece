//! Making a ragdoll's bodies and joints is dear, so when many die at once they take turns. One that waits
//! holds its pose, and keeps its pushes.

use fyrox::{core::Uuid, scene::graph::Graph};
use std::cell::Cell;

const RAGDOLLS_IN_A_TICK: u32 = 10;
/// In ticks. A body that stands for longer after its death looks worse than a slow frame.
const LONGEST_WAIT: u32 = 30;

/// Whether it is the turn of one who has `waited` for so many ticks. `now` is the engine's elapsed time.
pub(super) fn take(graph: &Graph, now: f32, waited: u32) -> bool {
    // A scene's scripts all run on one thread, one after another.
    thread_local!(static TAKEN: Cell<((Uuid, f32), u32)> = const { Cell::new(((Uuid::nil(), 0.0), 0)) });
    let (tick, (last, taken)) = ((graph[graph.get_root()].instance_id().0, now), TAKEN.get());
    let taken = if last == tick { taken } else { 0 };
    TAKEN.set((tick, taken.saturating_add(1)));
    taken < RAGDOLLS_IN_A_TICK || waited >= LONGEST_WAIT
}
