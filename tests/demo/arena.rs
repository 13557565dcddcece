//! Tests of the demo outside the dressing room.
//!
//! The dressing room's spot is the scene's origin, and the arena begins about 14 m along +Z.
//! `go_to(x, z, within)` walks the player to within that many metres of a point, and
//! `place_still_opponent(index, x, z)` stands an opponent at one, as a dummy. `in_the_arena(n)`
//! starts in the arena with n opponents.
//!
//! `run` takes ticks, 60 to a second, and `until` a time limit in seconds. `settle` waits until a
//! character's outfit is on. A look is a body and its outfit, as text such as `doll; hair=bob`. A
//! standing character's head is over 1.2 m high, and a fallen one's is under 0.9 m.

use crate::player::{Demo, unexpected_log_lines};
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
    drop_files_dress_and_walk_out(&mut demo);

    let shot = demo.place_still_opponent(0, -5.0, 18.0);
    let near = demo.place_still_opponent(1, 6.0, 21.0);
    let far = demo.place_still_opponent(2, 9.3, 21.0);
    the_limb_that_is_shot_leads_the_fall(&mut demo, shot);
    a_blast_kills_the_near_and_knocks_down_the_far(&mut demo, near, far);

    demo.until("the corpse lies still", 10.0, |demo| {
        demo.ragdoll(shot).state() == RagdollState::Frozen
    });
    let corpse_position = demo.position(shot, "Hips");
    a_looted_corpse_keeps_its_pose_and_hair(&mut demo, shot, corpse_position);
    let look = demo.look(me);
    drag_a_corpse_and_let_go(&mut demo, shot, corpse_position);

    ride_and_dismount(&mut demo);
    get_knocked_down_by_a_bomb_and_get_up(&mut demo);
    die_and_respawn_in_the_same_look(&mut demo, &look);
    a_new_round_clears_the_arena(&mut demo, shot);
    assert_eq!(unexpected_log_lines(), Vec::<String>::new());
}

fn drop_files_dress_and_walk_out(demo: &mut Demo) {
    let me = demo.me;
    let good = demo.copy_file("data/characters/critter/critter.glb", "hero.glb");
    let bad = demo.path("broken.glb");
    std::fs::write(&bad, "no model").unwrap();
    assert_eq!(demo.drop_file(good), "You are hero now.");
    let hero = demo.look(me);
    assert!(hero.starts_with("hero; cloth=hoodie"), "{hero}");
    assert!(demo.drop_file(bad).starts_with("broken.glb: ") && demo.look(me) == hero);

    for button in ["choose burly", "page Cloth", "choose robe"] {
        demo.click(button);
    }
    assert!(demo.look(me).starts_with("burly") && demo.is_widget_visible("panel"));
    demo.go_to(0.0, 15.0, 0.3);
    assert!(!demo.is_widget_visible("panel"));
}

fn the_limb_that_is_shot_leads_the_fall(demo: &mut Demo, shot: Handle<Node>) {
    let me = demo.me;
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

    let head_before = demo.position(shot, "Head");
    let foot_before = demo.position(shot, "LeftFoot");
    demo.press(|intent| &mut intent.shoot);
    demo.run(8);
    let head_moved = (demo.position(shot, "Head") - head_before).norm();
    let foot_moved = (demo.position(shot, "LeftFoot") - foot_before).norm();
    assert!(
        demo.is_dead(shot) && head_moved > 0.1 && head_moved > 2.0 * foot_moved,
        "{head_moved} {foot_moved}"
    );
    demo.intent().aim = false;
}

fn a_blast_kills_the_near_and_knocks_down_the_far(
    demo: &mut Demo,
    near: Handle<Node>,
    far: Handle<Node>,
) {
    let me = demo.me;
    // A bomb kills within 2.3 m, and knocks down within 4.5 m. This is 0.7 m from one dummy, and
    // 3.8 m from the other.
    bomb(demo, Vec3::new(5.5, 0.0, 20.5));
    assert_eq!(
        [near, far, me].map(|fighter| demo.ragdoll(fighter).state() == RagdollState::Alive),
        [false, false, true]
    );
    assert_eq!(
        [near, far].map(|fighter| demo.is_dead(fighter)),
        [true, false]
    );
    demo.until("the far one falls", 3.0, |demo| demo.head(far).y < 0.9);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), far));
    assert!(demo.head(far).y > 1.2 && demo.ragdoll(near).state() != RagdollState::Alive);
}

