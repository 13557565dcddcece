//! Tests of body shapes: the sliders, blend shapes, and all that must follow them.
//!
//! A look's text sets a slider as `weight:50`, from -100 to 100. `add_wearer_of_doll_items` adds a
//! bare character that wears the doll's items, tailored. `World::measure_sinking(..).showing` is
//! the fraction of the clothes' area through which skin shows. To combine is to merge body and
//! clothes into one mesh. The slider `tone` is the skin's, from pale to dark.

use super::{BURLY, fixture};
use tests::{
    prelude::*,
    wardrobe::{UNARMOURED_RIGS, third_party_rig},
};

const OUTFIT: &str = "hair=bob; cloth=hoodie; pants=jeans; shoes=sneakers";

/// The size of the box round the vertices within `reach` above or below a bone, and 0.3 m to either
/// side of it.
fn size_near(world: &World, character: Handle<Node>, bone: &str, reach: f32) -> Vec3 {
    let centre = world.position(character, bone);
    let mut near = world.vertices(character);
    near.retain(|point| (point.y - centre.y).abs() < reach && (point.x - centre.x).abs() < 0.3);
    let max = near.iter().fold(near[0], |a, b| a.sup(b));
    let min = near.iter().fold(near[0], |a, b| a.inf(b));
    max - min
}

/// The height of the character's highest vertex.
fn height(world: &World, character: Handle<Node>) -> f32 {
    world
        .vertices(character)
        .iter()
        .map(|point| point.y)
        .fold(0.0, f32::max)
}

#[test]
fn each_slider_changes_its_own_measure_both_ways() {
    let mut world = World::shipped();
    let doll = world.add_wearer_of_doll_items(DOLL);
    let plain = world.vertices(doll);

    // Each slider has a measure, and the ratios that the measure must pass at -100 and at 100.
    type Measure = fn(&World, Handle<Node>) -> f32;
    let measures: [(&str, Measure, [f32; 2]); 4] = [
        (
            "weight",
            |world, doll| size_near(world, doll, "Spine", 0.05).z,
            [0.9, 1.3],
        ),
        (
            "muscle",
            |world, doll| size_near(world, doll, "LeftShin", 0.2).z,
            [0.97, 1.08],
        ),
        ("height", height, [0.851, 1.149]),
        (
            "head",
            |world, doll| height(world, doll) - world.position(doll, "Head").y,
            [0.76, 1.24],
        ),
    ];

    for (slider, measure, [low_ratio, high_ratio]) in measures {
        let [min, neutral, max] = [-100, 0, 100].map(|value| {
            world.wear(doll, &format!("{slider}:{value}"));
            measure(&world, doll)
        });
        assert!(
            min / neutral < low_ratio && max / neutral > high_ratio,
            "{slider}: {min}, {neutral} and {max}"
        );
    }

    world.wear(doll, "");
    assert_points_within_mm(&world.vertices(doll), &plain, 0.01, "the plain body");
}

/// At the extremes of the sliders, hardly more skin may show through clothes than on a plain body.
fn clothes_follow(bodies: &[std::path::PathBuf]) {
    let mut world = World::shipped();
    for body in bodies {
        let character = world.add_wearer_of_doll_items(body);
        world.wear(character, OUTFIT);
        let plain = world.measure_sinking(character).showing;
        for shape in [
            "weight:100; muscle:100; head:100",
            "weight:-100; muscle:-100; head:-100; height:100",
        ] {
            world.wear(character, &format!("{OUTFIT}; {shape}"));
            let shaped = world.measure_sinking(character).showing;
            assert!(
                shaped < plain + 0.01,
                "{body:?}, {shape}: from {plain} to {shaped}"
            );
        }
        assert_eq!(world.manager(character).problems(), []);
    }
}

