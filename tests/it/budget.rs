//! A crowd that dies at once, past the scene's budget.

use crate::mortals::push;
use fyrox::scene::joint::Joint;
use tests::{death::*, prelude::*};

fn crowd(world: &mut World, count: u64, budget: RagdollBudget) -> Vec<Handle<Node>> {
    let keeper = world.listen();
    world.add(keeper, budget);
    let member = |place: u64| {
        let character = world.mortal(DOLL, place + 1);
        let at = Vec3::new((place % 10) as f32, 0.0, (place / 10) as f32) * 5.0;
        world.place(character, at);
        world.play(
            character,
            ["idle", "run"][place as usize % 2],
            place as f32 * 0.1,
            1.0,
        );
        character
    };
    (0..count).map(member).collect()
}

#[test]
fn nobody_stands_dead_for_over_half_a_second() {
    let mut world = World::with_floor();
    let crowd = crowd(&mut world, 50, RagdollBudget::default());
    let standing: Vec<_> = crowd
        .iter()
        .map(|&one| world.position(one, "Head"))
        .collect();
    crowd.iter().for_each(|&one| world.ragdoll(one).kill());
    for tick in 1..=900 {
        world.step(TICK);
        assert!(world.count::<Joint>() <= 16 * 13);
        for (place, &one) in crowd.iter().enumerate().filter(|_| tick == 30) {
            let head = world.position(one, "Head");
            assert!(
                (head - standing[place]).norm() > 0.7,
                "{place} stands: {head}"
            );
            if world.ragdoll(one).state() == RagdollState::Frozen {
                assert!(head.y < 0.7, "{place} is not down: {head}");
                assert_above(&world, one, |_| 0.0, "laid down");
                crate::corpses::assert_not_culled(&world, one);
            }
        }
    }
    assert!(
        world.count::<Joint>() == 0 && crowd.iter().all(|&one| world.position(one, "Head").y < 0.9)
    );
}

#[test]
fn one_that_has_no_room_goes_down_from_mid_air_and_away_from_a_wall() {
    let (mut world, mut budget) = (World::with_floor(), RagdollBudget::default());
    *budget.max_falling = 1;
    world.add_block(
        Vec3::new(0.0, 0.0, -0.6),
        Vec3::new(2.0, 3.0, 0.05),
        Quat::identity(),
    );
    let crowd = crowd(&mut world, 3, budget);
    world.ragdoll(crowd[1]).kill_with(push(Vec3::y() * 7.0));
    world.run(30);
    world.ragdoll(crowd[0]).kill();
    world.ragdoll(crowd[2]).kill();
    world.run(55);
    assert!(
        crowd[..2]
            .iter()
            .all(|&one| world.ragdoll(one).state() == RagdollState::Frozen)
    );
    assert!(
        world.position(crowd[1], "Hips").y < 0.7
            && world
                .vertices(crowd[0])
                .iter()
                .all(|at| at.z > -0.55 && at.y < 0.9)
    );
}

#[test]
fn the_newest_corpses_are_kept_when_all_die_at_once() {
    for (old_corpse, max_falling) in [
        (OldCorpse::Disable, 16),
        (OldCorpse::Disable, 2),
        (OldCorpse::Remove, 2),
    ] {
        let (mut world, mut budget) = (World::with_floor(), RagdollBudget::default());
        (*budget.max_corpses, *budget.old_corpse, *budget.max_falling) =
            (4, old_corpse, max_falling);
        let crowd = crowd(&mut world, 30, budget);
        crowd.iter().for_each(|&one| world.ragdoll(one).kill());
        world.run(600);
        let is_there = |one: &&Handle<Node>| {
            world
                .graph()
                .try_get_node(**one)
                .is_ok_and(|node| node.is_enabled())
        };
        assert_eq!(
            crowd.iter().filter(is_there).copied().collect::<Vec<_>>(),
            crowd[26..]
        );
        assert_eq!(world.count::<Joint>(), 0);
    }
}

#[test]
fn a_blast_on_the_tick_on_which_room_is_made_does_not_hang() {
    let (mut world, mut budget) = (World::with_floor(), RagdollBudget::default());
    *budget.max_falling = 1;
    let crowd = crowd(&mut world, 4, budget);
    for round in 0..40 {
        world.ragdoll(crowd[round % 4]).freeze_now();
        world.send(crowd[(round + 1) % 4], RagdollMessage::Freeze);
        blast_all(world.graph_mut(), push(Vec3::y()));
        world.run(1 + round % 2);
        assert!(world.count::<Joint>() <= 13);
    }
}
