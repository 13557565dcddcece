//! A shot hits what a player would expect it to.

use super::*;
use fyrox::scene::{
    collider::{ColliderBuilder, ColliderShape},
    rigidbody::{RigidBodyBuilder, RigidBodyType},
};

#[test]
fn the_hit_zones_of_an_unseen_character_are_within_8_cm_at_any_speed() {
    let velocities = [
        Vec3::z() * 1.3,
        Vec3::z() * 2.0,
        Vec3::z() * 3.0,
        Vec3::z() * 6.0,
        Vec3::new(2.0, 0.0, -1.0),
    ];
    for (velocity, has_camera) in velocities
        .into_iter()
        .flat_map(|velocity| [(velocity, true), (velocity, false)])
    {
        let mut twins = [false, true].map(|is_unseen| {
            let mut world = world_with_floor();
            let doll = add_mortal(&mut world);
            world.add(doll, Locomotion::default());
            if is_unseen {
                if has_camera {
                    world.add_camera(Vec3::z() * -50.0, -Vec3::z());
                }
                world.add_budget_packing_after(0.0);
            }
            world.run(60);
            (world, doll)
        });

        for tick in 0..240 {
            let [seen, unseen] = twins.each_mut().map(|(world, doll)| {
                move_by(world, *doll, velocity * TICK);
                world.run(1);
                let limbs = world.limb_capsules(*doll);
                Vec::from_iter(limbs.iter().flat_map(|limb| limb.ends))
            });
            let gap = max_pairwise_gap(&seen, &unseen);
            assert!(tick < 60 || gap <= 0.08, "at {velocity:?}: {gap} m");
        }
    }
}

/// Puts a character in a capsule, as a game's character controller does.
fn put_in_capsule(world: &mut World, character: Handle<Node>) {
    let shape = ColliderShape::capsule(Vec3::y() * 0.5, Vec3::y() * 1.3, 0.5);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .build(world.graph_mut());
    let base = BaseBuilder::new()
        .with_child(collider)
        .with_child(character);
    RigidBodyBuilder::new(base)
        .with_body_type(RigidBodyType::KinematicPositionBased)
        .build(world.graph_mut());
}

#[test]
fn a_wall_stops_a_shot_and_a_characters_own_capsule_does_not() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    put_in_capsule(&mut world, doll);
    let mut ragdoll = RagdollController::default();
    *ragdoll.hit_while_alive = true;
    world.add(doll, ragdoll);
    let half_size = Vec3::new(3.0, 3.0, 0.05);
    world.add_block(Vec3::z() * 2.0, half_size, Quat::identity());
    world.run(3);

    let hit_from = |z: f32| {
        let muzzle = Vec3::new(0.0, 1.1, z);
        let hit = cast_ray_all(world.graph(), muzzle, Vec3::z() * -z, 20.0, Handle::NONE);
        hit.map(|(character, _)| character)
    };
    assert_eq!(hit_from(-5.0), Some(doll));
    assert_eq!(hit_from(5.0), None);
}

#[test]
fn no_shot_slips_between_the_limbs_of_the_trunk() {
    for body in [DOLL, BURLY] {
        let mut world = world_with_floor();
        let character = world.add_ragdoll_character(body, Seed(1));
        let [hips, head] = ["Hips", "Head"].map(|bone| world.position(character, bone));

        for step in 0..=100 {
            let target = hips.lerp(&head, step as f32 / 100.0);
            let hit = world.controller(character).cast_ray(
                world.graph(),
                target + Vec3::z(),
                -Vec3::z(),
                2.0,
            );
            assert!(hit.is_some(), "{body} is missed at {} m", target.y);
        }
    }
}
