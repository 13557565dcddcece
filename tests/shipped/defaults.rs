//! A character whose scripts are added plainly, with no setting changed, looks right.
//!
//! To tailor an item is to reshape it for the body that wears it. `max_gap_to_nearest(a, b)` is the
//! furthest that a point of `a` is from its nearest in `b`. `world.settle` steps until the
//! character's equipment manager is ready.

use dollworks::make_character;
use tests::{prelude::*, wardrobe};

/// Each way of making a character in code.
#[derive(Clone, Copy, Debug)]
enum MadeBy {
    PlainScripts,
    MakeCharacter,
}

const BURLY: &str = "data/characters/burly/burly.glb";
const DOLLS_SHIRT: &str = "data/characters/doll/cloth/t_shirt.glb";

fn spawn(world: &mut World, body: impl AsRef<std::path::Path>, made_by: MadeBy) -> Handle<Node> {
    let character = world.character(body);
    world.stop_clips(character);
    match made_by {
        MadeBy::PlainScripts => {
            world.add(character, EquipmentManager::default());
            world.add(character, RagdollController::default());
        }
        MadeBy::MakeCharacter => {
            let resources = world.executor.resource_manager.clone();
            make_character(world.graph_mut(), character, &resources).unwrap();
        }
    }
    *world.ragdoll(character).seed = 1;
    world.settle(character);
    character
}

/// The fraction of the doll's shirt that is inside the body which wears it.
fn sunk_fraction_of_shirt(world: &mut World, character: Handle<Node>) -> f32 {
    // The skin under clothes is normally left out, and the measure needs it.
    *world.manager(character).hide_skin = false;
    world.equip(character, Slot::Cloth, std::path::Path::new(DOLLS_SHIRT));
    world.measure_sinking(character).share
}

#[test]
fn a_shirt_from_a_smaller_body_is_tailored() {
    for made_by in [MadeBy::PlainScripts, MadeBy::MakeCharacter] {
        let mut world = World::shipped();
        let tailored = spawn(&mut world, BURLY, made_by);
        let untailored = spawn(&mut world, BURLY, made_by);
        *world.manager(untailored).tailor = false;
        assert!(sunk_fraction_of_shirt(&mut world, untailored) > 0.2);
        assert!(
            sunk_fraction_of_shirt(&mut world, tailored) < 0.02,
            "{made_by:?}"
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_shirt_fits_a_downloaded_body() {
    let mut world = World::shipped();
    let body = wardrobe::third_party_rig("quaternius-universal-gltf/Superhero_Male_FullBody.gltf");
    let character = spawn(&mut world, body, MadeBy::PlainScripts);
    assert!(sunk_fraction_of_shirt(&mut world, character) < 0.02);
}

#[test]
fn the_knees_of_the_dead_give_way() {
    for made_by in [MadeBy::PlainScripts, MadeBy::MakeCharacter] {
        let mut world = World::shipped();
        let floor_thickness = 1.0;
        world.add_floor(floor_thickness);
        let character = spawn(&mut world, DOLL, made_by);
        world.ragdoll(character).kill();

        let mut deepest_bend: f32 = 0.0;
        for _ in 0..60 {
            world.run(1);
            let [hip, knee, ankle] =
                ["LeftThigh", "LeftShin", "LeftFoot"].map(|bone| world.position(character, bone));
            deepest_bend = deepest_bend.max((knee - hip).angle(&(ankle - knee)));
        }
        assert!(
            deepest_bend.to_degrees() > 45.0,
            "{made_by:?}: {deepest_bend}"
        );
    }
}

#[test]
fn a_body_lands_on_a_corpse() {
    let mut world = World::shipped();
    let floor_thickness = 1.0;
    world.add_floor(floor_thickness);
    let mut hips_heights = Vec::new();
    for _ in 0..2 {
        // Both are dropped flat on their backs, on one spot.
        let character = spawn(&mut world, DOLL, MadeBy::PlainScripts);
        let lying = Quat::new(Vec3::x() * -std::f32::consts::FRAC_PI_2);
        world.graph_mut()[character]
            .local_transform_mut()
            .set_rotation(lying);
        world.place(character, Vec3::y() * 0.6);
        world.run(5);
        world.ragdoll(character).kill_with(Blast::default());
        world.run_until_frozen(character);
        hips_heights.push(world.position(character, "Hips").y);
    }
    assert!(hips_heights[1] > hips_heights[0] + 0.08, "{hips_heights:?}");
}

#[test]
fn a_made_character_holds_a_sword_in_its_hand() {
    let mut world = World::shipped();
    let character = spawn(&mut world, BURLY, MadeBy::MakeCharacter);
    world.wear(character, "weapon=sword");
    let (_, items) = world.body_copies_and_item_meshes(character);
    let hand = world.position(character, "RightHand");
    assert!(max_gap_to_nearest(&[hand], &world.mesh_vertices(&items)) < 0.15);
}

#[test]
fn making_a_character_again_keeps_its_settings() {
    let mut world = World::shipped();
    let character = spawn(&mut world, DOLL, MadeBy::MakeCharacter);
    let script_count = world.graph()[character].script_count();
    let resources = world.executor.resource_manager.clone();
    make_character(world.graph_mut(), character, &resources).unwrap();
    assert_eq!(world.graph()[character].script_count(), script_count);
    assert_eq!(*world.ragdoll(character).seed, 1);
}

#[test]
fn a_model_with_no_rig_is_refused_and_unchanged() {
    let mut world = World::shipped();
    let sword = world.character("data/characters/shared/weapon/sword.glb");
    let resources = world.executor.resource_manager.clone();
    let problem = make_character(world.graph_mut(), sword, &resources).unwrap_err();
    assert_eq!(problem.kind, ProblemKind::NoSkeleton);
    assert_eq!(world.graph()[sword].script_count(), 0);
}

#[test]
fn a_shared_shirt_from_a_smaller_body_is_tailored() {
    let mut world = World::shipped();
    let burly = world.character(BURLY);
    world.stop_clips(burly);
    let shirt = world.spawn(DOLLS_SHIRT);
    world.add(shirt, SharedSkeleton::new(burly));
    world.wait_until(|world| world.script::<SharedSkeleton>(shirt).is_ready());
    world.run(1);

    let [skin, cloth] = [burly, shirt].map(|root| {
        let meshes = world.drawn_meshes(root);
        meshes.iter().map(|mesh| mesh.handle()).collect::<Vec<_>>()
    });
    assert!(sunk(world.graph(), &skin, &cloth).share < 0.02);
}
