//! Skin under clothes is left out, and no other.

use fyrox::core::math::ray::Ray;
use tests::prelude::*;

fn t_posed(world: &mut World) -> Handle<Node> {
    let character = world.character(DOLL);
    world.stop_clips(character);
    world.dress(character, &[]);
    character
}

fn skin(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    world.vertices(
        world
            .drawn(character)
            .iter()
            .find(|mesh| mesh.name().ends_with("Body"))
            .unwrap()
            .handle(),
    )
}

#[test]
fn a_short_sleeve_hides_the_chest_and_leaves_the_forearm() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    let whole = skin(&world, character);
    let (elbow, chest) = (
        world.position(character, "LeftForeArm").x,
        world.position(character, "Chest"),
    );
    let count = |skin: &[Vec3]| {
        (
            skin.iter().filter(|v| v.x > elbow).count(),
            skin.iter()
                .filter(|v| v.x.abs() < 0.1 && (v.y - chest.y).abs() < 0.08)
                .count(),
        )
    };
    assert!(count(&whole).1 > 20);

    world.equip(character, Slot::Cloth, "t_shirt");
    assert_eq!(count(&skin(&world, character)), (count(&whole).0, 0));
    world.manager(character).unequip(Slot::Cloth);
    world.settle(character);
    assert!(skin(&world, character) == whole);
}

#[test]
fn an_item_can_switch_it_off_or_name_what_it_hides() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    let whole = skin(&world, character);
    let wear = |world: &mut World, name: &str, hides: &[&str]| {
        let mut outfit = Outfit::new(Slot::Cloth);
        (*outfit.hide_skin, *outfit.hides) = (
            HideSkin::Off,
            hides.iter().map(|name| name.to_string()).collect(),
        );
        let item = world.prefab(name, "data/characters/doll/cloth/t_shirt.glb", outfit);
        world.equip(character, Slot::Cloth, item);
    };
    wear(&mut world, "sheer.rgs", &[]);
    assert!(skin(&world, character) == whole);

    wear(&mut world, "hook.rgs", &["LeftHand"]);
    let wrist = world.position(character, "LeftHand").x + 0.05;
    assert!(
        skin(&world, character).iter().all(|v| v.x < wrist)
            && skin(&world, character).iter().any(|v| v.x < -wrist)
    );

    wear(&mut world, "ghost.rgs", &["body"]);
    assert_eq!(world.drawn(character).len(), 1);
    wear(&mut world, "typo.rgs", &["Haed"]);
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
    png(world.path("lace.png"), [255, 255, 255, 0]);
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

/// The triangles that are drawn, and whether each is the body's.
fn triangles(world: &World, character: Handle<Node>) -> Vec<([Vec3; 3], bool)> {
    let mut all = Vec::new();
    for mesh in world.drawn(character) {
        for surface in mesh.surfaces() {
            let vertices = world_vertices(world.graph(), mesh, surface);
            all.extend(surface.data().data_ref().geometry_buffer.iter().map(|t| {
                (
                    t.0.map(|i| vertices[i as usize]),
                    mesh.name().ends_with("Body"),
                )
            }));
        }
    }
    all
}

#[test]
fn no_hidden_triangle_can_be_seen_in_any_item() {
    let mut world = World::default();
    let character = t_posed(&mut world);
    world.play(character, "run", 0.1, 0.0);
    let whole = triangles(&world, character);
    let mut random = StdRng::seed_from_u64(1);
    for outfit in 0..6 {
        Slot::DEFAULTS
            .into_iter()
            .for_each(|slot| world.manager(character).next(slot));
        world.settle(character);
        let drawn = triangles(&world, character);
        let hidden: Vec<_> = whole
            .iter()
            .filter(|triangle| !drawn.contains(triangle))
            .collect();
        assert!(
            hidden.len() > 500,
            "outfit {outfit} hides only {}",
            hidden.len()
        );
        // From the middle of each, toward an eye somewhere in front of it.
        let seen = hidden.iter().filter(|([a, b, c], _)| {
            let normal = (b - a).cross(&(c - a)).normalize();
            let sight = Ray::new(
                (a + b + c) / 3.0 - normal * 0.02,
                (normal + Vec3::from_fn(|_, _| random.gen_range(-0.5..0.5))) * 3.0,
            );
            !drawn
                .iter()
                .any(|(other, _)| sight.triangle_intersection(other).is_some())
        });
        assert_eq!(seen.count(), 0, "{}", world.look(character));
    }
}

#[test]
fn looks_share_the_cut_body_and_the_painted_items_that_they_have_in_common() {
    let mut world = World::default();
    let mut surfaces = |look: &str| {
        let character = world.character(DOLL);
        world.dress(character, &[]);
        world.manager(character).apply_look(look.parse().unwrap());
        world.settle(character);
        let data = world
            .drawn(character)
            .into_iter()
            .map(|mesh| mesh.surfaces()[0].data());
        <[_; 3]>::try_from(data.collect::<Vec<_>>()).unwrap()
    };
    // The body, the top and the pants.
    let [a, b, c] = [
        "cloth=hoodie:forest; pants=jeans",
        "cloth=hoodie; pants=jeans",
        "cloth=hoodie:forest; pants=shorts",
    ]
    .map(&mut surfaces);
    assert_eq!(
        [0, 1, 2].map(|mesh| a[mesh] == b[mesh]),
        [true, false, true]
    );
    assert_eq!(
        [0, 1, 2].map(|mesh| a[mesh] == c[mesh]),
        [false, true, false]
    );
}

#[test]
fn a_see_through_variant_hides_no_skin() {
    let mut world = World::default();
    let mut outfit = Outfit::new(Slot::Cloth);
    let recolour = Recolour::Tint(fyrox::core::color::Color::from_rgba(255, 255, 255, 40));
    outfit.variants.push(Variant {
        name: "sheer".into(),
        recolour,
    });
    let (item, character) = (
        world.prefab("top.rgs", "data/characters/doll/cloth/t_shirt.glb", outfit),
        world.character(DOLL),
    );
    let (bare, top) = (world.triangles(character), world.spawn(&item));
    world.dress(character, &[]);
    world.equip(character, Slot::Cloth, item);
    assert!(world.triangles(character) < bare + world.triangles(top));
    world.manager(character).set_variant(Slot::Cloth, "sheer");
    world.settle(character);
    assert_eq!(world.triangles(character), bare + world.triangles(top));
}
