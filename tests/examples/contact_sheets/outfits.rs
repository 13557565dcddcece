//! Tailored outfits: from the front and the back, standing and running.

use image::{RgbaImage, imageops};
use std::path::{Path, PathBuf};
use tests::{
    prelude::*,
    studio::{View, clear, photo},
};

const CELL: [u32; 2] = [200, 400];

const LOOKS: [&str; 3] = [
    "hair=bob; cloth=hoodie; pants=jeans; shoes=sneakers",
    "hair=ponytail; cloth=blazer; pants=pleated_skirt; shoes=mary_janes",
    "hair=spikes; cloth=tank_top; pants=cargo_pants; shoes=tall_boots",
];

/// A row for each body. `looks` are without a character; with none, it takes three of its own.
pub fn draw(world: &mut World, bodies: &[PathBuf], looks: &[String]) -> RgbaImage {
    let looks = if looks.is_empty() {
        LOOKS.map(String::from).into()
    } else {
        looks.to_vec()
    };
    let mut sheet = RgbaImage::new(
        4 * looks.len() as u32 * CELL[0],
        bodies.len() as u32 * CELL[1],
    );
    for (row, body) in (0..).zip(bodies) {
        clear(world);
        let character = world.customer(body);
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.7;
        world.add(character, locomotion);
        let mut column = 0;
        for look in &looks {
            put_on(world, character, look);
            for (speed, turn) in [(0.0, 0.0), (3.6, 0.6)] {
                let turn = Quat::new(Vec3::y() * turn);
                world.graph_mut()[character]
                    .local_transform_mut()
                    .set_rotation(turn);
                world
                    .script::<Locomotion>(character)
                    .set_velocity(Some(turn * Vec3::z() * speed));
                world.run(47);
                for side in [1.0, -1.0] {
                    let image = photo(
                        world,
                        View {
                            centre: Vec3::y() * 0.98,
                            width: 2.05,
                            side,
                        },
                    )
                    .image;
                    let cell = imageops::crop_imm(
                        &image,
                        image.width() / 4,
                        0,
                        image.width() / 2,
                        image.height(),
                    );
                    let cell = imageops::resize(&*cell, CELL[0], CELL[1], imageops::Triangle);
                    imageops::replace(
                        &mut sheet,
                        &cell,
                        (column * CELL[0]).into(),
                        (row * CELL[1]).into(),
                    );
                    column += 1;
                }
            }
        }
        world
            .manager(character)
            .problems()
            .iter()
            .for_each(|problem| println!("{body:?}: {problem}"));
    }
    sheet
}

/// An item may be a path too. The word `hide` hides the skin under the clothes.
fn put_on(world: &mut World, character: Handle<Node>, look: &str) {
    let (files, rest): (Vec<_>, Vec<_>) = look
        .split(';')
        .map(str::trim)
        .partition(|entry| entry.contains('/'));
    *world.manager(character).hide_skin = rest.contains(&"hide");
    world.wear(
        character,
        &rest
            .into_iter()
            .filter(|&entry| entry != "hide")
            .collect::<Vec<_>>()
            .join(";"),
    );
    for (slot, file) in files.iter().filter_map(|entry| entry.split_once('=')) {
        world.equip(character, Slot::named(slot), Path::new(file));
    }
}
