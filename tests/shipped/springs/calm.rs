//! Tests that springs stay calm: at any frame rate, through teleports, on corpses and into sleep.
//!
//! A chain is a line of bones that swings, and a tail is the far end of one of its bones. An
//! unanimated doll has springs and plays no clip, and `trail_distance` carries it ahead and returns
//! how far its chains trailed, in metres. Chains sleep, and are no longer simulated, once their
//! wearer has been still for 1.7 s. The waits of 120 ticks or more outlast that.

use super::{
    BURLY, LOOK_WITH_MANY_CHAINS, add_unanimated_doll, local_tails, move_at, trail_distance,
    world_with_floor,
};
use tests::{prelude::*, swings::Pace};

/// Moves and turns a character, and swings its head and thighs, as a smooth function of time.
fn dance(world: &mut World, character: Handle<Node>, seconds: f32) {
    let wave = |speed: f32| 1.0 - (seconds * speed).cos();
    let transform = world.graph_mut()[character].local_transform_mut();
    transform.set_position(Vec3::new(
        0.3 * wave(4.0),
        0.04 * wave(12.0),
        1.2 * wave(2.5),
    ));
    transform.set_rotation(Quat::new(Vec3::y() * wave(3.0)));

    for (bone, amplitude) in [("Head", 0.25), ("LeftThigh", -0.5), ("RightThigh", 0.2)] {
        let nod = Quat::new(Quat::new(Vec3::y() * wave(3.0)) * Vec3::x() * amplitude * wave(7.0));
        // `turn` takes a rotation in world space. An edit lasts one tick, so nods do not add up.
        let edit = move |pose: &mut dollworks::pose::Pose| {
            pose.find(bone).map(|bone| pose.turn(bone, nod))
        };
        dollworks::pose::edit(world.graph_mut(), character, edit).unwrap();
    }
}

/// The spring tails of three dancers, six times a second for three seconds, at `rate` hertz.
fn tail_path(rate: i32) -> Vec<Vec3> {
    let mut world = world_with_floor();
    let skirt = world.write_swinging_skirt();
    let characters = [
        LOOK_WITH_MANY_CHAINS,
        "hair=ponytail; back=tail; cloth=robe",
        "",
    ]
    .map(|look| add_unanimated_doll(&mut world, look));
    world.equip(characters[2], Slot::Pants, skirt);
    world.run(3);

    let ticks_per_sample = rate / 6;
    let mut path = Vec::new();
    for tick in 1..=3 * rate {
        for character in characters {
            dance(&mut world, character, tick as f32 / rate as f32);
        }
        world.step(1.0 / rate as f32);
        if tick % ticks_per_sample == 0 {
            for character in characters {
                path.extend(world.spring_bone_ends(character));
            }
        }
    }

    path
}

#[test]
fn each_tip_takes_the_same_path_at_any_frame_rate() {
    let paths = [60, 30, 144].map(tail_path);
    // The paths at 30 and 144 Hz are each compared with that at 60 Hz.
    let apart = [1, 2].map(|other| max_pairwise_gap(&paths[0], &paths[other]));
    println!("{apart:?}");
    assert!(apart[0] < 0.02 && apart[1] < 0.02, "{apart:?}");
}

#[test]
fn no_jump_of_any_kind_is_a_whip() {
    // A jump here is a break in smooth motion, which must not fling the chains.
    type Jump = fn(&mut World, Handle<Node>);
    let jumps: [(&str, Jump); 7] = [
        ("a teleport", |world, character| {
            world.graph_mut()[character]
                .local_transform_mut()
                .offset(Vec3::x() * 80.0);
        }),
        ("a short one", |world, character| {
            world.graph_mut()[character]
                .local_transform_mut()
                .offset(Vec3::x() * 0.3);
        }),
        ("a turn", |world, character| {
            world.graph_mut()[character]
                .local_transform_mut()
                .set_rotation(Quat::new(Vec3::y() * 2.0));
        }),
        ("a long frame", |world, character| {
            world.graph_mut()[character]
                .local_transform_mut()
                .offset(Vec3::x() * 2.0);
            world.step(0.7);
        }),
        ("a pause", |world, character| {
            world.graph_mut()[character]
                .local_transform_mut()
                .offset(Vec3::x() * 0.05);
            for _ in 0..5 {
                world.step(0.0);
            }
        }),
        ("other shoes", |world, character| {
            world.equip(character, Slot::Shoes, "sandals")
        }),
        ("a respawn", |world, character| {
            world.ragdoll(character).kill();
            world.run_until_frozen(character);
            world.run(130);
            world.ragdoll(character).reset();
        }),
    ];

    for (name, jump) in jumps {
        let mut world = world_with_floor();
        let character = add_unanimated_doll(&mut world, LOOK_WITH_MANY_CHAINS);
        world.add(character, RagdollController::default());
        *world.ragdoll(character).seed = 1;
        world.run(5);
        let rest = local_tails(&world, character);
        jump(&mut world, character);
        for tick in 0..20 {
            world.run(1);
            let moved = max_pairwise_gap(&local_tails(&world, character), &rest);
            assert!(moved < 0.01, "{name}, tick {tick}: {moved}");
        }
        assert!(trail_distance(&mut world, character) > 0.1, "after {name}");
    }
}

#[test]
fn a_change_of_clothes_in_mid_run_leaves_the_cape_streaming() {
    let mut world = world_with_floor();
    let character = world.add_character_with_springs(DOLL, "back=cape");
    move_at(&mut world, character, Pace::Run, 40, |_| {});
    world.manager(character).equip(Slot::Shoes, "sandals");
    // This far into a run, it is at full speed.
    let seconds_into_run = 1.0;
    let mut last = local_tails(&world, character);
    while world.manager(character).worn(&Slot::Shoes).is_none() {
        world.advance_at_pace(character, Pace::Run, seconds_into_run);
        last = local_tails(&world, character);
        world.run(1);
    }

    for _ in 0..5 {
        let now = local_tails(&world, character);
        let moved = max_pairwise_gap(&last, &now);
        last = now;
        assert!(moved < 0.1, "{moved}");
        world.advance_at_pace(character, Pace::Run, seconds_into_run);
        world.run(1);
    }
}

