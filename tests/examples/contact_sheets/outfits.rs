//! A contact sheet of tailored outfits: from the front and the back, standing and running.
//!
//! To tailor an item is to reshape it for the body that wears it. A look is a list of items as
//! text, such as `hair=bob; cloth=hoodie`.

use crate::cells::{paste_row, set_rotation};
use image::{RgbaImage, imageops};
use std::path::{Path, PathBuf};
use tests::{
    prelude::*,
    studio::{View, clear_scene, photo},
};

// In pixels.
const CELL_WIDTH: u32 = 200;
const CELL_HEIGHT: u32 = 400;
/// Standing and running, each from the front and from behind.
const CELLS_PER_LOOK: u32 = 4;
/// Long enough to blend into the new gait. The exact number also picks the moment of the stride
/// that is shown, so sheets can only be compared while it stays the same.
const TICKS_BEFORE_PHOTO: usize = 47;

const DEFAULT_LOOKS: [&str; 3] = [
    "hair=bob; cloth=hoodie; pants=jeans; shoes=sneakers",
    "hair=ponytail; cloth=blazer; pants=pleated_skirt; shoes=mary_janes",
    "hair=spikes; cloth=tank_top; pants=cargo_pants; shoes=tall_boots",
];

/// Draws a row for each body. The `looks` list only items, and name no body. If `looks` is empty,
/// three defaults are drawn.
pub fn draw(world: &mut World, bodies: &[PathBuf], looks: &[String]) -> RgbaImage {
    let looks: Vec<String> = if looks.is_empty() {
        DEFAULT_LOOKS.map(String::from).into()
    } else {
        looks.to_vec()
    };
    let mut sheet = RgbaImage::new(
        CELLS_PER_LOOK * looks.len() as u32 * CELL_WIDTH,
        bodies.len() as u32 * CELL_HEIGHT,
    );

    for (row, body) in (0..).zip(bodies) {
        clear_scene(world);
        // The body starts bare, and borrows its items from the template's doll.
        let character = world.add_wearer_with_held_slots(body);
        let mut locomotion = Locomotion::default();
        // Every body is scaled to about this height, in metres.
        *locomotion.height = 1.7;
        world.add(character, locomotion);

        let mut cells = Vec::new();
        for look in &looks {
            put_on(world, character, look);
            // Standing square to the camera, and then running at an angle to it.
            for (speed, yaw) in [(0.0, 0.0), (3.6, 0.6)] {
                move_on_the_spot(world, character, speed, yaw);
                let (front, back) = (1.0, -1.0);
                cells.push(portrait(world, front));
                cells.push(portrait(world, back));
            }
        }
        paste_row(&mut sheet, row, &cells);

        for problem in world.manager(character).problems() {
            println!("{body:?}: {problem}");
        }
    }
    sheet
}

/// Turns the character to `yaw` radians, and animates it as if it moved ahead at `speed` m/s.
fn move_on_the_spot(world: &mut World, character: Handle<Node>, speed: f32, yaw: f32) {
    let rotation = Quat::new(Vec3::y() * yaw);
    set_rotation(world, character, rotation);
    world
        .script::<Locomotion>(character)
        .set_velocity(Some(rotation * Vec3::z() * speed));
    world.run(TICKS_BEFORE_PHOTO);
}

/// Takes a photo, and keeps the middle half of its width. `side` is 1 for the front, or -1.
fn portrait(world: &mut World, side: f32) -> RgbaImage {
    // A square, in metres, that takes in the whole body with a margin above and below.
    let view = View {
        centre: Vec3::y() * 0.98,
        width: 2.05,
        side,
    };
    let image = photo(world, view).image;
    let (width, height) = image.dimensions();
    let middle = imageops::crop_imm(&image, width / 4, 0, width / 2, height);
    imageops::resize(&*middle, CELL_WIDTH, CELL_HEIGHT, imageops::Triangle)
}

/// Dresses the character in a look, whose items may be paths too. The entry `hide` hides the skin
/// under the clothes.
fn put_on(world: &mut World, character: Handle<Node>, look: &str) {
    let (files, mut named): (Vec<_>, Vec<_>) = look
        .split(';')
        .map(str::trim)
        .partition(|entry| entry.contains('/') && entry.contains('.'));
    *world.manager(character).hide_skin = named.contains(&"hide");
    named.retain(|&entry| entry != "hide");

    world.wear(character, &named.join(";"));
    for (slot, file) in files.iter().filter_map(|entry| entry.split_once('=')) {
        world.equip(character, Slot::named(slot), Path::new(file));
    }
}
