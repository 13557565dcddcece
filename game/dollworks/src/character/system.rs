//! The character system: one for each scene, and the owner of its tick.
//!
//! In its update, a script only enrols its node for a [`Stage`]. Once every script has had its
//! update, the system runs [`run_pass`]. A message that gives a character more work after that
//! starts another pass, over those characters alone.
//!
//! The system is a script on the scene's root, since the engine gives a library no other hook in
//! the tick. It is added on first use. Of its state, only the scene's own solver passes are saved.

use super::{
    latecomers,
    scene_state::{SceneState, Stage},
    tick::Tick,
};
use crate::{
    batch,
    equipment::loot,
    locomotion, pose,
    ragdoll::{self, physics::solver_boost::SolverBoost},
    runtime::Runtime,
    skeleton, springs,
};
use fyrox::{
    core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    engine::GraphicsContext,
    plugin::error::GameResult,
    scene::graph::Graph,
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};

/// Runs the characters of a scene. It is added to the scene's root by itself, and does nothing
/// anywhere else.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ac01")]
#[visit(optional)]
pub(crate) struct CharacterSystem {
    /// The scene's shared state. `None` until it is first used, and while it is lent out.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<Option<Box<SceneState>>>,
    /// Whether its first tick is over.
    #[visit(skip)]
    #[reflect(hidden)]
    has_ticked: Runtime<bool>,
    /// Gives the scene its own solver passes back when no ragdoll falls any more.
    #[reflect(hidden)]
    solver_boost: SolverBoost,
}

/// The message by which the system starts a pass. The engine delivers messages after every script's
/// update, so all nodes have enrolled by then, whatever their order.
#[derive(Debug, ScriptMessagePayload)]
struct RunPass;

/// The message by which the system acts after a game's answers to the events of a pass.
///
/// The engine has no hook between a tick's last message and drawing. So this goes to the back of
/// the queue again and again, and each time gets behind one more round of answers.
#[derive(Debug, ScriptMessagePayload)]
struct EndTick {
    rounds_left: u8,
}

/// How many rounds of messages, each an answer to the one before, [`EndTick`] waits for. A game that
/// hears of a death, tells a spawner and has that answer needs two.
const ROUNDS_OF_ANSWERS: u8 = 4;

/// Runs each stage on the nodes that have enrolled for it. This is the order of a tick.
pub(crate) fn run_pass(tick: &mut Tick) {
    ragdoll::downed::notice_pooled(tick);
    ragdoll::downed::enrol_unpooled(tick);

    // Ragdolls take in the last physics step first. A stumble moves the character's node, and the
    // clips must see that in order to walk with it.
    for character in tick.shared.take_enrolled(Stage::Ragdolls) {
        ragdoll::controller::advance(tick, character);
    }
    for character in tick.shared.take_enrolled(Stage::Clips) {
        let revival = None;
        locomotion::animate(tick, character, revival);
    }

    // Requests, such as to die or get up, come after the clips, so that each starts from this
    // tick's pose. A Ragdoll Budget, the script that limits falls and corpses, may answer a death
    // with more requests, so this repeats until none is left.
    let budgets = tick.shared.enrolled_in_tick(Stage::RagdollBudgets);
    loop {
        for character in tick.shared.take_enrolled(Stage::RagdollRequests) {
            ragdoll::controller::obey_requests(tick, character);
        }
        for character in tick.shared.take_enrolled(Stage::Loot) {
            loot::drop_after_fall(tick, character);
        }
        ragdoll::budget::enforce_all(tick, &budgets);
        if !tick.shared.has_enrolled(Stage::RagdollRequests) {
            break;
        }
    }

    // Animate revived bodies now. They would otherwise be drawn in their rest pose for a frame.
    for (node, revival) in std::mem::take(&mut tick.shared.revivals) {
        locomotion::animate(tick, node, Some(revival));
        tick.shared.enrol(Stage::Springs, node);
    }

    // A character's pipeline works out its pose from the clips and the changes on top of them.
    pose::runner::run_pipelines(tick);
    ragdoll::blows::land_all(tick);
    for character in tick.shared.take_enrolled(Stage::Springs) {
        springs::swing(tick, character);
    }
    // A part is a worn mesh on a body's skeleton. Its culling bounds follow that body's final pose.
    for part in tick.shared.enrolled_in_tick(Stage::PartBounds) {
        skeleton::shared::follow_host(tick.graph, part);
    }
}

