//! Benchmarks of crowds with our scripts, against crowds that do the same with the engine alone.
//!
//! Run them with `cargo bench -p tests [NAME]...`.
//! `docs/performance.md` has the figures and the method.

mod budget;
mod calls;
mod catalog;
mod crowd;
mod frames;
mod horde;
mod limits;
mod memory;
mod ratios;
mod stock;
mod tailoring;

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let benchmarks: [(&str, fn()); 26] = [
        ("horde", || frames::run_in_window("horde")),
        ("horde_scale", || frames::run_in_window("horde_scale")),
        ("frame_plain", || frames::run_in_window("frame_plain")),
        ("frame", || frames::run_in_window("frame")),
        ("frame_software", || frames::run_in_window("frame_software")),
        ("closing_in", || frames::run_in_window("closing_in")),
        ("near", budget::near),
        ("field", budget::field),
        ("unseen", budget::unseen),
        ("corpse_packed", budget::corpse_packed),
        ("dressed", ratios::dressed),
        ("swap", ratios::swap),
        ("swap_any", ratios::swap_any),
        ("mortal", ratios::mortal),
        ("locomotion", ratios::locomotion),
        ("flinch", ratios::flinch),
        ("springs", ratios::springs),
        ("falling", ratios::falling),
        ("corpse", ratios::corpse),
        ("scale", ratios::scale),
        ("worst", limits::worst_frames),
        ("fit", limits::fit_in_a_frame),
        ("calls", calls::report),
        ("catalog", catalog::report),
        ("tailoring", tailoring::report),
        ("memory", memory::report),
    ];

    if std::env::args().any(|argument| argument == frames::IN_WINDOW) {
        return frames::run_here(&wanted[0]);
    }

    let names = benchmarks.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!(
            "There is no benchmark \"{unknown}\". Choose from {}.",
            names.join(", ")
        );
        std::process::exit(1);
    }

    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|wanted_name| wanted_name == name) {
            run();
        }
    }
}
