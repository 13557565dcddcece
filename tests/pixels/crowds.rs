//! Atlased looks and packed corpses, against the same with neither.

use crate::materials::{add_square, file};
use image::RgbaImage;
use tests::prelude::*;
use tests::studio::{View, clear, photo};

crate::list![
    an_atlas_draws_each_kind_of_material_as_it_was,
    tiling_textures_stay_apart_and_a_wrong_size_is_named,
    large_smooth_textures_are_shrunk_to_fit,
    a_packed_corpse_looks_the_same,
];
crate::list![TESTS_ON_PUBLIC_RIGS: a_public_body_in_four_items_is_two_surfaces_at_most];

/// The share of the pixels that show anything which differ by more than 8 levels. A far side may show few.
fn changed(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| {
        (0..3).any(|own| a[own].abs_diff(b[own]) > 8)
    };
    let shown = a.pixels().filter(|&own| *own != a[(1, 1)]).count();
    a.pixels().zip(b.pixels()).filter(differs).count() as f32 / shown.max(2000) as f32
}

/// Returns the draw calls with the atlas.
fn assert_alike_with_atlas(
    world: &mut World,
    character: Handle<Node>,
    view: View,
    size: u32,
    most: f32,
) -> usize {
    let mut photos = |size| {
        (
            *world.manager(character).combine,
            *world.manager(character).atlas_size,
        ) = (true, size);
        world.settle(character);
        [1.0, -1.0].map(|side| photo(world, View { side, ..view }).image)
    };
    let (plain, atlased) = (photos(0), photos(size));
    assert!(
        plain[0]
            .pixels()
            .filter(|&own| *own != plain[0][(1, 1)])
            .count()
            > 2000,
        "there is nothing to see"
    );
    for (side, (plain, atlased)) in plain.iter().zip(&atlased).enumerate() {
        let save = |image: &RgbaImage, name| {
            image.save(format!("{}/{name}-{side}.png", env!("CARGO_TARGET_TMPDIR")))
        };
        save(plain, "plain").and(save(atlased, "atlased")).unwrap();
        let share = changed(plain, atlased);
        println!("{:.2}% of the pixels differ", 100.0 * share);
        assert!(share < most, "{share} of the pixels differ");
    }
    assert_eq!(world.manager(character).problems(), []);
    world.draw_calls(character).len()
}

/// Squares in a row, from x = 0.
fn board(world: &mut World, edit: impl FnOnce(&mut Glb)) -> Handle<Node> {
    const COLOURS: [[u8; 4]; 3] = [[230, 40, 40, 255], [40, 200, 90, 140], [50, 60, 220, 40]];
    type Make = fn(&mut Glb) -> serde_json::Value;
    let materials: [Make; 8] = [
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
    materials
        .into_iter()
        .enumerate()
        .for_each(|(x, material)| add_square(&mut glb, x as f32, material));
    edit(&mut glb);
    let character = world.character(file(world, &glb, "glb"));
    world.dress(character, &[]);
    character
}

const BOARD: View = View {
    centre: Vec3::new(3.5, 1.0, 0.0),
    width: 8.5,
    side: 1.0,
};

fn an_atlas_draws_each_kind_of_material_as_it_was(world: &mut World) {
    let character = board(world, |_| {});
    assert_eq!(
        assert_alike_with_atlas(world, character, BOARD, 1024, 0.02),
        2
    );
}

fn tiling_textures_stay_apart_and_a_wrong_size_is_named(world: &mut World) {
    let character = board(world, |glb| {
        let [tiling, moved] = [[3.0, 0.0], [1.0, 5.0]].map(|[scale, offset]| {
            json!({ "KHR_texture_transform": { "scale": [scale, 1], "offset": [offset, 0] } })
        });
        glb.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = tiling;
        glb.json["materials"][3]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = moved;
    });
    assert_eq!(
        assert_alike_with_atlas(world, character, BOARD, 256, 0.02),
        3
    );
    *world.manager(character).atlas_size = 100;
    world.settle(character);
    assert!(
        world.manager(character).problems()[0]
            .message
            .contains("256 to 4096")
    );
}

fn large_smooth_textures_are_shrunk_to_fit(world: &mut World) {
    let character = board(world, |glb| {
        for (place, size) in [(0, [512, 300]), (1, [256, 512]), (5, [100, 100])] {
            let wave = |at: u32, of: u32| {
                (128.0 + 100.0 * (at as f32 / of as f32 * std::f32::consts::TAU).sin()) as u8
            };
            let (image, mut png) = (
                RgbaImage::from_fn(size[0], size[1], |x, y| {
                    [wave(x, size[0]), wave(y, size[1]), 90, 255].into()
                }),
                Vec::new(),
            );
            image
                .write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png)
                .unwrap();
            let view = glb.view(&png);
            let source = glb.push(
                "images",
                json!({ "bufferView": view, "mimeType": "image/png" }),
            );
            let texture = json!({ "index": glb.push("textures", json!({ "source": source })) });
            glb.json["materials"][place]["pbrMetallicRoughness"]["baseColorTexture"] = texture;
        }
    });
    let view = View {
        centre: Vec3::new(0.5, 1.0, 0.0),
        width: 1.96,
        side: 1.0,
    };
    assert_eq!(
        assert_alike_with_atlas(world, character, view, 512, 0.02),
        2
    );
    let surface = &world.drawn(character)[0].surfaces()[0];
    let atlas = surface
        .material()
        .data_ref()
        .texture("diffuseTexture")
        .unwrap();
    assert!(atlas.data_ref().kind().rectangle_size().unwrap().max() <= 576);
}

