//! Tests of corpses: piles, impacts, dragging and saved postures.
//!
//! A posture is a corpse's pose as data. A corpse freezes when its fall ends: it keeps its pose and
//! loses its rigid bodies. With `piles_up`, a frozen corpse gets colliders, or shapes, while
//! another falls near it. An idle doll has a default ragdoll, and is held in its idle pose.
//! `Blast::default()` kills with no push.
//!
//! A `Watch` measures a fall, and its `measure_tick` returns true once the corpse is frozen.
//! `assert_whole` checks that no joint came apart or bent far backwards. `world.listen()` adds a
//! node with a `Listener`, which keeps every event.
//!
//! `current_bone_position` is a bone's world position as of now, and `world.position` is the same
//! but trails the animation by a tick. `case_fixture` gives the path of a test model in
//! `tests/fixtures/cases`, which has bodies and parts from different exporters, units and poses.

use super::{add_idle_doll, current_bone_position, only_problem};
use crate::mortals::flat_ground;
use fyrox::scene::collider::Collider;
use tests::{death::*, prelude::*};

/// The number of colliders in the doll's ragdoll. Each count below adds one for the floor.
const LIMB_COUNT: usize = 14;

/// The height from which corpses are dropped on a pile, in metres.
const DROP_HEIGHT: f32 = 1.6;

/// Makes `count` corpses on one spot. Each is dropped from `height` once the last has frozen.
fn pile(world: &mut World, count: u64, height: f32, piles_up: bool) -> Vec<Handle<Node>> {
    let mut corpses = Vec::new();
    for seed in 1..=count {
        let character = add_idle_doll(world, seed);
        // A body that starts in the air starts lying down, so that all land on the same spot.
        // Each is turned 1.1 radians further about Y than the last.
        let rotation = Quat::new(Vec3::y() * seed as f32 * 1.1)
            * Quat::new(Vec3::x() * -1.5 * height.min(1.0));
        world.graph_mut()[character]
            .local_transform_mut()
            .set_rotation(rotation);
        // Shift it so that the point a metre up its body, near the hips, is over the origin.
        world.place(
            character,
            Vec3::y() * height - (rotation * Vec3::y()).xz().insert_row(1, 0.0),
        );
        world.run(3);
        *world.ragdoll(character).piles_up = piles_up;
        world.ragdoll(character).kill_with(Blast::default());
        world.step(TICK);
        Watch::new(world, character)
            .until_frozen(world, TICK)
            .assert_whole();
        assert_above(world, character, flat_ground, "the pile");
        corpses.push(character);
    }

    corpses
}

/// The height of the highest hips among the corpses.
fn highest_hips(world: &World, corpses: &[Handle<Node>]) -> f32 {
    corpses
        .iter()
        .map(|&corpse| current_bone_position(world, corpse, "Hips").y)
        .fold(0.0, f32::max)
}

#[test]
fn ten_corpses_make_a_pile_that_then_has_no_physics() {
    for (height, piles_up, expected_heights) in [
        (DROP_HEIGHT, true, 0.55..1.6),
        (0.0, true, 0.35..1.6),
        (DROP_HEIGHT, false, 0.0..0.3),
    ] {
        let mut world = World::with_floor();
        let corpses = pile(&mut world, 10, height, piles_up);
        world.run(30);
        println!("From {height} m: {}", highest_hips(&world, &corpses));
        assert!(
            expected_heights.contains(&highest_hips(&world, &corpses)),
            "from {height} m: {}",
            highest_hips(&world, &corpses)
        );
        assert_eq!(world.count::<Collider>(), 1);
    }
}

#[test]
fn a_corpse_far_from_a_fall_gets_no_shapes() {
    let mut world = World::with_floor();
    let piles_up = true;
    pile(&mut world, 1, DROP_HEIGHT, piles_up);
    let other = add_idle_doll(&mut world, 5);
    world.place(other, Vec3::x() * 9.0);
    world.run(30);
    world.ragdoll(other).kill();

    for _ in 0..60 {
        world.step(TICK);
        assert_eq!(world.count::<Collider>(), 1 + LIMB_COUNT);
    }
}

