//! Non-rigid registration: maps each point on and round one body, the source, to the same point of
//! another, the wearer. It is worked out once for the pair, and serves all items.
//!
//! The map has three steps:
//! 1. Linear blend skinning puts the source on the wearer's bones.
//! 2. The box round each of its parts is stretched to the box round the wearer's, with the
//!    noses level.
//! 3. Smoothed iterative closest point (ICP) matching pulls its skin onto the wearer's.
//!
//! *Form space* has a body in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to
//! 1.7 m tall. A *part* is one of the 15 regions of a humanoid, such as the left shin. A point's
//! `part_weights` are its skin weights summed by part. A *clearance* is a signed distance from the
//! skin, which is negative inside the body.

use super::{
    body_part::{BodyPart, PartKind, PartWeights, PerPart},
    dress_form::{DressForm, SkinSample},
    nose::NoseShift,
    point_cloud::{CloudPoint, LocalMean, PackedVectors, PointCloud},
    ramp::Ramp,
    skin_weights::SkinWeights,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    mesh::skinning,
    rig::{Fit, FitOptions, Rig, Role},
};
use nalgebra::Matrix3;
use std::sync::Arc;

/// The most samples of the source's skin that are matched, which bounds the time.
const MAX_SAMPLES: usize = 3000;
/// The distance over which displacements are smoothed in each round of matching, in metres. It
/// shrinks, so that the broad shape is matched before the detail.
const ROUND_SMOOTHING_WIDTHS: [f32; 5] = [0.08, 0.05, 0.035, 0.025, 0.02];
/// The radius of skin whose displacements are averaged for a point of an item, in metres.
const ITEM_SMOOTHING_RADIUS: f32 = 0.02;
/// A sample with no more weight than this on a part is left out of that part's matching.
const MIN_PART_WEIGHT: f32 = 0.03;
/// The length of a point's outward direction, by its clearance in metres. From inside the body, the
/// direction away from the skin points inwards, so it is faded out.
const OUTWARD_BY_CLEARANCE: Ramp = Ramp {
    zero_at: -0.005,
    one_at: 0.0,
};

/// The map from the source's form space to the wearer's.
pub struct Registration {
    /// The skinning matrix of each of the source's bones, which puts it on the wearer's bones.
    bone_matrices: Vec<Mat4>,
    /// The rigid transform of each accessory bone: one that moves no skin, as a wing's, and that
    /// the wearer has too. It is `None` for all other bones.
    accessory_matrices: Vec<Option<Mat4>>,
    nose_shift: NoseShift,
    parts: PerPart<PartMap>,
}

/// The second and third steps of the map, for one part of the body.
struct PartMap {
    /// The transform from the box round the source's part to the one round the wearer's.
    stretch: Mat4,
    /// The milder stretch that applies to the offset of cloth from the skin.
    offset_stretch: Matrix3<f32>,
    /// The source's skin, on the wearer's bones.
    skin: PointCloud,
    /// How far each of those points must still move after the stretch.
    displacements: PackedVectors,
}

/// The registrations, by the ids of the source's rig and the wearer's. Each is estimated to take 80
/// bytes for each sample.
static REGISTRATIONS: Cache<[u64; 2], Registration> =
    Cache::sized("tailor fields", |_| MAX_SAMPLES * 80);

impl Registration {
    /// Returns the registration of two bodies, which is cached. The error says why the source does
    /// not go on the wearer's bones.
    pub fn of(source: &DressForm, wearer: &DressForm) -> Result<Arc<Self>, String> {
        REGISTRATIONS.get([source.anatomy.rig.id, wearer.anatomy.rig.id], || {
            Self::new(source, wearer)
        })
    }

