//! Runs jobs in the background, one at a time.
//!
//! A blast can bring dozens of new parts into view at once. On all of the engine's threads together,
//! they would take the main thread's core for several frames.

use fyrox::core::{parking_lot::Mutex, task::TaskPool};
use std::{collections::VecDeque, sync::Arc};

type Job = Box<dyn FnOnce() + Send>;

/// A queue of jobs. They are all done, even if it is dropped.
#[derive(Default)]
pub(super) struct Worker {
    queue: Arc<Mutex<Queue>>,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    /// Whether a task is taking jobs from it.
    is_served: bool,
}

impl Worker {
    /// Has a job run after those before it.
    pub fn add(&self, tasks: &TaskPool, job: impl FnOnce() + Send + 'static) {
        let mut queue = self.queue.lock();
        queue.jobs.push_back(Box::new(job));
        if !std::mem::replace(&mut queue.is_served, true) {
            let queue = self.queue.clone();
            tasks.spawn_task(async move {
                while let Some(job) = next_job(&queue) {
                    job();
                }
            });
        }
    }
}

fn next_job(queue: &Mutex<Queue>) -> Option<Job> {
    let mut queue = queue.lock();
    let job = queue.jobs.pop_front();
    queue.is_served = job.is_some();
    job
}
