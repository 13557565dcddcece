//! Tests of corpses that are packed into one node.
//!
//! A body is packed when one node draws it, and its bones and meshes are out of the scene. A
//! `CrowdBudget` packs a corpse that has lain still for long enough. A corpse is frozen once it
//! keeps its pose with no physics. Hit zones are the limbs' capsules, which rays hit.
//!
//! A host is a character's body, without what it wears or carries.

use super::{hit_zones, world_with_floor};
use fyrox::scene::{base::BaseBuilder, mesh::RenderPath, pivot::PivotBuilder};
use tests::prelude::*;

const LOOK: &str = "hair=ponytail; cloth=hoodie; pants=pleated_skirt; shoes=sneakers";

/// Makes a dressed, frozen corpse with clips, locomotion, a ragdoll and sleeping springs.
fn corpse(world: &mut World, body: &str) -> Handle<Node> {
    let character = world.add_wearer_of_doll_items(body);
    world.wear(character, LOOK);

    // The other scripts come after the clothes, so that loading times do not change the fall.
    let mut locomotion = Locomotion::default();
    *locomotion.height = 1.7;
    let mut ragdoll = RagdollController::default();
    *ragdoll.seed = 1;
    world.add(character, ClipPlayer::default());
    world.add(character, locomotion);
    world.add(character, ragdoll);
    world.add(character, Springs::default());
    world.run(30);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    // Springs fall asleep once the body has been still for 1.7 s.
    world.run(150);
    assert!(world.springs(character).is_asleep());
    character
}

/// Adds a budget if the scene has none, and runs long enough for it to pack the corpse.
fn pack(world: &mut World, character: Handle<Node>) {
    if world
        .graph()
        .find_first_by_script::<CrowdBudget>(world.graph().get_root())
        .is_none()
    {
        let still_seconds = 0.5;
        world.add_budget_packing_after(still_seconds);
    }

    world.run(35);
    assert!(is_packed(world.graph(), character));
}

/// The world-space vertices that the renderer is given for the character.
fn drawn(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    world.draw_calls(character).concat()
}

/// The handle, name and local transform of each node at or under the character.
fn tree(world: &World, character: Handle<Node>) -> Vec<(Handle<Node>, String, Mat4)> {
    let nodes = world.graph().traverse_iter(character);
    nodes
        .map(|(handle, node)| (handle, node.name_owned(), node.local_transform().matrix()))
        .collect()
}

fn assert_no_problems(world: &World, character: Handle<Node>) {
    assert_eq!(dollworks::tooling::problems(world.graph(), character), []);
}

/// A corpse must be drawn and hit alike before packing, while packed, and after unpacking.
fn assert_packs_unchanged(body: &str) {
    let mut world = world_with_floor();
    let character = corpse(&mut world, body);
    let vertices = drawn(&world, character);
    let zones = hit_zones(&world, character);
    let centre = world.controller(character).centre(world.graph());
    pack(&mut world, character);
    world.run(60);
    assert!(is_packed(world.graph(), character));
    assert_eq!(
        tree(&world, character).len(),
        3,
        "the character, its model's root, and one node"
    );
    assert_eq!(drawn(&world, character).len(), vertices.len());
    assert_points_within_mm(&drawn(&world, character), &vertices, 0.05, body);
    assert!((world.controller(character).centre(world.graph()) - centre).norm() < 1e-5);
    assert!(max_pairwise_gap(&hit_zones(&world, character), &zones) < 1e-5);
    assert_no_problems(&world, character);

    // Asking for the hit zones, as above, unpacks a body on its next update.
    world.run(1);
    let nodes = tree(&world, character);
    assert!(nodes.len() > 30, "it was asked about");
    pack(&mut world, character);
    unpack(world.graph_mut(), character);
    assert_eq!(tree(&world, character), nodes);
    world.run(5);
    assert!(
        max_pairwise_gap(&drawn(&world, character), &vertices) < 1e-4,
        "{body}"
    );
    assert_no_problems(&world, character);
}

