//! Chooses a body's clip for each motion, and prepares it. All characters with the same clips share the result.

use super::{
    figure::Figure,
    flat::Flat,
    frame::Frame,
    gait::{self, Gait},
    motion::{self, Motion},
    repertoire::{Repertoire, Set},
};
use crate::{
    cache::Cache,
    math::{self, Vec3},
};
use std::{ops::Range, sync::Arc};
use strum::IntoEnumIterator;

pub(crate) struct Moves {
    pub figure: Arc<Figure>,
    /// In the order of [`Motion`].
    moves: Vec<Move>,
    /// Why a clip that the settings name is not used.
    pub refusals: Vec<String>,
    /// It keeps the key of the cache from being used again.
    _sets: Vec<Set>,
}

pub(super) struct Move {
    name: String,
    pub clip: Arc<Flat>,
    /// The part of the clip that is played.
    pub span: Range<f32>,
    pub loops: bool,
    pub gait: Option<Gait>,
}

type Key = (Vec<(usize, Option<String>)>, Vec<String>);

pub(super) static MOVES: Cache<Key, Moves> = Cache::new();

impl Moves {
    /// `wanted` has a name for each motion. An empty one leaves the choice to us.
    pub fn of(repertoire: &Repertoire, wanted: Vec<String>) -> Result<Arc<Self>, String> {
        MOVES.get((repertoire.id(), wanted.clone()), || {
            let why = repertoire
                .host
                .rig
                .humanoid
                .why_not()
                .unwrap_or_else(|| "its legs have no length".into());
            let figure = repertoire.figure.clone().ok_or(why)?;
            let (library, mut refusals) = (repertoire.library(), Vec::new());
            let mut choose = |(motion, name): (Motion, &String)| {
                let named = Some(name.trim())
                    .filter(|name| !name.is_empty())
                    .map(|name| {
                        let unfit = |why| {
                            format!("\"{name}\" will not do, since {why}. Choose another clip.")
                        };
                        prepare(&figure, motion, name, repertoire.find(name)?, false).map_err(unfit)
                    });
                let named = named.and_then(|own| {
                    own.map_err(|why| refusals.push(format!("its {motion} is wrong: {why}")))
                        .ok()
                });
                named
                    .or_else(|| by_usual_name(&figure, motion, &repertoire.sets, false))
                    .or_else(|| by_usual_name(&figure, motion, library.as_slice(), true))
                    .ok_or_else(|| format!("no clip for {motion} suits its legs"))
            };
            let moves = Motion::iter()
                .zip(&wanted)
                .map(&mut choose)
                .collect::<Result<_, _>>()?;
            Ok(Self {
                figure,
                moves,
                refusals,
                _sets: repertoire.sets.clone(),
            })
        })
    }

    pub(super) fn get(&self, motion: Motion) -> &Move {
        &self.moves[motion as usize]
    }

    pub fn name(&self, motion: Motion) -> &str {
        &self.get(motion).name
    }
}

/// Unless the clips are ours, a name is not enough: some packs call a death `Fall`.
fn by_usual_name(figure: &Figure, motion: Motion, sets: &[Set], is_ours: bool) -> Option<Move> {
    let mut ranked = Vec::new();
    for set in sets {
        let shared = motion::shared_words(set.named().map(|own| own.0));
        ranked.extend(
            set.named()
                .filter_map(|(name, clip)| Some((motion.rank(name, &shared)?, name, clip))),
        );
    }
    ranked.sort_by_key(|found| found.0);
    ranked.into_iter().find_map(|(_, name, clip)| {
        let clip = clip.flat(Some(figure));
        let may_lie = matches!(motion, Motion::GetUpBack | Motion::GetUpFront);
        (is_ours || may_lie || is_upright(figure, &clip))
            .then(|| prepare(figure, motion, name, clip, is_ours).ok())?
    })
}

/// A measure of the clip's pose at even times, with each time.
fn course(figure: &Figure, clip: &Flat, measure: impl Fn(&Frame) -> f32) -> Vec<(f32, f32)> {
    const SAMPLES: usize = 40;
    let mut frame = figure.at_rest();
    let sample = |number| {
        let time = clip.length() * number as f32 / SAMPLES as f32;
        clip.pose(time, &mut frame.locals);
        (time, measure(&frame))
    };
    (0..=SAMPLES).map(sample).collect()
}

/// The time of the least value, up to `until`.
fn least(course: &[(f32, f32)], until: f32) -> f32 {
    course
        .iter()
        .filter(|sample| sample.0 <= until)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0.0, |sample| sample.0)
}

fn is_upright(figure: &Figure, clip: &Flat) -> bool {
    let rise = |frame: &Frame| {
        math::direction(frame.position(figure.head) - figure.hips(frame)).map_or(0.0, |up| up.y)
    };
    course(figure, clip, rise)
        .iter()
        .all(|sample| sample.1 > 0.3)
}

fn prepare(
    figure: &Figure,
    motion: Motion,
    name: &str,
    clip: Arc<Flat>,
    is_ours: bool,
) -> Result<Move, &'static str> {
    let mut own = Move {
        name: name.into(),
        span: 0.0..clip.length(),
        loops: clip.loops(),
        gait: None,
        clip,
    };
    let soles = course(figure, &own.clip, |frame| figure.soles(frame));
    let hips = course(figure, &own.clip, |frame| figure.hips(frame).y);
    let place = [Motion::WALKS, Motion::RUNS]
        .iter()
        .find_map(|gaits| gaits.iter().position(|&own| own == motion));
    match motion {
        _ if let Some(place) = place => {
            own.gait = Some(Gait::measure(
                figure,
                &own.clip,
                Motion::WAYS[place],
                is_ours,
            )?)
        }
        Motion::Idle => {
            let mut heights: Vec<_> = soles.iter().map(|sample| sample.1).collect();
            gait::settle(
                figure,
                Arc::make_mut(&mut own.clip),
                math::percentile(&mut heights, 0.5).unwrap_or(0.0),
            );
        }
        // From the push-off to the top.
        Motion::Jump => {
            let depths: Vec<_> = soles
                .iter()
                .map(|&(time, height)| (time, -height))
                .collect();
            let leaves = soles.iter().any(|sample| sample.1 > 0.1 * figure.leg);
            let top = if leaves {
                least(&depths, f32::MAX)
            } else {
                own.span.end
            };
            own.span = least(&hips, top)..top;
        }
        // From the touchdown.
        Motion::Land => {
            let lowest = least(&hips, f32::MAX);
            let aloft = soles
                .iter()
                .rfind(|sample| sample.0 < lowest && sample.1 > 0.03 * figure.leg);
            own.span.start = aloft.map_or(0.0, |sample| sample.0);
        }
        _ => {}
    }
    if matches!(motion, Motion::Jump | Motion::Fall | Motion::Land) {
        // It is the game that lifts the character and carries it along.
        Arc::make_mut(&mut own.clip).rewrite(&figure.at_rest(), |frame| {
            let (hips, most) = (figure.hips(frame), 0.15 * figure.leg);
            let wanted = Vec3::new(
                hips.x.clamp(-most, most),
                hips.y.min(figure.standing_hips()),
                hips.z.clamp(-most, most),
            );
            figure.shift(frame, wanted - hips);
        });
    }
    Ok(own)
}
