//! A contact sheet of one body in every motion, to look at.

use image::{RgbaImage, imageops};
use std::path::Path;
use tests::prelude::*;
use tests::studio::{View, clear, photo};

const CELL: u32 = 160;
const COLUMNS: u32 = 12;

pub fn draw(world: &mut World, files: &[&Path]) -> RgbaImage {
    clear(world);
    world.add_floor(2.0);
    let body = world.mortal(files[0], 1);
    let turn = Quat::new(Vec3::y() * 0.9);
    world.graph_mut()[body]
        .local_transform_mut()
        .set_rotation(turn);
    let (mut locomotion, mut clips) = (Locomotion::default(), ClipPlayer::default());
    *locomotion.height = 1.75;
    clips
        .files
        .extend(files[1..].iter().map(|file| world.load_model(file).ok()));
    world.add(body, clips);
    world.add(body, locomotion);
    world.run(2);
    let used: Vec<_> = world
        .script::<Locomotion>(body)
        .clips()
        .map(|(_, clip)| clip.to_owned())
        .collect();
    println!("{}", used.join(", "));

    let mut cells = Vec::new();
    let mut shoot = |world: &mut World, count: usize, ticks: usize| {
        for _ in 0..count {
            world.run(ticks);
            let centre = world.graph()[body].global_position() + Vec3::y() * 1.15;
            let mut image = photo(
                world,
                View {
                    centre,
                    width: 2.6,
                    side: 1.0,
                },
            )
            .image;
            // The floor.
            let row = (image.height() as f32 * (0.5 + 1.15 / 2.6)) as u32;
            (0..image.width()).for_each(|x| image[(x, row)] = image::Rgba([255; 4]));
            cells.push(imageops::thumbnail(&image, CELL, CELL));
        }
    };
    let set = |world: &mut World, velocity: [f32; 3], airborne, aim: Option<Vec3>| {
        let locomotion = world.script::<Locomotion>(body);
        locomotion.set_velocity(Some(turn * Vec3::from(velocity)));
        locomotion.set_airborne(Some(airborne));
        locomotion.set_aim(aim.map(|aim| turn * aim));
    };
    shoot(world, 1, 10);
    for (velocity, count) in [
        ([0.0, 0.0, 1.1], 3),
        ([0.0, 0.0, -1.1], 1),
        ([1.1, 0.0, 0.0], 1),
        ([0.0, 0.0, 3.6], 3),
        ([0.0, 0.0, -3.6], 1),
        ([3.6, 0.0, 0.0], 1),
        ([-3.6, 0.0, 0.0], 1),
    ] {
        set(world, velocity, false, None);
        world.run(30);
        shoot(world, count, 8);
    }
    for (rise, airborne, ticks) in [(5.0, true, 14), (-5.0, true, 30), (0.0, false, 7)] {
        set(world, [0.0, rise, 0.0], airborne, None);
        shoot(world, 1, ticks);
    }
    set(world, [0.0, 0.0, 1.1], false, Some(Vec3::z()));
    shoot(world, 1, 40);
    set(world, [0.0; 3], false, None);
    for (clip, ticks) in [("loot", 26), ("ride", 30)] {
        world.script::<ClipPlayer>(body).start(Play::once(clip));
        shoot(world, 1, ticks);
    }
    for (clip, times) in [
        ("get_up_back", [15, 30, 30]),
        ("get_up_front", [15, 30, 30]),
    ] {
        world.script::<ClipPlayer>(body).start(Play::once(clip));
        times.into_iter().for_each(|ticks| shoot(world, 1, ticks));
    }
    let mut sheet = RgbaImage::new(
        COLUMNS * CELL,
        (cells.len() as u32).div_ceil(COLUMNS) * CELL,
    );
    for (place, cell) in (0..).zip(&cells) {
        imageops::replace(
            &mut sheet,
            cell,
            (place % COLUMNS * CELL).into(),
            (place / COLUMNS * CELL).into(),
        );
    }
    sheet
}
