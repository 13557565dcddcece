//! Benchmarks of the worst frames, and of how many characters fit in one frame.
//!
//! A mortal doll is one with a Ragdoll Controller. To tailor an item is to reshape it for the body
//! that wears it. To combine is to merge a body and its clothes into one mesh. With `FREEZING`, a
//! corpse at rest keeps its pose with no physics.
//!
//! A bare crowd is dolls with no scripts that walk on the spot. In a field they walk ahead.
//! `median_tick` runs that many ticks, and all times are in milliseconds.

use crate::{
    budget,
    crowd::{Crowd, FREEZING, NEVER_FREEZING, median},
    ratios::report,
};
use std::time::Duration;
use tests::prelude::*;

const FRAME_MILLISECONDS: f32 = 16.0;

/// Times the worst tick when 100 characters die at once, and when they all change their looks.
pub fn worst_frames() {
    let mut baseline = Crowd::bare(300);
    report_runs("worst_deaths", &mut baseline, |_| worst_tick_of_deaths());
    report_runs("worst_looks", &mut baseline, |run| {
        let combine = false;
        worst_tick_of_new_looks(combine, run)
    });
    report_runs("worst_looks_combined", &mut baseline, |run| {
        let combine = true;
        worst_tick_of_new_looks(combine, run)
    });
}

/// Reports the median of five runs against a tick of `baseline`, which is timed after each run.
fn report_runs(name: &str, baseline: &mut Crowd, time_run: impl Fn(u64) -> f32) {
    let mut our_times = Vec::new();
    let mut baseline_times = Vec::new();
    for run in 0..5 {
        our_times.push(time_run(run));
        baseline_times.push(baseline.median_tick(40));
    }
    report(name, [median(our_times), median(baseline_times)]);
}

fn worst_tick_of_deaths() -> f32 {
    let mut crowd = Crowd::bare(100).dressed().mortal(FREEZING);
    crowd.kill();
    let mut worst = 0.0f32;
    for _ in 0..240 {
        worst = worst.max(crowd.tick());
    }
    for &member in &crowd.members {
        // A head under this height shows that the doll has fallen.
        assert!(crowd.world.position(member, "Head").y < 1.2);
    }
    worst
}

/// Returns the milliseconds of the worst tick while dolls put on `burly`'s clothes, tailored. At
/// the start, only the look that they already wear is loaded and cached. `run` chooses the seeds.
fn worst_tick_of_new_looks(combine: bool, run: u64) -> f32 {
    // This empties the library's cache.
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
        let spare_milliseconds = (FRAME_MILLISECONDS - time).max(0.0);
        std::thread::sleep(Duration::from_secs_f32(spare_milliseconds / 1000.0));
    }

    for &member in &crowd.members {
        assert!(crowd.world.manager(member).problems().is_empty());
    }
    println!("All looks are on after {} frames", times.len());
    times.into_iter().fold(0.0, f32::max)
}

/// Prints how many characters of each kind can be updated in one frame.
pub fn fit_in_a_frame() {
    let alive = |count| Crowd::bare(count).dressed().mortal(NEVER_FREEZING);
    let field = |count| {
        // A Crowd Budget manages the field, and the camera looks along its diagonal. The
        // library's Clip Player animates it, not Locomotion. Characters that are small on the
        // screen are packed, which takes their bones out of the scene.
        budget::crowd_under_budget(
            Crowd::field(count),
            budget::ALONG_DIAGONAL,
            budget::BY_CLIP_PLAYER,
            budget::pack_small_characters,
        )
    };
    let falling = |count| {
        let mut crowd = alive(count);
        crowd.kill();
        crowd.world.run(20);
        crowd
    };
    // Each number is a first guess at how many fit.
    fit("living", 500, alive);
    fit("field", 2000, field);
    fit("falling", 80, falling);
    fit("dead", 3000, |count| alive(count).dead());
}

/// Finds the size of crowd whose tick takes one frame, by timing a guess and scaling it, twice.
/// Prints that size with its measured time.
fn fit(name: &str, guess: usize, make: impl Fn(usize) -> Crowd) {
    let time = |count: usize| make(count).median_tick(90);
    let mut count = guess;
    for _ in 0..2 {
        count = (count as f32 * FRAME_MILLISECONDS / time(count)) as usize;
    }
    println!(
        "{name} characters in about {FRAME_MILLISECONDS} ms: {count}, timed at {:.1} ms",
        time(count)
    );
}
