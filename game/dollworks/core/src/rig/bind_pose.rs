//! Completes a rig that has just been read: how much skin each bone moves, and its bind pose.
//!
//! A rig's `bones` list has every node of its model, meshes included, with the root at index 0. A
//! bone's `rest` is where its file puts it, and its `bind` is where it was when the skin was bound,
//! both in model space. A "skin" is one surface of a mesh. If it has no skin weights, its only
//! joint is the bone that it hangs on.

use super::bones::{Bone, BoneKind, Joint, Rig, Skin};
use crate::math::{self, Mat4};
use std::cmp::Reverse;

/// Fills in [`Joint::total_skin_weight`], [`Bone::weight`] and [`Bone::carries`] from the vertices.
pub(super) fn sum_skin_weights(rig: &mut Rig) {
    let has_skinned_mesh = rig.skins.iter().any(|skin| !skin.has_no_skin_weights);
    for skin in &mut rig.skins {
        skin.sum_weights();

        // Beside a skinned mesh, a rigid one is mostly a thing that is held or worn.
        let is_body = !skin.has_no_skin_weights || !has_skinned_mesh;
        if is_body {
            for joint in &skin.joints {
                rig.bones[joint.bone].weight += joint.total_skin_weight;
            }
        }
    }

    // Children come after their parents, so one backward pass reaches the root.
    for bone in (0..rig.bones.len()).rev() {
        rig.bones[bone].carries |= rig.bones[bone].weight > 0.0;
        if let Some(parent) = rig.bones[bone].parent {
            rig.bones[parent].carries |= rig.bones[bone].carries;
        }
    }
}

/// Fills in [`Bone::bind`]. A bone that no skin uses keeps its rest transform relative to its
/// parent.
pub(super) fn find_bind_pose(rig: &mut Rig) {
    for (bone, from_skin) in bind_transforms_from_skins(rig).into_iter().enumerate() {
        let Some(parent) = rig.bones[bone].parent else {
            continue;
        };
        let parent = &rig.bones[parent];
        let from_parent = parent.bind * math::inverse(&parent.rest) * rig.bones[bone].rest;
        rig.bones[bone].bind = from_skin.unwrap_or(from_parent);
    }
}

/// For each bone: its bind transform in model space, if a skinned mesh gives one.
///
/// An inverse bind matrix places its bone in the space of a mesh, which may be rotated or scaled
/// against the model's. The skin with the most joints is placed first, and each later one is lined
/// up by a bone that it shares with an earlier one.
fn bind_transforms_from_skins(rig: &Rig) -> Vec<Option<Mat4>> {
    let mut skins: Vec<&Skin> = rig
        .skins
        .iter()
        .filter(|skin| !skin.has_no_skin_weights)
        .collect();
    skins.sort_by_key(|skin| Reverse(skin.joints.len()));

    let mut transforms: Vec<Option<Mat4>> = vec![None; rig.bones.len()];
    for skin in skins {
        let joints: Vec<&Joint> = skin
            .joints
            .iter()
            .filter(|joint| joint.inverse_bind.is_invertible())
            .collect();
        let by_shared_bone = joints
            .iter()
            .find_map(|joint| Some(transforms[joint.bone]? * joint.inverse_bind));
        let mesh_to_model = by_shared_bone.unwrap_or_else(|| guess_mesh_to_model(rig, &joints));

        for joint in joints {
            let bind = mesh_to_model * math::inverse(&joint.inverse_bind);
            transforms[joint.bone].get_or_insert(bind);
        }
    }
    transforms
}

/// The transform from a mesh's space to the model's, judged by where its joints rest.
///
/// Each joint implies one. If the file rests in its bind pose, they all imply the same.
fn guess_mesh_to_model(rig: &Rig, joints: &[&Joint]) -> Mat4 {
    /// Rotations that differ by less than this, in radians, agree.
    const SAME_ROTATION: f32 = 0.01;

    let Some(top_joint) = joints.iter().min_by_key(|joint| joint.bone) else {
        return Mat4::identity();
    };
    let implied_by = |joint: &Joint| rig.bones[joint.bone].rest * joint.inverse_bind;
    let guess = implied_by(top_joint);
    let guessed_rotation = math::rotation(&guess);

    let agreeing = joints
        .iter()
        .map(|joint| math::rotation(&implied_by(joint)))
        .filter(|rotation| rotation.angle_to(&guessed_rotation) < SAME_ROTATION)
        .count();
    if agreeing * 2 > joints.len() {
        return guess;
    }

    // The file rests in some other pose, which tilts the guess. Spaces differ by quarter turns, so
    // rotate the guess about the top joint to the nearest of those.
    let pivot = math::position(&rig.bones[top_joint.bone].rest);
    let straighten = math::nearest_quarter_turn(guessed_rotation) * guessed_rotation.inverse();
    Mat4::new_translation(&pivot)
        * straighten.to_homogeneous()
        * Mat4::new_translation(&-pivot)
        * guess
}

/// Turns the mesh nodes of a model such as a robot into joints, if they are its skeleton: nothing
/// is skinned, and at least half of its rigid pieces are children of other pieces.
pub(super) fn promote_pieces_to_joints(bones: &mut [Bone], skins: &mut [Skin]) {
    let pieces: Vec<usize> = (0..bones.len())
        .filter(|&bone| is_piece(bones, bone))
        .collect();
    let nested_count = pieces
        .iter()
        .filter(|&&piece| parent_mesh(bones, piece).is_some())
        .count();
    let has_skinned_mesh = skins.iter().any(|skin| !skin.has_no_skin_weights);
    if nested_count == 0 || 2 * nested_count < pieces.len() || has_skinned_mesh {
        return;
    }

    for piece in pieces {
        bones[piece].kind = BoneKind::Joint;
    }
    for skin in skins {
        skin.joints = vec![rigid_joint(bones, skin.mesh_node, Some(skin.mesh_node))];
    }
}

/// Whether a node is a piece: a separate mesh under the root. The transparent half of a mesh, which
/// has its see-through surfaces, is not: it is a child of that mesh, with the same name.
fn is_piece(bones: &[Bone], bone: usize) -> bool {
    let node = &bones[bone];
    node.kind == BoneKind::Mesh
        && node.parent.is_some()
        && parent_mesh(bones, bone).is_none_or(|parent| parent.name != node.name)
}

/// The parent of a node, if that is a mesh.
fn parent_mesh(bones: &[Bone], bone: usize) -> Option<&Bone> {
    let parent = &bones[bones[bone].parent?];
    (parent.kind == BoneKind::Mesh).then_some(parent)
}

/// Binds the rigid mesh `mesh` to the nearest joint at or above `from`, or else to the root.
pub fn rigid_joint(bones: &[Bone], mesh: usize, from: Option<usize>) -> Joint {
    let bone = std::iter::successors(from, |&bone| bones[bone].parent)
        .find(|&bone| bones[bone].kind == BoneKind::Joint)
        .unwrap_or(0);
    Joint {
        bone,
        inverse_bind: math::inverse(&bones[bone].rest) * bones[mesh].rest,
        total_skin_weight: 0.0,
    }
}
