//! The editor tools of Dollworks, with this game filled in. The tools are in `editor/dollworks`.

pub use dollworks_editor::{fitting_room, stage, tools};

/// Add your own editor plugins here.
pub fn open(scenes: Vec<std::path::PathBuf>) -> fyroxed_base::Editor {
    dollworks_editor::open::<game::Game>(scenes)
}

pub mod check {
    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        dollworks_editor::check::run::<game::Game>()
    }
}

pub mod pack {
    pub use dollworks_editor::pack::Request;

    pub fn run(request: &Request) -> Result<(), Box<dyn std::error::Error>> {
        dollworks_editor::pack::run::<game::Game>(request)
    }
}

pub mod package {
    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        dollworks_editor::package::run::<game::Game>(game::NAME)
    }
}
