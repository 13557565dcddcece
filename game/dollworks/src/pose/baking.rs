//! Converts between the engine's tracks and baked clips.
//!
//! An engine track has one curve for each component of a value, each with key times of its own. A
//! [`BakedClip`] is a table, with a row for each time and a column for each channel of a bone.
//!
//! A rig's bones include its mesh nodes, so the bone of a blend shape's column is its mesh.

use super::sampling;
use crate::import;
use dollworks_core::animation::{BakedClip, Channel};
use fyrox::{
    core::algebra::Vector4,
    generic_animation::value::{TrackValue, ValueBinding},
    scene::animation::Track,
};
use std::ops::Range;

/// Samples the seconds `span` of `tracks`, each given with its bone, into a clip that starts at 0.
///
/// Tracks for anything but a position, a rotation, a scale or a blend shape are left out.
pub(super) fn bake(tracks: &[(usize, &Track)], span: Range<f32>) -> BakedClip {
    let mut bakeable = Vec::new();
    for &(bone, track) in tracks {
        if sample(track, span.start).is_some()
            && let Some(channel) = channel_of(track.value_binding())
        {
            bakeable.push((bone, channel, track));
        }
    }
    // A baked clip needs the columns of blend shapes to come last.
    bakeable.sort_by_key(|&(_, channel, _)| matches!(channel, Channel::Shape(_)));

    let columns = bakeable
        .iter()
        .map(|&(bone, channel, _)| (bone, channel))
        .collect();
    let column_tracks: Vec<&Track> = bakeable.iter().map(|&(_, _, track)| track).collect();
    let times = sampling::key_times(column_tracks.iter().copied(), span.clone());

    let mut values = Vec::with_capacity(times.len() * column_tracks.len());
    for &time in &times {
        for track in &column_tracks {
            values.push(sample(track, span.start + time).unwrap_or_default());
        }
    }
    BakedClip::new(columns, times, values)
}

/// A track's value at `time`, padded with zeros to four numbers. `None` if it has no value, or one
/// of a type that a baked clip cannot hold.
fn sample(track: &Track, time: f32) -> Option<Vector4<f32>> {
    match track.data_container().fetch(time)? {
        TrackValue::Real(weight) => Some(Vector4::x() * weight),
        TrackValue::Vector3(vector) => Some(vector.push(0.0)),
        TrackValue::UnitQuaternion(rotation) => Some(rotation.coords),
        _ => None,
    }
}

/// Converts a baked clip to the engine's tracks, each with its bone. Keys that interpolation would
/// reproduce are dropped, since each key takes 300 bytes in a saved scene.
pub(super) fn to_tracks(clip: &BakedClip) -> impl Iterator<Item = (usize, Track)> {
    clip.curves().map(|(bone, channel, keys)| {
        let is_stepped = false;
        (bone, import::track(binding_of(channel), keys, is_stepped))
    })
}

/// The property of a node that a channel stands for.
pub(super) fn binding_of(channel: Channel) -> ValueBinding {
    match channel {
        Channel::Position => ValueBinding::Position,
        Channel::Rotation => ValueBinding::Rotation,
        Channel::Scale => ValueBinding::Scale,
        Channel::Shape(shape) => import::shape_binding(shape),
    }
}

/// The reverse of [`binding_of`]. `None` for a property that a baked clip cannot hold.
pub(super) fn channel_of(binding: &ValueBinding) -> Option<Channel> {
    match binding {
        ValueBinding::Position => Some(Channel::Position),
        ValueBinding::Rotation => Some(Channel::Rotation),
        ValueBinding::Scale => Some(Channel::Scale),
        property => import::bound_shape(property).map(Channel::Shape),
    }
}
