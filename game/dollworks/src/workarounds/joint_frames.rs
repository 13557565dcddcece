//! Fault: a joint measures its limits from the pose in which it is made, and its two frames cannot
//! be set. A ragdoll that is made in mid-stride would take the bent knee for a straight one.
//!
//! The frames can be loaded, so we load them.

use crate::math::{Quat, Vec3};
use fyrox::{
    core::visitor::prelude::*,
    scene::{base::Base, joint::Joint},
};

/// Where the joint is, and how it is turned, in the space of one of its bodies.
#[derive(Visit, Default)]
pub(crate) struct Frame {
    pub position: Vec3,
    pub rotation: Quat,
}

// These mirror the layout in which the engine saves a joint.

#[derive(Visit, Default)]
struct Frames {
    body1: Frame,
    body2: Frame,
}

#[derive(Visit)]
struct SavedJoint {
    base: Base,
    local_frames: std::cell::RefCell<Option<Frames>>,
}

pub(crate) fn joint(base: Base, body1: Frame, body2: Frame) -> Result<Joint, VisitError> {
    let mut visitor = Visitor::new();
    SavedJoint {
        base,
        local_frames: Some(Frames { body1, body2 }).into(),
    }
    .visit("Joint", &mut visitor)?;
    let mut joint = Joint::default();
    joint.visit(
        "Joint",
        &mut Visitor::load_from_memory(&visitor.save_binary_to_vec()?)?,
    )?;
    joint.set_auto_rebinding(false);
    Ok(joint)
}
