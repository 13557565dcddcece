//! Tests each feature of a material on a square, which is drawn rigid, skinned, worn and combined.
//!
//! Combined means merged with its wearer into one mesh. A photo is read at a world X and Y. A
//! colour's `x`, `y` and `z` are its red, green and blue, from 0 to 255. `dominant_channels` names
//! the channels that stand out, such as `gb` for cyan, and none for grey. The number that
//! `assert_alike` takes is the most that a channel may differ.

use serde_json::Value;
use tests::prelude::*;
use tests::studio::{Photo, View, assert_alike, clear_scene, dominant_channels, photo};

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
    side: 1.0, // From the front.
};
/// The texture coordinates of a square's two triangles.
const CORNERS: [[f32; 2]; 6] = [
    [0.0, 1.0],
    [1.0, 1.0],
    [1.0, 0.0],
    [0.0, 1.0],
    [1.0, 0.0],
    [0.0, 0.0],
];
const RED: [u8; 4] = [255, 0, 0, 255];

/// Makes a model of one square, a metre wide, that faces +Z at the view's centre. It is skinned to
/// the hips.
fn square(material: impl FnOnce(&mut Glb) -> Value) -> Glb {
    let mut glb = Glb::rig(&Glb::mixamo());
    glb.json["meshes"][0]["primitives"] = json!([]);
    add_square(&mut glb, 0.0, material);
    glb
}

