//! Each test shows one fault of the stock engine. A test that fails means that the engine has fixed
//! the fault, so the workaround that `docs/engine-faults.md` names for it can be removed.
//!
//! Each test asserts the faulty result. `add_block` takes a box's centre and half extents.

use crate::import::{model_with_turn_clip, quaternion_about_z, shuffled_meshes, write_as_gltf};
use dollworks_editor::stage::Stage;
use fyrox::{
    core::{reflect::prelude::*, visitor::prelude::*},
    plugin::Plugin,
    scene::{
        base::BaseBuilder,
        collider::{ColliderBuilder, ColliderShape},
        joint::{JointBuilder, JointParams, RevoluteJoint},
        pivot::PivotBuilder,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
        transform::TransformBuilder,
    },
    script::ScriptMessagePayload,
};
use tests::prelude::*;

/// A plugin that does nothing, so that none of the game's workarounds is installed.
#[derive(Debug, Visit, Reflect)]
#[reflect(non_cloneable)]
struct NoGame {}

impl Plugin for NoGame {}

/// Makes a world that runs the engine without the game, and without gravity.
fn stock_world() -> World {
    let mut world = World::default();
    let data_folder = None;
    let event_loop = None;
    *world = Stage::new(NoGame {}, data_folder, event_loop);
    *world.graph_mut().physics.gravity = Vec3::zeros();
    world
}

fn base_at(position: Vec3, rotation: Quat) -> BaseBuilder {
    BaseBuilder::new().with_local_transform(
        TransformBuilder::new()
            .with_local_position(position)
            .with_local_rotation(rotation)
            .build(),
    )
}

#[test]
fn a_half_turn_is_misread() {
    let mut world = stock_world();
    let rotation = Quat::new(Vec3::y() * std::f32::consts::PI);
    let body = RigidBodyBuilder::new(base_at(Vec3::zeros(), rotation)).build(world.graph_mut());
    world.run(2);
    assert!(
        world.graph()[body]
            .local_transform()
            .rotation()
            .angle_to(&rotation)
            > 0.1
    );
}

#[test]
fn joint_limits_count_from_the_pose_in_which_the_joint_is_made() {
    let mut world = stock_world();
    let bent = Quat::new(Vec3::x());
    let graph = world.graph_mut();
    let fixed = RigidBodyBuilder::new(BaseBuilder::new())
        .with_body_type(RigidBodyType::Static)
        .build(graph);
    let limb = RigidBodyBuilder::new(base_at(Vec3::zeros(), bent)).build(graph);
    let ball = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(ColliderShape::ball(0.5))
        .build(graph);
    graph.link_nodes(ball, limb);
    let straight = JointParams::RevoluteJoint(RevoluteJoint {
        limits_enabled: true,
        limits: 0.0..0.0,
    });
    JointBuilder::new(BaseBuilder::new())
        .with_body1(fixed)
        .with_body2(limb)
        .with_params(straight)
        .build(graph);
    world.run(60);
    assert!(
        world.graph()[limb]
            .local_transform()
            .rotation()
            .angle_to(&bent)
            < 0.01
    );
}

#[test]
fn a_collider_before_its_body_in_the_pool_is_a_tick_late() {
    let mut world = stock_world();
    // The floor's collider is made before its rigid body.
    world.add_floor(1.0);
    let mut hits_after = |ticks| {
        world.run(ticks);
        let ray = fyrox::scene::graph::physics::RayCastOptions {
            ray_origin: Vec3::y().into(),
            ray_direction: -Vec3::y(),
            max_len: 5.0,
            groups: Default::default(),
            sort_results: false,
        };
        let mut hits = Vec::new();
        world.graph().physics.cast_ray(ray, &mut hits);
        hits.len()
    };
    assert_eq!([hits_after(1), hits_after(1)], [0, 1]);
}

#[test]
fn a_node_in_a_slot_freed_this_tick_gets_no_global_transform() {
    let mut world = stock_world();
    world.run(1);
    let old = PivotBuilder::new(BaseBuilder::new()).build(world.graph_mut());
    world.graph_mut().remove_node(old);
    let new = PivotBuilder::new(base_at(Vec3::x(), Quat::identity())).build(world.graph_mut());
    world.run(1);
    assert_eq!(world.graph()[new].global_position(), Vec3::zeros());
}

#[test]
fn skinned_bounds_stay_behind_when_the_bones_leave() {
    let mut world = stock_world();
    let model = world.spawn(DOLL);
    world.stop_clips(model);
    world.run(1);
    let hips = world.bone(model, "Hips");
    world.graph_mut()[hips]
        .local_transform_mut()
        .offset(Vec3::x() * 10.0);
    world.run(2);
    let (_, body) = world.graph().find_by_name(model, "Body").unwrap();
    // The skin has gone 10 m along X, and the bounds have not.
    assert!(body.world_bounding_box().max.x < 2.0);
}

#[test]
fn a_message_that_nobody_hears_is_a_warning() {
    let _log = hold_log();
    // All tests share one log, so a unique name picks out the line of this one.
    #[derive(Debug, ScriptMessagePayload)]
    struct Unheard4711;
    let mut world = stock_world();
    world.send(Handle::NONE, Unheard4711);
    world.run(1);
    assert_eq!(log_lines_with("Unheard4711").len(), 1);
}

