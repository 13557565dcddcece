//! The shader that imported models are drawn with, and how to read its materials.

pub(crate) mod picture;
pub(crate) mod shader;
pub(crate) mod texels;
