//! Makes ordinary glTF and FBX files load correctly, in the game and in the editor.
//!
//! Either format becomes one glTF document in memory, which is checked, repaired, and handed to
//! the engine's glTF importer. Textures and clips, which that importer loses or coarsens, are added
//! to what comes out. `docs/engine-faults.md` lists the faults.

mod check;
mod clips;
mod document;
mod fbx;
mod fbx_mesh;
mod gltf_file;
mod importer;
mod io;
mod limits;
mod paths;
mod refusal;
mod repair;
mod request;
mod textures;
mod vertices;

pub use importer::install;
pub use io::ReadOnlyIo;
pub use paths::{MODEL_EXTENSIONS, is_model};
pub use request::{outcome, request};

pub(crate) use clips::track;
pub(crate) use limits::MAX_BONES;
pub(crate) use paths::{has_extension, tidy, tidy_folder};
pub(crate) use request::{start, try_again};
