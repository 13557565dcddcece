//! The game outside the dressing room.

use crate::player::{Demo, faults};
use fyrox::{core::algebra::Vector2, scene::collider::InteractionGroups};
use game::demo::*;
use tests::prelude::*;

/// Throws a bomb at the ground at `target`, and waits for the bang.
fn bomb(demo: &mut Demo, target: Vec3) {
    demo.aim_at(|_| target);
    demo.press(|intent| &mut intent.throw);
    let is_lit = |demo: &mut Demo| {
        demo.graph()
            .linear_iter()
            .any(|node| node.has_script::<Bomb>())
    };
    demo.until("a bomb is thrown", 1.0, is_lit);
    demo.until("it goes off", 3.0, |demo| !is_lit(demo));
    demo.run(3);
}

#[test]
fn the_whole_game_can_be_played() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.keep_opponents(3);

    // Drop a good file and a bad one, dress, and walk out.
    let (good, bad) = (
        demo.copy("data/characters/critter/critter.glb", "hero.glb"),
        demo.path("broken.glb"),
    );
    std::fs::write(&bad, "no model").unwrap();
    assert_eq!(demo.drop_file(good), "You are hero now.");
    let hero = demo.look(me);
    assert!(hero.starts_with("hero; cloth=hoodie"), "{hero}");
    assert!(demo.drop_file(bad).starts_with("broken.glb: ") && demo.look(me) == hero);
    ["choose burly", "page Cloth", "choose robe"]
        .into_iter()
        .for_each(|button| demo.click(button));
    assert!(demo.look(me).starts_with("burly") && demo.shows("panel"));
    demo.go_to(0.0, 15.0, 0.3);
    assert!(!demo.shows("panel"));

    // Shoot: the limb that is hit leads.
    let [shot, near, far] = [(0, -5.0, 18.0), (1, 6.0, 21.0), (2, 9.3, 21.0)]
        .map(|(index, x, z)| demo.dummy(index, x, z));
    demo.manager(shot).apply_look(
        "doll; hair=bob; cloth=blazer; pants=jeans; back=bat_wings"
            .parse()
            .unwrap(),
    );
    demo.manager(shot).next_variant(Slot::Cloth);
    demo.settle(shot);
    demo.intent().aim = true;
    demo.aim_at(|demo| demo.head(shot) + Vec3::y() * 0.1);
    assert!(demo.position(me, "RightHand").y > 1.2, "the gun is raised");
    let before = ["Head", "LeftFoot"].map(|bone| demo.position(shot, bone));
    demo.press(|intent| &mut intent.shoot);
    demo.run(8);
    let [head, foot] =
        [0, 1].map(|limb| (demo.position(shot, ["Head", "LeftFoot"][limb]) - before[limb]).norm());
    assert!(
        demo.is_dead(shot) && head > 0.1 && head > 2.0 * foot,
        "{head} {foot}"
    );
    demo.intent().aim = false;

    // Blast: the near one dies, and the far one gets up.
    bomb(&mut demo, Vec3::new(5.5, 0.0, 20.5));
    assert_eq!(
        [near, far, me].map(|one| demo.ragdoll(one).state() == RagdollState::Alive),
        [false, false, true]
    );
    assert_eq!([near, far].map(|one| demo.is_dead(one)), [true, false]);
    demo.until("the far one falls", 3.0, |demo| demo.head(far).y < 0.9);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), far));
    assert!(demo.head(far).y > 1.2 && demo.ragdoll(near).state() != RagdollState::Alive);

    // Loot: the corpse keeps its pose and its hair.
    demo.until("the corpse lies still", 10.0, |demo| {
        demo.ragdoll(shot).state() == RagdollState::Frozen
    });
    let (corpse, pose, colour) = (
        demo.position(shot, "Hips"),
        demo.bone_positions(shot),
        demo.manager(shot)
            .worn(&Slot::Cloth)
            .unwrap()
            .variant
            .clone(),
    );
    demo.go_to(corpse.x, corpse.z, 0.8);
    assert_eq!(
        demo.text("prompt"),
        "[E]  Take: Blazer      [Q]  Next      [F]  Drag"
    );
    demo.press(|intent| &mut intent.next_item);
    for (item, left) in [("Bat wings", 3), ("Jeans", 2), ("Blazer", 1)] {
        assert!(
            demo.text("prompt")
                .starts_with(&format!("[E]  Take: {item}")),
            "{}",
            demo.text("prompt")
        );
        demo.press(|intent| &mut intent.interact);
        [me, shot].into_iter().for_each(|one| demo.settle(one));
        demo.run(2);
        assert_eq!(demo.manager(shot).look().items.len(), left);
    }
    let look = demo.look(me);
    assert!(
        look.starts_with("burly")
            && look.contains(&format!("back=bat_wings; cloth=blazer:{colour}")),
        "{look}"
    );
    assert_eq!(
        (demo.look(shot).as_str(), demo.bone_positions(shot)),
        ("doll; hair=bob", pose)
    );

    // Drag it away, and let go.
    assert_eq!(demo.text("prompt"), "[F]  Drag");
    demo.press(|intent| &mut intent.drag);
    demo.go_to(corpse.x + 3.0, corpse.z - 3.0, 0.3);
    assert!(
        (demo.position(shot, "Hips") - corpse).norm() > 2.0 && demo.text("prompt") == "[F]  Let go"
    );
    demo.press(|intent| &mut intent.drag);
    demo.until("it lies still again", 10.0, |demo| {
        demo.ragdoll(shot).state() == RagdollState::Frozen
    });

    // Ride.
    let horse = demo.node::<Horse>();
    let stable = demo.graph()[horse].global_position();
    demo.go_to(0.0, 14.4, 0.3);
    demo.go_to(stable.x, stable.z, 1.6);
    demo.press(|intent| &mut intent.interact);
    demo.go_to(0.0, 14.4, 2.5);
    let seat = demo.position(me, "Hips") - demo.position(horse, "Saddle");
    assert!(
        seat.norm() < 0.25
            && demo.position(me, "LeftFoot").y < demo.position(horse, "Saddle").y - 0.3,
        "{seat:?}"
    );
    assert!((demo.graph()[horse].global_position() - stable).norm() > 6.0);
    demo.run(60);
    demo.press(|intent| &mut intent.interact);
    demo.run(60);
    assert!(
        demo.here().y.abs() < 0.05 && demo.head(me).y > 1.3 && !demo.the::<Player>().is_riding()
    );

    // Get knocked down by a bomb of one's own, and get up.
    demo.go_to(-4.0, 15.0, 0.2);
    bomb(&mut demo, Vec3::new(-4.0, 0.0, 18.3));
    assert!(!demo.is_dead(me));
    demo.until("the player falls", 3.0, |demo| demo.head(me).y < 0.9);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.go_to(-4.0, 17.0, 0.3);
    assert!(demo.head(me).y > 1.3);

    // Die, and respawn in the same clothes.
    let feet = demo.here() + Vec3::z();
    bomb(&mut demo, feet);
    assert!(demo.is_dead(me));
    demo.run(200);
    assert!(demo.ragdoll(me).state() != RagdollState::Alive && demo.shows("prompt box"));
    demo.until("the player is back", 2.0, |demo| {
        Fighter::is_up(demo.graph(), me)
    });
    demo.run(30);
    assert!(
        (demo.here() - Vec3::z() * 16.0).norm() < 0.1
            && demo.head(me).y > 1.3
            && demo.look(me) == look
    );
    demo.go_to(0.0, 17.0, 0.3);

    // The round has ended, and a new one clears the arena.
    assert!(
        demo.text("round").contains("[R]  New round"),
        "{}",
        demo.text("round")
    );
    demo.press(|intent| &mut intent.restart);
    demo.run(3);
    assert!(
        demo.text("round").starts_with("Defeated: 0 of 10") && !demo.graph().is_valid_handle(shot)
    );
    assert_eq!(faults(), Vec::<String>::new());
}

