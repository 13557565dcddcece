//! Tests of flinches and stumbles, which leave a character standing, and of weak limbs.
//!
//! A flinch bends the pose on top of the animation, with no rigid bodies. A stumble also moves the
//! character. A limb with a strength of zero hangs loose. `add_idle_doll` takes a random seed, and
//! holds the doll in its idle pose. `add_block` takes a box's centre and half extents.

use super::{add_idle_doll, only_problem};
use fyrox::scene::rigidbody::RigidBody;
use std::path::Path;
use tests::prelude::*;

/// Two characters in one place and one pose. Only the first is hit.
struct Twins {
    world: World,
    hit: Handle<Node>,
    calm: Handle<Node>,
}

impl Twins {
    /// `clip` names a clip to play at `speed`. "Locomotion" adds that script instead, and an empty
    /// name stops all clips.
    fn new(model: impl AsRef<Path>, clip: &str, speed: f32) -> Self {
        let mut world = World::with_floor();
        let hit = world.character(&model);
        let calm = world.character(&model);
        for character in [hit, calm] {
            world.add(character, RagdollController::default());
            if clip == "Locomotion" {
                world.add(character, player_in_step());
                world.add(character, Locomotion::default());
            } else if clip.is_empty() {
                world.stop_clips(character);
            } else {
                let player = find_player(world.graph(), character).unwrap();
                let clips = world.graph_mut()[player].animations_mut();
                let chosen = find_clip(clips, clip).unwrap();
                play_only(clips, chosen);
                for animation in clips.iter_mut() {
                    animation.set_time_position(0.0).set_speed(speed);
                }
            }
        }
        world.run(3);
        Self { world, hit, calm }
    }

    /// Twins in their rest pose, with no clip playing.
    fn at_rest(model: impl AsRef<Path>) -> Self {
        Self::new(model, "", 0.0)
    }

    /// Makes the first twin flinch from a shot in `bone`, and steps once.
    fn flinch(&mut self, bone: &str, impulse: Vec3, dt: f32) -> Shot {
        let shot = self.world.shot_at_bone(self.hit, bone, impulse);
        self.world.ragdoll(self.hit).flinch(shot);
        self.world.step(dt);
        shot
    }

    /// A bone's world transform as it is drawn: the hit twin's, then the calm twin's.
    fn drawn(&self, bone: &str) -> [Mat4; 2] {
        [self.hit, self.calm]
            .map(|twin| self.world.graph()[self.world.bone(twin, bone)].global_transform())
    }

    /// How far the hit has moved a bone, in world space.
    fn offset(&self, bone: &str) -> Vec3 {
        let [hit, calm] = self.drawn(bone);
        math::position(&hit) - math::position(&calm)
    }

    /// How far the hit has rotated `bone` relative to `reference`.
    fn deflection_degrees(&self, bone: &str, reference: &str) -> f32 {
        let bones = self.drawn(bone);
        let references = self.drawn(reference);
        let [hit, calm] = [0, 1]
            .map(|twin| math::rotation(&references[twin]).inverse() * math::rotation(&bones[twin]));
        hit.angle_to(&calm).to_degrees()
    }

    /// Whether every node of the two skeletons has exactly the same world transform.
    fn are_alike(&self) -> bool {
        let [hit, calm] = [self.hit, self.calm].map(|twin| self.world.skeleton(twin).nodes);
        let drawn = |node: Handle<Node>| self.world.graph()[node].global_transform();
        hit.into_iter()
            .zip(calm)
            .all(|(hit, calm)| drawn(hit) == drawn(calm))
    }
}

/// Frame rates, in hertz.
const RATES: [usize; 3] = [30, 60, 144];

#[test]
fn the_point_that_is_hit_moves_along_the_shot_alike_at_any_rate() {
    for model in [
        DOLL.into(),
        case_fixture("body.fbx"),
        // This one has its bones in centimetres, under an armature that is scaled by 0.01.
        case_fixture("coat_cm.glb"),
    ] {
        for bone in ["Head", "Chest", "LeftUpperArm", "RightForearm"] {
            for direction in [Vec3::z(), -Vec3::z()] {
                let moves = RATES.map(|rate| {
                    let mut twins = Twins::at_rest(&model);
                    let dt = 1.0 / rate as f32;
                    let shot = twins.flinch(bone, direction * 40.0, dt);
                    // A sixth of a second is a whole number of ticks at each rate.
                    for _ in 0..rate / 6 {
                        twins.world.step(dt);
                    }
                    let [hit, calm] = twins.drawn(bone);
                    let moved = math::point(&(hit * math::inverse(&calm)), shot.point) - shot.point;
                    assert!(
                        moved.dot(&direction) > 0.015 && moved.angle(&direction) < 0.9,
                        "{model:?} {bone} {direction:?}: {moved:?}"
                    );
                    assert!(twins.offset("Hips").norm() < 0.8 * moved.norm());
                    // The only body is the floor's.
                    assert_eq!(twins.world.count::<RigidBody>(), 1);
                    moved
                });
                assert!(
                    moves.iter().all(|moved| (moved - moves[0]).norm() < 1e-4),
                    "{bone}: {moves:?}"
                );
            }
        }
    }
}

