//! The Fyrox editor with our game in it, and our command-line tools.

pub mod check;
pub mod fitting_room;
mod rehearsal;
pub mod stage;
pub mod tools;

use fyroxed_base::{Editor, StartupData};
use std::path::PathBuf;

/// An editor for the project in the working directory. It has no window until it is run.
pub fn open(scenes: Vec<PathBuf>) -> Editor {
    let mut editor =
        Editor::new(Some(StartupData { working_directory: PathBuf::new(), scenes, named_objects: false }));
    editor.add_game_plugin(game::Game::default());
    editor.add_editor_plugin(tools::Tools::default());
    editor
}
