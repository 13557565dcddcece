//! Tests that rigid items sit right on any humanoid.
//!
//! A rigid item is not skinned, and sits on one bone. A piece is an item that is one mesh of a
//! whole character's model. A host is the skeleton that an item is put on. `max_gap_to_nearest(a,
//! b)` is the furthest that a point of `a` is from its nearest in `b`.
//!
//! `HAT` and `SWORD` are the paths of the shipped straw hat and sword. `Glb::mixamo` lists a
//! humanoid's bones, each as its name, its parent's name and its position.

use super::*;
use dollworks::tooling::{Fitting, TryOnOptions, try_on};
use tests::wardrobe::{UNARMOURED_RIGS, third_party_rig};

/// The slots of the rigid items that ship, each with its bone.
const RELEASED: [(&str, &str); 3] = [("Hat", "Head"), ("Eyes", "Head"), ("Weapon", "RightHand")];

/// Multiplies a bone's inverse bind matrix, in the file's first skin, by `change` from the left.
fn premultiply_inverse_bind(glb: &mut Glb, bone: &str, change: Mat4) {
    const MATRIX_BYTES: usize = 64;

    let node_index = glb.index_of(bone);
    let skin = &glb.json["skins"][0];
    let joint_index = skin["joints"]
        .as_array()
        .unwrap()
        .iter()
        .position(|joint| *joint == node_index)
        .unwrap();
    let accessor = skin["inverseBindMatrices"].as_u64().unwrap() as usize;
    let view = glb.json["accessors"][accessor]["bufferView"]
        .as_u64()
        .unwrap() as usize;
    let start = glb.json["bufferViews"][view]["byteOffset"]
        .as_u64()
        .unwrap() as usize;

    let bytes = &mut glb.bin[start + MATRIX_BYTES * joint_index..][..MATRIX_BYTES];
    let inverse_bind = Mat4::from_iterator(
        bytes
            .chunks(4)
            .map(|chunk| f32::from_le_bytes(chunk.try_into().unwrap())),
    );
    let changed = change * inverse_bind;
    let changed_bytes: Vec<u8> = changed
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect();
    bytes.copy_from_slice(&changed_bytes);
}

/// Writes the doll with other axes for her head and her hands, and her skin where it was.
fn twisted_doll(world: &World) -> PathBuf {
    let mut glb = Glb::read(std::path::absolute(DOLL).unwrap());
    glb.json.as_object_mut().unwrap().remove("animations");
    // Any rotation will do that lines up with no axis.
    let twist = Quat::from_euler_angles(1.1, -0.6, 2.0);

    for name in ["Head", "LeftHand", "RightHand"] {
        let old: [f32; 4] = serde_json::from_value(glb.node(name)["rotation"].clone())
            .unwrap_or([0.0, 0.0, 0.0, 1.0]);
        glb.node(name)["rotation"] =
            json!((Quat::new_normalize(old.into()) * twist).coords.as_slice());
        premultiply_inverse_bind(&mut glb, name, twist.inverse().to_homogeneous());
    }

    glb.write(world.path("twisted.glb"))
}

/// Spawns a body in its bind pose with one item. Returns it, and the item's world-space vertices.
fn held(
    world: &mut World,
    body: impl AsRef<std::path::Path>,
    slot: &str,
    item: impl Into<ItemRef>,
) -> (Handle<Node>, Vec<Vec3>) {
    let character = world.add_wearer_with_held_slots(body);
    world.hold_in_bind_pose(character);
    world.equip(character, Slot::named(slot), item);
    assert_eq!(world.manager(character).problems(), []);
    (character, worn_points(world, character))
}

/// Where a model's vertices would be in the world if the model were a plain child of `bone`.
fn in_bone_space(
    world: &mut World,
    character: Handle<Node>,
    bone: &str,
    model: impl AsRef<std::path::Path>,
) -> Vec<Vec3> {
    let model = world.spawn(model);
    world.run(1);
    let bone = world.graph()[world.bone(character, bone)].global_transform();
    world
        .vertices(model)
        .iter()
        .map(|&point| math::point(&bone, point))
        .collect()
}

