//! Tests that any model with a skeleton, humanoid or not, falls as a ragdoll with no set-up.
//!
//! A limb is one of a ragdoll's capsules. Muscle is how strongly a falling body moves its limbs
//! before it goes limp.

use super::only_problem;
use std::path::{Path, PathBuf};
use tests::prelude::*;

/// The minimum and maximum corners of the box round the points.
fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    let min = points.iter().copied().reduce(|a, b| a.inf(&b)).unwrap();
    let max = points.iter().copied().reduce(|a, b| a.sup(&b)).unwrap();
    (min, max)
}

/// The vertices of the skin, which leaves out held swords and shields. For a model with no skin,
/// all vertices.
fn body_points(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let skin = world.mesh_vertices(&world.body_meshes(character));
    if skin.is_empty() {
        world.vertices(character)
    } else {
        skin
    }
}

/// Scales a model to human size and kills it six times. Its skin must end on the floor, in one
/// piece, and lower than `max_height_fraction` of its standing height.
#[track_caller]
fn assert_falls(world: &mut World, model: &Path, max_height_fraction: f32) {
    for (seed, muscle) in [(1, 1.0), (2, 1.0), (3, 1.0), (4, 1.0), (5, 0.0), (6, 0.0)] {
        let character = world.add_ragdoll_character(model, Seed(seed));
        world.stop_clips(character);
        world.run(2);

        let (min, max) = bounds(&body_points(world, character));
        let scale = 1.8 / (max - min).max();
        world.graph_mut()[character]
            .local_transform_mut()
            .set_scale(Vec3::repeat(scale))
            .set_position(Vec3::y() * -min.y * scale);
        world.run(3);
        *world.ragdoll(character).muscle = muscle;
        // Each seed has a blast from another side, of 0, 2 or 4 m/s. A radius of zero never fades.
        let point = Quat::new(Vec3::y() * seed as f32 * 1.3) * Vec3::new(0.0, 0.8, 1.5);
        world.ragdoll(character).kill_with(Blast {
            point,
            strength: (seed % 3) as f32 * 2.0,
            radius: 0.0,
            // It pushes as if it were this many metres lower, which throws the limbs upward.
            lift: 0.3,
        });
        let seconds = world.run_until_frozen(character);
        let (low, high) = bounds(&body_points(world, character));

        let limbs = world.limb_capsules(character);
        let height_fraction = high.y / scale / (max.y - min.y);
        let report = format!(
            "{}, seed {seed}: {} limbs, {seconds:.1} s, from {:.2} m to {height_fraction:.2} of its height",
            model.file_name().unwrap().display(),
            limbs.len(),
            low.y
        );
        println!("{report}");
        assert!(
            world.controller(character).problems().is_empty(),
            "{report}"
        );
        // A corpse of 1.8 m whose box has a diagonal of over 3.2 m has come apart.
        assert!(
            height_fraction < max_height_fraction
                && low.y < 0.06
                && seconds < 8.0
                && (high - low).norm() < 3.2,
            "{report}"
        );
        assert!(
            limbs
                .iter()
                .all(|limb| limb.ends.iter().all(|end| end.y > 0.0)),
            "{report}"
        );
        world.graph_mut().remove_node(character);
    }
}

/// Writes a model of boxes that hang on each other, with no bones. Each piece is a name, a parent,
/// the position of its joint on that parent, and a size. A box starts at its joint, and runs along
/// its longest axis.
fn robot(world: &World, pieces: &[(&str, &str, [f32; 3], [f32; 3])]) -> PathBuf {
    let mut glb = Glb::default();
    for &(name, parent, joint, size) in pieces {
        let size = Vec3::from(size);
        let long_axis = size.iamax();
        // Each of the three bits chooses a side of the box on one axis.
        let corner = |bits: usize| {
            Vec3::from_fn(|axis, _| {
                size[axis] * ((bits >> axis & 1) as f32 - if axis == long_axis { 0.0 } else { 0.5 })
            })
        };
        let sides = [
            [0, 1, 3, 2],
            [4, 5, 7, 6],
            [0, 1, 5, 4],
            [2, 3, 7, 6],
            [0, 2, 6, 4],
            [1, 3, 7, 5],
        ];
        let corners: Vec<_> = sides
            .iter()
            .flat_map(|[a, b, c, d]| [a, b, c, a, c, d])
            .map(|&bits| corner(bits))
            .collect();
        let mesh = glb.mesh(&corners);
        glb.add_node(
            Some(parent).filter(|parent| !parent.is_empty()),
            json!({ "name": name, "mesh": mesh, "translation": joint }),
        );
    }

    glb.write(world.path(&format!("robot{}.glb", pieces.len())))
}

