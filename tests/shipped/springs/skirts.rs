//! Tests that legs stay under skirts, and capes off the back.

use super::{BURLY, listed_chains, move_at, world_with_floor};
use std::path::PathBuf;
use tests::{prelude::*, swings::Pace, wardrobe::third_party_rig};

/// The largest percentage of the item through which skin shows, while running, jumping and riding.
/// No skin is hidden. Every sixth tick is measured.
fn showing(world: &mut World, character: Handle<Node>) -> [f32; 3] {
    [(Pace::Run, 60), (Pace::Jump, 48), (Pace::Ride, 48)].map(|(pace, ticks)| {
        let mut max_fraction = 0.0f32;
        let mut tick = 0;
        move_at(world, character, pace, ticks, |world| {
            tick += 1;
            if tick % 6 == 0 {
                max_fraction = max_fraction.max(world.measure_sinking(character).showing);
            }
        });
        max_fraction * 100.0
    })
}

/// Compares how much skin shows through each garment when it swings and when it is rigid. A look
/// is an outfit, written as `slot=item`. The empty one stands for the tests' own skirt, from
/// `World::write_swinging_skirt`.
fn legs_stay_under(bodies: [PathBuf; 2]) {
    let mut world = world_with_floor();
    let skirt = world.write_swinging_skirt();
    for body in bodies {
        for look in ["pants=pleated_skirt", "cloth=robe", "back=cape", ""] {
            let [rigid, swinging] = [true, false].map(|is_rigid| {
                let character = world.add_character_with_springs(&body, look);
                if look.is_empty() {
                    world.equip(character, Slot::Pants, skirt.clone());
                    world.run(2);
                    // The tests' skirt hangs on eight chains of bones.
                    assert_eq!(
                        listed_chains(&mut world, character)
                            .iter()
                            .filter(|(_, _, preset)| *preset == Some(SpringPreset::Skirt))
                            .count(),
                        8
                    );
                }
                world.springs(character).set_still(is_rigid);
                let percentages = showing(&mut world, character);
                world.graph_mut().remove_node(character);
                percentages
            });
            println!(
                "{:?} {look}: {swinging:.1?}, and rigid {rigid:.1?}",
                body.file_name().unwrap()
            );
            // The shipped items clear the legs even when rigid, so springs must only do little
            // harm. The tests' skirt needs its springs, which must halve what shows.
            // `pace` is an index into the percentages: running, jumping or riding.
            let limit = |pace: usize| {
                if look.is_empty() {
                    0.5 * rigid[pace]
                } else {
                    rigid[pace] + 0.5
                }
            };
            assert!(
                (0..3).all(|pace| swinging[pace] < limit(pace)),
                "{body:?} {look}"
            );
        }
    }
}

#[test]
fn legs_stay_under_the_cloth_on_our_bodies() {
    legs_stay_under([DOLL.into(), BURLY.into()]);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn legs_stay_under_the_cloth_on_other_bodies() {
    legs_stay_under(
        [
            "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
            "quaternius-classic-fbx/Animated Woman.fbx",
        ]
        .map(third_party_rig),
    );
}
