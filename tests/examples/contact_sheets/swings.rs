//! Filmstrips of hair and cloth.
//!
//! A look is a list of items as text, such as `hair=ponytail; back=cape`.

use crate::cells::{paste_row, set_rotation, thumbnail};
use image::RgbaImage;
use std::path::{Path, PathBuf};
use tests::studio::clear_scene;
use tests::{prelude::*, swings::Pace};

const CELL_PIXELS: u32 = 200;
/// Each pace (a way of moving the character), how many ticks it lasts, and the ticks on which a
/// photo is taken.
const PACES: [(Pace, usize, &[usize]); 4] = [
    (Pace::Run, 60, &[35, 45, 58]),
    (Pace::Stand, 70, &[14, 69]),
    (Pace::Jump, 48, &[38]),
    (Pace::Ride, 60, &[59]),
];
/// The photos of [`PACES`], and two of corpses.
const COLUMNS: u32 = 9;
/// In radians. It shows the character from the side and a little behind.
const DEFAULT_YAW: f32 = 2.1;

/// Draws a row for each body and each look.
///
/// In a look, `pants=hip_skirt` is the skirt that the tests make, and a final `turn=` sets the
/// character's yaw in radians.
pub fn draw(world: &mut World, bodies: &[PathBuf], looks: &[String]) -> RgbaImage {
    let rows = (bodies.len() * looks.len()) as u32;
    let mut sheet = RgbaImage::new(COLUMNS * CELL_PIXELS, rows * CELL_PIXELS);
    let mut row = 0;
    for body in bodies {
        for look in looks {
            paste_row(&mut sheet, row, &film(world, body, look));
            row += 1;
        }
    }
    sheet
}

/// Takes the photos of one row, and prints the springs' problems.
fn film(world: &mut World, body: &Path, look: &str) -> Vec<RgbaImage> {
    let character = add_dressed(world, body, look);
    let mut cells = Vec::new();
    for (pace, ticks, photo_ticks) in PACES {
        for tick in 0..ticks {
            world.advance_at_pace(character, pace, tick as f32 * TICK);
            // Taking a photo runs one tick too.
            if photo_ticks.contains(&tick) {
                cells.push(take_photo(world, character));
            } else {
                world.run(1);
            }
        }
    }
    for direction in [1.0, -1.0] {
        cells.push(photo_of_corpse(world, character, direction));
    }

    for problem in world.springs(character).problems() {
        println!("{body:?}: {problem}");
    }
    cells
}

/// Starts a new scene with the body on a floor, in a look as [`draw`] describes it.
fn add_dressed(world: &mut World, body: &Path, look: &str) -> Handle<Node> {
    clear_scene(world);
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    let (look, yaw) = match look.split_once("turn=") {
        Some((look, yaw)) => (look, yaw.parse::<f32>().unwrap()),
        None => (look, DEFAULT_YAW),
    };

    let character = world.add_character_with_springs(body, &look.replace("pants=hip_skirt", ""));
    *world.manager(character).hide_skin = true;
    if look.contains("hip_skirt") {
        let skirt = world.write_swinging_skirt();
        world.manager(character).equip(Slot::Pants, skirt);
    }
    set_rotation(world, character, Quat::new(Vec3::y() * yaw));
    world.settle(character);
    character
}

/// Shoots the character along X, photographs its corpse, and revives it. `direction` is 1 or -1.
fn photo_of_corpse(world: &mut World, character: Handle<Node>, direction: f32) -> RgbaImage {
    let facing_x = Quat::new(Vec3::y() * 1.57);
    set_rotation(world, character, facing_x);
    world.advance_at_pace(character, Pace::Stand, 0.0);
    world.run(30);

    // The vector is an impulse, in newton-seconds.
    let shot = world.shot_at_bone(character, "Chest", Vec3::x() * 150.0 * direction);
    world.ragdoll(character).shoot(shot);
    world.run_until_frozen(character);
    // This lets the hair and cloth come to rest.
    world.run(120);

    // The corpse is tipped toward the camera, and the springs must not react to that.
    world.springs(character).set_still(true);
    set_rotation(world, character, Quat::new(Vec3::x() * 0.5) * facing_x);
    world.run(1);
    let cell = take_photo(world, character);

    world.springs(character).set_still(false);
    world.ragdoll(character).reset();
    cell
}

fn take_photo(world: &mut World, character: Handle<Node>) -> RgbaImage {
    let hips = world.position(character, "Hips");
    let view_width = 2.0;
    thumbnail(world, hips, view_width, CELL_PIXELS)
}
