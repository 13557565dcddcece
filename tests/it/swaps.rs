//! Tests that a body keeps what the game has given it, through every change of clothes.
//!
//! A swap is a change of clothes or body. A cut body is a copy without the triangles that clothes
//! cover, and combining merges the body and its clothes into one mesh. `dress` adds an equipment
//! manager with the listed items, and `settle` waits until it shows all that was asked for.

use fyrox::scene::{base::BaseBuilder, collider::BitMask, pivot::PivotBuilder};
use tests::prelude::*;

#[test]
fn a_character_stays_in_view_when_a_node_under_its_bones_goes() {
    // The node is removed in the tick in which the swap is asked for, or in the next.
    for wait_a_tick in [false, true] {
        let mut world = World::default();
        let character = world.character(DOLL);
        let trinket = PivotBuilder::new(BaseBuilder::new()).build(world.graph_mut());
        let hand = world.bone(character, "LeftHand");
        world.graph_mut().link_nodes(trinket, hand);
        world.dress(character, &OUTFIT);
        let twin = world.character(DOLL);
        // Half of the triangles would be missing if the body vanished for a tick.
        let min_triangles = world.triangles(character) / 2;

        world.manager(character).equip(Slot::Cloth, "blazer");
        if wait_a_tick {
            world.run(1);
        }
        world.graph_mut().remove_node(trinket);
        world.wait_until(|world| {
            assert!(world.triangles(character) > min_triangles);
            world.manager(character).is_ready()
        });

        world.dress(twin, &["bob", "blazer", "jeans", "sneakers"]);
        world.hold_clip_at(character, "run", 0.2);
        world.hold_clip_at(twin, "run", 0.2);
        assert_points_within_mm(
            &world.vertices(character),
            &world.vertices(twin),
            0.1,
            "after the swap",
        );
    }
}

#[test]
fn bodies_that_are_asked_for_and_never_shown_do_not_pile_up() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &[]);
    // Burly's body is ready at once, but its hair is not, so the new body has to wait unseen.
    let _loaded = world.load_model("data/characters/burly/burly.glb").unwrap();
    // `Stalled` makes the hair look as if it were still loading, until `finish`.
    let slow = Stalled::new(
        &world
            .load_model("data/characters/burly/hair/curls.rgs")
            .unwrap(),
    );

    let before = world.node_count();
    let mut counts = Vec::new();
    for _ in 0..4 {
        for look in ["doll", "burly; hair=curls"] {
            world
                .manager(character)
                .request(EquipmentMessage::ApplyLook(look.parse().unwrap()));
        }
        world.run(2);
        counts.push(world.node_count());
    }

    slow.finish();
    world.settle(character);
    assert!(counts[0] > before, "no second body was waiting");
    assert_eq!(
        (counts[3], world.look(character)),
        (counts[0], "burly; hair=curls".into())
    );
}

fn set_render_mask(world: &mut World, meshes: &[Handle<Node>], mask: BitMask) {
    for &mesh in meshes {
        *world.graph_mut()[mesh].render_mask = mask;
    }
}

/// Counts the triangles of the character's drawn meshes whose render mask is not `mask`.
fn triangles_without_mask(world: &World, character: Handle<Node>, mask: BitMask) -> usize {
    world
        .drawn_meshes(character)
        .into_iter()
        .filter(|mesh| *mesh.render_mask != mask)
        .flat_map(Mesh::surfaces)
        .map(|surface| surface.data().data_ref().geometry_buffer.len())
        .sum()
}

