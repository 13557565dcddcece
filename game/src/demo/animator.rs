//! The [`Animator`] script, which animates a character from its motion.
//!
//! A state machine refers to clips by their index in the model's file, so it suits only bodies that
//! list the same clips in the same order. The horse has one. A humanoid has `Locomotion` instead,
//! which suits any body.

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

/// The speed above which the rule `moving` is true, in metres per second.
const MOVING_SPEED: f32 = 0.3;
/// How quickly the arms rise and the chest leans to aim, per second.
const AIM_RATE: f32 = 18.0;
/// A smaller lean than this is not worth an edit of the pose, in radians.
const MIN_LEAN: f32 = 1e-3;
/// How many steps of one second take a state machine through its transitions after a cut.
const CUT_STEPS: usize = 4;

/// Animates a character, with its Locomotion or with the state machine under it.
///
/// A machine is given the rules moving, airborne, strafing, riding, gesturing and throwing, and the
/// sampling points speed and velocity. A state called Gesture is given its clip by name.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a404")]
#[visit(optional)]
pub struct Animator {
    /// The speed of the fastest clip, in metres per second. Past it the clips are played faster.
    #[reflect(min_value = 0.1, step = 0.1)]
    pub top_speed: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<AnimatorState>,
}

/// What an [`Animator`] works out while the game runs. All but `motion` and `acting` serve only a
/// state machine.
#[derive(Default)]
struct AnimatorState {
    motion: Motion,
    acting: Acting,
    /// The node with the clips of the current body.
    animation_player: Handle<AnimationPlayer>,
    /// The clip that the state Gesture is playing.
    gesture_clip: Handle<fyrox::scene::animation::Animation>,
    /// Whether the next update skips all blending.
    wants_cut: bool,
    throw_seconds_left: f32,
    /// The weight of the layers above the first, which move the arms.
    arms_weight: f32,
    /// How far the chest leans back to aim, in radians.
    lean: f32,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            top_speed: 3.0.into(),
            state: Runtime::default(),
        }
    }
}

impl Animator {
    /// The seconds from the start of a throw until the hand lets go.
    pub(super) const WIND_UP: f32 = 0.25;

    /// Sets the motion to show, until it is set again.
    pub(super) fn set_motion(&mut self, motion: Motion) {
        self.state.motion = motion;
    }

    /// Plays a clip once, instead of any other gesture.
    pub(super) fn gesture(&mut self, clip: &str) {
        self.state.gesture_clip = Handle::NONE;
        self.state.acting.next_gesture = Some(clip.into());
    }

    /// Stops the gesture that is playing, and drops one that is waiting.
    pub(super) fn end_gesture(&mut self) {
        self.state.gesture_clip = Handle::NONE;
        self.state.acting.next_gesture = None;
        self.state.acting.ends_gesture = true;
    }

    /// Drops whatever was playing with no blend, as after a fall, and starts `gesture` if given.
    pub(super) fn cut_to(&mut self, gesture: Option<&str>) {
        let animation_player = self.state.animation_player;
        *self.state = AnimatorState {
            animation_player,
            wants_cut: true,
            ..AnimatorState::default()
        };
        self.state.acting.next_gesture = gesture.map(String::from);
    }

    /// Starts the arm's throwing motion.
    pub(super) fn throw(&mut self) {
        self.state.throw_seconds_left = 2.0 * Self::WIND_UP;
        self.state.acting.throws = true;
    }

    /// Returns whether a gesture is playing, or about to.
    pub fn is_gesturing(&self) -> bool {
        self.state.gesture_clip.is_some() || self.state.acting.is_gesturing()
    }

