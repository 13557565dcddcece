//! The deaths of members. Each plays the recorded fall that is nearest to its push.
//!
//! A recording has its hips kept over the origin. The member's own position follows their travel
//! instead, so that walls stop it and it comes down on the real ground.

use super::baked::{BakedPoses, FrameBlend, Track};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ragdoll::recording::{SECONDS_PER_POSE, StandIn},
};
use fyrox::asset::manager::ResourceManager;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// Falls are recorded in this many directions round the body.
const DIRECTIONS: usize = 8;
/// They are recorded at each of these speeds, in metres per second.
const SPEEDS: [f32; 3] = [1.5, 4.0, 9.0];
/// The most that a recording's travel is stretched to suit a stronger push.
const MAX_TRAVEL_SCALE: f32 = 2.0;
/// Each fall plays faster or slower by up to this fraction, so that two on one recording differ.
const RATE_VARIETY: f32 = 0.12;
/// A member may take a recording that is this many directions off its push, and twist as it falls.
const DIRECTION_VARIETY: f32 = 1.5;

/// One fall, as it comes from the background task.
pub(super) struct Recording {
    poses: Vec<Vec<Mat4>>,
    /// The horizontal place of the hips in each pose, before they were moved over the origin.
    travel: Vec<Vec3>,
}

/// One fall whose poses have been baked.
pub(super) struct BakedFall {
    track: Track,
    travel: Vec<Vec3>,
}

/// A member's progress through its fall.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fall {
    /// The index of its recording: that of its speed times [`DIRECTIONS`], plus that of its direction.
    recording: usize,
    /// How many poses of that have been played.
    progress: f32,
    /// The poses that it plays in a second.
    rate: f32,
    travel_scale: f32,
}

/// Records all the falls of a body, which takes about a second. `hips` is the index of that bone.
pub(super) fn record(
    stand_in: &StandIn,
    hips: usize,
    resources: &ResourceManager,
) -> Vec<Recording> {
    let mut recordings = Vec::new();
    for speed in SPEEDS {
        for direction in 0..DIRECTIONS {
            // A seed of 0 would give another fall on each run.
            let seed = recordings.len() as u64 + 1;
            let heading = Quat::new(Vec3::y() * direction_yaw(direction)) * Vec3::z();
            let mut poses = stand_in.record_fall(heading, speed, seed, resources);

            let start = math::position(&poses[0][hips]);
            let mut travel = Vec::new();
            for pose in &mut poses {
                let offset =
                    math::perpendicular_part(math::position(&pose[hips]) - start, Vec3::y());
                for bone in pose {
                    bone.append_translation_mut(&-offset);
                }
                travel.push(offset);
            }
            recordings.push(Recording { poses, travel });
        }
    }
    recordings
}

fn direction_yaw(direction: usize) -> f32 {
    TAU * direction as f32 / DIRECTIONS as f32
}

impl Recording {
    /// `None` if there is no room.
    pub fn bake(self, baked: &mut BakedPoses) -> Option<BakedFall> {
        Some(BakedFall {
            track: baked.add(&self.poses)?,
            travel: self.travel,
        })
    }
}

impl Fall {
    /// Chooses the fall for a member with this `yaw` that is thrown at `velocity`. Also returns the yaw
    /// at which that goes just the way of the push. `variation` is any number from -1 to 1.
    pub fn choose(yaw: f32, velocity: Vec3, variation: f32) -> (Self, f32) {
        let speed = velocity.norm();
        let mismatch = |index: usize| (SPEEDS[index] / speed).ln().abs();
        let speed_index = (0..SPEEDS.len())
            .min_by(|&a, &b| mismatch(a).total_cmp(&mismatch(b)))
            .unwrap_or(0);

        // With no push sideways, it goes any way.
        let has_heading = velocity.xz().norm() > 0.0;
        let push_yaw = if has_heading {
            velocity.x.atan2(velocity.z)
        } else {
            variation * TAU / 2.0
        };
        // Neighbours get much the same push, and would otherwise lie alike.
        let direction = ((push_yaw - yaw) / direction_yaw(1) + DIRECTION_VARIETY * variation)
            .round()
            .rem_euclid(DIRECTIONS as f32) as usize;

        let fall = Self {
            recording: speed_index * DIRECTIONS + direction,
            progress: 0.0,
            rate: (1.0 + RATE_VARIETY * variation) / SECONDS_PER_POSE,
            travel_scale: (speed / SPEEDS[speed_index])
                .clamp(1.0 / MAX_TRAVEL_SCALE, MAX_TRAVEL_SCALE),
        };
        (fall, push_yaw - direction_yaw(direction))
    }

    /// A fall that is over, for a corpse that has no pose of its own.
    pub fn over() -> Self {
        Self {
            recording: 0,
            // The first call of `advance` brings this down to the last pose.
            progress: f32::from(u16::MAX),
            rate: 0.0,
            travel_scale: 0.0,
        }
    }

    /// Moves on by `dt` seconds, and returns how far the hips go, in the member's own space.
    pub fn advance(&mut self, falls: &[BakedFall], dt: f32) -> Vec3 {
        let Some(BakedFall { travel, .. }) = falls.get(self.recording) else {
            return Vec3::zeros();
        };
        let last = travel.len() - 1;
        let place_at = |progress: f32| {
            let index = (progress as usize).min(last);
            travel[index].lerp(&travel[(index + 1).min(last)], progress.fract())
        };
        let before = place_at(self.progress);
        self.progress = (self.progress + self.rate * dt).min(last as f32);
        (place_at(self.progress) - before) * self.travel_scale
    }

    /// Whether the body lies still.
    pub fn is_over(&self, falls: &[BakedFall]) -> bool {
        falls
            .get(self.recording)
            .is_some_and(|fall| self.progress + 1.0 >= fall.travel.len() as f32)
    }

    /// Its pose. `None` while the falls have yet to be recorded, as just after a load.
    pub fn pose(&self, falls: &[BakedFall]) -> Option<FrameBlend> {
        Some(falls.get(self.recording)?.track.holding_at(self.progress))
    }
}
