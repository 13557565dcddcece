//! The fitting room's window, its one key, and its clicks.

use crate::stage::Stage;
use dollworks::{
    ragdoll::{Blast, RagdollController, RagdollState, Shot},
    showroom::furnish,
    skeleton::Worn,
};
use fyrox::{
    core::{
        algebra::Vector2, math::aabb::AxisAlignedBoundingBox, pool::Handle, reflect::prelude::*,
        visitor::prelude::*,
    },
    dpi::LogicalSize,
    engine::GraphicsContext,
    event::{ElementState, Event, MouseButton, WindowEvent},
    graph::SceneGraph,
    keyboard::KeyCode,
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
    scene::{camera::Camera, graph::Graph, node::Node},
};

#[derive(Default, Visit, Reflect)]
#[reflect(non_cloneable)]
pub(super) struct Controls {
    #[visit(skip)]
    #[reflect(hidden)]
    parts: Vec<Worn>,
    body: Handle<Node>,
    #[visit(skip)]
    #[reflect(hidden)]
    blast: Option<Blast>,
    kill_now: bool,
    /// In pixels.
    cursor: Vector2<f32>,
    pressed_at: Vector2<f32>,
    /// Since it was last revived.
    hits: u32,
}

impl Controls {
    /// The first hit makes it flinch, the second stumble, and the third fall. `frame` is the window's size.
    fn shoot(&mut self, graph: &mut Graph, frame: Vector2<f32>, is_deadly: bool) -> Option<()> {
        let ray = graph
            .linear_iter()
            .find_map(|node| node.cast::<Camera>())?
            .make_ray(self.cursor, frame);
        let ragdoll = graph
            .try_get_node(self.body)
            .ok()?
            .try_get_script::<RagdollController>()?;
        let hit = ragdoll.cast_ray(graph, ray.origin, ray.dir, ray.dir.norm())?;
        println!("Hit: {}", graph[hit.bone].name());
        let ragdoll = graph[self.body].try_get_script_mut::<RagdollController>()?;
        let push = ray.dir.normalize() * *ragdoll.mass;
        self.hits += 1;
        match self.hits {
            1 if !is_deadly => ragdoll.flinch(Shot::at(&hit, push * 0.7)),
            2 if !is_deadly => ragdoll.stumble(Shot::at(&hit, push * 1.2)),
            _ => ragdoll.shoot(Shot::at(&hit, push * 0.7)),
        }
        Some(())
    }
}

impl std::fmt::Debug for Controls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Controls")
    }
}

impl Plugin for Controls {
    fn register(&self, ctx: PluginRegistrationContext) -> GameResult {
        dollworks::register::<Self>(&ctx);
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, ctx: PluginContext) -> GameResult {
        /// In pixels. A longer move turns the camera.
        const CLICK: f32 = 5.0;
        let (Event::WindowEvent { event, .. }, GraphicsContext::Initialized(graphics)) =
            (event, &*ctx.graphics_context)
        else {
            return Ok(());
        };
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = Vector2::new(position.x, position.y).cast()
            }
            WindowEvent::MouseInput {
                state: ElementState::Pressed,
                ..
            } => self.pressed_at = self.cursor,
            WindowEvent::MouseInput { button, .. }
                if (self.cursor - self.pressed_at).norm() < CLICK =>
            {
                for scene in ctx.scenes.iter_mut() {
                    self.shoot(
                        &mut scene.graph,
                        graphics.renderer.get_frame_bounds(),
                        *button == MouseButton::Right,
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, ctx: &mut PluginContext) -> GameResult {
        let pressed =
            std::mem::take(&mut self.kill_now) || ctx.input_state.is_key_pressed(KeyCode::KeyK);
        self.hits *= u32::from(!pressed);
        for scene in ctx.scenes.iter_mut() {
            self.parts
                .iter()
                .for_each(|worn| worn.follow_shapes(&mut scene.graph));
            let ragdoll = scene
                .graph
                .try_get_node_mut(self.body)?
                .try_get_script_mut::<RagdollController>();
            match (ragdoll.filter(|_| pressed), self.blast) {
                (Some(ragdoll), _) if ragdoll.state() != RagdollState::Alive => ragdoll.reset(),
                (Some(ragdoll), Some(blast)) => ragdoll.kill_with(blast),
                (Some(ragdoll), None) => ragdoll.kill(),
                (None, _) => {}
            }
        }
        Ok(())
    }
}

pub(super) fn open(
    mut stage: Stage,
    body: Handle<Node>,
    parts: Vec<Worn>,
    bounds: &AxisAlignedBoundingBox,
    blast: Option<Blast>,
) {
    furnish(stage.scene_mut(), body, bounds);
    if let Some(controls) = stage
        .executor
        .plugins_mut()
        .iter_mut()
        .find_map(|plugin| plugin.cast_mut::<Controls>())
    {
        *controls = Controls {
            parts,
            body,
            blast,
            kill_now: blast.is_some(),
            ..Controls::default()
        };
    }
    if let GraphicsContext::Uninitialized(graphics) = &mut stage.executor.graphics_context {
        graphics.window_attributes.title =
            "Fitting room: drag to turn, wheel to zoom, click to hit, right click to knock down, K to kill and revive".into();
        graphics.window_attributes.inner_size = Some(LogicalSize::new(960, 720).into());
    }
    stage.executor.run();
}
