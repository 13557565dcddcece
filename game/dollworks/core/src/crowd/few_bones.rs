//! Reduces a humanoid to the two dozen bones that show from afar.
//!
//! Each other bone, such as a finger, is fixed to a kept bone, as it is in a reference pose. A "palette"
//! has one matrix for each kept bone, which takes a vertex from the bind pose to its posed place.

use crate::{
    math::{self, Mat4, Vec3},
    mesh::{Geometry, MAX_BONES, Vertex, influences},
    rig::{JointBinding, Rig},
    simd::{self, Affine},
};
use nalgebra::Matrix3;

/// The kept bones of one rig, and how the others hang on them.
pub struct FewBones {
    kept: Vec<KeptBone>,
    /// An entry for each bone of the rig.
    attachments: Vec<Attachment>,
}

struct KeptBone {
    /// Its index in the rig.
    bone: usize,
    inverse_bind: Mat4,
}

struct Attachment {
    /// The index in a palette of the kept bone that it is fixed to.
    slot: usize,
    /// Its transform in model space, while that bone is in its bind pose.
    transform: Mat4,
}

impl FewBones {
    /// `reference_pose` has each bone's transform, in any one space.
    pub fn new(rig: &Rig, reference_pose: &[Mat4]) -> Self {
        let mut kept: Vec<KeptBone> = Vec::new();
        let mut attachments: Vec<Attachment> = Vec::new();
        for (index, bone) in rig.bones.iter().enumerate() {
            // The model's root has slot 0, which never moves.
            let slot_above = bone.parent.map(|parent| attachments[parent].slot);
            let has_role =
                rig.humanoid.role(index).is_some() || rig.humanoid.spine().contains(&index);
            let would_be_left_behind = bone.carries && slot_above == Some(0);
            let is_kept = (has_role || would_be_left_behind) && kept.len() < MAX_BONES;

            let slot = match slot_above {
                Some(slot) if !is_kept => slot,
                _ => {
                    kept.push(KeptBone {
                        bone: index,
                        inverse_bind: math::inverse(&bone.bind),
                    });
                    kept.len() - 1
                }
            };
            let carrier = kept[slot].bone;
            let on_carrier = math::inverse(&reference_pose[carrier]) * reference_pose[index];
            attachments.push(Attachment {
                slot,
                transform: rig.bones[carrier].bind * on_carrier,
            });
        }
        Self { kept, attachments }
    }

    /// The number of matrices in a palette.
    pub fn count(&self) -> usize {
        self.kept.len()
    }

    /// The palette of a pose, which has the transform of each of the rig's bones.
    pub fn palette(&self, pose: &[Mat4]) -> Vec<Affine> {
        self.kept
            .iter()
            .map(|kept| simd::affine(&(pose[kept.bone] * kept.inverse_bind)))
            .collect()
    }

    /// The reverse of [`Self::palette`].
    pub fn pose(&self, palette: &[Affine]) -> Vec<Mat4> {
        self.attachments
            .iter()
            .map(|attachment| simd::matrix(palette[attachment.slot]) * attachment.transform)
            .collect()
    }

    /// Moves a surface's vertices into model space, and skins them to a palette. `joints` is the
    /// surface's list of bones.
    pub fn rebind(&self, geometry: &mut Geometry, joints: &[JointBinding]) {
        let to_model: Vec<Attachment> = joints
            .iter()
            .map(|joint| {
                let Attachment { slot, transform } = self.attachments[joint.host_bone];
                Attachment {
                    slot,
                    transform: transform * joint.inverse_bind.unwrap_or_default(),
                }
            })
            .collect();
        for vertex in &mut geometry.vertices {
            *vertex = rebound(vertex, &to_model);
        }
        geometry.morph_targets = None;
    }
}

fn rebound(vertex: &Vertex, joints: &[Attachment]) -> Vertex {
    let mut result = Vertex {
        tex_coord: vertex.tex_coord,
        ..Vertex::default()
    };
    let mut linear = Matrix3::zeros();
    let mut slots: Vec<usize> = Vec::new();
    for (joint, weight) in influences(vertex) {
        let Some(Attachment { slot, transform }) = joints.get(joint) else {
            continue;
        };
        result.position += math::point(transform, vertex.position) * weight;
        linear += math::linear(transform) * weight;

        let place = slots
            .iter()
            .position(|listed| listed == slot)
            .unwrap_or_else(|| {
                slots.push(*slot);
                slots.len() - 1
            });
        result.bone_indices[place] = *slot as u8;
        result.bone_weights[place] += weight;
    }

    let mirror = linear.determinant().signum();
    let unit = |vector: Vec3| vector.try_normalize(0.0).unwrap_or(Vec3::y());
    result.normal = unit(math::cofactors(&linear) * vertex.normal * mirror);
    result.tangent = unit(linear * vertex.tangent.xyz()).push(vertex.tangent.w * mirror);
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{animation::Pose, math::Quat, samples};

    fn skinned(vertex: &Vertex, joint_matrix: impl Fn(usize) -> Mat4) -> Vec3 {
        influences(vertex)
            .map(|(joint, weight)| math::point(&joint_matrix(joint), vertex.position) * weight)
            .sum()
    }

    #[test]
    fn rebound_skin_and_bones_are_where_the_whole_rig_has_them() {
        let body = samples::body(1.0);
        let mut pose = Pose::at_rest(body.clone());
        let bones = FewBones::new(&body, &pose.all_in_world());
        pose.turn(body.find("LeftForearm").unwrap(), Quat::new(Vec3::z()));
        pose.turn(body.find("Hips").unwrap(), Quat::new(Vec3::x() * 0.5));
        let pose = pose.all_in_world();
        let palette = bones.palette(&pose);

        let surface = body.skins[0].to_skinned_surface();
        let original = surface.geometry.read();
        let mut rebound = original.clone();
        bones.rebind(&mut rebound, &surface.joint_bindings);
        for (original, rebound) in original.vertices.iter().zip(&rebound.vertices) {
            let expected = skinned(original, |joint| {
                let joint = &surface.joint_bindings[joint];
                pose[joint.host_bone] * joint.inverse_bind.unwrap()
            });
            assert!(
                (skinned(rebound, |slot| simd::matrix(palette[slot])) - expected).norm() < 1e-4
            );
        }
        for (restored, original) in bones.pose(&palette).iter().zip(&pose) {
            assert!((restored - original).amax() < 1e-4);
        }
    }
}
