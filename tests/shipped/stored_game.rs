//! Games that were saved in formats 2 and 3 of the library's scripts open with the art that ships.
//! Never change these fixtures: players have files like them.

use tests::{prelude::*, stored};

/// This game is of format 2, and has five dressed characters, each named for its state. Falling is about to land
/// on Frozen, a corpse at rest. Packed is a corpse that a Crowd Budget had turned into a single
/// node, and Alive has dropped its shoes.
#[test]
fn a_saved_game_goes_on_from_each_state() {
    let mut world = World::shipped();
    let scene = world.unzip_scene(&stored::fixture("saved-game-2.rgs.gz"));
    world.open_fully_loaded(&scene);
    let characters =
        ["Alive", "Packed", "Frozen", "Falling", "GettingUp"].map(|name| world.node_named(name));
    let [alive, packed, frozen, falling, getting_up] = characters;

    // `settle` steps until a character wears all of its items.
    for character in characters {
        world.settle(character);
    }
    world.wait_until(|world| world.ragdoll(getting_up).state() == RagdollState::Alive);
    world.run_until_frozen(falling);
    for corpse in [packed, frozen, falling] {
        assert_eq!(world.ragdoll(corpse).state(), RagdollState::Frozen);
        // Each draw call gives its vertices in the world. All must lie near the floor.
        let (lowest, highest) = math::bounds(world.draw_calls(corpse).concat());
        assert!(lowest.y > -0.1 && highest.y < 1.0, "{lowest} {highest}");
    }

    let dropped = DroppedItem::nearest(world.graph(), Vec3::zeros(), 3.0).unwrap();
    assert!(world.manager(alive).worn(&Slot::Shoes).is_none());
    world.manager(alive).pick_up(dropped);
    for character in characters {
        world.ragdoll(character).reset();
        world.settle(character);
        world.run(2);
        assert!(world.position(character, "Head").y > 1.3);
        // `weight:30` in a look sets a slider of the body's shape, which runs from -100 to 100.
        assert_eq!(
            world.look(character),
            "doll; cloth=hoodie; hair=ponytail; pants=pleated_skirt; shoes=sneakers; weight:30"
        );
    }
}

/// This game is of format 3, and was saved with work unfinished. Changing has been asked for a new
/// body and clothes, and Doomed to die. KnockedDown is in mid-fall. Looted is a corpse that has
/// dropped its hair, and been given other hair since.
#[test]
fn a_saved_game_finishes_what_had_only_been_asked_for() {
    let mut world = World::shipped();
    let scene = world.unzip_scene(&stored::fixture("saved-game-3.rgs.gz"));
    world.open_fully_loaded(&scene);
    let [changing, doomed, knocked_down, looted] =
        ["Changing", "Doomed", "KnockedDown", "Looted"].map(|name| world.node_named(name));

    world.settle(changing);
    world.settle(looted);
    world.run_until_frozen(doomed);
    world.run_until_frozen(knocked_down);
    world.run(2);

    assert_eq!(
        world.look(changing),
        "burly; hair=curls; pants=jeans; weight:30"
    );
    assert!(world.position(doomed, "Hips").z > 1.0, "the blast is lost");
    assert_eq!(world.look(looted), "doll; cloth=hoodie; hair=ponytail");
    let parameters = &world.graph().physics.integration_parameters;
    assert_eq!(parameters.num_internal_pgs_iterations, 1);

    let budget = world.node_named("Budget");
    assert_eq!(*world.script::<RagdollBudget>(budget).grace_time, 7.0);
    *world.script::<RagdollBudget>(budget).max_corpses = 1;
    world.run(8 * 60);
    let is_there = |character| world.graph().is_valid_handle(character);
    assert_eq!(
        [knocked_down, doomed, looted].map(is_there),
        [true, false, false]
    );
}

/// This game is of format 3, and has a Crowd of three: a corpse that was shot along +Z, a summoned
/// character, and a walker.
#[test]
fn a_saved_crowd_goes_on() {
    let mut world = World::shipped();
    let scene = world.unzip_scene(&stored::fixture("saved-crowd-3.rgs.gz"));
    world.open_fully_loaded(&scene);
    let crowd = world.node_named("Crowd");
    world.settle_crowd(crowd);
    let members: Vec<Member> = world.crowd(crowd).members().collect();
    let [corpse, summoned, walker] = members[..] else {
        panic!("{members:?}")
    };

    let start = world.crowd(crowd).position(walker).unwrap();
    world.run(60);
    let walked = world.crowd(crowd).position(walker).unwrap() - start;
    assert!((walked - Vec3::z() * 1.1).norm() < 0.1, "{walked}");
    let limbs = world.crowd(crowd).limb_shapes(corpse);
    assert!(limbs.len() > 10 && limbs.iter().all(|limb| limb.centre().y < 0.5));
    let character = world.crowd(crowd).character(summoned).unwrap();
    assert_eq!(
        world.look(character),
        "doll; cloth=hoodie; hair=bob; pants=jeans"
    );
}
