//! The game as a library that a running executor can load again, for hot reloading.

use fyrox::plugin::Plugin;

/// Makes the game's plugin. The engine finds this function by its name.
#[unsafe(no_mangle)]
pub fn fyrox_plugin() -> Box<dyn Plugin> {
    Box::new(game::Game::default())
}
