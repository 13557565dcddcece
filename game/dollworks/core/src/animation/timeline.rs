//! The events of a clip in the order of their times, and which of them a playhead passes.

use super::{analysis::ClipAnalysis, baked_clip::MIN_SECONDS, footfalls::Footfall};
use crate::math;

/// The name of the signal at which a blow lands, and of the range in which it can hit.
pub const STRIKE: &str = "strike";

/// A strike that is marked only by a signal can hit for this long before that, and after.
const HALF_STRIKE_SECONDS: f32 = 0.1;

/// In one tick, a playhead goes round a loop at most this often. It bounds the events of an absurd speed.
const MAX_LOOPS_PER_TICK: usize = 100;

/// An event that a designer has added to a clip.
pub struct Mark {
    /// The name that it is sent with.
    pub name: String,
    /// When it comes, in seconds from the clip's start.
    pub time: f32,
    /// How many seconds it lasts, as a range. With 0 it is a signal.
    pub length: f32,
}

impl Mark {
    fn is_range(&self) -> bool {
        self.length > 0.0
    }
}

/// One event of a clip.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// A named moment.
    Signal(String),
    /// The earlier end of a named range.
    RangeStart(String),
    /// Its later end.
    RangeEnd(String),
    /// A foot touches the floor.
    Footstep(Footfall),
}

/// A [`Cue`], and when it comes.
#[derive(Clone, Debug)]
pub struct TimedCue {
    /// In seconds from the clip's start.
    pub time: f32,
    /// What happens then.
    pub cue: Cue,
}

/// All the events of one clip, the earliest first.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    cues: Vec<TimedCue>,
}

impl Timeline {
    /// Joins a clip's own signals, what was found in it, and a designer's `marks`. With `extracts_path`,
    /// the root motion is taken out of the pose, which moves the footsteps too.
    pub fn new(analysis: &ClipAnalysis, mut marks: Vec<Mark>, extracts_path: bool) -> Self {
        let duration = analysis.clip.duration_seconds();
        marks.extend(analysis.clip.signals.iter().map(|signal| Mark {
            name: signal.name.clone(),
            time: signal.time,
            length: 0.0,
        }));
        // Whoever marks a strike knows better than our search.
        if marks.iter().all(|mark| mark.name != STRIKE) {
            for strike in &analysis.strikes {
                marks.push(Mark {
                    name: STRIKE.into(),
                    time: strike.range.start,
                    length: strike.range.end - strike.range.start,
                });
                marks.push(Mark {
                    name: STRIKE.into(),
                    time: strike.time,
                    length: 0.0,
                });
            }
        }
        if !marks
            .iter()
            .any(|mark| mark.name == STRIKE && mark.is_range())
        {
            // With no range, a marked blow would hit nobody.
            let ranges: Vec<Mark> = (marks.iter().filter(|mark| mark.name == STRIKE))
                .map(|mark| Mark {
                    name: STRIKE.into(),
                    time: mark.time - HALF_STRIKE_SECONDS,
                    length: 2.0 * HALF_STRIKE_SECONDS,
                })
                .collect();
            marks.extend(ranges);
        }
        // The sorts are stable, so one range ends before the next starts at the same time.
        marks.sort_by(|a, b| a.time.total_cmp(&b.time));

        let mut cues = Vec::new();
        let mut add = |time: f32, cue| {
            let time = time.clamp(0.0, duration);
            cues.push(TimedCue { time, cue });
        };
        for (index, mark) in marks.iter().enumerate() {
            if mark.is_range() {
                add(mark.time, Cue::RangeStart(mark.name.clone()));
                add(range_end(&marks, index), Cue::RangeEnd(mark.name.clone()));
            } else {
                add(mark.time, Cue::Signal(mark.name.clone()));
            }
        }
        for &(time, mut footfall) in &analysis.footfalls {
            if extracts_path && let Some(root_motion) = &analysis.root_motion {
                let to_place = root_motion.path.at(time).inverse().to_homogeneous();
                footfall.upright_ankle = math::point(&to_place, footfall.upright_ankle);
            }
            add(time, Cue::Footstep(footfall));
        }
        cues.sort_by(|a, b| a.time.total_cmp(&b.time));
        Self { cues }
    }

