//! Tests `EquipmentManager`: equipping, stepping through items, loading, and refusing bad items.
//!
//! A look names a body and what it wears, as in `doll; cloth=hoodie:forest`, where `forest` is a
//! variant, or recolouring. `dress` adds an equipment manager with the listed items, and `settle`
//! waits until it shows all that was asked for. A `Stalled` model seems to be loading until it is
//! finished. A problem is a refusal that the manager records and logs.

use fyrox::{asset::untyped::UntypedResource, resource::model::ModelResourceExtension};
use tests::prelude::*;

/// Spawns a doll that wears the test outfit.
fn dressed(world: &mut World) -> Handle<Node> {
    let character = world.character(DOLL);
    world.dress(character, &OUTFIT);
    character
}

#[test]
fn worn_vertices_follow_the_animated_host() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &[]);
    // With no skin hidden, the manager's meshes are the item's alone.
    *world.manager(character).hide_skin = false;
    world.equip(character, Slot::Pants, "jeans");
    let jeans = world.manager(character).meshes()[0];
    // The reference is the same file, unbound. Its bones are given the host's pose by hand.
    let reference = world.spawn("data/characters/doll/pants/jeans.glb");
    let mut poses = Vec::new();
    for time in [0.0, 0.15, 0.33] {
        world.hold_clip_at(character, "run", time);
        let skeleton = world.skeleton(character);
        for bone in skeleton.rig.joints() {
            let host_transform = world.graph()[skeleton.nodes[bone]]
                .local_transform()
                .clone();
            let reference_bone = world.bone(reference, &skeleton.rig.bones[bone].name);
            *world.graph_mut()[reference_bone].local_transform_mut() = host_transform;
        }
        world.run(1);
        assert_points_within_mm(
            &world.vertices(jeans),
            &world.vertices(reference),
            0.1,
            "jeans",
        );

        poses.push(world.vertices(jeans));
    }
    assert!(cloud_distance(&poses[0], &poses[1]) > 0.1);
}

#[test]
fn a_thousand_swaps_leave_the_node_count_unchanged() {
    let mut world = World::default();
    let character = dressed(&mut world);
    let nodes = world.node_count();
    let look = world.look(character);
    for swap in 0..1000 {
        let slot = Slot::DEFAULTS[swap % 4].clone();
        if swap < 500 {
            world.manager(character).next(slot)
        } else {
            world.manager(character).previous(slot)
        }
        world.settle(character);
    }
    assert_eq!((world.node_count(), world.look(character)), (nodes, look));
    // The graph's pool reuses freed entries, so it has only a few more than there are nodes.
    assert!(world.graph().capacity() as usize <= nodes + 8);
}

#[test]
fn what_the_game_did_to_a_worn_mesh_goes_with_it() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &OUTFIT);
    let whole = world.triangles(character);
    let shoes = *world.manager(character).meshes().last().unwrap();
    world.graph_mut()[shoes].set_visibility(false);
    world.run(2);
    assert!(world.triangles(character) < whole);

    world.manager(character).refresh();
    world.settle(character);
    world.run(1);
    assert_eq!(world.triangles(character), whole);
}

#[test]
fn stepping_wraps_around_every_item() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &[]);
    let mut display_names = Vec::new();
    // The doll has five hairstyles, so the sixth step wraps around.
    for _ in 0..6 {
        world.manager(character).next(Slot::Hair);
        world.settle(character);
        display_names.push(
            world
                .manager(character)
                .worn(&Slot::Hair)
                .unwrap()
                .display_name
                .clone(),
        );
    }
    assert_eq!(
        display_names,
        ["Bob", "Curls", "Ponytail", "Spikes", "Twin buns", "Bob"]
    );

    for _ in 0..2 {
        world.manager(character).previous(Slot::Hair);
    }
    world.settle(character);
    assert_eq!(world.look(character), "doll; hair=spikes");
}

