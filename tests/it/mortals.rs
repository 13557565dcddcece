//! Characters, pushes and measures that the tests of the ragdoll share.

use fyrox::scene::{
    animation::absm::{
        AnimationBlendingStateMachineBuilder, Machine, MachineLayer, PoseNode, State,
    },
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape},
    rigidbody::{RigidBody, RigidBodyBuilder},
    transform::TransformBuilder,
};
use tests::prelude::*;

pub fn weightless() -> World {
    let mut world = World::default();
    *world.graph_mut().physics.gravity = Vec3::zeros();
    world
}

pub fn push(velocity: Vec3) -> Blast {
    Blast {
        point: -velocity * 1000.0,
        strength: velocity.norm(),
        radius: 0.0,
        lift: 0.0,
    }
}

/// In the rest pose, with no chance in its blasts.
pub fn plain(world: &mut World) -> Handle<Node> {
    let character = world.character(DOLL);
    world.stop_clips(character);
    let mut ragdoll = RagdollController::default();
    (*ragdoll.seed, *ragdoll.variety) = (1, 0.0);
    world.add(character, ragdoll);
    world.run(2);
    character
}

pub fn locals(world: &World, character: Handle<Node>) -> Vec<Mat4> {
    world
        .skeleton(character)
        .nodes
        .iter()
        .map(|&node| world.graph()[node].local_transform().matrix())
        .collect()
}

/// A state machine that plays one of the character's clips. It is at the scene's root.
pub fn state_machine(world: &mut World, character: Handle<Node>, clip: &str) -> Handle<Node> {
    let player = find_player(world.graph(), character).unwrap();
    let clips = world.graph_mut()[player].animations_mut();
    let (clip, mut layer, mut machine) = (
        find_clip(clips, clip).unwrap(),
        MachineLayer::new(),
        Machine::new(),
    );
    play_only(clips, clip);
    let pose = layer.add_node(PoseNode::make_play_animation(clip));
    let state = layer.add_state(State::new("Only", pose));
    layer.set_entry_state(state);
    machine.add_layer(layer);
    let machine =
        AnimationBlendingStateMachineBuilder::new(BaseBuilder::new()).with_machine(machine);
    machine
        .with_animation_player(player)
        .build(world.graph_mut())
        .to_base()
}

pub fn limb_bodies(world: &World) -> impl Iterator<Item = &RigidBody> {
    world
        .graph()
        .linear_iter()
        .filter(|node| node.name() == "Limb body")
        .map(|node| node.as_rigid_body())
}

pub fn momentum(world: &World) -> Vec3 {
    // A ragdoll in slowed time has its gravity scaled by the square of the pace.
    limb_bodies(world)
        .map(|body| body.lin_vel() * body.mass() / body.gravity_scale().sqrt())
        .sum()
}

/// A model under a dynamic capsule, as a player usually is.
pub fn walker(world: &mut World, at: Vec3) -> (Handle<Node>, Handle<Node>) {
    let model = world.spawn(DOLL);
    let shape = ColliderShape::capsule(Vec3::y() * 0.3, Vec3::y() * 1.4, 0.3);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .build(world.graph_mut());
    let base = BaseBuilder::new()
        .with_child(collider)
        .with_child(model)
        .with_local_transform(TransformBuilder::new().with_local_position(at).build());
    let body = RigidBodyBuilder::new(base)
        .with_locked_rotations(true)
        .build(world.graph_mut())
        .to_base();
    world.add(body, RagdollController::default());
    *world.ragdoll(body).seed = 1;
    (body, collider.to_base())
}
