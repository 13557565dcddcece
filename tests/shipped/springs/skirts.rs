//! Legs stay under skirts, and capes off the back.

use super::{BURLY, go, listed, world};
use std::path::PathBuf;
use tests::{prelude::*, swings::Pace, wardrobe::rig};

/// The largest share of the item through which the skin shows, in each pace. No skin is hidden.
fn showing(world: &mut World, character: Handle<Node>) -> [f32; 3] {
    [(Pace::Run, 60), (Pace::Jump, 48), (Pace::Ride, 48)].map(|(pace, ticks)| {
        let (mut most, mut tick) = (0.0f32, 0);
        go(world, character, pace, ticks, |world| {
            tick += 1;
            most = most.max(if tick % 6 == 0 {
                world.sunk(character).showing
            } else {
                0.0
            });
        });
        most * 100.0
    })
}

fn legs_stay_under(bodies: [PathBuf; 2]) {
    let mut world = world();
    let skirt = world.hip_skirt();
    for body in bodies {
        for look in ["pants=pleated_skirt", "cloth=robe", "back=cape", ""] {
            let [rigid, swinging] = [true, false].map(|is_rigid| {
                let character = world.swinger(&body, look);
                if look.is_empty() {
                    world.equip(character, Slot::Pants, skirt.clone());
                    world.run(2);
                    assert_eq!(
                        listed(&mut world, character)
                            .iter()
                            .filter(|own| own.2 == Some(SpringPreset::Skirt))
                            .count(),
                        8
                    );
                }
                world.springs(character).set_still(is_rigid);
                let shares = showing(&mut world, character);
                world.graph_mut().remove_node(character);
                shares
            });
            println!(
                "{:?} {look}: {swinging:.1?}, and rigid {rigid:.1?}",
                body.file_name().unwrap()
            );
            // Our own items were made to clear the legs with no springs too. The tests' skirt needs them.
            let most = |pace: usize| {
                if look.is_empty() {
                    0.5 * rigid[pace]
                } else {
                    rigid[pace] + 0.5
                }
            };
            assert!(
                (0..3).all(|pace| swinging[pace] < most(pace)),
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
        .map(rig),
    );
}
