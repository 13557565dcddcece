//! Characters that begin to move in the same tick do not move in step, unless they are told to.

use tests::{feet::Feet, prelude::*};

const COUNT: usize = 8;
const WALK: Vec3 = Vec3::new(0.0, 0.0, 1.3);

fn spawn(world: &mut World, add_scripts: impl Fn(&mut World, Handle<Node>)) -> Vec<Handle<Node>> {
    let mut characters = Vec::new();
    for _ in 0..COUNT {
        let character = world.character(DOLL);
        add_scripts(world, character);
        characters.push(character);
    }
    characters
}

fn walk_one_tick(world: &mut World, characters: &[Handle<Node>]) {
    for &character in characters {
        world.graph_mut()[character]
            .local_transform_mut()
            .offset(WALK * TICK);
    }
    world.run(1);
}

/// The pairs of characters whose left feet stay within 5 cm of each other for a second of walking.
fn pairs_in_step(world: &mut World, characters: &[Handle<Node>]) -> usize {
    let mut paths = vec![Vec::new(); characters.len()];
    for _ in 0..60 {
        walk_one_tick(world, characters);
        for (path, &character) in paths.iter_mut().zip(characters) {
            path.push(world.position(character, "LeftFoot"));
        }
    }

    let mut pairs = 0;
    for (index, path) in paths.iter().enumerate() {
        for other in &paths[..index] {
            pairs += usize::from(max_pairwise_gap(path, other) < 0.05);
        }
    }
    pairs
}

#[test]
fn walkers_that_appear_together_are_out_of_step_at_once() {
    let mut world = World::with_floor();
    let characters = spawn(&mut world, |world, character| {
        world.add(character, Locomotion::default());
    });
    assert_eq!(pairs_in_step(&mut world, &characters), 0);
}

#[test]
fn those_who_set_off_together_get_out_of_step_and_their_feet_hold() {
    let mut world = World::with_floor();
    let characters = spawn(&mut world, |world, character| {
        world.add(character, Locomotion::default());
    });
    world.run(60);

    let floor_height = 0.0;
    let mut feet: Vec<Feet> = characters
        .iter()
        .map(|&character| Feet::new(&world, character, floor_height))
        .collect();
    for _ in 0..150 {
        walk_one_tick(&mut world, &characters);
        for feet in &mut feet {
            feet.watch(&world);
        }
    }
    for feet in feet {
        let min_steps = 3;
        feet.verdict(min_steps).unwrap();
    }
    assert_eq!(pairs_in_step(&mut world, &characters), 0);
}

#[test]
fn a_first_looping_clip_begins_at_another_point_for_each() {
    let mut world = World::with_floor();
    let characters = spawn(&mut world, |world, character| {
        world.add(character, ClipPlayer::default());
        world.script::<ClipPlayer>(character).play("run");
    });
    assert_eq!(pairs_in_step(&mut world, &characters), 0);

    // A later one plays from its start, as a cue would.
    for &character in &characters {
        world.script::<ClipPlayer>(character).play("walk");
    }
    // The run has faded out after this.
    world.run(15);
    let all_pairs = COUNT * (COUNT - 1) / 2;
    assert_eq!(pairs_in_step(&mut world, &characters), all_pairs);
}

#[test]
fn in_step_keeps_soldiers_together() {
    let mut world = World::with_floor();
    let characters = spawn(&mut world, |world, character| {
        world.add(character, player_in_step());
        world.add(character, Locomotion::default());
    });
    let all_pairs = COUNT * (COUNT - 1) / 2;
    assert_eq!(pairs_in_step(&mut world, &characters), all_pairs);
}
