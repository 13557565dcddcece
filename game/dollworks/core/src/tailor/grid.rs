//! Uniform grids in form space, for grouping nearby points and for smoothing values between them.
//!
//! *Form space* has a body in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to
//! 1.7 m tall. A *section* is one of the four limbs, or the trunk with the neck and head.

use super::body_part::{BodyPart, Section};
use crate::math::Vec3;

/// A corner of a grid's cell. Each section of the body has a separate grid, so that the cloth on
/// one leg does not affect that on the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GridNode {
    coordinates: [i32; 3],
    section: Section,
}

/// Returns the coordinates of the cell that contains a position.
pub fn cell(position: Vec3, cell_size: f32) -> [i32; 3] {
    [position.x, position.y, position.z].map(|x| (x / cell_size).round() as i32)
}

/// Returns the eight nodes round a point on a body part, each with its trilinear weight.
pub fn grid_nodes(position: Vec3, part: BodyPart, cell_size: f32) -> [(GridNode, f32); 8] {
    let in_cells = position / cell_size;
    let section = part.section();
    std::array::from_fn(|corner| {
        // Each of the three bits of `corner` chooses the lower or the upper node on one axis.
        let node = Vec3::from_fn(|axis, _| in_cells[axis].floor() + ((corner >> axis) & 1) as f32);
        let coordinates = [node.x, node.y, node.z].map(|x| x as i32);
        let weight = (in_cells - node).map(|x| 1.0 - x.abs()).product();
        (
            GridNode {
                coordinates,
                section,
            },
            weight,
        )
    })
}
