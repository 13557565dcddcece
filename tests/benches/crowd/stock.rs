//! The baselines: clothes and ragdolls as they are made with the engine alone.
//!
//! A part is a skinned model of clothing, and its host is the character that wears it. The wizard
//! is the Fyrox editor's tool that builds a ragdoll. The doll is the character that ships.

use fyrox::{
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{
        Scene,
        base::BaseBuilder,
        collider::{ColliderBuilder, ColliderShape},
        graph::Graph,
        joint::{BallJoint, JointBuilder, JointParams, RevoluteJoint},
        pivot::PivotBuilder,
        ragdoll::{Limb, RagdollBuilder},
        rigidbody::{RigidBody, RigidBodyBuilder},
        transform::TransformBuilder,
    },
};
use tests::prelude::*;

/// The length of the doll's forearm, in metres. The ragdoll wizard sizes every shape by it.
const FOREARM_LENGTH: f32 = 0.22;

/// Instantiates a part, binds its meshes to the host's bones by name, and removes the part's
/// skeleton. Returns the meshes.
pub fn wear(scene: &mut Scene, host: Handle<Node>, part: &ModelResource) -> Vec<Handle<Node>> {
    let root = part.instantiate(scene);
    let graph = &mut scene.graph;
    let meshes: Vec<_> = graph
        .traverse_handle_iter(root)
        .filter(|&node| graph[node].cast::<Mesh>().is_some())
        .collect();
    for &mesh in &meshes {
        for surface in 0..graph[mesh].as_mesh().surfaces().len() {
            let part_bones = graph[mesh].as_mesh().surfaces()[surface].bones();
            let bones = part_bones
                .iter()
                .map(|&bone| find_bone(graph, host, graph[bone].name()))
                .collect();
            *graph[mesh].as_mesh_mut().surfaces_mut()[surface].bones = bones;
        }
        graph.link_nodes(mesh, host);
    }
    graph.remove_node(root);
    meshes
}

fn find_bone(graph: &Graph, character: Handle<Node>, name: &str) -> Handle<Node> {
    let (bone, _) = graph.find_by_name(character, name).unwrap();
    bone
}

/// Adds an active ragdoll like that of the editor's wizard: 20 bodies, with the wizard's kinds of
/// shape and joint, and with CCD off.
pub fn add_ragdoll(graph: &mut Graph, character: Handle<Node>) {
    // The wizard wants three spine bones, and the doll has two.
    let spine = find_bone(graph, character, "Spine");
    let half_way = TransformBuilder::new()
        .with_local_position(Vec3::y() * 0.065)
        .build();
    let extra = PivotBuilder::new(
        BaseBuilder::new()
            .with_name("Spine1")
            .with_local_transform(half_way),
    )
    .build(graph);
    graph.link_nodes(extra, spine);
    graph.update_hierarchical_data_for_descendants(character);

    let ragdoll = RagdollBuilder::new(BaseBuilder::new())
        .with_active(true)
        .build(graph);
    let no_parent = Handle::NONE;
    let root = add_limb(graph, character, ragdoll.to_base(), "Hips", no_parent);
    *graph[ragdoll].root_limb = root;
}

/// How the wizard builds one limb.
struct LimbSpec {
    /// The child bones. Those of a left or right limb are named without their side.
    children: &'static [&'static str],
    /// In forearm lengths. It is 0 for the parts of the trunk, which are boxes.
    radius: f32,
    /// In kilograms.
    mass: f32,
}

