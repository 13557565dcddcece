//! Where a clip has the trunk, the hands and the feet, at even times. Footsteps and strikes are found in this.
//!
//! Positions are along the axes of upright space, with Y up and Z ahead. They are measured from the point
//! on the floor under the hips, so a clip that travels reads like one that does not. Pairs are left,
//! then right.

use super::{baked_clip::BakedClip, metrics::HumanoidMetrics, pose::Pose};
use crate::{
    math::{self, Vec3},
    rig::Role,
};

/// The rate at which a clip is sampled.
pub(super) const SAMPLES_PER_SECOND: f32 = 60.0;
/// Only the first ten minutes of a clip are watched.
const MAX_SAMPLES: usize = 36_000;
/// How far out from the thumb's side of a hand a blade is followed, in arm lengths. A clip does not
/// show its weapon, but much of a cut is in the wrist.
const BLADE_LENGTH: f32 = 0.5;

/// One clip on one body.
pub(super) struct MotionTrack {
    samples: Vec<Sample>,
    /// Whether the clip ends as it starts. Its samples then wrap round.
    pub loops: bool,
}

/// One moment of a clip.
pub(super) struct Sample {
    /// The point on the floor under the hips, in upright space.
    pub upright_origin: Vec3,
    /// The Y of the unit direction from the hips to the head.
    pub uprightness: f32,
    /// The height of each sole's lowest point, in leg lengths.
    pub sole_heights: [f32; 2],
    /// In leg lengths.
    pub ankles: [Vec3; 2],
    /// A point on a blade that each hand might hold, in arm lengths.
    pub blades: [Vec3; 2],
}

impl MotionTrack {
    pub fn record(metrics: &HumanoidMetrics, clip: &BakedClip) -> Self {
        let intervals = (clip.duration_seconds() * SAMPLES_PER_SECOND).round() as usize;
        let loops = clip.loops() && (1..MAX_SAMPLES).contains(&intervals);
        // A loop's last pose is its first.
        let count = if loops {
            intervals
        } else {
            (intervals + 1).min(MAX_SAMPLES)
        };

        let mut pose = metrics.at_rest();
        let sample_at = |index: usize| {
            clip.write_pose_at(index as f32 / SAMPLES_PER_SECOND, &mut pose.locals);
            Sample::of(metrics, &pose)
        };
        Self {
            samples: (0..count).map(sample_at).collect(),
            loops,
        }
    }

    /// The number of its samples, which is at least 1.
    pub fn count(&self) -> isize {
        self.samples.len() as isize
    }

    /// The sample at any index. Before the start and past the end, a loop wraps round and any other clip
    /// stands still.
    pub fn at(&self, index: isize) -> &Sample {
        &self.samples[self.wrapped(index)]
    }

    /// The time in the clip of the sample at any index, in seconds.
    pub fn time(&self, index: isize) -> f32 {
        self.wrapped(index) as f32 / SAMPLES_PER_SECOND
    }

    fn wrapped(&self, index: isize) -> usize {
        if self.loops {
            index.rem_euclid(self.count()) as usize
        } else {
            index.clamp(0, self.count() - 1) as usize
        }
    }
}

impl Sample {
    fn of(metrics: &HumanoidMetrics, pose: &Pose) -> Self {
        let hips = metrics.hip_joints_midpoint(pose);
        let upright_origin = math::perpendicular_part(hips, Vec3::y());
        let legs = metrics.legs.each_ref();
        Self {
            upright_origin,
            uprightness: metrics.uprightness(pose),
            sole_heights: legs.map(|leg| leg.sole.lowest_height(pose) / metrics.leg_length),
            ankles: legs.map(|leg| (pose.position(leg.foot) - upright_origin) / metrics.leg_length),
            blades: Role::ARMS
                .map(|arm| blade(metrics, pose, arm, upright_origin).unwrap_or_default()),
        }
    }
}

fn blade(metrics: &HumanoidMetrics, pose: &Pose, arm: [Role; 4], origin: Vec3) -> Option<Vec3> {
    let rig = &metrics.rig;
    let [_, shoulder, elbow, hand] = arm.map(|role| rig.humanoid.bone(role));
    let [shoulder, elbow, wrist] = [shoulder?, elbow?, hand?].map(|bone| rig.bind_position(bone));
    let arm_length = (shoulder - elbow).norm() + (elbow - wrist).norm();
    // In a bind pose the thumbs point ahead.
    let point = (pose.position(hand?) - origin) / arm_length + pose.facing(hand?) * BLADE_LENGTH;
    math::is_finite(&point).then_some(point)
}

/// The number of samples in a time.
pub(super) const fn samples_in(seconds: f32) -> isize {
    (seconds * SAMPLES_PER_SECOND + 0.5) as isize
}
