//! Reads one of the engine's clips without playing it: its tracks by bone, its pose at any time,
//! and the times at which to resample it.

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

/// The rate at which a clip with sparse keys is resampled.
const KEYS_PER_SECOND: f32 = 30.0;
/// A clip whose keys are all nearer together than this counts as keyed on every frame.
const MAX_FRAME_SECONDS: f32 = 1.5 / KEYS_PER_SECOND;
/// The number of steps in ten minutes at [`KEYS_PER_SECOND`]. A body's own clip may be longer, and
/// is then sampled less often.
const MAX_STEPS: f32 = 18_000.0;
/// Keys that are nearer together than this count as one. It is just under a frame at 120 Hz.
const SAME_KEY_SECONDS: f32 = 1.0 / 130.0;

/// Evaluates a clip on the source: the skeleton of the file that the clip comes from.
pub(super) struct ClipSampler<'a> {
    /// The clip that is read.
    pub clip: &'a Animation,
    /// The graph that holds the source's nodes.
    graph: &'a Graph,
    source: &'a Skeleton,
    /// For each of the source's bones, its enabled tracks. They are copies, so that the clip's
    /// resource need not stay locked.
    pub tracks_by_bone: Vec<Vec<Track>>,
}

impl<'a> ClipSampler<'a> {
    /// Sorts the tracks of `clip` by the bone of `source` that they move.
    pub fn new(clip: &'a Animation, graph: &'a Graph, source: &'a Skeleton) -> Self {
        let mut tracks_by_bone: Vec<Vec<Track>> = vec![Vec::new(); source.nodes.len()];
        let guard = clip.tracks_data().data_ref();
        if let Some(data) = guard.as_loaded_ref() {
            for track in data.tracks() {
                if let Some(binding) = clip.track_bindings().get(&track.id())
                    && binding.is_enabled()
                    && let Some(bone) = source
                        .nodes
                        .iter()
                        .position(|&node| node == binding.target())
                {
                    tracks_by_bone[bone].push(track.clone());
                }
            }
        }

        Self {
            clip,
            graph,
            source,
            tracks_by_bone,
        }
    }

    /// The track that keys one property of one of the source's bones, if there is one.
    pub fn track(&self, bone: usize, binding: &ValueBinding) -> Option<&Track> {
        self.tracks_by_bone[bone]
            .iter()
            .find(|track| track.value_binding() == binding)
    }

    /// Each bone's transform in model space, `time` seconds after the clip's start.
    pub fn model_pose(&self, time: f32) -> Vec<Mat4> {
        let track_time = self.clip.time_slice().start + time;

        // Parents come before their children, so each parent's transform is ready in time.
        let mut pose: Vec<Mat4> = Vec::with_capacity(self.tracks_by_bone.len());
        for (index, bone) in self.source.rig.bones.iter().enumerate() {
            let in_model = match bone.parent {
                Some(parent) => pose[parent] * self.local_transform(index, track_time).matrix(),
                None => Mat4::identity(),
            };
            pose.push(in_model);
        }
        pose
    }

    /// Some poses in model space, spread evenly over the clip.
    pub fn spread_poses(&self) -> Vec<Vec<Mat4>> {
        const POSE_COUNT: u8 = 60;

        (0..POSE_COUNT)
            .map(|index| {
                self.model_pose(self.clip.length() * f32::from(index) / f32::from(POSE_COUNT))
            })
            .collect()
    }

    /// A bone's transform relative to its parent, at a time on the tracks' own timeline. What the
    /// clip does not key is as the bone's node has it.
    fn local_transform(&self, bone: usize, track_time: f32) -> Transform {
        let node = self.source.nodes[bone];
        let mut local: Transform = self.graph[node].local_transform().clone();
        for track in &self.tracks_by_bone[bone] {
            let value = track.data_container().fetch(track_time);
            match (track.value_binding(), value) {
                (ValueBinding::Position, Some(TrackValue::Vector3(position))) => {
                    local.set_position(position);
                }
                (ValueBinding::Rotation, Some(TrackValue::UnitQuaternion(rotation))) => {
                    local.set_rotation(rotation);
                }
                (ValueBinding::Scale, Some(TrackValue::Vector3(scale))) => {
                    local.set_scale(scale);
                }
                _ => {}
            }
        }
        local
    }
}

/// The times at which to sample `tracks` over `span`, in seconds from the start of `span`.
///
/// A clip that is keyed on every frame keeps its key times, since samples between them would cut
/// the corners of fast moves. Any other clip gets even steps, at about [`KEYS_PER_SECOND`].
pub(super) fn key_times<'a>(tracks: impl Iterator<Item = &'a Track>, span: Range<f32>) -> Vec<f32> {
    let length = (span.end - span.start).max(0.0);

    let mut times: Vec<f32> = tracks
        .flat_map(|track| track.data_container().curves_ref())
        .flat_map(|curve| curve.keys())
        .map(|key| (key.location - span.start).clamp(0.0, length))
        .chain([0.0, length])
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_KEY_SECONDS);

    let is_keyed_on_every_frame = times.len() > 1
        && times
            .windows(2)
            .all(|pair| pair[1] - pair[0] < MAX_FRAME_SECONDS);
    if is_keyed_on_every_frame {
        return times;
    }

    let steps = (length * KEYS_PER_SECOND).round().clamp(1.0, MAX_STEPS) as usize;
    (0..=steps)
        .map(|step| length * step as f32 / steps as f32)
        .collect()
}
