//! Keeps what a falling body has in its hands out of the ground, by turning its wrists.
//!
//! A held thing gets no collider, since a long lever on a light forearm would tear the arm's
//! joints. `targets` has the world transform of each bone that a limb drives, and `None` for the
//! other bones.

use crate::{
    equipment::EquipmentManager,
    math::{self, Mat4, Quat, Vec3},
    mesh::world_vertices,
    ray::first_solid,
    skeleton::Skeleton,
};
use dollworks_core::{
    gravity::Gravity,
    ragdoll::{RagdollPlan, tuning::held_things::RECOVERY_RATE, wrist},
    rig::{Fit, Role},
};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        mesh::Mesh,
        node::{Node, NodeTrait},
    },
};
use std::sync::Arc;

/// The hands of one falling body that hold something.
pub(super) struct HeldThings {
    hands: Vec<HoldingHand>,
    /// The items that an Equipment Manager had in the hands when they were found.
    fits: Vec<Arc<Fit>>,
}

struct HoldingHand {
    /// The hand's index among the rig's bones.
    bone: usize,
    /// The nearest bone at or above the hand that a limb drives.
    arm_bone: usize,
    /// The hand's transform in the space of that bone, when the fall began.
    hand_to_arm: Mat4,
    /// The outermost points of what it holds, in the hand's space.
    outline: Vec<Vec3>,
    /// How the ground has turned the hand, about the axes of `arm_bone`.
    turn: Quat,
}

impl HeldThings {
    /// Finds the rigid items and the meshes in a humanoid's hands. `pose` has each bone's world
    /// transform.
    pub fn find(graph: &Graph, skeleton: &Skeleton, plan: &RagdollPlan, pose: &[Mat4]) -> Self {
        let rig = &skeleton.rig;
        let mut hands = Vec::new();
        for role in [Role::LeftHand, Role::RightHand] {
            let Some(bone) = rig.humanoid.bone(role) else {
                continue;
            };
            let is_driven = |&bone: &usize| plan.driving_limb_of_bone[bone].is_some();
            let Some(arm_bone) = rig.bone_and_ancestors(bone).find(is_driven) else {
                continue;
            };

            let points = held_vertices(graph, skeleton, bone, pose);
            if !points.is_empty() {
                hands.push(HoldingHand {
                    bone,
                    arm_bone,
                    hand_to_arm: math::inverse(&pose[arm_bone]) * pose[bone],
                    outline: wrist::outline(&points),
                    turn: Quat::identity(),
                });
            }
        }
        Self {
            hands,
            fits: held_fits(graph, skeleton).into(),
        }
    }

    /// Whether an item has been dropped or put in a hand since [`Self::find`].
    pub fn is_outdated(&self, graph: &Graph, skeleton: &Skeleton) -> bool {
        !held_fits(graph, skeleton)
            .iter()
            .map(Arc::as_ptr)
            .eq(self.fits.iter().map(Arc::as_ptr))
    }

    /// Gives each holding hand a target that keeps its load above the ground. `dt` is the time
    /// since the last call, in seconds.
    pub fn lift_out_of_ground(
        &mut self,
        graph: &Graph,
        targets: &mut [Option<Mat4>],
        level: InteractionGroups,
        dt: f32,
    ) {
        for hand in &mut self.hands {
            if let Some(arm_to_world) = targets[hand.arm_bone] {
                targets[hand.bone] = Some(hand.target(graph, &arm_to_world, level, dt));
            }
        }
    }
}

impl HoldingHand {
    /// Updates the turn of the wrist, and returns the hand's world transform.
    fn target(
        &mut self,
        graph: &Graph,
        arm_to_world: &Mat4,
        level: InteractionGroups,
        dt: f32,
    ) -> Mat4 {
        let unturned = arm_to_world * self.hand_to_arm;
        let wrist_position = math::position(&unturned);
        let arm_axes = math::rotation(arm_to_world);
        let eased_back = math::blend(self.turn, Quat::identity(), math::ease(RECOVERY_RATE, dt));
        let mut world_turn = arm_axes * eased_back * arm_axes.inverse();

        let from_wrist: Vec<Vec3> = self
            .outline
            .iter()
            .map(|point| world_turn * unturned.transform_vector(point))
            .collect();
        let reach = from_wrist.iter().map(Vec3::norm).fold(0.0, f32::max);
        let down = -Gravity::of(*graph.physics.gravity).up;
        if let Some(ground) = first_solid(graph, wrist_position, down, reach, level) {
            let wrist_height = (wrist_position - ground.position.coords).dot(&ground.normal);
            world_turn =
                wrist::turn_out_of_plane(&from_wrist, ground.normal, wrist_height) * world_turn;
        }

        self.turn = Quat::new_normalize(*(arm_axes.inverse() * world_turn * arm_axes));
        Isometry3::rotation_wrt_point(world_turn, wrist_position.into()).to_homogeneous() * unturned
    }
}

/// The vertices of all that the bone `hand` holds, in its space. The body must not be packed.
pub(super) fn held_vertices(
    graph: &Graph,
    skeleton: &Skeleton,
    hand: usize,
    pose: &[Mat4],
) -> Vec<Vec3> {
    let mut vertices = vertices_under(graph, skeleton.nodes[hand]);
    vertices.extend(worn_vertices(graph, skeleton, hand, pose));
    vertices
}

/// The vertices of the rigid meshes that are drawn under a hand's node, in the hand's space.
fn vertices_under(graph: &Graph, hand: Handle<Node>) -> Vec<Vec3> {
    let world_to_hand = math::inverse(&graph[hand].global_transform());
    let mut vertices = Vec::new();
    for (_, node) in graph.traverse_iter(hand).skip(1) {
        if let Some(mesh) = node.cast::<Mesh>()
            && mesh.should_be_rendered(None, BitMask::all())
        {
            for surface in mesh
                .surfaces()
                .iter()
                .filter(|surface| surface.bones().is_empty())
            {
                let in_world = world_vertices(graph, mesh, surface);
                vertices.extend(
                    in_world
                        .into_iter()
                        .map(|vertex| math::point(&world_to_hand, vertex)),
                );
            }
        }
    }
    vertices
}

/// The fit of each item that an Equipment Manager has put in the body's hands.
pub(super) fn held_fits<'a>(graph: &'a Graph, skeleton: &Skeleton) -> &'a [Arc<Fit>] {
    let manager = math::ancestors(graph, skeleton.root())
        .find_map(|node| graph[node].try_get_script::<EquipmentManager>());
    manager.map_or(&[], |manager| manager.fits_in_hands_of(skeleton))
}

/// The vertices of the items that an Equipment Manager has put in the bone `hand`, in its space.
fn worn_vertices(graph: &Graph, skeleton: &Skeleton, hand: usize, pose: &[Mat4]) -> Vec<Vec3> {
    let mut vertices = Vec::new();
    for surface in held_fits(graph, skeleton)
        .iter()
        .flat_map(|fit| fit.surfaces())
    {
        // A held item is rigid, so all of its joints are bound alike.
        let mut bindings = surface.joint_bindings.iter();
        let Some((bone, inverse_bind)) =
            bindings.find_map(|binding| Some((binding.host_bone, binding.inverse_bind?)))
        else {
            continue;
        };
        if bone == hand || skeleton.rig.is_under(bone, hand) {
            let item_to_hand = math::inverse(&pose[hand]) * pose[bone] * inverse_bind;
            let geometry = surface.geometry.read();
            vertices.extend(
                geometry
                    .vertices
                    .iter()
                    .map(|vertex| math::point(&item_to_hand, vertex.position)),
            );
        }
    }
    vertices
}
