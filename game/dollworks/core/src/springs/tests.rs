//! Tests of a ponytail of three bones that hangs behind a body of tubes.
//!
//! The *carrier* is the body's bone that the ponytail hangs from, and a bone's *tail* is its far
//! end.

use super::{Chains, Environment, Spring, SpringPlan, SpringPreset, Swing, of_body};
use crate::{
    animation::LocalPose,
    math::{self, Mat4, Vec3},
    ragdoll::RagdollPlan,
    ray::RayHit,
    rig::{Rig, Role},
    samples::{self, Tube, assert_near},
    simd::{self, Affine, Vector},
    tailor::BodyShape,
};
use std::{f32::consts::FRAC_PI_3, sync::Arc};

const TICK: f32 = 1.0 / 60.0;
const HAIR_BONES: &[&str] = &["Hair1", "Hair2", "Hair3"];
const BONE_LENGTH: f32 = 0.15;
/// The number that [`modelled`] takes for the tip of the ponytail.
const TIP: usize = 3;
/// The factor on the radii of the sample body's tubes that leaves them as they are.
const USUAL_GIRTH: f32 = 1.0;
/// The name to give a plan when the game asks for no clip.
const NO_CLIP: &str = "";

/// Where a joint of the ponytail is modelled. Number 0 is its root, and number 3 is its tip.
fn modelled(joint: usize) -> Vec3 {
    Vec3::new(0.0, 1.7 - BONE_LENGTH * joint as f32, -0.2)
}

/// The chains that are found on a body with a ponytail.
fn ponytail(settings: &[Spring]) -> Arc<Chains> {
    let mut bones = samples::mixamo();
    let mut parent = bones.iter().position(|(name, ..)| name == "Head");
    for (joint, &name) in HAIR_BONES.iter().enumerate() {
        bones.push((name.to_owned(), parent, modelled(joint)));
        parent = Some(bones.len() - 1);
    }
    let mut tubes = samples::body_tubes(USUAL_GIRTH);
    let hair_radius = 0.02;
    tubes.push(Tube::closed(
        HAIR_BONES,
        [modelled(0), modelled(TIP)],
        hair_radius,
    ));
    let vrm = None;
    let animated_bones = [];
    of_body(
        &samples::skinned(&bones, &tubes),
        vrm,
        &animated_bones,
        settings,
    )
}

fn no_ground(_origin: Vec3, _direction: Vec3, _length: f32) -> Option<RayHit> {
    None
}

/// A body in its bind pose that wears the ponytail as a wig, so no capsule is fitted to the hair.
struct Wearer {
    body: Arc<Rig>,
    chains: Arc<Chains>,
    swing: Swing,
    wind: Vec3,
}

impl Wearer {
    fn new(settings: &[Spring]) -> Self {
        let body = samples::body(USUAL_GIRTH);
        let chains = ponytail(settings);
        let plan = SpringPlan::shared(&body, &[&*chains], NO_CLIP, &BodyShape::default());
        let earlier_swing = None;
        Self {
            body,
            chains,
            swing: Swing::new(plan, earlier_swing),
            wind: Vec3::zeros(),
        }
    }

    /// Lets `dt` seconds pass, at the end of which `root` places the body in the world.
    fn tick(&mut self, root: Mat4, dt: f32) {
        // A plan's frames are the body's bones whose world transforms the solver reads.
        let mut frames: Vec<Affine> = Vec::new();
        for frame in &self.swing.plan().frames {
            frames.push(simd::affine(&(root * self.body.bones[frame.bone].bind)));
        }
        let environment = Environment {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            wind: self.wind,
            // The body is not a ragdoll.
            is_limp: false,
        };
        // The solver asks for the feet's positions to tell a rider, who has no floor.
        let no_feet = Vec::<Vector>::new;
        let animated = self
            .swing
            .advance(frames, &no_feet, environment, &no_ground, dt);
        // `None` would mean that a frame was not finite or had no size.
        assert!(animated.is_some());
    }

    /// Keeps the body in one place for two seconds, which is long enough for still hair to sleep.
    fn stay(&mut self, root: Mat4) {
        for _ in 0..120 {
            self.tick(root, TICK);
        }
    }

    /// The far end of each of the ponytail's bones, in the space of the body's model.
    fn tails(&self) -> [Vec3; 3] {
        let mut transform = self.body.bones[self.chains.bones[0].carrier_host_bone].bind;
        let mut tails: Vec<Vec3> = Vec::new();
        for (bone, rotation) in self.chains.bones.iter().zip(self.swing.rotations()) {
            let local = LocalPose {
                rotation: rotation.unwrap(),
                ..bone.rest
            };
            transform *= local.matrix();
            tails.push(math::point(&transform, bone.local_tail));
        }
        [tails[0], tails[1], tails[2]]
    }

    fn tip(&self) -> Vec3 {
        self.tails()[2]
    }
}

/// Leans a body forward by an angle in radians, or backward by a negative one.
fn leaning(angle: f32) -> Mat4 {
    Mat4::new_rotation(Vec3::x() * angle)
}

#[test]
fn a_ponytail_is_found_as_hair_and_no_bone_of_the_body_is() {
    let chains = ponytail(&[]);

    let names: Vec<&str> = chains.bones.iter().map(|bone| bone.name.as_str()).collect();
    assert_eq!(names, HAIR_BONES);
    for bone in &chains.bones {
        assert_eq!(bone.natural_preset, SpringPreset::Hair);
        assert_near(bone.local_tail, -Vec3::y() * BONE_LENGTH, 1e-3);
    }
}

