//! `editor package`: makes a folder and an archive to hand to players, with Fyrox's export tools.

use crate::{check, stage::Stage};
use fyrox::{core::log::Log, plugin::Plugin, walkdir::WalkDir};
use fyrox_build_tools::export::{ExportOptions, export};
use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    error::Error,
    fs,
    path::Path,
    process::Command,
};

/// Checks the data, builds the game for release, and writes its folder and archive into `build/`.
///
/// `P` is the game's plugin, and `name` is the game's name.
pub fn run<P: Plugin + Default>(name: &str) -> Result<(), Box<dyn Error>> {
    check::run::<P>()?;

    let name = safe_file_name(name);
    let folder = Path::new("build").join(&name);
    let archive = format!("build/{name}-{OS}-{ARCH}.tar.gz");

    // Build first, because the export shows no progress and drops the compiler's errors.
    // The export builds with no `RUSTFLAGS`, so this build does too.
    run_command(
        Command::new("cargo")
            .args(["build", "--package", "executor", "--release"])
            .env_remove("RUSTFLAGS"),
    )?;

    Log::set_log_info(false);
    // A stage is an engine with no window. The export needs only its resource manager.
    let data_folder = None;
    let stage = Stage::quiet(P::default(), data_folder);
    export_game(&stage, &folder)?;
    check_data_was_copied(&folder)?;
    finish_folder(&folder, &name)?;

    run_command(Command::new("tar").args(["-czf", &archive, "-C", "build", "--", &name]))?;
    println!("Made {} and {archive}.", folder.display());
    Ok(())
}

/// Replaces everything but letters, digits and underscores with hyphens.
fn safe_file_name(name: &str) -> String {
    name.replace(
        |letter: char| !letter.is_alphanumeric() && letter != '_',
        "-",
    )
}

/// Runs Fyrox's export, which copies the executable and the data into `folder`.
fn export_game(stage: &Stage, folder: &Path) -> Result<(), Box<dyn Error>> {
    // A stage's file access is read-only, and the export has to write.
    let resources = stage.executor.resource_manager.clone();
    resources
        .state()
        .set_resource_io(std::sync::Arc::new(fyrox::asset::io::FsResourceIo));

    let options = ExportOptions {
        destination_folder: folder.to_path_buf(),
        open_destination_folder: false,
        ..Default::default()
    };
    let cancel_flag = Default::default();
    export(options, cancel_flag, resources)?;
    Ok(())
}

/// Fails if `folder` lacks a file of `data/`. The export only logs a file that it could not copy.
fn check_data_was_copied(folder: &Path) -> Result<(), String> {
    for file in WalkDir::new("data").into_iter().flatten() {
        if !folder.join(file.path()).exists() {
            return Err(format!(
                "{} was not copied. Check its permissions, and the free space.",
                file.path().display()
            ));
        }
    }
    Ok(())
}

/// Names the executable after the game, removes the compiler's files, and adds the licences.
fn finish_folder(folder: &Path, name: &str) -> std::io::Result<()> {
    fs::rename(
        folder.join(format!("executor{EXE_SUFFIX}")),
        folder.join(format!("{name}{EXE_SUFFIX}")),
    )?;

    // The export copies these too, since they have the executable's stem. Either may be absent.
    for compiler_file in ["executor.d", "executor.pdb"] {
        fs::remove_file(folder.join(compiler_file)).ok();
    }

    if Path::new("LICENSE").is_file() {
        fs::copy("LICENSE", folder.join("LICENSE"))?;
    }
    fs::write(
        folder.join("LICENSE-DOLLWORKS"),
        dollworks::tooling::LICENSE,
    )
}

/// Runs a program to its end, with its output shown to the user.
fn run_command(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("{program} failed. Its own messages are above.")),
        Err(error) => Err(format!(
            "{program} cannot be started ({error}). Install it."
        )),
    }
}
