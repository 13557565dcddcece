//! Frame rates, jumps, corpses and sleep.

use super::{ALL, BURLY, go, shape, statue, trail, world};
use tests::{prelude::*, swings::Pace};

#[test]
fn each_tip_takes_the_same_path_at_any_frame_rate() {
    let paths = [60, 30, 144].map(|rate| {
        let mut world = world();
        let skirt = world.hip_skirt();
        let characters =
            [ALL, "hair=ponytail; back=tail; cloth=robe", ""].map(|look| statue(&mut world, look));
        world.equip(characters[2], Slot::Pants, skirt);
        world.run(3);
        let mut path = Vec::new();
        for tick in 1..=3 * rate {
            let time = tick as f32 / rate as f32;
            let wave = |speed: f32| 1.0 - (time * speed).cos();
            for character in characters {
                let node = world.graph_mut()[character].local_transform_mut();
                node.set_position(Vec3::new(
                    0.3 * wave(4.0),
                    0.04 * wave(12.0),
                    1.2 * wave(2.5),
                ));
                node.set_rotation(Quat::new(Vec3::y() * wave(3.0)));
                for (bone, turn) in [("Head", 0.25), ("LeftThigh", -0.5), ("RightThigh", 0.2)] {
                    let nod =
                        Quat::new(Quat::new(Vec3::y() * wave(3.0)) * Vec3::x() * turn * wave(7.0));
                    let edit = move |pose: &mut dollworks::pose::Pose| {
                        pose.find(bone).map(|bone| pose.turn(bone, nod))
                    };
                    dollworks::pose::edit(world.graph_mut(), character, edit).unwrap();
                }
            }
            world.step(1.0 / rate as f32);
            path.extend(
                characters
                    .iter()
                    .filter(|_| tick % (rate / 6) == 0)
                    .flat_map(|&own| world.tails(own)),
            );
        }
        path
    });
    let apart = [1, 2].map(|other| furthest(&paths[0], &paths[other]));
    println!("{apart:?}");
    assert!(apart[0] < 0.02 && apart[1] < 0.02, "{apart:?}");
}

#[test]
fn no_jump_of_any_kind_is_a_whip() {
    type Jump = fn(&mut World, Handle<Node>);
    let jumps: [(&str, Jump); 7] = [
        ("a teleport", |world, own| {
            _ = world.graph_mut()[own]
                .local_transform_mut()
                .offset(Vec3::x() * 80.0)
        }),
        ("a short one", |world, own| {
            _ = world.graph_mut()[own]
                .local_transform_mut()
                .offset(Vec3::x() * 0.3)
        }),
        ("a turn", |world, own| {
            _ = world.graph_mut()[own]
                .local_transform_mut()
                .set_rotation(Quat::new(Vec3::y() * 2.0))
        }),
        ("a long frame", |world, own| {
            world.graph_mut()[own]
                .local_transform_mut()
                .offset(Vec3::x() * 2.0);
            world.step(0.7);
        }),
        ("a pause", |world, own| {
            world.graph_mut()[own]
                .local_transform_mut()
                .offset(Vec3::x() * 0.05);
            (0..5).for_each(|_| world.step(0.0));
        }),
        ("other shoes", |world, own| {
            world.equip(own, Slot::Shoes, "sandals")
        }),
        ("a respawn", |world, own| {
            world.ragdoll(own).kill();
            world.run_until_frozen(own);
            world.run(130);
            world.ragdoll(own).reset();
        }),
    ];
    for (name, jump) in jumps {
        let mut world = world();
        let character = statue(&mut world, ALL);
        world.add(character, RagdollController::default());
        *world.ragdoll(character).seed = 1;
        world.run(5);
        let rest = shape(&world, character);
        jump(&mut world, character);
        for tick in 0..20 {
            world.run(1);
            let moved = furthest(&shape(&world, character), &rest);
            assert!(moved < 0.01, "{name}, tick {tick}: {moved}");
        }
        assert!(trail(&mut world, character) > 0.1, "after {name}");
    }
}

#[test]
fn a_change_of_clothes_in_mid_run_leaves_the_cape_streaming() {
    let mut world = world();
    let character = world.swinger(DOLL, "back=cape");
    go(&mut world, character, Pace::Run, 40, |_| {});
    world.manager(character).equip(Slot::Shoes, "sandals");
    let mut last = shape(&world, character);
    while world.manager(character).worn(&Slot::Shoes).is_none() {
        world.pace(character, Pace::Run, 1.0);
        last = shape(&world, character);
        world.run(1);
    }
    for _ in 0..5 {
        let moved = furthest(
            &std::mem::replace(&mut last, shape(&world, character)),
            &shape(&world, character),
        );
        assert!(moved < 0.1, "{moved}");
        world.pace(character, Pace::Run, 1.0);
        world.run(1);
    }
}

