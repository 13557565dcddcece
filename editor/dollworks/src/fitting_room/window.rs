//! The fitting room's window: a click hits the character, and K kills or revives it.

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

const TITLE: &str = "Fitting room: drag to turn, wheel to zoom, click to hit, \
                     right click to knock down, K to kill and revive";

/// A press and a release less than this far apart are a click. A longer drag turns the camera.
const MAX_CLICK_PIXELS: f32 = 5.0;

// The impulse of each kind of hit, per kilogram of the body, in metres per second.
const FLINCH_SPEED: f32 = 0.7;
const STUMBLE_SPEED: f32 = 1.2;
const SHOT_SPEED: f32 = 0.7;

/// The plugin that handles the window's input.
#[derive(Default, Visit, Reflect)]
#[reflect(non_cloneable)]
pub(super) struct Controls {
    /// The worn parts, whose morph targets follow those of the body.
    #[visit(skip)]
    #[reflect(hidden)]
    parts: Vec<Worn>,
    /// The root of the character.
    body: Handle<Node>,
    /// The blast that `--kill` chose. Without one, K is a plain kill.
    #[visit(skip)]
    #[reflect(hidden)]
    blast: Option<Blast>,
    /// Makes the next update act as if K were pressed.
    kill_now: bool,
    /// The cursor's position, in pixels.
    cursor: Vector2<f32>,
    /// The cursor's position when a button was last pressed, in pixels.
    pressed_at: Vector2<f32>,
    /// How often the character has been hit since K was last pressed.
    hits: u32,
}

impl Controls {
    /// Hits the limb under the cursor, if there is one. `frame_size` is in pixels.
    ///
    /// The first hit makes the character flinch, the second stumble, and the third fall. A deadly
    /// hit makes it fall at once.
    fn shoot(&mut self, graph: &mut Graph, frame_size: Vector2<f32>, is_deadly: bool) {
        let Some(camera) = graph.linear_iter().find_map(|node| node.cast::<Camera>()) else {
            return;
        };
        let ray = camera.make_ray(self.cursor, frame_size);
        // The camera's ray runs from the near plane to the far one, so the length of `dir` is its
        // range.
        let hit = graph
            .try_get_node(self.body)
            .ok()
            .and_then(|node| node.try_get_script::<RagdollController>())
            .and_then(|ragdoll| ragdoll.cast_ray(graph, ray.origin, ray.dir, ray.dir.norm()));
        let Some(hit) = hit else {
            return;
        };
        println!("Hit: {}", graph[hit.bone].name());

        let Some(ragdoll) = graph[self.body].try_get_script_mut::<RagdollController>() else {
            return;
        };
        let impulse_per_speed = ray.dir.normalize() * *ragdoll.mass;
        self.hits += 1;
        match self.hits {
            1 if !is_deadly => ragdoll.flinch(Shot::at(&hit, impulse_per_speed * FLINCH_SPEED)),
            2 if !is_deadly => ragdoll.stumble(Shot::at(&hit, impulse_per_speed * STUMBLE_SPEED)),
            _ => ragdoll.shoot(Shot::at(&hit, impulse_per_speed * SHOT_SPEED)),
        }
    }

    fn kill_or_revive(&self, ragdoll: &mut RagdollController) {
        if ragdoll.state() != RagdollState::Alive {
            ragdoll.reset();
        } else if let Some(blast) = self.blast {
            ragdoll.kill_with(blast);
        } else {
            ragdoll.kill();
        }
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
        let Event::WindowEvent { event, .. } = event else {
            return Ok(());
        };
        let GraphicsContext::Initialized(graphics) = &*ctx.graphics_context else {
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
                if (self.cursor - self.pressed_at).norm() < MAX_CLICK_PIXELS =>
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
        let toggles_life =
            std::mem::take(&mut self.kill_now) || ctx.input_state.is_key_pressed(KeyCode::KeyK);
        if toggles_life {
            self.hits = 0;
        }

        for scene in ctx.scenes.iter_mut() {
            for worn in &self.parts {
                worn.follow_shapes(&mut scene.graph);
            }
            let body = scene.graph.try_get_node_mut(self.body)?;
            if toggles_life && let Some(ragdoll) = body.try_get_script_mut::<RagdollController>() {
                self.kill_or_revive(ragdoll);
            }
        }
        Ok(())
    }
}

/// Shows the character in a window, until that is closed. A `blast` kills it at the start.
pub(super) fn open(
    mut stage: Stage,
    body: Handle<Node>,
    parts: Vec<Worn>,
    bounds: &AxisAlignedBoundingBox,
    blast: Option<Blast>,
) {
    // This adds a floor, a light and a camera that circles the body.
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
        graphics.window_attributes.title = TITLE.into();
        graphics.window_attributes.inner_size = Some(LogicalSize::new(960, 720).into());
    }
    stage.executor.run();
}