    /// Its events, the earliest first.
    pub fn cues(&self) -> &[TimedCue] {
        &self.cues
    }

    /// The time of its first signal of a strike.
    pub(super) fn first_strike(&self) -> Option<f32> {
        let is_strike =
            |timed: &&TimedCue| matches!(&timed.cue, Cue::Signal(name) if name == STRIKE);
        self.cues.iter().find(is_strike).map(|timed| timed.time)
    }

    /// The names of the ranges that a playhead is in, as it moves on from a time.
    pub(super) fn ranges_from(&self, time: f32, is_backwards: bool) -> Vec<&str> {
        let is_before =
            |timed: &&TimedCue| timed.time < time || (timed.time == time && !is_backwards);
        let mut names = Vec::new();
        for timed in self.cues.iter().take_while(is_before) {
            match &timed.cue {
                Cue::RangeStart(name) => names.push(name.as_str()),
                Cue::RangeEnd(name) => names.retain(|open| open != name),
                Cue::Signal(_) | Cue::Footstep(_) => {}
            }
        }
        names
    }

    /// The events that a stretch passes, in the order in which it does.
    pub(super) fn passed_in(&self, stretch: Stretch) -> Vec<&TimedCue> {
        let passed = self.cues.iter().filter(|timed| stretch.passes(timed.time));
        let mut cues: Vec<&TimedCue> = passed.collect();
        if stretch.is_backwards {
            cues.reverse();
        }
        cues
    }
}

/// When the range at `index` of the sorted `marks` ends. Of ranges of one name that overlap, each hands
/// over to the next as that begins, and the last lasts as long as any.
fn range_end(marks: &[Mark], index: usize) -> f32 {
    let is_namesake = |other: &&Mark| other.is_range() && other.name == marks[index].name;
    let (so_far, later) = marks.split_at(index + 1);
    let latest_end = (so_far.iter().filter(is_namesake))
        .map(|mark| mark.time + mark.length)
        .fold(0.0, f32::max);
    later
        .iter()
        .find(is_namesake)
        .map_or(latest_end, |next| latest_end.min(next.time))
}

/// A move of a playhead that does not wrap round. Its times are in seconds.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub from: f32,
    pub to: f32,
    pub is_backwards: bool,
    /// Whether it runs off the clip's end, or backwards off its start.
    pub runs_out: bool,
}

impl Stretch {
    /// Splits a move of `seconds` from the time `from`, which is backwards if they are negative. A clip
    /// that `loops` wraps round, and any other stops at its end. There is at least one stretch.
    pub fn split(
        from: f32,
        seconds: f32,
        duration: f32,
        loops: bool,
    ) -> impl Iterator<Item = Self> {
        let is_backwards = seconds < 0.0;
        let restart = if is_backwards { duration } else { 0.0 };
        let wraps = loops && duration > MIN_SECONDS;

        let mut next = Some((from, seconds));
        let stretches = std::iter::from_fn(move || {
            let (from, seconds) = next?;
            let unclamped = from + seconds;
            let to = unclamped.clamp(0.0, duration);
            let runs_out = to != unclamped;
            next = (runs_out && wraps).then_some((restart, unclamped - to));
            Some(Self {
                from,
                to,
                is_backwards,
                runs_out,
            })
        });
        stretches.take(MAX_LOOPS_PER_TICK)
    }

    /// It passes the moment that it starts on, and not the one that it stops on, so that each is passed
    /// once. If it runs out, no later stretch starts on that last moment, so it passes that too.
    fn passes(&self, time: f32) -> bool {
        let is_within = (self.from.min(self.to)..=self.from.max(self.to)).contains(&time);
        is_within && (time != self.to || self.runs_out)
    }
}
