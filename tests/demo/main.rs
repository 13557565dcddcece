//! Plays the demo's real scene with no window. It has a process to itself, so that every error in
//! the log is the demo's.

mod arena;
mod dressing_room;
mod fighting;
mod files;
mod player;
mod random_play;
mod starter;
mod stored_demo;
mod stored_scenes;
