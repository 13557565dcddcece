//! A clip as one table of numbers, which all characters of one rig share.

use super::{buffer::LocalPose, frame::Frame, sampling};
use crate::{import, math::Quat};
use fyrox::{
    core::algebra::Vector4,
    generic_animation::value::{TrackValue, ValueBinding},
    scene::animation::Track,
};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Position,
    Rotation,
    Scale,
    /// A blend shape's place in its mesh.
    Shape(usize),
}

#[derive(Clone)]
pub(crate) struct Flat {
    /// Each has a bone. The blend shapes come last.
    columns: Vec<(usize, Channel)>,
    /// Of the rows, in seconds. The first is 0.
    times: Vec<f32>,
    values: Vec<Vector4<f32>>,
    /// False for a clip that reaches well under its origin, such as a rider's.
    pub(super) is_on_floor: bool,
}

impl Flat {
    /// Takes `span` of each bone's tracks. Those for other properties are left out.
    pub(super) fn new(tracks: &[(usize, &Track)], span: Range<f32>) -> Self {
        let channel = |track: &Track| match track.value_binding() {
            ValueBinding::Position => Some(Channel::Position),
            ValueBinding::Rotation => Some(Channel::Rotation),
            ValueBinding::Scale => Some(Channel::Scale),
            property => import::bound_shape(property).map(Channel::Shape),
        };
        let value = |track: &Track, time| match track.data_container().fetch(span.start + time)? {
            TrackValue::Real(weight) => Some(Vector4::x() * weight),
            TrackValue::Vector3(vector) => Some(vector.push(0.0)),
            TrackValue::UnitQuaternion(rotation) => Some(rotation.coords),
            _ => None,
        };
        let usable = tracks
            .iter()
            .filter(|(_, track)| value(track, 0.0).is_some());
        let mut usable: Vec<_> = usable
            .filter_map(|&(bone, track)| Some(((bone, channel(track)?), track)))
            .collect();
        usable.sort_by_key(|((_, channel), _)| matches!(channel, Channel::Shape(_)));
        let (columns, tracks): (Vec<_>, Vec<_>) = usable.into_iter().unzip();
        let times = sampling::key_times(tracks.iter().copied(), span.clone());
        let row = |&time| {
            tracks
                .iter()
                .map(move |track| value(track, time).unwrap_or_default())
        };
        Self {
            values: times.iter().flat_map(row).collect(),
            columns,
            times,
            is_on_floor: true,
        }
    }

    pub fn length(&self) -> f32 {
        self.times.last().copied().unwrap_or(0.0)
    }

    fn row(&self, row: usize) -> &[Vector4<f32>] {
        &self.values[row * self.columns.len()..][..self.columns.len()]
    }

    /// Each mesh and blend shape that it keys, with the weight at `time`.
    pub(super) fn shapes(&self, time: f32) -> impl Iterator<Item = (usize, usize, f32)> {
        let has_any = self
            .columns
            .last()
            .is_some_and(|column| matches!(column.1, Channel::Shape(_)));
        has_any
            .then(|| self.sample(time))
            .into_iter()
            .flatten()
            .filter_map(|(mesh, channel, value)| match channel {
                Channel::Shape(shape) => Some((mesh, shape, value.x)),
                _ => None,
            })
    }

    /// Each bone and channel that it keys, with the value at `time`.
    fn sample(&self, time: f32) -> impl Iterator<Item = (usize, Channel, Vector4<f32>)> {
        let next = self
            .times
            .partition_point(|&other| other <= time)
            .min(self.times.len() - 1);
        let last = next.saturating_sub(1);
        let share = ((time - self.times[last]) / (self.times[next] - self.times[last]).max(1e-6))
            .clamp(0.0, 1.0);
        self.columns
            .iter()
            .zip(self.row(last))
            .zip(self.row(next))
            .map(move |((&(bone, channel), a), b)| {
                let sign = if channel == Channel::Rotation {
                    a.dot(b).signum()
                } else {
                    1.0
                };
                (bone, channel, a.lerp(&(b * sign), share))
            })
    }

    /// Sets what it keys, and leaves the rest.
    pub fn pose(&self, time: f32, locals: &mut [LocalPose]) {
        for (bone, channel, value) in self.sample(time) {
            match channel {
                Channel::Position => locals[bone].position = value.xyz(),
                Channel::Rotation => locals[bone].rotation = Quat::new_normalize(value.into()),
                Channel::Scale => locals[bone].scale = value.xyz(),
                Channel::Shape(_) => {}
            }
        }
    }

