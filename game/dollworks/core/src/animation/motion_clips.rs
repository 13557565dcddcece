//! A body's clip for each motion, measured and trimmed for locomotion.
//!
//! A "gait" is the measured steps of a walk or a run. "Upright space" has the model's units, with
//! the floor at 0, Y up, Z ahead and X to the left.

use super::{
    baked_clip::BakedClip,
    gait::{self, Gait},
    metrics::HumanoidMetrics,
    motion::Motion,
    pose::Pose,
};
use crate::math::{self, Vec3};
use std::{ops::Range, sync::Arc};

/// The least Y of the unit direction from the hips to the head in an upright body. It allows a
/// lean of about 73 degrees.
const MIN_UPRIGHT_Y: f32 = 0.3;

// These are fractions of the leg's length.
/// A jump clip leaves the ground if its soles get higher than this.
const MIN_JUMP_HEIGHT: f32 = 0.1;
/// A landing clip has not yet touched down while its soles are higher than this.
const TOUCHDOWN_HEIGHT: f32 = 0.03;
/// How far the hips may be from the origin along X and Z in a jump, a fall or a landing.
const MAX_HIP_DRIFT: f32 = 0.15;

/// The clips that locomotion plays on one body.
pub struct MotionClips {
    /// The measures of that body.
    pub metrics: Arc<HumanoidMetrics>,
    /// One clip for each variant of [`Motion`], in their order.
    pub clips: Vec<MotionClip>,
}

/// A clip that [`prepare`] has made ready to play as one motion.
pub struct MotionClip {
    name: String,
    /// The clip to play. A walk or a run plays the one in its `gait` instead.
    pub clip: Arc<BakedClip>,
    /// The part of the clip that is played, in seconds.
    pub played_range_seconds: Range<f32>,
    /// Whether the clip ends in the pose that it starts in.
    pub loops: bool,
    /// The measures of its steps, for a walk or a run.
    pub gait: Option<Gait>,
}

impl MotionClips {
    /// The clip for a motion.
    pub fn get(&self, motion: Motion) -> &MotionClip {
        &self.clips[motion as usize]
    }

    /// The name of the clip for a motion.
    pub fn name(&self, motion: Motion) -> &str {
        &self.get(motion).name
    }
}

/// Whether the body stays on its feet throughout a clip, with its head well above its hips.
pub fn is_upright(metrics: &HumanoidMetrics, clip: &BakedClip) -> bool {
    sample_clip(metrics, clip, |pose| metrics.uprightness(pose))
        .iter()
        .all(|sample| sample.value > MIN_UPRIGHT_Y)
}

/// Makes a clip ready to play as `motion`: it measures a gait, stands an idle on the floor, and
/// trims a jump or a landing.
///
/// `is_built_in` says that the clip comes with Dollworks, and so is known to show that motion.
/// The error says why a clip is no walk or run in the motion's direction.
pub fn prepare(
    metrics: &HumanoidMetrics,
    motion: Motion,
    name: &str,
    mut clip: Arc<BakedClip>,
    is_built_in: bool,
) -> Result<MotionClip, &'static str> {
    let loops = clip.loops();
    let mut span = 0.0..clip.duration_seconds();
    let sole_heights = sample_clip(metrics, &clip, |pose| metrics.sole_height(pose));
    let hip_heights = sample_clip(metrics, &clip, |pose| metrics.hip_joints_midpoint(pose).y);

    let gait = match travel_direction(motion) {
        Some(direction) => Some(Gait::measure(metrics, &clip, direction, is_built_in)?),
        None => None,
    };
    match motion {
        Motion::Idle => {
            let mut heights: Vec<f32> = sole_heights.iter().map(|sample| sample.value).collect();
            let median_height = math::percentile(&mut heights, 0.5).unwrap_or(0.0);
            gait::lower_clip(metrics, Arc::make_mut(&mut clip), median_height);
        }
        Motion::Jump => {
            // It plays from the bottom of the crouch before the push-off, to the top.
            span.end = apex_time(metrics, &sole_heights).unwrap_or(span.end);
            span.start = time_of_minimum(&hip_heights, span.end);
        }
        Motion::Land => span.start = touchdown_time(metrics, &sole_heights, &hip_heights),
        _ => {}
    }
    if matches!(motion, Motion::Jump | Motion::Fall | Motion::Land) {
        remove_flight_path(metrics, Arc::make_mut(&mut clip));
    }

    Ok(MotionClip {
        name: name.into(),
        clip,
        played_range_seconds: span,
        loops,
        gait,
    })
}

