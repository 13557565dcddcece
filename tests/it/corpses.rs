//! Tests what happens to a ragdoll after it falls: culling, looting, freezing, saving and removal.
//!
//! A corpse freezes when its fall ends: it keeps its pose and loses its rigid bodies. A part is a
//! skinned model, such as a coat, that is bound to the skeleton of a character, its host. A passive
//! ragdoll has no muscle, so physics alone moves it. `Blast::default()` kills with no push. A tick
//! is 1/60 s, and `settle` waits until a character's outfit is on.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s.

use crate::mortals::uniform_blast;
use fyrox::scene::joint::Joint;
use tests::prelude::*;

/// The doll's ragdoll has 14 limbs, and a joint for each but the hips.
const JOINTS_PER_RAGDOLL: usize = 13;

/// Spawns a walking doll that has a ragdoll and wears the test outfit.
fn dressed(world: &mut World) -> Handle<Node> {
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.dress(character, &OUTFIT);
    world.play_clip_from(character, "walk", 0.0);
    character
}

/// Asserts that each drawn mesh has frustum culling on, and bounds that hold all of its vertices
/// and whose half extents are under `max_half_extent` metres.
#[track_caller]
fn assert_in_bounds(world: &World, character: Handle<Node>, max_half_extent: f32) {
    for mesh in world
        .drawn_meshes(character)
        .into_iter()
        .map(|mesh| &world.graph()[mesh.handle()])
    {
        let bounds = mesh.world_bounding_box();
        assert!(
            mesh.frustum_culling() && bounds.half_extents().max() < max_half_extent,
            "{bounds:?}"
        );
        assert!(
            world
                .vertices(mesh.handle())
                .into_iter()
                .all(|vertex| bounds.is_contains_point(vertex)),
            "{}",
            mesh.name()
        );
    }
}

/// Asserts that the bounds of the character's meshes hold their vertices, so that none is culled
/// while it is in view.
#[track_caller]
pub fn assert_not_culled(world: &World, character: Handle<Node>) {
    // The limit is loose, since bounds may span a whole throw.
    let max_half_extent = 30.0;
    assert_in_bounds(world, character, max_half_extent);
}

#[test]
fn bounds_hold_the_skin_through_a_long_throw_and_back() {
    /// Turns a corpse that never rests into a failure instead of a hang.
    const TICK_LIMIT: usize = 3000;
    const TICKS_PER_CHECK: usize = 4;

    for hide_skin in [true, false] {
        let mut world = World::with_floor();
        let character = dressed(&mut world);
        *world.manager(character).hide_skin = hide_skin;
        world.settle(character);
        world
            .ragdoll(character)
            .kill_with(uniform_blast(Vec3::new(12.0, 8.0, 0.0)));
        let mut ticks = 0;
        while world.ragdoll(character).state() != RagdollState::Frozen {
            assert!(ticks < TICK_LIMIT, "it never froze");
            world.run(TICKS_PER_CHECK);
            ticks += TICKS_PER_CHECK;
            assert_not_culled(&world, character);
        }
        assert!(world.position(character, "Hips").x > 20.0);

        world.equip(character, Slot::Cloth, "blazer");
        assert_not_culled(&world, character);

        world.ragdoll(character).reset();
        world.hold_clip_at(character, "idle", 0.0);
        assert_not_culled(&world, character);
    }
}

#[test]
fn a_shared_part_is_culled_by_where_its_host_is() {
    for is_under_host in [true, false] {
        let mut world = World::with_floor();
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        let wings =
            world.add_shared_part(character, "data/characters/doll/back/butterfly_wings.glb");
        if is_under_host {
            world.graph_mut().link_nodes(wings, character);
        }
        world.place(character, Vec3::z() * 100.0);
        // For one tick the bounds may span the 100 m jump. On the next they must be tight again.
        for max_half_extent in [60.0, 6.0] {
            world.run(1);
            assert_in_bounds(&world, wings, max_half_extent);
        }
        world
            .ragdoll(character)
            .kill_with(uniform_blast(Vec3::new(25.0, 8.0, 0.0)));
        for _ in 0..90 {
            world.run(1);
            assert_in_bounds(&world, wings, 6.0);
        }
        world.save_and_load();
        // The part has a fit once it is bound again.
        world.wait_until(|world| world.script::<SharedSkeleton>(wings).fit().is_some());
        assert_not_culled(&world, wings);
        assert!(world.position(character, "Hips").x > 20.0);

        world.ragdoll(character).reset();
        world.run(1);
        assert_not_culled(&world, wings);
    }
}

