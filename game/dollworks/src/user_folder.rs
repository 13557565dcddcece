//! Finds the folder in which a game may write its player's files.

use std::path::PathBuf;

/// The game's folder under the platform's folder for user data. It may not exist yet. `None` on a
/// platform that has no such folder.
pub fn user_folder(game: &str) -> Option<PathBuf> {
    dirs::data_dir().map(|folder| folder.join(game))
}
