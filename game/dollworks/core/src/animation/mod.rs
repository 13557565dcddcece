//! Poses, clips and gaits.
//!
//! A [`Mixer`] keeps the times and fades of the clips that a game has started, and a
//! [`LocomotionState`] chooses clips from a velocity. Both give [`Layer`]s, which a [`Playback`]
//! lays over a [`Pose`] before it hides cuts, plants the feet, turns the head and places the hands.
//!
//! A [`ClipAnalysis`] has the footsteps, the strikes and the root motion that are found in a clip.
//!
//! Gaits (walks and runs) and foot IK work in upright space, which [`HumanoidMetrics`] defines: the
//! model's units, with the floor at 0, Y up, Z ahead and X to the left.

mod active_clip;
mod aim;
mod analysis;
pub mod arm_clearance;
mod baked_clip;
mod blink;
mod clip_request;
pub mod constraints;
#[cfg(test)]
mod event_tests;
mod foot_ik;
mod foot_shape;
mod footfalls;
mod gait;
mod gait_blend;
mod gaze;
pub mod ik;
mod inertia;
mod layers;
mod limb;
mod local_pose;
mod locomotion;
mod metrics;
mod mixer;
pub mod motion;
pub mod motion_clips;
mod motion_track;
mod paces;
mod pinning;
mod pivots;
mod planting;
mod playback;
mod pose;
mod reach;
pub mod refine;
pub mod retarget;
mod retarget_check;
mod root_path;
mod root_step;
mod source_feet;
mod step_counter;
mod strikes;
mod swing;
#[cfg(test)]
mod tests;
mod timeline;
pub mod twins;
mod twist;
mod two_handed;

pub use active_clip::{FoundClip, MixerEvent};
pub use analysis::ClipAnalysis;
pub use baked_clip::{BakedClip, Channel, Signal};
pub use blink::Blinker;
pub use clip_request::{ClipRequest, Ending, Travel};
pub use foot_ik::{FloorMotion, FootIk, FootIkInput};
pub use footfalls::Footfall;
pub use gait::Gait;
pub use gaze::{Gaze, GazeState};
pub use inertia::{Inertia, PlaybackClock};
pub use layers::{ArmUse, Layer, Part};
pub use local_pose::LocalPose;
pub use locomotion::{LocomotionOutput, LocomotionState, Movement, Stride};
pub use metrics::HumanoidMetrics;
pub use mixer::{Lane, Mixer};
pub use motion::Motion;
pub use motion_clips::{MotionClip, MotionClips, StanceClips};
pub use pivots::Pivots;
pub use playback::{Playback, PlaybackState};
pub use pose::Pose;
pub use root_step::{ClipMove, RootStep};
pub use swing::{StrikeId, Swing};
pub use timeline::{Cue, Mark, STRIKE, Timeline};
pub use two_handed::Wielded;
