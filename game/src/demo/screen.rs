//! One UI file on the screen. Its widgets are found by name, and a missing one is no fault.

use super::prelude::*;
use fyrox::{
    asset::Resource,
    core::{algebra::Matrix3, color::Color, log::Log},
    gui::{
        BuildContext, UiContainer, UiNode, UserInterface, brush::Brush,
        decorator::DecoratorMessage, message::MessageData, progress_bar::ProgressBarMessage,
        scroll_bar::ScrollBar, text::TextMessage, widget::WidgetMessage,
    },
};
use std::collections::HashMap;

/// The size that the UI files are laid out for. They are scaled to fit any other.
const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);

#[derive(Clone, PartialEq)]
pub enum Show {
    Text(String),
    Visible(bool),
    Selected(bool),
    Colour(Color),
    Progress(f32),
}

#[derive(Default)]
pub struct Screen {
    pub ui: Handle<UserInterface>,
    scale: f32,
    /// What each widget was last told, so that an unchanged one costs no layout.
    shown: HashMap<(String, std::mem::Discriminant<Show>), Show>,
    /// Where each slider was last seen.
    sliders: HashMap<String, f32>,
}

impl Screen {
    /// `field` names the script and its field, for the error.
    pub fn open(
        uis: &mut UiContainer,
        file: &Option<Resource<UserInterface>>,
        field: &str,
    ) -> Self {
        let ui = file
            .as_ref()
            .and_then(|file| file.data_ref().as_loaded_ref().cloned());
        if ui.is_none() {
            Log::err(format!(
                "{field} is not set, or did not load. Choose a file from data/demo."
            ));
        }
        ui.map(|ui| Self::add(uis, ui, field)).unwrap_or_default()
    }

    /// A hot reload starts a script again without ending it, so a UI of the same name is replaced.
    pub fn add(uis: &mut UiContainer, mut ui: UserInterface, name: &str) -> Self {
        let old = uis
            .pair_iter()
            .find(|(_, old)| old[old.root()].name() == name)
            .map(|(old, _)| old);
        old.into_iter().for_each(|old| uis.remove(old));
        let root = ui.root();
        ui[root].set_name(name);
        Self::of(uis.add(ui))
    }

    pub fn of(ui: Handle<UserInterface>) -> Self {
        Self {
            ui,
            ..Self::default()
        }
    }

    pub fn close(&self, uis: &mut UiContainer) {
        if uis.is_valid_handle(self.ui) {
            uis.remove(self.ui);
        }
    }

    pub fn fit(&mut self, ui: &mut UserInterface) {
        // Scaled down, the root would cut off what is under it.
        let root = ui.root();
        *ui[root].clip_to_bounds = false;
        let scale = ui.screen_size().component_div(&DESIGN_SIZE).min().max(0.25);
        if std::mem::replace(&mut self.scale, scale) != scale {
            ui.send(
                ui.root(),
                WidgetMessage::RenderTransform(Matrix3::new_scaling(scale)),
            );
        }
    }

    /// Replaces a widget's children.
    pub fn fill(
        &mut self,
        ui: &mut UserInterface,
        name: &str,
        build: impl FnOnce(&mut BuildContext) -> Vec<Handle<UiNode>>,
    ) {
        let Some((parent, _)) = ui.find_by_name_from_root(name) else {
            return;
        };
        // The old ones stay until the message is handled, and must not be found meanwhile.
        for old in ui
            .traverse_handle_iter(parent)
            .filter(|&own| own != parent)
            .collect::<Vec<_>>()
        {
            ui[old].set_name("");
        }
        let children = build(&mut ui.build_ctx());
        ui.send(parent, WidgetMessage::ReplaceChildren(children.clone()));
        // Until then the new ones are under the root, and would show in the window's corner for a frame.
        for child in children {
            ui[child].set_visibility(false);
            ui.send(child, WidgetMessage::Visibility(true));
        }
        self.shown.clear();
        self.sliders.clear();
    }

    /// Returns where the player has moved a slider, in whole steps. One that has not been moved is set to `value`.
    pub fn slide(
        &mut self,
        ui: &mut UserInterface,
        name: &str,
        value: f32,
        step: f32,
    ) -> Option<f32> {
        let (slider, _) = ui.find_by_name_from_root(name)?;
        let slider = ui[slider].cast_mut::<ScrollBar>()?;
        let now = (*slider.value / step).round() * step;
        if self
            .sliders
            .insert(name.into(), now)
            .is_some_and(|last| last != now)
        {
            return Some(now);
        }
        if now != (value / step).round() * step {
            *slider.value = value;
            slider.invalidate_arrange();
            self.sliders.remove(name);
        }
        None
    }

    pub fn set(&mut self, ui: &UserInterface, name: &str, show: Show) {
        fn send(ui: &UserInterface, widget: Handle<UiNode>, message: impl MessageData) {
            ui.send(widget, message);
        }
        let before = self
            .shown
            .insert((name.into(), std::mem::discriminant(&show)), show.clone());
        let widget = (before.as_ref() != Some(&show)).then(|| ui.find_by_name_from_root(name));
        let Some((widget, _)) = widget.flatten() else {
            return;
        };
        match show {
            Show::Text(text) => send(ui, widget, TextMessage::Text(text)),
            Show::Visible(visible) => send(ui, widget, WidgetMessage::Visibility(visible)),
            Show::Selected(selected) => send(ui, widget, DecoratorMessage::Select(selected)),
            Show::Colour(colour) => send(
                ui,
                widget,
                WidgetMessage::Background(Brush::Solid(colour).into()),
            ),
            Show::Progress(share) => send(ui, widget, ProgressBarMessage::Progress(share)),
        }
    }
}
