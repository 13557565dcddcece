//! Builds a floor, a light and a camera, for looking at one model.

use crate::{
    math::{Mat4, Quat, Vec3},
    orbit_camera::OrbitCamera,
};
use fyrox::{
    core::{color::Color, math::aabb::AxisAlignedBoundingBox, pool::Handle},
    material::{Material, MaterialResource},
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{
        EnvironmentLightingSource, Scene,
        base::BaseBuilder,
        camera::{CameraBuilder, Exposure, PerspectiveProjection, Projection},
        collider::{ColliderBuilder, ColliderShape},
        graph::Graph,
        light::{BaseLightBuilder, directional::DirectionalLightBuilder},
        mesh::{
            Mesh, MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        node::Node,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
        transform::TransformBuilder,
    },
};

/// The thickness of the floor, in metres.
const FLOOR_THICKNESS: f32 = 1.0;

/// Half of the width of the floor's collider, in metres.
const SOLID_FLOOR_HALF_WIDTH: f32 = 100.0;

/// The width of the visible floor, as a multiple of the model's longest side.
const FLOOR_WIDTH_FACTOR: f32 = 40.0;

/// The camera's distance, as a multiple of the model's longest side. It fits the model in view.
const CAMERA_DISTANCE_FACTOR: f32 = 1.8;

/// The distance of the near clipping plane, as a multiple of the model's longest side.
const NEAR_PLANE_FACTOR: f32 = 0.02;

/// The distance of the far clipping plane, as a multiple of the model's longest side.
const FAR_PLANE_FACTOR: f32 = 60.0;

/// The camera's field of view, in radians.
const FIELD_OF_VIEW: f32 = 0.7;

/// The camera's exposure. It is fixed, so that the brightness does not depend on what is in view.
const EXPOSURE: f32 = 2.0;

/// The sun's rotation about the X axis, in radians.
const SUN_TILT: f32 = 0.8;

/// The sun's rotation about the vertical axis, in radians.
const SUN_YAW: f32 = 0.6;

/// Makes a scene with one instance of a loaded prefab, on a solid floor.
pub fn around(prefab: &ModelResource) -> Scene {
    let mut scene = Scene::new();
    let instance = prefab.instantiate(&mut scene);

    // The filter stops the search at a node that it rejects, so it must pass each parent as well as
    // each mesh.
    let bounds = scene.graph.aabb_of_descendants(instance, |_, node| {
        node.cast::<Mesh>().is_some() || !node.children().is_empty()
    });
    let mut bounds = bounds
        .filter(|bounds| bounds.is_valid() && (bounds.max - bounds.min).max() > 0.0)
        .unwrap_or(AxisAlignedBoundingBox::unit());
    // With the origin in the bounds, the floor is never above it.
    bounds.add_point(Vec3::zeros());

    let half_size = Vec3::new(
        SOLID_FLOOR_HALF_WIDTH,
        FLOOR_THICKNESS / 2.0,
        SOLID_FLOOR_HALF_WIDTH,
    );
    add_block(
        &mut scene.graph,
        floor_centre(&bounds),
        half_size,
        Quat::identity(),
    );
    furnish(&mut scene, instance, &bounds);
    scene
}

/// Adds a static box for things to land on, and returns its rigid body. It is not drawn.
pub fn add_block(graph: &mut Graph, centre: Vec3, half_size: Vec3, rotation: Quat) -> Handle<Node> {
    let shape = ColliderShape::cuboid(half_size.x, half_size.y, half_size.z);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .build(graph);
    let transform = TransformBuilder::new()
        .with_local_position(centre)
        .with_local_rotation(rotation)
        .build();
    let base = BaseBuilder::new()
        .with_name("Block")
        .with_local_transform(transform)
        .with_child(collider);
    RigidBodyBuilder::new(base)
        .with_body_type(RigidBodyType::Static)
        .build(graph)
        .to_base()
}

/// Draws a floor under `bounds`, and adds a light and a camera that circles `body`.
pub fn furnish(scene: &mut Scene, body: Handle<Node>, bounds: &AxisAlignedBoundingBox) {
    scene.set_skybox(None);
    scene.rendering_options.clear_color = Some(Color::opaque(70, 80, 95));
    scene.rendering_options.environment_lighting_source = EnvironmentLightingSource::AmbientColor;
    scene.rendering_options.ambient_lighting_color = Color::opaque(110, 110, 120);

    let longest_side = (bounds.max - bounds.min).max();
    add_floor_mesh(
        &mut scene.graph,
        floor_centre(bounds),
        FLOOR_WIDTH_FACTOR * longest_side,
    );
    add_sun(&mut scene.graph);
    add_camera(&mut scene.graph, body, bounds.center().y, longest_side);
}

/// The centre of a floor whose top is level with the bottom of `bounds`.
fn floor_centre(bounds: &AxisAlignedBoundingBox) -> Vec3 {
    Vec3::y() * (bounds.min.y - FLOOR_THICKNESS / 2.0)
}

fn add_floor_mesh(graph: &mut Graph, centre: Vec3, width: f32) {
    let mut material = Material::standard();
    material.set_property("diffuseColor", Color::opaque(150, 150, 150));

    let cube_to_floor = Mat4::new_nonuniform_scaling(&Vec3::new(width, FLOOR_THICKNESS, width))
        .append_translation(&centre);
    let data = SurfaceResource::new_embedded(SurfaceData::make_cube(cube_to_floor));
    let surface = SurfaceBuilder::new(data).with_material(MaterialResource::new_embedded(material));
    MeshBuilder::new(BaseBuilder::new())
        .with_surfaces(vec![surface.build()])
        .build(graph);
}

fn add_sun(graph: &mut Graph) {
    let transform = TransformBuilder::new()
        .with_local_rotation(Quat::from_euler_angles(SUN_TILT, SUN_YAW, 0.0))
        .build();
    let light = BaseLightBuilder::new(BaseBuilder::new().with_local_transform(transform))
        .with_scatter_enabled(false);
    DirectionalLightBuilder::new(light).build(graph);
}

/// Adds a camera that orbits a point `height` metres above `target`.
fn add_camera(graph: &mut Graph, target: Handle<Node>, height: f32, longest_side: f32) {
    let mut orbit = OrbitCamera::default();
    *orbit.target = target;
    *orbit.height = height;
    *orbit.distance = CAMERA_DISTANCE_FACTOR * longest_side;

    CameraBuilder::new(BaseBuilder::new().with_script(orbit))
        .with_exposure(Exposure::Manual(EXPOSURE))
        .with_projection(Projection::Perspective(PerspectiveProjection {
            fov: FIELD_OF_VIEW,
            z_near: NEAR_PLANE_FACTOR * longest_side,
            z_far: FAR_PLANE_FACTOR * longest_side,
        }))
        .build(graph);
}
