//! The worst frames, and how many characters fit in one.

use crate::{
    budget,
    crowd::{Crowd, median},
    ratios::report,
};
use std::time::Duration;
use tests::prelude::*;

const FRAME: f32 = 16.0;

/// Each is the median of five runs, divided by a tick of 300 bare walkers, which is timed after each run.
pub fn worst_frames() {
    let mut stock = Crowd::bare(300);
    let mut report_runs = |name: &str, run: &dyn Fn(u64) -> f32| {
        let times =
            (0..5).map(|number| (run(number), median((0..40).map(|_| stock.tick()).collect())));
        let (ours, stock) = times.unzip();
        report(name, [median(ours), median(stock)]);
    };
    report_runs("worst_deaths", &|_| {
        let mut crowd = Crowd::bare(100).dressed().mortal(true);
        crowd.kill();
        let worst = (0..240).map(|_| crowd.tick()).fold(0.0, f32::max);
        assert!(
            crowd
                .members
                .iter()
                .all(|&member| crowd.world.position(member, "Head").y < 1.2)
        );
        worst
    });
    report_runs("worst_looks", &|run| new_looks(false, run));
    report_runs("worst_looks_combined", &|run| new_looks(true, run));
}

/// Dolls take `burly`'s clothes, tailored. No file is loaded and nothing is cached but the look that they start in.
fn new_looks(combine: bool, run: u64) -> f32 {
    dollworks::forget_plans();
    let mut crowd = Crowd::bare(100).dressed();
    let catalog = Catalog::list(
        &crowd.world.executor.resource_manager,
        Catalog::DEFAULT_FOLDER,
    );
    for (seed, &member) in (run * 100..).zip(&crowd.members) {
        *crowd.world.manager(member).combine = combine;
        *crowd.world.manager(member).tailor = true;
        let random = &mut StdRng::seed_from_u64(seed);
        for slot in Slot::DEFAULTS {
            let items = catalog.items("burly", &slot);
            crowd
                .world
                .manager(member)
                .equip(slot, items.choose(random).unwrap().path.clone());
        }
    }
    let mut times = Vec::new();
    while !crowd.is_ready() {
        let time = crowd.tick();
        times.push(time);
        // Background work gets the rest of each frame, as in a game.
        std::thread::sleep(Duration::from_secs_f32((FRAME - time).max(0.0) / 1000.0));
    }
    assert!(
        crowd
            .members
            .iter()
            .all(|&member| crowd.world.manager(member).problems().is_empty())
    );
    println!("All looks are on after {} frames", times.len());
    times.into_iter().fold(0.0, f32::max)
}

pub fn fit_in_a_frame() {
    let alive = |count| Crowd::bare(count).dressed().mortal(false);
    let field = |count| budget::ours(Crowd::field(count), budget::ACROSS, false, budget::PACKING);
    let falling = |count| {
        let mut crowd = alive(count);
        crowd.kill();
        crowd.world.run(20);
        crowd
    };
    fit("living", 500, alive);
    fit("field", 2000, field);
    fit("falling", 80, falling);
    fit("dead", 3000, |count| alive(count).dead());
}

/// Scales a guess by what it measures, twice, and reports the last crowd that was timed.
fn fit(name: &str, guess: usize, make: impl Fn(usize) -> Crowd) {
    let time = |count| {
        let mut crowd = make(count);
        median((0..90).map(|_| crowd.tick()).collect())
    };
    let count = (0..2).fold(guess, |count, _| {
        (count as f32 * FRAME / time(count)) as usize
    });
    println!(
        "{name} characters in about {FRAME} ms: {count}, timed at {:.1} ms",
        time(count)
    );
}
