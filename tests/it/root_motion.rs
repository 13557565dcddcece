//! A started clip that travels or turns moves its character.

use fyrox::scene::{
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape},
    rigidbody::RigidBodyBuilder,
    transform::TransformBuilder,
};
use game::walker::{SOLID, Walker};
use std::{f32::consts::FRAC_PI_2, path::PathBuf};
use tests::{prelude::*, wardrobe::third_party_rig};

const TICK_RATES: [f32; 3] = [30.0, 60.0, 144.0];

/// What moves a character.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mover {
    /// It has no capsule.
    Transform,
    /// A dynamic capsule that drags over the floor, and that no code drives.
    Capsule,
    /// A capsule that the starter's walker holds up, and tells to stand still.
    Walker,
}

const MOVERS: [Mover; 3] = [Mover::Transform, Mover::Capsule, Mover::Walker];

/// A world with one character, which has Locomotion.
struct Yard {
    world: World,
    character: Handle<Node>,
    walker: Option<Walker>,
    dt: f32,
}

impl Yard {
    fn new(body: PathBuf, mover: Mover, ticks_per_second: f32) -> Self {
        let mut world = World::with_floor();
        let character = world.character(body);
        world.add(character, ClipPlayer::default());
        world.add(character, Locomotion::default());
        if mover != Mover::Transform {
            let radius = 0.3;
            let gap = if mover == Mover::Walker { 0.5 } else { 0.0 };
            let shape = ColliderShape::capsule(Vec3::y() * (gap + radius), Vec3::y() * 1.4, radius);
            let collider = ColliderBuilder::new(BaseBuilder::new())
                .with_shape(shape)
                .with_friction(0.5)
                .build(world.graph_mut());
            let base = BaseBuilder::new()
                .with_local_transform(TransformBuilder::new().build())
                .with_child(collider)
                .with_child(character);
            RigidBodyBuilder::new(base)
                .with_locked_rotations(true)
                .build(world.graph_mut());
        }
        let mut yard = Self {
            world,
            character,
            walker: (mover == Mover::Walker).then(Walker::default),
            dt: 1.0 / ticks_per_second,
        };
        yard.run(0.3);
        yard
    }

    fn of_plain_body(mover: Mover, ticks_per_second: f32) -> Self {
        Self::new(fault_fixture("plain.glb"), mover, ticks_per_second)
    }

    fn player(&mut self) -> &mut ClipPlayer {
        self.world.script(self.character)
    }

    fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.dt).round() as usize {
            if let Some(walker) = &mut self.walker {
                let (velocity, jump_speed) = (Vec3::zeros(), 0.0);
                let graph = self.world.graph_mut();
                walker.walk(graph, self.character, velocity, jump_speed, SOLID, self.dt);
            }
            self.world.step(self.dt);
        }
    }

    /// Plays a clip to its end, and returns where the character stands then.
    fn play(&mut self, play: Play) -> Vec3 {
        self.player().start(play);
        self.run(2.5);
        self.transform().column(3).xyz()
    }

    fn transform(&self) -> Mat4 {
        math::world_transform(self.world.graph(), self.character)
    }

    fn hips(&self) -> Vec3 {
        self.world.position(self.character, "Hips")
    }
}

/// Where the library's roll has the hips of the plain body at its start and at its end, when it is played
/// as it was made.
fn roll_as_made() -> Vec3 {
    let mut world = World::default();
    let character = world.character_playing(fault_fixture("plain.glb"), "roll");
    *world.script::<ClipPlayer>(character).once = true;
    *world.script::<ClipPlayer>(character).speed = 0.0;
    world.run(2);
    let start = world.position(character, "Hips");
    *world.script::<ClipPlayer>(character).speed = 1.0;
    world.run(150);
    world.position(character, "Hips") - start
}

/// A body whose clips move its root bone for a second: `arc` goes 2 m ahead while it turns left by a
/// quarter, `turn` only turns, and `sit` moves just the hips back.
fn body_with_root_bone(world: &World) -> PathBuf {
    let mut glb = Glb::rig(&Glb::mixamo());
    let turned = Quat::new(Vec3::y() * FRAC_PI_2);
    let turn = [Quat::identity().coords.as_slice(), turned.coords.as_slice()].concat();
    let ahead = [0.0, 0.0, 0.0, 0.0, 0.0, 2.0];
    glb.clip(
        "arc",
        &[
            ("Armature", "rotation", &turn),
            ("Armature", "translation", &ahead),
        ],
    );
    glb.clip("turn", &[("Armature", "rotation", &turn)]);

    let lifted = Quat::new(Vec3::x() * -0.5);
    let lift = [Quat::identity().coords.as_slice(), lifted.coords.as_slice()].concat();
    let back = [0.0, 0.95, 0.0, 0.0, 0.85, -0.4];
    glb.clip(
        "sit",
        &[
            ("Hips", "translation", &back),
            ("LeftUpLeg", "rotation", &lift),
            ("RightUpLeg", "rotation", &lift),
        ],
    );
    glb.write(world.path("rooted.glb"))
}

