//! Reports what went wrong: a [`Problem`] has a message for people, and a [`ProblemKind`] for code.

use fyrox::core::log::Log;

pub(crate) use dollworks_core::problem::listed;
pub use dollworks_core::problem::{Problem, ProblemKind};

/// The most problems that a script keeps, so that one that keeps failing uses bounded memory.
const MAX_KEPT: usize = 32;

/// What is wrong with one script now, oldest first. Each problem is logged once.
///
/// Each problem has a `Topic`, such as one setting. When the script works on that again, it forgets
/// the topic's problems, so that a mended one leaves the list.
pub(crate) struct Problems<Topic = ()> {
    current: Vec<Problem>,
    /// The topic of each of `current`.
    topics: Vec<Topic>,
    /// The latest problems that were logged, including those that have been forgotten.
    logged: Vec<Problem>,
}

impl<Topic> Default for Problems<Topic> {
    fn default() -> Self {
        Self {
            current: Vec::new(),
            topics: Vec::new(),
            logged: Vec::new(),
        }
    }
}

impl<Topic: PartialEq + Clone> Problems<Topic> {
    /// Lists a problem under a topic, and logs it unless it has been logged before. A full list
    /// drops its oldest.
    pub fn report_on(&mut self, topic: Topic, problem: Problem) {
        if !self.logged.contains(&problem) {
            Log::err(problem.to_string());
            if self.logged.len() == MAX_KEPT {
                self.logged.remove(0);
            }
            self.logged.push(problem.clone());
        }
        self.list_under(topic, problem);
    }

    fn list_under(&mut self, topic: Topic, problem: Problem) {
        if let Some(index) = self.current.iter().position(|listed| *listed == problem) {
            self.topics[index] = topic;
            return;
        }
        if self.current.len() == MAX_KEPT {
            self.current.remove(0);
            self.topics.remove(0);
        }
        self.current.push(problem);
        self.topics.push(topic);
    }

    /// Forgets the problems of a topic.
    pub fn mend(&mut self, topic: Topic) {
        self.mend_where(|other| *other == topic);
    }

    /// Forgets the problems of each topic that `is_mended` accepts.
    pub fn mend_where(&mut self, is_mended: impl Fn(&Topic) -> bool) {
        self.forget_where(|topic, _| is_mended(topic));
    }

    fn forget_where(&mut self, is_forgotten: impl Fn(&Topic, &Problem) -> bool) {
        for index in (0..self.current.len()).rev() {
            if is_forgotten(&self.topics[index], &self.current[index]) {
                self.topics.remove(index);
                self.current.remove(index);
            }
        }
    }

    /// Reports `problems` in place of those that the topic had. One that it had already keeps its
    /// place in the list.
    pub fn replace(&mut self, topic: Topic, problems: &[Problem]) {
        self.forget_where(|other, problem| *other == topic && !problems.contains(problem));
        for problem in problems {
            self.report_on(topic.clone(), problem.clone());
        }
    }

    /// As [`Self::replace`], for problems that have been logged elsewhere.
    pub fn adopt(&mut self, topic: Topic, problems: &[Problem]) {
        self.forget_where(|other, problem| *other == topic && !problems.contains(problem));
        for problem in problems {
            self.list_under(topic.clone(), problem.clone());
        }
    }

    /// Whether the topic has any problem.
    pub fn has(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// The problems, oldest first.
    pub fn list(&self) -> &[Problem] {
        &self.current
    }
}

/// The same calls for the default topic.
impl<Topic: PartialEq + Clone + Default> Problems<Topic> {
    /// Lists a problem that has been logged elsewhere.
    pub fn list_logged(&mut self, problem: &Problem) {
        if !self.current.contains(problem) {
            self.list_under(Topic::default(), problem.clone());
        }
    }

    /// Does [`Self::report_on`] for the default topic, unless the problem is listed under any.
    pub fn report(&mut self, problem: Problem) {
        if !self.current.contains(&problem) {
            self.report_on(Topic::default(), problem);
        }
    }

    /// Returns the value of a result, or reports its problem and returns `None`.
    pub fn check<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.report(problem)).ok()
    }

    /// Forgets every problem.
    pub fn clear(&mut self) {
        self.mend_where(|_| true);
    }
}
