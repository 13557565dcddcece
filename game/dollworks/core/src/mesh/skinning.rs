//! Linear blend skinning on the CPU, as the engine's shader does it.
//!
//! A palette has one matrix for each bone index of a surface. An index past its end moves nothing.

use super::geometry::Vertex;
use crate::math::{self, Mat4, Vec3};
use std::{iter::Sum, ops::Mul};

/// The most bones that one surface can have, since a vertex keeps each index in a byte.
pub const MAX_BONES: usize = 255;

/// A vertex's bones, as indices into its surface's, each with its weight.
pub fn influences(vertex: &Vertex) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
    let joints = vertex.bone_indices.map(usize::from).into_iter();
    joints
        .zip(vertex.bone_weights)
        .filter(|&(_, weight)| weight > 0.0)
}

/// The one of [`influences`] with the most weight.
pub fn strongest_joint(vertex: &Vertex) -> Option<usize> {
    influences(vertex)
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .map(|(joint, _)| joint)
}

/// Where the palette takes a vertex.
pub fn skinned_position(vertex: &Vertex, palette: &[Mat4]) -> Vec3 {
    blend(influences(vertex), palette, |matrix| {
        math::point(matrix, vertex.position)
    })
}

/// The blend of a vertex's matrices, for moving its normal and its tangent.
pub fn skinning_matrix(vertex: &Vertex, palette: &[Mat4]) -> Mat4 {
    blend(influences(vertex), palette, |matrix| *matrix)
}

/// The weighted sum of what `transform` makes of each influence's matrix.
pub fn blend<T>(
    influences: impl Iterator<Item = (usize, f32)>,
    palette: &[Mat4],
    transform: impl Fn(&Mat4) -> T,
) -> T
where
    T: Mul<f32, Output = T> + Sum,
{
    influences
        .filter_map(|(joint, weight)| Some(transform(palette.get(joint)?) * weight))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between_two_bones() -> Vertex {
        Vertex {
            position: Vec3::y(),
            // Index 7 is in no palette here, which does no harm since it has no weight.
            bone_indices: [0, 1, 7, 0],
            bone_weights: [0.25, 0.75, 0.0, 0.0],
            ..Vertex::default()
        }
    }

    #[test]
    fn a_vertex_follows_its_bones_by_their_weights() {
        let palette = [Mat4::identity(), Mat4::new_translation(&(Vec3::x() * 4.0))];
        let vertex = between_two_bones();
        // Three quarters of the second bone's move of 4 along X.
        let expected = Vec3::new(3.0, 1.0, 0.0);
        assert_eq!(skinned_position(&vertex, &palette), expected);
        assert_eq!(
            math::point(&skinning_matrix(&vertex, &palette), vertex.position),
            expected
        );
        assert_eq!(strongest_joint(&vertex), Some(1));
    }

    #[test]
    fn a_bone_that_the_palette_lacks_moves_nothing() {
        assert_eq!(skinned_position(&between_two_bones(), &[]), Vec3::zeros());
    }
}
