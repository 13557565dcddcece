//! The [`AutoQuality`] script.

use super::{dressing_room::DressingRoom, prelude::*, screen::Screen};
use fyrox::{
    core::log::Log,
    engine::GraphicsContext,
    gui::{
        UserInterface,
        image::{Image, ImageBuilder, ImageMessage},
        screen::ScreenBuilder,
        widget::WidgetBuilder,
    },
    renderer::QualitySettings,
    resource::texture::{TextureResource, TextureResourceExtension},
    script::ScriptDeinitContext,
};
use std::time::Instant;

/// Lowers the effects while frames are slow, and then the resolution of the scene. The UI stays sharp.
/// Put it before the scripts that show a UI, or the scene will cover them.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a411")]
#[visit(optional)]
pub struct AutoQuality {
    /// With fewer frames a second than this, the quality drops a step. 0 keeps it high.
    #[reflect(min_value = 0.0, max_value = 240.0, step = 5.0)]
    pub frame_rate: InheritableVariable<f32>,
    /// The fewest lines of pixels that the scene is drawn with.
    #[reflect(min_value = 90.0, max_value = 4320.0)]
    pub least_lines: InheritableVariable<u32>,
    /// The same in the dressing room, where detail counts for more than speed.
    #[reflect(min_value = 90.0, max_value = 4320.0)]
    pub least_lines_dressing: InheritableVariable<u32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    /// 0 is the best, and 1 has few effects. Each step from there halves the pixels.
    step: i32,
    next_look: Option<Instant>,
    /// Shows the smaller picture.
    screen: Screen,
    picture: Handle<Image>,
    size: Option<(u32, u32)>,
}

impl Default for AutoQuality {
    fn default() -> Self {
        Self {
            frame_rate: 20.0.into(),
            least_lines: 240.into(),
            least_lines_dressing: 400.into(),
            run: Runtime::default(),
        }
    }
}

impl ScriptTrait for AutoQuality {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let mut ui = UserInterface::new(Vec2::repeat(1.0));
        let unclickable = || WidgetBuilder::new().with_hit_test_visibility(false);
        self.run.picture = ImageBuilder::new(unclickable().with_visibility(false))
            .with_flip(true)
            .with_sync_with_texture_size(false)
            .with_keep_aspect_ratio(false)
            .build(&mut ui.build_ctx());
        ScreenBuilder::new(unclickable().with_child(self.run.picture)).build(&mut ui.build_ctx());
        self.run.screen = Screen::add(ctx.user_interfaces, ui, "Auto Quality");
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (GraphicsContext::Initialized(graphics), run) = (&mut *ctx.graphics_context, &mut *self.run)
        else {
            return Ok(());
        };
        // The engine counts frames by the second. The first seconds, and those after a change, compile shaders.
        let (now, wait) = (Instant::now(), std::time::Duration::from_secs_f32(2.5));
        let late = now.checked_duration_since(*run.next_look.get_or_insert(now + wait));
        if let Some(late) = late {
            run.next_look = Some(now + wait);
            let rate = graphics.renderer.get_statistics().frames_per_second as f32;
            // Much later means that the game was paused or hidden.
            if rate < *self.frame_rate && late < wait && run.step < 8 {
                run.step += if rate < *self.frame_rate / 3.0 { 2 } else { 1 };
                if let Err(error) = graphics.renderer.set_quality_settings(&QualitySettings::low()) {
                    Log::err(format!("Auto Quality: the renderer refused lower settings ({error})."));
                }
            }
        }

        let dressing = DressingRoom::is_in_use(&ctx.scene.graph);
        let lines = if dressing { *self.least_lines_dressing } else { *self.least_lines };
        let window = graphics.window.inner_size();
        let share = 0.5f32.sqrt().powi(run.step - 1).max(lines as f32 / window.height.max(1) as f32);
        let scaled = |pixels: u32| ((pixels as f32 * share) as u32).max(1);
        let size = (share < 1.0).then(|| (scaled(window.width), scaled(window.height)));
        if std::mem::replace(&mut run.size, size) != size {
            let target = size.map(|(width, height)| TextureResource::new_render_target(width, height));
            ctx.scene.rendering_options.get_value_mut_silent().render_target = target.clone();
            let ui = ctx.user_interfaces.try_get(run.screen.ui)?;
            ui.send(run.picture, fyrox::gui::widget::WidgetMessage::Visibility(target.is_some()));
            ui.send(run.picture, ImageMessage::Texture(target));
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run.screen.close(ctx.user_interfaces);
        Ok(())
    }
}
