//! A contact sheet of bodies with hats and weapons: idle, aiming, and close up.

use image::{RgbaImage, imageops};
use std::path::PathBuf;
use tests::studio::{View, clear, photo};
use tests::{prelude::*, wardrobe::rig};

const CELL: u32 = 160;

/// A row for each body. The last cells have another character's sword and helmet, if that character is there.
pub fn draw(world: &mut World, bodies: &[PathBuf]) -> RgbaImage {
    let knight = Some(rig("kaykit-adventurers/Knight.glb")).filter(|path| path.exists());
    let pieces = [("1H_Sword", "Weapon"), ("Knight_Helmet", "Hat")];
    let pieces = knight.map(|knight| {
        pieces.map(|(mesh, slot)| (world.piece(&knight, mesh, slot), Slot::named(slot)))
    });
    let mut sheet = RgbaImage::new(12 * CELL, bodies.len() as u32 * CELL);
    for (row, body) in (0..).zip(bodies) {
        clear(world);
        let character = world.holder(body);
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.7;
        world.add(character, locomotion);
        let mut columns = 0..;
        let mut shoot = |world: &mut World, aims: bool, yaw: f32, near: &str, width: f32| {
            let turn = Quat::new(Vec3::y() * yaw);
            world.graph_mut()[character]
                .local_transform_mut()
                .set_rotation(turn);
            world
                .script::<Locomotion>(character)
                .set_velocity(Some(Vec3::zeros()));
            world
                .script::<Locomotion>(character)
                .set_aim(aims.then_some(turn * Vec3::z()));
            world.run(40);
            world.settle(character);
            let centre = match near {
                "Head" => world
                    .position(character, near)
                    .xz()
                    .insert_row(1, 0.5 * world.position(character, near).y + 0.88),
                "" => Vec3::y(),
                _ => world
                    .position(character, near)
                    .lerp(&world.position(character, "RightForearm"), -0.4),
            };
            let width = width
                + if near == "Head" {
                    2.0 * (1.45 - world.position(character, near).y).max(0.0)
                } else {
                    0.0
                };
            let cell = imageops::thumbnail(
                &photo(
                    world,
                    View {
                        centre,
                        width,
                        side: 1.0,
                    },
                )
                .image,
                CELL,
                CELL,
            );
            imageops::replace(
                &mut sheet,
                &cell,
                (columns.next().unwrap() * CELL).into(),
                (row * CELL).into(),
            );
        };
        world.wear(character, "hat=straw_hat; eyes=round_glasses; weapon=sword");
        shoot(world, false, 0.6, "", 2.1);
        shoot(world, false, 0.0, "Head", 0.6);
        shoot(world, false, 1.57, "Head", 0.6);
        shoot(world, false, 0.2, "RightHand", 0.4);
        shoot(world, true, 1.3, "", 2.1);
        world.wear(character, "hat=helmet; eyes=sunglasses; weapon=blaster");
        shoot(world, true, 1.57, "", 2.1);
        shoot(world, true, 1.57, "RightHand", 0.45);
        shoot(world, true, -1.4, "RightHand", 0.45);
        shoot(world, false, 0.6, "Head", 0.6);
        if let Some(pieces) = &pieces {
            world.wear(character, "");
            pieces
                .iter()
                .for_each(|(path, slot)| world.equip(character, slot.clone(), path.as_path()));
            shoot(world, false, 0.8, "", 2.1);
            shoot(world, true, 1.3, "", 2.1);
            shoot(world, false, 0.5, "Head", 0.6);
        }
        world
            .manager(character)
            .problems()
            .iter()
            .for_each(|problem| println!("{body:?}: {problem}"));
    }
    sheet
}
