//! Tests of the scripts, lights and other nodes that a worn prefab has beside its meshes.
//!
//! `write_torch_prefab` writes a sword whose `Torch` script starts with 7 fuel, and whose light is
//! called Flame. `add_wearer_with_held_slots` adds a character with extra slots for a hat, glasses
//! and a weapon. `settle` steps until a character wears all that was asked for.

use super::*;
use fyrox::scene::{light::point::PointLight, pivot::PivotBuilder, rigidbody::RigidBodyBuilder};

/// The script of the torch in the character's hand.
fn torch_of(world: &mut World, character: Handle<Node>) -> &mut Torch {
    let manager = world.graph()[character]
        .try_get_script::<EquipmentManager>()
        .unwrap();
    let node = manager
        .node_with::<Torch>(world.graph(), &weapon_slot())
        .unwrap();
    world.script(node)
}

/// The held torch must have this much fuel, be updated in each tick, and have its flame in the
/// grip.
#[track_caller]
fn assert_burns_in_hand(world: &mut World, character: Handle<Node>, fuel: u32) {
    world.settle(character);
    let ticks = torch_of(world, character).ticks;
    world.run(5);
    let flame = worn_item_node(world, character, &weapon_slot(), "Flame").unwrap();
    let torch = torch_of(world, character).clone();
    assert_eq!(
        (torch.fuel, torch.ticks, torch.light),
        (fuel, ticks + 5, flame)
    );
    let hand = world.graph()[world.bone(character, "RightHand")].global_transform();
    // This is the doll's grip in the space of her hand's bone, where `write_torch_prefab` puts the
    // flame.
    let grip = math::point(&hand, Vec3::new(-0.029, 0.092, 0.0));
    assert!((world.graph()[flame].global_position() - grip).norm() < 1e-4);
}

#[test]
fn nodes_and_scripts_live_as_long_as_the_item_is_worn() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    let count = world.node_count();
    world.equip(character, weapon_slot(), write_torch_prefab(&world));
    world.play_clip_from(character, "run", 0.2);
    assert_burns_in_hand(&mut world, character, 7);

    torch_of(&mut world, character).fuel = 3;
    world.equip(character, Slot::Cloth, "hoodie");
    assert_burns_in_hand(&mut world, character, 3);
    // An empty look takes everything off.
    world.wear(character, "");
    assert_eq!(world.node_count(), count);
    assert_eq!(
        worn_item_node(&world, character, &weapon_slot(), "Flame"),
        None
    );
}

#[test]
fn a_script_keeps_its_state_through_a_save_a_copy_another_body_and_the_ground() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    world.equip(character, weapon_slot(), write_torch_prefab(&world));
    torch_of(&mut world, character).fuel = 3;
    world.save_and_load();
    assert_burns_in_hand(&mut world, character, 3);
    let copy = world.copy_node(character);
    assert_burns_in_hand(&mut world, copy, 3);
    // There is one flame for the character, and one for its copy.
    assert_eq!(world.count::<PointLight>(), 2);

    let model = world
        .manager(copy)
        .worn(&weapon_slot())
        .unwrap()
        .model
        .clone();
    world.manager(copy).set_character("burly");
    world.equip(copy, weapon_slot(), model);
    assert_burns_in_hand(&mut world, copy, 3);

    torch_of(&mut world, character).fuel = 2;
    world.manager(character).drop_item(weapon_slot());
    world.settle(character);
    world.save_and_load();
    world.run(5);
    let dropped = dropped_items(&world)[0];
    world.manager(character).pick_up(dropped);
    assert_burns_in_hand(&mut world, character, 2);
    assert_eq!(world.count::<PointLight>(), 2);
}

#[test]
fn a_node_on_a_garment_follows_its_own_bone() {
    let mut world = world_for_items();
    let coat = world.prefab_with(
        "lit.rgs",
        "data/characters/doll/cloth/hoodie.glb",
        |graph, root| {
            let (elbow, _) = graph.find_by_name(root, "LeftForeArm").unwrap();
            let pin = PivotBuilder::new(BaseBuilder::new().with_name("Badge")).build(graph);
            graph.link_nodes(pin, elbow);
            // A worn item leaves out its prefab's physics nodes, such as this one.
            RigidBodyBuilder::new(BaseBuilder::new().with_name("Rigid body")).build(graph);
        },
    );
    let character = world.add_wearer_with_held_slots(BURLY);
    world.equip(character, Slot::Cloth, coat);
    world.play_clip_from(character, "run", 0.2);
    let badge = worn_item_node(&world, character, &Slot::Cloth, "Badge").unwrap();
    assert!(
        (world.graph()[badge].global_position() - world.position(character, "LeftForearm")).norm()
            < 1e-4
    );
    assert_eq!(
        worn_item_node(&world, character, &Slot::Cloth, "Rigid body"),
        None
    );
}

#[test]
fn an_item_with_no_other_nodes_adds_only_its_mesh() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    // A worn mesh is called "Worn ...". A rigid item also gets a "Bind pose" pivot under its bone.
    for (slot, item, prefixes) in [
        (Slot::Cloth, "hoodie", &["Worn"][..]),
        (weapon_slot(), "sword", &["Worn", "Bind"]),
    ] {
        let before: Vec<_> = world
            .graph()
            .pair_iter()
            .map(|(handle, _)| handle)
            .collect();
        world.equip(character, slot, item);
        let added_names: Vec<_> = world
            .graph()
            .pair_iter()
            .filter(|(handle, _)| !before.contains(handle))
            .map(|(_, node)| node.name())
            .collect();
        assert!(!added_names.is_empty(), "{item} added no node");
        for name in added_names {
            assert!(
                prefixes.iter().any(|prefix| name.starts_with(prefix)),
                "{item}: {name}"
            );
        }
    }
}

#[test]
fn the_guns_muzzles_are_at_the_ends_of_their_barrels() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    for gun in ["blaster", "cork_gun"] {
        world.equip(character, weapon_slot(), gun);
        let points = worn_points(&mut world, character);
        let muzzle =
            &world.graph()[worn_item_node(&world, character, &weapon_slot(), "Muzzle").unwrap()];
        // No vertex is ahead of the muzzle, and the foremost is level with it.
        let ahead = points
            .iter()
            .map(|point| (point - muzzle.global_position()).dot(&muzzle.look_vector()));
        assert!(ahead.fold(f32::MIN, f32::max).abs() < 0.002, "{gun}");
        assert!(
            max_gap_to_nearest(&[muzzle.global_position()], &points) < 0.02,
            "{gun}"
        );
    }
}
