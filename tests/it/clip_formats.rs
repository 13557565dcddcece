//! Clips from `.vrma` and `.bvh` files, and from skeletons whose hips rest at the origin.

use std::path::PathBuf;
use tests::prelude::*;

/// The vertices of the plain body at some moments of a file's only clip.
fn vertices_through(world: &mut World, file: PathBuf) -> Vec<Vec<Vec3>> {
    let character = world.character(fault_fixture("plain.glb"));
    let names = world.add_clips_from(character, file);
    [0.0, 0.3, 0.7]
        .map(|seconds| {
            world.hold_clip_at(character, &names[0], seconds);
            world.vertices(character)
        })
        .into()
}

#[track_caller]
fn assert_walks(world: &mut World, file: PathBuf) {
    let name = file.display().to_string();
    let wanted = vertices_through(world, fault_fixture("walk_clip.glb"));
    for (actual, wanted) in vertices_through(world, file).iter().zip(&wanted) {
        assert_points_within_mm(actual, wanted, 20.0, &name);
    }
}

fn write_bvh(world: &World, edit: impl Fn(String) -> String) -> PathBuf {
    let path = world.path(&format!("{}.BVH", fyrox::core::Uuid::new_v4()));
    std::fs::write(
        &path,
        edit(std::fs::read_to_string(fault_fixture("walk.bvh")).unwrap()),
    )
    .unwrap();
    path
}

#[test]
fn one_walk_plays_the_same_from_each_format() {
    let mut world = World::default();
    for file in ["walk.vrma", "walk.bvh", "walk_hips_zero.glb"] {
        assert_walks(&mut world, fault_fixture(file));
    }
}

#[test]
fn a_bvh_as_other_tools_write_it_plays_the_same() {
    let edits: [fn(String) -> String; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n").replace(' ', "\t")),
        |text| text.replace("\n{", " {").replace("End Site", "End site"),
        |text| text.replace("JOINT ", "JOINT Bip01 "),
        |text| text.replace("Frames: 31", "Frames: 32"),
        |text| text.replacen("OFFSET 0.000 0.000 0.000", "OFFSET 0 89 0", 1),
    ];
    let mut world = World::default();
    for edit in edits {
        let file = write_bvh(&world, edit);
        assert_walks(&mut world, file);
    }
}

#[test]
fn a_broken_bvh_is_refused_with_its_cause() {
    let world = World::default();
    for (from, to, cause) in [
        ("HIERARCHY", "<html>", "not a BVH file"),
        ("Frames: 31", "Frames: 60", "ends too soon"),
        ("Frames: 31", "Frames: 999999999", "the limit is"),
        (
            "Xrotation",
            "Wrotation",
            "\"Wrotation\" where a position or a rotation",
        ),
        ("85.909", "NaN", "\"NaN\" where a number"),
        ("0.0333333", "0", "Frame Time"),
    ] {
        let file = write_bvh(&world, |text| text.replacen(from, to, 1));
        let problem = world.load_model(file).unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
    }
}

#[test]
fn such_a_file_gives_a_clip_player_its_clip_and_is_neither_a_body_nor_an_item() {
    for extension in ["vrma", "bvh"] {
        let mut world = World::default();
        let body = world.copy_file(fault_fixture("plain.glb"), "characters/hero/skin.glb");
        let clip = fault_fixture(&format!("walk.{extension}"));
        world.copy_file(&clip, &format!("characters/hero/hero.{extension}"));
        world.copy_file(&clip, &format!("characters/hero/hair/bow.{extension}"));
        world.rescan();

        let catalog = Catalog::list(&world.executor.resource_manager, world.path("characters"));
        assert!(catalog.characters()[0].body.ends_with("skin.glb"));
        assert!(catalog.items("hero", &Slot::Hair).is_empty());
        assert_eq!(
            catalog.models_beside(&catalog.characters()[0].body).count(),
            1
        );

        let character = world.character(body);
        let mut player = ClipPlayer::default();
        player.files.push(world.load_model(&clip).ok());
        world.add(character, player);
        world.wait_until(|world| world.script::<ClipPlayer>(character).is_ready());
        assert_eq!(world.script::<ClipPlayer>(character).names()[0], "walk");
        assert_eq!(world.script::<ClipPlayer>(character).problems(), []);
    }
}

#[test]
fn a_bvh_whose_legs_point_up_until_they_are_turned_walks_upright() {
    // Each thigh is turned half round about X in every frame, and the joints under it are turned back.
    let turn_legs_over = |text: String| {
        let (skeleton, motion) = text.split_once("MOTION").unwrap();
        let skeleton = skeleton
            .replace("-37.500 0.800", "37.5 -0.8")
            .replace("-39.000 -2.300", "39 2.3")
            .replace("-6.500 11.500", "6.5 -11.5");
        let mut lines: Vec<String> = motion.lines().map(String::from).collect();
        for line in &mut lines[3..] {
            let mut numbers: Vec<f32> = line
                .split_whitespace()
                .map(|word| word.parse().unwrap())
                .collect();
            // After the position, each joint has its angles about Z, X and Y. Each leg has four joints.
            for leg in numbers[3 + 3 * 13..].chunks_mut(3 * 4) {
                leg[1] += 180.0;
                leg[2] *= -1.0;
                for joint in leg[3..].chunks_mut(3) {
                    joint[0] *= -1.0;
                    joint[2] *= -1.0;
                }
            }
            *line = numbers.iter().map(|number| format!("{number} ")).collect();
        }
        format!("{skeleton}MOTION{}", lines.join("\n"))
    };

    let mut world = World::default();
    let file = write_bvh(&world, turn_legs_over);
    let wanted = vertices_through(&mut world, fault_fixture("walk_clip.glb"));
    for (actual, wanted) in vertices_through(&mut world, file).iter().zip(&wanted) {
        // Its rest pose is only the mean of its frames.
        assert_points_within_mm(actual, wanted, 80.0, "turned over");
    }
}
