//! A pose in which to try cloth on. Cloth and skin have different triangles, so they bend
//! differently at a joint, and what fits at rest may not fit in motion.
//!
//! *Form space* has a body in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to
//! 1.7 m tall. X is to its left.

use super::{anatomy::Anatomy, skin_weights::SkinWeights, welded_mesh::WeldedMesh};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    mesh::skinning,
    rig::Role,
};

/// The forward lean of each bone of the spine, in radians.
const SPINE_LEAN: f32 = 0.1;
/// The twist of each bone of the spine, in radians.
const SPINE_TWIST: f32 = 0.35;
/// The sideways component of an upper arm's direction.
const ARM_SPREAD: f32 = 0.35;
/// The downward component of an upper arm's direction.
const ARM_DROP: f32 = 0.8;
/// The forward or backward component of an upper arm's direction, against the leg on its side.
const ARM_SWING: f32 = 0.6;
/// How far a forearm folds back past a right angle, as the tangent of the extra angle.
const ELBOW_FOLD: f32 = 0.35;
/// The forward bend of both thighs, in radians.
const THIGH_BEND: f32 = 0.3;
/// The further swing of the leading thigh forwards, and of the other backwards, in radians.
const THIGH_SWING: f32 = 0.75;
/// The bend of both knees, in radians.
const KNEE_BEND: f32 = 1.5;

/// A body in the middle of a running step.
pub struct TestPose {
    /// The skinning matrix of each bone, in form space.
    bone_matrices: Vec<Mat4>,
    /// The position in this pose of each point of the body's skin.
    pub posed_skin_points: Vec<Vec3>,
}

impl TestPose {
    /// Poses a body. `lead` is 1 to put the left leg in front, and -1 for the right.
    pub fn new(body: &Anatomy, skin: &WeldedMesh, lead: f32) -> Self {
        let rig = &body.rig;
        let bends: Vec<Option<Mat4>> = (0..rig.bones.len())
            .map(|bone| bend_about_joint(body, bone, lead))
            .collect();

        let bone_matrix = |bone: usize| {
            // A hand or foot that is made for IK hangs on the root, but must follow its limb here.
            let bone = body.limb_bone_above(bone).unwrap_or(bone);
            rig.bone_and_ancestors(bone)
                .filter_map(|above| bends[above])
                .fold(Mat4::identity(), |child, parent| parent * child)
        };
        let mut stride = Self {
            bone_matrices: (0..rig.bones.len()).map(bone_matrix).collect(),
            posed_skin_points: Vec::new(),
        };
        stride.posed_skin_points = stride.posed_points_of(skin);
        stride
    }

    /// Returns the position in this pose of each point of a mesh that is bound to the same body.
    pub fn posed_points_of(&self, mesh: &WeldedMesh) -> Vec<Vec3> {
        let posed = |(&position, weights): (&Vec3, &SkinWeights)| {
            // In `host_bones`, a bone that an item brings counts as the body's bone that it hangs
            // from.
            skinning::blend(weights.host_bones(), &self.bone_matrices, |matrix| {
                math::point(matrix, position)
            })
        };
        mesh.points.iter().zip(&mesh.weights).map(posed).collect()
    }
}

/// Returns a bone's rotation in the step, as a transform about its joint in the bind pose. Returns
/// `None` if the bone only follows its parent.
fn bend_about_joint(body: &Anatomy, bone: usize, lead: f32) -> Option<Mat4> {
    const LEFT: f32 = 1.0;
    const RIGHT: f32 = -1.0;

    // The direction of the arm or leg that the bone is in. `math::arc` gives the shortest rotation
    // from one direction to another.
    let along = body.orientation(body.bone_parts[bone]) * Vec3::y();
    let upper_arm = |side: f32| {
        let direction = Vec3::new(ARM_SPREAD * side, -ARM_DROP, -ARM_SWING * side * lead);
        math::arc(along, direction)
    };
    let thigh = |side: f32| Quat::new(Vec3::x() * (-THIGH_BEND - THIGH_SWING * side * lead));
    let rotation = match body.rig.humanoid.role(bone)? {
        Role::Spine | Role::Chest => Quat::new(Vec3::new(SPINE_LEAN, SPINE_TWIST * lead, 0.0)),
        Role::LeftUpperArm => upper_arm(LEFT),
        Role::RightUpperArm => upper_arm(RIGHT),
        Role::LeftForearm | Role::RightForearm => math::arc(along, Vec3::z() - along * ELBOW_FOLD),
        Role::LeftThigh => thigh(LEFT),
        Role::RightThigh => thigh(RIGHT),
        Role::LeftShin | Role::RightShin => Quat::new(Vec3::x() * KNEE_BEND),
        _ => return None,
    };

    let joint = math::point(&body.model_to_form, body.rig.bind_position(bone));
    Some(
        rotation
            .to_homogeneous()
            .prepend_translation(&-joint)
            .append_translation(&joint),
    )
}
