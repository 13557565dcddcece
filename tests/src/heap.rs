//! Counts the heap in use, at the allocator. A binary must make [`Counter`] its global allocator.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed},
};

/// Whether allocations are counted. It is switched off while anything is timed.
static COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);

/// The system's allocator, with a count of the bytes that pass through it.
pub struct Counter;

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

/// Starts or stops counting. The total so far is kept.
pub fn set_counting(is_on: bool) {
    COUNTING.store(is_on, Relaxed);
}

/// Returns what was allocated minus what was freed, while counting was on.
pub fn net_kibibytes() -> f32 {
    BYTES.load(Relaxed) as f32 / 1024.0
}
