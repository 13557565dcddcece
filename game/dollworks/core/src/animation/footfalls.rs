//! Finds the footsteps of a clip: the moments at which a foot that was lifted comes down, and takes weight.
//!
//! Lengths are in leg lengths. The numbers were tuned against `tests/fixtures/labels`.

use super::{
    metrics::HumanoidMetrics,
    motion_track::{MotionTrack, samples_in},
};
use crate::math::Vec3;

/// A sole touches the floor under this height.
const CONTACT_HEIGHT: f32 = 0.012;
/// After a high swing it does so under this fraction of that swing's height, since a runner's heel may
/// hover a little.
const CONTACT_FRACTION: f32 = 0.08;
/// A sole must have been this high, for its landing to be a step.
const MIN_LIFT: f32 = 0.033;
/// It must also have reached this fraction of the greatest height that it has in the clip. Less is only a
/// foot that rolls from heel to toe.
const MIN_LIFT_FRACTION: f32 = 0.3;
/// Heights count up to this, in both of those fractions.
const FULL_LIFT: f32 = 0.3;
/// A lunge is a step even if the foot rises only this high.
const MIN_LUNGE_LIFT: f32 = 0.015;
/// A foot lunges if it moves this far within [`LUNGE_SAMPLES`] of its landing.
const MIN_LUNGE_LENGTH: f32 = 0.5;
const LUNGE_SAMPLES: isize = samples_in(0.12);
/// A foot that rises less than this only shuffles, unless it gets [`MIN_STRIDE`] further.
const MIN_STAMP_LIFT: f32 = 0.1;
const MIN_STRIDE: f32 = 0.2;
/// A sole that comes down by less than this in its last [`IMPACT_SAMPLES`] only settles.
const MIN_DROP: f32 = 0.008;
/// A foot that rises again this soon may only have brushed the floor.
const BRUSH_SAMPLES: isize = samples_in(0.25);
/// The way that such a foot swings is judged over this long, before and after.
const SWING_SAMPLES: isize = samples_in(0.5);
/// A foot takes the weight of a body in the air only if it comes down or pushes back by this much within
/// [`IMPACT_SAMPLES`]. Otherwise it dangles, as in a fall that is played on the spot.
const MIN_IMPACT_MOTION: f32 = 0.12;
const IMPACT_SAMPLES: isize = samples_in(0.1);
/// The least Y of the unit direction from the hips to the head, in a body that takes steps.
const MIN_UPRIGHTNESS: f32 = 0.5;

/// A foot that comes down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footfall {
    /// 0 for the left foot, and 1 for the right.
    pub side: usize,
    /// Where its ankle is then, in upright space.
    pub upright_ankle: Vec3,
}

/// Each footstep of a clip, with its time in seconds.
pub(super) fn find(metrics: &HumanoidMetrics, track: &MotionTrack) -> Vec<(f32, Footfall)> {
    let mut footfalls = Vec::new();
    for side in [0, 1] {
        let foot = Foot {
            track,
            side,
            leg_length: metrics.leg_length,
        };
        for index in foot.landings() {
            let sample = track.at(index);
            let upright_ankle = sample.upright_origin + sample.ankles[side] * metrics.leg_length;
            footfalls.push((
                track.time(index),
                Footfall {
                    side,
                    upright_ankle,
                },
            ));
        }
    }
    footfalls
}

/// One foot in a clip. Its methods take the index of a sample.
struct Foot<'a> {
    track: &'a MotionTrack,
    side: usize,
    /// In the model's units.
    leg_length: f32,
}

