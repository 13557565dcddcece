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
    let log_folder = move_in()?;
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

/// Makes the folder with `data/` the working directory, and returns the folder for the log.
/// A packaged game has `data/` beside it, may be started from anywhere, and may not write there.
fn move_in() -> Result<PathBuf, Box<dyn Error>> {
    let home = env::current_exe()?.canonicalize()?.with_file_name("");
    if home.join(game::SCENE).is_file() {
        env::set_current_dir(home)?;
        let own = dirs::data_dir().map(|folder| folder.join(game::NAME));
        Ok(own.filter(|own| std::fs::create_dir_all(own).is_ok()).unwrap_or_else(env::temp_dir))
    } else if std::path::Path::new("data").is_dir() {
        Ok(PathBuf::new())
    } else {
        Err("there is no data folder here, or beside the program. Unpack the whole game, or run it from the project's root.".into())
    }
}