#[test]
fn a_roll_takes_the_character_along_at_any_tick_rate() {
    let travel = roll_as_made();
    assert!(travel.z > 2.0);
    for mover in MOVERS {
        for rate in TICK_RATES {
            let mut yard = Yard::of_plain_body(mover, rate);
            yard.player().start(Play::once("roll"));
            let mut hips = yard.hips();
            for _ in 0..2 * rate as usize {
                yard.run(yard.dt);
                let before = std::mem::replace(&mut hips, yard.hips());
                let feet = yard.world.graph()[yard.character].global_position();
                assert!(
                    (hips - feet).xz().norm() < 0.15,
                    "{mover:?}: the body has left its node"
                );
                assert!(
                    (hips - before).norm() < 8.0 * yard.dt,
                    "{mover:?}: the hips jump"
                );
            }
            let miss = (yard.transform().column(3).xyz() - travel).norm();
            assert!(miss < 0.02, "{mover:?} misses by {miss} m at {rate} Hz");
        }
    }
}

#[test]
fn a_wall_stops_a_roll_and_a_step_lifts_it() {
    for mover in MOVERS {
        let mut yard = Yard::of_plain_body(mover, 30.0);
        yard.world
            .add_block(Vec3::z() * 1.6, Vec3::new(5.0, 3.0, 0.1), Quat::identity());
        let end = yard.play(Play::once("roll"));
        assert!((end.z - 1.2).abs() < 0.03, "{mover:?}: {end}");
    }
    for mover in [Mover::Transform, Mover::Walker] {
        let mut yard = Yard::of_plain_body(mover, 60.0);
        yard.world
            .add_block(Vec3::z() * 6.0, Vec3::new(5.0, 0.3, 5.0), Quat::identity());
        let miss = yard.play(Play::once("roll")) - roll_as_made() - Vec3::y() * 0.3;
        assert!(miss.norm() < 0.02, "{mover:?}: {miss}");
    }
}

#[test]
fn a_root_bone_moves_and_turns_the_character_and_the_body_stays_where_the_clip_left_it() {
    let files = World::default();
    let body = body_with_root_bone(&files);
    for mover in MOVERS {
        for rate in TICK_RATES {
            let mut yard = Yard::new(body.clone(), mover, rate);
            // The second arc sets off to the left, and the turn brings it round to the right.
            for (clip, end, facing) in [
                ("arc", Vec3::new(0.0, 0.0, 2.0), Vec3::x()),
                ("arc", Vec3::new(2.0, 0.0, 2.0), -Vec3::z()),
                ("turn", Vec3::new(2.0, 0.0, 2.0), -Vec3::x()),
            ] {
                let start = yard.transform().column(3).xyz();
                let miss = yard.play(Play::once(clip)) - end;
                assert!(
                    miss.norm() < 0.02,
                    "{mover:?}, {rate} Hz, {clip} from {start}: {miss}"
                );
                assert!(yard.transform().column(2).xyz().angle(&facing) < 0.01);
                assert!((yard.hips() - end).xz().norm() < 0.05);
            }
        }
    }
}

#[test]
fn sitting_down_is_no_travel() {
    let files = World::default();
    let mut yard = Yard::new(body_with_root_bone(&files), Mover::Transform, 60.0);
    assert_eq!(yard.play(Play::held("sit")), Vec3::zeros());
    assert!((yard.hips().z + 0.4).abs() < 0.01);
}

#[test]
fn a_loop_goes_on_and_backwards_it_comes_back() {
    let travel = roll_as_made();
    let mut yard = Yard::of_plain_body(Mover::Transform, 60.0);
    let seconds = yard.player().length("roll").unwrap();
    for (speed, end) in [(1.0, travel * 3.0), (-1.0, Vec3::zeros())] {
        yard.player().start(Play::looped("roll").speed(speed));
        yard.run(3.0 * seconds);
        assert!((yard.transform().column(3).xyz() - end).norm() < 0.02);
    }
}

#[test]
fn in_place_it_stays_and_tells_the_game_how_far_it_would_have_gone() {
    let mut yard = Yard::of_plain_body(Mover::Walker, 60.0);
    yard.player().start(Play::once("roll").in_place());
    let mut told = Vec3::zeros();
    for _ in 0..120 {
        yard.run(TICK);
        told += yard
            .player()
            .root_motion()
            .map_or(Vec3::zeros(), |step| step.offset);
        assert!(yard.hips().xz().norm() < 0.15);
    }
    assert!((told - roll_as_made()).norm() < 0.02);
    assert_eq!(yard.player().root_motion(), None);
}

