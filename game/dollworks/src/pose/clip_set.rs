//! All the clips that one body, the *host*, can play, by name.
//!
//! They come from the host's own animation player, from files of clips, and from the library of
//! humanoid clips that is built into Dollworks.
//!
//! A motion is one of the movements that Locomotion needs a clip for, such as walking. To bake a
//! clip is to sample it into a table, adapted to the host.

use super::{
    baking,
    clip::{Clip, MadeFor},
    clip_source::{ClipOrigin, ClipSource},
    clips::{CLIPS, ClipList, find_player, no_such_clip, retargeted_clips},
    transforms,
};
use crate::{
    import,
    math::{self, Mat4, Vec3},
    problem::Problem,
    skeleton::{Skeleton, height, origin},
};
use dollworks_core::{
    animation::{BakedClip, ClipAnalysis, HumanoidMetrics, LocalPose, Motion, Pose},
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

/// The name by which messages call the library.
const LIBRARY_FILE: &str = "clips.glb";

/// A name that starts with this is looked for only in the library, as in `library:roll`.
const LIBRARY_PREFIX: &str = "library:";

/// The model that holds the library's clips. It is compiled into the program, so that it needs no
/// file in a game's data, and an upgrade of Dollworks brings the new clips.
static LIBRARY: LazyLock<UntypedResource> = LazyLock::new(|| {
    let model = import::built_in(LIBRARY_FILE, include_bytes!("../../clips.glb"));
    ModelResource::new_embedded(model).into_untyped()
});

/// The clips of one body. The clips themselves are cached, and shared by all bodies of that rig.
#[derive(Clone)]
pub(crate) struct ClipSet {
    /// The body that plays the clips.
    pub host: Skeleton,
    /// The body's measures. `None` if it is no humanoid.
    pub metrics: Option<Arc<HumanoidMetrics>>,
    /// The host's animation player and the added files, in the order in which a name is looked up.
    /// The library is not listed, and comes after all of them.
    pub(crate) sources: Vec<ClipSource>,
    /// The clips of the host's own file, if a listed file may have replaced some of them in its animation player.
    pub(crate) body_file: Option<ClipSource>,
}

impl ClipSet {
    /// Makes a set with the clips of the host's own animation player.
    pub fn new(graph: &Graph, host: Skeleton) -> Self {
        let animations: Vec<&Animation> = match find_player(graph, host.root()) {
            Some(player) => graph[player].animations().iter().collect(),
            None => Vec::new(),
        };
        // The last part of the key is for the root of a file, and these clips come from none.
        let cache_key = (host.rig.id, hash_animations(&animations), Uuid::nil());
        let list = CLIPS.get_or_make(cache_key, || {
            let clips = animations
                .iter()
                .map(|&animation| Clip::of_host(animation, &host))
                .collect();
            ClipList::new(clips, &host.rig)
        });

        let metrics = HumanoidMetrics::of(&host.rig, || {
            host.nodes
                .iter()
                .map(|&node| rest_pose(&graph[node]))
                .collect()
        });
        Self {
            metrics,
            sources: vec![ClipSource::new(list, ClipOrigin::Host)],
            body_file: None,
            host,
        }
    }

    /// Adds a loaded file's clips, retargeted to the host. Those of a listed file hide clips of
    /// the same names that the set has already. Those of any other are hidden by them.
    pub fn add(
        &mut self,
        file: &ModelResource,
        path: &Path,
        origin: ClipOrigin,
    ) -> Result<(), Problem> {
        let list = retargeted_clips(&self.host.rig, file, path)?;
        let source = ClipSource::of_file(list, origin, path);
        if origin == ClipOrigin::Listed {
            self.sources.insert(0, source);
        } else {
            self.sources.push(source);
        }
        Ok(())
    }

    /// Reads the clips of the host's own file, if a listed file has a clip of the same name as one of them.
    pub fn keep_body_file(&mut self, graph: &Graph) {
        let Some(model) = self.host.model(graph) else {
            return;
        };
        let listed = self
            .sources
            .iter()
            .filter(|source| source.origin == ClipOrigin::Listed);
        let is_any_replaced = model.data_ref().as_loaded_ref().is_some_and(|model| {
            let file_graph = &model.get_scene().graph;
            find_player(file_graph, file_graph.get_root()).is_some_and(|player| {
                let clips = file_graph[player].animations();
                listed
                    .flat_map(ClipSource::names)
                    .any(|name| clips.iter().any(|clip| clip.name() == name))
            })
        });
        // The path would only name the file in an error, and such a file is passed over.
        if is_any_replaced && let Ok(list) = retargeted_clips(&self.host.rig, &model, Path::new(""))
        {
            self.body_file = Some(ClipSource::new(list, ClipOrigin::Host));
        }
    }

    /// The built-in clips, retargeted to the host. `None` if that is no humanoid, and an error if they
    /// would bend it out of shape.
    pub(crate) fn library(&self) -> Result<Option<ClipSource>, String> {
        let file: Option<ModelResource> = self.metrics.as_ref().and_then(|_| LIBRARY.try_cast());
        let Some(file) = file else {
            return Ok(None);
        };
        match retargeted_clips(&self.host.rig, &file, Path::new(LIBRARY_FILE)) {
            Ok(list) => Ok(Some(ClipSource::new(list, ClipOrigin::Library))),
            Err(problem) => Err(format!(
                "the clip library cannot be used: {}",
                problem.message
            )),
        }
    }

    /// The names of all clips, in the order in which they are looked up. A clip that is hidden by
    /// one of an earlier source is left out.
    pub fn names(&self) -> Vec<String> {
        let mut all_names: Vec<String> = Vec::new();
        for source in self.sources_and_library() {
            let earlier_keys: Vec<_> = all_names.iter().map(|name| names::key(name)).collect();
            for name in source.names() {
                if !earlier_keys.contains(&names::key(name)) {
                    all_names.push(name.to_owned());
                }
            }
        }
        all_names
    }

    /// Finds a clip by name, and bakes it for the host. Letter case is ignored, and so is the
    /// `Armature|` that exporters put before a name. The error lists the names that there are.
    pub fn find(&self, name: &str) -> Result<Arc<BakedClip>, String> {
        self.with_clip(name, |_, clip| clip.baked(self.metrics.as_deref()))
    }

    /// How far the soles of its shoes raise the body, in the world.
    pub fn soles(&self, graph: &Graph) -> Vec3 {
        let lift = graph
            .try_get_node(self.host.root())
            .map_or(0.0, height::lift);
        if lift == 0.0 {
            return Vec3::zeros();
        }
        self.upright_to_world(graph).transform_vector(&Vec3::y()) * lift
    }

    /// Places the host's upright space in the world. Its origin is between the feet, with Y up and Z ahead.
    /// For a body that is no humanoid, it is the model's own space.
    pub fn upright_to_world(&self, graph: &Graph) -> Mat4 {
        let model_to_world = math::world_transform(graph, self.host.root());
        match &self.metrics {
            Some(metrics) => model_to_world * math::inverse(&metrics.model_to_upright),
            None => model_to_world,
        }
    }

    /// As [`Self::find`], with what has been found in the clip.
    pub fn analysis(&self, name: &str) -> Result<Arc<ClipAnalysis>, String> {
        self.with_clip(name, |full_name, clip| {
            clip.analysis(full_name, self.metrics.as_deref())
        })
    }

    /// Whether `name` is that of the library's idle, or of the plainest idle of the other clips,
    /// which has the shortest name with "idle" in it.
    pub fn is_plain_idle(&self, name: &str) -> bool {
        let body_idles = self
            .sources
            .iter()
            .flat_map(ClipSource::names)
            .filter(|other| other.to_lowercase().contains("idle"));
        let key = names::key(name);
        key == "idle"
            || body_idles
                .min_by_key(|other| other.len())
                .is_some_and(|idle| names::key(idle) == key)
    }

    /// Whether any clip rotates a bone. The library's clips do not count.
    pub fn rotates_bone(&self, bone: usize) -> bool {
        self.sources
            .iter()
            .flat_map(ClipSource::named_clips)
            .any(|(_, clip)| clip.rotated_bones().contains(&bone))
    }

    /// A hash that is equal for two sets with the same clips, for the keys of caches.
    pub fn id(&self) -> u64 {
        let source_ids: Vec<_> = self
            .sources
            .iter()
            .chain(&self.body_file)
            .map(ClipSource::id)
            .collect();
        fyrox::fxhash::hash64(&source_ids)
    }

    /// Makes a clip into a guide for a falling ragdoll to follow.
    ///
    /// Returns the clip's length in seconds, and a function that gives each bone's world transform
    /// at a time in it. The model's root, and what the clip does not key, stay as they are now.
    pub fn guide(&self, graph: &Graph, name: &str) -> Result<(f32, Guide), String> {
        let clip = self.find(name)?;
        let length = clip.duration_seconds();
        let rig = self.host.rig.clone();
        let model_to_world = math::world_transform(graph, self.host.root());
        let mut locals: Vec<LocalPose> = self
            .host
            .nodes
            .iter()
            .map(|&node| current_pose(graph, node))
            .collect();

        let guide = move |time: f32| {
            clip.write_pose_at(time.min(length), &mut locals);
            Pose::new(rig.clone(), model_to_world, locals.clone()).all_in_world()
        };
        Ok((length, Box::new(guide)))
    }

    /// All sources in the order of the search. The library is retargeted only if the iteration gets
    /// that far.
    fn sources_and_library(&self) -> impl Iterator<Item = ClipSource> {
        let library = std::iter::once_with(|| self.library().unwrap_or_default()).flatten();
        self.sources.iter().cloned().chain(library)
    }

    /// Calls `read` with the clip of this name from the first source that has one, and with the name
    /// as that source spells it.
    fn with_clip<T>(&self, name: &str, read: impl Fn(&str, &Clip) -> T) -> Result<T, String> {
        let is_for_library = name.starts_with(LIBRARY_PREFIX);
        for source in self.sources_and_library() {
            if (!is_for_library || source.origin == ClipOrigin::Library)
                && let Some((full_name, clip)) = source.find(name)
            {
                return Ok(read(full_name, clip));
            }
        }
        self.library()?;
        Err(no_such_clip(name, self.names()).to_string())
    }

    /// Whether `name` is that of a library clip, which would take a motion from a clip of the host or
    /// of a file. So it is with the library's `walk`, if a file has a `Walk_Loop`.
    fn is_redundant_library_clip(&self, name: &str) -> bool {
        let is_from_host_or_file = self
            .sources
            .iter()
            .flat_map(ClipSource::names)
            .any(|other| other == name);
        if is_from_host_or_file {
            return false;
        }
        // A name has a rank for a motion only if it is a usual name for that.
        let ignored_words = &[];
        Motion::iter().any(|motion| {
            let ranks = self
                .sources
                .iter()
                .filter_map(|source| source.best_rank_for(motion));
            (motion.rank(name, ignored_words).zip(ranks.min()))
                .is_some_and(|(rank, best)| rank <= best)
        })
    }

    /// A clip as it is baked for the host, converted back to a disabled engine animation with
    /// tracks of its own.
    fn editable_copy(&self, clip: &Clip, name: &str) -> Animation {
        let baked = clip.baked(self.metrics.as_deref());
        let copy = Clip::new(
            &clip.animation,
            baking::to_tracks(&baked),
            MadeFor::ThisBody,
        );
        let mut animation = copy.for_instance(&self.host);
        animation.set_loop(baked.loops()).set_name(name);
        animation
    }
}

/// Returns the clips of loaded `files` and of the library that the host's animation player lacks,
/// fitted to its body.
///
/// They are stopped, and have tracks of their own, so that they can be edited and saved. A file
/// with no clips for this body is passed over.
pub fn missing_clips(
    graph: &Graph,
    host: &Skeleton,
    files: &[(ModelResource, PathBuf)],
) -> Vec<Animation> {
    let mut clip_set = ClipSet::new(graph, host.clone());
    let host_clip_count = clip_set.sources[0].names().count();
    for (file, path) in files {
        _ = clip_set.add(file, path, ClipOrigin::Beside);
    }

    // The host's own clips are the first of the names.
    let mut missing = Vec::new();
    for name in clip_set.names().iter().skip(host_clip_count) {
        // In the host's player, such a clip could be chosen for its motion instead of the user's.
        if clip_set.is_redundant_library_clip(name) {
            continue;
        }
        if let Ok(copy) = clip_set.with_clip(name, |_, clip| clip_set.editable_copy(clip, name)) {
            missing.push(copy);
        }
    }
    missing
}

/// A hash that is equal for animation players with the same clips, so that they can share one
/// [`ClipList`]. Tracks count by the identity of their resource, and their keys are not read.
fn hash_animations(animations: &[&Animation]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for animation in animations {
        animation.name().hash(&mut hasher);
        animation.tracks_data().resource_uuid().hash(&mut hasher);
        let played = animation.time_slice();
        (played.start.to_bits(), played.end.to_bits()).hash(&mut hasher);
        for signal in animation.signals() {
            (&signal.name, signal.time.to_bits(), signal.enabled).hash(&mut hasher);
        }
        let has_root_motion = animation.root_motion_settings_ref().is_some();
        has_root_motion.hash(&mut hasher);
    }
    hasher.finish()
}

/// A node's local pose as its model file has it. One that was made in the scene gives its present
/// pose.
fn rest_pose(node: &Node) -> LocalPose {
    let pose_in_file = origin::with(node, |_, file_graph, original| {
        transforms::local_pose(file_graph[original].local_transform())
    });
    pose_in_file.unwrap_or_else(|| transforms::local_pose(node.local_transform()))
}

/// A node's local pose in the scene, or the default pose if the node has been deleted.
fn current_pose(graph: &Graph, node: Handle<Node>) -> LocalPose {
    graph
        .try_get_node(node)
        .map(|node| transforms::local_pose(node.local_transform()))
        .unwrap_or_default()
}
