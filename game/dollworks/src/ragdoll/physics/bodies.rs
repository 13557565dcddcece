//! Builds the rigid bodies, colliders and joints of one ragdoll around a pose.
//!
//! Every body starts unturned, at the centre of its capsule. Its rotation is thus how far the limb has
//! turned since, and the engine has no rotation to misread when it makes the body.

use crate::{
    character::sweeper::{self, Sweeper},
    math::{self, Mat4, Quat, Vec3},
    skeleton::nodes,
    workarounds::{
        joint_frames::{self, Frame},
        pin::Pin,
        slots,
    },
};
use dollworks_core::ragdoll::{
    Capsule, JointKind, LimbMotion, MassProperties, PlannedLimb, RagdollPlan,
};
use fyrox::{
    core::{pool::Handle, visitor::error::VisitError},
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        collider::{
            BitMask, CapsuleShape, Collider, ColliderBuilder, ColliderShape, InteractionGroups,
        },
        graph::{Graph, physics::CoefficientCombineRule},
        joint::{BallJoint, Joint, JointParams, RevoluteJoint},
        node::Node,
        pivot::PivotBuilder,
        rigidbody::{RigidBody, RigidBodyBuilder, RigidBodyMassPropertiesType},
        transform::TransformBuilder,
    },
};
use std::sync::Arc;

const BODY: &str = "Limb body";
const COLLIDER: &str = "Limb shape";
const JOINT: &str = "Limb joint";

pub(super) const ANGULAR_DAMPING: f32 = 2.0;

/// What the bodies of one ragdoll are made with.
#[derive(Clone, Copy)]
pub(crate) struct BodySettings {
    /// Of the whole body, in kilograms.
    pub mass: f32,
    pub friction: f32,
    /// The groups with which a limb meets the level and other limbs.
    pub groups: InteractionGroups,
    /// The same, for the level alone.
    pub level: InteractionGroups,
}

#[derive(Default)]
pub(super) struct Bodies {
    pub root: Handle<Node>,
    /// The root's sweeper removes it once this is dropped.
    _owner: Arc<Handle<Node>>,
    pub limbs: Vec<Body>,
}

pub(super) struct Body {
    pub node: Handle<RigidBody>,
    pub collider: Handle<Collider>,
    pub pin: Pin,
}

/// Marks the root, which is under the scene's root so that moving the character does not move it.
fn tag(character: Handle<Node>) -> String {
    format!("dollworks:ragdoll {character}")
}

pub(super) fn build(
    graph: &mut Graph,
    character: Handle<Node>,
    plan: &RagdollPlan,
    pose: &[Mat4],
    settings: &BodySettings,
) -> Result<Bodies, VisitError> {
    let capsules: Vec<_> = plan.world_capsules(pose).collect();
    let joints = plan.limbs.iter().enumerate().filter_map(|(index, limb)| {
        let parent = limb.parent?;
        let joint = joint(
            limb,
            &plan.limbs[parent],
            pose,
            [capsules[parent].centre(), capsules[index].centre()],
        );
        Some(joint.map(|joint| (joint, parent, index)))
    });
    let joints = joints.collect::<Result<Vec<_>, _>>()?;

    let count = plan.limbs.len();
    let mut free = slots::lowest_first(graph, 3 * count + joints.len() + 1).into_iter();
    let mut add = |graph: &mut Graph, node: Node| {
        let handle = free.next().unwrap_or_default();
        graph.add_node_at_handle(node, handle);
        handle
    };
    let weights = plan
        .limbs
        .iter()
        .zip(&capsules)
        .map(|(limb, capsule)| MassProperties::of(limb, capsule, settings.mass));
    let nodes: Vec<_> = weights.map(|weight| add(graph, body(weight))).collect();

    let owner = Arc::new(character);
    let root = BaseBuilder::new()
        .with_name("Ragdoll")
        .with_tag(tag(character))
        .with_script(Sweeper::new(&owner));
    let root = add(graph, PivotBuilder::new(root).build_node());
    let mut limbs = Vec::new();
    for (index, &node) in nodes.iter().enumerate() {
        let at = TransformBuilder::new()
            .with_local_position(capsules[index].centre())
            .build();
        let pivot = add(
            graph,
            PivotBuilder::new(
                BaseBuilder::new()
                    .with_name("Limb")
                    .with_local_transform(at),
            )
            .build_node(),
        );
        let collider = add(
            graph,
            collider(index, &plan.limbs[index], &capsules, settings),
        );
        for (child, parent) in [(pivot, root), (node, pivot), (collider, node)] {
            graph.link_nodes(child, parent);
        }
        limbs.push(Body {
            node: node.transmute(),
            collider: collider.transmute(),
            pin: Pin::new(pivot, node),
        });
    }
    for (mut joint, parent, child) in joints {
        joint.set_body1(limbs[parent].node);
        joint.set_body2(limbs[child].node);
        let joint = add(graph, Node::new(joint));
        graph.link_nodes(joint, root);
    }
    // The engine would miss a node that takes a slot which was freed during this tick.
    graph.update_hierarchical_data_for_descendants(root);
    Ok(Bodies {
        root,
        _owner: owner,
        limbs,
    })
}