/// The largest distance between any two of the points.
fn length(points: &[Vec3]) -> f32 {
    points
        .iter()
        .flat_map(|a| points.iter().map(move |b| (a - b).norm()))
        .fold(0.0, f32::max)
}

#[test]
fn released_items_sit_in_the_space_of_the_bone_on_the_doll_and_on_burly() {
    let mut world = world_for_items();
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    for body in [DOLL, BURLY] {
        for (slot, bone) in RELEASED {
            // With no character named, the catalog gives only the items that all characters share.
            for item in catalog.items("", &Slot::named(slot)) {
                for path in [item.path.clone(), item.path.with_extension("glb")] {
                    let (character, points) = held(&mut world, body, slot, path.clone());
                    let wanted = in_bone_space(&mut world, character, bone, &path);
                    assert_points_within_mm(&points, &wanted, 0.1, &format!("{path:?} on {body}"));
                }
            }
        }
    }
}

#[test]
fn a_bones_own_axes_do_not_matter() {
    let mut world = world_for_items();
    let twisted = twisted_doll(&world);
    for (slot, item) in [
        ("Hat", "helmet"),
        ("Eyes", "goggles"),
        ("Weapon", "blaster"),
        ("Weapon", SWORD),
    ] {
        let (_, wanted) = held(&mut world, DOLL, slot, item);
        let (_, points) = held(&mut world, &twisted, slot, item);
        assert_points_within_mm(&points, &wanted, 8.0, item);
    }
}

#[test]
fn a_rigid_item_is_placed_with_tailor_off_too() {
    let mut world = world_for_items();
    let twisted = twisted_doll(&world);
    let (_, wanted) = held(&mut world, &twisted, "Weapon", SWORD);
    let character = world.add_wearer_with_held_slots(&twisted);
    world.hold_in_bind_pose(character);
    *world.manager(character).tailor = false;
    world.equip(character, weapon_slot(), SWORD);
    assert_points_within_mm(
        &worn_points(&mut world, character),
        &wanted,
        0.1,
        "the sword",
    );
}

#[test]
fn a_piece_of_a_character_keeps_its_place_on_its_bone() {
    let mut world = world_for_items();
    let mut owner = Glb::read(std::path::absolute(DOLL).unwrap());
    let mesh = owner.mesh(&[Vec3::zeros(), Vec3::z() * 0.3, Vec3::y() * 0.05]);

    for (bone, name) in [("RightHand", "Pistol"), ("Head", "Crest")] {
        owner.add_node(
            Some(bone),
            json!({ "name": name, "mesh": mesh, "translation": [-0.03, 0.1, 0.0] }),
        );
    }

    let owner = owner.write(world.path("owner.glb"));
    let twisted = twisted_doll(&world);
    let original = world.spawn(&owner);
    world.stop_clips(original);
    world.run(1);

    for (name, slot) in [("Pistol", "Weapon"), ("Crest", "Hat")] {
        let (original_piece, _) = world.graph().find_by_name(original, name).unwrap();
        let wanted = world.mesh_vertices(&[original_piece]);
        let piece = world.write_item_from_mesh(&owner, name, slot);
        for is_tailored in [true, false] {
            let character = world.add_wearer_with_held_slots(&twisted);
            *world.manager(character).tailor = is_tailored;
            world.equip(character, Slot::named(slot), piece.clone());
            assert_points_within_mm(&worn_points(&mut world, character), &wanted, 1.0, name);
        }
    }

    // The pistol that is part of the body is hidden while a weapon is held.
    let character = world.add_wearer_with_held_slots(&owner);
    let (pistol, _) = world.graph().find_by_name(character, "Pistol").unwrap();

    for (look, is_drawn) in [("weapon=sword", false), ("", true)] {
        world.wear(character, look);
        assert_eq!(world.drawn_meshes(pistol).len(), usize::from(is_drawn));
    }
}