#[test]
fn a_shot_starts_at_the_muzzle_of_the_gun_in_hand() {
    let mut demo = Demo::in_the_arena(0);
    let (player, weapon) = (demo.node::<game::demo::Gun>(), Slot::named("Weapon"));
    for gun in ["blaster", "cork_gun"] {
        demo.equip(player, weapon.clone(), gun);
        demo.intent().aim = true;
        demo.run(90);
        demo.intent().shoot = true;
        demo.run(1);
        demo.intent().shoot = false;
        demo.run(1);
        let graph = demo.graph();
        let muzzle = graph[player]
            .try_get_script::<EquipmentManager>()
            .unwrap()
            .node(graph, &weapon, "Muzzle");
        let puffs = graph
            .linear_iter()
            .filter(|node| node.has_script::<game::demo::Puff>());
        let starts: Vec<_> = puffs
            .map(|puff| math::point(&puff.global_transform(), -Vec3::z()))
            .collect();
        assert!(
            reach(&[graph[muzzle.unwrap()].global_position()], &starts) < 0.03,
            "{gun}: {starts:?}"
        );
    }
}

#[test]
fn the_player_jumps_climbs_stairs_and_drops_off_a_ledge() {
    let mut demo = Demo::in_the_arena(0);
    demo.press(|intent| &mut intent.jump);
    demo.until("a jump clears a crate", 1.0, |demo| demo.here().y > 0.7);
    demo.until("it lands", 1.0, |demo| demo.here().y.abs() < 0.01);
    for (x, z) in [(-5.0, 20.0), (-6.0, 27.0), (-10.0, 31.0), (-10.0, 33.8)] {
        demo.go_to(x, z, 0.3);
    }
    let on_the_stairs = demo.here();
    demo.run(120);
    assert!(
        on_the_stairs.y > 0.3 && (demo.here() - on_the_stairs).norm() < 0.03,
        "it stands still on a slope"
    );
    for (x, z) in [(-10.0, 36.0), (-8.0, 38.2), (-3.0, 38.2)] {
        demo.go_to(x, z, 0.3);
    }
    assert!((demo.here().y - 2.4).abs() < 0.05);
    demo.go_to(-3.0, 31.0, 0.3);
    assert!(demo.here().y.abs() < 0.05);
}

