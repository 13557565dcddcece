//! The demo: a dressing room and an arena. It uses only the library's public interface.
//!
//! [`Controls`] turns input into an [`Intent`], which the other scripts read. The scripts find each
//! other by type, and each keeps working when another is removed. `docs/demo.md` lists them.

mod acting;
mod animator;
mod arena;
mod bomb;
mod camera;
mod controls;
mod damage;
mod dragging;
mod dressing_room;
mod fighter;
mod file_drop;
mod gun;
mod help;
mod horse;
mod hud;
mod intent;
mod level;
mod loading;
mod loot;
mod navigation;
mod opponent;
mod pages;
mod panel;
mod player;
mod prelude;
mod puff;
mod quality;
mod round;
mod screen;
mod sounds;
mod steps;
mod throng;
mod widgets;

pub use animator::Animator;
pub use arena::Arena;
pub use bomb::Bomb;
pub use camera::{GameCamera, View};
pub use controls::Controls;
pub use damage::Armour;
pub use dressing_room::{CloseUp, DressingRoom};
pub use fighter::Fighter;
pub use file_drop::FileDrop;
pub use gun::Gun;
pub use horse::Horse;
pub use hud::Hud;
pub use intent::Intent;
pub use loading::LoadingScreen;
pub use opponent::Opponent;
pub use panel::DemoPanel;
pub use player::{Offer, Player};
pub use puff::Puff;
pub use quality::AutoQuality;
pub use round::{Phase, Round, Standing};
pub use sounds::Sounds;
pub use widgets::on_track_click;

use dollworks::inspector::{add_editors, add_list_editors};
use fyrox::gui::{
    UserInterface, button::ButtonMessage, inspector::editors::PropertyEditorDefinitionContainer,
    message::UiMessage,
};
use fyrox::{core::pool::Handle, plugin::PluginRegistrationContext, scene::SceneContainer};

/// Registers the demo's scripts, under the names that the Inspector shows.
pub fn register(ctx: &PluginRegistrationContext) {
    let scripts = &ctx.serialization_context.script_constructors;
    scripts
        .add::<Animator>("Demo Animator")
        .add::<Arena>("Demo Arena")
        .add::<AutoQuality>("Demo Auto Quality")
        .add::<Bomb>("Demo Bomb")
        .add::<Controls>("Demo Controls")
        .add::<DemoPanel>("Demo Panel")
        .add::<DressingRoom>("Demo Dressing Room")
        .add::<Fighter>("Demo Fighter")
        .add::<FileDrop>("Demo File Drop")
        .add::<GameCamera>("Demo Game Camera")
        .add::<Gun>("Demo Gun")
        .add::<Horse>("Demo Horse")
        .add::<Hud>("Demo Hud")
        .add::<Opponent>("Demo Opponent")
        .add::<Player>("Demo Player")
        .add::<Puff>("Demo Puff")
        .add::<Round>("Demo Round")
        .add::<Sounds>("Demo Sounds");
}

/// Lets the Inspector edit the types that the demo's scripts have as fields.
pub fn register_property_editors(editors: &PropertyEditorDefinitionContainer) {
    add_editors::<View>(editors);
    add_editors::<Armour>(editors);
    add_list_editors::<Armour>(editors);
    add_editors::<CloseUp>(editors);
    add_list_editors::<CloseUp>(editors);
}

/// Passes a button's click on to the panel's script. The engine tells only plugins about clicks.
pub fn on_ui_message(scenes: &mut SceneContainer, message: &UiMessage, ui: Handle<UserInterface>) {
    if let Some(ButtonMessage::Click) = message.data() {
        for scene in scenes.iter_mut() {
            prelude::tell_first(&mut scene.graph, |panel: &mut DemoPanel| {
                panel.click(ui, message.destination())
            });
        }
    }
}

/// Disables the paused scenes if `hold` is set, and enables them if not. The engine draws only
/// enabled scenes, and updates those too. So the plugin disables a paused scene before each tick,
/// and enables it again afterwards.
pub fn hold_paused_scenes(scenes: &mut SceneContainer, hold: bool) {
    for scene in scenes.iter_mut() {
        if let Some((_, controls)) = prelude::find::<Controls>(&scene.graph)
            && controls.holds_the_scene()
        {
            scene.enabled.set_value_silent(!hold);
        }
    }
}
