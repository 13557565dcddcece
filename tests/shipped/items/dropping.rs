//! Tests of dropping items and picking them up.
//!
//! A look is a text that names a body and its items, as in `doll; weapon=blaster:teal`, where
//! `teal` is a recolouring. `add_wearer_with_held_slots` adds a character with extra slots for a
//! hat, glasses and a weapon. `settle` steps until a character wears all that was asked for.

use super::*;
use fyrox::scene::{pivot::PivotBuilder, rigidbody::RigidBody};

/// Drops what is in the slot, and returns the node that this puts on the ground.
fn drop_item(world: &mut World, character: Handle<Node>, slot: Slot) -> Handle<Node> {
    let before = dropped_items(world);
    world.manager(character).drop_item(slot);
    world.settle(character);
    dropped_items(world)
        .into_iter()
        .find(|node| !before.contains(node))
        .unwrap()
}

fn texture_coordinates(mesh: &Mesh) -> Vec<[f32; 2]> {
    use fyrox::scene::mesh::buffer::{VertexAttributeUsage::TexCoord0, VertexReadTrait};
    let data = mesh.surfaces()[0].data();
    data.data_ref()
        .vertex_buffer
        .iter()
        .map(|vertex| vertex.read_2_f32(TexCoord0).unwrap().into())
        .collect()
}

#[test]
fn every_item_falls_and_rests_on_the_floor_and_clothes_lie_flat() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    world.play_clip_from(character, "run", 0.2);
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let mut dropped = Vec::new();

    for slot in catalog.slots("doll") {
        for item in catalog.items("doll", &slot) {
            world.equip(character, slot.clone(), item.name.as_str());
            let node = drop_item(&mut world, character, slot.clone());
            dropped.push((node, slot.clone(), &item.name));
        }
    }

    // The doll has 48 items in `data/characters`, counting the shared ones.
    assert_eq!(dropped.len(), 48);
    assert_eq!(world.manager(character).problems(), []);
    world.run(400);

    for (node, slot, name) in dropped {
        let (min, max) = bounds(&world.vertices(node));
        let speed = world.graph()[node]
            .cast::<RigidBody>()
            .unwrap()
            .lin_vel()
            .norm();
        assert!(
            (-0.005..0.03).contains(&min.y) && speed < 0.01,
            "{name}: {min} {speed}"
        );
        let max_height = if [Slot::Cloth, Slot::Pants, Slot::named("Coat")].contains(&slot) {
            0.08
        } else if slot == weapon_slot() {
            0.2
        } else {
            0.6
        };
        assert!(max.y < max_height, "{name}: {max}");
    }
}

#[test]
fn an_item_leaves_the_hand_where_it_was_in_its_own_colour_and_keeps_it() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    let listener = world.listen();
    world.wear(character, "weapon=blaster:teal");
    world.hold_clip_at(character, "run", 0.2);
    let held = worn_points(&mut world, character);
    let mesh = world.manager(character).meshes()[0];
    // Items take their colours from a palette texture, so equal coordinates mean equal colours.
    let colours = texture_coordinates(world.graph()[mesh].as_mesh());
    // With physics off, the item stays where it left the hand.
    *world.graph_mut().physics.enabled = false;
    let node = drop_item(&mut world, character, weapon_slot());
    assert_points_within_mm(&world.vertices(node), &held, 0.5, "the blaster");
    assert!(world.manager(character).meshes().is_empty());

    *world.graph_mut().physics.enabled = true;
    world.run(200);
    let lying = world.vertices(node);
    let heard = std::mem::take(&mut world.script::<Listener>(listener).equipment);
    assert!(
        heard
            .iter()
            .any(|event| event.change == EquipmentChange::Dropped(weapon_slot(), node))
    );
    world.save_and_load();
    world.wait_until(|world| world.script::<DroppedItem>(node).is_ready());
    world.run(60);
    assert_points_within_mm(&world.vertices(node), &lying, 10.0, "after a load");
    assert_eq!(texture_coordinates(world.drawn_meshes(node)[0]), colours);

    // Picking an item up drops the one that was in its slot.
    world.equip(character, weapon_slot(), "sword");
    let search_radius = 3.0;
    assert_eq!(
        DroppedItem::nearest(world.graph(), Vec3::zeros(), search_radius),
        Some(node)
    );
    world.manager(character).pick_up(node);
    world.settle(character);
    assert_eq!(world.look(character), "doll; weapon=blaster:teal");
    assert_eq!(
        dropped_items(&world)
            .iter()
            .map(|&node| world.graph()[node].name())
            .collect::<Vec<_>>(),
        ["Sword"]
    );
}

