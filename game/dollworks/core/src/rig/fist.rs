//! Closes a hand's fingers round its grip, by forward kinematics from the knuckles outwards.
//!
//! The grip is the frame of a handle in the hand, in model space: Y is up through the fist, and Z
//! is along the fingers.

use super::{
    bones::Rig,
    role::Role,
    sockets::{Socket, finger_chains, palm_side},
};
use crate::math::{self, Mat4, Quat, Vec3};

/// The direction of each bone of a closed finger, in degrees from the flat hand towards the palm.
/// The three lists are for fingers of one, two and three bones.
const CURL_DEGREES: [&[f32]; 3] = [&[100.0], &[70.0, 160.0], &[60.0, 140.0, 195.0]];
/// The most that each of the thumb's bones bends, in radians.
const MAX_THUMB_BEND: f32 = 0.6;
/// How far out of the palm from the grip the thumb aims, as a fraction of the distance from the
/// wrist to the grip.
const THUMB_TARGET_OUT: f32 = 0.35;
/// How far up the handle from the grip the thumb aims, as a fraction of the same distance.
const THUMB_TARGET_UP: f32 = 0.3;

/// The pose of a fist: each bone that bends, and its transform in the space of its parent.
pub fn close(rig: &Rig, hand: Role, grip: &Socket) -> Vec<(usize, Mat4)> {
    // 1 for the right hand and -1 for the left, whose palms face opposite ways.
    let side = palm_side(hand);
    let up = grip.rotation * Vec3::y();
    let ahead = grip.rotation * Vec3::z();
    let palm_normal = up.cross(&ahead) * side;
    let wrist = rig
        .humanoid
        .bone(hand)
        .map_or(grip.origin, |bone| rig.bind_position(bone));

    // The thumb lies over the first finger, on the far side of the handle.
    let thumb_target = grip.origin
        + (palm_normal * THUMB_TARGET_OUT + up * THUMB_TARGET_UP) * (grip.origin - wrist).norm();

    let mut local_transforms = Vec::new();
    for (finger, chain) in finger_chains(rig, hand).iter().enumerate() {
        let is_thumb = finger == 0;
        // No joint marks a fingertip, so the end of the last bone's skin stands in for it.
        let Some(bind_tip) = chain.last().and_then(|&last| rig.skin_end(last)) else {
            continue;
        };

        // The bends of the finger's joints so far, as one transform in model space.
        let mut bind_to_closed = Mat4::identity();
        for (index, &bone) in chain.iter().enumerate() {
            let joint = math::point(&bind_to_closed, rig.bind_position(bone));
            let bend = if is_thumb {
                let tip = math::point(&bind_to_closed, bind_tip);
                let full_bend = math::arc(tip - joint, thumb_target - joint);
                Quat::new(full_bend.scaled_axis().cap_magnitude(MAX_THUMB_BEND))
            } else {
                let bind_next = chain
                    .get(index + 1)
                    .map_or(bind_tip, |&next| rig.bind_position(next));
                let segment = math::point(&bind_to_closed, bind_next) - joint;
                let curl = segment.dot(&palm_normal).atan2(segment.dot(&ahead));
                let wanted_curl = CURL_DEGREES[chain.len() - 1][index].to_radians();
                Quat::new(up * side * (wanted_curl - curl))
            };

            let parent = rig.bones[bone].parent.unwrap_or(0);
            let closed_parent = bind_to_closed * rig.bones[parent].bind;
            let bend_about_joint = bend
                .to_homogeneous()
                .prepend_translation(&-joint)
                .append_translation(&joint);
            bind_to_closed = bend_about_joint * bind_to_closed;

            let local = math::inverse(&closed_parent) * bind_to_closed * rig.bones[bone].bind;
            local_transforms.push((bone, local));
        }
    }
    local_transforms
}
