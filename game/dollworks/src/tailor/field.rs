//! Where each place on one body is on another. It is worked out once for the pair, and serves all items.

use super::{
    anatomy::{Kind, PARTS, Parts, Weights, kind},
    cloud::{Cloud, Vectors},
    form::{Form, Sample},
    shell::ramp,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    rig::{Fit, FitOptions},
};
use fyrox::core::algebra::Matrix3;
use std::sync::Arc;

const SAMPLES: usize = 3000;
/// For each round of matching, the distance over which its moves are smoothed.
const ROUNDS: [f32; 5] = [0.08, 0.05, 0.035, 0.025, 0.02];
/// The same for an item's points.
const SMOOTHING: f32 = 0.02;
/// A part with less of a point than this has no say in it.
const FAINT: f32 = 0.03;

pub(super) struct Field {
    /// For each of the source's bones: from its form space onto the wearer's bones.
    bones: Vec<Mat4>,
    /// The same for each bone that moves no skin, as a wing's, if the wearer has that bone too.
    extras: Vec<Option<Mat4>>,
    parts: [Part; PARTS],
}

struct Part {
    /// Takes the box round the source's part to the one round the wearer's.
    stretch: Mat4,
    /// What it does to the thickness of cloth.
    thickness: Matrix3<f32>,
    /// The source's skin, on the wearer's bones.
    skin: Cloud,
    /// How far each of those points must still move, after the stretch.
    moves: Vectors,
}

pub(super) static FIELDS: Cache<[u64; 2], Field> = Cache::bounded(16 << 20, |_| SAMPLES * 80);

impl Field {
    /// The error says why the source does not go on the wearer's bones.
    pub fn of(source: &Form, wearer: &Form) -> Result<Arc<Self>, String> {
        FIELDS.get([source.body.rig.id, wearer.body.rig.id], || {
            Self::new(source, wearer)
        })
    }

    fn new(source: &Form, wearer: &Form) -> Result<Self, String> {
        let fit = Fit::plan(
            &wearer.body.rig,
            &source.body.rig,
            "",
            &FitOptions::default(),
        );
        let from_source = math::inverse(&source.body.space);
        let placed = |to_host: &Mat4| wearer.body.space * to_host * from_source;
        let (fit, rig) = (fit.map_err(|problem| problem.message)?, &source.body.rig);
        // A bone that moves no skin, such as a wing's, says nothing about where the skin is.
        let with_skin = |bone: usize| {
            let mut path = rig.upwards(bone);
            path.find(|&own| rig.bones[own].weight > 0.0 || rig.humanoid.role(own).is_some())
                .unwrap_or(bone)
        };
        let bones: Vec<_> = (0..rig.bones.len())
            .map(|bone| placed(&fit.placements[with_skin(bone)]))
            .collect();
        let is_extra = |bone: usize| with_skin(bone) != bone && fit.matching.bones[bone].is_some();
        // All that hangs on a chain goes with its first bone, and keeps its size against the body's height.
        let extra = |bone: usize| {
            let (matrix, joint) = (
                placed(&fit.placements[bone]),
                math::point(&source.body.space, rig.bind_position(bone)),
            );
            let turn = math::rotation(&matrix).to_homogeneous();
            turn.prepend_translation(&-joint)
                .append_translation(&math::point(&matrix, joint))
        };
        let extras = (0..bones.len())
            .map(|bone| {
                rig.upwards(bone)
                    .take_while(|&own| is_extra(own))
                    .last()
                    .map(extra)
            })
            .collect();
        let carry = |sample: &Sample| {
            let matrix = blend(&bones, &sample.weights);
            Sample {
                at: math::point(&matrix, sample.at),
                normal: turned(&matrix, sample.normal),
                ..*sample
            }
        };
        let skin: Vec<_> = source.samples.iter().map(carry).collect();
        let stretches: [_; PARTS] = std::array::from_fn(|part| stretch(&skin, wearer, part));

        let skin = &skin[..skin.len().min(SAMPLES)];
        let stretched = |sample: &Sample| {
            let matrix: Mat4 = sample
                .parts
                .iter()
                .map(|(part, share)| stretches[part] * share)
                .sum();
            (
                math::point(&matrix, sample.at),
                turned(&matrix, sample.normal),
            )
        };
        let (start, normals): (Vec<_>, Vec<_>) = skin.iter().map(stretched).unzip();
        let moves = settle(skin, &start, &normals, wearer);
        let parts = std::array::from_fn(|part| {
            let cloud = cloud(skin, part, |id| (skin[id].at, skin[id].normal));
            let (stretch, moves) = (stretches[part], cloud.gather(&moves));
            Part {
                stretch,
                thickness: thickness(&stretch),
                skin: cloud,
                moves,
            }
        });
        Ok(Self {
            bones,
            extras,
            parts,
        })
    }

    /// How the wearer's bones turn a point.
    pub fn turn(&self, weights: &Weights) -> Quat {
        math::rotation(&blend(&self.bones, weights))
    }

    /// Where bones that both bodies have for such an item take a point.
    pub fn place_by_extras(&self, at: Vec3, weights: &Weights) -> Option<Vec3> {
        let own = weights
            .iter()
            .filter_map(|(bone, weight)| Some((self.extras[bone]?, weight)));
        let (matrix, total) = own.fold((Mat4::zeros(), 0.0), |sum, own| {
            (sum.0 + own.0 * own.1, sum.1 + own.1)
        });
        (total > 0.0).then(|| math::point(&(matrix / total), at))
    }

