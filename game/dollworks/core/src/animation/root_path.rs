//! Root motion: finds the way that a clip takes its character, and takes that out of the clip.
//!
//! The way is that of the hips over the floor, so a rig needs no root bone. All of it is in upright
//! space: the model's units, with the floor at 0, Y up, Z ahead and X to the left.

use super::{
    baked_clip::{BakedClip, Channel, MIN_SECONDS},
    metrics::HumanoidMetrics,
    pose::Pose,
};
use crate::math::{self, Quat, Vec3};
use nalgebra::Isometry3;
use std::f32::consts::{PI, TAU};

/// A clip travels if its hips and both feet end this much further on, as a fraction of the leg's length.
/// One that only sits down, or steps into a stance, must not: the next clip starts from that offset.
const MIN_TRAVEL: f32 = 0.15;
/// One that starts or ends off its feet must go further than falling over takes it, for the same reason.
/// It is a fraction of the body's height.
const MIN_LYING_TRAVEL: f32 = 0.75;
/// The least Y of the unit direction from the hips to the head, in a body that is on its feet.
const MIN_UPRIGHT_Y: f32 = 0.5;
/// A clip turns if its hips and its head both end this many radians further round.
const MIN_TURN: f32 = PI / 6.0;
/// Hips that start further than this from the origin were recorded further along their way. It is a
/// fraction of the leg's length.
const MAX_START_OFFSET: f32 = 0.5;

/// Where a clip has its character at each moment.
pub struct RootPath {
    /// One for each row of the clip.
    points: Vec<PathPoint>,
    /// Whether it gets anywhere, and does not only turn.
    pub(super) travels: bool,
}

#[derive(Clone, Copy)]
struct PathPoint {
    time: f32,
    /// On the floor.
    position: Vec3,
    /// The turn to the left so far, in radians. It does not wrap round.
    yaw: f32,
    /// The length of the path so far.
    distance: f32,
}

impl RootPath {
    /// The way of a clip. `None` if it ends where it starts, and faces as it did.
    pub fn find(metrics: &HumanoidMetrics, clip: &BakedClip) -> Option<Self> {
        let pose_at = |time: f32| {
            let mut pose = metrics.at_rest();
            clip.write_pose_at(time, &mut pose.locals);
            pose
        };
        let (first, last) = (pose_at(0.0), pose_at(clip.duration_seconds()));
        let turns = has_turned(metrics, &first, &last);
        let travels = has_travelled(metrics, &first, &last, clip.loops());
        if !turns && !travels {
            return None;
        }

        // The hips stay over this point of the character's own space.
        let start = hips_over_floor(metrics, &first);
        let anchor = if start.norm() <= MAX_START_OFFSET * metrics.leg_length {
            start
        } else {
            Vec3::zeros()
        };
        let mut heading = hips_heading(metrics, &first);
        let mut yaw = 0.0;
        let mut points: Vec<PathPoint> = Vec::new();
        for &time in clip.times() {
            let pose = pose_at(time);
            if turns {
                let previous_heading =
                    std::mem::replace(&mut heading, hips_heading(metrics, &pose));
                yaw += wrapped(heading - previous_heading);
            }
            let position = hips_over_floor(metrics, &pose) - Quat::new(Vec3::y() * yaw) * anchor;
            let distance = points.last().map_or(0.0, |previous| {
                previous.distance + (position - previous.position).norm()
            });
            points.push(PathPoint {
                time,
                position,
                yaw,
                distance,
            });
        }
        Some(Self { points, travels })
    }

    /// Where the character is at a time of the clip.
    pub fn at(&self, time: f32) -> Isometry3<f32> {
        let point = self.point_at(time);
        Isometry3::new(point.position, Vec3::y() * point.yaw)
    }

    /// The move from one time of the clip to another, in the character's own space at the first.
    pub fn between(&self, from: f32, to: f32) -> Isometry3<f32> {
        self.at(from).inv_mul(&self.at(to))
    }

    /// The length of the path between two times of the clip.
    pub fn distance_between(&self, from: f32, to: f32) -> f32 {
        (self.point_at(to).distance - self.point_at(from).distance).abs()
    }

    /// A copy of the clip that it was found in, which plays on the spot.
    pub fn taken_out_of(&self, metrics: &HumanoidMetrics, clip: &BakedClip) -> BakedClip {
        let rest = metrics.at_rest();
        let carriers = topmost_carriers(metrics, clip);
        let mut in_place = clip.clone();
        for &bone in &carriers {
            in_place.ensure_keyed(bone, Channel::Position, &rest.local(bone));
            in_place.ensure_keyed(bone, Channel::Rotation, &rest.local(bone));
        }

        let mut times = clip.times().iter();
        in_place.rewrite(&rest, |pose| {
            let Some(&time) = times.next() else {
                return;
            };
            let to_place = self.at(time).inverse();
            for &bone in &carriers {
                let position = math::point(&to_place.to_homogeneous(), pose.position(bone));
                pose.move_to(bone, position);
                pose.turn(bone, to_place.rotation);
            }
        });
        in_place
    }

