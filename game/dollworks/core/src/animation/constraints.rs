//! Applies the constraints by which a model's file has some bones follow others.
//!
//! A constraint only rotates its bone, and starts from that bone's rest rotation. So applying it
//! twice changes nothing.

use super::pose::Pose;
use crate::{
    math,
    rig::{BoneConstraint, Constraint, ConstraintKind},
};

/// Rotates each constrained bone to suit the rest of the pose.
pub fn apply(pose: &mut Pose) {
    for index in 0..pose.rig().constraints.len() {
        let entry = pose.rig().constraints[index];
        apply_one(&entry, pose);
    }
}

fn apply_one(entry: &BoneConstraint, pose: &mut Pose) {
    let Constraint {
        source,
        kind,
        weight,
    } = entry.constraint;
    let source_rotation = pose.local(source).rotation;
    let mut local = pose.local(entry.bone);

    let full = match kind {
        ConstraintKind::Rotation => entry.rest * entry.source_rest.inverse() * source_rotation,
        ConstraintKind::Roll { axis } => {
            let turn_in_parent = source_rotation * entry.source_rest.inverse();
            let turn = entry.rest.inverse() * turn_in_parent * entry.rest;
            let swing = math::arc(axis, turn * axis);
            entry.rest * swing.inverse() * turn
        }
        ConstraintKind::Aim { axis } => {
            let parent = pose.rig().bones[entry.bone].parent.unwrap_or(0);
            let target = math::point(&math::inverse(&pose.world(parent)), pose.position(source));
            math::arc(entry.rest * axis, target - local.position) * entry.rest
        }
    };

    local.rotation = entry.rest * (entry.rest.inverse() * full).powf(weight);
    if local.is_finite() {
        pose.set_local(entry.bone, local);
    }
}
