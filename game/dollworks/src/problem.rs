//! What went wrong, in words for people and in a form for code.

use fyrox::core::log::Log;

pub(crate) use dollworks_core::problem::listed;
pub use dollworks_core::problem::{Problem, ProblemKind};

/// The latest problems of one script, oldest first. Each is logged once.
#[derive(Default)]
pub(crate) struct Problems(Vec<Problem>);

impl Problems {
    const KEPT: usize = 32;

    pub fn report(&mut self, problem: Problem) {
        if self.0.contains(&problem) {
            return;
        }
        Log::err(problem.to_string());
        if self.0.len() == Self::KEPT {
            self.0.remove(0);
        }
        self.0.push(problem);
    }

    /// Lists problems that have been logged already.
    pub fn adopt(&mut self, problems: &[Problem]) {
        for problem in problems {
            if !self.0.contains(problem) && self.0.len() < Self::KEPT {
                self.0.push(problem.clone());
            }
        }
    }

    /// The value, or `None` with the problem reported.
    pub fn check<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.report(problem)).ok()
    }

    pub fn list(&self) -> &[Problem] {
        &self.0
    }
}
