//! Starts a game: its outfit packs first, so that a saved look finds their items, and then its scene.

use crate::{equipment::Catalog, import, packs, showroom};
use fyrox::{
    core::log::Log,
    graph::SceneGraphNode,
    plugin::{Plugin, PluginContext, error::GameError},
    resource::model::Model,
    scene::{camera::Camera, light::BaseLight},
};
use std::path::PathBuf;

/// Call it in `Plugin::init`, with `P` as `Self`. `name` names the game's folder for user data. `played`
/// is the file that the editor's Play button gives, which then takes the place of `first_scene`.
pub fn start<P: Plugin>(
    ctx: &mut PluginContext,
    name: &str,
    first_scene: &str,
    played: Option<&str>,
) {
    let (name, first_scene, played) = (
        name.to_owned(),
        PathBuf::from(first_scene),
        played.map(PathBuf::from),
    );
    ctx.task_pool.spawn_plugin_task(
        async move { packs::installed(&name) },
        move |packs, _: &mut P, ctx| {
            for pack in packs {
                if let Err(problem) =
                    pack.and_then(|pack| pack.add_to(ctx.resource_manager, Catalog::DEFAULT_FOLDER))
                {
                    Log::err(problem.to_string());
                }
            }
            match played.clone() {
                Some(path) if import::has_extension(&path, "rgs") => play::<P>(ctx, path),
                other => ctx.load_scene_or_ui::<P>(other.unwrap_or(first_scene.clone())),
            }
            Ok(())
        },
    );
}

/// A prefab with no camera and no light would show nothing, so it gets a room to stand in.
fn play<P: Plugin>(ctx: &mut PluginContext, path: PathBuf) {
    ctx.load_scene(path, false, |loaded, _: &mut P, ctx| {
        let loaded = loaded?;
        let mut nodes = loaded.payload.graph.linear_iter();
        if nodes.any(|node| {
            node.cast::<Camera>().is_some() || node.component_ref::<BaseLight>().is_some()
        }) {
            drop(nodes);
            ctx.scenes.add(loaded.payload);
            return Ok(());
        }
        let prefab =
            import::request(ctx.resource_manager, &loaded.path).map_err(GameError::user)?;
        ctx.task_pool.spawn_plugin_task(
            prefab,
            |prefab: Result<fyrox::asset::Resource<Model>, _>, _: &mut P, ctx| {
                ctx.scenes.add(showroom::around(&prefab?));
                Ok(())
            },
        );
        Ok(())
    });
}
