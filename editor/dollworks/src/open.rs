//! Creates the Fyrox editor, with a game and the Dollworks tools in it.

use crate::tools::Tools;
use fyrox::plugin::Plugin;
use fyroxed_base::{Editor, StartupData, settings::Settings};
use std::path::{Path, PathBuf};

/// Creates an editor for the project in the working directory, and has it load `scenes`.
///
/// `P` is the game's plugin. The editor has no window until it is run.
pub fn open<P: Plugin + Default>(scenes: Vec<PathBuf>) -> Editor {
    if !Path::new("settings.ron").exists() {
        initial_settings(&scenes).force_save();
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

/// The editor's settings for a project that has saved none yet.
fn initial_settings(scenes: &[PathBuf]) -> Settings {
    let mut settings = Settings::default();

    // A box around every bone, and the lines of the level's colliders, would hide the character.
    settings.debugging.show_bounds = false;
    settings.debugging.show_physics = false;

    // The character faces +Z, so the camera turns round to see its front.
    for scene in scenes {
        let scene_settings = settings.scene_settings.entry(scene.clone()).or_default();
        scene_settings.camera_settings.yaw = std::f32::consts::PI;
    }
    settings
}
