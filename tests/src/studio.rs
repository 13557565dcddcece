//! Renders a scene from straight ahead or behind, and reads colours at places in it.

use crate::prelude::*;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    engine::GraphicsContext,
    graphics::framebuffer::ReadTarget,
    resource::texture::{TextureResource, TextureResourceExtension},
    scene::{
        EnvironmentLightingSource, Scene,
        base::BaseBuilder,
        camera::{CameraBuilder, Exposure, PerspectiveProjection, Projection},
        light::{BaseLightBuilder, directional::DirectionalLightBuilder},
        transform::TransformBuilder,
    },
};
use image::RgbaImage;

const PIXELS: u32 = 480;
/// In widths of the view. From this far, the view is almost flat.
const DISTANCE: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct View {
    pub centre: Vec3,
    pub width: f32,
    /// 1 from the front, and -1 from behind.
    pub side: f32,
}

pub struct Photo {
    pub image: RgbaImage,
    view: View,
}

impl Photo {
    /// Red, green and blue at a place in the scene.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        let View {
            centre,
            width,
            side,
        } = self.view;
        let [column, row] = [(x - centre.x) * side, centre.y - y]
            .map(|along| ((0.5 + along / width) * PIXELS as f32) as u32);
        Vec3::from_fn(|channel, _| self.image[(column, row)][channel].into())
    }

    pub fn background(&self) -> Vec3 {
        Vec3::from_fn(|channel, _| self.image[(1, 1)][channel].into())
    }
}

pub fn clear(world: &mut World) {
    world.set_scene(Scene::new());
}

/// The sun is above the camera and to its right.
pub fn photo(world: &mut World, view: View) -> Photo {
    let scene = world.scene_mut();
    scene.set_skybox(None);
    let options = &mut *scene.rendering_options;
    options.render_target = Some(TextureResource::new_render_target(PIXELS, PIXELS));
    options.clear_color = Some(Color::opaque(8, 8, 8));
    options.environment_lighting_source = EnvironmentLightingSource::AmbientColor;
    options.ambient_lighting_color = Color::opaque(110, 110, 110);

    let placed = |position, rotation| {
        BaseBuilder::new().with_local_transform(
            TransformBuilder::new()
                .with_local_position(position)
                .with_local_rotation(rotation)
                .build(),
        )
    };
    let to_sun = math::arc(Vec3::y(), Vec3::new(0.4 * view.side, 0.7, 0.6 * view.side));
    let sun = BaseLightBuilder::new(placed(Vec3::zeros(), to_sun).with_cast_shadows(false))
        .with_scatter_enabled(false);
    let sun = DirectionalLightBuilder::new(sun).build(&mut scene.graph);
    let away = Vec3::z() * view.side * DISTANCE * view.width;
    let lens = PerspectiveProjection {
        fov: 2.0 * (0.5 / DISTANCE).atan(),
        z_near: view.width,
        z_far: 2.0 * away.norm(),
    };
    let camera = CameraBuilder::new(placed(view.centre + away, math::frame(Vec3::y(), -away)));
    let camera = camera
        .with_exposure(Exposure::Manual(1.0))
        .with_projection(Projection::Perspective(lens))
        .build(&mut scene.graph);
    world.run(1);
    world
        .scene_mut()
        .update(Vector2::repeat(PIXELS as f32), 0.0, Default::default());

    let (handle, engine) = (world.scene, &mut *world.executor);
    let GraphicsContext::Initialized(graphics) = &mut engine.graphics_context else {
        unreachable!()
    };
    let drawn = graphics
        .renderer
        .render_scene(
            handle,
            &engine.scenes[handle],
            0.0,
            0.0,
            &engine.resource_manager,
        )
        .unwrap();
    let pixels = drawn
        .scene_data
        .ldr_scene_framebuffer
        .read_pixels(ReadTarget::Color(0))
        .unwrap();
    let image =
        image::imageops::flip_vertical(&RgbaImage::from_raw(PIXELS, PIXELS, pixels).unwrap());
    world.graph_mut().remove_node(sun);
    world.graph_mut().remove_node(camera);
    // For whoever wants to see why a test failed.
    image
        .save(concat!(env!("CARGO_TARGET_TMPDIR"), "/last-photo.png"))
        .unwrap();
    Photo { image, view }
}

/// The letters of the channels that stand out, such as `r` for red and `gb` for cyan. Empty for a grey.
pub fn hue(colour: Vec3) -> String {
    let is_grey = colour.max() - colour.min() < 25.0;
    "rgb"
        .chars()
        .zip(&colour)
        .filter(|&(_, &value)| !is_grey && value > 0.8 * colour.max())
        .map(|(letter, _)| letter)
        .collect()
}

#[track_caller]
pub fn assert_alike(a: Vec3, b: Vec3, levels: f32, what: &str) {
    assert!(
        (a - b).amax() <= levels,
        "{what}: {a:?} and {b:?} differ by more than {levels}"
    );
}

/// Gives the world a window to draw in, with no effect that differs from one photo to the next.
pub fn open_window(world: &mut World, event_loop: &fyrox::event_loop::ActiveEventLoop) {
    world
        .executor
        .initialize_graphics_context(event_loop)
        .expect("the display has no OpenGL");
    let renderer = &mut world
        .executor
        .graphics_context
        .as_initialized_mut()
        .renderer;
    let quality = fyrox::renderer::QualitySettings {
        use_ssao: false,
        ..renderer.get_quality_settings()
    };
    renderer.set_quality_settings(&quality).unwrap();
}

/// Calls `work` on the main thread, once a window can be opened. Returns false if there is no display.
pub fn with_display(work: impl FnMut(&fyrox::event_loop::ActiveEventLoop)) -> bool {
    use fyrox::{
        application::ApplicationHandler,
        event::WindowEvent,
        event_loop::{ActiveEventLoop, EventLoop},
        window::WindowId,
    };

    struct RunOnce<F>(F);

    impl<F: FnMut(&ActiveEventLoop)> ApplicationHandler for RunOnce<F> {
        fn resumed(&mut self, event_loop: &ActiveEventLoop) {
            let Self(work) = self;
            work(event_loop);
            event_loop.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }

    let Ok(event_loop) = EventLoop::new() else {
        return false;
    };
    event_loop.run_app(&mut RunOnce(work)).unwrap();
    true
}
