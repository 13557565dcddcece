//! Blasts and shots, up to the violent ones.

use crate::mortals::{momentum, plain, push, weightless};
use fyrox::scene::rigidbody::RigidBody;
use tests::{death::*, prelude::*};

#[test]
fn a_blast_fades_with_distance_lifts_and_reaches_all_in_range() {
    let speed = |blast: Blast| {
        let mut world = weightless();
        let character = plain(&mut world);
        blast_all(world.graph_mut(), blast);
        world.run(2);
        (world.ragdoll(character).state() == RagdollState::Falling).then(|| momentum(&world) / 70.0)
    };
    let at = |z: f32, radius, lift| {
        speed(Blast {
            point: Vec3::new(0.0, 1.0, -z),
            strength: 8.0,
            radius,
            lift,
        })
    };
    assert!((at(10.0, 0.0, 0.0).unwrap() - Vec3::z() * 8.0).norm() < 0.2);
    assert!((at(10.0, 20.0, 0.0).unwrap() - Vec3::z() * 4.0).norm() < 0.2);
    assert!(
        (at(10.0, 0.0, 10.0).unwrap() - Vec3::new(0.0, 1.0, 1.0).normalize() * 8.0).norm() < 0.2
    );
    assert_eq!(at(10.0, 9.0, 0.0), None);
}

#[test]
fn a_ray_finds_the_limb_and_a_shot_pushes_it() {
    let mut world = weightless();
    let character = plain(&mut world);
    let aim = |world: &World, bone, offset: Vec3, reach| {
        let ragdoll = world.graph()[character]
            .try_get_script::<RagdollController>()
            .unwrap();
        ragdoll.cast_ray(
            world.graph(),
            world.position(character, bone) + offset + Vec3::z() * 5.0,
            -Vec3::z(),
            reach,
        )
    };
    assert_eq!(
        aim(&world, "Head", Vec3::y() * 0.1, 9.0).unwrap().role,
        Some(Role::Head)
    );
    assert_eq!(
        aim(&world, "RightLeg", Vec3::y() * -0.15, 9.0)
            .unwrap()
            .role,
        Some(Role::RightShin)
    );
    assert!(
        aim(&world, "Head", Vec3::x() * 0.5, 9.0).is_none()
            && aim(&world, "Head", Vec3::y() * 0.1, 4.0).is_none()
    );
    let hit = aim(&world, "LeftHand", Vec3::x() * -0.05, 9.0).unwrap();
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
fn a_huge_push_on_a_hand_at_30_hz_tears_nothing() {
    for direction in [Vec3::x(), -Vec3::x(), Vec3::y(), Vec3::z(), -Vec3::z()] {
        let mut world = World::with_floor();
        let character = plain(&mut world);
        let shot = Shot {
            point: world.position(character, "LeftHand"),
            impulse: direction * 500.0,
        };
        world.ragdoll(character).shoot(shot);
        world.step(2.0 * TICK);
        let figures = Watch::new(&world, character).until_frozen(&mut world, 2.0 * TICK);
        assert!(figures.gap < 50.0, "{direction}: {figures:?}");
    }
}

#[test]
fn fifty_metres_a_second_does_not_pass_a_thin_floor() {
    let mut world = World::default();
    world.add_floor(0.05);
    for (seed, height) in [0.0, 0.3, 1.0, 2.7, 10.0].into_iter().enumerate() {
        let character = world.mortal(DOLL, seed as u64 + 1);
        world.place(character, Vec3::y() * height);
        world.run(1);
        world.ragdoll(character).kill_with(push(Vec3::y() * -50.0));
        world.run_until_frozen(character);
        assert_above(&world, character, |_| 0.0, &format!("from {height} m"));
        world.graph_mut().remove_node(character);
    }
}

#[test]
fn feet_that_start_through_a_thin_floor_come_back() {
    let mut world = World::default();
    world.add_floor(0.05);
    let character = plain(&mut world);
    world.place(character, Vec3::y() * -0.25);
    world.run(1);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    assert_above(&world, character, |_| 0.0, "sunk to the shins");
}

#[test]
fn a_limb_pushed_past_its_limit_stays_near_it() {
    let mut world = weightless();
    let character = plain(&mut world);
    let leg = |world: &World| {
        let hips = math::rotation(&world.graph()[world.bone(character, "Hips")].global_transform());
        hips.inverse()
            * (world.position(character, "LeftLeg") - world.position(character, "LeftUpLeg"))
    };
    let backwards = |leg: Vec3| (-leg.z).atan2(-leg.y).to_degrees();
    let (rest, mut furthest) = (leg(&world), 0.0f32);
    for _ in 0..30 {
        let back = -world.graph()[world.bone(character, "Hips")].look_vector();
        let shot = Shot {
            point: world.position(character, "LeftLeg") + Vec3::y() * 0.1,
            impulse: back * 8.0,
        };
        world.ragdoll(character).shoot(shot);
        world.step(TICK);
        furthest = furthest.max(backwards(leg(&world)) - backwards(rest));
    }
    // The thigh's limit backwards is 22 degrees.
    assert!((15.0..35.0).contains(&furthest), "{furthest}");
}

#[test]
fn a_crowd_gets_its_bodies_in_turns_and_nobody_loses_the_push() {
    let mut world = weightless();
    let crowd: Vec<_> = (0..25).map(|_| plain(&mut world)).collect();
    for (place, &character) in crowd.iter().enumerate() {
        world.place(character, Vec3::x() * 3.0 * place as f32);
    }
    world.run(2);
    crowd
        .iter()
        .for_each(|&character| world.ragdoll(character).kill_with(push(Vec3::z() * 3.0)));
    for built in [10, 20, 25] {
        world.run(1);
        assert_eq!(world.count::<RigidBody>(), built * 14);
        assert!(
            crowd
                .iter()
                .all(|&character| world.ragdoll(character).state() == RagdollState::Falling)
        );
    }
    world.run(20);
    for character in crowd {
        assert!((0.85..1.15).contains(&world.position(character, "Hips").z));
    }
}
