//! Shows one UI on the screen. Its widgets are found by name, and a missing one is ignored.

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
/// The smallest scale that a UI is shown at, however small the window.
const MIN_SCALE: f32 = 0.25;

/// A property of a widget, and the value to give it.
#[derive(Clone, PartialEq)]
pub enum Show {
    /// The text of a label.
    Text(String),
    /// Whether the widget is shown.
    Visible(bool),
    /// Whether a button's decorator is lit up.
    Selected(bool),
    /// The colour of the background.
    Colour(Color),
    /// How full a progress bar is, from 0 to 1.
    Progress(f32),
}

/// A UI that has been added to the engine, and what its widgets were last set to.
#[derive(Default)]
pub struct Screen {
    /// The UI. The handle is invalid if the file did not load, or the screen has been closed.
    pub ui: Handle<UserInterface>,
    scale: f32,
    /// The last value of each property, by widget name, so that an unchanged one costs no layout.
    shown: HashMap<(String, std::mem::Discriminant<Show>), Show>,
    /// Where each slider was last seen.
    sliders: HashMap<String, f32>,
}

impl Screen {
    /// Shows a copy of a UI file, or logs an error if it is not loaded. `field` names the script
    /// and the field that the file came from.
    pub fn open(
        uis: &mut UiContainer,
        file: &Option<Resource<UserInterface>>,
        field: &str,
    ) -> Self {
        let ui = file
            .as_ref()
            .and_then(|file| file.data_ref().as_loaded_ref().cloned());
        let Some(ui) = ui else {
            Log::err(format!(
                "{field} is not set, or did not load. Choose a file from data/demo."
            ));
            return Self::default();
        };
        Self::add(uis, ui, field)
    }

    /// Adds a UI under a name. It replaces one of the same name, because a hot reload starts a
    /// script again without ending it.
    pub fn add(uis: &mut UiContainer, mut ui: UserInterface, name: &str) -> Self {
        let old = uis
            .pair_iter()
            .find(|(_, old)| old[old.root()].name() == name)
            .map(|(handle, _)| handle);
        if let Some(old) = old {
            uis.remove(old);
        }

        let root = ui.root();
        ui[root].set_name(name);
        Self::of(uis.add(ui))
    }

    /// Wraps a UI that has already been added.
    pub fn of(ui: Handle<UserInterface>) -> Self {
        Self {
            ui,
            ..Self::default()
        }
    }

    /// Removes the UI, if it is still there.
    pub fn close(&self, uis: &mut UiContainer) {
        if uis.is_valid_handle(self.ui) {
            uis.remove(self.ui);
        }
    }

    /// Scales the UI from its design size to fit the window.
    pub fn fit(&mut self, ui: &mut UserInterface) {
        // Scaled down, the root would cut off what is under it.
        let root = ui.root();
        *ui[root].clip_to_bounds = false;

        let scale = ui
            .screen_size()
            .component_div(&DESIGN_SIZE)
            .min()
            .max(MIN_SCALE);
        if self.scale != scale {
            self.scale = scale;
            ui.send(
                ui.root(),
                WidgetMessage::RenderTransform(Matrix3::new_scaling(scale)),
            );
        }
    }

    /// Replaces the children of the widget called `name` with those that `build` makes.
    pub fn fill(
        &mut self,
        ui: &mut UserInterface,
        name: &str,
        build: impl FnOnce(&mut BuildContext) -> Vec<Handle<UiNode>>,
    ) {
        let Some((parent, _)) = ui.find_by_name_from_root(name) else {
            return;
        };

        // The old widgets stay until the message is handled, and must not be found meanwhile.
        let old_widgets: Vec<_> = ui
            .traverse_handle_iter(parent)
            .filter(|&widget| widget != parent)
            .collect();
        for widget in old_widgets {
            ui[widget].set_name("");
        }

        let children = build(&mut ui.build_ctx());
        ui.send(parent, WidgetMessage::ReplaceChildren(children.clone()));
        // Until then the new widgets are under the root, and would flash in the window's corner.
        for child in children {
            ui[child].set_visibility(false);
            ui.send(child, WidgetMessage::Visibility(true));
        }

        self.shown.clear();
        self.sliders.clear();
    }

    /// Returns a slider's value, rounded to `step`, if the player has moved it. Otherwise sets the
    /// slider to `value`, and returns `None`.
    pub fn sync_slider(
        &mut self,
        ui: &mut UserInterface,
        name: &str,
        value: f32,
        step: f32,
    ) -> Option<f32> {
        let (slider, _) = ui.find_by_name_from_root(name)?;
        let slider = ui[slider].cast_mut::<ScrollBar>()?;
        let snap = |unrounded: f32| (unrounded / step).round() * step;

        let current = snap(*slider.value);
        let previous = self.sliders.insert(name.into(), current);
        if previous.is_some_and(|previous| previous != current) {
            return Some(current);
        }

        if current != snap(value) {
            *slider.value = value;
            slider.invalidate_arrange();
            // This change must not be taken for the player's on the next call.
            self.sliders.remove(name);
        }
        None
    }

    /// Sets a property of the widget called `name`, unless it was already set to that value.
    pub fn set(&mut self, ui: &UserInterface, name: &str, show: Show) {
        let key = (name.to_owned(), std::mem::discriminant(&show));
        let previous = self.shown.insert(key, show.clone());
        if previous.as_ref() == Some(&show) {
            return;
        }
        let Some((widget, _)) = ui.find_by_name_from_root(name) else {
            return;
        };

        match show {
            Show::Text(text) => send(ui, widget, TextMessage::Text(text)),
            Show::Visible(visible) => send(ui, widget, WidgetMessage::Visibility(visible)),
            Show::Selected(selected) => send(ui, widget, DecoratorMessage::Select(selected)),
            Show::Colour(colour) => {
                let brush = Brush::Solid(colour);
                send(ui, widget, WidgetMessage::Background(brush.into()));
            }
            Show::Progress(fraction) => send(ui, widget, ProgressBarMessage::Progress(fraction)),
        }
    }
}

fn send(ui: &UserInterface, widget: Handle<UiNode>, message: impl MessageData) {
    ui.send(widget, message);
}