#[test]
fn it_ends_exactly_in_the_animation_within_a_second_and_leaves_nothing() {
    for rate in RATES {
        for (clip, speed) in [("walk", 1.0), ("idle", 0.0), ("", 0.0)] {
            let mut twins = Twins::new(DOLL, clip, speed);
            let dt = 1.0 / rate as f32;
            let nodes = twins.world.node_count();
            twins.flinch("Chest", Vec3::new(900.0, 0.0, -900.0), dt);
            // How far apart the twins were in the last tick before they became alike.
            let mut last_offset = 0.0;
            for _ in 1..rate {
                twins.world.step(dt);
                let apart: f32 = ["Head", "LeftShin", "RightHand"]
                    .map(|bone| twins.offset(bone).norm())
                    .iter()
                    .sum();
                if apart > 0.0 && !twins.are_alike() {
                    last_offset = apart;
                }
            }
            assert!(
                last_offset > 0.0 && last_offset < 1e-3,
                "{clip} at {rate} Hz ends with a jump of {last_offset} m"
            );
            assert!(
                twins.are_alike() && twins.world.node_count() == nodes,
                "{clip} at {rate} Hz"
            );
        }
    }
}

/// The largest deflection of `bone` from `reference` within half a second, in degrees. The bone is
/// hit once in each of the first `hits` ticks.
fn peak_deflection(rate: usize, bone: &str, reference: &str, impulse: Vec3, hits: usize) -> f32 {
    let dt = 1.0 / rate as f32;
    let mut twins = Twins::at_rest(DOLL);
    let mut peak = 0.0f32;

    for tick in 0..rate / 2 {
        if tick < hits {
            twins.flinch(bone, impulse, dt);
        } else {
            twins.world.step(dt);
        }
        peak = peak.max(twins.deflection_degrees(bone, reference));
    }

    peak
}

#[test]
fn hits_add_up_within_the_angle_and_the_joints_ranges() {
    for rate in RATES {
        // 99 hits are one in every tick. They must stop at the default `flinch_angle` of 25
        // degrees.
        let [one, two, many] = [(10.0, 1), (10.0, 2), (1e6, 99)]
            .map(|(push, hits)| peak_deflection(rate, "Head", "Chest", Vec3::z() * push, hits));
        assert!(
            two > 1.4 * one && many > two && many <= 25.0,
            "{one} {two} {many}"
        );

        // A straight elbow bends in only one direction.
        let [ahead, back] = [1.0, -1.0].map(|sign| {
            peak_deflection(
                rate,
                "LeftForearm",
                "LeftUpperArm",
                Vec3::z() * sign * 1e6,
                99,
            )
        });
        assert!(ahead > 15.0 && back < 5.0, "{ahead} {back}");
    }
}

#[test]
fn feet_stay_planted() {
    for (clip, speed) in [("", 0.0), ("idle", 1.0), ("walk", 1.0)] {
        for bone in ["Chest", "Hips", "LeftThigh", "RightShin"] {
            let mut twins = Twins::new(DOLL, clip, speed);
            let mut max_hip_offset = 0.0;
            twins.flinch(bone, Vec3::new(150.0, 0.0, -150.0), TICK);
            for _ in 0..50 {
                twins.world.step(TICK);
                max_hip_offset = twins.offset("Hips").norm().max(max_hip_offset);
                for foot in ["LeftFoot", "RightFoot", "LeftToes", "RightToes"] {
                    assert!(
                        twins.offset(foot).norm() < 1e-3,
                        "{clip} {bone} {foot}: {:?}",
                        twins.offset(foot)
                    );
                }
            }
            assert!(max_hip_offset > 0.015, "{clip} {bone}: {max_hip_offset}");
        }
    }
}

#[test]
fn a_stumble_takes_steps_along_the_shot() {
    for clip in ["idle", "Locomotion"] {
        let clip_speed = 0.0;
        let mut twins = Twins::new(DOLL, clip, clip_speed);
        let character = twins.hit;
        let world = &mut twins.world;
        world.run(30);
        let shot = world.shot_at_bone(character, "Chest", Vec3::z() * -120.0);
        world.ragdoll(character).stumble(shot);
        let feet =
            |world: &World| ["LeftToes", "RightToes"].map(|foot| world.position(character, foot));
        let mut before = feet(world);
        let mut slid = 0.0;
        for tick in 0..70 {
            world.step(TICK);
            assert!(tick != 20 || world.controller(character).is_stumbling());
            let now = feet(world);
            // One foot should be planted at any time, so the shorter step counts as sliding.
            let left_step = (now[0] - before[0]).xz().norm();
            let right_step = (now[1] - before[1]).xz().norm();
            slid += left_step.min(right_step);
            before = now;
        }
        let position = world.graph()[character].global_position();
        assert!(
            (-0.9..-0.5).contains(&position.z) && position.xy().norm() < 1e-3,
            "{clip}: {position:?}"
        );
        assert!(slid < 0.15, "{clip}: both feet moved at once, by {slid} m");
        assert!(
            !world.controller(character).is_stumbling()
                && world.controller(character).state() == RagdollState::Alive
        );
    }
}

