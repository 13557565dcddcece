//! Characters that are animated less often.

use super::{hit_zones, world};
use dollworks::pose;
use fyrox::scene::{base::BaseBuilder, pivot::PivotBuilder};
use tests::{prelude::*, swings::Pace};

pub const EYE: Vec3 = Vec3::new(0.0, 1.7, 0.0);

/// The camera looks along +Z.
pub fn watched() -> (World, Handle<Node>, Handle<Node>) {
    let mut world = world();
    let (camera, budget) = (world.add_camera(EYE, Vec3::z()), world.add_budget(0.0));
    (world, camera, budget)
}

pub fn walker(world: &mut World, at: Vec3) -> Handle<Node> {
    let (character, mut clips, mut ragdoll) = (
        world.character(DOLL),
        ClipPlayer::default(),
        RagdollController::default(),
    );
    clips.play("walk");
    *ragdoll.seed = 1;
    world.add(character, clips);
    world.add(character, ragdoll);
    world.place(character, at);
    character
}

/// With our own clips, though its scene has no budget.
pub fn plain_walker(world: &mut World, at: Vec3) -> Handle<Node> {
    let character = walker(world, at);
    *world.script::<ClipPlayer>(character).fade = 0.01;
    character
}

/// For each tick: whether each one's knee has turned.
fn moves(world: &mut World, crowd: &[Handle<Node>], ticks: usize) -> Vec<Vec<bool>> {
    let knees: Vec<_> = crowd
        .iter()
        .map(|&own| world.bone(own, "LeftLeg"))
        .collect();
    let read = |world: &World| {
        Vec::from_iter(
            knees
                .iter()
                .map(|&own| world.graph()[own].local_transform().matrix()),
        )
    };
    let tick = |_| {
        let before = read(world);
        world.run(1);
        read(world)
            .iter()
            .zip(before)
            .map(|(now, before)| *now != before)
            .collect()
    };
    (0..ticks).map(tick).collect()
}

fn counts(moves: &[Vec<bool>]) -> Vec<usize> {
    (0..moves[0].len())
        .map(|own| moves.iter().filter(|tick| tick[own]).count())
        .collect()
}

#[test]
fn the_rate_follows_the_size_on_the_screen() {
    let (mut world, ..) = watched();
    let crowd = [4.0, 18.0, 150.0, -30.0].map(|z| walker(&mut world, Vec3::z() * z));
    world.run(20);
    assert_eq!(counts(&moves(&mut world, &crowd, 60)), [60, 30, 10, 0]);
}

#[test]
fn no_bone_is_drawn_more_than_a_few_pixels_from_its_place() {
    let ((mut world, camera, _), mut plain) = (watched(), world());
    let places = (0..12).map(|step| Vec3::new(2.0, 0.0, 6.0 * 1.3f32.powi(step)));
    let pairs: Vec<_> = places
        .map(|at| (walker(&mut world, at), plain_walker(&mut plain, at)))
        .collect();
    for (own, twin) in &pairs {
        let side_on = Quat::new(Vec3::y() * 1.57);
        world.graph_mut()[*own]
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
        let lens = world.graph()[camera].as_camera();
        let pixels = |points: Vec<Vec3>| {
            Vec::from_iter(points.into_iter().map(|own| {
                lens.project(own, [1920.0, 1080.0].into())
                    .unwrap()
                    .push(0.0)
            }))
        };
        for &(own, twin) in pairs.iter().filter(|_| tick > 5) {
            worst = worst.max(furthest(
                &pixels(world.bone_positions(own)),
                &pixels(plain.bone_positions(twin)),
            ));
        }
    }
    assert!((0.1..4.0).contains(&worst), "{worst} pixels");
}

#[test]
fn a_far_crowd_takes_turns_and_keeps_to_the_budget() {
    let (mut world, _, budget) = watched();
    let mut crowd: Vec<_> = (0..60)
        .map(|own| walker(&mut world, Vec3::new(own as f32, 0.0, 150.0)))
        .collect();
    crowd.push(walker(&mut world, Vec3::z() * 4.0));
    world.run(20);
    let busiest = |moves: &[Vec<bool>]| {
        moves
            .iter()
            .map(|tick| tick.iter().filter(|&&own| own).count())
            .max()
            .unwrap()
    };
    assert!(busiest(&moves(&mut world, &crowd, 24)) <= 18);

    *world.script::<CrowdBudget>(budget).max_animated = 5;
    let moves = moves(&mut world, &crowd, 120);
    assert_eq!(busiest(&moves), 5);
    let counts = counts(&moves);
    assert!(
        counts[60] > 110 && counts.iter().all(|&own| own >= 5),
        "{counts:?}"
    );
}

