//! Times requests for items in a catalog of 5,000.

use std::time::Instant;
use tests::prelude::*;

/// Prints the worst tick in which 100 characters all ask for the next item, or for a random look.
pub fn report() {
    let mut world = World::default();
    // A catalog is a folder for each character, with its body and a folder of items for each slot.
    let body = world.copy_file(case_fixture("body.glb"), "hero/hero.glb");
    for number in 0..5000 {
        world.copy_file(
            case_fixture("coat.glb"),
            &format!("hero/cloth/coat{number}.glb"),
        );
    }
    world.rescan();

    let mut crowd = Vec::new();
    for _ in 0..100 {
        crowd.push(world.character(&body));
    }
    for &member in &crowd {
        let mut manager = EquipmentManager::default();
        *manager.folder = world.folder.path().display().to_string();
        world.add(member, manager);
        // `settle` steps until the manager is ready.
        world.settle(member);
    }

    type Request = fn(u64) -> EquipmentMessage;
    let requests: [(&str, Request); 2] = [
        ("next", |_| EquipmentMessage::Next(Slot::Cloth)),
        // With `None`, the character is chosen at random too.
        ("randomize", |seed| EquipmentMessage::Randomize(seed, None)),
    ];
    for (name, request) in requests {
        let mut worst = 0.0f64;
        for round in 0..5 {
            for (&member, seed) in crowd.iter().zip(100 * round..) {
                world.manager(member).request(request(seed));
            }
            let start = Instant::now();
            world.step(TICK);
            worst = worst.max(start.elapsed().as_secs_f64() * 1000.0);
            for &member in &crowd {
                world.settle(member);
            }
        }
        println!(
            "{name} for 100 characters among 5,000 items: {worst:.1} ms for the worst tick of requests"
        );
    }
}