/// Adds a square centred at `x` to the model's mesh. Its material is made non-metallic.
pub fn add_square(glb: &mut Glb, x: f32, material: impl FnOnce(&mut Glb) -> Value) {
    // Each of the six corners has four joint indices. Joint 0 is the hips.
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

/// Writes a model under a new random name, so that no cached resource is taken for it.
pub fn write_temporary(world: &World, glb: &Glb, extension: &str) -> std::path::PathBuf {
    glb.write(world.path(&format!("{}.{extension}", fyrox::core::Uuid::new_v4())))
}

/// Takes a photo of a model in an empty scene.
fn alone(world: &mut World, glb: &Glb, view: View) -> Photo {
    clear_scene(world);
    world.spawn(write_temporary(world, glb, "glb"));
    photo(world, view)
}

/// Takes a photo of the model without its skinning, and checks that it looks the same when it is
/// skinned, when it is worn, and when it is combined.
fn in_every_use(world: &mut World, glb: &Glb, view: View) -> Photo {
    let mut rigid = glb.clone();
    // "Skin" is the node that has the mesh.
    rigid.node("Skin").as_object_mut().unwrap().remove("skin");
    let reference = alone(world, &rigid, view);
    let mut others = vec![alone(world, glb, view)];

    clear_scene(world);
    // The wearer's body is collapsed to a point, so that only the worn square is seen.
    let mut body = square(|_| json!({}));
    body.primitive(0)["attributes"]["POSITION"] = body.floats(3, &[0.0; 18]).into();
    let host = world.character(write_temporary(world, &body, "glb"));
    // This adds an equipment manager, with nothing on.
    world.dress(host, &[]);
    world.equip(host, Slot::Cloth, write_temporary(world, glb, "glb"));
    for combine in [false, true] {
        *world.manager(host).combine = combine;
        world.settle(host);
        others.push(photo(world, view));
    }

    for (other, name) in others.iter().zip(["skinned", "worn", "combined"]) {
        // Sixteen points are spread across the middle of the view.
        for step in 0..16 {
            let x = step as f32 / 8.0 - 0.94;
            assert_alike(reference.at(x, 1.0), other.at(x, 1.0), 2.0, name);
        }
    }
    reference
}

fn one_side_or_two(world: &mut World) {
    for mode in ["OPAQUE", "BLEND"] {
        let material = |is_two_sided: bool| {
            json!({
                "doubleSided": is_two_sided,
                "alphaMode": mode,
                "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.9] },
            })
        };
        let one_sided = square(|_| material(false));
        let two_sided = square(|_| material(true));
        let behind = View { side: -1.0, ..VIEW };

        let culled = in_every_use(world, &one_sided, behind);
        assert_eq!(culled.at(0.0, 1.0), culled.background());
        let front = alone(world, &one_sided, VIEW).at(0.0, 1.0);
        assert_eq!(dominant_channels(front), "r");
        assert_alike(
            in_every_use(world, &two_sided, behind).at(0.0, 1.0),
            front,
            2.0,
            "lit from behind",
        );
    }
}

/// A red base texture of four stripes, whose alpha rises from none on the left to full.
fn fading(glb: &mut Glb) -> Value {
    json!({ "baseColorTexture": glb.texture(&[0, 80, 180, 255].map(|alpha| [255, 0, 0, alpha])) })
}

/// The colours at the middle of each quarter of the square, from left to right.
fn quarters(photo: &Photo) -> [Vec3; 4] {
    [-0.375, -0.125, 0.125, 0.375].map(|x| photo.at(x, 1.0))
}

fn a_mask_has_its_cutoff(world: &mut World) {
    // The stripes' alphas are 0, 0.31, 0.71 and 1, and each one under a mask's cutoff is a hole.
    for (mode, cutoff, holes) in [("MASK", 0.2, 1), ("MASK", 0.9, 3), ("OPAQUE", 0.9, 0)] {
        for extensions in [json!({}), json!({ "KHR_materials_unlit": {} })] {
            let glb = square(|glb| {
                json!({
                    "alphaMode": mode,
                    "alphaCutoff": cutoff,
                    "pbrMetallicRoughness": fading(glb),
                    "extensions": extensions,
                })
            });
            let photo = in_every_use(world, &glb, VIEW);
            let colours = quarters(&photo);
            let solid = colours[3];
            for (index, colour) in colours.into_iter().enumerate() {
                let expected = if index < holes {
                    photo.background()
                } else {
                    solid
                };
                assert_alike(colour, expected, 3.0, mode);
            }
            assert_eq!(dominant_channels(solid), "r");
        }
    }
}

fn a_blended_texture_is_solid_where_it_is_whole(world: &mut World) {
    let blended =
        square(|glb| json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": fading(glb) }));
    let photo = in_every_use(world, &blended, VIEW);
    let unblended = square(|glb| json!({ "pbrMetallicRoughness": fading(glb) }));
    let opaque = alone(world, &unblended, VIEW);
    let colours = quarters(&photo);
    assert_eq!(
        [colours[0], colours[3]],
        [photo.background(), quarters(&opaque)[3]]
    );
    assert!(
        colours.windows(2).all(|pair| pair[0].x + 10.0 < pair[1].x),
        "{colours:?}"
    );

    let nearly_opaque = square(|_| {
        json!({
            "alphaMode": "BLEND",
            "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.97] },
        })
    });
    // The two paths are the renderer's forward one, for what blends, and its deferred one.
    assert_alike(
        alone(world, &nearly_opaque, VIEW).at(0.0, 1.0),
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
    add_square(&mut glb, 1.0, |_| {
        json!({
            "extensions": { "KHR_materials_unlit": {} },
            "pbrMetallicRoughness": coloured([1.0, 0.0, 0.0, 1.0]),
        })
    });

    let photo = in_every_use(world, &glb, VIEW);
    let [blended, lit, unlit] = [-0.75, 0.0, 0.75].map(|x| photo.at(x, 1.0));
    assert_eq!(
        [blended, lit, unlit].map(dominant_channels),
        ["b", "r", "r"]
    );
    assert!(
        blended.x > 20.0 && unlit.x > lit.x + 30.0,
        "{blended:?}, {lit:?}, {unlit:?}"
    );
}

/// A grey square whose normal map tilts the left half up and the right half down.
fn bumpy(scale: f32) -> Glb {
    square(|glb| {
        let mut map = glb.texture(&[[128, 218, 218, 255], [128, 37, 218, 255]]);
        map["scale"] = scale.into();
        json!({
            "normalTexture": map,
            "pbrMetallicRoughness": { "baseColorFactor": [0.4, 0.4, 0.4, 1] },
        })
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

    let mut with_tangents = bumpy(1.0);
    let tangents = with_tangents.floats(4, &[1.0, 0.0, 0.0, 1.0].repeat(6));
    with_tangents.primitive(0)["attributes"]["TANGENT"] = tangents.into();
    assert!((contrast(alone(world, &with_tangents, VIEW)) - full).abs() < 2.0);
}

fn a_mirrored_texture_has_a_clean_seam(world: &mut World) {
    // The normal map tilts the whole surface along U.
    let mut glb = square(|glb| json!({ "normalTexture": glb.texture(&[[218, 128, 218, 255]]) }));
    // Two quads share their middle edge, and U is mirrored about it. Each vertex is `[x, v]`.
    let vertices = [
        [-0.5, 1.0],
        [0.0, 1.0],
        [0.5, 1.0],
        [-0.5, 0.0],
        [0.0, 0.0],
        [0.5, 0.0],
    ];
    let unsigned_byte = 5121;
    let view = glb.view(&[0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4]);
    let indices = glb.push(
        "accessors",
        json!({ "bufferView": view, "componentType": unsigned_byte, "count": 12, "type": "SCALAR" }),
    );
    let positions = glb.floats(3, vertices.map(|[x, v]| [x, 1.5 - v, 0.0]).as_flattened());
    let uvs = glb.floats(2, vertices.map(|[x, v]| [x.abs(), v]).as_flattened());
    glb.primitive(0)["indices"] = indices.into();
    glb.primitive(0)["attributes"]["POSITION"] = positions.into();
    glb.primitive(0)["attributes"]["TEXCOORD_0"] = uvs.into();

    let [left, near_left, near_right, right] = quarters(&alone(world, &glb, VIEW));
    assert_alike(left, near_left, 3.0, "the left half");
    assert_alike(right, near_right, 3.0, "the right half");
    assert!(right.x > left.x + 20.0);
}

fn occlusion_has_its_strength_and_its_own_uv_set(world: &mut World) {
    let [none, half, full] = [0.0, 0.5, 1.0].map(|strength| {
        let mut glb = square(|glb| {
            let mut map = glb.texture(&[[0, 0, 0, 255], [255; 4]]);
            map["strength"] = strength.into();
            map["texCoord"] = 1.into();
            json!({
                "occlusionTexture": map,
                "pbrMetallicRoughness": { "baseColorTexture": glb.texture(&[RED]) },
            })
        });
        let mirrored_uvs = glb.floats(2, CORNERS.map(|[u, v]| [1.0 - u, v]).as_flattened());
        glb.primitive(0)["attributes"]["TEXCOORD_1"] = mirrored_uvs.into();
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
    let plain = alone(world, &bumpy(1.0), VIEW);
    let mut glb = bumpy(1.0);
    glb.node("Armature")["scale"] = json!([-1, 1, 1]);
    for is_skinned in [true, false] {
        if !is_skinned {
            glb.node("Skin").as_object_mut().unwrap().remove("skin");
        }
        let mirrored = alone(world, &glb, VIEW);
        for x in [-0.25, 0.25] {
            assert_alike(mirrored.at(-x, 1.0), plain.at(x, 1.0), 3.0, "mirrored");
        }
    }
}

fn blend_shapes_move_what_is_drawn(world: &mut World) {
    for alpha in [1.0, 0.6] {
        let glb = square(|_| {
            json!({
                "alphaMode": "BLEND",
                "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, alpha] },
            })
        });
        // At full weight, this blend shape moves the square to span X from -0.1 to 0.9.
        let mut glb = glb.with_shape("Aside", Vec3::x() * 0.4);
        glb.json["meshes"][0]["weights"] = json!([1]);
        let photo = alone(world, &glb, VIEW);
        assert_eq!(
            [-0.3, 0.7].map(|x| dominant_channels(photo.at(x, 1.0))),
            ["", "r"]
        );
    }
}

fn a_plain_body_takes_the_image_of_its_name(world: &mut World) {
    write_solid_png(world.path("plain.png"), RED);
    world.spawn(square(|_| json!({})).write(world.path("plain.glb")));
    assert_eq!(dominant_channels(photo(world, VIEW).at(0.0, 1.0)), "r");
}

fn mtoon_is_lit_with_its_own_colour_and_cutoff(world: &mut World) {
    let plain = square(|glb| {
        json!({
            "alphaMode": "MASK",
            "alphaCutoff": 0.9,
            "doubleSided": true,
            "pbrMetallicRoughness": fading(glb),
        })
    });
    let mut vrm0 = square(|_| json!({ "extensions": { "KHR_materials_unlit": {} } }));
    // MToon is VRM's toon shader. Its blend mode 1 is a cutout, and its cull mode 0 draws both
    // sides.
    vrm0.json["extensions"] = json!({ "VRM": { "materialProperties": [{
        "shader": "VRM/MToon",
        "floatProperties": { "_BlendMode": 1, "_Cutoff": 0.9, "_CullMode": 0 },
        "textureProperties": { "_MainTex": fading(&mut vrm0)["baseColorTexture"]["index"] },
    }] } });
    let mut vrm1 = plain.clone();
    vrm1.json["materials"][0]["extensions"] =
        json!({ "KHR_materials_unlit": {}, "VRMC_materials_mtoon": {} });

    let mut colours = Vec::new();
    // A VRM 0 model is turned round on import, so its square is seen from behind.
    for (glb, side) in [(vrm0, -1.0), (vrm1, 1.0)] {
        clear_scene(world);
        world.spawn(write_temporary(world, &glb, "vrm"));
        let photo = photo(world, VIEW);
        colours.push(photo.at(0.375 * side, 1.0));
        assert_eq!(photo.at(0.125 * side, 1.0), photo.background());
    }
    assert_eq!(dominant_channels(colours[0]), "r");
    assert_alike(colours[0], colours[1], 3.0, "the two versions");
}
