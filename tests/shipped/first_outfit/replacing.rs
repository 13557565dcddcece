//! Tests that what a body comes with is found, and that other items take its place.

use super::*;
use tests::wardrobe::third_party_rig;

fn kinds(world: &World, character: Handle<Node>) -> Vec<ItemKind> {
    let rig = world.skeleton(character).rig;
    let mut kinds: Vec<_> = rig
        .first_outfit()
        .items
        .iter()
        .map(|item| item.kind)
        .collect();
    kinds.dedup();
    kinds
}

#[test]
fn it_is_found_with_or_without_telling_names() {
    use ItemKind::*;
    for naming in [Naming::Telling, Naming::Numbered] {
        let mut world = world_with_traveller(naming);
        let traveller = add_character(&mut world, "traveller");
        assert_eq!(
            kinds(&world, traveller),
            [Hair, Hat, Top, Trousers, Shoes, RightHand],
            "{naming:?}"
        );
    }
}

#[test]
fn our_own_bodies_keep_their_underwear() {
    let mut world = World::shipped();
    for name in ["doll", "burly", "critter"] {
        let body = world.character(format!("data/characters/{name}/{name}.glb"));
        assert_eq!(kinds(&world, body), [], "{name}");
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn it_is_found_on_other_peoples_bodies_and_not_on_their_mannequins() {
    use ItemKind::*;
    let mut world = World::shipped();
    let expected: [(&str, &[ItemKind]); 9] = [
        (
            "kaykit-adventurers/Mage.glb",
            &[Hair, Hat, Top, Trousers, Shoes, Back, RightHand, LeftHand],
        ),
        (
            "godette-vrm/Godette.vrm",
            &[Hair, Top, Trousers, Shoes, Back],
        ),
        (
            "valid-avatar/AIAN_F_1_Busi.glb",
            &[Hair, Top, Trousers, Shoes],
        ),
        (
            "quaternius-modular-women/Adventurer.gltf",
            &[Hair, Top, Trousers, Shoes, Back],
        ),
        (
            "quaternius-classic-fbx/Male_Casual.fbx",
            &[Hair, Top, Trousers, Shoes],
        ),
        (
            "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
            &[],
        ),
        ("gdquest-mannequin/mannequiny-0.3.0.glb", &[]),
        (
            "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
            &[],
        ),
        ("khronos/CesiumMan.glb", &[]),
    ];
    for (file, items) in expected {
        let body = world.character(third_party_rig(file));
        assert_eq!(kinds(&world, body), items, "{file}");
    }
}

#[test]
fn a_look_that_names_nothing_shows_the_file_but_for_the_spare_prop() {
    let mut world = world_with_traveller(Naming::Telling);
    let plain = world.spawn(world.path("characters/traveller/traveller.glb"));
    world.stop_clips(plain);
    let traveller = add_character(&mut world, "traveller");

    let in_file = drawn_triangles(&world, plain, |name| name != "Staff");
    assert_eq!(drawn_triangles(&world, traveller, |_| true), in_file);
    assert_eq!(world.look(traveller), "traveller");
    let top = world.manager(traveller).worn(&Slot::Cloth).unwrap();
    assert!(top.comes_with_body && top.display_name == "Own top");
}

#[test]
fn shorts_in_place_of_trousers_show_legs_like_the_ones_that_were_deleted() {
    let mut world = world_with_traveller(Naming::Telling);
    let [traveller, doll] = ["traveller", "doll"].map(|name| add_character(&mut world, name));
    world.wear(traveller, "pants=shorts");
    assert_eq!(world.manager(traveller).problems(), []);
    assert!(!draws(&world, traveller, "Jeans") && draws(&world, traveller, "Hoodie"));

    let [made, real] =
        [traveller, doll].map(|character| drawn_triangles(&world, character, |_| true));
    for side in ["Left", "Right"] {
        let [knee, ankle] =
            ["Shin", "Foot"].map(|role| world.position(doll, &format!("{side}{role}")));
        for (along, turn) in (0..7).flat_map(|along| (0..8).map(move |turn| (along, turn))) {
            let origin = knee.lerp(&ankle, along as f32 / 10.0);
            let direction = Quat::new(Vec3::y() * (0.1 + turn as f32 * 0.785)) * Vec3::z();
            let [made, real] =
                [&made, &real].map(|skin| distance_along(skin, origin, direction).unwrap());
            assert!(
                (made - real).abs() < 0.025,
                "{side} {along} {turn}: {made} and {real}"
            );
        }
    }

    // No skin is made under the hoodie, which stays on.
    let (_, top) = bounds(&drawn_triangles(&world, traveller, |name| {
        name == "Made skin"
    }));
    assert!(top.y < world.position(traveller, "Chest").y, "{top}");
}

#[test]
fn small_clothes_clear_the_made_skin_standing_and_running() {
    let mut world = world_with_traveller(Naming::Numbered);
    let traveller = add_character(&mut world, "traveller");
    *world.manager(traveller).hide_skin = false;
    world.wear(traveller, "cloth=tank_top; pants=shorts; shoes=sandals");
    assert_eq!(world.manager(traveller).problems(), []);

    for phase in [None, Some(0.25), Some(0.75)] {
        if let Some(phase) = phase {
            world.hold_in_run(traveller, phase);
        }
        let skin = drawn_triangles(&world, traveller, |name| {
            ["Body", "Made skin"].contains(&name)
        });
        for item in ["tank_top", "shorts"] {
            let sunk = Sunk::measure(
                &skin,
                &drawn_triangles(&world, traveller, |name| name == item),
            );
            assert!(sunk.showing < 0.03, "{item} at {phase:?}: {sunk:?}");
        }
    }
}

#[test]
fn an_item_can_be_taken_off_and_asked_for_back() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    let first = drawn_triangles(&world, traveller, |_| true);

    world.manager(traveller).unequip(Slot::Cloth);
    world
        .manager(traveller)
        .equip(Slot::named("Weapon"), "own/staff");
    world.settle(traveller);
    let is_as_asked = |world: &mut World| {
        assert_eq!(
            world.look(traveller),
            "traveller; cloth=none; weapon=own/staff"
        );
        let shown =
            ["Hoodie", "Sword", "Staff", "Made skin"].map(|mesh| draws(world, traveller, mesh));
        assert_eq!(shown, [false, false, true, true]);
    };
    world.run(1);
    is_as_asked(&mut world);

    world.save_and_load();
    world.settle(traveller);
    world.run(1);
    is_as_asked(&mut world);

    for look in ["", "cloth=own; weapon=own"] {
        world.wear(traveller, "cloth=tank_top; weapon=none");
        world.wear(traveller, look);
        assert_eq!(
            drawn_triangles(&world, traveller, |_| true),
            first,
            "{look}"
        );
    }
}

#[test]
fn unequipping_another_item_or_a_new_body_leaves_the_first_outfit_on() {
    let mut world = world_with_traveller(Naming::Telling);
    let character = add_character(&mut world, "doll");
    world.wear(character, "hair=bob");
    world.manager(character).set_character("traveller");
    for slot in Slot::DEFAULTS {
        world.manager(character).unequip(slot);
    }
    world.settle(character);
    assert_eq!(world.look(character), "traveller");

    world.equip(character, Slot::Cloth, "tank_top");
    for look in ["traveller", "traveller; cloth=none"] {
        world.manager(character).unequip(Slot::Cloth);
        world.settle(character);
        assert_eq!(world.look(character), look);
    }
}

#[test]
fn a_slot_that_may_not_be_empty_takes_an_own_item_only_if_there_is_one() {
    let mut world = world_with_traveller(Naming::Telling);
    for (name, look) in [("doll", "doll; pants=shorts"), ("traveller", "traveller")] {
        let character = add_character(&mut world, name);
        world.wear(character, "pants=shorts");
        world.manager(character).slots[2].may_be_empty = false;
        world.equip(character, Slot::Pants, "own");
        assert_eq!(world.look(character), look);
    }
}

#[test]
fn a_prop_that_the_designer_has_hidden_stays_hidden() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    let (sword, _) = world.graph().find_by_name(traveller, "Sword").unwrap();
    world.graph_mut()[sword].set_visibility(false);
    world.run(1);
    world.settle(traveller);
    world.run(1);
    assert!(draws(&world, traveller, "Staff") && !draws(&world, traveller, "Sword"));
}

