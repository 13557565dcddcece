//! Tests that what a body comes with can be dropped, and worn by other bodies.

use super::*;

#[test]
fn another_body_borrows_it_by_name_and_keeps_it_through_a_save() {
    let mut world = world_with_traveller(Naming::Telling);
    let [doll, traveller] = ["doll", "traveller"].map(|name| add_character(&mut world, name));
    world.wear(doll, "cloth=traveller; weapon=traveller/staff");
    world.wear(traveller, "weapon=own/staff");

    for _ in ["as dressed", "as loaded"] {
        assert_eq!(world.manager(doll).problems(), []);
        assert_eq!(
            world.look(doll),
            "doll; cloth=traveller/top; weapon=traveller/staff"
        );
        assert!(!draws(&world, doll, "Jeans") && !draws(&world, doll, "Sword"));
        for (mesh, metres) in [("Hoodie", 0.03), ("Staff", 0.002)] {
            let [lent, at_home] =
                [doll, traveller].map(|body| drawn_triangles(&world, body, |name| name == mesh));
            let gap = cloud_distance(lent.as_flattened(), at_home.as_flattened());
            assert!(gap < metres, "{mesh}: {gap}");
        }

        world.save_and_load();
        world.settle(doll);
        world.settle(traveller);
        world.run(1);
    }
}

#[test]
fn the_model_of_a_worn_item_gives_that_item_and_not_its_whole_body() {
    let mut world = world_with_traveller(Naming::Telling);
    let [doll, traveller] = ["doll", "traveller"].map(|name| add_character(&mut world, name));
    let model = world
        .manager(traveller)
        .worn(&Slot::Pants)
        .unwrap()
        .model
        .clone();
    world.equip(doll, Slot::Pants, model);
    assert_eq!(world.look(doll), "doll; pants=traveller/trousers");
}

#[test]
fn it_is_lent_only_to_those_who_borrow_and_only_in_its_slot() {
    let mut world = world_with_traveller(Naming::Telling);
    let doll = add_character(&mut world, "doll");
    world.wear(doll, "pants=traveller/top");
    assert_eq!(
        world.manager(doll).problems()[0].kind,
        ProblemKind::WrongSlot
    );

    world.manager(doll).borrow_from.clear();
    world.wear(doll, "cloth=traveller");
    let problems = world.manager(doll).problems();
    assert!(
        problems
            .iter()
            .any(|problem| problem.message.contains("Borrow From")),
        "{problems:?}"
    );
    assert_eq!(world.look(doll), "doll");
}

#[test]
fn next_and_previous_step_through_it() {
    let mut world = world_with_traveller(Naming::Telling);
    let [doll, traveller] = ["doll", "traveller"].map(|name| add_character(&mut world, name));
    let weapon = Slot::named("Weapon");
    let mut names_after = |character, request: EquipmentMessage, count: usize| -> Vec<String> {
        let step = |_| {
            world.manager(character).request(request.clone());
            world.settle(character);
            world.manager(character).worn(&weapon).unwrap().name.clone()
        };
        (0..count).map(step).collect()
    };

    let [next, previous] =
        [EquipmentMessage::Next, EquipmentMessage::Previous].map(|step| step(weapon.clone()));
    assert_eq!(
        names_after(doll, next.clone(), 4),
        ["blaster", "traveller/sword", "traveller/staff", "blaster"]
    );
    assert_eq!(
        names_after(traveller, next, 3),
        ["blaster", "own/staff", "own"]
    );
    assert_eq!(
        names_after(traveller, previous, 3),
        ["own/staff", "blaster", "own"]
    );
}

