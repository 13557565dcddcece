//! What the contact sheets share: turning a character, and pasting photos of it into a grid.

use image::{RgbaImage, imageops};
use tests::prelude::*;
use tests::studio::{View, photo};

/// Sets a character's rotation.
pub fn set_rotation(world: &mut World, character: Handle<Node>, rotation: Quat) {
    world.graph_mut()[character]
        .local_transform_mut()
        .set_rotation(rotation);
}

/// Takes a photo from the front, `width` metres wide, and shrinks it to a square of `pixels`.
pub fn thumbnail(world: &mut World, centre: Vec3, width: f32, pixels: u32) -> RgbaImage {
    let view = View {
        centre,
        width,
        side: 1.0, // From the front.
    };
    imageops::thumbnail(&photo(world, view).image, pixels, pixels)
}

/// Pastes cells of equal size into one row of a sheet, from the left.
pub fn paste_row(sheet: &mut RgbaImage, row: u32, cells: &[RgbaImage]) {
    for (column, cell) in (0u32..).zip(cells) {
        let x = i64::from(column * cell.width());
        let y = i64::from(row * cell.height());
        imageops::replace(sheet, cell, x, y);
    }
}
