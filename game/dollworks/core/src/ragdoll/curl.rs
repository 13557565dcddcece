//! The curl that a falling body's muscles pull it into: folded at the hips and knees, and bent to
//! one side.
//!
//! The numbers are in two units. A *slope* is a sideways or forward part of the direction in which
//! a limb points, beside a main part of length 1. A *range fraction* is a position in a joint's
//! range, from -1 at one limit through 0 in the middle to 1 at the other.
//!
//! A limb's *frame* is its orientation, with Y along the limb. `limb.bind_axes` is that of the bind
//! pose. A joint *bends* about the frame's X, *twists* about its Y, and *leans* about its Z.

use super::{limb::JointKind, planned_limb::PlannedLimb};
use crate::{
    math::{self, Quat, Vec3},
    rig::Role,
};

/// A number that varies in a straight line with some input.
struct Varying {
    /// Its value for an input of 0.
    base: f32,
    /// What an input of 1 adds.
    gain: f32,
}

impl Varying {
    const fn new(base: f32, gain: f32) -> Self {
        Self { base, gain }
    }

    fn with(&self, input: f32) -> f32 {
        self.base + self.gain * input
    }
}

/// The slopes of the spine, from upright.
struct SpineCurl {
    /// The stoop, which varies with [`Curl::tightness`].
    forward: Varying,
    /// The lean toward the curl's side, which varies at random.
    sideways: Varying,
}

const SPINE: SpineCurl = SpineCurl {
    forward: Varying::new(0.25, 0.2),
    sideways: Varying::new(0.2, 0.1),
};

/// The range fractions of the head.
struct HeadCurl {
    /// The nod, which varies at random.
    bend: Varying,
    /// The largest random twist.
    max_twist: f32,
    /// The largest random lean.
    max_lean: f32,
}

const HEAD: HeadCurl = HeadCurl {
    bend: Varying::new(0.4, 0.3),
    max_twist: 0.7,
    max_lean: 0.4,
};

/// The shape of a leg. Its *fold* says how far it is drawn up: 0 for hardly at all, 1 for tucked.
struct LegCurl {
    /// The fold, which varies with [`Curl::tightness`].
    fold: Varying,
    /// The fold that the leg on the curl's side loses and the other gains. The other leg ends up
    /// on top.
    fold_asymmetry: f32,
    /// The largest random change of the fold.
    fold_noise: f32,
    /// How far forward the thigh swings at a fold of 1, in radians.
    hip_radians: f32,
    /// The slope of the thigh away from the other one.
    thigh_spread: f32,
    /// The slope of the thigh toward the curl's side, at a fold of 1.
    thigh_sideways: f32,
    /// The range fraction of the knee, which varies with the fold.
    knee_bend: Varying,
}

const LEG: LegCurl = LegCurl {
    fold: Varying::new(0.45, 0.42),
    fold_asymmetry: 0.2,
    fold_noise: 0.15,
    hip_radians: 1.4,
    thigh_spread: 0.12,
    thigh_sideways: 0.5,
    knee_bend: Varying::new(-0.6, 1.7),
};

/// The shape of an arm that reaches for nothing. Each number varies at random.
struct ArmCurl {
    /// The slope of the upper arm away from the body, from hanging straight down.
    outward: Varying,
    /// The forward slope of the upper arm.
    forward: Varying,
    /// The range fraction of the elbow.
    elbow_bend: Varying,
}

const ARM: ArmCurl = ArmCurl {
    outward: Varying::new(0.5, 0.3),
    forward: Varying::new(0.4, 0.3),
    elbow_bend: Varying::new(-0.15, 0.45),
};

/// The largest random range fractions of any other limb, such as a foot or a part of an animal.
struct OtherCurl {
    /// The bend of a hinge.
    max_hinge_bend: f32,
    /// The bend, twist and lean of a ball joint.
    max_ball_fractions: [f32; 3],
}

const OTHER: OtherCurl = OtherCurl {
    max_hinge_bend: 0.5,
    max_ball_fractions: [0.8, 0.2, 0.4],
};

/// The choices that all the limbs of one fall share.
pub struct Curl {
    /// How the body stands in the bind pose: X to its left, Y up, Z ahead.
    pub bind_stance_rotation: Quat,
    /// The side that it bends toward: 1 for its left, -1 for its right.
    pub bend_side_sign: f32,
    /// How tightly it curls, from -1 for hardly at all to 1.
    pub tightness: f32,
}

impl Curl {
    /// The frame that a limb should take, as if its parent were in the bind pose. Each coordinate
    /// of `noise` is random, from -1 to 1.
    pub fn goal_axes(&self, limb: &PlannedLimb, noise: Vec3) -> Quat {
        let [left, up, ahead] =
            [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| self.bind_stance_rotation * axis);
        let limb_side = side_of(limb);
        let point_along =
            |direction: Vec3| math::arc(limb.bind_axes * Vec3::y(), direction) * limb.bind_axes;
        // The three range fractions of a joint are its bend, its twist and its lean.
        let bend_to = |fraction: f32| limb.axes_at_range_fractions(Vec3::x() * fraction);

        match limb.role {
            Some(Role::Spine) => {
                let forward = ahead * SPINE.forward.with(self.tightness);
                let sideways = left * self.bend_side_sign * SPINE.sideways.with(noise.x);
                point_along(up + forward + sideways)
            }
            Some(Role::Head) => limb.axes_at_range_fractions(Vec3::new(
                HEAD.bend.with(noise.x),
                HEAD.max_twist * noise.y,
                HEAD.max_lean * noise.z,
            )),
            Some(Role::LeftThigh | Role::RightThigh) => {
                let fold = self.leg_fold(limb_side, noise.x);
                let (sin, cos) = (fold * LEG.hip_radians).sin_cos();
                let leftward =
                    LEG.thigh_spread * limb_side + LEG.thigh_sideways * fold * self.bend_side_sign;
                point_along(ahead * sin - up * cos + left * leftward)
            }
            Some(Role::LeftShin | Role::RightShin) => {
                let fold = self.leg_fold(limb_side, noise.x);
                bend_to(LEG.knee_bend.with(fold))
            }
            Some(Role::LeftUpperArm | Role::RightUpperArm) => {
                let outward = left * limb_side * ARM.outward.with(noise.x);
                let forward = ahead * ARM.forward.with(noise.y);
                point_along(outward - up + forward)
            }
            Some(Role::LeftForearm | Role::RightForearm) => bend_to(ARM.elbow_bend.with(noise.x)),
            _ if limb.joint == JointKind::Hinge => bend_to(OTHER.max_hinge_bend * noise.x),
            _ => limb.axes_at_range_fractions(
                noise.component_mul(&Vec3::from(OTHER.max_ball_fractions)),
            ),
        }
    }

    /// How far the leg on `limb_side` is drawn up: see [`LegCurl`].
    fn leg_fold(&self, limb_side: f32, noise: f32) -> f32 {
        let asymmetry = LEG.fold_asymmetry * limb_side * self.bend_side_sign;
        (LEG.fold.with(self.tightness) - asymmetry + LEG.fold_noise * noise).max(0.0)
    }
}

/// 1 for a long bone of the left arm or leg, and -1 for any other limb.
fn side_of(limb: &PlannedLimb) -> f32 {
    match limb.role {
        Some(Role::LeftThigh | Role::LeftShin | Role::LeftUpperArm | Role::LeftForearm) => 1.0,
        _ => -1.0,
    }
}