#[test]
fn a_body_keeps_its_render_mask_when_cut_combined_copied_or_saved() {
    // Any mask that is not the default will do.
    let hidden = BitMask::none().with(3);
    for (combine, is_set_first) in [(false, true), (true, true), (false, false)] {
        let mut world = World::default();
        let character = world.character(DOLL);
        let body: Vec<_> = world
            .drawn_meshes(character)
            .iter()
            .map(|mesh| mesh.handle())
            .collect();

        if is_set_first {
            set_render_mask(&mut world, &body, hidden);
        }
        // The tailor, which layers the items, would remove triangles of the inner ones. It is off,
        // since the count below is of whole items.
        let mut manager = EquipmentManager::default();
        *manager.tailor = false;
        world.dress_with(character, manager, &OUTFIT);
        let all_triangles = world.triangles(character);
        if !is_set_first {
            set_render_mask(&mut world, &body, hidden);
        }
        *world.manager(character).combine = combine;
        world.manager(character).refresh();
        let mut characters = Vec::new();
        if is_set_first {
            characters.push(world.copy_node(character));
        }
        characters.push(character);

        let mut item_triangles = 0;
        for item in ["hair/bob", "cloth/hoodie", "pants/jeans", "shoes/sneakers"] {
            let model = world.spawn(format!("data/characters/doll/{item}.glb"));
            item_triangles += world.triangles(model);
        }

        for is_saved in [false, true] {
            if is_saved {
                world.save_and_load();
            }
            for &doll in &characters {
                world.settle(doll);
                let visible_triangles = triangles_without_mask(&world, doll, hidden);
                assert_eq!(
                    (visible_triangles, world.triangles(doll)),
                    (item_triangles, all_triangles),
                    "{combine} {is_set_first} {is_saved}"
                );
            }
        }
    }
}

#[derive(Debug, PartialEq)]
struct DrawnCounts {
    triangles: usize,
    meshes: usize,
}

/// Puts the coat on, and counts what is drawn. The call without `combine` must come first, since it
/// gives the character its equipment manager.
fn wear_coat(world: &mut World, character: Handle<Node>, combine: bool) -> DrawnCounts {
    if !combine {
        world.dress(character, &[]);
    }
    *world.manager(character).combine = combine;
    world.equip(character, Slot::Cloth, case_fixture("coat.glb"));
    DrawnCounts {
        triangles: world.triangles(character),
        meshes: world.drawn_meshes(character).len(),
    }
}

#[test]
fn a_mesh_that_is_a_joint_of_its_own_skin_is_cut_and_combined_like_any_other() {
    let mut world = World::with_floor();
    let mut glb = Glb::read(case_fixture("body.glb"));
    // Move the mesh and its skin to the node of the first joint.
    let skinned = glb
        .list("nodes")
        .iter()
        .position(|node| node.get("skin").is_some())
        .unwrap();
    let hips = glb.json["skins"][0]["joints"][0].as_u64().unwrap() as usize;
    for key in ["mesh", "skin"] {
        glb.json["nodes"][hips][key] = glb.json["nodes"][skinned]
            .as_object_mut()
            .unwrap()
            .remove(key)
            .unwrap();
    }

    let joint_file = glb.write(world.path("own.glb"));
    let joint_body = world.add_passive_ragdoll_character(joint_file, Seed(1));
    let plain_body = world.add_passive_ragdoll_character(case_fixture("body.glb"), Seed(1));
    let bare_triangles = world.triangles(joint_body);
    for combine in [false, true] {
        let joint_counts = wear_coat(&mut world, joint_body, combine);
        let plain_counts = wear_coat(&mut world, plain_body, combine);
        let coat = world.spawn(case_fixture("coat.glb"));
        assert!(
            joint_counts == plain_counts
                && joint_counts.triangles < bare_triangles + world.triangles(coat),
            "{joint_counts:?} {plain_counts:?}"
        );
    }
}

#[test]
fn each_kind_of_model_has_one_loader() {
    let world = World::default();
    let loaders = world.executor.resource_manager.state().loaders.clone();
    for extension in dollworks::import::MODEL_EXTENSIONS {
        let count = loaders
            .lock()
            .iter()
            .filter(|loader| loader.supports_extension(extension))
            .count();
        assert_eq!(count, 1);
    }
}
