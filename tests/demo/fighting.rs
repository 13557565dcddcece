//! Tests of the demo's hits, rounds, crowds, sound and gamepad.
//!
//! The dressing room's spot is the scene's origin, and the arena begins about 14 m along +Z.
//! `go_to(x, z, within)` walks the player to within that many metres of a point. `in_the_arena(n)`
//! starts there with n opponents.
//!
//! `run` takes ticks, 60 to a second, and `until` a time limit in seconds. `settle` waits until a
//! character's outfit is on. A look is a body and its outfit, as text such as `doll; hair=bob`.
//! An item's variant, such as a colour, follows a colon: `hair=bob:ginger`.

use crate::player::Demo;
use fyrox::core::algebra::Vector2;
use game::{demo::*, gamepad::Pad};
use gilrs::Button;
use tests::prelude::*;

// The pairs of joints that a shot aims between.
const HEAD: [&str; 2] = ["Head", "Head"];
const TRUNK: [&str; 2] = ["Spine", "Chest"];

/// Stands an opponent in a row ahead of the player, facing them and wearing `look`.
fn target(demo: &mut Demo, index: usize, look: &str) -> Handle<Node> {
    let dummy = demo.place_still_opponent(index, -4.0 + 2.0 * index as f32, 18.5);
    // `frame(y, z)` is the rotation whose Y axis is `y`, and whose Z axis is nearest `z`.
    let rotation = math::frame(
        Vec3::y(),
        demo.player_position() - demo.graph()[dummy].global_position(),
    );
    demo.graph_mut()[dummy]
        .local_transform_mut()
        .set_rotation(rotation);
    demo.wear(dummy, look);
    dummy
}

/// Shoots at a limb until the character dies, and counts the shots. `None` if 11 are too few.
fn shots_to_kill(demo: &mut Demo, character: Handle<Node>, limb: [&str; 2]) -> Option<u32> {
    for shots in 1..12 {
        demo.shoot(character, limb);
        if demo.is_dead(character) {
            return Some(shots);
        }
    }
    None
}

#[test]
fn it_takes_more_shots_by_limb_and_by_armour() {
    let mut demo = Demo::in_the_arena(4);
    let cases = [
        ("doll", HEAD),
        ("doll; hat=helmet", HEAD),
        ("doll", TRUNK),
        ("doll; coat=breastplate", TRUNK),
    ];
    let mut dummies = Vec::new();
    for (index, (look, _)) in cases.into_iter().enumerate() {
        dummies.push(target(&mut demo, index, look));
    }

    let mut shots = Vec::new();
    for (dummy, (_, limb)) in dummies.into_iter().zip(cases) {
        shots.push(shots_to_kill(&mut demo, dummy, limb));
    }
    // A shot takes 35% of a life at the trunk, and three times that at the head. A helmet stops 75%
    // of it, and a breastplate 60%.
    assert_eq!(shots, [1, 4, 3, 8].map(Some));
}

#[test]
fn the_living_flinch_stumble_fall_and_drop_their_weapons() {
    let mut demo = Demo::in_the_arena(3);
    let [lame, armed, dead] = [0, 1, 2].map(|index| target(&mut demo, index, "doll; weapon=sword"));
    let me = demo.me;
    demo.shoot(lame, ["LeftThigh", "LeftShin"]);
    assert!(demo.ragdoll(lame).is_stumbling() && demo.audible_sounds().contains(&"hit".into()));
    demo.shoot(lame, ["LeftThigh", "LeftShin"]);
    demo.until("it falls", 3.0, |demo| demo.head(lame).y < 0.9);
    demo.until("with a thud", 2.0, |demo| {
        demo.audible_sounds().contains(&"thud".into())
    });
    demo.until("and gets up", 8.0, |demo| {
        Fighter::is_up(demo.graph(), lame)
    });

    let position = demo.graph()[armed].global_position();
    demo.shoot(armed, ["RightUpperArm", "RightForearm"]);
    demo.shoot(dead, HEAD);
    demo.settle(armed);
    demo.settle(dead);
    assert_eq!(
        [armed, dead].map(|opponent| demo.look(opponent)),
        ["doll"; 2]
    );
    assert!(
        Fighter::is_up(demo.graph(), armed)
            && (demo.graph()[armed].global_position() - position).norm() < 0.1
    );

    let sword = DroppedItem::nearest(demo.graph(), position, 1.5).unwrap();
    let sword_position = demo.graph()[sword].global_position();
    demo.go_to(sword_position.x, sword_position.z, 1.2);
    assert!(
        demo.text("prompt").starts_with("[E]  Pick up: Sword"),
        "{}",
        demo.text("prompt")
    );
    demo.press(|intent| &mut intent.interact);
    demo.settle(me);
    assert!(demo.look(me).contains("weapon=sword"));
    // The arena removes a dropped item after 45 s. A search within 99 m covers all of it.
    demo.until("what is left goes", 46.0, |demo| {
        DroppedItem::nearest(demo.graph(), position, 99.0).is_none()
    });
}

