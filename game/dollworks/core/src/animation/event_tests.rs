//! Tests that the mixer's events come exactly once, however a clip is played.

use super::{
    BakedClip, ClipAnalysis, ClipRequest, Ending, FoundClip, Lane, Mark, Mixer, MixerEvent, Travel,
};
use crate::{
    rig::Rig,
    samples::{self, mixamo},
};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom};
use std::sync::Arc;

/// A clip of one second, with a signal at its start, in its middle and at its end, and two ranges.
fn marked_clip(name: &str) -> Result<FoundClip, String> {
    let clip = BakedClip::new(Vec::new(), vec![0.0, 1.0], Vec::new());
    let marks = [
        ("start", 0.0, 0.0),
        ("middle", 0.5, 0.0),
        ("end", 1.0, 0.0),
        ("early", 0.25, 0.01),
        ("late", 0.625, 0.25),
    ]
    .map(|(name, time, length)| Mark {
        name: name.into(),
        time,
        length,
    });
    let metrics = None;
    Ok(FoundClip {
        analysis: Arc::new(ClipAnalysis::new(Arc::new(clip), name, metrics)),
        marks: marks.into(),
    })
}

fn start(mixer: &mut Mixer, rig: &Rig, clip: &str, ending: Ending, speed: f32) {
    let request = ClipRequest {
        clip: clip.into(),
        ending,
        speed,
        fade: 0.2,
        part: None,
        start_fraction: 0.0,
        travel: Travel::Followed,
        faced_point: None,
        keeps_both_hands: None,
    };
    let (is_setting, loading, is_bare) = (false, false, false);
    mixer.start(request, is_setting);
    mixer.find_clips(rig, marked_clip, loading, is_bare);
}

fn every_clip(_lane: Lane, _name: &str) -> bool {
    true
}

/// The events as words. A range begins with `+`, and ends with `-`.
fn words(mixer: &mut Mixer) -> String {
    let word = |event| match event {
        MixerEvent::Ended(_) => "ended".into(),
        MixerEvent::Interrupted(_) => "interrupted".into(),
        MixerEvent::Signal { signal, .. } => signal,
        MixerEvent::RangeBegan { range, .. } => format!("+{range}"),
        MixerEvent::RangeEnded { range, .. } => format!("-{range}"),
        MixerEvent::Footstep(_) => "footstep".into(),
        MixerEvent::Swing(_) => "swing".into(),
    };
    Vec::from_iter(mixer.take_events().into_iter().map(word)).join(" ")
}

#[test]
fn each_event_comes_once_and_in_order_at_any_tick_rate_and_speed() {
    const FORWARDS: &str = "start +early -early middle +late -late end ";
    const BACKWARDS: &str = "end +late -late middle +early -early start ";

    let rig = samples::rig(&mixamo());
    // With a power of two, ticks end exactly on the events.
    for ticks_per_second in [1_u8, 8, 30, 60, 64, 144] {
        for speed in [0.3, 1.0, 7.0, -0.3, -1.0, -7.0_f32] {
            let one_pass = if speed > 0.0 { FORWARDS } else { BACKWARDS };
            for (ending, wanted) in [
                (Ending::FadeOut, format!("{one_pass}ended")),
                (Ending::Loop, one_pass.repeat(3)),
            ] {
                let mut mixer = Mixer::default();
                start(&mut mixer, &rig, "swing", ending, speed);
                let dt = 1.0 / f32::from(ticks_per_second);
                for _ in 0..(3.3 / speed.abs() / dt).ceil() as usize {
                    mixer.advance(dt);
                }
                let heard = words(&mut mixer);
                let is_right = match ending {
                    Ending::Loop => heard.starts_with(&wanted),
                    _ => heard == wanted,
                };
                assert!(is_right, "{ticks_per_second} Hz, speed {speed}: {heard}");
            }
        }
    }
}