fn a_looted_corpse_keeps_its_pose_and_hair(
    demo: &mut Demo,
    shot: Handle<Node>,
    corpse_position: Vec3,
) {
    let me = demo.me;
    let pose = demo.bone_positions(shot);
    let colour = demo
        .manager(shot)
        .worn(&Slot::Cloth)
        .unwrap()
        .variant
        .clone();
    demo.go_to(corpse_position.x, corpse_position.z, 0.8);
    assert_eq!(
        demo.text("prompt"),
        "[E]  Take: Blazer      [Q]  Next      [F]  Drag"
    );
    demo.press(|intent| &mut intent.next_item);
    // `left` counts the items that the corpse still wears, its hair included.
    for (item, left) in [("Bat wings", 3), ("Jeans", 2), ("Blazer", 1)] {
        assert!(
            demo.text("prompt")
                .starts_with(&format!("[E]  Take: {item}")),
            "{}",
            demo.text("prompt")
        );
        demo.press(|intent| &mut intent.interact);
        demo.settle(me);
        demo.settle(shot);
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
}

fn drag_a_corpse_and_let_go(demo: &mut Demo, shot: Handle<Node>, corpse_position: Vec3) {
    assert_eq!(demo.text("prompt"), "[F]  Drag");
    demo.press(|intent| &mut intent.drag);
    demo.go_to(corpse_position.x + 3.0, corpse_position.z - 3.0, 0.3);
    assert!(
        (demo.position(shot, "Hips") - corpse_position).norm() > 2.0
            && demo.text("prompt") == "[F]  Let go"
    );
    demo.press(|intent| &mut intent.drag);
    demo.until("it lies still again", 10.0, |demo| {
        demo.ragdoll(shot).state() == RagdollState::Frozen
    });
}

fn ride_and_dismount(demo: &mut Demo) {
    let me = demo.me;
    let horse = demo.node::<Horse>();
    let stable = demo.graph()[horse].global_position();
    // The player walks in straight lines, so it goes to the horse by way of the arena's entrance.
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
        demo.player_position().y.abs() < 0.05
            && demo.head(me).y > 1.3
            && !demo.first_script::<Player>().is_riding()
    );
}

fn get_knocked_down_by_a_bomb_and_get_up(demo: &mut Demo) {
    let me = demo.me;
    demo.go_to(-4.0, 15.0, 0.2);
    // At 3.3 m, the player is outside the deadly 2.3 m, and inside the blast's 4.5 m.
    bomb(demo, Vec3::new(-4.0, 0.0, 18.3));
    assert!(!demo.is_dead(me));
    demo.until("the player falls", 3.0, |demo| demo.head(me).y < 0.9);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.go_to(-4.0, 17.0, 0.3);
    assert!(demo.head(me).y > 1.3);
}

fn die_and_respawn_in_the_same_look(demo: &mut Demo, look: &str) {
    let me = demo.me;
    let feet = demo.player_position() + Vec3::z();
    bomb(demo, feet);
    assert!(demo.is_dead(me));
    // This is a little less than the 4 s until a respawn.
    demo.run(200);
    assert!(
        demo.ragdoll(me).state() != RagdollState::Alive && demo.is_widget_visible("prompt box")
    );
    demo.until("the player is back", 2.0, |demo| {
        Fighter::is_up(demo.graph(), me)
    });
    demo.run(30);
    assert!(
        // The scene's respawn point is 16 m along +Z.
        (demo.player_position() - Vec3::z() * 16.0).norm() < 0.1
            && demo.head(me).y > 1.3
            && demo.look(me) == look
    );
    demo.go_to(0.0, 17.0, 0.3);
}

fn a_new_round_clears_the_arena(demo: &mut Demo, shot: Handle<Node>) {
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
}

#[test]
fn a_shot_starts_at_the_muzzle_of_the_gun_in_hand() {
    let mut demo = Demo::in_the_arena(0);
    let player = demo.node::<game::demo::Gun>();
    let weapon = Slot::named("Weapon");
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
        // A shot's streak is a puff: a unit sphere that is stretched along Z, so it starts at -Z.
        let starts: Vec<_> = puffs
            .map(|puff| math::point(&puff.global_transform(), -Vec3::z()))
            .collect();
        assert!(
            // This is the distance from the muzzle to the nearest start.
            max_gap_to_nearest(&[graph[muzzle.unwrap()].global_position()], &starts) < 0.03,
            "{gun}: {starts:?}"
        );
    }
}

