//! Tests that the starter scene can be played.
//!
//! The player starts facing +Z, with steps ahead that rise to 1 m, and a wall on its left, along
//! +X. A second has 60 ticks. The input's `walk` has X to the camera's right, and Y ahead of it.

use fyrox::core::algebra::Vector2;
use game::{
    camera::FollowCamera,
    player::{Input, PlayerController},
};
use tests::prelude::*;

/// The starter scene, running in a test world.
struct Starter {
    world: World,
    me: Handle<Node>,
    camera: Handle<Node>,
}

impl Starter {
    fn start() -> Self {
        let mut world = World::shipped();
        let scene = world.load_scene("data/starter.rgs").unwrap();
        world.set_scene(scene);
        let [me, camera] = ["Character", "Camera"].map(|name| {
            let (handle, _) = world.graph().find_by_name_from_root(name).unwrap();
            handle
        });
        // Settling runs ticks until the character's equipment manager is ready.
        world.settle(me);
        Self { world, me, camera }
    }

    fn input(&mut self) -> &mut Input {
        self.world.script::<PlayerController>(self.me).input()
    }

    /// Steps the world, and returns the player's position after each tick.
    fn run(&mut self, ticks: usize) -> Vec<Vec3> {
        let mut positions = Vec::new();
        for _ in 0..ticks {
            self.world.run(1);
            positions.push(self.world.graph()[self.me].global_position());
        }
        positions
    }
}

#[test]
fn the_player_runs_up_the_steps_and_jumps() {
    let mut game = Starter::start();
    game.input().walk = Vector2::y();
    game.run(140);
    game.input().walk = Vector2::zeros();
    let top = game.run(40)[39];
    assert!((top.y - 1.0).abs() < 0.01 && top.z > 7.5, "{top:?}");
    let camera = game.world.graph()[game.camera].global_position() - top;
    assert!(
        camera.z < -3.0 && camera.x.abs() < 0.1 && camera.y > 1.5,
        "the camera is behind: {camera:?}"
    );

    game.input().jump = true;
    let heights: Vec<_> = game
        .run(70)
        .iter()
        .map(|position| position.y - top.y)
        .collect();
    assert!(
        // The jump peaks after about 20 ticks, and has landed by the last one.
        heights[20] > 0.7 && heights[69].abs() < 0.01 && heights.iter().all(|&y| y > -0.01),
        "{heights:?}"
    );
}

#[test]
fn the_wall_stops_the_player_and_the_camera() {
    const WALL_X: f32 = 4.3;
    let mut game = Starter::start();
    game.input().walk = -Vector2::x();
    assert!((3.8..WALL_X).contains(&game.run(120)[119].x));
    game.input().walk = Vector2::zeros();
    // The view turns right by one degree in each tick.
    for _ in 0..120 {
        game.world
            .script::<FollowCamera>(game.camera)
            .turn(1.0, 0.0);
        game.run(1);
        let camera = game.world.graph()[game.camera].global_position();
        // The camera may pass the wall's X only beyond the wall's end.
        assert!(camera.x < WALL_X || camera.z < -1.0, "{camera:?}");
    }
}

#[test]
fn the_player_falls_on_a_key_gets_up_and_runs_on_in_another_body() {
    let mut game = Starter::start();
    let me = game.me;
    game.input().fall = true;
    game.run(120);
    assert!(game.world.position(me, "Head").y < 0.6);
    // The player gets up by itself after 2.5 s on the ground.
    game.run(200);
    assert!(game.world.position(me, "Head").y > 1.3);

    game.input().next_body = true;
    game.run(1);
    game.world.settle(me);
    assert_eq!(game.world.manager(me).character(), "burly");
    game.input().walk = -Vector2::y();
    let path = game.run(60);
    assert!((path[59] - path[0]).norm() > 3.0 && path[59].y.abs() < 0.01);
}

#[test]
fn the_player_sprints_crouches_and_rolls() {
    let mut game = Starter::start();
    game.input().walk = -Vector2::y();
    game.input().sprint = true;
    let path = game.run(60);
    assert!(((path[59] - path[29]).norm() - 2.9).abs() < 0.05);

    game.input().crouch = true;
    let path = game.run(60);
    assert!(((path[59] - path[29]).norm() - 0.6).abs() < 0.05);
    assert!(game.world.position(game.me, "Head").y < 1.1);

    *game.input() = Input::default();
    let start = game.run(60)[59];
    assert!(game.world.position(game.me, "Head").y > 1.3);
    // It rolls the way of the keys, and takes no jump in the middle.
    game.input().walk = Vector2::y();
    game.input().roll = true;
    game.run(1);
    game.input().walk = Vector2::zeros();
    game.input().jump = true;
    let path = game.run(90);
    assert!(
        (path[89].z - start.z - 2.6).abs() < 0.2,
        "{:?}",
        path[89] - start
    );
    assert!(path.iter().all(|position| position.y < 0.02));
}

#[test]
fn the_player_punches_and_with_a_sword_chains_three_blows() {
    let mut game = Starter::start();
    let listener = game.world.listen();
    let foe = game.world.add_passive_ragdoll_character(DOLL, Seed(1));
    game.world.stop_clips(foe);
    let start = game.run(1)[0];
    game.world.place(foe, start + Vec3::z() * 0.75);
    game.input().attack = true;
    game.run(60);
    assert_eq!(game.world.script::<Listener>(listener).blows.len(), 1);
    assert!(
        game.world.graph()[foe].global_position().z > start.z + 0.76,
        "the foe stumbles back"
    );

    game.world.equip(game.me, Slot::named("Weapon"), "sword");
    game.world.script::<Listener>(listener).clips.clear();
    for _ in 0..3 {
        game.input().attack = true;
        game.run(25);
    }
    game.run(90);
    let events = &game.world.script::<Listener>(listener).clips;
    let blows: Vec<&str> = (events.iter())
        .filter_map(|event| match &event.change {
            ClipChange::Signal { clip, .. } => Some(clip.as_str()),
            _ => None,
        })
        .collect();
    assert_eq!(blows, ["sword_1", "sword_2", "sword_3"]);
}

#[test]
fn its_budget_packs_a_far_character_and_never_the_player() {
    let mut game = Starter::start();
    let far = game.world.character(DOLL);
    game.world.place(far, Vec3::z() * 40.0);
    game.world.add(far, Locomotion::default());
    game.run(180);
    assert!(is_packed(game.world.graph(), far));

    game.world.graph_mut().remove_node(game.camera);
    game.world.add_camera(Vec3::new(0.0, 2.0, 45.0), -Vec3::z());
    game.run(180);
    assert!(!is_packed(game.world.graph(), far));
    assert!(!is_packed(game.world.graph(), game.me));
}
