//! The editor, with this game filled in. The tools of Dollworks are in `editor/dollworks`.

/// Add your own editor plugins here.
pub fn open(scenes: Vec<std::path::PathBuf>) -> fyroxed_base::Editor {
    dollworks_editor::open::<game::Game>(scenes)
}
