//! Tests `RagdollBudget` with crowds in which more characters die at once than it allows.
//!
//! The budget limits how many ragdolls fall at once. Past that limit, the oldest is laid down with
//! no physics, and settles when there is room. A corpse freezes when its fall ends: it keeps its
//! pose and loses its rigid bodies. A tick is 1/60 s. `add_block` takes a box's centre and half
//! extents.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s.

use crate::mortals::{flat_ground, uniform_blast};
use fyrox::scene::joint::Joint;
use tests::{death::*, prelude::*};

/// The default of `RagdollBudget::max_falling`.
const DEFAULT_MAX_FALLING: usize = 16;

/// The doll's ragdoll has 14 limbs, and a joint for each but the hips.
const JOINTS_PER_RAGDOLL: usize = 13;
/// The distance between neighbours in a crowd, which keeps their falls apart.
const SPACING_METRES: f32 = 5.0;

/// Adds the budget and `count` dolls in rows of ten. They idle and run alternately, out of step.
fn spawn_crowd(world: &mut World, count: u64, budget: RagdollBudget) -> Vec<Handle<Node>> {
    // Any node can hold the budget, and `listen` adds one.
    let budget_node = world.listen();
    world.add(budget_node, budget);

    let mut crowd = Vec::new();
    for index in 0..count {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(index + 1));
        let position = Vec3::new((index % 10) as f32, 0.0, (index / 10) as f32) * SPACING_METRES;
        world.place(character, position);
        let clip = ["idle", "run"][index as usize % 2];
        world.play_clip_from(character, clip, index as f32 * 0.1);
        crowd.push(character);
    }
    crowd
}

#[test]
fn nobody_stands_dead_for_over_half_a_second() {
    let mut world = World::with_floor();
    let crowd = spawn_crowd(&mut world, 50, RagdollBudget::default());
    let standing_heads: Vec<_> = crowd
        .iter()
        .map(|&character| world.position(character, "Head"))
        .collect();
    for &character in &crowd {
        world.ragdoll(character).kill();
    }
    for tick in 1..=900 {
        world.step(TICK);
        assert!(world.count::<Joint>() <= DEFAULT_MAX_FALLING * JOINTS_PER_RAGDOLL);

        if tick != 30 {
            continue;
        }

        // Half a second has passed since the deaths.
        for (index, &character) in crowd.iter().enumerate() {
            let head = world.position(character, "Head");
            assert!(
                (head - standing_heads[index]).norm() > 0.7,
                "{index} stands: {head}"
            );

            if world.ragdoll(character).state() == RagdollState::Frozen {
                assert!(head.y < 0.7, "{index} is not down: {head}");
                assert_above(&world, character, flat_ground, "laid down");

                crate::corpses::assert_not_culled(&world, character);
            }
        }
    }
    assert!(
        world.count::<Joint>() == 0
            && crowd
                .iter()
                .all(|&character| world.position(character, "Head").y < 0.9)
    );
}

#[test]
fn one_that_has_no_room_goes_down_from_mid_air_and_away_from_a_wall() {
    let mut world = World::with_floor();
    let mut budget = RagdollBudget::default();
    *budget.max_falling = 1;
    // A wall behind the first doll, with its face at Z = -0.55.
    world.add_block(
        Vec3::new(0.0, 0.0, -0.6),
        Vec3::new(2.0, 3.0, 0.05),
        Quat::identity(),
    );
    let crowd = spawn_crowd(&mut world, 3, budget);
    // The second doll is in mid-air when the other two die, and only the last keeps its room.
    world
        .ragdoll(crowd[1])
        .kill_with(uniform_blast(Vec3::y() * 7.0));
    world.run(30);
    world.ragdoll(crowd[0]).kill();
    world.ragdoll(crowd[2]).kill();
    world.run(55);
    assert!(
        crowd[..2]
            .iter()
            .all(|&character| world.ragdoll(character).state() == RagdollState::Frozen)
    );
    assert!(
        world.position(crowd[1], "Hips").y < 0.7
            && world
                .vertices(crowd[0])
                .iter()
                .all(|vertex| vertex.z > -0.55 && vertex.y < 0.9)
    );
}

#[test]
fn the_newest_corpses_are_kept_when_all_die_at_once() {
    for (old_corpse, max_falling) in [
        (OldCorpse::Disable, 16),
        (OldCorpse::Disable, 2),
        (OldCorpse::Remove, 2),
    ] {
        let mut world = World::with_floor();
        let mut budget = RagdollBudget::default();
        *budget.max_corpses = 4;
        *budget.old_corpse = old_corpse;
        *budget.max_falling = max_falling;
        let crowd = spawn_crowd(&mut world, 30, budget);
        for &character in &crowd {
            world.ragdoll(character).kill();
        }
        world.run(600);
        let is_kept = |character: &&Handle<Node>| {
            world
                .graph()
                .try_get_node(**character)
                .is_ok_and(|node| node.is_enabled())
        };
        // The last 4 of the 30 are the newest.
        assert_eq!(
            crowd.iter().filter(is_kept).copied().collect::<Vec<_>>(),
            crowd[26..]
        );
        assert_eq!(world.count::<Joint>(), 0);
    }
}

#[test]
fn a_blast_on_the_tick_on_which_room_is_made_does_not_hang() {
    let mut world = World::with_floor();
    let mut budget = RagdollBudget::default();
    *budget.max_falling = 1;
    let crowd = spawn_crowd(&mut world, 4, budget);
    for round in 0..40 {
        world.ragdoll(crowd[round % 4]).freeze_now();
        world.send(crowd[(round + 1) % 4], RagdollMessage::Freeze);
        blast_all(world.graph_mut(), uniform_blast(Vec3::y()));
        world.run(1 + round % 2);
        assert!(world.count::<Joint>() <= JOINTS_PER_RAGDOLL);
    }
}
