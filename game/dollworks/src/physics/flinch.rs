//! A spring on each limb of a living character, which a hit sets swinging.
//!
//! The springs are linear, and are solved exactly, so the motion is the same at any frame rate. Only what is
//! read from them is bounded. Vectors are along the model's axes, and so turn with the character.

use super::{blast::Shot, plan::RagdollPlan};
use crate::{
    math::{self, Mat4, Vec3},
    prefetch,
};
use std::f32::consts::TAU;

/// In radians per second.
const FREQUENCY: f32 = 2.0 * TAU;
const DAMPING: f32 = 0.65;
/// A spring that starts with a speed of `FREQUENCY` swings this far.
const PEAK: f32 = 0.48;
// In seconds. What is left is faded out over the last part.
const LENGTH: f32 = 0.9;
const FADE: f32 = 0.3;
/// A hit that would give the whole body this speed swings a limb by 1, or most of the way. In metres per second.
const FULL_SPEED: f32 = 0.6;
/// No hit swings a spring further, or it would not be over in time.
const MOST_SWING: f32 = 2.5;
/// A dead zone for the first limb's turn and for its move: under a degree and a few millimetres for a human.
/// While both are within it, the legs need no work.
const UNSEEN: [f32; 2] = [0.025, 0.05];

#[derive(Clone, Copy, Default)]
struct Spring {
    place: Vec3,
    velocity: Vec3,
}

impl Spring {
    fn kick(&mut self, swing: Vec3) {
        let per_swing = FREQUENCY / PEAK;
        self.velocity = (self.velocity + swing * per_swing).cap_magnitude(MOST_SWING * per_swing);
    }
}

#[derive(Clone, Default)]
pub(super) struct Flinch {
    /// One for each limb, or none at rest.
    turns: Vec<Spring>,
    /// Of the first limb.
    shift: Spring,
    /// In seconds.
    left: f32,
}

impl Flinch {
    /// `pose` has each bone's world transform. `is_leg` says which limbs the body stands on.
    pub fn hit(
        &mut self,
        plan: &RagdollPlan,
        pose: &[Mat4],
        shot: &Shot,
        mass: f32,
        is_leg: impl Fn(usize) -> bool,
    ) {
        let capsules: Vec<_> = plan.world_capsules(pose).collect();
        let (Some(hit), Some(way)) = (shot.limb(&capsules), math::direction(shot.impulse)) else {
            return;
        };
        let to_model = math::rotation(&pose[0]).inverse();
        // A light limb gives more.
        let carried =
            (0..capsules.len()).filter(|&limb| plan.above(limb).any(|above| above == hit));
        let share: f32 = carried.map(|limb| plan.limbs[limb].mass_share).sum();
        let hardness = shot.impulse.norm() / mass / FULL_SPEED;
        let mut swing = (hardness * (0.3 / share).cbrt().clamp(0.8, 2.0)).min(MOST_SWING);

        self.turns.resize(capsules.len(), Spring::default());
        for limb in plan.above(hit) {
            let joint = math::position(&pose[plan.limbs[limb].bone]);
            // A hit beside the joint would say little about the way to turn.
            let lever = math::direction(shot.point + capsules[limb].centre() - 2.0 * joint)
                .unwrap_or_default();
            // The first limb takes the whole body with it, so it never turns as far as the others.
            let most = if limb == 0 { 0.35 } else { MOST_SWING };
            self.turns[limb].kick(to_model * lever.cross(&way) * swing.min(most));
            swing /= 2.0;
        }
        // A leg cannot swing while its foot stays, so the knees give.
        let (along, down) = if is_leg(hit) {
            (0.8, 1.0)
        } else {
            (0.6 * share.sqrt(), 0.3 * share.sqrt())
        };
        self.shift
            .kick(to_model * (way * along - Vec3::y() * down) * hardness.min(MOST_SWING));
        self.left = LENGTH;
    }

    pub fn advance(&mut self, dt: f32) {
        self.left -= dt;
        if self.left <= 0.0 {
            *self = Self::default();
            return;
        }
        let (decay, ring) = (
            DAMPING * FREQUENCY,
            FREQUENCY * (1.0 - DAMPING * DAMPING).sqrt(),
        );
        let ((sin, cos), kept) = ((ring * dt).sin_cos(), (-decay * dt).exp());
        let (sin, all) = (sin / ring, self.turns.iter_mut().chain([&mut self.shift]));
        for Spring { place, velocity } in
            all.filter(|own| own.velocity != Vec3::zeros() || own.place != Vec3::zeros())
        {
            (*place, *velocity) = (
                (*place * cos + (*velocity + *place * decay) * sin) * kept,
                (*velocity * cos - (*velocity * decay + *place * FREQUENCY.powi(2)) * sin) * kept,
            );
        }
    }

    pub fn prefetch(&self) {
        prefetch::value(&self.turns[..]);
    }

    pub fn is_over(&self) -> bool {
        self.turns.is_empty()
    }

    /// A limb's axis of turning. Its length is from 0 to 1.
    pub fn turn(&self, limb: usize) -> Option<Vec3> {
        self.bounded(
            self.turns.get(limb)?,
            if limb == 0 { UNSEEN[0] } else { 0.0 },
        )
    }

    /// The same for the move of the whole body.
    pub fn shift(&self) -> Option<Vec3> {
        self.bounded(&self.shift, UNSEEN[1])
    }

    fn bounded(&self, spring: &Spring, unseen: f32) -> Option<Vec3> {
        let (square, fade) = (spring.place.norm_squared(), || {
            (self.left / FADE).min(1.0).powi(2)
        });
        (square > unseen * unseen).then(|| {
            spring.place * ((1.0 - unseen / square.sqrt()) * fade() / (1.0 + square).sqrt())
        })
    }
}
