//! Finds the packs that a player has installed.

#[cfg(feature = "http")]
use super::http::Download;
use super::{pack::Pack, source::refuse};
use crate::{problem::Problem, user_folder::user_folder};
use std::path::{Path, PathBuf};

/// The packs in `packs/`, both beside the game's `data/` and in its folder for user data. A folder is a
/// pack, and so is a `.url` file with the address of one. This waits for servers, so call it in a task.
pub fn installed(game: &str) -> Vec<Result<Pack, Problem>> {
    let own = user_folder(game);
    let folders = [PathBuf::new()].into_iter().chain(own.clone());
    let mut paths: Vec<_> = folders
        .flat_map(|folder| folder.join("packs").read_dir())
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let open = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => Some(Pack::from_folder(&path)),
        Some(kind) if kind.eq_ignore_ascii_case("url") => Some(from_link(&path, own.as_deref())),
        _ => None,
    };
    paths.into_iter().filter_map(open).collect()
}

#[cfg(feature = "http")]
fn from_link(path: &Path, own: Option<&Path>) -> Result<Pack, Problem> {
    let unreadable = |why| {
        refuse(
            path.display(),
            format!("it cannot be read ({why}). Save it as UTF-8 text."),
        )
    };
    let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
    let text = crate::text::decode(&bytes).ok_or_else(|| unreadable("it is not text".into()))?;
    let cache = own.ok_or_else(|| {
        refuse(
            path.display(),
            "this system has no folder for downloads. Use a pack's folder instead.".into(),
        )
    })?;
    Pack::from_url(address(&text), Download::new(cache.join("downloads")))
}

/// A shortcut that Windows or a browser has saved is an INI file. Any other text is the address itself.
#[cfg(feature = "http")]
fn address(text: &str) -> &str {
    let mut keys = text.lines().filter_map(|line| line.split_once('='));
    keys.find(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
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
