//! The phases of a ragdoll, and the steps from one to the next.
//!
//! ```text
//! Alive > Falling <> Frozen
//!   ^        v         v
//!   +----- GettingUp --+
//! ```
//!
//! A reset leads from any phase straight to Alive. A refusal leaves the phase as it was.

use super::{
    context::{Context, Grip},
    corpse::{Corpse, CorpseStep},
    culling::MovingBounds,
    fall::{Fall, FallStart},
    messages::{RagdollChange, RagdollMessage, RagdollState, Request},
    physics::{bodies, time_scale},
    posture::Posture,
    reactions::Reactions,
    rise::Rise,
    shapes::Shapes,
    suspend,
};
use crate::{
    character::{Tick, bones},
    math::{self, Vec3},
    mesh::bounds::refresh_bounds,
    pose::{clip_player::clip_set_of, limp::Revival},
    problem::Problem,
    skeleton::{Skeleton, nodes},
};
use dollworks_core::ragdoll::{Blast, Cause, Guide, LimbMotion, Push, Shot, jitter};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};

/// What a ragdoll is doing, with all that only this phase needs.
pub(super) enum Phase {
    Alive(Reactions),
    Falling(Box<Fall>),
    Frozen(Box<Corpse>),
    GettingUp(Rise, Reactions),
}

impl Default for Phase {
    fn default() -> Self {
        Self::Alive(Reactions::default())
    }
}

impl Phase {
    /// As a game sees it, and as it is saved.
    pub fn state(&self) -> RagdollState {
        match self {
            Self::Alive(_) => RagdollState::Alive,
            Self::Falling(_) => RagdollState::Falling,
            Self::Frozen(_) => RagdollState::Frozen,
            Self::GettingUp(..) => RagdollState::GettingUp,
        }
    }

    pub fn is_down(&self) -> bool {
        matches!(self, Self::Falling(_) | Self::Frozen(_))
    }

    /// `None` for a body that is down.
    pub fn reactions(&self) -> Option<&Reactions> {
        match self {
            Self::Alive(reactions) | Self::GettingUp(_, reactions) => Some(reactions),
            Self::Falling(_) | Self::Frozen(_) => None,
        }
    }

    fn reactions_mut(&mut self) -> Option<&mut Reactions> {
        match self {
            Self::Alive(reactions) | Self::GettingUp(_, reactions) => Some(reactions),
            Self::Falling(_) | Self::Frozen(_) => None,
        }
    }
}

/// Takes one character through its phases.
pub(super) struct Lifecycle<'a, 't> {
    context: Context<'a, 't>,
    phase: &'a mut Phase,
}

/// The steps that the controller calls.
impl<'a, 't> Lifecycle<'a, 't> {
    pub fn new(context: Context<'a, 't>, phase: &'a mut Phase) -> Self {
        Self { context, phase }
    }

    /// Takes up the state that was saved, and checks the settings.
    pub fn start(&mut self, saved_state: RagdollState) -> Result<(), Problem> {
        let settings = self.context.settings;
        let character = self.context.body.character;
        let graph = &mut *self.context.tick.graph;
        // A saved or copied corpse may be packed.
        bones::open_all(graph, character);
        if !*settings.hit_while_alive {
            suspend::ignore_group(graph, character, *settings.group);
        }
        let saved_motion = (saved_state == RagdollState::Falling)
            .then(|| bodies::remove_saved_bodies(graph, character));
        self.context
            .body
            .set_skeleton(Skeleton::of_host(graph, character).ok());
        if saved_state != RagdollState::Alive {
            self.context
                .saved
                .suspended
                .adopt(graph, character, &settings.switch_off);
        }
        match saved_state {
            RagdollState::Falling | RagdollState::Frozen => {
                self.enter(Phase::Frozen(Corpse::placed()))
            }
            RagdollState::GettingUp => self.revive(),
            RagdollState::Alive => {}
        }

        self.context.body.plan = Some(self.context.checked_shapes()?.plan);
        if let Some(motion) = saved_motion {
            self.begin_fall(FallStart::Anew)?;
            self.push(Push::Motion(&motion));
        }

        if !settings
            .switch_off
            .iter()
            .all(|&node| self.context.tick.graph.is_valid_handle(node))
        {
            return Err(self.context.refuse(
                "Switch Off has an empty entry, or a node that is gone. Remove that entry.",
            ));
        }
        self.context.strengths()?;
        settings
            .death_blast
            .check()
            .map_err(|reason| self.context.refuse(reason))
    }