impl Foot<'_> {
    /// The samples in which it lands.
    fn landings(&self) -> Vec<isize> {
        let count = self.track.count();
        let top = (0..count)
            .map(|index| self.height(index))
            .fold(0.0, f32::max);
        let min_lift = MIN_LIFT.max(MIN_LIFT_FRACTION * top.min(FULL_LIFT));
        // A foot may be in the air as a loop starts, so the lap before that is followed too.
        let first = if self.track.loops { -count } else { 0 };

        let mut landings = Vec::new();
        let mut lift_off = first;
        let mut lift = 0.0_f32;
        for index in first..count {
            lift = lift.max(self.height(index));
            if self.height(index) >= CONTACT_HEIGHT.max(CONTACT_FRACTION * lift.min(FULL_LIFT)) {
                continue;
            }

            let is_lunge = min_lift == MIN_LIFT && lift > MIN_LUNGE_LIFT && self.lunges(index);
            if lift > min_lift || is_lunge {
                if self.brushes_floor(index, min_lift) {
                    continue;
                }
                let is_step = lift > MIN_STAMP_LIFT
                    || self.strides(lift_off, index)
                    || self.lands_with_other(index);
                let only_settles = !is_lunge && self.drop_before(index) < MIN_DROP;
                if index >= 0 && is_step && !only_settles && self.takes_weight(index) {
                    landings.push(index);
                }
            }
            lift_off = index;
            lift = 0.0;
        }
        landings
    }

    fn height(&self, index: isize) -> f32 {
        self.track.at(index).sole_heights[self.side]
    }

    /// How far it moves over the floor between two samples, relative to the hips.
    fn stride(&self, from: isize, to: isize) -> Vec3 {
        let motion = self.track.at(to).ankles[self.side] - self.track.at(from).ankles[self.side];
        Vec3::new(motion.x, 0.0, motion.z)
    }

    fn lunges(&self, landing: isize) -> bool {
        self.stride(landing - LUNGE_SAMPLES, landing + LUNGE_SAMPLES)
            .norm()
            > MIN_LUNGE_LENGTH
    }

    /// Whether it is in the middle of its swing. A foot that bears weight goes against the way that it
    /// goes in the air.
    fn brushes_floor(&self, contact: isize, min_lift: f32) -> bool {
        let mut soon = contact + 1..contact + BRUSH_SAMPLES;
        let Some(risen) = soon.find(|&index| self.height(index) > min_lift) else {
            return false;
        };
        let way_in_air: Vec3 = (contact - SWING_SAMPLES..contact + SWING_SAMPLES)
            .map(|index| self.stride(index, index + 1) * self.height(index))
            .sum();
        self.stride(contact, risen).dot(&way_in_air) > 0.0
    }

    /// Whether it gets anywhere between two samples, over the floor or relative to the hips.
    fn strides(&self, lift_off: isize, landing: isize) -> bool {
        // A foot already moves as it leaves the floor, and still does as it lands.
        let margin = samples_in(0.05);
        let (from, to) = (lift_off - margin, landing + margin);
        let hips_travel = self.track.at(to).upright_origin - self.track.at(from).upright_origin;
        let stride = self.stride(from, to);
        stride
            .norm()
            .max((stride + hips_travel / self.leg_length).norm())
            > MIN_STRIDE
    }

    fn drop_before(&self, landing: isize) -> f32 {
        self.height(landing - IMPACT_SAMPLES) - self.height(landing)
    }

    fn is_other_down(&self, index: isize) -> bool {
        self.track.at(index).sole_heights[1 - self.side] <= MIN_LIFT
    }

    /// Whether both feet come down together, as after a hop.
    fn lands_with_other(&self, landing: isize) -> bool {
        !self.is_other_down(landing - IMPACT_SAMPLES)
            && self.is_other_down(landing + IMPACT_SAMPLES)
    }

    fn takes_weight(&self, landing: isize) -> bool {
        let after = landing + IMPACT_SAMPLES;
        let drop = self.drop_before(landing);
        let has_impact = drop.max(self.stride(landing, after).norm()) > MIN_IMPACT_MOTION;
        // In a stroll that hardly lifts its feet, the other one may be off the floor again by then.
        let takes_over =
            self.is_other_down(landing - IMPACT_SAMPLES) && self.height(after) < CONTACT_HEIGHT;
        self.track.at(landing).uprightness > MIN_UPRIGHTNESS
            && (self.is_other_down(after) || takes_over || has_impact)
    }
}
