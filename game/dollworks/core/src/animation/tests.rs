//! Tests of mixing, retargeting and IK, by where they put the joints of a sample skeleton.

use super::{
    BakedClip, Channel, ClipAnalysis, ClipRequest, Ending, FoundClip, Lane, LocalPose, Mixer,
    MixerEvent, Playback, PlaybackState, Pose, Signal, Travel, ik::TwoBone, retarget::RetargetPlan,
};
use crate::{
    math::{Mat4, Quat, Vec3},
    ray::RayHit,
    rig::{Rig, Role},
    samples::{self, UNREAL, assert_near, mixamo},
    simd::{self, Vector},
};
use rand::{Rng, SeedableRng, rngs::StdRng};
use std::{f32::consts::FRAC_PI_2, sync::Arc};

/// Where the hips of the sample skeleton rest.
const HIPS: Vec3 = Vec3::new(0.0, 1.0, 0.0);
/// A fade of no seconds.
const NO_FADE: f32 = 0.0;

fn no_ground(_origin: Vec3, _direction: Vec3, _length: f32) -> Option<RayHit> {
    None
}

fn random_vector(random: &mut StdRng) -> Vec3 {
    Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0))
}

/// A skeleton, and the mixer that animates it.
struct Actor {
    rig: Arc<Rig>,
    mixer: Mixer,
}

impl Actor {
    fn new() -> Self {
        Self {
            rig: samples::rig(&mixamo()),
            mixer: Mixer::default(),
        }
    }

    /// A clip of one second that moves the hips from one offset to another.
    fn hips_clip(&self, from: Vec3, to: Vec3) -> BakedClip {
        let hips = self.rig.find("Hips").unwrap();
        let values = vec![(HIPS + from).push(0.0), (HIPS + to).push(0.0)];
        BakedClip::new(vec![(hips, Channel::Position)], vec![0.0, 1.0], values)
    }

    fn play(&mut self, clip: BakedClip, request: ClipRequest) {
        let metrics = None;
        let analysis = Arc::new(ClipAnalysis::new(Arc::new(clip), &request.clip, metrics));
        let find_clip = |_: &str| {
            Ok(FoundClip {
                analysis: analysis.clone(),
                marks: Vec::new(),
            })
        };
        // The game starts the clip, its files are loaded, and it fades in as usual.
        let (is_setting, loading, is_bare) = (false, false, false);
        self.mixer.start(request, is_setting);
        let reasons = self
            .mixer
            .find_clips(&self.rig, find_clip, loading, is_bare);
        assert!(reasons.is_empty(), "{reasons:?}");
    }

    /// Where a joint is drawn now.
    fn position(&self, bone: &str) -> Vec3 {
        let mut playback = Playback::default();
        // An action is a clip for the whole body, and an overlay is one for a part of it.
        for lane in [Lane::Action, Lane::Overlay] {
            playback.layers.extend(self.mixer.layers(lane));
        }
        let mut pose = Pose::at_rest(self.rig.clone());
        let tick = 0;
        playback.apply(&mut pose, &mut PlaybackState::default(), &no_ground, tick);
        pose.position(pose.find(bone).unwrap())
    }
}

fn request(clip: &str, ending: Ending, fade: f32) -> ClipRequest {
    ClipRequest {
        clip: clip.to_owned(),
        ending,
        speed: 1.0,
        fade,
        // No part of the body is named, so the clip moves all of it.
        part: None,
        start_fraction: 0.0,
        travel: Travel::Followed,
        faced_point: None,
        keeps_both_hands: None,
    }
}

/// The pose of the rig `host` when it follows a pose of another rig.
fn retargeted(host: &Arc<Rig>, source: &Pose) -> Pose {
    let plan = RetargetPlan::new(host, source.shared_rig()).unwrap();
    let matrices = plan.host_locals(&source.all_in_world());
    let locals = matrices.iter().map(LocalPose::from_matrix).collect();
    Pose::new(host.clone(), Mat4::identity(), locals)
}

