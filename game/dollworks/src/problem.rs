//! Reports what went wrong: a [`Problem`] has a message for people, and a [`ProblemKind`] for code.

use fyrox::core::log::Log;

pub(crate) use dollworks_core::problem::listed;
pub use dollworks_core::problem::{Problem, ProblemKind};

/// The latest problems of one script, oldest first. Each is logged once.
#[derive(Default)]
pub(crate) struct Problems {
    latest: Vec<Problem>,
}

impl Problems {
    /// The longest that the list gets, so that a script that keeps failing uses bounded memory.
    const MAX_KEPT: usize = 32;

    /// Logs and lists a problem, unless it is listed already. A full list drops its oldest.
    pub fn report(&mut self, problem: Problem) {
        if self.latest.contains(&problem) {
            return;
        }
        Log::err(problem.to_string());
        if self.latest.len() == Self::MAX_KEPT {
            self.latest.remove(0);
        }
        self.latest.push(problem);
    }

    /// Lists problems that have been logged elsewhere, as far as there is room.
    pub fn adopt(&mut self, problems: &[Problem]) {
        for problem in problems {
            if !self.latest.contains(problem) && self.latest.len() < Self::MAX_KEPT {
                self.latest.push(problem.clone());
            }
        }
    }

    /// Returns the value of a result, or reports its problem and returns `None`.
    pub fn check<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(problem) => {
                self.report(problem);
                None
            }
        }
    }

    /// The problems, oldest first.
    pub fn list(&self) -> &[Problem] {
        &self.latest
    }
}
