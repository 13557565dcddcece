//! Tests that the skin under clothes is left out of the body's mesh, and that no other skin is.
//!
//! Skin here is the body's surface, and a cut body is a copy without the covered triangles. A look
//! names a body and what it wears, as in `doll; cloth=hoodie:forest`, where `forest` is a variant,
//! or recolouring. `dress` adds an equipment manager with the listed items, and `settle` waits
//! until it shows all that was asked for.

use fyrox::{
    core::math::{TriangleDefinition, ray::Ray},
    scene::mesh::surface::SurfaceResource,
};
use tests::prelude::*;

/// Adds an undressed doll in its rest pose, with an equipment manager.
fn t_posed(world: &mut World) -> Handle<Node> {
    let character = world.character(DOLL);
    world.stop_clips(character);
    world.dress(character, &[]);
    character
}

/// The world positions of the body mesh's vertices that are drawn.
fn skin(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let meshes = world.drawn_meshes(character);
    let body = meshes
        .iter()
        .find(|mesh| mesh.name().ends_with("Body"))
        .unwrap();
    world.vertices(body.handle())
}

#[test]
fn a_short_sleeve_hides_the_chest_and_leaves_the_forearm() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    let whole = skin(&world, character);
    let elbow_x = world.position(character, "LeftForeArm").x;
    let chest_y = world.position(character, "Chest").y;
    let count_on_forearm =
        |vertices: &[Vec3]| vertices.iter().filter(|vertex| vertex.x > elbow_x).count();
    let count_on_chest = |vertices: &[Vec3]| {
        vertices
            .iter()
            .filter(|vertex| vertex.x.abs() < 0.1 && (vertex.y - chest_y).abs() < 0.08)
            .count()
    };
    assert!(count_on_chest(&whole) > 20);

    world.equip(character, Slot::Cloth, "t_shirt");
    let dressed = skin(&world, character);
    assert_eq!(count_on_forearm(&dressed), count_on_forearm(&whole));
    assert_eq!(count_on_chest(&dressed), 0);

    world.manager(character).unequip(Slot::Cloth);
    world.settle(character);
    assert!(skin(&world, character) == whole);
}

/// Puts on a T-shirt, saved as the prefab `file`, that hides only the named bones and meshes.
fn wear_shirt_that_hides(world: &mut World, character: Handle<Node>, file: &str, hides: &[&str]) {
    let mut outfit = Outfit::new(Slot::Cloth);
    *outfit.hide_skin = HideSkin::Off;
    *outfit.hides = hides.iter().map(|name| name.to_string()).collect();
    let item = world.prefab(file, "data/characters/doll/cloth/t_shirt.glb", outfit);
    world.equip(character, Slot::Cloth, item);
}

#[test]
fn an_item_can_switch_it_off_or_name_what_it_hides() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    let whole = skin(&world, character);

    wear_shirt_that_hides(&mut world, character, "sheer.rgs", &[]);
    assert!(skin(&world, character) == whole);

    wear_shirt_that_hides(&mut world, character, "hook.rgs", &["LeftHand"]);
    // The ring of vertices at the wrist stays, so look 5 cm past it. The right hand is at -X.
    let wrist_x = world.position(character, "LeftHand").x + 0.05;
    assert!(
        skin(&world, character)
            .iter()
            .all(|vertex| vertex.x < wrist_x)
            && skin(&world, character)
                .iter()
                .any(|vertex| vertex.x < -wrist_x)
    );

    wear_shirt_that_hides(&mut world, character, "ghost.rgs", &["body"]);
    // Only the shirt is left.
    assert_eq!(world.drawn_meshes(character).len(), 1);

    wear_shirt_that_hides(&mut world, character, "typo.rgs", &["Haed"]);
    assert!(
        world.manager(character).problems()[0]
            .message
            .contains("its Hides is wrong")
    );
}

#[test]
fn cloth_that_its_texture_cuts_away_hides_nothing_unless_it_is_opaque() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    let whole = skin(&world, character);
    write_solid_png(world.path("lace.png"), [255, 255, 255, 0]);
    let mut lace = Glb::read("data/characters/doll/cloth/t_shirt.glb");
    lace.json["images"][0] = json!({ "uri": "lace.png" });
    for (mode, hides) in [("MASK", false), ("BLEND", false), ("OPAQUE", true)] {
        lace.json["materials"][0]["alphaMode"] = mode.into();
        let file = lace.write(world.path(&format!("{mode}.glb")));
        world.equip(character, Slot::Cloth, file);
        assert!(world.manager(character).worn(&Slot::Cloth).is_some());
        assert_eq!(skin(&world, character) != whole, hides, "{mode}");
    }
}

