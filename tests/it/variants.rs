//! Tests of variants, which recolour an item with a tint, a material or a texture.
//!
//! A variant named `""` is the item's original colouring. An image `<item>_<name>.png` beside an
//! item is a variant too, unless it is named as a map is, as in `_normal`. Items in `shared/` under a
//! manager's Folder are for any body. Its last mesh is that of its last item.
//! `dress` adds an equipment manager with the listed items, and `settle`
//! waits until it shows all that was asked for.

use crate::import::bound_texture;
use fyrox::{
    core::color::Color,
    material::{Material, MaterialProperty, MaterialResource},
    resource::texture::{TextureKind, TextureMagnificationFilter, TextureWrapMode},
    scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait},
};
use std::collections::BTreeSet;
use tests::prelude::*;

/// The pixel of a normal map that points straight out of the surface.
const FLAT_NORMAL: [u8; 4] = [128, 128, 255, 255];

/// The distinct RGB colours of the albedo textures, sampled at the vertices drawn under `root`.
fn colours(world: &World, root: Handle<Node>) -> BTreeSet<Vec<u8>> {
    let mut found = BTreeSet::new();
    for surface in world
        .drawn_meshes(root)
        .iter()
        .flat_map(|mesh| mesh.surfaces())
    {
        let texture = surface
            .material()
            .data_ref()
            .texture("diffuseTexture")
            .unwrap();
        let texture = texture.data_ref();
        let TextureKind::Rectangle { width, height } = texture.kind() else {
            panic!()
        };
        let bytes_per_pixel = texture.pixel_kind().size_in_bytes().unwrap();
        for vertex in surface.data().data_ref().vertex_buffer.iter() {
            let uv = vertex.read_2_f32(VertexAttributeUsage::TexCoord0).unwrap();
            let row = (uv.y * height as f32) as usize;
            let column = (uv.x * width as f32) as usize;
            let pixel = row * width as usize + column;
            found.insert(texture.data()[pixel * bytes_per_pixel..][..3].to_vec());
        }
    }
    found
}

#[test]
fn each_variant_of_a_shirt_looks_different_and_touches_nobody_else() {
    let mut world = World::default();
    let wearer = world.character(DOLL);
    let bystander = world.character(DOLL);
    for character in [wearer, bystander] {
        world.dress(character, &["bob", "t_shirt"]);
    }
    let asset = world.spawn("data/characters/doll/cloth/t_shirt.glb");
    let before = [bystander, asset].map(|node| colours(&world, node));

    let count = world
        .manager(wearer)
        .worn(&Slot::Cloth)
        .unwrap()
        .variants
        .len();
    let mut seen = BTreeSet::new();
    for _ in 0..=count {
        world.manager(wearer).next_variant(Slot::Cloth);
        world.settle(wearer);
        seen.insert(colours(&world, wearer));
        assert_eq!([bystander, asset].map(|node| colours(&world, node)), before);
    }
    // The T-shirt has three variants in its prefab and one striped texture. With the original that
    // makes five colourings, and the fifth step returns to the start.
    assert_eq!(
        (count, seen.len(), world.look(wearer)),
        (4, 5, world.look(bystander))
    );
}

/// Switches the coat to a variant, and checks that it still has its normal map. Returns its diffuse
/// colour, and the green of the first pixel of its albedo texture if it has one.
fn wear_variant(world: &mut World, character: Handle<Node>, name: &str) -> (Color, Option<u8>) {
    world.manager(character).set_variant(Slot::Cloth, name);
    world.settle(character);
    let coat = *world.manager(character).meshes().last().unwrap();
    let normal_map = bound_texture(world, coat, "normalTexture").unwrap();
    assert_eq!(normal_map.data_ref().data()[..3], FLAT_NORMAL[..3]);

    let material = world.drawn_meshes(coat)[0].surfaces()[0]
        .material()
        .data_ref()
        .clone();
    let Some(&MaterialProperty::Color(colour)) = material
        .property_group_ref("properties")
        .unwrap()
        .property_ref("diffuseColor")
    else {
        panic!()
    };
    let green =
        bound_texture(world, coat, "diffuseTexture").map(|albedo| albedo.data_ref().data()[1]);
    (colour, green)
}

