//! What every phase of a ragdoll works with: its settings, its body, and the scene.
//!
//! The plan lists the ragdoll's limbs and joints. The pose pipeline is the one writer of the bones.
//! It starts from the source pose, which is what the engine's animation or the game has put on
//! them, and its last stage is physics. A packed body is one whose bone nodes a Crowd Budget has
//! taken out of the graph.
//!
//! A host is a character's body, without what it wears or carries.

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
    equipment::loot,
    math::{Mat4, Vec3},
    pose::{limp::HeldLimp, runner, stages::PhysicsInput},
    problem::{Problem, Problems},
    skeleton::{Skeleton, nodes},
};
use dollworks_core::{
    animation::LocalPose,
    gravity::Gravity,
    ragdoll::{Limb, Limbs, RagdollPlan},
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

/// Borrows one character's ragdoll and its scene, for one call into the lifecycle.
pub(super) struct Context<'a, 't> {
    /// The scene graph, the character system's shared state, and the time step.
    pub tick: &'a mut Tick<'t>,
    /// The controller, for its settings only. Its state is moved into the fields below.
    pub settings: &'a RagdollController,
    /// The character's skeleton and limbs.
    pub body: &'a mut MortalBody,
    /// The state that is saved with the scene.
    pub saved: &'a mut SavedState,
    /// Where to report errors that do not stop the step.
    pub problems: &'a mut Problems<Topic>,
}

/// What a ragdoll's problem is about, which decides when it counts as mended.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Topic {
    /// Something that the controller was asked to do. The next request replaces it.
    #[default]
    Request,
    /// A setting or the body. It lasts for as long as a check of those finds it.
    Settings,
}

/// The part of a ragdoll's state that is saved with the scene.
pub(super) struct SavedState {
    /// The living pose and the nodes that were switched off, to be restored on revival.
    pub suspended: Suspended,
    /// Records which model the controller's list of Limbs was made for.
    pub made_for: MadeFor,
    /// How many random generators [`Context::random`] has made.
    pub draws: u64,
    /// Whether it is down from a knock-down, and has had no deadly hit since.
    pub is_knocked_down: bool,
}

/// What a ragdoll knows of its character's body, in any phase.
#[derive(Default)]
pub(super) struct MortalBody {
    /// The node that the controller is on.
    pub character: Handle<Node>,
    /// The skeleton of the character's model, as last found.
    pub skeleton: Option<Skeleton>,
    /// The limbs and joints fitted to the skeleton, as of the script's start or the last fall.
    pub plan: Option<Arc<RagdollPlan>>,
    /// Tells other features which model is limp. They read it as a component of the script.
    pub held: HeldLimp,
    /// Measures the living character's velocity.
    pub velocity_tracker: VelocityTracker,
    /// Keeps the meshes' culling bounds around the bones as they move.
    pub bounds: MovingBounds,
    /// The drag in progress. It is kept here, so that it outlasts a fall that a budget interrupts.
    pub grip: Option<Grip>,
}

/// Where a dragged body is held, and where it is pulled to.
#[derive(Clone, Copy)]
pub(super) struct Grip {
    /// The index in the plan of the limb that is held.
    pub limb: usize,
    /// The bone on the limb that is held, such as a hand. With `None`, the limb's centre is held.
    pub bone: Option<Handle<Node>>,
    /// The point to pull toward, in the world.
    pub target: Vec3,
}

impl MortalBody {
    /// Stores the skeleton, and restarts the velocity tracker on it.
    pub fn set_skeleton(&mut self, skeleton: Option<Skeleton>) {
        // The centre node is the bone in the middle of the body: on a humanoid, the hips.
        self.velocity_tracker = match &skeleton {
            Some(skeleton) => VelocityTracker::new(skeleton.centre_node(), skeleton.root()),
            None => VelocityTracker::new(self.character, self.character),
        };
        self.skeleton = skeleton;
    }

    /// The character's skeleton. It is searched for again if the stored one has lost a node, or its
    /// model has been replaced.
    pub fn current_skeleton(&self, graph: &Graph) -> Result<Skeleton, Problem> {
        match self.known_skeleton(graph) {
            Some(known) => Ok(known.clone()),
            None => Skeleton::of_host(graph, self.character),
        }
    }

