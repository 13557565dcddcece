//! Finds the packs that a player has installed.
//!
//! A pack is a set of items, such as clothes, that is added to a game after its release.

#[cfg(feature = "http")]
use super::http::Download;
use super::{pack::Pack, source::refuse};
use crate::{problem::Problem, user_folder::user_folder};
use std::path::{Path, PathBuf};

/// The folder for downloads, within the one for user data.
#[cfg(feature = "http")]
const DOWNLOADS: &str = "downloads";

/// Opens the packs in `packs/`, both beside the game's `data/` and in its folder for user data.
///
/// A folder is a pack, and so is a `.url` file with the address of one. This waits for servers, so
/// call it in a task.
pub fn installed(game: &str) -> Vec<Result<Pack, Problem>> {
    let user_data = user_folder(game);
    // The empty path is the working directory, which holds the game's `data/`.
    let mut paths = pack_paths(Path::new(""));
    if let Some(folder) = &user_data {
        paths.extend(pack_paths(folder));
    }
    paths.sort();

    let mut packs = Vec::new();
    for path in paths {
        let is_link = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("url"));
        if path.is_dir() {
            packs.push(Pack::from_folder(&path));
        } else if is_link {
            packs.push(from_link(&path, user_data.as_deref()));
        }
    }

    #[cfg(feature = "http")]
    if let Some(folder) = &user_data {
        super::download_cache::delete_unused_packs(&folder.join(DOWNLOADS));
    }
    packs
}

/// Lists everything in the `packs/` of `parent`. The list is empty if that cannot be read.
fn pack_paths(parent: &Path) -> Vec<PathBuf> {
    let Ok(entries) = parent.join("packs").read_dir() else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Opens the pack whose address is in a `.url` file. Its downloads are kept under `user_data`.
#[cfg(feature = "http")]
fn from_link(path: &Path, user_data: Option<&Path>) -> Result<Pack, Problem> {
    let unreadable = |reason| {
        refuse(
            path.display(),
            format!("it cannot be read ({reason}). Save it as UTF-8 text."),
        )
    };
    let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
    let text = crate::text::decode(&bytes).ok_or_else(|| unreadable("it is not text".into()))?;

    let user_data = user_data.ok_or_else(|| {
        refuse(
            path.display(),
            "this system has no folder for downloads. Use a pack's folder instead.".into(),
        )
    })?;
    Pack::from_url(address(&text), Download::new(user_data.join(DOWNLOADS)))
}

/// Finds the address in the text of a `.url` file. A shortcut that Windows or a browser has saved
/// is an INI file with a `URL` key. Any other text is the address itself.
#[cfg(feature = "http")]
fn address(text: &str) -> &str {
    text.lines()
        .filter_map(|line| line.split_once('='))
        .find(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
        .map_or(text, |(_, value)| value)
        .trim()
}

#[cfg(not(feature = "http"))]
fn from_link(path: &Path, _: Option<&Path>) -> Result<Pack, Problem> {
    Err(refuse(
        path.display(),
        "this game does not download packs. Build it with the feature `http`.".into(),
    ))
}

#[cfg(feature = "http")]
#[cfg(test)]
mod tests {
    #[test]
    fn a_shortcut_reads_like_a_plain_address() {
        let windows = "[{000214A0-0000-0000-C000-000000000046}]\r\nProp3=19,11\r\n[DEFAULT]\r\nBASEURL=http://a/\r\n\
            [InternetShortcut]\r\nIDList=\r\nURL=https://example.com/a=b\r\nIconIndex=0\r\n";
        assert_eq!(
            [windows, " https://example.com/a=b\r\n"].map(super::address),
            ["https://example.com/a=b"; 2]
        );
    }
}