/// The direction in which a long bone of an arm or a leg points.
fn limb_direction(pose: &Pose, role: Role) -> Vec3 {
    let joint = |role: Role| pose.position(pose.rig().humanoid.bone(role).unwrap());
    (joint(role.tip().unwrap()) - joint(role)).normalize()
}

#[test]
fn a_limb_reaches_any_target_in_range_and_keeps_its_bone_lengths() {
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..500 {
        let upper: f32 = random.gen_range(0.2..0.6);
        let lower: f32 = random.gen_range(0.2..0.6);
        // The target stays clear of the fold margin, which would stop the limb short of it.
        let min_distance = (upper - lower).abs() + 0.02;
        let distance: f32 = random.gen_range(min_distance..upper + lower);
        let direction: Vector = simd::vector(random_vector(&mut random)).normalize();
        let pole = direction.any_orthonormal_vector();
        let limb = TwoBone {
            upper_bone_length: upper,
            lower_bone_length: lower,
            direction,
            distance,
            max_reach: upper + lower,
            fold_margin: 0.01,
            bend_direction: pole,
        };

        let solution = limb.solve();

        assert!(solution.end_joint.distance(direction * distance) < 1e-4);
        assert!((solution.middle_joint.length() - upper).abs() < 1e-4);
        assert!((solution.middle_joint.distance(solution.end_joint) - lower).abs() < 1e-4);
        assert!(solution.middle_joint.dot(pole) > -1e-4);
    }
}

#[test]
fn a_new_clip_takes_over_from_the_old_one_in_its_fade_time() {
    let mut actor = Actor::new();
    actor.play(
        actor.hips_clip(Vec3::x(), Vec3::x()),
        request("old", Ending::Loop, NO_FADE),
    );
    actor.mixer.advance(0.25);

    let fade_seconds = 0.5;
    actor.play(
        actor.hips_clip(Vec3::z(), Vec3::z()),
        request("new", Ending::Loop, fade_seconds),
    );
    assert_near(actor.position("Hips"), HIPS + Vec3::x(), 1e-5);

    actor.mixer.advance(0.25);
    assert_near(
        actor.position("Hips"),
        HIPS + Vec3::new(0.5, 0.0, 0.5),
        1e-5,
    );

    actor.mixer.advance(0.25);
    assert_near(actor.position("Hips"), HIPS + Vec3::z(), 1e-5);
    assert_eq!(actor.mixer.layers(Lane::Action).count(), 1);
}

#[test]
fn a_clip_ends_once_and_then_holds_its_last_pose_or_fades_out() {
    let fade_seconds = 0.25;
    for (ending, last_position) in [(Ending::Hold, HIPS + Vec3::z()), (Ending::FadeOut, HIPS)] {
        let mut actor = Actor::new();
        actor.play(
            actor.hips_clip(Vec3::zeros(), Vec3::z()),
            request("step", ending, fade_seconds),
        );

        let mut events = Vec::new();
        // Two seconds, which outlasts the clip and its fade.
        for _ in 0..16 {
            actor.mixer.advance(0.125);
            events.extend(actor.mixer.take_events());
        }

        assert_eq!(events, [MixerEvent::Ended("step".to_owned())]);
        assert_near(actor.position("Hips"), last_position, 1e-5);
        assert_eq!(actor.mixer.playing().count(), 0);
    }
}

#[test]
fn a_signal_comes_once_in_each_loop_at_any_frame_rate() {
    for ticks_per_second in [2_u8, 8, 64] {
        let mut actor = Actor::new();
        let mut clip = actor.hips_clip(Vec3::zeros(), Vec3::z());
        // A tick ends exactly on it, where it could be sent twice or never.
        clip.signals.push(Signal {
            name: "footfall".to_owned(),
            time: 0.5,
        });
        actor.play(clip, request("walk", Ending::Loop, NO_FADE));

        let mut events = Vec::new();
        // Three loops of the one-second clip.
        for _ in 0..3 * ticks_per_second {
            actor.mixer.advance(1.0 / f32::from(ticks_per_second));
            events.extend(actor.mixer.take_events());
        }

        let footfall = MixerEvent::Signal {
            clip: "walk".to_owned(),
            signal: "footfall".to_owned(),
        };
        assert_eq!(events.len(), 3, "{ticks_per_second}");
        assert!(events.iter().all(|event| *event == footfall));
    }
}

