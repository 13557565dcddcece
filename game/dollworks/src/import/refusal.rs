//! Why a model file is refused.

/// The cause, then the fix.
pub(super) type Refusal = String;

pub(super) const DAMAGED: &str = "the file is damaged. Export or download it again.";

pub(super) fn damaged(cause: impl std::fmt::Display) -> Refusal {
    format!("the file is damaged or cut short ({cause}). Export or download it again.")
}

pub(super) fn not_a_number(what: &str) -> Refusal {
    format!(
        "{what} is not a valid number (NaN, or far too large). Reset it in your modelling tool, and export again."
    )
}
