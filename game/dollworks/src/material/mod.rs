//! The shader of imported models, functions that read its materials, and texture atlases of them.

pub(crate) mod atlas;
pub(crate) mod extra_draws;
mod picture;
pub(crate) mod recode;
pub(crate) mod shader;
pub(crate) mod texels;
pub(crate) mod tile;
pub(crate) mod toon;