#[test]
fn a_clip_with_a_negative_speed_plays_from_its_end() {
    let mut actor = Actor::new();
    let backwards = ClipRequest {
        speed: -2.0,
        ..request("step", Ending::Hold, NO_FADE)
    };
    actor.play(actor.hips_clip(Vec3::zeros(), Vec3::z()), backwards);

    actor.mixer.advance(0.125);

    // At twice the speed, an eighth of a second goes back a quarter of the clip.
    assert_near(actor.position("Hips"), HIPS + Vec3::z() * 0.75, 1e-5);
}

#[test]
fn an_overlay_moves_only_its_part_and_rides_on_the_clip_under_it() {
    let mut actor = Actor::new();
    actor.play(
        actor.hips_clip(Vec3::z(), Vec3::z()),
        request("lunge", Ending::Loop, NO_FADE),
    );
    let columns =
        ["LeftArm", "RightArm"].map(|arm| (actor.rig.find(arm).unwrap(), Channel::Rotation));
    let quarter_turn = Quat::new(Vec3::z() * FRAC_PI_2).coords;
    let both_arms = BakedClip::new(columns.to_vec(), vec![0.0, 1.0], vec![quarter_turn; 4]);
    let left_arm_only = ClipRequest {
        part: Some("LeftUpperArm".to_owned()),
        ..request("wave", Ending::Loop, NO_FADE)
    };

    actor.play(both_arms, left_arm_only);
    actor.mixer.advance(0.25);

    // The left arm, 0.55 long, points up from its shoulder at (0.2, 1.45). The right hand stays as
    // in the T-pose. The lunge takes both 1 along Z.
    assert_near(actor.position("LeftHand"), Vec3::new(0.2, 2.0, 1.0), 1e-4);
    assert_near(
        actor.position("RightHand"),
        Vec3::new(-0.75, 1.45, 1.0),
        1e-4,
    );
}

#[test]
fn limbs_point_alike_when_a_clip_goes_between_a_t_pose_and_an_a_pose() {
    let t_pose = samples::rig(&mixamo());
    let unreal = samples::humanoid(UNREAL, ["l", "r"]);
    let a_pose = samples::rig(&samples::moved(&unreal, samples::in_a_pose));
    let roles = Role::ARMS.into_iter().chain(Role::LEGS).flatten();
    // Only upper arms, forearms, thighs and shins have a `tip`: the role at their far end.
    let long_bones: Vec<Role> = roles.filter(|role| role.tip().is_some()).collect();
    let mut random = StdRng::seed_from_u64(2);

    for (source, host) in [(&t_pose, &a_pose), (&a_pose, &t_pose)] {
        for _ in 0..10 {
            let mut pose = Pose::at_rest(source.clone());
            for bone in source.joints() {
                pose.turn(bone, Quat::new(random_vector(&mut random)));
            }

            let host_pose = retargeted(host, &pose);

            for &role in &long_bones {
                assert_near(
                    limb_direction(&host_pose, role),
                    limb_direction(&pose, role),
                    1e-3,
                );
            }
        }
    }
}

#[test]
fn a_body_of_twice_the_size_strides_and_crouches_twice_as_far() {
    let source = samples::rig(&mixamo());
    let unreal = samples::humanoid(UNREAL, ["l", "r"]);
    let giant = samples::rig(&samples::moved(&unreal, |position| position * 2.0));
    let mut lunge = Pose::at_rest(source.clone());
    lunge.move_to(source.find("Hips").unwrap(), Vec3::new(0.0, 0.8, 0.5));

    let pose = retargeted(&giant, &lunge);

    let hips = pose.position(giant.find("Hips").unwrap());
    assert_near(hips, Vec3::new(0.0, 1.6, 1.0), 1e-4);
}
