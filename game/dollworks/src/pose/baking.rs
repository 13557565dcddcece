//! Converts between the engine's tracks and baked clips.

use super::sampling;
use crate::import;
use dollworks_core::animation::{BakedClip, Channel};
use fyrox::{
    core::algebra::Vector4,
    generic_animation::value::{TrackValue, ValueBinding},
    scene::animation::Track,
};
use std::ops::Range;

/// Takes `span` of each bone's tracks. Those for other properties are left out.
pub(super) fn bake(tracks: &[(usize, &Track)], span: Range<f32>) -> BakedClip {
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
        .filter_map(|&(bone, track)| Some(((bone, channel_of(track.value_binding())?), track)))
        .collect();
    usable.sort_by_key(|((_, channel), _)| matches!(channel, Channel::Shape(_)));
    let (columns, tracks): (Vec<_>, Vec<_>) = usable.into_iter().unzip();
    let times = sampling::key_times(tracks.iter().copied(), span.clone());
    let row = |&time| {
        tracks
            .iter()
            .map(move |track| value(track, time).unwrap_or_default())
    };
    let values = times.iter().flat_map(row).collect();
    BakedClip::new(columns, times, values)
}

/// A clip as the engine's tracks, each with its bone. They have few keys, since a scene takes 300
/// bytes to save one.
pub(super) fn to_tracks(clip: &BakedClip) -> impl Iterator<Item = (usize, Track)> {
    clip.curves()
        .map(|(bone, channel, keys)| (bone, import::track(binding_of(channel), keys, false)))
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