    fn new(source: &DressForm, wearer: &DressForm) -> Result<Self, String> {
        let rig = &source.anatomy.rig;
        // The source is fitted to the wearer as an item would be. Only the message of a problem is
        // used, so it needs no name. Each placement takes one of the source's bones from its
        // model's space to the wearer's.
        let fit = Fit::plan(&wearer.anatomy.rig, rig, "", &FitOptions::default())
            .map_err(|problem| problem.message)?;
        let form_to_source = math::inverse(&source.anatomy.model_to_form);
        let placements: Vec<Mat4> = fit
            .part_to_host_by_bone
            .iter()
            .map(|to_wearer| wearer.anatomy.model_to_form * to_wearer * form_to_source)
            .collect();
        let bone_matrices: Vec<Mat4> = (0..rig.bones.len())
            .map(|bone| placements[nearest_body_bone(rig, bone)])
            .collect();

        let mut skinned: Vec<SkinSample> = source
            .skin_samples
            .iter()
            .map(|sample| transformed(sample, &blend(&bone_matrices, &sample.weights)))
            .collect();
        let stretches = PerPart::from_fn(|part| box_stretch(&skinned, wearer, part));
        let nose_shift = rig
            .humanoid
            .bone(Role::Head)
            .map_or_else(NoseShift::default, |head| {
                NoseShift::new(
                    source,
                    wearer,
                    &bone_matrices[head],
                    &stretches[BodyPart::Head],
                )
            });
        for sample in &mut skinned {
            sample.position = nose_shift.apply(sample.position);
        }

        let skinned = &skinned[..skinned.len().min(MAX_SAMPLES)];
        let stretched: Vec<SkinSample> = skinned
            .iter()
            .map(|sample| transformed(sample, &blend_stretches(&stretches, &sample.part_weights)))
            .collect();
        let displacements = match_skin(&stretched, wearer);

        let parts = PerPart::from_fn(|part| {
            let skin = part_cloud(skinned, part);
            PartMap {
                stretch: stretches[part],
                offset_stretch: offset_stretch(&stretches[part]),
                displacements: skin.pack(&displacements),
                skin,
            }
        });
        Ok(Self {
            bone_matrices,
            nose_shift,
            accessory_matrices: accessory_matrices(source, &fit, &placements),
            parts,
        })
    }

    /// Returns the rotation that the wearer's bones give to a point with these weights.
    pub fn rotation(&self, weights: &SkinWeights) -> Quat {
        math::rotation(&blend(&self.bone_matrices, weights))
    }

    /// Maps a point by its accessory bones alone. Returns `None` if it has no weight on any.
    pub fn map_by_accessory_bones(&self, position: Vec3, weights: &SkinWeights) -> Option<Vec3> {
        let mut matrix_sum = Mat4::zeros();
        let mut total_weight = 0.0f32;
        for (bone, weight) in weights.host_bones() {
            if let Some(matrix) = self.accessory_matrices[bone] {
                matrix_sum += matrix * weight;
                total_weight += weight;
            }
        }
        (total_weight > 0.0).then(|| math::point(&(matrix_sum / total_weight), position))
    }

    /// Maps a point that is `clearance` from the source's skin. Returns its position on the wearer,
    /// and the direction out of the body there, which is zero if the point is well inside.
    pub fn map_point(
        &self,
        position: Vec3,
        weights: &SkinWeights,
        parts: &PartWeights,
        clearance: f32,
    ) -> (Vec3, Vec3) {
        let skinned = math::point(&blend(&self.bone_matrices, weights), position);
        let skinned = self.nose_shift.apply(skinned);
        let mut mapped = Vec3::zeros();
        let mut outward = Vec3::zeros();
        for (part, weight) in parts.nonzero() {
            let map = &self.parts[part];
            let any_normal = Vec3::zeros();
            let nearby_skin = map
                .skin
                .local_mean(
                    &map.displacements,
                    skinned,
                    any_normal,
                    ITEM_SMOOTHING_RADIUS,
                )
                .unwrap_or(LocalMean {
                    value: Vec3::zeros(),
                    position: skinned,
                });

            // Fingers are too fine to be matched, so a hand is only stretched.
            let displacement = if part.kind() == PartKind::Hand {
                Vec3::zeros()
            } else {
                nearby_skin.value
            };

            // The point is split into a base on the skin, which follows the body fully, and an
            // offset from there, which keeps about its length.
            let from_skin = skinned - nearby_skin.position;
            let offset = from_skin.cap_magnitude(clearance.max(0.0));
            let base = math::point(&map.stretch, skinned - offset) + displacement;
            mapped += (base + map.offset_stretch * offset) * weight;
            outward += from_skin * weight;
        }
        let outward = math::direction(outward).unwrap_or_default();
        (mapped, outward * OUTWARD_BY_CLEARANCE.weight(clearance))
    }
}

