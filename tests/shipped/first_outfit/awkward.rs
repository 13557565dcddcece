//! Tests of bodies and items that are made in unusual ways. Each file is the doll or one of her items,
//! changed in one way.

use super::*;

/// The vertices of the items that a body draws in a look.
fn item_vertices(world: &mut World, body: &str, look: &str) -> Vec<Vec3> {
    let character = world.add_wearer_of_doll_items(fault_file(body));
    world.wear(character, look);
    assert_eq!(world.manager(character).problems(), [], "{body}");
    let sunk = world.measure_sinking(character);
    assert!(sunk.showing < 0.01, "{body}: {sunk:?}");
    let (_, items) = world.body_copies_and_item_meshes(character);
    world.mesh_vertices(&items)
}

#[test]
fn doubled_faces_and_a_default_blend_shape_are_tailored_to() {
    let mut world = World::shipped();
    for [awkward, plain] in [
        ["wide_backfaces.glb", "wide_plain.glb"],
        ["belly_shape.glb", "belly_baked.glb"],
    ] {
        let [worn, right] = [awkward, plain]
            .map(|body| item_vertices(&mut world, body, "cloth=hoodie; pants=jeans"));
        assert_points_within_mm(&worn, &right, 20.0, awkward);
    }
}

#[test]
fn platform_soles_stand_on_the_floor_and_come_off_again() {
    for has_foot_ik in [false, true] {
        let mut world = World::shipped();
        world.add_floor(2.0);
        let doll = world.add_wearer_of_doll_items(DOLL);
        if has_foot_ik {
            world.add(doll, Locomotion::default());
        }
        world.run(60);
        let barefoot_head = world.head_position(doll).y;
        let assert_stands = |world: &mut World, rise: f32| {
            world.settle(doll);
            world.run(60);
            let lowest = world
                .vertices(doll)
                .iter()
                .map(|vertex| vertex.y)
                .fold(f32::MAX, f32::min);
            let risen = world.head_position(doll).y - barefoot_head;
            assert!(
                lowest.abs() < 0.01 && (risen - rise).abs() < 0.02,
                "IK {has_foot_ik}: {lowest}, {risen}"
            );
        };

        world
            .manager(doll)
            .equip(Slot::Shoes, fault_file("platforms.glb"));
        assert_stands(&mut world, 0.08);
        world.save_and_load();
        assert_stands(&mut world, 0.08);
        world.manager(doll).unequip(Slot::Shoes);
        assert_stands(&mut world, 0.0);
    }
}

#[test]
fn a_gun_with_bones_is_held_like_a_rigid_one_and_plays_its_clip() {
    let mut world = World::shipped();
    let mut rigid = Glb::read(fault_file("skinned_gun.glb"));
    rigid.node("Gun").as_object_mut().unwrap().remove("skin");
    let mut animated = Glb::read(fault_file("skinned_gun.glb"));
    animated.clip(
        "reload",
        &[(
            "Magazine",
            "rotation",
            &[0.0, 0.0, 0.0, 1.0, 0.707, 0.0, 0.0, 0.707],
        )],
    );
    let files = [
        rigid.write(world.path("rigid.glb")),
        fault_file("skinned_gun.glb"),
        animated.write(world.path("animated.glb")),
    ];

    let holders = files.map(|file| {
        let doll = world.add_wearer_with_held_slots(DOLL);
        world.add(doll, Springs::default());
        world.equip(doll, Slot::named("Weapon"), file);
        assert_eq!(world.manager(doll).problems(), []);
        doll
    });
    world.run(30);
    let [rigid, skinned, animated] =
        holders.map(|doll| drawn_triangles(&world, doll, |name| name == "Gun"));
    assert_points_within_mm(skinned.as_flattened(), rigid.as_flattened(), 1.0, "the gun");
    assert!(cloud_distance(animated.as_flattened(), rigid.as_flattened()) > 0.01);
}
