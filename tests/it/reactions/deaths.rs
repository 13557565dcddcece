//! Tests of deaths with muscle. The environment variables `DEATHS` and `FIRST_SEED` choose how many
//! seeds are tried, and from where.
//!
//! Muscle is how strongly a falling body clutches, buckles or braces before it goes limp, from
//! 0 to 1. A mortal is a character with a ragdoll. An idle doll has a default ragdoll, and is held in
//! its idle pose. `Blast::default()` kills with no push. A tick is 1/60 s.

use super::{add_idle_doll, current_bone_position, only_problem};
use fyrox::scene::rigidbody::{RigidBody, RigidBodyMassPropertiesType};
use std::{f32::consts::TAU, path::Path};
use tests::prelude::*;

/// How a number of corpses came to lie.
#[derive(Debug, Default)]
struct Tally {
    /// Those that lie stretched out, at over 90% of their standing length.
    planks: usize,
    backs: usize,
    fronts: usize,
    sides: usize,
    /// The seeds of those that sit or kneel.
    upright: Vec<u64>,
    /// The mean time that they took to freeze.
    seconds: f32,
}

fn env_number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

/// Kills a character in one of three ways, by its seed: a plain kill, a blast from any side, or a
/// shot at any limb.
fn fell(world: &mut World, character: Handle<Node>, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let direction = Quat::new(Vec3::y() * random.gen_range(0.0..TAU)) * Vec3::z();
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
    let shot = world.shot_at_bone(character, bone, direction * random.gen_range(10.0..160.0));
    let point = direction * -1.3 + Vec3::y() * random.gen_range(0.4..1.4);
    match seed % 3 {
        0 => world.ragdoll(character).kill(),
        // `strength` is in m/s, and `lift` pushes as if the blast were that many metres lower.
        1 => world.ragdoll(character).kill_with(Blast {
            point,
            strength: random.gen_range(3.0..6.0),
            radius: 5.4,
            lift: 0.36,
        }),
        _ => world.ragdoll(character).shoot(shot),
    }
}

/// The distance from the head to the point between the feet, in metres.
fn head_to_feet(world: &World, character: Handle<Node>) -> f32 {
    let feet = (current_bone_position(world, character, "LeftFoot")
        + current_bone_position(world, character, "RightFoot"))
        / 2.0;
    (current_bone_position(world, character, "Head") - feet).norm()
}

/// Kills one character `count` times, standing, walking and running, and counts how it lies.
fn tally(model: &Path, muscle: f32, count: u64) -> Tally {
    let mut world = World::with_floor();
    let mut tally = Tally::default();
    let character = world.add_ragdoll_character(model, Seed(1));
    let mut locomotion = Locomotion::default();
    *locomotion.height = 1.75;
    world.add(character, locomotion);
    let first = env_number("FIRST_SEED", 9_000_000);

    for seed in first..first + count {
        // `fell` picks the kind of death by `seed % 3`, so dividing by 3 tries each kind at each
        // speed.
        let speed = [0.0, 0.0, 1.2, 3.5][(seed / 3 % 4) as usize];
        world
            .script::<Locomotion>(character)
            .set_velocity(Some(Vec3::zeros()));
        world.ragdoll(character).reset();
        world.run(3);
        let standing_length = head_to_feet(&world, character);
        let standing_hip_height = current_bone_position(&world, character, "Hips").y;
        world
            .script::<Locomotion>(character)
            .set_velocity(Some(Vec3::z() * speed));
        // Let the gait start, and die at a different point of the stride for each seed.
        world.run(20 + seed as usize % 23);
        *world.ragdoll(character).seed = seed + 1;
        *world.ragdoll(character).muscle = muscle;
        fell(&mut world, character, seed);
        tally.seconds += world.run_until_frozen(character) / count as f32;

        let position = |bone: &str| current_bone_position(&world, character, bone);
        let trunk = (position("LeftUpperArm") + position("RightUpperArm")) / 2.0 - position("Hips");
        let left = position("LeftUpperArm") - position("RightUpperArm") + position("LeftThigh")
            - position("RightThigh");
        // This is 1 when the chest faces the sky, and -1 when it faces the floor.
        let chest_up = left.cross(&trunk).normalize().y;
        // It kneels if both hip joints are still over about a third of their standing height.
        let kneels = ["LeftThigh", "RightThigh"]
            .into_iter()
            .all(|thigh| position(thigh).y > 0.36 * standing_hip_height.max(0.8));

        if head_to_feet(&world, character) > 0.9 * standing_length {
            tally.planks += 1;
        }
        if trunk.normalize().y > 0.6 || kneels {
            tally.upright.push(seed);
        } else if chest_up.abs() < std::f32::consts::FRAC_1_SQRT_2 {
            tally.sides += 1;
        } else if chest_up > 0.0 {
            tally.backs += 1;
        } else {
            tally.fronts += 1;
        }
    }

    assert_eq!(world.controller(character).problems(), []);
    println!(
        "{}, muscle {muscle}, of {count}: {tally:.1?}",
        model.file_name().unwrap().display()
    );
    tally
}