#[test]
fn a_roll_that_is_stopped_does_not_coast_or_slide_back() {
    let mut yard = Yard::of_plain_body(Mover::Capsule, 60.0);
    yard.player().start(Play::once("roll"));
    yard.run(0.5);
    let stopped_at = yard.transform().column(3).xyz();
    yard.player().stop();
    yard.run(1.0);
    assert!(stopped_at.z > 0.5 && (yard.hips() - stopped_at).xz().norm() < 0.05);
}

#[test]
fn a_warped_clip_ends_at_its_target() {
    for mover in MOVERS {
        for rate in TICK_RATES {
            for (clip, target) in [
                ("roll", Vec3::new(3.0, 0.0, 2.0)),
                ("roll", Vec3::new(0.0, 0.0, -1.5)),
                ("sword_3", Vec3::new(0.0, 0.0, 0.1)),
                ("punch", Vec3::new(0.2, 0.0, 0.5)),
            ] {
                let mut yard = Yard::of_plain_body(mover, rate);
                let miss = yard.play(Play::once(clip).warp_to(target)) - target;
                assert!(miss.norm() < 0.02, "{mover:?}, {rate} Hz, {clip}: {miss}");
                if clip == "roll" {
                    let askew = yard.transform().column(2).xyz().angle(&target);
                    assert!(
                        askew < 0.1,
                        "{mover:?}, {rate} Hz: it faces {askew} radians off"
                    );
                }
            }
        }
    }
}

#[test]
fn a_clip_with_no_travel_reaches_a_far_target_without_a_leap() {
    let files = World::default();
    let body = body_with_root_bone(&files);
    for (play, distance, max_speed) in [
        (Play::once("turn"), 1.0, 1.5),
        (Play::once("punch").speed(2.0), 4.0, 21.0),
    ] {
        let mut yard = Yard::new(body.clone(), Mover::Transform, 60.0);
        yard.player().start(play.warp_to(Vec3::z() * distance));
        let mut z = 0.0;
        for _ in 0..90 {
            yard.run(TICK);
            let before = std::mem::replace(&mut z, yard.transform().m34);
            assert!(z - before < max_speed * TICK);
        }
        assert!((z - distance).abs() < 0.02, "{z}");
    }
}

#[test]
fn a_roll_off_a_cliff_ends_on_the_ground() {
    let mut yard = Yard::of_plain_body(Mover::Transform, 60.0);
    yard.world
        .add_block(Vec3::zeros(), Vec3::new(5.0, 8.0, 1.5), Quat::identity());
    yard.world.place(yard.character, Vec3::y() * 8.0);
    yard.run(0.2);
    assert!(yard.play(Play::once("roll")).y.abs() < 0.01);
}

#[test]
fn a_warp_that_cannot_end_is_a_problem() {
    for play in [
        Play::looped("roll").warp_to(Vec3::z()),
        Play::once("roll").warp_to(Vec3::repeat(f32::NAN)),
    ] {
        let mut yard = Yard::of_plain_body(Mover::Transform, 60.0);
        assert_eq!(yard.play(play), Vec3::zeros());
        assert!(yard.player().problems()[0].message.contains("is warped"));
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn downloaded_clips_travel_as_far_as_they_do_when_they_are_played_as_made() {
    let library =
        third_party_rig("quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf");
    for body in crate::planted_feet::HOSTS {
        let mut yard = Yard::new(third_party_rig(body), Mover::Transform, 30.0);
        let file = yard.world.load_model(&library).ok();
        yard.player().files.push(file);
        yard.run(0.1);
        let as_made = yard.world.character(third_party_rig(body));
        let clips = yard.world.add_clips_from(as_made, &library);

        let mut travelling = Vec::new();
        for clip in clips {
            let seconds = yard.player().length(&clip).unwrap();
            yard.world.place(yard.character, Vec3::zeros());
            let end = yard.play(Play::once(&clip).speed(seconds.max(1.0)));
            if end.xz().norm() > 0.0 {
                let [first, last] = [0.0, seconds - 1e-4].map(|time| {
                    yard.world.hold_clip_at(as_made, &clip, time);
                    let thighs =
                        ["LeftThigh", "RightThigh"].map(|bone| yard.world.position(as_made, bone));
                    thighs[0].lerp(&thighs[1], 0.5)
                });
                assert!(
                    (end - (last - first)).xz().norm() < 0.02,
                    "{body}, {clip}: {end}"
                );
                travelling.push(clip);
            }
        }
        assert_eq!(travelling, ["Roll_RM", "Sword_Attack_RM"], "{body}");
    }
}