#[test]
fn clothes_follow_the_shape() {
    clothes_follow(&[DOLL.into(), BURLY.into()]);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn clothes_follow_the_shape_of_other_peoples_bodies() {
    clothes_follow(&UNARMOURED_RIGS.map(third_party_rig));
}

#[test]
fn a_shaped_character_combines_into_one_surface() {
    let mut world = World::shipped();
    let doll = world.add_wearer_of_doll_items(DOLL);
    *world.manager(doll).combine = true;
    *world.manager(doll).hide_skin = true;
    world.wear(
        doll,
        &format!("{OUTFIT}; weight:60; muscle:-20; height:30; head:10; tone:80"),
    );
    assert_eq!(
        world
            .drawn_meshes(doll)
            .iter()
            .map(|mesh| mesh.surfaces().len())
            .collect::<Vec<_>>(),
        [1]
    );
}

#[test]
fn hit_zones_and_the_ragdoll_follow() {
    let mut world = World::shipped();
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    let doll = world.add_wearer_of_doll_items(DOLL);
    world.add(doll, RagdollController::default());
    // Where a ray from the front, at this height, meets a hit zone of a body of this shape.
    let mut front = |shape: &str, height: f32| {
        world.wear(doll, shape);
        let ragdoll = world.graph()[doll]
            .try_get_script::<RagdollController>()
            .unwrap();
        let max_distance = 5.0;
        ragdoll
            .cast_ray(
                world.graph(),
                Vec3::new(0.0, height, 2.0),
                -Vec3::z(),
                max_distance,
            )
            .map(|hit| hit.point.z)
    };

    // The heights are those of the belly, and of two levels just over the plain head.
    assert!(front("weight:100", 1.08).unwrap() > front("", 1.08).unwrap() + 0.02);
    assert!(front("", 1.8).is_none() && front("height:100", 1.8).is_some());
    assert!(front("", 1.71).is_none() && front("head:100", 1.71).is_some());

    world.wear(doll, "weight:100; height:100");
    world.ragdoll(doll).kill();
    world.run_until_frozen(doll);
    let lowest = world
        .vertices(doll)
        .iter()
        .map(|point| point.y)
        .fold(f32::MAX, f32::min);
    assert!((-0.07..0.03).contains(&lowest), "{lowest}");
}

#[test]
fn strides_follow_the_height() {
    for shape in ["height:100", "height:-100"] {
        let mut world = World::shipped();
        let floor_thickness = 2.0;
        world.add_floor(floor_thickness);
        let doll = world.add_wearer_of_doll_items(DOLL);
        let mut locomotion = Locomotion::default();
        // Locomotion scales the body to this many metres, and the slider scales it from there.
        *locomotion.height = 1.8;
        world.add(doll, locomotion);
        world.wear(doll, shape);
        // Each end of the height slider changes the height by 15%.
        let factor = if shape.contains('-') { 0.85 } else { 1.15 };
        let floor_height = 0.0;
        let mut feet = tests::feet::Feet::new(&world, doll, floor_height);
        assert!(
            (feet.height() / 1.8 / factor - 1.0).abs() < 0.04,
            "{}",
            feet.height()
        );
        // It walks for four seconds at 1.3 m/s. The first ticks, in which it starts off, are not
        // judged.
        for tick in 0..240 {
            world.graph_mut()[doll]
                .local_transform_mut()
                .offset(Vec3::z() * 1.3 * TICK);
            world.run(1);
            if tick > 40 {
                feet.watch(&world);
            }
        }
        let min_steps = 3;
        // The verdict is an error if the feet slid or sank too far, or took too few steps.
        feet.verdict(min_steps).unwrap();
    }
}

#[test]
fn a_save_a_copy_and_another_body_keep_the_shape_and_do_not_add_to_it() {
    let mut world = World::shipped();
    let doll = world.add_wearer_of_doll_items(DOLL);
    world.wear(doll, "cloth=hoodie; weight:50; height:100");
    let look = world.look(doll);
    let points = world.vertices(doll);
    assert_eq!(look, "doll; cloth=hoodie; weight:50; height:100");
    world.save_and_load();
    let copy = world.copy_node(doll);

    for character in [doll, copy] {
        world.settle(character);
        world.run(1);
        assert_eq!(world.look(character), look);
        assert_points_within_mm(&world.vertices(character), &points, 0.1, "the shaped body");
    }

    for name in ["burly", "doll"] {
        world.manager(doll).set_character(name);
        world.settle(doll);
        world.stop_clips(doll);
    }

    world.run(1);
    assert_points_within_mm(
        &world.vertices(doll),
        &points,
        0.1,
        "the body that came back",
    );
}

#[test]
fn a_blend_shape_is_baked_and_the_clothes_go_with_it() {
    let mut world = World::shipped();
    let body = Glb::read(std::path::absolute(DOLL).unwrap())
        .with_shape("Lean Forward", Vec3::z() * 0.04)
        .write(world.path("leaner.glb"));
    let character = world.add_wearer_of_doll_items(body);
    world.wear(character, "cloth=hoodie");
    let middle = |world: &mut World| {
        let points = world.vertices(character);
        points.iter().sum::<Vec3>() / points.len() as f32
    };

    let before = middle(&mut world);
    world.wear(character, "cloth=hoodie; blend lean_forward:100");
    assert!((middle(&mut world) - before - Vec3::z() * 0.04).norm() < 0.005);
    assert!(world.measure_sinking(character).showing < 0.01);
    *world.manager(character).combine = true;
    world.settle(character);
    assert_eq!(world.drawn_meshes(character).len(), 1);

    world.wear(character, "blend grin:100");
    assert!(
        world.manager(character).problems()[0]
            .message
            .contains("no blend shape \"grin\". Choose from Lean Forward")
    );
}

#[test]
fn random_looks_stay_within_the_limits_and_keep_their_items() {
    let mut world = World::shipped();
    let [plain, varied] = [(); 2].map(|()| world.add_wearer_of_doll_items(DOLL));
    *world.manager(varied).least_shape = BodyShape::default().with("weight", -20).with("tone", 10);
    *world.manager(varied).most_shape = BodyShape::default().with("weight", 60).with("tone", 30);
    let mut weights = std::collections::BTreeSet::new();

    for seed in 0..8 {
        let [plain, varied] = [plain, varied].map(|character| {
            world.manager(character).randomize(seed, Some("doll"));
            world.settle(character);
            world.manager(character).look()
        });
        assert!(plain.shape.is_plain() && plain.items == varied.items);
        // The sliders are weight, muscle, height, head and tone.
        assert!(
            matches!(varied.shape.sliders(), [-20..=60, 0, 0, 0, 10..=30]),
            "{varied}"
        );
        weights.insert(varied.shape.weight);
    }

    assert!(weights.len() > 4);
}

#[test]
fn a_shape_that_cannot_be_had_is_a_problem_and_changes_nothing() {
    let mut world = World::shipped();
    for (body, value, reason) in [
        (DOLL, 500, "weight is 500, and must be from -100 to 100"),
        ("data/demo/horse.glb", 50, "is no humanoid"),
    ] {
        let character = world.add_wearer_of_doll_items(body);
        world.run(1);
        let before = world.vertices(character);
        world.manager(character).shape.weight = value;
        world.settle(character);
        assert!(
            world.manager(character).problems()[0]
                .message
                .contains(reason)
        );
        assert_eq!(world.vertices(character), before);
    }
}

#[test]
fn only_a_look_with_a_shape_is_saved_in_format_2() {
    let world = World::shipped();
    let file = LookFile::at(world.path("look.txt"));
    let shaped = LookFile::at(fixture("look-2.txt")).load().unwrap().unwrap();
    // The fixture's weight, muscle, height, head and tone, and then its first blend shape.
    assert_eq!(shaped.shape.sliders(), [40, -15, 100, 0, -60]);
    assert_eq!(shaped.shape.blend_shapes[0].percent, 80);

    for name in ["look-1.txt", "look-2.txt"] {
        file.save(&LookFile::at(fixture(name)).load().unwrap().unwrap())
            .unwrap();
        assert_eq!(
            std::fs::read(file.path()).unwrap(),
            std::fs::read(fixture(name)).unwrap()
        );
    }
}

#[test]
fn a_look_may_start_with_a_slider_and_a_slider_written_as_a_slot_is_named() {
    let look: Look = "weight:90; cloth=hoodie".parse().unwrap();
    assert_eq!((look.character.as_str(), look.shape.weight), ("", 90));
    let mut world = World::shipped();
    let doll = world.add_wearer_of_doll_items(DOLL);
    world.wear(doll, "weight=40");
    assert!(
        world.manager(doll).problems()[0]
            .message
            .contains("write \"weight:40\"")
    );
}