/// At most 35% of corpses may lie stretched out, and 0.5% stay upright. At least 15% each must lie
/// on the back, on the front and on a side.
#[track_caller]
fn assert_varied(model: &Path) {
    let count = env_number("DEATHS", 200) as usize;
    let full_muscle = 1.0;
    let tally = tally(model, full_muscle, count as u64);
    assert!(
        100 * tally.planks <= 35 * count && 200 * tally.upright.len() <= count,
        "{tally:?}"
    );
    assert!(
        [tally.backs, tally.fronts, tally.sides]
            .iter()
            .all(|corpses| 100 * corpses >= 15 * count),
        "{tally:?}"
    );
}

#[test]
fn corpses_of_the_doll_lie_in_many_ways() {
    assert_varied(DOLL.as_ref());
    // As a control, corpses with no muscle do lie stretched out too often: 14 of 40 is the 35%.
    let no_muscle = 0.0;
    assert!(tally(DOLL.as_ref(), no_muscle, 40).planks > 14);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn corpses_of_a_mannequin_lie_in_many_ways() {
    assert_varied(&tests::wardrobe::third_party_rig(
        "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
    ));
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn corpses_of_another_mannequin_lie_in_many_ways() {
    assert_varied(&tests::wardrobe::third_party_rig(
        "gdquest-mannequin/mannequiny-0.3.0.glb",
    ));
}

/// Sums over all limbs in the scene.
#[derive(Debug)]
struct Motion {
    momentum: Vec3,
    /// Potential and kinetic energy, in joules.
    energy: f32,
}

fn motion(world: &World) -> Motion {
    let graph = world.graph();
    let bodies = graph
        .linear_iter()
        .filter(|node| node.name() == "Limb body")
        .filter_map(|node| node.cast::<RigidBody>());
    let mut total = Motion {
        momentum: Vec3::zeros(),
        energy: 0.0,
    };

    for body in bodies {
        let RigidBodyMassPropertiesType::Additional {
            principal_inertia, ..
        } = body.mass_properties_type()
        else {
            panic!()
        };
        // A body with scaled gravity falls on a scaled clock. This takes its speeds to real time.
        let time_scale = body.gravity_scale().sqrt();
        let velocity = body.lin_vel() / time_scale;
        let spin = body.ang_vel() / time_scale;
        let height = math::position(&math::world_transform(graph, body.parent())).y;
        let potential = height * graph.physics.gravity.norm();

        total.momentum += velocity * body.mass();
        total.energy += body.mass() * (potential + velocity.norm_squared() / 2.0)
            + principal_inertia.x * spin.norm_squared() / 2.0;
    }

    total
}

#[test]
fn muscle_does_not_move_a_weightless_body_as_a_whole() {
    for seed in 1..6 {
        let mut world = World::default();
        *world.graph_mut().physics.gravity = Vec3::zeros();
        let character = add_idle_doll(&mut world, seed);
        let foot = current_bone_position(&world, character, "LeftFoot");
        world.ragdoll(character).kill_with(Blast::default());
        world.step(TICK);
        let first = motion(&world).momentum;
        for _ in 0..60 {
            world.step(TICK);
            assert!(
                (motion(&world).momentum - first).norm() < 0.5,
                "{:?}",
                motion(&world)
            );
        }
        assert!(
            (current_bone_position(&world, character, "LeftFoot") - foot).norm() > 0.1,
            "it had no muscle"
        );
    }
}

#[test]
fn no_fall_gains_energy() {
    let mut world = World::with_floor();
    // Both gains are fractions of the energy at the start of a fall.
    let mut gain_over_start = 0.0f32;
    let mut gain_once_limp = 0.0f32;
    let first = env_number("FIRST_SEED", 9_000_000);

    for seed in first..first + 30 {
        let character = add_idle_doll(&mut world, seed + 1);
        fell(&mut world, character, seed);
        world.step(TICK);
        let start = motion(&world).energy;
        let mut min_limp_energy = f32::MAX;
        for tick in 1.. {
            world.step(TICK);
            if world.controller(character).state() == RagdollState::Frozen {
                break;
            }
            let energy = motion(&world).energy;
            // After two seconds the body counts as limp.
            if tick > 120 {
                min_limp_energy = min_limp_energy.min(energy);
            }
            gain_over_start = gain_over_start.max(energy / start - 1.0);
            gain_once_limp = gain_once_limp.max((energy - min_limp_energy) / start);
        }
        world.graph_mut().remove_node(character);
    }

    let worst = [gain_over_start, gain_once_limp];
    println!("Gained over the start, and once limp: {worst:?}");
    // Muscle does a little work, to move the limbs.
    assert!(gain_over_start < 0.08 && gain_once_limp < 0.02, "{worst:?}");
}

/// The median of what `measure` gives over seven seeds, half a second after `fell`.
fn median(
    muscle: f32,
    fell: impl Fn(&mut World, Handle<Node>),
    measure: impl Fn(&World, Handle<Node>) -> f32,
) -> f32 {
    let mut measures = Vec::new();
    for seed in 1..8 {
        let mut world = World::with_floor();
        let character = add_idle_doll(&mut world, seed);
        *world.ragdoll(character).muscle = muscle;
        fell(&mut world, character);
        world.run(30);
        measures.push(measure(&world, character));
    }

    math::percentile(&mut measures, 0.5).unwrap()
}

#[test]
fn a_hand_goes_to_the_wound_unless_its_arm_is_weak() {
    let gap = |muscle, strength| {
        let shoot = |world: &mut World, character| {
            let shot = world.shot_at_bone(character, "LeftUpperArm", Vec3::z() * -15.0);
            world
                .ragdoll(character)
                .strengths
                .push(LimbStrength::new("RightUpperArm", strength));
            world.ragdoll(character).shoot(shot);
        };
        median(muscle, shoot, |world, character| {
            (current_bone_position(world, character, "RightHand")
                - world
                    .shot_at_bone(character, "LeftUpperArm", -Vec3::z())
                    .point)
                .norm()
        })
    };

    // With muscle and a sound arm, with muscle and a weak arm, and with no muscle.
    let gaps = [gap(1.0, 1.0), gap(1.0, 0.0), gap(0.0, 1.0)];
    assert!(
        gaps[0] < 0.25 && gaps[1] > 0.35 && gaps[2] > 0.35,
        "{gaps:?}"
    );
}

#[test]
fn one_that_is_knocked_down_puts_its_hands_out_and_can_get_up() {
    let knock = |world: &mut World, character| {
        let shot = world.shot_at_bone(character, "Chest", Vec3::z() * 90.0);
        world.ragdoll(character).knock_down(shot);
    };

    // How far the hand that reaches less is in front of its shoulder, in metres.
    let hands_ahead = |world: &World, character| {
        let [left, right, hips] = ["LeftUpperArm", "RightUpperArm", "Hips"]
            .map(|bone| current_bone_position(world, character, bone));
        let front = (left - right)
            .cross(&(left + right - hips * 2.0))
            .normalize();
        (current_bone_position(world, character, "LeftHand") - left)
            .dot(&front)
            .min((current_bone_position(world, character, "RightHand") - right).dot(&front))
    };

    let [braced, limp] = [1.0, 0.0].map(|muscle| median(muscle, knock, hands_ahead));
    assert!(braced > 0.2 && limp < braced - 0.1, "{braced} {limp}");

    let mut world = World::with_floor();
    let character = add_idle_doll(&mut world, 1);
    knock(&mut world, character);
    world.run(50);
    world.ragdoll(character).get_up();
    world.run(50);
    assert!(
        world.controller(character).state() == RagdollState::Alive
            && current_bone_position(&world, character, "Head").y > 1.3
    );
}

/// Kills a character with `clip` as its death clip, beside a twin that only plays the clip. Returns
/// the largest distance between their bones while the muscle is full, in metres.
fn death_clip_error(world: &mut World, model: &Path, clip: &str) -> f32 {
    let [dying, acting] = [1, 2].map(|seed| world.add_ragdoll_character(model, Seed(seed)));
    for character in [dying, acting] {
        world.add(character, ClipPlayer::default());
        world.run(2);
        // So slow a speed holds both at the start of the clip.
        world
            .script::<ClipPlayer>(character)
            .start(Play::held(clip).fade(0.0).speed(1e-3));
    }

    world.run(4);
    let length = world.script::<ClipPlayer>(acting).length(clip).unwrap();
    world.script::<ClipPlayer>(acting).set_speed(clip, 1.0);
    let ragdoll = world.ragdoll(dying);
    *ragdoll.death_clip = clip.into();
    *ragdoll.muscle_time = 0.3;
    ragdoll.kill();
    let mut worst = 0.0f32;

    // The muscle fades over the clip's last 0.3 s, which is the `muscle_time` set above.
    for _ in 0..((length - 0.3) / TICK) as usize {
        world.step(TICK);
        let gaps = ["Hips", "Head", "RightForearm", "LeftShin"]
            .map(|bone| (world.position(dying, bone) - world.position(acting, bone)).norm());
        worst = gaps.into_iter().fold(worst, f32::max);
    }

    world.run_until_frozen(dying);
    assert!(
        current_bone_position(world, dying, "Head").y < 0.45
            && world.controller(dying).problems().is_empty()
    );
    worst
}

#[test]
fn a_death_clip_is_followed_until_physics_takes_over() {
    // Following a walk keeps the body on its feet, where a limp one would fall.
    let gap = death_clip_error(&mut World::with_floor(), DOLL.as_ref(), "walk");
    assert!(gap < 0.2, "{gap}");
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_pack_s_own_death_clip_is_followed() {
    let model = tests::wardrobe::third_party_rig(
        "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
    );
    let gap = death_clip_error(&mut World::with_floor(), &model, "Death01");
    assert!(gap < 0.35, "{gap}");
}

#[test]
fn a_death_clip_that_cannot_be_followed_is_a_problem_and_it_falls_all_the_same() {
    for (clip, muscle, expected) in [
        // The doll has no clip "swoon". It has "loot", but cannot follow it without muscle.
        ("swoon", 1.0, "there is no clip \"swoon\""),
        ("loot", 0.0, "no Muscle"),
    ] {
        let mut world = World::with_floor();
        let character = add_idle_doll(&mut world, 1);
        let ragdoll = world.ragdoll(character);
        *ragdoll.death_clip = clip.into();
        *ragdoll.muscle = muscle;
        assert!(only_problem(&mut world, character).contains(expected));
        world.ragdoll(character).kill();
        world.run(2);
        assert_eq!(world.controller(character).state(), RagdollState::Falling);
    }
}
