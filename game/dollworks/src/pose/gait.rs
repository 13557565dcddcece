//! Measures a loop of steps: how fast it goes, and when each foot is down.

use super::{figure::Figure, flat::Flat};
use crate::math::{self, Vec3};
use std::sync::Arc;

/// The share of a swing in which the foot rises, and in which it comes down.
const RISE: f32 = 0.25;
/// A foot moves back at least this share of its longest way, in what counts as a step.
const LEAST_STROKE: f32 = 0.4;

pub(super) struct Gait {
    /// On the spot, and on the floor.
    pub clip: Arc<Flat>,
    /// The way that one cycle of two steps covers, in the model's units.
    pub stride: f32,
    way: Vec3,
    /// The mean place of each ankle.
    middles: [Vec3; 2],
    /// The seconds of one cycle. A clip may hold several.
    pub period: f32,
    /// A time at which the left foot is half-way through its stance.
    start: f32,
    /// Evenly over the clip, for each foot.
    treads: Vec<[Tread; 2]>,
}

/// One foot at one moment. Unlike the turns of its joints, these can be summed over gaits.
#[derive(Clone, Copy, Default)]
pub(super) struct Tread {
    /// 0 while it is down, and 1 in mid-swing.
    pub air: f32,
    pub ankle: Vec3,
}

/// One foot from one sample to the next.
struct Step {
    height: f32,
    ankle: Vec3,
    /// How far back its ankle moves.
    stroke: f32,
    /// How its lowest point moves.
    slide: Vec3,
}

impl Gait {
    /// `way` is where the clip should be going, in upright space. `is_sure` is for a clip that is known to.
    pub fn measure(
        figure: &Figure,
        clip: &Flat,
        way: Vec3,
        is_sure: bool,
    ) -> Result<Self, &'static str> {
        let mut clip = clip.clone();
        clip.keep_in_place();
        let count = ((clip.length() * 60.0) as usize).clamp(48, 600);
        let (mut frame, mut feet) = (figure.at_rest(), [const { Vec::new() }; 2]);
        for sample in 0..=count {
            clip.pose(
                clip.length() * sample as f32 / count as f32,
                &mut frame.locals,
            );
            for (foot, leg) in feet.iter_mut().zip(&figure.legs) {
                foot.push((
                    frame.position(leg.foot),
                    leg.sole.places(&frame).collect::<Vec<_>>(),
                ));
            }
        }
        let steps = feet.map(|foot| {
            let step = |pair: &[(Vec3, Vec<Vec3>)]| {
                let points = pair[0].1.iter().zip(&pair[1].1);
                let (from, to) =
                    points.min_by(|a, b| (a.0.y + a.1.y).total_cmp(&(b.0.y + b.1.y)))?;
                Some(Step {
                    height: (from.y + to.y) / 2.0,
                    ankle: (pair[0].0 + pair[1].0) / 2.0,
                    stroke: (pair[0].0 - pair[1].0).dot(&way),
                    slide: to - from,
                })
            };
            foot.windows(2).filter_map(step).collect::<Vec<_>>()
        });
        let stances = steps
            .each_ref()
            .map(|steps| stances(figure, steps, is_sure));
        let down = || {
            (0..2).flat_map(|side| {
                stances[side]
                    .iter()
                    .flatten()
                    .map(move |&sample| (side, sample))
            })
        };
        let mean = |measure: &dyn Fn(&Step) -> f32| {
            down()
                .map(|(side, sample)| measure(&steps[side][sample]))
                .sum::<f32>()
                / down().count().max(1) as f32
        };
        // On a large foot that rolls, the lowest point says little.
        let back = mean(&|step| -step.slide.dot(&way)).max(0.7 * mean(&|step| step.stroke));
        let cycles = stances[0].len().min(stances[1].len());
        let stride = back * count as f32 / cycles.max(1) as f32;
        let goes_astray =
            stride < 0.2 * figure.leg || mean(&|step| step.slide.cross(&way).y).abs() > 0.4 * back;
        if cycles == 0 || goes_astray && !is_sure {
            return Err("its feet take no steps that way");
        }