#[test]
fn it_is_dropped_and_picked_up_by_anyone() {
    let mut world = world_with_traveller(Naming::Telling);
    world.add_floor(2.0);
    let [doll, traveller] = ["doll", "traveller"].map(|name| add_character(&mut world, name));
    let hoodie_triangles = drawn_triangles(&world, traveller, |name| name == "Hoodie").len();
    let lying = |world: &World| DroppedItem::nearest(world.graph(), Vec3::zeros(), 5.0);

    world.manager(traveller).drop_item(Slot::Cloth);
    world.settle(traveller);
    world.save_and_load();
    world.settle(traveller);
    world.run(5);
    assert_eq!(world.look(traveller), "traveller; cloth=none");
    let node = lying(&world).unwrap();
    assert_eq!(
        drawn_triangles(&world, node, |name| name == "Hoodie").len(),
        hoodie_triangles
    );
    assert!(!draws(&world, node, "Jeans"));

    world.manager(doll).pick_up(node);
    world.settle(doll);
    assert_eq!(world.look(doll), "doll; cloth=traveller/top");
    world.manager(doll).drop_item(Slot::Cloth);
    world.settle(doll);
    world.run(1);
    let node = lying(&world).unwrap();
    world.manager(traveller).pick_up(node);
    world.settle(traveller);
    assert_eq!(world.look(traveller), "traveller");
    assert_eq!(lying(&world), None);
}

#[test]
fn a_prop_falls_at_death_and_no_spare_takes_its_place() {
    let mut world = world_with_traveller(Naming::Telling);
    world.add_floor(2.0);
    let traveller = add_character(&mut world, "traveller");
    world
        .manager(traveller)
        .slots
        .last_mut()
        .unwrap()
        .drop_at_death = true;
    world.add(traveller, RagdollController::default());
    world.run(2);
    world.ragdoll(traveller).kill();
    world.run(2);
    world.settle(traveller);
    world.run(1);

    let dropped = DroppedItem::nearest(world.graph(), Vec3::zeros(), 5.0).unwrap();
    assert!(draws(&world, dropped, "Sword"));
    assert!(!draws(&world, traveller, "Sword") && !draws(&world, traveller, "Staff"));
}

#[test]
fn a_prop_is_put_away_and_drawn_again() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    let sword = |world: &World| drawn_triangles(world, traveller, |name| name == "Sword");
    let in_hand = sword(&world);

    world.manager(traveller).put_away(Slot::named("Weapon"));
    world.settle(traveller);
    world.run(1);
    assert_eq!(sword(&world).len(), in_hand.len());
    assert!(cloud_distance(sword(&world).as_flattened(), in_hand.as_flattened()) > 0.3);

    world.manager(traveller).draw(Slot::named("Weapon"));
    world.settle(traveller);
    world.run(1);
    assert_eq!(sword(&world), in_hand);
    assert_eq!(world.look(traveller), "traveller");
}

#[test]
fn a_prop_that_is_put_away_is_still_the_bodys_own() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    world.manager(traveller).put_away(Slot::named("Weapon"));
    world.settle(traveller);
    assert_eq!(world.look(traveller), "traveller");

    world.manager(traveller).set_character("doll");
    world.settle(traveller);
    assert_eq!(world.look(traveller), "doll");
    assert!(!draws(&world, traveller, "Sword"));
}

#[test]
fn a_prop_that_cannot_be_put_away_stays_in_the_hand() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    world.manager(traveller).slots.last_mut().unwrap().bone = "RightHnad".into();
    world.settle(traveller);

    world.manager(traveller).put_away(Slot::named("Weapon"));
    world.settle(traveller);
    assert_ne!(world.manager(traveller).problems(), []);
    assert!(draws(&world, traveller, "Sword"));
}

#[test]
fn a_prop_is_picked_up_by_a_body_that_has_its_own_one_hidden() {
    let mut world = world_with_traveller(Naming::Telling);
    let [giver, taker] = [(); 2].map(|()| add_character(&mut world, "traveller"));
    let (sword, _) = world.graph().find_by_name(taker, "Sword").unwrap();
    world.graph_mut()[sword].set_visibility(false);
    world.manager(giver).drop_item(Slot::named("Weapon"));
    world.settle(giver);
    world.run(2);

    let dropped = DroppedItem::nearest(world.graph(), Vec3::zeros(), 5.0).unwrap();
    world.manager(taker).pick_up(dropped);
    world.settle(taker);
    world.run(2);
    assert_eq!(world.manager(taker).problems(), []);
    assert!(draws(&world, taker, "Sword") && !draws(&world, taker, "Staff"));
}
