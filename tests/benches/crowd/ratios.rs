//! Our cost, divided by a baseline's.

use crate::{
    crowd::{Crowd, in_turn, median, milliseconds},
    stock,
};
use fyrox::scene::rigidbody::RigidBody;
use tests::prelude::*;

fn report(name: &str, [ours, baseline]: [f32; 2]) {
    println!("{name}: {ours:.4} ms against {baseline:.4} ms");
    println!("ratio {name} {:.3}", ours / baseline);
}

pub fn dressed() {
    let (mut apart, mut combined) = (Crowd::bare(300).dressed(), Crowd::bare(300).dressed());
    combined.members.iter().for_each(|&member| *combined.world.manager(member).combine = true);
    combined.world.run(1);
    combined.settle();
    let [apart, combined, bare] = in_turn([&mut apart, &mut combined, &mut Crowd::bare(300)], 400);
    report("dressed", [apart, bare]);
    report("dressed_combined", [combined, bare]);
}

pub fn mortal() {
    report("mortal", in_turn([&mut Crowd::bare(200).mortal(true), &mut Crowd::bare(200)], 600));
}

pub fn corpse() {
    report(
        "corpse",
        in_turn([&mut Crowd::bare(1000).mortal(true).dead(), &mut Crowd::bare(1000).mortal(true)], 200),
    );
}

pub fn scale() {
    let [mut large, mut small] = [3000, 300].map(|count| Crowd::bare(count).dressed().mortal(true));
    // The small crowd gets ten ticks in a row, as it would in a game, with its own data in the caches.
    let times: Vec<_> = (0..40)
        .map(|_| (large.tick() / 3000.0, median((0..10).map(|_| small.tick()).collect()) / 300.0))
        .collect();
    report("scale", <[Vec<f32>; 2]>::from(<(Vec<_>, Vec<_>)>::from_iter(times)).map(median));
}

/// Each side's time is that of its calls and the tick after them, less an idle tick, for one character.
pub fn swap() {
    const COUNT: usize = 100;
    const ITEMS: [&str; 2] = ["blazer", "hoodie"];
    let (mut ours, mut theirs) = (Crowd::bare(COUNT).dressed(), Crowd::bare(COUNT));
    let parts =
        ITEMS.map(|item| theirs.world.load_model(format!("data/characters/doll/cloth/{item}.glb")).unwrap());
    let mut worn = vec![Vec::new(); COUNT];
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..204 {
        let (item, part) = (ITEMS[round % 2], &parts[round % 2]);
        let idle = ours.tick().min(ours.tick());
        let calls = milliseconds(|| {
            ours.members.iter().for_each(|&member| ours.world.manager(member).equip(Slot::Cloth, item))
        });
        times[0].push((calls + ours.tick() - idle) / COUNT as f32);
        // The first rounds warm the caches.
        if round < 4 {
            ours.settle();
        }
        assert!(
            ours.members
                .iter()
                .all(|&member| ours.world.manager(member).worn(&Slot::Cloth).unwrap().name == item)
        );

        let idle = theirs.tick().min(theirs.tick());
        let calls = milliseconds(|| {
            for (&member, worn) in theirs.members.iter().zip(&mut worn) {
                worn.drain(..).for_each(|mesh| theirs.world.graph_mut().remove_node(mesh));
                *worn = stock::wear(theirs.world.scene_mut(), member, part);
            }
        });
        times[1].push((calls + theirs.tick() - idle) / COUNT as f32);
    }
    report("swap", times.map(|times| median(times[4..].to_vec())));
}

/// The three seconds in which the piles fall and settle.
pub fn falling() {
    let (mut ours, mut theirs) = (Crowd::piles().mortal(false), Crowd::piles());
    // Ours get their bodies ten in a tick, so the baseline's do too.
    for pile in 0..16 {
        for place in pile * 10..(pile + 1) * 10 {
            ours.world.ragdoll(ours.members[place]).kill_with(Blast::default());
            theirs.world.stop_clips(theirs.members[place]);
            stock::add_ragdoll(theirs.world.graph_mut(), theirs.members[place]);
        }
        in_turn([&mut ours, &mut theirs], 1);
    }
    let times = in_turn([&mut ours, &mut theirs], 180);
    assert!(ours.all_are(RagdollState::Falling));
    for (crowd, bodies) in [(&ours, 14), (&theirs, 20)] {
        assert_eq!(crowd.world.count::<RigidBody>(), 160 * bodies + 1);
        let heads = crowd.members.iter().map(|&member| crowd.world.position(member, "Head").y);
        assert!((0.0..1.2).contains(&median(heads.collect())), "the piles did not land");
    }
    report("falling", times);
}
