//! A clip that any instance of one rig can share, in the engine's form and in ours.

use super::baking;
use crate::skeleton::Skeleton;
use dollworks_core::animation::{BakedClip, HumanoidMetrics, Signal, arm_clearance};
use fyrox::{
    core::Uuid,
    generic_animation::{track::TrackBinding, value::ValueBinding},
    scene::animation::{Animation, Track},
};
use std::sync::{Arc, OnceLock};

/// What a clip was made for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MadeFor {
    ThisBody,
    /// Another body on the same rig.
    ThisRig,
    AnotherRig,
}

pub(crate) struct Clip {
    pub animation: Animation,
    /// Each track's id, and the bone that it moves.
    targets: Vec<(Uuid, usize)>,
    made_for: MadeFor,
    /// The bone from which the engine takes root motion, if the clip has that set.
    root_motion_bone: Option<usize>,
    baked: OnceLock<Arc<BakedClip>>,
    turned: OnceLock<Vec<usize>>,
}

/// The clips in a model's own player that turn any of `bones`. Each has only those that it turns, numbered by their
/// places in that list.
pub(crate) fn item_clips<'a>(
    clips: impl Iterator<Item = &'a Animation>,
    model: &Skeleton,
    bones: &[usize],
) -> Vec<(String, BakedClip)> {
    let part = |clip: Clip| {
        let places = bones
            .iter()
            .enumerate()
            .filter(|own| clip.turned().contains(own.1));
        let places: Vec<_> = places.collect();
        let place = |bone: usize| places.iter().find(|own| *own.1 == bone).map(|own| own.0);
        let flat = (!places.is_empty()).then(|| {
            clip.with_tracks(place, |tracks| {
                baking::bake(tracks, clip.animation.time_slice())
            })
        })?;
        Some((clip.animation.name().to_owned(), flat))
    };
    clips
        .map(|clip| Clip::of_host(clip, model))
        .filter_map(part)
        .collect()
}

impl Clip {
    /// It is stopped. Each track comes with its bone.
    pub fn new(
        like: &Animation,
        tracks: impl IntoIterator<Item = (usize, Track)>,
        made_for: MadeFor,
    ) -> Self {
        let (mut animation, mut targets) = (Animation::default(), Vec::new());
        animation.set_name(like.name());
        animation.set_time_slice(0.0..like.length());
        animation.set_loop(like.is_loop()).set_enabled(false);
        for signal in like.signals() {
            let mut signal = signal.clone();
            signal.time -= like.time_slice().start;
            animation.add_signal(signal);
        }
        for (bone, track) in tracks {
            targets.push((track.id(), bone));
            animation.add_track_with_binding(TrackBinding::default(), track);
        }
        Self {
            animation,
            targets,
            made_for,
            root_motion_bone: None,
            baked: OnceLock::new(),
            turned: OnceLock::new(),
        }
    }

    /// From one in the host's own animation player.
    pub fn of_host(animation: &Animation, host: &Skeleton) -> Self {
        let bone = |binding: &TrackBinding<_>| {
            host.nodes.iter().position(|&node| node == binding.target())
        };
        let bindings = animation
            .track_bindings()
            .iter()
            .filter(|(_, binding)| binding.is_enabled());
        let targets = bindings
            .filter_map(|(&track, binding)| Some((track, bone(binding)?)))
            .collect();
        Self {
            animation: animation.clone(),
            targets,
            made_for: MadeFor::ThisBody,
            root_motion_bone: animation
                .root_motion_settings_ref()
                .and_then(|settings| host.nodes.iter().position(|&node| node == settings.node)),
            baked: OnceLock::new(),
            turned: OnceLock::new(),
        }
    }

    pub fn for_instance(&self, host: &Skeleton) -> Animation {
        let mut animation = self.animation.clone();
        let bindings = self
            .targets
            .iter()
            .map(|&(track, bone)| (track, TrackBinding::new(host.nodes[bone])));
        animation.track_bindings_mut().extend(bindings);
        animation
    }

    /// Lends the tracks whose bones `number` gives a number, each with that.
    fn with_tracks<T>(
        &self,
        number: impl Fn(usize) -> Option<usize>,
        read: impl FnOnce(&[(usize, &Track)]) -> T,
    ) -> T {
        let data = self.animation.tracks_data().data_ref();
        let tracks = data
            .as_loaded_ref()
            .into_iter()
            .flat_map(|data| data.tracks());
        let bone = |track: &Track| {
            self.targets
                .iter()
                .find(|target| target.0 == track.id())
                .map(|target| target.1)
        };
        read(
            &tracks
                .filter_map(|track| Some((number(bone(track)?)?, track)))
                .collect::<Vec<_>>(),
        )
    }

    /// The bones whose rotation changes. Exporters key the still ones too.
    pub fn turned(&self) -> &[usize] {
        const ROUNDING: f32 = 1e-3;
        let turns = |track: &Track| {
            *track.value_binding() == ValueBinding::Rotation
                && track.data_container().curves_ref().iter().any(|curve| {
                    curve
                        .keys()
                        .iter()
                        .any(|key| (key.value - curve.keys()[0].value).abs() > ROUNDING)
                })
        };
        self.turned.get_or_init(|| {
            self.with_tracks(Some, |tracks| {
                tracks
                    .iter()
                    .filter(|own| turns(own.1))
                    .map(|own| own.0)
                    .collect()
            })
        })
    }

    /// As a table of numbers, fitted to the body if that is a humanoid.
    pub fn baked(&self, metrics: Option<&HumanoidMetrics>) -> Arc<BakedClip> {
        self.baked
            .get_or_init(|| Arc::new(self.bake(metrics)))
            .clone()
    }

    fn bake(&self, metrics: Option<&HumanoidMetrics>) -> BakedClip {
        let span = self.animation.time_slice();
        // The model's root, and a bone that gives the engine root motion, are left to `engine_tracks`.
        let is_ours =
            |bone: usize| (bone != 0 && Some(bone) != self.root_motion_bone).then_some(bone);
        let mut clip = self.with_tracks(is_ours, |tracks| baking::bake(tracks, span.clone()));

        let signals = self
            .animation
            .signals()
            .iter()
            .filter(|signal| signal.enabled);
        let signals = signals.map(|signal| Signal {
            name: signal.name.clone(),
            time: signal.time - span.start,
        });
        clip.signals = signals
            .filter(|signal| (0.0..=span.end - span.start).contains(&signal.time))
            .collect();

        if let Some(metrics) = metrics {
            arm_clearance::place_on_floor(metrics, &mut clip, self.made_for == MadeFor::AnotherRig);
            if self.made_for != MadeFor::ThisBody {
                arm_clearance::fit(metrics, &mut clip);
            }
        }
        clip
    }

    /// About how much memory its tracks take.
    pub fn bytes(&self) -> usize {
        let keys_of = |track: &Track| {
            track
                .data_container()
                .curves_ref()
                .iter()
                .map(|curve| size_of_val(curve.keys()))
                .sum::<usize>()
        };
        self.with_tracks(Some, |tracks| {
            tracks.iter().map(|(_, track)| keys_of(track)).sum()
        })
    }
}