#[test]
fn hair_on_a_still_body_keeps_its_shape_and_sleeps_until_the_body_moves() {
    let mut wearer = Wearer::new(&[]);

    wearer.stay(Mat4::identity());
    assert_near(wearer.tip(), modelled(TIP), 1e-3);
    assert!(wearer.swing.is_asleep());

    wearer.tick(Mat4::new_translation(&(Vec3::x() * 0.01)), TICK);
    assert!(!wearer.swing.is_asleep());
}

#[test]
fn hair_hangs_down_from_a_body_that_leans_back() {
    let mut wearer = Wearer::new(&[]);
    let root = leaning(-FRAC_PI_3);

    wearer.stay(root);

    let [_, last_joint, tip] = wearer.tails().map(|tail| math::point(&root, tail));
    assert_near(tip, last_joint - Vec3::y() * BONE_LENGTH, 0.02);
}

#[test]
fn hair_lies_on_the_back_of_a_body_that_bows_and_does_not_sink_in() {
    let mut wearer = Wearer::new(&[]);
    // Hair collides with the capsules of the limbs that are fitted when none are listed.
    // "sample" is the name that an error would give.
    let ragdoll = RagdollPlan::shared(&wearer.body, &[], "sample").unwrap();
    let torso = ragdoll
        .limbs
        .iter()
        .find(|limb| limb.role == Some(Role::Spine))
        .unwrap();

    // The bow takes a second, since a sudden one would be treated like a teleport.
    for tick in 0..=60_u8 {
        wearer.tick(leaning(FRAC_PI_3 * f32::from(tick) / 60.0), TICK);
    }
    wearer.stay(leaning(FRAC_PI_3));

    // The hair is modelled 0.07 off the back, so a gap under 0.05 shows that it has fallen closer.
    let gaps = wearer.tails().map(|tail| torso.capsule.distance(tail));
    assert!(gaps.iter().all(|&gap| gap > 0.0), "{gaps:?}");
    assert!(gaps.iter().any(|&gap| gap < 0.05), "{gaps:?}");
}

#[test]
fn hair_trails_behind_a_runner_as_it_does_in_a_headwind() {
    let velocity = Vec3::z() * 3.0;
    let mut runner = Wearer::new(&[]);
    let mut bystander = Wearer::new(&[]);
    bystander.wind = -velocity;

    // Four seconds, for the first swing to die away.
    for tick in 0..240_u8 {
        let position = velocity * (f32::from(tick) * TICK);
        runner.tick(Mat4::new_translation(&position), TICK);
        bystander.tick(Mat4::identity(), TICK);
    }

    assert!(
        runner.tip().z < modelled(TIP).z - 0.05,
        "{:?}",
        runner.tip()
    );
    assert_near(runner.tip(), bystander.tip(), 0.01);
}

#[test]
fn hair_swings_alike_at_any_frame_rate() {
    let tip_after_half_a_second = |frames_per_second: u8| {
        let dt = 1.0 / f32::from(frames_per_second);
        let mut wearer = Wearer::new(&[]);
        wearer.stay(Mat4::identity());
        wearer.wind = Vec3::x() * 3.0;
        for _ in 0..frames_per_second / 2 {
            wearer.tick(Mat4::identity(), dt);
        }
        wearer.tip()
    };

    let usual = tip_after_half_a_second(60);
    assert!(usual.x > 0.05, "{usual:?}");
    for frames_per_second in [30, 144] {
        assert_near(tip_after_half_a_second(frames_per_second), usual, 0.02);
    }
}

#[test]
fn a_teleport_does_not_fling_the_hair() {
    let mut wearer = Wearer::new(&[]);
    wearer.stay(Mat4::identity());
    let elsewhere = Mat4::new_translation(&Vec3::new(20.0, 5.0, -10.0));

    for _ in 0..30 {
        wearer.tick(elsewhere, TICK);
        assert_near(wearer.tip(), modelled(TIP), 0.005);
    }
}

#[test]
fn shaken_hair_bends_as_far_as_its_cone_and_no_further() {
    // Settings that name no bone apply to all chains.
    let narrow = Spring {
        cone: 10.0,
        ..Spring::default()
    };
    let mut wearer = Wearer::new(&[narrow]);

    let mut widest = 0.0_f32;
    for tick in 0..120_u8 {
        // 0.2 m to each side, at 12 radians per second.
        let sway = 0.2 * (12.0 * f32::from(tick) * TICK).sin();
        wearer.tick(Mat4::new_translation(&(Vec3::x() * sway)), TICK);
        for rotation in wearer.swing.rotations().flatten() {
            widest = widest.max(rotation.angle().to_degrees());
        }
    }

    assert!((widest - 10.0).abs() < 0.5, "{widest}");
}

#[test]
fn hair_keeps_its_deflection_through_a_change_of_clothes() {
    let mut wearer = Wearer::new(&[]);
    wearer.wind = Vec3::x() * 3.0;
    wearer.stay(Mat4::identity());
    let blown = wearer.tip();
    assert!(blown.x > 0.05, "{blown:?}");

    let plan = SpringPlan::shared(
        &wearer.body,
        &[&*wearer.chains],
        NO_CLIP,
        &BodyShape::default(),
    );
    wearer.swing = Swing::new(plan, Some(wearer.swing));
    wearer.tick(Mat4::identity(), TICK);

    assert_near(wearer.tip(), blown, 0.005);
}
