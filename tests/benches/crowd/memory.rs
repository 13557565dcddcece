//! Measures the heap that a character takes, and whether it grows with use.
//!
//! A mortal doll is one with a Ragdoll Controller. With `FREEZING`, its corpse leaves the physics
//! once it is at rest. A swap changes the item in one equipment slot.

use crate::crowd::{Crowd, FREEZING};
use tests::{
    heap::{Counter, net_kibibytes, set_counting},
    prelude::*,
};

#[global_allocator]
static ALLOCATOR: Counter = Counter;

/// Prints the memory of one character, and the growth over many swaps and many deaths.
pub fn report() {
    set_counting(true);
    let bare = kibibytes_per_character(Crowd::bare);
    let ours = kibibytes_per_character(|count| Crowd::bare(count).dressed().mortal(FREEZING));
    println!("memory for a character: {bare:.1} KiB bare, {ours:.1} KiB dressed and mortal");

    let mut crowd = Crowd::bare(100).dressed().mortal(FREEZING);
    // Each round acts on all 100 dolls. The swaps move on to another of the four slots every 30
    // rounds.
    report_growth("100,000 swaps", 1000, &mut crowd, |crowd, round| {
        let slot = &Slot::DEFAULTS[round / 30 % 4];
        for &member in &crowd.members {
            crowd.world.manager(member).next(slot.clone());
        }
        crowd.settle();
    });
    report_growth("10,000 deaths", 100, &mut crowd, |crowd, _| {
        crowd.kill();
        crowd.world.run(20);
        assert!(crowd.all_are(RagdollState::Falling));
        for &member in &crowd.members {
            crowd.world.ragdoll(member).reset();
        }
        crowd.world.run(2);
    });
    set_counting(false);
}

/// Takes the difference between crowds of two sizes, which leaves out the engine and the files.
fn kibibytes_per_character(make: fn(usize) -> Crowd) -> f32 {
    let measure = |count: usize| {
        // This empties the library's cache, so that both crowds pay for filling it.
        dollworks::forget_plans();
        let before = net_kibibytes();
        // The crowd must stay alive until the heap is read.
        let _crowd = make(count);
        net_kibibytes() - before
    };
    let small = measure(100);
    let large = measure(600);
    (large - small) / 500.0
}

/// Prints how the heap grows over `rounds` calls of `act`. A quarter as many rounds come first and
/// are not counted, because they fill the caches and the engine's pools.
fn report_growth(what: &str, rounds: usize, crowd: &mut Crowd, act: impl Fn(&mut Crowd, usize)) {
    let start = rounds / 4;
    let middle = start + rounds / 2;
    let end = middle + rounds / 2;

    for round in 0..start {
        act(crowd, round);
    }
    let before = net_kibibytes();
    for round in start..middle {
        act(crowd, round);
    }
    let half_way = net_kibibytes() - before;
    for round in middle..end {
        act(crowd, round);
    }
    let at_the_end = net_kibibytes() - before;
    println!("memory over {what}: {half_way:+.0} KiB half way, {at_the_end:+.0} KiB at the end");
}