    /// Moves the present phase on by a tick, and prepares the next physics step.
    pub fn advance(&mut self) -> Result<(), Problem> {
        let result = self.follow_body().and_then(|()| self.advance_phase());
        self.context.problems.check(result);
        self.prepare_step()
    }

    /// Takes up a new body, carries out the request if there is one, and prepares the next physics step.
    pub fn obey(&mut self, request: Option<Request>) -> Result<(), Problem> {
        let result = self.follow_body().and_then(|()| match request {
            Some(Request::Plain(message)) => self.obey_message(message),
            Some(Request::Lie(posture)) => self.lie_in(&posture),
            Some(Request::Interrupt) => {
                self.interrupt();
                Ok(())
            }
            None => Ok(()),
        });
        self.context.problems.check(result);
        self.prepare_step()
    }

    /// Reports a wrong Death Clip long before the death.
    pub fn check_death_clip(&mut self) {
        let result = self.death_clip();
        self.context.problems.check(result);
    }

    /// Brings the bones back into the scene, if they are packed.
    pub fn open_bones(&mut self) {
        if let Phase::Frozen(corpse) = self.phase {
            corpse.disturb();
        }
        self.context.open_bones();
    }

    /// Takes the body's physics out of the scene, and ends the physics stage of its pose. One that
    /// was down stays frozen where it is, and one that was getting up is up.
    pub fn stop_moving(&mut self) {
        self.open_bones();
        let stopped = match self.phase.reactions_mut() {
            Some(reactions) => Phase::Alive(std::mem::take(reactions)),
            None => Phase::Frozen(Corpse::afloat()),
        };
        self.enter(stopped);
        self.context.body.bounds = MovingBounds::default();
        self.context.set_pose(None, &[]);
    }
}

/// Within a phase.
impl Lifecycle<'_, '_> {
    fn advance_phase(&mut self) -> Result<(), Problem> {
        let context = &mut self.context;
        let step = time_scale::step_time(context.tick.graph, context.tick.dt);
        match self.phase {
            Phase::Alive(reactions) => reactions.advance(context),
            Phase::GettingUp(rise, reactions) => {
                let result = reactions.advance(context);
                if rise.advance(context) {
                    // The pose that it has now is the living one.
                    context.saved.suspended.forget_pose();
                    self.revive();
                }
                result
            }
            // Its bodies were removed while the character was disabled.
            Phase::Falling(fall) if fall.rig().is_lost(context.tick.graph) => {
                let motion = fall.rig().motion();
                self.fall_anew(&motion)
            }
            Phase::Falling(fall) => match fall.advance(context, step) {
                Some(change) => self.come_to_rest(change),
                None => Ok(()),
            },
            Phase::Frozen(corpse) => match corpse.advance(context, step) {
                CorpseStep::Lies => Ok(()),
                CorpseStep::Falls => self.keep_falling(),
            },
        }
    }

    fn prepare_step(&mut self) -> Result<(), Problem> {
        let Phase::Falling(fall) = self.phase else {
            return Ok(());
        };
        fall.prepare_step(&mut self.context)
            .inspect_err(|_| self.revive())
    }

    fn obey_message(&mut self, message: RagdollMessage) -> Result<(), Problem> {
        let state = self.phase.state();
        let is_down = self.phase.is_down();
        match message {
            RagdollMessage::Kill if !is_down => self.kill()?,
            RagdollMessage::KillWith(blast) if !is_down => self.throw(blast, Cause::Blast)?,
            RagdollMessage::KnockDownWith(blast) if !is_down => {
                self.throw(blast, Cause::KnockDown)?
            }
            RagdollMessage::Blast(blast) => self.throw_if_reached(blast)?,
            RagdollMessage::Flinch(shot) => self.flinch(shot, false)?,
            RagdollMessage::Stumble(shot) => self.flinch(shot, state == RagdollState::Alive)?,
            RagdollMessage::Shoot(shot) => self.shoot(shot, Cause::Shot(shot))?,
            RagdollMessage::KnockDown(shot) => self.shoot(shot, Cause::KnockDown)?,
            RagdollMessage::Drag { bone, to } if is_down => self.grab(bone, to)?,
            RagdollMessage::LetGo => self.context.body.grip = None,
            RagdollMessage::Freeze if state == RagdollState::Falling => {
                self.context.body.grip = None;
                self.freeze(RagdollChange::Froze);
            }
            RagdollMessage::Wake if state == RagdollState::Frozen => self.keep_falling()?,
            RagdollMessage::GetUp if is_down => self.get_up()?,
            RagdollMessage::Reset if state != RagdollState::Alive => {
                self.revive();
                self.tell_of_revival(Revival::Reset);
            }
            _ => {}
        }
        Ok(())
    }

