//! Covers the window until the first scene has loaded, and all in it are dressed.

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
        HorizontalAlignment, Thickness, UiContainer, UserInterface, VerticalAlignment,
        progress_bar::ProgressBarBuilder, screen::ScreenBuilder, stack_panel::StackPanelBuilder,
        widget::WidgetBuilder,
    },
    scene::SceneContainer,
};

/// In seconds: after this, whatever there is will be shown.
const PATIENCE: f32 = 60.0;
/// All must be ready for so many ticks, since one thing that has loaded can ask for the next.
const CALM_TICKS: u32 = 5;

/// It is no script, because scripts start only when their scene has loaded.
#[derive(Default)]
pub struct LoadingScreen {
    screen: Screen,
    progress: f32,
    calm_ticks: u32,
    waited: f32,
}

impl LoadingScreen {
    pub fn show(&mut self, uis: &mut UiContainer) {
        let mut ui = UserInterface::new(Vec2::new(1280.0, 720.0));
        let ctx = &mut ui.build_ctx();
        let title = label(ctx, WidgetBuilder::new(), crate::project::NAME, 56.0);
        let [bar, track] = [TEAL, SAND].map(|colour| {
            plate(WidgetBuilder::new(), colour, 5.0)
                .build(ctx)
                .to_base()
        });
        let bar = ProgressBarBuilder::new(
            named("loaded")
                .with_height(10.0)
                .with_margin(Thickness::uniform(20.0)),
        )
        .with_indicator(bar)
        .with_body(track)
        .with_progress(self.progress)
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
        let new = Screen::of(uis.add(ui));
        std::mem::replace(&mut self.screen, new).close(uis);
    }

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
        // The last UI is drawn on top.
        if uis
            .pair_iter()
            .last()
            .is_some_and(|(last, _)| last != self.screen.ui)
        {
            self.show(uis);
        }
        let nodes = || {
            scenes
                .iter()
                .flat_map(|scene| scene.graph.linear_iter())
                .filter(|node| node.is_globally_enabled())
        };
        let characters: Vec<_> = nodes()
            .filter(|node| node.has_script::<EquipmentManager>())
            .map(is_ready)
            .collect();
        let dressed =
            characters.iter().filter(|&&own| own).count() as f32 / characters.len().max(1) as f32;
        let has_scene = scenes.iter().next().is_some();
        let is_calm =
            has_scene && resources.state().count_pending_resources() == 0 && nodes().all(is_ready);
        self.calm_ticks = if is_calm { self.calm_ticks + 1 } else { 0 };
        self.progress = self.progress.max(if has_scene {
            0.4 + 0.6 * dressed
        } else {
            0.4 * self.waited / (self.waited + 1.0)
        });
        self.waited += dt;
        if self.calm_ticks >= CALM_TICKS || has_scene && self.waited > PATIENCE {
            return self.screen.close(uis);
        }
        let ui = &mut uis[self.screen.ui];
        let note = match has_scene {
            true => "Dressing everyone".into(),
            false if self.waited < PATIENCE => "Loading".into(),
            false => format!(
                "The scene has not loaded. See {}.log.",
                crate::project::NAME
            ),
        };
        self.screen.fit(ui);
        self.screen.set(ui, "loaded", Show::Progress(self.progress));
        self.screen.set(ui, "loading", Show::Text(note));
    }
}

fn is_ready(node: &Node) -> bool {
    node.try_get_script().is_none_or(EquipmentManager::is_ready)
        && node.try_get_script().is_none_or(Locomotion::is_ready)
        && !node.try_get_script().is_some_and(FileDrop::is_busy)
}