/// Readies the characters that the game has spawned or enabled in answer to a message, and says which
/// are drawn in batches.
fn end_tick(tick: &mut Tick) {
    latecomers::ready_all(tick);
    ragdoll::downed::enrol_unpooled(tick);
    if tick.shared.has_enrolled(Stage::RagdollRequests) || tick.shared.has_enrolled(Stage::Clips) {
        tick.shared.is_ending_tick = true;
        run_pass(tick);
        tick.shared.is_ending_tick = false;
    }
    if tick.shared.has_graphics {
        batch::scene_node::update(tick);
    }
}

impl ScriptTrait for CharacterSystem {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<RunPass>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<EndTick>(ctx.handle);
        Ok(())
    }

    /// The root comes first in the engine's order, so this is the start of the tick.
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        if ctx.handle != ctx.scene.graph.get_root() {
            return Ok(());
        }
        let state = self.state.get_or_insert_default();
        // In its first tick the system is added late, after the updates of those that needed it.
        if *self.has_ticked {
            state.begin_tick(ctx.dt);
        }
        *self.has_ticked = true;
        state.has_graphics = matches!(ctx.graphics_context, GraphicsContext::Initialized(_));
        state.is_pass_due = true;
        ctx.message_sender.send_to_target(ctx.handle, RunPass);
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        let Some(shared) = self.state.as_deref_mut() else {
            return Ok(());
        };
        let mut tick = Tick {
            graph: &mut ctx.scene.graph,
            shared,
            resources: ctx.resource_manager,
            sender: Some(ctx.message_sender),
            dt: ctx.dt,
        };

        let rounds_left = if message.downcast_ref::<RunPass>().is_some() {
            tick.shared.is_pass_due = false;
            run_pass(&mut tick);
            Some(ROUNDS_OF_ANSWERS)
        } else if let Some(end) = message.downcast_ref::<EndTick>() {
            if end.rounds_left == 0 {
                end_tick(&mut tick);
            }
            end.rounds_left.checked_sub(1)
        } else {
            return Ok(());
        };
        if let Some(rounds_left) = rounds_left {
            ctx.message_sender
                .send_to_target(ctx.handle, EndTick { rounds_left });
        }

        self.solver_boost
            .apply(tick.graph, tick.shared.solver_passes_needed);
        Ok(())
    }
}

/// The shared state of a scene, which gets its system now if it has none. Code that a pass runs
/// must use [`Tick::shared`] instead, since the engine has then taken the system out of the graph.
pub(crate) fn state(graph: &mut Graph) -> &mut SceneState {
    state_slot(graph).get_or_insert_default()
}

/// Lends the shared state together with the graph, outside a pass.
pub(crate) fn with_state<T>(
    graph: &mut Graph,
    act: impl FnOnce(&mut Graph, &mut SceneState) -> T,
) -> T {
    with_scene_state(graph, |graph| graph, act)
}

/// As [`with_state`], for a caller that needs more of the scene than its graph.
pub(crate) fn with_scene_state<S, T>(
    scene: &mut S,
    graph_of: impl Fn(&mut S) -> &mut Graph,
    act: impl FnOnce(&mut S, &mut SceneState) -> T,
) -> T {
    let mut shared = state_slot(graph_of(scene)).take().unwrap_or_default();
    let result = act(scene, &mut shared);
    *state_slot(graph_of(scene)) = Some(shared);
    result
}

/// Enrols a node from a message, which may arrive after this tick's pass. It then asks for another.
pub(crate) fn enrol_late(ctx: &mut ScriptMessageContext, stage: Stage) {
    let root = ctx.scene.graph.get_root();
    let shared = state(&mut ctx.scene.graph);
    shared.enrol(stage, ctx.handle);
    if !shared.is_pass_due {
        shared.is_pass_due = true;
        ctx.message_sender.send_to_target(root, RunPass);
    }
}

/// The field of the scene's system that holds the shared state. The system is added if missing.
fn state_slot(graph: &mut Graph) -> &mut Option<Box<SceneState>> {
    let root = graph.get_root();
    let root = &mut graph[root];
    if !root.has_script::<CharacterSystem>() {
        root.add_script(CharacterSystem::default());
    }
    let system = root.try_get_script_mut::<CharacterSystem>();
    &mut system.expect("the root has just been given a system").state
}
