//! The things that the fitting room puts on a body, and the named groups of meshes that it exports.

use dollworks::skeleton::Worn;
use fyrox::{core::pool::Handle, scene::node::Node};
use std::path::Path;

/// Something that the body wears or holds.
pub(super) struct Part {
    /// The name of its file.
    pub name: String,
    /// Its mesh nodes in the scene, and the helper nodes that those need.
    pub worn: Worn,
    /// Whether it sits on one bone, and does not bend.
    pub is_held: bool,
}

impl Part {
    /// A part that is named after the file at `path`.
    pub fn new(path: &Path, worn: Worn) -> Self {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        Self {
            name,
            worn,
            is_held: false,
        }
    }
}

/// The meshes of the body or of one part, which make one object in an OBJ file.
pub(super) struct Object<'a> {
    /// The object's name in the file.
    pub name: &'a str,
    /// Its mesh nodes.
    pub meshes: Vec<Handle<Node>>,
}
