//! The game's name and its first scene.

/// Names the window, the log, the folder for saved looks, and the packaged game.
pub const NAME: &str = "Dollworks";

/// The scene that the game starts on, and that the editor opens.
pub const SCENE: &str = "data/scene.rgs";