#[test]
fn a_robot_of_boxes_with_no_elbows_or_knees_falls() {
    let mut world = World::with_floor();
    let pieces = [
        // The trunk, the head, two arms, two legs, and a bolt on the head.
        ("Box", "", [0.0, 0.8, 0.0], [0.4, 0.6, 0.25]),
        ("Box1", "Box", [0.0, 0.6, 0.0], [0.3, 0.35, 0.3]),
        ("Box2", "Box", [0.3, 0.55, 0.0], [0.15, -0.6, 0.15]),
        ("Box3", "Box", [-0.3, 0.55, 0.0], [0.15, -0.6, 0.15]),
        ("Box4", "Box", [0.11, 0.0, 0.0], [0.18, -0.8, 0.18]),
        ("Box5", "Box", [-0.11, 0.0, 0.0], [0.18, -0.8, 0.18]),
        ("Bolt", "Box1", [0.0, 0.35, 0.0], [0.02, 0.04, 0.02]),
    ];
    let model = robot(&world, &pieces);
    assert_falls(&mut world, &model, 0.5);
    let character = world.add_ragdoll_character(&model, Seed(1));
    // Every piece is a limb but the tiny bolt.
    assert_eq!(world.limb_capsules(character).len(), 6);

    let lone = world.add_ragdoll_character(robot(&world, &pieces[..1]), Seed(1));
    assert!(only_problem(&mut world, lone).contains("no bones"));
}

#[test]
fn a_beast_falls_by_a_list_that_can_be_edited() {
    let mut world = World::with_floor();
    let model = Glb::beast().write(world.path("beast.glb"));
    assert_falls(&mut world, &model, 0.6);
    let character = world.add_ragdoll_character(&model, Seed(1));
    let fitted = world.limb_capsules(character);
    let mass_kg = 70.0;
    let mut limbs = fit_limbs(&world.skeleton(character).rig, mass_kg).unwrap();
    limbs[1].radius = 0.3;
    *world.ragdoll(character).limbs = limbs;
    let edited = world.limb_capsules(character);
    assert!(edited.len() == fitted.len() && (edited[1].radius - 0.3).abs() < 1e-5);
    assert!(
        edited
            .iter()
            .zip(&fitted)
            .all(|(a, b)| (a.centre() - b.centre()).norm() < 1e-5)
    );
}

#[test]
fn one_bone_is_refused() {
    let mut world = World::with_floor();
    let model =
        Glb::rig(&[("Lump".into(), String::new(), Vec3::y())]).write(world.path("lump.glb"));
    let character = world.add_ragdoll_character(model, Seed(1));
    world.ragdoll(character).kill();
    assert!(only_problem(&mut world, character).contains("nothing to join"));
    assert_eq!(world.controller(character).state(), RagdollState::Alive);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn every_rig_of_other_people_falls() {
    let files = fyrox::walkdir::WalkDir::new(env!("RIGS"))
        .sort_by_file_name()
        .into_iter()
        .flatten();

    for file in files.filter(|file| dollworks::import::is_model(file.path())) {
        let mut world = World::with_floor();
        let character = world.character(file.path());
        let rig = world.skeleton(character).rig;
        let bind_points: Vec<_> = rig
            .bind_vertices()
            .into_iter()
            .map(|(_, position)| position)
            .chain([Vec3::zeros()])
            .collect();
        let (min, max) = bounds(&bind_points);
        world.graph_mut().remove_node(character);
        // These files are garments or wigs. Each has a whole skeleton, but its mesh's height says
        // nothing of how that lies.
        let is_part = ["Hair", "Peasant", "Ranger"]
            .iter()
            .any(|word| file.file_name().to_string_lossy().contains(word));
        // A file with no vertices has no size either. Both are judged by their limbs alone.
        if is_part || (max - min).max() == 0.0 {
            let character = world.add_ragdoll_character(file.path(), Seed(1));
            world.ragdoll(character).kill();
            world.run_until_frozen(character);
            assert!(
                world
                    .limb_capsules(character)
                    .iter()
                    .all(|limb| limb.centre().y
                        < 0.5 * rig.bind_position(rig.find("Head").unwrap()).y),
                "{file:?}"
            );
        } else {
            assert_falls(&mut world, file.path(), 0.8);
        }
    }
}
