//! Tests of what names and colours say. Whole characters are tested on the art that ships.

use super::{
    ItemKind::*,
    skin_colour::{is_same, is_warm},
    words::{Meaning, meaning},
};
use crate::math::Vec3;

#[test]
fn names_say_what_a_surface_is() {
    for (mesh, material, expected) in [
        ("Avatar_Outfit_Bottom", "", Some(Meaning::Item(Trousers))),
        ("Body", "N00_008_Shoes_01_CLOTH", Some(Meaning::Item(Shoes))),
        ("TopHat", "Felt", Some(Meaning::Item(Hat))),
        ("EyeGlasses", "", Some(Meaning::Item(Glasses))),
        ("前髪", "", Some(Meaning::Item(Hair))),
        ("Eyebrows", "Hair_1", Some(Meaning::Feature)),
        ("TeethTop", "", Some(Meaning::Feature)),
        ("Body", "Skin", Some(Meaning::Skin)),
        // These only start like "cap", "hat" and "top".
        ("Captain_Body", "Hatch", None),
        ("Topology", "", None),
    ] {
        assert_eq!(meaning(mesh, material), expected, "{mesh}, {material}");
    }
}

#[test]
fn skin_is_told_from_colours_that_are_near_it() {
    let pale = Vec3::new(1.0, 0.82, 0.8);
    let tan = Vec3::new(0.9, 0.7, 0.55);
    let [shaded, flushed, blond] = [
        tan * 0.8,
        Vec3::new(0.9, 0.66, 0.56),
        Vec3::new(0.87, 0.74, 0.52),
    ];
    assert!(is_same(shaded, tan) && is_same(flushed, tan));
    assert!(!is_same(blond, tan) && !is_same(Vec3::repeat(0.95), pale));

    assert!(is_warm(pale) && is_warm(Vec3::new(0.3, 0.18, 0.1)));
    assert!(!is_warm(Vec3::new(0.35, 0.67, 0.25)) && !is_warm(Vec3::new(0.61, 0.6, 0.59)));
}