#[test]
fn planted_feet_do_not_slide_and_wings_flap() {
    let mut demo = Demo::in_the_arena(0);
    let me = demo.me;
    for (slowly, aim, walk) in [
        (true, false, Vector2::y()),
        (false, false, Vector2::x()),
        (false, true, -Vector2::x()),
    ] {
        let intent = demo.intent();
        (intent.slowly, intent.aim, intent.walk) = (slowly, aim, walk);
        demo.run(40);
        let (start, mut last, mut slowest) =
            (demo.here(), demo.position(me, "LeftToeBase"), Vec::new());
        for _ in 0..60 {
            demo.run(1);
            let toe = demo.position(me, "LeftToeBase");
            slowest.push((toe - std::mem::replace(&mut last, toe)).xz().norm() / TICK);
        }
        let (speed, slide) = (
            (demo.here() - start).norm(),
            math::percentile(&mut slowest, 0.1).unwrap(),
        );
        assert!(
            speed > 0.9 && slide < 0.1 * speed,
            "{slide} m/s at {speed} m/s, going {walk:?}"
        );
    }

    *demo.intent() = Intent::default();
    demo.run(60);
    let spans: Vec<_> = (0..16)
        .map(|_| {
            demo.run(15);
            let chest = math::inverse(&demo.graph()[demo.bone(me, "Chest")].global_transform());
            demo.vertices(me)
                .into_iter()
                .map(|vertex| math::point(&chest, vertex).z)
                .fold(0.0, f32::min)
        })
        .collect();
    assert!(
        spans.iter().any(|span| (span - spans[0]).abs() > 0.03),
        "{spans:?}"
    );
}

#[test]
fn a_blast_throws_the_rider_off_and_the_horse_tramples() {
    let mut demo = Demo::in_the_arena(1);
    let (me, horse) = (demo.me, demo.node::<Horse>());
    let (dummy, stable) = (
        demo.dummy(0, 0.0, 14.4),
        demo.graph()[horse].global_position(),
    );
    demo.go_to(0.5, 14.4, 0.3);
    demo.go_to(stable.x, stable.z, 1.6);
    demo.press(|intent| &mut intent.interact);
    demo.dummy(0, 2.0, stable.z);
    demo.go_to(0.0, stable.z, 1.0);
    assert!(demo.ragdoll(dummy).state() != RagdollState::Alive && !demo.is_dead(dummy));

    demo.run(90);
    let point = demo.here() - Vec3::z();
    demo.ragdoll(me).kill_with(Blast {
        point,
        strength: 4.0,
        radius: 0.0,
        lift: 0.0,
    });
    demo.until("the rider lands", 4.0, |demo| demo.head(me).y < 0.8);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.go_to(-4.0, 18.0, 0.3);
    assert!(
        !demo.the::<Player>().is_riding() && demo.here().y.abs() < 0.05 && demo.head(me).y > 1.3
    );
}

#[test]
fn a_crowd_comes_in_many_looks_and_wanders_up_the_stairs() {
    let mut demo = Demo::in_the_arena(0);
    demo.press(|intent| &mut intent.add_crowd);
    demo.press(|intent| &mut intent.statistics);
    demo.until("fifty come", 3.0, |demo| {
        demo.text("statistics").contains("Opponents: 50 ")
    });
    let crowd = demo.the::<Arena>().opponents().to_vec();
    let looks: std::collections::BTreeSet<_> = crowd
        .iter()
        .map(|&one| {
            demo.settle(one);
            demo.look(one)
        })
        .collect();
    assert_eq!(looks.len(), 50);

    let places = |demo: &Demo| {
        crowd
            .iter()
            .map(|&one| demo.graph()[one].global_position())
            .collect::<Vec<_>>()
    };
    let start = places(&demo);
    for _ in 0..60 {
        demo.run(20);
        for feet in places(&demo) {
            assert!(
                (feet - demo.here()).norm() > 0.7,
                "one walks through the player"
            );
            let near = places(&demo)
                .into_iter()
                .filter(|other| (other - feet).norm() < 0.55)
                .count();
            assert_eq!(near, 1, "one walks through another at {feet:?}");
            let floor = dollworks::ray::first_solid(
                demo.graph(),
                feet + Vec3::y() * 0.5,
                -Vec3::y(),
                0.8,
                InteractionGroups::default(),
            );
            assert!(
                floor.is_some_and(|floor| (floor.position.y - feet.y).abs() < 0.25),
                "off the ground at {feet:?}"
            );
        }
    }
    let moves: Vec<_> = places(&demo)
        .iter()
        .zip(start)
        .map(|(now, start)| now - start)
        .collect();
    assert!(
        moves.iter().filter(|way| way.norm() > 2.0).count() > 40
            && moves.iter().any(|way| way.y > 1.0)
    );

    *demo.the::<Arena>().attack_time = 1.0;
    let me = demo.me;
    demo.until("they fight back", 10.0, |demo| {
        !Fighter::is_up(demo.graph(), me)
    });
}
