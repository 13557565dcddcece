//! Tests that a character which is drawn in a batch looks as it does when the engine draws it.

use fyrox::{
    core::color::Color,
    material::Material,
    scene::{
        animation::AnimationPlayer,
        base::{BaseBuilder, LevelOfDetail, LodGroup},
        collider::BitMask,
        light::{
            BaseLightBuilder,
            directional::{CsmOptions, DirectionalLightBuilder, FrustumSplitOptions},
            point::PointLightBuilder,
            spot::SpotLightBuilder,
        },
        mesh::{
            MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        pivot::PivotBuilder,
    },
};
use tests::{
    likeness::Likeness,
    prelude::*,
    studio::{Photo, View, clear_scene, magnified_photo, photo, unbatched_photo},
};

crate::list![
    a_batched_character_looks_like_a_plain_one_at_each_distance,
    a_batched_character_casts_each_kind_of_shadow,
    a_suns_shadow_reaches_the_view_from_outside_it_and_from_another_cascade,
    characters_in_other_colours_share_their_draw_calls,
    what_the_game_does_to_a_batched_mesh_shows_at_once,
    a_shader_of_the_games_own_is_left_to_the_engine,
    a_lod_group_of_the_games_own_is_left_to_the_engine,
    a_packed_body_is_batched_too,
    a_saved_scene_draws_each_character_once,
];
crate::list![TESTS_ON_PUBLIC_RIGS: public_bodies_look_alike_in_batches];

const LOOKS: [&str; 3] = [
    "cloth=t_shirt; pants=shorts; hair=bob",
    "cloth=robe; pants=jeans; hair=long_hair; face=scarf",
    "cloth=tank_top; pants=pleated_skirt; hair=curls; weight:60; tone:70",
];

/// Magnifications of [`NEAR`] in which each level of detail is about as large as it is ever drawn.
const MAGNIFICATIONS: [u32; 6] = [2, 3, 5, 12, 15, 30];

/// A view that a character fills.
pub const NEAR: View = View {
    centre: Vec3::new(0.0, 0.9, 0.0),
    width: 2.8,
    side: 1.0,
};

/// A view in which a character is far enough to be batched.
const AFAR: View = View { width: 8.0, ..NEAR };

/// Adds a doll in mid-run.
fn runner(world: &mut World, look: &str) -> Handle<Node> {
    let doll = world.add_wearer_of_doll_items(DOLL);
    world.wear(doll, look);
    world.hold_in_run(doll, 0.3);
    doll
}

/// Takes a photo once the levels of detail that it needs have been made.
pub fn settled_photo(world: &mut World, view: View, magnification: u32) -> Photo {
    magnified_photo(world, view, magnification);
    world.wait_for_background_tasks();
    magnified_photo(world, view, magnification)
}

/// Compares the two ways of drawing a character, and returns the photo in which it is batched.
#[track_caller]
fn assert_alike(world: &mut World, view: View, magnification: u32) -> Photo {
    let plain = unbatched_photo(world, view);
    assert_eq!(plain.drawn.batched_calls, 0);
    let batched = settled_photo(world, view, magnification);
    println!(
        "Magnified {magnification} times: {} of {} triangles",
        batched.drawn.triangles, plain.drawn.triangles
    );
    Likeness::of(&plain.image, &batched.image, magnification).assert_alike();
    batched
}

fn a_batched_character_looks_like_a_plain_one_at_each_distance(world: &mut World) {
    for look in LOOKS {
        clear_scene(world);
        let doll = runner(world, look);
        let photos = MAGNIFICATIONS.map(|times| assert_alike(world, NEAR, times));
        assert_alike(world, View { side: -1.0, ..NEAR }, 5);

        assert!(photos[1..].iter().all(|photo| photo.drawn.plain_calls == 0));
        let triangles = photos.map(|photo| photo.drawn.triangles);
        let [.., far, farthest] = triangles;
        assert!(triangles.is_sorted_by(|nearer, further| nearer >= further));
        assert!(far < world.triangles(doll) / 5 && farthest < world.triangles(doll) / 20);
    }
}

fn public_bodies_look_alike_in_batches(world: &mut World) {
    for file in [
        "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
        "kaykit-adventurers/Mage.glb",
        "godette-vrm/Godette.vrm",
        "valid-avatar/AIAN_F_1_Busi.glb",
    ] {
        clear_scene(world);
        let character = world.character(tests::wardrobe::third_party_rig(file));
        // The file's own clips would move the body between two photos.
        for node in world.graph_mut().linear_iter_mut() {
            if node.cast::<AnimationPlayer>().is_some() {
                node.set_enabled(false);
            }
        }
        world.dress(character, &[]);
        world.hold_in_run(character, 0.3);
        let photos = MAGNIFICATIONS.map(|times| assert_alike(world, NEAR, times));
        assert!(photos[2..].iter().all(|photo| photo.drawn.plain_calls == 0));
    }
}

fn a_batched_character_casts_each_kind_of_shadow(world: &mut World) {
    let lights: [MakeLight; 3] = [
        |base| DirectionalLightBuilder::new(base).build_node(),
        |base| PointLightBuilder::new(base).with_radius(12.0).build_node(),
        |base| SpotLightBuilder::new(base).with_distance(12.0).build_node(),
    ];
    let renderer = &mut world
        .executor
        .graphics_context
        .as_initialized_mut()
        .renderer;
    let mut quality = renderer.get_quality_settings();
    // The camera of a photo is far away.
    quality.point_shadows_distance = 100.0;
    quality.spot_shadows_distance = 100.0;
    renderer.set_quality_settings(&quality).unwrap();

    for make_light in lights {
        clear_scene(world);
        runner(world, LOOKS[0]);
        add_wall(world);
        let light = add_light(world, make_light, Vec3::new(-3.0, 1.0, 3.0));
        assert_batches_cast_shadow(world, light);
    }
}

fn a_suns_shadow_reaches_the_view_from_outside_it_and_from_another_cascade(world: &mut World) {
    // The camera is 64 m from the origin. So the wall is in the last cascade, and nothing else is.
    let make_sun: MakeLight = |base| {
        let mut options = CsmOptions::default();
        options.split_options = FrustumSplitOptions::Absolute {
            far_planes: [20.0, 63.0, 90.0],
        };
        DirectionalLightBuilder::new(base)
            .with_csm_options(options)
            .build_node()
    };
    for place in [
        Vec3::new(1.0, 0.0, 3.0),
        Vec3::new(-5.0, 0.0, 4.0),
        Vec3::new(5.0, 0.0, 4.0),
        Vec3::new(0.0, 5.5, 4.0),
    ] {
        clear_scene(world);
        let doll = runner(world, LOOKS[0]);
        world.place(doll, place);
        add_wall(world);
        // The sun is in line with the doll and the middle of the wall.
        let sun = add_light(world, make_sun, place + Vec3::y() + Vec3::z());
        assert_batches_cast_shadow(world, sun);
    }
}

type MakeLight = fn(BaseLightBuilder) -> Node;

/// Adds a wall a metre behind the origin, for shadows to fall on.
fn add_wall(world: &mut World) {
    let wall = Mat4::new_nonuniform_scaling(&Vec3::new(5.6, 3.0, 0.2))
        .append_translation(&Vec3::new(0.0, 1.0, -1.0));
    let wall = SurfaceResource::new_embedded(SurfaceData::make_cube(wall));
    MeshBuilder::new(BaseBuilder::new().with_cast_shadows(false))
        .with_surfaces(vec![SurfaceBuilder::new(wall).build()])
        .build(world.graph_mut());
}

/// Adds a light that shines at a point a metre over the origin.
fn add_light(world: &mut World, make_light: MakeLight, position: Vec3) -> Handle<Node> {
    let base = BaseLightBuilder::new(BaseBuilder::new())
        .with_scatter_enabled(false)
        .with_intensity(3.0);
    let light = world.graph_mut().add_node(make_light(base));
    // A light shines from its node's +Y.
    world.graph_mut()[light]
        .local_transform_mut()
        .set_position(position)
        .set_rotation(math::arc(Vec3::y(), position - Vec3::y()));
    light
}

/// Asserts that the picture has a shadow of this light's, which is as the engine would draw it.
#[track_caller]
fn assert_batches_cast_shadow(world: &mut World, light: Handle<Node>) {
    let with_shadow = assert_alike(world, AFAR, 1);
    // The wall is all that is left to the engine.
    assert_eq!(with_shadow.drawn.plain_calls, 1);
    world.graph_mut()[light].set_cast_shadows(false);
    let without_shadow = photo(world, AFAR);
    assert!(Likeness::of(&with_shadow.image, &without_shadow.image, 1).stray_pixels > 200);
}

fn characters_in_other_colours_share_their_draw_calls(world: &mut World) {
    let first = runner(world, "cloth=hoodie; pants=jeans; hair=bob");
    let alone = settled_photo(world, AFAR, 1);

    let variants = world
        .manager(first)
        .worn(&Slot::Hair)
        .unwrap()
        .variants
        .clone();
    assert!(variants.len() > 1);
    for (variant, x) in variants.iter().zip([-2.0, -1.0, 1.0, 2.0]) {
        let doll = runner(
            world,
            &format!("cloth=hoodie; pants=jeans; hair=bob:{variant}"),
        );
        world.place(doll, Vec3::x() * x);
    }
    let together = settled_photo(world, AFAR, 1);
    assert_eq!(together.drawn.batched_calls, alone.drawn.batched_calls);

    assert_alike(world, AFAR, 1);
}

fn what_the_game_does_to_a_batched_mesh_shows_at_once(world: &mut World) {
    type Edit = fn(&mut Mesh);
    let edits: [Edit; 4] = [
        |mesh| _ = mesh.set_visibility(false),
        |mesh| *mesh.render_mask = BitMask::none(),
        |mesh| set_material_property(mesh, "diffuseColor", Color::RED),
        |mesh| set_material_property(mesh, "emissionStrength", Vec3::y()),
    ];
    for edit in edits {
        clear_scene(world);
        let doll = runner(world, "cloth=robe; hair=bob");
        let (_, items) = world.body_copies_and_item_meshes(doll);
        for &item in &items {
            for surface in world.graph_mut()[item].as_mesh_mut().surfaces_mut() {
                let copy = Material::clone(&surface.material().data_ref());
                surface.set_material(fyrox::material::MaterialResource::new_embedded(copy));
            }
        }
        let before = settled_photo(world, AFAR, 1);

        for &item in &items {
            edit(world.graph_mut()[item].as_mesh_mut());
        }
        let after = photo(world, AFAR);
        assert!(Likeness::of(&before.image, &after.image, 1).stray_pixels > 200);
        Likeness::of(&unbatched_photo(world, AFAR).image, &after.image, 1).assert_alike();
    }
}

fn set_material_property(
    mesh: &Mesh,
    name: &str,
    value: impl Into<fyrox::material::MaterialProperty> + Copy,
) {
    for surface in mesh.surfaces() {
        surface.material().data_ref().set_property(name, value);
    }
}

fn a_shader_of_the_games_own_is_left_to_the_engine(world: &mut World) {
    let doll = runner(world, LOOKS[0]);
    let (_, items) = world.body_copies_and_item_meshes(doll);
    let material = fyrox::material::MaterialResource::new_embedded(Material::standard());
    world.graph_mut()[items[0]].as_mesh_mut().surfaces_mut()[0].set_material(material);
    assert!(assert_alike(world, AFAR, 1).drawn.plain_calls > 0);
}

fn a_lod_group_of_the_games_own_is_left_to_the_engine(world: &mut World) {
    let doll = runner(world, LOOKS[0]);
    let levels = vec![LevelOfDetail::new(0.0, 1.0, vec![doll])];
    PivotBuilder::new(BaseBuilder::new().with_lod_group(LodGroup { levels }))
        .build(world.graph_mut());
    assert_eq!(assert_alike(world, AFAR, 1).drawn.batched_calls, 0);
}

fn a_packed_body_is_batched_too(world: &mut World) {
    let floor_thickness = 1.0;
    world.add_floor(floor_thickness);
    let doll = runner(world, LOOKS[1]);
    world.add(doll, RagdollController::default());
    world.ragdoll(doll).kill();
    world.run(20);
    world.ragdoll(doll).freeze_now();
    world.add_budget_packing_after(0.1);
    world.wait_until(|world| is_packed(world.graph(), doll));
    assert!(assert_alike(world, AFAR, 1).drawn.batched_calls > 0);
}

fn a_saved_scene_draws_each_character_once(world: &mut World) {
    let doll = runner(world, LOOKS[0]);
    let before = settled_photo(world, AFAR, 1);
    world.scene_mut().rendering_options.render_target = None;
    world.save_and_load();
    world.settle(doll);
    let after = settled_photo(world, AFAR, 1);
    assert_eq!(after.drawn.triangles, before.drawn.triangles);
    assert_eq!(after.drawn.plain_calls, 0);
}
