//! `editor package`: a folder and an archive to hand to players, made with Fyrox's export tools.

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

/// `P` is the game's plugin, and `name` its name.
pub fn run<P: Plugin + Default>(name: &str) -> Result<(), Box<dyn Error>> {
    check::run::<P>()?;
    let name: String = name
        .chars()
        .map(|c| {
            if c.is_alphanumeric() || c == '_' {
                c
            } else {
                '-'
            }
        })
        .collect();
    let (folder, archive) = (
        Path::new("build").join(&name),
        format!("build/{name}-{OS}-{ARCH}.tar.gz"),
    );

    // The export shows no progress, and drops the compiler's errors.
    run_command(
        Command::new("cargo")
            .args(["build", "--package", "executor", "--release"])
            .env_remove("RUSTFLAGS"),
    )?;
    Log::set_log_info(false);
    let stage = Stage::quiet(P::default(), None);
    let resources = stage.executor.resource_manager.clone();
    resources
        .state()
        .set_resource_io(std::sync::Arc::new(fyrox::asset::io::FsResourceIo));
    let options = ExportOptions {
        destination_folder: folder.clone(),
        open_destination_folder: false,
        ..Default::default()
    };
    export(options, Default::default(), resources)?;

    // It only logs a file that it could not copy.
    let files = WalkDir::new("data").into_iter().flatten();
    if let Some(lost) = files
        .into_iter()
        .find(|file| !folder.join(file.path()).exists())
    {
        return Err(format!(
            "{} was not copied. Check its permissions, and the free space.",
            lost.path().display()
        )
        .into());
    }
    fs::rename(
        folder.join(format!("executor{EXE_SUFFIX}")),
        folder.join(format!("{name}{EXE_SUFFIX}")),
    )?;
    // It also takes the compiler's notes, which have the same stem.
    ["executor.d", "executor.pdb"]
        .into_iter()
        .for_each(|notes| _ = fs::remove_file(folder.join(notes)));
    if Path::new("LICENSE").is_file() {
        fs::copy("LICENSE", folder.join("LICENSE"))?;
    }
    fs::write(folder.join("LICENSE-DOLLWORKS"), dollworks::LICENSE)?;
    run_command(Command::new("tar").args(["-czf", &archive, "-C", "build", "--", &name]))?;
    println!("Made {} and {archive}.", folder.display());
    Ok(())
}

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
