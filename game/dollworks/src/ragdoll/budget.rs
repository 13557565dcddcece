//! The [`RagdollBudget`] script. It keeps the order of the corpses itself, so that this is saved with the scene.

use super::{
    controller::{self, RagdollController},
    fall_broadphase::NoticeKind,
    messages::{RagdollChange, RagdollEvent, RagdollMessage, RagdollState, Request},
    suspend::top_node,
};
use crate::{
    character::{Stage, Tick, system},
    math,
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::node::Node,
    script::{ScriptContext, ScriptTrait},
};
use strum_macros::{AsRefStr, EnumString, VariantNames};

// Saved by position: only append.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Visit,
    Reflect,
    TypeUuidProvider,
    AsRefStr,
    EnumString,
    VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a205")]
#[non_exhaustive]
pub enum OldCorpse {
    #[default]
    Remove,
    Disable,
}

/// Limits the ragdolls of a scene. Put one on any node. With none there is no limit.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a206")]
#[visit(optional)]
pub struct RagdollBudget {
    /// The most ragdolls that fall at once. Past it the oldest is laid down with no physics, and settles when there is room. 0 means no limit.
    pub max_falling: InheritableVariable<u32>,
    /// The most corpses that are kept, falling or frozen. Past it the oldest goes. 0 means no limit.
    pub max_corpses: InheritableVariable<u32>,
    /// How a corpse goes: removed from the scene, or disabled so that the game can enable and reset it.
    pub old_corpse: InheritableVariable<OldCorpse>,
    /// Characters whose corpses never go, such as the player.
    pub keep: InheritableVariable<Vec<Handle<Node>>>,
    // Each is oldest first.
    #[reflect(hidden)]
    corpses: Vec<Handle<Node>>,
    #[reflect(hidden)]
    falling: Vec<Handle<Node>>,
    #[reflect(hidden)]
    interrupted: Vec<Handle<Node>>,
    /// The last tick in which it woke those.
    #[visit(skip)]
    #[reflect(hidden)]
    last_wake: Runtime<Option<u64>>,
}

impl Default for RagdollBudget {
    fn default() -> Self {
        Self {
            max_falling: 16.into(),
            max_corpses: 64.into(),
            old_corpse: OldCorpse::Remove.into(),
            keep: Vec::new().into(),
            corpses: Vec::new(),
            falling: Vec::new(),
            interrupted: Vec::new(),
            last_wake: Runtime::default(),
        }
    }
}

impl RagdollBudget {
    pub fn falling(&self) -> usize {
        self.falling.len()
    }

    pub fn corpses(&self) -> usize {
        self.corpses.len()
    }

    fn note(&mut self, RagdollEvent { character, change }: RagdollEvent) {
        let forget = |list: &mut Vec<Handle<Node>>| list.retain(|&other| other != character);
        match change {
            RagdollChange::Fell | RagdollChange::Woke => {
                forget(&mut self.interrupted);
                for list in [&mut self.corpses, &mut self.falling] {
                    if !list.contains(&character) {
                        list.push(character);
                    }
                }
            }
            RagdollChange::Froze | RagdollChange::FellOutOfWorld => forget(&mut self.falling),
            _ => [&mut self.corpses, &mut self.falling, &mut self.interrupted]
                .into_iter()
                .for_each(forget),
        }
    }

    /// Removes the oldest corpses and interrupts the oldest falls, until both are within their limits.
    fn enforce(&mut self, tick: &mut Tick) {
        self.corpses
            .retain(|&node| tick.graph.is_valid_handle(node) && !self.keep.contains(&node));
        while self.corpses.len() > limit(*self.max_corpses) {
            let oldest = self.corpses.remove(0);
            self.take_away(tick, oldest);
            self.interrupted.retain(|&other| other != oldest);
            // Others may have been under its node.
            self.corpses
                .retain(|&node| tick.graph.is_valid_handle(node));
        }

        self.falling
            .retain(|&node| math::is_active(tick.graph, node));
        self.interrupted
            .retain(|&node| math::is_active(tick.graph, node));
        while self.falling.len() > limit(*self.max_falling) {
            let oldest = self.falling.remove(0);
            controller::request(tick, oldest, Request::Interrupt);
            self.interrupted.push(oldest);
        }
    }

    /// Removes or disables a corpse.
    fn take_away(&self, tick: &mut Tick, character: Handle<Node>) {
        if let Some(ragdoll) = tick.graph[character].try_get_script::<RagdollController>() {
            // A script does not hear that it is disabled, so it cannot tell those that lie on it.
            if let Some(limbs) = ragdoll.lying_limbs() {
                tick.shared
                    .falls
                    .post(character, NoticeKind::HasLeft, limbs.into(), 0.0);
            }
            if ragdoll.state() == RagdollState::Falling {
                controller::request(tick, character, Request::Plain(RagdollMessage::Freeze));
            }
        }
        let whole = top_node(tick.graph, character);
        match *self.old_corpse {
            OldCorpse::Remove => tick.graph.remove_node(whole),
            OldCorpse::Disable => {
                tick.graph[whole].set_enabled(false);
            }
        }
    }

    /// Gives interrupted falls the room that there is. It does so only once in a tick, or two corpses
    /// could take each other's place without end.
    fn wake_interrupted(&mut self, tick: &mut Tick) {
        let is_first_call = self.last_wake.replace(tick.shared.tick) != Some(tick.shared.tick);
        if !is_first_call || self.interrupted.is_empty() {
            return;
        }
        // A falling corpse that the game removes makes room, and sends no event.
        self.enforce(tick);
        while self.falling.len() < limit(*self.max_falling) && !self.interrupted.is_empty() {
            let next = self.interrupted.remove(0);
            controller::request(tick, next, Request::Plain(RagdollMessage::Wake));
            self.falling.push(next);
        }
    }
}

fn limit(most: u32) -> usize {
    if most == 0 { usize::MAX } else { most as usize }
}

/// The stage of the character system in which the budgets hear what the ragdolls have done, and answer.
pub(crate) fn enforce_all(tick: &mut Tick, budgets: &[Handle<Node>]) {
    let events = std::mem::take(&mut tick.shared.ragdoll_events);
    for &node in budgets {
        tick.with_script(node, |budget: &mut RagdollBudget, tick| {
            budget.wake_interrupted(tick);
            for &event in &events {
                // One that this budget has just disabled may still have been woken.
                if math::is_active(tick.graph, event.character) {
                    budget.note(event);
                }
                budget.enforce(tick);
            }
        });
    }
}

impl ScriptTrait for RagdollBudget {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        system::state(&mut ctx.scene.graph).enrol(Stage::RagdollBudgets, ctx.handle);
        Ok(())
    }
}
