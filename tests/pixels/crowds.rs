//! Tests that an atlas, or the packing of a corpse, does not change how a character is drawn.
//!
//! Combining merges a body and its clothes into one mesh, and an atlas merges their textures, so
//! that they take fewer draw calls. A body is packed when one node draws it, and its bones and
//! meshes are out of the scene.

use crate::materials::{add_square, write_temporary};
use image::RgbaImage;
use serde_json::Value;
use std::{f32::consts::TAU, io::Cursor, path::PathBuf};
use tests::prelude::*;
use tests::studio::{View, clear_scene, photo};

crate::list![
    an_atlas_draws_each_kind_of_material_as_it_was,
    tiling_textures_stay_apart_and_a_wrong_size_is_named,
    large_smooth_textures_are_shrunk_to_fit,
    a_packed_corpse_looks_the_same,
];
crate::list![TESTS_ON_PUBLIC_RIGS: a_public_body_in_four_items_is_two_surfaces_at_most];

/// Two pixels differ if a channel does by more than this many levels of 255.
const LEVEL_TOLERANCE: u8 = 8;
/// A photo with fewer pixels than this that are not background shows too little to judge.
const MIN_SHOWN_PIXELS: usize = 2000;

/// Counts the pixels that are not background.
fn shown_pixels(image: &RgbaImage) -> usize {
    let background = image[(1, 1)];
    image.pixels().filter(|&&pixel| pixel != background).count()
}

/// The pixels that differ, as a fraction of those that show something in `before`. A view from
/// behind may show very few, so the divisor has a minimum.
fn changed_fraction(before: &RgbaImage, after: &RgbaImage) -> f32 {
    let changed = before
        .pixels()
        .zip(after.pixels())
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > LEVEL_TOLERANCE))
        .count();
    changed as f32 / shown_pixels(before).max(MIN_SHOWN_PIXELS) as f32
}

/// Photos of a combined character from the front and from behind. An `atlas_size` of 0 is no atlas.
fn front_and_back(
    world: &mut World,
    character: Handle<Node>,
    view: View,
    atlas_size: u32,
) -> [RgbaImage; 2] {
    *world.manager(character).combine = true;
    *world.manager(character).atlas_size = atlas_size;
    world.settle(character);
    [1.0, -1.0].map(|side| photo(world, View { side, ..view }).image)
}

/// Checks that an atlas changes less than `max_fraction` of the pixels, and returns the number of
/// draw calls with the atlas.
fn assert_alike_with_atlas(
    world: &mut World,
    character: Handle<Node>,
    view: View,
    atlas_size: u32,
    max_fraction: f32,
) -> usize {
    let no_atlas = 0;
    let plain = front_and_back(world, character, view, no_atlas);
    let atlased = front_and_back(world, character, view, atlas_size);
    assert!(
        shown_pixels(&plain[0]) > MIN_SHOWN_PIXELS,
        "there is nothing to see"
    );

    for (side, (plain, atlased)) in plain.iter().zip(&atlased).enumerate() {
        // The photos are saved for whoever wants to see why the test failed.
        for (name, image) in [("plain", plain), ("atlased", atlased)] {
            let path = format!("{}/{name}-{side}.png", env!("CARGO_TARGET_TMPDIR"));
            image.save(path).unwrap();
        }
        let fraction = changed_fraction(plain, atlased);
        println!("{:.2}% of the pixels differ", 100.0 * fraction);
        assert!(fraction < max_fraction, "{fraction} of the pixels differ");
    }
    assert_eq!(world.manager(character).problems(), []);
    world.draw_calls(character).len()
}

