//! The [`RagdollBudget`] script, which limits how many bodies fall at once and how many corpses
//! stay. It keeps the order of the corpses itself, so that this is saved with the scene.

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

/// What a [`RagdollBudget`] does with the oldest corpse when there are too many.
// A scene stores the index of the variant, so add new ones only at the end.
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
    /// Removes it from the scene.
    #[default]
    Remove,
    /// Disables it, so that the game can enable it, reset it and use it again.
    Disable,
}

/// Limits the ragdolls of a scene. Put one on any node. With none there is no limit.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a206")]
#[visit(optional)]
pub struct RagdollBudget {
    /// The most ragdolls that fall at once. Past it the oldest is laid down with no physics, and
    /// settles when there is room. 0 means no limit.
    pub max_falling: InheritableVariable<u32>,
    /// The most corpses that are kept, falling or frozen. Past it the oldest goes. 0 means no
    /// limit.
    pub max_corpses: InheritableVariable<u32>,
    /// How a corpse goes: removed from the scene, or disabled so that the game can enable and reset
    /// it.
    pub old_corpse: InheritableVariable<OldCorpse>,
    /// Characters whose corpses never go, such as the player.
    pub keep: InheritableVariable<Vec<Handle<Node>>>,
    /// The characters that count toward Max Corpses, oldest first.
    #[reflect(hidden)]
    corpses: Vec<Handle<Node>>,
    /// The characters that are falling now, oldest first.
    #[reflect(hidden)]
    falling: Vec<Handle<Node>>,
    /// The characters whose falls it has cut short, and will wake when there is room, oldest first.
    #[reflect(hidden)]
    interrupted: Vec<Handle<Node>>,
    /// The last tick in which it looked for room for the interrupted falls.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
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
    /// The number of ragdolls that are falling now.
    pub fn falling(&self) -> usize {
        self.falling.len()
    }

    /// The number of corpses, falling or frozen, apart from those in [`Self::keep`].
    pub fn corpses(&self) -> usize {
        self.corpses.len()
    }

    /// Brings the three lists up to date with what has happened to one character.
    fn record_event(&mut self, RagdollEvent { character, change }: RagdollEvent) {
        match change {
            RagdollChange::Fell | RagdollChange::Woke => {
                remove_from(&mut self.interrupted, character);
                add_once(&mut self.corpses, character);
                add_once(&mut self.falling, character);
            }
            RagdollChange::Froze | RagdollChange::FellOutOfWorld => {
                remove_from(&mut self.falling, character);
            }
            RagdollChange::BeganGettingUp { .. } | RagdollChange::Revived => {
                remove_from(&mut self.corpses, character);
                remove_from(&mut self.falling, character);
                remove_from(&mut self.interrupted, character);
            }
        }
    }

    fn enforce_limits(&mut self, tick: &mut Tick) {
        self.limit_corpses(tick);
        self.limit_falls(tick);
    }

    /// Takes away the oldest corpses, until they are within Max Corpses.
    fn limit_corpses(&mut self, tick: &mut Tick) {
        self.corpses
            .retain(|&node| tick.graph.is_valid_handle(node) && !self.keep.contains(&node));
        while self.corpses.len() > max_count(*self.max_corpses) {
            let oldest = self.corpses.remove(0);
            self.take_away(tick, oldest);
            remove_from(&mut self.interrupted, oldest);
            // Other corpses may have been under its node, and gone with it.
            self.corpses
                .retain(|&node| tick.graph.is_valid_handle(node));
        }
    }

    /// Interrupts the oldest falls, until they are within Max Falling.
    fn limit_falls(&mut self, tick: &mut Tick) {
        self.falling
            .retain(|&node| math::is_active(tick.graph, node));
        self.interrupted
            .retain(|&node| math::is_active(tick.graph, node));
        while self.falling.len() > max_count(*self.max_falling) {
            let oldest = self.falling.remove(0);
            controller::request(tick, oldest, Request::Interrupt);
            self.interrupted.push(oldest);
        }
    }

    /// Removes or disables a corpse.
    fn take_away(&self, tick: &mut Tick, character: Handle<Node>) {
        if let Some(ragdoll) = tick.graph[character].try_get_script::<RagdollController>() {
            // A script does not hear that it is disabled. So the budget posts the notice that wakes
            // the corpses which lie on this one.
            if let Some(limbs) = ragdoll.lying_limbs() {
                let margin_metres = 0.0;
                tick.shared.fall_broadphase.post(
                    character,
                    NoticeKind::HasLeft,
                    limbs.into(),
                    margin_metres,
                );
            }
            if ragdoll.state() == RagdollState::Falling {
                controller::request(tick, character, Request::Plain(RagdollMessage::Freeze));
            }
        }

        // The top node is the capsule body that carries the character, or else the character.
        let top = top_node(tick.graph, character);
        match *self.old_corpse {
            OldCorpse::Remove => tick.graph.remove_node(top),
            OldCorpse::Disable => {
                tick.graph[top].set_enabled(false);
            }
        }
    }

    /// Wakes as many interrupted falls as there is room for. It does so only once in a tick, or two
    /// corpses could interrupt each other without end.
    fn wake_interrupted(&mut self, tick: &mut Tick) {
        let previous_wake = self.last_wake.replace(tick.shared.tick_number);
        let is_first_call = previous_wake != Some(tick.shared.tick_number);
        if !is_first_call || self.interrupted.is_empty() {
            return;
        }
        // A falling corpse that the game removes makes room, and sends no event.
        self.enforce_limits(tick);
        while self.falling.len() < max_count(*self.max_falling) && !self.interrupted.is_empty() {
            let next = self.interrupted.remove(0);
            controller::request(tick, next, Request::Plain(RagdollMessage::Wake));
            self.falling.push(next);
        }
    }
}

/// The count that a setting allows, where 0 means no limit.
fn max_count(setting: u32) -> usize {
    if setting == 0 {
        usize::MAX
    } else {
        setting as usize
    }
}

fn add_once(list: &mut Vec<Handle<Node>>, character: Handle<Node>) {
    if !list.contains(&character) {
        list.push(character);
    }
}

fn remove_from(list: &mut Vec<Handle<Node>>, character: Handle<Node>) {
    list.retain(|&other| other != character);
}

/// Gives the queued ragdoll events to the budget on each of these nodes, and has it enforce its
/// limits. This is a stage of the character system.
pub(crate) fn enforce_all(tick: &mut Tick, budgets: &[Handle<Node>]) {
    let events = std::mem::take(&mut tick.shared.ragdoll_events);
    for &node in budgets {
        tick.with_script(node, |budget: &mut RagdollBudget, tick| {
            budget.wake_interrupted(tick);
            for &event in &events {
                // A character that this budget has just disabled may have an event in the queue. It
                // must not be counted again.
                if math::is_active(tick.graph, event.character) {
                    budget.record_event(event);
                }
                budget.enforce_limits(tick);
            }
        });
    }
}

impl ScriptTrait for RagdollBudget {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // This has the next pass of the character system call `enforce_all` with this node.
        system::state(&mut ctx.scene.graph).enrol(Stage::RagdollBudgets, ctx.handle);
        Ok(())
    }
}
