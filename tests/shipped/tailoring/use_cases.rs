//! Tests of what tailoring keeps, what it refuses, and the ways to ask for it.
//!
//! To tailor an item is to reshape it for the body that wears it. It goes by `made_for`, the body
//! that the item was modelled on, or else by the body in whose folder the item is.
//! `add_wearer_of_doll_items` adds a bare character that wears the doll's items, tailored.
//! `World::body_copies_and_item_meshes` gives two lists of meshes: the altered copies of the
//! body's, and the items'. `cloud_distance` is the furthest that a point of either set is from the
//! other set, in metres. `World::settle` steps until a character's equipment manager is ready.

use super::BURLY;
use dollworks::tooling::{Fitting, TryOnOptions, try_on};
use fyrox::{
    core::color::Color,
    scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait},
};
use tests::{
    prelude::*,
    wardrobe::{UNARMOURED_RIGS, third_party_rig},
};

const HOODIE: &str = "data/characters/doll/cloth/hoodie.glb";

/// Puts an item on two burly bodies. Returns its meshes as they were made, and tailored.
fn before_and_after(
    world: &mut World,
    slot: Slot,
    item: impl Into<ItemRef> + Clone,
) -> [Vec<Handle<Node>>; 2] {
    [false, true].map(|tailor| {
        let burly = world.add_wearer_of_doll_items(BURLY);
        *world.manager(burly).tailor = tailor;
        world.equip(burly, slot.clone(), item.clone());
        world.run(1);
        let (_, meshes) = world.body_copies_and_item_meshes(burly);
        meshes
    })
}

/// The mean angle between a mesh's vertex normals and those that its faces give, in radians.
/// Each vertex is weighted by the area of its faces.
fn normal_error(world: &World, mesh: Handle<Node>) -> f32 {
    let data = world.graph()[mesh].as_mesh().surfaces()[0].data();
    let data = data.data_ref();
    let read = |index: u32, usage| {
        data.vertex_buffer
            .get(index as usize)
            .unwrap()
            .read_3_f32(usage)
            .unwrap()
    };

    let mut face_normals = vec![Vec3::zeros(); data.vertex_buffer.vertex_count() as usize];
    for face in data.geometry_buffer.iter() {
        let indices = face.0;
        let [a, b, c] = indices.map(|index| read(index, VertexAttributeUsage::Position));
        for index in indices {
            face_normals[index as usize] += (b - a).cross(&(c - a));
        }
    }

    let weighted_angles = (0..).zip(&face_normals).map(|(index, normal)| {
        normal.angle(&read(index, VertexAttributeUsage::Normal)) * normal.norm()
    });

    weighted_angles.sum::<f32>() / face_normals.iter().map(Vec3::norm).sum::<f32>()
}

#[test]
fn seams_stay_shut_and_normals_stay_on_their_faces() {
    let mut world = World::shipped();
    let [made, tailored] = before_and_after(
        &mut world,
        Slot::Cloth,
        "data/characters/doll/cloth/blazer.glb",
    );
    let old = world.mesh_vertices(&made);
    let new = world.mesh_vertices(&tailored);

    // Vertices that shared a position before tailoring must share one after it.
    let mut seams = std::collections::HashMap::new();
    for (old, new) in old.iter().zip(&new) {
        assert_eq!(seams.entry(old.map(f32::to_bits)).or_insert(new), &new);
    }

    assert!(seams.len() < old.len() && cloud_distance(&old, &new) > 0.02);

    let made_error = normal_error(&world, made[0]);
    let tailored_error = normal_error(&world, tailored[0]);
    assert!(
        tailored_error < made_error + 0.03,
        "from {made_error} to {tailored_error}"
    );
}