        let mut heights: Vec<_> = down()
            .map(|(side, sample)| steps[side][sample].height)
            .collect();
        let floor = math::percentile(&mut heights, 0.5).unwrap_or(0.0);
        settle(figure, &mut clip, floor);
        let ankles = [0, 1].map(|side| steadied(&steps[side], &stances[side], way * back));
        let tread = |side: usize, sample: usize| {
            let own = || stances[side].iter().flatten();
            let gap = own()
                .map(|&other| sample.abs_diff(other).min(count - sample.abs_diff(other)))
                .min();
            let swing = (count - own().count()) as f32 / stances[side].len() as f32;
            let air = (gap.unwrap_or(0) as f32 / (RISE * swing).max(1.0)).min(1.0);
            Tread {
                air,
                ankle: ankles[side][sample] - Vec3::y() * floor,
            }
        };
        let first = &stances[0][0];
        Ok(Self {
            stride,
            way,
            middles: ankles
                .each_ref()
                .map(|own| own.iter().sum::<Vec3>() / count as f32),
            period: clip.length() / cycles as f32,
            start: (first[0] as f32 + first.len() as f32 / 2.0) * clip.length() / count as f32,
            treads: (0..count)
                .map(|sample| [tread(0, sample), tread(1, sample)])
                .collect(),
            clip: Arc::new(clip),
        })
    }

    /// In the model's units per second.
    pub fn speed(&self) -> f32 {
        self.stride / self.period
    }

    /// The share of its stride to take at a speed. A clip that only slowed down would seem to float.
    pub fn shortening(&self, speed: f32) -> f32 {
        (speed / self.speed()).powf(0.7).clamp(0.5, 1.0)
    }

    /// The clip's time after some cycles, and where the feet are then.
    pub fn at(&self, cycles: f64, shortening: f32) -> (f32, [Tread; 2]) {
        let time = (f64::from(self.start) + cycles * f64::from(self.period))
            .rem_euclid(self.clip.length().into()) as f32;
        // A sample stands for the middle of its span.
        let place =
            time / self.clip.length() * self.treads.len() as f32 + self.treads.len() as f32 - 0.5;
        let [last, next] =
            [0, 1].map(|ahead| self.treads[(place as usize + ahead) % self.treads.len()]);
        let tread = |side: usize| {
            let ankle = last[side].ankle.lerp(&next[side].ankle, place.fract());
            Tread {
                air: last[side].air + (next[side].air - last[side].air) * place.fract(),
                ankle: ankle
                    - self.way * (ankle - self.middles[side]).dot(&self.way) * (1.0 - shortening),
            }
        };
        (time, [0, 1].map(tread))
    }
}

/// The ankle's path, moved so that in each stance the sole goes straight back by `advance` in each sample.
fn steadied(steps: &[Step], stances: &[Vec<usize>], advance: Vec3) -> Vec<Vec3> {
    let mut shifts = vec![None; steps.len()];
    for stance in stances {
        let slips = stance.iter().scan(Vec3::zeros(), |sum, &sample| {
            let slip = (steps[sample].slide + advance).component_mul(&Vec3::new(1.0, 0.0, 1.0));
            *sum += slip;
            Some(*sum - slip / 2.0)
        });
        let mean = slips.clone().sum::<Vec3>() / stance.len() as f32;
        stance
            .iter()
            .zip(slips)
            .for_each(|(&sample, slip)| shifts[sample] = Some(mean - slip));
    }
    // A swing leads from the shift of one stance to that of the next.
    let nearest = |sample: usize, step: usize| {
        (0..steps.len())
            .find_map(|gap| Some((gap as f32, shifts[(sample + gap * step) % steps.len()]?)))
            .unwrap_or_default()
    };
    let ankle = |(sample, own): (usize, &Step)| {
        let ((behind, from), (ahead, to)) = (nearest(sample, steps.len() - 1), nearest(sample, 1));
        own.ankle + from.lerp(&to, behind / (behind + ahead).max(1.0))
    };
    steps.iter().enumerate().map(ankle).collect()
}

/// The samples of each time that the foot is down: those of a long move backwards in which it is low.
fn stances(figure: &Figure, steps: &[Step], is_sure: bool) -> Vec<Vec<usize>> {
    let mut heights: Vec<_> = steps.iter().map(|step| step.height).collect();
    let [floor, top] =
        [0.15, 1.0].map(|share| math::percentile(&mut heights, share).unwrap_or(0.0));
    let low = floor + (0.25 * (top - floor)).clamp(0.005 * figure.height, 0.02 * figure.height);

    let start = steps
        .iter()
        .position(|step| step.stroke <= 0.0)
        .unwrap_or(0);
    let order: Vec<_> = (0..steps.len())
        .map(|sample| (start + sample) % steps.len())
        .collect();
    let strokes = order.split(|&sample| steps[sample].stroke <= 0.0);
    let length = |stroke: &[usize]| {
        stroke
            .iter()
            .map(|&sample| steps[sample].stroke)
            .sum::<f32>()
    };
    let longest = strokes.clone().map(length).fold(0.0, f32::max);
    let stance = |stroke: &[usize]| {
        let lowest = stroke
            .iter()
            .map(|&sample| steps[sample].height)
            .fold(f32::MAX, f32::min);
        let is_low = |&sample: &usize| {
            steps[sample].height
                < low
                    + if is_sure {
                        (lowest - floor).max(0.0)
                    } else {
                        0.0
                    }
        };
        Some(stroke[stroke.iter().position(is_low)?..=stroke.iter().rposition(is_low)?].to_vec())
    };
    strokes
        .filter(|stroke| length(stroke) > LEAST_STROKE * longest)
        .filter_map(stance)
        .collect()
}

/// Lowers a whole clip by `height`.
pub(super) fn settle(figure: &Figure, clip: &mut Flat, height: f32) {
    let rest = figure.at_rest();
    figure
        .carriers()
        .for_each(|bone| clip.key_position(bone, &rest.locals[bone]));
    clip.rewrite(&rest, |frame| figure.shift(frame, Vec3::y() * -height));
}
