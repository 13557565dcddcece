//! The ranges of joints, apart from the physics.

use super::{
    limb::JointKind,
    plan::{PlannedLimb, RagdollPlan},
    shape::Capsule,
};
use crate::{
    math::{Mat4, Quat, Vec3},
    simd::{self, Affine, Rotation, Vector},
};

impl RagdollPlan {
    /// With ball joints and contacts that allow each of these poses. A clip goes further than a limp body should.
    pub(super) fn widened(&self, poses: impl Iterator<Item = Vec<Mat4>>) -> Self {
        /// The sine of half of the widest range.
        const MOST: f32 = 0.95;
        let mut limbs = self.limbs.clone();
        for pose in poses {
            let capsules: Vec<_> = self.world_capsules(&pose).collect();
            for (limb, own) in limbs.iter_mut().zip(&capsules) {
                // A clip also moves bones that are no limbs, such as a clavicle, so its path is not quite a ragdoll's.
                let wide = Capsule {
                    radius: 2.0 * own.radius,
                    ..*own
                };
                let near = (0..capsules.len())
                    .filter(|&other| *own != capsules[other] && wide.sinks_into(&capsules[other]));
                near.for_each(|other| limb.passes_through |= 1 << other);
            }
            for limb in limbs
                .iter_mut()
                .filter(|limb| limb.joint == JointKind::Ball)
            {
                let Some(parent) = limb.parent else { continue };
                let turned = self.limbs[parent].in_world(&pose, limb.middle).inverse()
                    * limb.in_world(&pose, limb.frame);
                limb.half_range = limb
                    .half_range
                    .sup(&turned.imag().map(|sine| 2.0 * sine.abs().min(MOST).asin()));
            }
        }
        Self {
            limbs,
            drivers: self.drivers.clone(),
            stance: self.stance,
        }
    }
}

impl PlannedLimb {
    /// A frame of the model's bind pose, where this limb has taken it in `pose`.
    pub(super) fn placed(&self, pose: &[Affine], frame: Quat) -> Rotation {
        let (to_world, frame) = (
            pose[self.bone].matrix3 * simd::affine(&self.to_bone).matrix3,
            simd::rotation(frame),
        );
        simd::frame(
            to_world * (frame * Vector::Y),
            to_world * (frame * Vector::Z),
        )
    }

    /// As much of `turn` as the joint allows. `now` is the limb's frame, and `middle` that in the middle of its
    /// range, all in one space. A limb that is past a limit may stay there.
    pub(super) fn allowed(&self, middle: Rotation, now: Rotation, turn: Rotation) -> Rotation {
        let turned = middle.conjugate() * now;
        if self.joint == JointKind::Hinge {
            let (along, axis, half) = (turned * Vector::Y, middle * Vector::X, self.half_range.x);
            let (angle, asked) = (
                along.z.atan2(along.y),
                turn.to_scaled_axis().dot(axis.into()),
            );
            return Rotation::from_axis_angle(
                axis.into(),
                asked
                    .min((half - angle).max(0.0))
                    .max((-half - angle).min(0.0)),
            );
        }
        // As the physics engine measures them: the sine of half of each angle.
        let [before, after] =
            [turned, middle.conjugate() * turn * now].map(|own| own.xyz() * own.w.signum());
        let most = simd::vector(self.half_range.map(|half| (half / 2.0).sin())).to_vec3();
        let kept = after.min(most.max(before)).max((-most).min(before));
        if kept == after {
            return turn;
        }
        middle
            * Rotation::from_vec4(kept.extend((1.0 - kept.length_squared()).max(0.0).sqrt()))
                .normalize()
            * now.conjugate()
    }

    /// The frame that is these shares of the range from its middle: of the bend, the twist and the lean.
    pub(super) fn at_shares(&self, shares: Vec3) -> Quat {
        self.middle * Quat::new(self.half_range.component_mul(&shares))
    }
}
