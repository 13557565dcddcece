//! The phases of a ragdoll, and the steps from one to the next.
//!
//! ```text
//! Alive     --> Falling    killed, shot, blasted or knocked down
//!           --> Frozen     laid in a posture
//! Falling   --> Frozen     at rest, out of the world, stopped, or laid in a posture
//!           --> GettingUp  told to get up
//!           --> Alive      reset, or the fall cannot go on
//! Frozen    --> Falling    woken, pushed, dragged, left to settle or with no bed, or given a new model
//!           --> GettingUp  told to get up
//!           --> Alive      reset, or given a new model that cannot fall
//! GettingUp --> Alive      finished, reset, stopped, loaded, or given a new model
//!           --> Falling    killed, shot, blasted or knocked down
//!           --> Frozen     laid in a posture
//! ```
//!
//! A refusal leaves the phase as it was.
//!
//! A body is down while it is falling or frozen. A packed body is one whose bone nodes a Crowd
//! Budget has taken out of the graph. To open its bones is to bring them back. The plan lists the
//! ragdoll's limbs and joints. Capitalised names, such as Death Clip and Muscle, are the
//! controller's settings in the Inspector.
//!
//! A host is a character's body, without what it wears or carries.

use super::{
    bed::Bed,
    context::{Context, Grip, Topic},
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
    crowd::lod::BoneNeed,
    locomotion::Locomotion,
    math::{self, Vec3},
    mesh::bounds::refresh_bounds,
    pose::{clip_player::clip_set_of, limp::Revival, missed_steps::Feet},
    problem::Problem,
};
use dollworks_core::ragdoll::{Blast, Cause, Guide, LimbMotion, Push, Shot, jitter};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};

/// What a ragdoll is doing, with all that only this phase needs.
pub(super) enum Phase {
    /// The character is animated, and may flinch or stumble.
    Alive(Reactions),
    /// Physics moves the bones.
    Falling(Box<Fall>),
    /// The body keeps its pose, with no physics.
    Frozen(Box<Corpse>),
    /// The pose blends from the corpse's into the animation. The character may already flinch.
    GettingUp(Rise, Reactions),
}

impl Default for Phase {
    fn default() -> Self {
        Self::Alive(Reactions::default())
    }
}

impl Phase {
    /// The phase as a game sees it, and as it is saved.
    pub fn state(&self) -> RagdollState {
        match self {
            Self::Alive(_) => RagdollState::Alive,
            Self::Falling(_) => RagdollState::Falling,
            Self::Frozen(_) => RagdollState::Frozen,
            Self::GettingUp(..) => RagdollState::GettingUp,
        }
    }

    /// Whether the body is falling or frozen.
    pub fn is_down(&self) -> bool {
        matches!(self, Self::Falling(_) | Self::Frozen(_))
    }

    /// The character's flinches and stumbles. `None` for a body that is down.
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
    /// Borrows a character's context and phase.
    pub fn new(context: Context<'a, 't>, phase: &'a mut Phase) -> Self {
        Self { context, phase }
    }