#[test]
fn a_name_that_the_body_lacks_is_reported_with_those_it_has() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    world.wear(traveller, "weapon=own/axe");
    let message = world.manager(traveller).problems()[0].message.clone();
    assert!(
        message.contains("\"axe\"") && message.contains("Choose from"),
        "{message}"
    );
    assert!(draws(&world, traveller, "Sword"));
}

#[test]
fn a_designer_corrects_what_was_found() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = world.character(world.path("characters/traveller/traveller.glb"));
    let corrections = [
        ("trousers", ItemKind::Body),
        ("Helmet", ItemKind::Hair),
        ("Poncho", ItemKind::Top),
    ];
    let mut map = FirstOutfitMap::default();
    *map.corrections = Vec::from(corrections.map(|(name, kind)| Correction {
        name: name.into(),
        kind,
    }));
    world.add(traveller, map);
    world.dress(traveller, &[]);

    world.wear(traveller, "pants=none; hair=none");
    assert!(draws(&world, traveller, "Jeans") && !draws(&world, traveller, "Helmet"));
    let problems = dollworks::tooling::problems(world.graph(), traveller);
    assert!(
        problems
            .iter()
            .any(|problem| problem.message.contains("\"Poncho\"")),
        "{problems:?}"
    );
}

#[test]
fn a_combined_look_draws_the_same() {
    let mut world = world_with_traveller(Naming::Telling);
    let [apart, combined] = [(); 2].map(|()| add_character(&mut world, "traveller"));
    *world.manager(combined).combine = true;
    for character in [apart, combined] {
        world.wear(character, "cloth=tank_top; hat=straw_hat; weight:40");
    }
    assert_eq!(world.triangles(apart), world.triangles(combined));
    assert_points_within_mm(
        &world.vertices(apart),
        &world.vertices(combined),
        0.1,
        "combined",
    );
}

#[test]
fn a_refused_item_leaves_the_own_one_as_it_was() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    let horse = world.load_model("data/demo/horse.glb").unwrap();
    world.manager(traveller).equip(Slot::Cloth, horse);
    world.settle(traveller);

    assert_ne!(world.manager(traveller).problems(), []);
    assert_eq!(world.look(traveller), "traveller");
    assert!(
        world
            .manager(traveller)
            .worn(&Slot::Cloth)
            .unwrap()
            .comes_with_body
    );
}

#[test]
fn a_stored_look_brings_an_own_item_back_to_a_slot_that_may_not_be_empty() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    for settings in world.manager(traveller).slots.iter_mut() {
        settings.may_be_empty = settings.slot != Slot::Pants;
    }
    world.settle(traveller);
    let stored = world.manager(traveller).look();

    world.wear(traveller, "pants=shorts");
    world.manager(traveller).apply_look(stored);
    world.settle(traveller);
    world.run(1);
    assert!(draws(&world, traveller, "Jeans") && !draws(&world, traveller, "shorts"));
}
