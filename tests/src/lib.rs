//! The harness for the tests and the benchmarks: the real engine with no window, and tools that
//! measure it.

pub mod crowds;
pub mod death;
pub mod feet;
pub mod glb;
pub mod heap;
pub mod likeness;
pub mod points;
pub mod stored;
pub mod studio;
pub mod swings;
pub mod views;
pub mod wardrobe;
pub mod world;

// `build.rs` writes this file, which makes doctests of the manual's examples.
#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/manual.rs"));

/// What nearly every test needs.
pub mod prelude {
    pub use crate::{
        glb::Glb,
        points::{
            assert_points_within_mm, blender_vertices, cloud_distance, max_gap_to_nearest,
            max_pairwise_gap, read_points,
        },
        world::{
            DOLL, Listener, OUTFIT, Seed, Stalled, World, case_fixture, fault_fixture, hold_log,
            log_lines_with, passive_ragdoll, player_in_step, untailored_sharing, write_solid_png,
        },
    };
    pub use dollworks::{
        crowd::*,
        equipment::*,
        locomotion::*,
        math::{self, Mat4, Quat, Vec3},
        problem::{Problem, ProblemKind},
        ragdoll::*,
        skeleton::*,
        springs::*,
    };
    pub use dollworks_editor::stage::TICK;
    pub use fyrox::{
        core::{
            pool::Handle,
            rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom},
        },
        graph::SceneGraph,
        scene::{mesh::Mesh, node::Node},
    };
    pub use serde_json::json;
}
