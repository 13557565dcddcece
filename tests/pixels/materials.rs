//! Each feature of a material, on a square that is rigid, worn and combined.

use serde_json::Value;
use tests::prelude::*;
use tests::studio::{Photo, View, assert_alike, clear, hue, photo};

crate::list![
    one_side_or_two,
    a_mask_has_its_cutoff,
    a_blended_texture_is_solid_where_it_is_whole,
    one_mesh_may_mix_solid_blended_and_unlit,
    a_normal_map_has_its_scale_with_or_without_tangents,
    a_mirrored_texture_has_a_clean_seam,
    occlusion_has_its_strength_and_its_own_uv_set,
    specular_colour_makes_metal,
    a_mirrored_object_is_lit_from_the_front,
    blend_shapes_move_what_is_drawn,
    a_plain_body_takes_the_image_of_its_name,
    mtoon_is_lit_with_its_own_colour_and_cutoff,
];

const VIEW: View = View {
    centre: Vec3::new(0.0, 1.0, 0.0),
    width: 2.0,
    side: 1.0,
};
const CORNERS: [[f32; 2]; 6] = [
    [0.0, 1.0],
    [1.0, 1.0],
    [1.0, 0.0],
    [0.0, 1.0],
    [1.0, 0.0],
    [0.0, 0.0],
];
const RED: [u8; 4] = [255, 0, 0, 255];

/// A square of one metre about the view's centre, on the hips, and facing +Z.
fn square(material: impl FnOnce(&mut Glb) -> Value) -> Glb {
    let mut glb = Glb::rig(&Glb::mixamo());
    glb.json["meshes"][0]["primitives"] = json!([]);
    add_square(&mut glb, 0.0, material);
    glb
}

pub fn add_square(glb: &mut Glb, x: f32, material: impl FnOnce(&mut Glb) -> Value) {
    let attributes = json!({
        "POSITION": glb.floats(3, CORNERS.map(|[u, v]| [x + u - 0.5, 1.5 - v, 0.0]).as_flattened()),
        "TEXCOORD_0": glb.floats(2, CORNERS.as_flattened()),
        "JOINTS_0": glb.joints(&[0; 24]),
        "WEIGHTS_0": glb.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(6)),
    });
    let mut material = material(glb);
    material["pbrMetallicRoughness"]["metallicFactor"] = 0.into();
    let primitive =
        json!({ "attributes": attributes, "material": glb.push("materials", material) });
    glb.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(primitive);
}

pub fn file(world: &World, glb: &Glb, extension: &str) -> std::path::PathBuf {
    glb.write(world.path(&format!("{}.{extension}", fyrox::core::Uuid::new_v4())))
}

fn alone(world: &mut World, glb: &Glb, view: View) -> Photo {
    clear(world);
    world.spawn(file(world, glb, "glb"));
    photo(world, view)
}

/// A photo of the square with no skin. It must look the same when it is skinned, worn, and combined.
fn in_every_use(world: &mut World, glb: &Glb, view: View) -> Photo {
    let mut rigid = glb.clone();
    rigid.node("Skin").as_object_mut().unwrap().remove("skin");
    let mut photos = vec![alone(world, &rigid, view), alone(world, glb, view)];
    clear(world);
    // A body that is too small to see.
    let mut body = square(|_| json!({}));
    body.primitive(0)["attributes"]["POSITION"] = body.floats(3, &[0.0; 18]).into();
    let host = world.character(file(world, &body, "glb"));
    world.dress(host, &[]);
    world.equip(host, Slot::Cloth, file(world, glb, "glb"));
    for combine in [false, true] {
        *world.manager(host).combine = combine;
        world.settle(host);
        photos.push(photo(world, view));
    }
    for (other, name) in photos[1..].iter().zip(["skinned", "worn", "combined"]) {
        (0..16)
            .map(|step| step as f32 / 8.0 - 0.94)
            .for_each(|x| assert_alike(photos[0].at(x, 1.0), other.at(x, 1.0), 2.0, name));
    }
    photos.swap_remove(0)
}