#[test]
fn soles_stay_flat_and_hems_stay_level() {
    let mut world = World::shipped();
    for (slot, item, millimetres) in [
        (Slot::Shoes, "shoes/sneakers", 1.5),
        (Slot::Pants, "pants/pleated_skirt", 12.0),
    ] {
        let both = before_and_after(
            &mut world,
            slot,
            format!("data/characters/doll/{item}.glb").as_str(),
        );
        let [old, new] = both.map(|meshes| world.mesh_vertices(&meshes));
        let lowest = old.iter().map(|point| point.y).fold(f32::MAX, f32::min);
        // The tailored heights of the vertices that were within 1 mm of the lowest.
        let edge: Vec<_> = old
            .iter()
            .zip(&new)
            .filter(|(old, _)| old.y < lowest + 0.001)
            .map(|(_, new)| new.y)
            .collect();
        let spread = edge.iter().copied().fold(f32::MIN, f32::max)
            - edge.iter().copied().fold(f32::MAX, f32::min);
        assert!(
            edge.len() > 8 && spread * 1000.0 < millimetres,
            "{item}: {spread} over {}",
            edge.len()
        );
    }
}

#[test]
fn an_items_blend_shapes_still_work() {
    let mut world = World::shipped();
    let item = Glb::read(std::path::absolute(HOODIE).unwrap())
        .with_shape("Lift", Vec3::y() * 0.1)
        .write(world.path("lifting.glb"));
    let [_, meshes] = before_and_after(&mut world, Slot::Cloth, item);
    let before = world.mesh_vertices(&meshes);
    // A blend shape's weight is a percentage.
    world.graph_mut()[meshes[0]]
        .as_mesh_mut()
        .blend_shapes_mut()[0]
        .weight = 100.0;
    let shift: Vec3 = world
        .mesh_vertices(&meshes)
        .iter()
        .zip(&before)
        .map(|(new, old)| new - old)
        .sum();
    // The shape lifts by 0.1 m on the doll, and a little more is expected on the larger body.
    assert!(
        (shift / before.len() as f32 - Vec3::y() * 0.11).norm() < 0.03,
        "{}",
        shift / before.len() as f32
    );
}

#[test]
fn an_outfit_can_name_its_body_or_opt_out() {
    let mut world = World::shipped();
    let by_folder = before_and_after(&mut world, Slot::Cloth, HOODIE)
        .map(|meshes| world.mesh_vertices(&meshes));

    for (tailor, expected) in [false, true].into_iter().zip(by_folder) {
        let mut outfit = Outfit::new(Slot::Cloth);
        *outfit.tailor = tailor;
        *outfit.made_for = world.load_model(DOLL).ok();
        let prefab = world.prefab(&format!("{tailor}.rgs"), HOODIE, outfit);
        let [_, meshes] = before_and_after(&mut world, Slot::Cloth, prefab);
        assert_points_within_mm(&world.mesh_vertices(&meshes), &expected, 0.01, "the prefab");
    }
}

#[test]
fn a_body_with_no_usable_skin_gets_a_problem_and_the_item_as_it_was_made() {
    let mut world = World::shipped();
    // Its skin is only a few loose triangles at each bone.
    let heap = Glb::rig(&Glb::mixamo()).write(world.path("heap.glb"));
    let [plain, tailored] = [false, true].map(|tailor| {
        let character = world.add_wearer_of_doll_items(&heap);
        *world.manager(character).tailor = tailor;
        world.wear(character, "cloth=hoodie");
        character
    });

    assert_eq!(world.vertices(tailored), world.vertices(plain));
    let problem = world.manager(tailored).problems()[0].clone();
    assert_eq!(problem.kind, ProblemKind::NotTailored);
    assert!(
        problem.subject.ends_with("hoodie.rgs")
            && problem.message.contains("the wearer has no closed skin")
    );
}