#[test]
fn a_model_with_its_origin_in_its_handle_stands_up_in_the_fist() {
    let mut world = world_for_items();
    let mut stick = Glb::triangle();
    // The stick is a thin pyramid, from 0.1 m below its origin to 1 m above.
    let ring = [Vec3::x(), Vec3::z(), -Vec3::x() - Vec3::z()]
        .map(|direction| direction * 0.02 - Vec3::y() * 0.1);
    let mesh = stick.mesh(
        &[0, 1, 2]
            .map(|side| [ring[side], ring[(side + 1) % 3], Vec3::y()])
            .concat(),
    );
    stick.json["nodes"][0]["mesh"] = mesh.into();
    let stick = stick.write(world.path("stick.glb"));
    let (character, points) = held(&mut world, DOLL, "Weapon", stick);
    // Her grip is 92 mm out from the wrist and 29 mm below it. In the T-pose her thumb points
    // ahead, and so must the stick, which is 1 m long.
    let tip = world.position(character, "RightHand") + Vec3::new(-0.092, -0.029, 1.0);
    assert!(
        max_gap_to_nearest(&[tip], &points) < 0.012,
        "{tip} {points:?}"
    );
}

#[test]
fn offsets_move_an_item_in_the_axes_of_the_character() {
    let mut world = world_for_items();
    let twisted = twisted_doll(&world);
    let hat = Slot::named("Hat");
    let (character, before) = held(&mut world, twisted, "Hat", HAT);
    let mut outfit = Outfit::new(hat.clone());
    outfit.offset.position = Vec3::y() * 0.05;

    for slot in world.manager(character).slots.iter_mut() {
        slot.offset.position = Vec3::z() * 0.02;
    }

    world.equip(
        character,
        hat.clone(),
        world.prefab("raised.rgs", HAT, outfit.clone()),
    );
    let wanted: Vec<_> = before
        .iter()
        .map(|point| point + Vec3::new(0.0, 0.05, 0.02))
        .collect();
    assert_points_within_mm(&worn_points(&mut world, character), &wanted, 0.5, "the hat");

    outfit.offset.position = Vec3::y() * 2.0;
    world.equip(
        character,
        hat.clone(),
        world.prefab("flying.rgs", HAT, outfit.clone()),
    );
    assert_eq!(
        last_problem(&mut world, character).kind,
        ProblemKind::FarFromBone
    );
    outfit.offset.scale = f32::NAN;
    world.equip(
        character,
        hat.clone(),
        world.prefab("broken.rgs", HAT, outfit),
    );
    assert!(
        last_problem(&mut world, character)
            .message
            .contains("the Offset of its Outfit has a Scale")
    );
    assert_eq!(world.manager(character).worn(&hat).unwrap().name, "flying");
}

