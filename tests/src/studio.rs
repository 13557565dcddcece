//! Renders a scene from straight ahead or behind, and reads colours at positions in it.

use crate::prelude::*;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    engine::GraphicsContext,
    graphics::{ElementRange, framebuffer::ReadTarget},
    renderer::{bundle::RenderDataBundleStorage, observer::ObserverPosition},
    resource::texture::{TextureResource, TextureResourceExtension},
    scene::{
        EnvironmentLightingSource, Scene,
        base::BaseBuilder,
        camera::{CameraBuilder, Exposure, PerspectiveProjection, Projection},
        collider::BitMask,
        graph::Graph,
        light::{BaseLightBuilder, directional::DirectionalLightBuilder},
        transform::TransformBuilder,
    },
};
use image::RgbaImage;

/// The width and height of a photo.
const PIXELS: u32 = 480;
/// The camera's distance, in widths of the view. From this far there is almost no perspective.
const DISTANCE: f32 = 8.0;

/// The square of the scene that a photo shows.
#[derive(Clone, Copy)]
pub struct View {
    /// The middle of the square, in world space.
    pub centre: Vec3,
    /// The square's width and height, in metres.
    pub width: f32,
    /// Where the camera stands: 1 is in front (+Z), and -1 is behind.
    pub side: f32,
}

/// A rendered view of the scene.
pub struct Photo {
    /// The pixels, with the top row first.
    pub image: RgbaImage,
    /// What the camera's own pass asked the renderer for.
    pub drawn: Drawn,
    view: View,
}

/// Counts of what a pass draws.
#[derive(Default)]
pub struct Drawn {
    /// The draw calls of batches.
    pub batched_calls: usize,
    /// All other draw calls.
    pub plain_calls: usize,
    /// The triangles of both.
    pub triangles: usize,
}

impl Drawn {
    fn by_camera(graph: &Graph, camera: Handle<Node>) -> Self {
        let elapsed_time = 0.0;
        let storage = RenderDataBundleStorage::from_graph(
            graph,
            BitMask::all(),
            elapsed_time,
            &ObserverPosition::from_camera(graph[camera].as_camera()),
            "GBuffer".into(),
            Default::default(),
            &mut Default::default(),
        );

        let mut drawn = Self::default();
        for bundle in &storage.bundles {
            for call in &bundle.instances {
                if let ElementRange::Specific { count, .. } = call.element_range {
                    drawn.batched_calls += 1;
                    drawn.triangles += count;
                } else {
                    drawn.plain_calls += 1;
                    drawn.triangles += bundle.data.data_ref().geometry_buffer.len();
                }
            }
        }
        drawn
    }
}

impl Photo {
    /// Returns the red, green and blue, from 0 to 255, at a world X and Y.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        let View {
            centre,
            width,
            side,
        } = self.view;
        let to_pixel = |offset: f32| ((0.5 + offset / width) * PIXELS as f32) as u32;
        let column = to_pixel((x - centre.x) * side);
        let row = to_pixel(centre.y - y);
        Vec3::from_fn(|channel, _| self.image[(column, row)][channel].into())
    }

    /// Returns the colour in the top left corner.
    pub fn background(&self) -> Vec3 {
        Vec3::from_fn(|channel, _| self.image[(1, 1)][channel].into())
    }
}

/// Replaces the world's scene with an empty one.
pub fn clear_scene(world: &mut World) {
    world.set_scene(Scene::new());
}

/// Renders the scene, lit by a sun that is above the camera and to its right.
pub fn photo(world: &mut World, view: View) -> Photo {
    magnified_photo(world, view, 1)
}

/// As [`photo`], with the levels of detail of a picture that is `magnification` times smaller. It
/// shows what those do to an outline more finely than that picture's own pixels would.
pub fn magnified_photo(world: &mut World, view: View, magnification: u32) -> Photo {
    photo_detailed_for(world, view, PIXELS / magnification)
}

/// As [`photo`], in such detail that the engine draws every mesh, and nothing is batched.
pub fn unbatched_photo(world: &mut World, view: View) -> Photo {
    photo_detailed_for(world, view, 100 * PIXELS)
}