/// Returns the nearest bone at or above `bone` that moves skin or has a role, or else `bone`. Any
/// other bone, such as a wing's, says nothing about where the skin is.
fn nearest_body_bone(rig: &Rig, bone: usize) -> usize {
    let moves_skin = |bone: usize| rig.bones[bone].weight > 0.0;
    rig.bone_and_ancestors(bone)
        .find(|&above| moves_skin(above) || rig.humanoid.role(above).is_some())
        .unwrap_or(bone)
}

/// Works out the transforms of the accessory bones from each bone's placement between the two form
/// spaces. A whole chain moves rigidly with its first bone, so that what hangs on it keeps its size
/// against the body's height.
fn accessory_matrices(source: &DressForm, fit: &Fit, placements: &[Mat4]) -> Vec<Option<Mat4>> {
    let rig = &source.anatomy.rig;
    let is_on_wearer = |bone: usize| fit.matching.bones[bone].is_some();
    let is_accessory = |bone: usize| nearest_body_bone(rig, bone) != bone && is_on_wearer(bone);
    let first_of_chain = |bone: usize| {
        rig.bone_and_ancestors(bone)
            .take_while(|&above| is_accessory(above))
            .last()
    };
    let rigid_placement = |bone: usize| {
        let joint = math::point(&source.anatomy.model_to_form, rig.bind_position(bone));
        math::rotation(&placements[bone])
            .to_homogeneous()
            .prepend_translation(&-joint)
            .append_translation(&math::point(&placements[bone], joint))
    };
    (0..rig.bones.len())
        .map(|bone| first_of_chain(bone).map(rigid_placement))
        .collect()
}

fn blend(bone_matrices: &[Mat4], weights: &SkinWeights) -> Mat4 {
    skinning::blend(weights.host_bones(), bone_matrices, |matrix| *matrix)
}

fn blend_stretches(stretches: &PerPart<Mat4>, parts: &PartWeights) -> Mat4 {
    parts
        .nonzero()
        .map(|(part, weight)| stretches[part] * weight)
        .sum()
}

/// Returns a sample with its position and its normal transformed.
fn transformed(sample: &SkinSample, matrix: &Mat4) -> SkinSample {
    let normal = math::cofactors(&math::linear(matrix)) * sample.normal;
    SkinSample {
        position: math::point(matrix, sample.position),
        normal: math::direction(normal).unwrap_or(sample.normal),
        ..*sample
    }
}

/// Collects the samples that have some weight on a part.
fn part_cloud(samples: &[SkinSample], part: BodyPart) -> PointCloud {
    let ids = (0..samples.len() as u32)
        .filter(|&id| samples[id as usize].part_weights[part] > MIN_PART_WEIGHT);
    PointCloud::new(ids.collect(), |id| CloudPoint {
        position: samples[id].position,
        normal: samples[id].normal,
        part_weight: samples[id].part_weights[part],
    })
}

