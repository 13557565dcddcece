//! Materials, tested on rendered pixels. A test that cannot run here is reported as ignored.

mod batches;
mod colours;
mod crowds;
mod files;
mod materials;
mod members;
mod outfits;
mod toon;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    process::ExitCode,
};
use tests::{prelude::*, studio};

/// A test that draws. All of them share one world, and with it one window.
#[derive(Clone, Copy)]
pub struct Test {
    name: &'static str,
    run: fn(&mut World),
}

/// Lists a module's tests, as `TESTS` or under another name.
#[macro_export]
macro_rules! list {
    ($list:ident: $($test:ident),* $(,)?) => {
        pub const $list: &[$crate::Test] = &[$($crate::Test { name: stringify!($test), run: $test }),*];
    };
    ($($test:ident),* $(,)?) => {
        $crate::list![TESTS: $($test),*];
    };
}

fn main() -> ExitCode {
    let filters: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let is_chosen =
        |test: &Test| filters.is_empty() || filters.iter().any(|filter| test.name.contains(filter));

    let mut tests = [
        batches::TESTS,
        colours::TESTS,
        toon::TESTS,
        crowds::TESTS,
        files::TESTS,
        materials::TESTS,
        members::TESTS,
        outfits::TESTS,
    ]
    .concat();
    tests.retain(is_chosen);
    // These need rigged models from third parties. `build.rs` sets `has_rigs` if it finds them.
    let needing_rigs = [crowds::TESTS_ON_PUBLIC_RIGS, batches::TESTS_ON_PUBLIC_RIGS]
        .concat()
        .into_iter();
    for test in needing_rigs.filter(is_chosen) {
        if cfg!(has_rigs) {
            tests.push(test);
        } else {
            println!("test {} ... ignored, set DOLLWORKS_RIGS", test.name);
        }
    }

    let mut has_failed = false;
    let has_display = studio::with_display(|event_loop| {
        let mut world = World::default();
        studio::open_window(&mut world, event_loop);
        for test in &tests {
            studio::clear_scene(&mut world);
            let passed = catch_unwind(AssertUnwindSafe(|| (test.run)(&mut world))).is_ok();
            let outcome = if passed { "ok" } else { "FAILED" };
            println!("test {} ... {outcome}", test.name);
            has_failed |= !passed;
        }
    });
    if !has_display {
        for test in &tests {
            println!("test {} ... ignored, there is no display", test.name);
        }
    }
    if has_failed {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}
