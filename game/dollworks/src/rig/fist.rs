//! Closes a hand's fingers round its grip.

use super::{
    bones::Rig,
    role::Role,
    sockets::{Socket, finger_chains},
};
use crate::math::{self, Mat4, Quat, Vec3};

/// In degrees from the flat hand: the way that each bone points, for fingers of one, two and three bones.
const CURLS: [&[f32]; 3] = [&[100.0], &[70.0, 160.0], &[60.0, 140.0, 195.0]];
/// In radians, for each of the thumb's bones.
const THUMB_TURN: f32 = 0.6;

/// Each bone that bends, and its transform in the space of its parent.
pub(super) fn close(rig: &Rig, hand: Role, grip: &Socket) -> Vec<(usize, Mat4)> {
    let side = if hand == Role::RightHand { 1.0 } else { -1.0 };
    let (up, ahead) = (grip.turn * Vec3::y(), grip.turn * Vec3::z());
    let palm = up.cross(&ahead) * side;
    let wrist = rig
        .humanoid
        .bone(hand)
        .map_or(grip.origin, |bone| rig.bind_position(bone));
    let mut locals = Vec::new();
    for (finger, chain) in finger_chains(rig, hand).iter().enumerate() {
        let Some(end) = chain.last().and_then(|&last| rig.skin_end(last)) else {
            continue;
        };
        // From the bind pose to the closed one, for the bone before.
        let mut moved = Mat4::identity();
        for (place, &bone) in chain.iter().enumerate() {
            let joint = math::point(&moved, rig.bind_position(bone));
            let turn = if finger == 0 {
                // The thumb lies over the first finger, on the far side of the handle.
                let goal = grip.origin + (palm * 0.35 + up * 0.3) * (grip.origin - wrist).norm();
                Quat::new(
                    math::arc(math::point(&moved, end) - joint, goal - joint)
                        .scaled_axis()
                        .cap_magnitude(THUMB_TURN),
                )
            } else {
                let next = chain
                    .get(place + 1)
                    .map_or(end, |&next| rig.bind_position(next));
                let along = math::point(&moved, next) - joint;
                let wanted = CURLS[chain.len() - 1][place].to_radians();
                Quat::new(up * side * (wanted - along.dot(&palm).atan2(along.dot(&ahead))))
            };
            let parent = moved * rig.bones[rig.bones[bone].parent.unwrap_or(0)].bind;
            moved = turn
                .to_homogeneous()
                .prepend_translation(&-joint)
                .append_translation(&joint)
                * moved;
            locals.push((bone, math::inverse(&parent) * moved * rig.bones[bone].bind));
        }
    }
    locals
}
