//! Matches two faces at the nose. Their outlines alone would put a moustache on the nose of a face
//! whose chin is shorter.
//!
//! All of it works in form space: upright, facing +Z, standing on Y = 0 and 1.7 m tall.

use super::{dress_form::DressForm, ramp::Ramp};
use crate::{
    math::{self, Mat4, Vec3},
    rig::{Role, Sockets},
};

/// How much of the shift a point takes, by its distance from the base of the nose, in metres.
const SHIFT_BY_DISTANCE: Ramp = Ramp {
    zero_at: 0.1,
    one_at: 0.04,
};
/// The most by which a face is slid, in metres. Noses that differ by more are no match.
const MAX_SHIFT: f32 = 0.045;

/// Slides the middle of the source's face up or down, before it is stretched onto the wearer's.
#[derive(Clone, Copy, Default)]
pub(super) struct NoseShift {
    /// The base of the source's nose, on the wearer's bones.
    nose: Vec3,
    rise: f32,
}

impl NoseShift {
    /// `head_matrix` puts the source's head on the wearer's bones, and `stretch` then gives it the size
    /// of the wearer's. It moves nothing unless both have a nose.
    pub fn new(source: &DressForm, wearer: &DressForm, head_matrix: &Mat4, stretch: &Mat4) -> Self {
        let Some((source_nose, wearer_nose)) = nose_base(source).zip(nose_base(wearer)) else {
            return Self::default();
        };
        let nose = math::point(head_matrix, source_nose);
        let rise = (wearer_nose.y - math::point(stretch, nose).y) / stretch.m22;
        Self {
            nose,
            rise: if rise.abs() < MAX_SHIFT { rise } else { 0.0 },
        }
    }

    /// Moves a point of the source that is on the wearer's bones.
    pub fn apply(&self, point: Vec3) -> Vec3 {
        point + Vec3::y() * self.rise * SHIFT_BY_DISTANCE.weight((point - self.nose).norm())
    }
}

/// The point where the underside of the nose meets the lip. `None` on a flat face.
fn nose_base(form: &DressForm) -> Option<Vec3> {
    /// The number of rays down the middle of the face, from the top of the head to the chin.
    const RAY_COUNT: usize = 80;
    /// The rays between which the nose's tip is. The brow is above them, and the chin below.
    const TIP_RAYS: std::ops::Range<usize> = 36..64;
    /// The most rays from the tip down to the base.
    const MAX_UNDERSIDE_RAYS: usize = 12;
    /// How far the tip stands out at least, as a fraction of the skull's depth.
    const MIN_PROMINENCE: f32 = 0.02;
    /// The base is where the face has fallen back by this fraction of that.
    const BASE_FRACTION: f32 = 0.7;

    let body = &form.anatomy;
    let skull = Sockets::of(&body.rig)?.on(body.rig.humanoid.bone(Role::Head)?)?;
    let centre = math::point(&body.model_to_form, skull.origin);
    let radii = skull.half_extents * math::scale(&body.model_to_form);
    let on_face = |ray: usize| {
        let height = radii.y * (1.0 - 2.0 * ray as f32 / RAY_COUNT as f32);
        let reach = 2.0 * radii.z;
        // A ray that is exactly in the middle could slip between the two halves of the face.
        let origin = centre + Vec3::new(1e-4, height, reach);
        let hit = form.query.hits(origin, -Vec3::z(), reach).next()?;
        Some(origin - Vec3::z() * hit.distance)
    };

    let (tip_ray, tip) = TIP_RAYS
        .filter_map(|ray| Some((ray, on_face(ray)?)))
        .max_by(|(_, a), (_, b)| a.z.total_cmp(&b.z))?;
    let underside: Vec<Vec3> = (tip_ray..=tip_ray + MAX_UNDERSIDE_RAYS)
        .filter_map(on_face)
        .collect();
    let prominence = underside
        .iter()
        .map(|point| tip.z - point.z)
        .fold(0.0, f32::max);
    let is_nose = tip_ray > TIP_RAYS.start && prominence > MIN_PROMINENCE * 2.0 * radii.z;
    (underside.into_iter()).find(|point| is_nose && tip.z - point.z >= BASE_FRACTION * prominence)
}
