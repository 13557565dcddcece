//! Tests on the art that ships in `data`. The engine finds files from the working directory, and a
//! process has only one, so they cannot share a program with the tests on `fixtures/data`.

mod actions;
mod crowds;
mod defaults;
mod first_outfit;
mod items;
mod melee;
mod members;
mod springs;
mod stored_game;
mod tailoring;
mod together;
