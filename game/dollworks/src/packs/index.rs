//! The list of a pack's files. It comes from outside, so nothing in it is trusted until it is checked.

use crate::{import, text};
use fyrox::core::Uuid;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::HashSet, path::Path};

const FORMAT: u32 = 1;
const KINDS: [&str; 13] = [
    "rgs", "glb", "gltf", "bin", "vrm", "fbx", "png", "jpg", "jpeg", "tga", "webp", "material",
    "options",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Index {
    pub format: u32,
    pub files: Vec<PackFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PackFile {
    /// From the pack's folder, and so from the catalog's: `doll/cloth/cape.glb`.
    pub path: String,
    /// In bytes.
    pub size: u64,
    pub sha256: String,
    /// What prefabs know the file by. A file that is no resource, such as a glTF buffer, has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Uuid>,
    /// The paths of the other files of this item, which are fetched with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
}

impl PackFile {
    /// In bytes.
    pub const MAX_SIZE: u64 = 64 << 20;

    pub fn new(path: String, bytes: &[u8], id: Option<Uuid>) -> Self {
        Self {
            path,
            size: bytes.len() as u64,
            sha256: sha256(bytes),
            id,
            needs: Vec::new(),
        }
    }

    pub(super) fn verify(&self, bytes: &[u8]) -> Result<(), String> {
        let fault = match (bytes.len() as u64).cmp(&self.size) {
            std::cmp::Ordering::Greater => "is larger than",
            std::cmp::Ordering::Less => "is shorter than",
            _ if !sha256(bytes).eq_ignore_ascii_case(&self.sha256) => "has another SHA-256 than",
            _ => return Ok(()),
        };
        Err(format!(
            "{} {fault} the index says. Get the pack again, or make it again.",
            self.path
        ))
    }

    fn check(&self) -> Result<(), String> {
        let (path, parts) = (Path::new(&self.path), self.path.split('/'));
        let is_plain = |part: &str| {
            !part.trim_matches(['.', ' ']).is_empty() && !part.contains(['\\', ':', '\0'])
        };
        let fault = if !parts.clone().all(is_plain) {
            "leaves the pack, or is no plain path".into()
        } else if !KINDS.iter().any(|kind| import::has_extension(path, kind)) {
            format!(
                "is none of the kinds that a pack holds ({})",
                KINDS.join(", ")
            )
        } else if import::is_model(path) && parts.count() < 3 {
            // A body is instantiated, so its prefab's scripts would run. An item's never do.
            "is no item. A model must be in <character>/<slot>/".into()
        } else if self.size > Self::MAX_SIZE {
            format!("is larger than the limit of {} MiB", Self::MAX_SIZE >> 20)
        } else if self.sha256.len() != 64
            || !self.sha256.bytes().all(|digit| digit.is_ascii_hexdigit())
        {
            "has no SHA-256".into()
        } else {
            return Ok(());
        };
        Err(format!(
            "its file {:?} {fault}. Make the pack again with `editor pack`.",
            self.path
        ))
    }
}

impl Index {
    pub const FILE: &str = "index.json";
    /// In bytes.
    pub const MAX_SIZE: u64 = 4 << 20;

    pub fn new(files: Vec<PackFile>) -> Self {
        Self {
            format: FORMAT,
            files,
        }
    }

    /// The error is the cause, then the fix.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let damaged = |why: String| {
            format!("its index is damaged ({why}). Make the pack again with `editor pack`.")
        };
        if bytes.len() as u64 > Self::MAX_SIZE {
            return Err(format!(
                "its index is larger than the limit of {} MiB. Split the pack.",
                Self::MAX_SIZE >> 20
            ));
        }
        let text = text::decode(bytes).ok_or_else(|| damaged("it is not text".into()))?;
        let Header { format } =
            serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        if format > FORMAT {
            return Err(format!(
                "it is for a newer game (format {format}; this one reads {FORMAT}). Update the game."
            ));
        }
        let index: Self =
            serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        let (mut paths, mut ids) = (HashSet::new(), HashSet::new());
        for file in &index.files {
            file.check()?;
            if !paths.insert(&file.path) || file.id.is_some_and(|id| !ids.insert(id)) {
                return Err(damaged(format!("{} or its id is listed twice", file.path)));
            }
        }
        match index
            .files
            .iter()
            .flat_map(|file| &file.needs)
            .find(|needed| !paths.contains(needed))
        {
            Some(needed) => Err(damaged(format!("{needed} is needed, and not listed"))),
            None => Ok(index),
        }
    }

    /// A file, after those that it needs.
    pub(super) fn bundle<'a>(&'a self, file: &'a PackFile) -> Vec<&'a PackFile> {
        self.files
            .iter()
            .filter(|other| file.needs.contains(&other.path))
            .chain([file])
            .collect()
    }
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