#[test]
fn a_stumble_stops_short_of_a_wall_and_of_a_drop() {
    for is_wall in [true, false] {
        let mut world = World::default();
        // Behind the character, the floor ends after 0.55 m, or a wall stands after 0.7 m.
        world.add_block(
            -Vec3::y(),
            Vec3::new(5.0, 1.0, if is_wall { 5.0 } else { 0.55 }),
            Quat::identity(),
        );
        if is_wall {
            world.add_block(
                Vec3::new(0.0, 1.0, -1.7),
                Vec3::repeat(1.0),
                Quat::identity(),
            );
        }
        let character = add_idle_doll(&mut world, 1);
        let shot = world.shot_at_bone(character, "Chest", Vec3::z() * -500.0);
        world.ragdoll(character).stumble(shot);
        world.run(60);
        let position = world.graph()[character].global_position();
        assert!(
            (-0.5..-0.2).contains(&position.z),
            "{is_wall}: {position:?}"
        );
    }
}

#[test]
fn a_weak_arm_hangs_swings_and_comes_back() {
    let mut twins = Twins::at_rest(DOLL);
    let character = twins.hit;
    let nodes = twins.world.node_count();
    twins
        .world
        .ragdoll(character)
        .strengths
        .push(LimbStrength::new(Role::LeftUpperArm, 0.0));
    twins.world.run(150);
    let arm = |world: &World| {
        world.position(character, "LeftHand") - world.position(character, "LeftUpperArm")
    };

    assert!(
        arm(&twins.world).angle(&-Vec3::y()) < 0.45,
        "{:?}",
        arm(&twins.world)
    );
    assert!(twins.offset("RightHand").norm() == 0.0 && twins.offset("Head").norm() == 0.0);

    let hanging = arm(&twins.world);
    for tick in 1..=12 {
        twins.world.place(character, Vec3::z() * 0.04 * tick as f32);
        twins.world.step(TICK);
    }

    assert!(arm(&twins.world).z < hanging.z - 0.05, "it did not trail");
    twins.world.place(character, Vec3::zeros());
    twins.world.ragdoll(character).strengths.clear();
    twins.world.run(30);
    assert!(twins.are_alike() && twins.world.node_count() == nodes);
}

#[test]
fn a_death_or_a_save_in_mid_flinch_loses_nothing() {
    for is_saved in [false, true] {
        let mut twins = Twins::at_rest(DOLL);
        twins.flinch("Chest", Vec3::z() * -80.0, TICK);
        twins.world.run(5);
        if is_saved {
            twins.world.save_and_load();
        } else {
            twins.world.ragdoll(twins.hit).kill();
            twins.world.run(20);
            twins.world.ragdoll(twins.hit).reset();
        }
        twins.world.run(4);
        assert!(
            ["Head", "LeftHand", "RightShin"]
                .iter()
                .all(|bone| twins.offset(bone).norm() < 1e-5),
            "{is_saved}"
        );
    }
}

#[test]
fn what_cannot_work_is_a_problem() {
    // A wrong use of the ragdoll, and a part of the message that it should cause.
    type Case = (fn(&mut RagdollController), &'static str);
    let cases: [Case; 6] = [
        (
            |ragdoll| ragdoll.strengths.push(LimbStrength::default()),
            "has no Bone",
        ),
        (
            |ragdoll| {
                ragdoll
                    .strengths
                    .push(LimbStrength::new("LeftUperArm", 0.0))
            },
            "nearest role is LeftUpperArm",
        ),
        (
            |ragdoll| {
                ragdoll.flinch(Shot {
                    point: Vec3::zeros(),
                    impulse: Vec3::x() * f32::NAN,
                })
            },
            "not a number",
        ),
        (
            |ragdoll| ragdoll.strengths.push(LimbStrength::new("Tail", 0.0)),
            "there is no bone \"Tail\"",
        ),
        (
            |ragdoll| ragdoll.strengths.push(LimbStrength::new("Head", -1.0)),
            "from 0 to 1",
        ),
        (
            |ragdoll| {
                *ragdoll.flinch_angle = 400.0;
                ragdoll.flinch(Shot {
                    point: Vec3::y(),
                    impulse: Vec3::x(),
                });
            },
            "Flinch Angle is 400",
        ),
    ];

    for (spoil, expected) in cases {
        let mut twins = Twins::at_rest(DOLL);
        spoil(twins.world.ragdoll(twins.hit));
        let message = only_problem(&mut twins.world, twins.hit);
        assert!(message.contains(expected) && twins.are_alike(), "{message}");
    }
}
