//! What went wrong, in words for people and in a form for code.

use fyrox::core::log::Log;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A file is missing, or could not be loaded.
    BadFile,
    /// A field of a script, or an argument of a call, cannot work.
    BadSetting,
    /// A look names a character, an item or a variant that there is not.
    NotInCatalog,
    /// An item was offered to a slot that it is not made for.
    WrongSlot,
    /// A host or a part has no bones.
    NoSkeleton,
    /// Too few of a part's bones are found on the host.
    BonesDoNotMatch,
    /// Humanoid roles are needed, and are not found.
    NotHumanoid,
    /// An item is worn as it was made, since it cannot be tailored to this body.
    NotTailored,
    /// A rigid item is shown far from the bone that holds it.
    FarFromBone,
    /// There is no item to drop or to pick up.
    NoItem,
    /// A chain of bones cannot swing as its model has it.
    BadChain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    pub kind: ProblemKind,
    /// The file or node at fault.
    pub subject: String,
    /// The cause, then the fix.
    pub message: String,
}

impl Problem {
    pub fn new(kind: ProblemKind, subject: impl fmt::Display, message: impl Into<String>) -> Self {
        Self {
            kind,
            subject: subject.to_string(),
            message: message.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject, self.message)
    }
}

impl std::error::Error for Problem {}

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

/// "a, b, c and 12 more": a list short enough for a message.
pub(crate) fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown: Vec<_> = items
        .by_ref()
        .take(SHOWN)
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        _ if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
