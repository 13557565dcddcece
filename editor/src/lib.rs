//! The Fyrox editor with our game in it, and our command-line tools.

pub mod check;
pub mod fitting_room;
pub mod pack;
pub mod package;
mod rehearsal;
pub mod stage;
pub mod tools;

use fyroxed_base::{Editor, StartupData, settings::Settings};
use std::path::{Path, PathBuf};

/// An editor for the project in the working directory. It has no window until it is run.
pub fn open(scenes: Vec<PathBuf>) -> Editor {
    if !Path::new("settings.ron").exists() {
        first_settings().force_save();
    }
    let mut editor =
        Editor::new(Some(StartupData { working_directory: PathBuf::new(), scenes, named_objects: false }));
    editor.add_game_plugin(game::Game::default());
    editor.add_editor_plugin(tools::Tools::default());
    editor
}

fn first_settings() -> Settings {
    let mut settings = Settings::default();
    // A box around every bone would hide the character.
    settings.debugging.show_bounds = false;
    // The character faces +Z.
    settings.scene_settings.entry(game::SCENE.into()).or_default().camera_settings.yaw = std::f32::consts::PI;
    settings
}