    /// A body that is down is pushed instead.
    fn flinch(&mut self, shot: Shot, stumbles: bool) -> Result<(), Problem> {
        match self.phase.reactions_mut() {
            Some(reactions) => reactions.flinch(&mut self.context, shot, stumbles),
            None => self.shoot(shot, Cause::Shot(shot)),
        }
    }

    /// Leaves the present phase, with whatever that has in the scene, for the next.
    fn enter(&mut self, next: Phase) {
        let body = &mut *self.context.body;
        body.held.root = match &body.skeleton {
            Some(skeleton) if next.is_down() => skeleton.root(),
            _ => Handle::NONE,
        };
        match std::mem::replace(self.phase, next) {
            Phase::Falling(fall) => fall.end(self.context.tick.graph),
            Phase::Frozen(corpse) => corpse.leave(&mut self.context),
            Phase::Alive(_) | Phase::GettingUp(..) => {}
        }
    }
}

/// Into a fall.
impl Lifecycle<'_, '_> {
    /// A Death Clip that cannot be followed is a problem, and the character falls all the same.
    fn kill(&mut self) -> Result<(), Problem> {
        let settings = self.context.settings;
        if !settings.death_clip.trim().is_empty() {
            let result = self.follow_death_clip();
            if self.context.problems.check(result).is_some() {
                return Ok(());
            }
        }
        let local_point =
            settings.death_blast.point + jitter(&mut self.context.random()) * *settings.variety;
        let to_world = math::world_transform(self.context.tick.graph, self.context.body.character);
        self.throw(
            Blast {
                point: math::point(&to_world, local_point),
                ..*settings.death_blast
            },
            Cause::Blast,
        )
    }

    fn follow_death_clip(&mut self) -> Result<(), Problem> {
        let (length, guide) = self.death_clip()?;
        let strengths = self.muscle_strengths();
        self.begin_fall(FallStart::FromLife { buckles: false })?;
        if let Phase::Falling(fall) = self.phase {
            fall.rig_mut()
                .follow(guide, length, strengths, *self.context.settings.muscle_time);
        }
        Ok(())
    }

    /// The Death Clip, with its length in seconds.
    fn death_clip(&mut self) -> Result<(f32, Guide), Problem> {
        self.open_bones();
        let context = &mut self.context;
        let host = context.checked_shapes()?.skeleton;
        if *context.settings.muscle == 0.0 {
            return Err(context
                .refuse("it has a Death Clip, but no Muscle to follow it with. Set Muscle to 1."));
        }
        let clips = clip_set_of(context.tick.graph, context.body.character, &host);
        clips
            .guide(context.tick.graph, context.settings.death_clip.trim())
            .map_err(|reason| context.refuse(format!("its Death Clip is wrong: {reason}")))
    }

    fn throw_if_reached(&mut self, blast: Blast) -> Result<(), Problem> {
        blast
            .check()
            .map_err(|reason| self.context.refuse(reason))?;
        let Ok(shapes) = self.context.shapes() else {
            return Ok(());
        };
        let limbs = shapes.capsules(self.context.tick.graph);
        if limbs
            .iter()
            .any(|(_, limb)| blast.velocity(limb) != Vec3::zeros())
        {
            self.throw(blast, Cause::Blast)?;
        }
        Ok(())
    }

    fn throw(&mut self, blast: Blast, cause: Cause) -> Result<(), Problem> {
        blast
            .check()
            .map_err(|reason| self.context.refuse(reason))?;
        let random = &mut self.context.random();
        self.fell(
            Push::Blast {
                blast,
                variety: *self.context.settings.variety,
                random,
            },
            cause,
        )
    }

    fn shoot(&mut self, shot: Shot, cause: Cause) -> Result<(), Problem> {
        shot.check().map_err(|reason| self.context.refuse(reason))?;
        self.fell(Push::Shot(shot), cause)
    }

    /// Makes the body fall, and pushes it. Only one that was up answers with its muscle.
    fn fell(&mut self, push: Push, cause: Cause) -> Result<(), Problem> {
        let has_muscle = *self.context.settings.muscle > 0.0 && !self.phase.is_down();
        self.keep_falling()?;
        self.push(push);
        if has_muscle {
            let strengths = self.muscle_strengths();
            let random = &mut self.context.random();
            if let Phase::Falling(fall) = self.phase {
                fall.rig_mut()
                    .react(cause, strengths, *self.context.settings.muscle_time, random);
            }
        }
        Ok(())
    }