fn one_side_or_two(world: &mut World) {
    for mode in ["OPAQUE", "BLEND"] {
        let material = |two| json!({ "doubleSided": two, "alphaMode": mode, "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.9] } });
        let behind = View { side: -1.0, ..VIEW };
        let (one, two) = (square(|_| material(false)), square(|_| material(true)));
        let culled = in_every_use(world, &one, behind);
        assert_eq!(culled.at(0.0, 1.0), culled.background());
        let front = alone(world, &one, VIEW).at(0.0, 1.0);
        assert_eq!(hue(front), "r");
        assert_alike(
            in_every_use(world, &two, behind).at(0.0, 1.0),
            front,
            2.0,
            "lit from behind",
        );
    }
}

fn fading(glb: &mut Glb) -> Value {
    json!({ "baseColorTexture": glb.texture(&[0, 80, 180, 255].map(|alpha| [255, 0, 0, alpha])) })
}

fn quarters(photo: &Photo) -> [Vec3; 4] {
    [-0.375, -0.125, 0.125, 0.375].map(|x| photo.at(x, 1.0))
}

fn a_mask_has_its_cutoff(world: &mut World) {
    for (mode, cutoff, holes) in [("MASK", 0.2, 1), ("MASK", 0.9, 3), ("OPAQUE", 0.9, 0)] {
        for extensions in [json!({}), json!({ "KHR_materials_unlit": {} })] {
            let glb = square(
                |glb| json!({ "alphaMode": mode, "alphaCutoff": cutoff, "pbrMetallicRoughness": fading(glb), "extensions": extensions }),
            );
            let photo = in_every_use(world, &glb, VIEW);
            for (place, colour) in quarters(&photo).into_iter().enumerate() {
                assert_alike(
                    colour,
                    if place < holes {
                        photo.background()
                    } else {
                        quarters(&photo)[3]
                    },
                    3.0,
                    mode,
                );
            }
            assert_eq!(hue(quarters(&photo)[3]), "r");
        }
    }
}

fn a_blended_texture_is_solid_where_it_is_whole(world: &mut World) {
    let photo = in_every_use(
        world,
        &square(|glb| json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": fading(glb) })),
        VIEW,
    );
    let opaque = alone(
        world,
        &square(|glb| json!({ "pbrMetallicRoughness": fading(glb) })),
        VIEW,
    );
    let colours = quarters(&photo);
    assert_eq!(
        [colours[0], colours[3]],
        [photo.background(), quarters(&opaque)[3]]
    );
    assert!(
        colours.windows(2).all(|pair| pair[0].x + 10.0 < pair[1].x),
        "{colours:?}"
    );

    let nearly = square(
        |_| json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.97] } }),
    );
    assert_alike(
        alone(world, &nearly, VIEW).at(0.0, 1.0),
        colours[3],
        12.0,
        "both paths light alike",
    );
}

fn one_mesh_may_mix_solid_blended_and_unlit(world: &mut World) {
    let coloured = |colour: [f32; 4]| json!({ "baseColorFactor": colour });
    let mut glb = square(|_| json!({ "pbrMetallicRoughness": coloured([1.0, 0.0, 0.0, 1.0]) }));
    add_square(
        &mut glb,
        -1.0,
        |_| json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": coloured([0.0, 0.0, 1.0, 0.3]) }),
    );
    add_square(
        &mut glb,
        1.0,
        |_| json!({ "extensions": { "KHR_materials_unlit": {} }, "pbrMetallicRoughness": coloured([1.0, 0.0, 0.0, 1.0]) }),
    );
    let photo = in_every_use(world, &glb, VIEW);
    let [blended, lit, unlit] = [-0.75, 0.0, 0.75].map(|x| photo.at(x, 1.0));
    assert_eq!([blended, lit, unlit].map(hue), ["b", "r", "r"]);
    assert!(
        blended.x > 20.0 && unlit.x > lit.x + 30.0,
        "{blended:?}, {lit:?}, {unlit:?}"
    );
}

/// It tilts the left half up, and the right half down.
fn bumpy(scale: f32) -> Glb {
    square(|glb| {
        let mut map = glb.texture(&[[128, 218, 218, 255], [128, 37, 218, 255]]);
        map["scale"] = scale.into();
        json!({ "normalTexture": map, "pbrMetallicRoughness": { "baseColorFactor": [0.4, 0.4, 0.4, 1] } })
    })
}

fn a_normal_map_has_its_scale_with_or_without_tangents(world: &mut World) {
    let contrast = |photo: Photo| photo.at(-0.25, 1.0).x - photo.at(0.25, 1.0).x;
    let [flat, half, full] =
        [0.0, 0.4, 1.0].map(|scale| contrast(in_every_use(world, &bumpy(scale), VIEW)));
    assert!(
        flat.abs() < 2.0 && half > 15.0 && full > half + 15.0,
        "{flat}, {half}, {full}"
    );
    let mut given = bumpy(1.0);
    given.primitive(0)["attributes"]["TANGENT"] =
        given.floats(4, &[1.0, 0.0, 0.0, 1.0].repeat(6)).into();
    assert!((contrast(alone(world, &given, VIEW)) - full).abs() < 2.0);
}

fn a_mirrored_texture_has_a_clean_seam(world: &mut World) {
    let mut glb = square(|glb| json!({ "normalTexture": glb.texture(&[[218, 128, 218, 255]]) }));
    let places = [
        [-0.5, 1.0],
        [0.0, 1.0],
        [0.5, 1.0],
        [-0.5, 0.0],
        [0.0, 0.0],
        [0.5, 0.0],
    ];
    let view = glb.view(&[0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4]);
    glb.primitive(0)["indices"] = glb
        .push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5121, "count": 12, "type": "SCALAR" }),
        )
        .into();
    glb.primitive(0)["attributes"]["POSITION"] = glb
        .floats(3, places.map(|[x, v]| [x, 1.5 - v, 0.0]).as_flattened())
        .into();
    glb.primitive(0)["attributes"]["TEXCOORD_0"] = glb
        .floats(2, places.map(|[x, v]| [x.abs(), v]).as_flattened())
        .into();
    let [left, near_left, near_right, right] = quarters(&alone(world, &glb, VIEW));
    assert_alike(left, near_left, 3.0, "the left half");
    assert_alike(right, near_right, 3.0, "the right half");
    assert!(right.x > left.x + 20.0);
}

