//! The baselines: clothes and ragdolls as they are made with the engine alone.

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

/// Instantiates a part, binds its meshes to the host's bones by name, and removes its own skeleton.
pub fn wear(scene: &mut Scene, host: Handle<Node>, part: &ModelResource) -> Vec<Handle<Node>> {
    let (root, graph) = (part.instantiate(scene), &mut scene.graph);
    let meshes: Vec<_> = graph
        .traverse_handle_iter(root)
        .filter(|&node| graph[node].cast::<Mesh>().is_some())
        .collect();
    for &mesh in &meshes {
        for surface in 0..graph[mesh].as_mesh().surfaces().len() {
            let own = graph[mesh].as_mesh().surfaces()[surface].bones();
            let bones = own
                .iter()
                .map(|&bone| graph.find_by_name(host, graph[bone].name()).unwrap().0)
                .collect();
            *graph[mesh].as_mesh_mut().surfaces_mut()[surface].bones = bones;
        }
        graph.link_nodes(mesh, host);
    }
    graph.remove_node(root);
    meshes
}

/// The 20 bodies of the editor's ragdoll wizard, with its kinds of shape and joint, and with CCD off.
pub fn add_ragdoll(graph: &mut Graph, character: Handle<Node>) {
    // The wizard wants three spine bones, and the doll has two.
    let spine = graph.find_by_name(character, "Spine").unwrap().0;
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
    let root = limb(graph, character, ragdoll.to_base(), "Hips", Handle::NONE);
    *graph[ragdoll].root_limb = root;
}

fn limb(
    graph: &mut Graph,
    character: Handle<Node>,
    ragdoll: Handle<Node>,
    name: &str,
    parent: Handle<RigidBody>,
) -> Limb {
    // The wizard sizes everything by the forearm.
    const SIZE: f32 = 0.22;
    let part = name.trim_start_matches("Left").trim_start_matches("Right");
    let side = name.strip_suffix(part).unwrap();
    let (next, radius, mass): (&[&str], f32, f32) = match part {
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
        _ => (&[], 0.2, 0.5),
    };
    let next: Vec<_> = next.iter().map(|next| format!("{side}{next}")).collect();
    let find = |name: &str| graph.find_by_name(character, name).unwrap();
    let (bone, pose) = (find(name).0, find(name).1.global_transform());
    let shape = match next.first() {
        None => ColliderShape::ball(radius * SIZE),
        Some(_) if radius == 0.0 => ColliderShape::cuboid(0.45 * SIZE, 0.2 * SIZE, 0.4 * SIZE),
        Some(next) => {
            let length = (find(next).1.global_position() - math::position(&pose)).norm();
            ColliderShape::capsule(
                Vec3::zeros(),
                Vec3::y() * (length - 2.0 * radius * SIZE),
                radius * SIZE,
            )
        }
    };
    let at = || {
        let place = TransformBuilder::new()
            .with_local_position(math::position(&pose))
            .with_local_rotation(math::rotation(&pose));
        BaseBuilder::new().with_local_transform(place.build())
    };
    let body = RigidBodyBuilder::new(at()).with_mass(mass).build(graph);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .with_friction(0.5)
        .build(graph);
    graph.link_nodes(collider, body);
    graph.link_nodes(body, ragdoll);
    if parent.is_some() {
        let range = |degrees: f32| -degrees.to_radians()..degrees.to_radians();
        let ball = |degrees| BallJoint {
            x_limits_enabled: true,
            x_limits_angles: range(degrees),
            y_limits_enabled: true,
            y_limits_angles: range(degrees),
            z_limits_enabled: true,
            z_limits_angles: range(degrees),
        };
        let params = match part {
            "UpLeg" => JointParams::BallJoint(ball(80.0)),
            "Foot" | "Hand" => JointParams::BallJoint(ball(45.0)),
            "Arm" | "Neck" | "Head" => JointParams::BallJoint(BallJoint::default()),
            _ => JointParams::RevoluteJoint(RevoluteJoint::default()),
        };
        let joint = JointBuilder::new(at())
            .with_params(params)
            .with_body1(body)
            .with_body2(parent);
        let joint = joint
            .with_auto_rebinding_enabled(false)
            .with_contacts_enabled(false)
            .build(graph);
        graph.link_nodes(joint, ragdoll);
    }
    Limb {
        bone,
        physical_bone: body,
        children: next
            .iter()
            .map(|next| limb(graph, character, ragdoll, next, body))
            .collect(),
    }
}
