//! Long random play, and where it must never take the camera.

use crate::player::{Demo, faults};
use fyrox::{core::algebra::Vector2, scene::sound::Sound};
use game::demo::*;
use tests::prelude::*;

#[test]
fn ten_minutes_of_random_play_leave_no_error_and_no_litter() {
    const CORPSES: usize = 12;
    let mut demo = Demo::in_the_arena(10);
    let (me, mut random) = (demo.me, StdRng::seed_from_u64(1));
    let (arena, budget) = (demo.node::<Arena>(), demo.node::<RagdollBudget>());
    *demo.script::<RagdollBudget>(budget).max_corpses = CORPSES as u32;
    let crowd = demo.the::<CrowdBudget>();
    (*crowd.pack_after, *crowd.pack_below_size) = (10.0, 0.16);
    let own = demo.script::<Arena>(arena);
    (*own.count, *own.crowd, *own.most, *own.attack_time) = (10, 3, 14, 7.0);
    demo.run(90);
    let at_first = other_nodes(&mut demo).unwrap();
    let (mut litter, mut seen) = (Vec::new(), std::collections::HashSet::new());

    for half_second in 0..1200 {
        let intent = demo.intent();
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
        (intent.page, intent.item) = (random.gen_range(-1..=1), random.gen_range(-1..=1));
        // The chains of a new item are listed on the tick after it is put on.
        demo.run(29);
        let suspects = overgrown(&mut demo);
        demo.run(1);
        assert!(
            overgrown(&mut demo)
                .iter()
                .all(|one| !suspects.contains(one)),
            "a character has grown"
        );

        // This also lets the UI handle its messages, as the engine does for a plugin.
        let (panel, ..) = demo.widget("panel");
        assert!(
            demo.executor.user_interfaces[panel].nodes().alive_count() < 300,
            "the panel has grown"
        );

        let (head, camera) = (demo.head(me), demo.camera());
        assert!(
            head.y > -0.2 && head.norm() < 60.0,
            "the player is lost at {head:?}"
        );
        assert!(
            !is_in_a_wall(&demo, camera),
            "after {} s the camera is in a wall at {camera:?}",
            half_second / 2
        );

        let opponents = demo.script::<Arena>(arena).opponents().to_vec();
        assert!(
            opponents.len() <= 14 + CORPSES,
            "{} opponents",
            opponents.len()
        );
        seen.extend(opponents.iter().copied());
        // A bot that strays from the arena hits few, and the budget must fill whatever it does.
        let living = opponents
            .iter()
            .find(|&&one| Fighter::is_up(demo.graph(), one));
        if let Some(&victim) = living.filter(|_| half_second % 20 == 0) {
            demo.ragdoll(victim).kill();
            demo.script::<Fighter>(victim).die();
        }
        litter.extend(other_nodes(&mut demo));
    }
    *demo.intent() = Intent::default();
    *demo.the::<Arena>().attack_time = 0.0;
    demo.until("all is calm", 10.0, |demo| {
        demo.intent().interact = demo.the::<Player>().is_riding();
        demo.run(10);
        other_nodes(demo)
            .inspect(|&count| litter.push(count))
            .is_some()
    });
    assert!(
        seen.len() > 14 + 2 * CORPSES,
        "only {} opponents came and went",
        seen.len()
    );
    assert!(
        litter.iter().all(|&count| count == at_first),
        "{at_first} became {litter:?}"
    );
    assert_eq!(faults(), Vec::<String>::new());
}

/// How many nodes are no character's. `None` while something will soon be gone, or the player rides.
fn other_nodes(demo: &mut Demo) -> Option<usize> {
    let is_passing = |node: &Node| {
        node.has_script::<Puff>()
            || node.has_script::<Bomb>()
            || node.has_script::<DroppedItem>()
            || node.cast::<Sound>().is_some()
            || ["Ragdoll", "Corpse"].contains(&node.name())
    };
    if demo.graph().linear_iter().any(is_passing) || demo.the::<Player>().is_riding() {
        return None;
    }
    let sizes: usize = characters(demo)
        .into_iter()
        .map(|one| demo.graph().traverse_iter(one).count())
        .sum();
    Some(demo.node_count() - sizes)
}

fn characters(demo: &mut Demo) -> Vec<Handle<Node>> {
    let all = demo
        .the::<Arena>()
        .opponents()
        .to_vec()
        .into_iter()
        .chain([demo.me]);
    all.filter(|&one| demo.graph().is_valid_handle(one))
        .collect()
}

/// Those with 100 nodes or more, besides their spring chains and one body that they are changing into.
fn overgrown(demo: &mut Demo) -> Vec<Handle<Node>> {
    let mut all = characters(demo);
    all.retain(|&one| {
        let next_body = if demo.manager(one).is_ready() { 0 } else { 35 };
        let chains = demo.graph()[one]
            .try_get_script::<Springs>()
            .map(Springs::list)
            .unwrap_or_default();
        let swinging: usize = chains.iter().map(|own| own.bones.len()).sum();
        demo.graph().traverse_iter(one).count() >= 100 + swinging + next_body
    });
    all
}

fn is_in_a_wall(demo: &Demo, point: Vec3) -> bool {
    ["Solid", "Canopies"]
        .into_iter()
        .any(|shapes| is_inside(demo, shapes, point))
}

/// A point inside the level's closed shapes sees their back faces whichever way it looks.
fn is_inside(demo: &Demo, shapes: &str, point: Vec3) -> bool {
    let solid = demo
        .graph()
        .find_by_name_from_root(shapes)
        .unwrap()
        .1
        .as_mesh();
    let surface = &solid.surfaces()[0];
    let corners = world_vertices(demo.graph(), solid, surface);
    let data = surface.data();
    let angles = data
        .data_ref()
        .geometry_buffer
        .iter()
        .map(|triangle| {
            let [a, b, c] = triangle
                .0
                .map(|corner| (corners[corner as usize] - point).normalize());
            2.0 * a
                .dot(&b.cross(&c))
                .atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
        })
        .sum::<f32>();
    angles > std::f32::consts::TAU
}

#[test]
fn the_camera_stays_out_of_a_wall_that_it_is_turned_into() {
    let mut demo = Demo::in_the_arena(0);
    assert!(
        is_in_a_wall(&demo, Vec3::new(0.0, -0.1, 15.0))
            && is_in_a_wall(&demo, Vec3::new(0.0, 1.0, 38.0))
    );
    demo.go_to(0.0, 9.0, 0.3);
    let mut nearest = f32::MAX;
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
    assert!(nearest < 2.5, "no wall was in the way");
}

#[test]
fn the_camera_stays_out_of_the_awning_of_the_shop() {
    // With the collider off, the same turns must take it in.
    let entered = [true, false].map(|is_on| {
        let mut demo = Demo::in_the_arena(0);
        let collider = demo
            .graph()
            .find_by_name_from_root("Canopies collider")
            .unwrap()
            .0;
        demo.graph_mut()[collider].set_enabled(is_on);
        demo.go_to(0.0, 0.0, 0.3);
        demo.go_to(0.0, -1.0, 0.3);
        demo.turn_to(Vec3::z());
        (0..200).any(|_| {
            demo.run(1);
            demo.intent().look = Vector2::new(0.0, -0.3);
            is_inside(&demo, "Canopies", demo.camera())
        })
    });
    assert_eq!(entered, [false, true]);
}
