//! Where a game may write.

use std::path::PathBuf;

/// The game's own folder under the platform's folder for user data. It may not exist yet.
pub fn user_folder(game: &str) -> Option<PathBuf> {
    dirs::data_dir().map(|folder| folder.join(game))
}
