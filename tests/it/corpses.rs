//! What happens after the fall.

use crate::mortals::push;
use fyrox::scene::joint::Joint;
use tests::prelude::*;

fn dressed(world: &mut World) -> Handle<Node> {
    let character = world.mortal(DOLL, 1);
    world.dress(character, &OUTFIT);
    world.play(character, "walk", 0.0, 1.0);
    character
}

/// `size` is the largest half-width that the bounds may have.
#[track_caller]
fn assert_in_bounds(world: &World, character: Handle<Node>, size: f32) {
    for mesh in world
        .drawn(character)
        .into_iter()
        .map(|mesh| &world.graph()[mesh.handle()])
    {
        let bounds = mesh.world_bounding_box();
        assert!(
            mesh.frustum_culling() && bounds.half_extents().max() < size,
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

#[track_caller]
pub fn assert_not_culled(world: &World, character: Handle<Node>) {
    assert_in_bounds(world, character, 30.0);
}

#[test]
fn bounds_hold_the_skin_through_a_long_throw_and_back() {
    for hide_skin in [true, false] {
        let mut world = World::with_floor();
        let character = dressed(&mut world);
        *world.manager(character).hide_skin = hide_skin;
        world.settle(character);
        world
            .ragdoll(character)
            .kill_with(push(Vec3::new(12.0, 8.0, 0.0)));
        while world.ragdoll(character).state() != RagdollState::Frozen {
            world.run(4);
            assert_not_culled(&world, character);
        }
        assert!(world.position(character, "Hips").x > 20.0);
        world.equip(character, Slot::Cloth, "blazer");
        assert_not_culled(&world, character);
        world.ragdoll(character).reset();
        world.play(character, "idle", 0.0, 0.0);
        assert_not_culled(&world, character);
    }
}

#[test]
fn a_shared_part_is_culled_by_where_its_host_is() {
    for is_under_host in [true, false] {
        let mut world = World::with_floor();
        let character = world.mortal(DOLL, 1);
        let wings = world.share(character, "data/characters/doll/back/butterfly_wings.glb");
        if is_under_host {
            world.graph_mut().link_nodes(wings, character);
        }
        world.place(character, Vec3::z() * 100.0);
        for size in [60.0, 6.0] {
            world.run(1);
            assert_in_bounds(&world, wings, size);
        }
        world
            .ragdoll(character)
            .kill_with(push(Vec3::new(25.0, 8.0, 0.0)));
        for _ in 0..90 {
            world.run(1);
            assert_in_bounds(&world, wings, 6.0);
        }
        world.save_and_load();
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
    *world.graph_mut().physics.gravity = Vec3::zeros();
    (
        *world.ragdoll(character).freeze,
        *world.ragdoll(character).delay,
    ) = (Freeze::AfterDelay, 3600.0);
    world.play(character, "run", 0.1, 0.0);
    world.ragdoll(character).kill_with(Blast::default());
    world.run(60);
    let limp = world.bone_positions(character);
    world.manager(character).unequip(Slot::Cloth);
    world.settle(character);
    assert_eq!(world.ragdoll(character).state(), RagdollState::Falling);
    assert_same_points(&world.bone_positions(character), &limp, 10.0, "limp");

    *world.graph_mut().physics.gravity = Vec3::y() * -9.81;
    world.ragdoll(character).blast(push(Vec3::z()));
    *world.ragdoll(character).delay = 3.0;
    world.run(1);
    world.run_until_frozen(character);
    let looted = world.bone_positions(character);
    world.equip(character, Slot::Pants, "shorts");
    world.run(10);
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
    let character = world.mortal(case("body.glb"), 1);
    let skirt = world.share(character, case("skirt_extra.glb"));
    let from_hips = |world: &World| {
        world
            .vertices(skirt)
            .iter()
            .map(|v| (v - world.position(character, "Hips")).norm())
            .collect::<Vec<_>>()
    };
    let before = from_hips(&world);
    world
        .ragdoll(character)
        .kill_with(push(Vec3::new(6.0, 2.0, 0.0)));
    world.run_until_frozen(character);
    assert!(
        from_hips(&world)
            .iter()
            .zip(before)
            .all(|(now, was)| (now - was).abs() < 1e-3)
    );
}

#[test]
fn it_freezes_after_a_delay_at_the_time_limit_or_out_of_the_world() {
    type Setting = fn(&mut RagdollController);
    let cases: [(Setting, f32, RagdollChange); 3] = [
        (
            |r| *r.freeze = Freeze::AfterDelay,
            2.0,
            RagdollChange::Froze,
        ),
        (|r| *r.time_limit = 3.0, 3.0, RagdollChange::Froze),
        (|r| *r.max_drop = 4.9, 1.0, RagdollChange::FellOutOfWorld),
    ];
    for (set, seconds, change) in cases {
        let mut world = World::default();
        let (listener, character) = (world.listen(), world.mortal(DOLL, 1));
        set(world.ragdoll(character));
        world.ragdoll(character).kill_with(Blast::default());
        assert!((world.run_until_frozen(character) - seconds).abs() < 0.1);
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
    let character = world.mortal(DOLL, 1);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    let hips = world.position(character, "Hips");
    let ragdoll = world.graph()[character]
        .try_get_script::<RagdollController>()
        .unwrap();
    assert!(
        ragdoll
            .cast_ray(world.graph(), hips + Vec3::y() * 3.0, -Vec3::y(), 9.0)
            .is_some()
    );
    assert!(
        ragdoll
            .cast_ray(world.graph(), Vec3::new(0.0, 1.5, 3.0), -Vec3::z(), 9.0)
            .is_none()
    );

    blast_all(
        world.graph_mut(),
        Blast {
            point: hips - Vec3::x(),
            strength: 9.0,
            radius: 4.0,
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
    world.play(character, "walk", 0.2, 0.0);
    let alive = world.vertices(character);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    let (corpse, nodes) = (world.vertices(character), world.node_count());
    assert!(
        !std::fs::read_to_string(world.save("corpse.rgs"))
            .unwrap()
            .contains("VertexBuffer"),
        "no geometry is saved"
    );

    world.save_and_load();
    world.settle(character);
    world.run(30);
    assert_same_points(&world.vertices(character), &corpse, 0.1, "loaded");
    assert_eq!(
        (world.node_count(), world.ragdoll(character).state()),
        (nodes, RagdollState::Frozen)
    );
    assert_not_culled(&world, character);
    world.ragdoll(character).reset();
    world.run(2);
    assert_same_points(&world.vertices(character), &alive, 0.1, "revived");
}

#[test]
fn a_save_in_mid_fall_flies_on() {
    let mut world = World::with_floor();
    let character = world.mortal(DOLL, 1);
    let nodes = world.node_count();
    world
        .ragdoll(character)
        .kill_with(push(Vec3::new(6.0, 5.0, 0.0)));
    world.run(20);
    let hips = world.position(character, "Hips");
    world.save_and_load();
    world.wait_until(|world| world.position(character, "Hips").x > hips.x + 0.05);
    assert!(
        (world.position(character, "Hips") - hips).norm() < 0.4 && world.count::<Joint>() == 13
    );
    world.run_until_frozen(character);
    assert!(world.position(character, "Hips").x > hips.x + 3.0 && world.node_count() == nodes);
}

#[test]
fn the_budget_limits_falls_and_corpses_oldest_first() {
    for old_corpse in [OldCorpse::Remove, OldCorpse::Disable] {
        let mut world = World::with_floor();
        let crowd: Vec<_> = (1..=8).map(|seed| world.mortal(DOLL, seed)).collect();
        let mut budget = RagdollBudget::default();
        (
            *budget.max_falling,
            *budget.max_corpses,
            *budget.old_corpse,
            *budget.keep,
        ) = (2, 4, old_corpse, vec![crowd[0]]);
        let keeper = world.listen();
        world.add(keeper, budget);
        for (place, &character) in crowd.iter().enumerate() {
            world.place(character, Vec3::x() * 5.0 * place as f32);
        }
        world.run(1);
        for tick in 0..1200 {
            crowd
                .get(tick)
                .into_iter()
                .for_each(|&character| world.ragdoll(character).kill());
            world.step(TICK);
            assert!(world.count::<Joint>() <= 2 * 13, "tick {tick}");
        }
        let is_there = |&character: &Handle<Node>| {
            world
                .graph()
                .try_get_node(character)
                .is_ok_and(|node| node.is_enabled())
        };
        assert_eq!(
            crowd.iter().map(is_there).collect::<Vec<_>>(),
            [true, false, false, false, true, true, true, true]
        );
        assert!(
            crowd
                .iter()
                .filter(|character| is_there(character))
                .all(|&character| world.position(character, "Head").y < 0.7),
            "none stays in mid-air"
        );
        assert_eq!(world.count::<Joint>(), 0);
    }
}
