//! A damped spring on each limb of a living character, which a hit sets swinging.
//!
//! The springs are linear, and are solved exactly, so the motion is the same at any frame rate.
//! Their displacement has no unit. It is squashed to a length under 1 when it is read, and the
//! caller scales that to an angle or a distance. Vectors are along the model's axes, and so turn
//! with the character.
//!
//! The first limb, at index 0, is the root that the others hang from. On a humanoid it is the hips.

use super::{blast::Shot, plan::RagdollPlan};
use crate::{
    math::{self, Mat4, Vec3},
    prefetch,
};
use std::f32::consts::TAU;

/// The natural frequency of each spring, in radians per second.
const FREQUENCY: f32 = 2.0 * TAU;
/// The damping ratio. It is under 1, so a limb overshoots a little on its way back.
const DAMPING_RATIO: f32 = 0.65;
/// The peak displacement of a spring that starts at rest with a speed of `FREQUENCY`.
const PEAK_DISPLACEMENT: f32 = 0.48;
/// How long a flinch lasts after the last hit, in seconds.
const DURATION: f32 = 0.9;
/// The last seconds of a flinch, over which what is left of it is faded out.
const FADE_SECONDS: f32 = 0.3;

/// A hit that would give the whole body this speed swings a typical limb's spring by 1. In metres
/// per second.
const REFERENCE_SPEED: f32 = 0.6;
/// The fraction of the body's mass that such a typical limb carries, with all that hangs from it.
const REFERENCE_MASS_FRACTION: f32 = 0.3;
/// The lowest factor on the swing of a heavy limb, so that a hit on the trunk still shows.
const MIN_LIGHTNESS: f32 = 0.8;
/// The highest factor on the swing of a light limb.
const MAX_LIGHTNESS: f32 = 2.0;
/// No hit swings a spring further than this, or it would not die away within `DURATION`.
const MAX_SWING: f32 = 2.5;
/// The same limit for the first limb, which is lower since it takes the whole body with it.
const MAX_ROOT_SWING: f32 = 0.35;

/// The dead zone of the first limb's rotation: under a degree for a human. While both this and the
/// body's shift are within their dead zones, the legs need no IK.
const ROOT_ROTATION_DEAD_ZONE: f32 = 0.025;
/// The dead zone of the body's shift: a few millimetres for a human.
const SHIFT_DEAD_ZONE: f32 = 0.05;

/// How far a hit swings the spring of the body's shift, for a hit at `REFERENCE_SPEED`.
struct ShiftResponse {
    along_shot: f32,
    down: f32,
}

/// A leg cannot swing while its foot stays planted, so the knees give instead.
const LEG_HIT_SHIFT: ShiftResponse = ShiftResponse {
    along_shot: 0.8,
    down: 1.0,
};

/// The response to any other hit. It is scaled down for a light limb, which takes the hit alone.
const OTHER_HIT_SHIFT: ShiftResponse = ShiftResponse {
    along_shot: 0.6,
    down: 0.3,
};

#[derive(Clone, Copy, Default)]
struct Spring {
    displacement: Vec3,
    velocity: Vec3,
}

impl Spring {
    /// Adds the velocity that would take a spring at rest to a peak displacement of `swing`.
    fn kick(&mut self, swing: Vec3) {
        let speed_per_swing = FREQUENCY / PEAK_DISPLACEMENT;
        let velocity = self.velocity + swing * speed_per_swing;
        self.velocity = velocity.cap_magnitude(MAX_SWING * speed_per_swing);
    }

    fn is_at_rest(&self) -> bool {
        self.velocity == Vec3::zeros() && self.displacement == Vec3::zeros()
    }
}

/// The springs of one character.
#[derive(Clone, Default)]
pub struct Flinch {
    /// The spring of each limb's rotation about its joint. It is empty between flinches.
    rotations: Vec<Spring>,
    /// The spring that moves the first limb, and so the whole body.
    body_shift: Spring,
    seconds_left: f32,
}

