//! The game outside the dressing room.

use crate::player::Demo;
use fyrox::{core::algebra::Vector2, scene::collider::InteractionGroups};
use game::demo::*;
use tests::prelude::*;

fn in_the_arena(opponents: usize) -> Demo {
    let mut demo = Demo::start();
    demo.keep_opponents(opponents);
    demo.go_to(0.0, 0.0, 0.5);
    demo.go_to(0.0, 15.0, 0.3);
    demo
}

fn is_dead(demo: &mut Demo, character: Handle<Node>) -> bool {
    demo.script::<Fighter>(character).is_dead()
}

/// Throws a bomb at the ground at `target`, and waits for the bang.
fn bomb(demo: &mut Demo, target: Vec3) {
    demo.aim_at(|_| target);
    demo.press(|intent| &mut intent.throw);
    let is_lit = |demo: &mut Demo| demo.graph().linear_iter().any(|node| node.has_script::<Bomb>());
    demo.until("a bomb is thrown", 1.0, is_lit);
    demo.until("it goes off", 3.0, |demo| !is_lit(demo));
    demo.run(3);
}

#[test]
fn the_whole_game_can_be_played() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.keep_opponents(3);

    // Dress, and walk out.
    ["next Character", "next Cloth", "remove Back"].into_iter().for_each(|button| demo.click(button));
    assert!(demo.look(me).starts_with("burly") && demo.shows("panel"));
    demo.go_to(0.0, 15.0, 0.3);
    assert!(!demo.shows("panel"));

    // Shoot: the limb that is hit leads.
    let [shot, near, far] =
        [(0, -5.0, 18.0), (1, 6.0, 21.0), (2, 9.3, 21.0)].map(|(index, x, z)| demo.dummy(index, x, z));
    demo.manager(shot)
        .apply_look("doll; hair=bob; cloth=blazer; pants=jeans; back=bat_wings".parse().unwrap());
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
    assert!(is_dead(&mut demo, shot) && head > 0.1 && head > 2.0 * foot, "{head} {foot}");
    demo.intent().aim = false;

    // Blast: the near one dies, and the far one gets up.
    bomb(&mut demo, Vec3::new(5.5, 0.0, 20.5));
    assert_eq!(
        [near, far, me].map(|one| demo.ragdoll(one).state() == RagdollState::Alive),
        [false, false, true]
    );
    assert_eq!([near, far].map(|one| is_dead(&mut demo, one)), [true, false]);
    demo.until("the far one falls", 3.0, |demo| demo.head(far).y < 0.9);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), far));
    assert!(demo.head(far).y > 1.2 && demo.ragdoll(near).state() != RagdollState::Alive);

    // Loot: the corpse keeps its pose and its hair.
    demo.until("the corpse lies still", 10.0, |demo| demo.ragdoll(shot).state() == RagdollState::Frozen);
    let (corpse, pose, colour) = (
        demo.position(shot, "Hips"),
        demo.bone_positions(shot),
        demo.manager(shot).worn(&Slot::Cloth).unwrap().variant.clone(),
    );
    demo.go_to(corpse.x, corpse.z, 0.8);
    assert_eq!(demo.text("prompt"), "[E]  Take the clothes");
    demo.press(|intent| &mut intent.interact);
    [me, shot].into_iter().for_each(|one| demo.settle(one));
    let look = demo.look(me);
    assert!(
        look.starts_with("burly") && look.contains(&format!("back=bat_wings; cloth=blazer:{colour}")),
        "{look}"
    );
    assert_eq!((demo.look(shot).as_str(), demo.bone_positions(shot)), ("doll; hair=bob", pose));

    // Ride.
    let horse = demo.node::<Horse>();
    let stable = demo.graph()[horse].global_position();
    demo.go_to(0.0, 14.4, 0.3);
    demo.go_to(stable.x, stable.z, 1.6);
    demo.press(|intent| &mut intent.interact);
    demo.go_to(0.0, 14.4, 2.5);
    let seat = demo.position(me, "Hips") - demo.position(horse, "Saddle");
    assert!(
        seat.norm() < 0.25 && demo.position(me, "LeftFoot").y < demo.position(horse, "Saddle").y - 0.3,
        "{seat:?}"
    );
    assert!((demo.graph()[horse].global_position() - stable).norm() > 6.0);
    demo.run(60);
    demo.press(|intent| &mut intent.interact);
    demo.run(60);
    assert!(demo.here().y.abs() < 0.05 && demo.head(me).y > 1.3 && !demo.the::<Player>().is_riding());

    // Get knocked down by a bomb of one's own, and get up.
    demo.go_to(-4.0, 15.0, 0.2);
    bomb(&mut demo, Vec3::new(-4.0, 0.0, 18.3));
    assert!(!is_dead(&mut demo, me));
    demo.until("the player falls", 3.0, |demo| demo.head(me).y < 0.9);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.go_to(-4.0, 17.0, 0.3);
    assert!(demo.head(me).y > 1.3);

    // Die, and respawn in the same clothes.
    let feet = demo.here() + Vec3::z();
    bomb(&mut demo, feet);
    assert!(is_dead(&mut demo, me));
    demo.run(200);
    assert!(demo.ragdoll(me).state() != RagdollState::Alive && demo.shows("prompt box"));
    demo.until("the player is back", 2.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.run(30);
    assert!((demo.here() - Vec3::z() * 13.5).norm() < 0.1 && demo.head(me).y > 1.3 && demo.look(me) == look);
    demo.go_to(0.0, 17.0, 0.3);
    assert_eq!(logged(""), Vec::<String>::new());
}