fn occlusion_has_its_strength_and_its_own_uv_set(world: &mut World) {
    let [none, half, full] = [0.0, 0.5, 1.0].map(|strength| {
        let mut glb = square(|glb| {
            let mut map = glb.texture(&[[0, 0, 0, 255], [255; 4]]);
            (map["strength"], map["texCoord"]) = (strength.into(), 1.into());
            json!({ "occlusionTexture": map, "pbrMetallicRoughness": { "baseColorTexture": glb.texture(&[RED]) } })
        });
        glb.primitive(0)["attributes"]["TEXCOORD_1"] = glb.floats(2, CORNERS.map(|[u, v]| [1.0 - u, v]).as_flattened()).into();
        let photo = in_every_use(world, &glb, VIEW);
        photo.at(-0.25, 1.0).x - photo.at(0.25, 1.0).x
    });
    assert!(
        none.abs() < 2.0 && half > 10.0 && full > half + 10.0,
        "{none}, {half}, {full}"
    );
}

fn specular_colour_makes_metal(world: &mut World) {
    let gold = [1.0, 0.77, 0.34];
    let glossy =
        json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": gold, "glossinessFactor": 0.4 });
    let glossy =
        square(|_| json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }));
    let mut metal = square(|_| json!({}));
    metal.json["materials"][0]["pbrMetallicRoughness"] =
        json!({ "baseColorFactor": [gold[0], gold[1], gold[2], 1], "roughnessFactor": 0.6 });
    assert_alike(
        alone(world, &glossy, VIEW).at(0.0, 1.0),
        alone(world, &metal, VIEW).at(0.0, 1.0),
        3.0,
        "gold",
    );
}

fn a_mirrored_object_is_lit_from_the_front(world: &mut World) {
    let (plain, mut glb) = (alone(world, &bumpy(1.0), VIEW), bumpy(1.0));
    glb.node("Armature")["scale"] = json!([-1, 1, 1]);
    for is_skinned in [true, false] {
        if !is_skinned {
            glb.node("Skin").as_object_mut().unwrap().remove("skin");
        }
        let mirrored = alone(world, &glb, VIEW);
        [-0.25, 0.25]
            .into_iter()
            .for_each(|x| assert_alike(mirrored.at(-x, 1.0), plain.at(x, 1.0), 3.0, "mirrored"));
    }
}

fn blend_shapes_move_what_is_drawn(world: &mut World) {
    for alpha in [1.0, 0.6] {
        let glb = square(
            |_| json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, alpha] } }),
        );
        let mut glb = glb.with_shape("Aside", Vec3::x() * 0.4);
        glb.json["meshes"][0]["weights"] = json!([1]);
        let photo = alone(world, &glb, VIEW);
        assert_eq!([-0.3, 0.7].map(|x| hue(photo.at(x, 1.0))), ["", "r"]);
    }
}

fn a_plain_body_takes_the_image_of_its_name(world: &mut World) {
    png(world.path("plain.png"), RED);
    world.spawn(square(|_| json!({})).write(world.path("plain.glb")));
    assert_eq!(hue(photo(world, VIEW).at(0.0, 1.0)), "r");
}

fn mtoon_is_lit_with_its_own_colour_and_cutoff(world: &mut World) {
    let plain = square(
        |glb| json!({ "alphaMode": "MASK", "alphaCutoff": 0.9, "doubleSided": true, "pbrMetallicRoughness": fading(glb) }),
    );
    let wanted = quarters(&alone(world, &plain, VIEW));
    let mut old = square(|_| json!({ "extensions": { "KHR_materials_unlit": {} } }));
    old.json["extensions"] = json!({ "VRM": { "materialProperties": [{
        "shader": "VRM/MToon",
        "floatProperties": { "_BlendMode": 1, "_Cutoff": 0.9, "_CullMode": 0 },
        "textureProperties": { "_MainTex": fading(&mut old)["baseColorTexture"]["index"] },
    }] } });
    let mut new = plain.clone();
    new.json["materials"][0]["extensions"] =
        json!({ "KHR_materials_unlit": {}, "VRMC_materials_mtoon": {} });
    for (glb, side) in [(old, -1.0), (new, 1.0)] {
        clear(world);
        world.spawn(file(world, &glb, "vrm"));
        let photo = photo(world, VIEW);
        assert_alike(photo.at(0.375 * side, 1.0), wanted[3], 3.0, "matt");
        assert_eq!(photo.at(0.125 * side, 1.0), photo.background());
    }
}