impl Flinch {
    /// Kicks the springs of the limb that a shot hits and of its ancestors, and restarts the timer.
    ///
    /// `pose` has each bone's world transform, and `body_mass` is in kilograms. `is_leg` says
    /// which limbs the body stands on.
    pub fn hit(
        &mut self,
        plan: &RagdollPlan,
        pose: &[Mat4],
        shot: &Shot,
        body_mass: f32,
        is_leg: impl Fn(usize) -> bool,
    ) {
        let capsules: Vec<_> = plan.world_capsules(pose).collect();
        let Some(hit_limb) = shot.nearest_limb(&capsules) else {
            return;
        };
        let Some(direction) = math::direction(shot.impulse) else {
            return;
        };
        // Bone 0 is the model's root.
        let world_to_model = math::rotation(&pose[0]).inverse();

        let hardness = shot.impulse.norm() / body_mass / REFERENCE_SPEED;
        let mass_fraction = carried_mass_fraction(plan, hit_limb);
        let lightness = (REFERENCE_MASS_FRACTION / mass_fraction)
            .cbrt()
            .clamp(MIN_LIGHTNESS, MAX_LIGHTNESS);
        let mut swing = (hardness * lightness).min(MAX_SWING);

        self.rotations.resize(capsules.len(), Spring::default());
        for limb in plan.limb_and_ancestors(hit_limb) {
            let joint = math::position(&pose[plan.limbs[limb].bone]);
            // The lever points halfway between the hit and the limb's centre, since a hit beside
            // the joint would say little about the direction in which to turn.
            let lever = math::direction(shot.point + capsules[limb].centre() - 2.0 * joint)
                .unwrap_or_default();
            let model_torque = world_to_model * lever.cross(&direction);
            let max_swing = if limb == 0 { MAX_ROOT_SWING } else { MAX_SWING };
            self.rotations[limb].kick(model_torque * swing.min(max_swing));
            // Each parent swings half as far as its child.
            swing /= 2.0;
        }

        let response = if is_leg(hit_limb) {
            LEG_HIT_SHIFT
        } else {
            ShiftResponse {
                along_shot: OTHER_HIT_SHIFT.along_shot * mass_fraction.sqrt(),
                down: OTHER_HIT_SHIFT.down * mass_fraction.sqrt(),
            }
        };
        let world_shift = direction * response.along_shot - Vec3::y() * response.down;
        self.body_shift
            .kick(world_to_model * world_shift * hardness.min(MAX_SWING));
        self.seconds_left = DURATION;
    }

    /// Advances every spring by `dt` seconds, with the closed form of an underdamped oscillator.
    pub fn advance(&mut self, dt: f32) {
        self.seconds_left -= dt;
        if self.seconds_left <= 0.0 {
            *self = Self::default();
            return;
        }

        let decay_rate = DAMPING_RATIO * FREQUENCY;
        let damped_frequency = FREQUENCY * (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt();
        let envelope = (-decay_rate * dt).exp();
        let (sin, cos) = (damped_frequency * dt).sin_cos();
        let scaled_sin = sin / damped_frequency;

        for spring in self.rotations.iter_mut().chain([&mut self.body_shift]) {
            if spring.is_at_rest() {
                continue;
            }
            let Spring {
                displacement,
                velocity,
            } = *spring;
            // `drift` and `restoring` are the factors of the sine in the two closed forms.
            let drift = velocity + displacement * decay_rate;
            let restoring = velocity * decay_rate + displacement * FREQUENCY.powi(2);
            spring.displacement = (displacement * cos + drift * scaled_sin) * envelope;
            spring.velocity = (velocity * cos - restoring * scaled_sin) * envelope;
        }
    }

    /// Asks the processor to load the springs into its cache.
    pub fn prefetch(&self) {
        prefetch::value(&self.rotations[..]);
    }

    /// Whether no flinch is under way.
    pub fn is_over(&self) -> bool {
        self.rotations.is_empty()
    }

    /// A limb's axis of rotation, with a length from 0 to 1 for how far it is turned. Returns
    /// `None` if it is not turned.
    pub fn rotation(&self, limb: usize) -> Option<Vec3> {
        let dead_zone = if limb == 0 {
            ROOT_ROTATION_DEAD_ZONE
        } else {
            0.0
        };
        self.read(self.rotations.get(limb)?, dead_zone)
    }

    /// The direction in which the whole body is moved, with a length from 0 to 1 for how far.
    /// Returns `None` if it is not moved.
    pub fn body_shift(&self) -> Option<Vec3> {
        self.read(&self.body_shift, SHIFT_DEAD_ZONE)
    }

    /// A spring's displacement less a dead zone, faded at the end of the flinch, and squashed
    /// smoothly to a length under 1. Returns `None` within the dead zone.
    fn read(&self, spring: &Spring, dead_zone: f32) -> Option<Vec3> {
        let length_squared = spring.displacement.norm_squared();
        (length_squared > dead_zone * dead_zone).then(|| {
            let past_dead_zone = 1.0 - dead_zone / length_squared.sqrt();
            let fade = (self.seconds_left / FADE_SECONDS).min(1.0).powi(2);
            spring.displacement * (past_dead_zone * fade / (1.0 + length_squared).sqrt())
        })
    }
}

/// The fraction of the body's mass that is in a limb and in all that hang from it.
fn carried_mass_fraction(plan: &RagdollPlan, top_limb: usize) -> f32 {
    (0..plan.limbs.len())
        .filter(|&limb| {
            plan.limb_and_ancestors(limb)
                .any(|ancestor| ancestor == top_limb)
        })
        .map(|limb| plan.limbs[limb].mass_fraction)
        .sum()
}
