//! Runs the game.

use fyrox::{
    core::log::Log,
    dpi::LogicalSize,
    engine::{GraphicsContext, executor::Executor},
    event_loop::EventLoop,
};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    Log::set_file_name(format!("{}.log", game::NAME));
    // The engine logs every rigid body that comes or goes, which a ragdoll makes dozens of.
    Log::set_log_info(false);

    let mut executor = Executor::new(Some(EventLoop::new()?));
    if let GraphicsContext::Uninitialized(graphics) = &mut executor.graphics_context {
        graphics.window_attributes.title = game::NAME.into();
        graphics.window_attributes.inner_size = Some(LogicalSize::new(1280, 720).into());
    }
    // It would watch every file under `target/`, and a game reloads nothing anyway.
    executor.set_resource_hot_reloading_enabled(false);
    executor.add_plugin(game::Game::default());
    executor.run();
    Ok(())
}
