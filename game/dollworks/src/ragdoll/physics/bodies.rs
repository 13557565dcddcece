//! Builds the rigid bodies, colliders and joints of one ragdoll around a pose.
//!
//! Every body starts with no rotation, at the centre of its capsule. Its rotation is thus how far
//! the limb has rotated since. That also avoids the fault that [`Pin`] describes: the engine
//! converts some large rotations wrongly from a matrix to a quaternion.
//!
//! ```text
//! Ragdoll              has no parent, so that only the physics moves it
//!   Limb               one pivot for each limb: see `Pin`
//!     Limb body
//!       Limb shape
//!   Limb joint         one for each limb but the first
//! ```
//!
//! A slot is a place in the graph's pool of nodes. A [`Sweeper`] is a script that removes its node
//! once the character is disabled or gone.

use crate::{
    character::sweeper::{self, Sweeper},
    math::{self, Mat4, Quat, Vec3},
    workarounds::{
        joint_frames::{self, Frame},
        pin::Pin,
        slots,
    },
};
use dollworks_core::ragdoll::{
    Capsule, JointKind, LimbMotion, MassProperties, PlannedLimb, RagdollPlan,
    tuning::rolling_damping::BASE_ANGULAR_DAMPING,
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
use std::{ops::Range, sync::Arc};

const BODY_NAME: &str = "Limb body";
const COLLIDER_NAME: &str = "Limb shape";
const JOINT_NAME: &str = "Limb joint";

/// Each limb has a pivot, a rigid body and a collider.
const NODES_PER_LIMB: usize = 3;

/// What the bodies of one ragdoll are made with.
#[derive(Clone, Copy)]
pub(crate) struct BodySettings {
    /// The mass of the whole body, in kilograms.
    pub mass: f32,
    /// The friction coefficient of each limb.
    pub friction: f32,
    /// The collision groups with which a limb hits the level, and other limbs if it should.
    pub limb_collision_groups: InteractionGroups,
    /// The collision groups with which a limb or a ray hits only the level.
    pub level: InteractionGroups,
}

/// The nodes of one ragdoll in the scene. The default is a ragdoll that is not built yet.
#[derive(Default)]
pub(super) struct Bodies {
    /// The node that all the others are under.
    pub root: Handle<Node>,
    /// The root's [`Sweeper`] removes the root once this is dropped.
    _owner: Arc<Handle<Node>>,
    /// The nodes of each limb, in the order of the plan.
    pub limbs: Vec<LimbBody>,
}

/// The nodes of one limb.
pub(super) struct LimbBody {
    /// The limb's rigid body.
    pub node: Handle<RigidBody>,
    /// The limb's capsule.
    pub collider: Handle<Collider>,
    /// Reads and writes the body's pose, without the engine's faulty conversion of rotations.
    pub pin: Pin,
}

/// A joint that is not in the scene yet, with the indices of the limbs that it will join.
struct PendingJoint {
    joint: Joint,
    parent: usize,
    child: usize,
}

/// Free slots of the graph's pool, handed out lowest first.
struct FreeSlots {
    handles: std::vec::IntoIter<Handle<Node>>,
}

impl FreeSlots {
    fn find(graph: &Graph, count: usize) -> Self {
        Self {
            handles: slots::lowest_first(graph, count).into_iter(),
        }
    }

    fn add_node(&mut self, graph: &mut Graph, node: Node) -> Handle<Node> {
        let handle = self.handles.next().unwrap_or_default();
        graph.add_node_at_handle(node, handle);
        handle
    }
}

/// Adds the ragdoll of `character` to the scene. `pose` has each bone's world transform.
///
/// A joint's frames can only be set by loading it from its saved form. If the engine cannot load
/// that, this returns its error and adds nothing.
pub(super) fn build(
    graph: &mut Graph,
    character: Handle<Node>,
    plan: &RagdollPlan,
    pose: &[Mat4],
    settings: &BodySettings,
) -> Result<Bodies, VisitError> {
    let capsules: Vec<Capsule> = plan.world_capsules(pose).collect();
    let joints = make_joints(plan, pose, &capsules)?;

    // The bodies take the lowest slots. A collider or a joint that comes before its body in the
    // pool joins the physics a tick late.
    let root_count = 1;
    let node_count = NODES_PER_LIMB * plan.limbs.len() + joints.len() + root_count;
    let mut free_slots = FreeSlots::find(graph, node_count);
    let mut rigid_bodies = Vec::new();
    for (limb, capsule) in plan.limbs.iter().zip(&capsules) {
        let mass_properties = MassProperties::of(limb, capsule, settings.mass);
        rigid_bodies.push(free_slots.add_node(graph, make_rigid_body(mass_properties)));
    }

    let owner = Arc::new(character);
    let root_base = BaseBuilder::new()
        .with_name("Ragdoll")
        .with_tag(root_tag(character))
        .with_script(Sweeper::new(&owner));
    let root = free_slots.add_node(graph, PivotBuilder::new(root_base).build_node());
    // A game may move the scene's root, or all of its children. The engine would then teleport
    // each body to where it was built.
    graph.isolate_node(root);

    let mut limbs = Vec::new();
    for (index, &body) in rigid_bodies.iter().enumerate() {
        let pivot = free_slots.add_node(graph, make_pivot(capsules[index].centre()));
        let collider = make_collider(index, &plan.limbs[index], &capsules, settings);
        let collider = free_slots.add_node(graph, collider);
        graph.link_nodes(pivot, root);
        graph.link_nodes(body, pivot);
        graph.link_nodes(collider, body);
        limbs.push(LimbBody {
            node: body.transmute(),
            collider: collider.transmute(),
            pin: Pin::new(pivot, body),
        });
    }

    for mut pending in joints {
        pending.joint.set_body1(limbs[pending.parent].node);
        pending.joint.set_body2(limbs[pending.child].node);
        let joint = free_slots.add_node(graph, Node::new(pending.joint));
        graph.link_nodes(joint, root);
    }

    // The engine's own update of global transforms would miss a node that takes a pool slot
    // which was freed during this tick.
    graph.update_hierarchical_data_for_descendants(root);
    Ok(Bodies {
        root,
        _owner: owner,
        limbs,
    })
}

/// Removes the bodies that a scene holds if it was saved while `character` fell. Returns each
/// limb's velocity and spin, so that the fall can go on with new bodies.
pub(crate) fn remove_saved_bodies(graph: &mut Graph, character: Handle<Node>) -> Vec<LimbMotion> {
    let tag = root_tag(character);
    let Some((root, _)) = graph.pair_iter().find(|(_, node)| node.tag() == tag) else {
        return Vec::new();
    };
    let motion = graph[root]
        .children()
        .iter()
        .flat_map(|&pivot| graph[pivot].children())
        .filter_map(|&node| graph[node].cast::<RigidBody>())
        .map(unscaled_motion)
        .collect();
    sweeper::remove(graph, root);
    motion
}

/// The motion that a body would have if its time were not slowed: see `time_scale.rs`.
fn unscaled_motion(body: &RigidBody) -> LimbMotion {
    // Gravity is scaled by the square of the time scale.
    let time_scale = body.gravity_scale().sqrt();
    LimbMotion {
        velocity: body.lin_vel() / time_scale,
        spin: body.ang_vel() / time_scale,
    }
}

/// The tag by which the root of a character's ragdoll is found in a saved scene.
fn root_tag(character: Handle<Node>) -> String {
    format!("dollworks:ragdoll {character}")
}

fn make_pivot(world_position: Vec3) -> Node {
    let transform = TransformBuilder::new()
        .with_local_position(world_position)
        .build();
    let base = BaseBuilder::new()
        .with_name("Limb")
        .with_local_transform(transform);
    PivotBuilder::new(base).build_node()
}

fn make_rigid_body(MassProperties { mass, inertia }: MassProperties) -> Node {
    let mass_distribution = RigidBodyMassPropertiesType::Additional {
        center_of_mass: Vec3::zeros(),
        principal_inertia: Vec3::repeat(inertia),
    };
    RigidBodyBuilder::new(BaseBuilder::new().with_name(BODY_NAME))
        .with_can_sleep(false)
        .with_mass(mass)
        .with_mass_properties_type(mass_distribution)
        .with_ang_damping(BASE_ANGULAR_DAMPING)
        .build_node()
}

/// Makes the collider of the limb at `index`. `capsules` has every limb's, in the world.
fn make_collider(
    index: usize,
    limb: &PlannedLimb,
    capsules: &[Capsule],
    settings: &BodySettings,
) -> Node {
    let capsule = &capsules[index];
    let [begin, end] = capsule.ends.map(|end| end - capsule.centre());
    ColliderBuilder::new(BaseBuilder::new().with_name(COLLIDER_NAME))
        .with_shape(ColliderShape::Capsule(CapsuleShape {
            begin,
            end,
            radius: capsule.radius,
        }))
        // The rigid body has all the mass.
        .with_density(Some(0.0))
        .with_friction(settings.friction)
        // The level's friction is 0 unless its designer has thought to raise it.
        .with_friction_combine_rule(CoefficientCombineRule::Max)
        .with_collision_groups(settings.limb_collision_groups)
        .with_solver_groups(solver_groups(index, limb, capsules))
        .build_node()
}

/// Says which other limbs a limb pushes against. Each limb is in the solver group of its index.
///
/// Limbs that start inside each other would be thrown apart, so they ignore each other.
fn solver_groups(index: usize, limb: &PlannedLimb, capsules: &[Capsule]) -> InteractionGroups {
    // `no_collision_mask` has a bit for each limb that this one never collides with.
    let filter = (0..capsules.len())
        .filter(|&other| other != index && capsules[index].sinks_into(&capsules[other]))
        .fold(BitMask(!limb.no_collision_mask), BitMask::without);
    InteractionGroups::new(BitMask::none().with(index), filter)
}

/// Makes a joint for each limb that has a parent.
fn make_joints(
    plan: &RagdollPlan,
    pose: &[Mat4],
    capsules: &[Capsule],
) -> Result<Vec<PendingJoint>, VisitError> {
    let mut joints = Vec::new();
    for (child, limb) in plan.limbs.iter().enumerate() {
        let Some(parent) = limb.parent else {
            continue;
        };
        let centres = [capsules[parent].centre(), capsules[child].centre()];
        let joint = make_joint(limb, &plan.limbs[parent], pose, centres)?;
        joints.push(PendingJoint {
            joint,
            parent,
            child,
        });
    }
    Ok(joints)
}

/// Makes the joint between a limb and its parent, whose bodies are at the two centres given.
///
/// The joint is where the bone is now, and its limits are widened to take in the pose. So the fall
/// begins with no jolt.
fn make_joint(
    limb: &PlannedLimb,
    parent: &PlannedLimb,
    pose: &[Mat4],
    [parent_centre, limb_centre]: [Vec3; 2],
) -> Result<Joint, VisitError> {
    // In `limb.bind_axes`, Y runs along the limb, and a bend about X takes it toward Z. The joint's
    // angles are measured from `limb.mid_range_axes`, which are fixed to the parent. Both frames
    // are given in the bind pose, and are carried to `pose` along with the limb they are fixed to.
    let parent_axes = parent.bind_axes_to_world(pose, limb.mid_range_axes);
    let mut limb_axes = limb.bind_axes_to_world(pose, limb.bind_axes);
    let joint_rotation = parent_axes.inverse() * limb_axes;

    let params = match limb.joint {
        JointKind::Hinge => {
            let limb_direction = joint_rotation * Vec3::y();
            let bend = limb_direction.z.atan2(limb_direction.y);
            // The hinge sees only the bend. Any twist or lean from the animation stays as it is.
            limb_axes = parent_axes * Quat::new(Vec3::x() * bend);
            JointParams::RevoluteJoint(RevoluteJoint {
                limits_enabled: true,
                limits: limits_including(limb.half_range_radians.x, bend),
            })
        }
        JointKind::Ball => {
            JointParams::BallJoint(ball_limits(limb.half_range_radians, joint_rotation))
        }
    };

    let joint_position = math::position(&pose[limb.bone]);
    let parent_frame = Frame {
        position: joint_position - parent_centre,
        rotation: parent_axes,
    };
    let limb_frame = Frame {
        position: joint_position - limb_centre,
        rotation: limb_axes,
    };
    let base = BaseBuilder::new().with_name(JOINT_NAME).build_base();
    let mut joint = joint_frames::joint(base, parent_frame, limb_frame)?;
    joint.set_params(params);
    joint.set_contacts_enabled(false);
    Ok(joint)
}

/// The limits of a ball joint, widened to include its present `rotation`. `half_range` is how far
/// it turns each way about each axis, in radians.
fn ball_limits(half_range: Vec3, rotation: Quat) -> BallJoint {
    // The physics engine takes each part of the quaternion's vector for the sine of half an angle.
    let angles = rotation
        .imag()
        .map(|sine| 2.0 * (sine * rotation.w.signum()).clamp(-1.0, 1.0).asin());
    BallJoint {
        x_limits_enabled: true,
        x_limits_angles: limits_including(half_range.x, angles.x),
        y_limits_enabled: true,
        y_limits_angles: limits_including(half_range.y, angles.y),
        z_limits_enabled: true,
        z_limits_angles: limits_including(half_range.z, angles.z),
    }
}

/// The angles within `half_range` of zero, widened to include `angle`. All are in radians.
fn limits_including(half_range: f32, angle: f32) -> Range<f32> {
    (-half_range).min(angle)..half_range.max(angle)
}
