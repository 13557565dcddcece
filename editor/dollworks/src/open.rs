//! The Fyrox editor, with a game and our tools in it.

use crate::tools::Tools;
use fyrox::plugin::Plugin;
use fyroxed_base::{Editor, StartupData, settings::Settings};
use std::path::{Path, PathBuf};

/// An editor for the project in the working directory, whose plugin is `P`. It has no window until it is run.
pub fn open<P: Plugin + Default>(scenes: Vec<PathBuf>) -> Editor {
    if !Path::new("settings.ron").exists() {
        first_settings(&scenes).force_save();
    }
    let mut tools = Tools::default();
    tools.awaits_first_scene = !scenes.is_empty();
    let mut editor = Editor::new(Some(StartupData {
        working_directory: PathBuf::new(),
        scenes,
        named_objects: false,
    }));
    editor.add_game_plugin(P::default());
    editor.add_editor_plugin(tools);
    editor
}

fn first_settings(scenes: &[PathBuf]) -> Settings {
    let mut settings = Settings::default();
    // A box around every bone, and the lines of the level's colliders, would hide the character.
    (
        settings.debugging.show_bounds,
        settings.debugging.show_physics,
    ) = (false, false);
    for scene in scenes {
        // The character faces +Z.
        settings
            .scene_settings
            .entry(scene.clone())
            .or_default()
            .camera_settings
            .yaw = std::f32::consts::PI;
    }
    settings
}
