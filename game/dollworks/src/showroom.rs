//! A floor, a light and a camera, for looking at one thing.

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

/// A scene with one instance of a loaded prefab, on a solid floor.
pub fn around(prefab: &ModelResource) -> Scene {
    let mut scene = Scene::new();
    let thing = prefab.instantiate(&mut scene);
    let bounds = scene.graph.aabb_of_descendants(thing, |_, node| {
        node.cast::<Mesh>().is_some() || !node.children().is_empty()
    });
    let mut bounds = bounds
        .filter(|bounds| bounds.is_valid() && (bounds.max - bounds.min).max() > 0.0)
        .unwrap_or(AxisAlignedBoundingBox::unit());
    bounds.add_point(Vec3::zeros());
    add_block(
        &mut scene.graph,
        Vec3::y() * (bounds.min.y - 0.5),
        Vec3::new(100.0, 0.5, 100.0),
        Quat::identity(),
    );
    furnish(&mut scene, thing, &bounds);
    scene
}

/// A fixed box for things to land on. It is not drawn.
pub fn add_block(graph: &mut Graph, centre: Vec3, half_size: Vec3, rotation: Quat) -> Handle<Node> {
    let shape = ColliderShape::cuboid(half_size.x, half_size.y, half_size.z);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .build(graph);
    let place = TransformBuilder::new()
        .with_local_position(centre)
        .with_local_rotation(rotation)
        .build();
    let base = BaseBuilder::new()
        .with_name("Block")
        .with_local_transform(place)
        .with_child(collider);
    RigidBodyBuilder::new(base)
        .with_body_type(RigidBodyType::Static)
        .build(graph)
        .to_base()
}

/// Draws a floor under `bounds`, and adds a light and a camera that circles `body`.
pub fn furnish(scene: &mut Scene, body: Handle<Node>, bounds: &AxisAlignedBoundingBox) {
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
    MeshBuilder::new(BaseBuilder::new())
        .with_surfaces(vec![floor.build()])
        .build(&mut scene.graph);

    let slant = TransformBuilder::new()
        .with_local_rotation(Quat::from_euler_angles(0.8, 0.6, 0.0))
        .build();
    DirectionalLightBuilder::new(
        BaseLightBuilder::new(BaseBuilder::new().with_local_transform(slant))
            .with_scatter_enabled(false),
    )
    .build(&mut scene.graph);

    let mut orbit = OrbitCamera::default();
    (*orbit.target, *orbit.height, *orbit.distance) = (body, bounds.center().y, 1.8 * size);
    let camera = CameraBuilder::new(BaseBuilder::new().with_script(orbit))
        .with_exposure(Exposure::Manual(2.0));
    camera
        .with_projection(Projection::Perspective(PerspectiveProjection {
            fov: 0.7,
            z_near: 0.02 * size,
            z_far: 60.0 * size,
        }))
        .build(&mut scene.graph);
}
