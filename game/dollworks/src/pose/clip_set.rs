//! All the clips that one body can play, by name.

use super::{
    baking,
    clip::{Clip, MadeFor},
    clips::{CLIPS, ClipList, find_player, no_such_clip, retargeted, single_name},
    transforms,
};
use crate::{
    import, math,
    problem::Problem,
    skeleton::{Skeleton, origin},
};
use dollworks_core::{
    animation::{BakedClip, HumanoidMetrics, Motion, Pose, motion},
    ragdoll::Guide,
    rig::names,
};
use fyrox::{
    asset::untyped::UntypedResource,
    core::{Uuid, pool::Handle},
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{animation::Animation, graph::Graph, node::Node},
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
pub(crate) struct ClipSource {
    list: Arc<ClipList>,
    /// The one clip of a file is named after it.
    name: Option<String>,
}

impl ClipSource {
    pub fn named(&self) -> impl Iterator<Item = (&str, &Clip)> + Clone {
        self.list
            .clips
            .iter()
            .map(|clip| (self.name.as_deref().unwrap_or(clip.animation.name()), clip))
    }
}

#[derive(Clone)]
pub(crate) struct ClipSet {
    pub host: Skeleton,
    pub metrics: Option<Arc<HumanoidMetrics>>,
    /// Of namesakes, the first counts. The library comes after all of these.
    pub(crate) sets: Vec<ClipSource>,
}

impl ClipSet {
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
                .hash(&mut hasher);
            for signal in clip.signals() {
                (&signal.name, signal.time.to_bits(), signal.enabled).hash(&mut hasher);
            }
            clip.root_motion_settings_ref().is_some().hash(&mut hasher);
        });
        let key = (host.rig.id, hasher.finish(), Uuid::nil());
        let list = CLIPS.get_or_make(key, || {
            ClipList::new(own().map(|clip| Clip::of_host(clip, &host)).collect())
        });
        let rest_pose = |&node: &Handle<Node>| {
            let in_file = origin::with(&graph[node], |_, file, source| {
                transforms::local_pose(file[source].local_transform())
            });
            in_file.unwrap_or_else(|| transforms::local_pose(graph[node].local_transform()))
        };
        let metrics = HumanoidMetrics::of(&host.rig, || host.nodes.iter().map(rest_pose).collect());
        Self {
            metrics,
            sets: vec![ClipSource { list, name: None }],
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
        let list = retargeted(&self.host.rig, file, path)?;
        let set = ClipSource {
            name: (list.clips.len() == 1).then(|| single_name(path)),
            list,
        };
        self.sets
            .insert(if goes_first { 0 } else { self.sets.len() }, set);
        Ok(())
    }

    /// Only a humanoid has it.
    pub(crate) fn library(&self) -> Option<ClipSource> {
        self.metrics.as_ref()?;
        Some(ClipSource {
            list: retargeted(&self.host.rig, &LIBRARY.try_cast()?, LIBRARY_FILE.as_ref()).ok()?,
            name: None,
        })
    }

    /// The library is retargeted only if the search gets that far.
    fn all_sets(&self) -> impl Iterator<Item = ClipSource> {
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
        found.ok_or_else(|| no_such_clip(name, self.names()).to_string())
    }

    /// Letter case is ignored, and so is the `Armature|` that exporters put before a name.
    pub fn find(&self, name: &str) -> Result<Arc<BakedClip>, String> {
        self.with_clip(name, |clip| clip.baked(self.metrics.as_deref()))
    }

    /// Whether a clip of the body or of its files turns a bone.
    pub fn turns(&self, bone: usize) -> bool {
        self.sets
            .iter()
            .flat_map(ClipSource::named)
            .any(|own| own.1.turned().contains(&bone))
    }

    /// Equal for two sets with the same clips.
    pub fn id(&self) -> u64 {
        let sources: Vec<_> = self
            .sets
            .iter()
            .map(|set| (set.list.id, &set.name))
            .collect();
        fyrox::fxhash::hash64(&sources)
    }

    /// A clip's length in seconds, and a function that gives each bone's world transform at a time in
    /// it, for a falling body to follow. The model's root stays where it is now.
    pub fn guide(&self, graph: &Graph, name: &str) -> Result<(f32, Guide), String> {
        let clip = self.find(name)?;
        let root = math::world_transform(graph, self.host.root());
        let local = |&node: &Handle<Node>| {
            graph
                .try_get_node(node)
                .map(|node| transforms::local_pose(node.local_transform()))
                .unwrap_or_default()
        };
        let mut locals: Vec<_> = self.host.nodes.iter().map(local).collect();
        let rig = self.host.rig.clone();
        let length = clip.length();
        let guide = move |time: f32| {
            clip.pose(time.min(length), &mut locals);
            Pose::new(rig.clone(), root, locals.clone()).all_in_world()
        };
        Ok((length, Box::new(guide)))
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
    let mut all = ClipSet::new(graph, host.clone());
    let own = all.sets[0].list.clips.len();
    files
        .iter()
        .for_each(|(file, path)| _ = all.add(file, path, false));
    let copy = |name: &String| {
        let with_tracks = |clip: &Clip| {
            let flat = clip.baked(all.metrics.as_deref());
            let mut animation =
                Clip::new(&clip.animation, baking::to_tracks(&flat), MadeFor::ThisBody)
                    .for_instance(host);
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
