//! The demo's real scene, played with no window. It has a process of its own, so that every error in the
//! log is the demo's.

mod arena;
mod dressing_room;
mod fighting;
mod files;
mod old_scenes;
mod player;
mod random_play;
mod starter;
