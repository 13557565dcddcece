//! Tests of how blasts and shots push a ragdoll, up to very violent ones.
//!
//! A blast gives each limb a speed that fades to nothing at its `radius`, or never if that is zero.
//! Its `lift` pushes as if it were that many metres lower. A shot is an impulse on one limb. A
//! predictable doll is in its rest pose, with no muscle and no randomness. `add_floor` takes a
//! thickness in metres.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s. The doll's
//! bones have Mixamo's names: `LeftUpLeg` is the thigh, and `LeftLeg` is the shin.

use crate::mortals::{
    add_predictable_doll, flat_ground, momentum, uniform_blast, world_without_gravity,
};
use fyrox::scene::rigidbody::RigidBody;
use tests::{death::*, prelude::*};

/// The default mass of a ragdoll.
const MASS_KG: f32 = 70.0;

/// The number of rigid bodies in the doll's ragdoll.
const LIMB_COUNT: usize = 14;

/// Sets off a blast of 8 m/s, 10 m behind a weightless doll. Returns the doll's mean velocity, or
/// `None` if it does not fall.
fn velocity_after_blast(radius: f32, lift: f32) -> Option<Vec3> {
    let mut world = world_without_gravity();
    let character = add_predictable_doll(&mut world);
    let blast = Blast {
        point: Vec3::new(0.0, 1.0, -10.0),
        strength: 8.0,
        radius,
        lift,
    };
    blast_all(world.graph_mut(), blast);
    world.run(2);

    let is_falling = world.ragdoll(character).state() == RagdollState::Falling;
    is_falling.then(|| momentum(&world) / MASS_KG)
}

#[test]
fn a_blast_fades_with_distance_lifts_and_reaches_all_in_range() {
    let no_fade = 0.0;
    let no_lift = 0.0;
    let unfaded = velocity_after_blast(no_fade, no_lift).unwrap();
    assert!((unfaded - Vec3::z() * 8.0).norm() < 0.2);

    let at_half_radius = velocity_after_blast(20.0, no_lift).unwrap();
    assert!((at_half_radius - Vec3::z() * 4.0).norm() < 0.2);

    let lifted = velocity_after_blast(no_fade, 10.0).unwrap();
    assert!((lifted - Vec3::new(0.0, 1.0, 1.0).normalize() * 8.0).norm() < 0.2);

    let out_of_range = velocity_after_blast(9.0, no_lift);
    assert_eq!(out_of_range, None);
}

/// Casts a ray at the character from 5 m in front of a bone, shifted by `offset`.
fn ray_at_bone(
    world: &World,
    character: Handle<Node>,
    bone: &str,
    offset: Vec3,
    max_distance: f32,
) -> Option<LimbHit> {
    let origin = world.position(character, bone) + offset + Vec3::z() * 5.0;
    world
        .controller(character)
        .cast_ray(world.graph(), origin, -Vec3::z(), max_distance)
}

#[test]
fn a_ray_finds_the_limb_and_a_shot_pushes_it() {
    let mut world = world_without_gravity();
    let character = add_predictable_doll(&mut world);

    let long_range = 9.0;
    let short_range = 4.0;
    let head = ray_at_bone(&world, character, "Head", Vec3::y() * 0.1, long_range);
    assert_eq!(head.unwrap().role, Some(Role::Head));
    let shin = ray_at_bone(&world, character, "RightLeg", Vec3::y() * -0.15, long_range);
    assert_eq!(shin.unwrap().role, Some(Role::RightShin));
    let too_wide = ray_at_bone(&world, character, "Head", Vec3::x() * 0.5, long_range);
    assert!(too_wide.is_none());
    let too_short = ray_at_bone(&world, character, "Head", Vec3::y() * 0.1, short_range);
    assert!(too_short.is_none());

    let hit = ray_at_bone(&world, character, "LeftHand", Vec3::x() * -0.05, long_range).unwrap();
    // The hand is part of the forearm's limb, whose surface is about 4 cm short of the 5 m. Casting
    // a ray makes no rigid bodies.
    assert!(
        hit.role == Some(Role::LeftForearm)
            && (hit.distance - 4.96).abs() < 0.03
            && world.count::<RigidBody>() == 0
    );

    world
        .ragdoll(character)
        .shoot(Shot::at(&hit, Vec3::z() * -10.0));
    world.run(6);
    assert!(
        world.position(character, "LeftHand").z < -0.15
            && world.position(character, "RightHand").z.abs() < 0.06
    );
    assert!((momentum(&world).z + 10.0).abs() < 0.5);
}

