//! What a controller works out while the game runs. None of it is saved.

use super::{
    corpse::Corpse,
    culling::MovingBounds,
    made_for::MadeFor,
    messages::{RagdollChange, RagdollMessage},
    settings::LimbStrength,
    shapes::Shapes,
};
use crate::{
    math::Vec3,
    physics::{
        Capsule, Limb, Obstacle, PhysicalRig, Posture, RagdollPlan, Reaction, Track,
        notices::{self, News},
    },
    pose::{Feeder, HeldLimp, LocalPose, Revived},
    problem::{Problem, Problems},
    rig::{Skeleton, nodes},
    tailor::BodyShape,
};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::sync::{Arc, atomic::AtomicBool};

#[derive(Default)]
pub(super) struct Run {
    pub character: Handle<Node>,
    pub requests: Vec<Request>,
    pub problems: Problems,
    pub is_clip_checked: bool,
    pub held: HeldLimp,
    pub track: Track,
    pub skeleton: Option<Skeleton>,
    /// That of the skeleton, since its last fall.
    pub plan: Option<Arc<RagdollPlan>>,
    // Boxed, since most characters are doing none of these.
    pub reacting: Option<Box<Reacting>>,
    pub fall: Option<Box<Fall>>,
    pub corpse: Option<Box<Corpse>>,
    pub lying: Option<Box<Lying>>,
    pub rise: Option<Box<Rise>>,
    /// The seconds for which a corpse has not moved or been needed.
    pub lain: f32,
    /// While a packed corpse lies undisturbed: its model's root, and a bone.
    pub packed: Option<[Handle<Node>; 2]>,
    /// Whether the game has been given handles to its bones, so that a packed body must bring those back.
    pub is_asked: AtomicBool,
    pub grip: Option<Grip>,
    pub bounds: MovingBounds,
    /// The message that is still to be sent.
    pub revived: Option<Revived>,
    pub changes: Vec<RagdollChange>,
}

pub(super) enum Request {
    Plain(RagdollMessage),
    Lie(Posture),
}

pub(super) struct Reacting {
    pub skeleton: Skeleton,
    /// The pose pipeline shares it until the end of the tick.
    pub reaction: Arc<Reaction>,
    pub feeder: Feeder,
    /// The setting, and what that gives each limb.
    pub listed: Vec<LimbStrength>,
    pub strengths: Vec<f32>,
}

pub(super) struct Fall {
    pub rig: PhysicalRig,
    /// The ticks for which it has waited for its turn to be built.
    pub waited: u32,
    /// The physics steps since then.
    pub steps: u8,
}

/// Where a frozen corpse is. It is known even once the corpse's nodes have gone.
pub(super) struct Lying {
    pub middle: Vec3,
    pub limbs: Vec<Capsule>,
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Copy)]
pub(super) struct Grip {
    pub limb: usize,
    /// A bone on the limb, such as a hand. With none it is held by its middle.
    pub bone: Option<Handle<Node>>,
    pub to: Vec3,
}

pub(super) struct Rise {
    pub corpse: Arc<[LocalPose]>,
    /// In seconds.
    pub elapsed: f32,
}

impl Run {
    pub fn set_skeleton(&mut self, skeleton: Option<Skeleton>) {
        self.track = Track::new(
            skeleton
                .as_ref()
                .map_or([self.character; 2], |own| [own.middle(), own.root()]),
        );
        self.skeleton = skeleton;
    }

    pub fn ask(&mut self, message: RagdollMessage) {
        self.requests.push(Request::Plain(message));
    }

    /// So that those which lie on this corpse come down.
    pub fn tell_of_leaving(&self, graph: &Graph, now: f32) {
        if let Some(lying) = &self.lying {
            notices::post(
                graph,
                now,
                self.character,
                News::HasLeft,
                lying.limbs.clone(),
                0.0,
            );
        }
    }

    /// How the body lay when it was replaced, if the wardrobe has said.
    pub fn posture_left_behind(&mut self) -> Option<Posture> {
        let left: FxHashMap<_, _> = std::mem::take(&mut self.held.left_behind)
            .into_iter()
            .collect();
        let (skeleton, plan) = self
            .skeleton
            .as_ref()
            .zip(self.plan.as_ref())
            .filter(|_| !left.is_empty())?;
        let pose: Vec<_> = skeleton
            .nodes
            .iter()
            .map(|node| left.get(node).copied().unwrap_or_default())
            .collect();
        Some(Posture::of(&skeleton.rig, plan, &pose))
    }

    /// Searches again if the known one has lost a node, or is no longer the character's.
    pub fn skeleton(&self, graph: &Graph) -> Result<Skeleton, Problem> {
        let is_current =
            |own: &&Skeleton| own.is_whole(graph) && !nodes::is_replaced(graph, own.root());
        self.skeleton
            .as_ref()
            .filter(is_current)
            .cloned()
            .map_or_else(|| Skeleton::of_host(graph, self.character), Ok)
    }

    pub fn shapes(
        &self,
        graph: &Graph,
        limbs: &[Limb],
        made_for: &MadeFor,
    ) -> Result<Shapes, Problem> {
        let skeleton = self.skeleton(graph)?;
        let name = graph
            .try_get_node(self.character)
            .map_or("", |node| node.name());
        let mut plan = made_for.plan(graph, &skeleton, limbs, name)?;
        if let Some(shape) = BodyShape::above(graph, skeleton.root()) {
            plan = plan.shaped(&skeleton.rig, shape);
        }
        Ok(Shapes { plan, skeleton })
    }
}
