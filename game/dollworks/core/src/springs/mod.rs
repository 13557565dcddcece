//! Spring bones: chains that hang off a body, and the solver that swings them.
//!
//! [`Chains`] describes those of one item or body. A [`SpringPlan`] joins all of a character's with
//! their colliders, and a [`Swing`] is that plan in motion.
//!
//! These terms are used throughout:
//!
//! | Term | Meaning |
//! |---|---|
//! | Host | The body that the chains hang from |
//! | Carrier | The host's bone that one chain hangs from |
//! | Head, tail | A bone's pivot, and its far end |
//! | Joint | A chain's bone as a [`SpringPlan`] has it |
//! | Frame | A host's bone whose world transform the solver reads |
//! | Human metre | The length on a body that matches one metre on a body of human size |

mod body;
mod chains;
mod colliders;
mod find;
mod item;
mod plan;
mod settings;
mod sheets;
mod solver;
mod swing;
#[cfg(test)]
mod tests;
mod vrm;

pub use body::of_body;
pub use chains::{Chains, ItemClip};
pub use item::{apply_item_settings, follow_tailoring, of_item};
pub use plan::{JointSource, SpringPlan};
pub use settings::{Spring, SpringPreset};
pub use solver::Environment;
pub use swing::Swing;
pub use vrm::VrmSource;