/// Takes a photo with the levels of detail of a picture that is so many pixels high.
fn photo_detailed_for(world: &mut World, view: View, screen_lines: u32) -> Photo {
    let scene = world.scene_mut();
    set_plain_backdrop(scene);
    let sun = add_sun(&mut scene.graph, view);
    let camera = add_camera(&mut scene.graph, view);
    // The tick lets scripts run. The update after it takes no time, and fits the camera to the
    // photo's size.
    world.run(1);
    world.scene_mut().update(
        Vector2::repeat(screen_lines as f32),
        0.0,
        Default::default(),
    );

    let image = render(world);
    let drawn = Drawn::by_camera(world.graph(), camera);
    world.graph_mut().remove_node(sun);
    world.graph_mut().remove_node(camera);

    // The last photo is kept for whoever wants to see why a test failed.
    image
        .save(std::env::temp_dir().join("dollworks-last-photo.png"))
        .unwrap();
    Photo { image, drawn, view }
}

/// Makes the scene draw into a texture, against near black and in grey ambient light.
fn set_plain_backdrop(scene: &mut Scene) {
    scene.set_skybox(None);
    let options = &mut *scene.rendering_options;
    options.render_target = Some(TextureResource::new_render_target(PIXELS, PIXELS));
    options.clear_color = Some(Color::opaque(8, 8, 8));
    options.environment_lighting_source = EnvironmentLightingSource::AmbientColor;
    options.ambient_lighting_color = Color::opaque(110, 110, 110);
}

fn placed(position: Vec3, rotation: Quat) -> BaseBuilder {
    BaseBuilder::new().with_local_transform(
        TransformBuilder::new()
            .with_local_position(position)
            .with_local_rotation(rotation)
            .build(),
    )
}

fn add_sun(graph: &mut Graph, view: View) -> Handle<Node> {
    // The engine's directional light shines from its node's +Y.
    let to_sun = math::arc(Vec3::y(), Vec3::new(0.4 * view.side, 0.7, 0.6 * view.side));
    let light = BaseLightBuilder::new(placed(Vec3::zeros(), to_sun).with_cast_shadows(false))
        .with_scatter_enabled(false);
    DirectionalLightBuilder::new(light).build(graph).to_base()
}

fn add_camera(graph: &mut Graph, view: View) -> Handle<Node> {
    let offset = Vec3::z() * view.side * DISTANCE * view.width;
    let lens = PerspectiveProjection {
        fov: 2.0 * (0.5 / DISTANCE).atan(),
        z_near: view.width,
        z_far: 2.0 * offset.norm(),
    };
    // `math::frame` makes a rotation from its Y and Z axes, and a camera looks along its +Z.
    CameraBuilder::new(placed(
        view.centre + offset,
        math::frame(Vec3::y(), -offset),
    ))
    .with_exposure(Exposure::Manual(1.0))
    .with_projection(Projection::Perspective(lens))
    .build(graph)
    .to_base()
}

/// Draws the world's scene, and reads the pixels back with the top row first.
fn render(world: &mut World) -> RgbaImage {
    let scene = world.scene;
    let engine = &mut *world.executor;
    let GraphicsContext::Initialized(graphics) = &mut engine.graphics_context else {
        unreachable!()
    };
    let (elapsed_time, dt) = (0.0, 0.0);
    let drawn = graphics
        .renderer
        .render_scene(
            scene,
            &engine.scenes[scene],
            elapsed_time,
            dt,
            &engine.resource_manager,
        )
        .unwrap();
    let pixels = drawn
        .scene_data
        .ldr_scene_framebuffer
        .read_pixels(ReadTarget::Color(0))
        .unwrap();
    image::imageops::flip_vertical(&RgbaImage::from_raw(PIXELS, PIXELS, pixels).unwrap())
}

/// Returns the letters of the channels that stand out, such as `r` for red and `gb` for cyan. A
/// grey gives none.
pub fn dominant_channels(colour: Vec3) -> String {
    /// A colour is grey if its channels differ by less than this, out of 255.
    const GREY_SPREAD: f32 = 25.0;
    /// A channel stands out if it is over this fraction of the brightest.
    const STANDS_OUT: f32 = 0.8;

    let is_grey = colour.max() - colour.min() < GREY_SPREAD;
    "rgb"
        .chars()
        .zip(&colour)
        .filter(|&(_, &value)| !is_grey && value > STANDS_OUT * colour.max())
        .map(|(letter, _)| letter)
        .collect()
}

/// Asserts that no channel of two colours differs by more than `levels`, out of 255.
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

/// Calls `work` on the main thread, once a window can be opened. Returns false if there is no
/// display.
pub fn with_display(mut work: impl FnMut(&fyrox::event_loop::ActiveEventLoop)) -> bool {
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
    let mut has_run = false;
    let outcome = event_loop.run_app(&mut RunOnce(|event_loop: &ActiveEventLoop| {
        work(event_loop);
        has_run = true;
    }));
    // Some X servers report an error as the window closes, which says nothing about the work.
    assert!(has_run, "{outcome:?}");
    true
}
