//! The [`Hud`] script.

use super::{
    arena::Arena,
    controls::Controls,
    dressing_room::DressingRoom,
    fighter::Fighter,
    player::{Offer, Player},
    prelude::*,
    screen::{Screen, Show},
};
use dollworks::ragdoll::RagdollBudget;
use fyrox::{
    asset::Resource,
    engine::GraphicsContext,
    gui::{UserInterface, key::KeyBinding},
    script::ScriptDeinitContext,
};

/// Shows the controls, what the interact key would do, the statistics and the pause.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a410")]
#[visit(optional)]
pub struct Hud {
    /// The UI file to show.
    pub hud: InheritableVariable<Option<Resource<UserInterface>>>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    screen: Screen,
    statistics: bool,
}

fn name(key: &KeyBinding) -> String {
    match key {
        KeyBinding::Some(code) => code.as_ref().trim_start_matches("Key").replace("ShiftLeft", "Shift"),
        KeyBinding::NotSet => "-".into(),
    }
}

/// The keys, and what each does.
fn help(controls: &Controls, crowd: u32, dressing: bool) -> Vec<(String, String)> {
    let walk =
        [&controls.forward, &controls.left, &controls.back, &controls.right].map(|key| name(key)).join(" ");
    let lines = if dressing {
        vec![("Drag".into(), "Turn"), ("Wheel".into(), "Zoom"), (walk, "Walk out")]
    } else {
        vec![
            (walk, "Run"),
            (name(&controls.slowly), "Walk"),
            (name(&controls.jump), "Jump"),
            ("Left click".into(), "Shoot"),
            ("Right click".into(), "Aim"),
            (name(&controls.throw), "Bomb"),
            (name(&controls.add_crowd), "Add #"),
            (name(&controls.statistics), "Statistics"),
            (name(&controls.pause), "Pause"),
        ]
    };
    lines.into_iter().map(|(key, does)| (key, does.replace('#', &crowd.to_string()))).collect()
}

fn prompt(graph: &Graph, key: &KeyBinding) -> Option<String> {
    let (node, player) = find::<Player>(graph)?;
    if script::<Fighter>(graph, node).is_some_and(Fighter::is_dead) {
        return Some("You came apart. Back in a moment.".into());
    }
    let does = match player.offer() {
        Some(Offer::Loot(_)) => "Take the clothes",
        Some(Offer::Mount(_)) => "Ride",
        Some(Offer::Dismount) => "Get off",
        None => {
            find::<DressingRoom>(graph).filter(|(_, room)| room.is_inviting()).map(|_| "Change clothes")?
        }
    };
    Some(format!("[{}]  {does}", name(key)))
}

fn statistics(graph: &Graph, graphics: &GraphicsContext) -> String {
    let (milliseconds, draw_calls) = match graphics {
        GraphicsContext::Initialized(graphics) => {
            let drawn = graphics.renderer.get_statistics();
            (1000.0 / drawn.frames_per_second.max(1) as f32, drawn.geometry.draw_calls)
        }
        GraphicsContext::Uninitialized(_) => (0.0, 0),
    };
    let (falling, corpses) =
        find::<RagdollBudget>(graph).map_or((0, 0), |(_, own)| (own.falling(), own.corpses()));
    let (living, most) = find::<Arena>(graph).map_or((0, 0), |(_, arena)| (arena.living(graph), *arena.most));
    format!(
        "Frame time: {milliseconds:.1} ms\nDraw calls: {draw_calls}\nOpponents: {living} of at most {most}\n\
         Live ragdolls: {falling}\nCorpses: {corpses}"
    )
}

impl ScriptTrait for Hud {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.run.screen = Screen::open(ctx.user_interfaces, &self.hud, "Hud: its Hud");
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, Run { screen, statistics: wants_statistics }) = (&ctx.scene.graph, &mut *self.run);
        let (Ok(ui), Some((_, controls))) = (ctx.user_interfaces.try_get(screen.ui), find::<Controls>(graph))
        else {
            return Ok(());
        };
        *wants_statistics ^= Controls::now(graph).statistics;
        let dressing = find::<DressingRoom>(graph).is_some_and(|(_, room)| room.is_occupied());
        let crowd = find::<Arena>(graph).map_or(0, |(_, arena)| *arena.crowd);
        let (keys, actions): (Vec<_>, Vec<_>) = help(controls, crowd, dressing).into_iter().unzip();

        screen.fit(ui);
        screen.set(ui, "keys", Show::Text(keys.join("\n")));
        screen.set(ui, "actions", Show::Text(actions.join("\n")));
        screen.set(ui, "crosshair", Show::Visible(!dressing));
        for (widget, text) in [
            ("prompt", prompt(graph, &controls.interact)),
            ("statistics", wants_statistics.then(|| statistics(graph, ctx.graphics_context))),
            ("pause", controls.is_paused().then(|| format!("Paused. {} goes on.", name(&controls.pause)))),
        ] {
            screen.set(ui, &format!("{widget} box"), Show::Visible(text.is_some()));
            screen.set(ui, widget, Show::Text(text.unwrap_or_default()));
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run.screen.close(ctx.user_interfaces);
        Ok(())
    }
}
