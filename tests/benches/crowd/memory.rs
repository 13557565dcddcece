//! The heap that characters take, and its growth.

use crate::crowd::Crowd;
use tests::{
    heap::{Counter, kibibytes, set_counting},
    prelude::*,
};

#[global_allocator]
static ALLOCATOR: Counter = Counter;

pub fn report() {
    set_counting(true);
    // The difference between two sizes leaves out the engine and the files.
    let each = |make: fn(usize) -> Crowd| {
        let [small, large] = [100, 600].map(|count| {
            dollworks::forget_plans();
            let (before, _crowd) = (kibibytes(), make(count));
            kibibytes() - before
        });
        (large - small) / 500.0
    };
    let (bare, ours) = (
        each(Crowd::bare),
        each(|count| Crowd::bare(count).dressed().mortal(true)),
    );
    println!("memory for a character: {bare:.1} KiB bare, {ours:.1} KiB dressed and mortal");

    let mut crowd = Crowd::bare(100).dressed().mortal(true);
    growth("100,000 swaps", 1000, &mut crowd, |crowd, round| {
        let slot = &Slot::DEFAULTS[round / 30 % 4];
        crowd
            .members
            .iter()
            .for_each(|&member| crowd.world.manager(member).next(slot.clone()));
        crowd.settle();
    });
    growth("10,000 deaths", 100, &mut crowd, |crowd, _| {
        crowd.kill();
        crowd.world.run(20);
        assert!(crowd.all_are(RagdollState::Falling));
        crowd
            .members
            .iter()
            .for_each(|&member| crowd.world.ragdoll(member).reset());
        crowd.world.run(2);
    });
    set_counting(false);
}

/// Warms up for a quarter as many rounds first, which fills the caches and the engine's pools.
fn growth(what: &str, rounds: usize, crowd: &mut Crowd, act: impl Fn(&mut Crowd, usize)) {
    (0..rounds / 4).for_each(|round| act(crowd, round));
    let before = kibibytes();
    let after = [0, 1].map(|half| {
        (0..rounds / 2).for_each(|round| act(crowd, rounds / 4 + half * rounds / 2 + round));
        kibibytes() - before
    });
    println!(
        "memory over {what}: {:+.0} KiB half way, {:+.0} KiB at the end",
        after[0], after[1]
    );
}