#[test]
fn a_shot_starts_at_the_muzzle_of_the_gun_in_hand() {
    let mut demo = in_the_arena(0);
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
        let muzzle =
            graph[player].try_get_script::<EquipmentManager>().unwrap().node(graph, &weapon, "Muzzle");
        let puffs = graph.linear_iter().filter(|node| node.has_script::<game::demo::Puff>());
        let starts: Vec<_> = puffs.map(|puff| math::point(&puff.global_transform(), -Vec3::z())).collect();
        assert!(reach(&[graph[muzzle.unwrap()].global_position()], &starts) < 0.03, "{gun}: {starts:?}");
    }
}

#[test]
fn the_player_jumps_climbs_stairs_and_drops_off_a_ledge() {
    let mut demo = in_the_arena(0);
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
    let mut demo = in_the_arena(0);
    let me = demo.me;
    for (slowly, aim, walk) in
        [(true, false, Vector2::y()), (false, false, Vector2::x()), (false, true, -Vector2::x())]
    {
        let intent = demo.intent();
        (intent.slowly, intent.aim, intent.walk) = (slowly, aim, walk);
        demo.run(40);
        let (start, mut last, mut slowest) = (demo.here(), demo.position(me, "LeftToeBase"), Vec::new());
        for _ in 0..60 {
            demo.run(1);
            let toe = demo.position(me, "LeftToeBase");
            slowest.push((toe - std::mem::replace(&mut last, toe)).xz().norm() / TICK);
        }
        let (speed, slide) = ((demo.here() - start).norm(), math::percentile(&mut slowest, 0.1).unwrap());
        assert!(speed > 0.9 && slide < 0.1 * speed, "{slide} m/s at {speed} m/s, going {walk:?}");
    }

    *demo.intent() = Intent::default();
    demo.run(60);
    let spans: Vec<_> = (0..16)
        .map(|_| {
            demo.run(15);
            let chest = math::inverse(&demo.graph()[demo.bone(me, "Chest")].global_transform());
            demo.vertices(me).into_iter().map(|vertex| math::point(&chest, vertex).z).fold(0.0, f32::min)
        })
        .collect();
    assert!(spans.iter().any(|span| (span - spans[0]).abs() > 0.03), "{spans:?}");
}