#[test]
fn no_shot_throws_a_body_faster_than_a_hundred_metres_a_second() {
    let mut world = world_without_gravity();
    let character = add_predictable_doll(&mut world);
    // This would give a body of 70 kg over a kilometre a second.
    let shot = Shot {
        point: world.position(character, "Hips"),
        impulse: Vec3::z() * 1e5,
    };
    world.ragdoll(character).shoot(shot);
    world.run(120);
    let distance_before = world.position(character, "Hips").z;
    world.run(60);
    let metres_in_a_second = world.position(character, "Hips").z - distance_before;
    assert!(
        (1.0..100.0).contains(&metres_in_a_second),
        "{metres_in_a_second}"
    );
}

#[test]
fn a_huge_push_on_a_hand_at_30_hz_tears_nothing() {
    for direction in [Vec3::x(), -Vec3::x(), Vec3::y(), Vec3::z(), -Vec3::z()] {
        let mut world = World::with_floor();
        let character = add_predictable_doll(&mut world);
        let shot = Shot {
            point: world.position(character, "LeftHand"),
            impulse: direction * 500.0,
        };
        world.ragdoll(character).shoot(shot);
        world.step(2.0 * TICK);
        let figures = Watch::new(&world, character).until_frozen(&mut world, 2.0 * TICK);
        // The gap is the widest that a joint came apart, in millimetres.
        assert!(figures.gap < 50.0, "{direction}: {figures:?}");
    }
}

#[test]
fn fifty_metres_a_second_does_not_pass_a_thin_floor() {
    let mut world = World::default();
    let floor_thickness = 0.05;
    world.add_floor(floor_thickness);
    for (seed, height) in [0.0, 0.3, 1.0, 2.7, 10.0].into_iter().enumerate() {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(seed as u64 + 1));
        world.place(character, Vec3::y() * height);
        world.run(1);
        world
            .ragdoll(character)
            .kill_with(uniform_blast(Vec3::y() * -50.0));
        world.run_until_frozen(character);
        assert_above(&world, character, flat_ground, &format!("from {height} m"));
        world.graph_mut().remove_node(character);
    }
}

#[test]
fn feet_that_start_through_a_thin_floor_come_back() {
    let mut world = World::default();
    let floor_thickness = 0.05;
    world.add_floor(floor_thickness);
    let character = add_predictable_doll(&mut world);
    world.place(character, Vec3::y() * -0.25);
    world.run(1);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    assert_above(&world, character, flat_ground, "sunk to the shins");
}

/// How far the left thigh is swung backwards from straight down, in the space of the hips.
fn thigh_backward_degrees(world: &World, character: Handle<Node>) -> f32 {
    let hips = math::rotation(&world.graph()[world.bone(character, "Hips")].global_transform());
    let world_thigh = world.position(character, "LeftLeg") - world.position(character, "LeftUpLeg");
    let thigh = hips.inverse() * world_thigh;
    (-thigh.z).atan2(-thigh.y).to_degrees()
}

#[test]
fn a_limb_pushed_past_its_limit_stays_near_it() {
    let mut world = world_without_gravity();
    let character = add_predictable_doll(&mut world);
    let rest_degrees = thigh_backward_degrees(&world, character);
    let mut furthest = 0.0f32;
    for _ in 0..30 {
        let back = -world.graph()[world.bone(character, "Hips")].look_vector();
        let shot = Shot {
            point: world.position(character, "LeftLeg") + Vec3::y() * 0.1,
            impulse: back * 8.0,
        };
        world.ragdoll(character).shoot(shot);
        world.step(TICK);
        furthest = furthest.max(thigh_backward_degrees(&world, character) - rest_degrees);
    }
    // The thigh's limit backwards is 22 degrees.
    assert!((15.0..35.0).contains(&furthest), "{furthest}");
}

#[test]
fn a_crowd_gets_its_bodies_in_turns_and_nobody_loses_the_push() {
    let mut world = world_without_gravity();
    let mut crowd = Vec::new();
    for _ in 0..25 {
        crowd.push(add_predictable_doll(&mut world));
    }
    for (index, &character) in crowd.iter().enumerate() {
        world.place(character, Vec3::x() * 3.0 * index as f32);
    }
    world.run(2);

    for &character in &crowd {
        world
            .ragdoll(character)
            .kill_with(uniform_blast(Vec3::z() * 3.0));
    }
    // Ten ragdolls get their bodies in each tick.
    for built in [10, 20, 25] {
        world.run(1);
        assert_eq!(world.count::<RigidBody>(), built * LIMB_COUNT);
        assert!(
            crowd
                .iter()
                .all(|&character| world.ragdoll(character).state() == RagdollState::Falling)
        );
    }

    world.run(20);
    // About a third of a second at 3 m/s is a metre.
    for character in crowd {
        assert!((0.85..1.15).contains(&world.position(character, "Hips").z));
    }
}