#[test]
fn tints_materials_textures_and_normal_maps_reach_the_surface() {
    let mut world = World::default();
    let mut outfit = Outfit::new(Slot::Cloth);
    let mut gold = Material::standard();
    gold.set_property("diffuseColor", Color::GOLD);
    let variant = |name: &str, recolour| Variant {
        name: name.into(),
        recolour,
    };
    *outfit.variants = vec![
        variant("red", Recolour::Tint(Color::RED)),
        variant(
            "gold",
            Recolour::Material(MaterialResource::new_embedded(gold)),
        ),
    ];

    let model = world.copy_file(case_fixture("coat.glb"), "shared/cloth/coat.glb");
    write_solid_png(world.path("shared/cloth/coat_green.png"), [0, 200, 0, 255]);
    write_solid_png(world.path("shared/cloth/coat_normal.png"), FLAT_NORMAL);
    std::fs::write(world.path("shared/cloth/coat_broken.png"), "").unwrap();
    world.rescan();

    // The prefab refers to the model by its id, so it is written after the rescan. No `.meta` file
    // is written here, so a later rescan would give the model a new id.
    let prefab = world.prefab("shared/cloth/coat.rgs", model, outfit);
    let character = world.character(case_fixture("body.glb"));
    world.dress(character, &[]);
    *world.manager(character).folder = world.folder.path().display().to_string();
    world.equip(character, Slot::Cloth, prefab);

    let (original, _) = wear_variant(&mut world, character, "");
    let mut wear = |name: &str| wear_variant(&mut world, character, name);
    // A variant's name ignores letter case, and a tint multiplies the original colour.
    assert_eq!(wear("RED"), (Color::opaque(original.r, 0, 0), None));
    assert_eq!(wear("gold"), (Color::GOLD, None));
    assert_eq!(wear("green"), (Color::WHITE, Some(200)));

    // A variant whose texture does not load leaves the last one on.
    assert_eq!(wear("broken"), (Color::WHITE, Some(200)));
    assert!(
        world.manager(character).problems()[0]
            .subject
            .ends_with("coat_broken.png")
    );
    assert_eq!(wear_variant(&mut world, character, ""), (original, None));
}

/// Adds a character in a coat from the test's own catalog. The coat's texture has sampler settings
/// that are not the defaults.
fn in_a_coat(world: &mut World) -> Handle<Node> {
    // glTF's codes for sampler settings.
    const NEAREST: u32 = 9728;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;

    let mut coat = Glb::read(case_fixture("coat.glb"));
    coat.json["materials"] =
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    coat.primitive(0)["material"] = 0.into();
    coat.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    coat.json["samplers"] =
        json!([{ "magFilter": NEAREST, "wrapS": CLAMP_TO_EDGE, "wrapT": MIRRORED_REPEAT }]);
    coat.json["images"] = json!([{ "uri": "own.png" }]);
    coat.write(world.path("shared/cloth/coat.glb"));
    write_solid_png(world.path("shared/cloth/own.png"), [255; 4]);
    world.rescan();

    let character = world.character(case_fixture("body.glb"));
    world.dress(character, &[]);
    *world.manager(character).folder = world.folder.path().display().to_string();
    world.equip(character, Slot::Cloth, "coat");
    character
}

#[test]
fn a_variant_that_was_mended_is_tried_again_and_is_sampled_as_the_models_texture_is() {
    let mut world = World::default();
    std::fs::write(world.path("shared/cloth/coat_red.png"), "").unwrap();
    let character = in_a_coat(&mut world);
    // The first try finds an empty file, which is mended before the second. A look's text is
    // `character; slot=item:variant`, and this body has no name in the catalog.
    for look in ["; cloth=coat", "; cloth=coat:red"] {
        world.manager(character).set_variant(Slot::Cloth, "red");
        world.settle(character);
        assert_eq!(world.look(character), look);
        write_solid_png(world.path("shared/cloth/coat_red.png"), [200, 0, 0, 255]);
    }

    let coat = *world.manager(character).meshes().last().unwrap();
    let red = bound_texture(&world, coat, "diffuseTexture").unwrap();
    let red = red.data_ref();
    assert_eq!(
        (
            red.data()[0],
            red.magnification_filter(),
            red.s_wrap_mode(),
            red.t_wrap_mode()
        ),
        (
            200,
            TextureMagnificationFilter::Nearest,
            TextureWrapMode::ClampToEdge,
            TextureWrapMode::MirroredRepeat
        )
    );
}

#[test]
fn a_see_through_variant_leaves_no_hole() {
    let mut world = World::default();
    // An alpha of 20 out of 255 is mostly see-through, so this variant must hide no skin.
    write_solid_png(world.path("shared/cloth/coat_glass.png"), [200, 0, 0, 20]);
    let character = in_a_coat(&mut world);
    let mut whole = 0;
    for name in ["body.glb", "coat.glb"] {
        let model = world.spawn(case_fixture(name));
        whole += world.triangles(model);
    }
    // The opaque coat hides the body's triangles under it.
    assert!(world.triangles(character) < whole);
    world.manager(character).set_variant(Slot::Cloth, "glass");
    world.settle(character);
    assert_eq!(world.triangles(character), whole);
}