    /// Each limb's strength at the start of a fall.
    fn muscle_strengths(&mut self) -> Vec<f32> {
        let muscle = *self.context.settings.muscle;
        self.context
            .strengths_or_full()
            .into_iter()
            .map(|strength| strength * muscle)
            .collect()
    }

    fn grab(&mut self, node: Handle<Node>, target: Vec3) -> Result<(), Problem> {
        if !math::is_finite(&target) {
            return Err(self
                .context
                .refuse("the point to drag it to is not a number. Check how it is worked out."));
        }
        let Shapes { skeleton, plan } = self.context.shapes()?;
        let bone = skeleton.nodes.iter().position(|&other| other == node);
        let Some(limb) = bone.and_then(|bone| plan.limb_of(&skeleton.rig, bone)) else {
            return Err(self.context.refuse("the node to drag it by is on none of its limbs. Use a bone from cast_ray or limb_shapes."));
        };
        self.keep_falling()?;
        let is_whole_limb = bone == Some(plan.limbs[limb].bone);
        self.context.body.grip = Some(Grip {
            limb,
            bone: (!is_whole_limb).then_some(node),
            target,
        });
        Ok(())
    }

    /// Begins a fall, unless the body is falling already.
    fn keep_falling(&mut self) -> Result<(), Problem> {
        match self.phase {
            Phase::Falling(_) => Ok(()),
            Phase::Frozen(_) => self.begin_fall(FallStart::FromRest),
            Phase::Alive(_) | Phase::GettingUp(..) => {
                self.begin_fall(FallStart::FromLife { buckles: true })
            }
        }
    }

    /// Goes on with new bodies, from the pose that the bones have.
    fn fall_anew(&mut self, motion: &[LimbMotion]) -> Result<(), Problem> {
        self.stop_moving();
        self.begin_fall(FallStart::Anew)?;
        self.push(Push::Motion(motion));
        Ok(())
    }

    fn begin_fall(&mut self, start: FallStart) -> Result<(), Problem> {
        self.open_bones();
        let shapes = self.context.checked_shapes()?;
        let change = if self.phase.is_down() {
            RagdollChange::Woke
        } else {
            RagdollChange::Fell
        };
        let fall = Fall::begin(&mut self.context, shapes, start);
        self.enter(Phase::Falling(fall));
        self.context.announce(change);
        Ok(())
    }

    /// Does nothing unless the body is falling.
    fn push(&mut self, push: Push) {
        if let Phase::Falling(fall) = self.phase {
            fall.rig_mut().push(push);
        }
    }
}

/// Into a corpse.
impl Lifecycle<'_, '_> {
    /// Ends a fall that has run its course.
    fn come_to_rest(&mut self, change: RagdollChange) -> Result<(), Problem> {
        self.freeze(change);
        // Another body may be lying on this one, and must not sink in for a tick.
        if change == RagdollChange::Froze
            && let Phase::Frozen(corpse) = self.phase
            && corpse.heed_falls(&mut self.context) == CorpseStep::Falls
        {
            return self.keep_falling();
        }
        Ok(())
    }

    fn freeze(&mut self, change: RagdollChange) {
        let Phase::Falling(fall) = self.phase else {
            return;
        };
        let ground = fall.rig().ground(self.context.tick.graph);
        self.stop_moving();
        if let Some(skeleton) = &self.context.body.skeleton {
            self.enter(Phase::Frozen(Corpse::on_ground(
                self.context.tick.graph,
                ground,
                skeleton,
            )));
        }
        self.context.announce(change);
    }

    /// Ends a fall for the budget. The body goes down all the same.
    fn interrupt(&mut self) {
        let Phase::Falling(fall) = self.phase else {
            return;
        };
        let collapse = fall.rig().slump(self.context.tick.graph);
        self.freeze(RagdollChange::Froze);
        self.enter(Phase::Frozen(
            collapse.map_or_else(Corpse::afloat, Corpse::collapsing),
        ));
    }

