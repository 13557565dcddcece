//! Runs the game. With `--headless` it plays for a moment with no window, and prints what the
//! characters wear.

use fyrox::{dpi::LogicalSize, engine::GraphicsContext};
use std::process::ExitCode;

fn main() -> ExitCode {
    dollworks::executor::run(game::NAME, game::SCENE, |executor| {
        if let GraphicsContext::Uninitialized(graphics) = &mut executor.graphics_context {
            graphics.window_attributes.title = game::NAME.into();
            graphics.window_attributes.inner_size = Some(LogicalSize::new(1280, 720).into());
        }
        #[cfg(feature = "dylib")]
        executor.add_dynamic_plugin_custom(dollworks::executor::Reloading::new()?);
        #[cfg(not(feature = "dylib"))]
        executor.add_plugin(game::Game::default());
        Ok(())
    })
}
