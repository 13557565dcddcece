//! Decides when the physical rig is built, pushed and removed, and feeds the pose pipeline from it.

use super::{
    corpse::Corpse,
    lifecycle::Lifecycle,
    messages::{LimbImpact, RagdollChange, RagdollState::*},
    run::Fall,
    settings::Freeze,
    shapes::Shapes,
};
use crate::{
    math::{self, Mat4, Vec3},
    physics::{self, Blast, Cause, Guide, PhysicalRig, Push, Shot},
    pose,
    problem::Problem,
    skeleton::{ClipPlayer, repertoire_of},
    turns::{self, Work},
};
use fyrox::script::ScriptMessageSender;

/// In seconds. The rig divides by the length of a step.
const SHORTEST_STEP: f32 = 1e-6;

impl Lifecycle<'_> {
    /// A Death Clip that cannot be followed is a problem, and the character falls all the same.
    pub fn kill(&mut self, dt: f32) -> Result<(), Problem> {
        if !self.settings.death_clip.is_empty() {
            let result = self.follow_death_clip(dt);
            if self.run.problems.check(result).is_some() {
                return Ok(());
            }
        }
        let blast = self.settings.death_blast;
        let point = blast.point + physics::jitter(&mut self.random()) * self.settings.variety;
        let point = math::point(
            &math::world_transform(self.graph, self.run.character),
            point,
        );
        self.throw(Blast { point, ..blast }, Cause::Blast, dt)
    }

    fn follow_death_clip(&mut self, dt: f32) -> Result<(), Problem> {
        let (length, guide) = self.death_clip()?;
        let (strengths, time) = (self.muscles(), self.settings.muscle_time);
        self.begin_fall(dt, false)?
            .follow(guide, length, strengths, time);
        Ok(())
    }

    /// Reports a wrong Death Clip long before the death, once the files that may have it are loaded.
    pub fn check_death_clip(&mut self) {
        let clips = self.graph[self.run.character].try_get_script::<ClipPlayer>();
        self.run.is_clip_checked = !clips.is_some_and(ClipPlayer::is_loading);
        if self.run.is_clip_checked {
            let result = self.death_clip();
            self.run.problems.check(result);
        }
    }

    /// With its length in seconds.
    fn death_clip(&mut self) -> Result<(f32, Guide), Problem> {
        self.unpack();
        let host = self.checked_shapes()?.skeleton;
        if self.settings.muscle == 0.0 {
            return Err(self
                .refuse("it has a Death Clip, but no Muscle to follow it with. Set Muscle to 1."));
        }
        let repertoire = repertoire_of(self.graph, self.run.character, &host);
        let (length, guide) = pose::guide(self.graph, &repertoire, self.settings.death_clip)
            .map_err(|why| self.refuse(format!("its Death Clip is wrong: {why}")))?;
        Ok((length, Box::new(guide)))
    }

    pub fn throw(&mut self, blast: Blast, cause: Cause, dt: f32) -> Result<(), Problem> {
        blast.check().map_err(|why| self.refuse(why))?;
        let (variety, random) = (self.settings.variety, &mut self.random());
        self.fell(
            Push::Blast {
                blast,
                variety,
                random,
            },
            cause,
            dt,
        )
    }

    pub fn shoot(&mut self, shot: Shot, cause: Cause, dt: f32) -> Result<(), Problem> {
        shot.check().map_err(|why| self.refuse(why))?;
        self.fell(Push::Shot(shot), cause, dt)
    }

    /// Only a body that was up has any muscle.
    fn fell(&mut self, push: Push, cause: Cause, dt: f32) -> Result<(), Problem> {
        let has_muscle = self.settings.muscle > 0.0 && matches!(self.state, Alive | GettingUp);
        self.fall(dt)?.push(push);
        if has_muscle {
            let (strengths, time, random) = (
                self.muscles(),
                self.settings.muscle_time,
                &mut self.random(),
            );
            self.fall(dt)?.react(cause, strengths, time, random);
        }
        Ok(())
    }

    /// Each limb's strength at the start of a fall.
    fn muscles(&mut self) -> Vec<f32> {
        let strengths = self.strengths_or_full();
        strengths
            .into_iter()
            .map(|strength| strength * self.settings.muscle)
            .collect()
    }

    /// Freezes a fall for the budget. The body goes down all the same.
    pub fn interrupt(&mut self) {
        let Some(slump) = self
            .run
            .fall
            .as_ref()
            .map(|fall| fall.rig.slump(self.graph))
        else {
            return;
        };
        self.freeze(RagdollChange::Froze);
        self.run.corpse = slump.map(|slump| Box::new(Corpse::Slumping(slump)));
    }

    pub fn motion(&self) -> Vec<(Vec3, Vec3)> {
        self.run
            .fall
            .as_ref()
            .map(|fall| fall.rig.motion())
            .unwrap_or_default()
    }

    /// Goes on with new bodies, from the pose that the bones have.
    pub fn fall_anew(&mut self, motion: &[(Vec3, Vec3)]) -> Result<(), Problem> {
        self.stop_moving();
        self.set_state(Frozen);
        self.fall(0.0)?.push(Push::Motion(motion));
        Ok(())
    }

    /// The rig of the fall, which begins now unless it has already. A refusal changes nothing.
    /// With a `dt` of 0, a living character's momentum is not kept.
    pub fn fall(&mut self, dt: f32) -> Result<&mut PhysicalRig, Problem> {
        match self.run.fall.take() {
            Some(fall) => Ok(&mut self.run.fall.insert(fall).rig),
            None => self.begin_fall(dt, true),
        }
    }

    fn begin_fall(&mut self, dt: f32, buckles: bool) -> Result<&mut PhysicalRig, Problem> {
        self.unpack();
        let (Shapes { skeleton, plan }, is_waking) =
            (self.checked_shapes()?, *self.state == Frozen);
        let was_behind = pose::was_behind(self.graph, &skeleton, self.now - 1.5 * dt);
        if !is_waking {
            self.suspend(&skeleton);
        }
        let mut rig = PhysicalRig::new(
            plan.clone(),
            skeleton.world_pose(self.graph),
            self.settings.bodies(),
        );
        let solver = self
            .graph
            .physics
            .integration_parameters
            .get_value_mut_silent();
        solver.num_internal_pgs_iterations = solver
            .num_internal_pgs_iterations
            .max(self.settings.solver_passes as usize);

        if !is_waking && dt > 0.0 {
            // Global transforms are a tick old, so they give the momentum at no cost.
            let before: Vec<Mat4> = skeleton
                .nodes
                .iter()
                .map(|&node| self.graph[node].global_transform())
                .collect();
            rig.push(Push::Momentum {
                before: &before,
                dt,
                instead: if was_behind {
                    Some(self.run.track.travel())
                } else {
                    self.run.track.across_jump(self.graph, dt)
                },
            });
        }
        if buckles && !is_waking && *self.graph.physics.gravity != Vec3::zeros() {
            rig.push(Push::Buckle(&mut self.random()));
        }
        self.leave_pile();
        self.run.set_skeleton(Some(skeleton));
        (self.run.plan, self.run.rise) = (Some(plan), None);
        if let Some(outside) = rig.leave_level(self.graph, !is_waking) {
            self.move_bones(outside);
        }
        rig.find_ground(self.graph, self.run.corpse.take().is_some());
        self.enter(
            Falling,
            if is_waking {
                RagdollChange::Woke
            } else {
                RagdollChange::Fell
            },
        );
        Ok(&mut self
            .run
            .fall
            .insert(Box::new(Fall {
                rig,
                waited: 0,
                steps: 0,
            }))
            .rig)
    }

    /// Gets the rig ready for the physics step, and announces what the last one did.
    pub fn prepare_step(&mut self, dt: f32, sender: &ScriptMessageSender) {
        let result = self.build_in_turn();
        self.run.problems.check(result);
        let (Some(fall), Some(skeleton), Some(plan)) =
            (&mut self.run.fall, &self.run.skeleton, &self.run.plan)
        else {
            return;
        };
        // The game may end a pause later in this tick.
        let step = self
            .graph
            .physics
            .integration_parameters
            .dt
            .filter(|&step| step > 0.0)
            .unwrap_or(dt);
        fall.rig.drive(self.graph, step.max(SHORTEST_STEP));
        for physics::Impact {
            limb,
            point,
            normal,
            speed,
            collider,
        } in fall.rig.take_impacts()
        {
            let (character, bone) = (self.run.character, plan.limbs[limb].bone);
            let (bone, role) = (skeleton.nodes[bone], skeleton.rig.humanoid.role(bone));
            sender.send_global(LimbImpact {
                character,
                bone,
                role,
                point,
                normal,
                speed,
                collider,
            });
        }
        self.tell_of_fall();
    }

    fn build_in_turn(&mut self) -> Result<(), Problem> {
        let Some(fall) = self.run.fall.as_mut().filter(|fall| !fall.rig.is_built()) else {
            return Ok(());
        };
        if !turns::take(Work::BuildRagdoll, self.graph, self.now, fall.waited) {
            return Ok(());
        }
        fall.rig
            .build(self.graph, self.run.character)
            .map_err(|error| {
                self.revive();
                self.refuse(format!(
                    "the engine refused a joint ({error}). Use Fyrox 1.0.1."
                ))
            })
    }

    pub fn advance_fall(&mut self, dt: f32) -> Result<(), Problem> {
        let Some(mut fall) = self.run.fall.take_if(|fall| fall.rig.is_built()) else {
            let Some(fall) = &mut self.run.fall else {
                return Ok(());
            };
            fall.waited += 1;
            fall.rig
                .wait(self.graph, dt)
                .into_iter()
                .for_each(|targets| self.move_bones(targets));
            return Ok(());
        };
        let targets = fall.rig.read(self.graph, dt);
        let is_broken = targets.is_none();
        targets
            .into_iter()
            .for_each(|targets| self.move_bones(targets));
        if dt > 0.0 {
            fall.steps = fall.steps.saturating_add(1);
            self.pull(&mut fall.rig, dt);
        }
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
            // Another body may be lying on this one.
            self.heed_notices()?;
        }
        Ok(())
    }

    pub fn freeze(&mut self, change: RagdollChange) {
        let ground = self
            .run
            .fall
            .as_ref()
            .map(|fall| fall.rig.ground(self.graph));
        self.stop_moving();
        let lying = self.run.skeleton.as_ref().zip(ground);
        self.run.corpse =
            lying.map(|(skeleton, ground)| Box::new(Corpse::on(self.graph, ground, skeleton)));
        self.enter(Frozen, change);
    }
}
