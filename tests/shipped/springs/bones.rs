//! Tests that items keep the bones that their wearer lacks, and the right chains are found.
//!
//! A chain is a line of bones that swings, and a tail is the far end of one of its bones. An
//! unanimated doll has springs and plays no clip, and `trail_distance` carries it ahead and returns
//! how far its chains trailed, in metres. A shared part is a skinned model that follows a
//! character's bones by a `SharedSkeleton`. `max_gap_to_nearest(a, b)` is the furthest that a point
//! of `a` is from its nearest in `b`.

use super::{
    BURLY, LOOK_WITH_MANY_CHAINS, add_unanimated_doll, humanoid_with_chains, listed_chains,
    local_tails, move_at, points_in_line, spawn_with_springs, trail_distance, world_with_floor,
};
use SpringPreset::*;
use fyrox::scene::{base::BaseBuilder, pivot::PivotBuilder};
use tests::{prelude::*, swings::Pace};

/// The index among a cape's tails of the end of its first chain, which has four bones.
const CAPE_HEM: usize = 3;
const PONYTAIL: &str = "data/characters/doll/hair/ponytail.glb";

#[test]
fn each_item_gets_the_preset_that_suits_it_on_both_bodies() {
    let mut world = world_with_floor();
    for body in [DOLL, BURLY] {
        let character = world.add_character_with_springs(body, "");
        assert_eq!(listed_chains(&mut world, character), []);
        for (look, chains, preset) in [
            ("hair=ponytail", 1, Hair),
            ("hair=long_hair", 7, Hair),
            ("pants=pleated_skirt", 8, Skirt),
            ("cloth=robe", 8, Skirt),
            ("back=cape", 3, Cloth),
            ("face=scarf", 2, Cloth),
            ("back=tail", 1, Tail),
        ] {
            world.wear(character, look);
            let presets: Vec<_> = listed_chains(&mut world, character)
                .into_iter()
                .map(|(_, _, preset)| preset)
                .collect();
            assert_eq!(presets, vec![Some(preset); chains], "{look}");
        }
    }
}

#[test]
fn with_no_springs_the_new_files_move_as_the_released_ones() {
    let mut world = world_with_floor();
    for file in ["hair/ponytail", "cloth/robe", "pants/pleated_skirt"] {
        // The fixtures hold the items as they were released. `data` holds the same items with
        // bones added for their chains.
        let [old, new] = ["tests/fixtures/", ""].map(|folder| {
            let character = world.character(DOLL);
            let part = world.add_shared_part(
                character,
                format!("{folder}data/characters/doll/{file}.glb"),
            );
            world.hold_clip_at(character, "run", 0.2);
            world.vertices(part)
        });
        assert_points_within_mm(&old, &new, 0.5, file);
    }
}

#[test]
fn the_cloth_follows_its_bones_tailored_combined_and_shaped() {
    let mut world = world_with_floor();
    // `combine` merges body and clothes into one mesh, and `weight` is the body shape's slider.
    for (body, combine, weight) in [
        (DOLL, false, 0),
        (BURLY, false, 0),
        (BURLY, true, 0),
        (DOLL, true, 100),
    ] {
        let character = world.add_character_with_springs(body, "");
        *world.manager(character).combine = combine;
        world.wear(character, "back=cape");
        let shape = BodyShape {
            weight,
            ..BodyShape::default()
        };
        world.manager(character).set_shape(shape);
        world.settle(character);
        let still =
            world.position(character, "Hips").z - world.spring_bone_ends(character)[CAPE_HEM].z;
        move_at(&mut world, character, Pace::Run, 40, |_| {});
        let tails = world.spring_bone_ends(character);
        let worn = world.manager(character).meshes().to_vec();
        assert!(
            world.position(character, "Hips").z - tails[CAPE_HEM].z > still + 0.2,
            "it does not stream out"
        );
        // Each tail stays within half a face's width of a vertex of the cloth.
        assert!(
            max_gap_to_nearest(&tails, &world.mesh_vertices(&worn)) < 0.07,
            "{body}: {}",
            max_gap_to_nearest(&tails, &world.mesh_vertices(&worn))
        );
    }
}

