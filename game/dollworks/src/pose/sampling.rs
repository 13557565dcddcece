//! Reads a clip: its tracks by bone, and its pose at any time.

use crate::{math::Mat4, skeleton::Skeleton};
use fyrox::{
    generic_animation::value::{TrackValue, ValueBinding},
    scene::{
        animation::{Animation, Track},
        graph::Graph,
        transform::Transform,
    },
};
use std::ops::Range;

const KEYS_PER_SECOND: f32 = 30.0;
/// Ten minutes. A body's own clip may be longer, and is then sampled less often.
const MAX_STEPS: f32 = 18_000.0;
/// Keys that are nearer than this count as one. In seconds.
const SAME_TIME: f32 = 1.0 / 130.0;

pub(super) struct Sampler<'a> {
    pub clip: &'a Animation,
    graph: &'a Graph,
    source: &'a Skeleton,
    /// The enabled tracks of each of the source's bones.
    pub tracks: Vec<Vec<Track>>,
}

impl<'a> Sampler<'a> {
    pub fn new(clip: &'a Animation, graph: &'a Graph, source: &'a Skeleton) -> Self {
        let (data, mut tracks) = (
            clip.tracks_data().data_ref(),
            vec![Vec::new(); source.nodes.len()],
        );
        for track in data
            .as_loaded_ref()
            .into_iter()
            .flat_map(|data| data.tracks())
        {
            let binding = clip
                .track_bindings()
                .get(&track.id())
                .filter(|binding| binding.is_enabled());
            if let Some(bone) = binding.and_then(|binding| {
                source
                    .nodes
                    .iter()
                    .position(|&node| node == binding.target())
            }) {
                tracks[bone].push(track.clone());
            }
        }
        Self {
            clip,
            graph,
            source,
            tracks,
        }
    }

    pub fn track(&self, bone: usize, binding: &ValueBinding) -> Option<&Track> {
        self.tracks[bone]
            .iter()
            .find(|track| track.value_binding() == binding)
    }

    /// In model space, `time` seconds from the clip's start.
    pub fn pose(&self, time: f32) -> Vec<Mat4> {
        let mut pose: Vec<Mat4> = Vec::with_capacity(self.tracks.len());
        for ((bone, &node), tracks) in self
            .source
            .rig
            .bones
            .iter()
            .zip(&self.source.nodes)
            .zip(&self.tracks)
        {
            let mut local: Transform = self.graph[node].local_transform().clone();
            for track in tracks {
                match (
                    track.value_binding(),
                    track
                        .data_container()
                        .fetch(self.clip.time_slice().start + time),
                ) {
                    (ValueBinding::Position, Some(TrackValue::Vector3(position))) => {
                        local.set_position(position)
                    }
                    (ValueBinding::Rotation, Some(TrackValue::UnitQuaternion(rotation))) => {
                        local.set_rotation(rotation)
                    }
                    (ValueBinding::Scale, Some(TrackValue::Vector3(scale))) => {
                        local.set_scale(scale)
                    }
                    _ => continue,
                };
            }
            pose.push(
                bone.parent
                    .map_or_else(Mat4::identity, |parent| pose[parent] * local.matrix()),
            );
        }
        pose
    }
}

/// From the start of `span`. A clip that is keyed on every frame keeps its frames, since others would cut the
/// corners of fast moves.
pub(super) fn key_times<'a>(tracks: impl Iterator<Item = &'a Track>, span: Range<f32>) -> Vec<f32> {
    let length = (span.end - span.start).max(0.0);
    let keys = tracks
        .flat_map(|track| track.data_container().curves_ref())
        .flat_map(|curve| curve.keys());
    let mut times: Vec<f32> = keys
        .map(|key| (key.location - span.start).clamp(0.0, length))
        .chain([0.0, length])
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
    if times.len() > 1
        && times
            .windows(2)
            .all(|pair| pair[1] - pair[0] < 1.5 / KEYS_PER_SECOND)
    {
        return times;
    }
    let steps = (length * KEYS_PER_SECOND).round().clamp(1.0, MAX_STEPS) as usize;
    (0..=steps)
        .map(|step| length * step as f32 / steps as f32)
        .collect()
}
