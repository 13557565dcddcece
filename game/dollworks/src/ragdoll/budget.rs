//! The [`RagdollBudget`] script, which limits how many bodies fall at once and how many corpses
//! stay. It keeps the order of the corpses itself, so that this is saved with the scene.

use super::{
    controller::{self, RagdollController},
    messages::{RagdollChange, RagdollEvent, RagdollMessage, Request},
};
use crate::{
    character::{Stage, Tick, capsule::top_node, system},
    equipment::EquipmentManager,
    math,
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    fxhash::FxHashSet,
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
    /// The most corpses that are kept, falling or frozen. Past it the oldest goes, once it has had
    /// its Grace Time. 0 means no limit.
    pub max_corpses: InheritableVariable<u32>,
    /// The seconds for which a body stays after its death, however many there are. It lets the
    /// player see each death, and lets the game get a character up again.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 0.5)]
    pub grace_time: InheritableVariable<f32>,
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
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<BudgetState>,
}

#[derive(Default)]
struct BudgetState {
    /// The last tick in which it took corpses and woke falls.
    last_tick: Option<u64>,

    /// The corpses that it announced in that tick, and takes in the next if it still must.
    announced: FxHashSet<Handle<Node>>,
}

impl Default for RagdollBudget {
    fn default() -> Self {
        Self {
            max_falling: 16.into(),
            max_corpses: 64.into(),
            grace_time: 5.0.into(),
            old_corpse: OldCorpse::Remove.into(),
            keep: Vec::new().into(),
            corpses: Vec::new(),
            falling: Vec::new(),
            interrupted: Vec::new(),
            state: Runtime::default(),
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
            RagdollChange::AboutToBeTaken => {}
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

    /// Announces the oldest corpses that are over Max Corpses and may go. It takes those that it
    /// announced in the last tick, so the game has had a chance to answer.
    fn limit_corpses(&mut self, tick: &mut Tick) {
        let announced = std::mem::take(&mut self.state.announced);
        self.corpses
            .retain(|&node| tick.graph.is_valid_handle(node) && !self.keep.contains(&node));
        let max_corpses = max_count(*self.max_corpses);
        if self.corpses.len() <= max_corpses {
            return;
        }

        // A corpse that the game has put in a pool is the game's, and costs nothing.
        let mut on_show = self.corpses.clone();
        on_show.retain(|&node| math::is_active(tick.graph, node));
        let mut excess = on_show.len().saturating_sub(max_corpses);
        for character in on_show {
            if excess == 0 {
                break;
            }
            if !self.may_take(tick, character) {
                continue;
            }
            excess -= 1;
            if announced.contains(&character) {
                self.take_away(tick, character);
            } else {
                self.state.announced.insert(character);
                let change = RagdollChange::AboutToBeTaken;
                tick.announce(RagdollEvent { character, change });
            }
        }
    }

    /// Whether a corpse has had its Grace Time and dropped its loot, and is not meant to get up.
    fn may_take(&self, tick: &Tick, character: Handle<Node>) -> bool {
        // It may have been under the node of another corpse, and gone with that.
        let controller = tick.graph.try_get_script_of::<RagdollController>(character);
        let Some(death_seconds) = controller.ok().and_then(RagdollController::death_seconds) else {
            return false;
        };
        if tick.shared.seconds - death_seconds < f64::from(*self.grace_time) {
            return false;
        }

        let mut nodes = tick
            .graph
            .traverse_iter(character)
            .filter(|(_, node)| node.is_globally_enabled());
        !nodes.any(|(_, node)| {
            node.try_get_script()
                .is_some_and(EquipmentManager::owes_loot)
        })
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

    /// Removes or disables a corpse, together with the capsule body that carries it, if one does.
    fn take_away(&mut self, tick: &mut Tick, character: Handle<Node>) {
        // A body that still falls would otherwise go on falling when it comes out of the pool.
        controller::request(tick, character, Request::Plain(RagdollMessage::Freeze));
        let graph = &mut *tick.graph;
        for list in [&mut self.corpses, &mut self.falling, &mut self.interrupted] {
            remove_from(list, character);
        }
        let top = top_node(graph, character);
        match *self.old_corpse {
            OldCorpse::Remove => graph.remove_node(top),
            OldCorpse::Disable => {
                graph[top].set_enabled(false);
            }
        }
    }

    /// Wakes as many interrupted falls as there is room for.
    fn wake_interrupted(&mut self, tick: &mut Tick) {
        // A falling corpse that the game removes makes room, and sends no event.
        self.limit_falls(tick);
        while self.falling.len() < max_count(*self.max_falling) && !self.interrupted.is_empty() {
            let next = self.interrupted.remove(0);
            controller::request(tick, next, Request::Plain(RagdollMessage::Wake));
            self.falling.push(next);
        }
    }

    /// Takes in the events of one round of requests, and enforces both limits.
    fn enforce(&mut self, tick: &mut Tick, events: &[RagdollEvent]) {
        // Waking is done only once in a tick, or two corpses could interrupt each other without end.
        let now = Some(tick.shared.tick_number);
        let is_first_round = std::mem::replace(&mut self.state.last_tick, now) != now;
        if is_first_round && !self.interrupted.is_empty() {
            self.wake_interrupted(tick);
        }

        for &event in events {
            self.record_event(event);
            self.limit_falls(tick);
        }
        if is_first_round {
            self.limit_corpses(tick);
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
            budget.enforce(tick, &events);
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
