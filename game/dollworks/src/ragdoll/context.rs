//! What every phase of a ragdoll works with: its settings, its body, and the scene.

use super::{
    controller::RagdollController,
    culling::MovingBounds,
    made_for::MadeFor,
    messages::{RagdollChange, RagdollEvent},
    posture::Posture,
    shapes::Shapes,
    suspend::Suspended,
    velocity_tracker::VelocityTracker,
};
use crate::{
    character::{Tick, bones},
    math::{Mat4, Vec3},
    pose::{limp::HeldLimp, runner, stages::PhysicsInput},
    problem::{Problem, Problems},
    skeleton::{Skeleton, nodes},
};
use dollworks_core::{
    animation::LocalPose,
    ragdoll::{Limb, RagdollPlan},
};
use fyrox::{
    core::{
        pool::Handle,
        rand::{self, SeedableRng, rngs::StdRng},
    },
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// One character, lent for the length of one step.
pub(super) struct Context<'a, 't> {
    pub tick: &'a mut Tick<'t>,
    pub settings: &'a RagdollController,
    pub body: &'a mut MortalBody,
    pub saved: &'a mut SavedState,
    pub problems: &'a mut Problems,
}

/// The part of a ragdoll's state that is saved with the scene.
pub(super) struct SavedState {
    pub suspended: Suspended,
    pub made_for: MadeFor,
    /// How many times the seed has been drawn from.
    pub draws: u64,
}

/// What a ragdoll knows of its character's body, in any phase.
#[derive(Default)]
pub(super) struct MortalBody {
    pub character: Handle<Node>,
    pub skeleton: Option<Skeleton>,
    /// That of the skeleton, as of its last fall.
    pub plan: Option<Arc<RagdollPlan>>,
    pub held: HeldLimp,
    pub tracker: VelocityTracker,
    pub bounds: MovingBounds,
    /// It outlasts a fall that a budget has interrupted.
    pub grip: Option<Grip>,
}

/// Where a body is being dragged.
#[derive(Clone, Copy)]
pub(super) struct Grip {
    pub limb: usize,
    /// A bone on the limb, such as a hand. With none it is held by its middle.
    pub bone: Option<Handle<Node>>,
    /// In the world.
    pub target: Vec3,
}

impl MortalBody {
    pub fn set_skeleton(&mut self, skeleton: Option<Skeleton>) {
        self.tracker = match &skeleton {
            Some(skeleton) => VelocityTracker::new(skeleton.middle(), skeleton.root()),
            None => VelocityTracker::new(self.character, self.character),
        };
        self.skeleton = skeleton;
    }

    /// Searches again if the known one has lost a node, or is no longer the character's.
    pub fn current_skeleton(&self, graph: &Graph) -> Result<Skeleton, Problem> {
        match &self.skeleton {
            Some(known) if known.is_whole(graph) && !nodes::is_replaced(graph, known.root()) => {
                Ok(known.clone())
            }
            _ => Skeleton::of_host(graph, self.character),
        }
    }

    /// Its skeleton, with `limbs` fitted to that and to the body's shape.
    pub fn shapes(
        &self,
        graph: &Graph,
        limbs: &[Limb],
        made_for: &MadeFor,
    ) -> Result<Shapes, Problem> {
        let skeleton = self.current_skeleton(graph)?;
        let name = graph
            .try_get_node(self.character)
            .map_or("", |node| node.name());
        let mut plan = made_for.plan(graph, &skeleton, limbs, name)?;
        if let Some(shape) = skeleton.body_shape(graph) {
            plan = plan.shaped(&skeleton.rig, shape);
        }
        Ok(Shapes { plan, skeleton })
    }

    /// How the body lay when it was replaced, if the wardrobe has said.
    pub fn take_posture_left_behind(&mut self) -> Option<Posture> {
        let left: FxHashMap<_, _> = std::mem::take(&mut self.held.left_behind)
            .into_iter()
            .collect();
        if left.is_empty() {
            return None;
        }
        let skeleton = self.skeleton.as_ref()?;
        let pose: Vec<_> = skeleton
            .nodes
            .iter()
            .map(|node| left.get(node).copied().unwrap_or_default())
            .collect();
        Some(Posture::of(&skeleton.rig, self.plan.as_ref()?, &pose))
    }
}

impl Context<'_, '_> {
    /// The body's skeleton and limbs.
    pub fn shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes =
            self.body
                .shapes(self.tick.graph, &self.settings.limbs, &self.saved.made_for)?;
        self.saved
            .made_for
            .note(self.tick.graph, &shapes.skeleton, &self.settings.limbs);
        Ok(shapes)
    }

    /// The same, for a body that is about to be moved: its settings must allow that.
    pub fn checked_shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes = self.shapes()?;
        self.check_settings(&shapes.skeleton)?;
        Ok(shapes)
    }

    pub fn check_settings(&self, skeleton: &Skeleton) -> Result<(), Problem> {
        self.settings
            .check(self.tick.graph, skeleton.root())
            .map_err(|reason| self.refuse(reason))
    }

    /// The problem of a wrong setting or argument.
    pub fn refuse(&self, reason: impl Into<String>) -> Problem {
        self.tick.bad_setting(self.body.character, reason)
    }

    /// The next generator in the series that Seed gives.
    pub fn random(&mut self) -> StdRng {
        self.saved.draws += 1;
        let seed = *self.settings.seed;
        StdRng::seed_from_u64(if seed == 0 {
            rand::random()
        } else {
            seed.rotate_left(32) ^ self.saved.draws
        })
    }

    /// Tells the game and the budgets.
    pub fn announce(&mut self, change: RagdollChange) {
        let event = RagdollEvent {
            character: self.body.character,
            change,
        };
        self.tick.sender.send_global(event);
        self.tick.shared.ragdoll_events.push(event);
    }

    /// Brings the bones back into the scene, if they are packed.
    pub fn open_bones(&mut self) {
        if let Some(skeleton) = &self.body.skeleton {
            bones::open(self.tick.graph, skeleton);
        }
    }

    /// Puts each bone that has a target there, in the world, and keeps the meshes from being culled.
    pub fn move_bones(&mut self, targets: Vec<Option<Mat4>>) {
        self.open_bones();
        self.set_pose(Some(PhysicsInput::Limp(targets)), &[]);
        if let Some(skeleton) = &self.body.skeleton {
            self.body.bounds.follow(self.tick.graph, skeleton);
        }
    }

    /// Gives the pipeline its physics stage and a new source pose for some bones, and runs it at once,
    /// so that queries and events see the result.
    pub fn set_pose(&mut self, physics: Option<PhysicsInput>, sources: &[(usize, LocalPose)]) {
        let Some(skeleton) = &self.body.skeleton else {
            return;
        };
        let now = self.tick.shared.tick;
        runner::with_pipeline(
            self.tick.graph,
            self.tick.shared,
            self.body.character,
            skeleton,
            |pipeline, graph| {
                if !sources.is_empty() {
                    pipeline.set_source(graph, now, sources);
                }
                pipeline.set_physics(physics);
                pipeline.run(graph, now);
            },
        );
    }

    /// Runs the pipeline with this physics stage, and makes the result the source pose. Returns the
    /// source pose before that.
    pub fn bake_pose(
        &mut self,
        skeleton: &Skeleton,
        physics: Option<PhysicsInput>,
    ) -> Vec<LocalPose> {
        let now = self.tick.shared.tick;
        runner::with_pipeline(
            self.tick.graph,
            self.tick.shared,
            self.body.character,
            skeleton,
            |pipeline, graph| {
                if physics.is_some() {
                    pipeline.set_physics(physics);
                }
                pipeline.bake(graph, now)
            },
        )
    }

    /// Keeps the living pose, and switches off what would move the body.
    pub fn suspend_life(&mut self, skeleton: &Skeleton) {
        let living = self.bake_pose(skeleton, None);
        self.saved.suspended.keep_pose(skeleton, &living);
        self.saved.suspended.switch_off(
            self.tick.graph,
            self.body.character,
            &self.settings.switch_off,
        );
    }

    /// Each limb's strength, from the setting Strengths. A limb that is not listed has its parent's.
    pub fn strengths(&mut self) -> Result<Vec<f32>, Problem> {
        let Shapes { skeleton, plan } = self.shapes()?;
        let mut listed = vec![None; plan.limbs.len()];
        for entry in self.settings.strengths.iter() {
            if entry.bone.trim().is_empty() {
                return Err(self.refuse(
                    "an entry of Strengths has no Bone. Fill that in, or remove the entry.",
                ));
            }
            let wrong = |reason: &str| {
                self.refuse(format!(
                    "in Strengths, \"{}\" is wrong: {reason}",
                    entry.bone
                ))
            };
            let bone = skeleton
                .rig
                .find(&entry.bone)
                .map_err(|error| wrong(&error.to_string()))?;
            let limb = plan
                .limb_of(&skeleton.rig, bone)
                .ok_or_else(|| wrong("it is on no limb. Choose a bone that is."))?;
            if !(0.0..=1.0).contains(&entry.strength) {
                return Err(wrong(&format!(
                    "its Strength is {}. Use a number from 0 to 1.",
                    entry.strength
                )));
            }
            listed[limb] = Some(entry.strength);
        }

        let mut strengths: Vec<f32> = Vec::new();
        for (limb, listed) in plan.limbs.iter().zip(listed) {
            let inherited = limb.parent.map_or(1.0, |parent| strengths[parent]);
            strengths.push(listed.unwrap_or(inherited));
        }
        Ok(strengths)
    }

    /// The same, but a wrong list is reported, and counts as empty.
    pub fn strengths_or_full(&mut self) -> Vec<f32> {
        let strengths = self.strengths();
        match self.problems.check(strengths) {
            Some(strengths) => strengths,
            None => vec![1.0; self.shapes().map_or(0, |shapes| shapes.plan.limbs.len())],
        }
    }
}
