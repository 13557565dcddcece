//! Turns on the tests that need other people's rigs, if their folder is there.

use std::{env, path::PathBuf};

fn main() {
    let beside_project =
        || PathBuf::from(env::var("CARGO_MANIFEST_DIR").unwrap_or_default()).join("../../shared/rigs");
    let rigs = env::var_os("DOLLWORKS_RIGS").map_or_else(beside_project, PathBuf::from);
    println!("cargo::rerun-if-env-changed=DOLLWORKS_RIGS");
    println!("cargo::rustc-check-cfg=cfg(has_rigs)");
    println!("cargo::rustc-env=RIGS={}", rigs.display());
    if rigs.is_dir() {
        println!("cargo::rustc-cfg=has_rigs");
        println!("cargo::rerun-if-changed={}", rigs.display());
    }
}