/// Adds a character made of eight squares in a row from x = 0, each with another kind of material.
/// `edit` may change its file first.
fn board(world: &mut World, edit: impl FnOnce(&mut Glb)) -> Handle<Node> {
    const COLOURS: [[u8; 4]; 3] = [[230, 40, 40, 255], [40, 200, 90, 140], [50, 60, 220, 40]];
    type MakeMaterial = fn(&mut Glb) -> Value;
    let materials: [MakeMaterial; 8] = [
        |_| json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.5, 0.2, 1], "roughnessFactor": 0.4 } }),
        |glb| json!({ "pbrMetallicRoughness": { "baseColorTexture": glb.texture(&COLOURS), "baseColorFactor": [1, 0.6, 0.6, 1] } }),
        |glb| json!({ "pbrMetallicRoughness": { "baseColorTexture": glb.texture(&COLOURS) }, "alphaMode": "MASK", "alphaCutoff": 0.8, "doubleSided": true }),
        |glb| json!({ "pbrMetallicRoughness": { "baseColorTexture": glb.texture(&COLOURS) }, "alphaMode": "MASK", "alphaCutoff": 0.3 }),
        |glb| json!({ "normalTexture": glb.texture(&[[220, 128, 210, 255], [40, 128, 210, 255]]), "doubleSided": true }),
        |glb| json!({ "occlusionTexture": glb.texture(&[[30; 4], [255; 4]]) }),
        |glb| json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] }, "emissiveTexture": glb.texture(&COLOURS), "emissiveFactor": [0.8, 0.8, 0.3] }),
        |glb| json!({ "pbrMetallicRoughness": { "baseColorTexture": glb.texture(&COLOURS) }, "alphaMode": "BLEND" }),
    ];
    let mut glb = Glb::rig(&Glb::mixamo());
    glb.json["meshes"][0]["primitives"] = json!([]);
    for (x, material) in materials.into_iter().enumerate() {
        add_square(&mut glb, x as f32, material);
    }
    edit(&mut glb);

    let character = world.character(write_temporary(world, &glb, "glb"));
    // This adds an equipment manager, with nothing on.
    world.dress(character, &[]);
    character
}

/// All of the squares of [`board`].
const BOARD: View = View {
    centre: Vec3::new(3.5, 1.0, 0.0),
    width: 8.5,
    side: 1.0, // From the front.
};

fn an_atlas_draws_each_kind_of_material_as_it_was(world: &mut World) {
    let character = board(world, |_| {});
    let (atlas_size, max_fraction) = (1024, 0.02);
    let draw_calls = assert_alike_with_atlas(world, character, BOARD, atlas_size, max_fraction);
    // The blended square takes one, and all the others share one.
    assert_eq!(draw_calls, 2);
}

fn tiling_textures_stay_apart_and_a_wrong_size_is_named(world: &mut World) {
    let character = board(world, |glb| {
        let [tiling, moved] = [[3.0, 0.0], [1.0, 5.0]].map(|[scale, offset]| {
            json!({ "KHR_texture_transform": { "scale": [scale, 1], "offset": [offset, 0] } })
        });
        glb.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = tiling;
        glb.json["materials"][3]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = moved;
    });
    let (atlas_size, max_fraction) = (256, 0.02);
    let draw_calls = assert_alike_with_atlas(world, character, BOARD, atlas_size, max_fraction);
    // The tiling square takes one, the blended square one, and all the others share one.
    assert_eq!(draw_calls, 3);

    *world.manager(character).atlas_size = 100;
    world.settle(character);
    assert!(
        world.manager(character).problems()[0]
            .message
            .contains("256 to 4096")
    );
}

/// Adds a smooth texture, whose red is one sine wave across it and whose green is one down it.
fn add_wave_texture(glb: &mut Glb, width: u32, height: u32) -> Value {
    let wave = |pixel: u32, period: u32| {
        (128.0 + 100.0 * (pixel as f32 / period as f32 * TAU).sin()) as u8
    };
    let image = RgbaImage::from_fn(width, height, |x, y| {
        [wave(x, width), wave(y, height), 90, 255].into()
    });
    let mut png = Vec::new();
    image
        .write_to(&mut Cursor::new(&mut png), image::ImageFormat::Png)
        .unwrap();

    let view = glb.view(&png);
    let source = glb.push(
        "images",
        json!({ "bufferView": view, "mimeType": "image/png" }),
    );
    json!({ "index": glb.push("textures", json!({ "source": source })) })
}