#[test]
fn hit_zones_are_those_of_a_plain_character() {
    for z in [150.0, -30.0] {
        let ((mut world, ..), mut plain) = (watched(), world());
        let (own, twin) = (
            walker(&mut world, Vec3::z() * z),
            plain_walker(&mut plain, Vec3::z() * z),
        );
        let mut behind = 0.0f32;
        for tick in 0..90 {
            for (world, character) in [(&mut world, own), (&mut plain, twin)] {
                world.place(character, Vec3::new(tick as f32 * 0.02, 0.0, z));
                pose::edit(world.graph_mut(), character, |pose| {
                    pose.turn(pose.find("Head")?, Quat::new(Vec3::x() * 0.5));
                    Ok(())
                })
                .unwrap();
                if tick == 40 {
                    let shot = world.shot(character, "Hips", Vec3::z() * -60.0);
                    world.ragdoll(character).flinch(Shot {
                        point: Vec3::new(0.8, 1.2, z),
                        ..shot
                    });
                }
                world.run(1);
            }
            let zones = hit_zones(&plain, twin);
            assert!(
                furthest(&hit_zones(&world, own), &zones) < 1e-3,
                "tick {tick} at {z}"
            );
            behind = behind.max(furthest(
                &world.bone_positions(own),
                &plain.bone_positions(twin),
            ));
            let shoot = |world: &World, character| {
                let from = zones[zones.len() - 1] + Vec3::z() * 3.0;
                let hit = world
                    .controller(character)
                    .cast_ray(world.graph(), from, -Vec3::z(), 9.0)
                    .unwrap();
                (hit.role, hit.point)
            };
            let (hit, wanted) = (shoot(&world, own), shoot(&plain, twin));
            assert!(
                hit.0 == wanted.0 && (hit.1 - wanted.1).norm() < 2e-3,
                "{hit:?} {wanted:?}"
            );
        }
        assert!(behind > 0.05, "it was never behind");
    }
}

#[test]
fn hit_zones_follow_locomotion_too() {
    let ((mut world, ..), mut plain) = (watched(), world());
    let [own, twin] = [&mut world, &mut plain].map(|world| {
        let (character, mut locomotion) = (world.mortal(DOLL, 1), Locomotion::default());
        locomotion.set_velocity(Some(Vec3::z() * 1.2));
        world.place(character, Vec3::z() * -30.0);
        world.add(character, locomotion);
        world.run(60);
        character
    });
    for _ in 0..90 {
        world.run(1);
        plain.run(1);
        let shapes = world.controller(own).limb_shapes(world.graph());
        for ((bone, shape), twin) in shapes
            .iter()
            .zip(plain.controller(twin).limb_shapes(plain.graph()))
        {
            // Its feet are not held where they came down.
            let is_leg = ["Leg", "Foot"]
                .iter()
                .any(|part| world.graph()[*bone].name().contains(part));
            assert!(furthest(&shape.ends, &twin.1.ends) < if is_leg { 0.08 } else { 0.002 });
        }
    }
}

#[test]
fn a_death_starts_from_the_true_pose_and_is_not_thrown_by_catching_up() {
    let ((mut world, ..), mut plain) = (watched(), world());
    let (own, twin) = (
        walker(&mut world, Vec3::z() * -30.0),
        plain_walker(&mut plain, Vec3::z() * -30.0),
    );
    for (world, character) in [(&mut world, own), (&mut plain, twin)] {
        world.run(47);
        world.ragdoll(character).kill_with(Blast {
            strength: 0.0,
            ..Blast::default()
        });
        world.run(1);
    }
    assert!(furthest(&world.bone_positions(own), &plain.bone_positions(twin)) < 1e-3);
    let before = world.bone_positions(own);
    world.run(5);
    assert!(furthest(&world.bone_positions(own), &before) < 0.15);
}

