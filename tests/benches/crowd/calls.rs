//! Times the calls that a game makes for many characters at once, on bodies from small to large.

use crate::{
    crowd::{median, milliseconds},
    frames::grid_position,
};
use std::path::{Path, PathBuf};
use tests::{prelude::*, wardrobe::third_party_rig};

const SPAWNED_COUNT: usize = 100;
const TARGET_COUNT: usize = 500;

/// Prints the times for the doll, and for other people's bodies if those are at hand.
pub fn report() {
    let mut bodies = vec![PathBuf::from(DOLL)];
    if cfg!(has_rigs) {
        bodies.extend(
            [
                "godette-vrm/Godette.vrm",
                "kaykit-adventurers/Knight.glb",
                "valid-avatar/AIAN_F_1_Busi.glb",
            ]
            .map(third_party_rig),
        );
    }
    for body in bodies {
        println!("{}", body.file_name().unwrap().display());
        let mut world = World::default();
        let half_size = Vec3::new(500.0, 1.0, 500.0);
        world.add_block(-Vec3::y(), half_size, Quat::identity());

        // The first one fills the caches, as a game's loading screen would.
        let first = spawn(&mut world, &body, 0);
        world.settle(first);
        time_spawning(&mut world, &body);
        let characters: Vec<_> = (SPAWNED_COUNT + 1..TARGET_COUNT)
            .map(|index| spawn(&mut world, &body, index))
            .collect();
        world.run(60);
        time_actions(&mut world, &characters);
        time_ray_and_blast(&mut world);
    }
}

fn spawn(world: &mut World, body: &Path, index: usize) -> Handle<Node> {
    let character = world.spawn(body);
    world.place(character, grid_position(index, TARGET_COUNT));
    let resources = world.executor.resource_manager.clone();
    dollworks::make_character(world.graph_mut(), character, &resources).unwrap();
    world.add(character, Locomotion::default());
    character
}

fn time_spawning(world: &mut World, body: &Path) {
    let mut bare = World::default();
    bare.spawn(body);
    let engine_alone = milliseconds(|| {
        for _ in 0..SPAWNED_COUNT {
            bare.spawn(body);
        }
        bare.step(TICK);
    });

    let calls = milliseconds(|| {
        for index in 1..=SPAWNED_COUNT {
            spawn(world, body, index);
        }
    });
    let ticks: Vec<f32> = (0..30).map(|_| milliseconds(|| world.step(TICK))).collect();
    println!(
        "  spawning {SPAWNED_COUNT}: the calls take {calls:.0} ms, the first tick {:.0} ms, the worst \
         later one {:.0} ms and a usual one {:.0} ms. Bare models take {engine_alone:.0} ms",
        ticks[0],
        ticks[1..].iter().copied().fold(0.0, f32::max),
        median(ticks.clone()),
    );
}

/// Has some of the `characters` do each action at once. The first tick of one also prepares its clips.
fn time_actions(world: &mut World, characters: &[Handle<Node>]) {
    type Action = fn(&mut World, Handle<Node>);
    let actions: [(&str, Action); 5] = [
        ("nothing", |_, _| {}),
        ("attack", |world, character| {
            world
                .script::<ClipPlayer>(character)
                .start(Play::once("sword_2"))
        }),
        ("crouch", |world, character| {
            world.script::<Locomotion>(character).set_stance("crouch")
        }),
        ("look", |world, character| {
            world
                .script::<ClipPlayer>(character)
                .look_at(Some(Vec3::y()))
        }),
        ("aim", |world, character| {
            world
                .script::<Locomotion>(character)
                .set_aim(Some(Vec3::z()))
        }),
    ];
    for (name, act) in actions {
        for &character in &characters[..SPAWNED_COUNT] {
            act(world, character);
        }
        let ticks: Vec<f32> = (0..40).map(|_| milliseconds(|| world.step(TICK))).collect();
        println!(
            "  {SPAWNED_COUNT} begin {name}: the first tick takes {:.1} ms, the worst later one {:.1} ms and a usual one {:.1} ms",
            ticks[0],
            ticks[1..].iter().copied().fold(0.0, f32::max),
            median(ticks.clone()),
        );
        world.run(120);
    }
}

fn time_ray_and_blast(world: &mut World) {
    let origin = Vec3::new(-3.0, 1.2, 0.0);
    let rays = (0..30).map(|index| {
        let direction = Vec3::new(1.0, 0.0, index as f32 / 30.0);
        milliseconds(|| _ = cast_ray_all(world.graph(), origin, direction, 100.0, Handle::NONE))
    });
    let ray = median(rays.collect());

    let usual_tick = median((0..9).map(|_| milliseconds(|| world.step(TICK))).collect());
    let blast = Blast {
        point: Vec3::y(),
        strength: 8.0,
        radius: 4.0,
        lift: 1.0,
    };
    let call = milliseconds(|| blast_all(world.graph_mut(), blast));
    let next_tick = milliseconds(|| world.step(TICK));
    println!(
        "  among {TARGET_COUNT}: cast_ray_all takes {ray:.2} ms. blast_all takes {call:.2} ms, and the \
         next tick {next_tick:.0} ms, where a usual one takes {usual_tick:.0} ms"
    );
}
