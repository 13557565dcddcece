//! An animation clip that all instances of one rig can share.
//!
//! The engine binds each track to a node of one scene. A [`Clip`] binds it to a bone's index
//! instead. From that it makes an engine animation for any instance, or a [`BakedClip`] for the
//! pose pipeline. The *host* is the body that plays the clip.
//!
//! To bake a clip is to sample its tracks into a table, with a row for each time.

use super::baking;
use crate::skeleton::Skeleton;
use dollworks_core::animation::{BakedClip, ClipAnalysis, HumanoidMetrics, Signal, arm_clearance};
use fyrox::{
    core::{Uuid, pool::Handle},
    generic_animation::{track::TrackBinding, value::ValueBinding},
    scene::{
        animation::{Animation, Track},
        node::Node,
    },
};
use std::sync::{Arc, OnceLock};

/// The index of the model's root among a skeleton's nodes.
const MODEL_ROOT: usize = 0;

/// The body that a clip was authored for. It decides how far baking adapts the clip to the host.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MadeFor {
    /// The host itself.
    ThisBody,
    /// Another body on the same rig, so the arms may pass through the host's trunk.
    ThisRig,
    /// A body on another rig, from which the clip was retargeted.
    AnotherRig,
}

/// An engine animation whose tracks are bound to the bones of a rig.
pub(crate) struct Clip {
    /// The tracks, the signals and the settings. To play it, use [`Self::for_instance`], which
    /// binds the tracks to an instance's nodes.
    pub animation: Animation,
    targets: Vec<TrackTarget>,
    made_for: MadeFor,
    /// The bone from which the engine takes root motion, if the clip has that set.
    root_motion_bone: Option<usize>,
    /// The result of [`Self::baked`], once it has been asked for.
    baked: OnceLock<Arc<BakedClip>>,
    /// The result of [`Self::analysis`], once it has been asked for.
    analysis: OnceLock<Arc<ClipAnalysis>>,
    /// The result of [`Self::rotated_bones`], once it has been asked for.
    rotated_bones: OnceLock<Vec<usize>>,
}

/// The bone that one track moves.
struct TrackTarget {
    track_id: Uuid,
    bone: usize,
}

impl Clip {
    /// Makes a disabled clip from `tracks`, which each come with their bone and start at 0 seconds.
    /// Its name, length, looping and signals are those of `template`.
    pub fn new(
        template: &Animation,
        tracks: impl IntoIterator<Item = (usize, Track)>,
        made_for: MadeFor,
    ) -> Self {
        let mut animation = Animation::default();
        animation.set_name(template.name());
        animation.set_time_slice(0.0..template.length());
        animation.set_loop(template.is_loop()).set_enabled(false);
        for signal in template.signals() {
            let mut signal = signal.clone();
            signal.time -= template.time_slice().start;
            animation.add_signal(signal);
        }

        let mut targets = Vec::new();
        for (bone, track) in tracks {
            targets.push(TrackTarget {
                track_id: track.id(),
                bone,
            });
            animation.add_track_with_binding(TrackBinding::default(), track);
        }

        Self {
            animation,
            targets,
            made_for,
            root_motion_bone: None,
            baked: OnceLock::new(),
            analysis: OnceLock::new(),
            rotated_bones: OnceLock::new(),
        }
    }

    /// Makes a clip from an animation in the host's own animation player. Tracks that are disabled,
    /// or that move a node outside the skeleton, get no bone.
    pub fn of_host(animation: &Animation, host: &Skeleton) -> Self {
        let bone_of = |target: Handle<Node>| host.nodes.iter().position(|&node| node == target);

        let mut targets = Vec::new();
        for (&track_id, binding) in animation.track_bindings().iter() {
            if binding.is_enabled()
                && let Some(bone) = bone_of(binding.target())
            {
                targets.push(TrackTarget { track_id, bone });
            }
        }
        let root_motion_bone = animation
            .root_motion_settings_ref()
            .and_then(|settings| bone_of(settings.node));

        Self {
            animation: animation.clone(),
            targets,
            made_for: MadeFor::ThisBody,
            root_motion_bone,
            baked: OnceLock::new(),
            analysis: OnceLock::new(),
            rotated_bones: OnceLock::new(),
        }
    }

    /// An engine animation that plays this clip on the nodes of `host`. It shares the tracks' data.
    pub fn for_instance(&self, host: &Skeleton) -> Animation {
        let mut animation = self.animation.clone();
        let bindings = self
            .targets
            .iter()
            .map(|target| (target.track_id, TrackBinding::new(host.nodes[target.bone])));
        animation.track_bindings_mut().extend(bindings);
        animation
    }

    /// The bones whose rotation changes during the clip. Having a track is not enough, since
    /// exporters key the still bones too.
    pub fn rotated_bones(&self) -> &[usize] {
        self.rotated_bones.get_or_init(|| {
            self.with_tracks(Some, |tracks| {
                tracks
                    .iter()
                    .filter(|&&(_, track)| changes_rotation(track))
                    .map(|&(bone, _)| bone)
                    .collect()
            })
        })
    }

    /// The clip as a table of samples. With the `metrics` of a humanoid, it is adapted to that
    /// body. The first call bakes it, and later calls get the same result.
    pub fn baked(&self, metrics: Option<&HumanoidMetrics>) -> Arc<BakedClip> {
        self.baked
            .get_or_init(|| Arc::new(self.bake(metrics)))
            .clone()
    }

