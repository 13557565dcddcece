//! Tests of animation LOD: characters that look small, or are out of view, are animated less often.
//!
//! A `CrowdBudget` decides that, and a character waits in each tick in which it is not animated. A
//! plain twin is the same character in a scene with no budget. Hit zones are the limbs' capsules,
//! which rays hit. A negative Z is behind the camera.

use super::{hit_zones, world_with_floor};
use dollworks::pose;
use fyrox::scene::{base::BaseBuilder, pivot::PivotBuilder};
use tests::{prelude::*, swings::Pace};

/// The position of the camera in a [`world_with_camera_and_budget`].
pub const CAMERA_POSITION: Vec3 = Vec3::new(0.0, 1.7, 0.0);

/// Returns a world, its camera and its budget's node. The camera looks along +Z.
pub fn world_with_camera_and_budget() -> (World, Handle<Node>, Handle<Node>) {
    let mut world = world_with_floor();
    let camera = world.add_camera(CAMERA_POSITION, Vec3::z());
    let never = 0.0;
    let budget = world.add_budget_packing_after(never);
    (world, camera, budget)
}

/// Spawns a doll that walks on the spot, with a seeded ragdoll that has no muscle.
pub fn add_walking_doll(world: &mut World, position: Vec3) -> Handle<Node> {
    let character = world.character(DOLL);
    let mut clips = ClipPlayer::default();
    let mut ragdoll = passive_ragdoll();
    clips.play("walk");
    *ragdoll.seed = 1;
    world.add(character, clips);
    world.add(character, ragdoll);
    world.place(character, position);
    character
}

/// Spawns a walker for a scene with no budget. Its fade makes the `ClipPlayer` play the clip
/// itself, as it does under a budget, and not leave it to the engine.
pub fn add_unbudgeted_walking_doll(world: &mut World, position: Vec3) -> Handle<Node> {
    let character = add_walking_doll(world, position);
    *world.script::<ClipPlayer>(character).fade = 0.01;
    character
}

/// Runs some ticks. Returns, for each tick and each character, whether its left knee moved.
fn moves(world: &mut World, crowd: &[Handle<Node>], ticks: usize) -> Vec<Vec<bool>> {
    let knees: Vec<_> = crowd
        .iter()
        .map(|&character| world.bone(character, "LeftLeg"))
        .collect();
    let knee_transforms = |world: &World| -> Vec<Mat4> {
        knees
            .iter()
            .map(|&knee| world.graph()[knee].local_transform().matrix())
            .collect()
    };

    let mut moves = Vec::new();
    for _ in 0..ticks {
        let before = knee_transforms(world);
        world.run(1);
        let after = knee_transforms(world);
        let moved: Vec<bool> = after
            .iter()
            .zip(&before)
            .map(|(after, before)| after != before)
            .collect();
        moves.push(moved);
    }

    moves
}

/// For each character, the number of ticks in which it moved.
fn counts(moves: &[Vec<bool>]) -> Vec<usize> {
    (0..moves[0].len())
        .map(|index| moves.iter().filter(|tick| tick[index]).count())
        .collect()
}

/// The largest number of characters that moved in one tick.
fn busiest(moves: &[Vec<bool>]) -> usize {
    moves
        .iter()
        .map(|tick| tick.iter().filter(|&&moved| moved).count())
        .max()
        .unwrap()
}

#[test]
fn the_rate_follows_the_size_on_the_screen() {
    let (mut world, ..) = world_with_camera_and_budget();
    let crowd = [4.0, 18.0, 150.0, -30.0].map(|z| add_walking_doll(&mut world, Vec3::z() * z));
    world.run(20);
    // The nearest moves on every tick, the next on every second, and the furthest on every sixth,
    // which is the budget's longest wait. The unseen one never moves.
    assert_eq!(counts(&moves(&mut world, &crowd, 60)), [60, 30, 10, 0]);
}

