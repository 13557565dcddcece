//! Your game. Everything in this folder is yours to change.
//!
//! The characters' scripts are in the library `dollworks`, in `game/dollworks`. An upgrade replaces
//! that folder, so keep your own code out of it.

// {% if with_demo %}A new game can leave out the demo. These tags tell cargo-generate what goes with it.
#[cfg(feature = "demo")]
pub mod demo;

// {% endif %}Add your own modules here.
pub mod camera;
pub mod gamepad;
mod moves;
pub mod player;
mod project;
mod spring_arm;
pub mod walker;

pub use project::{NAME, SCENE};

use fyrox::{
    core::{reflect::prelude::*, visitor::prelude::*},
    gui::inspector::editors::PropertyEditorDefinitionContainer,
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
};
use std::sync::Arc;

/// The game's plugin. It registers the scripts, and starts the first scene.
#[derive(Debug, Default, Visit, Reflect)]
#[reflect(non_cloneable)]
#[non_exhaustive]
pub struct Game {
    // {% if with_demo %}The demo's state.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[cfg(feature = "demo")]
    #[visit(skip)]
    #[reflect(hidden)]
    loading: dollworks::Runtime<demo::LoadingScreen>,
    // {% endif %}Add your own state here.
}

impl Plugin for Game {
    fn register(&self, ctx: PluginRegistrationContext) -> GameResult {
        dollworks::register::<Self>(&ctx);
        let scripts = &ctx.serialization_context.script_constructors;
        scripts.add::<player::PlayerController>("Player Controller");
        scripts.add::<camera::FollowCamera>("Follow Camera");
        // {% if with_demo %}The demo's scripts.
        #[cfg(feature = "demo")]
        demo::register(&ctx);
        // {% endif %}Add your own: scripts.add::<Mine>("Mine");
        Ok(())
    }

    fn register_property_editors(&self, editors: Arc<PropertyEditorDefinitionContainer>) {
        dollworks::register_property_editors(&editors);
        // {% if with_demo %}The demo's types.
        #[cfg(feature = "demo")]
        demo::register_property_editors(&editors);
        // {% endif %}Add editors for your own types here.
    }

    // {% if with_demo %}The demo's pause, its loading screen and its panel.
    #[cfg(feature = "demo")]
    fn update(&mut self, ctx: &mut PluginContext) -> GameResult {
        // A paused scene is disabled so that it is not updated, and then enabled to be drawn.
        let hold = true;
        demo::hold_paused_scenes(ctx.scenes, hold);
        Ok(())
    }

    #[cfg(feature = "demo")]
    fn post_update(&mut self, ctx: &mut PluginContext) -> GameResult {
        let hold = false;
        demo::hold_paused_scenes(ctx.scenes, hold);
        self.loading.update(
            ctx.user_interfaces,
            ctx.scenes,
            ctx.resource_manager,
            ctx.dt,
        );
        Ok(())
    }

    #[cfg(feature = "demo")]
    fn on_ui_message(
        &mut self,
        ctx: &mut PluginContext,
        message: &fyrox::gui::message::UiMessage,
        ui: fyrox::core::pool::Handle<fyrox::gui::UserInterface>,
    ) -> GameResult {
        demo::on_ui_message(ctx.scenes, message, ui);
        if let Ok(ui) = ctx.user_interfaces.try_get(ui) {
            // A click on a slider's track moves its knob there, which the engine does not do.
            demo::on_track_click(ui, message);
        }
        Ok(())
    }

    // {% endif %}`scene` is the file that the editor's Play button gives, if any.
    fn init(&mut self, scene: Option<&str>, mut ctx: PluginContext) -> GameResult {
        // {% if with_demo %}Play can also give a UI file, which has no scene to wait for.
        #[cfg(feature = "demo")]
        if scene.is_none_or(|path| path.ends_with(".rgs")) {
            self.loading.show(ctx.user_interfaces);
        }
        // {% endif %}This adds the outfit packs, and loads the scene.
        dollworks::start::<Self>(&mut ctx, NAME, SCENE, scene);
        Ok(())
    }
}
