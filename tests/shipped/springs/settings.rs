//! Tests of the springs' settings, and of the problems that wrong ones cause.
//!
//! A chain is a line of bones that swings, and a tail is the far end of one of its bones. An
//! unanimated doll has springs and plays no clip, and `trail_distance` carries it ahead and returns
//! how far its chains trailed, in metres. A `Spring` sets the chains at the bones whose names hold
//! its text, or all chains if that is empty.
//!
//! `humanoid_with_chains` takes each chain's name, parent bone and joint positions, and numbers its
//! bones from 0. `points_in_line` takes a first point, a step and a count.

use super::{
    add_unanimated_doll, humanoid_with_chains, listed_chains, local_tails, points_in_line,
    spawn_with_springs, trail_distance, world_with_floor,
};
use SpringPreset::*;
use tests::prelude::*;

/// Spawns an unanimated doll that wears one of the doll's files as hair, with an `Outfit` set by
/// `change`.
fn wearing(world: &mut World, file: &str, change: impl FnOnce(&mut Outfit)) -> Handle<Node> {
    let mut outfit = Outfit::new(Slot::Hair);
    change(&mut outfit);
    // The node count makes the name new, so that no cached prefab is taken for it.
    let item = world.prefab(
        &format!("{}.rgs", world.node_count()),
        format!("data/characters/doll/{file}.glb"),
        outfit,
    );
    let character = add_unanimated_doll(world, "");
    world.equip(character, Slot::Hair, item);
    world.run(3);
    character
}

/// The default spring, with a change.
fn spring_with(change: impl FnOnce(&mut Spring)) -> Spring {
    let mut spring = Spring::default();
    change(&mut spring);
    spring
}

#[test]
fn each_number_does_what_it_says() {
    let mut world = world_with_floor();
    let mut swing = |spring: Spring| {
        let character = wearing(&mut world, "hair/ponytail", |outfit| {
            outfit.springs.push(spring)
        });
        trail_distance(&mut world, character)
    };

    // Each change must shorten the trail. `cone` is the most that a joint bends, in degrees, and
    // the other numbers are multiples of the preset's. `wind` scales the share of the drag that
    // acts against the air, which holds a carried chain back. The rest acts against the body.
    let plain = swing(Spring::default());
    for (name, spring) in [
        ("stiffness", spring_with(|spring| spring.stiffness = 8.0)),
        ("gravity", spring_with(|spring| spring.gravity = 6.0)),
        ("wind", spring_with(|spring| spring.wind = 0.0)),
        ("cone", spring_with(|spring| spring.cone = 3.0)),
        ("preset", Spring::new("", Stiff)),
    ] {
        let changed = swing(spring);
        assert!(
            changed < 0.85 * plain && changed > 0.0,
            "{name}: {changed} against {plain}"
        );
    }

    // Drag against the air would lengthen the trail, so both runs have none. Drag against the body
    // makes the chain keep up with it.
    let [usual_drag_trail, high_drag_trail] = [1.0, 3.0].map(|drag| {
        swing(spring_with(|spring| {
            spring.wind = 0.0;
            spring.drag = drag;
        }))
    });
    assert!(
        high_drag_trail < 0.85 * usual_drag_trail && high_drag_trail > 0.0,
        "drag: {high_drag_trail} against {usual_drag_trail}"
    );
}

#[test]
fn wind_blows_a_cape_its_own_way() {
    let mut world = world_with_floor();
    let character = add_unanimated_doll(&mut world, "back=cape");
    let rest = local_tails(&world, character);
    *world.springs(character).wind = Vec3::new(3.0, 0.0, -3.0);
    world.run(150);
    // The cape's first chain has four bones, so this tail is its end.
    let hem = 3;
    let moved = local_tails(&world, character)[hem] - rest[hem];
    assert!(
        moved.x > 0.1 && moved.z < -0.1 && !world.springs(character).is_asleep(),
        "{moved:?}"
    );
}

#[test]
fn any_chain_can_be_left_rigid_and_a_later_entry_wins() {
    let mut world = world_with_floor();
    let springs = vec![
        Spring::new("", Rigid),
        Spring::new("front", Tail),
        Spring::new("LeftHairFront2", Rigid),
    ];
    let character = wearing(&mut world, "hair/long_hair", |outfit| {
        *outfit.springs = springs
    });

    // Each entry is a chain's first bone, its number of bones and its preset.
    // Only the two front chains swing. The left one is rigid from its second bone on, so it lists
    // one bone of three.
    let expected = [
        ("LeftHairFront1".into(), 1, Some(Tail)),
        ("RightHairFront1".into(), 3, Some(Tail)),
    ];
    assert_eq!(listed_chains(&mut world, character), expected);
}

