//! Finds the manual's pages, and turns on the tests that need rigged models from third parties if
//! their folder is there.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

fn main() -> Result<(), Box<dyn Error>> {
    let project = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    write_manual(&project)?;
    find_rigs(&project);
    Ok(())
}

/// Writes `manual.rs`, in which each page of `docs/` is the documentation of an empty module. That
/// makes `cargo test` compile the page's Rust examples.
fn write_manual(project: &Path) -> Result<(), Box<dyn Error>> {
    let mut manual = String::new();
    if let Ok(entries) = fs::read_dir(project.join("docs")) {
        for page in entries.flatten().map(|entry| entry.path()) {
            if page.extension().is_some_and(|extension| extension == "md") {
                let name = page
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
                manual += &format!("#[doc = include_str!({page:?})]\nmod page_{name} {{}}\n");
            }
        }
    }

    let out_folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_folder.join("manual.rs"), manual)?;
    println!("cargo::rerun-if-changed=../docs");
    Ok(())
}

/// Passes the rigs' folder to the tests as `RIGS`, and sets `cfg(has_rigs)` if it exists.
fn find_rigs(project: &Path) {
    let rigs =
        env::var_os("DOLLWORKS_RIGS").map_or_else(|| project.join("../shared/rigs"), PathBuf::from);
    println!("cargo::rerun-if-env-changed=DOLLWORKS_RIGS");
    println!("cargo::rustc-check-cfg=cfg(has_rigs)");
    println!("cargo::rustc-env=RIGS={}", rigs.display());
    if rigs.is_dir() {
        println!("cargo::rustc-cfg=has_rigs");
        println!("cargo::rerun-if-changed={}", rigs.display());
    }
}
