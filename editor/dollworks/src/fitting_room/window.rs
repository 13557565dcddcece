//! The fitting room's window, and its one key.

use crate::stage::Stage;
use dollworks::{
    ragdoll::{Blast, RagdollController, RagdollState},
    showroom::furnish,
    skeleton::Worn,
};
use fyrox::{
    core::{math::aabb::AxisAlignedBoundingBox, pool::Handle, reflect::prelude::*, visitor::prelude::*},
    dpi::LogicalSize,
    engine::GraphicsContext,
    graph::SceneGraph,
    keyboard::KeyCode,
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
    scene::node::Node,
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

    fn update(&mut self, ctx: &mut PluginContext) -> GameResult {
        let pressed = std::mem::take(&mut self.kill_now) || ctx.input_state.is_key_pressed(KeyCode::KeyK);
        for scene in ctx.scenes.iter_mut() {
            self.parts.iter().for_each(|worn| worn.follow_shapes(&mut scene.graph));
            let ragdoll = scene.graph.try_get_node_mut(self.body)?.try_get_script_mut::<RagdollController>();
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
    if let Some(controls) =
        stage.executor.plugins_mut().iter_mut().find_map(|plugin| plugin.cast_mut::<Controls>())
    {
        *controls = Controls { parts, body, blast, kill_now: blast.is_some() };
    }
    if let GraphicsContext::Uninitialized(graphics) = &mut stage.executor.graphics_context {
        graphics.window_attributes.title =
            "Fitting room: drag to turn, wheel to zoom, K to kill and revive".into();
        graphics.window_attributes.inner_size = Some(LogicalSize::new(960, 720).into());
    }
    stage.executor.run();
}
