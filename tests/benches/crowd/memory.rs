//! Heap in use, counted at the allocator.

use crate::crowd::Crowd;
use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed},
};
use tests::prelude::*;

/// Off while anything is timed.
static COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);

struct Counter;

fn count(bytes: isize) {
    if COUNTING.load(Relaxed) {
        BYTES.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: each call goes straight to the system's allocator.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(memory, layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(memory, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counter = Counter;

fn kibibytes() -> f32 {
    BYTES.load(Relaxed) as f32 / 1024.0
}

pub fn report() {
    COUNTING.store(true, Relaxed);
    // The difference between two sizes leaves out the engine and the files.
    let each = |make: fn(usize) -> Crowd| {
        let [small, large] = [100, 600].map(|count| {
            game::forget_plans();
            let (before, _crowd) = (kibibytes(), make(count));
            kibibytes() - before
        });
        (large - small) / 500.0
    };
    let (bare, ours) = (each(Crowd::bare), each(|count| Crowd::bare(count).dressed().mortal(true)));
    println!("memory for a character: {bare:.1} KiB bare, {ours:.1} KiB dressed and mortal");

    let mut crowd = Crowd::bare(100).dressed().mortal(true);
    growth("100,000 swaps", 1000, &mut crowd, |crowd, round| {
        let slot = &Slot::DEFAULTS[round / 30 % 4];
        crowd.members.iter().for_each(|&member| crowd.world.manager(member).next(slot.clone()));
        crowd.settle();
    });
    growth("10,000 deaths", 100, &mut crowd, |crowd, _| {
        crowd.kill();
        crowd.world.run(20);
        assert!(crowd.all_are(RagdollState::Falling));
        crowd.members.iter().for_each(|&member| crowd.world.ragdoll(member).reset());
        crowd.world.run(2);
    });
    COUNTING.store(false, Relaxed);
}

/// Warms up for a quarter as many rounds first, which fills the caches and the engine's pools.
fn growth(what: &str, rounds: usize, crowd: &mut Crowd, act: impl Fn(&mut Crowd, usize)) {
    (0..rounds / 4).for_each(|round| act(crowd, round));
    let before = kibibytes();
    let after = [0, 1].map(|half| {
        (0..rounds / 2).for_each(|round| act(crowd, rounds / 4 + half * rounds / 2 + round));
        kibibytes() - before
    });
    println!("memory over {what}: {:+.0} KiB half way, {:+.0} KiB at the end", after[0], after[1]);
}
