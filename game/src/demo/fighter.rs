//! The [`Fighter`] script, which keeps a character's wounds, and gets it up after a fall.
//!
//! The ragdoll's state tells only how the body moves: `Alive` is animated, and `Frozen` lies at
//! rest with no physics. Whether the character is dead is kept here. `tell` calls a closure with a
//! node's script of the closure's type, and does nothing if there is none.
//!
//! The [`Animator`] animates a humanoid through its [`Locomotion`]. A character with none, such as
//! the horse, has one of the engine's animation state machines instead.

use super::{animator::Animator, prelude::*};
use dollworks::{locomotion::Locomotion, springs::Springs};

/// Gets a character up again after a fall, unless the fall was deadly. Put it beside a Ragdoll
/// Controller.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a405")]
#[visit(optional)]
pub struct Fighter {
    /// The most seconds that the character lies when knocked down. It gets up sooner if it has come
    /// to rest.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub down_time: InheritableVariable<f32>,
    /// The clip that gets the character up from its back. Only a state machine uses it.
    pub from_back: InheritableVariable<String>,
    /// The clip that gets the character up from its front. Only a state machine uses it.
    pub from_front: InheritableVariable<String>,
    #[reflect(hidden)]
    dead: bool,
    /// The seconds since the character fell.
    #[reflect(hidden)]
    down_for: f32,
    /// Whether the character is still getting up.
    #[reflect(hidden)]
    busy: bool,
    /// The fraction of its life that the character has lost. It dies at 1.
    #[reflect(hidden)]
    wounds: f32,
    /// The kills since the `Round` script last collected them.
    #[visit(skip)]
    #[reflect(hidden)]
    tally: Tally,
}

/// A count of a fighter's kills.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// How many others the fighter has killed.
    pub kills: u32,
    /// How many of those died of a shot to the head.
    pub head_shots: u32,
}

impl Default for Fighter {
    fn default() -> Self {
        Self {
            down_time: 3.0.into(),
            from_back: "get_up_back".to_owned().into(),
            from_front: "get_up_front".to_owned().into(),
            dead: false,
            down_for: 0.0,
            busy: false,
            wounds: 0.0,
            tally: Tally::default(),
        }
    }
}

impl Fighter {
    /// Marks the character as dead, so it stays down after its current or next fall.
    pub fn die(&mut self) {
        self.dead = true;
    }

    /// Returns whether the character is dead, and not just knocked down.
    pub fn is_dead(&self) -> bool {
        self.dead
    }

    /// Takes a fraction of the character's life, and returns the fraction lost in all. This does
    /// not kill: the caller calls [`Self::kill`] once the result reaches 1.
    pub(super) fn wound(&mut self, fraction_of_life: f32) -> f32 {
        if self.dead {
            self.wounds = 1.0;
        } else {
            self.wounds += fraction_of_life;
        }
        self.wounds
    }

    /// Marks the victim as dead, and credits the killer. A suicide or a corpse earns nothing.
    pub(super) fn kill(
        graph: &mut Graph,
        victim: Handle<Node>,
        killer: Handle<Node>,
        is_head_shot: bool,
    ) {
        let was_alive = script::<Self>(graph, victim).is_some_and(|fighter| !fighter.dead);
        if victim != killer && was_alive {
            tell(graph, killer, |fighter: &mut Self| {
                fighter.tally.kills += 1;
                if is_head_shot {
                    fighter.tally.head_shots += 1;
                }
            });
        }
        tell(graph, victim, Self::die);
    }

    /// Returns the kills since the last call.
    pub(super) fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.tally)
    }

    /// Returns whether a character is alive, on its feet, and done with getting up.
    pub fn is_up(graph: &Graph, character: Handle<Node>) -> bool {
        script::<RagdollController>(graph, character)
            .is_none_or(|ragdoll| ragdoll.state() == RagdollState::Alive)
            && script::<Self>(graph, character).is_none_or(|fighter| !fighter.dead && !fighter.busy)
    }

    /// Returns for how long the character has lain dead, or 0 if it is alive.
    pub(super) fn seconds_dead(&self) -> f32 {
        if self.dead { self.down_for } else { 0.0 }
    }

    /// Heals a character, and puts it on its feet at once.
    pub(super) fn revive(graph: &mut Graph, character: Handle<Node>) {
        tell(graph, character, |fighter: &mut Self| {
            fighter.dead = false;
            fighter.down_for = 0.0;
            fighter.wounds = 0.0;
        });
        tell(graph, character, RagdollController::reset);
        tell(graph, character, |animator: &mut Animator| {
            // Forget the motion and the gestures, and start no new clip.
            animator.cut_to(None)
        });
    }

    fn get_up(&mut self, graph: &mut Graph, character: Handle<Node>, is_face_up: bool) {
        // Locomotion chooses its clips for getting up by itself.
        let clip = if script::<Locomotion>(graph, character).is_some() {
            None
        } else if is_face_up {
            Some(self.from_back.as_str())
        } else {
            Some(self.from_front.as_str())
        };
        tell(graph, character, |animator: &mut Animator| {
            animator.cut_to(clip)
        });
        tell(graph, character, RagdollController::get_up);

        self.busy = true;
        self.down_for = 0.0;
    }
}

impl ScriptTrait for Fighter {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // The library's Springs script swings hair and other loose bones.
        // Springs is added here and not in the prefabs, because a saved instance inherits nothing
        // once its prefab has more scripts than it has.
        let node = &mut ctx.scene.graph[ctx.handle];
        if !node.has_script::<Springs>() {
            node.add_script(Springs::default());
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let character = ctx.handle;
        let Some(ragdoll) = script::<RagdollController>(graph, character) else {
            return Ok(());
        };

        let state = ragdoll.state();
        if !self.dead && matches!(state, RagdollState::Alive | RagdollState::GettingUp) {
            let is_clip_playing = script::<Animator>(graph, character)
                .is_some_and(Animator::is_gesturing)
                || script::<Locomotion>(graph, character).is_some_and(Locomotion::is_getting_up);
            if !is_clip_playing {
                self.busy = false;
            }
            self.down_for = 0.0;
            return Ok(());
        }

        self.down_for += ctx.dt;
        let has_rested = state == RagdollState::Frozen && self.down_for > *self.down_time / 2.0;
        if !self.dead && (has_rested || self.down_for > *self.down_time) {
            let is_face_up = ragdoll.is_face_up(graph);
            self.get_up(graph, character, is_face_up);
        }
        Ok(())
    }
}
