//! The [`Fighter`] script.

use super::{animator::Animator, prelude::*};
use dollworks::{locomotion::Locomotion, springs::Springs};

/// Gets a character up again after a fall, unless the fall was deadly. Put it beside a Ragdoll Controller.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a405")]
#[visit(optional)]
pub struct Fighter {
    /// The most seconds that it lies when knocked down. It gets up sooner if it has come to rest.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub down_time: InheritableVariable<f32>,
    /// For a state machine: the clip that gets it up from its back.
    pub from_back: InheritableVariable<String>,
    /// For a state machine: the clip that gets it up from its front.
    pub from_front: InheritableVariable<String>,
    #[reflect(hidden)]
    dead: bool,
    #[reflect(hidden)]
    down_for: f32,
    #[reflect(hidden)]
    busy: bool,
    /// It dies at 1.
    #[reflect(hidden)]
    wounds: f32,
    /// How many it has felled, and how many of those by a shot to the head.
    #[visit(skip)]
    #[reflect(hidden)]
    tally: [u32; 2],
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
            tally: [0; 2],
        }
    }
}

impl Fighter {
    /// Makes the fall that it is in, or is about to have, its last.
    pub fn die(&mut self) {
        self.dead = true;
    }

    pub fn is_dead(&self) -> bool {
        self.dead
    }

    /// Returns all its wounds.
    pub(super) fn wound(&mut self, share_of_life: f32) -> f32 {
        self.wounds = if self.dead {
            1.0
        } else {
            self.wounds + share_of_life
        };
        self.wounds
    }

    /// As [`Self::die`], and it counts for the killer.
    pub(super) fn fell(
        graph: &mut Graph,
        victim: Handle<Node>,
        killer: Handle<Node>,
        is_head_shot: bool,
    ) {
        if victim != killer && script::<Self>(graph, victim).is_some_and(|own| !own.dead) {
            tell(graph, killer, |own: &mut Self| {
                own.tally = [own.tally[0] + 1, own.tally[1] + u32::from(is_head_shot)]
            });
        }
        tell(graph, victim, Self::die);
    }

    pub(super) fn take_tally(&mut self) -> [u32; 2] {
        std::mem::take(&mut self.tally)
    }

    /// Whether it is on its feet, and done with getting up.
    pub fn is_up(graph: &Graph, character: Handle<Node>) -> bool {
        script::<RagdollController>(graph, character)
            .is_none_or(|ragdoll| ragdoll.state() == RagdollState::Alive)
            && script::<Self>(graph, character).is_none_or(|fighter| !fighter.dead && !fighter.busy)
    }

    /// For how many seconds it has lain dead.
    pub(super) fn dead_for(&self) -> f32 {
        if self.dead { self.down_for } else { 0.0 }
    }

    pub(super) fn revive(graph: &mut Graph, character: Handle<Node>) {
        tell(graph, character, |fighter: &mut Self| {
            (fighter.dead, fighter.down_for, fighter.wounds) = (false, 0.0, 0.0)
        });
        tell(graph, character, RagdollController::reset);
        tell(graph, character, |animator: &mut Animator| {
            animator.cut_to(None)
        });
    }
}

impl ScriptTrait for Fighter {
    // The prefabs cannot have the script: a saved instance inherits nothing once its prefab has more scripts than it.
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let node = &mut ctx.scene.graph[ctx.handle];
        if !node.has_script::<Springs>() {
            node.add_script(Springs::default());
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let Some(ragdoll) = script::<RagdollController>(graph, ctx.handle) else {
            return Ok(());
        };
        let state = ragdoll.state();
        if !self.dead && matches!(state, RagdollState::Alive | RagdollState::GettingUp) {
            self.busy &= script::<Animator>(graph, ctx.handle).is_some_and(Animator::is_gesturing)
                || script::<Locomotion>(graph, ctx.handle).is_some_and(Locomotion::is_getting_up);
            self.down_for = 0.0;
            return Ok(());
        }
        self.down_for += ctx.dt;
        let has_rested = state == RagdollState::Frozen && self.down_for > *self.down_time / 2.0;
        if !self.dead && (has_rested || self.down_for > *self.down_time) {
            let clip = if ragdoll.is_face_up(graph) {
                &self.from_back
            } else {
                &self.from_front
            };
            // Locomotion has clips of its own for this.
            let clip = script::<Locomotion>(graph, ctx.handle)
                .is_none()
                .then_some(clip.as_str());
            tell(graph, ctx.handle, |animator: &mut Animator| {
                animator.cut_to(clip)
            });
            tell(graph, ctx.handle, RagdollController::get_up);
            (self.busy, self.down_for) = (true, 0.0);
        }
        Ok(())
    }
}
