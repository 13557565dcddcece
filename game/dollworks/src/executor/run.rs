//! The entry point that a game's `main` calls. It finds the data, starts the log, and runs the
//! engine.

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

/// The files on the game's command line, as absolute paths. Empty unless [`run`] started the game.
pub fn named_files() -> &'static [PathBuf] {
    NAMED_FILES.get().map_or(&[], Vec::as_slice)
}

/// Picks out the arguments that name files, and makes them absolute. It skips options, and the
/// scene that follows the engine's `--override-scene`.
fn files_among(arguments: impl Iterator<Item = OsString>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut follows_scene_option = false;
    for argument in arguments {
        let is_option = argument.as_encoded_bytes().starts_with(b"-");
        if !is_option
            && !follows_scene_option
            && let Ok(file) = std::path::absolute(&argument)
        {
            files.push(file);
        }
        follows_scene_option = argument == "--override-scene" || argument == "-o";
    }
    files
}

/// Finds `data/`, starts the log `<name>.log`, and runs the engine until the game ends.
///
/// `set_up` adds the game's plugin. With `--headless` on the command line, the game plays for a
/// moment with no window. `first_scene` is the path of a scene, such as `data/scene.rgs`. It is not
/// loaded here: finding it beside the program shows that the game is packaged.
pub fn run(
    name: &str,
    first_scene: &str,
    set_up: impl FnOnce(&mut Executor) -> Result<(), Box<dyn Error>>,
) -> ExitCode {
    match play(name, first_scene, set_up) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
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
    // The log is written until this is dropped, at the end of the function.
    let _log = LogWriter::start(&log_folder.join(format!("{name}.log")));

    let is_headless = env::args_os().any(|argument| argument == "--headless");
    let event_loop = if is_headless {
        None
    } else {
        Some(EventLoop::new()?)
    };
    let mut executor = Executor::new(event_loop);
    // Hot reloading of resources would watch every file under `target/`, and a game needs none.
    executor.set_resource_hot_reloading_enabled(false);
    if is_packaged {
        // The engine would otherwise write its resource registry into `data/` at every start.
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
    let program_folder = env::current_exe()?.canonicalize()?.with_file_name("");
    if program_folder.join(first_scene).is_file() {
        env::set_current_dir(program_folder)?;
        Ok(true)
    } else if Path::new("data").is_dir() {
        Ok(false)
    } else {
        Err("there is no data folder here, or beside the program. Unpack the whole game, or run it from the project's root.".into())
    }
}

/// Creates and returns the game's folder for user data. If that fails, it returns the system's
/// folder for temporary files.
fn writable_folder(name: &str) -> PathBuf {
    if let Some(folder) = user_folder(name)
        && std::fs::create_dir_all(&folder).is_ok()
    {
        return folder;
    }
    env::temp_dir()
}
