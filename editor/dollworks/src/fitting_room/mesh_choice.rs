//! An argument that names a model's file, and perhaps one mesh in it.

use std::{
    convert::Infallible,
    path::{Path, PathBuf},
    str::FromStr,
};

/// `FILE` or `FILE#MESH`.
#[derive(Clone)]
pub(super) struct MeshChoice {
    pub file: PathBuf,
    /// The name of the one mesh that is meant, or `None` for the model as it is.
    pub mesh: Option<String>,
}

impl FromStr for MeshChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        // A `#` can also be part of the name of a file that exists.
        let (file, mesh) = match text.rsplit_once('#') {
            Some((file, mesh)) if !Path::new(text).exists() => (file, Some(mesh.to_owned())),
            _ => (text, None),
        };
        Ok(Self {
            file: file.into(),
            mesh,
        })
    }
}