/// A scene that was saved in mid-fall holds the bodies. This removes them, and returns each one's
/// velocity and spin.
pub(crate) fn remove_saved_bodies(graph: &mut Graph, character: Handle<Node>) -> Vec<LimbMotion> {
    let Some(root) = nodes::tagged_child(graph, graph.get_root(), &tag(character)) else {
        return Vec::new();
    };
    let bodies = graph[root]
        .children()
        .iter()
        .flat_map(|&pivot| graph[pivot].children())
        .filter_map(|&node| graph[node].cast::<RigidBody>());
    // Gravity is scaled by the square of the pace.
    let motion = bodies
        .map(|body| {
            let time_scale = body.gravity_scale().sqrt();
            LimbMotion {
                velocity: body.lin_vel() / time_scale,
                spin: body.ang_vel() / time_scale,
            }
        })
        .collect();
    sweeper::remove(graph, root);
    motion
}

fn body(MassProperties { mass, inertia }: MassProperties) -> Node {
    let spread = RigidBodyMassPropertiesType::Additional {
        center_of_mass: Vec3::zeros(),
        principal_inertia: Vec3::repeat(inertia),
    };
    let body = RigidBodyBuilder::new(BaseBuilder::new().with_name(BODY)).with_can_sleep(false);
    body.with_mass(mass)
        .with_mass_properties_type(spread)
        .with_ang_damping(ANGULAR_DAMPING)
        .build_node()
}

fn collider(
    index: usize,
    limb: &PlannedLimb,
    capsules: &[Capsule],
    settings: &BodySettings,
) -> Node {
    let capsule = &capsules[index];
    // Limbs that start inside each other would be thrown apart, so they go on ignoring each other.
    let inside =
        (0..capsules.len()).filter(|&other| other != index && capsule.sinks_into(&capsules[other]));
    let [begin, end] = capsule.ends.map(|end| end - capsule.centre());
    ColliderBuilder::new(BaseBuilder::new().with_name(COLLIDER))
        .with_shape(ColliderShape::Capsule(CapsuleShape {
            begin,
            end,
            radius: capsule.radius,
        }))
        .with_density(Some(0.0))
        .with_friction(settings.friction)
        // The level's own friction is 0 unless its designer has thought to raise it.
        .with_friction_combine_rule(CoefficientCombineRule::Max)
        .with_collision_groups(settings.groups)
        .with_solver_groups(InteractionGroups::new(
            BitMask::none().with(index),
            inside.fold(BitMask(!limb.passes_through), BitMask::without),
        ))
        .build_node()
}

/// The joint is where the bone is now, and its limits give way to the pose, so death begins with no jolt.
fn joint(
    limb: &PlannedLimb,
    parent: &PlannedLimb,
    pose: &[Mat4],
    centres: [Vec3; 2],
) -> Result<Joint, VisitError> {
    let (middle, mut now) = (
        parent.in_world(pose, limb.middle),
        limb.in_world(pose, limb.frame),
    );
    let turned = middle.inverse() * now;
    let range = |axis: usize, angle: f32| {
        (-limb.half_range[axis]).min(angle)..limb.half_range[axis].max(angle)
    };
    let params = match limb.joint {
        JointKind::Hinge => {
            let along = turned * Vec3::y();
            let angle = along.z.atan2(along.y);
            // Whatever else the animation did to the hinge stays as it is.
            now = middle * Quat::new(Vec3::x() * angle);
            JointParams::RevoluteJoint(RevoluteJoint {
                limits_enabled: true,
                limits: range(0, angle),
            })
        }
        JointKind::Ball => {
            // As the physics engine measures them.
            let angles = turned
                .imag()
                .map(|sine| 2.0 * (sine * turned.w.signum()).clamp(-1.0, 1.0).asin());
            JointParams::BallJoint(BallJoint {
                x_limits_enabled: true,
                x_limits_angles: range(0, angles.x),
                y_limits_enabled: true,
                y_limits_angles: range(1, angles.y),
                z_limits_enabled: true,
                z_limits_angles: range(2, angles.z),
            })
        }
    };
    let frame = |centre: Vec3, rotation| Frame {
        position: math::position(&pose[limb.bone]) - centre,
        rotation,
    };
    let base = BaseBuilder::new().with_name(JOINT).build_base();
    let mut joint = joint_frames::joint(base, frame(centres[0], middle), frame(centres[1], now))?;
    joint.set_params(params);
    joint.set_contacts_enabled(false);
    Ok(joint)
}