    /// Where a point that is `clearance` from the source's skin belongs on the wearer, and the way out there.
    pub fn carry(
        &self,
        at: Vec3,
        weights: &Weights,
        parts: &Parts,
        clearance: f32,
    ) -> (Vec3, Vec3) {
        let at = math::point(&blend(&self.bones, weights), at);
        let (mut moved, mut outwards) = (Vec3::zeros(), Vec3::zeros());
        for (part, share) in parts.iter() {
            let Part {
                stretch,
                thickness,
                skin,
                moves,
            } = &self.parts[part];
            let [shift, middle] = skin
                .mean(moves, at, Vec3::zeros(), SMOOTHING)
                .unwrap_or([Vec3::zeros(), at]);
            let shift = if kind(part) == Kind::Hand {
                Vec3::zeros()
            } else {
                shift
            };
            let lift = (at - middle).cap_magnitude(clearance.max(0.0));
            moved += (math::point(stretch, at - lift) + shift + thickness * lift) * share;
            outwards += (at - middle) * share;
        }
        (
            moved,
            math::direction(outwards).unwrap_or_default() * ramp(clearance, -0.005, 0.0),
        )
    }
}

fn blend(bones: &[Mat4], weights: &Weights) -> Mat4 {
    weights
        .iter()
        .map(|(bone, weight)| bones[bone] * weight)
        .sum()
}

fn turned(matrix: &Mat4, normal: Vec3) -> Vec3 {
    math::direction(math::cofactors(&math::linear(matrix)) * normal).unwrap_or(normal)
}

fn cloud(skin: &[Sample], part: usize, point: impl Fn(usize) -> (Vec3, Vec3)) -> Cloud {
    let ids = (0..skin.len() as u32).filter(|&id| skin[id as usize].parts.0[part] > FAINT);
    Cloud::new(ids.collect(), |id| {
        (point(id).0, point(id).1, skin[id].parts.0[part])
    })
}

fn stretch(source: &[Sample], wearer: &Form, part: usize) -> Mat4 {
    /// The outermost few are ears, thumbs and buckles.
    const OUTLIERS: f32 = 0.03;
    const FEWEST: usize = 12;
    let frame = wearer.body.frame(part).to_homogeneous();
    let [source, own] = [source, &wearer.samples].map(|samples| {
        let own = samples
            .iter()
            .filter(|sample| wearer.body.is_on(part, sample.at, &sample.parts));
        own.map(|sample| sample.at).collect::<Vec<_>>()
    });
    let sides = |points: &[Vec3], axis: usize| {
        let mut along: Vec<_> = points
            .iter()
            .map(|at| at.dot(&frame.column(axis).xyz()))
            .collect();
        let low = if (kind(part), axis) == (Kind::Foot, 1) {
            0.0
        } else {
            OUTLIERS
        };
        (along.len() >= FEWEST).then_some(())?;
        Some([
            math::percentile(&mut along, low)?,
            math::percentile(&mut along, 1.0 - OUTLIERS)?,
        ])
    };
    let mut stretch = Mat4::identity();
    // Between two joints, the bones have already settled the length.
    for axis in (0..3).filter(|&axis| axis != 1 || part % 3 == 2) {
        let Some((from, to)) = sides(&source, axis).zip(sides(&own, axis)) else {
            continue;
        };
        let scale = ((to[1] - to[0]) / (from[1] - from[0]).max(1e-4)).clamp(0.2, 12.0);
        stretch[(axis, axis)] = scale;
        stretch[(axis, 3)] = (to[0] + to[1] - scale * (from[0] + from[1])) / 2.0;
    }
    frame * stretch * frame.transpose()
}

/// Cloth on a larger body is a little thicker, but it does not grow loose in step with the body.
fn thickness(stretch: &Mat4) -> Matrix3<f32> {
    let mut axes = math::linear(stretch).symmetric_eigen();
    axes.eigenvalues
        .apply(|scale| *scale = scale.clamp(0.9, 1.4));
    axes.recompose()
}

/// Draws the source's skin onto the wearer's, first broadly and then in detail. Returns each point's move.
fn settle(skin: &[Sample], start: &[Vec3], normals: &[Vec3], wearer: &Form) -> Vec<Vec3> {
    let clouds: [_; PARTS] =
        std::array::from_fn(|part| cloud(skin, part, |id| (start[id], normals[id])));
    let mut moves = vec![Vec3::zeros(); skin.len()];
    for radius in ROUNDS {
        let offset = |id: usize| {
            let at = start[id] + moves[id];
            let under = wearer.under(at, normals[id], &skin[id].parts);
            under.map_or(Vec3::zeros(), |under| {
                under.normal * (under.at - at).dot(&under.normal)
            })
        };
        let offsets: Vec<_> = (0..skin.len()).map(offset).collect();
        let offsets = clouds.each_ref().map(|cloud| cloud.gather(&offsets));
        for (id, sample) in skin.iter().enumerate() {
            for (part, share) in sample.parts.iter().filter(|own| own.1 > FAINT) {
                let mean = clouds[part].mean(&offsets[part], start[id], normals[id], radius / 2.0);
                moves[id] += mean.map_or(Vec3::zeros(), |[offset, _]| offset * share);
            }
        }
    }
    moves
}