    /// Makes it a corpse in this posture. One of another build would be in the ground or above it, so it settles.
    fn lie_in(&mut self, posture: &Posture) -> Result<(), Problem> {
        let Shapes { skeleton, plan } = self.context.checked_shapes()?;
        posture
            .check(&skeleton.rig, &plan)
            .map_err(|reason| self.context.refuse(reason))?;
        if !self.phase.is_down() {
            self.context.suspend_life(&skeleton);
            self.context.announce(RagdollChange::Fell);
        }
        self.stop_moving();

        let pose = skeleton.world_pose(self.context.tick.graph);
        let has_same_build = posture.fits(&plan, &pose);
        let targets = posture.targets(&skeleton.rig, &plan, pose);
        self.context.body.set_skeleton(Some(skeleton));
        self.context.body.plan = Some(plan);
        self.context.body.grip = None;
        self.context.move_bones(targets);
        self.enter(Phase::Frozen(Corpse::placed()));
        self.context.announce(RagdollChange::Froze);
        if has_same_build {
            Ok(())
        } else {
            self.keep_falling()
        }
    }
}

/// Back to life, and into another body.
impl Lifecycle<'_, '_> {
    fn get_up(&mut self) -> Result<(), Problem> {
        self.open_bones();
        let shapes = self.context.shapes()?;
        self.stop_moving();
        self.context.body.grip = None;

        let is_face_up = shapes.is_face_up(self.context.tick.graph);
        let rise = Rise::begin(&mut self.context, &shapes);
        self.enter(Phase::GettingUp(rise, Reactions::default()));
        self.context.announce(RagdollChange::BeganGettingUp {
            face_up: is_face_up,
        });
        self.tell_of_revival(Revival::GetUp { is_face_up });
        Ok(())
    }

    fn revive(&mut self) {
        self.restore_life();
        if self.phase.is_down() {
            self.enter(Phase::default());
        }
        self.context.announce(RagdollChange::Revived);
    }

    /// Gives back all that death has taken: the living pose, and the nodes that were switched off.
    fn restore_life(&mut self) {
        self.stop_moving();
        let context = &mut self.context;
        context.body.grip = None;
        context.saved.suspended.resume(context.tick.graph);
        let living = context
            .body
            .skeleton
            .as_ref()
            .map(|skeleton| context.saved.suspended.living_pose(skeleton));
        context.set_pose(None, &living.unwrap_or_default());
        context.saved.suspended.forget_pose();

        let graph = &mut *context.tick.graph;
        if let Some(skeleton) = &context.body.skeleton
            && graph.is_valid_handle(skeleton.root())
        {
            refresh_bounds(graph, skeleton, false);
            // A death on this same tick would otherwise take the jump back for momentum.
            graph.update_hierarchical_data_for_descendants(skeleton.root());
        }
    }

    /// Has the clips and the springs of the body start again in this pass.
    fn tell_of_revival(&mut self, revival: Revival) {
        let Some(skeleton) = &self.context.body.skeleton else {
            return;
        };
        let Tick { graph, shared, .. } = self.context.tick;
        shared
            .revivals
            .extend(math::ancestors(graph, skeleton.root()).map(|node| (node, revival)));
    }

    /// Takes up another body, if the game has given it one. That of a corpse lies as the old one did.
    fn follow_body(&mut self) -> Result<(), Problem> {
        let body = &mut *self.context.body;
        if !body
            .skeleton
            .as_ref()
            .is_some_and(|old| nodes::is_replaced(self.context.tick.graph, old.root()))
        {
            return Ok(());
        }
        let posture = body.take_posture_left_behind();
        body.grip = None;
        let motion = match self.phase {
            Phase::Falling(fall) => fall.rig().motion(),
            _ => Vec::new(),
        };
        if let Some(reactions) = self.phase.reactions_mut() {
            *reactions = Reactions::default();
        }
        match self.phase.state() {
            RagdollState::Alive => {}
            RagdollState::GettingUp => self.revive(),
            // The old body may be parked, and come back.
            RagdollState::Falling | RagdollState::Frozen => self.restore_life(),
        }

        let skeleton = Skeleton::of_host(self.context.tick.graph, self.context.body.character);
        self.context.body.set_skeleton(skeleton.ok());
        if !self.phase.is_down() {
            return Ok(());
        }
        let Shapes { skeleton, plan } = self
            .context
            .checked_shapes()
            .inspect_err(|_| self.revive())?;
        self.context.suspend_life(&skeleton);
        if let Some(posture) = posture {
            let targets = posture.targets(
                &skeleton.rig,
                &plan,
                skeleton.world_pose(self.context.tick.graph),
            );
            self.context.move_bones(targets);
        }
        self.fall_anew(&motion)
    }
}
