//! Plays random sequences of the public calls, mixed with the engine's, on all scripts together. It
//! checks that they leave no orphaned node, lost item, naked frame or stuck state.
//!
//! A *game* is one seed's sequence of operations, in two scenes that run side by side. Set
//! `OPERATIONS=100000` to play more, and `FIRST_SEED` to start at another game. A game that fails
//! prints its operations, and fails in the same way on each run.

mod arena;
mod background;
mod ending;
mod game;
mod operations;
mod referee;

use game::Game;

const OPERATIONS_PER_GAME: usize = 250;

fn number_from_env(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

/// Plays a whole game, and returns the record of what it showed.
fn play(seed: usize) -> referee::Record {
    println!("seed {seed}");
    let mut game = Game::new(seed as u64);
    for _ in 0..OPERATIONS_PER_GAME {
        operations::perform_any(&mut game);
        game.run_for_a_while();
    }
    ending::end(&mut game);
    game.referee.record
}

/// This is the only test of its process, since any other would change the library's cache, and
/// with it the tick on which a look is ready.
#[test]
fn any_sequence_of_calls_ends_well_and_repeats_exactly() {
    const GAMES_PER_REPLAY: usize = 8;

    let first_seed = number_from_env("FIRST_SEED", 0);
    let games = number_from_env("OPERATIONS", 2000).div_ceil(OPERATIONS_PER_GAME);
    let mut packed_sightings = 0;
    for (index, seed) in (first_seed..).take(games).enumerate() {
        let record = play(seed);
        packed_sightings += record.packed_sightings;
        if index.is_multiple_of(GAMES_PER_REPLAY) {
            assert_eq!(play(seed), record, "seed {seed} does not repeat");
        }
    }
    assert!(packed_sightings > 0, "no body was ever packed");
}