    /// The baked clip, with its footsteps, its strikes and its root motion. The first call finds those,
    /// with the `name` that it is played by as a hint.
    pub fn analysis(&self, name: &str, metrics: Option<&HumanoidMetrics>) -> Arc<ClipAnalysis> {
        self.analysis
            .get_or_init(|| Arc::new(ClipAnalysis::new(self.baked(metrics), name, metrics)))
            .clone()
    }

    /// About how much memory the keys of its tracks take.
    pub fn bytes(&self) -> usize {
        self.with_tracks(Some, |tracks| {
            tracks.iter().map(|&(_, track)| key_bytes(track)).sum()
        })
    }

    fn bake(&self, metrics: Option<&HumanoidMetrics>) -> BakedClip {
        let span = self.animation.time_slice();

        // The model's root, and a bone that gives the engine root motion, are not baked. The module
        // `engine_tracks` plays those.
        let keep_if_baked = |bone: usize| {
            let is_left_to_engine = bone == MODEL_ROOT || Some(bone) == self.root_motion_bone;
            (!is_left_to_engine).then_some(bone)
        };
        let mut clip = self.with_tracks(keep_if_baked, |tracks| baking::bake(tracks, span.clone()));

        let length = span.end - span.start;
        clip.signals = self
            .animation
            .signals()
            .iter()
            .filter(|signal| signal.enabled)
            .map(|signal| Signal {
                name: signal.name.clone(),
                time: signal.time - span.start,
            })
            .filter(|signal| (0.0..=length).contains(&signal.time))
            .collect();

        if let Some(metrics) = metrics {
            let is_retargeted = self.made_for == MadeFor::AnotherRig;
            arm_clearance::place_on_floor(metrics, &mut clip, is_retargeted);
            if self.made_for != MadeFor::ThisBody {
                // This keeps the arms out of the host's trunk, and the trunk above the floor.
                arm_clearance::fit(metrics, &mut clip);
            }
        }
        clip
    }

    /// Bakes only those of `bones` that the clip rotates, and numbers each by its index in `bones`.
    /// `None` if it rotates none of them.
    fn bake_rotated(&self, bones: &[usize]) -> Option<BakedClip> {
        // This may lock the tracks, so it must come before `with_tracks`.
        let rotated = self.rotated_bones();
        if !bones.iter().any(|bone| rotated.contains(bone)) {
            return None;
        }

        let index_in_bones = |bone: usize| {
            let index = bones.iter().position(|&listed| listed == bone)?;
            rotated.contains(&bone).then_some(index)
        };
        Some(self.with_tracks(index_in_bones, |tracks| {
            baking::bake(tracks, self.animation.time_slice())
        }))
    }

    /// Calls `read` with the tracks, each paired with what `map_bone` makes of its bone's index.
    /// Tracks for which that is `None` are left out. Pass `Some` to get the bones as they are.
    ///
    /// The tracks' resource is locked meanwhile, so neither function may read it again.
    fn with_tracks<T>(
        &self,
        map_bone: impl Fn(usize) -> Option<usize>,
        read: impl FnOnce(&[(usize, &Track)]) -> T,
    ) -> T {
        let guard = self.animation.tracks_data().data_ref();
        let mut tracks: Vec<(usize, &Track)> = Vec::new();
        if let Some(data) = guard.as_loaded_ref() {
            for track in data.tracks() {
                if let Some(bone) = self.bone_moved_by(track)
                    && let Some(mapped_bone) = map_bone(bone)
                {
                    tracks.push((mapped_bone, track));
                }
            }
        }
        read(&tracks)
    }

    fn bone_moved_by(&self, track: &Track) -> Option<usize> {
        self.targets
            .iter()
            .find(|target| target.track_id == track.id())
            .map(|target| target.bone)
    }
}

/// Bakes those of an item's own `animations` that rotate any of `bones`, and returns each with its
/// name. `model` is the item's skeleton.
///
/// A baked clip has only the bones that it rotates, numbered by their indices in `bones`.
pub(crate) fn item_clips<'a>(
    animations: impl Iterator<Item = &'a Animation>,
    model: &Skeleton,
    bones: &[usize],
) -> Vec<(String, BakedClip)> {
    let mut clips = Vec::new();
    for animation in animations {
        if let Some(baked) = Clip::of_host(animation, model).bake_rotated(bones) {
            clips.push((animation.name().to_owned(), baked));
        }
    }
    clips
}

/// Whether a track keys a rotation that does not stay the same throughout.
fn changes_rotation(track: &Track) -> bool {
    /// Components of two keys that differ by no more than this differ only by rounding.
    const ROUNDING_ERROR: f32 = 1e-3;

    if *track.value_binding() != ValueBinding::Rotation {
        return false;
    }
    track.data_container().curves_ref().iter().any(|curve| {
        let keys = curve.keys();
        keys.iter()
            .any(|key| (key.value - keys[0].value).abs() > ROUNDING_ERROR)
    })
}

/// The memory that a track's keys take.
fn key_bytes(track: &Track) -> usize {
    let curves = track.data_container().curves_ref();
    curves.iter().map(|curve| size_of_val(curve.keys())).sum()
}