#[test]
fn on_a_corpse_chains_lie_down_above_the_ground_and_sleep() {
    let looks = ["hair=ponytail; back=tail", "hair=long_hair; back=cape"];
    for (seed, look) in (1..7).zip(looks.into_iter().cycle()) {
        let mut world = world_with_floor();
        let character = world.add_character_with_springs(DOLL, look);
        // Each seed shoots from another side, with an impulse of 150 N s.
        let shot = world.shot_at_bone(
            character,
            "Chest",
            Quat::new(Vec3::y() * seed as f32) * Vec3::z() * 150.0,
        );
        world.ragdoll(character).shoot(shot);
        world.run_until_frozen(character);
        world.run(120);
        assert!(world.springs(character).is_asleep());
        let tails = world.spring_bone_ends(character);
        assert!(
            tails.iter().all(|tail| tail.y > -0.01),
            "seed {seed}: {tails:?}"
        );
        // The last tail of each chain is near the ground, or near a vertex of the skin.
        let skin = world.mesh_vertices(&world.body_meshes(character));
        let mut bones_so_far = 0;
        for chain in world.springs(character).list().to_vec() {
            bones_so_far += chain.bones.len();
            let tip = tails[bones_so_far - 1];
            assert!(
                tip.y < 0.12 || max_gap_to_nearest(&[tip], &skin) < 0.13,
                "seed {seed}: {tip:?}, {}",
                max_gap_to_nearest(&[tip], &skin)
            );
        }
        world.run(30);
        assert!(world.spring_bone_ends(character) == tails);
    }
}

/// The length of each spring bone, as a vector along X so that `max_pairwise_gap` can compare two
/// lists.
fn bone_lengths(world: &mut World, character: Handle<Node>) -> Vec<Vec3> {
    let bones: Vec<_> = world
        .springs(character)
        .list()
        .iter()
        .flat_map(|chain| chain.bones.clone())
        .collect();
    let heads = bones
        .iter()
        .map(|&(bone, _)| world.graph()[bone].global_position());
    heads
        .zip(world.spring_bone_ends(character))
        .map(|(head, tail)| Vec3::x() * (tail - head).norm())
        .collect()
}

#[test]
fn in_random_play_bones_keep_their_lengths_and_are_still_two_seconds_after_the_body() {
    let looks = [
        LOOK_WITH_MANY_CHAINS,
        "hair=ponytail; back=tail; cloth=robe",
        "hair=long_hair; back=tail",
    ];

    for seed in 0..6 {
        let mut world = world_with_floor();
        let mut random = StdRng::seed_from_u64(seed);
        let character = world
            .add_character_with_springs([DOLL, BURLY][seed as usize % 2], LOOK_WITH_MANY_CHAINS);

        let mut rest_lengths = bone_lengths(&mut world, character);
        for _ in 0..25 {
            let direction = Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0));
            match random.gen_range(0..8) {
                0 => {
                    world.graph_mut()[character]
                        .local_transform_mut()
                        .offset(Vec3::new(direction.x, 0.0, direction.z) * 9.0);
                }
                1 => world.step(random.gen_range(0.0..1.0)),
                2 => world.ragdoll(character).kill(),
                3 => world.ragdoll(character).get_up(),
                4 => world.ragdoll(character).reset(),
                5 => *world.springs(character).wind = direction * 20.0,
                6 => {
                    world.wear(character, looks.choose(&mut random).unwrap());
                    rest_lengths = bone_lengths(&mut world, character);
                }
                _ => {
                    world.graph_mut()[character]
                        .local_transform_mut()
                        .set_rotation(Quat::new(Vec3::y() * direction.y * 3.0));
                }
            }

            // `Ride` carries the character ahead at a run's speed, in the riding clip.
            let pace = *[Pace::Run, Pace::Stand, Pace::Ride]
                .choose(&mut random)
                .unwrap();
            let dt = random.gen_range(0.004..0.04);
            for tick in 0..random.gen_range(1..25) {
                if world.ragdoll(character).state() == RagdollState::Alive {
                    world.advance_at_pace(character, pace, tick as f32 * TICK);
                }
                world.step(dt);
                assert!(
                    max_pairwise_gap(&bone_lengths(&mut world, character), &rest_lengths) < 2e-4,
                    "seed {seed}"
                );
            }
        }
        world.ragdoll(character).kill();
        world.run(20);
        world.ragdoll(character).freeze_now();
        world.run(120);
        let still = world.spring_bone_ends(character);
        world.run(10);
        assert!(
            world.spring_bone_ends(character) == still && world.springs(character).is_asleep(),
            "seed {seed}"
        );
        assert_eq!(world.springs(character).problems(), []);
    }
}

#[test]
fn a_swing_has_died_away_before_sleep_ends_it() {
    let mut world = world_with_floor();
    for look in [
        LOOK_WITH_MANY_CHAINS,
        "hair=ponytail; back=tail; cloth=robe",
    ] {
        let character = add_unanimated_doll(&mut world, look);
        let rest = local_tails(&world, character);
        assert!(trail_distance(&mut world, character) > 0.1);
        world.run(120);
        assert!(world.springs(character).is_asleep());
        let from_rest = max_pairwise_gap(&local_tails(&world, character), &rest);
        assert!(from_rest < 0.01, "{from_rest}");
    }
}
