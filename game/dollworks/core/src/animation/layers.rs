//! Blends layers of baked clips into a pose.
//!
//! "Upright space" has the model's units, with the floor at 0, Y up, Z ahead and X to the left.

use super::{baked_clip::BakedClip, inertia, local_pose::LocalPose, pose::Pose};
use crate::{
    math::{self, Quat},
    rig::{Rig, Role},
};
use std::sync::Arc;

/// One moment of a clip, to be blended over the layers under it.
pub struct Layer {
    /// The clip to sample.
    pub clip: Arc<BakedClip>,
    /// Where to sample it, in seconds from its start.
    pub time: f32,
    /// How much it replaces of the layers under it, from 0 to 1.
    pub weight: f32,
    /// The bones that it moves.
    pub part: Part,
    /// What it does with an item that takes both hands.
    pub arms: ArmUse,
}

/// What a clip does with an item that takes both hands.
#[derive(Clone, Copy, PartialEq)]
pub enum ArmUse {
    /// It knows of no item, as a walk does. IK places both hands.
    Carrying,
    /// It places the main hand, as an attack does. IK puts the off hand on the second grip.
    Gripping,
    /// It needs both arms, as a roll does. The off hand lets go.
    Free,
}

impl Layer {
    /// Whether nothing shows of the layers under it.
    pub(super) fn is_opaque(&self) -> bool {
        self.part == Part::Whole && self.weight >= 1.0
    }

    /// Whether it has a say in the rotation of a bone.
    pub(super) fn turns(&self, rig: &Rig, bone: usize) -> bool {
        self.part == Part::Whole
            || (is_in_part(rig, bone, self.part) && self.clip.keys_rotation(bone))
    }
}

/// The bones that a [`Layer`] moves: its mask.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Every bone. What the clip does not key goes back to the pose from before the first layer.
    Whole,
    /// This bone and those under it, as far as the clip keys them.
    From(usize),
    /// As [`Self::From`], but this bone faces as it does in the clip, however the lower layers
    /// swing the hips. It keeps an aim steady during a walk.
    Steady(usize),
}

impl Part {
    /// Whether it is the whole body, or starts at the hips, a thigh or a shin.
    pub fn has_legs(self, rig: &Rig) -> bool {
        use Role::{Hips, LeftShin, LeftThigh, RightShin, RightThigh};

        match self {
            Self::Whole => true,
            Self::From(bone) | Self::Steady(bone) => matches!(
                rig.humanoid.role(bone),
                Some(Hips | LeftThigh | RightThigh | LeftShin | RightShin)
            ),
        }
    }
}

/// Blends `layers` over `pose`, the lowest first. `original` has the pose's locals as they are now.
///
/// It returns the bones whose blend [may flip](inertia::may_flip).
pub(super) fn blend(layers: &[Layer], original: &[LocalPose], pose: &mut Pose) -> Vec<usize> {
    let mut flipping_bones = Vec::new();
    // An opaque first layer needs no blending, so the scratch pose is made only on demand.
    let mut scratch = None;
    for (index, layer) in layers.iter().enumerate() {
        if index == 0 && layer.is_opaque() {
            layer.clip.write_pose_at(layer.time, &mut pose.locals);
        } else {
            let layer_pose = scratch.get_or_insert_with(|| pose.clone());
            blend_layer(layer, original, layer_pose, pose, &mut flipping_bones);
        }
    }
    flipping_bones
}

/// Blends one layer into `pose`. `original` is the pose from before the first layer, and
/// `layer_pose` is scratch space in which the layer's clip is sampled.
fn blend_layer(
    layer: &Layer,
    original: &[LocalPose],
    layer_pose: &mut Pose,
    pose: &mut Pose,
    flipping_bones: &mut Vec<usize>,
) {
    // This rotation is blended from the one that the lower layers give, so it is worked out first.
    let steadied = match layer.part {
        Part::Steady(top) => Some((top, steady_rotation(layer, top, original, layer_pose, pose))),
        Part::Whole | Part::From(_) => None,
    };

    let unkeyed: &[LocalPose] = if layer.part == Part::Whole {
        original
    } else {
        &pose.locals
    };
    layer_pose.locals.copy_from_slice(unkeyed);
    layer.clip.write_pose_at(layer.time, &mut layer_pose.locals);

    let rig = layer_pose.rig();
    for (bone, (local, target)) in pose.locals.iter_mut().zip(&layer_pose.locals).enumerate() {
        if local != target && is_in_part(rig, bone, layer.part) {
            *local = if layer.weight < 1.0 {
                if inertia::may_flip(local.rotation, target.rotation)
                    && !flipping_bones.contains(&bone)
                {
                    flipping_bones.push(bone);
                }
                local.lerp(target, layer.weight)
            } else {
                *target
            };
        }
    }

    if let Some((top, rotation)) = steadied {
        pose.turn_to(top, rotation);
    }
}

/// The rotation in upright space that the `top` bone of a [`Part::Steady`] layer must end up with:
/// a blend from the one in `pose` to the one that the clip gives it when it plays alone.
fn steady_rotation(
    layer: &Layer,
    top: usize,
    original: &[LocalPose],
    layer_pose: &mut Pose,
    pose: &Pose,
) -> Quat {
    layer_pose.locals.copy_from_slice(original);
    layer.clip.write_pose_at(layer.time, &mut layer_pose.locals);

    // `top` is meant to be the lowest bone of the spine, so its parent is the hips.
    let bones = &pose.rig().bones;
    let top_in_clip = match bones[top].parent {
        // Hips that the clip does not key count as in the bind pose, since a file may rest in any
        // pose.
        Some(hips) if !layer.clip.keys_rotation(hips) => {
            pose.root * bones[hips].bind * layer_pose.locals[top].matrix()
        }
        _ => layer_pose.world(top),
    };
    math::blend(
        math::rotation(&pose.world(top)),
        math::rotation(&top_in_clip),
        layer.weight,
    )
}

fn is_in_part(rig: &Rig, bone: usize, part: Part) -> bool {
    let (Part::From(top) | Part::Steady(top)) = part else {
        return true;
    };

    // A 3ds Max Biped has its thighs under its spine. A mask from the spine must not take in the
    // legs, so the search upwards stops at a thigh.
    let is_thigh = |ancestor: usize| {
        [Role::LeftThigh, Role::RightThigh]
            .map(|role| rig.humanoid.bone(role))
            .contains(&Some(ancestor))
    };
    let starts_at_spine = rig.humanoid.spine().contains(&top);
    rig.bone_and_ancestors(bone)
        .take_while(|&ancestor| !(starts_at_spine && is_thigh(ancestor)))
        .any(|ancestor| ancestor == top)
}
