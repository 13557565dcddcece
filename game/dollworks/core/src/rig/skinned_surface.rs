//! A surface that is bound to a rig's bones.

use super::bones::{JointBinding, Rig};
use crate::{math::Mat4, mesh::SharedGeometry};

/// A surface's geometry, and the bones that move it. They are those of its host: the body that has
/// or wears it.
#[derive(Clone)]
pub struct SkinnedSurface {
    /// The vertices and triangles.
    pub geometry: SharedGeometry,
    /// For each bone index that the vertices use: the host's bone, and its inverse bind matrix.
    pub joint_bindings: Vec<JointBinding>,
}

impl SkinnedSurface {
    /// For each of its bones: the matrix that takes a vertex into the host's bind pose.
    pub fn bind_palette(&self, host: &Rig) -> Vec<Mat4> {
        self.joint_bindings
            .iter()
            .map(|anchor| anchor.matrix(host))
            .collect()
    }
}
