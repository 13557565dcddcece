//! Deaths with muscle. `DEATHS` and `FIRST_SEED` choose the seeds, as for the tests of stability.

use super::{idler, joint, only_problem};
use fyrox::scene::rigidbody::{RigidBody, RigidBodyMassPropertiesType};
use std::{f32::consts::TAU, path::Path};
use tests::prelude::*;

#[derive(Debug, Default)]
struct Tally {
    planks: usize,
    backs: usize,
    fronts: usize,
    sides: usize,
    /// The seeds of those that sit or kneel.
    upright: Vec<u64>,
    seconds: f32,
}

fn number(name: &str, unset: u64) -> u64 {
    std::env::var(name).map_or(unset, |number| number.parse().unwrap())
}

/// A third each: a plain kill, a blast from any side, and a shot at any limb.
fn fell(world: &mut World, character: Handle<Node>, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let way = Quat::new(Vec3::y() * random.gen_range(0.0..TAU)) * Vec3::z();
    let bone = [
        "Head",
        "Chest",
        "Chest",
        "Spine",
        "Hips",
        "LeftUpperArm",
        "RightThigh",
    ]
    .choose(&mut random)
    .unwrap();
    let shot = world.shot(character, bone, way * random.gen_range(10.0..160.0));
    let point = way * -1.3 + Vec3::y() * random.gen_range(0.4..1.4);
    match seed % 3 {
        0 => world.ragdoll(character).kill(),
        1 => world.ragdoll(character).kill_with(Blast {
            point,
            strength: random.gen_range(3.0..6.0),
            radius: 5.4,
            lift: 0.36,
        }),
        _ => world.ragdoll(character).shoot(shot),
    }
}

fn tally(model: &Path, muscle: f32, count: u64) -> Tally {
    let (mut world, mut tally) = (World::with_floor(), Tally::default());
    let character = world.lifelike(model, 1);
    let mut locomotion = Locomotion::default();
    *locomotion.height = 1.75;
    world.add(character, locomotion);
    let first = number("FIRST_SEED", 9_000_000);
    for seed in first..first + count {
        let speed = [0.0, 0.0, 1.2, 3.5][(seed / 3 % 4) as usize];
        world
            .script::<Locomotion>(character)
            .set_velocity(Some(Vec3::zeros()));
        world.ragdoll(character).reset();
        world.run(3);
        let at = |world: &World, bone| joint(world, character, bone);
        let feet = |world: &World| (at(world, "LeftFoot") + at(world, "RightFoot")) / 2.0;
        let (length, hips) = (
            (at(&world, "Head") - feet(&world)).norm(),
            at(&world, "Hips").y,
        );
        world
            .script::<Locomotion>(character)
            .set_velocity(Some(Vec3::z() * speed));
        world.run(20 + seed as usize % 23);
        (
            *world.ragdoll(character).seed,
            *world.ragdoll(character).muscle,
        ) = (seed + 1, muscle);
        fell(&mut world, character, seed);
        tally.seconds += world.run_until_frozen(character) / count as f32;

        let trunk =
            (at(&world, "LeftUpperArm") + at(&world, "RightUpperArm")) / 2.0 - at(&world, "Hips");
        let left = at(&world, "LeftUpperArm") - at(&world, "RightUpperArm")
            + at(&world, "LeftThigh")
            - at(&world, "RightThigh");
        let front = left.cross(&trunk).normalize().y;
        let kneels = ["LeftThigh", "RightThigh"]
            .iter()
            .all(|thigh| at(&world, thigh).y > 0.36 * hips.max(0.8));
        tally.planks += usize::from((at(&world, "Head") - feet(&world)).norm() > 0.9 * length);
        if trunk.normalize().y > 0.6 || kneels {
            tally.upright.push(seed);
        } else if front.abs() < std::f32::consts::FRAC_1_SQRT_2 {
            tally.sides += 1;
        } else {
            *if front > 0.0 {
                &mut tally.backs
            } else {
                &mut tally.fronts
            } += 1;
        }
    }
    assert_eq!(world.controller(character).problems(), []);
    println!(
        "{}, muscle {muscle}, of {count}: {tally:.1?}",
        model.file_name().unwrap().display()
    );
    tally
}

#[track_caller]
fn assert_varied(model: &Path) {
    let count = number("DEATHS", 200) as usize;
    let tally = tally(model, 1.0, count as u64);
    assert!(
        100 * tally.planks <= 35 * count && 200 * tally.upright.len() <= count,
        "{tally:?}"
    );
    assert!(
        [tally.backs, tally.fronts, tally.sides]
            .iter()
            .all(|own| 100 * own >= 15 * count),
        "{tally:?}"
    );
}

