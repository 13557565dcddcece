//! Poses, clips and gaits.
//!
//! A [`Mixer`] keeps the times and fades of the clips that a game has started, and a
//! [`LocomotionState`] chooses clips from a velocity. Both give [`Layer`]s, which a [`Playback`]
//! lays over a [`Pose`] before it plants the feet.
//!
//! Gaits (walks and runs) and foot IK work in upright space, which [`HumanoidMetrics`] defines: the
//! model's units, with the floor at 0, Y up, Z ahead and X to the left.

pub mod arm_clearance;
mod baked_clip;
pub mod constraints;
mod foot_ik;
mod foot_shape;
mod gait;
pub mod ik;
mod layers;
mod local_pose;
mod locomotion;
mod metrics;
mod mixer;
pub mod motion;
pub mod motion_clips;
mod pinning;
mod pivots;
mod planting;
mod pose;
pub mod refine;
pub mod retarget;
mod retarget_check;
mod source_feet;
#[cfg(test)]
mod tests;
pub mod twins;
mod twist;

pub use baked_clip::{BakedClip, Channel, Signal};
pub use foot_ik::{FloorMotion, FootIk, FootIkInput};
pub use layers::{Layer, Part, Playback};
pub use local_pose::LocalPose;
pub use locomotion::{LocomotionOutput, LocomotionState, Movement, Stride};
pub use metrics::HumanoidMetrics;
pub use mixer::{ClipRequest, Ending, Lane, Mixer, MixerEvent};
pub use motion::Motion;
pub use motion_clips::{MotionClip, MotionClips};
pub use pivots::Pivots;
pub use pose::Pose;