    /// Restores the phase that was saved with the scene.
    pub fn start(&mut self, saved_state: RagdollState) -> Result<(), Problem> {
        let settings = self.context.settings;
        let character = self.context.body.character;
        let graph = &mut *self.context.tick.graph;
        // A saved or copied corpse may have its bones packed out of the graph.
        bones::open_all(graph, character);
        if !*settings.hit_while_alive {
            // The limbs of other, falling ragdolls must not hit this character while it lives, so
            // its own colliders ignore their collision group.
            suspend::ignore_group(graph, character, *settings.group);
        }
        // A scene that was saved in mid-fall holds the limbs' rigid bodies. Only their motion is
        // kept.
        let saved_motion = if saved_state == RagdollState::Falling {
            Some(bodies::remove_saved_bodies(graph, character))
        } else {
            None
        };
        self.context.find_skeleton();
        if saved_state != RagdollState::Alive {
            // In a copy of a character, the saved handles of the nodes that the fall switched off
            // still point at the original's nodes. This points them at the copy's.
            self.context.saved.suspended.remap_to_copy(
                self.context.tick.graph,
                character,
                &settings.switch_off,
            );
        }
        match saved_state {
            RagdollState::Falling | RagdollState::Frozen => {
                // A placed corpse has yet to find the ground that it lies on.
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

        Ok(())
    }

    /// Lists what is wrong with the settings and the body, in place of what was wrong before.
    /// Death Clip is left out unless `checks_death_clip` is set, since its file may still load.
    pub fn check_settings(&mut self, checks_death_clip: bool) {
        let settings = self.context.settings;
        let mut found = Vec::new();
        if let Err(problem) = self.context.checked_shapes() {
            found.push(problem);
        } else {
            if !settings
                .switch_off
                .iter()
                .all(|&node| self.context.tick.graph.is_valid_handle(node))
            {
                found.push(self.context.bad_setting(
                    "Switch Off has an empty entry, or a node that is gone. Remove that entry.",
                ));
            }
            found.extend(self.context.strengths().err());
            if let Err(reason) = settings.death_blast.check() {
                found.push(self.context.bad_setting(reason));
            }
            if checks_death_clip && !settings.death_clip.trim().is_empty() {
                found.extend(self.death_clip().err());
            }
        }
        self.context.problems.replace(Topic::Settings, &found);
    }

    /// Moves the present phase on by a tick, and prepares the next physics step.
    pub fn advance(&mut self) -> Result<(), Problem> {
        let result = self
            .adopt_replaced_model()
            .and_then(|()| self.advance_phase());
        // `problems.check` reports an error, and turns the result into an `Option`.
        self.context.problems.check(result);
        self.prepare_step()
    }

    /// Adopts a replaced model, carries out the request if there is one, and prepares the next
    /// physics step.
    pub fn obey(&mut self, request: Option<Request>) -> Result<(), Problem> {
        let result = self.adopt_replaced_model().and_then(|()| match request {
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

    /// Brings the bones back into the scene and keeps them there for a while, since the game has
    /// been given their handles.
    pub fn keep_bones_in_scene(&mut self) {
        self.unpack_bones();
        if let Some(skeleton) = &self.context.body.skeleton {
            self.context
                .tick
                .shared
                .lod
                .require(skeleton.root(), BoneNeed::InScene);
        }
    }

    /// Brings the bones back into the scene, if they are packed.
    fn unpack_bones(&mut self) {
        if let Phase::Frozen(corpse) = self.phase {
            corpse.restart_packing_wait();
        }
        self.context.unpack_bones();
    }

    /// Takes the body's physics out of the scene, and ends the physics stage of its pose. A body
    /// that was down becomes frozen where it is. One that was getting up becomes alive.
    pub fn stop_moving(&mut self) {
        self.unpack_bones();
        let stopped = match self.phase.reactions_mut() {
            Some(reactions) => Phase::Alive(std::mem::take(reactions)),
            None => Phase::Frozen(Corpse::placed()),
        };
        self.enter(stopped);
        self.context.body.bounds = MovingBounds::default();
        let physics = None;
        // The pose pipeline works out the bones' transforms in stages, of which physics is one. The
        // sources are the bones' poses that it starts from. None is replaced.
        let new_sources = &[];
        self.context.set_pose(physics, new_sources);
    }
}

/// The work within a phase, and the dispatch of messages.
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
                self.restart_fall(&motion)
            }
            Phase::Falling(fall) => match fall.advance(context, step) {
                Some(change) => self.come_to_rest(change),
                None => Ok(()),
            },
            Phase::Frozen(corpse) => match corpse.advance(context, step) {
                CorpseStep::Lies => Ok(()),
                CorpseStep::Falls => self.fall_from_bed(),
            },
        }
    }

    /// Lets a corpse fall whose bed has given way. If it cannot, it takes what is left for its bed,
    /// so that it does not try again on every tick.
    fn fall_from_bed(&mut self) -> Result<(), Problem> {
        let result = self.ensure_falling();
        if result.is_err() {
            self.enter(Phase::Frozen(Corpse::placed()));
        }
        result
    }

    /// Gets a falling body ready for the physics step. If that fails, the character is revived.
    fn prepare_step(&mut self) -> Result<(), Problem> {
        let Phase::Falling(fall) = self.phase else {
            return Ok(());
        };
        let result = fall.prepare_step(&mut self.context);
        if result.is_err() {
            self.revive();
        }
        result
    }

    /// Carries out a message. One that does not apply to the current phase is ignored.
    fn obey_message(&mut self, message: RagdollMessage) -> Result<(), Problem> {
        let state = self.phase.state();
        let is_down = self.phase.is_down();
        match message {
            RagdollMessage::KnockDown(_) | RagdollMessage::KnockDownWith(_) if !is_down => {
                self.context.saved.is_knocked_down = true
            }
            RagdollMessage::Kill | RagdollMessage::KillWith(_) | RagdollMessage::Shoot(_) => {
                self.context.saved.is_knocked_down = false
            }
            _ => {}
        }

        match message {
            RagdollMessage::Kill if !is_down => self.kill()?,
            RagdollMessage::KillWith(blast) if !is_down => self.throw(blast, Cause::Blast)?,
            RagdollMessage::KnockDownWith(blast) if !is_down => {
                self.throw(blast, Cause::KnockDown)?
            }
            RagdollMessage::Blast(blast) => self.throw_if_reached(blast)?,
            RagdollMessage::Flinch(shot) => {
                let stumbles = false;
                self.flinch(shot, stumbles)?;
            }
            RagdollMessage::Stumble(shot) => {
                let stumbles = state == RagdollState::Alive;
                self.flinch(shot, stumbles)?;
            }
            RagdollMessage::Shoot(shot) => self.shoot(shot, Cause::Shot(shot))?,
            RagdollMessage::KnockDown(shot) => self.shoot(shot, Cause::KnockDown)?,
            RagdollMessage::Drag { bone, to } if is_down => self.grab(bone, to)?,
            RagdollMessage::LetGo => self.context.body.grip = None,
            RagdollMessage::Freeze if state == RagdollState::Falling => {
                self.context.body.grip = None;
                self.freeze(RagdollChange::Froze);
            }
            RagdollMessage::Wake if state == RagdollState::Frozen => self.ensure_falling()?,
            RagdollMessage::GetUp if is_down => self.get_up()?,
            RagdollMessage::Reset => self.reset(),
            _ => {}
        }
        Ok(())
    }

    /// Makes a character that is up flinch. A body that is down is pushed instead.
    fn flinch(&mut self, shot: Shot, stumbles: bool) -> Result<(), Problem> {
        match self.phase.reactions_mut() {
            Some(reactions) => reactions.flinch(&mut self.context, shot, stumbles),
            None => self.shoot(shot, Cause::Shot(shot)),
        }
    }

    /// Switches to the `next` phase, and removes whatever the old one had in the scene.
    fn enter(&mut self, next: Phase) {
        let body = &mut *self.context.body;
        // `held` tells clips, pose edits and springs which model is limp.
        body.held.root = match &body.skeleton {
            Some(skeleton) if next.is_down() => skeleton.root(),
            _ => Handle::NONE,
        };
        let is_alive = next.state() == RagdollState::Alive;
        self.context
            .tick
            .shared
            .downed
            .set_listed(body.character, !is_alive);

        match std::mem::replace(self.phase, next) {
            Phase::Falling(fall) => fall.end(self.context.tick.graph),
            Phase::Frozen(mut corpse) => corpse.leave(&mut self.context),
            Phase::Alive(_) | Phase::GettingUp(..) => {}
        }
    }
}

/// The transitions that start a fall.
impl Lifecycle<'_, '_> {
    /// Starts a fall with the Death Clip, or else the Death Blast. A clip that cannot be followed
    /// is reported, and the blast is used.
    fn kill(&mut self) -> Result<(), Problem> {
        let settings = self.context.settings;
        if !settings.death_clip.trim().is_empty() {
            let result = self.follow_death_clip();
            if self.context.problems.check(result).is_some() {
                return Ok(());
            }
        }
        // `jitter` is a random vector with coordinates from -1 to 1. Variety, from 0 to 1, scales
        // it to an offset in the character's own space.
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

    /// Starts a fall that the muscles steer along the Death Clip. Muscle Time is about how many
    /// seconds a dying human takes to lose its Muscle.
    fn follow_death_clip(&mut self) -> Result<(), Problem> {
        let (clip_seconds, guide) = self.death_clip()?;
        let strengths = self.muscle_strengths();
        // To buckle is to unlock the knees and tip the balance. Here the clip leads the fall.
        self.begin_fall(FallStart::FromLife { buckles: false })?;
        if let Phase::Falling(fall) = self.phase {
            fall.rig_mut().follow_clip(
                guide,
                clip_seconds,
                strengths,
                *self.context.settings.muscle_time,
            );
        }
        Ok(())
    }

    /// The Death Clip's length in seconds, and its guide: a function that gives each bone's world
    /// transform at a time in the clip.
    fn death_clip(&mut self) -> Result<(f32, Guide), Problem> {
        self.unpack_bones();
        let context = &mut self.context;
        let skeleton = context.checked_shapes()?.skeleton;
        if *context.settings.muscle == 0.0 {
            return Err(context.bad_setting(
                "it has a Death Clip, but no Muscle to follow it with. Set Muscle to 1.",
            ));
        }
        let clips = clip_set_of(context.tick.graph, context.body.character, &skeleton);
        clips
            .guide(context.tick.graph, context.settings.death_clip.trim())
            .map_err(|reason| context.bad_setting(format!("its Death Clip is wrong: {reason}")))
    }

    fn throw_if_reached(&mut self, blast: Blast) -> Result<(), Problem> {
        blast
            .check()
            .map_err(|reason| self.context.bad_setting(reason))?;
        let Ok(shapes) = self.context.shapes() else {
            return Ok(());
        };
        let limbs = shapes.capsules(self.context.tick.graph, Feet::AsAnimated);
        let up = self.context.gravity().up;
        if limbs
            .iter()
            .any(|(_, limb)| blast.velocity(limb, up) != Vec3::zeros())
        {
            self.context.saved.is_knocked_down = false;
            self.throw(blast, Cause::Blast)?;
        }
        Ok(())
    }

    /// Makes the body fall with a blast, whether or not that is in range.
    fn throw(&mut self, blast: Blast, cause: Cause) -> Result<(), Problem> {
        blast
            .check()
            .map_err(|reason| self.context.bad_setting(reason))?;
        let random = &mut self.context.random();
        self.topple(
            Push::Blast {
                blast,
                variety: *self.context.settings.variety,
                random,
            },
            cause,
        )
    }

    fn shoot(&mut self, shot: Shot, cause: Cause) -> Result<(), Problem> {
        shot.check()
            .map_err(|reason| self.context.bad_setting(reason))?;
        self.topple(Push::Shot(shot), cause)
    }

    /// Makes the body fall, and pushes it. Only a character that was up reacts with its Muscle.
    fn topple(&mut self, push: Push, cause: Cause) -> Result<(), Problem> {
        let has_muscle = *self.context.settings.muscle > 0.0 && !self.phase.is_down();
        self.ensure_falling()?;
        self.push(push);
        if has_muscle {
            let strengths = self.muscle_strengths();
            let random = &mut self.context.random();
            if let Phase::Falling(fall) = self.phase {
                fall.rig_mut().start_reflex(
                    cause,
                    strengths,
                    *self.context.settings.muscle_time,
                    random,
                );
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

    /// Starts or updates a drag by the bone `node`, toward `target` in the world.
    fn grab(&mut self, node: Handle<Node>, target: Vec3) -> Result<(), Problem> {
        if !math::is_finite(&target) {
            return Err(self.context.bad_setting(
                "the point to drag it to is not a number. Check how it is worked out.",
            ));
        }
        let Shapes { skeleton, plan } = self.context.shapes()?;
        let bone = skeleton.nodes.iter().position(|&other| other == node);
        let Some(limb) = bone.and_then(|bone| plan.limb_of(&skeleton.rig, bone)) else {
            return Err(self.context.bad_setting("the node to drag it by is on none of its limbs. Use a bone from cast_ray or limb_shapes."));
        };
        self.ensure_falling()?;
        let is_limb_main_bone = bone == Some(plan.limbs[limb].bone);
        self.context.body.grip = Some(Grip {
            limb,
            bone: (!is_limb_main_bone).then_some(node),
            target,
        });
        Ok(())
    }

    /// Begins a fall, unless the body is falling already.
    fn ensure_falling(&mut self) -> Result<(), Problem> {
        match self.phase {
            Phase::Falling(_) => Ok(()),
            Phase::Frozen(_) => self.begin_fall(FallStart::FromRest),
            Phase::Alive(_) | Phase::GettingUp(..) => {
                self.begin_fall(FallStart::FromLife { buckles: true })
            }
        }
    }

    /// Continues a fall with new rigid bodies, from the bones' current pose and with this `motion`.
    fn restart_fall(&mut self, motion: &[LimbMotion]) -> Result<(), Problem> {
        self.stop_moving();
        self.begin_fall(FallStart::Anew)?;
        self.push(Push::Motion(motion));
        Ok(())
    }

    fn begin_fall(&mut self, start: FallStart) -> Result<(), Problem> {
        self.unpack_bones();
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

    /// Pushes the limbs, if the body is falling.
    fn push(&mut self, push: Push) {
        if let Phase::Falling(fall) = self.phase {
            fall.rig_mut().push(push);
        }
    }
}

/// The transitions that leave a frozen corpse.
impl Lifecycle<'_, '_> {
    /// Ends a fall that has run its course. `change` is `Froze`, or `FellOutOfWorld` if the body
    /// dropped further than Max Drop.
    fn come_to_rest(&mut self, change: RagdollChange) -> Result<(), Problem> {
        self.freeze(change);
        // Another body may be lying on this one, and must not sink in for a tick.
        if change == RagdollChange::Froze
            && let Phase::Frozen(corpse) = self.phase
            && corpse.respond_to_falls(&mut self.context) == CorpseStep::Falls
        {
            return self.ensure_falling();
        }
        Ok(())
    }

    /// Turns a falling body into a corpse on the ground under it, and announces `change`.
    fn freeze(&mut self, change: RagdollChange) {
        let Phase::Falling(fall) = self.phase else {
            return;
        };
        let bed = self.context.body.skeleton.as_ref().map(|skeleton| {
            Bed::under(
                self.context.tick.graph,
                fall.rig().limbs(),
                skeleton.root(),
                self.context.settings.level(),
            )
        });
        self.stop_moving();
        if let Some(bed) = bed {
            self.enter(Phase::Frozen(Corpse::on(bed)));
        }
        self.context.announce(change);
    }

    /// Ends a fall early, since a Ragdoll Budget has no room for it. The body is laid down with no
    /// physics instead.
    fn interrupt(&mut self) {
        let Phase::Falling(fall) = self.phase else {
            return;
        };
        let skeleton = self.context.body.skeleton.as_ref();
        let collapse = skeleton.and_then(|skeleton| {
            fall.rig()
                .plan_collapse(self.context.tick.graph, skeleton.root())
        });
        self.freeze(RagdollChange::Froze);
        if let Some(collapse) = collapse {
            self.enter(Phase::Frozen(Corpse::collapsing(collapse)));
        }
    }

    /// Makes the character a corpse in this posture. A posture from a body of another size would
    /// leave it in the ground or above it, so physics then settles it.
    fn lie_in(&mut self, posture: &Posture) -> Result<(), Problem> {
        let Shapes { skeleton, plan } = self.context.checked_shapes()?;
        posture
            .check(&skeleton.rig, &plan)
            .map_err(|reason| self.context.bad_setting(reason))?;
        if !self.phase.is_down() {
            // This keeps the living pose, and switches off what would move the body.
            self.context.suspend_life(&skeleton);
            self.context.announce(RagdollChange::Fell);
        }
        self.stop_moving();

        let pose = skeleton.world_pose(self.context.tick.graph);
        let has_same_build = posture.has_same_build(&plan, &pose);
        let targets = posture.targets(&skeleton.rig, &plan, pose);
        self.context.body.set_skeleton(Some(skeleton));
        self.context.body.plan = Some(plan);
        self.context.body.grip = None;
        self.context.saved.is_knocked_down = false;
        self.context.move_bones(targets);
        self.enter(Phase::Frozen(Corpse::placed()));
        self.context.announce(RagdollChange::Froze);
        if has_same_build {
            Ok(())
        } else {
            self.ensure_falling()
        }
    }
}

/// The transitions back to life, and to a new model.
impl Lifecycle<'_, '_> {
    /// Ends a fall, a rise, a flinch or a stumble at once.
    fn reset(&mut self) {
        let was_alive = self.phase.state() == RagdollState::Alive;
        if !was_alive {
            self.revive();
        }
        self.enter(Phase::default());

        // Locomotion's clip of getting up outlasts the ragdoll's blend into it.
        let character = &self.context.tick.graph[self.context.body.character];
        if !was_alive
            || character
                .try_get_script()
                .is_some_and(Locomotion::is_getting_up)
        {
            self.queue_revival(Revival::Reset);
        }
    }

    fn get_up(&mut self) -> Result<(), Problem> {
        self.unpack_bones();
        let shapes = self.context.shapes()?;
        self.stop_moving();
        self.context.body.grip = None;
        self.context.saved.is_knocked_down = false;
        let is_face_up = shapes.is_face_up(self.context.tick.graph);
        let rise = Rise::begin(&mut self.context, &shapes);
        self.enter(Phase::GettingUp(rise, Reactions::default()));
        self.context.announce(RagdollChange::BeganGettingUp {
            face_up: is_face_up,
        });
        self.queue_revival(Revival::GetUp { is_face_up });
        Ok(())
    }

    /// Makes the character alive at once, and announces that.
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
        context.saved.is_knocked_down = false;
        context.saved.suspended.resume(context.tick.graph);
        let living = context
            .body
            .skeleton
            .as_ref()
            .map(|skeleton| context.saved.suspended.living_pose(skeleton));
        let physics = None;
        context.set_pose(physics, &living.unwrap_or_default());
        context.saved.suspended.forget_pose();

        let graph = &mut *context.tick.graph;
        if let Some(skeleton) = &context.body.skeleton
            && graph.is_valid_handle(skeleton.root())
        {
            // Only the worn meshes' bounds are refreshed, and not those of the body's meshes.
            let with_body = false;
            refresh_bounds(graph, skeleton, with_body);
            // Update the global transforms now. A death in this same tick would otherwise mistake
            // the jump back to the living pose for momentum.
            graph.update_hierarchical_data_for_descendants(skeleton.root());
        }
    }

    /// Records a revival for the model's root and each node above it, so that the clips and springs
    /// there start again in this pass of the character system.
    fn queue_revival(&mut self, revival: Revival) {
        let Some(skeleton) = &self.context.body.skeleton else {
            return;
        };
        let Tick { graph, shared, .. } = self.context.tick;
        shared
            .revivals
            .extend(math::ancestors(graph, skeleton.root()).map(|node| (node, revival)));
    }

    /// Moves the ragdoll over to a new model, if the game has replaced the old one or there was
    /// none. If the character is down, the new model takes the old one's posture and motion, and
    /// falls from there.
    fn adopt_replaced_model(&mut self) -> Result<(), Problem> {
        let body = &mut *self.context.body;
        if body.skeleton.is_some() && !body.has_replaced_model(self.context.tick.graph) {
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
            // The old model may be kept and used again, so it gets its living pose back.
            RagdollState::Falling | RagdollState::Frozen => self.restore_life(),
        }

        self.context.find_skeleton();
        if !self.phase.is_down() {
            return Ok(());
        }
        let Shapes { skeleton, plan } = match self.context.checked_shapes() {
            Ok(shapes) => shapes,
            Err(problem) => {
                // The new model cannot fall, so the character stands up.
                self.revive();
                return Err(problem);
            }
        };
        self.context.suspend_life(&skeleton);
        if let Some(posture) = posture {
            let targets = posture.targets(
                &skeleton.rig,
                &plan,
                skeleton.world_pose(self.context.tick.graph),
            );
            self.context.move_bones(targets);
        }
        self.restart_fall(&motion)
    }
}
