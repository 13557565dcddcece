//! The fitting room's window: a floor, a light, a camera and one key.

use super::Room;
use fyrox::{
    core::{
        color::Color, math::aabb::AxisAlignedBoundingBox, pool::Handle, reflect::prelude::*,
        visitor::prelude::*,
    },
    dpi::LogicalSize,
    engine::GraphicsContext,
    graph::SceneGraph,
    keyboard::KeyCode,
    material::{Material, MaterialResource},
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
    scene::{
        EnvironmentLightingSource, Scene,
        base::BaseBuilder,
        camera::{CameraBuilder, Exposure, PerspectiveProjection, Projection},
        light::{BaseLightBuilder, directional::DirectionalLightBuilder},
        mesh::{
            MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        node::Node,
        transform::TransformBuilder,
    },
};
use game::{
    math::{Mat4, Quat, Vec3},
    orbit_camera::OrbitCamera,
    ragdoll::{Blast, RagdollController, RagdollState},
    skeleton::Worn,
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
        game::register(&ctx);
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
    Room { mut stage, body, parts }: Room,
    bounds: &AxisAlignedBoundingBox,
    blast: Option<Blast>,
) {
    furnish(stage.scene_mut(), body, bounds);
    let parts = parts.into_iter().map(|(_, worn)| worn).collect();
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

fn furnish(scene: &mut Scene, body: Handle<Node>, bounds: &AxisAlignedBoundingBox) {
    let size = (bounds.max - bounds.min).max();
    scene.set_skybox(None);
    scene.rendering_options.clear_color = Some(Color::opaque(70, 80, 95));
    scene.rendering_options.environment_lighting_source = EnvironmentLightingSource::AmbientColor;
    scene.rendering_options.ambient_lighting_color = Color::opaque(110, 110, 120);

    let mut material = Material::standard();
    material.set_property("diffuseColor", Color::opaque(150, 150, 150));
    let slab = Mat4::new_nonuniform_scaling(&Vec3::new(40.0 * size, 1.0, 40.0 * size))
        .append_translation(&(Vec3::y() * (bounds.min.y - 0.5)));
    let floor = SurfaceBuilder::new(SurfaceResource::new_embedded(SurfaceData::make_cube(slab)))
        .with_material(MaterialResource::new_embedded(material));
    MeshBuilder::new(BaseBuilder::new()).with_surfaces(vec![floor.build()]).build(&mut scene.graph);

    let slant = TransformBuilder::new().with_local_rotation(Quat::from_euler_angles(0.8, 0.6, 0.0)).build();
    DirectionalLightBuilder::new(
        BaseLightBuilder::new(BaseBuilder::new().with_local_transform(slant)).with_scatter_enabled(false),
    )
    .build(&mut scene.graph);

    let mut orbit = OrbitCamera::default();
    (*orbit.target, *orbit.height, *orbit.distance) = (body, bounds.center().y, 1.8 * size);
    let camera =
        CameraBuilder::new(BaseBuilder::new().with_script(orbit)).with_exposure(Exposure::Manual(2.0));
    camera
        .with_projection(Projection::Perspective(PerspectiveProjection {
            fov: 0.7,
            z_near: 0.02 * size,
            z_far: 60.0 * size,
        }))
        .build(&mut scene.graph);
}
