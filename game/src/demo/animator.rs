//! The [`Animator`] script, which animates a character from its motion.
//!
//! A humanoid is animated through its `Locomotion`, which suits any body. The horse has one of the
//! engine's state machines instead. That refers to clips by their index in the model's file, so it
//! suits only bodies that list the same clips in the same order.
//!
//! A gesture is a clip that a humanoid plays once over its locomotion, such as looting. `Acting`
//! plays those.

use super::{
    acting::{Acting, Motion},
    prelude::*,
};
use dollworks::skeleton::find_player;
use fyrox::scene::animation::{AnimationPlayer, absm::prelude::*};

/// The speed above which the rule `moving` is true, in metres per second.
const MOVING_SPEED: f32 = 0.3;

/// Animates a character, with its Locomotion or with the state machine under it.
///
/// A machine is given the rules moving and airborne, and the sampling point speed.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a404")]
#[visit(optional)]
pub struct Animator {
    /// The speed of the fastest clip, in metres per second. Past it the clips are played faster.
    #[reflect(min_value = 0.1, step = 0.1)]
    pub top_speed: InheritableVariable<f32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<AnimatorState>,
}

/// What an [`Animator`] works out while the game runs.
#[derive(Default)]
struct AnimatorState {
    motion: Motion,
    acting: Acting,
    /// The node with the clips that the state machine plays.
    animation_player: Handle<AnimationPlayer>,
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
        self.state.acting.next_gesture = Some(clip.into());
    }

    /// Stops the gesture that is playing, and drops one that is waiting.
    pub(super) fn end_gesture(&mut self) {
        self.state.acting.next_gesture = None;
        self.state.acting.ends_gesture = true;
    }

    /// Forgets the motion and the gestures, as after a fall, and starts `gesture` if given.
    pub(super) fn cut_to(&mut self, gesture: Option<&str>) {
        self.state.motion = Motion::default();
        self.state.acting = Acting::default();
        self.state.acting.next_gesture = gesture.map(String::from);
    }

    /// Starts the arm's throwing motion.
    pub(super) fn throw(&mut self) {
        self.state.acting.throws = true;
    }

    /// Returns whether a gesture is playing, or about to.
    pub fn is_gesturing(&self) -> bool {
        self.state.acting.is_gesturing()
    }

    /// Hands the clips of the character's model over to its state machine.
    fn bind(&mut self, graph: &mut Graph, character: Handle<Node>, machine: MachineNode) {
        let Some(player) = find_player(graph, character) else {
            return;
        };
        self.state.animation_player = player;
        graph[machine].set_animation_player(player);
        // The machine blends the clips and applies the result, so the player must not apply them.
        graph[player].set_auto_apply(false);
        for clip in graph[player]
            .animations_mut()
            .get_value_mut_silent()
            .iter_mut()
        {
            clip.set_enabled(true);
        }

        // Model files do not say which clips loop. A clip that a state rewinds is played once.
        let rewound = rewound_clips(graph[machine].machine());
        let clips = graph[player].animations_mut().get_value_mut_silent();
        for clip in rewound {
            if let Ok(clip) = clips.try_get_mut(clip) {
                clip.set_loop(false);
            }
        }
    }

    /// Gives the machine its rules and its sampling point.
    fn set_parameters(&self, machine: &mut Machine) {
        let speed = self.state.motion.velocity.norm();
        // A sampling point is a position in a 2D blend space. Speed goes along its Y axis.
        let speed_point = Vec2::y() * speed.min(*self.top_speed);
        machine.set_parameter("moving", Parameter::Rule(speed > MOVING_SPEED));
        machine.set_parameter("airborne", Parameter::Rule(self.state.motion.airborne));
        machine.set_parameter("speed", Parameter::SamplingPoint(speed_point));
    }

    /// Plays the looping clips faster while the character outruns the fastest of them.
    fn set_playback_rate(&self, player: &mut AnimationPlayer) {
        let speed = self.state.motion.velocity.norm();
        // 0.1 m/s is the Inspector's minimum for the top speed, and prevents a division by zero.
        let rate = (speed / self.top_speed.max(0.1)).max(1.0);
        for clip in player.animations_mut().get_value_mut_silent().iter_mut() {
            if clip.is_loop() {
                clip.set_speed(rate);
            }
        }
    }
}

type MachineNode = Handle<AnimationBlendingStateMachine>;

/// Returns the character's child that is a state machine, if it has one.
fn find_machine(graph: &Graph, character: Handle<Node>) -> Option<MachineNode> {
    let children = graph[character].children();
    let machine = children.iter().find(|&&child| {
        graph[child]
            .cast::<AnimationBlendingStateMachine>()
            .is_some()
    })?;
    Some(machine.transmute())
}

/// The clips that any state of a machine rewinds as it is entered.
fn rewound_clips(machine: &Machine) -> Vec<Handle<fyrox::scene::animation::Animation>> {
    let mut clips = Vec::new();
    for state in machine
        .layers()
        .iter()
        .flat_map(|layer| layer.states().iter())
    {
        for action in &state.on_enter_actions {
            if let StateAction::RewindAnimation(clip) = **action {
                clips.push(clip);
            }
        }
    }
    clips
}

impl ScriptTrait for Animator {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let character = ctx.handle;
        let Some(machine) = find_machine(graph, character) else {
            let motion = self.state.motion;
            self.state.acting.update(graph, character, motion);
            return Ok(());
        };

        // A machine has no gestures, and whoever waits for one to end must not wait for ever.
        self.state.acting = Acting::default();
        // A ragdoll disables the machine.
        if !graph[machine].is_enabled() {
            return Ok(());
        }

        let is_bound = graph
            .try_get(self.state.animation_player)
            .is_ok_and(|player| player.is_globally_enabled());
        if !is_bound {
            self.bind(graph, character, machine);
        }
        self.set_parameters(graph[machine].machine_mut().get_value_mut_silent());
        if let Ok(player) = graph.try_get_mut(self.state.animation_player) {
            self.set_playback_rate(player);
        }
        Ok(())
    }
}
