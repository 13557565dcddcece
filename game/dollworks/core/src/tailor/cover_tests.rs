//! Tests of which skin a shirt hides, on a body of tubes.
//!
//! The body has one surface, `skins[0]`.

use super::cover;
use crate::{
    math::Vec3,
    rig::{Rig, SkinnedSurface},
    samples::{self, SHIRT_HEIGHTS, TRUNK_RADIUS},
};

/// The factor on the thickness of the sample body's trunk and limbs.
const NORMAL_GIRTH: f32 = 1.0;
/// The radius of a shirt that lies 1.5 cm off the skin.
const SNUG_RADIUS: f32 = TRUNK_RADIUS + 0.015;
const X_AXIS: usize = 0;
const Y_AXIS: usize = 1;

/// For each of the body's triangles: whether an opaque item hides it.
fn hidden_under(body: &Rig, item: &[SkinnedSurface]) -> Vec<bool> {
    let opaque = vec![item[0].geometry.read().triangles];
    let skins = [Some(body.skins[0].to_skinned_surface())];
    cover::covered_triangles(body, &skins, item, &opaque).concat()
}

fn skin_triangles(body: &Rig) -> Vec<[Vec3; 3]> {
    samples::drawn_triangles(body, &body.skins[0].to_skinned_surface())
}

/// Whether all corners are between two coordinates along an axis.
fn is_between(corners: &[Vec3; 3], axis: usize, low: f32, high: f32) -> bool {
    corners
        .iter()
        .all(|corner| (low..=high).contains(&corner[axis]))
}

#[test]
fn a_shirt_hides_the_skin_well_inside_it_and_none_beyond_its_edges() {
    let body = samples::body(NORMAL_GIRTH);
    let triangles = skin_triangles(&body);
    let [hem, top] = SHIRT_HEIGHTS;

    let hidden = hidden_under(&body, &samples::shirt(SNUG_RADIUS));

    assert_eq!(hidden.len(), triangles.len());
    assert!(hidden.contains(&true));
    for (corners, is_hidden) in triangles.iter().zip(hidden) {
        if is_between(corners, Y_AXIS, hem + 0.06, top - 0.06) {
            assert!(is_hidden, "{corners:?}");
        }
        // Skin just inside an edge can be seen through the gap.
        if !is_between(corners, Y_AXIS, hem + 0.02, top - 0.02) {
            assert!(!is_hidden, "{corners:?}");
        }
    }
}

#[test]
fn skin_that_pokes_a_little_through_a_shirt_is_hidden() {
    let body = samples::body(NORMAL_GIRTH);
    let tight = samples::shirt(TRUNK_RADIUS - 0.01);
    assert!(hidden_under(&body, &tight).contains(&true));
}

#[test]
fn cloth_that_stands_far_off_the_skin_hides_none() {
    let body = samples::body(NORMAL_GIRTH);
    // 10 cm is more than the widest gap at which cloth still hides skin.
    let barrel = samples::shirt(TRUNK_RADIUS + 0.1);
    assert!(!hidden_under(&body, &barrel).contains(&true));
}

#[test]
fn cloth_that_can_swing_away_hides_no_skin() {
    let body = samples::body(NORMAL_GIRTH);
    let mut poncho = samples::shirt(SNUG_RADIUS);
    // An id other than 0 marks a bone that the item adds to the body, as a skirt's bones are.
    for anchor in &mut poncho[0].joint_bindings {
        anchor.item_bone = 1;
    }
    assert!(!hidden_under(&body, &poncho).contains(&true));
}

#[test]
fn hiding_a_forearm_by_name_removes_the_skin_from_elbow_to_wrist() {
    let body = samples::body(NORMAL_GIRTH);
    let triangles = skin_triangles(&body);
    let (bones, error) = cover::resolve_hides(&body, &["LeftForearm".to_owned()]);
    assert_eq!(error, None);

    let hidden =
        cover::triangles_on_bones(&body, &[Some(body.skins[0].to_skinned_surface())], &bones)
            .concat();

    assert_eq!(hidden.len(), triangles.len());
    // Where the sample skeleton has these joints.
    let (elbow_x, wrist_x) = (0.5, 0.75);
    for (corners, is_hidden) in triangles.iter().zip(hidden) {
        assert_eq!(
            is_hidden,
            is_between(corners, X_AXIS, elbow_x, wrist_x),
            "{corners:?}"
        );
    }
}