#[test]
fn a_turn_of_the_camera_shows_the_true_pose_in_its_first_frame() {
    let ((mut world, camera, _), mut plain) = (watched(), world());
    let (own, twin) = (
        walker(&mut world, Vec3::z() * -90.0),
        plain_walker(&mut plain, Vec3::z() * -90.0),
    );
    world.run(43);
    world.graph_mut()[camera]
        .local_transform_mut()
        .set_rotation(math::frame(Vec3::y(), -Vec3::z()));
    world.run(1);
    plain.run(44);
    assert!(furthest(&world.bone_positions(own), &plain.bone_positions(twin)) < 1e-4);
}

#[test]
fn a_new_camera_is_found() {
    let (mut world, camera, _) = watched();
    let crowd = [
        walker(&mut world, Vec3::z() * -30.0),
        walker(&mut world, Vec3::x() * 200.0),
    ];
    world.run(5);
    world.add_camera(EYE - Vec3::z() * 26.0, -Vec3::z());
    world.run(32);
    assert_eq!(counts(&moves(&mut world, &crowd, 10)), [10, 0]);
    world.graph_mut().remove_node(camera);
    world.add_camera(EYE + Vec3::x() * 196.0, Vec3::x());
    world.run(1);
    assert_eq!(counts(&moves(&mut world, &crowd, 10)), [10, 10]);
}

#[test]
fn a_character_that_holds_something_or_is_kept_never_waits() {
    let (mut world, _, budget) = watched();
    let crowd = [0.0, 3.0, 6.0, 9.0].map(|x| walker(&mut world, Vec3::new(x, 0.0, -30.0)));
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
    world.settle(crowd[2]);
    world.run(3);
    assert_eq!(counts(&moves(&mut world, &crowd, 20)), [20, 20, 20, 0]);
}

#[test]
fn a_pose_over_the_engines_own_clip_does_not_flicker() {
    let (mut world, ..) = watched();
    let character = world.character(DOLL);
    world.place(character, Vec3::z() * 150.0);
    world.play(character, "walk", 0.0, 1.0);
    let (knee, bent) = (world.bone(character, "LeftLeg"), Quat::new(Vec3::x() * 2.0));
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
        let [own, thigh] =
            [knee, world.graph()[knee].parent()].map(|own| world.graph()[own].global_transform());
        assert!(math::rotation(&(math::inverse(&thigh) * own)).angle_to(&bent) < 0.01);
    }
}

#[test]
fn springs_wait_with_their_wearer_and_do_not_whip_when_it_is_seen() {
    let (mut world, camera, _) = watched();
    let character = world.swinger(DOLL, "hair=ponytail");
    let offsets = |world: &World| {
        let head = math::inverse(&world.graph()[world.bone(character, "Head")].global_transform());
        Vec::from_iter(
            world
                .tails(character)
                .into_iter()
                .map(|own| math::point(&head, own)),
        )
    };
    let run = |world: &mut World, ticks: std::ops::Range<usize>| {
        let step = |tick| {
            let before = offsets(world);
            world.pace(character, Pace::Run, tick as f32 * TICK);
            let near = world.graph()[character].local_transform().position().z;
            world.graph_mut()[camera]
                .local_transform_mut()
                .set_position(EYE + Vec3::z() * (near + 6.0));
            world.run(1);
            furthest(&offsets(world), &before)
        };
        ticks.map(step).fold(0.0, f32::max)
    };
    run(&mut world, 0..10);
    assert!(run(&mut world, 10..70) < 1e-4);
    world.graph_mut()[camera]
        .local_transform_mut()
        .set_rotation(math::frame(Vec3::y(), -Vec3::z()));
    let most = run(&mut world, 70..130);
    assert!((0.002..0.08).contains(&most), "{most} m in a tick");
}

#[test]
fn a_wrong_setting_is_named_and_all_are_animated() {
    let (mut world, _, budget) = watched();
    let character = walker(&mut world, Vec3::z() * -30.0);
    *world.script::<CrowdBudget>(budget).full_rate_size = f32::NAN;
    world.run(3);
    assert_eq!(counts(&moves(&mut world, &[character], 10)), [10]);
    assert!(
        world.script::<CrowdBudget>(budget).problems()[0]
            .message
            .contains("Full Rate Size is NaN")
    );
}