#[test]
fn a_shared_part_swings_as_a_worn_one_and_both_leave_nothing_behind() {
    let mut world = world_with_floor();
    let worn = add_unanimated_doll(&mut world, "");
    let shared = world.character(DOLL);
    world.stop_clips(shared);
    world.add(shared, Springs::default());
    world.run(2);
    let nodes = world.node_count();
    world.wear(worn, "hair=ponytail");
    let part = world.add_shared_part(shared, PONYTAIL);
    world.run(5);
    let before = world.vertices(part);
    let worn_trail = trail_distance(&mut world, worn);
    let shared_trail = trail_distance(&mut world, shared);
    assert!(
        worn_trail > 0.05 && (worn_trail - shared_trail).abs() < 0.002,
        "{worn_trail} and {shared_trail}"
    );
    let moved = world.graph()[shared].global_position();
    let after: Vec<_> = world
        .vertices(part)
        .iter()
        .map(|vertex| vertex - moved)
        .collect();
    assert!(max_pairwise_gap(&after, &before) > 0.03);

    world.wear(worn, "");
    world.graph_mut().remove_node(part);
    world.run(3);
    assert_eq!(world.node_count(), nodes);
    assert_eq!(listed_chains(&mut world, shared), []);
}

#[test]
fn a_saved_or_copied_character_has_its_chains_once() {
    let mut world = world_with_floor();
    let character = add_unanimated_doll(&mut world, LOOK_WITH_MANY_CHAINS);
    let nodes = world.node_count();
    let chains = listed_chains(&mut world, character);
    let rest = local_tails(&world, character);
    // This makes the chains swing, so that the scene is saved in mid-swing.
    trail_distance(&mut world, character);
    world.save_and_load();
    world.settle(character);
    world.run(5);
    assert_eq!(world.node_count(), nodes);
    assert_eq!(listed_chains(&mut world, character), chains);
    assert!(max_pairwise_gap(&local_tails(&world, character), &rest) < 0.002);
    let copy = world.copy_node(character);
    world.settle(copy);
    world.run(5);
    assert_eq!(listed_chains(&mut world, copy), chains);
    assert!(
        trail_distance(&mut world, copy) > 0.05
            && max_pairwise_gap(&local_tails(&world, character), &rest) < 0.002
    );
}

#[test]
fn a_node_on_an_items_own_bone_goes_with_it_through_changes_and_saves() {
    let mut world = world_with_floor();
    let item = world.prefab_with("lit.rgs", PONYTAIL, |graph, root| {
        graph[root].add_script(Outfit::new(Slot::Hair));
        let (tip, _) = graph.find_by_name(root, "Ponytail4").unwrap();
        let bell = PivotBuilder::new(BaseBuilder::new().with_name("Bell")).build(graph);
        graph.link_nodes(bell, tip);
    });

    let character = add_unanimated_doll(&mut world, "");
    world.equip(character, Slot::Hair, item);
    let (bell, _) = world.graph().find_by_name(character, "Bell").unwrap();
    world.equip(character, Slot::named("Back"), "tail");
    world.save_and_load();
    world.settle(character);
    world.run(3);
    assert!(trail_distance(&mut world, character) > 0.05);
    assert!(
        max_gap_to_nearest(
            &[world.graph()[bell].global_position()],
            &world.spring_bone_ends(character)
        ) < 1e-4
    );
}

#[test]
fn wings_flap_by_their_own_clip_on_a_body_with_no_wing_bones_and_stop_on_a_corpse() {
    let mut world = world_with_floor();
    let character = world.character(humanoid_with_chains(&[]).write(world.path("plain.glb")));
    world.add(character, RagdollController::default());
    world.add(character, Springs::default());
    let wings = world.add_shared_part(character, "data/characters/doll/back/bat_wings.glb");
    let flap = |world: &mut World| {
        world.run(5);
        let before = world.vertices(wings);
        let mut max_distance = 0.0f32;
        for _ in 0..30 {
            world.run(1);
            max_distance = max_distance.max(max_pairwise_gap(&world.vertices(wings), &before));
        }
        max_distance
    };

    assert!(flap(&mut world) > 0.08);
    assert_eq!(
        listed_chains(&mut world, character),
        // Each wing has two bones, and no preset because a clip moves it.
        [("LeftWing".into(), 2, None), ("RightWing".into(), 2, None)]
    );
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    assert_eq!(flap(&mut world), 0.0);
}