    /// The stored skeleton, unless it has lost a node or its model has been replaced.
    fn known_skeleton(&self, graph: &Graph) -> Option<&Skeleton> {
        self.skeleton
            .as_ref()
            .filter(|known| known.is_intact_or_packed(graph) && !self.has_replaced_model(graph))
    }

    /// Whether the game has replaced the model of the stored skeleton.
    pub fn has_replaced_model(&self, graph: &Graph) -> bool {
        self.skeleton
            .as_ref()
            .is_some_and(|old| nodes::is_replaced(graph, old.root()))
    }

    /// The character's skeleton, and the plan of `limbs` fitted to that and to the body's shape.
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
            plan = plan.for_body_shape(&skeleton.rig, shape);
        }
        Ok(Shapes { plan, skeleton })
    }

    /// Takes the posture in which the old model lay when it was replaced. `None` unless the
    /// equipment code has recorded one.
    ///
    /// A posture is the place of the hips and the rotation of each limb, in a form that any similar
    /// skeleton can take.
    pub fn take_posture_left_behind(&mut self) -> Option<Posture> {
        // The last world transform of each of the old model's nodes.
        let last_transforms: FxHashMap<_, _> =
            std::mem::take(&mut self.held.replaced_bone_transforms)
                .into_iter()
                .collect();
        if last_transforms.is_empty() {
            return None;
        }
        let skeleton = self.skeleton.as_ref()?;
        let pose: Vec<_> = skeleton
            .nodes
            .iter()
            .map(|node| last_transforms.get(node).copied().unwrap_or_default())
            .collect();
        Some(Posture::of(&skeleton.rig, self.plan.as_ref()?, &pose))
    }
}

impl Context<'_, '_> {
    /// The body's skeleton and limbs.
    pub fn shapes(&mut self) -> Result<Shapes, Problem> {
        if self.body.known_skeleton(self.tick.graph).is_none()
            && !self.body.has_replaced_model(self.tick.graph)
        {
            self.find_skeleton();
        }
        let shapes =
            self.body
                .shapes(self.tick.graph, &self.settings.limbs, &self.saved.made_for)?;
        // If Limbs has changed, record that it was made for this skeleton's model.
        self.saved
            .made_for
            .note(self.tick.graph, &shapes.skeleton, &self.settings.limbs);
        Ok(shapes)
    }

    /// Searches for the character's skeleton, and stores it, or `None` if it has none.
    pub fn find_skeleton(&mut self) {
        let Tick { graph, shared, .. } = self.tick;
        let skeleton = shared.skeletons.find(graph, self.body.character);
        self.body.set_skeleton(skeleton.ok());
    }

    /// Limbs that are still in the scene's gravity. `pose` has each bone's world transform.
    pub fn limbs_at_rest(&self, plan: &Arc<RagdollPlan>, pose: Vec<Mat4>) -> Limbs {
        Limbs {
            gravity: self.gravity(),
            ..Limbs::at_rest(plan.clone(), pose)
        }
    }

    /// The scene's gravity.
    pub fn gravity(&self) -> Gravity {
        Gravity::of(*self.tick.graph.physics.gravity)
    }