#[test]
fn a_pile_comes_down_when_those_under_it_go() {
    for removal in ["remove", "reset", "budget"] {
        let mut world = World::with_floor();
        let mut budget = RagdollBudget::default();
        let root = world.listen();
        *budget.old_corpse = OldCorpse::Disable;
        world.add(root, budget);
        let piles_up = true;
        let mut corpses = pile(&mut world, 6, DROP_HEIGHT, piles_up);
        // After this, the last of the six is the top of the pile.
        corpses.sort_by(|&a, &b| highest_hips(&world, &[a]).total_cmp(&highest_hips(&world, &[b])));
        assert!(highest_hips(&world, &corpses[5..]) > 0.35);
        match removal {
            "remove" => {
                for &corpse in &corpses[..5] {
                    world.graph_mut().remove_node(corpse);
                }
            }
            "reset" => {
                for &corpse in &corpses[..5] {
                    world.ragdoll(corpse).reset();
                }
            }
            _ => {
                let budget = world.script::<RagdollBudget>(root);
                *budget.max_corpses = 1;
                *budget.keep = vec![corpses[5]];
                // A newer corpse takes the one place, so the budget disables all but the kept one.
                let other = add_idle_doll(&mut world, 9);
                world.place(other, Vec3::x() * 20.0);
                world.ragdoll(other).kill();
            }
        }
        world.run(5);
        world.run_until_frozen(corpses[5]);
        assert!(highest_hips(&world, &corpses[5..]) < 0.25, "{removal}");
    }
}

#[test]
fn a_save_in_the_middle_of_a_landing_keeps_no_shapes() {
    let mut world = World::with_floor();
    let piles_up = true;
    pile(&mut world, 1, DROP_HEIGHT, piles_up);
    let other = add_idle_doll(&mut world, 5);
    world.ragdoll(other).kill_with(Blast::default());
    world.run(20);
    assert_eq!(world.count::<Collider>(), 1 + 2 * LIMB_COUNT);
    world.save_and_load();
    world.run_until_frozen(other);
    world.run(30);
    assert_eq!(world.count::<Collider>(), 1);
}

#[test]
fn an_impact_is_announced_with_its_point_and_speed() {
    let mut world = World::with_floor();
    let listener = world.listen();
    let character = add_idle_doll(&mut world, 1);
    world.place(character, Vec3::y() * 2.0);
    world.run(3);
    *world.ragdoll(character).muscle = 0.0;
    world.ragdoll(character).kill_with(Blast::default());
    world.run(30);
    assert!(world.script::<Listener>(listener).impacts.is_empty());
    world.run_until_frozen(character);
    let impacts = world.script::<Listener>(listener).impacts.clone();
    assert!((5..60).contains(&impacts.len()), "{}", impacts.len());
    let first = impacts[0];
    // A drop of 2 m lands at about 6.3 m/s.
    assert!(
        matches!(first.role, Some(Role::LeftFoot | Role::RightFoot))
            && (5.0..7.5).contains(&first.speed),
        "{first:?}"
    );

    for impact in impacts {
        assert!(
            impact.character == character && impact.point.y.abs() < 0.1 && impact.normal.y > 0.99,
            "{impact:?}"
        );
        // "Block" is the name of the floor's rigid body.
        assert_eq!(
            world.graph()[world.graph()[impact.collider].parent()].name(),
            "Block"
        );
    }
}

#[test]
fn a_corpse_is_dragged_by_a_limb_at_any_rate() {
    for (bone, rate) in [("LeftHand", 60), ("RightFoot", 30), ("Head", 144)] {
        let mut world = World::with_floor();
        let dt = 1.0 / rate as f32;
        let character = add_idle_doll(&mut world, 1);
        world.ragdoll(character).kill();
        world.run_until_frozen(character);

        let held = world.bone(character, bone);
        let start = current_bone_position(&world, character, bone);
        world.ragdoll(character).drag(held, start);
        world.step(dt);
        let mut watch = Watch::new(&world, character);
        // Drag for four seconds at 1.5 m/s, lifting the limb to 0.7 m, and then hold still for one.
        let mut target = start;
        for _ in 0..4 * rate {
            target = Vec3::new(target.x + 1.5 * dt, (target.y + dt).min(0.7), target.z);
            world.ragdoll(character).drag(held, target);
            world.step(dt);
            assert!(!watch.measure_tick(&world, dt));
        }
        for _ in 0..rate {
            world.step(dt);
        }

        let gap = (current_bone_position(&world, character, bone) - target).norm();
        let hips = current_bone_position(&world, character, "Hips");
        assert!(
            gap < 0.25 && (0.2..1.4).contains(&(target.x - hips.x)),
            "{bone}: {gap} {hips:?} {target:?}"
        );
        // No joint came 50 mm apart, and no knee or elbow bent 15 degrees backwards.
        assert!(
            watch.figures.gap < 50.0 && watch.figures.past_straight < 15.0,
            "{bone}: {:?}",
            watch.figures
        );
        world.ragdoll(character).let_go();
        world.run_until_frozen(character);
        assert!(current_bone_position(&world, character, bone).y < 0.35);
    }
}

