//! A clip that any instance of one rig can share, in the engine's form and in ours.

use super::{figure::Figure, flat::Flat, girth};
use crate::{math::Vec3, rig::Skeleton};
use fyrox::{
    core::Uuid,
    generic_animation::{track::TrackBinding, value::ValueBinding},
    scene::animation::{Animation, Track},
};
use std::sync::{Arc, OnceLock};

/// What a clip was made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MadeFor {
    ThisBody,
    /// Another body on the same rig.
    ThisRig,
    AnotherRig,
}

pub(super) struct Clip {
    pub animation: Animation,
    /// Each track's id, and the bone that it moves.
    targets: Vec<(Uuid, usize)>,
    made_for: MadeFor,
    flat: OnceLock<Arc<Flat>>,
    turned: OnceLock<Vec<usize>>,
}

/// The clips in a model's own player that turn any of `bones`. Each has only those that it turns, numbered by their
/// places in that list.
pub(crate) fn own_clips<'a>(
    clips: impl Iterator<Item = &'a Animation>,
    model: &Skeleton,
    bones: &[usize],
) -> Vec<(String, Flat)> {
    let part = |clip: Clip| {
        let places = bones
            .iter()
            .enumerate()
            .filter(|own| clip.turned().contains(own.1));
        let places: Vec<_> = places.collect();
        let place = |bone: usize| places.iter().find(|own| *own.1 == bone).map(|own| own.0);
        let flat = (!places.is_empty()).then(|| {
            clip.with_tracks(place, |tracks| {
                Flat::new(tracks, clip.animation.time_slice())
            })
        })?;
        Some((clip.animation.name().to_owned(), flat))
    };
    clips
        .map(|clip| Clip::own(clip, model))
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
        for (bone, track) in tracks {
            targets.push((track.id(), bone));
            animation.add_track_with_binding(TrackBinding::default(), track);
        }
        Self {
            animation,
            targets,
            made_for,
            flat: OnceLock::new(),
            turned: OnceLock::new(),
        }
    }

    /// From one in the host's own animation player.
    pub fn own(animation: &Animation, host: &Skeleton) -> Self {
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
            flat: OnceLock::new(),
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

    /// Fitted to the body, if that is a humanoid.
    pub fn flat(&self, figure: Option<&Figure>) -> Arc<Flat> {
        let make = || {
            let below_root = |bone: usize| (bone != 0).then_some(bone);
            let mut flat = self.with_tracks(below_root, |tracks| {
                Flat::new(tracks, self.animation.time_slice())
            });
            figure
                .into_iter()
                .for_each(|figure| self.fit(figure, &mut flat));
            Arc::new(flat)
        };
        self.flat.get_or_init(make).clone()
    }

    fn fit(&self, figure: &Figure, flat: &mut Flat) {
        /// As a share of the leg.
        const DEEP: f32 = 0.35;
        let mut frame = figure.at_rest();
        // Retargeting goes by the bind pose.
        if self.made_for == MadeFor::AnotherRig && figure.hover != 0.0 {
            flat.rewrite(&frame, |frame| {
                figure.shift(frame, Vec3::y() * -figure.hover)
            });
        }
        flat.is_on_floor = [0.0, 0.5, 1.0].into_iter().any(|share| {
            flat.pose(share * flat.length(), &mut frame.locals);
            figure.soles(&frame) > -DEEP * figure.leg
        });
        if self.made_for != MadeFor::ThisBody {
            girth::fit(figure, flat);
        }
    }
}
