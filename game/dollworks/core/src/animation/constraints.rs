//! Applies the constraints by which a model's file has some bones follow others.
//!
//! A constraint only rotates its bone, and starts from that bone's rest rotation. So applying it
//! twice changes nothing.

use super::pose::Pose;
use crate::{
    math,
    rig::{BoundConstraint, Constraint, ConstraintKind},
};

/// Rotates each constrained bone to suit the rest of the pose.
pub fn apply(pose: &mut Pose) {
    for index in 0..pose.rig().constraints.len() {
        let bound = pose.rig().constraints[index];
        apply_one(&bound, pose);
    }
}

fn apply_one(bound: &BoundConstraint, pose: &mut Pose) {
    let Constraint {
        source,
        kind,
        weight,
    } = bound.constraint;
    let source_rotation = pose.local(source).rotation;
    let mut local = pose.local(bound.bone);

    let full = match kind {
        ConstraintKind::Rotation => bound.rest * bound.source_rest.inverse() * source_rotation,
        ConstraintKind::Roll { axis } => {
            let turn_in_parent = source_rotation * bound.source_rest.inverse();
            let turn = bound.rest.inverse() * turn_in_parent * bound.rest;
            let swing = math::arc(axis, turn * axis);
            bound.rest * swing.inverse() * turn
        }
        ConstraintKind::Aim { axis } => {
            let parent = pose.rig().bones[bound.bone].parent.unwrap_or(0);
            let target = math::point(&math::inverse(&pose.world(parent)), pose.position(source));
            math::arc(bound.rest * axis, target - local.position) * bound.rest
        }
    };

    local.rotation = bound.rest * (bound.rest.inverse() * full).powf(weight);
    if local.is_finite() {
        pose.set_local(bound.bone, local);
    }
}
