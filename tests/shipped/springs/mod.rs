//! Tests of spring bones in hair, skirts, capes and tails, on the art that ships.
//!
//! A chain is a line of bones that swings, and a tail is the far end of one of its bones. A preset
//! is a named kind of swing, such as Hair. A look is a list of items as text.

mod bones;
mod calm;
mod settings;
mod skirts;
mod vrm;

use tests::{prelude::*, swings::Pace};

/// The path of another body than `DOLL`, which is the one that most tests use.
const BURLY: &str = "data/characters/burly/burly.glb";
/// A look with hair, cloth and skirt chains at once.
const LOOK_WITH_MANY_CHAINS: &str = "hair=long_hair; face=scarf; back=cape; pants=pleated_skirt";

fn world_with_floor() -> World {
    let mut world = World::shipped();
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    world
}

/// Puts the character through a motion, such as a run or a jump, for some ticks. It calls
/// `after_tick` after each.
fn move_at(
    world: &mut World,
    character: Handle<Node>,
    pace: Pace,
    ticks: usize,
    mut after_tick: impl FnMut(&mut World),
) {
    for tick in 0..ticks {
        world.advance_at_pace(character, pace, tick as f32 * TICK);
        world.run(1);
        after_tick(world);
    }
}

/// Spawns a doll with springs and no animation, wearing `look`.
fn add_unanimated_doll(world: &mut World, look: &str) -> Handle<Node> {
    let character = world.add_wearer_of_doll_items(DOLL);
    world.add(character, Springs::default());
    world.wear(character, look);
    world.run(3);
    character
}

/// The far end of each spring bone, in the space of the character's node.
fn local_tails(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let to_node = math::inverse(&world.graph()[character].global_transform());
    world
        .spring_bone_ends(character)
        .into_iter()
        .map(|tail| math::point(&to_node, tail))
        .collect()
}

/// Carries a character ahead for half a second. Returns the furthest that a chain trailed, in
/// metres.
fn trail_distance(world: &mut World, character: Handle<Node>) -> f32 {
    let rest = local_tails(world, character);
    let mut max_trail = 0.0f32;
    for tick in 0..30usize {
        // It speeds up for ten ticks, to 3 m/s.
        world.graph_mut()[character]
            .local_transform_mut()
            .offset(Vec3::z() * 0.005 * tick.min(10) as f32);
        world.run(1);
        // `max_pairwise_gap` compares each tail with the same tail at rest.
        max_trail = max_trail.max(max_pairwise_gap(&local_tails(world, character), &rest));
    }

    max_trail
}

/// Each chain's first bone, number of bones and preset.
fn listed_chains(
    world: &mut World,
    character: Handle<Node>,
) -> Vec<(String, usize, Option<SpringPreset>)> {
    let chains = world.springs(character).list().to_vec();
    chains
        .iter()
        .map(|chain| {
            let (first_bone, _) = chain.bones[0];
            let name = world.graph()[first_bone].name_owned();
            (name, chain.bones.len(), chain.preset)
        })
        .collect()
}

/// A humanoid with more bones: each chain has a name, a parent and its joints' positions. Its bones
/// are numbered from 0, so the chain `Tail` starts at `Tail0`.
fn humanoid_with_chains(chains: &[(&str, &str, Vec<Vec3>)]) -> Glb {
    let mut bones = Glb::mixamo();
    for (name, parent, joints) in chains {
        for (index, joint) in joints.iter().enumerate() {
            let parent = if index == 0 {
                parent.to_string()
            } else {
                format!("{name}{}", index - 1)
            };
            bones.push((format!("{name}{index}"), parent, *joint));
        }
    }
    Glb::rig(&bones)
}

/// `count` evenly spaced points on a line.
fn points_in_line(from: [f32; 3], step: [f32; 3], count: usize) -> Vec<Vec3> {
    (0..count)
        .map(|index| Vec3::from(from) + Vec3::from(step) * index as f32)
        .collect()
}

/// Writes the model to a file called `name`, and spawns it with springs and no animation.
fn spawn_with_springs(world: &mut World, glb: &Glb, name: &str, springs: Springs) -> Handle<Node> {
    let character = world.character(glb.write(world.path(name)));
    world.stop_clips(character);
    world.add(character, springs);
    world.run(4);
    character
}
