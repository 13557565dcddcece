//! Modular characters for Fyrox: equipment, shared skeletons and ragdolls.
//!
//! [`Game`] is yours to grow. Another game takes the scripts with [`register`] and
//! [`register_property_editors`].

mod cache;
pub mod demo;
pub mod equipment;
pub mod import;
pub mod math;
pub mod orbit_camera;
pub mod problem;
pub mod ragdoll;
mod register;
mod runtime;
pub mod skeleton;
mod workarounds;

pub use fyrox;
pub use register::{register, register_property_editors};

use fyrox::{
    core::{pool::Handle, reflect::prelude::*, visitor::prelude::*},
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
};
use fyrox_ui::{UserInterface, inspector::editors::PropertyEditorDefinitionContainer, message::UiMessage};
use std::sync::Arc;

/// Names the window, the log and the folder for saved looks.
pub const NAME: &str = "Dollworks";

#[derive(Debug, Default, Visit, Reflect)]
#[reflect(non_cloneable)]
#[non_exhaustive]
pub struct Game {}

impl Plugin for Game {
    fn register(&self, ctx: PluginRegistrationContext) -> GameResult {
        register(&ctx);
        demo::register(&ctx);
        Ok(())
    }

    fn register_property_editors(&self, editors: Arc<PropertyEditorDefinitionContainer>) {
        register_property_editors(&editors);
    }

    fn init(&mut self, scene: Option<&str>, mut ctx: PluginContext) -> GameResult {
        ctx.load_scene_or_ui::<Self>(scene.unwrap_or("data/scene.rgs"));
        Ok(())
    }

    fn on_ui_message(
        &mut self,
        ctx: &mut PluginContext,
        message: &UiMessage,
        ui: Handle<UserInterface>,
    ) -> GameResult {
        demo::on_ui_message(ctx.scenes, message, ui);
        Ok(())
    }
}

/// Drops the shared meshes and plans that no character is using, as at the end of a level. Without
/// this each cache keeps its 128 latest. The engine frees an unused file by itself after a minute.
pub fn free_unused() {
    trim_caches(cache::Keep::InUse);
}

/// Call it after reloading a file, so that what is put on from then on is made from the new one.
pub fn forget_plans() {
    trim_caches(cache::Keep::Nothing);
}

fn trim_caches(keep: cache::Keep) {
    equipment::trim_caches(keep);
    ragdoll::trim_caches(keep);
    skeleton::trim_caches(keep);
}