#[test]
fn a_blast_throws_the_rider_off_and_the_horse_tramples() {
    let mut demo = in_the_arena(1);
    let (me, horse) = (demo.me, demo.node::<Horse>());
    let (dummy, stable) = (demo.dummy(0, 0.0, 14.4), demo.graph()[horse].global_position());
    demo.go_to(0.5, 14.4, 0.3);
    demo.go_to(stable.x, stable.z, 1.6);
    demo.press(|intent| &mut intent.interact);
    demo.dummy(0, 2.0, stable.z);
    demo.go_to(0.0, stable.z, 1.0);
    assert!(demo.ragdoll(dummy).state() != RagdollState::Alive && !is_dead(&mut demo, dummy));

    demo.run(90);
    let point = demo.here() - Vec3::z();
    demo.ragdoll(me).kill_with(Blast { point, strength: 4.0, radius: 0.0, lift: 0.0 });
    demo.until("the rider lands", 4.0, |demo| demo.head(me).y < 0.8);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.go_to(-4.0, 18.0, 0.3);
    assert!(!demo.the::<Player>().is_riding() && demo.here().y.abs() < 0.05 && demo.head(me).y > 1.3);
}

#[test]
fn a_crowd_comes_in_many_looks_and_wanders_up_the_stairs() {
    let mut demo = in_the_arena(0);
    demo.press(|intent| &mut intent.add_crowd);
    demo.press(|intent| &mut intent.statistics);
    demo.until("fifty come", 3.0, |demo| demo.text("statistics").contains("Opponents: 50 "));
    let crowd = demo.the::<Arena>().opponents().to_vec();
    let looks: std::collections::BTreeSet<_> = crowd
        .iter()
        .map(|&one| {
            demo.settle(one);
            demo.look(one)
        })
        .collect();
    assert_eq!(looks.len(), 50);

    let places =
        |demo: &Demo| crowd.iter().map(|&one| demo.graph()[one].global_position()).collect::<Vec<_>>();
    let start = places(&demo);
    for _ in 0..60 {
        demo.run(20);
        for feet in places(&demo) {
            assert!((feet - demo.here()).norm() > 0.7, "one walks through the player");
            let floor = game::ray::first_solid(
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
    let moves: Vec<_> = places(&demo).iter().zip(start).map(|(now, start)| now - start).collect();
    assert!(moves.iter().filter(|way| way.norm() > 2.0).count() > 40 && moves.iter().any(|way| way.y > 1.0));

    *demo.the::<Arena>().attack_time = 1.0;
    let me = demo.me;
    demo.until("they fight back", 10.0, |demo| !Fighter::is_up(demo.graph(), me));
}

#[test]
fn ten_minutes_of_random_play_leave_no_error_and_no_litter() {
    const CORPSES: usize = 12;
    let mut demo = in_the_arena(10);
    let (me, mut random) = (demo.me, StdRng::seed_from_u64(1));
    let (arena, budget) = (demo.node::<Arena>(), demo.node::<RagdollBudget>());
    *demo.script::<RagdollBudget>(budget).max_corpses = CORPSES as u32;
    let own = demo.script::<Arena>(arena);
    (*own.count, *own.crowd, *own.most, *own.attack_time) = (10, 3, 14, 7.0);
    let at_first = other_nodes(&mut demo).unwrap();
    let (mut litter, mut seen) = (Vec::new(), std::collections::HashSet::new());

    for half_second in 0..1200 {
        let intent = demo.intent();
        intent.walk = Vector2::new(random.gen_range(-1..=1) as f32, random.gen_range(-1..=3) as f32);
        intent.look = Vector2::new(random.gen_range(-60.0..60.0), random.gen_range(-15.0..15.0));
        for (key, chance) in [
            (&mut intent.slowly, 0.1),
            (&mut intent.aim, 0.2),
            (&mut intent.jump, 0.1),
            (&mut intent.shoot, 0.5),
            (&mut intent.throw, 0.15),
            (&mut intent.interact, 0.5),
            (&mut intent.add_crowd, 0.02),
            (&mut intent.statistics, 0.05),
        ] {
            *key = random.gen_bool(chance);
        }
        demo.run(30);

        let (head, camera) = (demo.head(me), demo.camera());
        assert!(head.y > -0.2 && head.norm() < 60.0, "the player is lost at {head:?}");
        assert!(
            !is_in_a_wall(&demo, camera),
            "after {} s the camera is in a wall at {camera:?}",
            half_second / 2
        );

        let opponents = demo.script::<Arena>(arena).opponents().to_vec();
        assert!(opponents.len() <= 14 + CORPSES, "{} opponents", opponents.len());
        seen.extend(opponents.iter().copied());
        // A bot that strays from the arena hits few, and the budget must fill whatever it does.
        let living = opponents.iter().find(|&&one| Fighter::is_up(demo.graph(), one));
        if let Some(&victim) = living.filter(|_| half_second % 20 == 0) {
            demo.ragdoll(victim).kill();
            demo.script::<Fighter>(victim).die();
        }
        litter.extend(other_nodes(&mut demo));
    }
    *demo.intent() = Intent::default();
    *demo.the::<Arena>().attack_time = 0.0;
    demo.until("all is calm", 60.0, |demo| {
        demo.intent().interact = demo.the::<Player>().is_riding();
        demo.run(10);
        other_nodes(demo).inspect(|&count| litter.push(count)).is_some()
    });
    assert!(seen.len() > 14 + 2 * CORPSES, "only {} opponents came and went", seen.len());
    assert!(litter.iter().all(|&count| count == at_first), "{at_first} became {litter:?}");
    assert_eq!(logged(""), Vec::<String>::new());
}

/// How many nodes are no character's. `None` while something is in the air, or the player rides.
fn other_nodes(demo: &mut Demo) -> Option<usize> {
    let is_passing = |node: &Node| {
        node.has_script::<Puff>() || node.has_script::<Bomb>() || ["Ragdoll", "Corpse"].contains(&node.name())
    };
    if demo.graph().linear_iter().any(is_passing) || demo.the::<Player>().is_riding() {
        return None;
    }
    let characters = demo.the::<Arena>().opponents().to_vec().into_iter().chain([demo.me]);
    let characters = characters.filter(|&one| demo.graph().is_valid_handle(one));
    let sizes: Vec<_> = characters.map(|one| demo.graph().traverse_iter(one).count()).collect();
    assert!(sizes.iter().all(|&size| size < 100), "a character has grown: {sizes:?}");
    Some(demo.node_count() - sizes.iter().sum::<usize>())
}

/// A point inside the level's closed shapes sees their back faces whichever way it looks.
fn is_in_a_wall(demo: &Demo, point: Vec3) -> bool {
    let solid = demo.graph().find_by_name_from_root("Solid").unwrap().1.as_mesh();
    let surface = &solid.surfaces()[0];
    let corners = world_vertices(demo.graph(), solid, surface);
    let data = surface.data();
    let angles = data
        .data_ref()
        .geometry_buffer
        .iter()
        .map(|triangle| {
            let [a, b, c] = triangle.0.map(|corner| (corners[corner as usize] - point).normalize());
            2.0 * a.dot(&b.cross(&c)).atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
        })
        .sum::<f32>();
    angles > std::f32::consts::TAU
}

#[test]
fn the_camera_stays_out_of_a_wall_that_it_is_turned_into() {
    let mut demo = in_the_arena(0);
    assert!(
        is_in_a_wall(&demo, Vec3::new(0.0, -0.1, 15.0)) && is_in_a_wall(&demo, Vec3::new(0.0, 1.0, 38.0))
    );
    demo.go_to(0.0, 9.0, 0.3);
    let mut nearest = f32::MAX;
    for step in 0..360 {
        demo.intent().look = Vector2::new(4.0, if step < 180 { 0.3 } else { -0.6 });
        demo.run(1);
        assert!(!is_in_a_wall(&demo, demo.camera()), "at {:?}", demo.camera());
        nearest = nearest.min((demo.camera() - demo.head(demo.me)).norm());
    }
    assert!(nearest < 2.5, "no wall was in the way");
}