#[test]
fn looting_leaves_the_pose_alone_limp_or_frozen() {
    let mut world = World::with_floor();
    let character = dressed(&mut world);
    // With no gravity and an hour until it freezes, the body stays limp and still.
    *world.graph_mut().physics.gravity = Vec3::zeros();
    *world.ragdoll(character).freeze = Freeze::AfterDelay;
    *world.ragdoll(character).delay = 3600.0;
    world.hold_clip_at(character, "run", 0.1);
    world.ragdoll(character).kill_with(Blast::default());
    world.run(60);
    let limp = world.bone_positions(character);
    world.manager(character).unequip(Slot::Cloth);
    world.settle(character);
    assert_eq!(world.ragdoll(character).state(), RagdollState::Falling);
    assert_points_within_mm(&world.bone_positions(character), &limp, 10.0, "limp");

    *world.graph_mut().physics.gravity = Vec3::y() * -9.81;
    world.ragdoll(character).blast(uniform_blast(Vec3::z()));
    *world.ragdoll(character).delay = 3.0;
    world.run(1);
    world.run_until_frozen(character);
    let looted = world.bone_positions(character);
    world.equip(character, Slot::Pants, "shorts");
    world.run(10);
    // The shorts lie with the corpse, so no vertex is 0.9 m above the floor.
    assert!(
        world.bone_positions(character) == looted
            && world
                .vertices(character)
                .iter()
                .all(|vertex| vertex.y < 0.9)
    );
}

#[test]
fn a_part_with_its_own_chain_stays_on_the_corpse() {
    let mut world = World::with_floor();
    let character = world.add_passive_ragdoll_character(case_fixture("body.glb"), Seed(1));
    let skirt = world.add_shared_part(character, case_fixture("skirt_extra.glb"));
    let distances_from_hips = |world: &World| {
        world
            .vertices(skirt)
            .iter()
            .map(|vertex| (vertex - world.position(character, "Hips")).norm())
            .collect::<Vec<_>>()
    };
    let before = distances_from_hips(&world);
    world
        .ragdoll(character)
        .kill_with(uniform_blast(Vec3::new(6.0, 2.0, 0.0)));
    world.run_until_frozen(character);
    assert!(
        distances_from_hips(&world)
            .iter()
            .zip(before)
            .all(|(now, was)| (now - was).abs() < 1e-3)
    );
}

#[test]
fn it_freezes_after_a_delay_at_the_time_limit_or_out_of_the_world() {
    type Setting = fn(&mut RagdollController);
    // Each case is a setting, the seconds until the fall ends, and the event that ends it. The
    // default delay is 2 s, and this world has no floor, so a body drops 4.9 m in 1 s.
    let cases: [(Setting, f32, RagdollChange); 3] = [
        (
            |ragdoll| *ragdoll.freeze = Freeze::AfterDelay,
            2.0,
            RagdollChange::Froze,
        ),
        (
            |ragdoll| *ragdoll.time_limit = 3.0,
            3.0,
            RagdollChange::Froze,
        ),
        (
            |ragdoll| *ragdoll.max_drop = 4.9,
            1.0,
            RagdollChange::FellOutOfWorld,
        ),
    ];
    for (configure, seconds, change) in cases {
        let mut world = World::default();
        // This adds a node whose `Listener` script records events.
        let listener = world.listen();
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        configure(world.ragdoll(character));
        world.ragdoll(character).kill_with(Blast::default());
        assert!((world.run_until_frozen(character) - seconds).abs() < 0.1);
        // The first event is the start of the fall, and the second is its end.
        assert_eq!(
            (
                world.script::<Listener>(listener).ragdoll[1].change,
                world.count::<Joint>()
            ),
            (change, 0)
        );
    }
}

