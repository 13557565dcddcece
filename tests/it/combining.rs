//! Checks that a character whose meshes are combined draws the same as one whose meshes are not.
//!
//! Combining merges the body and its clothes into one mesh, to save draw calls. `dress` adds an
//! equipment manager with the listed items, and `settle` waits until it shows all that was asked
//! for.

use tests::prelude::*;

fn surface_count(world: &World, character: Handle<Node>) -> usize {
    world
        .drawn_meshes(character)
        .iter()
        .map(|mesh| mesh.surfaces().len())
        .sum()
}

fn combine(world: &mut World, character: Handle<Node>) {
    *world.manager(character).combine = true;
    world.settle(character);
}

#[test]
fn a_dressed_and_recoloured_character_is_one_surface_in_any_pose() {
    let mut world = World::default();
    let [apart, combined] = [(); 2].map(|()| world.character(DOLL));
    for character in [apart, combined] {
        world.dress(character, &OUTFIT);
        for slot in Slot::DEFAULTS {
            world.manager(character).next_variant(slot);
        }
        world.settle(character);
    }
    combine(&mut world, combined);
    // Apart, the body and each of the four items have a surface.
    assert_eq!(
        [apart, combined].map(|character| surface_count(&world, character)),
        [5, 1]
    );
    assert_eq!(world.triangles(apart), world.triangles(combined));
    assert!(
        world.drawn_meshes(combined)[0].surfaces()[0].bones().len()
            <= world.skeleton(combined).rig.joints().count()
    );

    for (clip, time) in [("idle", 1.0), ("walk", 0.3), ("run", 0.5)] {
        for character in [apart, combined] {
            world.hold_clip_at(character, clip, time);
        }
        assert_points_within_mm(&world.vertices(apart), &world.vertices(combined), 0.1, clip);
    }
}

#[test]
fn parts_that_bind_one_bone_differently_combine_unchanged() {
    let mut world = World::default();
    // The body is held still, 0.5 s into its first clip.
    let character = crate::binding::spawn_in_blender_pose(&mut world, case_fixture("body.fbx"));
    world.dress(character, &[]);
    // One coat is modelled with its arms down, and the other has bones in centimetres. The skirt
    // has bones that the body lacks.
    for (slot, part) in Slot::DEFAULTS.into_iter().zip([
        "coat_apose.glb",
        "coat_cm.glb",
        "skirt_extra.glb",
        "wings.glb",
    ]) {
        world.equip(character, slot, case_fixture(part));
    }
    let apart = world.vertices(character);
    let triangles = world.triangles(character);
    combine(&mut world, character);
    assert_eq!(
        (
            world.drawn_meshes(character).len(),
            world.triangles(character)
        ),
        (1, triangles)
    );
    assert_points_within_mm(&world.vertices(character), &apart, 0.1, "combined");
}

/// Builds a skinned model with a root bone and, under it, a bone for each number in `from..to`.
fn feather_rig(from: usize, to: usize) -> Glb {
    let mut bones = vec![("Root".to_string(), String::new(), Vec3::zeros())];
    for number in from..to {
        let position = Vec3::new(number as f32, 1.0, 0.0);
        bones.push((format!("Feather{number}"), "Root".to_string(), position));
    }
    Glb::rig(&bones)
}

#[test]
fn a_surface_splits_at_the_engines_bone_limit() {
    let mut world = World::default();

    // The body's skin uses 200 feathers and the tail's another 200. Together they exceed the
    // engine's limit of 255 bones in a surface.
    let mut body = feather_rig(0, 200);
    for i in 200..400 {
        body.add_node(
            Some("Root"),
            json!({ "name": format!("Feather{i}"), "translation": [i, 1, 0] }),
        );
    }
    let character = world.character(body.write(world.path("bird.glb")));
    world.dress(character, &[]);
    // Draw all of the body, even where the tail covers it.
    *world.manager(character).hide_skin = false;
    let tail = feather_rig(200, 400).write(world.path("tail.glb"));
    world.equip(character, Slot::Cloth, tail);
    // Move one of the tail's bones, so that a vertex on the wrong bone would show.
    let bone = world.bone(character, "Feather301");
    world.graph_mut()[bone]
        .local_transform_mut()
        .offset(Vec3::z());
    world.run(1);
    let apart = world.vertices(character);
    combine(&mut world, character);
    let bone_counts: Vec<_> = world.drawn_meshes(character)[0]
        .surfaces()
        .iter()
        .map(|surface| surface.bones().len())
        .collect();
    assert!(
        bone_counts.len() == 2 && bone_counts.iter().all(|&count| count <= 255),
        "{bone_counts:?}"
    );
    assert_points_within_mm(&world.vertices(character), &apart, 0.1, "split");
}

#[test]
fn characters_with_one_look_share_one_mesh() {
    let mut world = World::default();
    let crowd = [(); 3].map(|()| world.character(DOLL));
    for character in crowd {
        let mut manager = EquipmentManager::default();
        *manager.combine = true;
        manager.equip(Slot::Cloth, "hoodie");
        world.add(character, manager);
    }
    // Load the hoodie now and hold it, so that all three get it from one resource.
    let _loaded = world.load_model("data/characters/doll/cloth/hoodie.rgs");
    for character in crowd {
        world.settle(character);
    }
    let [a, b, c] = crowd.map(|character| world.drawn_meshes(character)[0].surfaces()[0].data());
    assert!(a == b && b == c);
}
