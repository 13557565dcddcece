//! Chooses the rest pose of a BVH file's skeleton, from which retargeting measures its clip.
//!
//! The format has none. With all angles at zero, most skeletons stand in a T-pose. But one whose
//! bones each point along their own X axis is then a heap, and takes the clip's mean pose instead.

use super::bvh::{Joint, JointKeys};
use crate::math::{self, Quat, Vec3};
use dollworks_core::rig::{Role, role};
use fyrox::core::algebra::{Isometry3, Vector4};

/// A joint's position and rotation.
type Placement = Isometry3<f32>;

/// In a figure that stands, the legs point within about 45 degrees of straight away from the head.
const MAX_STANDING_COSINE: f32 = -0.7;

/// The indices of the joints by which a pose is judged.
struct Landmarks {
    hips: usize,
    head: usize,
    /// The left one and the right.
    thighs: [usize; 2],
    feet: [usize; 2],
}

impl Landmarks {
    /// `None` if the joints' names are not those of a humanoid.
    fn find(joints: &[Joint]) -> Option<Self> {
        let find = |wanted: Role| {
            joints.iter().position(|joint| {
                role::suggested_by(&joint.name).is_some_and(|suggestion| suggestion.role == wanted)
            })
        };
        Some(Self {
            hips: find(Role::Hips)?,
            head: find(Role::Head)?,
            thighs: [find(Role::LeftThigh)?, find(Role::RightThigh)?],
            feet: [find(Role::LeftFoot)?, find(Role::RightFoot)?],
        })
    }

    /// Whether the head is on one side of the hips, and both feet on the other.
    fn stand_in(&self, pose: &[Placement]) -> bool {
        let from_hips =
            |joint: usize| (position(&pose[joint]) - position(&pose[self.hips])).normalize();
        self.feet
            .iter()
            .all(|&foot| from_hips(foot).dot(&from_hips(self.head)) < MAX_STANDING_COSINE)
    }

    /// The turn about Y that makes the figure face +Z in a pose.
    fn turn_to_front(&self, pose: &[Placement]) -> Quat {
        let [left, right] = self.thighs.map(|thigh| position(&pose[thigh]));
        math::frame(Vec3::y(), (left - right).cross(&Vec3::y())).inverse()
    }
}

/// Returns each joint's placement at rest, relative to its parent.
pub(super) fn find(joints: &[Joint], keys: &[JointKeys]) -> Vec<Placement> {
    let zero_pose: Vec<Placement> = joints
        .iter()
        .map(|joint| Placement::from(joint.offset))
        .collect();
    let frame_count = keys.first().map_or(0, |keys| keys.positions.len());
    match Landmarks::find(joints) {
        Some(landmarks)
            if frame_count > 0 && !landmarks.stand_in(&in_world(joints, zero_pose.clone())) =>
        {
            mean_pose(joints, keys, frame_count, &landmarks)
        }
        _ => zero_pose,
    }
}

/// The first frame, with each joint from the hips on in its mean rotation and facing +Z.
fn mean_pose(
    joints: &[Joint],
    keys: &[JointKeys],
    frame_count: usize,
    landmarks: &Landmarks,
) -> Vec<Placement> {
    let mut sums = vec![Vector4::<f32>::zeros(); joints.len()];
    for frame in 0..frame_count {
        let pose = in_world(joints, frame_pose(keys, frame));
        let turn = landmarks.turn_to_front(&pose);
        for (sum, placement) in sums.iter_mut().zip(&pose) {
            // A quaternion and its negative are one rotation, so the nearer to the sum is added.
            let rotation = (turn * placement.rotation).coords;
            *sum += rotation * rotation.dot(sum).signum();
        }
    }

    let mut locals = frame_pose(keys, 0);
    let mut parent_rotations = vec![Quat::identity(); joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        // Parents are listed first, so the joints before the hips are roots that only carry the figure.
        if index >= landmarks.hips {
            locals[index].rotation =
                parent_rotations[index].inverse() * Quat::new_normalize(sums[index].into());
        }
        for &child in &joint.children {
            parent_rotations[child] = parent_rotations[index] * locals[index].rotation;
        }
    }
    locals
}

/// Each joint's placement relative to its parent in one frame.
fn frame_pose(keys: &[JointKeys], frame: usize) -> Vec<Placement> {
    keys.iter()
        .map(|keys| {
            Placement::from_parts(
                keys.positions[frame].into(),
                Quat::new_normalize(keys.rotations[frame].into()),
            )
        })
        .collect()
}

/// Turns placements that are relative to their parents into ones in the world.
fn in_world(joints: &[Joint], mut pose: Vec<Placement>) -> Vec<Placement> {
    for (index, joint) in joints.iter().enumerate() {
        for &child in &joint.children {
            pose[child] = pose[index] * pose[child];
        }
    }
    pose
}

fn position(placement: &Placement) -> Vec3 {
    placement.translation.vector
}