#[test]
fn no_bone_is_drawn_more_than_a_few_pixels_from_its_place() {
    let (mut world, camera, _) = world_with_camera_and_budget();
    let mut plain = world_with_floor();
    let mut pairs = Vec::new();

    for step in 0..12 {
        let position = Vec3::new(2.0, 0.0, 6.0 * 1.3f32.powi(step));
        pairs.push((
            add_walking_doll(&mut world, position),
            add_unbudgeted_walking_doll(&mut plain, position),
        ));
    }

    for (budgeted, twin) in &pairs {
        let side_on = Quat::new(Vec3::y() * 1.57);
        world.graph_mut()[*budgeted]
            .local_transform_mut()
            .set_rotation(side_on);
        plain.graph_mut()[*twin]
            .local_transform_mut()
            .set_rotation(side_on);
    }

    let mut worst = 0.0f32;
    for tick in 0..100 {
        world.run(1);
        plain.run(1);
        // The first ticks are left out, while the scripts start.
        if tick <= 5 {
            continue;
        }

        // `add_camera` gives the screen 1920 by 1080 pixels.
        let lens = world.graph()[camera].as_camera();
        let pixels = |points: Vec<Vec3>| {
            Vec::from_iter(points.into_iter().map(|point| {
                lens.project(point, [1920.0, 1080.0].into())
                    .unwrap()
                    .push(0.0)
            }))
        };
        for &(budgeted, twin) in &pairs {
            worst = worst.max(max_pairwise_gap(
                &pixels(world.bone_positions(budgeted)),
                &pixels(plain.bone_positions(twin)),
            ));
        }
    }

    // The lower limit proves that some did wait.
    assert!((0.1..4.0).contains(&worst), "{worst} pixels");
}

#[test]
fn a_far_crowd_takes_turns_and_keeps_to_the_budget() {
    let (mut world, _, budget) = world_with_camera_and_budget();
    let mut crowd: Vec<_> = (0..60)
        .map(|index| add_walking_doll(&mut world, Vec3::new(index as f32, 0.0, 150.0)))
        .collect();
    crowd.push(add_walking_doll(&mut world, Vec3::z() * 4.0));
    world.run(20);

    // Sixty that move on every sixth tick make ten in a tick, and the near one makes eleven. The
    // rest is room for an uneven spread.
    assert!(busiest(&moves(&mut world, &crowd, 24)) <= 18);

    *world.script::<CrowdBudget>(budget).max_animated = 5;
    let moves = moves(&mut world, &crowd, 120);
    assert_eq!(busiest(&moves), 5);
    let counts = counts(&moves);
    // Number 60 is the near one, which moves in nearly all of the 120 ticks. None of the others is
    // starved.
    assert!(
        counts[60] > 110 && counts.iter().all(|&count| count >= 5),
        "{counts:?}"
    );
}

#[test]
fn hit_zones_are_those_of_a_plain_character() {
    for z in [150.0, -30.0] {
        let (mut world, ..) = world_with_camera_and_budget();
        let mut plain = world_with_floor();
        let budgeted = add_walking_doll(&mut world, Vec3::z() * z);
        let twin = add_unbudgeted_walking_doll(&mut plain, Vec3::z() * z);
        let mut max_lag = 0.0f32;
        for tick in 0..90 {
            for (world, character) in [(&mut world, budgeted), (&mut plain, twin)] {
                world.place(character, Vec3::new(tick as f32 * 0.02, 0.0, z));
                pose::edit(world.graph_mut(), character, |pose| {
                    pose.turn(pose.find("Head")?, Quat::new(Vec3::x() * 0.5));
                    Ok(())
                })
                .unwrap();
                if tick == 40 {
                    let shot = world.shot_at_bone(character, "Hips", Vec3::z() * -60.0);
                    world.ragdoll(character).flinch(Shot {
                        point: Vec3::new(0.8, 1.2, z),
                        ..shot
                    });
                }
                world.run(1);
            }
            let zones = hit_zones(&plain, twin);
            assert!(
                max_pairwise_gap(&hit_zones(&world, budgeted), &zones) < 1e-3,
                "tick {tick} at {z}"
            );
            max_lag = max_lag.max(max_pairwise_gap(
                &world.bone_positions(budgeted),
                &plain.bone_positions(twin),
            ));
            let shoot = |world: &World, character| {
                let from = zones[zones.len() - 1] + Vec3::z() * 3.0;
                let max_distance = 9.0;
                let hit = world
                    .controller(character)
                    .cast_ray(world.graph(), from, -Vec3::z(), max_distance)
                    .unwrap();
                (hit.role, hit.point)
            };
            let hit @ (role, point) = shoot(&world, budgeted);
            let wanted @ (wanted_role, wanted_point) = shoot(&plain, twin);
            assert!(
                role == wanted_role && (point - wanted_point).norm() < 2e-3,
                "{hit:?} {wanted:?}"
            );
        }
        assert!(max_lag > 0.05, "it was never behind");
    }
}

