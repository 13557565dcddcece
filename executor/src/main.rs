//! Runs the game. With `--headless` it plays for a moment with no window, and reports.

mod headless;
#[cfg(feature = "dylib")]
mod hot_reload;

use fyrox::{
    core::log::Log,
    dpi::LogicalSize,
    engine::{GraphicsContext, executor::Executor},
    event_loop::EventLoop,
};
use std::{env, error::Error, path::PathBuf, process::ExitCode};

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let is_packaged = move_in()?;
    let log_folder = if is_packaged { user_folder() } else { PathBuf::new() };
    Log::set_file_name(log_folder.join(format!("{}.log", game::NAME)));
    // The engine logs every rigid body that comes or goes, which a ragdoll makes dozens of.
    Log::set_log_info(false);

    let is_headless = env::args_os().any(|argument| argument == "--headless");
    let mut executor = Executor::new(if is_headless { None } else { Some(EventLoop::new()?) });
    if let GraphicsContext::Uninitialized(graphics) = &mut executor.graphics_context {
        graphics.window_attributes.title = game::NAME.into();
        graphics.window_attributes.inner_size = Some(LogicalSize::new(1280, 720).into());
    }
    // It would watch every file under `target/`, and a game reloads nothing anyway.
    executor.set_resource_hot_reloading_enabled(false);
    if is_packaged {
        // The engine would write its registry at every start.
        game::import::ReadOnlyIo::install(&executor.resource_manager, "data".as_ref());
    }
    #[cfg(feature = "dylib")]
    executor.add_dynamic_plugin_custom(hot_reload::Reloading::new()?);
    #[cfg(not(feature = "dylib"))]
    executor.add_plugin(game::Game::default());
    if is_headless {
        return headless::run(executor);
    }
    executor.run();
    Ok(())
}

/// Makes the folder with `data/` the working directory, and returns whether the game is packaged.
/// A packaged game has `data/` beside it, may be started from anywhere, and may not write there.
fn move_in() -> Result<bool, Box<dyn Error>> {
    let home = env::current_exe()?.canonicalize()?.with_file_name("");
    if home.join(game::SCENE).is_file() {
        env::set_current_dir(home)?;
        Ok(true)
    } else if std::path::Path::new("data").is_dir() {
        Ok(false)
    } else {
        Err("there is no data folder here, or beside the program. Unpack the whole game, or run it from the project's root.".into())
    }
}

fn user_folder() -> PathBuf {
    let own = dirs::data_dir().map(|folder| folder.join(game::NAME));
    own.filter(|own| std::fs::create_dir_all(own).is_ok()).unwrap_or_else(env::temp_dir)
}