#[test]
fn on_a_corpse_chains_lie_down_above_the_ground_and_sleep() {
    for (seed, look) in (1..7).zip(
        ["hair=ponytail; back=tail", "hair=long_hair; back=cape"]
            .into_iter()
            .cycle(),
    ) {
        let mut world = world();
        let character = world.swinger(DOLL, look);
        let shot = world.shot(
            character,
            "Chest",
            Quat::new(Vec3::y() * seed as f32) * Vec3::z() * 150.0,
        );
        world.ragdoll(character).shoot(shot);
        world.run_until_frozen(character);
        world.run(120);
        assert!(world.springs(character).is_asleep());
        let tails = world.tails(character);
        assert!(
            tails.iter().all(|tail| tail.y > -0.01),
            "seed {seed}: {tails:?}"
        );
        // Each tip is on the ground, or on the body.
        let (skin, mut count) = (world.points(&world.skin(character)), 0);
        for chain in world.springs(character).list().to_vec() {
            count += chain.bones.len();
            let tip = tails[count - 1];
            assert!(
                tip.y < 0.12 || reach(&[tip], &skin) < 0.13,
                "seed {seed}: {tip:?}, {}",
                reach(&[tip], &skin)
            );
        }
        world.run(30);
        assert!(world.tails(character) == tails);
    }
}

#[test]
fn in_random_play_bones_keep_their_lengths_and_are_still_two_seconds_after_the_body() {
    let looks = [
        ALL,
        "hair=ponytail; back=tail; cloth=robe",
        "hair=long_hair; back=tail",
    ];
    for seed in 0..6 {
        let (mut world, mut random) = (world(), StdRng::seed_from_u64(seed));
        let character = world.swinger([DOLL, BURLY][seed as usize % 2], ALL);
        let lengths = |world: &mut World| {
            let bones: Vec<_> = world
                .springs(character)
                .list()
                .iter()
                .flat_map(|own| own.bones.clone())
                .collect();
            let heads = bones
                .iter()
                .map(|own| world.graph()[own.0].global_position());
            heads
                .zip(world.tails(character))
                .map(|(head, tail)| Vec3::x() * (tail - head).norm())
                .collect::<Vec<_>>()
        };
        let mut made = lengths(&mut world);
        for _ in 0..25 {
            let way = Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0));
            match random.gen_range(0..8) {
                0 => {
                    _ = world.graph_mut()[character]
                        .local_transform_mut()
                        .offset(Vec3::new(way.x, 0.0, way.z) * 9.0)
                }
                1 => world.step(random.gen_range(0.0..1.0)),
                2 => world.ragdoll(character).kill(),
                3 => world.ragdoll(character).get_up(),
                4 => world.ragdoll(character).reset(),
                5 => *world.springs(character).wind = way * 20.0,
                6 => {
                    world.wear(character, looks.choose(&mut random).unwrap());
                    made = lengths(&mut world);
                }
                _ => {
                    _ = world.graph_mut()[character]
                        .local_transform_mut()
                        .set_rotation(Quat::new(Vec3::y() * way.y * 3.0))
                }
            }
            let (pace, dt) = (
                *[Pace::Run, Pace::Stand, Pace::Ride]
                    .choose(&mut random)
                    .unwrap(),
                random.gen_range(0.004..0.04),
            );
            for tick in 0..random.gen_range(1..25) {
                if world.ragdoll(character).state() == RagdollState::Alive {
                    world.pace(character, pace, tick as f32 * TICK);
                }
                world.step(dt);
                assert!(furthest(&lengths(&mut world), &made) < 2e-4, "seed {seed}");
            }
        }
        world.ragdoll(character).kill();
        world.run(20);
        world.ragdoll(character).freeze_now();
        world.run(120);
        let still = world.tails(character);
        world.run(10);
        assert!(
            world.tails(character) == still && world.springs(character).is_asleep(),
            "seed {seed}"
        );
        assert_eq!(world.springs(character).problems(), []);
    }
}

#[test]
fn a_swing_has_died_away_before_sleep_ends_it() {
    let mut world = world();
    for look in [ALL, "hair=ponytail; back=tail; cloth=robe"] {
        let character = statue(&mut world, look);
        let rest = shape(&world, character);
        assert!(trail(&mut world, character) > 0.1);
        world.run(120);
        assert!(world.springs(character).is_asleep());
        assert!(
            furthest(&shape(&world, character), &rest) < 0.01,
            "{}",
            furthest(&shape(&world, character), &rest)
        );
    }
}
