//! Why a model file is refused.

/// A message for the user that gives the cause, then the fix.
pub(super) type Refusal = String;

/// The refusal for a file that made a loader panic, so that the cause is unknown.
pub(super) const DAMAGED: &str = "the file is damaged. Export or download it again.";

/// The refusal for a file that breaks the rules of its format.
pub(super) fn damaged(cause: impl std::fmt::Display) -> Refusal {
    format!("the file is damaged or cut short ({cause}). Export or download it again.")
}

/// The refusal for a value that is NaN or out of range. `what` names the value.
pub(super) fn not_a_number(what: &str) -> Refusal {
    format!(
        "{what} is not a valid number (NaN, or far too large). Reset it in your modelling tool, and export again."
    )
}
