//! Utils > Make Player: puts a model under a capsule, with all the scripts that a player needs.

use super::edit::{SetScripts, add_character_scripts, model_of};
use dollworks::{
    equipment::EquipmentManager,
    locomotion::Locomotion,
    math::{self, Vec3},
    skeleton::{ClipPlayer, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{Uuid, pool::Handle, uuid},
    engine::SerializationContext,
    graph::SceneGraph,
    scene::{
        base::{Base, BaseBuilder},
        camera::{Camera, CameraBuilder},
        collider::{ColliderBuilder, ColliderShape},
        graph::{Graph, physics::CoefficientCombineRule},
        node::Node,
        pivot::PivotBuilder,
        rigidbody::RigidBodyBuilder,
        transform::{Transform, TransformBuilder},
    },
    script::Script,
};
use fyroxed_base::{
    command::{CommandContext, CommandGroup, CommandTrait},
    scene::commands::{GameSceneContext, graph::AddModelCommand},
};

// The game's own scripts, in `game/src`.
const PLAYER: Uuid = uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a901");
const CAMERA: Uuid = uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a902");

// In metres.
const HEIGHT: f32 = 1.75;
const RADIUS: f32 = 0.3;
/// The capsule floats this far above the feet, to pass over steps.
const CLEARANCE: f32 = 0.4;

/// The command, and the node that has the scripts. `content` is the scene's root.
pub(super) fn command(
    graph: &mut Graph,
    content: Handle<Node>,
    selected: Handle<Node>,
    scripts: &SerializationContext,
    resources: &ResourceManager,
) -> Result<(CommandGroup, Handle<Node>), String> {
    let make = |id| scripts.script_constructors.try_create(&id);
    let (player, follow) = make(PLAYER).zip(make(CAMERA)).ok_or(
        "This game has no Player Controller or no Follow Camera. See \"A player in an older game\" in docs/player.md.",
    )?;
    let has = |node: &Node, id| node.scripts().any(|script| script.id() == id);
    let model = model_of(graph, selected);
    let host = Skeleton::of_host(graph, model).map_err(|problem| problem.to_string())?;
    if let Some(why) = host.rig.humanoid.why_not() {
        return Err(format!(
            "{}: it is no humanoid: {why}. Use Make Character, and set its roles.",
            graph[model].name()
        ));
    }
    if math::ancestors(graph, host.root()).any(|node| has(&graph[node], PLAYER)) {
        return Err(format!(
            "{}: it is a player already. Select another model.",
            graph[model].name()
        ));
    }
    if model == content {
        return Err("Select one model, and not the whole scene.".into());
    }

    let in_scene = || {
        graph
            .traverse_iter(content)
            .filter(|(_, node)| node.is_enabled())
    };
    let has_camera = in_scene().any(|(_, node)| has(node, CAMERA));
    // The last player steps aside, with its capsule.
    let players = in_scene().filter(|(_, node)| has(node, PLAYER));
    let players = players.map(|(own, node)| {
        if node.parent() == content {
            own
        } else {
            node.parent()
        }
    });
    let cameras = in_scene().filter(|(_, node)| !has_camera && node.cast::<Camera>().is_some());
    let switched = players
        .chain(cameras.map(|(camera, _)| camera))
        .filter(|&node| graph[node].is_enabled())
        .collect();

    // Scripts above the model can change it, scale it and turn it.
    let mut stand_in = Base::clone(&graph[model]);
    add_character_scripts(&mut stand_in, &host.rig, resources);
    add_scripts(&mut stand_in, player);
    let world = math::world_transform(graph, model);
    let ahead = world.column(2);
    let turned = TransformBuilder::new()
        .with_local_rotation(math::Quat::new(Vec3::y() * ahead.x.atan2(ahead.z)));
    let character = PivotBuilder::new(
        BaseBuilder::new()
            .with_name("Character")
            .with_local_transform(turned.build()),
    );
    let character = character.build(graph).to_base();
    let capsule = add_capsule(graph, character, math::position(&world));
    let camera = (!has_camera).then(|| {
        let camera: Handle<Node> = CameraBuilder::new(BaseBuilder::new().with_name("Camera"))
            .build(graph)
            .to_base();
        add_script(&mut graph[camera], follow);
        camera
    });

    let mut group = CommandGroup::default().with_custom_name("Make Player");
    let scripts = [
        SetScripts::to("", character, stand_in),
        SetScripts::to("", model, Base::default()),
    ];
    for node in camera.into_iter().chain([capsule]) {
        graph.link_nodes(node, content);
        group.push(AddModelCommand::new(graph.take_reserve_sub_graph(node)));
    }
    scripts.into_iter().for_each(|command| group.push(command));
    let transform = TransformBuilder::new()
        .with_local_scale(**graph[model].local_transform().scale())
        .build();
    group.push(Rearrange {
        model,
        parent: character,
        transform,
        switched,
    });
    Ok((group, character))
}

fn add_scripts(node: &mut Base, player: Script) {
    if !node.has_script::<Locomotion>() {
        let mut locomotion = Locomotion::default();
        (*locomotion.height, *locomotion.height_leeway) = (HEIGHT, 0.15);
        node.add_script(locomotion);
    }
    node.try_get_script_mut::<EquipmentManager>()
        .into_iter()
        .for_each(|manager| *manager.humanoids_only = true);
    node.try_get_script_mut::<ClipPlayer>()
        .into_iter()
        .for_each(|clips| clips.clip.clear());
    add_script(node, player);
}

/// The engine adds only a script whose type is known.
fn add_script(node: &mut Base, script: Script) {
    node.add_script(ClipPlayer::default());
    node.scripts_mut()
        .last()
        .into_iter()
        .for_each(|last| *last = script.clone());
}

fn add_capsule(graph: &mut Graph, character: Handle<Node>, place: Vec3) -> Handle<Node> {
    let shape = ColliderShape::capsule(
        Vec3::y() * (CLEARANCE + RADIUS),
        Vec3::y() * (HEIGHT - RADIUS),
        RADIUS,
    );
    // With friction it would stick to a wall in mid-jump.
    let collider = ColliderBuilder::new(BaseBuilder::new().with_name("Capsule"))
        .with_shape(shape)
        .with_friction(0.0)
        .with_friction_combine_rule(CoefficientCombineRule::Min);
    let place = TransformBuilder::new().with_local_position(place).build();
    let base = BaseBuilder::new()
        .with_name("Player")
        .with_local_transform(place);
    let body = RigidBodyBuilder::new(base.with_child(collider.build(graph)).with_child(character));
    let body = body.with_mass(70.0).with_ccd_enabled(true);
    body.with_locked_rotations(true)
        .with_can_sleep(false)
        .with_gravity_scale(0.0)
        .build(graph)
        .to_base()
}

/// Moves a model to another parent, and switches some nodes off. Doing it again undoes it.
#[derive(Debug)]
struct Rearrange {
    model: Handle<Node>,
    parent: Handle<Node>,
    transform: Transform,
    switched: Vec<Handle<Node>>,
}

impl CommandTrait for Rearrange {
    fn name(&mut self, _: &dyn CommandContext) -> String {
        String::new()
    }

    fn execute(&mut self, context: &mut dyn CommandContext) {
        let graph = &mut context.get_mut::<GameSceneContext>().scene.graph;
        let parent = std::mem::replace(&mut self.parent, graph[self.model].parent());
        graph.link_nodes(self.model, parent);
        std::mem::swap(graph[self.model].local_transform_mut(), &mut self.transform);
        for &node in &self.switched {
            let is_enabled = graph[node].is_enabled();
            graph[node].set_enabled(!is_enabled);
        }
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}