#[test]
fn the_gltf_importer_mixes_up_meshes_and_drops_those_with_no_material() {
    let mut world = stock_world();
    let mut glb = shuffled_meshes();
    let model = world.spawn(glb.write(world.path("order.glb")));
    // This node should have the mesh that is two metres wide.
    let (large, _) = world.graph().find_by_name(model, "Large").unwrap();
    assert_eq!(world.vertices(large)[1].x, 1.0);

    for mesh in 0..2 {
        glb.primitive(mesh)
            .as_object_mut()
            .unwrap()
            .remove("material");
    }
    let model = world.spawn(glb.write(world.path("bare.glb")));
    assert_eq!(world.triangles(model), 0);
}

#[test]
fn the_gltf_importer_refuses_data_uris_and_loses_external_textures() {
    let mut world = stock_world();
    // An empty URI makes `write_as_gltf` embed the buffer as a data URI.
    assert!(
        world
            .load_model(write_as_gltf(
                &Glb::read(DOLL),
                "",
                world.path("inline.gltf")
            ))
            .is_err()
    );

    let mut doll = Glb::read(DOLL);
    write_solid_png(world.path("skin.png"), [255; 4]);
    doll.json["images"][0] = json!({ "uri": "skin.png" });
    let model = world.spawn(doll.write(world.path("doll.glb")));
    assert_eq!(
        crate::import::bound_texture(&world, model, "diffuseTexture"),
        None
    );
}

#[test]
fn the_gltf_importer_drops_small_moves() {
    let mut world = stock_world();
    // The clip `turn` rotates the node `Large` through these keys, in degrees, one each second.
    let model = world.spawn(
        model_with_turn_clip(
            &[
                quaternion_about_z(0.0),
                quaternion_about_z(1.0),
                quaternion_about_z(0.0),
            ],
            "LINEAR",
        )
        .write(world.path("a.glb")),
    );
    world.hold_clip_at(model, "turn", 1.0);
    let (_, large) = world.graph().find_by_name(model, "Large").unwrap();
    // The node should have turned by one degree.
    assert_eq!(large.side_vector(), Vec3::x());
}

#[test]
fn two_names_can_become_one() {
    // The engine interns a name by its hash alone, and two of these names share a hash.
    let names = (0..400).map(|number| format!("Feather{number}"));
    assert!(
        names
            .into_iter()
            .any(|name| fyrox::core::ImmutableString::new(&name).as_str() != name)
    );
}

#[test]
fn the_fbx_importer_ignores_units() {
    let mut world = stock_world();
    // The file is in centimetres, which the engine takes for metres.
    let model = world.spawn(case_fixture("body.fbx"));
    assert!(
        world
            .vertices(model)
            .iter()
            .any(|vertex| vertex.norm() > 100.0)
    );
}

/// Runs five ticks, and replaces any panic with one whose message the test can expect.
fn run_physics(world: &mut World) {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.run(5)))
        .expect("the physics has panicked");
}

#[test]
#[should_panic(expected = "the physics has panicked")]
fn a_step_from_many_colliders_to_one_makes_a_later_step_panic() {
    let mut world = stock_world();
    let position = Vec3::new(100.0, 0.0, 100.0);
    world.add_block(position, Vec3::new(20.0, 0.5, 20.0), Quat::identity());
    for _ in 0..8 {
        let mut blocks = Vec::new();
        for level in 1..15 {
            let centre = position + Vec3::y() * level as f32;
            blocks.push(world.add_block(centre, Vec3::repeat(0.1), Quat::identity()));
        }

        run_physics(&mut world);
        for block in blocks {
            world.graph_mut().remove_node(block);
        }
        run_physics(&mut world);
    }
}

#[test]
fn a_reserved_handle_is_lost_in_a_saved_scene() {
    let mut world = stock_world();
    let add =
        |world: &mut World| world.add_block(Vec3::zeros(), Vec3::repeat(1.0), Quat::identity());
    let block = add(&mut world);
    let count = world.node_count();
    // The ticket is forgotten because dropping it panics.
    std::mem::forget(world.graph_mut().take_reserve_sub_graph(block));
    world.save_and_load();
    add(&mut world);
    // The new block could not reuse the reserved slots, so the pool has grown.
    assert!(world.node_count() == count && world.graph().capacity() as usize > count);
}

/// The broad phase rebuilds another part of its tree on each step, in a cycle of 32. That sets the
/// order in which new contacts are solved.
#[test]
fn a_heap_ends_differently_after_another_number_of_idle_steps() {
    let heap_after = |idle_ticks| {
        let mut world = stock_world();
        *world.graph_mut().physics.gravity = Vec3::y() * -9.81;
        world.add_block(-Vec3::y(), Vec3::new(20.0, 1.0, 20.0), Quat::identity());
        world.run(idle_ticks);

        let mut boxes = Vec::new();
        for index in 0..40 {
            let centre = Vec3::new(
                (index % 3) as f32 * 0.35,
                0.5 + (index / 3) as f32 * 0.5,
                0.0,
            );
            let node = world.add_block(
                centre,
                Vec3::repeat(0.15),
                Quat::new(Vec3::repeat(0.02 * index as f32)),
            );
            world.graph_mut()[node]
                .as_rigid_body_mut()
                .set_body_type(RigidBodyType::Dynamic);
            boxes.push(node);
        }
        world.run(200);
        Vec::from_iter(
            boxes
                .iter()
                .map(|&node| world.graph()[node].global_position()),
        )
    };

    assert_ne!(heap_after(0), heap_after(7));
    assert_eq!(heap_after(0), heap_after(32));
}