#[test]
fn on_a_scaled_model_a_weapon_keeps_its_size_and_a_hat_follows_the_head() {
    let mut world = world_for_items();
    for (slot, item, factor) in [("Weapon", "sword", 1.0), ("Hat", "straw_hat", 0.5)] {
        let (character, before) = held(&mut world, DOLL, slot, item);
        let model = world.skeleton(character).root();
        world.graph_mut()[model]
            .local_transform_mut()
            .set_scale(Vec3::repeat(0.5));
        world.run(3);
        world.settle(character);
        assert!(
            (length(&worn_points(&mut world, character)) / length(&before) - factor).abs() < 0.01,
            "{item}"
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn public_bodies_wear_a_hat_over_the_head_and_hold_a_sword_in_the_hand() {
    let mut world = world_for_items();
    let knight = third_party_rig("kaykit-adventurers/Knight.glb");
    let (_, sword_points) = held(&mut world, DOLL, "Weapon", "sword");
    let sword_length = length(&sword_points);
    let [knight_helmet, knight_sword] = [
        world.write_item_from_mesh(&knight, "Knight_Helmet", "Hat"),
        world.write_item_from_mesh(&knight, "1H_Sword", "Weapon"),
    ];

    for body in UNARMOURED_RIGS
        .map(third_party_rig)
        .into_iter()
        .chain([knight])
    {
        for hat in [HAT.into(), knight_helmet.clone()] {
            let (character, hat) = held(&mut world, &body, "Hat", hat);
            let skin = world.mesh_vertices(&world.body_meshes(character));
            let (hat_min, hat_max) = bounds(&hat);
            let head = world.position(character, "Head");
            let (_, skin_max) = bounds(&skin);
            let top = skin_max.y;
            // The crown is inside the hat, which rises above it by under 0.7 of the head's height.
            assert!(
                hat_min.y < top && hat_max.y > top && hat_max.y < top + 0.7 * (top - head.y),
                "{body:?}: the hat is from {} to {}, and the head ends at {top}",
                hat_min.y,
                hat_max.y
            );
            // The top 30% of the head must be within the hat, seen from above.
            let skull = skin
                .iter()
                .filter(|point| point.y > 0.3 * head.y + 0.7 * top);
            for point in skull {
                assert!(
                    hat_min.xz() < point.xz() && point.xz() < hat_max.xz(),
                    "{body:?}"
                );
            }
        }
        for weapon in [SWORD.into(), knight_sword.clone()] {
            let (character, points) = held(&mut world, &body, "Weapon", weapon.clone());
            let [hand, elbow] =
                ["RightHand", "RightForearm"].map(|bone| world.position(character, bone));
            assert!(
                max_gap_to_nearest(&[hand], &points) < 1.0 * (hand - elbow).norm(),
                "{body:?} {weapon:?}"
            );
            assert!(
                weapon.as_os_str() != SWORD || (length(&points) - sword_length).abs() < 0.001,
                "{body:?}"
            );
        }
    }
}

#[test]
fn fingers_close_round_a_grip_and_open_again() {
    let mut world = world_for_items();
    let mut bones = Glb::mixamo();
    let (hand, _, hand_position) = bones
        .iter()
        .find(|(name, ..)| name.ends_with("RightHand"))
        .unwrap()
        .clone();

    for (finger, z) in [("Index", 0.03), ("Pinky", -0.03)] {
        for joint in 1..4 {
            let parent = if joint == 1 {
                hand.clone()
            } else {
                format!("{hand}{finger}{}", joint - 1)
            };
            bones.push((
                format!("{hand}{finger}{joint}"),
                parent,
                hand_position + Vec3::new(-0.06 - 0.04 * joint as f32, 0.0, z),
            ));
        }
    }

    let character =
        world.add_wearer_with_held_slots(Glb::rig(&bones).write(world.path("fingers.glb")));
    let tip = format!("{hand}Index3");
    let count = world.node_count();
    let open = world.position(character, &tip);
    world.wear(character, "weapon=sword");
    world.run(3);
    let moved = world.position(character, &tip) - open;
    // The right hand points along -X, so a finger that curls moves toward +X and down.
    assert!(
        moved.x > 0.07 && moved.y < -0.04 && moved.z.abs() < 0.005,
        "{moved}"
    );
    world.wear(character, "");
    world.run(3);
    assert!((world.position(character, &tip) - open).norm() < 1e-5);
    assert_eq!(world.node_count(), count);
}

#[test]
fn a_host_that_has_lost_a_bone_is_refused() {
    let mut world = World::shipped();
    let body = world.spawn(DOLL);
    let host = world.skeleton(body);
    let hand = world.bone(body, "RightHand");
    world.graph_mut().remove_node(hand);
    let [mut sword, hoodie] = ["shared/weapon/sword", "doll/cloth/hoodie"].map(|name| {
        let model = world
            .load_model(format!("data/characters/{name}.glb"))
            .unwrap();
        Fitting::new(model, name)
    });

    sword.options.bone = "RightHand".into();
    let [held, tailored] = [sword, hoodie]
        .map(|part| try_on(world.graph_mut(), &host, &[part], &TryOnOptions::default()).err());
    assert_eq!(
        [held, tailored].map(|problem| problem.unwrap().kind),
        [ProblemKind::NoSkeleton; 2]
    );
}
