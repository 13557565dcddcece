//! Tries a retargeting plan out, so that one which would fold the body is refused.
//!
//! The "host" is the character that is to play the clips, and the "source" is the rig that they were
//! made for. A long bone is an upper arm, a forearm, a thigh or a shin.

use super::{pose::Pose, retarget::RetargetPlan};
use crate::{
    math::{self, Mat4, Vec3},
    rig::{Rig, Role, limb_joints},
};

/// The most that a long bone of the host may point away from the source's, in degrees.
const MAX_ERROR_DEGREES: f32 = 40.0;
/// No body is bound with a knee or an elbow bent by more than this, in degrees.
const MAX_BIND_BEND_DEGREES: f32 = 130.0;

/// Says why the plan would bend a humanoid out of shape, if it would.
pub(super) fn fault(plan: &RetargetPlan) -> Option<String> {
    if !plan.host.humanoid.is_complete() || !plan.source.humanoid.is_complete() {
        return None;
    }
    if !plan.same_rig
        && let Some(bone) = doubled_back_bone(plan.host, &plan.host_joints)
    {
        return Some(format!(
            "its clips would fold the body, whose bone \"{bone}\" points back up its limb. Move that joint, or set the roles in a Humanoid Map."
        ));
    }

    let source_pose: Vec<Mat4> = plan.source.bones.iter().map(|bone| bone.bind).collect();
    let host_pose = played_pose(plan, &source_pose);
    for (&role, &host_bone) in &plan.host.humanoid.roles {
        let host_direction = long_bone_direction(plan.host, &plan.host_joints, &host_pose, role);
        let source_direction =
            long_bone_direction(plan.source, &plan.source_joints, &source_pose, role);
        if let (Some(host_direction), Some(source_direction)) = (host_direction, source_direction) {
            let degrees = host_direction
                .angle(&(plan.rotation * source_direction))
                .to_degrees();
            if degrees > MAX_ERROR_DEGREES {
                return Some(format!(
                    "its clips would leave the body's bone \"{}\" {degrees:.0} degrees off. Apply the scale of the body's bones, and check their roles.",
                    plan.host.bones[host_bone].name
                ));
            }
        }
    }
    None
}

/// The name of a shin or a forearm that runs back along the bone before it.
fn doubled_back_bone<'a>(rig: &'a Rig, joints: &[Vec3]) -> Option<&'a str> {
    limb_joints::limbs().find_map(|roles| {
        let [start, middle, end] = roles.map(|role| rig.humanoid.bone(role));
        let bend = (joints[middle?] - joints[start?]).angle(&(joints[end?] - joints[middle?]));
        (bend.to_degrees() > MAX_BIND_BEND_DEGREES).then_some(rig.bones[middle?].name.as_str())
    })
}

/// The host's pose in model space when its nodes take the plan's rotations, and keep their scales.
fn played_pose(plan: &RetargetPlan, source_pose: &[Mat4]) -> Vec<Mat4> {
    let mut pose = Pose::at_rest(plan.host.clone());
    for (bone, local) in plan.host_locals(source_pose).iter().enumerate() {
        pose.locals[bone].rotation = plan.host.node_rotation(bone, local);
    }
    pose.all_in_world()
}

/// Where the skin of a long bone points in a pose. `None` for any other role.
fn long_bone_direction(rig: &Rig, joints: &[Vec3], pose: &[Mat4], role: Role) -> Option<Vec3> {
    let bone = rig.humanoid.bone(role)?;
    let tip = rig.humanoid.bone(role.tip()?)?;
    let from_bind = pose[bone] * math::inverse(&rig.bones[bone].bind);
    math::direction(from_bind.transform_vector(&(joints[tip] - joints[bone])))
}
