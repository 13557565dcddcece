//! What a game's `main` calls.

use super::{headless::play_headless, log::LogWriter};
use crate::{import::ReadOnlyIo, user_folder::user_folder};
use fyrox::{engine::executor::Executor, event_loop::EventLoop};
use std::{
    env,
    error::Error,
    ffi::OsString,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::OnceLock,
};

static NAMED_FILES: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// The files on the game's command line, as whole paths. Empty unless [`run`] started the game.
pub fn named_files() -> &'static [PathBuf] {
    NAMED_FILES.get().map_or(&[], Vec::as_slice)
}

/// Leaves out options, and the scene that one of the engine's options takes.
fn files_among(arguments: impl Iterator<Item = OsString>) -> Vec<PathBuf> {
    let mut is_scene = false;
    let files = arguments.filter(|own| {
        let was_scene = std::mem::replace(&mut is_scene, own == "--override-scene" || own == "-o");
        !was_scene && !own.as_encoded_bytes().starts_with(b"-")
    });
    files
        .filter_map(|file| std::path::absolute(file).ok())
        .collect()
}

/// Finds `data/`, starts the log `<name>.log`, and runs the engine until the game ends. `set_up` adds the
/// game's plugin. With `--headless` on the command line, it plays for a moment with no window.
pub fn run(
    name: &str,
    first_scene: &str,
    set_up: impl FnOnce(&mut Executor) -> Result<(), Box<dyn Error>>,
) -> ExitCode {
    let result = play(name, first_scene, set_up);
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn play(
    name: &str,
    first_scene: &str,
    set_up: impl FnOnce(&mut Executor) -> Result<(), Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    NAMED_FILES.get_or_init(|| files_among(env::args_os().skip(1)));
    let is_packaged = enter_game_folder(first_scene)?;
    let log_folder = if is_packaged {
        writable_folder(name)
    } else {
        PathBuf::new()
    };
    let _log = LogWriter::start(&log_folder.join(format!("{name}.log")));

    let is_headless = env::args_os().any(|argument| argument == "--headless");
    let mut executor = Executor::new(if is_headless {
        None
    } else {
        Some(EventLoop::new()?)
    });
    // It would watch every file under `target/`, and a game reloads nothing anyway.
    executor.set_resource_hot_reloading_enabled(false);
    if is_packaged {
        // The engine would write its registry at every start.
        ReadOnlyIo::install(&executor.resource_manager, "data".as_ref());
    }
    set_up(&mut executor)?;
    if is_headless {
        return play_headless(executor);
    }
    executor.run();
    Ok(())
}

/// Makes the folder with `data/` the working directory, and returns whether the game is packaged.
/// A packaged game has `data/` beside it, may be started from anywhere, and may not write there.
fn enter_game_folder(first_scene: &str) -> Result<bool, Box<dyn Error>> {
    let home = env::current_exe()?.canonicalize()?.with_file_name("");
    if home.join(first_scene).is_file() {
        env::set_current_dir(home)?;
        Ok(true)
    } else if Path::new("data").is_dir() {
        Ok(false)
    } else {
        Err("there is no data folder here, or beside the program. Unpack the whole game, or run it from the project's root.".into())
    }
}

fn writable_folder(name: &str) -> PathBuf {
    user_folder(name)
        .filter(|own| std::fs::create_dir_all(own).is_ok())
        .unwrap_or_else(env::temp_dir)
}
