//! Spreads expensive work over several ticks, when many characters ask for it at once.

/// How many characters may do each kind of work in one tick.
const JOBS_PER_TICK: u32 = 10;

/// In ticks. A body that stands for longer after its death looks worse than a slow frame.
const MAX_WAIT: u32 = 30;

/// A kind of work that has a budget of its own.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    BuildRagdoll,
    PlanLook,
    Pack,
}

/// How much of each kind of work has been asked for in this tick.
#[derive(Default)]
pub(crate) struct WorkBudget {
    /// By [`Work`].
    jobs: [u32; 3],
}

impl WorkBudget {
    /// Whether a caller that has been put off for `ticks_waited` may do its work now.
    pub fn try_spend(&mut self, work: Work, ticks_waited: u32) -> bool {
        let jobs = &mut self.jobs[work as usize];
        *jobs = jobs.saturating_add(1);
        *jobs <= JOBS_PER_TICK || ticks_waited >= MAX_WAIT
    }
}