    /// Finds the clips of a new body, and prepares them for the state machine.
    fn bind(&mut self, graph: &mut Graph, character: Handle<Node>, machine: &Machine) {
        let Some(player) = find_player(graph, character) else {
            return;
        };
        self.state.animation_player = player;
        self.state.gesture_clip = Handle::NONE;

        graph[player].set_auto_apply(false);
        let clips = graph[player].animations_mut().get_value_mut_silent();
        for clip in clips.iter_mut() {
            clip.set_enabled(true);
        }

        // Model files do not say which clips loop. A clip that a state rewinds is played once.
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

    /// Puts the waiting gesture's clip, if any, into the machine's state called Gesture.
    fn start_gesture(&mut self, machine: &mut Machine, clips: &mut AnimationContainer) {
        let Some(layer) = machine.layers_mut().first_mut() else {
            return;
        };
        let Some((gesture_state, root)) = layer
            .find_state_by_name_ref("Gesture")
            .map(|(handle, state)| (handle, state.root))
        else {
            self.end_gesture();
            return;
        };

        // The previous gesture must blend out first. No state is active during a transition.
        let is_occupied = [gesture_state, Handle::NONE].contains(&layer.active_state());
        if is_occupied && !self.state.wants_cut {
            return;
        }
        let Some(name) = self.state.acting.next_gesture.take() else {
            return;
        };

        let clip = match find_clip(clips, &name) {
            Ok(clip) => clip,
            Err(reason) => {
                Log::err(format!("Animator: {reason}"));
                return;
            }
        };
        let Ok(PoseNode::PlayAnimation(node)) = layer.nodes_mut().try_borrow_mut(root) else {
            Log::err("Animator: the state Gesture must hold one Play Animation node.");
            return;
        };
        node.animation = clip;
        self.state.gesture_clip = clip;
        clips[clip].set_loop(false).set_speed(1.0).rewind();
    }

    /// Gives the machine its rules and sampling points. `ahead` is where the character faces.
    fn set_parameters(&self, machine: &mut Machine, ahead: Vec3) {
        let Motion {
            velocity,
            airborne,
            riding,
            aim_pitch,
        } = self.state.motion;
        let speed = velocity.norm();
        let gesturing = self.state.gesture_clip.is_some();

        for (name, rule) in [
            ("moving", speed > MOVING_SPEED),
            ("airborne", airborne),
            ("strafing", aim_pitch.is_some() && !riding && !gesturing),
            ("riding", riding),
            ("gesturing", gesturing),
            ("throwing", self.state.throw_seconds_left > 0.0),
        ] {
            machine.set_parameter(name, Parameter::Rule(rule));
        }

        let left = Vec3::y().cross(&ahead);
        let local_velocity = Vec2::new(velocity.dot(&left), velocity.dot(&ahead));
        machine.set_parameter("velocity", Parameter::SamplingPoint(local_velocity));
        machine.set_parameter(
            "speed",
            Parameter::SamplingPoint(Vec2::y() * speed.min(*self.top_speed)),
        );
    }

    /// Plays the looping clips faster while the character outruns the fastest of them.
    fn set_playback_rate(&self, clips: &mut AnimationContainer) {
        let speed = self.state.motion.velocity.norm();
        let rate = (speed / self.top_speed.max(0.1)).max(1.0);
        for clip in clips.iter_mut().filter(|clip| clip.is_loop()) {
            clip.set_speed(rate);
        }
    }

    /// Eases the arms' layers and the chest's lean in for aiming or throwing, and out afterwards.
    fn ease_upper_body(&mut self, machine: &mut Machine, dt: f32) {
        let state = &mut *self.state;
        state.throw_seconds_left -= dt;

        let aim_pitch = state.motion.aim_pitch;
        let uses_arms = aim_pitch.is_some() || state.throw_seconds_left > 0.0;
        let wanted_weight = if uses_arms { 1.0 } else { 0.0 };
        state.arms_weight += (wanted_weight - state.arms_weight) * ease(AIM_RATE, dt);
        state.lean += (aim_pitch.unwrap_or(0.0) - state.lean) * ease(AIM_RATE, dt);

        for layer in machine.layers_mut().iter_mut().skip(1) {
            layer.set_weight(state.arms_weight);
        }
    }

    /// Updates the state machine and its clips for one tick.
    fn drive_machine(
        &mut self,
        machine: &mut Machine,
        clips: &mut AnimationContainer,
        ahead: Vec3,
        dt: f32,
    ) {
        self.start_gesture(machine, clips);
        let gesture_has_ended = clips
            .try_get(self.state.gesture_clip)
            .is_ok_and(|clip| clip.has_ended());
        if gesture_has_ended {
            self.state.gesture_clip = Handle::NONE;
        }

        self.set_parameters(machine, ahead);
        self.set_playback_rate(clips);
        self.ease_upper_body(machine, dt);

        // A machine cannot be put in a state, so a cut runs it through its transitions at once.
        if std::mem::take(&mut self.state.wants_cut) {
            for _ in 0..CUT_STEPS {
                machine.evaluate_pose(clips, 1.0);
            }
            if let Ok(clip) = clips.try_get_mut(self.state.gesture_clip) {
                clip.rewind();
            }
        }
    }

    /// Tilts the chest by the lean, on top of the machine's pose.
    fn lean_chest(&self, graph: &mut Graph, character: Handle<Node>, ahead: Vec3) -> GameResult {
        if self.state.lean.abs() > MIN_LEAN {
            let rotation = Quat::new(ahead.cross(&Vec3::y()) * self.state.lean);
            let edit = pose::edit(graph, character, move |pose| {
                // A body with no chest aims without leaning.
                if let Ok(chest) = pose.find("Chest") {
                    pose.turn(chest, rotation);
                }
                Ok(())
            });
            edit.map_err(GameError::user)?;
        }
        Ok(())
    }
}

/// Returns the character's child that is a state machine, if it has one.
fn find_machine(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    graph[character].children().iter().copied().find(|&child| {
        graph[child]
            .cast::<AnimationBlendingStateMachine>()
            .is_some()
    })
}

impl ScriptTrait for Animator {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let character = ctx.handle;
        let Some(machine_node) = find_machine(graph, character) else {
            let motion = self.state.motion;
            self.state.acting.update(graph, character, motion);
            return Ok(());
        };

        // A ragdoll disables the machine. A cut must reach it even so, to be ready for getting up.
        let is_enabled = graph[machine_node].is_enabled();
        if !is_enabled && !self.state.wants_cut {
            return Ok(());
        }

        // The machine is taken out of its node, so that it and the graph can both be borrowed.
        let machine_node = machine_node.transmute::<AnimationBlendingStateMachine>();
        let mut machine = std::mem::take(graph[machine_node].machine_mut().get_value_mut_silent());

        let is_bound = graph
            .try_get(self.state.animation_player)
            .is_ok_and(|player| player.is_globally_enabled());
        if !is_bound && is_enabled {
            self.bind(graph, character, &machine);
            graph[machine_node].set_animation_player(self.state.animation_player);
        }

        let ahead = walker::facing(graph, character);
        if let Ok(player) = graph.try_get_mut(self.state.animation_player) {
            let clips = player.animations_mut().get_value_mut_silent();
            self.drive_machine(&mut machine, clips, ahead, ctx.dt);
        }
        graph[machine_node].machine_mut().set_value_silent(machine);

        self.lean_chest(graph, character, ahead)
    }
}