/// The direction in which a walk or a run travels, in upright space. `None` for other motions.
fn travel_direction(motion: Motion) -> Option<Vec3> {
    let index = [Motion::WALKS, Motion::RUNS]
        .iter()
        .find_map(|gaits| gaits.iter().position(|&gait| gait == motion))?;
    Some(Motion::DIRECTIONS[index])
}

/// When the soles are highest in a jump clip. `None` for a clip that stays on the ground.
fn apex_time(metrics: &HumanoidMetrics, sole_heights: &[Sample]) -> Option<f32> {
    let leaves_ground = sole_heights
        .iter()
        .any(|sample| sample.value > MIN_JUMP_HEIGHT * metrics.leg_length);
    if !leaves_ground {
        return None;
    }

    // Unlike `max_by`, this takes the first of several equal heights.
    let highest = sole_heights
        .iter()
        .min_by(|a, b| b.value.total_cmp(&a.value))?;
    Some(highest.time)
}

/// The last time at which a landing clip is in the air before its deepest crouch, or else 0.
fn touchdown_time(
    metrics: &HumanoidMetrics,
    sole_heights: &[Sample],
    hip_heights: &[Sample],
) -> f32 {
    let crouch_time = time_of_minimum(hip_heights, f32::MAX);
    sole_heights
        .iter()
        .rfind(|sample| {
            sample.time < crouch_time && sample.value > TOUCHDOWN_HEIGHT * metrics.leg_length
        })
        .map_or(0.0, |sample| sample.time)
}

/// Keeps the hips near the origin and no higher than when standing. It is the game that lifts the
/// character and carries it along, so a clip that did so too would double the motion.
fn remove_flight_path(metrics: &HumanoidMetrics, clip: &mut BakedClip) {
    let max_drift = MAX_HIP_DRIFT * metrics.leg_length;
    clip.rewrite(&metrics.at_rest(), |pose| {
        let hips = metrics.hip_joints_midpoint(pose);
        let limited = Vec3::new(
            hips.x.clamp(-max_drift, max_drift),
            hips.y.min(metrics.standing_hip_height()),
            hips.z.clamp(-max_drift, max_drift),
        );
        metrics.move_whole_body(pose, limited - hips);
    });
}

/// A measure of a clip's pose at one time.
struct Sample {
    time: f32,
    value: f32,
}

/// Measures a clip's pose in upright space at even times, from its start to its end.
fn sample_clip(
    metrics: &HumanoidMetrics,
    clip: &BakedClip,
    measure: impl Fn(&Pose) -> f32,
) -> Vec<Sample> {
    const INTERVALS: usize = 40;

    let mut pose = metrics.at_rest();
    let mut samples = Vec::with_capacity(INTERVALS + 1);
    for index in 0..=INTERVALS {
        let time = clip.duration_seconds() * index as f32 / INTERVALS as f32;
        clip.write_pose_at(time, &mut pose.locals);
        samples.push(Sample {
            time,
            value: measure(&pose),
        });
    }
    samples
}

/// The time of the smallest value among the samples up to the time `until`.
fn time_of_minimum(samples: &[Sample], until: f32) -> f32 {
    samples
        .iter()
        .filter(|sample| sample.time <= until)
        .min_by(|a, b| a.value.total_cmp(&b.value))
        .map_or(0.0, |sample| sample.time)
}
