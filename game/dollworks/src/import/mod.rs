//! Makes ordinary glTF, VRM, FBX and BVH files load correctly, in the game and in the editor.
//!
//! Each format becomes one glTF document in memory, which is repaired, checked, and built into a
//! scene. `docs/engine-faults.md` lists the faults of the engine's importers.

mod accessors;
mod added_files;
pub(crate) mod alternatives;
mod animation;
mod appearance;
mod bvh;
mod bvh_rest;
mod check;
mod clips;
mod compression;
mod document;
mod fbx;
mod fbx_clip;
mod fbx_material;
mod fbx_mesh;
mod gltf_file;
mod gltf_material;
mod importer;
mod io;
mod limits;
mod materials;
mod mtoon;
mod nodes;
mod omissions;
mod outside;
mod pack_prefab;
mod paths;
mod properties;
mod refusal;
mod repair;
mod request;
mod scene;
mod shading;
mod skins;
mod surfaces;
pub(crate) mod terms;
mod texture_search;
mod textures;
mod vertices;
mod vrm;
mod vrm_expressions;
mod warnings;

pub use importer::install;
pub use io::ReadOnlyIo;
pub use paths::{MODEL_EXTENSIONS, is_model};
pub use request::{outcome, request};

pub(crate) use added_files::{
    AddedFile, Fetch, Origin, add_files, allow_script_in_packs, relist_added_files,
};
pub(crate) use clips::{bound_shape, shape_binding, track};
pub(crate) use importer::built_in;
pub(crate) use outside::Outside;
pub(crate) use paths::{has_extension, holds_only_clips, model_rank, tidy, tidy_folder};
pub(crate) use request::{find, load_now, start, try_again};
pub(crate) use scene::material_names;
pub(crate) use vrm::{declared_bone, declared_constraint, declared_expressions, declared_springs};
