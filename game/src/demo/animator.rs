//! The [`Animator`] script.
//!
//! A state machine knows clips by their place in the model's file, so it suits only bodies that list the same
//! clips in the same order. The horse has one. A humanoid has `Locomotion` instead, which suits any body.

use super::{
    acting::{Acting, Motion},
    prelude::*,
};
use dollworks::{
    pose,
    skeleton::{find_clip, find_player},
};
use fyrox::{
    core::log::Log,
    plugin::error::GameError,
    scene::animation::{AnimationContainer, AnimationPlayer, absm::prelude::*},
};

/// Shows what the body is doing, with its Locomotion or the state machine under it.
///
/// A machine is given the rules moving, airborne, strafing, riding, gesturing and throwing, and the points
/// speed and velocity. A state called Gesture is given its clip by name.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a404")]
#[visit(optional)]
pub struct Animator {
    /// The speed of the fastest clip, in metres per second. Past it the clips are played faster.
    #[reflect(min_value = 0.1, step = 0.1)]
    pub top_speed: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    motion: Motion,
    acting: Acting,
    /// The rest is for a state machine.
    clips: Handle<AnimationPlayer>,
    gesture: Handle<fyrox::scene::animation::Animation>,
    cut: bool,
    /// Seconds left of a throw.
    throwing: f32,
    /// How much of the upper layer shows, and how far the chest leans.
    arms: f32,
    lean: f32,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            top_speed: 3.0.into(),
            run: Runtime::default(),
        }
    }
}

impl Animator {
    /// In seconds: from the start of a throw until the hand lets go.
    pub(super) const WIND_UP: f32 = 0.25;

    pub(super) fn set_motion(&mut self, motion: Motion) {
        self.run.motion = motion;
    }

    /// Plays a clip once, in the place of any other gesture.
    pub(super) fn gesture(&mut self, clip: &str) {
        (self.run.gesture, self.run.acting.next_gesture) = (Handle::NONE, Some(clip.into()));
    }

    pub(super) fn end_gesture(&mut self) {
        (
            self.run.gesture,
            self.run.acting.next_gesture,
            self.run.acting.ends_gesture,
        ) = (Handle::NONE, None, true);
    }

    /// Drops whatever was playing, with no blend, as after a fall.
    pub(super) fn cut_to(&mut self, gesture: Option<&str>) {
        let clips = self.run.clips;
        *self.run = Run {
            clips,
            cut: true,
            ..Run::default()
        };
        self.run.acting.next_gesture = gesture.map(String::from);
    }

    pub(super) fn throw(&mut self) {
        (self.run.throwing, self.run.acting.throws) = (2.0 * Self::WIND_UP, true);
    }

    pub fn is_gesturing(&self) -> bool {
        self.run.gesture.is_some() || self.run.acting.is_gesturing()
    }

    /// Takes up a new body.
    fn bind(&mut self, graph: &mut Graph, character: Handle<Node>, machine: &Machine) {
        let Some(player) = find_player(graph, character) else {
            return;
        };
        (self.run.clips, self.run.gesture) = (player, Handle::NONE);
        graph[player].set_auto_apply(false);
        let clips = graph[player].animations_mut().get_value_mut_silent();
        clips.iter_mut().for_each(|clip| _ = clip.set_enabled(true));
        // Model files do not say which clips loop. One that a state rewinds plays once.
        let states = machine
            .layers()
            .iter()
            .flat_map(|layer| layer.states().iter());
        for action in states.flat_map(|state| &state.on_enter_actions) {
            if let StateAction::RewindAnimation(clip) = action.0
                && let Ok(clip) = clips.try_get_mut(clip)
            {
                clip.set_loop(false);
            }
        }
    }

    fn start_gesture(&mut self, machine: &mut Machine, clips: &mut AnimationContainer) {
        let Some(layer) = machine.layers_mut().first_mut() else {
            return;
        };
        let Some((state, root)) = layer
            .find_state_by_name_ref("Gesture")
            .map(|(state, own)| (state, own.root))
        else {
            return self.end_gesture();
        };
        // The last one must have blended out first.
        let is_free = self.run.cut || ![state, Handle::NONE].contains(&layer.active_state());
        let Some(name) = self.run.acting.next_gesture.take_if(|_| is_free) else {
            return;
        };
        match (
            find_clip(clips, &name),
            layer.nodes_mut().try_borrow_mut(root),
        ) {
            (Ok(clip), Ok(PoseNode::PlayAnimation(node))) => {
                (node.animation, self.run.gesture) = (clip, clip);
                clips[clip].set_loop(false).set_speed(1.0).rewind();
            }
            (Err(why), _) => Log::err(format!("Animator: {why}")),
            _ => Log::err("Animator: the state Gesture must hold one Play Animation node."),
        }
    }

