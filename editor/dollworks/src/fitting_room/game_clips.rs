//! The clips that a game would give a body besides its own: those beside it, and the library's.

use crate::stage::Stage;
use dollworks::{
    import,
    skeleton::{self, Skeleton},
};
use fyrox::{
    graph::SceneGraph,
    scene::{animation::AnimationPlayerBuilder, base::BaseBuilder},
};
use std::path::{Path, PathBuf};

/// Adds them to the animation player of `host`, which is the skeleton of the file `body`.
pub(super) fn add(stage: &mut Stage, host: &Skeleton, body: &Path) {
    let files: Vec<_> = models_beside(body)
        .into_iter()
        .filter_map(|path| Some((stage.load_model(&path).ok()?, path)))
        .collect();
    let graph = stage.graph_mut();
    let clips = skeleton::missing_clips(graph, host, &files);
    if clips.is_empty() {
        return;
    }

    let player = skeleton::find_player(graph, host.root()).unwrap_or_else(|| {
        let player = AnimationPlayerBuilder::new(BaseBuilder::new()).build(graph);
        graph.link_nodes(player, host.root());
        player.transmute()
    });
    for clip in clips {
        graph[player].animations_mut().add(clip);
    }
}

/// The other models in a body's folder, if that is named after the body as in a catalog. Any other
/// folder, such as that of all downloads, may be full of strangers.
fn models_beside(body: &Path) -> Vec<PathBuf> {
    let Ok(body) = body.canonicalize() else {
        return Vec::new();
    };
    let Some(folder) = body
        .parent()
        .filter(|&folder| is_named_after(&body, folder))
    else {
        return Vec::new();
    };
    let mut models = models_in(folder);
    models.retain(|model| *model != body);
    models
}

/// The model files directly in a folder, in order, without its prefabs.
pub(super) fn models_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut models: Vec<PathBuf> = entries
        .map(|entry| entry.path())
        .filter(|path| import::is_model(path) && !is_prefab(path))
        .collect();
    models.sort();
    models
}

/// Whether a file has a folder's name, in any letter case.
pub(super) fn is_named_after(file: &Path, folder: &Path) -> bool {
    let lower_case = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
    file.file_stem().map(lower_case) == folder.file_name().map(lower_case)
}

/// Whether a file is one of the engine's scenes, and not a model from another tool.
pub(super) fn is_prefab(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("rgs"))
}
