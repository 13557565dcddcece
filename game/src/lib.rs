//! Modular characters for Fyrox: equipment, shared skeletons and ragdolls.
//!
//! [`Game`] is yours to grow. Another game takes the scripts with [`register`] and
//! [`register_property_editors`].

// {% if with_demo %}A new game can leave out the demo. These tags tell cargo-generate what goes with it.
#[cfg(feature = "demo")]
pub mod demo;

// {% endif %}Add your own modules here.
mod cache;
pub mod equipment;
pub mod import;
pub mod math;
pub mod orbit_camera;
pub mod packs;
pub mod problem;
mod project;
pub mod ragdoll;
pub mod ray;
mod register;
mod runtime;
pub mod showroom;
pub mod skeleton;
mod start;
mod turns;
mod workarounds;

pub use fyrox;
pub use project::{NAME, SCENE};
pub use register::{register, register_property_editors};

use fyrox::{
    core::{reflect::prelude::*, visitor::prelude::*},
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
};
use fyrox_ui::inspector::editors::PropertyEditorDefinitionContainer;
use std::sync::Arc;

#[derive(Debug, Default, Visit, Reflect)]
#[reflect(non_cloneable)]
#[non_exhaustive]
pub struct Game {}

impl Plugin for Game {
    fn register(&self, ctx: PluginRegistrationContext) -> GameResult {
        register(&ctx);
        // {% if with_demo %}The demo's scripts.
        #[cfg(feature = "demo")]
        demo::register(&ctx);
        // {% endif %}Add your own: ctx.serialization_context.script_constructors.add::<Mine>("Mine");
        Ok(())
    }

    fn register_property_editors(&self, editors: Arc<PropertyEditorDefinitionContainer>) {
        register_property_editors(&editors);
        // {% if with_demo %}The demo's types.
        #[cfg(feature = "demo")]
        demo::register_property_editors(&editors);
        // {% endif %}Add editors for your own types here.
    }

    // {% if with_demo %}The demo's pause and its panel.
    #[cfg(feature = "demo")]
    fn update(&mut self, ctx: &mut PluginContext) -> GameResult {
        demo::hold_paused_scenes(ctx.scenes, true);
        Ok(())
    }

    #[cfg(feature = "demo")]
    fn post_update(&mut self, ctx: &mut PluginContext) -> GameResult {
        demo::hold_paused_scenes(ctx.scenes, false);
        Ok(())
    }

    #[cfg(feature = "demo")]
    fn on_ui_message(
        &mut self,
        ctx: &mut PluginContext,
        message: &fyrox_ui::message::UiMessage,
        ui: fyrox::core::pool::Handle<fyrox_ui::UserInterface>,
    ) -> GameResult {
        demo::on_ui_message(ctx.scenes, message, ui);
        Ok(())
    }

    // {% endif %}`scene` is the file that the editor's Play button gives, if any.
    fn init(&mut self, scene: Option<&str>, mut ctx: PluginContext) -> GameResult {
        start::start::<Self>(&mut ctx, scene);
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
