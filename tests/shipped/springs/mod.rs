//! Hair, skirts, capes and tails, on the art that ships.

mod bones;
mod calm;
mod settings;
mod skirts;
mod vrm;

use tests::{prelude::*, swings::Pace};

const BURLY: &str = "data/characters/burly/burly.glb";
const ALL: &str = "hair=long_hair; face=scarf; back=cape; pants=pleated_skirt";

fn world() -> World {
    let mut world = World::shipped();
    world.add_floor(2.0);
    world
}

fn go(
    world: &mut World,
    character: Handle<Node>,
    pace: Pace,
    ticks: usize,
    mut look: impl FnMut(&mut World),
) {
    for tick in 0..ticks {
        world.pace(character, pace, tick as f32 * TICK);
        world.run(1);
        look(world);
    }
}

/// With no animation.
fn statue(world: &mut World, look: &str) -> Handle<Node> {
    let character = world.customer(DOLL);
    world.add(character, Springs::default());
    world.wear(character, look);
    world.run(3);
    character
}

/// The tails, in the space of the character's node.
fn shape(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let to_node = math::inverse(&world.graph()[character].global_transform());
    world
        .tails(character)
        .into_iter()
        .map(|tail| math::point(&to_node, tail))
        .collect()
}

/// How far the chains of a statue trail when it is carried ahead for half a second.
fn trail(world: &mut World, character: Handle<Node>) -> f32 {
    let rest = shape(world, character);
    let step = |tick: usize| {
        world.graph_mut()[character]
            .local_transform_mut()
            .offset(Vec3::z() * 0.005 * tick.min(10) as f32);
        world.run(1);
        furthest(&shape(world, character), &rest)
    };
    (0..30).map(step).fold(0.0, f32::max)
}

/// Each chain's first bone, number of bones and preset.
fn listed(
    world: &mut World,
    character: Handle<Node>,
) -> Vec<(String, usize, Option<SpringPreset>)> {
    let chains = world.springs(character).list().to_vec();
    chains
        .iter()
        .map(|own| {
            (
                world.graph()[own.bones[0].0].name_owned(),
                own.bones.len(),
                own.preset,
            )
        })
        .collect()
}

/// A humanoid with more bones: each chain has a name, a parent and its joints.
fn body_with(chains: &[(&str, &str, Vec<Vec3>)]) -> Glb {
    let mut bones = Glb::mixamo();
    for (name, parent, joints) in chains {
        for (place, joint) in joints.iter().enumerate() {
            let parent = if place == 0 {
                parent.to_string()
            } else {
                format!("{name}{}", place - 1)
            };
            bones.push((format!("{name}{place}"), parent, *joint));
        }
    }
    Glb::rig(&bones)
}

fn line(from: [f32; 3], step: [f32; 3], count: usize) -> Vec<Vec3> {
    (0..count)
        .map(|place| Vec3::from(from) + Vec3::from(step) * place as f32)
        .collect()
}

fn spawn(world: &mut World, glb: &Glb, name: &str, springs: Springs) -> Handle<Node> {
    let character = world.character(glb.write(world.path(name)));
    world.stop_clips(character);
    world.add(character, springs);
    world.run(4);
    character
}
