//! Tests that hold for any art.

use fyrox::engine::executor::Executor;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The engine has one log for the process, so the tests take turns.
fn in_project() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn the_first_scene_plays_with_no_error() {
    let _turn = in_project();
    let mut executor = Executor::new(None);
    executor.set_resource_hot_reloading_enabled(false);
    executor.add_plugin(game::Game::default());
    dollworks::executor::play_headless(executor).unwrap();
}

#[test]
fn check_finds_no_problem() {
    let _turn = in_project();
    dollworks_editor::check::run::<game::Game>().unwrap();
}
