//! A clip baked into one table of numbers, which all characters of one rig share.
//!
//! The table has a row for each key time, and a column for each animated channel of a bone. All
//! columns share the key times, so sampling takes one search and then interpolates two rows.

use super::{local_pose::LocalPose, pose::Pose};
use crate::math::Quat;
use nalgebra::Vector4;

/// Stands in for a duration of zero as a divisor, in seconds.
pub(super) const MIN_SECONDS: f32 = 1e-6;

/// A time in seconds, and a channel's value at that time.
type Key = (f32, Vector4<f32>);

/// The property of a node that one column of a [`BakedClip`] animates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// The local position, in X, Y and Z of the value.
    Position,
    /// The local rotation, as a quaternion.
    Rotation,
    /// The local scale, in X, Y and Z of the value.
    Scale,
    /// The weight of the mesh's blend shape with this index, in X of the value.
    Shape(usize),
}

/// An animation clip for one rig, as a table of keys that is sampled by linear interpolation.
#[derive(Clone, Debug, PartialEq)]
pub struct BakedClip {
    /// The bone and the channel of each column. The blend shapes come last. Their bone is a mesh,
    /// since a rig lists its mesh nodes among its bones.
    columns: Vec<(usize, Channel)>,
    /// The time of each row, in seconds. The first is 0.
    times: Vec<f32>,
    /// The table, row after row.
    values: Vec<Vector4<f32>>,
    /// Whether it plays on the floor. A clip whose feet stay well under its origin, such as a
    /// rider's, does not.
    pub is_on_floor: bool,
    /// The moments that it announces as it plays.
    pub signals: Vec<Signal>,
}

/// A named moment in a clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// What the clip's author calls it.
    pub name: String,
    /// When it comes, in seconds from the clip's start.
    pub time: f32,
}

impl BakedClip {
    /// A clip with one row of `values` for each of `times`, and in each row one value for each of
    /// `columns`. The times rise from 0, and the columns of blend shapes come last.
    pub fn new(columns: Vec<(usize, Channel)>, times: Vec<f32>, values: Vec<Vector4<f32>>) -> Self {
        Self {
            columns,
            times,
            values,
            is_on_floor: true,
            signals: Vec::new(),
        }
    }

    /// A clip with a row for each of `times`. It keys each position and rotation that differs from `rest`.
    pub(super) fn from_poses(rest: &Pose, times: &[f32], pose_at: impl Fn(f32) -> Pose) -> Self {
        let poses: Vec<Pose> = times.iter().map(|&time| pose_at(time)).collect();
        let value = |pose: &Pose, (bone, channel): (usize, Channel)| match channel {
            Channel::Position => pose.locals[bone].position.push(0.0),
            _ => pose.locals[bone].rotation.coords,
        };

        let mut columns = Vec::new();
        for bone in 1..rest.locals.len() {
            for column in [(bone, Channel::Position), (bone, Channel::Rotation)] {
                if poses
                    .iter()
                    .any(|pose| value(pose, column) != value(rest, column))
                {
                    columns.push(column);
                }
            }
        }
        let values = poses
            .iter()
            .flat_map(|pose| columns.iter().map(move |&column| value(pose, column)))
            .collect();
        Self::new(columns, times.into(), values)
    }

    /// Each bone and channel that it keys, with the time and the value of each key. Keys that
    /// linear interpolation would nearly reproduce are left out.
    pub fn curves(&self) -> impl Iterator<Item = (usize, Channel, Vec<(f32, Vector4<f32>)>)> {
        self.columns
            .iter()
            .enumerate()
            .map(|(column, &(bone, channel))| (bone, channel, reduce_keys(&self.keys(column))))
    }

