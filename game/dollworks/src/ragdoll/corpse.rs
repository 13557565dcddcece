//! What moves a frozen corpse, which has no bodies.

use super::ride::Ride;
use crate::{
    math::Mat4,
    physics::{BodySettings, PhysicalRig, RagdollPlan, Slump},
    rig::Skeleton,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// A loaded scene's colliders are all in the physics after this many steps.
const STEPS_TO_LOAD: u8 = 2;

pub(super) enum Corpse {
    Slumping(Slump),
    /// It has yet to find its ground.
    Loaded {
        steps: u8,
    },
    Riding(Ride),
    /// It has no ground.
    Afloat,
}

impl Corpse {
    pub fn on(graph: &Graph, ground: Handle<Node>, skeleton: &Skeleton) -> Self {
        Ride::new(graph, ground, skeleton).map_or(Self::Afloat, Self::Riding)
    }

    pub fn is_unmoved(&self, graph: &Graph) -> bool {
        match self {
            Self::Riding(ride) => ride.is_unmoved(graph),
            own => matches!(own, Self::Afloat),
        }
    }

    /// If it has moved in a physics step of `dt` seconds: a target in the world for each bone that a limb drives.
    pub fn advance(
        &mut self,
        graph: &Graph,
        skeleton: &Skeleton,
        plan: &Arc<RagdollPlan>,
        settings: BodySettings,
        dt: f32,
    ) -> Option<Vec<Option<Mat4>>> {
        let ground = |pose| PhysicalRig::new(plan.clone(), pose, settings).ground(graph);
        match self {
            Self::Riding(ride) => return ride.follow(graph, skeleton, plan),
            Self::Slumping(slump) => {
                let targets = slump.advance(graph, dt);
                if slump.is_over() {
                    let pose = targets
                        .iter()
                        .map(|target| target.unwrap_or_else(Mat4::identity));
                    *self = Self::on(graph, ground(pose.collect()), skeleton);
                }
                return Some(targets);
            }
            Self::Loaded { steps } => {
                *steps += u8::from(dt > 0.0);
                let ground = ground(skeleton.world_pose(graph));
                if ground.is_some() || *steps > STEPS_TO_LOAD {
                    *self = Self::on(graph, ground, skeleton);
                }
            }
            Self::Afloat => {}
        }
        None
    }
}
