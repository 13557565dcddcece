//! Ticks of odd lengths, long uptimes, and scenes that run side by side.

use super::*;
use fyrox::scene::Scene;

#[test]
fn ticks_of_no_time_or_nearly_none_do_not_launch_a_body() {
    for odd_seconds in [0.0, 1e-9, 1e-6, 1.1e-5, 1e-4, 1e-3] {
        for ticks_before in [0, 1, 20, 50, 70] {
            let mut world = world_with_floor();
            let doll = add_mortal(&mut world);
            world.ragdoll(doll).kill();
            world.run(ticks_before);

            world.step(odd_seconds);
            world.run(1);
            for _ in 0..5 {
                world.step(odd_seconds);
            }
            world.run_until_frozen(doll);

            let distance = body_centre(&world, doll).norm();
            assert!(
                distance < 3.0,
                "{odd_seconds} s after {ticks_before} ticks threw it {distance} m"
            );
        }
    }
}

/// The engine takes a fixed step of 0 for no fixed step, and goes on simulating.
#[test]
fn a_body_falls_and_freezes_with_a_fixed_physics_step_of_zero() {
    let mut world = world_with_floor();
    world.graph_mut().physics.integration_parameters.dt = Some(0.0);
    let doll = add_mortal(&mut world);
    kill_and_let_freeze(&mut world, doll);
    assert!(lowest_y(&world, doll).abs() < 0.05);
}

/// The engine's clock is an `f32`. At 60 Hz it stops at 524,288 seconds.
#[test]
fn after_six_days_of_uptime_springs_swing_and_crowds_are_packed() {
    let mut world = world_with_floor();
    let doll = world.add_wearer_of_doll_items(DOLL);
    world.add(doll, Springs::default());
    world.wear(doll, "back=cape");
    world.step(524_288.0);

    let before = world.spring_bone_ends(doll);
    *world.springs(doll).wind = Vec3::x() * 15.0;
    world.run(60);
    let swing = max_pairwise_gap(&before, &world.spring_bone_ends(doll));
    assert!(swing > 0.5, "the cape swings {swing} m");

    Packing::of_all(&mut world);
    let walker = add_walker(&mut world);
    run_until_packed(&mut world, walker);
}

#[test]
fn after_six_days_of_uptime_a_character_still_idles_and_its_clip_still_loops() {
    let mut world = world_with_floor();
    let idler = add_walker(&mut world);
    let runner = world.character(DOLL);
    let mut clips = ClipPlayer::default();
    clips.play("run");
    world.add(runner, clips);
    world.wait_for_files();
    world.run(5);
    world.step(524_288.0);

    for character in [idler, runner] {
        let before = world.bone_positions(character);
        world.run(20);
        let motion = max_pairwise_gap(&before, &world.bone_positions(character));
        assert!(motion > 1e-3, "its bones moved {motion} m");
    }
}

/// Kills a tight crowd after `idle_ticks`, and returns where each corpse lies.
fn corpse_places(world: &mut World, idle_ticks: usize) -> Vec<Vec3> {
    world.run(idle_ticks);
    let mut crowd = Vec::new();
    for index in 0..24 {
        let doll = world.add_ragdoll_character(DOLL, Seed(1 + index));
        world.stop_clips(doll);
        let place = Vec3::new((index % 5) as f32, 0.0, (index / 5) as f32) * 0.8;
        world.place(doll, place);
        crowd.push(doll);
    }
    world.run(52);
    for &doll in &crowd {
        world.ragdoll(doll).kill();
    }
    world.run(600);
    crowd.iter().map(|&doll| body_centre(world, doll)).collect()
}

#[test]
fn seeded_deaths_depend_neither_on_the_ticks_before_them_nor_on_another_scene() {
    let alone = corpse_places(&mut world_with_floor(), 0);

    // The other scene starts more falls than the work budget allows, in the same tick.
    let mut world = world_with_floor();
    let mut crowd = Vec::new();
    for index in 0..30 {
        let doll = add_mortal(&mut world);
        world.place(doll, Vec3::new(index as f32, 150.0, 0.0));
        world.ragdoll(doll).kill();
        crowd.push(doll);
    }
    world.scene = world.add_scene(Scene::new());
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    // The order of the engine's contacts repeats every 32 physics steps: see `engine_faults.rs`.
    let later_and_beside = corpse_places(&mut world, 32 * 7);

    let gap = max_pairwise_gap(&alone, &later_and_beside);
    assert!(gap < 1e-3, "a corpse lies {gap} m from where it did");
}

#[test]
fn a_corpse_does_not_wake_one_in_another_scene_from_the_same_file() {
    let mut world = world_with_floor();
    let Pile { lower, upper } = Pile::add(&mut world);
    let file = world.save("map.rgs");
    let [first, second] = [(); 2].map(|()| world.load_scene(&file).unwrap());
    world.set_scene(first);
    let second = world.add_scene(second);
    world.wait_for_files();
    world.run(60);

    world.ragdoll(lower).reset();
    world.run(5);

    assert_eq!(world.controller(upper).state(), RagdollState::Falling);
    world.scene = second;
    assert_eq!(world.controller(upper).state(), RagdollState::Frozen);
}

#[test]
fn each_of_ten_scenes_has_its_own_crowd_budget() {
    let mut world = World::shipped();
    let mut walkers = Vec::new();
    for _ in 0..10 {
        world.scene = world.add_scene(Scene::new());
        Packing::of_all(&mut world);
        walkers.push((world.scene, add_walker(&mut world)));
    }
    world.wait_for_files();
    world.run(100);

    for (scene, walker) in walkers {
        assert!(is_packed(&world.executor.scenes[scene].graph, walker));
    }
}

/// A fast ragdoll slows its own time, each by another factor.
#[test]
fn two_bodies_that_land_on_each_other_get_no_faster_than_their_drop_makes_them() {
    // No body's hips start higher than 15 m.
    let landing_speed = (2.0_f32 * 9.81 * 15.0).sqrt();
    let mut world = world_with_floor();
    for seed in 1..=20 {
        let pair = [0, 1].map(|upper| {
            let doll = world.add_ragdoll_character(DOLL, Seed(2 * seed + upper));
            world.place(
                doll,
                Vec3::y() * (12.0 + upper as f32 * (0.8 + 0.05 * seed as f32)),
            );
            doll
        });
        for doll in pair {
            world.ragdoll(doll).kill();
        }
        world.run(1);

        for _ in 0..200 {
            let before = pair.map(|doll| body_centre(&world, doll));
            world.run(1);
            let speed =
                max_pairwise_gap(&before, &pair.map(|doll| body_centre(&world, doll))) / TICK;
            assert!(
                speed < landing_speed,
                "seed {seed}: it moves at {speed} m/s"
            );
        }
        for doll in pair {
            world.graph_mut().remove_node(doll);
        }
    }
}