#[test]
fn hit_zones_follow_locomotion_too() {
    let (mut world, ..) = world_with_camera_and_budget();
    let mut plain = world_with_floor();
    let [budgeted, twin] = [&mut world, &mut plain].map(|world| {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        let mut locomotion = Locomotion::default();
        locomotion.set_velocity(Some(Vec3::z() * 1.2));
        world.place(character, Vec3::z() * -30.0);
        world.add(character, locomotion);
        world.run(60);
        character
    });

    for _ in 0..90 {
        world.run(1);
        plain.run(1);
        let shapes = world.controller(budgeted).limb_shapes(world.graph());
        let twin_shapes = plain.controller(twin).limb_shapes(plain.graph());
        for ((bone, shape), (_, twin_shape)) in shapes.iter().zip(twin_shapes) {
            // A waiting character's feet are not held where they came down, so legs differ more.
            let is_leg = ["Leg", "Foot"]
                .iter()
                .any(|part| world.graph()[*bone].name().contains(part));
            let tolerance = if is_leg { 0.08 } else { 0.002 };
            assert!(max_pairwise_gap(&shape.ends, &twin_shape.ends) < tolerance);
        }
    }
}

#[test]
fn a_death_starts_from_the_true_pose_and_is_not_thrown_by_catching_up() {
    let (mut world, ..) = world_with_camera_and_budget();
    let mut plain = world_with_floor();
    let budgeted = add_walking_doll(&mut world, Vec3::z() * -30.0);
    let twin = add_unbudgeted_walking_doll(&mut plain, Vec3::z() * -30.0);

    for (world, character) in [(&mut world, budgeted), (&mut plain, twin)] {
        world.run(47);
        world.ragdoll(character).kill_with(Blast {
            strength: 0.0,
            ..Blast::default()
        });
        world.run(1);
    }

    assert!(max_pairwise_gap(&world.bone_positions(budgeted), &plain.bone_positions(twin)) < 1e-3);
    let before = world.bone_positions(budgeted);
    world.run(5);
    assert!(max_pairwise_gap(&world.bone_positions(budgeted), &before) < 0.15);
}

#[test]
fn a_turn_of_the_camera_shows_the_true_pose_in_its_first_frame() {
    let (mut world, camera, _) = world_with_camera_and_budget();
    let mut plain = world_with_floor();
    let budgeted = add_walking_doll(&mut world, Vec3::z() * -90.0);
    let twin = add_unbudgeted_walking_doll(&mut plain, Vec3::z() * -90.0);
    // After these ticks the camera turns to face -Z: `frame` takes its up and forward axes.
    world.run(43);
    world.graph_mut()[camera]
        .local_transform_mut()
        .set_rotation(math::frame(Vec3::y(), -Vec3::z()));
    world.run(1);
    // The twin gets as many ticks as the other has had.
    plain.run(44);
    assert!(max_pairwise_gap(&world.bone_positions(budgeted), &plain.bone_positions(twin)) < 1e-4);
}

#[test]
fn a_new_camera_is_found() {
    let (mut world, camera, _) = world_with_camera_and_budget();
    let crowd = [
        add_walking_doll(&mut world, Vec3::z() * -30.0),
        add_walking_doll(&mut world, Vec3::x() * 200.0),
    ];
    world.run(5);
    world.add_camera(CAMERA_POSITION - Vec3::z() * 26.0, -Vec3::z());
    // The budget spreads its search for new cameras over 30 ticks.
    world.run(32);
    assert_eq!(counts(&moves(&mut world, &crowd, 10)), [10, 0]);
    world.graph_mut().remove_node(camera);
    world.add_camera(CAMERA_POSITION + Vec3::x() * 196.0, Vec3::x());
    world.run(1);
    assert_eq!(counts(&moves(&mut world, &crowd, 10)), [10, 10]);
}