    /// The size of its table, in bytes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.values[..])
    }

    /// Its duration, in seconds.
    pub fn duration_seconds(&self) -> f32 {
        self.times.last().copied().unwrap_or(0.0)
    }

    /// The time of each row, in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// The time and the value of each key of one channel. There are none if that is not keyed.
    pub fn keys_of(&self, bone: usize, channel: Channel) -> Vec<(f32, Vector4<f32>)> {
        let column = self
            .columns
            .iter()
            .position(|&keyed| keyed == (bone, channel));
        column.map_or_else(Vec::new, |column| self.keys(column))
    }

    fn row(&self, row: usize) -> &[Vector4<f32>] {
        &self.values[row * self.columns.len()..][..self.columns.len()]
    }

    fn keys(&self, column: usize) -> Vec<Key> {
        self.times
            .iter()
            .enumerate()
            .map(|(row, &time)| (time, self.row(row)[column]))
            .collect()
    }

    /// Each mesh and blend shape that it keys, with the weight at `time`.
    pub fn blend_shape_weights_at(&self, time: f32) -> impl Iterator<Item = (usize, usize, f32)> {
        // Blend shapes come last, so the last column tells whether it is worth sampling at all.
        let has_shapes = matches!(self.columns.last(), Some((_, Channel::Shape(_))));
        has_shapes
            .then(|| self.sample(time))
            .into_iter()
            .flatten()
            .filter_map(|(mesh, channel, value)| match channel {
                Channel::Shape(shape) => Some((mesh, shape, value.x)),
                _ => None,
            })
    }

    /// Each bone and channel that it keys, with the value at `time`. Rotations are not normalised.
    fn sample(&self, time: f32) -> impl Iterator<Item = (usize, Channel, Vector4<f32>)> {
        let next = self
            .times
            .partition_point(|&key_time| key_time <= time)
            .min(self.times.len() - 1);
        let previous = next.saturating_sub(1);
        let interval = (self.times[next] - self.times[previous]).max(MIN_SECONDS);
        let fraction = ((time - self.times[previous]) / interval).clamp(0.0, 1.0);

        self.columns
            .iter()
            .zip(self.row(previous))
            .zip(self.row(next))
            .map(move |((&(bone, channel), from), to)| {
                // A quaternion and its negative are one rotation. The nearer gives the short arc.
                let sign = if channel == Channel::Rotation {
                    from.dot(to).signum()
                } else {
                    1.0
                };
                (bone, channel, from.lerp(&(to * sign), fraction))
            })
    }

    /// Writes the pose at `time` into `locals`. Channels that it does not key keep their values.
    pub fn write_pose_at(&self, time: f32, locals: &mut [LocalPose]) {
        for (bone, channel, value) in self.sample(time) {
            match channel {
                Channel::Position => locals[bone].position = value.xyz(),
                Channel::Rotation => locals[bone].rotation = Quat::new_normalize(value.into()),
                Channel::Scale => locals[bone].scale = value.xyz(),
                Channel::Shape(_) => {}
            }
        }
    }

    /// Whether it keys the rotation of `bone`.
    pub fn keys_rotation(&self, bone: usize) -> bool {
        self.columns.contains(&(bone, Channel::Rotation))
    }

    /// Whether it ends in the pose that it starts in. Only rotations are compared, so a clip that
    /// travels can loop too.
    pub fn loops(&self) -> bool {
        /// The dot product of two quaternions that are about 11 degrees apart.
        const SAME_ROTATION_DOT: f32 = 0.995;

        self.columns
            .iter()
            .zip(self.row(0))
            .zip(self.row(self.times.len() - 1))
            .all(|((&(_, channel), first), last)| {
                channel != Channel::Rotation || first.dot(last).abs() > SAME_ROTATION_DOT
            })
    }

    /// Lets `edit` change the pose of each row, which is laid over `rest`. Only changes to
    /// positions and rotations that the clip already keys are kept.
    pub fn rewrite(&mut self, rest: &Pose, mut edit: impl FnMut(&mut Pose)) {
        let mut values = Vec::with_capacity(self.values.len());
        for (row, &time) in self.times.iter().enumerate() {
            let mut pose = rest.clone();
            self.write_pose_at(time, &mut pose.locals);
            edit(&mut pose);

            for (&(bone, channel), &old_value) in self.columns.iter().zip(self.row(row)) {
                values.push(match channel {
                    Channel::Position => pose.locals[bone].position.push(0.0),
                    Channel::Rotation => pose.locals[bone].rotation.coords,
                    Channel::Scale | Channel::Shape(_) => old_value,
                });
            }
        }
        self.values = values;
    }

    /// Adds a column that holds a bone at its `rest` position or rotation, unless that is keyed
    /// already. [`Self::rewrite`] can then change it.
    pub fn ensure_keyed(&mut self, bone: usize, channel: Channel, rest: &LocalPose) {
        if self.columns.contains(&(bone, channel)) {
            return;
        }
        let value = if channel == Channel::Rotation {
            rest.rotation.coords
        } else {
            rest.position.push(0.0)
        };

        // The new column goes first, so that the blend shapes stay last.
        let mut values = Vec::with_capacity(self.values.len() + self.times.len());
        for row in 0..self.times.len() {
            values.push(value);
            values.extend_from_slice(self.row(row));
        }
        self.values = values;
        self.columns.insert(0, (bone, channel));
    }

    /// Removes the root motion of a loop, so that it plays on the spot. Each position's change
    /// from the first row to the last is subtracted at an even rate, which keeps its sway.
    pub fn keep_in_place(&mut self) {
        let width = self.columns.len();
        let length = self.duration_seconds().max(MIN_SECONDS);
        for (column, &(_, channel)) in self.columns.iter().enumerate() {
            if channel != Channel::Position {
                continue;
            }
            let last_row = self.times.len() - 1;
            let travel = self.values[last_row * width + column] - self.values[column];
            for (row, time) in self.times.iter().enumerate() {
                self.values[row * width + column] -= travel * (time / length);
            }
        }
    }
}

/// Greedy keyframe reduction. A straight segment grows from the last kept key until it would miss
/// one of the keys that it spans, and the key before that is kept.
fn reduce_keys(keys: &[Key]) -> Vec<Key> {
    /// The allowed error, as a fraction of the largest value. For a rotation it is a third of a
    /// degree.
    const TOLERANCE: f32 = 0.003;
    /// The most keys that one segment spans. It bounds the quadratic work on a long clip.
    const MAX_SEGMENT_KEYS: usize = 120;

    let largest = keys
        .iter()
        .map(|(_, value)| value.norm())
        .fold(0.0, f32::max);
    let max_error = TOLERANCE * largest;

    let mut kept = Vec::from_iter(keys.first().copied());
    let mut start = 0;
    for end in 2..keys.len() {
        let (start_time, start_value) = keys[start];
        let (end_time, end_value) = keys[end];
        let is_missed = |&(time, value): &Key| {
            let fraction = (time - start_time) / (end_time - start_time);
            (start_value.lerp(&end_value, fraction) - value).norm() > max_error
        };
        if end - start > MAX_SEGMENT_KEYS || keys[start + 1..end].iter().any(is_missed) {
            start = end - 1;
            kept.push(keys[start]);
        }
    }
    if let [_, .., last] = keys {
        kept.push(*last);
    }
    kept
}