#[test]
fn corpses_of_the_doll_lie_in_many_ways() {
    assert_varied(DOLL.as_ref());
    // The measure does tell them from limp ones.
    assert!(tally(DOLL.as_ref(), 0.0, 40).planks > 14);
}

#[cfg(has_rigs)]
#[test]
fn corpses_of_a_mannequin_lie_in_many_ways() {
    assert_varied(&tests::wardrobe::rig(
        "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
    ));
}

#[cfg(has_rigs)]
#[test]
fn corpses_of_another_mannequin_lie_in_many_ways() {
    assert_varied(&tests::wardrobe::rig(
        "gdquest-mannequin/mannequiny-0.3.0.glb",
    ));
}

/// The whole body's momentum, and its energy in joules.
fn motion(world: &World) -> (Vec3, f32) {
    let graph = world.graph();
    let bodies = graph
        .linear_iter()
        .filter(|node| node.name() == "Limb body")
        .filter_map(|node| node.cast::<RigidBody>());
    bodies.fold((Vec3::zeros(), 0.0), |(momentum, energy), body| {
        let RigidBodyMassPropertiesType::Additional {
            principal_inertia, ..
        } = body.mass_properties_type()
        else {
            panic!()
        };
        let [velocity, spin] =
            [body.lin_vel(), body.ang_vel()].map(|own| own / body.gravity_scale().sqrt());
        let height = math::position(&math::world_transform(graph, body.parent())).y
            * graph.physics.gravity.norm();
        let own = body.mass() * (height + velocity.norm_squared() / 2.0)
            + principal_inertia.x * spin.norm_squared() / 2.0;
        (momentum + velocity * body.mass(), energy + own)
    })
}

#[test]
fn muscle_does_not_move_a_weightless_body_as_a_whole() {
    for seed in 1..6 {
        let mut world = World::default();
        *world.graph_mut().physics.gravity = Vec3::zeros();
        let character = idler(&mut world, seed);
        let foot = joint(&world, character, "LeftFoot");
        world.ragdoll(character).kill_with(Blast::default());
        world.step(TICK);
        let first = motion(&world).0;
        for _ in 0..60 {
            world.step(TICK);
            assert!(
                (motion(&world).0 - first).norm() < 0.5,
                "{:?}",
                motion(&world)
            );
        }
        assert!(
            (joint(&world, character, "LeftFoot") - foot).norm() > 0.1,
            "it had no muscle"
        );
    }
}

#[test]
fn no_fall_gains_energy() {
    let (mut world, mut worst) = (World::with_floor(), [0.0f32; 2]);
    let first = number("FIRST_SEED", 9_000_000);
    for seed in first..first + 30 {
        let character = idler(&mut world, seed + 1);
        fell(&mut world, character, seed);
        world.step(TICK);
        let (start, mut least) = (motion(&world).1, f32::MAX);
        for tick in 1.. {
            world.step(TICK);
            if world.controller(character).state() == RagdollState::Frozen {
                break;
            }
            let energy = motion(&world).1;
            least = if tick > 120 { least.min(energy) } else { least };
            worst = [
                worst[0].max(energy / start - 1.0),
                worst[1].max((energy - least) / start),
            ];
        }
        world.graph_mut().remove_node(character);
    }
    println!("Gained over the start, and once limp: {worst:?}");
    // Muscle does a little work, to move the limbs.
    assert!(worst[0] < 0.08 && worst[1] < 0.02, "{worst:?}");
}

/// The middle one of what `measure` gives over seven seeds, half a second after `fell`.
fn median(
    muscle: f32,
    fell: impl Fn(&mut World, Handle<Node>),
    measure: impl Fn(&World, Handle<Node>) -> f32,
) -> f32 {
    let one = |seed| {
        let mut world = World::with_floor();
        let character = idler(&mut world, seed);
        *world.ragdoll(character).muscle = muscle;
        fell(&mut world, character);
        world.run(30);
        measure(&world, character)
    };
    math::percentile(&mut (1..8).map(one).collect::<Vec<_>>(), 0.5).unwrap()
}

