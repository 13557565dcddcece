//! Finds the colour of a body's skin, and tells other colours from it. All colours are in sRGB,
//! from 0 to 1.

use super::{
    BareSkin,
    figure::{Face, Figure, Zone},
};
use crate::math::Vec3;
use std::{collections::BTreeMap, ops::Range};

/// The number of bins for each channel, in the histogram that finds the commonest colour.
const HISTOGRAM_LEVELS: f32 = 10.0;
/// How many times its area a warm colour counts for. Gloves and hair can be larger than the face,
/// but are seldom of its hue.
const WARM_COLOUR_WEIGHT: f32 = 4.0;
/// A colour with no more red than this is too dark to count as warm.
const MIN_WARM_RED: f32 = 0.25;
/// The floor for each channel of a skin colour, so that dividing by that colour is safe.
const MIN_CHANNEL: f32 = 0.02;

/// How bright a colour may be to count as skin, as a multiple of the skin colour's brightness.
const BRIGHTNESS_RATIO: Range<f32> = 0.6..1.4;
/// How far a colour's chromaticity may be from that of the skin colour to count as skin.
const MAX_CHROMA_DISTANCE: f32 = 0.06;

/// Whether a colour has the hue of human skin: more red than green, and no less green than blue.
pub fn is_warm(colour: Vec3) -> bool {
    /// Pink skin has about as much blue as green.
    const BLUE_ALLOWANCE: f32 = 0.04;
    /// A grey has no hue, though one of its channels may be the largest by this much.
    const MIN_REDNESS: f32 = 0.04;

    colour.x > colour.y + MIN_REDNESS
        && colour.y > colour.z - BLUE_ALLOWANCE
        && colour.x > MIN_WARM_RED
}

/// Whether a colour could be `skin` in another light.
pub fn is_like(colour: Vec3, skin: Vec3) -> bool {
    let brightness_ratio = colour.sum() / skin.sum();
    let chroma_distance = (colour / colour.sum() - skin / skin.sum()).norm();
    BRIGHTNESS_RATIO.contains(&brightness_ratio) && chroma_distance < MAX_CHROMA_DISTANCE
}

/// Whether a colour is that of `skin` itself, and not only like it, as blond hair is, or a white
/// shirt on pale skin.
pub(super) fn is_same(colour: Vec3, skin: Vec3) -> bool {
    /// How much redder and how much yellower its hue may be, in radians. Ears and cheeks are flushed.
    const MAX_HUE_ANGLES: [f32; 2] = [0.25, 0.1];
    /// How far from grey a colour is at least, as a fraction of how far the skin is.
    const MIN_SATURATION_RATIO: f32 = 0.5;
    /// Skin that is nearer to grey than this has no hue to compare.
    const MAX_GREY_TINT: f32 = 0.015;

    let from_grey = |colour: Vec3| (colour / colour.sum()).add_scalar(-1.0 / 3.0);
    let [tint, skin_tint] = [colour, skin].map(from_grey);
    if skin_tint.norm() < MAX_GREY_TINT {
        return is_like(colour, skin);
    }
    let is_yellower = skin_tint.cross(&tint).sum() > 0.0;
    is_like(colour, skin)
        && tint.norm() >= MIN_SATURATION_RATIO * skin_tint.norm()
        && tint.angle(&skin_tint) < MAX_HUE_ANGLES[usize::from(is_yellower)]
}

/// The faces of about one colour, in a histogram.
#[derive(Default)]
struct ColourBin {
    total_weight: f32,
    weighted_colour_sum: Vec3,
}

/// Finds the commonest colour on the face and the hands, among `candidates`.
pub(super) fn find(figure: &Figure, candidates: &[usize]) -> Option<BareSkin> {
    let visible = || {
        let faces = candidates.iter().map(|&face| &figure.faces[face]);
        faces.filter(|face| !face.albedo.is_cut_out)
    };
    let is_often_bare = |face: &&Face| match face.zone {
        Zone::Head => face.centre.z > figure.head_joint.z,
        zone => zone == Zone::Hand,
    };

    let mut histogram = BTreeMap::<[u8; 3], ColourBin>::new();
    for face in visible().filter(is_often_bare) {
        let colour = face.albedo.colour();
        let hue_weight = if is_warm(colour) {
            WARM_COLOUR_WEIGHT
        } else {
            1.0
        };
        let levels = colour.map(|channel| (channel * HISTOGRAM_LEVELS) as u8);
        let bin = histogram.entry(levels.into()).or_default();
        bin.total_weight += face.area * hue_weight;
        bin.weighted_colour_sum += colour * face.area * hue_weight;
    }
    let commonest = histogram
        .into_values()
        .max_by(|a, b| a.total_weight.total_cmp(&b.total_weight))
        .filter(|bin| bin.total_weight > 0.0)?;
    let colour = commonest.weighted_colour_sum / commonest.total_weight;

    let difference = |face: &Face| (face.albedo.colour() - colour).norm();
    let sample = visible().min_by(|a, b| difference(a).total_cmp(&difference(b)))?;
    Some(BareSkin {
        colour: colour.map(|channel| channel.max(MIN_CHANNEL)),
        surface: sample.surface,
        triangle: sample.triangle,
    })
}
