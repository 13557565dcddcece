//! The [`AutoQuality`] script.

use super::{dressing_room::DressingRoom, prelude::*};
use fyrox::{
    core::{log::Log, parking_lot::Mutex},
    engine::GraphicsContext,
    graphics::error::FrameworkError,
    renderer::{QualitySettings, RenderPassStatistics, SceneRenderPass, SceneRenderPassContext},
    resource::texture::{TextureResource, TextureResourceExtension},
};
use std::{
    any::TypeId,
    cell::RefCell,
    rc::Rc,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

/// The engine counts frames by the second. The first seconds, and those after a change, compile shaders.
const WAIT: Duration = Duration::from_millis(2500);
/// From this step on, the arena has no shadows.
const NO_SHADOWS: i32 = 5;

/// Lowers the effects while frames are slow, then the resolution of the scene, and then drops its shadows. The UI stays sharp.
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
    /// Of the scene's picture, while that is smaller than the window.
    size: Option<[u32; 2]>,
    /// As last given to the renderer.
    shadows: Option<bool>,
    window: Option<Arc<Mutex<[u32; 2]>>>,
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

/// Copies the small picture onto the window. An image in the UI would run a shader for each of the window's pixels.
struct Enlarge {
    window: Weak<Mutex<[u32; 2]>>,
    /// A hot reload removes the passes of the plugin that it replaces.
    plugin: TypeId,
}

impl SceneRenderPass for Enlarge {
    fn on_ldr_render(
        &mut self,
        ctx: SceneRenderPassContext,
    ) -> Result<RenderPassStatistics, FrameworkError> {
        if let Some(window) = self
            .window
            .upgrade()
            .filter(|_| ctx.scene.rendering_options.render_target.is_some())
        {
            let ([width, height], own) = (
                window.lock().map(|pixels| pixels as i32),
                ctx.observer.viewport,
            );
            ctx.framebuffer.blit_to(
                &ctx.server.back_buffer(),
                0,
                0,
                own.w(),
                own.h(),
                0,
                0,
                width,
                height,
                true,
                false,
                false,
            );
        }
        Ok(RenderPassStatistics::default())
    }

    fn source_type_id(&self) -> TypeId {
        self.plugin
    }
}

impl ScriptTrait for AutoQuality {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (GraphicsContext::Initialized(graphics), run) =
            (&mut *ctx.graphics_context, &mut *self.run)
        else {
            return Ok(());
        };
        let now = Instant::now();
        if let Some(late) = now.checked_duration_since(*run.next_look.get_or_insert(now + WAIT)) {
            run.next_look = Some(now + WAIT);
            let rate = graphics.renderer.get_statistics().frames_per_second.max(1) as f32;
            // Much later means that the game was paused or hidden.
            if rate < *self.frame_rate && late < WAIT {
                run.step = (run.step
                    + (*self.frame_rate / rate).log2().clamp(1.0, 3.0).ceil() as i32)
                    .min(8);
            }
        }
        if run.step == 0 {
            return Ok(());
        }

        let dressing = DressingRoom::is_in_use(&ctx.scene.graph);
        let mut settings = QualitySettings::low();
        settings.csm_settings.enabled = dressing || run.step < NO_SHADOWS;
        if run.shadows.replace(settings.csm_settings.enabled) != run.shadows
            && let Err(error) = graphics.renderer.set_quality_settings(&settings)
        {
            Log::err(format!(
                "Auto Quality: the renderer refused lower settings ({error})."
            ));
        }

        let window: [u32; 2] = graphics.window.inner_size().into();
        *run.window
            .get_or_insert_with(|| {
                let shared = Arc::default();
                let own = ctx
                    .plugins
                    .iter()
                    .find(|plugin| plugin.assembly_name() == env!("CARGO_PKG_NAME"));
                let plugin = own.map_or(TypeId::of::<Self>(), |plugin| (**plugin).type_id());
                graphics
                    .renderer
                    .add_render_pass(Rc::new(RefCell::new(Enlarge {
                        window: Arc::downgrade(&shared),
                        plugin,
                    })));
                shared
            })
            .lock() = window;
        let lines = if dressing {
            *self.least_lines_dressing
        } else {
            *self.least_lines
        };
        let share = 0.5f32
            .sqrt()
            .powi(run.step - 1)
            .max(lines as f32 / window[1].max(1) as f32);
        let size =
            (share < 1.0).then(|| window.map(|pixels| ((pixels as f32 * share) as u32).max(1)));
        if std::mem::replace(&mut run.size, size) != size {
            let target =
                size.map(|[width, height]| TextureResource::new_render_target(width, height));
            ctx.scene
                .rendering_options
                .get_value_mut_silent()
                .render_target = target;
        }
        Ok(())
    }
}
