//! What went wrong, in words for people and in a form for code.

use std::fmt;

/// The category of a [`Problem`], for code to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A file is missing, or could not be loaded.
    BadFile,
    /// A field of a script, or an argument of a call, cannot work.
    BadSetting,
    /// A look (a choice of character and items) names a character, an item or a variant that the
    /// catalog lacks.
    NotInCatalog,
    /// An item was offered to a slot that it is not made for.
    WrongSlot,
    /// A host (a character) or a part (a model that it wears) has no bones.
    NoSkeleton,
    /// Too few of a part's bones are found on the host.
    BonesDoNotMatch,
    /// Humanoid roles are needed, and are not found.
    NotHumanoid,
    /// An item is worn as it was made, since it cannot be tailored (reshaped) to this body.
    NotTailored,
    /// A rigid item is shown far from the bone that holds it.
    FarFromBone,
    /// There is no item to drop or to pick up.
    NoItem,
    /// A chain of bones cannot swing as its model has it.
    BadChain,
    /// A body has bones, but its mesh is not bound to them.
    NoSkinWeights,
}

/// Something that went wrong, and how to fix it. It prints as `subject: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Its category.
    pub kind: ProblemKind,
    /// The file or node at fault.
    pub subject: String,
    /// The cause, then the fix.
    pub message: String,
}

impl Problem {
    /// A problem with the file or node `subject`. `message` gives the cause, then the fix.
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

/// Joins items into a list that is short enough for a message, such as "a, b, c and 12 more". An
/// empty list gives "none".
pub fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const MAX_SHOWN: usize = 12;

    let mut items = items.into_iter();
    let shown: Vec<_> = items
        .by_ref()
        .take(MAX_SHOWN)
        .map(|item| item.to_string())
        .collect();
    let hidden_count = items.count();

    if shown.is_empty() {
        "none".into()
    } else if hidden_count == 0 {
        shown.join(", ")
    } else {
        format!("{} and {hidden_count} more", shown.join(", "))
    }
}
