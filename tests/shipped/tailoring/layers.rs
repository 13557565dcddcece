//! Tests of items over items, and items in the place of a body's own meshes.
//!
//! Tailoring reshapes each item to lie over the body, and over the items of lower layers.
//! `add_wearer_of_doll_items` adds a bare character that wears the doll's items, tailored.
//! `World::body_copies_and_item_meshes` gives two lists of meshes: the altered copies of the
//! body's, and the items'.

use super::BURLY;
use tests::{
    prelude::*,
    views,
    wardrobe::{UNARMOURED_RIGS, third_party_rig},
};

/// The fraction of the outer meshes' pixels in which the inner ones poke through. `size` is 1 for a
/// body of human height.
fn shows_through(world: &World, inner: &[Handle<Node>], outer: &[Handle<Node>], size: f32) -> f32 {
    let (inner, outer) = (world.mesh_triangles(inner), world.mesh_triangles(outer));
    // No other faces hide the two.
    views::shows_through([&inner, &outer, &[]], size)
}

/// Puts two of the doll's items on, in layers 1 and 2. Returns the meshes of the inner item and of
/// the outer one.
fn put_on(world: &mut World, character: Handle<Node>, items: [&str; 2]) -> [Vec<Handle<Node>>; 2] {
    let slots = ["Inner", "Outer"].map(Slot::named);
    let settings = slots.iter().zip([1, 2]).map(|(slot, layer)| {
        let mut settings = SlotSettings::new(slot.clone());
        settings.layer = layer;
        settings
    });

    *world.manager(character).slots = settings.collect();
    for (slot, item) in slots.into_iter().zip(items) {
        let file = format!("data/characters/doll/{item}.glb");
        let name = item.replace('/', "_") + ".rgs";
        let mut outfit = Outfit::new(slot.clone());
        *outfit.made_for = world.load_model(DOLL).ok();
        let prefab = world.prefab(&name, file, outfit);
        world.equip(character, slot, prefab);
    }

    world.run(1);
    assert_eq!(world.manager(character).problems(), []);
    let (_, meshes) = world.body_copies_and_item_meshes(character);
    // The inner item has one mesh, which is listed first.
    [meshes[..1].into(), meshes[1..].into()]
}

fn layers_keep_their_order(bodies: &[std::path::PathBuf]) {
    let mut world = World::shipped();
    for body in bodies {
        // Boots have a higher limit: trousers are rightly in front of a boot's inner lip, and the
        // measure counts that too.
        for (items, limit) in [
            (["cloth/t_shirt", "cloth/blazer"], 0.0004),
            (["pants/jeans", "shoes/tall_boots"], 0.003),
            (["pants/flares", "shoes/tall_boots"], 0.003),
        ] {
            let character = world.add_wearer_of_doll_items(body);
            let human_height = 1.7;
            let size = world.height(&world.body_meshes(character)) / human_height;
            *world.manager(character).hide_skin = true;
            let [inner, outer] = put_on(&mut world, character, items);
            let at_rest = shows_through(&world, &inner, &outer, size);
            let clip_fraction = 0.25;
            world.hold_in_run(character, clip_fraction);
            let running = shows_through(&world, &inner, &outer, size);
            println!("{body:?} {items:?}: {at_rest} {running}");
            assert!(
                at_rest < limit && running < limit,
                "{body:?} {items:?}: {at_rest}, and {running} running"
            );
        }
    }
}