#[test]
fn two_instances_of_a_prefab_dress_separately() {
    let mut world = World::default();
    let mut manager = EquipmentManager::default();
    // The first default slot is Hair.
    manager.slots[0].item = world.load_model("data/characters/doll/hair/bob.glb").ok();
    let prefab = world
        .load_model(world.prefab("hero.rgs", DOLL, manager))
        .unwrap();
    let [first, second] = [(); 2].map(|()| {
        let root = prefab.instantiate(world.scene_mut());
        let character = world.graph()[root].children()[0];
        world.hold_clip_at(character, "idle", 0.0);
        world.settle(character);
        character
    });
    let before = world.vertices(second);
    world.equip(first, Slot::Hair, "twin_buns");
    world.hold_clip_at(first, "run", 0.2);
    assert_eq!(
        [world.look(first), world.look(second)],
        ["doll; hair=twin_buns", "doll; hair=bob"]
    );
    assert_points_within_mm(&world.vertices(second), &before, 0.0, "the other instance");

    let after = world.vertices(first);
    world.save_and_load();
    world.settle(first);
    world.settle(second);
    world.run(2);
    assert_points_within_mm(&world.vertices(first), &after, 0.01, "loaded");
    assert_points_within_mm(
        &world.vertices(second),
        &before,
        0.01,
        "the other instance, loaded",
    );
}

#[test]
fn messages_work_and_each_change_is_announced() {
    // This lock keeps other tests from switching the log off.
    let _log = hold_log();
    let mut world = World::default();
    let character = dressed(&mut world);
    let listener = world.listen();
    world.send(
        character,
        EquipmentMessage::Equip(Slot::Cloth, "blazer".into()),
    );
    world.send(character, EquipmentMessage::Unequip(Slot::Hair));
    world.settle(character);
    let events = &world.script::<Listener>(listener).equipment;
    for event in events {
        assert_eq!(event.character, character);
    }
    let changes = events.iter().map(|event| match &event.change {
        EquipmentChange::Slot(slot, item) => {
            format!("{slot} {:?}", item.as_ref().map(|item| &item.name))
        }
        other => format!("{other:?}"),
    });
    assert_eq!(
        changes.collect::<Vec<_>>(),
        ["Hair None", "Cloth Some(\"blazer\")", "Ready"]
    );
    // The engine warns of a message that no script hears, and none of these events may cause that.
    assert_eq!(
        log_lines_with("no receivers")
            .iter()
            .filter(|line| line.contains("EquipmentEvent"))
            .count(),
        0
    );
}

#[test]
fn a_bad_item_gives_one_message_and_changes_nothing() {
    let _log = hold_log();
    let mut world = World::default();
    let character = dressed(&mut world);
    world.hold_clip_at(character, "idle", 0.0);
    let before = (
        world.look(character),
        world.vertices(character),
        world.node_count(),
    );
    std::fs::write(world.path("junk.rgs"), "junk").unwrap();
    let cases = [
        (
            world.path("absent.glb"),
            ProblemKind::BadFile,
            "no such file",
        ),
        (world.path("junk.rgs"), ProblemKind::BadFile, ""),
        (
            "data/characters/doll/hair/curls.glb".into(),
            ProblemKind::WrongSlot,
            "for Hair, not for Cloth",
        ),
        (
            "data/characters/doll/shoes/sandals.rgs".into(),
            ProblemKind::WrongSlot,
            "for Shoes, not for Cloth",
        ),
        (
            world.copy_file(case_fixture("wrong_rig.glb"), "tail.glb"),
            ProblemKind::BonesDoNotMatch,
            "Tail1",
        ),
        (
            Glb::triangle().write(world.path("rigid.glb")),
            ProblemKind::NoSkeleton,
            "give its slot a Bone",
        ),
    ];
    for (path, kind, expected_text) in cases {
        // Asking twice must still give only one message.
        for _ in 0..2 {
            world.equip(character, Slot::Cloth, path.clone());
        }
        let problems = world.manager(character).problems();
        assert_eq!(
            (problems.len(), problems[0].kind),
            (1, kind),
            "{problems:?}"
        );
        assert!(
            problems[0].message.contains(expected_text),
            "{}",
            problems[0]
        );
        assert_eq!(problems[0].subject, path.display().to_string());
        assert_eq!(
            log_lines_with(&problems[0].to_string()).len(),
            1,
            "{}",
            path.display()
        );
        assert!(
            (
                world.look(character),
                world.vertices(character),
                world.node_count()
            ) == before
        );
    }
}