#[test]
fn a_bodys_own_hair_and_tail_swing_unless_a_clip_moves_them_and_its_anatomy_never_does() {
    let mut world = world_with_floor();
    // Each row is a chain's name, its parent bone and its joints (start, step and count). `Bone.0`
    // is hair whose name gives no hint. The rows after `Tail` must not swing.
    let mut glb = humanoid_with_chains(&[
        (
            "Bone.0",
            "Head",
            points_in_line([0.0, 1.7, -0.15], [0.0, -0.12, -0.02], 3),
        ),
        (
            "Tail",
            "Hips",
            points_in_line([0.0, 0.9, -0.15], [0.0, -0.03, -0.15], 4),
        ),
        (
            "Visor",
            "Head",
            points_in_line([0.0, 1.7, 0.1], [0.0; 3], 1),
        ),
        (
            "Tongue",
            "Head",
            points_in_line([0.0, 1.6, 0.05], [0.0, 0.0, 0.05], 3),
        ),
        (
            "Bone.1",
            "LeftHand",
            points_in_line([0.8, 1.43, 0.0], [0.05, 0.0, 0.0], 3),
        ),
        (
            "LeftArmTwist",
            "LeftArm",
            points_in_line([0.3, 1.43, 0.0], [0.08, 0.0, 0.0], 2),
        ),
    ]);
    // `Bone.00` is the first bone of the hair. Both keys are the identity quaternion: such a track
    // moves nothing, but writes its bone on each tick.
    glb.clip(
        "idle",
        &[(
            "Bone.00",
            "rotation",
            &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        )],
    );
    let loose = spawn_with_springs(&mut world, &glb, "loose.glb", Springs::default());
    world.play_clip_from(loose, "idle", 0.0);
    let mut found = listed_chains(&mut world, loose);
    found.sort_by(|(a, ..), (b, ..)| a.cmp(b));
    assert_eq!(
        found
            .iter()
            .map(|(name, _, preset)| (name.as_str(), *preset))
            .collect::<Vec<_>>(),
        [("Bone.00", Some(Hair)), ("Tail0", Some(Tail))]
    );
    assert!(trail_distance(&mut world, loose) > 0.05);

    glb.clip(
        "wag",
        &[
            (
                "Tail0",
                "rotation",
                &[0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8],
            ),
            (
                "Tail3",
                "rotation",
                &[0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8],
            ),
        ],
    );
    let wagging = spawn_with_springs(&mut world, &glb, "wagging.glb", Springs::default());
    // The clip moves the tail, so only the hair is left to swing.
    assert_eq!(listed_chains(&mut world, wagging).len(), 1);
}

#[test]
fn bounds_hold_a_chain_that_is_longer_than_the_body() {
    let mut world = world_with_floor();
    let long = humanoid_with_chains(&[(
        "Tail",
        "Hips",
        points_in_line([0.0, 0.9, -0.15], [0.0, -0.02, -0.4], 10),
    )]);
    let tailed_body = spawn_with_springs(&mut world, &long, "long.glb", Springs::default());
    let wearer = add_unanimated_doll(&mut world, "");
    *world.manager(wearer).tailor = false;
    world.equip(wearer, Slot::named("Back"), world.path("long.glb"));

    for character in [tailed_body, wearer] {
        *world.springs(character).wind = Vec3::new(40.0, 20.0, 0.0);
        let rest = world.spring_bone_ends(character);
        world.run(60);
        assert!(max_pairwise_gap(&world.spring_bone_ends(character), &rest) > 1.0);
        for mesh in world.drawn_meshes(character) {
            let mut bounds = fyrox::scene::node::NodeTrait::world_bounding_box(mesh);
            bounds.inflate(Vec3::repeat(1e-4));
            let points = world_vertices(world.graph(), mesh, &mesh.surfaces()[0]);
            assert_eq!(
                points
                    .iter()
                    .find(|&&point| !bounds.is_contains_point(point)),
                None,
                "{}",
                mesh.name()
            );
        }
    }
}

#[test]
fn what_swings_hides_nothing_under_it() {
    let mut world = world_with_floor();
    let character = add_unanimated_doll(&mut world, "");
    let skirt = world.write_swinging_skirt();
    *world.manager(character).hide_skin = true;
    world.equip(character, Slot::Pants, skirt);
    // These are the copies of the body's meshes with skin left out, if any was.
    let (cut, _) = world.body_copies_and_item_meshes(character);
    let whole = world.body_meshes(character);
    // The skirt covers the thighs from 0.5 to 0.75 m up.
    let thigh_faces = |meshes: &[Handle<Node>]| {
        world
            .mesh_triangles(meshes)
            .iter()
            .filter(|face| face.iter().all(|corner| (0.5..0.75).contains(&corner.y)))
            .count()
    };

    assert!(
        thigh_faces(&whole) > 20 && (cut.is_empty() || thigh_faces(&cut) == thigh_faces(&whole))
    );
}
