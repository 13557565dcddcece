//! The pass for what stands far off the skin, as a wing does. Following the skin would bend it.
//!
//! The *pattern* is the item as it was made, on the body that it was made for, which is the
//! *source*. The *registration* maps the points round the source to those round the wearer. A
//! *clearance* is a signed distance from the skin, which is negative inside the body.

use crate::{
    math::{Quat, Vec3},
    tailor::{
        cloth::Cloth, pattern::Pattern, registration::Registration,
        tuning::standing_cloth as tuning,
    },
};

/// A point that lies close to the skin, and so holds the cloth that stands off.
struct Anchor {
    on_source: Vec3,
    on_wearer: Vec3,
}

/// Makes cloth that stands off the body follow the cloth that holds it, instead of the skin. Where
/// both bodies have bones for it, such as a wing's, it follows those.
pub fn hang_standing_cloth(cloth: &mut Cloth, pattern: &Pattern, registration: &Registration) {
    let anchors = choose_anchors(cloth, pattern);
    if anchors.is_empty() {
        return;
    }
    for (point, position) in cloth.mesh.points.iter_mut().enumerate() {
        let clearance = pattern.clearance(point);
        if clearance > tuning::MIN_CLEARANCE {
            let original = pattern.mesh.points[point];
            let weights = &pattern.mesh.weights[point];
            let target = registration
                .map_by_accessory_bones(original, weights)
                .unwrap_or_else(|| {
                    let turn_to_wearer = registration.rotation(weights);
                    follow_anchors(&anchors, original, turn_to_wearer)
                });
            *position = position.lerp(&target, tuning::WEIGHT_BY_CLEARANCE.weight(clearance));
        }
    }
}

/// Picks a limited number of the points that lie close to the skin, at even steps through them.
fn choose_anchors(cloth: &Cloth, pattern: &Pattern) -> Vec<Anchor> {
    let close_points: Vec<usize> = (0..cloth.mesh.points.len())
        .filter(|&point| pattern.clearance(point).abs() < tuning::MIN_CLEARANCE)
        .collect();
    let step = close_points.len().div_ceil(tuning::MAX_ANCHORS).max(1);
    close_points
        .into_iter()
        .step_by(step)
        .map(|point| Anchor {
            on_source: pattern.mesh.points[point],
            on_wearer: cloth.mesh.points[point],
        })
        .collect()
}

/// Returns where the anchors put a point of the pattern, by inverse distance weighting. Each anchor
/// proposes the position that keeps the point's offset from it, turned by `rotation`.
fn follow_anchors(anchors: &[Anchor], original: Vec3, rotation: Quat) -> Vec3 {
    let softening = tuning::MIN_CLEARANCE * tuning::MIN_CLEARANCE;
    let mut sum = Vec3::zeros();
    let mut total_weight = 0.0f32;
    for anchor in anchors {
        let offset = original - anchor.on_source;
        // The weight falls with the sixth power of the distance, so the nearest anchors decide.
        let weight = (offset.norm_squared() + softening).powi(-3);
        sum += (anchor.on_wearer + rotation * offset) * weight;
        total_weight += weight;
    }
    sum / total_weight
}