#[test]
fn a_frozen_corpse_can_be_hit_and_wakes_on_a_blast() {
    let mut world = World::with_floor();
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    let hips = world.position(character, "Hips");
    let ragdoll = world.graph()[character]
        .try_get_script::<RagdollController>()
        .unwrap();
    // A ray from above hits the corpse, and one through where its head stood misses.
    let max_distance = 9.0;
    assert!(
        ragdoll
            .cast_ray(
                world.graph(),
                hips + Vec3::y() * 3.0,
                -Vec3::y(),
                max_distance
            )
            .is_some()
    );
    assert!(
        ragdoll
            .cast_ray(
                world.graph(),
                Vec3::new(0.0, 1.5, 3.0),
                -Vec3::z(),
                max_distance
            )
            .is_none()
    );

    blast_all(
        world.graph_mut(),
        Blast {
            point: hips - Vec3::x(),
            // The speed that a limb at `point` gains, in m/s. It fades to nothing at `radius`.
            strength: 9.0,
            radius: 4.0,
            // It pushes as if it were this many metres lower, which throws the limbs upward.
            lift: 1.0,
        },
    );
    world.run(2);
    assert_eq!(world.ragdoll(character).state(), RagdollState::Falling);

    world.run_until_frozen(character);
    assert!(world.position(character, "Hips").x > hips.x + 2.0);
}

#[test]
fn a_corpse_is_the_same_after_a_save_and_still_revives() {
    let mut world = World::with_floor();
    let character = dressed(&mut world);
    world.hold_clip_at(character, "walk", 0.2);
    let alive = world.vertices(character);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    let corpse = world.vertices(character);
    let nodes = world.node_count();
    assert!(
        !std::fs::read_to_string(world.save("corpse.rgs"))
            .unwrap()
            .contains("VertexBuffer"),
        "no geometry is saved"
    );

    world.save_and_load();
    world.settle(character);
    world.run(30);
    assert_points_within_mm(&world.vertices(character), &corpse, 0.1, "loaded");
    assert_eq!(
        (world.node_count(), world.ragdoll(character).state()),
        (nodes, RagdollState::Frozen)
    );
    assert_not_culled(&world, character);

    world.ragdoll(character).reset();
    world.run(2);
    assert_points_within_mm(&world.vertices(character), &alive, 0.1, "revived");
}

#[test]
fn a_save_in_mid_fall_flies_on() {
    let mut world = World::with_floor();
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    let nodes = world.node_count();
    world
        .ragdoll(character)
        .kill_with(uniform_blast(Vec3::new(6.0, 5.0, 0.0)));
    world.run(20);
    let hips = world.position(character, "Hips");
    world.save_and_load();
    world.wait_until(|world| world.position(character, "Hips").x > hips.x + 0.05);
    assert!(
        (world.position(character, "Hips") - hips).norm() < 0.4
            && world.count::<Joint>() == JOINTS_PER_RAGDOLL
    );

    world.run_until_frozen(character);
    assert!(world.position(character, "Hips").x > hips.x + 3.0 && world.node_count() == nodes);
}

#[test]
fn the_budget_limits_falls_and_corpses_oldest_first() {
    for old_corpse in [OldCorpse::Remove, OldCorpse::Disable] {
        let mut world = World::with_floor();
        let crowd: Vec<_> = (1..=8)
            .map(|seed| world.add_passive_ragdoll_character(DOLL, Seed(seed)))
            .collect();
        let mut budget = RagdollBudget::default();
        *budget.max_falling = 2;
        *budget.max_corpses = 4;
        *budget.old_corpse = old_corpse;
        *budget.keep = vec![crowd[0]];
        let budget_node = world.listen();
        world.add(budget_node, budget);
        for (index, &character) in crowd.iter().enumerate() {
            world.place(character, Vec3::x() * 5.0 * index as f32);
        }
        world.run(1);
        for tick in 0..1200 {
            // One character dies on each tick, so their order of age is known.
            if let Some(&character) = crowd.get(tick) {
                world.ragdoll(character).kill();
            }
            world.step(TICK);
            assert!(
                world.count::<Joint>() <= 2 * JOINTS_PER_RAGDOLL,
                "tick {tick}"
            );
        }
        let is_kept = |&character: &Handle<Node>| {
            world
                .graph()
                .try_get_node(character)
                .is_ok_and(|node| node.is_enabled())
        };
        // The first is on the `keep` list, and the four newest fill `max_corpses`.
        assert_eq!(
            crowd.iter().map(is_kept).collect::<Vec<_>>(),
            [true, false, false, false, true, true, true, true]
        );
        assert!(
            crowd
                .iter()
                .filter(|character| is_kept(character))
                .all(|&character| world.position(character, "Head").y < 0.7),
            "none stays in mid-air"
        );
        assert_eq!(world.count::<Joint>(), 0);
    }
}