#[test]
fn a_shared_part_is_tailored_through_a_copy_and_follows_the_shape() {
    let mut world = World::shipped();
    let burly = world.add_wearer_of_doll_items(BURLY);
    // A shared part is a skinned model that follows a character's bones by a `SharedSkeleton`.
    let part = world.add_shared_part(burly, HOODIE);
    // Waits until the part is bound, and returns the fraction of it through which skin shows.
    let showing = |world: &mut World, part| {
        world.wait_until(|world| world.script::<SharedSkeleton>(part).is_ready());
        world.run(1);
        let meshes: Vec<_> = world
            .graph()
            .traverse_handle_iter(part)
            .filter(|&node| world.graph()[node].is_mesh())
            .collect();
        let (shaped_skin, _) = world.body_copies_and_item_meshes(burly);
        let body = if shaped_skin.is_empty() {
            world.body_meshes(burly)
        } else {
            shaped_skin
        };
        sunk(world.graph(), &body, &meshes).showing
    };

    assert!(showing(&mut world, part) > 0.4);
    *world.script::<SharedSkeleton>(part).tailor = true;
    assert!(showing(&mut world, part) < 0.01);

    let points = world.vertices(part);
    let copy = world.copy_node(part);
    world.graph_mut().link_nodes(copy, burly);
    // Here and after the load, `showing` is called only to wait until the part is bound.
    showing(&mut world, copy);
    assert_points_within_mm(&world.vertices(copy), &points, 0.01, "the copy");
    world.save_and_load();
    showing(&mut world, part);
    assert_points_within_mm(&world.vertices(part), &points, 0.01, "the loaded part");

    // `weight:100` in a look sets a slider of the body's shape, which runs from -100 to 100.
    world.wear(burly, "weight:100");
    assert!(
        showing(&mut world, part) < 0.01 && cloud_distance(&world.vertices(part), &points) > 0.02
    );
    *world.script::<SharedSkeleton>(part).tailor = false;
    assert!(showing(&mut world, part) > 0.4);
}

#[test]
fn a_guest_borrows_the_wardrobe_and_keeps_it_through_a_change_of_body() {
    let mut world = World::shipped();
    // A guest is a body from outside the catalog, so its look names no character.
    let guest = world.copy_file(BURLY, "guest.glb");
    let guest = world.add_wearer_of_doll_items(guest);
    // `next` puts on the slot's next item from the catalog.
    world.manager(guest).next(Slot::Hair);
    world.equip(guest, Slot::Cloth, "hoodie");
    assert_eq!(world.look(guest), "; cloth=hoodie; hair=bob");
    world.manager(guest).set_character("burly");
    world.settle(guest);
    let top = world.worn_item_path(guest, &Slot::Cloth);
    assert!(top.starts_with("data/characters/burly"));

    *world.manager(guest).borrow_from = vec!["dolly".into()];
    world.manager(guest).refresh();
    world.settle(guest);
    assert!(
        world.manager(guest).problems()[0]
            .message
            .contains("\"dolly\", which is no character. Choose from burly, critter, doll")
    );
}

#[test]
fn a_tint_spares_an_items_skin() {
    let mut world = World::shipped();
    let mut item = Glb::read(std::path::absolute(HOODIE).unwrap());
    let mut bare = item.primitive(0).clone();
    bare["material"] = item
        .push("materials", json!({ "name": "Bare Arms" }))
        .into();
    item.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(bare);
    let item = item.write(world.path("arms.glb"));
    let doll = world.add_wearer_of_doll_items(DOLL);

    // The first name matches the new material. The second matches none, which is a problem.
    for name in ["bare_arms", "Legs"] {
        let mut outfit = Outfit::new(Slot::Cloth);
        outfit.variants.push(Variant {
            name: "red".into(),
            recolour: Recolour::Tint(Color::RED),
        });
        outfit.skin_materials.push(name.into());
        let prefab = world.prefab(&format!("{name}.rgs"), &item, outfit);
        world.manager(doll).equip(Slot::Cloth, prefab);
        world.manager(doll).set_variant(Slot::Cloth, "red");
        world.settle(doll);
    }

    let (_, item_meshes) = world.body_copies_and_item_meshes(doll);
    let mesh = item_meshes[0];
    let colours = world.graph()[mesh]
        .as_mesh()
        .surfaces()
        .iter()
        .map(|surface| {
            let material = surface.material().data_ref();
            material
                .property_group_ref("properties")
                .unwrap()
                .property_ref("diffuseColor")
                .unwrap()
                .as_color()
                .unwrap()
        });
    assert_eq!(colours.collect::<Vec<_>>(), [Color::RED, Color::WHITE]);
    assert!(
        world.manager(doll).problems()[0]
            .message
            .contains("\"Legs\", which is not in the model. Choose from Bare Arms")
    );
}