#[test]
fn a_pick_up_that_waits_for_a_new_look_is_not_lost() {
    // While the pick-up waits, the player asks again, or restarts, or the sword expires.
    type Meanwhile = fn(&mut Demo, Handle<Node>);
    let cases: [Meanwhile; 3] = [
        |demo, _| demo.intent().interact = true,
        |demo, _| demo.intent().restart = true,
        |demo, sword| {
            let left = demo.graph()[sword].lifetime();
            demo.graph_mut()[sword].set_lifetime(left.map(|_| 0.0));
        },
    ];
    for meanwhile in cases {
        let mut demo = Demo::in_the_arena(1);
        let me = demo.me;
        let armed = target(&mut demo, 0, "doll; weapon=sword");
        demo.manager(armed).drop_item(Slot::named("Weapon"));
        demo.settle(armed);
        demo.run(60);
        let sword = demo.node::<DroppedItem>();
        let sword_position = demo.graph()[sword].global_position();
        demo.go_to(sword_position.x, sword_position.z, 1.2);

        // A change of body takes some ticks, and the pick-up queues behind it.
        demo.manager(me)
            .apply_look("critter; cloth=hoodie; pants=jeans".parse().unwrap());
        demo.intent().interact = true;
        demo.run(1);
        meanwhile(&mut demo, sword);
        demo.settle(me);
        assert!(demo.look(me).contains("weapon=sword"));
        assert_eq!(demo.manager(me).problems(), []);
    }
}

#[test]
fn a_round_is_won_lost_and_started_anew() {
    let mut demo = Demo::start();
    demo.keep_opponents(2);
    *demo.first_script::<Round>().goal = 2;
    demo.go_to(0.0, 5.0, 0.5);
    assert!(
        demo.text("round")
            .starts_with("Go into the arena, and defeat 2 opponents in 60 seconds")
    );
    demo.go_to(0.0, 15.0, 0.3);
    let [first, second] = [0, 1].map(|index| target(&mut demo, index, "doll"));
    demo.shoot(first, HEAD);
    // A kill scores 100, a head shot 50 more, and each second that is left after a win 10.
    assert_eq!(demo.first_script::<Round>().standing().score, 150);
    for _ in 0..3 {
        demo.shoot(second, TRUNK);
    }
    let won = demo.first_script::<Round>().standing();
    assert_eq!(
        (won.phase, won.score),
        (Phase::Won, 250 + 10 * won.seconds_left.ceil() as u32)
    );
    assert!(
        demo.text("round").starts_with("You won!") && demo.audible_sounds().contains(&"win".into())
    );

    // A new round can be started from the saddle too.
    let stable = demo.graph()[demo.node::<Horse>()].global_position();
    // The player walks in straight lines, so it goes to the horse by way of the arena's entrance.
    demo.go_to(0.0, 14.4, 0.3);
    demo.go_to(stable.x, stable.z, 1.6);
    demo.press(|intent| &mut intent.interact);
    assert!(demo.first_script::<Player>().is_riding());
    *demo.first_script::<Round>().time = 2.0;
    *demo.first_script::<Arena>().count = 10;
    demo.press(|intent| &mut intent.restart);
    demo.run(150);
    assert!(
        // The scene's respawn point is 16 m along +Z.
        (demo.player_position() - Vec3::z() * 16.0).norm() < 0.1,
        "{:?}",
        demo.player_position()
    );
    assert_eq!(
        demo.text("round"),
        format!(
            "Time is up.      Score: 0      Best: {}\n[R]  New round",
            won.score
        )
    );
    assert!(
        demo.first_script::<Arena>().opponents().len() == 10
            && !demo.graph().is_valid_handle(first)
    );
}

#[test]
fn the_player_cannot_run_through_a_crowd_but_gets_through_it() {
    let mut demo = Demo::in_the_arena(0);
    let arena = demo.first_script::<Arena>();
    // This asks for more than the scene's limit of 1000 living opponents.
    *arena.crowd = 1200;
    // The whole crowd shares four looks.
    *arena.crowd_looks = 4;
    // To save time, a character under 16% of the screen's height is packed into one node, and at
    // most 150 are animated in a tick.
    let budget = demo.first_script::<CrowdBudget>();
    *budget.pack_below_size = 0.16;
    *budget.max_animated = 150;
    demo.press(|intent| &mut intent.add_crowd);
    demo.until("a thousand come", 30.0, |demo| {
        demo.first_script::<Arena>().opponents().len() == 1000
    });
    let crowd = demo.first_script::<Arena>().opponents().to_vec();

    demo.turn_to(Vec3::new(-1.0, 0.0, 1.0));
    demo.intent().walk = Vector2::y();
    let start = demo.player_position();
    for _ in 0..16 {
        demo.run(30);
        let positions: Vec<_> = crowd
            .iter()
            .map(|&opponent| demo.graph()[opponent].global_position())
            .collect();
        // `max_gap_to_nearest` gives the distance to the nearest of the others. The game keeps an
        // opponent 0.56 m from another, and 0.73 m from the player.
        for (index, position) in positions.iter().enumerate().skip(1) {
            assert!(
                max_gap_to_nearest(&[*position], &positions[..index]) > 0.55,
                "two are in each other at {position:?}"
            );
        }
        assert!(
            max_gap_to_nearest(&[demo.player_position()], &positions) > 0.65,
            "the player is in someone"
        );
    }
    assert!(
        (demo.player_position() - start).norm() > 6.0,
        "{start:?} to {:?}",
        demo.player_position()
    );
    assert_eq!(demo.first_script::<Arena>().opponents().len(), 1000);
}

