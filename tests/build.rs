//! Finds the manual's pages, and turns on the tests that need other people's rigs if their folder is there.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let project = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");

    // As documentation, a page has its Rust examples compiled by `cargo test`.
    let pages = fs::read_dir(project.join("docs"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut manual = String::new();
    for page in pages.filter(|page| page.extension().is_some_and(|kind| kind == "md")) {
        let name = page
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        manual += &format!("#[doc = include_str!({page:?})]\nmod page_{name} {{}}\n");
    }
    fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("manual.rs"),
        manual,
    )?;
    println!("cargo::rerun-if-changed=../docs");

    let rigs =
        env::var_os("DOLLWORKS_RIGS").map_or_else(|| project.join("../shared/rigs"), PathBuf::from);
    println!("cargo::rerun-if-env-changed=DOLLWORKS_RIGS");
    println!("cargo::rustc-check-cfg=cfg(has_rigs)");
    println!("cargo::rustc-env=RIGS={}", rigs.display());
    if rigs.is_dir() {
        println!("cargo::rustc-cfg=has_rigs");
        println!("cargo::rerun-if-changed={}", rigs.display());
    }
    Ok(())
}