#[test]
fn nonsense_in_the_slots_is_named() {
    let mut world = World::default();
    let character = world.character(DOLL);
    let mut manager = EquipmentManager::default();
    manager.slots.extend([
        SlotSettings::default(),
        SlotSettings::new(Slot::Custom("HAIR".into())),
    ]);
    // The third default slot is Pants.
    manager.slots[2].may_be_empty = false;
    manager.equip(Slot::Pants, "jeans");
    manager.unequip(Slot::Pants);
    manager.next(Slot::named("Tail"));
    manager.equip(Slot::Hair, "mullet");
    world.add(character, manager);
    world.settle(character);
    let problems = world.manager(character).problems();
    let expected_text = [
        "no name",
        "two slots called HAIR",
        "Pants may not be empty",
        "no slot Tail",
        "no Hair item \"mullet\"",
    ];
    assert!(
        problems.len() == expected_text.len()
            && problems
                .iter()
                .zip(expected_text)
                .all(|(problem, expected_text)| problem.message.contains(expected_text)),
        "{problems:?}"
    );
    assert_eq!(world.look(character), "doll; pants=jeans");

    // A floor stands for a node with no bones.
    let rock = world.add_floor(1.0);
    world.dress(rock, &OUTFIT);
    assert_eq!(
        world.manager(rock).problems()[0].kind,
        ProblemKind::NoSkeleton
    );
}

#[test]
fn the_old_look_stays_until_all_of_the_new_one_is_ready() {
    let mut world = World::default();
    let character = dressed(&mut world);
    world.hold_clip_at(character, "idle", 0.0);
    let before = world.vertices(character);
    let stalled = Stalled::new(
        &world
            .load_model("data/characters/doll/pants/shorts.rgs")
            .unwrap(),
    );
    world
        .manager(character)
        .apply_look("doll; cloth=blouse; pants=shorts".parse().unwrap());
    world.wait_until(|world| world.manager(character).progress() > 0.0);
    world.run(10);
    assert!(world.vertices(character) == before && world.manager(character).progress() < 1.0);

    stalled.finish();
    world.wait_until(|world| {
        assert_eq!(
            world.vertices(character) != before,
            world.manager(character).is_ready()
        );

        world.manager(character).is_ready()
    });
    assert_eq!(
        (
            world.look(character).as_str(),
            world.manager(character).progress()
        ),
        ("doll; cloth=blouse; pants=shorts", 1.0)
    );
}

#[test]
fn a_new_character_is_not_seen_naked() {
    let mut world = World::default();
    let character = world.character(DOLL);
    let mut manager = EquipmentManager::default();
    manager.equip(Slot::Pants, "jeans");
    let stalled = Stalled::new(
        &world
            .load_model("data/characters/doll/pants/jeans.rgs")
            .unwrap(),
    );
    world.add(character, manager);
    world.run(3);
    assert_eq!(world.triangles(character), 0);

    stalled.finish();
    world.settle(character);
    // So many triangles mean that the body is drawn, and not only the jeans.
    assert!(world.triangles(character) > 3000);
}

#[test]
fn the_last_request_wins() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &[]);
    let stalled = Stalled::new(
        &world
            .load_model("data/characters/doll/hair/curls.rgs")
            .unwrap(),
    );
    for (request, look) in [
        (
            EquipmentMessage::Equip(Slot::Hair, "spikes".into()),
            "doll; hair=spikes",
        ),
        (EquipmentMessage::Unequip(Slot::Hair), "doll"),
    ] {
        world.manager(character).equip(Slot::Hair, "curls");
        world.run(3);
        world.manager(character).request(request);
        world.settle(character);
        assert_eq!(world.look(character), look);
    }
    stalled.finish();
    world.run(5);
    assert_eq!(world.look(character), "doll");
}

#[test]
fn a_covered_item_comes_back() {
    let mut world = World::default();
    let character = dressed(&mut world);
    world.hold_clip_at(character, "idle", 0.0);
    let before = world.vertices(character);
    // The robe covers the Pants slot, whose item is then worn but not drawn.
    world.equip(character, Slot::Cloth, "robe");
    assert!(world.manager(character).worn(&Slot::Pants).unwrap().covered);

    let robed = world.vertices(character);
    world.equip(character, Slot::Pants, "flares");
    assert!(world.vertices(character) == robed);

    world.equip(character, Slot::Pants, "jeans");
    world.equip(character, Slot::Cloth, "hoodie");
    assert!(world.vertices(character) == before);
}

