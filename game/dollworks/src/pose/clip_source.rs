//! The clips that a character has from one place.
//!
//! The host is the skeleton that plays them, and the library is the set of clips built into Dollworks.

use super::{
    clip::Clip,
    clips::{ClipList, clip_name_from_path},
};
use dollworks_core::{
    animation::{Motion, motion},
    rig::names,
};
use std::{path::Path, sync::Arc};

/// Where a [`ClipSource`] comes from.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum ClipOrigin {
    /// The host's own animation player, or its own file.
    Host,
    /// A file that the Clip Player lists under Files.
    Listed,
    /// A file in the host's folder.
    Beside,
    Library,
}

/// The clips that a set has from one place: the host's animation player, a file or the library.
#[derive(Clone)]
pub(crate) struct ClipSource {
    list: Arc<ClipList>,
    /// For a file with only one clip: the name that the clip takes from the file.
    name_override: Option<String>,
    pub origin: ClipOrigin,
    /// The names of clips of the list that it does without.
    left_out: Vec<String>,
}

impl ClipSource {
    pub(super) fn new(list: Arc<ClipList>, origin: ClipOrigin) -> Self {
        Self {
            list,
            name_override: None,
            origin,
            left_out: Vec::new(),
        }
    }

    /// The clips of the file at `path`.
    pub(super) fn of_file(list: Arc<ClipList>, origin: ClipOrigin, path: &Path) -> Self {
        Self {
            name_override: (list.clips.len() == 1).then(|| clip_name_from_path(path)),
            ..Self::new(list, origin)
        }
    }

    /// The same source, without the clips of these names.
    pub fn without<'a>(&self, names: impl Iterator<Item = &'a str>) -> Self {
        Self {
            left_out: names.map(String::from).collect(),
            ..self.clone()
        }
    }

    /// Whether it is a file with several clips.
    pub fn is_pack(&self) -> bool {
        self.list.clips.len() > 1
    }

    /// Whether both have the clips of one file.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.list.id == other.list.id
    }

    /// The `Rig::leg_fraction` of the body that its clips were made for.
    pub fn leg_fraction(&self) -> Option<f32> {
        self.list.leg_fraction
    }

    /// A hash that is equal for two sources with the same clips.
    pub(super) fn id(&self) -> u64 {
        fyrox::fxhash::hash64(&(self.list.id, &self.name_override, self.origin))
    }

    /// Each clip, with the name by which it is played.
    pub fn named_clips(&self) -> impl Iterator<Item = (&str, &Clip)> + Clone {
        let all = self.list.clips.iter().map(|clip| {
            let name = self
                .name_override
                .as_deref()
                .unwrap_or(clip.animation.name());
            (name, clip)
        });
        all.filter(|(name, _)| !self.left_out.iter().any(|other| other == name))
    }

    /// The names by which its clips are played.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.named_clips().map(|(name, _)| name)
    }

    /// The clip of exactly this name, or else the first whose name is another spelling of it.
    pub(super) fn find(&self, wanted: &str) -> Option<(&str, &Clip)> {
        if let Some(exact) = self.named_clips().find(|&(name, _)| name == wanted) {
            return Some(exact);
        }
        let wanted_key = names::key(wanted);
        self.named_clips()
            .find(|&(name, _)| names::key(name) == wanted_key)
    }

    /// How well the best of its clips' names suits the motion `wanted`, if any does. Lower is better.
    pub(super) fn best_rank_for(&self, wanted: Motion) -> Option<usize> {
        // Words that all the names have, such as the character's name, are ignored in the match.
        let shared_words = motion::shared_words(self.names());
        self.names()
            .filter_map(|name| wanted.rank(name, &shared_words))
            .min()
    }
}
