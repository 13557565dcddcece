//! The end of a game: each fall must end, each character must revive, and removing them all must
//! leave a scene with the nodes that it started with.

use crate::{arena, game::Game};
use fyrox::scene::{collider::Collider, joint::Joint};
use tests::prelude::*;

/// How long the last falls and looks of a game may take to end.
const MAX_TICKS: usize = 4000;

/// Ends the game in both scenes.
pub fn end(game: &mut Game) {
    for _each_scene in 0..2 {
        println!("the end");
        end_current_scene(game);
        game.switch_arena();
    }
}

fn end_current_scene(game: &mut Game) {
    *game.world.graph_mut().physics.enabled = true;
    // With no limit, the budget takes no more corpses.
    *game
        .world
        .script::<RagdollBudget>(game.arena.budgets)
        .max_corpses = 0;
    // Under Keep, each character has its bones in the scene, in their true pose.
    let root = game.world.graph().get_root();
    game.world
        .script::<CrowdBudget>(game.arena.budgets)
        .keep
        .push(root);
    let characters = game.arena.characters(game.world.graph());
    for &character in &characters {
        game.world.graph_mut()[character].set_enabled(true);
    }
    run_until(game, "a fall never ends", |world| {
        world.count::<Joint>() == 0
            && characters
                .iter()
                .all(|&character| is_at_rest(world, character))
    });

    for character in characters {
        assert_revives(game, character);
        game.world.graph_mut().remove_node(character);
        game.arena.sword_count = arena::count_swords(game.world.graph());
    }

    let graph = game.world.graph_mut();
    game.arena.remove_trinkets(graph);
    while let Some(item) = DroppedItem::nearest(graph, Vec3::zeros(), f32::MAX) {
        graph.remove_node(item);
    }
    game.arena.sword_count = 0;
    run_a_few_ticks(game);
    let names: Vec<_> = game
        .world
        .graph()
        .linear_iter()
        .map(|node| node.name())
        .collect();
    assert_eq!(names.len(), game.arena.nodes_at_start, "{names:?}");
}

/// Runs for long enough that all queued calls are carried out.
fn run_a_few_ticks(game: &mut Game) {
    for _ in 0..4 {
        game.step(TICK);
    }
}

fn run_until(game: &mut Game, failure: &str, is_done: impl Fn(&mut World) -> bool) {
    run_a_few_ticks(game);
    for _ in 0..MAX_TICKS {
        if is_done(&mut game.world) {
            return;
        }
        game.step(TICK);
    }
    panic!("{failure}");
}

fn is_at_rest(world: &World, character: Handle<Node>) -> bool {
    matches!(
        world.controller(character).state(),
        RagdollState::Alive | RagdollState::Frozen
    )
}

/// Resets a character, and checks that it stands, has no problem and has no collider of a limb.
fn assert_revives(game: &mut Game, character: Handle<Node>) {
    game.world.ragdoll(character).reset();
    game.world.script::<ClipPlayer>(character).play("idle");
    game.world.manager(character).set_character("doll");
    run_until(game, "a look is never ready", |world| {
        world.manager(character).is_ready()
    });
    run_a_few_ticks(game);

    let world = &game.world;
    let graph = world.graph();
    let nodes = graph
        .traverse_iter(character)
        .filter(|(_, node)| node.is_globally_enabled());
    let collider_count = nodes
        .filter(|(_, node)| node.cast::<Collider>().is_some())
        .count();
    // Only a character that was spawned in a capsule has a collider.
    assert_eq!(
        collider_count,
        usize::from(graph[character].is_rigid_body())
    );

    let standing_head = graph[character].global_position() + Vec3::y() * 1.5;
    let head = world.head_position(character);
    assert!(
        (head - standing_head).norm() < 0.35,
        "{character} does not stand: {head:?}, not {standing_head:?}"
    );
    assert_eq!(world.controller(character).problems(), []);
    assert_attached_nodes_follow(world, character);
}

/// Checks that each part is near the chest, and each attachment in the right hand.
fn assert_attached_nodes_follow(world: &World, character: Handle<Node>) {
    let [chest, hand] = ["Chest", "RightHand"].map(|bone| world.position(character, bone));
    for (attached, node) in world.graph().traverse_iter(character) {
        if let Some(part) = node.try_get_script::<SharedSkeleton>() {
            let vertices = world.vertices(attached);
            let is_on_body =
                !vertices.is_empty() && vertices.iter().all(|vertex| (vertex - chest).norm() < 1.2);
            assert!(
                is_on_body && part.problems().is_empty(),
                "{attached} is left behind: {:?}",
                part.problems()
            );
        } else if let Some(attachment) = node.try_get_script::<BoneAttachment>() {
            let distance = (node.global_position() - hand).norm();
            assert!(
                distance < 0.01,
                "{attached} is not held: {:?}",
                attachment.problems()
            );
        }
    }
}
