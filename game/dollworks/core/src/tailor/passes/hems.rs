//! The pass that keeps sleeves and trouser legs at their length.
//!
//! The *pattern* is the item as it was made, on the body that it was made for, and has the same
//! point indices as the cloth. A point's `part_weights` are its skin weights summed by region of
//! the body, such as the left shin. The cloth's `form` is the wearer's body.

use crate::{
    math::Vec3,
    tailor::{
        body_part::{BodyPart, PartKind},
        cloth::Cloth,
        pattern::Pattern,
    },
};

/// Slides cloth on a shin or a forearm back to where the pattern has it along the limb. Pushing
/// cloth off a bulging calf also pushes its hem up, and out of a boot.
///
/// The pattern must be one that was measured on the wearer, since positions are compared directly.
pub fn slide_hems_back(cloth: &mut Cloth, pattern: &Pattern) {
    let lower_limbs = BodyPart::ALL
        .into_iter()
        .filter(|part| matches!(part.kind(), PartKind::Shin | PartKind::Forearm));
    for limb in lower_limbs {
        // The Y axis of a limb's orientation runs along the limb.
        let along = cloth.form.anatomy.orientation(limb) * Vec3::y();
        let originals = pattern.mesh.points.iter().zip(&pattern.mesh.part_weights);
        for (position, (original, parts)) in cloth.mesh.points.iter_mut().zip(originals) {
            let slip = (original - *position).dot(&along);
            *position += along * slip * parts[limb];
        }
    }
}
