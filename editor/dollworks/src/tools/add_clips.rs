//! Utils > Add Library Clips: copies retargeted clips into a character's animation player, where
//! the engine's animation and state machine editors can use them.
//!
//! To retarget a clip is to adapt it to another skeleton. The host is the character's skeleton, and
//! the catalog is the folder of the game's bodies and items.

use super::edit::model_of;
use dollworks::{
    equipment::{Catalog, EquipmentManager},
    import,
    problem::Problem,
    skeleton::{self, ClipPlayer, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{futures::executor::block_on, pool::Handle, variable::InheritableVariable},
    resource::model::ModelResource,
    scene::{
        animation::{AnimationContainer, AnimationPlayer, AnimationPlayerBuilder},
        base::BaseBuilder,
        graph::Graph,
        node::Node,
    },
};
use fyroxed_base::{
    command::{Command, CommandContext, CommandTrait},
    scene::commands::{GameSceneContext, graph::AddNodeCommand},
};
use std::path::PathBuf;

/// Builds the undoable command that adds the clips that the selected character lacks.
///
/// Also returns a notice for the user.
pub(super) fn command(
    graph: &Graph,
    selected: Handle<Node>,
    resources: &ResourceManager,
) -> Result<(Command, String), String> {
    // A selected bone or mesh stands for the root of its model, unless it has scripts itself.
    let character = model_of(graph, selected);
    let node = &graph[character];
    let host = Skeleton::of_host(graph, character).map_err(|problem| problem.to_string())?;
    let files =
        load_clip_files(graph, node, &host, resources).map_err(|problem| problem.to_string())?;

    let new_clips = skeleton::missing_clips(graph, &host, &files);
    if new_clips.is_empty() {
        return Err(format!(
            "{}: there is no clip to add. List a file of clips for it in its Clip Player.",
            node.name()
        ));
    }
    let notice = format!(
        "{} clips are added to the animation player.",
        new_clips.len()
    );

    let player = skeleton::find_player(graph, character);
    let mut clips = player
        .map(|player| (**graph[player].animations()).clone())
        .unwrap_or_default();
    for clip in new_clips {
        clips.add(clip);
    }

    let command = match player {
        Some(player) => Command::new(SetClips {
            player,
            clips: InheritableVariable::new_modified(clips),
        }),
        None => {
            let player = AnimationPlayerBuilder::new(BaseBuilder::new().with_name("Clips"))
                .with_animations(clips);
            let select_added = false;
            Command::new(AddNodeCommand::new(
                player.build_node(),
                host.root(),
                select_added,
            ))
        }
    };
    Ok((command, notice))
}

/// Loads the files that the character's Clip Player lists, and then the models beside its body in
/// the catalog. Each comes with its path.
fn load_clip_files(
    graph: &Graph,
    character: &Node,
    host: &Skeleton,
    resources: &ResourceManager,
) -> Result<Vec<(ModelResource, PathBuf)>, Problem> {
    let folder = character
        .try_get_script::<EquipmentManager>()
        .map_or(Catalog::DEFAULT_FOLDER, |manager| &manager.folder);
    let catalog = Catalog::list(resources, folder);
    let body_path = host
        .model(graph)
        .and_then(|model| resources.resource_path(model));

    let mut files = Vec::new();
    if let Some(clip_player) = character.try_get_script::<ClipPlayer>() {
        for file in clip_player.files.iter().flatten() {
            files.extend(wait_for(file.clone(), resources)?);
        }
    }
    if let Some(body_path) = &body_path {
        for path in catalog.models_beside(body_path) {
            if let Ok(file) = import::request(resources, path) {
                files.extend(wait_for(file, resources)?);
            }
        }
    }
    Ok(files)
}

/// Blocks until a file has loaded, and returns it with its path. `None` if it is loading again.
fn wait_for(
    file: ModelResource,
    resources: &ResourceManager,
) -> Result<Option<(ModelResource, PathBuf)>, Problem> {
    // `outcome` reports a failure, as a problem that names the file.
    block_on(file.clone()).ok();
    let path = import::outcome(resources, &file).transpose()?;
    Ok(path.map(|path| (file, path)))
}

/// A command that swaps a player's clips for others. Executing it again undoes it.
#[derive(Debug)]
struct SetClips {
    player: Handle<AnimationPlayer>,
    clips: InheritableVariable<AnimationContainer>,
}

impl CommandTrait for SetClips {
    fn name(&mut self, _: &dyn CommandContext) -> String {
        "Add Library Clips".into()
    }

    fn execute(&mut self, context: &mut dyn CommandContext) {
        let graph = &mut context.get_mut::<GameSceneContext>().scene.graph;
        std::mem::swap(graph[self.player].animations_mut(), &mut self.clips);
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}