/// Returns the transform from the box round the source's part to the box round the wearer's. Both
/// are aligned with the wearer's part, and `source_samples` are already on the wearer's bones.
fn box_stretch(source_samples: &[SkinSample], wearer: &DressForm, part: BodyPart) -> Mat4 {
    /// The index of the axis that runs along a limb, and is up for the other parts.
    const Y_AXIS: usize = 1;
    /// The fraction of the samples that is ignored on each side: ears, thumbs and buckles.
    const OUTLIER_FRACTION: f32 = 0.03;
    /// The least width of the source's box, in metres, so that a flat part is not divided by 0.
    const MIN_WIDTH: f32 = 1e-4;
    /// The limits of the scale along an axis, which keep a wrong match from wrecking an item.
    const MIN_SCALE: f32 = 0.2;
    const MAX_SCALE: f32 = 12.0;

    let positions_on_part = |samples: &[SkinSample]| -> Vec<Vec3> {
        samples
            .iter()
            .filter(|sample| {
                wearer
                    .anatomy
                    .is_on(part, sample.position, &sample.part_weights)
            })
            .map(|sample| sample.position)
            .collect()
    };
    let source_positions = positions_on_part(source_samples);
    let wearer_positions = positions_on_part(&wearer.skin_samples);
    let orientation = wearer.anatomy.orientation(part).to_homogeneous();

    let mut stretch = Mat4::identity();
    for axis in 0..3 {
        // Between two joints, the bones have already settled the length.
        if axis == Y_AXIS && !part.is_extremity() {
            continue;
        }
        // The underside of a foot has no outliers: it must meet the floor.
        let is_sole = axis == Y_AXIS && part.kind() == PartKind::Foot;
        let low_percentile = if is_sole { 0.0 } else { OUTLIER_FRACTION };
        let percentiles = [low_percentile, 1.0 - OUTLIER_FRACTION];
        let direction: Vec3 = orientation.column(axis).xyz();

        if let Some([from_low, from_high]) = extent(&source_positions, direction, percentiles)
            && let Some([to_low, to_high]) = extent(&wearer_positions, direction, percentiles)
        {
            let ratio = (to_high - to_low) / (from_high - from_low).max(MIN_WIDTH);
            let scale = ratio.clamp(MIN_SCALE, MAX_SCALE);
            stretch[(axis, axis)] = scale;
            // The translation takes the middle of one box to the middle of the other.
            stretch[(axis, 3)] = (to_low + to_high - scale * (from_low + from_high)) / 2.0;
        }
    }
    orientation * stretch * orientation.transpose()
}

/// Returns a low and a high percentile of the positions along a direction, if there are enough.
fn extent(positions: &[Vec3], direction: Vec3, [low, high]: [f32; 2]) -> Option<[f32; 2]> {
    /// Fewer samples than this do not give a reliable box.
    const MIN_SAMPLES: usize = 12;

    if positions.len() < MIN_SAMPLES {
        return None;
    }
    let mut distances: Vec<f32> = positions
        .iter()
        .map(|position| position.dot(&direction))
        .collect();
    Some([
        math::percentile(&mut distances, low)?,
        math::percentile(&mut distances, high)?,
    ])
}

/// Returns a stretch with its scales limited. Cloth on a larger body is a little thicker, but it
/// does not grow loose in step with the body.
fn offset_stretch(stretch: &Mat4) -> Matrix3<f32> {
    const MIN_SCALE: f32 = 0.9;
    const MAX_SCALE: f32 = 1.4;

    let mut principal_axes = math::linear(stretch).symmetric_eigen();
    principal_axes
        .eigenvalues
        .apply(|scale| *scale = scale.clamp(MIN_SCALE, MAX_SCALE));
    principal_axes.recompose()
}

/// Pulls samples of the source's skin onto the wearer's, and returns the displacement of each.
///
/// Each round finds every sample's point-to-plane error, and moves the sample by the mean error
/// round it. That keeps the displacements smooth.
fn match_skin(samples: &[SkinSample], wearer: &DressForm) -> Vec<Vec3> {
    let clouds = PerPart::from_fn(|part| part_cloud(samples, part));
    let mut displacements = vec![Vec3::zeros(); samples.len()];
    for width in ROUND_SMOOTHING_WIDTHS {
        let errors: Vec<Vec3> = samples
            .iter()
            .zip(&displacements)
            .map(|(sample, &displacement)| point_to_plane_error(wearer, sample, displacement))
            .collect();
        let packed_errors = PerPart::from_fn(|part| clouds[part].pack(&errors));

        for (sample, displacement) in samples.iter().zip(&mut displacements) {
            let parts = sample.part_weights.nonzero();
            for (part, weight) in parts.filter(|&(_, weight)| weight > MIN_PART_WEIGHT) {
                let mean = clouds[part].local_mean(
                    &packed_errors[part],
                    sample.position,
                    sample.normal,
                    width / 2.0,
                );
                *displacement += mean.map_or(Vec3::zeros(), |mean| mean.value * weight);
            }
        }
    }
    displacements
}

/// Returns the vector from a displaced sample to the tangent plane of the wearer's skin under it.
fn point_to_plane_error(wearer: &DressForm, sample: &SkinSample, displacement: Vec3) -> Vec3 {
    let position = sample.position + displacement;
    match wearer.skin_under(position, sample.normal, &sample.part_weights) {
        Some(skin) => skin.normal * (skin.position - position).dot(&skin.normal),
        None => Vec3::zeros(),
    }
}