fn a_public_body_in_four_items_is_two_surfaces_at_most(world: &mut World) {
    let rigs = env!("RIGS");
    let path = |name: &str| {
        std::path::PathBuf::from(format!("{rigs}/quaternius-universal-gltf/{name}.gltf"))
    };
    for items in [
        [
            "Hair_Long",
            "Male_Peasant_Body",
            "Male_Peasant_Legs",
            "Male_Peasant_Feet",
        ]
        .map(|own| ItemRef::from(path(own))),
        OUTFIT.map(|own| own.into()),
    ] {
        clear(world);
        let (character, mut manager) = (
            world.character(path("Superhero_Male_FullBody")),
            EquipmentManager::default(),
        );
        (*manager.tailor, *manager.borrow_from) = (true, vec!["doll".into()]);
        Slot::DEFAULTS
            .into_iter()
            .zip(items)
            .for_each(|(slot, item)| manager.equip(slot, item));
        world.add(character, manager);
        world.settle(character);
        assert_eq!(world.manager(character).look().items.len(), 4);
        let view = View {
            centre: Vec3::y() * 0.95,
            width: 2.1,
            side: 1.0,
        };
        assert!(assert_alike_with_atlas(world, character, view, 2048, 0.03) <= 2);
    }
    clear(world);
    let character = world.customer(format!("{rigs}/khronos/CesiumMan.glb"));
    world.wear(character, "hair=bob; pants=shorts; shoes=sneakers");
    let view = View {
        centre: Vec3::y() * 0.8,
        width: 1.8,
        side: 1.0,
    };
    assert_eq!(
        assert_alike_with_atlas(world, character, view, 1024, 0.03),
        1
    );
}

fn a_packed_corpse_looks_the_same(world: &mut World) {
    let character = world.mortal(DOLL, 1);
    world.dress(character, &OUTFIT);
    world.ragdoll(character).kill();
    world.run(12);
    world.ragdoll(character).freeze_now();
    world.run(2);
    let view = View {
        centre: world.position(character, "Hips"),
        width: 2.2,
        side: 1.0,
    };
    let before = photo(world, view).image;
    assert!(
        before.pixels().any(|own| own[0] > 100),
        "there is nothing to see"
    );
    world.add_budget(0.1);
    world.run(10);
    assert!(is_packed(world.graph(), character));
    assert!(changed(&before, &photo(world, view).image) < 0.002);
}
