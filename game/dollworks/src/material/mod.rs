//! The shader that imported models are drawn with, how to read its materials, and atlases of them.

pub(crate) mod atlas;
mod picture;
pub(crate) mod shader;
pub(crate) mod texels;
pub(crate) mod tile;
