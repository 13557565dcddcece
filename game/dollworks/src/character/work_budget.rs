//! Spreads expensive work over several ticks, when many characters ask for it at once.

/// How many characters may do each kind of work in one tick.
const JOBS_PER_TICK: u32 = 10;

/// At least one in this many of the bodies that wait to be packed is packed in each tick. Each tick
/// costs time for every body that still waits, so a fixed number would take quadratic time in all.
const PACKING_BACKLOG_DIVISOR: u32 = 8;

/// After this wait a job runs whatever the budget. A body that stands for longer after its death
/// looks worse than a slow frame.
const MAX_WAIT_TICKS: u32 = 30;

/// A kind of work that has a budget of its own.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// Building the rigid bodies and joints of a ragdoll.
    BuildRagdoll,
    /// Planning the meshes of what a character wears.
    PlanLook,
    /// Taking a body's bone nodes out of the graph, which saves time in a crowd.
    Pack,
}

/// The number of kinds of work. `Pack` must stay the last variant.
const WORK_KIND_COUNT: usize = Work::Pack as usize + 1;

/// How much of each kind of work has been asked for in this tick.
#[derive(Default)]
pub(crate) struct WorkBudget {
    /// The number of requests, granted or not, indexed by [`Work`].
    jobs: [u32; WORK_KIND_COUNT],
    /// The number of requests to pack in the tick before.
    last_pack_jobs: u32,
}

impl WorkBudget {
    /// Starts the count of a new tick.
    pub fn begin_tick(&mut self) {
        self.last_pack_jobs = self.jobs[Work::Pack as usize];
        self.jobs = Default::default();
    }

    /// Counts a request, and returns whether the caller may do its work now. `ticks_waited` is how
    /// long that caller has been refused.
    pub fn try_spend(&mut self, work: Work, ticks_waited: u32) -> bool {
        let limit = match work {
            Work::Pack => JOBS_PER_TICK.max(self.last_pack_jobs / PACKING_BACKLOG_DIVISOR),
            Work::BuildRagdoll | Work::PlanLook => JOBS_PER_TICK,
        };
        let jobs = &mut self.jobs[work as usize];
        *jobs = jobs.saturating_add(1);
        *jobs <= limit || ticks_waited >= MAX_WAIT_TICKS
    }
}
