//! Benchmarks of the main thread's whole frame: the update, and drawing with a sun's shadows.
//!
//! The baseline is always 1,000 bare dolls on the engine's player. Each side has a scene of its own
//! in one engine, and they take turns. All stand on a 1.5 m grid and walk ahead.

use crate::{
    crowd::{WALK, median, milliseconds, start_stock_walk},
    horde,
    ratios::report,
};
use fyrox::{
    resource::model::ModelResourceExtension,
    scene::{
        Scene,
        base::BaseBuilder,
        light::{BaseLightBuilder, directional::DirectionalLightBuilder},
        transform::TransformBuilder,
    },
};
use std::process::Command;
use tests::{prelude::*, studio};

/// The argument that has this program run one of these benchmarks itself.
pub const IN_WINDOW: &str = "--in-window";

/// The distance between neighbours, in metres.
pub const SPACING: f32 = 1.5;
/// The characters of the baseline, and of each crowd of full characters.
const CHARACTER_COUNT: usize = 1000;
/// The random looks that full characters share. Each takes tens of milliseconds to build.
const LOOK_COUNT: u64 = 100;
/// The frames of each side that are timed.
pub const FRAMES: usize = 60;
/// The frames that are timed in one side's turn. Short turns even out the machine's changes of speed.
const FRAMES_PER_TURN: usize = 10;

/// Runs a benchmark in a new process. One process can open only one event loop, and Mesa chooses its
/// driver as it starts.
pub fn run_in_window(name: &str) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([IN_WINDOW, name]);
    if name != "frame_software" {
        // This driver draws nothing. It crashes if it has a thread of its own.
        command.env("GALLIUM_NOOP", "1").env("GALLIUM_THREAD", "0");
    }
    assert!(command.status().unwrap().success());
}

/// Opens a window, and runs the benchmark in it.
pub fn run_here(name: &str) {
    let has_display = studio::with_display(|event_loop| {
        let mut world = World::shipped();
        world
            .executor
            .initialize_graphics_context(event_loop)
            .unwrap();
        let budget = starter_budget(&world);
        match name {
            "horde" => horde::walking_and_blasted(&mut world),
            "horde_scale" => horde::scale(&mut world),
            "frame_plain" => compare_characters(&mut world, name, None, FRAMES),
            "frame" => compare_characters(&mut world, name, Some(budget), FRAMES),
            "closing_in" => closing_in(&mut world, budget),
            // Each frame of the baseline takes seconds.
            _ => compare_characters(&mut world, name, Some(budget), 3),
        }
    });
    if !has_display {
        println!("{name}: no window can be opened here, so it is not measured.");
    }
}

/// The starter's budget, with nobody under Keep.
fn starter_budget(world: &World) -> CrowdBudget {
    let starter = world.load_scene("data/starter.rgs").unwrap();
    let mut nodes = starter.graph.linear_iter();
    let budget = nodes.find_map(|node| node.try_get_script::<CrowdBudget>());
    let mut budget = budget.unwrap().clone();
    budget.keep.clear();
    budget
}

/// One side of a comparison.
pub struct Field {
    scene: Handle<Scene>,
    /// The nodes that are moved ahead in each frame.
    walkers: Vec<Handle<Node>>,
}

/// What one frame took.
#[derive(Clone, Copy)]
pub struct Frame {
    update_milliseconds: f32,
    render_milliseconds: f32,
    draw_calls: usize,
    triangles: usize,
}

impl Frame {
    pub fn milliseconds(&self) -> f32 {
        self.update_milliseconds + self.render_milliseconds
    }
}

impl Field {
    /// Makes a new scene the world's current one. It has a floor, a sun, and a camera over a corner.
    pub fn empty(world: &mut World) -> Self {
        let field = Self {
            scene: world.add_scene(Scene::new()),
            walkers: Vec::new(),
        };
        field.switch_to(world);
        world.add_block(-Vec3::y(), Vec3::new(2000.0, 1.0, 2000.0), Quat::identity());
        world.add_camera(Vec3::new(-2.0, 4.0, -2.0), Vec3::new(1.0, -0.1, 1.0));
        let to_sun = TransformBuilder::new()
            .with_local_rotation(math::arc(Vec3::y(), Vec3::new(0.4, 0.7, 0.6)))
            .build();
        DirectionalLightBuilder::new(BaseLightBuilder::new(
            BaseBuilder::new().with_local_transform(to_sun),
        ))
        .build(world.graph_mut());
        field
    }

    fn of_dolls(world: &mut World, places: impl Iterator<Item = Vec3>) -> Self {
        let mut field = Self::empty(world);
        let model = world.load_model(DOLL).unwrap();
        for place in places {
            let doll = model.instantiate(world.scene_mut());
            world.place(doll, place);
            field.walkers.push(doll);
        }
        field
    }

    /// The baseline.
    pub fn stock(world: &mut World) -> Self {
        let field = Self::of_dolls(world, grid());
        for (index, &doll) in field.walkers.iter().enumerate() {
            start_stock_walk(world.graph_mut(), doll, index);
        }
        field
    }

