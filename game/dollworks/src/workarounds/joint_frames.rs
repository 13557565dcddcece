//! Makes a joint whose local frames are given.
//!
//! Fault: a joint measures its limits from the pose in which it is made, and its two frames cannot
//! be set. A ragdoll that is made in mid-stride would take the bent knee for a straight one.
//!
//! The frames can be deserialized, so we write them in the saved form of a joint and load that.

use crate::math::{Quat, Vec3};
use fyrox::{
    core::visitor::prelude::*,
    scene::{base::Base, joint::Joint},
};

/// The position and rotation of a joint, in the space of one of its bodies.
#[derive(Visit, Default)]
pub(crate) struct Frame {
    /// The joint's anchor point.
    pub position: Vec3,
    /// The rotation of the joint's axes.
    pub rotation: Quat,
}

/// A joint's two frames, with the field names under which the engine saves them.
#[derive(Visit, Default)]
struct Frames {
    body1: Frame,
    body2: Frame,
}

/// The part of a saved joint that we fill in, with the engine's field names.
#[derive(Visit)]
struct SavedJoint {
    base: Base,
    local_frames: std::cell::RefCell<Option<Frames>>,
}

/// Makes a joint with these frames on its first and its second body.
pub(crate) fn joint(base: Base, body1: Frame, body2: Frame) -> Result<Joint, VisitError> {
    let mut saved = SavedJoint {
        base,
        local_frames: Some(Frames { body1, body2 }).into(),
    };
    let mut writer = Visitor::new();
    saved.visit("Joint", &mut writer)?;
    let bytes = writer.save_binary_to_vec()?;

    let mut reader = Visitor::load_from_memory(&bytes)?;
    let mut joint = Joint::default();
    joint.visit("Joint", &mut reader)?;

    // Otherwise the engine would work the frames out again whenever the joint's node moves.
    joint.set_auto_rebinding(false);
    Ok(joint)
}
