//! Aiming: an overlay for the upper body, a lean of the chest, and a last turn of the arm that puts the
//! barrel exactly on the aim.
//!
//! "Upright space" has the model's units, with the floor at 0, Y up, Z ahead and X to the left.

use super::{
    baked_clip::MIN_SECONDS,
    inertia::Decay,
    layers::{ArmUse, Layer, Part},
    metrics::HumanoidMetrics,
    motion::Motion,
    motion_clips::MotionClips,
    pose::Pose,
    two_handed::Wielded,
};
use crate::{
    math::{self, Quat, Vec3},
    rig::Role,
};
use nalgebra::Vector2;

/// The fade of the overlay, in and out.
const FADE_SECONDS: f32 = 0.22;
/// An aim that turns no faster is followed with no lag, in radians per second. A faster turn is a cut.
const MAX_TRACKING_SPEED: f32 = 4.0;
/// How many times as fast the aim gets over a cut as the bones do.
const CATCH_UP_FACTOR: f32 = 2.0;
/// How far the aim goes to either side, and up or down, in radians.
const MAX_AIM: f32 = std::f32::consts::FRAC_PI_2;
/// How far the chest turns, in radians. The arm does the rest.
const MAX_LEAN: f32 = 1.1;
/// The part of the last turn that the shoulder makes. The wrist makes the rest.
const SHOULDER_SHARE: f32 = 0.7;

/// What one character's aim keeps from tick to tick.
#[derive(Default)]
pub(super) struct AimState {
    weight: f32,
    /// The seconds since the overlay began to fade in.
    seconds: f64,
    /// The yaw to the left and the pitch upward, in radians.
    angles: Vector2<f32>,
    /// How far what is shown is still behind those since a cut, as its X and Y.
    lag: Decay,
    /// The motion of the overlay in the last tick, if that showed.
    motion: Option<Motion>,
}

/// A character's aim in one tick.
#[derive(Clone, Copy)]
pub struct Aim {
    /// The yaw to the left and the pitch upward, in radians.
    angles: Vector2<f32>,
    /// How far the overlay has faded in, from 0 to 1.
    pub(super) weight: f32,
    /// The direction of the barrel in the right hand's space, if that is known.
    barrel: Option<Vec3>,
}

/// What [`AimState::advance`] gives while the aim shows.
pub(super) struct AimOutput {
    pub aim: Aim,
    pub overlay: Layer,
    /// Whether the overlay has another clip than in the last tick.
    pub is_cut: bool,
}

impl AimState {
    /// Fades the aim in or out, and turns it toward `direction`, which is in upright space.
    pub fn advance(
        &mut self,
        clips: &MotionClips,
        direction: Option<Vec3>,
        wielded: Option<&Wielded>,
        dt: f32,
    ) -> Option<AimOutput> {
        self.lag.advance(CATCH_UP_FACTOR * dt);
        if let Some(direction) = direction {
            let wanted = math::yaw_and_pitch(direction).map(|angle| angle.clamp(-MAX_AIM, MAX_AIM));
            let turn = wanted - self.angles;
            if self.weight > 0.0 && turn.norm() > MAX_TRACKING_SPEED * dt {
                self.lag.offset -= turn.push(0.0);
            }
            self.angles = wanted;
        }
        self.weight = math::fade(self.weight, direction.is_some(), dt, FADE_SECONDS);
        if self.weight == 0.0 {
            *self = Self::default();
            return None;
        }
        self.seconds += f64::from(dt);

        let gun = wielded.filter(|wielded| wielded.item.hand == Role::RightHand);
        let is_two_handed =
            gun.is_some_and(|gun| gun.both_hands_weight > 0.0 && gun.item.is_long_gun());
        let motion = if is_two_handed {
            Motion::AimTwoHanded
        } else {
            Motion::Aim
        };
        let clip = clips.get(motion);
        let end = clip.played_range_seconds.end;
        let weight = math::smoothstep(self.weight);
        let overlay = Layer {
            clip: clip.clip.clone(),
            // A clip that does not loop is held in its last pose.
            time: if clip.loops {
                (self.seconds % f64::from(end.max(MIN_SECONDS))) as f32
            } else {
                end
            },
            weight,
            // From the spine up, facing as in the clip however the walk swings the hips.
            part: Part::Steady(*clips.metrics.rig.humanoid.spine().first()?),
            arms: ArmUse::Gripping,
        };
        Some(AimOutput {
            aim: Aim {
                angles: self.angles + self.lag.offset.xy(),
                weight,
                barrel: gun.map(|gun| gun.item.barrel()).or(clip.barrel),
            },
            overlay,
            is_cut: self
                .motion
                .replace(motion)
                .is_some_and(|last| last != motion),
        })
    }
}

impl Aim {
    /// Takes the lean off as far as a clip on the whole body, such as a roll, hides the overlay.
    pub fn give_way(&mut self, coverage: f32) {
        self.weight *= 1.0 - coverage;
    }

    /// Turns the chest toward the aim. The pose is in upright space.
    pub(super) fn lean(&self, pose: &mut Pose) {
        if let Some(&chest) = pose.rig().humanoid.spine().last() {
            let lean = self.angles.map(|angle| angle.clamp(-MAX_LEAN, MAX_LEAN)) * self.weight;
            pose.turn(chest, math::from_yaw_and_pitch(lean));
        }
    }

    /// Turns the right arm by `weight` of what the barrel is still off the aim.
    pub(super) fn point_barrel(&self, metrics: &HumanoidMetrics, pose: &mut Pose, weight: f32) {
        if let Some(barrel) = self.barrel
            && let Some(arm) = metrics.arm(Role::RightHand)
        {
            let wanted = math::from_yaw_and_pitch(self.angles) * Vec3::z();
            let error =
                math::arc(pose.world(arm.end).transform_vector(&barrel), wanted).scaled_axis();
            pose.turn(arm.upper, Quat::new(error * weight * SHOULDER_SHARE));
            pose.turn(arm.end, Quat::new(error * weight * (1.0 - SHOULDER_SHARE)));
        }
    }
}
