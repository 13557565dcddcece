//! Starts a game: adds its outfit packs, so that a saved look finds their items, and then loads its
//! first scene.
//!
//! An outfit pack is a set of items that is added after the game's release. A look is a character's
//! body and items, as a value that can be saved.

use crate::{equipment::Catalog, import, packs, showroom};
use fyrox::{
    core::log::Log,
    graph::SceneGraphNode,
    plugin::{Plugin, PluginContext, error::GameError},
    resource::model::Model,
    scene::{camera::Camera, graph::Graph, light::BaseLight},
};
use std::path::PathBuf;

/// Adds the installed outfit packs, and then loads the first scene. Call it in `Plugin::init`, with
/// `P` as `Self`.
///
/// `name` names the game's folder for user data. `played` is the file that the editor's Play button
/// gives, which then takes the place of `first_scene`.
pub fn start<P: Plugin>(
    ctx: &mut PluginContext,
    name: &str,
    first_scene: &str,
    played: Option<&str>,
) {
    let name = name.to_owned();
    let first_scene = PathBuf::from(first_scene);
    let played = played.map(PathBuf::from);

    ctx.task_pool.spawn_plugin_task(
        async move { packs::installed(&name) },
        move |packs, _: &mut P, ctx| {
            for pack in packs {
                let added = pack
                    .and_then(|pack| pack.add_to(ctx.resource_manager, Catalog::DEFAULT_FOLDER));
                if let Err(problem) = added {
                    Log::err(problem.to_string());
                }
            }

            match played.clone() {
                Some(path) if import::has_extension(&path, "rgs") => {
                    play_scene_or_prefab::<P>(ctx, path)
                }
                Some(path) => ctx.load_scene_or_ui::<P>(path),
                None => ctx.load_scene_or_ui::<P>(&first_scene),
            }
            Ok(())
        },
    );
}

/// Plays an `.rgs` file from the editor. One with no camera and no light is taken for a prefab. It
/// would show nothing, so it is put in a showroom: a scene with a floor, a light and a camera.
fn play_scene_or_prefab<P: Plugin>(ctx: &mut PluginContext, path: PathBuf) {
    let is_derived = false;
    ctx.load_scene(path, is_derived, |loaded, _: &mut P, ctx| {
        let loaded = loaded?;
        if has_camera_or_light(&loaded.payload.graph) {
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

fn has_camera_or_light(graph: &Graph) -> bool {
    graph
        .linear_iter()
        .any(|node| node.cast::<Camera>().is_some() || node.component_ref::<BaseLight>().is_some())
}
