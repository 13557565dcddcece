//! One file for each engine fault that is not the importers'. `docs/engine-faults.md` lists them,
//! and `tests/it/engine_faults.rs` has a test for each that fails once the engine is cured.

pub(crate) mod announce;
pub(crate) mod bounds;
pub(crate) mod joint_frames;
pub(crate) mod last_collider;
pub(crate) mod pin;
pub(crate) mod slots;
pub(crate) mod tickets;
pub(crate) mod unsaved;
