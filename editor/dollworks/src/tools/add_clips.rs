//! Utils > Add Library Clips: copies retargeted clips into a character's animation player, for the engine's own editors.

use super::edit::model_of;
use dollworks::{
    equipment::{Catalog, EquipmentManager},
    import,
    skeleton::{self, ClipPlayer, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{futures::executor::block_on, pool::Handle, variable::InheritableVariable},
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

/// The command, and what to tell the user.
pub(super) fn command(
    graph: &Graph,
    selected: Handle<Node>,
    resources: &ResourceManager,
) -> Result<(Command, String), String> {
    let character = model_of(graph, selected);
    let (node, host) = (
        &graph[character],
        Skeleton::of_host(graph, character).map_err(|problem| problem.to_string())?,
    );
    let folder = node
        .try_get_script::<EquipmentManager>()
        .map_or(Catalog::DEFAULT_FOLDER, |manager| &manager.folder);
    let (catalog, body) = (
        Catalog::list(resources, folder),
        host.model(graph)
            .and_then(|model| resources.resource_path(model)),
    );
    let beside = body
        .iter()
        .flat_map(|body| catalog.models_beside(body))
        .filter_map(|path| import::request(resources, path).ok());
    let listed = node
        .try_get_script::<ClipPlayer>()
        .into_iter()
        .flat_map(|clips| clips.files.iter().flatten().cloned());
    let mut files = Vec::new();
    for file in listed.chain(beside) {
        block_on(file.clone()).ok();
        let path = import::outcome(resources, &file)
            .transpose()
            .map_err(|problem| problem.to_string())?;
        files.extend(path.map(|path| (file, path)));
    }

    let new = skeleton::missing_clips(graph, &host, &files);
    if new.is_empty() {
        return Err(format!(
            "{}: there is no clip to add. List a file of clips for it in its Clip Player.",
            node.name()
        ));
    }
    let said = format!("{} clips are added to the animation player.", new.len());
    let player = skeleton::find_player(graph, character);
    let mut clips = player
        .map(|player| (**graph[player].animations()).clone())
        .unwrap_or_default();
    new.into_iter().for_each(|clip| _ = clips.add(clip));
    let command = match player {
        Some(player) => Command::new(SetClips {
            player,
            clips: InheritableVariable::new_modified(clips),
        }),
        None => {
            let player = AnimationPlayerBuilder::new(BaseBuilder::new().with_name("Clips"))
                .with_animations(clips);
            Command::new(AddNodeCommand::new(player.build_node(), host.root(), false))
        }
    };
    Ok((command, said))
}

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
