//! Takes a character from one state to the next: alive, falling, frozen and getting up.
//!
//! `reacting.rs`, `falling.rs`, `lying.rs`, `packing.rs` and `get_up.rs` have what happens within each.

use super::{
    corpse::Corpse,
    made_for::MadeFor,
    messages::{
        RagdollChange, RagdollEvent, RagdollMessage,
        RagdollState::{self, *},
    },
    run::Run,
    settings::Settings,
    shapes::Shapes,
    suspend::{self, Suspended},
};
use crate::{
    math::{self, Mat4, Vec3},
    mesh::bounds::refresh_bounds,
    physics::{self, Cause, Push},
    pose::{self, LocalPose, Physics, Revived},
    problem::{Problem, ProblemKind},
    rig::{Skeleton, nodes, packed},
};
use fyrox::{
    core::rand::{self, SeedableRng, rngs::StdRng},
    graph::SceneGraph,
    scene::graph::Graph,
    script::ScriptMessageSender,
};

/// One character's state, lent for the length of one call from the engine.
pub(super) struct Lifecycle<'a> {
    pub settings: Settings<'a>,
    pub state: &'a mut RagdollState,
    pub suspended: &'a mut Suspended,
    pub made_for: &'a mut MadeFor,
    /// How many times the seed has been drawn from.
    pub draws: &'a mut u64,
    pub run: &'a mut Run,
    pub graph: &'a mut Graph,
    /// The engine's elapsed time.
    pub now: f32,
}

