//! Inertialisation: hides a sudden change of pose.
//!
//! At a cut, such as a change of stance, each bone gets an offset that keeps it where it was going. A
//! critically damped spring then takes the offset away. A cut in the middle of that adds to the offset and
//! keeps its velocity, so changes may follow each other at any rate.

use super::local_pose::LocalPose;
use crate::math::{Quat, Vec3};

/// The angular frequency of the spring, in radians per second. A tenth of an offset is left after 0.32 s.
const STIFFNESS: f32 = 12.0;
/// This long after the last cut, under a ten-thousandth is left, and the offsets are dropped.
const SETTLING_SECONDS: f32 = 1.0;
/// A character that has not been posed for longer was not seen, so it has no pose to go on from.
const MAX_GAP_SECONDS: f32 = 0.25;

/// Whether two rotations are nearly opposite, as when a roll is cut short upside down. The short way between
/// them may then change sides from one tick to the next, which is a cut for a bone that blends them.
pub(super) fn may_flip(from: Quat, to: Quat) -> bool {
    /// The dot product of two quaternions that are 130 degrees apart.
    const OPPOSITE_DOT: f32 = 0.42;

    from.dot(&to).abs() < OPPOSITE_DOT
}

/// An offset that a critically damped spring brings to zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Decay {
    pub offset: Vec3,
    velocity: Vec3,
}

impl Decay {
    /// Moves on by `dt` seconds. This is the spring's exact solution, so any tick rate gives the same.
    pub fn advance(&mut self, dt: f32) {
        /// The square of an offset that is too small to show in any unit.
        const NEGLIGIBLE: f32 = 1e-14;

        if self.offset.norm_squared() + self.velocity.norm_squared() < NEGLIGIBLE {
            *self = Self::default();
            return;
        }
        let damping = (-STIFFNESS * dt).exp();
        let drift = (self.velocity + self.offset * STIFFNESS) * dt;
        self.offset = (self.offset + drift) * damping;
        self.velocity = (self.velocity - drift * STIFFNESS) * damping;
    }
}

#[derive(Clone, Copy, Default)]
struct BoneOffset {
    position: Decay,
    /// An axis in the parent's space, times an angle.
    rotation: Decay,
}

/// Where a character's clips have got to. It tells [`Inertia`] of time and of cuts, even across ticks in
/// which the character is not posed.
#[derive(Clone, Copy, Default)]
pub struct PlaybackClock {
    /// The seconds for which the clips have played.
    pub seconds: f64,
    /// How many cuts they have had.
    pub cuts: u32,
}

/// What one character remembers in order to hide cuts.
#[derive(Clone, Default)]
pub struct Inertia {
    /// The pose that the clips gave last, without the offsets. Empty before the first.
    last: Vec<LocalPose>,
    /// The one before, which gives each bone's velocity.
    before_last: Vec<LocalPose>,
    /// The seconds between those two.
    last_interval: f32,
    clock: PlaybackClock,
    /// One for each bone, or none once they have settled.
    offsets: Vec<BoneOffset>,
    seconds_to_settle: f32,
    /// Whether `last` came with a cut of the whole body.
    was_cut: bool,
}

impl Inertia {
    /// Adds the offsets to the pose that the clips give. `flipping_bones` get a cut of their own. It returns
    /// whether the whole body has one at this moment, which may be posed more than once.
    pub(super) fn apply(
        &mut self,
        locals: &mut [LocalPose],
        clock: PlaybackClock,
        flipping_bones: &[usize],
    ) -> bool {
        let dt = (clock.seconds - self.clock.seconds) as f32;
        let is_cut = clock.cuts != self.clock.cuts;
        self.clock = clock;
        if self.last.len() != locals.len() || !(0.0..=MAX_GAP_SECONDS).contains(&dt) {
            *self = Self {
                last: locals.to_vec(),
                before_last: locals.to_vec(),
                clock,
                ..Self::default()
            };
            return false;
        }

        self.advance_offsets(dt);
        if is_cut {
            for (bone, local) in locals.iter().enumerate() {
                self.absorb_cut(bone, local, dt);
            }
        } else {
            for &bone in flipping_bones {
                self.absorb_cut(bone, &locals[bone], dt);
            }
        }

        if dt > 0.0 {
            std::mem::swap(&mut self.last, &mut self.before_last);
            self.last_interval = dt;
            self.was_cut = false;
        }
        self.was_cut |= is_cut;
        self.last.copy_from_slice(locals);

        for (local, offset) in locals.iter_mut().zip(&self.offsets) {
            local.position += offset.position.offset;
            local.rotation = Quat::new(offset.rotation.offset) * local.rotation;
        }
        self.was_cut
    }

