//! The [`Hud`] script, which fills in the text that is shown over the game.
//!
//! The layout is a UI file. A [`Screen`] shows it, and sets its widgets by name.
//!
//! `find` returns the scene's first script of a type, with its node. `tell_first` calls a closure
//! with that script, and does nothing if there is none.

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

/// How long even the shortest notice is shown, in seconds.
const MIN_NOTICE_SECONDS: f32 = 3.0;
/// A notice stays for another second for each this many bytes of its text.
const READING_SPEED: f32 = 12.0;

/// Shows the controls, what the interact key would do, the round, notices, the statistics and the
/// pause.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a410")]
#[visit(optional)]
pub struct Hud {
    /// The UI file to show.
    pub hud: InheritableVariable<Option<Resource<UserInterface>>>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<HudState>,
}

/// What a [`Hud`] works out while the game runs.
#[derive(Default)]
struct HudState {
    screen: Screen,
    shows_statistics: bool,
    notice: Option<Notice>,
    /// The volume in the last tick, to notice a change.
    last_volume: Option<u32>,
}

/// A message that is shown for a while.
struct Notice {
    text: String,
    seconds_left: f32,
}

impl Hud {
    /// Shows a notice for long enough to read it.
    pub(super) fn say(graph: &mut Graph, text: String) {
        tell_first(graph, |hud: &mut Self| hud.state.say(text));
    }
}

impl HudState {
    fn say(&mut self, text: String) {
        let seconds_left = MIN_NOTICE_SECONDS + text.len() as f32 / READING_SPEED;
        self.notice = Some(Notice { text, seconds_left });
    }

    /// Announces a change of the volume, and counts the notice down.
    fn update_notice(&mut self, graph: &Graph, dt: f32) {
        let volume = find::<Sounds>(graph).map(|(_, sounds)| *sounds.volume);
        if let Some(percent) = volume
            && self.last_volume.is_some_and(|last| last != percent)
        {
            self.say(format!("Volume: {percent}%"));
        }
        self.last_volume = volume;

        if let Some(notice) = &mut self.notice {
            notice.seconds_left -= dt;
            if notice.seconds_left <= 0.0 {
                self.notice = None;
            }
        }
    }
}

/// Shows `text` in the widget of this name, or hides the box round it if there is none.
fn show_in_box(screen: &mut Screen, ui: &UserInterface, widget: &str, text: Option<String>) {
    screen.set(ui, &format!("{widget} box"), Show::Visible(text.is_some()));
    screen.set(ui, widget, Show::Text(text.unwrap_or_default()));
}

fn statistics_text(graph: &Graph, graphics: &GraphicsContext) -> String {
    let mut milliseconds: f32 = 0.0;
    let mut draw_calls = 0;
    if let GraphicsContext::Initialized(graphics) = graphics {
        let statistics = graphics.renderer.get_statistics();
        milliseconds = 1000.0 / statistics.frames_per_second.max(1) as f32;
        draw_calls = statistics.geometry.draw_calls;
    }

    let budget = find::<RagdollBudget>(graph);
    let falling = budget.map_or(0, |(_, budget)| budget.falling());
    let corpses = budget.map_or(0, |(_, budget)| budget.corpses());
    let arena = find::<Arena>(graph);
    let living = arena.map_or(0, |(_, arena)| arena.living(graph));
    let max_living = arena.map_or(0, |(_, arena)| *arena.most);

    format!(
        "Frame time: {milliseconds:.1} ms\n\
         Draw calls: {draw_calls}\n\
         Opponents: {living} of at most {max_living}\n\
         Live ragdolls: {falling}\n\
         Corpses: {corpses}"
    )
}

fn pause_text(controls: &Controls) -> String {
    // "Start" is the button that is named instead while a gamepad is in use.
    let key = help::key_name(controls, &controls.pause, "Start");
    format!("Paused. Press {key} to continue.")
}

impl ScriptTrait for Hud {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // The last argument names this script and its field, for the error if the file is missing.
        self.state.screen = Screen::open(ctx.user_interfaces, &self.hud, "Hud: its Hud");
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &ctx.scene.graph;
        let state = &mut *self.state;
        state.update_notice(graph, ctx.dt);

        let Ok(ui) = ctx.user_interfaces.try_get_mut(state.screen.ui) else {
            return Ok(());
        };
        let Some((_, controls)) = find::<Controls>(graph) else {
            return Ok(());
        };
        // This is true only in the tick in which the statistics key is pressed.
        if Controls::now(graph).statistics {
            state.shows_statistics = !state.shows_statistics;
        }

        let is_dressing = DressingRoom::is_in_use(graph);
        // The list of controls says how many opponents the crowd key adds.
        let crowd_size = find::<Arena>(graph).map_or(0, |(_, arena)| *arena.crowd);
        let (keys, actions): (Vec<_>, Vec<_>) = help::key_list(controls, crowd_size, is_dressing)
            .into_iter()
            .unzip();
        let screen = &mut state.screen;
        // Scales the UI to the window.
        screen.fit(ui);
        screen.set(ui, "keys", Show::Text(keys.join("\n")));
        screen.set(ui, "actions", Show::Text(actions.join("\n")));
        screen.set(ui, "crosshair", Show::Visible(!is_dressing));

        let round = help::round_status(graph, controls).filter(|_| !is_dressing);
        let notice = state.notice.as_ref().map(|notice| notice.text.clone());
        let statistics = state
            .shows_statistics
            .then(|| statistics_text(graph, ctx.graphics_context));
        let pause = controls.is_paused().then(|| pause_text(controls));
        show_in_box(screen, ui, "prompt", help::prompt(graph, controls));
        show_in_box(screen, ui, "round", round);
        show_in_box(screen, ui, "notice", notice);
        show_in_box(screen, ui, "statistics", statistics);
        show_in_box(screen, ui, "pause", pause);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.state.screen.close(ctx.user_interfaces);
        Ok(())
    }
}