#[test]
fn a_hand_goes_to_the_wound_unless_its_arm_is_weak() {
    let gap = |muscle, strength| {
        let shoot = |world: &mut World, character| {
            let shot = world.shot(character, "LeftUpperArm", Vec3::z() * -15.0);
            world
                .ragdoll(character)
                .strengths
                .push(LimbStrength::new("RightUpperArm", strength));
            world.ragdoll(character).shoot(shot);
        };
        median(muscle, shoot, |world, own| {
            (joint(world, own, "RightHand") - world.shot(own, "LeftUpperArm", -Vec3::z()).point)
                .norm()
        })
    };
    let gaps = [gap(1.0, 1.0), gap(1.0, 0.0), gap(0.0, 1.0)];
    assert!(
        gaps[0] < 0.25 && gaps[1] > 0.35 && gaps[2] > 0.35,
        "{gaps:?}"
    );
}

#[test]
fn one_that_is_knocked_down_puts_its_hands_out_and_can_get_up() {
    let knock = |world: &mut World, character| {
        let shot = world.shot(character, "Chest", Vec3::z() * 90.0);
        world.ragdoll(character).knock_down(shot);
    };
    let ahead = |world: &World, own| {
        let [left, right, hips] =
            ["LeftUpperArm", "RightUpperArm", "Hips"].map(|bone| joint(world, own, bone));
        let front = (left - right)
            .cross(&(left + right - hips * 2.0))
            .normalize();
        (joint(world, own, "LeftHand") - left)
            .dot(&front)
            .min((joint(world, own, "RightHand") - right).dot(&front))
    };
    let [braced, limp] = [1.0, 0.0].map(|muscle| median(muscle, knock, ahead));
    assert!(braced > 0.2 && limp < braced - 0.1, "{braced} {limp}");

    let mut world = World::with_floor();
    let character = idler(&mut world, 1);
    knock(&mut world, character);
    world.run(50);
    world.ragdoll(character).get_up();
    world.run(50);
    assert!(
        world.controller(character).state() == RagdollState::Alive
            && joint(&world, character, "Head").y > 1.3
    );
}

/// How far the bones get from those of a twin that plays the clip, while the muscle is full.
fn follow(world: &mut World, model: &Path, clip: &str) -> f32 {
    let [dying, acting] = [1, 2].map(|seed| world.lifelike(model, seed));
    for character in [dying, acting] {
        world.add(character, ClipPlayer::default());
        world.run(2);
        world
            .script::<ClipPlayer>(character)
            .start(Play::held(clip).fade(0.0).speed(1e-3));
    }
    world.run(4);
    let length = world.script::<ClipPlayer>(acting).length(clip).unwrap();
    world.script::<ClipPlayer>(acting).set_speed(clip, 1.0);
    let ragdoll = world.ragdoll(dying);
    (*ragdoll.death_clip, *ragdoll.muscle_time) = (clip.into(), 0.3);
    ragdoll.kill();
    let mut worst = 0.0f32;
    for _ in 0..((length - 0.3) / TICK) as usize {
        world.step(TICK);
        let gaps = ["Hips", "Head", "RightForearm", "LeftShin"]
            .map(|bone| (world.position(dying, bone) - world.position(acting, bone)).norm());
        worst = gaps.into_iter().fold(worst, f32::max);
    }
    world.run_until_frozen(dying);
    assert!(joint(world, dying, "Head").y < 0.45 && world.controller(dying).problems().is_empty());
    worst
}

#[test]
fn a_death_clip_is_followed_until_physics_takes_over() {
    // It stays on its feet, as no limp body would.
    let gap = follow(&mut World::with_floor(), DOLL.as_ref(), "walk");
    assert!(gap < 0.2, "{gap}");
}

#[cfg(has_rigs)]
#[test]
fn a_pack_s_own_death_clip_is_followed() {
    let model =
        tests::wardrobe::rig("quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf");
    let gap = follow(&mut World::with_floor(), &model, "Death01");
    assert!(gap < 0.35, "{gap}");
}

#[test]
fn a_death_clip_that_cannot_be_followed_is_a_problem_and_it_falls_all_the_same() {
    for (clip, muscle, says) in [
        ("swoon", 1.0, "there is no clip \"swoon\""),
        ("loot", 0.0, "no Muscle"),
    ] {
        let mut world = World::with_floor();
        let character = idler(&mut world, 1);
        let ragdoll = world.ragdoll(character);
        (*ragdoll.death_clip, *ragdoll.muscle) = (clip.into(), muscle);
        assert!(only_problem(&mut world, character).contains(says));
        world.ragdoll(character).kill();
        world.run(2);
        assert_eq!(world.controller(character).state(), RagdollState::Falling);
    }
}
