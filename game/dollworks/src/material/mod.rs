//! The shader of imported models, functions that read its materials, and texture atlases of them.

pub(crate) mod atlas;
mod picture;
pub(crate) mod shader;
pub(crate) mod texels;
pub(crate) mod tile;
