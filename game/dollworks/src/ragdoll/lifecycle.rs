//! Takes a character from one state to the next: alive, falling, frozen and getting up.
//!
//! It decides when the physical rig is built, pushed and removed, and feeds the pose pipeline from it.

use super::{
    corpse::Corpse,
    culling::refresh_bounds,
    get_up,
    made_for::MadeFor,
    messages::{
        RagdollChange, RagdollEvent, RagdollMessage,
        RagdollState::{self, *},
    },
    run::{Fall, Rise, Run},
    settings::{Freeze, Settings},
    shapes::Shapes,
    suspend::{self, Suspended},
};
use crate::{
    math::{self, Mat4, Vec3},
    physics::{self, Blast, PhysicalRig, Push},
    pose::{self, LocalPose, Physics, Revived},
    problem::{Problem, ProblemKind},
    rig::{Skeleton, nodes},
    turns::{self, Work},
};
use fyrox::{
    core::rand::{self, SeedableRng, rngs::StdRng},
    graph::SceneGraph,
    scene::graph::Graph,
    script::ScriptMessageSender,
};
use std::sync::Arc;

/// In seconds. The rig divides by the length of a step.
const SHORTEST_STEP: f32 = 1e-6;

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
        if !self.settings.hit_while_alive {
            suspend::ignore_group(self.graph, character, self.settings.group);
        }
        let saved_motion =
            (*self.state == Falling).then(|| physics::remove_saved_bodies(self.graph, character));
        self.run.set_skeleton(Skeleton::of_host(self.graph, character).ok());
        if *self.state != Alive {
            self.suspended.adopt(self.graph, character, self.settings.switch_off);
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
        if !self.settings.switch_off.iter().all(|&node| self.graph.is_valid_handle(node)) {
            return Err(
                self.refuse("Switch Off has an empty entry, or a node that is gone. Remove that entry.")
            );
        }
        self.settings.death_blast.check().map_err(|why| self.refuse(why))
    }

    pub fn advance(&mut self, dt: f32) -> Result<(), Problem> {
        self.follow_body()?;
        self.advance_rise(dt);
        if self.run.fall.as_ref().is_some_and(|fall| fall.rig.is_lost(self.graph)) {
            return self.fall_anew(&self.motion());
        }
        let step = physics::step_time(self.graph, dt);
        self.advance_corpse(step);
        self.advance_fall(step);
        Ok(())
    }

    /// Freezes a fall for the budget. The body goes down all the same.
    pub fn interrupt(&mut self) {
        let Some(slump) = self.run.fall.as_ref().map(|fall| fall.rig.slump(self.graph)) else { return };
        self.freeze(RagdollChange::Froze);
        self.run.corpse = slump.map(|slump| Box::new(Corpse::Slumping(slump)));
    }

    pub fn obey(&mut self, request: RagdollMessage, dt: f32) -> Result<(), Problem> {
        self.follow_body()?;
        let is_down = matches!(self.state, Falling | Frozen);
        match request {
            RagdollMessage::Kill if !is_down => {
                let blast = self.settings.death_blast;
                let point = blast.point + physics::jitter(&mut self.random()) * self.settings.variety;
                let point = math::point(&math::world_transform(self.graph, self.run.character), point);
                self.throw(Blast { point, ..blast }, dt)?;
            }
            RagdollMessage::KillWith(blast) if !is_down => self.throw(blast, dt)?,
            RagdollMessage::Blast(blast) => {
                blast.check().map_err(|why| self.refuse(why))?;
                let limbs = self.shapes().map(|own| own.capsules(self.graph));
                if limbs.iter().flatten().any(|(_, limb)| blast.velocity(limb) != Vec3::zeros()) {
                    self.throw(blast, dt)?;
                }
            }
            RagdollMessage::Shoot(shot) => {
                shot.check().map_err(|why| self.refuse(why))?;
                self.fall(dt)?.push(Push::Shot(shot));
            }
            RagdollMessage::Freeze if *self.state == Falling => self.freeze(RagdollChange::Froze),
            RagdollMessage::Wake if *self.state == Frozen => _ = self.fall(dt)?,
            RagdollMessage::GetUp if is_down => self.begin_rise()?,
            RagdollMessage::Reset if *self.state != Alive => {
                self.revive();
                self.run.revived = Some(None);
            }
            _ => {}
        }
        Ok(())
    }

    /// Reports the result of [`Self::advance`] or [`Self::obey`], prepares the physics, and sends the events.
    pub fn finish(mut self, result: Result<(), Problem>, dt: f32, sender: &ScriptMessageSender) {
        self.run.problems.check(result);
        let result = self.build_in_turn();
        self.run.problems.check(result);
        if let Some(fall) = &mut self.run.fall {
            // The game may end a pause later in this tick.
            let step = self.graph.physics.integration_parameters.dt.filter(|&step| step > 0.0).unwrap_or(dt);
            fall.rig.drive(self.graph, step.max(SHORTEST_STEP));
        }
        let character = self.run.character;
        self.run.changes.drain(..).for_each(|change| sender.send_global(RagdollEvent { character, change }));
        if let (Some(face_up), Some(skeleton)) = (self.run.revived.take(), &self.run.skeleton) {
            let nodes = math::ancestors(self.graph, skeleton.root());
            nodes.for_each(|node| sender.send_to_target(node, Revived { face_up }));
        }
    }

    /// Removes the physical rig, and ends the physics stage of the pose.
    pub fn stop_moving(&mut self) {
        self.run.fall.take().into_iter().for_each(|fall| fall.rig.remove(self.graph));
        (self.run.corpse, self.run.rise, self.run.bounds) = Default::default();
        self.set_pose(None, &[]);
    }

    /// Takes up another body, if the game has given it one. That of a corpse lies as the old one did.
    pub fn follow_body(&mut self) -> Result<(), Problem> {
        if !self.run.skeleton.as_ref().is_some_and(|own| nodes::is_replaced(self.graph, own.root())) {
            return Ok(());
        }
        let posture = self.run.posture_left_behind();
        let motion = self.motion();
        match self.state {
            Alive => {}
            GettingUp => self.revive(),
            // The old body may be parked, and come back.
            Falling | Frozen => self.restore(),
        }
        self.run.set_skeleton(Skeleton::of_host(self.graph, self.run.character).ok());
        if *self.state == Alive {
            return Ok(());
        }
        let Shapes { skeleton, plan } = self.checked_shapes().inspect_err(|_| self.revive())?;
        self.suspend(&skeleton);
        let lying =
            posture.map(|posture| posture.targets(&skeleton.rig, &plan, skeleton.world_pose(self.graph)));
        lying.into_iter().for_each(|lying| self.move_bones(lying));
        self.fall_anew(&motion)
    }

    fn motion(&self) -> Vec<(Vec3, Vec3)> {
        self.run.fall.as_ref().map(|fall| fall.rig.motion()).unwrap_or_default()
    }

    /// Goes on with new bodies, from the pose that the bones have.
    fn fall_anew(&mut self, motion: &[(Vec3, Vec3)]) -> Result<(), Problem> {
        self.stop_moving();
        self.set_state(Frozen);
        self.fall(0.0)?.push(Push::Motion(motion));
        Ok(())
    }

    /// Keeps the living pose, and switches off what would move the body.
    fn suspend(&mut self, skeleton: &Skeleton) {
        let (character, now) = (self.run.character, self.now);
        let living =
            pose::with_pipeline(self.graph, character, skeleton, |pose, graph| pose.bake(graph, now));
        self.suspended.keep_pose(skeleton, &living);
        self.suspended.switch_off(self.graph, character, self.settings.switch_off);
    }

    fn throw(&mut self, blast: Blast, dt: f32) -> Result<(), Problem> {
        blast.check().map_err(|why| self.refuse(why))?;
        let (variety, random) = (self.settings.variety, &mut self.random());
        self.fall(dt)?.push(Push::Blast { blast, variety, random });
        Ok(())
    }

    /// The rig of the fall, which begins now unless it has already. A refusal changes nothing.
    /// With a `dt` of 0, a living character's momentum is not kept.
    fn fall(&mut self, dt: f32) -> Result<&mut PhysicalRig, Problem> {
        if let Some(fall) = self.run.fall.take() {
            return Ok(&mut self.run.fall.insert(fall).rig);
        }
        let (Shapes { skeleton, plan }, is_waking) = (self.checked_shapes()?, *self.state == Frozen);
        if !is_waking {
            self.suspend(&skeleton);
        }
        let mut rig = PhysicalRig::new(plan.clone(), skeleton.world_pose(self.graph), self.settings.bodies());
        let solver = self.graph.physics.integration_parameters.get_value_mut_silent();
        solver.num_internal_pgs_iterations =
            solver.num_internal_pgs_iterations.max(self.settings.solver_passes as usize);

        if !is_waking && dt > 0.0 {
            // Global transforms are a tick old, so they give the momentum at no cost.
            let before: Vec<Mat4> =
                skeleton.nodes.iter().map(|&node| self.graph[node].global_transform()).collect();
            rig.push(Push::Momentum {
                before: &before,
                dt,
                instead: self.run.track.across_jump(self.graph, dt),
            });
        }
        if !is_waking && *self.graph.physics.gravity != Vec3::zeros() {
            rig.push(Push::Buckle(&mut self.random()));
        }
        self.run.set_skeleton(Some(skeleton));
        (self.run.plan, self.run.rise) = (Some(plan), None);
        if let Some(outside) = rig.leave_level(self.graph, !is_waking) {
            self.move_bones(outside);
        }
        rig.find_ground(self.graph, self.run.corpse.take().is_some());
        self.enter(Falling, if is_waking { RagdollChange::Woke } else { RagdollChange::Fell });
        Ok(&mut self.run.fall.insert(Box::new(Fall { rig, waited: 0 })).rig)
    }

    fn build_in_turn(&mut self) -> Result<(), Problem> {
        let Some(fall) = self.run.fall.as_mut().filter(|fall| !fall.rig.is_built()) else { return Ok(()) };
        if !turns::take(Work::BuildRagdoll, self.graph, self.now, fall.waited) {
            return Ok(());
        }
        fall.rig.build(self.graph, self.run.character).map_err(|error| {
            self.revive();
            self.refuse(format!("the engine refused a joint ({error}). Use Fyrox 1.0.1."))
        })
    }

    fn advance_fall(&mut self, dt: f32) {
        let Some(mut fall) = self.run.fall.take_if(|fall| fall.rig.is_built()) else {
            let Some(fall) = &mut self.run.fall else { return };
            fall.waited += 1;
            return fall.rig.wait(self.graph, dt).into_iter().for_each(|targets| self.move_bones(targets));
        };
        let targets = fall.rig.read(self.graph, dt);
        let is_broken = targets.is_none();
        targets.into_iter().for_each(|targets| self.move_bones(targets));
        let time = fall.rig.time_since_push();
        let is_over = is_broken
            || match self.settings.freeze {
                Freeze::AtRest => fall.rig.settle(self.graph) || time >= self.settings.time_limit,
                Freeze::AfterDelay => time >= self.settings.delay,
            };
        let is_out_of_world = fall.rig.dropped() > self.settings.max_drop;
        self.run.fall = Some(fall);
        if is_out_of_world {
            self.freeze(RagdollChange::FellOutOfWorld);
        } else if is_over {
            self.freeze(RagdollChange::Froze);
        }
    }

    fn freeze(&mut self, change: RagdollChange) {
        let ground = self.run.fall.as_ref().map(|fall| fall.rig.ground(self.graph));
        self.stop_moving();
        let lying = self.run.skeleton.as_ref().zip(ground);
        self.run.corpse = lying.map(|(skeleton, ground)| Box::new(Corpse::on(self.graph, ground, skeleton)));
        self.enter(Frozen, change);
    }

    fn advance_corpse(&mut self, dt: f32) {
        if let Run { corpse: Some(corpse), skeleton: Some(skeleton), plan: Some(plan), .. } = self.run
            && let Some(targets) = corpse.advance(self.graph, skeleton, plan, self.settings.bodies(), dt)
        {
            self.move_bones(targets);
        }
    }

    fn move_bones(&mut self, targets: Vec<Option<Mat4>>) {
        self.set_pose(Some(Physics::Limp(targets)), &[]);
        if let Some(skeleton) = &self.run.skeleton {
            self.run.bounds.follow(self.graph, skeleton);
        }
    }

    fn begin_rise(&mut self) -> Result<(), Problem> {
        let shapes = self.shapes()?;
        let (skeleton, character, now) = (&shapes.skeleton, self.run.character, self.now);
        self.stop_moving();
        let face_up = shapes.is_face_up(self.graph);
        let in_place =
            get_up::move_under_corpse(self.graph, character, &shapes, self.settings.bodies().level);
        let corpse: Arc<[_]> = pose::with_pipeline(self.graph, character, skeleton, |pose, graph| {
            pose.set_physics(Some(Physics::Limp(in_place)));
            pose.bake(graph, now).into()
        });
        self.suspended.resume(self.graph);
        self.run.set_skeleton(Some(skeleton.clone()));
        // The pose before the fall is the goal for each bone that no clip moves.
        let living = self.suspended.living_pose(skeleton);
        self.set_pose(Some(Physics::Blend { from: corpse.clone(), progress: 0.0 }), &living);
        refresh_bounds(self.graph, skeleton, true);
        self.run.rise = Some(Box::new(Rise { corpse, elapsed: 0.0 }));
        self.run.revived = Some(Some(face_up));
        self.enter(GettingUp, RagdollChange::BeganGettingUp { face_up });
        Ok(())
    }

    fn advance_rise(&mut self, dt: f32) {
        let Some(rise) = &mut self.run.rise else { return };
        rise.elapsed += dt;
        let t = rise.elapsed / self.settings.get_up_time;
        if t < 1.0 {
            let blend = Physics::Blend { from: rise.corpse.clone(), progress: t * t * (3.0 - 2.0 * t) };
            self.set_pose(Some(blend), &[]);
        } else {
            self.suspended.forget_pose();
            self.revive();
        }
    }

    fn revive(&mut self) {
        self.restore();
        self.enter(Alive, RagdollChange::Revived);
    }

    /// Gives back all that death has taken.
    fn restore(&mut self) {
        self.stop_moving();
        self.suspended.resume(self.graph);
        let living = self.run.skeleton.as_ref().map(|skeleton| self.suspended.living_pose(skeleton));
        self.set_pose(None, &living.unwrap_or_default());
        self.suspended.forget_pose();
        if let Some(skeleton) =
            self.run.skeleton.as_ref().filter(|own| self.graph.is_valid_handle(own.root()))
        {
            refresh_bounds(self.graph, skeleton, false);
            // Or a death on this same tick would take the jump back for momentum.
            self.graph.update_hierarchical_data_for_descendants(skeleton.root());
        }
    }

    /// Gives the pipeline its physics stage and a new `source` pose for some bones, and runs it.
    fn set_pose(&mut self, physics: Option<Physics>, source: &[(usize, LocalPose)]) {
        let (Some(skeleton), now) = (&self.run.skeleton, self.now) else { return };
        pose::with_pipeline(self.graph, self.run.character, skeleton, |pose, graph| {
            if !source.is_empty() {
                pose.set_source(graph, now, source);
            }
            pose.set_physics(physics);
            pose.run(graph, now);
        });
    }

    fn enter(&mut self, state: RagdollState, change: RagdollChange) {
        self.set_state(state);
        self.run.changes.push(change);
    }

    fn set_state(&mut self, state: RagdollState) {
        let limp = self.run.skeleton.as_ref().filter(|_| matches!(state, Falling | Frozen));
        (*self.state, self.run.held.root) = (state, limp.map(Skeleton::root).unwrap_or_default());
    }

    fn shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes = self.run.shapes(self.graph, self.settings.limbs, self.made_for)?;
        self.made_for.note(self.graph, &shapes.skeleton, self.settings.limbs);
        Ok(shapes)
    }

    fn checked_shapes(&mut self) -> Result<Shapes, Problem> {
        let shapes = self.shapes()?;
        self.settings.check(self.graph, shapes.skeleton.root()).map_err(|why| self.refuse(why))?;
        Ok(shapes)
    }

    fn refuse(&self, why: impl Into<String>) -> Problem {
        Problem::new(ProblemKind::BadSetting, self.graph[self.run.character].name(), why)
    }

    fn random(&mut self) -> StdRng {
        *self.draws += 1;
        let seed = self.settings.seed;
        StdRng::seed_from_u64(if seed == 0 { rand::random() } else { seed.rotate_left(32) ^ *self.draws })
    }
}