#[derive(PartialEq)]
struct DrawnTriangle {
    world_corners: [Vec3; 3],
    /// Whether it belongs to the body, so that an item's triangle is never taken for skin.
    is_body: bool,
}

/// All the triangles that are drawn for the character.
fn triangles(world: &World, character: Handle<Node>) -> Vec<DrawnTriangle> {
    let mut all = Vec::new();
    for mesh in world.drawn_meshes(character) {
        let is_body = mesh.name().ends_with("Body");
        for surface in mesh.surfaces() {
            let vertices = world_vertices(world.graph(), mesh, surface);
            for &TriangleDefinition(indices) in surface.data().data_ref().geometry_buffer.iter() {
                all.push(DrawnTriangle {
                    world_corners: indices.map(|index| vertices[index as usize]),
                    is_body,
                });
            }
        }
    }
    all
}

/// A ray from 2 cm under the middle of the triangle, towards a random eye about 3 m in front of it.
fn random_line_of_sight(triangle: &DrawnTriangle, random: &mut StdRng) -> Ray {
    let [a, b, c] = triangle.world_corners;
    let normal = (b - a).cross(&(c - a)).normalize();
    let origin = (a + b + c) / 3.0 - normal * 0.02;
    let jitter = Vec3::from_fn(|_, _| random.gen_range(-0.5..0.5));
    Ray::new(origin, (normal + jitter) * 3.0)
}

#[test]
fn no_hidden_triangle_can_be_seen_in_any_item() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    world.hold_clip_at(character, "run", 0.1);
    let whole = triangles(&world, character);
    let mut random = StdRng::seed_from_u64(1);
    for outfit in 0..6 {
        for slot in Slot::DEFAULTS {
            // Equips the catalog's next item for the slot.
            world.manager(character).next(slot);
        }
        world.settle(character);
        let drawn = triangles(&world, character);
        let hidden: Vec<_> = whole
            .iter()
            .filter(|triangle| !drawn.contains(triangle))
            .collect();
        // As a control, every outfit hides a good share of the body.
        assert!(
            hidden.len() > 500,
            "outfit {outfit} hides only {}",
            hidden.len()
        );

        let mut seen = 0;
        for triangle in hidden {
            let sight = random_line_of_sight(triangle, &mut random);
            let is_covered = drawn
                .iter()
                .any(|other| sight.triangle_intersection(&other.world_corners).is_some());
            if !is_covered {
                seen += 1;
            }
        }
        assert_eq!(seen, 0, "{}", world.look(character));
    }
}

/// Adds a doll with the look, and returns the geometry of its body, its top and its pants.
fn surface_data(world: &mut World, look: &str) -> [SurfaceResource; 3] {
    let character = world.character(DOLL);
    // Tailoring fits one garment over another, so the top and the pants would depend on each other.
    let mut manager = EquipmentManager::default();
    *manager.tailor = false;
    world.dress_with(character, manager, &[]);
    world.manager(character).apply_look(look.parse().unwrap());
    world.settle(character);
    let data: Vec<_> = world
        .drawn_meshes(character)
        .into_iter()
        .map(|mesh| mesh.surfaces()[0].data())
        .collect();
    <[_; 3]>::try_from(data).unwrap()
}

#[test]
fn looks_share_the_cut_body_and_the_painted_items_that_they_have_in_common() {
    let mut world = World::default();
    let base = surface_data(&mut world, "cloth=hoodie:forest; pants=jeans");
    let other_colour = surface_data(&mut world, "cloth=hoodie; pants=jeans");
    let other_pants = surface_data(&mut world, "cloth=hoodie:forest; pants=shorts");
    assert_eq!(
        [0, 1, 2].map(|mesh| base[mesh] == other_colour[mesh]),
        [true, false, true]
    );
    assert_eq!(
        [0, 1, 2].map(|mesh| base[mesh] == other_pants[mesh]),
        [false, true, false]
    );
}

#[test]
fn a_see_through_variant_hides_no_skin() {
    let mut world = World::default();
    let mut outfit = Outfit::new(Slot::Cloth);
    // An alpha of 40 out of 255 is mostly see-through.
    let recolour = Recolour::Tint(fyrox::core::color::Color::from_rgba(255, 255, 255, 40));
    outfit.variants.push(Variant {
        name: "sheer".into(),
        recolour,
    });
    let item = world.prefab("top.rgs", "data/characters/doll/cloth/t_shirt.glb", outfit);
    let character = world.character(DOLL);
    let bare = world.triangles(character);
    let top = world.spawn(&item);

    world.dress(character, &[]);
    world.equip(character, Slot::Cloth, item);
    assert!(world.triangles(character) < bare + world.triangles(top));

    world.manager(character).set_variant(Slot::Cloth, "sheer");
    world.settle(character);
    assert_eq!(world.triangles(character), bare + world.triangles(top));
}