    /// Dolls that are dressed at random, are mortal, and walk with Locomotion.
    fn of_characters(
        world: &mut World,
        places: impl Iterator<Item = Vec3>,
        budget: Option<CrowdBudget>,
    ) -> Self {
        let field = Self::of_dolls(world, places);
        for (index, &doll) in field.walkers.iter().enumerate() {
            let mut manager = EquipmentManager::default();
            manager.randomize(index as u64 % LOOK_COUNT, Some("doll"));
            world.add(doll, manager);
            world.add(doll, RagdollController::default());
            world.add(doll, Locomotion::default());
        }
        if let Some(budget) = budget {
            let node = world.add_budget_packing_after(0.0);
            *world.script::<CrowdBudget>(node) = budget;
        }
        world.wait_until(|world| {
            field
                .walkers
                .iter()
                .all(|&doll| world.manager(doll).is_ready())
        });
        // A body is packed once it has walked for a second.
        for _ in 0..120 {
            field.update(world);
        }
        field
    }

    /// Makes this the only scene that is updated and drawn.
    fn switch_to(&self, world: &mut World) {
        world.scene = self.scene;
        for (handle, scene) in world.executor.scenes.pair_iter_mut() {
            *scene.enabled = handle == self.scene;
        }
    }

    fn update(&self, world: &mut World) {
        let graph = world.graph_mut();
        for &walker in &self.walkers {
            graph[walker].local_transform_mut().offset(WALK * TICK);
        }
        world.step(TICK);
    }

    /// Updates and draws one frame.
    pub fn frame(&self, world: &mut World) -> Frame {
        self.switch_to(world);
        let update_milliseconds = milliseconds(|| self.update(world));
        let render_milliseconds = milliseconds(|| {
            world.executor.render().unwrap();
            // The driver may otherwise draw while the other side is being timed.
            world
                .executor
                .graphics_context
                .as_initialized_ref()
                .renderer
                .server
                .finish();
        });
        let renderer = &world
            .executor
            .graphics_context
            .as_initialized_ref()
            .renderer;
        let drawn = renderer.get_statistics().geometry;
        Frame {
            update_milliseconds,
            render_milliseconds,
            draw_calls: drawn.draw_calls,
            triangles: drawn.triangles_rendered,
        }
    }

    /// Draws frames until the levels of detail that they need have been made.
    pub fn warm_up(&self, world: &mut World) {
        for _ in 0..3 {
            self.frame(world);
            world.wait_for_background_tasks();
        }
    }
}

/// The place of one of `count` characters on a square.
pub fn grid_position(index: usize, count: usize) -> Vec3 {
    let columns = count.isqrt();
    Vec3::new((index % columns) as f32, 0.0, (index / columns) as f32) * SPACING
}

fn grid() -> impl Iterator<Item = Vec3> {
    (0..CHARACTER_COUNT).map(|index| grid_position(index, CHARACTER_COUNT))
}

/// Times 500 characters that stand 0.8 m apart all round the camera, and so are all near.
fn closing_in(world: &mut World, budget: CrowdBudget) {
    const COUNT: usize = 500;
    const CLOSE_SPACING: f32 = 0.8;
    /// They have walked into the middle by the time that they are timed.
    const FIRST_CORNER: Vec3 = Vec3::new(-11.0, 0.0, -14.0);

    let places = (0..COUNT)
        .map(|index| FIRST_CORNER + grid_position(index, COUNT) * CLOSE_SPACING / SPACING);
    let fields = [
        Field::of_characters(world, places, Some(budget)),
        Field::stock(world),
    ];
    report(
        "closing_in",
        median_frames_in_turn(world, fields.each_ref(), FRAMES),
    );
}

fn compare_characters(world: &mut World, name: &str, budget: Option<CrowdBudget>, frames: usize) {
    let fields = [
        Field::of_characters(world, grid(), budget),
        Field::stock(world),
    ];
    report(
        name,
        median_frames_in_turn(world, fields.each_ref(), frames),
    );
}

/// Returns the milliseconds of each field's median frame, and prints what those frames were made of.
pub fn median_frames_in_turn<const N: usize>(
    world: &mut World,
    fields: [&Field; N],
    frames: usize,
) -> [f32; N] {
    for field in fields {
        field.warm_up(world);
    }
    let mut measured = [const { Vec::new() }; N];
    for _ in 0..frames.div_ceil(FRAMES_PER_TURN) {
        for (field, timed) in fields.iter().zip(&mut measured) {
            // The first frame of a turn is not timed, since the other side's data fill the processor's cache.
            field.frame(world);
            for _ in 0..frames.min(FRAMES_PER_TURN) {
                timed.push(field.frame(world));
            }
        }
    }

    measured.map(|frames: Vec<Frame>| {
        let median_of = |figure: fn(&Frame) -> f32| median(frames.iter().map(figure).collect());
        println!(
            "  update {:.1} ms, render {:.1} ms, {} draw calls, {:.1} million triangles",
            median_of(|frame| frame.update_milliseconds),
            median_of(|frame| frame.render_milliseconds),
            median_of(|frame| frame.draw_calls as f32),
            median_of(|frame| frame.triangles as f32) / 1e6,
        );
        median_of(Frame::milliseconds)
    })
}