    pub fn turns(&self, bone: usize) -> bool {
        self.columns.contains(&(bone, Channel::Rotation))
    }

    /// Whether it ends in the pose that it starts in.
    pub(super) fn loops(&self) -> bool {
        const SAME_TURN: f32 = 0.995;
        let ends = self
            .columns
            .iter()
            .zip(self.row(0))
            .zip(self.row(self.times.len() - 1));
        ends.into_iter()
            .all(|((column, a), b)| column.1 != Channel::Rotation || a.dot(b).abs() > SAME_TURN)
    }

    /// Lets `edit` change each row, laid over `rest`. It can move and turn only what is keyed.
    pub(super) fn rewrite(&mut self, rest: &Frame, mut edit: impl FnMut(&mut Frame)) {
        let mut values = Vec::with_capacity(self.values.len());
        for (row, &time) in self.times.iter().enumerate() {
            let mut frame = rest.clone();
            self.pose(time, &mut frame.locals);
            edit(&mut frame);
            values.extend(self.columns.iter().zip(self.row(row)).map(
                |(&(bone, channel), &old)| match channel {
                    Channel::Position => frame.locals[bone].position.push(0.0),
                    Channel::Rotation => frame.locals[bone].rotation.coords,
                    _ => old,
                },
            ));
        }
        self.values = values;
    }

    /// Keys a bone's position, at `rest`, so that [`Self::rewrite`] can move it.
    pub(super) fn key_position(&mut self, bone: usize, rest: &LocalPose) {
        if !self.columns.contains(&(bone, Channel::Position)) {
            let row =
                |row| std::iter::once(rest.position.push(0.0)).chain(self.row(row).iter().copied());
            self.values = (0..self.times.len()).flat_map(row).collect();
            self.columns.insert(0, (bone, Channel::Position));
        }
    }

    /// Takes out the travel of a loop, so that it plays on the spot.
    pub(super) fn keep_in_place(&mut self) {
        let (width, length) = (self.columns.len(), self.length().max(1e-6));
        for column in (0..width).filter(|&column| self.columns[column].1 == Channel::Position) {
            let travel = self.values[(self.times.len() - 1) * width + column] - self.values[column];
            for (row, time) in self.times.iter().enumerate() {
                self.values[row * width + column] -= travel * (time / length);
            }
        }
    }

    /// As the engine's tracks, each with its bone. They have few keys, since a scene takes 300 bytes to save one.
    pub(super) fn tracks(&self) -> impl Iterator<Item = (usize, Track)> {
        self.columns
            .iter()
            .enumerate()
            .map(|(column, &(bone, channel))| {
                let binding = match channel {
                    Channel::Position => ValueBinding::Position,
                    Channel::Rotation => ValueBinding::Rotation,
                    Channel::Scale => ValueBinding::Scale,
                    Channel::Shape(shape) => import::shape_binding(shape),
                };
                let keys = self
                    .times
                    .iter()
                    .enumerate()
                    .map(|(row, &time)| (time, self.row(row)[column]));
                (bone, import::track(binding, thinned(keys.collect()), false))
            })
    }
}

/// Leaves out each key that a straight line between the others nearly meets.
fn thinned(keys: Vec<(f32, Vector4<f32>)>) -> Vec<(f32, Vector4<f32>)> {
    /// As a share of the largest value. For a rotation it is a third of a degree.
    const NEAR: f32 = 0.003;
    /// It bounds the work on a long clip.
    const LONGEST_GAP: usize = 120;
    let near = NEAR * keys.iter().map(|key| key.1.norm()).fold(0.0, f32::max);
    let (mut kept, mut last) = (Vec::from_iter(keys.first().copied()), 0);
    for next in 2..keys.len() {
        let (from, to) = (keys[last], keys[next]);
        let strays = |key: &(f32, Vector4<f32>)| {
            (from.1.lerp(&to.1, (key.0 - from.0) / (to.0 - from.0)) - key.1).norm() > near
        };
        if next - last > LONGEST_GAP || keys[last + 1..next].iter().any(strays) {
            last = next - 1;
            kept.push(keys[last]);
        }
    }
    kept.extend(keys.last().filter(|_| keys.len() > 1));
    kept
}