    fn drive(
        &mut self,
        machine: &mut Machine,
        clips: &mut AnimationContainer,
        ahead: Vec3,
        dt: f32,
    ) {
        self.start_gesture(machine, clips);
        let run = &mut *self.run;
        if clips
            .try_get(run.gesture)
            .is_ok_and(|clip| clip.has_ended())
        {
            run.gesture = Handle::NONE;
        }
        let Motion {
            velocity,
            airborne,
            riding,
            aim,
        } = run.motion;
        let (speed, gesturing) = (velocity.norm(), run.gesture.is_some());
        for (name, rule) in [
            ("moving", speed > 0.3),
            ("airborne", airborne),
            ("strafing", aim.is_some() && !riding && !gesturing),
            ("riding", riding),
            ("gesturing", gesturing),
            ("throwing", run.throwing > 0.0),
        ] {
            machine.set_parameter(name, Parameter::Rule(rule));
        }
        let local = Vec2::new(velocity.dot(&Vec3::y().cross(&ahead)), velocity.dot(&ahead));
        machine.set_parameter("velocity", Parameter::SamplingPoint(local));
        machine.set_parameter(
            "speed",
            Parameter::SamplingPoint(Vec2::y() * speed.min(*self.top_speed)),
        );
        let rate = (speed / self.top_speed.max(0.1)).max(1.0);
        clips
            .iter_mut()
            .filter(|clip| clip.is_loop())
            .for_each(|clip| _ = clip.set_speed(rate));

        run.throwing -= dt;
        run.arms += (f32::from(aim.is_some() || run.throwing > 0.0) - run.arms) * ease(18.0, dt);
        run.lean += (aim.unwrap_or(0.0) - run.lean) * ease(18.0, dt);
        machine
            .layers_mut()
            .iter_mut()
            .skip(1)
            .for_each(|layer| layer.set_weight(run.arms));

        // A machine cannot be put in a state, so it is run through its transitions at once.
        if std::mem::take(&mut run.cut) {
            (0..4).for_each(|_| _ = machine.evaluate_pose(clips, 1.0));
            clips
                .try_get_mut(run.gesture)
                .into_iter()
                .for_each(|clip| _ = clip.rewind());
        }
    }
}

impl ScriptTrait for Animator {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let is_machine = |&child: &Handle<Node>| {
            graph[child]
                .cast::<AnimationBlendingStateMachine>()
                .is_some()
        };
        let node = graph[ctx.handle]
            .children()
            .iter()
            .copied()
            .find(is_machine);
        if node.is_none() {
            let run = &mut *self.run;
            run.acting.update(graph, ctx.handle, run.motion);
        }
        // A ragdoll switches the machine off.
        let Some(node) = node.filter(|&node| graph[node].is_enabled() || self.run.cut) else {
            return Ok(());
        };
        let (node, is_on) = (
            node.transmute::<AnimationBlendingStateMachine>(),
            graph[node].is_enabled(),
        );

        let mut machine = std::mem::take(graph[node].machine_mut().get_value_mut_silent());
        if !graph
            .try_get(self.run.clips)
            .is_ok_and(|player| player.is_globally_enabled())
            && is_on
        {
            self.bind(graph, ctx.handle, &machine);
            graph[node].set_animation_player(self.run.clips);
        }
        let ahead = walker::facing(graph, ctx.handle);
        if let Ok(player) = graph.try_get_mut(self.run.clips) {
            self.drive(
                &mut machine,
                player.animations_mut().get_value_mut_silent(),
                ahead,
                ctx.dt,
            );
        }
        graph[node].machine_mut().set_value_silent(machine);

        if self.run.lean.abs() > 1e-3 {
            let lean = Quat::new(ahead.cross(&Vec3::y()) * self.run.lean);
            let edit = pose::edit(graph, ctx.handle, move |pose| {
                // A body with no chest aims without leaning.
                pose.find("Chest")
                    .into_iter()
                    .for_each(|chest| pose.turn(chest, lean));
                Ok(())
            });
            edit.map_err(GameError::user)?;
        }
        Ok(())
    }
}
