//! A contact sheet of bodies with hats and weapons: idle, aiming, and close up.

use crate::cells::{paste_row, set_rotation, thumbnail};
use image::RgbaImage;
use std::path::PathBuf;
use tests::studio::clear_scene;
use tests::{prelude::*, wardrobe::third_party_rig};

const CELL_PIXELS: u32 = 160;
const COLUMNS: u32 = 12;
/// The ticks that a character gets to reach its pose before a photo.
const POSING_TICKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Posing {
    Idle,
    Aiming,
}

/// What a photo shows.
#[derive(Clone, Copy)]
enum Framing {
    Body,
    Head,
    /// The right hand, in a view of `width` metres.
    Hand {
        width: f32,
    },
}

/// Draws a row for each body. The last cells show the KayKit knight's sword and helmet, if that
/// rig is installed.
pub fn draw(world: &mut World, bodies: &[PathBuf]) -> RgbaImage {
    use {Framing::*, Posing::*};

    let knight = third_party_rig("kaykit-adventurers/Knight.glb");
    let mut knight_pieces = Vec::new();
    if knight.exists() {
        for (mesh, slot) in [("1H_Sword", "Weapon"), ("Knight_Helmet", "Hat")] {
            knight_pieces.push((
                world.write_item_from_mesh(&knight, mesh, slot),
                Slot::named(slot),
            ));
        }
    }

    let mut sheet = RgbaImage::new(COLUMNS * CELL_PIXELS, bodies.len() as u32 * CELL_PIXELS);
    for (row, body) in (0..).zip(bodies) {
        clear_scene(world);
        // The held slots are Hat, Eyes and Weapon, each of which attaches its item to one bone.
        let character = world.add_wearer_with_held_slots(body);
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.7;
        world.add(character, locomotion);

        let mut cells = Vec::new();
        let mut add_cell = |world: &mut World, posing: Posing, yaw: f32, framing: Framing| {
            take_pose(world, character, posing, yaw);
            cells.push(take_photo(world, character, framing));
        };

        // Each cell's number is the character's yaw in radians: 0 faces the camera, and 1.57 is
        // side on.
        world.wear(character, "hat=straw_hat; eyes=round_glasses; weapon=sword");
        add_cell(world, Idle, 0.6, Body);
        add_cell(world, Idle, 0.0, Head);
        add_cell(world, Idle, 1.57, Head);
        add_cell(world, Idle, 0.2, Hand { width: 0.4 });
        add_cell(world, Aiming, 1.3, Body);

        world.wear(character, "hat=helmet; eyes=sunglasses; weapon=blaster");
        add_cell(world, Aiming, 1.57, Body);
        add_cell(world, Aiming, 1.57, Hand { width: 0.45 });
        add_cell(world, Aiming, -1.4, Hand { width: 0.45 });
        add_cell(world, Idle, 0.6, Head);

        if !knight_pieces.is_empty() {
            world.wear(character, "");
            for (path, slot) in &knight_pieces {
                world.equip(character, slot.clone(), path.as_path());
            }
            add_cell(world, Idle, 0.8, Body);
            add_cell(world, Aiming, 1.3, Body);
            add_cell(world, Idle, 0.5, Head);
        }
        paste_row(&mut sheet, row, &cells);

        for problem in world.manager(character).problems() {
            println!("{body:?}: {problem}");
        }
    }
    sheet
}

/// Turns the character to `yaw` radians, and waits until it stands still in its pose.
fn take_pose(world: &mut World, character: Handle<Node>, posing: Posing, yaw: f32) {
    let rotation = Quat::new(Vec3::y() * yaw);
    set_rotation(world, character, rotation);
    let locomotion = world.script::<Locomotion>(character);
    locomotion.set_velocity(Some(Vec3::zeros()));
    locomotion.set_aim((posing == Posing::Aiming).then_some(rotation * Vec3::z()));
    world.run(POSING_TICKS);
    world.settle(character);
}

fn take_photo(world: &mut World, character: Handle<Node>, framing: Framing) -> RgbaImage {
    match framing {
        Framing::Body => {
            let width = 2.1;
            thumbnail(world, Vec3::y(), width, CELL_PIXELS)
        }
        Framing::Head => {
            // All bodies are equally tall, so a lower head bone means a larger head. The view is
            // centred between the bone and the crown, and is wider for a large head.
            // 0.88 m is half of the crown's height, and a head bone under 1.45 m counts as low.
            let head = world.position(character, "Head");
            let centre = Vec3::new(head.x, 0.5 * head.y + 0.88, head.z);
            let width = 0.6 + 2.0 * (1.45 - head.y).max(0.0);
            thumbnail(world, centre, width, CELL_PIXELS)
        }
        Framing::Hand { width } => {
            // The view is centred past the wrist, where the grip is.
            let wrist = world.position(character, "RightHand");
            let elbow = world.position(character, "RightForearm");
            thumbnail(world, wrist.lerp(&elbow, -0.4), width, CELL_PIXELS)
        }
    }
}