#[test]
fn ten_thousand_rounds_leave_no_node_behind() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    let torch = world.load_model(write_torch_prefab(&world)).unwrap();
    let count = world.node_count();

    for round in 0..10_000 {
        let (slot, item) = match round % 50 {
            0 => (Slot::Cloth, ItemRef::from("hoodie")),
            _ => (weapon_slot(), torch.clone().into()),
        };
        world.manager(character).equip(slot.clone(), item);
        let node = drop_item(&mut world, character, slot.clone());
        world.manager(character).pick_up(node);
        world.manager(character).unequip(slot);
        world.settle(character);
    }

    world.run(2);
    assert_eq!(world.node_count(), count);
    assert_eq!(world.manager(character).problems(), []);
}

#[test]
fn what_cannot_be_done_is_harmless_and_says_why() {
    let mut world = world_for_items();
    let [first, second] = [DOLL, BURLY].map(|body| world.add_wearer_with_held_slots(body));
    let assert_problem = |world: &mut World, character, text: &str| {
        let problem = last_problem(world, character);
        assert!(problem.message.contains(text), "{problem}");
    };

    world.manager(first).drop_item(weapon_slot());
    assert_problem(&mut world, first, "nothing to drop in its slot Weapon");
    world.manager(first).pick_up(second);
    assert_problem(&mut world, first, "has no Dropped Item script");

    world.wear(first, "weapon=sword; cloth=hoodie");
    let [sword, hoodie] =
        [weapon_slot(), Slot::Cloth].map(|slot| drop_item(&mut world, first, slot));
    let unarmed = world.add_wearer_of_doll_items(DOLL);
    world.manager(unarmed).pick_up(sword);
    assert_problem(&mut world, unarmed, "it has no slot Weapon");
    let horse = world.add_wearer_of_doll_items("data/demo/horse.glb");
    world.manager(horse).pick_up(hoodie);
    // The host is the wearer, whose bones are not those of the hoodie.
    assert_problem(&mut world, horse, "no match on the host");
    assert_eq!(dropped_items(&world).len(), 2);

    // In one tick, the first character picks the sword up twice and the second tries too.
    for character in [first, first, second] {
        world.manager(character).pick_up(sword);
    }

    assert_problem(&mut world, first, "cannot pick up");
    assert_problem(&mut world, second, "cannot pick up");
    assert_eq!(
        [first, second].map(|character| world.look(character)),
        ["doll; weapon=sword", "burly"]
    );
    world.manager(second).pick_up(hoodie);
    world.settle(second);
    assert_eq!(world.look(second), "burly; cloth=hoodie");
    assert!(dropped_items(&world).is_empty());

    for slot in world.manager(first).slots.iter_mut() {
        slot.may_be_empty = false;
    }

    world.manager(first).drop_item(weapon_slot());
    assert_problem(&mut world, first, "may not be empty");
    assert!(dropped_items(&world).is_empty());
}

#[test]
fn a_slot_can_drop_its_item_at_death() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    world.add(character, RagdollController::default());

    for slot in world.manager(character).slots.iter_mut() {
        slot.drop_at_death = slot.slot == weapon_slot();
    }

    world.wear(character, "weapon=staff; hat=helmet");
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    world.settle(character);
    world.run(200);
    assert_eq!(world.look(character), "doll; hat=helmet");
    let (min, max) = bounds(&world.vertices(dropped_items(&world)[0]));
    assert!(min.y > -0.005 && max.y < 0.2, "{min} {max}");
}

#[test]
fn loot_can_be_placed_by_hand() {
    let mut world = world_for_items();
    let character = world.add_wearer_with_held_slots(DOLL);
    let mut loot = DroppedItem::default();
    let empty = PivotBuilder::new(BaseBuilder::new().with_script(loot.clone()))
        .build(world.graph_mut())
        .to_base();
    *loot.item = world.load_model(SWORD).ok();
    *loot.slot = weapon_slot();
    let node = PivotBuilder::new(BaseBuilder::new().with_script(loot))
        .build(world.graph_mut())
        .to_base();
    world.wait_until(|world| world.script::<DroppedItem>(node).is_ready());
    assert!(world.triangles(node) > 0);
    assert!(
        world.script::<DroppedItem>(empty).problems()[0]
            .message
            .contains("no Item")
    );
    world.manager(character).pick_up(node);
    world.settle(character);
    assert_eq!(world.look(character), "doll; weapon=sword");
}
