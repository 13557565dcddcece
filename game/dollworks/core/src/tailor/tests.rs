//! Tests of tailoring, layering and body shapes, with tube shirts on bodies of tubes.
//!
//! The trunk is round, so a vertex is outside it if it is further from the Y axis than its radius.

use super::{Anatomy, BodyShape, Garment, Source, Sunk, layer, neighbouring_garments, reshape};
use crate::{
    math::{self, Vec3},
    rig::{Rig, SkinnedSurface},
    samples::{self, TRUNK_RADIUS, assert_near},
};
use std::sync::Arc;

/// A girth is a factor on the radii of the sample body's trunk and limbs.
const THIN_GIRTH: f32 = 1.0;
const STOUT_GIRTH: f32 = 1.3;
const STOUT_RADIUS: f32 = TRUNK_RADIUS * STOUT_GIRTH;
/// How far off the skin a shirt is made, in metres.
const EASE: f32 = 0.015;
/// The furthest that a shirt may be off the skin without counting as baggy, in metres.
const MAX_CLEARANCE: f32 = 0.035;
/// The source of an item when the body that it was made for is not known.
const UNKNOWN_SOURCE: Option<&Source> = None;

/// The distance of each vertex from the trunk's axis.
fn radii(body: &Rig, surfaces: &[SkinnedSurface]) -> Vec<f32> {
    let positions = samples::drawn_positions(body, surfaces);
    positions
        .iter()
        .map(|position| position.xz().norm())
        .collect()
}

/// The shirt of a body of this girth, tailored for `wearer`.
fn shirt_from_body(girth: f32, wearer: &Arc<Rig>) -> Vec<SkinnedSurface> {
    let shirt = samples::shirt(TRUNK_RADIUS * girth + EASE);
    let source = Source {
        rig: samples::body(girth),
        surfaces: Some(shirt.clone()),
    };
    let garment = Garment::tailor(wearer, shirt, Some(&source)).unwrap();
    garment.surfaces.expect("the shirt is reshaped")
}

/// Asserts that a shirt is outside a trunk of this radius, and is not baggy on it.
#[track_caller]
fn assert_fits(body: &Rig, shirt: &[SkinnedSurface], trunk_radius: f32) {
    let radii = radii(body, shirt);
    assert!(!radii.is_empty());
    for radius in radii {
        let clearance = radius - trunk_radius;
        assert!((0.0..MAX_CLEARANCE).contains(&clearance), "{clearance}");
    }
}

#[test]
fn a_shirt_that_fits_is_worn_as_it_was_made() {
    let shirt = samples::shirt(TRUNK_RADIUS + EASE);
    let garment = Garment::tailor(&samples::body(THIN_GIRTH), shirt, UNKNOWN_SOURCE).unwrap();
    // A garment has surfaces only if tailoring has changed it.
    assert!(garment.surfaces.is_none());
}

#[test]
fn a_shirt_made_for_a_thin_body_ends_outside_a_stout_one() {
    let stout = samples::body(STOUT_GIRTH);
    let shirt = shirt_from_body(THIN_GIRTH, &stout);
    assert_fits(&stout, &shirt, STOUT_RADIUS);

    let (min, max) = math::bounds(samples::drawn_positions(&stout, &shirt));
    let [hem, top] = samples::SHIRT_HEIGHTS;
    assert!((min.y - hem).abs() < 0.03, "{min:?}");
    assert!((max.y - top).abs() < 0.03, "{max:?}");
}

#[test]
fn a_shirt_made_for_a_stout_body_is_taken_in_on_a_thin_one() {
    let thin = samples::body(THIN_GIRTH);
    let shirt = shirt_from_body(STOUT_GIRTH, &thin);
    assert_fits(&thin, &shirt, TRUNK_RADIUS);
}

#[test]
fn a_tight_shirt_from_an_unknown_body_is_let_out() {
    let body = samples::body(THIN_GIRTH);
    let garment =
        Garment::tailor(&body, samples::shirt(TRUNK_RADIUS - 0.01), UNKNOWN_SOURCE).unwrap();
    let shirt = garment.surfaces.expect("the shirt is let out");
    assert_fits(&body, &shirt, TRUNK_RADIUS);
}

