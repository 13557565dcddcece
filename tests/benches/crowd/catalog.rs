//! A catalog of 5,000 items.

use std::time::Instant;
use tests::prelude::*;

pub fn report() {
    let mut world = World::default();
    let body = world.copy(case("body.glb"), "hero/hero.glb");
    (0..5000).for_each(|number| {
        _ = world.copy(case("coat.glb"), &format!("hero/cloth/coat{number}.glb"))
    });
    world.rescan();
    let crowd: Vec<_> = (0..100).map(|_| world.character(&body)).collect();
    for &member in &crowd {
        let mut manager = EquipmentManager::default();
        *manager.folder = world.folder.path().display().to_string();
        world.add(member, manager);
        world.settle(member);
    }
    type Request = fn(u64) -> EquipmentMessage;
    let requests: [(&str, Request); 2] = [
        ("next", |_| EquipmentMessage::Next(Slot::Cloth)),
        ("randomize", |seed| EquipmentMessage::Randomize(seed, None)),
    ];
    for (name, request) in requests {
        let mut worst = 0.0f64;
        for round in 0..5 {
            crowd
                .iter()
                .zip(100 * round..)
                .for_each(|(&member, seed)| world.manager(member).request(request(seed)));
            let start = Instant::now();
            world.step(TICK);
            worst = worst.max(start.elapsed().as_secs_f64() * 1000.0);
            crowd.iter().for_each(|&member| world.settle(member));
        }
        println!(
            "{name} for 100 characters among 5,000 items: {worst:.1} ms for the worst tick of requests"
        );
    }
}