#[test]
fn a_jump_of_the_playhead_skips_signals_and_keeps_the_ranges_true() {
    let rig = samples::rig(&mixamo());
    let mut mixer = Mixer::default();
    start(&mut mixer, &rig, "swing", Ending::Hold, 1.0);
    for (seconds, wanted) in [
        (0.7, "+late"),
        (0.8, ""),
        (0.3, "-late"),
        (9.0, "end ended"),
    ] {
        mixer.set_time(every_clip, seconds);
        mixer.advance(0.01);
        assert_eq!(words(&mut mixer), wanted);
    }
}

#[test]
fn ranges_of_one_name_that_touch_or_overlap_each_begin_once() {
    let rig = samples::rig(&mixamo());
    // In an `f32`, 0.3 and 0.4 add up to more than 0.7.
    for (ranges, jump_to, wanted) in [
        ([(0.3, 0.4), (0.7, 0.2)], 0.0, "+hit -hit +hit -hit ended"),
        ([(0.2, 0.7), (0.4, 0.1)], 0.0, "+hit -hit +hit -hit ended"),
        ([(0.2, 0.7), (0.4, 0.1)], 0.6, "+hit -hit ended"),
        ([(0.25, 0.25), (0.5, 0.25)], 0.5, "+hit -hit ended"),
    ] {
        let mut mixer = Mixer::default();
        start(&mut mixer, &rig, "swing", Ending::Hold, 1.0);
        mixer.forget_clips();
        let with_ranges = |name: &str| {
            let marks = ranges.map(|(time, length)| Mark {
                name: "hit".into(),
                time,
                length,
            });
            Ok(FoundClip {
                marks: marks.into(),
                ..marked_clip(name)?
            })
        };
        let (loading, is_bare) = (false, false);
        mixer.find_clips(&rig, with_ranges, loading, is_bare);
        mixer.set_time(every_clip, jump_to);
        mixer.advance(2.0);
        assert_eq!(words(&mut mixer), wanted, "{ranges:?} from {jump_to}");
    }
}

#[test]
fn whatever_is_done_to_clips_each_ends_once_with_no_range_left_open() {
    let rig = samples::rig(&mixamo());
    for seed in 0..200 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut mixer = Mixer::default();
        let mut playing: Vec<String> = Vec::new();
        for index in 0..60 {
            // The fastest of these is refused.
            let speed = *[1.0, -1.0, 0.0, 9.0, f32::INFINITY]
                .choose(&mut random)
                .unwrap();
            match random.gen_range(0..12) {
                0 | 1 => {
                    let endings = [Ending::Loop, Ending::FadeOut, Ending::Hold];
                    let ending = *endings.choose(&mut random).unwrap();
                    start(&mut mixer, &rig, &index.to_string(), ending, speed);
                    playing.push(index.to_string());
                }
                2 => mixer.stop(Lane::Action, None),
                3 => mixer.set_speed(every_clip, speed),
                4 => {
                    // Some of these times are outside the clip.
                    let seconds = random.gen_range(-0.5..1.5);
                    mixer.set_time(every_clip, seconds);
                }
                5 => mixer.end_ranges(),
                _ => {
                    let dt = random.gen_range(0.0..0.4);
                    mixer.advance(dt);
                }
            }
        }
        mixer.clear(Lane::Action);

        let mut open = Vec::new();
        for event in mixer.take_events() {
            match event {
                MixerEvent::RangeBegan { clip, range } => {
                    assert!(playing.contains(&clip), "seed {seed}");
                    assert!(
                        !open.contains(&(clip.clone(), range.clone())),
                        "seed {seed}"
                    );
                    open.push((clip, range));
                }
                MixerEvent::RangeEnded { clip, range } => {
                    let ended = (clip, range);
                    open.remove(open.iter().position(|other| *other == ended).unwrap());
                }
                MixerEvent::Ended(clip) | MixerEvent::Interrupted(clip) => {
                    assert!(open.iter().all(|(other, _)| *other != clip), "seed {seed}");
                    playing.remove(playing.iter().position(|other| *other == clip).unwrap());
                }
                MixerEvent::Signal { clip, .. } => assert!(playing.contains(&clip), "seed {seed}"),
                MixerEvent::Footstep(_) | MixerEvent::Swing(_) => unreachable!(),
            }
        }
        assert_eq!(playing, [""; 0], "seed {seed}");
    }
}