#[test]
fn a_slot_tied_to_a_bone_holds_a_rigid_item_life_size() {
    let mut world = World::default();
    let character = crate::binding::spawn_in_blender_pose(&mut world, case_fixture("body.fbx"));
    world.place(character, Vec3::x());
    world.dress(character, &[]);
    let mut slot = SlotSettings::new(Slot::named("Weapon"));
    slot.bone = "RightHand".into();
    world.manager(character).slots.push(slot);
    let sword = Glb::triangle().write(world.path("sword.glb"));
    world.equip(character, Slot::named("weapon"), sword);
    let worn = world.manager(character).meshes()[0];
    let hand = world.graph()[world.bone(character, "RightHand")].global_transform();
    let corners = world.vertices(worn);
    assert!(max_gap_to_nearest(&[math::position(&hand)], &corners) < 0.15);

    // The body is in centimetres. The triangle keeps its sides of 1, 1 and √2 metres.
    let perimeter: f32 = (0..3)
        .map(|corner| (corners[corner] - corners[(corner + 1) % 3]).norm())
        .sum();
    assert!(
        (perimeter - (2.0 + 2.0_f32.sqrt())).abs() < 1e-4,
        "{perimeter}"
    );
}

#[test]
fn a_change_of_body_keeps_the_outfit_the_clip_and_what_is_held() {
    let mut world = World::with_floor();
    // A passive ragdoll has no muscle, and does not land on corpses.
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.dress(character, &OUTFIT);
    let mut clips = ClipPlayer::default();
    clips.play("run");
    world.add(character, clips);
    let cape = world.add_shared_part(character, "data/characters/doll/cloth/robe.glb");
    let sword = world.spawn("data/characters/shared/weapon/sword.glb");
    world.add(sword, BoneAttachment::new(character, "RightHand"));
    world.run(2);
    let nodes = world.node_count();

    for name in ["burly", "doll", "burly", "doll"] {
        world.manager(character).next_character();
        world.settle(character);
        world.run(3);
        assert_eq!(
            world.look(character),
            format!("{name}; cloth=hoodie; hair=bob; pants=jeans; shoes=sneakers")
        );

        let top = world.worn_item_path(character, &Slot::Cloth);
        assert!(top.starts_with(format!("data/characters/{name}")));
        assert!(
            (world.graph()[sword].global_position() - world.position(character, "RightHand"))
                .norm()
                < 1e-4
        );

        // Only a run swings a foot this far in a third of a second.
        let foot = world.position(character, "LeftFoot");
        let mut swing: f32 = 0.0;
        for _ in 0..20 {
            world.run(1);
            swing = swing.max((world.position(character, "LeftFoot") - foot).norm());
        }
        assert!(swing > 0.25, "{name}: {swing}");
        assert!(world.script::<ClipPlayer>(character).is_playing("run"));

        let root = world.skeleton(character).root();
        assert!(
            world.drawn_meshes(cape)[0].surfaces()[0]
                .bones()
                .iter()
                .all(|&bone| math::ancestors(world.graph(), bone).any(|node| node == root))
        );
    }
    assert_eq!(
        (world.node_count(), world.manager(character).problems()),
        (nodes, &[][..])
    );
}

/// Lets three minutes pass, so that unused resources expire, and then trims the caches.
fn age_and_free_unused(world: &mut World) {
    for _ in 0..3 {
        // The engine frees an unused file after a minute.
        world.step(61.0);
    }
    dollworks::free_unused();
}

#[test]
fn what_nobody_wears_is_freed() {
    let mut world = World::default();
    let character = world.character(case_fixture("body.glb"));
    world.dress(character, &[]);
    let file = world.copy_file(case_fixture("coat.glb"), "coat.glb");
    world.equip(character, Slot::Cloth, file);
    let coat = *world.manager(character).meshes().last().unwrap();
    let UntypedResource(header) = world.graph()[coat].as_mesh().surfaces()[0]
        .data()
        .into_untyped();
    let geometry = std::sync::Arc::downgrade(&header);
    // The test must hold only a weak reference, or it would keep the geometry alive itself.
    drop(header);

    age_and_free_unused(&mut world);
    assert!(geometry.upgrade().is_some());

    world.manager(character).unequip(Slot::Cloth);
    world.settle(character);
    // The loader's thread may hold the geometry a moment longer.
    world.wait_until(|world| {
        age_and_free_unused(world);
        geometry.upgrade().is_none()
    });
}
