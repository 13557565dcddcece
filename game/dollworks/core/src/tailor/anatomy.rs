//! Measures a humanoid: the part that each bone is in, each part's axis and thickness, and the
//! transform into form space.
//!
//! A *part* is one of the 15 regions of a humanoid, such as the left shin. *Form space* has a body
//! in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to 1.7 m tall. A bone's
//! *role* is what it is in a humanoid, whatever its name.

use super::{
    body_part::{BodyPart, PartKind, PartWeights, PerPart},
    skin_weights::SkinWeights,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    rig::{Rig, Role},
};
use std::sync::Arc;

/// The height of every body in form space, in metres.
pub const FORM_HEIGHT: f32 = 1.7;

/// The line along the middle of a part, in form space.
#[derive(Clone, Copy)]
pub struct PartAxis {
    /// The part's first joint. For the trunk, it is the point between the thighs.
    pub start: Vec3,
    /// The next joint, or `start` if there is none. For the trunk, it is between the shoulders.
    pub end: Vec3,
}

impl PartAxis {
    /// Returns the unit direction from the start to the end, or `None` if they are one point.
    pub fn direction(&self) -> Option<Vec3> {
        math::direction(self.end - self.start)
    }

    /// Tells whether a point projects onto the line between the two ends.
    fn spans(&self, position: Vec3) -> bool {
        let span = self.end - self.start;
        (0.0..span.norm_squared()).contains(&(position - self.start).dot(&span))
    }
}

/// The measurements of a humanoid in its bind pose.
pub struct Anatomy {
    /// The rig that was measured.
    pub rig: Arc<Rig>,
    /// The transform from the model's space to form space.
    pub model_to_form: Mat4,
    /// The transform from the space of the body's main mesh, which has the most joints, to the
    /// model's. Geometry that is kept in that space can share that mesh's inverse bind matrices,
    /// and so needs no bind pivots: the extra nodes under bones that a different matrix calls for.
    pub mesh_to_model: Mat4,
    /// The part that each bone is in.
    pub bone_parts: Vec<BodyPart>,
    /// Whether each bone is far out on a tail, a cape or long hair, which clothes do not go round.
    pub is_bone_dangling: Vec<bool>,
    /// The line along each part.
    pub part_axes: PerPart<PartAxis>,
    /// The typical distance of each part's skin from its axis, in form space.
    pub part_radii: PerPart<f32>,
}

static ANATOMIES: Cache<u64, Anatomy> = Cache::small("tailor anatomies");

impl Anatomy {
    /// Returns the rig's anatomy, which is cached. The error says why it has none, in words that
    /// follow the body's name.
    pub fn of(rig: &Arc<Rig>) -> Result<Arc<Self>, String> {
        ANATOMIES.get(rig.id, || match rig.humanoid.incomplete_reason() {
            Some(reason) => Err(format!("is no humanoid ({reason})")),
            None => Self::measure(rig).ok_or_else(|| "has no skin on its bones".into()),
        })
    }

    fn measure(rig: &Arc<Rig>) -> Option<Self> {
        let part_of_bone = |bone: usize| {
            rig.nearest_role(bone)
                .map_or(BodyPart::Trunk, BodyPart::of_role)
        };
        let bone_parts: Vec<_> = (0..rig.bones.len()).map(part_of_bone).collect();

        let skin = rig.bind_vertices();
        let model_to_form = form_transform(rig, &skin)?;
        let axes = part_axes(rig, &model_to_form)?;

        Some(Self {
            rig: rig.clone(),
            model_to_form,
            mesh_to_model: main_mesh_to_model(rig).unwrap_or_else(Mat4::identity),
            is_bone_dangling: dangling_bones(rig, &model_to_form, &bone_parts),
            part_radii: part_radii(&skin, &model_to_form, &bone_parts, &axes),
            bone_parts,
            part_axes: axes,
        })
    }

    /// Sums a point's skin weights by the part of each bone.
    pub fn part_weights_of(&self, weights: &SkinWeights) -> PartWeights {
        let mut parts = PartWeights::default();
        for (bone, weight) in weights.host_bones() {
            parts[self.bone_parts[bone]] += weight;
        }
        parts
    }

    /// Tells whether a point of the skin is on a part: whether over half of its weight is there.
    /// Between two joints of a limb its position counts too, since a coarse mesh has vertices only
    /// at the joints.
    pub fn is_on(&self, part: BodyPart, position: Vec3, parts: &PartWeights) -> bool {
        if parts[part] > 0.5 {
            return true;
        }
        if !part.is_in_limb() {
            return false;
        }
        // A section is a whole arm or leg, or the centre of the body.
        let limb = part.section().parts();
        let limb_weight: f32 = limb.into_iter().map(|member| parts[member]).sum();
        limb_weight > 0.5 && self.part_axes[part].spans(position)
    }

    /// Returns the forearm's bone for a bone of a hand, and the shin's for a bone of a foot.
    pub fn limb_bone_above(&self, bone: usize) -> Option<usize> {
        let part = self.bone_parts[bone];
        match part.kind() {
            PartKind::Hand | PartKind::Foot => self.rig.humanoid.bone(part.parent()?.role()),
            _ => None,
        }
    }

    /// Returns the orientation of a part in form space. Its Y axis runs along an arm or a leg, and
    /// is up for a foot and for the centre of the body.
    pub fn orientation(&self, part: BodyPart) -> Quat {
        let [upper, lower, _] = part.section().parts();
        let along = match part.kind() {
            PartKind::Trunk | PartKind::Neck | PartKind::Head | PartKind::Foot => None,
            PartKind::UpperArm | PartKind::Thigh => self.part_axes[upper].direction(),
            PartKind::Forearm | PartKind::Hand | PartKind::Shin => self.part_axes[lower]
                .direction()
                .or_else(|| self.part_axes[upper].direction()),
        };
        // `frame` makes a rotation from its Y axis and its approximate Z axis.
        math::frame(along.unwrap_or(Vec3::y()), Vec3::z())
    }