#[test]
fn a_character_that_holds_something_or_is_kept_never_waits() {
    let (mut world, _, budget) = world_with_camera_and_budget();
    let crowd =
        [0.0, 3.0, 6.0, 9.0].map(|x| add_walking_doll(&mut world, Vec3::new(x, 0.0, -30.0)));
    let thing = PivotBuilder::new(BaseBuilder::new())
        .build(world.graph_mut())
        .to_base();
    world.add(thing, BoneAttachment::new(crowd[0], "RightHand"));
    world.script::<CrowdBudget>(budget).keep.push(crowd[1]);
    let mut manager = EquipmentManager::default();
    let mut slot = SlotSettings::new(Slot::named("Weapon"));
    slot.bone = "RightHand".into();
    manager.slots.push(slot);
    manager.equip(Slot::named("Weapon"), "blaster");
    world.add(crowd[2], manager);
    // Wait until the gun is equipped.
    world.settle(crowd[2]);
    world.run(3);
    // The first has an attachment, the second is kept, and the third holds a gun. Only the fourth
    // waits.
    assert_eq!(counts(&moves(&mut world, &crowd, 20)), [20, 20, 20, 0]);
}

#[test]
fn a_pose_over_the_engines_own_clip_does_not_flicker() {
    let (mut world, ..) = world_with_camera_and_budget();
    let character = world.character(DOLL);
    world.place(character, Vec3::z() * 150.0);
    world.play_clip_from(character, "walk", 0.0);
    let knee = world.bone(character, "LeftLeg");
    let bent = Quat::new(Vec3::x() * 2.0);

    for _ in 0..30 {
        pose::edit(world.graph_mut(), character, move |pose| {
            let bone = pose.find("LeftLeg")?;
            let mut local = pose.local(bone);
            local.rotation = bent;
            pose.set_local(bone, local);
            Ok(())
        })
        .unwrap();
        world.run(1);
        let shin = world.graph()[knee].global_transform();
        let thigh = world.graph()[world.graph()[knee].parent()].global_transform();
        assert!(math::rotation(&(math::inverse(&thigh) * shin)).angle_to(&bent) < 0.01);
    }
}

#[test]
fn springs_wait_with_their_wearer_and_do_not_whip_when_it_is_seen() {
    let (mut world, camera, _) = world_with_camera_and_budget();
    let character = world.add_character_with_springs(DOLL, "hair=ponytail");
    // A tail is the far end of a spring bone. These are given in the head's space.
    let tails_on_head = |world: &World| {
        let world_to_head =
            math::inverse(&world.graph()[world.bone(character, "Head")].global_transform());
        Vec::from_iter(
            world
                .spring_bone_ends(character)
                .into_iter()
                .map(|tail| math::point(&world_to_head, tail)),
        )
    };

    // Runs with the camera 6 m ahead. Returns the most that a tail moved on the head in one tick.
    let sprint = |world: &mut World, ticks: std::ops::Range<usize>| {
        let mut max_step = 0.0f32;
        for tick in ticks {
            let before = tails_on_head(world);
            world.advance_at_pace(character, Pace::Run, tick as f32 * TICK);
            let character_z = world.graph()[character].local_transform().position().z;
            world.graph_mut()[camera]
                .local_transform_mut()
                .set_position(CAMERA_POSITION + Vec3::z() * (character_z + 6.0));
            world.run(1);
            max_step = max_step.max(max_pairwise_gap(&tails_on_head(world), &before));
        }
        max_step
    };

    // The camera faces away from the runner, so after these first ticks its hair must be still.
    sprint(&mut world, 0..10);
    assert!(sprint(&mut world, 10..70) < 1e-4);
    world.graph_mut()[camera]
        .local_transform_mut()
        .set_rotation(math::frame(Vec3::y(), -Vec3::z()));
    let max_step = sprint(&mut world, 70..130);
    assert!((0.002..0.08).contains(&max_step), "{max_step} m in a tick");
}

#[test]
fn a_wrong_setting_is_named_and_all_are_animated() {
    let (mut world, _, budget) = world_with_camera_and_budget();
    let character = add_walking_doll(&mut world, Vec3::z() * -30.0);
    *world.script::<CrowdBudget>(budget).full_rate_size = f32::NAN;
    world.run(3);
    assert_eq!(counts(&moves(&mut world, &[character], 10)), [10]);
    assert!(
        world.script::<CrowdBudget>(budget).problems()[0]
            .message
            .contains("Full Rate Size is NaN")
    );
}
