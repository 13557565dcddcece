//! Characters, blasts and measurements that the ragdoll tests share.
//!
//! A mortal is a character with a ragdoll, and a passive one has no muscle, so physics alone moves
//! it.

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

/// The height of the ground under any position on the tests' level floor, for `assert_above`.
pub fn flat_ground(_position: Vec3) -> f32 {
    0.0
}

/// An empty world with no gravity.
pub fn world_without_gravity() -> World {
    let mut world = World::default();
    *world.graph_mut().physics.gravity = Vec3::zeros();
    world
}

/// A blast from so far away that it gives every limb nearly the same `velocity`.
pub fn uniform_blast(velocity: Vec3) -> Blast {
    Blast {
        point: -velocity * 1000.0,
        strength: velocity.norm(),
        // A radius of zero means that the blast does not fade with distance.
        radius: 0.0,
        // Lift would lower the centre, to throw the limbs upward.
        lift: 0.0,
    }
}

/// Adds a doll in its rest pose, with a ragdoll that adds no random variety to blasts.
pub fn add_predictable_doll(world: &mut World) -> Handle<Node> {
    let character = world.character(DOLL);
    world.stop_clips(character);
    let mut ragdoll = passive_ragdoll();
    // Any seed but 0, which means none, makes the falls repeatable.
    *ragdoll.seed = 1;
    *ragdoll.variety = 0.0;
    world.add(character, ragdoll);
    world.run(2);
    character
}

/// The local transform of each node of the character's skeleton.
pub fn local_bone_transforms(world: &World, character: Handle<Node>) -> Vec<Mat4> {
    world
        .skeleton(character)
        .nodes
        .iter()
        .map(|&node| world.graph()[node].local_transform().matrix())
        .collect()
}

/// Adds a state machine at the scene's root that plays one of the character's clips.
pub fn add_state_machine(world: &mut World, character: Handle<Node>, clip: &str) -> Handle<Node> {
    let player = find_player(world.graph(), character).unwrap();
    let clips = world.graph_mut()[player].animations_mut();
    let clip = find_clip(clips, clip).unwrap();
    play_only(clips, clip);

    let mut layer = MachineLayer::new();
    let pose = layer.add_node(PoseNode::make_play_animation(clip));
    let state = layer.add_state(State::new("Only", pose));
    layer.set_entry_state(state);
    let mut machine = Machine::new();
    machine.add_layer(layer);

    AnimationBlendingStateMachineBuilder::new(BaseBuilder::new())
        .with_machine(machine)
        .with_animation_player(player)
        .build(world.graph_mut())
        .to_base()
}

/// The rigid bodies of the limbs of all ragdolls in the scene.
pub fn limb_bodies(world: &World) -> impl Iterator<Item = &RigidBody> {
    world
        .graph()
        .linear_iter()
        .filter(|node| node.name() == "Limb body")
        .map(|node| node.as_rigid_body())
}

/// The total linear momentum of all ragdolls in the scene, in kg m/s.
pub fn momentum(world: &World) -> Vec3 {
    // A ragdoll in slow motion has its gravity scaled by the square of its time scale, so dividing
    // by the root gives its velocity at full speed.
    limb_bodies(world)
        .map(|body| body.lin_vel() * body.mass() / body.gravity_scale().sqrt())
        .sum()
}

/// Adds a doll under a dynamic capsule, as a player usually is. Returns the rigid body, which has
/// the ragdoll controller, and its collider.
pub fn add_doll_in_capsule(world: &mut World, position: Vec3) -> (Handle<Node>, Handle<Node>) {
    let model = world.spawn(DOLL);
    // The capsule is 0.3 m in radius, and reaches from the ground to the doll's height of 1.7 m.
    let shape = ColliderShape::capsule(Vec3::y() * 0.3, Vec3::y() * 1.4, 0.3);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .build(world.graph_mut());
    let base = BaseBuilder::new()
        .with_child(collider)
        .with_child(model)
        .with_local_transform(
            TransformBuilder::new()
                .with_local_position(position)
                .build(),
        );
    let body = RigidBodyBuilder::new(base)
        .with_locked_rotations(true)
        .build(world.graph_mut())
        .to_base();

    world.add(body, RagdollController::default());
    *world.ragdoll(body).seed = 1;
    (body, collider.to_base())
}
