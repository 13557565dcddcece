//! The [`AutoQuality`] script, which trades picture quality for speed on a slow machine.
//!
//! The quality is a step from 0, the best, to [`MAX_STEP`], and only ever drops.

use super::{dressing_room::DressingRoom, prelude::*};
use fyrox::{
    core::{log::Log, parking_lot::Mutex},
    engine::GraphicsContext,
    graphics::error::FrameworkError,
    renderer::{
        QualitySettings, RenderPassStatistics, Renderer, SceneRenderPass, SceneRenderPassContext,
    },
    resource::texture::{TextureResource, TextureResourceExtension},
    scene::Scene,
};
use std::{
    any::TypeId,
    cell::RefCell,
    rc::Rc,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

/// The time between two checks of the frame rate. The engine counts frames by the second, and the
/// first seconds after the start or a change are slow because they compile shaders.
const CHECK_INTERVAL: Duration = Duration::from_millis(2500);
/// From this step on, the arena has no shadows.
const NO_SHADOWS_STEP: i32 = 5;
/// The step with the lowest quality.
const MAX_STEP: i32 = 8;
/// The most steps that the quality drops after one check.
const MAX_DROP: f32 = 3.0;

/// Lowers the effects while frames are slow, then the resolution of the scene, and then drops its
/// shadows. The UI stays sharp.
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
    /// The fewest lines of pixels in the dressing room, where detail counts for more than speed.
    #[reflect(min_value = 90.0, max_value = 4320.0)]
    pub least_lines_dressing: InheritableVariable<u32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<QualityState>,
}

/// What an [`AutoQuality`] works out while the game runs.
#[derive(Default)]
struct QualityState {
    /// 0 is the best quality, and 1 has few effects. Each step from there halves the pixels.
    step: i32,
    next_check: Option<Instant>,
    /// The size of the scene's picture in pixels, while that is smaller than the window.
    render_size: Option<[u32; 2]>,
    /// Whether shadows were on in the settings that the renderer was last given.
    has_shadows: Option<bool>,
    /// The window's size in pixels, shared with the [`Enlarge`] pass once that has been added.
    window_size: Option<Arc<Mutex<[u32; 2]>>>,
}

impl Default for AutoQuality {
    fn default() -> Self {
        Self {
            frame_rate: 20.0.into(),
            least_lines: 240.into(),
            least_lines_dressing: 400.into(),
            state: Runtime::default(),
        }
    }
}

/// A render pass that copies the scene's small picture onto the window. An image in the UI would be
/// slower, since it runs a shader for each of the window's pixels.
struct Enlarge {
    /// The window's size in pixels. The pass does nothing once the script, which owns it, is gone.
    window_size: Weak<Mutex<[u32; 2]>>,
    /// The game's plugin. A hot reload removes the passes of the plugin that it replaces.
    plugin: TypeId,
}

impl SceneRenderPass for Enlarge {
    fn on_ldr_render(
        &mut self,
        ctx: SceneRenderPassContext,
    ) -> Result<RenderPassStatistics, FrameworkError> {
        if let Some(window_size) = self.window_size.upgrade()
            && ctx.scene.rendering_options.render_target.is_some()
        {
            let [width, height] = window_size.lock().map(|pixels| pixels as i32);
            let viewport = ctx.observer.viewport;
            // The arguments are the source's corners, the destination's corners, and whether to
            // copy colour, depth and stencil.
            ctx.framebuffer.blit_to(
                &ctx.server.back_buffer(),
                0,
                0,
                viewport.w(),
                viewport.h(),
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

impl AutoQuality {
    /// Drops the quality if a check is due and finds the frame rate too low.
    fn check_frame_rate(&mut self, renderer: &Renderer) {
        let state = &mut *self.state;
        let now = Instant::now();
        let due = *state.next_check.get_or_insert(now + CHECK_INTERVAL);
        let Some(lateness) = now.checked_duration_since(due) else {
            return;
        };
        state.next_check = Some(now + CHECK_INTERVAL);

        let frame_rate = renderer.get_statistics().frames_per_second.max(1) as f32;
        // A check that comes very late means that the game was paused or hidden.
        if frame_rate < *self.frame_rate && lateness < CHECK_INTERVAL {
            // One step halves the pixels, so drop one for each doubling that is needed.
            let doublings = (*self.frame_rate / frame_rate).log2();
            let steps = doublings.clamp(1.0, MAX_DROP).ceil() as i32;
            state.step = (state.step + steps).min(MAX_STEP);
        }
    }

    /// Gives the renderer the low settings, the first time and whenever the shadows change.
    fn lower_effects(&mut self, renderer: &mut Renderer, is_dressing: bool) {
        let has_shadows = is_dressing || self.state.step < NO_SHADOWS_STEP;
        if self.state.has_shadows == Some(has_shadows) {
            return;
        }
        self.state.has_shadows = Some(has_shadows);

        let mut settings = QualitySettings::low();
        settings.csm_settings.enabled = has_shadows;
        if let Err(error) = renderer.set_quality_settings(&settings) {
            Log::err(format!(
                "Auto Quality: the renderer refused lower settings ({error})."
            ));
        }
    }

    /// Adds the [`Enlarge`] pass to the renderer, on behalf of `plugin`.
    fn add_enlarge_pass(&mut self, renderer: &mut Renderer, plugin: TypeId) {
        let window_size: Arc<Mutex<[u32; 2]>> = Arc::default();
        let pass = Enlarge {
            window_size: Arc::downgrade(&window_size),
            plugin,
        };
        renderer.add_render_pass(Rc::new(RefCell::new(pass)));
        self.state.window_size = Some(window_size);
    }

    /// Has the scene drawn into a texture of the size for the current step, if that is smaller than
    /// the window.
    fn lower_resolution(&mut self, scene: &mut Scene, window_size: [u32; 2], is_dressing: bool) {
        if let Some(shared) = &self.state.window_size {
            *shared.lock() = window_size;
        }

        let min_lines = if is_dressing {
            *self.least_lines_dressing
        } else {
            *self.least_lines
        };
        let [_, window_lines] = window_size;
        let min_scale = min_lines as f32 / window_lines.max(1) as f32;
        // Each step after the first halves the pixels, so it scales each side by √½.
        let scale = 0.5f32.sqrt().powi(self.state.step - 1).max(min_scale);
        let render_size = (scale < 1.0)
            .then(|| window_size.map(|pixels| ((pixels as f32 * scale) as u32).max(1)));

        if self.state.render_size != render_size {
            self.state.render_size = render_size;
            let target = render_size
                .map(|[width, height]| TextureResource::new_render_target(width, height));
            scene.rendering_options.get_value_mut_silent().render_target = target;
        }
    }
}

impl ScriptTrait for AutoQuality {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let GraphicsContext::Initialized(graphics) = &mut *ctx.graphics_context else {
            return Ok(());
        };
        self.check_frame_rate(&graphics.renderer);
        if self.state.step == 0 {
            return Ok(());
        }

        let is_dressing = DressingRoom::is_in_use(&ctx.scene.graph);
        self.lower_effects(&mut graphics.renderer, is_dressing);

        if self.state.window_size.is_none() {
            let game = ctx
                .plugins
                .iter()
                .find(|plugin| plugin.assembly_name() == env!("CARGO_PKG_NAME"));
            let plugin = game.map_or(TypeId::of::<Self>(), |plugin| (**plugin).type_id());
            self.add_enlarge_pass(&mut graphics.renderer, plugin);
        }
        let window_size: [u32; 2] = graphics.window.inner_size().into();
        self.lower_resolution(ctx.scene, window_size, is_dressing);
        Ok(())
    }
}
