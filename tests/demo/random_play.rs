//! Tests of long random play, and of the camera staying out of walls.
//!
//! The dressing room's spot is the scene's origin, and the arena begins about 14 m along +Z.
//! `go_to(x, z, within)` walks the player to within that many metres of a point. `in_the_arena(n)`
//! starts there with n opponents, and `run` takes ticks, 60 to a second.

use crate::player::{Demo, unexpected_log_lines};
use fyrox::{core::algebra::Vector2, scene::sound::Sound};
use game::demo::*;
use tests::prelude::*;

#[test]
fn ten_minutes_of_random_play_leave_no_error_and_no_litter() {
    const CORPSES: usize = 12;
    const MAX_LIVING: usize = 14;
    let mut demo = Demo::in_the_arena(10);
    let me = demo.me;
    let mut random = StdRng::seed_from_u64(1);
    *demo.first_script::<RagdollBudget>().max_corpses = CORPSES as u32;
    // Let a character be packed into one node: a corpse after 10 s at rest, and a living one while
    // it is under 16% of the screen's height.
    let crowd = demo.first_script::<CrowdBudget>();
    *crowd.pack_after = 10.0;
    *crowd.pack_below_size = 0.16;
    // New opponents come while fewer than `count` live, the crowd key adds `crowd`, and `most`
    // limits the living. `attack_time` is the seconds between bombs at the player, or 0 for none.
    let arena = demo.first_script::<Arena>();
    *arena.count = 10;
    *arena.crowd = 3;
    *arena.most = MAX_LIVING as u32;
    *arena.attack_time = 7.0;
    demo.run(90);

    let at_first = other_nodes(&mut demo).unwrap();
    let mut node_counts = Vec::new();
    let mut seen = std::collections::HashSet::new();

    for half_second in 0..1200 {
        press_at_random(demo.intent(), &mut random);

        // A new item's spring chains, its bones that swing, are listed on the tick after it is put
        // on. So only a character that has too many nodes on two ticks in a row has grown.
        demo.run(29);
        let suspects = overgrown(&mut demo);
        demo.run(1);
        assert!(
            overgrown(&mut demo)
                .iter()
                .all(|character| !suspects.contains(character)),
            "a character has grown"
        );

        // This also lets the UI handle its messages, as the engine does for a plugin.
        let ui = demo.widget("panel").ui;
        assert!(
            demo.executor.user_interfaces[ui].nodes().alive_count() < 300,
            "the panel has grown"
        );

        let head = demo.head(me);
        let camera = demo.camera();
        assert!(
            head.y > -0.2 && head.norm() < 60.0,
            "the player is lost at {head:?}"
        );
        assert!(
            !is_in_a_wall(&demo, camera),
            "after {} s the camera is in a wall at {camera:?}",
            half_second / 2
        );

        let opponents = demo.first_script::<Arena>().opponents().to_vec();
        assert!(
            opponents.len() <= MAX_LIVING + CORPSES,
            "{} opponents",
            opponents.len()
        );
        seen.extend(opponents.iter().copied());

        // Kill an opponent every ten seconds. The corpse budget must fill even if the random player
        // strays from the arena and hits nobody.
        let living = opponents
            .iter()
            .find(|&&character| Fighter::is_up(demo.graph(), character));
        if half_second % 20 == 0
            && let Some(&victim) = living
        {
            demo.ragdoll(victim).kill();
            demo.script::<Fighter>(victim).die();
        }
        node_counts.extend(other_nodes(&mut demo));
    }

    *demo.intent() = Intent::default();
    *demo.first_script::<Arena>().attack_time = 0.0;
    // Get off the horse if need be, and wait until the nodes can be counted.
    demo.until("all is calm", 10.0, |demo| {
        demo.intent().interact = demo.first_script::<Player>().is_riding();
        demo.run(10);
        let count = other_nodes(demo);
        node_counts.extend(count);
        count.is_some()
    });
    assert!(
        seen.len() > MAX_LIVING + 2 * CORPSES,
        "only {} opponents came and went",
        seen.len()
    );
    assert!(
        node_counts.iter().all(|&count| count == at_first),
        "{at_first} became {node_counts:?}"
    );
    assert_eq!(unexpected_log_lines(), Vec::<String>::new());
}

/// Fills the intent as a player who mashes the keys would.
fn press_at_random(intent: &mut Intent, random: &mut StdRng) {
    intent.walk = Vector2::new(
        random.gen_range(-1..=1) as f32,
        random.gen_range(-1..=3) as f32,
    );
    intent.look = Vector2::new(random.gen_range(-60.0..60.0), random.gen_range(-15.0..15.0));
    for (key, chance) in [
        (&mut intent.slowly, 0.1),
        (&mut intent.aim, 0.2),
        (&mut intent.jump, 0.1),
        (&mut intent.shoot, 0.5),
        (&mut intent.throw, 0.15),
        (&mut intent.interact, 0.5),
        (&mut intent.add_crowd, 0.02),
        (&mut intent.statistics, 0.05),
        (&mut intent.next_item, 0.3),
        (&mut intent.drag, 0.3),
        (&mut intent.dress, 0.02),
        (&mut intent.restart, 0.003),
        (&mut intent.random_look, 0.5),
    ] {
        *key = random.gen_bool(chance);
    }
    intent.page = random.gen_range(-1..=1);
    intent.item = random.gen_range(-1..=1);
}