    /// Stops following the pose until the next [`Self::apply`], unless something is left of a cut. It returns
    /// whether it has stopped.
    pub(super) fn rest(&mut self) -> bool {
        if self.offsets.is_empty() {
            self.last.clear();
        }
        self.offsets.is_empty()
    }

    fn advance_offsets(&mut self, dt: f32) {
        self.seconds_to_settle -= dt;
        if self.seconds_to_settle <= 0.0 {
            self.offsets.clear();
        }
        for offset in &mut self.offsets {
            offset.position.advance(dt);
            offset.rotation.advance(dt);
        }
    }

    /// Adds to a bone's offset all that its `new` pose differs by from where it was going.
    fn absorb_cut(&mut self, bone: usize, new: &LocalPose, dt: f32) {
        let (last, before_last) = (self.last[bone], self.before_last[bone]);
        // The last step is scaled to this tick's length. It is never taken far ahead.
        let steps = (dt / self.last_interval.max(f32::EPSILON)).min(2.0);
        let shift = (last.position - before_last.position) * steps;
        let turn =
            Quat::new((last.rotation * before_last.rotation.inverse()).scaled_axis() * steps);

        self.offsets.resize(self.last.len(), BoneOffset::default());
        self.seconds_to_settle = SETTLING_SECONDS;
        let offset = &mut self.offsets[bone];
        let shown = Quat::new(offset.rotation.offset) * turn * last.rotation;
        offset.position.offset += last.position + shift - new.position;
        offset.rotation.offset = (shown * new.rotation.inverse()).scaled_axis();

        // The history moves to the new pose, so that a next cut does not take this one for a velocity.
        self.last[bone].position = new.position - shift;
        self.last[bone].rotation = turn.inverse() * new.rotation;
        if dt == 0.0 {
            self.before_last[bone] = *new;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The X of one bone in each tick of two seconds. `clip` gives its X and the count of cuts at a time.
    fn shown(rate: u16, clip: impl Fn(f32) -> (f32, u32)) -> Vec<f32> {
        let mut inertia = Inertia::default();
        let at_tick = |tick: u16| {
            let seconds = f32::from(tick) / f32::from(rate);
            let (x, cuts) = clip(seconds);
            let mut locals = [LocalPose::identity()];
            locals[0].position.x = x;
            let clock = PlaybackClock {
                seconds: seconds.into(),
                cuts,
            };
            inertia.apply(&mut locals, clock, &[]);
            locals[0].position.x
        };
        (0..2 * rate).map(at_tick).collect()
    }

    #[test]
    fn a_cut_is_spread_over_a_third_of_a_second_at_any_rate_and_then_leaves_nothing() {
        for rate in [30, 60, 144] {
            let path = shown(rate, |time| if time < 0.5 { (0.0, 0) } else { (1.0, 1) });
            let at = |seconds: f32| path[(seconds * f32::from(rate)).round() as usize];
            assert_eq!([at(0.5), at(1.6)], [0.0, 1.0]);
            assert!((at(0.5 + 1.0 / 3.0) - 0.908).abs() < 0.002);
        }
    }

    #[test]
    fn a_bone_keeps_its_velocity_through_a_cut_that_interrupts_another() {
        let path = shown(144, |time| match time {
            ..0.5 => (time, 0),
            ..0.6 => (time + 1.0, 1),
            _ => (time, 2),
        });
        // The spring's greatest acceleration is 144 per second squared, for each unit of offset.
        for steps in path.windows(3) {
            let acceleration = (steps[2] - 2.0 * steps[1] + steps[0]) * 144.0 * 144.0;
            assert!(acceleration.abs() < 170.0, "{acceleration}");
        }
    }
}
