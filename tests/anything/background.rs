//! Decides when the engine's background tasks run, so that no game depends on the machine's speed.

use fyrox::asset::manager::ResourceManager;
use std::sync::mpsc::{self, Sender};

/// Keeps each thread of the engine's task pool busy, and frees one of them on request. Files then
/// load and meshes are built only between two ticks, and in the order in which they were asked for.
pub struct Background {
    resources: ResourceManager,
    /// One for each thread, which waits until this is dropped.
    holds: Vec<Sender<()>>,
}

impl Background {
    /// Stops all background work.
    pub fn stopped(resources: &ResourceManager) -> Self {
        let mut background = Self {
            resources: resources.clone(),
            holds: Vec::new(),
        };
        // The pool has this many threads.
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            background.hold_a_thread();
        }
        background
    }

    /// Lets all work that has been asked for finish.
    pub fn finish_all(&mut self) {
        self.finish_all_after(|| {});
    }

    /// Does `action`, which may wait for a file, and then lets all other work finish too.
    pub fn finish_all_after<T>(&mut self, action: impl FnOnce() -> T) -> T {
        self.holds.pop();
        let result = action();
        self.hold_a_thread();
        // A file that needs another goes to the back of the queue.
        while self.resources.state().count_pending_resources() > 0 {
            self.holds.pop();
            self.hold_a_thread();
        }
        result
    }

    /// Queues a task that blocks its thread, and waits until all earlier tasks have made way for it.
    fn hold_a_thread(&mut self) {
        let (hold, release) = mpsc::channel();
        let (has_started, start) = mpsc::channel();
        self.resources.task_pool().spawn_task(async move {
            has_started.send(()).unwrap();
            release.recv().ok();
        });
        start.recv().unwrap();
        self.holds.push(hold);
    }
}
