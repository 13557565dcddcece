//! With no arguments, opens the editor on the game's first scene. `--help` lists the other commands.

fn main() -> std::process::ExitCode {
    dollworks_editor::run::<game::Game>(game::NAME, || editor::open(vec![game::SCENE.into()]))
}