/// The character's posture, written to JSON and read back. The text must be short.
fn through_json(world: &World, character: Handle<Node>) -> Posture {
    let text = serde_json::to_string(&world.controller(character).posture(world.graph()).unwrap())
        .unwrap();
    assert!(text.len() < 1200, "{}", text.len());
    serde_json::from_str(&text).unwrap()
}

/// The bones by which two postures are compared.
const LANDMARKS: [&str; 6] = [
    "Hips",
    "Head",
    "LeftHand",
    "RightHand",
    "LeftFoot",
    "RightToes",
];

#[test]
fn a_posture_lays_a_twin_down_in_the_same_place_and_it_can_be_reset() {
    let mut world = World::with_floor();
    let listener = world.listen();
    let first = add_idle_doll(&mut world, 1);
    let twin = add_idle_doll(&mut world, 2);
    world.place(twin, Vec3::x() * 30.0);
    // `pose_and_queue_blast` picks a pose and queues a blast, both from the seed.
    let seed = 4;
    let blast_speeds = 4.0..=5.0;
    pose_and_queue_blast(&mut world, first, seed, blast_speeds);
    // The clip starts 0.2 seconds in.
    world.play_clip_from(first, "run", 0.2);
    world.run_until_frozen(first);

    let posture = through_json(&world, first);
    let standing = world.bone_positions(twin);
    world.ragdoll(twin).set_posture(posture);
    world.run(30);

    for bone in LANDMARKS {
        assert!(
            (world.position(twin, bone) - world.position(first, bone)).norm() < 0.002,
            "{bone}"
        );
    }

    let events = world
        .script::<Listener>(listener)
        .ragdoll
        .iter()
        .filter(|event| event.character == twin);
    assert_eq!(
        events.map(|event| event.change).collect::<Vec<_>>(),
        [RagdollChange::Fell, RagdollChange::Froze]
    );
    world.ragdoll(twin).reset();
    world.run(2);
    assert_points_within_mm(&world.bone_positions(twin), &standing, 0.1, "reset");
}

#[test]
fn a_saved_posture_settles_on_another_build() {
    let mut world = World::with_floor();
    // A build is a body's proportions: one saved posture is given to two different bodies.
    let text = std::fs::read_to_string("posture-1.json").unwrap();
    let [doll, other] = [DOLL.into(), case_fixture("body.fbx")].map(|model| {
        let character = world.add_ragdoll_character(model, Seed(1));
        let mut posture: Posture = serde_json::from_str(&text).unwrap();
        // The handle's index differs for the two, and so lays them apart along X.
        posture.centre[0] += character.index() as f32;
        world.ragdoll(character).set_posture(posture);
        world.run(2);
        world.run_until_frozen(character);
        assert_above(&world, character, flat_ground, "the posture");
        // These are the landmarks without the toes.
        LANDMARKS[..5]
            .iter()
            .map(|bone| {
                current_bone_position(&world, character, bone)
                    - current_bone_position(&world, character, "Hips")
            })
            .collect::<Vec<_>>()
    });

    assert!(doll.iter().all(|bone| bone.y.abs() < 0.3), "{doll:?}");
    assert!(
        doll.iter().zip(&other).all(|(a, b)| (a - b).norm() < 0.3),
        "{doll:?} {other:?}"
    );
}

#[test]
fn what_cannot_work_is_a_problem_and_changes_nothing() {
    for expected in [
        "none of its limbs",
        "point to drag it to",
        "centre is not a number",
        "Use one from a like skeleton",
    ] {
        let mut world = World::with_floor();
        let character = add_idle_doll(&mut world, 1);
        let wings = world.add_ragdoll_character(case_fixture("wings.glb"), Seed(1));
        world.ragdoll(character).kill();
        world.run_until_frozen(character);

        let before = world.bone_positions(character);
        let head = world.bone(character, "Head");
        let mut broken = through_json(&world, character);
        let unlike = through_json(&world, wings);
        broken.centre[1] = f32::NAN;
        let ragdoll = world.ragdoll(character);
        match expected {
            "none of its limbs" => ragdoll.drag(wings, Vec3::zeros()),
            "point to drag it to" => ragdoll.drag(head, Vec3::x() * f32::INFINITY),
            "centre is not a number" => ragdoll.set_posture(broken),
            _ => ragdoll.set_posture(unlike),
        }
        assert!(
            only_problem(&mut world, character).contains(expected),
            "{expected}"
        );
        assert_eq!(world.bone_positions(character), before);
    }
}