    /// Returns the point on the floor under the hips, in the model's space.
    pub fn floor_point(&self) -> Vec3 {
        math::position(&math::inverse(&self.model_to_form))
    }

    /// Tells whether a bone is the head, or moves with it.
    pub fn is_in_head(&self, bone: usize) -> bool {
        self.bone_parts[bone] == BodyPart::Head
    }
}

/// Returns the transform that stands the body upright, puts the floor under its hips at the origin,
/// and scales it to [`FORM_HEIGHT`]. `skin` is from [`Rig::bind_vertices`].
fn form_transform(rig: &Rig, skin: &[(usize, Vec3)]) -> Option<Mat4> {
    // The stance is the body's orientation in the model's space: Y is up, and Z is ahead.
    let to_upright = rig.humanoid.stance(rig)?.inverse();
    let heights = || skin.iter().map(|&(_, vertex)| (to_upright * vertex).y);
    let floor = heights().reduce(f32::min)?;
    let top = heights().reduce(f32::max)?;

    let hips = to_upright
        * rig
            .humanoid
            .between(rig, Role::LeftThigh, Role::RightThigh)?;
    let origin = Vec3::new(hips.x, floor, hips.z);
    let transform = to_upright
        .to_homogeneous()
        .append_translation(&-origin)
        .append_scaling(FORM_HEIGHT / (top - floor));
    transform.iter().all(|x| x.is_finite()).then_some(transform)
}

fn part_axes(rig: &Rig, model_to_form: &Mat4) -> Option<PerPart<PartAxis>> {
    let first_joint = |part: BodyPart| -> Option<Vec3> {
        let bone = rig.humanoid.bone(part.role())?;
        Some(math::point(model_to_form, rig.bind_position(bone)))
    };
    let mut axes = PerPart::from_fn(|part| {
        // A part whose bone the rig lacks starts where its neighbour does.
        let stand_in = match part {
            BodyPart::Neck => Some(BodyPart::Head),
            _ => part.parent(),
        };
        let start = first_joint(part).or_else(|| stand_in.and_then(first_joint));
        let end = part.next_outwards().and_then(first_joint);
        PartAxis {
            start: start.unwrap_or_default(),
            end: end.or(start).unwrap_or_default(),
        }
    });

    let hips = rig
        .humanoid
        .between(rig, Role::LeftThigh, Role::RightThigh)?;
    let shoulders = rig
        .humanoid
        .between(rig, Role::LeftUpperArm, Role::RightUpperArm)?;
    axes[BodyPart::Trunk] = PartAxis {
        start: math::point(model_to_form, hips),
        end: math::point(model_to_form, shoulders),
    };
    Some(axes)
}

fn part_radii(
    skin: &[(usize, Vec3)],
    model_to_form: &Mat4,
    bone_parts: &[BodyPart],
    axes: &PerPart<PartAxis>,
) -> PerPart<f32> {
    /// The fraction of a part's vertices that lie within its radius.
    const RADIUS_PERCENTILE: f32 = 0.6;

    let mut distances = PerPart::<Vec<f32>>::default();
    for &(bone, vertex) in skin {
        let part = bone_parts[bone];
        let offset = math::point(model_to_form, vertex) - axes[part].start;
        let distance = match axes[part].direction() {
            Some(along) => offset.cross(&along).norm(),
            None => offset.norm(),
        };
        distances[part].push(distance);
    }
    PerPart::from_fn(|part| {
        math::percentile(&mut distances[part], RADIUS_PERCENTILE).unwrap_or(0.0)
    })
}

/// Tells for each bone whether it hangs from the centre of the body, at least two bones below any
/// that has a role, and far from all of those.
fn dangling_bones(rig: &Rig, model_to_form: &Mat4, bone_parts: &[BodyPart]) -> Vec<bool> {
    /// A bone dangles only if it is further than this from every joint with a role, in metres.
    const MIN_DISTANCE: f32 = 0.25;

    let has_role = |bone: usize| rig.humanoid.role(bone).is_some();
    let position = |bone: usize| math::point(model_to_form, rig.bind_position(bone));
    let role_joints: Vec<_> = rig
        .joints()
        .filter(|&bone| has_role(bone))
        .map(position)
        .collect();

    let dangles = |bone: usize| {
        !bone_parts[bone].is_in_limb()
            && !rig.bone_and_ancestors(bone).take(2).any(has_role)
            && rig.nearest_role(bone).is_some()
            && role_joints
                .iter()
                .all(|joint| (joint - position(bone)).norm() > MIN_DISTANCE)
    };
    (0..rig.bones.len()).map(dangles).collect()
}

/// Returns the bind-pose transform of the skinned mesh with the most joints, if it is invertible.
fn main_mesh_to_model(rig: &Rig) -> Option<Mat4> {
    let skinned = rig.skins.iter().filter(|skin| !skin.has_no_skin_weights);
    let main_skin = skinned.max_by_key(|skin| skin.joints.len())?;
    let joint = main_skin
        .joints
        .iter()
        .find(|joint| joint.total_skin_weight > 0.0)?;
    let transform: Mat4 = rig.bones[joint.bone].bind * joint.inverse_bind;
    transform.is_invertible().then_some(transform)
}
