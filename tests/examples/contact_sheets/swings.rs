//! Filmstrips of hair and cloth.

use image::{RgbaImage, imageops};
use std::path::PathBuf;
use tests::studio::{View, clear, photo};
use tests::{prelude::*, swings::Pace};

const CELL: u32 = 200;
/// Each pace, its ticks, and those after which a photo is taken. Two corpses follow.
const PACES: [(Pace, usize, &[usize]); 4] = [
    (Pace::Run, 60, &[35, 45, 58]),
    (Pace::Stand, 70, &[14, 69]),
    (Pace::Jump, 48, &[38]),
    (Pace::Ride, 60, &[59]),
];
const COLUMNS: u32 = 9;

/// A row for each body and each look. `pants=hip_skirt` is the tests' own skirt, and `turn=` sets the view in radians.
pub fn draw(world: &mut World, bodies: &[PathBuf], looks: &[String]) -> RgbaImage {
    let mut sheet = RgbaImage::new(COLUMNS * CELL, (bodies.len() * looks.len()) as u32 * CELL);
    for (row, (body, look)) in (0..).zip(
        bodies
            .iter()
            .flat_map(|body| looks.iter().map(move |look| (body, look))),
    ) {
        clear(world);
        world.add_floor(2.0);
        let (look, turn) = look
            .split_once("turn=")
            .map_or((&**look, 2.1), |own| (own.0, own.1.parse().unwrap()));
        let character = world.swinger(body, &look.replace("pants=hip_skirt", ""));
        *world.manager(character).hide_skin = true;
        if look.contains("hip_skirt") {
            let skirt = world.hip_skirt();
            world.manager(character).equip(Slot::Pants, skirt);
        }
        world.graph_mut()[character]
            .local_transform_mut()
            .set_rotation(Quat::new(Vec3::y() * turn));
        world.settle(character);
        let mut columns = 0..;
        let mut shoot = |world: &mut World| {
            let view = View {
                centre: world.position(character, "Hips"),
                width: 2.0,
                side: 1.0,
            };
            let cell = imageops::thumbnail(&photo(world, view).image, CELL, CELL);
            imageops::replace(
                &mut sheet,
                &cell,
                columns.next().unwrap() * i64::from(CELL),
                (row * CELL).into(),
            );
        };
        for (pace, ticks, photos) in PACES {
            for tick in 0..ticks {
                world.pace(character, pace, tick as f32 * TICK);
                if photos.contains(&tick) {
                    shoot(world)
                } else {
                    world.run(1)
                }
            }
        }
        for push in [1.0, -1.0] {
            world.graph_mut()[character]
                .local_transform_mut()
                .set_rotation(Quat::new(Vec3::y() * 1.57));
            world.pace(character, Pace::Stand, 0.0);
            world.run(30);
            let shot = world.shot(character, "Chest", Vec3::x() * 150.0 * push);
            world.ragdoll(character).shoot(shot);
            world.run_until_frozen(character);
            world.run(120);
            // It is tipped toward the camera, which the springs must not feel.
            world.springs(character).set_still(true);
            world.graph_mut()[character]
                .local_transform_mut()
                .set_rotation(Quat::new(Vec3::x() * 0.5) * Quat::new(Vec3::y() * 1.57));
            world.run(1);
            shoot(world);
            world.springs(character).set_still(false);
            world.ragdoll(character).reset();
        }
        world
            .springs(character)
            .problems()
            .iter()
            .for_each(|problem| println!("{body:?}: {problem}"));
    }
    sheet
}