#[test]
fn a_bodys_chain_is_set_by_name_and_goes_back_when_the_script_goes() {
    let mut world = world_with_floor();
    let glb = humanoid_with_chains(&[(
        "Belly",
        "Spine",
        points_in_line([0.0, 1.1, 0.1], [0.0, 0.0, 0.1], 2),
    )]);
    let character = spawn_with_springs(&mut world, &glb, "belly.glb", Springs::default());
    let rest = world.vertices(character);
    assert_eq!(listed_chains(&mut world, character), []);
    world
        .springs(character)
        .chains
        .push(Spring::new("Belly0", Cloth));
    *world.springs(character).wind = Vec3::x() * 9.0;
    world.run(30);
    assert!(max_pairwise_gap(&world.vertices(character), &rest) > 0.02);
    world.graph_mut()[character].remove_all_scripts();
    world.run(3);
    assert!(max_pairwise_gap(&world.vertices(character), &rest) < 1e-5);
}

#[test]
fn a_wrong_setting_is_named_and_the_rest_still_swings() {
    let mut world = world_with_floor();
    for (spring, clip, expected) in [
        (
            spring_with(|spring| spring.stiffness = -1.0),
            "",
            "its Stiffness is -1. Use a number from 0 to 10",
        ),
        (
            spring_with(|spring| spring.drag = f32::NAN),
            "",
            "its Drag is NaN",
        ),
        (
            spring_with(|spring| spring.cone = 400.0),
            "",
            "from 0 to 180",
        ),
        (
            Spring::new("Pigtail", Rigid),
            "",
            "The chains here start at: Ponytail1",
        ),
        (Spring::new("Head", Rigid), "", "no bone that can swing"),
        (Spring::default(), "wag", "its Clip is \"wag\""),
    ] {
        let character = wearing(&mut world, "hair/ponytail", |outfit| {
            *outfit.springs = vec![spring];
            *outfit.clip = clip.into();
        });
        let problems = world.manager(character).problems();
        assert!(
            matches!(problems, [problem]
                if problem.message.contains(expected) && problem.subject.ends_with(".rgs")),
            "{problems:?}"
        );
        assert!(trail_distance(&mut world, character) > 0.05);
    }

    let character = add_unanimated_doll(&mut world, "hair=ponytail");
    *world.springs(character).wind = Vec3::x() * f32::NAN;
    world
        .springs(character)
        .chains
        .push(Spring::new("Tial", Hair));
    world.run(3);
    let problems = world.springs(character).problems();
    assert!(
        matches!(problems, [a, b] if a.message.contains("Wind") && b.message.contains("\"Tial\"")),
        "{problems:?}"
    );
    assert!(trail_distance(&mut world, character) > 0.05);
}

#[test]
fn a_chain_past_the_limit_is_named_and_stays_rigid() {
    let mut world = world_with_floor();
    let chain = |name, count| {
        (
            name,
            "Hips",
            points_in_line([0.0, 0.9, -0.15], [0.0, 0.0, -0.04], count),
        )
    };

    // A chain may be 32 bones deep at most.
    let character = spawn_with_springs(
        &mut world,
        &humanoid_with_chains(&[chain("Tail", 33), chain("Hair", 32)]),
        "long.glb",
        Springs::default(),
    );
    assert_eq!(
        listed_chains(&mut world, character)
            .iter()
            .map(|(name, ..)| name)
            .collect::<Vec<_>>(),
        ["Hair0"]
    );
    let problems = world.springs(character).problems();
    assert!(matches!(problems, [problem]
        if problem.kind == ProblemKind::BadChain && problem.message.contains("\"Tail0\" has over 32")));
}

#[test]
fn a_character_that_is_scaled_mirrored_or_shrunk_to_nothing_swings_alike() {
    let mut world = world_with_floor();
    let [plain, mirrored, shrunk] =
        [(); 3].map(|()| add_unanimated_doll(&mut world, "hair=ponytail; back=cape"));
    world.graph_mut()[mirrored]
        .local_transform_mut()
        .set_scale(Vec3::new(-1.0, 1.0, 1.0));

    for scale in [0.0, 3.0, 1.0] {
        world.graph_mut()[shrunk]
            .local_transform_mut()
            .set_scale(Vec3::repeat(scale));
        world.run(10);
    }

    let [plain_trail, mirrored_trail, shrunk_trail] =
        [plain, mirrored, shrunk].map(|character| trail_distance(&mut world, character));
    assert!(
        (plain_trail - mirrored_trail).abs() < 0.005 && (plain_trail - shrunk_trail).abs() < 0.005,
        "{plain_trail}, {mirrored_trail}, {shrunk_trail}"
    );
}