    /// As [`Self::shapes`], but it also checks that the settings allow a fall.
    pub fn checked_shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes = self.shapes()?;
        self.check_settings(&shapes.skeleton)?;
        Ok(shapes)
    }

    /// Checks that the settings and the model's transform allow a fall.
    pub fn check_settings(&self, skeleton: &Skeleton) -> Result<(), Problem> {
        self.settings
            .check(self.tick.graph, skeleton.root())
            .map_err(|reason| self.bad_setting(reason))
    }

    /// Makes the problem that describes a wrong setting or argument. It does not report it.
    pub fn bad_setting(&self, reason: impl Into<String>) -> Problem {
        self.tick.bad_setting(self.body.character, reason)
    }

    /// The next generator in the series that Seed gives. With a Seed of 0, it is seeded at random.
    pub fn random(&mut self) -> StdRng {
        self.saved.draws += 1;
        let seed = *self.settings.seed;
        let generator_seed: u64 = if seed == 0 {
            rand::random()
        } else {
            // Swap the seed's halves, so that small seeds and small counts use different bits.
            seed.rotate_left(u64::BITS / 2) ^ self.saved.draws
        };
        StdRng::seed_from_u64(generator_seed)
    }

    /// Sends a [`RagdollEvent`] to the game, and tells the budgets and the body's equipment.
    pub fn announce(&mut self, change: RagdollChange) {
        let event = RagdollEvent {
            character: self.body.character,
            change,
        };
        self.tick.announce(event);
        self.tick.shared.ragdoll_events.push(event);

        if let Some(skeleton) = &self.body.skeleton {
            match change {
                RagdollChange::Fell => loot::note_fall(self.tick, skeleton),
                RagdollChange::Revived => loot::note_revival(self.tick.graph, skeleton),
                _ => {}
            }
        }
    }

    /// Brings the bone nodes back, if a Crowd Budget has packed them out of the graph.
    pub fn unpack_bones(&mut self) {
        if let Some(skeleton) = &self.body.skeleton {
            bones::open(self.tick.graph, skeleton);
        }
    }

    /// Moves bones to world transforms, and updates the meshes' culling bounds. `targets` has an
    /// entry for each bone. One with `None` goes along with its parent.
    pub fn move_bones(&mut self, targets: Vec<Option<Mat4>>) {
        self.unpack_bones();
        let new_sources = &[];
        self.set_pose(Some(PhysicsInput::Limp(targets)), new_sources);
        if let Some(skeleton) = &self.body.skeleton {
            self.body.bounds.refresh_if_moved(self.tick.graph, skeleton);
        }
    }

    /// Sets the pose pipeline's physics stage, and runs the pipeline at once, so that queries and
    /// events see the result. `sources` lists bones, by index, whose source pose is replaced first.
    pub fn set_pose(&mut self, physics: Option<PhysicsInput>, sources: &[(usize, LocalPose)]) {
        let Some(skeleton) = &self.body.skeleton else {
            return;
        };
        let now = self.tick.shared.tick_number;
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

    /// Runs the pipeline, and makes the result the source pose. Returns the source pose before
    /// that. With `None` for `physics`, the physics stage keeps the input that it has.
    pub fn bake_pose(
        &mut self,
        skeleton: &Skeleton,
        physics: Option<PhysicsInput>,
    ) -> Vec<LocalPose> {
        let now = self.tick.shared.tick_number;
        runner::with_pipeline(
            self.tick.graph,
            self.tick.shared,
            self.body.character,
            skeleton,
            |pipeline, graph| {
                if physics.is_some() {
                    pipeline.set_physics(physics);
                }
                pipeline.bake_into_source_pose(graph, now)
            },
        )
    }

    /// Keeps the living pose, and switches off what would move the body.
    pub fn suspend_life(&mut self, skeleton: &Skeleton) {
        let new_physics = None;
        let living = self.bake_pose(skeleton, new_physics);
        self.saved.suspended.keep_pose(skeleton, &living);
        self.saved.suspended.switch_off(
            self.tick.graph,
            self.body.character,
            &self.settings.switch_off,
        );
    }

    /// Each limb's strength, from the setting Strengths. A limb that is not listed has its
    /// parent's.
    pub fn strengths(&mut self) -> Result<Vec<f32>, Problem> {
        let Shapes { skeleton, plan } = self.shapes()?;
        let mut listed = vec![None; plan.limbs.len()];
        for entry in self.settings.strengths.iter() {
            if entry.bone.trim().is_empty() {
                return Err(self.bad_setting(
                    "an entry of Strengths has no Bone. Fill that in, or remove the entry.",
                ));
            }
            let wrong = |reason: &str| {
                self.bad_setting(format!(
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

        // Parents come before their children, so a parent's strength is already known.
        let mut strengths: Vec<f32> = Vec::new();
        for (limb, listed) in plan.limbs.iter().zip(listed) {
            let inherited = limb.parent.map_or(1.0, |parent| strengths[parent]);
            strengths.push(listed.unwrap_or(inherited));
        }
        Ok(strengths)
    }

    /// As [`Self::strengths`], but a wrong list is reported, and every limb has full strength.
    pub fn strengths_or_full(&mut self) -> Vec<f32> {
        let strengths = self.strengths();
        match self.problems.check(strengths) {
            Some(strengths) => strengths,
            None => vec![1.0; self.shapes().map_or(0, |shapes| shapes.plan.limbs.len())],
        }
    }
}
