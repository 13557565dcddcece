//! Modular characters for Fyrox: equipment, shared skeletons and ragdolls.
//!
//! A game calls [`register`] and [`register_property_editors`] from its plugin. An upgrade replaces this
//! package whole, so keep your own code out of it.

// The scripts, and what a game calls.
pub mod crowd;
pub mod equipment;
pub mod executor;
pub mod inspector;
pub mod locomotion;
pub mod orbit_camera;
pub mod ragdoll;
#[doc(hidden)]
pub mod scripts;
pub mod showroom;
pub mod skeleton;
pub mod springs;
mod start;

// What the scripts use.
mod chains;
mod mesh;
mod physics;
pub mod pose;

// What those use.
pub mod import;
pub mod packs;
mod rig;
mod tailor;

// What all of them use.
mod cache;
mod geometry;
mod importance;
mod material;
pub mod math;
mod prefetch;
pub mod problem;
pub mod ray;
mod runtime;
mod simd;
mod text;
mod turns;
mod user_folder;
mod whole_file;
mod workarounds;

pub use inspector::register_property_editors;
pub use runtime::Runtime;
pub use scripts::register;
pub use start::start;
pub use user_folder::user_folder;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The licence asks that this text goes with every copy of a game.
#[doc(hidden)]
pub const LICENSE: &str = include_str!("../LICENSE");

/// Drops the shared meshes and plans that no character is using, as at the end of a level. Without
/// this each cache keeps its latest, up to a limit. The engine frees an unused file by itself after a minute.
pub fn free_unused() {
    trim_caches(cache::Keep::InUse);
}

/// Call it after reloading a file, so that what is put on from then on is made from the new one.
pub fn forget_plans() {
    trim_caches(cache::Keep::Nothing);
}

fn trim_caches(keep: cache::Keep) {
    equipment::trim_caches(keep);
    mesh::pipeline::trim_caches(keep);
    chains::trim_caches(keep);
    physics::trim_caches(keep);
    pose::trim_caches(keep);
    tailor::trim_caches(keep);
    rig::trim_caches(keep);
}
