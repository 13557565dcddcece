//! Runs a game: in a project or packaged, with a window or without, linked in or hot reloaded.

mod headless;
mod hot_reload;
mod log;
mod run;

pub use headless::play_headless;
pub use hot_reload::Reloading;
pub use run::{named_files, run};
