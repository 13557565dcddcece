//! Tests of what is found on a whole rig, and of putting one model on the bones of another.

use super::{FindBoneError, Fit, FitOptions, Rig, Role, surface::surface_points};
use crate::{
    math::{self, Vec3},
    problem::ProblemKind,
    samples::{self, Tube, UNREAL, assert_near, mixamo},
};
use std::sync::Arc;

/// The factor on the thickness of the sample body's trunk and limbs.
const NORMAL_GIRTH: f32 = 1.0;
/// The radius of each tube of cloth, in metres.
const CLOTH_RADIUS: f32 = 0.05;
const LEFT_ARM: &[&str] = &["LeftArm", "LeftForeArm"];
// Where the sample skeleton has these joints.
const LEFT_SHOULDER: Vec3 = Vec3::new(0.2, 1.45, 0.0);
const LEFT_WRIST: Vec3 = Vec3::new(0.75, 1.45, 0.0);

/// Asserts that a sleeve, worn by `host`, has this radius round its left arm from shoulder to
/// wrist.
#[track_caller]
fn assert_is_worn_on_left_arm(host: &Rig, sleeve: &Arc<Rig>, radius: f32) {
    let fit = Fit::plan(host, sleeve, "sleeve", &FitOptions::default()).unwrap();
    let positions = samples::drawn_positions(host, &fit.surfaces());

    for position in &positions {
        let from_bone = (position - LEFT_SHOULDER).yz().norm();
        assert!((from_bone - radius).abs() < 1e-3, "{position:?}");
    }
    let (min, max) = math::bounds(positions);
    assert!((min.x - LEFT_SHOULDER.x).abs() < 1e-3, "{min:?}");
    assert!((max.x - LEFT_WRIST.x).abs() < 1e-3, "{max:?}");
}

#[test]
fn roles_are_found_under_either_naming_convention() {
    for bones in [mixamo(), samples::humanoid(UNREAL, ["l", "r"])] {
        let rig = samples::rig(&bones);
        assert_eq!(rig.humanoid.incomplete_reason(), None);
        // Where the sample skeleton has these joints.
        for (role, position) in [
            (Role::Hips, Vec3::new(0.0, 1.0, 0.0)),
            (Role::Head, Vec3::new(0.0, 1.6, 0.0)),
            (Role::LeftForearm, Vec3::new(0.5, 1.45, 0.0)),
            (Role::RightShin, Vec3::new(-0.1, 0.5, 0.0)),
        ] {
            let bone = rig.humanoid.bone(role).unwrap();
            assert_near(rig.bind_position(bone), position, 1e-5);
        }
    }
}

#[test]
fn up_and_ahead_are_found_whichever_axes_a_file_uses() {
    for turn in math::cube_rotations() {
        let rig = samples::rig(&samples::moved(&mixamo(), |position| turn * position));
        let stance = rig.humanoid.stance(&rig).unwrap();
        assert_near(stance * Vec3::y(), turn * Vec3::y(), 1e-4);
        assert_near(stance * Vec3::z(), turn * Vec3::z(), 1e-4);
    }
}

#[test]
fn a_mistyped_role_is_refused_with_the_right_one() {
    let rig = samples::rig(&samples::humanoid(UNREAL, ["l", "r"]));
    let Err(FindBoneError::Missing { nearest_role, .. }) = rig.find("RightHnad") else {
        panic!("the name is not reported as missing");
    };
    assert_eq!(nearest_role, Some(Role::RightHand));
}

#[test]
fn a_bone_with_no_child_ends_where_its_skin_does() {
    let body = samples::body(NORMAL_GIRTH);
    let crown = body.skin_end(body.find("Head").unwrap()).unwrap();
    // The sample body is 1.8 tall.
    assert_near(crown, Vec3::new(0.0, 1.8, 0.0), 1e-3);
}

#[test]
fn surface_points_are_spread_by_area_and_not_by_vertices() {
    let ends = [Vec3::zeros(), Vec3::y()];
    // The tubes have equally many vertices, but radii of 0.3 and 0.1, so the head's has a quarter
    // of the area and should get 250 of 1000 points.
    let tubes = [
        Tube::open(&["Hips"], ends, 0.3),
        Tube::open(&["Head"], ends, 0.1),
    ];
    let rig = samples::skinned(&mixamo(), &tubes);
    let head = rig.find("Head").unwrap();

    let points = surface_points(&rig, 1000);

    let on_head = points.iter().filter(|(bone, _)| *bone == head).count();
    assert!(points.len().abs_diff(1000) <= 2, "{}", points.len());
    assert!(on_head.abs_diff(250) <= 2, "{on_head}");
}

#[test]
fn a_sleeve_made_in_an_a_pose_goes_round_an_arm_in_a_t_pose() {
    let bones = samples::moved(&mixamo(), samples::in_a_pose);
    let ends = [LEFT_SHOULDER, samples::in_a_pose(LEFT_WRIST)];
    let sleeve = samples::skinned(&bones, &[Tube::open(LEFT_ARM, ends, CLOTH_RADIUS)]);
    assert_is_worn_on_left_arm(&samples::body(NORMAL_GIRTH), &sleeve, CLOTH_RADIUS);
}

#[test]
fn a_sleeve_made_in_centimetres_fits_a_body_in_metres() {
    let bones = samples::moved(&mixamo(), |position| position * 100.0);
    let ends = [LEFT_SHOULDER * 100.0, LEFT_WRIST * 100.0];
    let radius_in_cm = 5.0;
    let sleeve = samples::skinned(&bones, &[Tube::open(LEFT_ARM, ends, radius_in_cm)]);
    assert_is_worn_on_left_arm(&samples::body(NORMAL_GIRTH), &sleeve, CLOTH_RADIUS);
}

#[test]
fn a_sleeve_for_a_longer_arm_is_shortened_but_not_narrowed() {
    let lengthen_arms = |position: Vec3| {
        let past_shoulder = (position.x.abs() - LEFT_SHOULDER.x).max(0.0);
        position + Vec3::x() * (0.5 * past_shoulder * position.x.signum())
    };
    let bones = samples::moved(&mixamo(), lengthen_arms);
    let ends = [LEFT_SHOULDER, lengthen_arms(LEFT_WRIST)];
    let sleeve = samples::skinned(&bones, &[Tube::open(LEFT_ARM, ends, CLOTH_RADIUS)]);
    assert_is_worn_on_left_arm(&samples::body(NORMAL_GIRTH), &sleeve, CLOTH_RADIUS);
}

#[test]
fn a_part_on_bones_that_the_host_lacks_is_refused_with_their_names() {
    // One bone, with no parent.
    let bones = [("Tentacle".to_owned(), None, Vec3::y())];
    let tube = Tube::open(&["Tentacle"], [Vec3::y(), Vec3::zeros()], CLOTH_RADIUS);
    let part = samples::skinned(&bones, &[tube]);

    let result = Fit::plan(
        &samples::body(NORMAL_GIRTH),
        &part,
        "sock",
        &FitOptions::default(),
    );

    let Err(problem) = result else {
        panic!("the part is worn");
    };
    assert_eq!(problem.kind, ProblemKind::BonesDoNotMatch);
    assert!(problem.message.contains("Tentacle"), "{problem}");
}