#[test]
fn a_packed_corpse_is_drawn_and_hit_as_before_and_comes_back_unchanged() {
    assert_packs_unchanged(DOLL);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn public_bodies_pack_too() {
    for body in [
        "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
        "kaykit-adventurers/Knight.glb",
        "quaternius-classic-fbx/Animated Woman.fbx",
    ] {
        assert_packs_unchanged(&format!("{}/{body}", env!("RIGS")));
    }
}

#[test]
fn it_unpacks_when_it_is_hit_woken_looted_dragged_or_revived() {
    type Act = fn(&mut World, Handle<Node>);
    let acts: [Act; 7] = [
        |world, character| {
            let point = world.controller(character).centre(world.graph());
            world.ragdoll(character).shoot(Shot {
                point,
                impulse: Vec3::y() * 80.0,
            })
        },
        |world, character| world.ragdoll(character).wake(),
        |world, character| world.manager(character).drop_item(Slot::Cloth),
        |world, character| world.manager(character).equip(Slot::Hair, "bob"),
        |world, character| {
            let above = world.controller(character).centre(world.graph()) + Vec3::y();
            let max_distance = 2.0;
            let hit = world
                .controller(character)
                .cast_ray(world.graph(), above, -Vec3::y(), max_distance)
                .unwrap();
            world.ragdoll(character).drag(hit.bone, above)
        },
        |world, character| world.ragdoll(character).get_up(),
        |world, character| world.ragdoll(character).reset(),
    ];

    for (number, act) in acts.into_iter().enumerate() {
        let mut world = world_with_floor();
        let character = corpse(&mut world, DOLL);
        pack(&mut world, character);
        let before = drawn(&world, character);
        act(&mut world, character);
        world.run(1);
        assert!(!is_packed(world.graph(), character), "act {number}");
        world.settle(character);
        world.run(10);
        assert!(
            cloud_distance(&drawn(&world, character), &before) > 1e-4,
            "act {number} did nothing"
        );
        assert_no_problems(&world, character);
    }
}

#[test]
fn a_blast_that_misses_leaves_it_packed() {
    let mut world = world_with_floor();
    let character = corpse(&mut world, DOLL);
    pack(&mut world, character);
    blast_all(
        world.graph_mut(),
        Blast {
            point: Vec3::x() * 50.0,
            ..Blast::default()
        },
    );
    world.run(2);
    assert!(is_packed(world.graph(), character));
}

#[test]
fn a_saved_or_copied_one_lies_as_it_did_and_gets_up() {
    for (is_saved, is_copied) in [(true, false), (false, true), (true, true)] {
        let mut world = world_with_floor();
        let mut character = corpse(&mut world, DOLL);
        // A skeleton's nodes include its meshes. This one gets unusual settings, which must
        // survive.
        let skin = world
            .skeleton(character)
            .nodes
            .into_iter()
            .find(|&node| world.graph()[node].cast::<Mesh>().is_some())
            .unwrap();
        world.graph_mut()[skin]
            .as_mesh_mut()
            .set_render_path(RenderPath::Forward);
        world.graph_mut()[skin].set_cast_shadows(false);

        let name = world.graph()[skin].name_owned();
        let bones = world.bone_positions(character);
        let count = tree(&world, character).len();
        let vertices = world.draw_calls(character).pop().unwrap();
        pack(&mut world, character);
        if is_saved {
            world.save_and_load();
        }
        if is_copied {
            character = world.copy_node(character);
        }
        world.wait_for_files();
        world.settle(character);
        unpack(world.graph_mut(), character);
        let apart = max_pairwise_gap(&world.bone_positions(character), &bones);
        assert!(
            apart < 1e-4,
            "saved: {is_saved}, copied: {is_copied}: {apart} m"
        );
        assert_eq!(tree(&world, character).len(), count);
        // Spring chains settle anew, so only the last draw call, the shoes, is compared.
        assert!(max_pairwise_gap(world.draw_calls(character).last().unwrap(), &vertices) < 1e-3);

        let (_, skin) = world.graph().find_by_name(character, &name).unwrap();
        let skin = skin.as_mesh();
        assert!(
            skin.surfaces()[0]
                .bones()
                .iter()
                .all(|&bone| math::ancestors(world.graph(), bone).any(|node| node == character))
        );
        assert_eq!(
            (skin.render_path(), skin.cast_shadows()),
            (RenderPath::Forward, false)
        );
        world.ragdoll(character).get_up();
        world.run(240);
        assert!(world.controller(character).centre(world.graph()).y > 0.8);
        assert_no_problems(&world, character);
    }
}

#[test]
fn removed_and_loaded_corpses_give_their_handles_back() {
    let mut world = world_with_floor();
    let mut capacities = Vec::new();
    for round in 0..6 {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        world.ragdoll(character).kill();
        world.run(3);
        world.ragdoll(character).freeze_now();
        pack(&mut world, character);
        if round % 2 == 1 {
            world.save_and_load();
            world.wait_for_files();
        }
        world.graph_mut().remove_node(character);
        world.run(3);
        capacities.push(world.graph().capacity());
    }

    // Rounds 1 and 5 both save and load. The pool of nodes must not have grown between them.
    assert_eq!(capacities[5], capacities[1], "{capacities:?}");
}

#[test]
fn one_whose_bones_are_in_use_is_not_packed() {
    let mut world = world_with_floor();
    let still_seconds = 0.2;
    let budget = world.add_budget_packing_after(still_seconds);
    let crowd = [0.0, 3.0, 6.0, 9.0].map(|x| {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        world.place(character, Vec3::x() * x);
        character
    });

    let thing = PivotBuilder::new(BaseBuilder::new())
        .build(world.graph_mut())
        .to_base();
    world.add(thing, BoneAttachment::new(crowd[0], "RightHand"));
    world.add_shared_part(crowd[1], "data/characters/doll/cloth/hoodie.glb");
    world.script::<CrowdBudget>(budget).keep.push(crowd[2]);

    for character in crowd {
        world.ragdoll(character).kill();
    }

    for character in crowd {
        world.run_until_frozen(character);
    }

    world.run(30);
    // The first has an attachment, the second has a model that follows its bones, and the third is
    // on the keep list.
    assert_eq!(
        crowd.map(|character| is_packed(world.graph(), character)),
        [false, false, false, true]
    );
    assert!(
        Skeleton::of_host(world.graph(), crowd[3])
            .err()
            .unwrap()
            .message
            .contains("crowd::unpack")
    );

    let part = world.add_shared_part(crowd[3], "data/characters/doll/cloth/hoodie.glb");
    assert_no_problems(&world, part);
    assert!(!is_packed(world.graph(), crowd[3]));
}

#[test]
fn it_rides_its_floor_and_bears_the_next_body() {
    let mut world = World::shipped();
    let floor_thickness = 2.0;
    let floor = world.add_floor(floor_thickness);
    let lower = corpse(&mut world, DOLL);
    pack(&mut world, lower);
    let centre = world.controller(lower).centre(world.graph());
    let upper = world.character(DOLL);
    world.add(upper, RagdollController::default());
    // The upper body is laid out as the lower one lies, and is then dropped on it from 1 m.
    let mut posture = world.controller(lower).posture(world.graph()).unwrap();
    posture.centre[1] += 1.0;
    world.ragdoll(upper).set_posture(posture);
    world.run(2);
    *world.ragdoll(upper).piles_up = true;
    world.ragdoll(upper).wake();
    world.run_until_frozen(upper);
    // The doll has 14 limbs, each with two ends.
    let mean_height = |world: &World, character| {
        hit_zones(world, character)
            .iter()
            .map(|end| end.y)
            .sum::<f32>()
            / 28.0
    };

    assert!(is_packed(world.graph(), lower));
    assert!(mean_height(&world, upper) > mean_height(&world, lower) + 0.03);

    pack(&mut world, lower);
    // The floor rises by 1 m in all.
    for _ in 0..20 {
        world.graph_mut()[floor]
            .local_transform_mut()
            .offset(Vec3::y() * 0.05);
        world.run(1);
    }

    world.run(3);
    assert!((world.controller(lower).centre(world.graph()) - centre - Vec3::y()).norm() < 0.06);
}
