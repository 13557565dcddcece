//! Workarounds for faults in the engine, one to a file. The faults of its model importers are not
//! here, since the `import` module replaces those importers.
//!
//! `docs/engine-faults.md` lists the faults, and `tests/it/engine_faults.rs` has a test for each
//! that fails once the engine is fixed.

pub(crate) mod announce;
pub(crate) mod bounds;
pub(crate) mod joint_frames;
pub(crate) mod last_collider;
pub(crate) mod many_shapes;
pub(crate) mod pin;
pub(crate) mod slots;
pub(crate) mod tickets;
pub(crate) mod unsaved;
