//! The list of a pack's files. It comes from outside the game, so nothing in it is trusted until it
//! is checked.
//!
//! A pack is a set of items, such as clothes, that is added to a game after its release. They join
//! the catalog, which is the folder of the game's bodies and items.

use crate::{import, text};
use fyrox::core::Uuid;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{cmp::Ordering, collections::HashSet, path::Path};

/// The version of the index that this game writes, and the newest that it reads.
const FORMAT: u32 = 1;
/// The extensions that a pack's files may have.
const EXTENSIONS: [&str; 13] = [
    "rgs", "glb", "gltf", "bin", "vrm", "fbx", "png", "jpg", "jpeg", "tga", "webp", "material",
    "options",
];
/// An item's path is `<character>/<slot>/<file>`, or deeper.
const MIN_ITEM_PATH_PARTS: usize = 3;
const SHA256_HEX_DIGITS: usize = 64;

/// The list of a pack's files, as stored in its `index.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Index {
    /// The version of the index's format. A game refuses a newer one than it knows.
    pub format: u32,
    /// Every file in the pack, other than the index itself.
    pub files: Vec<PackFile>,
}

/// One file's entry in an [`Index`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PackFile {
    /// The path from the pack's folder, and so from the catalog's: `doll/cloth/cape.glb`.
    pub path: String,
    /// The file's size, in bytes.
    pub size: u64,
    /// The SHA-256 of the file's contents, in hexadecimal.
    pub sha256: String,
    /// The resource id by which prefabs refer to the file. A file that is not a resource, such as a
    /// glTF buffer, has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Uuid>,
    /// The paths of the other files of this item, which are fetched with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
}

/// The reason that [`Index::parse`] refused an index. Its text gives the cause, and then the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct IndexError {
    message: String,
}

impl IndexError {
    fn new(message: String) -> Self {
        Self { message }
    }

    fn damaged(reason: impl std::fmt::Display) -> Self {
        Self::new(format!(
            "its index is damaged ({reason}). Make the pack again with `editor pack`."
        ))
    }
}

impl PackFile {
    /// The largest file that a pack may hold, in bytes.
    pub const MAX_SIZE: u64 = 64 << 20;

    /// Makes the entry of a file with these contents, which needs no other file.
    pub fn new(path: String, bytes: &[u8], id: Option<Uuid>) -> Self {
        Self {
            path,
            size: bytes.len() as u64,
            sha256: sha256(bytes),
            id,
            needs: Vec::new(),
        }
    }

    /// Checks that `bytes` have the size and the hash that this entry gives.
    pub(super) fn verify(&self, bytes: &[u8]) -> Result<(), String> {
        let fault = match (bytes.len() as u64).cmp(&self.size) {
            Ordering::Greater => "is larger than",
            Ordering::Less => "is shorter than",
            Ordering::Equal if sha256(bytes).eq_ignore_ascii_case(&self.sha256) => return Ok(()),
            Ordering::Equal => "has another SHA-256 than",
        };
        Err(format!(
            "{} {fault} the index says. Get the pack again, or make it again.",
            self.path
        ))
    }

    /// Checks that this entry describes a file that a pack may hold.
    fn check(&self) -> Result<(), IndexError> {
        let path = Path::new(&self.path);
        let fault = if !self.path.split('/').all(is_plain_name) {
            "leaves the pack, or is no plain path".into()
        } else if !EXTENSIONS
            .iter()
            .any(|extension| import::has_extension(path, extension))
        {
            format!(
                "is none of the kinds that a pack holds ({})",
                EXTENSIONS.join(", ")
            )
        } else if import::is_model(path) && self.path.split('/').count() < MIN_ITEM_PATH_PARTS {
            // A pack may not hold a body, since that is instantiated with all of its nodes.
            "is no item. A model must be in <character>/<slot>/".into()
        } else if self.size > Self::MAX_SIZE {
            format!("is larger than the limit of {} MiB", Self::MAX_SIZE >> 20)
        } else if !is_sha256(&self.sha256) {
            "has no SHA-256".into()
        } else {
            return Ok(());
        };
        Err(IndexError::new(format!(
            "its file {:?} {fault}. Make the pack again with `editor pack`.",
            self.path
        )))
    }
}

impl Index {
    /// The name of the index's file, in the pack's folder.
    pub const FILE: &str = "index.json";
    /// The largest index that is read, in bytes.
    pub const MAX_SIZE: u64 = 4 << 20;

    /// Makes an index of these files, in the current format. They are not checked.
    pub fn new(files: Vec<PackFile>) -> Self {
        Self {
            format: FORMAT,
            files,
        }
    }

    /// Reads an index from the bytes of its JSON file, and checks every entry.
    pub fn parse(bytes: &[u8]) -> Result<Self, IndexError> {
        /// The version is read first and alone, since the rest of a newer index may not parse.
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        if bytes.len() as u64 > Self::MAX_SIZE {
            return Err(IndexError::new(format!(
                "its index is larger than the limit of {} MiB. Split the pack.",
                Self::MAX_SIZE >> 20
            )));
        }
        let text = text::decode(bytes).ok_or_else(|| IndexError::damaged("it is not text"))?;

        let Header { format } = serde_json::from_str(&text).map_err(IndexError::damaged)?;
        if format > FORMAT {
            return Err(IndexError::new(format!(
                "it is for a newer game (format {format}; this one reads {FORMAT}). Update the game."
            )));
        }

        let index: Self = serde_json::from_str(&text).map_err(IndexError::damaged)?;
        index.check()?;
        Ok(index)
    }

    /// Checks each entry, that no path or id occurs twice, and that every needed file is listed.
    fn check(&self) -> Result<(), IndexError> {
        let mut paths = HashSet::new();
        let mut ids = HashSet::new();
        for file in &self.files {
            file.check()?;
            let is_new_path = paths.insert(&file.path);
            let is_new_id = match file.id {
                Some(id) => ids.insert(id),
                None => true,
            };
            if !is_new_path || !is_new_id {
                let reason = format!("{} or its id is listed twice", file.path);
                return Err(IndexError::damaged(reason));
            }
        }

        for needed in self.files.iter().flat_map(|file| &file.needs) {
            if !paths.contains(&needed) {
                let reason = format!("{needed} is needed, and not listed");
                return Err(IndexError::damaged(reason));
            }
        }
        Ok(())
    }

    /// Lists the files that `file` needs, followed by `file` itself.
    pub(super) fn with_dependencies<'a>(&'a self, file: &'a PackFile) -> Vec<&'a PackFile> {
        self.files
            .iter()
            .filter(|other| file.needs.contains(&other.path))
            .chain([file])
            .collect()
    }
}

/// Whether one part of a path is an ordinary name, and not `..`, a drive or a Windows path.
fn is_plain_name(part: &str) -> bool {
    !part.trim_matches(['.', ' ']).is_empty() && !part.contains(['\\', ':', '\0'])
}

/// Whether the text is a SHA-256 in hexadecimal.
pub(super) fn is_sha256(text: &str) -> bool {
    text.len() == SHA256_HEX_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The SHA-256 of `bytes`, in lower-case hexadecimal.
pub(super) fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
