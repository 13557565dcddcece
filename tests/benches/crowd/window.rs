//! Draw calls and frame time for 100 characters in random looks, with Combine off and then on.
//!
//! Combine merges a body and its clothes into one mesh.

use crate::crowd::median;
use dollworks_editor::stage::Stage;
use fyrox::{
    core::{math::aabb::AxisAlignedBoundingBox, reflect::prelude::*, visitor::prelude::*},
    dpi::PhysicalSize,
    engine::GraphicsContext,
    event_loop::EventLoop,
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
    resource::model::ModelResourceExtension,
};
use std::{path::Path, time::Instant};
use tests::prelude::*;

/// The number of frames that are measured for each setting.
const FRAMES: usize = 30;

/// The plugin that measures the frames, prints the figures, and then closes the window.
#[derive(Debug, Default, Visit, Reflect)]
#[reflect(non_cloneable, hide_all)]
struct Meter {
    combine: bool,
    /// When each frame began, since all were dressed.
    #[visit(skip)]
    frames: Vec<Instant>,
}

impl Plugin for Meter {
    fn register(&self, ctx: PluginRegistrationContext) -> GameResult {
        dollworks::register::<Self>(&ctx);
        Ok(())
    }

    fn before_rendering(&mut self, ctx: PluginContext) -> GameResult {
        let GraphicsContext::Initialized(graphics) = ctx.graphics_context else {
            return Ok(());
        };
        let nodes = ctx
            .scenes
            .iter_mut()
            .flat_map(|scene| scene.graph.linear_iter_mut());
        let mut managers: Vec<_> = nodes
            .filter_map(|node| node.try_get_script_mut::<EquipmentManager>())
            .collect();
        if !managers.iter().all(|manager| manager.is_ready()) {
            self.frames.clear();
        }
        self.frames.push(Instant::now());
        if self.frames.len() == FRAMES {
            let times = self
                .frames
                .windows(2)
                .map(|pair| (pair[1] - pair[0]).as_secs_f32() * 1000.0);
            let time = median(times.collect());
            let drawn = graphics.renderer.get_statistics().geometry;
            println!(
                "100 in a window, Combine {}: {} draw calls, {} triangles, {time:.1} ms",
                self.combine, drawn.draw_calls, drawn.triangles_rendered
            );

            if self.combine {
                ctx.loop_controller.exit();
            }
            for manager in &mut managers {
                *manager.combine = true;
            }
            self.combine = true;
            self.frames.clear();
        }
        Ok(())
    }
}

/// Opens a window on the crowd, and prints the figures for each setting.
pub fn report() {
    tests::world::set_up();
    let Ok(event_loop) = EventLoop::new() else {
        println!("No window can be opened here, so draw calls are not measured.");
        return;
    };
    let mut stage = Stage::new(Meter::default(), Some(Path::new("data")), Some(event_loop));
    let model = stage.load_model(DOLL).unwrap();
    for index in 0..100 {
        let member = model.instantiate(stage.scene_mut());
        let mut manager = EquipmentManager::default();
        manager.randomize(index, Some("doll"));
        // They stand 1 m apart, on a grid of ten by ten about the origin.
        let position = Vec3::new((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 - 4.5);
        let node = &mut stage.graph_mut()[member];
        node.local_transform_mut().set_position(position);
        node.add_script(manager);
    }

    let bounds =
        AxisAlignedBoundingBox::from_min_max(Vec3::new(-5.0, 0.0, -5.0), Vec3::new(5.0, 2.0, 5.0));
    // This adds a floor, a light and a camera. There is no one body for the camera to circle.
    dollworks::showroom::furnish(stage.scene_mut(), Handle::NONE, &bounds);
    if let GraphicsContext::Uninitialized(graphics) = &mut stage.executor.graphics_context {
        graphics.vsync = false;
        graphics.window_attributes.inner_size = Some(PhysicalSize::new(1280, 720).into());
    }
    stage.executor.run();
}
