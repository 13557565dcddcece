//! MToon, on a ball of 1 m across. The sun is above the camera, and to its right.

use crate::materials::write_temporary;
use serde_json::Value;
use std::f32::consts::PI;
use tests::prelude::*;
use tests::studio::{Photo, View, assert_alike, clear_scene, dominant_channels, photo};

crate::list![
    a_toon_has_two_even_tones,
    a_toon_has_its_rim,
    an_outline_has_its_width_in_the_world_or_on_the_screen,
    a_version_0_toon_looks_like_its_version_1_twin,
    a_toon_keeps_its_outline_when_it_is_worn_or_packed,
];

const VIEW: View = View {
    centre: Vec3::new(0.0, 1.0, 0.0),
    width: 1.5,
    side: 1.0,
};

/// A skeleton with a green ball on its hips, at the view's centre.
fn ball() -> Glb {
    const RINGS: usize = 32;
    let normal = |ring: usize, segment: usize| {
        let [down, round] = [ring, segment].map(|step| PI * step as f32 / RINGS as f32);
        Vec3::new(
            down.sin() * round.sin(),
            down.cos(),
            down.sin() * round.cos(),
        )
    };
    let mut normals = Vec::new();
    for ring in 0..RINGS {
        for segment in 0..2 * RINGS {
            for (down, round) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
                normals.push(normal(ring + down, segment + round));
            }
        }
    }

    let mut glb = Glb::rig(&Glb::mixamo());
    let positions: Vec<f32> = normals
        .iter()
        .flat_map(|normal| <[f32; 3]>::from(VIEW.centre + normal * 0.5))
        .collect();
    let attributes = json!({
        "POSITION": glb.floats(3, &positions),
        "NORMAL": glb.floats(3, &normals.iter().flatten().copied().collect::<Vec<_>>()),
        "JOINTS_0": glb.joints(&vec![0; 4 * normals.len()]),
        "WEIGHTS_0": glb.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(normals.len())),
    });
    let material = glb.push(
        "materials",
        json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.05, 0.8, 0.05, 1] } }),
    );
    *glb.primitive(0) = json!({ "attributes": attributes, "material": material });
    glb
}

fn toon_ball(mtoon: Value) -> Glb {
    let mut glb = ball();
    glb.json["materials"][0]["extensions"] = json!({ "VRMC_materials_mtoon": mtoon });
    glb
}

fn outlined(mode: &str, width: f32) -> Glb {
    toon_ball(json!({
        "outlineWidthMode": mode,
        "outlineWidthFactor": width,
        "outlineColorFactor": [1, 0, 0],
        "outlineLightingMixFactor": 0,
    }))
}

fn photo_of(world: &mut World, glb: &Glb, view: View) -> Photo {
    clear_scene(world);
    world.spawn(write_temporary(world, glb, "vrm"));
    photo(world, view)
}

/// The width of the red line at the right of the ball, in pixels.
fn outline_pixels(photo: &Photo) -> usize {
    let middle = photo.image.width() / 2;
    let pixels = (middle..2 * middle).map(|column| photo.image[(column, middle)]);
    pixels
        .filter(|pixel| pixel[0] > 100 && pixel[1] < 60)
        .count()
}

fn a_toon_has_two_even_tones(world: &mut World) {
    let photo = photo_of(
        world,
        &toon_ball(json!({ "shadeColorFactor": [0.05, 0.05, 0.8] })),
        VIEW,
    );
    let lit = photo.at(0.2, 1.3);
    let shade = photo.at(-0.3, 0.7);
    assert_eq!([lit, shade].map(dominant_channels), ["g", "b"]);
    assert_alike(photo.at(-0.1, 0.95), lit, 4.0, "near the shade");
    assert_alike(photo.at(-0.05, 0.58), shade, 4.0, "near the light");
}

fn a_toon_has_its_rim(world: &mut World) {
    let rim = json!({ "parametricRimColorFactor": [1, 0, 0], "parametricRimFresnelPowerFactor": 1.5, "rimLightingMixFactor": 0 });
    let photo = photo_of(world, &toon_ball(rim), VIEW);
    assert_eq!(dominant_channels(photo.at(0.0, 1.0)), "g");
    assert!(photo.at(-0.49, 1.0).x > photo.at(0.0, 1.0).x + 80.0);
}

fn an_outline_has_its_width_in_the_world_or_on_the_screen(world: &mut World) {
    // A photo is 480 pixels wide.
    for (mode, width, near_and_far) in [
        ("worldCoordinates", 0.05, [16, 8]),
        ("screenCoordinates", 0.025, [12, 12]),
        ("none", 0.05, [0, 0]),
    ] {
        for (view_width, wanted) in [1.5, 3.0].into_iter().zip(near_and_far) {
            let photo = photo_of(
                world,
                &outlined(mode, width),
                View {
                    width: view_width,
                    ..VIEW
                },
            );
            let pixels = outline_pixels(&photo);
            assert!(
                pixels.abs_diff(wanted) <= 1,
                "{mode}: {pixels} pixels, and not {wanted}"
            );
            assert_eq!(dominant_channels(photo.at(0.0, 1.0)), "g");
        }
    }
}

fn a_version_0_toon_looks_like_its_version_1_twin(world: &mut World) {
    let mut old = ball();
    old.json["extensions"] = json!({ "VRM": { "materialProperties": [{
        "shader": "VRM/MToon",
        "floatProperties": { "_ShadeShift": 0.2, "_ShadeToony": 0.5, "_OutlineWidthMode": 1, "_OutlineWidth": 5 },
        "vectorProperties": { "_ShadeColor": [0, 0, 1, 1], "_OutlineColor": [1, 0, 0, 1] },
    }] } });
    let mut new = outlined("worldCoordinates", 0.05);
    let mtoon = &mut new.json["materials"][0]["extensions"]["VRMC_materials_mtoon"];
    mtoon["shadeColorFactor"] = json!([0, 0, 1]);
    mtoon["shadingShiftFactor"] = (-0.4).into();
    mtoon["shadingToonyFactor"] = 0.8.into();

    let [old, new] = [old, new].map(|glb| photo_of(world, &glb, VIEW));
    for step in -10..=10 {
        let x = step as f32 * 0.053;
        assert_alike(old.at(x, 1.0), new.at(x, 1.0), 3.0, "across the ball");
    }
}

fn a_toon_keeps_its_outline_when_it_is_worn_or_packed(world: &mut World) {
    let character = world.character(write_temporary(world, &Glb::rig(&Glb::mixamo()), "glb"));
    let mut manager = EquipmentManager::default();
    *manager.tailor = false;
    *manager.combine = true;
    *manager.atlas_size = 256;
    world.dress_with(character, manager, &[]);
    world.equip(
        character,
        Slot::Cloth,
        write_temporary(world, &outlined("worldCoordinates", 0.05), "vrm"),
    );
    assert!(outline_pixels(&photo(world, VIEW)).abs_diff(16) <= 1);

    world.add(character, RagdollController::default());
    world.add_budget_packing_after(0.1);
    world.run(2);
    // It becomes a corpse as it stands.
    let standing = world.graph()[character]
        .try_get_script::<RagdollController>()
        .unwrap()
        .posture(world.graph());
    world.ragdoll(character).set_posture(standing.unwrap());
    world.wait_until(|world| is_packed(world.graph(), character));
    assert!(outline_pixels(&photo(world, VIEW)).abs_diff(16) <= 1);
}
