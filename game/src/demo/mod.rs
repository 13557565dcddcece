//! The demo's own scripts. Delete this folder, and the two lines in `lib.rs` that use it, at will.

mod panel;

pub use panel::DemoPanel;

use fyrox::{
    core::pool::Handle, graph::SceneGraph, plugin::PluginRegistrationContext, scene::SceneContainer,
};
use fyrox_ui::{UserInterface, button::ButtonMessage, message::UiMessage};

pub fn register(ctx: &PluginRegistrationContext) {
    ctx.serialization_context.script_constructors.add::<DemoPanel>("Demo Panel");
}

/// The engine tells only plugins about clicks, so this passes them on to the panel's script.
pub fn on_ui_message(scenes: &mut SceneContainer, message: &UiMessage, ui: Handle<UserInterface>) {
    if let Some(ButtonMessage::Click) = message.data() {
        let nodes = scenes.iter_mut().flat_map(|scene| scene.graph.linear_iter_mut());
        for panel in nodes.filter_map(|node| node.try_get_script_mut::<DemoPanel>()) {
            panel.click(ui, message.destination());
        }
    }
}