/// Here `part` is a part of the body: a bone's name without its side.
fn limb_spec(part: &str) -> LimbSpec {
    let (children, radius, mass): (&'static [&'static str], f32, f32) = match part {
        "Hips" => (&["Spine", "LeftUpLeg", "RightUpLeg"], 0.0, 10.4),
        "Spine" => (&["Spine1"], 0.0, 8.9),
        "Spine1" => (&["Chest"], 0.0, 6.5),
        "Chest" => (&["Neck", "LeftShoulder", "RightShoulder"], 0.0, 6.5),
        "Neck" => (&["Head"], 0.2, 1.7),
        "Head" => (&[], 0.5, 4.0),
        "Shoulder" => (&["Arm"], 0.2, 0.5),
        "Arm" => (&["ForeArm"], 0.2, 0.5),
        "ForeArm" => (&["Hand"], 0.2, 0.6),
        "Hand" => (&[], 0.3, 0.2),
        "UpLeg" => (&["Leg"], 0.35, 3.9),
        "Leg" => (&["Foot"], 0.3, 1.8),
        // The foot.
        _ => (&[], 0.2, 0.5),
    };
    LimbSpec {
        children,
        radius,
        mass,
    }
}

/// The joint between a limb and its parent. `part` is the bone's name without its side.
fn joint_params(part: &str) -> JointParams {
    let range = |degrees: f32| -degrees.to_radians()..degrees.to_radians();
    let limited_ball = |degrees| BallJoint {
        x_limits_enabled: true,
        x_limits_angles: range(degrees),
        y_limits_enabled: true,
        y_limits_angles: range(degrees),
        z_limits_enabled: true,
        z_limits_angles: range(degrees),
    };
    match part {
        "UpLeg" => JointParams::BallJoint(limited_ball(80.0)),
        "Foot" | "Hand" => JointParams::BallJoint(limited_ball(45.0)),
        "Arm" | "Neck" | "Head" => JointParams::BallJoint(BallJoint::default()),
        _ => JointParams::RevoluteJoint(RevoluteJoint::default()),
    }
}

/// Starts a node with the position and rotation of `pose`.
fn base_at(pose: &Mat4) -> BaseBuilder {
    let transform = TransformBuilder::new()
        .with_local_position(math::position(pose))
        .with_local_rotation(math::rotation(pose));
    BaseBuilder::new().with_local_transform(transform.build())
}

/// Adds the body, the collider and the joint of the bone `name`, and those of all limbs below it.
fn add_limb(
    graph: &mut Graph,
    character: Handle<Node>,
    ragdoll: Handle<Node>,
    name: &str,
    parent: Handle<RigidBody>,
) -> Limb {
    let part = name.trim_start_matches("Left").trim_start_matches("Right");
    let side = name.strip_suffix(part).unwrap();
    let spec = limb_spec(part);
    let child_names: Vec<_> = spec
        .children
        .iter()
        .map(|child| format!("{side}{child}"))
        .collect();
    let bone = find_bone(graph, character, name);
    let world_pose = graph[bone].global_transform();

    let radius = spec.radius * FOREARM_LENGTH;
    let shape = match child_names.first() {
        None => ColliderShape::ball(radius),
        Some(_) if spec.radius == 0.0 => ColliderShape::cuboid(
            0.45 * FOREARM_LENGTH,
            0.2 * FOREARM_LENGTH,
            0.4 * FOREARM_LENGTH,
        ),
        Some(child_name) => {
            let child = find_bone(graph, character, child_name);
            let length = (graph[child].global_position() - math::position(&world_pose)).norm();
            ColliderShape::capsule(Vec3::zeros(), Vec3::y() * (length - 2.0 * radius), radius)
        }
    };

    let body = RigidBodyBuilder::new(base_at(&world_pose))
        .with_mass(spec.mass)
        .build(graph);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .with_friction(0.5)
        .build(graph);
    graph.link_nodes(collider, body);
    graph.link_nodes(body, ragdoll);

    if parent.is_some() {
        let joint = JointBuilder::new(base_at(&world_pose))
            .with_params(joint_params(part))
            .with_body1(body)
            .with_body2(parent)
            .with_auto_rebinding_enabled(false)
            .with_contacts_enabled(false)
            .build(graph);
        graph.link_nodes(joint, ragdoll);
    }

    let mut children = Vec::new();
    for child_name in &child_names {
        children.push(add_limb(graph, character, ragdoll, child_name, body));
    }
    Limb {
        bone,
        physical_bone: body,
        children,
    }
}
