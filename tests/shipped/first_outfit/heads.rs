//! Tests that hats, glasses and wigs fit the skull, and the face that is on it.

use super::*;
use tests::wardrobe::third_party_rig;

/// The box round what a body draws for one item, which has a mesh of its own name.
fn box_of(world: &mut World, character: Handle<Node>, slot: &str, item: &str) -> (Vec3, Vec3) {
    world.wear(character, &format!("{slot}={item}"));
    bounds(&drawn_triangles(world, character, |name| name == item))
}

fn assert_same_box((min, max): (Vec3, Vec3), (right_min, right_max): (Vec3, Vec3), what: &str) {
    let size_ratio = (max - min).component_div(&(right_max - right_min));
    let shift = ((min + max) - (right_min + right_max)).norm() / 2.0;
    assert!(
        size_ratio.add_scalar(-1.0).amax() < 0.1 && shift < 0.02,
        "{what}: {size_ratio:?}, {shift}"
    );
}

#[test]
fn ears_change_neither_a_hat_nor_glasses() {
    let mut world = World::shipped();
    let [eared, plain] =
        ["ears.glb", "plain.glb"].map(|file| world.add_wearer_with_held_slots(fault_file(file)));
    for (slot, item) in [("hat", "straw_hat"), ("eyes", "round_glasses")] {
        let [worn, right] =
            [eared, plain].map(|character| box_of(&mut world, character, slot, item));
        assert_same_box(worn, right, item);
    }
}

#[test]
fn a_hat_fits_the_skull_under_a_bodys_own_hair() {
    let mut world = world_with_traveller(Naming::Numbered);
    let [worn, right] = ["traveller", "doll"].map(|name| {
        let character = add_character(&mut world, name);
        box_of(&mut world, character, "hat", "straw_hat")
    });
    assert_same_box(worn, right, "the hat");
}

/// The fraction of the hair's vertices that are on top of the hat: it is under them, and not over them.
fn fraction_through(world: &World, character: Handle<Node>, hair: &str, hat: &str) -> f32 {
    let [hair, hat] =
        [hair, hat].map(|mesh| drawn_triangles(world, character, |name| name == mesh));
    let corners = hair.as_flattened();
    let through = corners.iter().filter(|&&corner| {
        let [above, below] = [Vec3::y(), -Vec3::y()].map(|way| distance_along(&hat, corner, way));
        above.is_none() && below.is_some()
    });
    through.count() as f32 / corners.len() as f32
}

#[test]
fn hair_is_pressed_under_a_hat_whoever_it_comes_with() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    // As its file has them, the curls do come through the helmet.
    assert!(fraction_through(&world, traveller, "Hair", "Helmet") > 0.1);

    for (look, hair, hat) in [
        ("hat=straw_hat", "Hair", "straw_hat"),
        ("hair=bob", "bob", "Helmet"),
        ("hair=bob; hat=straw_hat", "bob", "straw_hat"),
    ] {
        world.wear(traveller, look);
        let through = fraction_through(&world, traveller, hair, hat);
        assert!(through < 0.01, "{look}: {through}");
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn glasses_are_level_with_the_eyes_and_a_moustache_is_under_the_nose() {
    let mut world = World::shipped();
    let woman = world.add_wearer_with_held_slots(third_party_rig("valid-avatar/AIAN_F_1_Busi.glb"));
    world.hold_in_bind_pose(woman);
    let (eye_min, eye_max) = bounds(&drawn_triangles(&world, woman, |name| name == "h_L_eye"));
    let eye_height = eye_min.y.midpoint(eye_max.y);
    let face = drawn_triangles(&world, woman, |name| name == "H_DDS_HighRes");
    let on_face = face
        .as_flattened()
        .iter()
        .filter(|point| (eye_height - 0.07..eye_height).contains(&point.y));
    let nose_tip = on_face.max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();

    let (min, max) = box_of(&mut world, woman, "eyes", "round_glasses");
    assert!(
        (min.y.midpoint(max.y) - eye_height).abs() < 0.008,
        "{min} {max} {eye_height}"
    );

    world.wear(woman, "face=moustache");
    let moustache = drawn_triangles(&world, woman, |name| name == "moustache");
    let in_middle = moustache
        .as_flattened()
        .iter()
        .filter(|point| (point.x - nose_tip.x).abs() < 0.01);
    let top = in_middle.map(|point| point.y).fold(f32::MIN, f32::max);
    assert!(
        (0.0..0.02).contains(&(nose_tip.y - top)),
        "{nose_tip} {top}"
    );
}

#[test]
fn glasses_that_are_modelled_on_the_dolls_head_stay_where_they_are() {
    let mut world = World::shipped();
    let doll = world.add_wearer_with_held_slots(DOLL);
    let (worn, _) = box_of(&mut world, doll, "eyes", "round_glasses");
    let glasses = world.spawn("data/characters/shared/eyes/round_glasses.glb");
    let (modelled, _) = math::bounds(world.vertices(glasses));

    let shift = worn.y - modelled.y - world.position(doll, "Head").y;
    assert!(shift.abs() < 0.002, "{shift}");
}