/// Plays for up to `seconds`, and returns true as soon as there is a bomb.
fn is_bombed(demo: &mut Demo, seconds: usize) -> bool {
    // Look six times a second.
    for _ in 0..seconds * 6 {
        demo.run(10);
        if demo
            .graph()
            .linear_iter()
            .any(|node| node.has_script::<Bomb>())
        {
            return true;
        }
    }
    false
}

#[test]
fn bombs_come_only_in_a_round_and_not_at_its_start() {
    let mut demo = Demo::in_the_arena(1);
    target(&mut demo, 0, "doll");
    // This is the seconds between two bombs at the player.
    *demo.first_script::<Arena>().attack_time = 1.0;
    // Nobody attacks in the first 8 s of a round.
    assert!(!is_bombed(&mut demo, 3) && is_bombed(&mut demo, 10));
    // This wins the round at once. The wait lets the last bomb go off.
    *demo.first_script::<Round>().goal = 0;
    demo.run(400);
    assert!(
        demo.first_script::<Round>().standing().phase == Phase::Won && !is_bombed(&mut demo, 15)
    );
}

/// Walks in a direction, and counts the step sounds that play in three seconds. `walk` has X to the
/// camera's right, and Y ahead of it.
fn steps_in_three_seconds(demo: &mut Demo, walk: Vector2<f32>) -> usize {
    demo.intent().walk = walk;
    demo.run(30);
    let mut steps = std::collections::HashSet::new();
    for _ in 0..180 {
        demo.run(1);
        for (handle, node) in demo.graph().pair_iter() {
            if node.name() == "step" {
                steps.insert(handle);
            }
        }
    }
    steps.len()
}

#[test]
fn steps_are_heard_at_the_volume_that_the_player_has_set() {
    let mut demo = Demo::in_the_arena(0);
    demo.intent().slowly = true;
    assert_eq!(steps_in_three_seconds(&mut demo, Vector2::zeros()), 0);
    let steps = steps_in_three_seconds(&mut demo, -Vector2::y());
    assert!((4..=8).contains(&steps), "{steps}");

    // The volume starts at 70%, and a step is 10%.
    demo.intent().louder = -7;
    demo.run(2);
    assert_eq!(demo.text("notice"), "Volume: 0%");
    assert_eq!(steps_in_three_seconds(&mut demo, -Vector2::y()), 0);
    // The volume is saved, so the next run of the game starts with it.
    // `quit` returns the test's world, whose folder holds the saved files.
    assert_eq!(
        *Demo::start_in(demo.quit()).first_script::<Sounds>().volume,
        0
    );
}

/// Presses a gamepad button, and waits until the player's character is ready.
fn press(demo: &mut Demo, button: Button) {
    let me = demo.me;
    demo.first_script::<Controls>().gamepad(&Pad {
        pressed: vec![button],
        ..Pad::default()
    });
    demo.run(5);
    demo.settle(me);
}

#[test]
fn a_gamepad_dresses_and_plays() {
    let mut demo = Demo::start();
    let me = demo.me;
    // These choose the next body, the next page (Hair), its next item, and that item's next colour.
    for button in [
        Button::DPadRight,
        Button::RightTrigger,
        Button::DPadRight,
        Button::West,
    ] {
        press(&mut demo, button);
    }
    let look = demo.look(me);
    assert!(
        look.starts_with("burly") && look.contains("hair=bob:"),
        "{look}"
    );
    // South leaves for the arena, and the right trigger shoots there.
    press(&mut demo, Button::South);
    assert!(demo.player_position().z > 13.0 && demo.text("keys").starts_with("Left stick"));
    press(&mut demo, Button::RightTrigger2);
    assert!(demo.audible_sounds().contains(&"shot".into()));

    let start = demo.player_position();
    let view = demo.first_script::<GameCamera>().direction();
    let pad = Pad {
        left_stick: Vector2::y() * 0.5,
        right_stick: Vector2::x() * 0.5,
        ..Pad::default()
    };
    demo.run(60);
    demo.first_script::<Controls>().gamepad(&pad);
    demo.run(60);
    // Half a stick gives half of the 3.9 m/s of running. The turn is squared, so it is a quarter of
    // 170° a second.
    let yaw_degrees = view
        .cross(&demo.first_script::<GameCamera>().direction())
        .y
        .asin()
        .to_degrees();
    assert!(
        (1.5..2.0).contains(&(demo.player_position() - start).norm())
            && (-45.0..-40.0).contains(&yaw_degrees),
        "{yaw_degrees}"
    );
}