    fn point_at(&self, time: f32) -> PathPoint {
        let next_index =
            (self.points.partition_point(|point| point.time <= time)).min(self.points.len() - 1);
        let next = self.points[next_index];
        let previous = self.points[next_index.saturating_sub(1)];
        let interval = (next.time - previous.time).max(MIN_SECONDS);
        let fraction = ((time - previous.time) / interval).clamp(0.0, 1.0);
        PathPoint {
            time,
            position: previous.position.lerp(&next.position, fraction),
            yaw: previous.yaw + (next.yaw - previous.yaw) * fraction,
            distance: previous.distance + (next.distance - previous.distance) * fraction,
        }
    }
}

fn has_travelled(metrics: &HumanoidMetrics, first: &Pose, last: &Pose, loops: bool) -> bool {
    let travel = hips_over_floor(metrics, last) - hips_over_floor(metrics, first);
    // A crawl or a swim is off its feet, but ends as it began.
    let lies_at_an_end = !is_on_feet(metrics, first) || !is_on_feet(metrics, last);
    if lies_at_an_end && !loops {
        return travel.norm() > MIN_LYING_TRAVEL * metrics.height;
    }
    let min_travel = MIN_TRAVEL * metrics.leg_length;
    travel.norm() > min_travel
        && metrics.legs.iter().all(|leg| {
            let foot_travel = last.position(leg.foot) - first.position(leg.foot);
            foot_travel.dot(&travel.normalize()) > min_travel
        })
}

/// Whether the whole body has turned. A fighter who steps into a stance turns only the hips, and still
/// looks ahead.
fn has_turned(metrics: &HumanoidMetrics, first: &Pose, last: &Pose) -> bool {
    let head_heading = |pose: &Pose| {
        let facing = pose.facing(metrics.head);
        facing.x.atan2(facing.z)
    };
    let hips_turn = wrapped(hips_heading(metrics, last) - hips_heading(metrics, first));
    let head_turn = wrapped(head_heading(last) - head_heading(first));
    is_on_feet(metrics, first)
        && is_on_feet(metrics, last)
        && hips_turn.abs().min(head_turn.abs()) > MIN_TURN
        && wrapped(hips_turn - head_turn).abs() < MIN_TURN
}

fn is_on_feet(metrics: &HumanoidMetrics, pose: &Pose) -> bool {
    metrics.uprightness(pose) > MIN_UPRIGHT_Y
}

fn hips_over_floor(metrics: &HumanoidMetrics, pose: &Pose) -> Vec3 {
    math::perpendicular_part(metrics.hip_joints_midpoint(pose), Vec3::y())
}

/// How far to the left the hips face, in radians. It goes by the line between the hip joints, which
/// stays level in a bow or a forward roll.
fn hips_heading(metrics: &HumanoidMetrics, pose: &Pose) -> f32 {
    let [left, right] = metrics.legs.each_ref().map(|leg| pose.position(leg.thigh));
    let to_left = left - right;
    (-to_left.z).atan2(to_left.x)
}

/// The same angle, from -π to π.
fn wrapped(radians: f32) -> f32 {
    (radians + PI).rem_euclid(TAU) - PI
}

/// The bones to move in order to move the whole body, each as high up as the clip moves any. Were a root
/// bone left to travel and the hips moved back, a blend with another clip would swing the body about.
fn topmost_carriers(metrics: &HumanoidMetrics, clip: &BakedClip) -> Vec<usize> {
    let is_moved = |bone: usize| {
        [Channel::Position, Channel::Rotation]
            .into_iter()
            .any(|channel| {
                let keys = clip.keys_of(bone, channel);
                keys.iter().any(|(_, value)| *value != keys[0].1)
            })
    };
    let mut carriers: Vec<usize> = metrics
        .bones_that_carry_body()
        .map(|bone| {
            // Bone 0 is the model's root, which no baked clip moves.
            let ancestors = metrics.rig.above(bone).filter(|&ancestor| ancestor != 0);
            ancestors
                .filter(|&ancestor| is_moved(ancestor))
                .min()
                .unwrap_or(bone)
        })
        .collect();
    carriers.sort_unstable();
    carriers.dedup();
    carriers
}
