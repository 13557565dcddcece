//! The [`RagdollBudget`] script. It changes the state of a controller by messages alone.

use super::{
    controller::RagdollController,
    messages::{Interrupt, RagdollChange, RagdollEvent, RagdollMessage, RagdollState},
    suspend::top_node,
};
use crate::{math, workarounds::announce};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{
        ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptMessageSender, ScriptTrait,
    },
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

    fn enforce(&mut self, graph: &mut Graph, now: f32, sender: &ScriptMessageSender) {
        self.corpses
            .retain(|&node| graph.is_valid_handle(node) && !self.keep.contains(&node));
        while self.corpses.len() > limit(*self.max_corpses) {
            let oldest = self.corpses.remove(0);
            let corpse = graph[oldest].try_get_script::<RagdollController>();
            let is_falling = corpse.is_some_and(|corpse| corpse.state() == RagdollState::Falling);
            // A script does not hear that it is disabled.
            corpse
                .into_iter()
                .for_each(|corpse| corpse.run.tell_of_leaving(graph, now));
            let whole = top_node(graph, oldest);
            if is_falling {
                sender.send_to_target(oldest, RagdollMessage::Freeze);
            }
            match *self.old_corpse {
                OldCorpse::Remove => graph.remove_node(whole),
                OldCorpse::Disable => drop(graph[whole].set_enabled(false)),
            }
            self.interrupted.retain(|&other| other != oldest);
            self.corpses.retain(|&node| graph.is_valid_handle(node));
        }

        let is_active = |&node: &Handle<Node>| math::is_active(graph, node);
        self.falling.retain(is_active);
        self.interrupted.retain(is_active);
        while self.falling.len() > limit(*self.max_falling) {
            let oldest = self.falling.remove(0);
            sender.send_to_target(oldest, Interrupt);
            self.interrupted.push(oldest);
        }
    }

    /// Not in answer to an event, or two corpses could take each other's place without end in one tick.
    fn wake_interrupted(&mut self, sender: &ScriptMessageSender) {
        while self.falling.len() < limit(*self.max_falling) && !self.interrupted.is_empty() {
            let next = self.interrupted.remove(0);
            sender.send_to_target(next, RagdollMessage::Wake);
            self.falling.push(next);
        }
    }
}

fn limit(most: u32) -> usize {
    if most == 0 { usize::MAX } else { most as usize }
}

impl ScriptTrait for RagdollBudget {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<RagdollEvent>(ctx.handle);
        announce::allow_unheard::<RagdollMessage>(ctx);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // A falling corpse that the game removes makes room, and sends no event.
        if !self.interrupted.is_empty() {
            self.enforce(&mut ctx.scene.graph, ctx.elapsed_time, ctx.message_sender);
            self.wake_interrupted(ctx.message_sender);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(&event) = message.downcast_ref::<RagdollEvent>() {
            // One that this budget has just disabled may still have had a Wake on its way.
            if math::is_active(&ctx.scene.graph, event.character) {
                self.note(event);
            }
            self.enforce(&mut ctx.scene.graph, ctx.elapsed_time, ctx.message_sender);
        }
        Ok(())
    }
}
