//! The [`Hud`] script.

use super::{
    arena::Arena,
    controls::Controls,
    dressing_room::DressingRoom,
    help,
    prelude::*,
    screen::{Screen, Show},
    sounds::Sounds,
};
use dollworks::ragdoll::RagdollBudget;
use fyrox::{
    asset::Resource, engine::GraphicsContext, gui::UserInterface, script::ScriptDeinitContext,
};

/// Shows the controls, what the interact key would do, the round, notices, the statistics and the pause.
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
    /// Its seconds left, and its text.
    notice: Option<(f32, String)>,
    volume: Option<u32>,
}

impl Hud {
    /// Shows a notice for long enough to read it.
    pub(super) fn say(graph: &mut Graph, text: String) {
        tell_first(graph, |hud: &mut Self| hud.run.say(text));
    }
}

impl Run {
    fn say(&mut self, text: String) {
        self.notice = Some((3.0 + text.len() as f32 / 12.0, text));
    }
}

fn statistics(graph: &Graph, graphics: &GraphicsContext) -> String {
    let (milliseconds, draw_calls) = match graphics {
        GraphicsContext::Initialized(graphics) => {
            let drawn = graphics.renderer.get_statistics();
            (
                1000.0 / drawn.frames_per_second.max(1) as f32,
                drawn.geometry.draw_calls,
            )
        }
        GraphicsContext::Uninitialized(_) => (0.0, 0),
    };
    let (falling, corpses) =
        find::<RagdollBudget>(graph).map_or((0, 0), |(_, own)| (own.falling(), own.corpses()));
    let (living, most) =
        find::<Arena>(graph).map_or((0, 0), |(_, arena)| (arena.living(graph), *arena.most));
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
        let (graph, run) = (&ctx.scene.graph, &mut *self.run);
        let (dressing, volume) = (
            DressingRoom::is_in_use(graph),
            find::<Sounds>(graph).map(|own| *own.1.volume),
        );
        if let (Some(before), Some(now)) = (std::mem::replace(&mut run.volume, volume), volume)
            && before != now
        {
            run.say(format!("Volume: {now}%"));
        }
        run.notice = run
            .notice
            .take()
            .map(|(left, text)| (left - ctx.dt, text))
            .filter(|own| own.0 > 0.0);
        let Run {
            screen,
            statistics: wants_statistics,
            notice,
            ..
        } = run;
        let (Ok(ui), Some((_, controls))) = (
            ctx.user_interfaces.try_get_mut(screen.ui),
            find::<Controls>(graph),
        ) else {
            return Ok(());
        };
        *wants_statistics ^= Controls::now(graph).statistics;
        let crowd = find::<Arena>(graph).map_or(0, |(_, arena)| *arena.crowd);
        let (keys, actions): (Vec<_>, Vec<_>) =
            help::list(controls, crowd, dressing).into_iter().unzip();

        screen.fit(ui);
        screen.set(ui, "keys", Show::Text(keys.join("\n")));
        screen.set(ui, "actions", Show::Text(actions.join("\n")));
        screen.set(ui, "crosshair", Show::Visible(!dressing));
        for (widget, text) in [
            ("prompt", help::prompt(graph, controls)),
            ("round", help::round(graph, controls).filter(|_| !dressing)),
            ("notice", notice.as_ref().map(|own| own.1.clone())),
            (
                "statistics",
                wants_statistics.then(|| statistics(graph, ctx.graphics_context)),
            ),
            (
                "pause",
                controls.is_paused().then(|| {
                    format!(
                        "Paused. Press {} to continue.",
                        help::key(controls, &controls.pause, "Start")
                    )
                }),
            ),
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
