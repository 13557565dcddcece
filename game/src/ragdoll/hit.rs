//! Questions about where a character's limbs are. They need no physics, so they work in any state.

use super::{Capsule, RagdollController, get_up};
use crate::{
    math::{self, Quat, Vec3},
    skeleton::{Skeleton, body},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LimbHit {
    /// The limb's bone.
    pub bone: Handle<Node>,
    /// For a humanoid: which part of the body that is.
    pub role: Option<crate::skeleton::Role>,
    /// In metres from the ray's origin.
    pub distance: f32,
    pub point: Vec3,
}

/// The first character that a ray meets, living or dead, and where. `except` is for the one who shoots.
pub fn cast_ray_all(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
    except: Handle<Node>,
) -> Option<(Handle<Node>, LimbHit)> {
    let nodes = graph.pair_iter().filter(|(handle, node)| *handle != except && node.is_globally_enabled());
    let hits = nodes.filter_map(|(handle, node)| {
        Some((
            handle,
            node.try_get_script::<RagdollController>()?.cast_ray(graph, origin, direction, max_distance)?,
        ))
    });
    hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
}

impl RagdollController {
    /// Where the middle of the body is in the world. A corpse leaves its character's node behind.
    pub fn centre(&self, graph: &Graph) -> Vec3 {
        let middle = |skeleton: &Skeleton| skeleton.nodes[skeleton.rig.reach().0];
        let known =
            self.run.skeleton.as_ref().filter(|own| !body::is_replaced(graph, own.root())).map(middle);
        let bone = known.or_else(|| Skeleton::of_host(graph, self.run.character).ok().as_ref().map(middle));
        math::position(&math::world_transform(graph, bone.unwrap_or(self.run.character)))
    }

    /// The first limb that a ray meets.
    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LimbHit> {
        let direction =
            math::direction(direction).filter(|_| math::is_finite(&origin) && max_distance >= 0.0)?;
        let (skeleton, plan) = self.rigged(graph).ok()?;
        let (centre, radius) = skeleton.world_reach(graph);
        let along = (centre - origin).dot(&direction).clamp(0.0, max_distance);
        if (origin + direction * along - centre).norm() > radius {
            return None;
        }
        let pose = skeleton.world_pose(graph);
        let hits = plan.world_capsules(&pose).zip(&plan.limbs);
        let hits = hits.filter_map(|(capsule, limb)| {
            Some((capsule.cast_ray(origin, direction, max_distance)?, limb.bone))
        });
        let (distance, bone) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(LimbHit {
            bone: skeleton.nodes[bone],
            role: skeleton.rig.humanoid.role(bone),
            distance,
            point: origin + direction * distance,
        })
    }

    /// Each limb's bone, and its shape in the world as the bones have it now.
    pub fn limb_shapes(&self, graph: &Graph) -> Vec<(Handle<Node>, Capsule)> {
        let Ok((skeleton, plan)) = self.rigged(graph) else {
            return Vec::new();
        };
        plan.limbs
            .iter()
            .map(|limb| skeleton.nodes[limb.bone])
            .zip(plan.world_capsules(&skeleton.world_pose(graph)))
            .collect()
    }

    /// For drawing: each joint's range as a line in the world, round the limit of its swing.
    pub fn joint_limits(&self, graph: &Graph) -> Vec<Vec<Vec3>> {
        let Ok((skeleton, plan)) = self.rigged(graph) else {
            return Vec::new();
        };
        let pose = skeleton.world_pose(graph);
        let outlines = plan.limbs.iter().filter_map(|limb| {
            let parent = &plan.limbs[limb.parent?];
            let (to_world, joint) = (pose[parent.bone] * parent.to_bone, math::position(&pose[limb.bone]));
            let rim = (0..=24).map(|step| {
                let (sin, cos) = (step as f32 / 24.0 * std::f32::consts::TAU).sin_cos();
                let swing = Quat::new(limb.half_range.component_mul(&Vec3::new(cos, 0.0, sin)));
                joint
                    + to_world
                        .transform_vector(&(limb.middle * swing * Vec3::y() * limb.capsule.length() * 0.5))
            });
            // A spoke at each quarter shows it as a cone, or as a fan.
            let with_spokes =
                rim.enumerate().flat_map(
                    |(step, point)| if step % 6 == 0 { vec![point, joint, point] } else { vec![point] },
                );
            Some(with_spokes.collect())
        });
        outlines.collect()
    }

    /// Ask before [`Self::get_up`], to choose the clip.
    pub fn is_face_up(&self, graph: &Graph) -> bool {
        self.rigged(graph)
            .is_ok_and(|(skeleton, plan)| get_up::is_face_up(&skeleton, &plan, &skeleton.world_pose(graph)))
    }
}