#[test]
fn the_player_jumps_climbs_stairs_and_drops_off_a_ledge() {
    let mut demo = Demo::in_the_arena(0);
    demo.press(|intent| &mut intent.jump);
    demo.until("a jump clears a crate", 1.0, |demo| {
        demo.player_position().y > 0.7
    });
    demo.until("it lands", 1.0, |demo| {
        demo.player_position().y.abs() < 0.01
    });
    // These points lead part of the way up the stairs.
    for (x, z) in [(-5.0, 20.0), (-6.0, 27.0), (-10.0, 31.0), (-10.0, 33.8)] {
        demo.go_to(x, z, 0.3);
    }
    let on_the_stairs = demo.player_position();
    demo.run(120);
    assert!(
        on_the_stairs.y > 0.3 && (demo.player_position() - on_the_stairs).norm() < 0.03,
        "it stands still on a slope"
    );
    // These lead on to the ledge, which is 2.4 m high.
    for (x, z) in [(-10.0, 36.0), (-8.0, 38.2), (-3.0, 38.2)] {
        demo.go_to(x, z, 0.3);
    }
    assert!((demo.player_position().y - 2.4).abs() < 0.05);
    demo.go_to(-3.0, 31.0, 0.3);
    assert!(demo.player_position().y.abs() < 0.05);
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
        intent.slowly = slowly;
        intent.aim = aim;
        intent.walk = walk;
        demo.run(40);

        // This lasts one second, so the distance covered is also the speed.
        let start = demo.player_position();
        let mut last_toe = demo.position(me, "LeftToeBase");
        let mut toe_speeds = Vec::new();
        for _ in 0..60 {
            demo.run(1);
            let toe = demo.position(me, "LeftToeBase");
            toe_speeds.push((toe - last_toe).xz().norm() / TICK);
            last_toe = toe;
        }
        let speed = (demo.player_position() - start).norm();
        // The toe is planted in the slowest tenth of the ticks.
        let slide = math::percentile(&mut toe_speeds, 0.1).unwrap();
        assert!(
            speed > 0.9 && slide < 0.1 * speed,
            "{slide} m/s at {speed} m/s, going {walk:?}"
        );
    }

    *demo.intent() = Intent::default();
    demo.run(60);
    // As the wings flap, they reach more or less far behind the chest.
    let mut spans: Vec<f32> = Vec::new();
    for _ in 0..16 {
        demo.run(15);
        let world_to_chest =
            math::inverse(&demo.graph()[demo.bone(me, "Chest")].global_transform());
        let rearmost = demo
            .vertices(me)
            .into_iter()
            .map(|vertex| math::point(&world_to_chest, vertex).z)
            .fold(0.0, f32::min);
        spans.push(rearmost);
    }
    assert!(
        spans.iter().any(|span| (span - spans[0]).abs() > 0.03),
        "{spans:?}"
    );
}

#[test]
fn a_blast_throws_the_rider_off_and_the_horse_tramples() {
    let mut demo = Demo::in_the_arena(1);
    let me = demo.me;
    let horse = demo.node::<Horse>();
    let dummy = demo.place_still_opponent(0, 0.0, 14.4);
    let stable = demo.graph()[horse].global_position();
    demo.go_to(0.5, 14.4, 0.3);
    demo.go_to(stable.x, stable.z, 1.6);
    demo.press(|intent| &mut intent.interact);
    // Move the dummy into the horse's way.
    demo.place_still_opponent(0, 2.0, stable.z);
    demo.go_to(0.0, stable.z, 1.0);
    assert!(demo.ragdoll(dummy).state() != RagdollState::Alive && !demo.is_dead(dummy));

    demo.run(90);
    let point = demo.player_position() - Vec3::z();
    demo.ragdoll(me).kill_with(Blast {
        point,
        strength: 4.0,
        // With no radius, the blast does not fade with distance.
        radius: 0.0,
        lift: 0.0,
    });
    demo.until("the rider lands", 4.0, |demo| demo.head(me).y < 0.8);
    demo.until("and gets up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.go_to(-4.0, 18.0, 0.3);
    assert!(
        !demo.first_script::<Player>().is_riding()
            && demo.player_position().y.abs() < 0.05
            && demo.head(me).y > 1.3
    );
}

#[test]
fn a_crowd_comes_in_many_looks_and_wanders_up_the_stairs() {
    let mut demo = Demo::in_the_arena(0);
    demo.press(|intent| &mut intent.add_crowd);
    demo.press(|intent| &mut intent.statistics);
    // `Demo::start` sets the size of a crowd to 50.
    demo.until("fifty come", 3.0, |demo| {
        demo.text("statistics").contains("Opponents: 50 ")
    });
    let crowd = demo.first_script::<Arena>().opponents().to_vec();
    let mut looks = std::collections::BTreeSet::new();
    for &opponent in &crowd {
        demo.settle(opponent);
        looks.insert(demo.look(opponent));
    }
    assert_eq!(looks.len(), 50);

    let positions = |demo: &Demo| {
        crowd
            .iter()
            .map(|&opponent| demo.graph()[opponent].global_position())
            .collect::<Vec<_>>()
    };
    let start = positions(&demo);
    for _ in 0..60 {
        demo.run(20);
        // The game keeps an opponent 0.73 m from the player, and 0.56 m from another opponent. Each
        // is near itself, so `near` is 1.
        for feet in positions(&demo) {
            assert!(
                (feet - demo.player_position()).norm() > 0.7,
                "one walks through the player"
            );
            let near = positions(&demo)
                .into_iter()
                .filter(|other| (other - feet).norm() < 0.55)
                .count();
            assert_eq!(near, 1, "one walks through another at {feet:?}");
            // Cast a ray 0.8 m down, from 0.5 m above the feet.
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
    let moves: Vec<_> = positions(&demo)
        .iter()
        .zip(start)
        .map(|(now, start)| now - start)
        .collect();
    assert!(
        // Over 40 of the 50 have walked 2 m, and at least one has climbed a metre.
        moves.iter().filter(|offset| offset.norm() > 2.0).count() > 40
            && moves.iter().any(|offset| offset.y > 1.0)
    );

    *demo.first_script::<Arena>().attack_time = 1.0;
    let me = demo.me;
    demo.until("they fight back", 10.0, |demo| {
        !Fighter::is_up(demo.graph(), me)
    });
}
