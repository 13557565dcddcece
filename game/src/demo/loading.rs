//! Covers the window until the first scene has loaded, and its characters are dressed.

use super::{
    file_drop::FileDrop,
    prelude::*,
    screen::{Screen, Show},
    widgets::{PAPER, SAND, TEAL, label, named, plate},
};
use dollworks::locomotion::Locomotion;
use fyrox::{
    asset::manager::ResourceManager,
    gui::{
        BuildContext, HorizontalAlignment, Thickness, UiContainer, UserInterface,
        VerticalAlignment, progress_bar::ProgressBarBuilder, screen::ScreenBuilder,
        stack_panel::StackPanelBuilder, widget::WidgetBuilder,
    },
    scene::SceneContainer,
};

/// After this many seconds, a scene is shown even if its characters are not ready.
const TIMEOUT_SECONDS: f32 = 60.0;
/// Everything must be ready for this many ticks in a row, since one thing that has loaded can ask
/// for the next.
const REQUIRED_READY_TICKS: u32 = 5;
/// The fraction of the progress bar that stands for loading the scene.
const SCENE_FRACTION: f32 = 0.4;
/// The rest of the bar, which stands for dressing the characters.
const DRESSING_FRACTION: f32 = 0.6;

/// A cover over the window, with the game's name and a progress bar.
///
/// The plugin owns it. It is not a script, because scripts start only when their scene has loaded.
#[derive(Default)]
pub struct LoadingScreen {
    screen: Screen,
    /// From 0 to 1. It never goes back.
    progress: f32,
    /// For how many ticks in a row everything has been ready.
    ready_ticks: u32,
    seconds_waited: f32,
}

impl LoadingScreen {
    /// Puts the cover on top of all other UIs, replacing the one from an earlier call.
    pub fn show(&mut self, uis: &mut UiContainer) {
        // This is the size, in pixels, that all of the demo's UIs are laid out for.
        let mut ui = UserInterface::new(Vec2::new(1280.0, 720.0));
        build_cover(&mut ui.build_ctx(), self.progress);

        let new_screen = Screen::of(uis.add(ui));
        self.screen.close(uis);
        self.screen = new_screen;
    }

    /// Advances the progress bar, and removes the cover once everything is ready.
    pub fn update(
        &mut self,
        uis: &mut UiContainer,
        scenes: &SceneContainer,
        resources: &ResourceManager,
        dt: f32,
    ) {
        if !uis.is_valid_handle(self.screen.ui) {
            return;
        }
        // The last UI is drawn on top, so the cover is made again when a script has added one.
        let is_under_another_ui = uis
            .pair_iter()
            .last()
            .is_some_and(|(last, _)| last != self.screen.ui);
        if is_under_another_ui {
            self.show(uis);
        }

        let has_scene = scenes.iter().next().is_some();
        let is_all_ready = has_scene
            && resources.state().count_pending_resources() == 0
            && enabled_nodes(scenes).all(is_ready);
        if is_all_ready {
            self.ready_ticks += 1;
        } else {
            self.ready_ticks = 0;
        }

        let progress = if has_scene {
            SCENE_FRACTION + DRESSING_FRACTION * dressed_fraction(scenes)
        } else {
            // Nothing measures a scene's loading, so the bar creeps on with time.
            SCENE_FRACTION * self.seconds_waited / (self.seconds_waited + 1.0)
        };
        self.progress = self.progress.max(progress);
        self.seconds_waited += dt;

        let has_timed_out = has_scene && self.seconds_waited > TIMEOUT_SECONDS;
        if self.ready_ticks >= REQUIRED_READY_TICKS || has_timed_out {
            self.screen.close(uis);
            return;
        }

        let note = self.note(has_scene);
        let ui = &mut uis[self.screen.ui];
        self.screen.fit(ui);
        self.screen.set(ui, "loaded", Show::Progress(self.progress));
        self.screen.set(ui, "loading", Show::Text(note));
    }

    /// Returns the text under the progress bar.
    fn note(&self, has_scene: bool) -> String {
        if has_scene {
            "Dressing everyone".into()
        } else if self.seconds_waited < TIMEOUT_SECONDS {
            "Loading".into()
        } else {
            format!(
                "The scene has not loaded. See {}.log.",
                crate::project::NAME
            )
        }
    }
}

/// Builds the title, the progress bar and the note, in a column on a plain background. The last
/// argument of `label` is its font size, and that of `plate`, a coloured box, its corner radius.
fn build_cover(ctx: &mut BuildContext, progress: f32) {
    let title = label(ctx, WidgetBuilder::new(), crate::project::NAME, 56.0);

    let indicator = plate(WidgetBuilder::new(), TEAL, 5.0).build(ctx);
    let track = plate(WidgetBuilder::new(), SAND, 5.0).build(ctx);
    let bar_widget = named("loaded")
        .with_height(10.0)
        .with_margin(Thickness::uniform(20.0));
    let bar = ProgressBarBuilder::new(bar_widget)
        .with_indicator(indicator.to_base())
        .with_body(track.to_base())
        .with_progress(progress)
        .build(ctx);

    let note = label(ctx, named("loading"), "Loading", 18.0);
    let column = WidgetBuilder::new()
        .with_width(480.0)
        .with_horizontal_alignment(HorizontalAlignment::Center)
        .with_vertical_alignment(VerticalAlignment::Center)
        .with_children([title, bar.to_base(), note]);
    let column = StackPanelBuilder::new(column).build(ctx);

    let cover = plate(WidgetBuilder::new().with_child(column), PAPER, 0.0).build(ctx);
    ScreenBuilder::new(WidgetBuilder::new().with_child(cover)).build(ctx);
}

fn enabled_nodes(scenes: &SceneContainer) -> impl Iterator<Item = &Node> {
    scenes
        .iter()
        .flat_map(|scene| scene.graph.linear_iter())
        .filter(|node| node.is_globally_enabled())
}

/// Returns the fraction of the characters that are ready, or 0 if there are none.
fn dressed_fraction(scenes: &SceneContainer) -> f32 {
    let characters: Vec<&Node> = enabled_nodes(scenes)
        .filter(|node| node.has_script::<EquipmentManager>())
        .collect();
    let dressed = characters.iter().filter(|node| is_ready(node)).count();
    dressed as f32 / characters.len().max(1) as f32
}

/// Returns whether a node has no clothes, clips or dropped files left to load.
fn is_ready(node: &Node) -> bool {
    node.try_get_script().is_none_or(EquipmentManager::is_ready)
        && node.try_get_script().is_none_or(Locomotion::is_ready)
        && !node.try_get_script().is_some_and(FileDrop::is_busy)
}