fn large_smooth_textures_are_shrunk_to_fit(world: &mut World) {
    let character = board(world, |glb| {
        for (material, [width, height]) in [(0, [512, 300]), (1, [256, 512]), (5, [100, 100])] {
            let texture = add_wave_texture(glb, width, height);
            glb.json["materials"][material]["pbrMetallicRoughness"]["baseColorTexture"] = texture;
        }
    });
    let view = View {
        centre: Vec3::new(0.5, 1.0, 0.0),
        width: 1.96,
        side: 1.0, // From the front.
    };
    let (atlas_size, max_fraction) = (512, 0.02);
    let draw_calls = assert_alike_with_atlas(world, character, view, atlas_size, max_fraction);
    // The blended square takes one, and all the others share one.
    assert_eq!(draw_calls, 2);

    let surface = &world.drawn_meshes(character)[0].surfaces()[0];
    let atlas = surface
        .material()
        .data_ref()
        .texture("diffuseTexture")
        .unwrap();
    // An atlas of 512 gets 64 more pixels for the borders round its tiles.
    assert!(atlas.data_ref().kind().rectangle_size().unwrap().max() <= 576);
}

fn a_public_body_in_four_items_is_two_surfaces_at_most(world: &mut World) {
    let rigs = env!("RIGS");
    let path = |name: &str| PathBuf::from(format!("{rigs}/quaternius-universal-gltf/{name}.gltf"));
    let native_items = [
        "Hair_Long",
        "Male_Peasant_Body",
        "Male_Peasant_Legs",
        "Male_Peasant_Feet",
    ]
    .map(|name| ItemRef::from(path(name)));
    let borrowed_items: [ItemRef; 4] = OUTFIT.map(|name| name.into());

    for items in [native_items, borrowed_items] {
        clear_scene(world);
        let character = world.character(path("Superhero_Male_FullBody"));
        let mut manager = EquipmentManager::default();
        *manager.tailor = true;
        *manager.borrow_from = vec!["doll".into()];
        for (slot, item) in Slot::DEFAULTS.into_iter().zip(items) {
            manager.equip(slot, item);
        }
        world.add(character, manager);
        world.settle(character);
        assert_eq!(world.manager(character).look().items.len(), 4);
        let view = View {
            centre: Vec3::y() * 0.95,
            width: 2.1,
            side: 1.0, // From the front.
        };
        let (atlas_size, max_fraction) = (2048, 0.03);
        let draw_calls = assert_alike_with_atlas(world, character, view, atlas_size, max_fraction);
        assert!(draw_calls <= 2);
    }

    clear_scene(world);
    let character = world.add_wearer_of_doll_items(format!("{rigs}/khronos/CesiumMan.glb"));
    world.wear(character, "hair=bob; pants=shorts; shoes=sneakers");
    let view = View {
        centre: Vec3::y() * 0.8,
        width: 1.8,
        side: 1.0, // From the front.
    };
    let (atlas_size, max_fraction) = (1024, 0.03);
    let draw_calls = assert_alike_with_atlas(world, character, view, atlas_size, max_fraction);
    assert_eq!(draw_calls, 1);
}

fn a_packed_corpse_looks_the_same(world: &mut World) {
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.dress(character, &OUTFIT);
    world.ragdoll(character).kill();
    world.run(12);
    world.ragdoll(character).freeze_now();
    world.run(2);
    let view = View {
        centre: world.position(character, "Hips"),
        width: 2.2,
        side: 1.0, // From the front.
    };
    let before = photo(world, view).image;
    assert!(
        before.pixels().any(|pixel| pixel[0] > 100),
        "there is nothing to see"
    );

    let still_seconds = 0.1;
    world.add_budget_packing_after(still_seconds);
    world.run(10);
    assert!(is_packed(world.graph(), character));
    assert!(changed_fraction(&before, &photo(world, view).image) < 0.002);
}