#[test]
fn no_inner_item_shows_through_an_outer_one() {
    layers_keep_their_order(&[DOLL.into(), BURLY.into()]);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn nor_does_it_on_other_peoples_bodies() {
    // These are Quaternius's superhero, GDQuest's mannequin, Kenney's medium character and
    // Quaternius's woman.
    layers_keep_their_order(&[0, 3, 4, 6].map(|index| third_party_rig(UNARMOURED_RIGS[index])));
}

#[test]
fn without_tailoring_the_layers_do_cross_and_with_it_the_hidden_one_is_left_out() {
    let mut world = World::shipped();
    let [crossed, cut] = [false, true].map(|tailor| {
        let doll = world.add_wearer_of_doll_items(DOLL);
        *world.manager(doll).tailor = tailor;
        *world.manager(doll).hide_skin = true;
        put_on(&mut world, doll, ["pants/jeans", "shoes/tall_boots"])
    });

    // In each pair, 0 is the jeans and 1 the boots. With tailoring, the jeans lose the faces that
    // are inside the boots.
    assert!(shows_through(&world, &crossed[0], &crossed[1], 1.0) > 0.2);
    assert!(world.mesh_triangles(&cut[0]).len() + 50 < world.mesh_triangles(&crossed[0]).len());
    assert_eq!(
        world.mesh_triangles(&cut[1]).len(),
        world.mesh_triangles(&crossed[1]).len()
    );
}

/// The names of the meshes that are drawn. A worn copy goes by the name of its original.
fn drawn_names(world: &World, character: Handle<Node>) -> Vec<String> {
    world
        .drawn_meshes(character)
        .iter()
        .map(|mesh| mesh.name().trim_start_matches("Worn ").into())
        .collect()
}

#[test]
fn an_item_replaces_the_mesh_that_it_stands_in_for_whatever_that_is_called() {
    let mut world = World::shipped();
    // Imitate a character from an asset pack: the doll, with a blazer and jeans as part of her.
    let character = world.character(DOLL);
    let body = world.graph()[character].children()[0];
    let bones = world.skeleton(character);

    for (file, name) in [("cloth/blazer", "Torso 7"), ("pants/jeans", "Legs 7")] {
        let model = world
            .load_model(format!("data/characters/doll/{file}.glb"))
            .unwrap();
        let name_in_problems = "";
        let (worn, _) = wear(
            world.graph_mut(),
            &bones,
            &model,
            name_in_problems,
            &FitOptions::default(),
        )
        .unwrap();
        let mesh = worn.meshes()[0];
        // The tag marks a mesh as one that the library made. Without it, the mesh counts as the
        // body's.
        world.graph_mut()[mesh].set_tag(String::new());
        world.graph_mut()[mesh].set_name(name);
        assert_eq!(world.graph()[mesh].parent(), body);
    }

    let mut manager = EquipmentManager::default();
    *manager.tailor = true;
    world.add(character, manager);

    // `still_drawn` says whether the built-in blazer and jeans remain under each look.
    for (look, still_drawn) in [
        ("cloth=hoodie", [false, true]),
        ("pants=cargo_pants", [true, false]),
        // These stand in for neither, but take their places as the body's own items.
        ("cloth=tank_top; pants=shorts; hair=bob", [false, false]),
        ("hair=bob", [true, true]),
    ] {
        world.wear(character, look);
        let drawn = drawn_names(&world, character);
        assert_eq!(
            ["Torso 7", "Legs 7"].map(|name| drawn.contains(&name.into())),
            still_drawn,
            "{look}: {drawn:?}"
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn the_mages_pieces_replace_the_knights() {
    let mut world = World::shipped();
    let knight = world.add_wearer_of_doll_items(third_party_rig("kaykit-adventurers/Knight.glb"));
    *world.manager(knight).hide_skin = true;
    let pieces = ["ArmLeft", "ArmRight", "Body", "Head", "LegLeft", "LegRight"];

    for taken in [
        &["Body"][..],
        &["LegLeft", "LegRight"],
        &["Head"],
        &["ArmLeft", "ArmRight", "Body"],
    ] {
        let mut outfit = Outfit::new(Slot::Cloth);
        *outfit.meshes = taken.iter().map(|piece| format!("Mage_{piece}")).collect();
        let prefab = world.prefab(
            &(taken.concat() + ".rgs"),
            third_party_rig("kaykit-adventurers/Mage.glb"),
            outfit,
        );
        world.equip(knight, Slot::Cloth, prefab);
        let drawn = drawn_names(&world, knight);
        let gone: Vec<_> = pieces
            .into_iter()
            .filter(|piece| !drawn.contains(&format!("Knight_{piece}")))
            .collect();
        assert_eq!(gone, taken);
    }
}