/// Counts the nodes that belong to no character. Returns `None` while there is something that will
/// soon be gone, or the player rides.
fn other_nodes(demo: &mut Demo) -> Option<usize> {
    let is_temporary = |node: &Node| {
        node.has_script::<Puff>()
            || node.has_script::<Bomb>()
            || node.has_script::<DroppedItem>()
            || node.cast::<Sound>().is_some()
            || ["Ragdoll", "Corpse"].contains(&node.name())
    };
    if demo.graph().linear_iter().any(is_temporary) || demo.first_script::<Player>().is_riding() {
        return None;
    }
    let character_nodes: usize = characters(demo)
        .into_iter()
        .map(|character| demo.graph().traverse_iter(character).count())
        .sum();
    Some(demo.node_count() - character_nodes)
}

/// Returns the opponents that are still in the scene, and the player.
fn characters(demo: &mut Demo) -> Vec<Handle<Node>> {
    let all = demo
        .first_script::<Arena>()
        .opponents()
        .to_vec()
        .into_iter()
        .chain([demo.me]);
    all.filter(|&character| demo.graph().is_valid_handle(character))
        .collect()
}

/// Returns the characters that have 100 nodes or more, besides their spring chains and a body that
/// they are changing into.
fn overgrown(demo: &mut Demo) -> Vec<Handle<Node>> {
    let mut all = characters(demo);
    all.retain(|&character| {
        // A character that is not ready may hold a second body, which is allowed 35 nodes.
        let next_body_nodes = if demo.manager(character).is_ready() {
            0
        } else {
            35
        };
        let chains = demo.graph()[character]
            .try_get_script::<Springs>()
            .map(Springs::list)
            .unwrap_or_default();
        let spring_nodes: usize = chains.iter().map(|chain| chain.bones.len()).sum();
        demo.graph().traverse_iter(character).count() >= 100 + spring_nodes + next_body_nodes
    });
    all
}

/// The invisible mesh Solid has the shapes of the ground, buildings and props. Canopies has those
/// of awnings, roofs and treetops, which stop only the camera.
fn is_in_a_wall(demo: &Demo, point: Vec3) -> bool {
    ["Solid", "Canopies"]
        .into_iter()
        .any(|shapes| is_inside(demo, shapes, point))
}

/// Returns whether a point is inside the closed shapes of the mesh named `shapes`. Their triangles'
/// signed solid angles add up to 4π from inside, and to 0 from outside.
fn is_inside(demo: &Demo, shapes: &str, point: Vec3) -> bool {
    let (_, node) = demo.graph().find_by_name_from_root(shapes).unwrap();
    let solid = node.as_mesh();
    let surface = &solid.surfaces()[0];
    let corners = world_vertices(demo.graph(), solid, surface);
    let data = surface.data();
    let mut solid_angle = 0.0_f32;
    for triangle in data.data_ref().geometry_buffer.iter() {
        let [a, b, c] = triangle
            .0
            .map(|corner| (corners[corner as usize] - point).normalize());
        // Van Oosterom and Strackee's formula for the signed solid angle of a triangle.
        let triple_product = a.dot(&b.cross(&c));
        solid_angle += 2.0 * triple_product.atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a));
    }
    solid_angle > std::f32::consts::TAU
}

#[test]
fn the_camera_stays_out_of_a_wall_that_it_is_turned_into() {
    let mut demo = Demo::in_the_arena(0);
    assert!(
        // First check the test itself, on a point under the floor and one under the ledge.
        is_in_a_wall(&demo, Vec3::new(0.0, -0.1, 15.0))
            && is_in_a_wall(&demo, Vec3::new(0.0, 1.0, 38.0))
    );
    demo.go_to(0.0, 9.0, 0.3);
    let mut nearest = f32::MAX;
    // Circle four times at 4° a tick, tilting the view up and then down.
    for step in 0..360 {
        demo.intent().look = Vector2::new(4.0, if step < 180 { 0.3 } else { -0.6 });
        demo.run(1);
        assert!(
            !is_in_a_wall(&demo, demo.camera()),
            "at {:?}",
            demo.camera()
        );
        nearest = nearest.min((demo.camera() - demo.head(demo.me)).norm());
    }
    // With nothing in its way, the camera stays about 4.6 m behind the player.
    assert!(nearest < 2.5, "no wall was in the way");
}

#[test]
fn the_camera_stays_out_of_the_awning_of_the_shop() {
    // With the collider off, the same motion must take the camera in.
    let entered = [true, false].map(camera_enters_the_awning);
    assert_eq!(entered, [false, true]);
}

/// Stands near the awning, and tilts the view down so that the camera rises towards it.
fn camera_enters_the_awning(is_collider_on: bool) -> bool {
    let mut demo = Demo::in_the_arena(0);
    let (collider, _) = demo
        .graph()
        .find_by_name_from_root("Canopies collider")
        .unwrap();
    demo.graph_mut()[collider].set_enabled(is_collider_on);
    demo.go_to(0.0, 0.0, 0.3);
    demo.go_to(0.0, -1.0, 0.3);
    demo.turn_to(Vec3::z());
    for _ in 0..200 {
        demo.run(1);
        demo.intent().look = Vector2::new(0.0, -0.3);
        if is_inside(&demo, "Canopies", demo.camera()) {
            return true;
        }
    }
    false
}
