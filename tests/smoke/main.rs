//! Smoke tests that hold whatever art the game has: it plays, and the `editor check` command
//! finds no problem in `data/`.

use fyrox::engine::executor::Executor;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Enters the project's folder, and waits until no other test is running. The engine has one log
/// for the whole process, so tests that ran together would see each other's errors.
fn in_project() -> MutexGuard<'static, ()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn the_first_scene_plays_with_no_error() {
    let _guard = in_project();
    let mut executor = Executor::new(None);
    executor.set_resource_hot_reloading_enabled(false);
    executor.add_plugin(game::Game::default());
    dollworks::executor::play_headless(executor).unwrap();
}

#[test]
fn check_finds_no_problem() {
    let _guard = in_project();
    dollworks_editor::check::run::<game::Game>().unwrap();
}
