//! All the clips that one body can play, by name.

use super::{
    clip::{Clip, MadeFor},
    clips::{CLIPS, find_player, no_such_clip, retargeted, single_name},
    figure::Figure,
    flat::Flat,
    motion::{self, Motion},
};
use crate::{
    import,
    problem::Problem,
    rig::{Skeleton, names},
};
use fyrox::{
    asset::untyped::UntypedResource,
    core::Uuid,
    resource::model::ModelResource,
    scene::{animation::Animation, graph::Graph},
};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};
use strum::IntoEnumIterator;

const LIBRARY_FILE: &str = "clips.glb";

/// It is part of the program, so that it needs no file in a game's data, and an upgrade brings the new one.
static LIBRARY: LazyLock<UntypedResource> = LazyLock::new(|| {
    ModelResource::new_embedded(import::built_in(
        LIBRARY_FILE,
        include_bytes!("../../clips.glb"),
    ))
    .into_untyped()
});

/// The clips of one file.
#[derive(Clone)]
pub(super) struct Set {
    clips: Arc<Vec<Clip>>,
    /// The one clip of a file is named after it.
    name: Option<String>,
}

impl Set {
    pub fn named(&self) -> impl Iterator<Item = (&str, &Clip)> + Clone {
        self.clips
            .iter()
            .map(|clip| (self.name.as_deref().unwrap_or(clip.animation.name()), clip))
    }
}

#[derive(Clone)]
pub(crate) struct Repertoire {
    pub host: Skeleton,
    pub figure: Option<Arc<Figure>>,
    /// Of namesakes, the first counts. The library comes after all of these.
    pub(super) sets: Vec<Set>,
}

impl Repertoire {
    /// With the clips of the host's own animation player.
    pub fn new(graph: &Graph, host: Skeleton) -> Self {
        let own = || {
            find_player(graph, host.root())
                .into_iter()
                .flat_map(|player| graph[player].animations().iter())
        };
        let mut hasher = DefaultHasher::new();
        own().for_each(|clip| {
            (
                clip.name(),
                clip.tracks_data().key(),
                clip.length().to_bits(),
            )
                .hash(&mut hasher)
        });
        let key = (host.rig.id, hasher.finish(), Uuid::nil());
        let clips = CLIPS.get_or_make(key, || own().map(|clip| Clip::own(clip, &host)).collect());
        Self {
            figure: Figure::of(graph, &host),
            sets: vec![Set { clips, name: None }],
            host,
        }
    }

    /// Adds a loaded file's clips, before those that it has or after them.
    pub fn add(
        &mut self,
        file: &ModelResource,
        path: &Path,
        goes_first: bool,
    ) -> Result<(), Problem> {
        let clips = retargeted(&self.host.rig, file, path)?;
        let set = Set {
            name: (clips.len() == 1).then(|| single_name(path)),
            clips,
        };
        self.sets
            .insert(if goes_first { 0 } else { self.sets.len() }, set);
        Ok(())
    }

    /// Only a humanoid has it.
    pub(super) fn library(&self) -> Option<Set> {
        self.figure.as_ref()?;
        Some(Set {
            clips: retargeted(&self.host.rig, &LIBRARY.try_cast()?, LIBRARY_FILE.as_ref()).ok()?,
            name: None,
        })
    }

    /// The library is retargeted only if the search gets that far.
    fn all_sets(&self) -> impl Iterator<Item = Set> {
        self.sets
            .iter()
            .cloned()
            .chain(std::iter::once_with(|| self.library()).flatten())
    }

    /// Each once, in the order of the search.
    pub fn names(&self) -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        for set in self.all_sets() {
            let known: Vec<_> = all.iter().map(|name| names::key(name)).collect();
            all.extend(
                set.named()
                    .map(|own| own.0.into())
                    .filter(|name: &String| !known.contains(&names::key(name))),
            );
        }
        all
    }

    fn with_clip<T>(&self, name: &str, read: impl Fn(&Clip) -> T) -> Result<T, String> {
        let key = names::key(name);
        let found = self.all_sets().find_map(|set| {
            let similar = || set.named().find(|own| names::key(own.0) == key);
            set.named()
                .find(|own| own.0 == name)
                .or_else(similar)
                .map(|own| read(own.1))
        });
        found.ok_or_else(|| no_such_clip(name, self.names()))
    }

    /// Letter case is ignored, and so is the `Armature|` that exporters put before a name.
    pub fn find(&self, name: &str) -> Result<Arc<Flat>, String> {
        self.with_clip(name, |clip| clip.flat(self.figure.as_deref()))
    }

    /// Whether a clip of the body or of its files turns a bone.
    pub fn turns(&self, bone: usize) -> bool {
        self.sets
            .iter()
            .flat_map(Set::named)
            .any(|own| own.1.turned().contains(&bone))
    }

    /// Equal for two with the same clips, for as long as one of them lives.
    pub(super) fn id(&self) -> Vec<(usize, Option<String>)> {
        self.sets
            .iter()
            .map(|set| (Arc::as_ptr(&set.clips) as usize, set.name.clone()))
            .collect()
    }
}

/// The clips of loaded `files` and of the library that the host's animation player lacks, fitted to its body.
/// They are stopped, and have tracks of their own, so that they can be edited and saved. A file with no clips
/// for this body is passed over.
pub fn missing_clips(
    graph: &Graph,
    host: &Skeleton,
    files: &[(ModelResource, PathBuf)],
) -> Vec<Animation> {
    let mut all = Repertoire::new(graph, host.clone());
    let own = all.sets[0].clips.len();
    files
        .iter()
        .for_each(|(file, path)| _ = all.add(file, path, false));
    let copy = |name: &String| {
        let with_tracks = |clip: &Clip| {
            let flat = clip.flat(all.figure.as_deref());
            let mut animation =
                Clip::new(&clip.animation, flat.tracks(), MadeFor::ThisBody).for_instance(host);
            animation.set_loop(flat.loops()).set_name(name);
            animation
        };
        all.with_clip(name, with_tracks).ok()
    };
    // The library's `walk` would take the place of a pack's `Walk_Loop` as the usual one.
    let is_covered = |name: &str| {
        let covers = |motion: Motion| {
            motion.rank(name, &[]).is_some()
                && all.sets.iter().any(|set| {
                    let shared = motion::shared_words(set.named().map(|own| own.0));
                    set.named().any(|own| motion.rank(own.0, &shared).is_some())
                })
        };
        all.sets
            .iter()
            .all(|set| set.named().all(|own| own.0 != name))
            && Motion::iter().any(covers)
    };
    all.names()
        .iter()
        .skip(own)
        .filter(|name| !is_covered(name))
        .filter_map(copy)
        .collect()
}