#[test]
fn hides_by_role_takes_the_bones_between_roles() {
    let mut world = World::shipped();
    let mut bones = Glb::mixamo();
    // Each bone is its name, its parent's name and its position.
    bones.push((
        "LeftArmTwist".into(),
        "LeftArm".into(),
        Vec3::new(0.35, 1.43, 0.0),
    ));
    let body = Glb::rig(&bones).write(world.path("twisted.glb"));
    let [by_name, by_role] = ["LeftArm", "LeftUpperArm"].map(|name| {
        let mut outfit = Outfit::new(Slot::Cloth);
        *outfit.hide_skin = HideSkin::Off;
        *outfit.hides = vec![name.into()];
        let character = world.character(&body);
        let prefab = world.prefab(&format!("{name}.rgs"), HOODIE, outfit);
        world.add(character, EquipmentManager::default());
        world.equip(character, Slot::Cloth, prefab);
        world.triangles(character)
    });

    // `LeftArm` names one bone. The role `LeftUpperArm` takes the twist bone under it too, and each
    // bone of this body has four triangles.
    assert_eq!(by_name - by_role, 4);
}

#[test]
fn a_wrong_body_to_go_by_is_a_problem() {
    let mut world = World::shipped();
    let doll = world.character(DOLL);
    let host = world.skeleton(doll);

    for (body, reason) in [
        (BURLY, "deep inside the body"),
        ("data/demo/horse.glb", "does not go on the bones"),
    ] {
        let [model, body] = ["data/characters/doll/cloth/tank_top.glb", body]
            .map(|file| world.load_model(file).unwrap());
        let part = Fitting {
            made_for_body: Some(body),
            ..Fitting::new(model, "top")
        };
        let options = TryOnOptions {
            tailor: true,
            ..TryOnOptions::default()
        };
        let problem = try_on(world.graph_mut(), &host, &[part], &options)
            .unwrap()
            .problems
            .remove(0);
        assert!(
            problem.kind == ProblemKind::NotTailored && problem.message.contains(reason),
            "{problem}"
        );
    }

    let burly = world.add_wearer_of_doll_items(BURLY);
    let mut outfit = Outfit::new(Slot::Cloth);
    *outfit.made_for = world.load_model("data/demo/horse.glb").ok();
    let prefab = world.prefab("top.rgs", "data/characters/doll/cloth/tank_top.glb", outfit);
    world.equip(burly, Slot::Cloth, prefab);
    assert!(
        world.manager(burly).problems()[0]
            .message
            .contains("does not go on the bones")
    );
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn gloves_keep_their_fingers_and_cover_the_wearers() {
    let mut world = World::shipped();
    let mut outfit = Outfit::new(Slot::Cloth);
    // The first of these bodies is the superhero from the gloves' pack.
    *outfit.made_for = world.load_model(third_party_rig(UNARMOURED_RIGS[0])).ok();
    let prefab = world.prefab(
        "arms.rgs",
        third_party_rig("quaternius-universal-gltf/Male_Ranger_Arms.gltf"),
        outfit,
    );
    let [made, tailored] = before_and_after(&mut world, Slot::Cloth, prefab)
        .map(|meshes| world.mesh_triangles(&meshes));
    // The fingers are the faces within 8 cm of the left fingertip. One is crumpled if it has turned
    // by over 0.8 radians, and under 2% may be.
    let tip = made.iter().map(|face| face[0].x).fold(0.0, f32::max);
    let fingers: Vec<_> = made
        .iter()
        .zip(&tailored)
        .filter(|(old, _)| old[0].x > tip - 0.08)
        .collect();
    let normal = |[a, b, c]: &[Vec3; 3]| (b - a).cross(&(c - a));
    let crumpled = fingers
        .iter()
        .filter(|(old, new)| normal(old).angle(&normal(new)) > 0.8)
        .count();
    assert!(
        fingers.len() > 100 && crumpled < fingers.len() / 50,
        "{crumpled} of {}",
        fingers.len()
    );

    let burly = world.add_wearer_of_doll_items(BURLY);
    let skin = world.mesh_triangles(&world.body_meshes(burly));
    let glove: Vec<_> = fingers.iter().map(|&(_, &new)| new).collect();
    let sunk = Sunk::measure(&skin, &glove);
    assert!(sunk.showing < 0.02, "{sunk:?}");
}