impl Lifecycle<'_> {
    /// Takes up the state that was saved, and checks the settings.
    pub fn start(&mut self) -> Result<(), Problem> {
        let character = self.run.character;
        // A saved or copied corpse has no bones to be found until then.
        packed::unpack_all(self.graph, character);
        if !self.settings.hit_while_alive {
            suspend::ignore_group(self.graph, character, self.settings.group);
        }
        let saved_motion =
            (*self.state == Falling).then(|| physics::remove_saved_bodies(self.graph, character));
        self.run
            .set_skeleton(Skeleton::of_host(self.graph, character).ok());
        if *self.state != Alive {
            self.suspended
                .adopt(self.graph, character, self.settings.switch_off);
        }
        match self.state {
            Falling | Frozen => {
                self.set_state(Frozen);
                self.run.corpse = Some(Box::new(Corpse::Loaded { steps: 0 }));
            }
            GettingUp => self.revive(),
            Alive => {}
        }
        self.run.plan = Some(self.checked_shapes()?.plan);
        if let Some(motion) = saved_motion {
            self.run.corpse = None;
            self.fall(0.0)?.push(Push::Motion(&motion));
        }
        if !self
            .settings
            .switch_off
            .iter()
            .all(|&node| self.graph.is_valid_handle(node))
        {
            return Err(self.refuse(
                "Switch Off has an empty entry, or a node that is gone. Remove that entry.",
            ));
        }
        self.strengths()?;
        self.settings
            .death_blast
            .check()
            .map_err(|why| self.refuse(why))
    }

    pub fn advance(&mut self, dt: f32) -> Result<(), Problem> {
        self.follow_body()?;
        self.advance_rise(dt);
        if self
            .run
            .fall
            .as_ref()
            .is_some_and(|fall| fall.rig.is_lost(self.graph))
        {
            return self.fall_anew(&self.motion());
        }
        let step = physics::step_time(self.graph, dt);
        if self.run.fall.is_none() {
            return self.advance_corpse(step);
        }
        self.advance_fall(step)
    }

    pub fn obey(&mut self, request: RagdollMessage, dt: f32) -> Result<(), Problem> {
        self.follow_body()?;
        let is_down = matches!(self.state, Falling | Frozen);
        match request {
            RagdollMessage::Kill if !is_down => self.kill(dt)?,
            RagdollMessage::KillWith(blast) if !is_down => self.throw(blast, Cause::Blast, dt)?,
            RagdollMessage::KnockDownWith(blast) if !is_down => {
                self.throw(blast, Cause::KnockDown, dt)?
            }
            RagdollMessage::Blast(blast) => {
                blast.check().map_err(|why| self.refuse(why))?;
                let limbs = self.shapes().map(|own| own.capsules(self.graph));
                if limbs
                    .iter()
                    .flatten()
                    .any(|(_, limb)| blast.velocity(limb) != Vec3::zeros())
                {
                    self.throw(blast, Cause::Blast, dt)?;
                }
            }
            RagdollMessage::Flinch(shot) if !is_down => self.flinch(shot, false)?,
            RagdollMessage::Stumble(shot) if !is_down => self.flinch(shot, *self.state == Alive)?,
            RagdollMessage::Shoot(shot)
            | RagdollMessage::Flinch(shot)
            | RagdollMessage::Stumble(shot) => {
                self.shoot(shot, Cause::Shot(shot), dt)?;
            }
            RagdollMessage::KnockDown(shot) => self.shoot(shot, Cause::KnockDown, dt)?,
            RagdollMessage::Drag { bone, to } if is_down => self.grab(bone, to)?,
            RagdollMessage::LetGo => self.run.grip = None,
            RagdollMessage::Freeze if *self.state == Falling => {
                self.run.grip = None;
                self.freeze(RagdollChange::Froze);
            }
            RagdollMessage::Wake if *self.state == Frozen => _ = self.fall(dt)?,
            RagdollMessage::GetUp if is_down => self.begin_rise()?,
            RagdollMessage::Reset if *self.state != Alive => {
                self.revive();
                self.run.revived = Some(Revived { face_up: None });
            }
            _ => {}
        }
        Ok(())
    }

    /// Reports the result of [`Self::advance`] or [`Self::obey`], prepares the physics, and sends the events.
    pub fn finish(mut self, result: Result<(), Problem>, dt: f32, sender: &ScriptMessageSender) {
        self.run.problems.check(result);
        self.prepare_step(dt, sender);
        let character = self.run.character;
        self.run
            .changes
            .drain(..)
            .for_each(|change| sender.send_global(RagdollEvent { character, change }));
        if let (Some(Revived { face_up }), Some(skeleton)) =
            (self.run.revived.take(), &self.run.skeleton)
        {
            let nodes = math::ancestors(self.graph, skeleton.root());
            nodes.for_each(|node| sender.send_to_target(node, Revived { face_up }));
        }
    }

    /// Removes the physical rig, and ends the physics stage of the pose.
    pub fn stop_moving(&mut self) {
        self.unpack();
        self.run
            .fall
            .take()
            .into_iter()
            .for_each(|fall| fall.rig.remove(self.graph));
        self.leave_pile();
        (self.run.corpse, self.run.rise, self.run.bounds) = Default::default();
        self.set_pose(None, &[]);
    }

    /// Takes up another body, if the game has given it one. That of a corpse lies as the old one did.
    pub fn follow_body(&mut self) -> Result<(), Problem> {
        if !self
            .run
            .skeleton
            .as_ref()
            .is_some_and(|own| nodes::is_replaced(self.graph, own.root()))
        {
            return Ok(());
        }
        let posture = self.run.posture_left_behind();
        let motion = self.motion();
        (self.run.reacting, self.run.grip) = (None, None);
        match self.state {
            Alive => {}
            GettingUp => self.revive(),
            // The old body may be parked, and come back.
            Falling | Frozen => self.restore(),
        }
        self.run
            .set_skeleton(Skeleton::of_host(self.graph, self.run.character).ok());
        if *self.state == Alive {
            return Ok(());
        }
        let Shapes { skeleton, plan } = self.checked_shapes().inspect_err(|_| self.revive())?;
        self.suspend(&skeleton);
        let lying = posture
            .map(|posture| posture.targets(&skeleton.rig, &plan, skeleton.world_pose(self.graph)));
        lying.into_iter().for_each(|lying| self.move_bones(lying));
        self.fall_anew(&motion)
    }

    /// Keeps the living pose, and switches off what would move the body.
    pub fn suspend(&mut self, skeleton: &Skeleton) {
        let (character, now) = (self.run.character, self.now);
        self.run.reacting = None;
        let living = pose::with_pipeline(self.graph, character, skeleton, |pose, graph| {
            pose.bake(graph, now)
        });
        self.suspended.keep_pose(skeleton, &living);
        self.suspended
            .switch_off(self.graph, character, self.settings.switch_off);
    }

    pub fn move_bones(&mut self, targets: Vec<Option<Mat4>>) {
        self.unpack();
        self.set_pose(Some(Physics::Limp(targets)), &[]);
        if let Some(skeleton) = &self.run.skeleton {
            self.run.bounds.follow(self.graph, skeleton);
        }
    }

    pub fn revive(&mut self) {
        self.restore();
        self.enter(Alive, RagdollChange::Revived);
    }

    /// Gives back all that death has taken.
    fn restore(&mut self) {
        self.stop_moving();
        self.run.grip = None;
        self.suspended.resume(self.graph);
        let living = self
            .run
            .skeleton
            .as_ref()
            .map(|skeleton| self.suspended.living_pose(skeleton));
        self.set_pose(None, &living.unwrap_or_default());
        self.suspended.forget_pose();
        if let Some(skeleton) = self
            .run
            .skeleton
            .as_ref()
            .filter(|own| self.graph.is_valid_handle(own.root()))
        {
            refresh_bounds(self.graph, skeleton, false);
            // Or a death on this same tick would take the jump back for momentum.
            self.graph
                .update_hierarchical_data_for_descendants(skeleton.root());
        }
    }

    /// Gives the pipeline its physics stage and a new `source` pose for some bones, and runs it.
    pub fn set_pose(&mut self, physics: Option<Physics>, source: &[(usize, LocalPose)]) {
        let (Some(skeleton), now) = (&self.run.skeleton, self.now) else {
            return;
        };
        pose::with_pipeline(self.graph, self.run.character, skeleton, |pose, graph| {
            if !source.is_empty() {
                pose.set_source(graph, now, source);
            }
            pose.set_physics(physics);
            pose.run(graph, now);
        });
    }

    pub fn enter(&mut self, state: RagdollState, change: RagdollChange) {
        self.set_state(state);
        self.run.changes.push(change);
    }

    pub fn set_state(&mut self, state: RagdollState) {
        let limp = self
            .run
            .skeleton
            .as_ref()
            .filter(|_| matches!(state, Falling | Frozen));
        (*self.state, self.run.held.root) = (state, limp.map(Skeleton::root).unwrap_or_default());
    }

    pub fn shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes = self
            .run
            .shapes(self.graph, self.settings.limbs, self.made_for)?;
        self.made_for
            .note(self.graph, &shapes.skeleton, self.settings.limbs);
        Ok(shapes)
    }

    pub fn checked_shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes = self.shapes()?;
        self.settings
            .check(self.graph, shapes.skeleton.root())
            .map_err(|why| self.refuse(why))?;
        Ok(shapes)
    }

    pub fn refuse(&self, why: impl Into<String>) -> Problem {
        Problem::new(
            ProblemKind::BadSetting,
            self.graph[self.run.character].name(),
            why,
        )
    }

    pub fn random(&mut self) -> StdRng {
        *self.draws += 1;
        let seed = self.settings.seed;
        StdRng::seed_from_u64(if seed == 0 {
            rand::random()
        } else {
            seed.rotate_left(32) ^ *self.draws
        })
    }
}
