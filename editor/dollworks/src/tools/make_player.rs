//! Utils > Make Player: puts a model under a capsule, with all the scripts that a player needs.
//!
//! A host is a character's body, without what it wears or carries.

use super::edit::{SetScripts, model_of};
use dollworks::tooling::add_character_scripts;
use dollworks::{
    equipment::EquipmentManager,
    locomotion::Locomotion,
    math::{self, Mat4, Vec3},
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

// The type ids of two scripts that belong to the game, in `game/src`, and not to the library.
const PLAYER_CONTROLLER_ID: Uuid = uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a901");
const FOLLOW_CAMERA_ID: Uuid = uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a902");

/// The height of the player, and of the capsule's top above the feet, in metres.
const HEIGHT: f32 = 1.75;
/// A model whose height is within this fraction of `HEIGHT` is not rescaled.
const HEIGHT_LEEWAY: f32 = 0.15;
/// The capsule's radius, in metres.
const RADIUS: f32 = 0.3;
/// How far the capsule floats above the feet so that it passes over steps, in metres.
const CLEARANCE: f32 = 0.4;
/// The mass of the player's rigid body, in kilograms.
const MASS: f32 = 70.0;

/// Builds the undoable command that makes the selected model the player.
///
/// Also returns the new node that will have the scripts. `content_root` is the root of the scene
/// as the user sees it.
pub(super) fn command(
    graph: &mut Graph,
    content_root: Handle<Node>,
    selected: Handle<Node>,
    serialization: &SerializationContext,
    resources: &ResourceManager,
) -> Result<(CommandGroup, Handle<Node>), String> {
    let player_controller = serialization
        .script_constructors
        .try_create(&PLAYER_CONTROLLER_ID);
    let follow_camera = serialization
        .script_constructors
        .try_create(&FOLLOW_CAMERA_ID);
    let (Some(player_controller), Some(follow_camera)) = (player_controller, follow_camera) else {
        return Err("This game has no Player Controller or no Follow Camera. \
                    See \"A player in an existing game\" in docs/player.md."
            .into());
    };

    let model = model_of(graph, selected);
    let host = Skeleton::of_host(graph, model).map_err(|problem| problem.to_string())?;
    check_model(graph, model, &host, content_root)?;

    let has_follow_camera = graph
        .traverse_iter(content_root)
        .any(|(_, node)| node.is_enabled() && has_script_with_id(node, FOLLOW_CAMERA_ID));
    let toggled = nodes_to_disable(graph, content_root, has_follow_camera);

    // The scripts move to a new node above the model. From there they can replace the model, scale
    // it and rotate it. They are set up on a stand-in, which is a copy of the model's root.
    let mut stand_in = Base::clone(&graph[model]);
    add_character_scripts(&mut stand_in, &host.rig, resources);
    add_player_scripts(&mut stand_in, player_controller);

    let world = math::world_transform(graph, model);
    let character = add_character_node(graph, &world);
    let capsule = add_capsule(graph, character, math::position(&world));
    let mut new_roots = Vec::new();
    if !has_follow_camera {
        new_roots.push(add_camera(graph, follow_camera));
    }
    new_roots.push(capsule);

    // The new nodes leave the graph again, with their handles reserved, for the command to add.
    let mut group = CommandGroup::default().with_custom_name("Make Player");
    for node in new_roots {
        graph.link_nodes(node, content_root);
        group.push(AddModelCommand::new(graph.take_reserve_sub_graph(node)));
    }
    // The new node gets the scripts, and the model is left with none. These commands need no names,
    // since the group has one.
    group.push(SetScripts::from_stand_in("", character, stand_in));
    group.push(SetScripts::from_stand_in("", model, Base::default()));

    // The new nodes have taken over the model's position and heading, so it keeps only its scale.
    let transform = TransformBuilder::new()
        .with_local_scale(**graph[model].local_transform().scale())
        .build();
    group.push(Rearrange {
        model,
        parent: character,
        transform,
        toggled,
    });
    Ok((group, character))
}

/// Refuses a model that is not a humanoid, is a player already, or is the whole scene.
fn check_model(
    graph: &Graph,
    model: Handle<Node>,
    host: &Skeleton,
    content_root: Handle<Node>,
) -> Result<(), String> {
    if let Some(reason) = host.rig.humanoid.incomplete_reason() {
        return Err(format!(
            "{}: it is no humanoid: {reason}. Use Make Character, and set its roles.",
            graph[model].name()
        ));
    }
    if math::ancestors(graph, host.root())
        .any(|node| has_script_with_id(&graph[node], PLAYER_CONTROLLER_ID))
    {
        return Err(format!(
            "{}: it is a player already. Select another model.",
            graph[model].name()
        ));
    }
    if model == content_root {
        return Err("Select one model, and not the whole scene.".into());
    }
    Ok(())
}

fn has_script_with_id(node: &Node, id: Uuid) -> bool {
    node.scripts().any(|script| script.id() == id)
}

/// The enabled nodes that the new player replaces.
///
/// Those are the earlier players, and also the cameras if a follow camera is about to be added.
fn nodes_to_disable(
    graph: &Graph,
    content_root: Handle<Node>,
    has_follow_camera: bool,
) -> Vec<Handle<Node>> {
    let mut players = Vec::new();
    let mut cameras = Vec::new();
    for (handle, node) in graph.traverse_iter(content_root) {
        if !node.is_enabled() {
            continue;
        }
        if has_script_with_id(node, PLAYER_CONTROLLER_ID) {
            // A player's parent is its capsule, which must be disabled with it.
            let has_capsule = node.parent() != content_root;
            players.push(if has_capsule { node.parent() } else { handle });
        }
        if !has_follow_camera && node.cast::<Camera>().is_some() {
            cameras.push(handle);
        }
    }

    players
        .into_iter()
        .chain(cameras)
        .filter(|&node| graph[node].is_enabled())
        .collect()
}

/// Adds what a player needs beyond a character's scripts, and sets those up for a player.
fn add_player_scripts(node: &mut Base, player_controller: Script) {
    if !node.has_script::<Locomotion>() {
        let mut locomotion = Locomotion::default();
        *locomotion.height = HEIGHT;
        *locomotion.height_leeway = HEIGHT_LEEWAY;
        node.add_script(locomotion);
    }
    if let Some(manager) = node.try_get_script_mut::<EquipmentManager>() {
        *manager.humanoids_only = true;
    }
    // Locomotion chooses the clips from now on.
    if let Some(clip_player) = node.try_get_script_mut::<ClipPlayer>() {
        clip_player.clip.clear();
    }
    add_untyped_script(node, player_controller);
}

/// Adds a script whose type is not known here.
///
/// The engine only adds scripts of a known type, so a placeholder is added and then overwritten.
fn add_untyped_script(node: &mut Base, script: Script) {
    node.add_script(ClipPlayer::default());
    if let Some(placeholder) = node.scripts_mut().last() {
        *placeholder = script;
    }
}

/// Adds the node for the player's scripts. It stands upright, with the heading of `model_world`.
fn add_character_node(graph: &mut Graph, model_world: &Mat4) -> Handle<Node> {
    let forward = model_world.column(2);
    let yaw = forward.x.atan2(forward.z);
    let transform = TransformBuilder::new()
        .with_local_rotation(math::Quat::new(Vec3::y() * yaw))
        .build();
    let base = BaseBuilder::new()
        .with_name("Character")
        .with_local_transform(transform);
    PivotBuilder::new(base).build(graph).to_base()
}

fn add_camera(graph: &mut Graph, follow_camera: Script) -> Handle<Node> {
    let camera: Handle<Node> = CameraBuilder::new(BaseBuilder::new().with_name("Camera"))
        .build(graph)
        .to_base();
    add_untyped_script(&mut graph[camera], follow_camera);
    camera
}

/// Adds the player's rigid body at `position`, with a capsule collider and `character` under it.
fn add_capsule(graph: &mut Graph, character: Handle<Node>, position: Vec3) -> Handle<Node> {
    let shape = ColliderShape::capsule(
        Vec3::y() * (CLEARANCE + RADIUS),
        Vec3::y() * (HEIGHT - RADIUS),
        RADIUS,
    );
    // With friction, the capsule would stick to a wall in mid-jump.
    let collider = ColliderBuilder::new(BaseBuilder::new().with_name("Capsule"))
        .with_shape(shape)
        .with_friction(0.0)
        .with_friction_combine_rule(CoefficientCombineRule::Min)
        .build(graph);

    let base = BaseBuilder::new()
        .with_name("Player")
        .with_local_transform(
            TransformBuilder::new()
                .with_local_position(position)
                .build(),
        )
        .with_child(collider)
        .with_child(character);
    RigidBodyBuilder::new(base)
        .with_mass(MASS)
        .with_ccd_enabled(true)
        .with_locked_rotations(true)
        .with_can_sleep(false)
        // The capsule floats. The player's controller switches gravity on while it is in the air.
        .with_gravity_scale(0.0)
        .build(graph)
        .to_base()
}

/// A command that moves a model to another parent, and disables some nodes.
///
/// It swaps its values with those of the scene, so executing it again undoes it.
#[derive(Debug)]
struct Rearrange {
    model: Handle<Node>,
    /// The parent that the model gets next.
    parent: Handle<Node>,
    /// The local transform that the model gets next.
    transform: Transform,
    /// The nodes whose enabled flag is flipped.
    toggled: Vec<Handle<Node>>,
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

        for &node in &self.toggled {
            let is_enabled = graph[node].is_enabled();
            graph[node].set_enabled(!is_enabled);
        }
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}
