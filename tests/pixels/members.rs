//! Tests that a member of a Crowd looks as its full character does.
//!
//! A member has no nodes, and is drawn in a batch. Summoning it puts a full character in its place,
//! which *goes back* to being a member when it is let go. A character fills the view `NEAR`.

use crate::batches::{NEAR, settled_photo};
use std::path::Path;
use tests::{
    likeness::Likeness,
    prelude::*,
    studio::{View, clear_scene},
};

crate::list![
    a_member_looks_like_its_character,
    a_member_that_comes_dressed_looks_like_its_character,
    a_member_that_was_a_corpse_lies_as_that_did
];

/// At this magnification of [`NEAR`], a character is as large as at a Crowd's Near Distance on a screen
/// of 1080 lines.
const MAGNIFICATION: u32 = 3;

fn crowd_of_one(world: &mut World, body: impl AsRef<Path>, look: &str) -> (Handle<Node>, Member) {
    let crowd = world.add_crowd(body);
    // No member becomes a full character just for being near the camera.
    *world.crowd(crowd).max_near = 0;
    let member = world
        .crowd(crowd)
        .add(Vec3::zeros(), &look.parse().unwrap());
    world.settle_crowd(crowd);
    (crowd, member)
}

/// Has a member's character go back, and compares the photos from just before and just after.
fn assert_goes_back_unseen(world: &mut World, crowd: Handle<Node>, member: Member, view: View) {
    let as_character = settled_photo(world, view, MAGNIFICATION);
    let is_summoned = false;
    world.crowd(crowd).summon(member, is_summoned);
    let as_member = tests::studio::magnified_photo(world, view, MAGNIFICATION);
    assert_eq!(world.crowd(crowd).character(member), None);
    // Every draw call is a batch's, so nothing of the full character is left in the photo.
    assert_eq!(as_member.drawn.plain_calls, 0);
    Likeness::of(&as_character.image, &as_member.image, MAGNIFICATION).assert_alike();
}

fn a_member_looks_like_its_character(world: &mut World) {
    for look in [
        "doll; cloth=t_shirt; pants=shorts; hair=bob",
        "doll; cloth=hoodie; pants=jeans; hair=curls; weight:50; tone:100; height:-40",
        "burly; cloth=blazer; pants=cargo_pants; hair=spikes",
    ] {
        let (front, back) = (1.0, -1.0);
        for side in [front, back] {
            clear_scene(world);
            let (crowd, member) = crowd_of_one(world, DOLL, look);
            world.summon(crowd, member);
            assert_goes_back_unseen(world, crowd, member, View { side, ..NEAR });
        }
    }
}

fn a_member_that_comes_dressed_looks_like_its_character(world: &mut World) {
    for look in ["hair=own", "hair=none; pants=none"] {
        clear_scene(world);
        let traveller = tests::stored::fixture("faults/traveller.glb");
        let (crowd, member) = crowd_of_one(world, traveller, look);
        assert_eq!(world.crowd(crowd).problems(), []);
        world.summon(crowd, member);
        assert_goes_back_unseen(world, crowd, member, NEAR);
    }
}

fn a_member_that_was_a_corpse_lies_as_that_did(world: &mut World) {
    let floor_thickness = 1.0;
    world.add_floor(floor_thickness);
    let (crowd, member) = crowd_of_one(world, DOLL, "doll; cloth=hoodie; pants=jeans; hair=bob");
    let character = world.summon(crowd, member);
    world.ragdoll(character).kill_with(Blast {
        point: Vec3::new(1.0, 1.0, 0.0),
        strength: 2.0,
        radius: 0.0, // It does not fade with distance.
        lift: 0.0,
    });
    world.run(2);
    world.run_until_frozen(character);
    world.run(2);
    let centre = world.crowd(crowd).position(member).unwrap();
    assert_goes_back_unseen(world, crowd, member, View { centre, ..NEAR });
}