#[test]
fn a_snug_jacket_ends_outside_a_looser_shirt() {
    let body = samples::body(THIN_GIRTH);
    let shirt =
        Garment::tailor(&body, samples::shirt(TRUNK_RADIUS + 0.025), UNKNOWN_SOURCE).unwrap();
    let jacket =
        Garment::tailor(&body, samples::shirt(TRUNK_RADIUS + 0.012), UNKNOWN_SOURCE).unwrap();

    let [shirt_layer, jacket_layer] = [1, 2];
    let layered = layer(&[(&jacket, jacket_layer), (&shirt, shirt_layer)]);

    // An entry is `None` if layering has left that garment as it was.
    let jacket_surfaces = layered[0].as_ref().unwrap_or(&jacket.original_surfaces);
    let shirt_surfaces = layered[1].as_ref().unwrap_or(&shirt.original_surfaces);
    let jacket_radii = radii(&body, jacket_surfaces);
    let shirt_radii = radii(&body, shirt_surfaces);
    // The two have their vertices at the same heights and angles.
    for (outer, inner) in jacket_radii.into_iter().zip(shirt_radii) {
        assert!(
            outer > inner,
            "the jacket is at {outer}, and the shirt at {inner}"
        );
        assert!(inner > TRUNK_RADIUS, "the shirt is in the skin, at {inner}");
    }
}

#[test]
fn each_garment_of_a_stack_of_forty_is_compared_only_with_the_few_under_it() {
    let body = samples::body(THIN_GIRTH);
    let shirt =
        Garment::tailor(&body, samples::shirt(TRUNK_RADIUS + EASE), UNKNOWN_SOURCE).unwrap();
    let stack: Vec<_> = (0..40).map(|layer| (&shirt, layer)).collect();

    let pairs = neighbouring_garments(&stack);

    assert!(pairs.len() <= 4 * stack.len(), "{} pairs", pairs.len());
    assert!((1..40).all(|outer| pairs.contains(&[outer - 1, outer])));
}

#[test]
fn a_wearer_with_no_skin_is_refused() {
    let skeleton = samples::rig(&samples::mixamo());
    let Err(reason) = Garment::tailor(&skeleton, samples::shirt(0.15), UNKNOWN_SOURCE) else {
        panic!("the shirt is tailored");
    };
    assert!(reason.contains("no skin"), "{reason}");
}

#[test]
fn a_shirt_grows_with_a_heavier_body_and_stays_outside_it() {
    let body = samples::body(THIN_GIRTH);
    let anatomy = Anatomy::of(&body).unwrap();
    let heavy = BodyShape::default().with("weight", 100);
    let shirt = samples::shirt(TRUNK_RADIUS + EASE);

    let heavy_skin = reshape(&anatomy, &heavy, &[body.skins[0].to_skinned_surface()]).unwrap();
    let heavy_shirt = reshape(&anatomy, &heavy, &shirt).unwrap();

    let skin = samples::drawn_triangles(&body, &heavy_skin[0]);
    let unchanged = Sunk::measure(&skin, &samples::drawn_triangles(&body, &shirt[0]));
    let grown = Sunk::measure(&skin, &samples::drawn_triangles(&body, &heavy_shirt[0]));
    // `share` is the fraction of the shirt's area that is inside the body.
    assert!(unchanged.share > 0.5, "{unchanged:?}");
    assert!(grown.share < 0.001, "{grown:?}");
}

#[test]
fn the_head_slider_grows_the_head_by_a_quarter_and_nothing_else() {
    let body = samples::body(THIN_GIRTH);
    let anatomy = Anatomy::of(&body).unwrap();
    let skin = [body.skins[0].to_skinned_surface()];
    let head = body.find("Head").unwrap();
    let joint = body.bind_position(head);

    let shaped = reshape(&anatomy, &BodyShape::default().with("head", 100), &skin).unwrap();

    let positions = samples::drawn_positions(&body, &shaped);
    for ((bone, before), after) in body.bind_vertices().into_iter().zip(positions) {
        let growth: f32 = if bone == head { 1.25 } else { 1.0 };
        let expected: Vec3 = joint + (before - joint) * growth;
        assert_near(after, expected, 1e-3);
    }
}

#[test]
fn a_shirt_is_measured_as_sunk_inside_the_trunk_and_as_clear_outside() {
    let body = samples::body(THIN_GIRTH);
    let skin = samples::drawn_triangles(&body, &body.skins[0].to_skinned_surface());
    let measure = |gap: f32| {
        let shirt = samples::shirt(TRUNK_RADIUS + gap);
        Sunk::measure(&skin, &samples::drawn_triangles(&body, &shirt[0]))
    };

    let inside = measure(-0.02);
    let outside = measure(0.02);

    // `share` is the fraction of the shirt's area that is inside the body, and `showing` is the
    // fraction with skin visible over it. `gap` is its median distance from the skin.
    assert!(inside.share > 0.99, "{inside:?}");
    assert!(inside.showing > 0.99, "{inside:?}");
    assert!(outside.share < 0.001, "{outside:?}");
    assert!((outside.gap - 0.02).abs() < 0.001, "{outside:?}");
}
