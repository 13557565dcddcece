//! One limb of a ragdoll, resolved against a rig, and the range of its joint.
//!
//! The *plan* lists all of a ragdoll's limbs. A *frame* is an orientation: a set of axes.

use super::{capsule::Capsule, limb::JointKind};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::Role,
    simd::{self, Affine, Rotation, Vector},
};

/// A limb with indices for its names, and with its shape and joint worked out. Positions and frames
/// are in the model's space, in its bind pose.
#[derive(Clone)]
pub struct PlannedLimb {
    /// The index in the rig of the bone that it moves.
    pub bone: usize,
    /// The index in the plan of the limb that it is joined to. Only the first limb has none.
    pub parent: Option<usize>,
    /// The part of the body that it is. Only the limbs of a whole humanoid have roles.
    pub role: Option<Role>,
    /// The position of its joint, which is that of its bone.
    pub joint_position: Vec3,
    /// The bone's inverse bind matrix, from the model's space to the bone's.
    pub inverse_bind: Mat4,
    /// The shape that it collides as.
    pub capsule: Capsule,
    /// Its fraction of the whole body's mass.
    pub mass_fraction: f32,
    /// How it is joined to its parent.
    pub joint: JointKind,
    /// The limb's axes. Y runs along the limb, and a bend about X takes it toward Z.
    pub bind_axes: Quat,
    /// The same axes with the joint in the middle of its range. This frame moves with the parent.
    pub mid_range_axes: Quat,
    /// How far it turns each way from the middle, in radians: the bend about X, the twist about Y
    /// and the lean about Z.
    pub half_range_radians: Vec3,
    /// A mask with a bit for each other limb that it does not collide with, by index.
    pub no_collision_mask: u32,
}

impl PlannedLimb {
    /// Carries a frame of the bind pose along with this limb, to where `pose` has the limb. `pose`
    /// has each bone's world transform.
    pub fn bind_axes_to_world(&self, pose: &[Mat4], frame: Quat) -> Quat {
        let bind_to_world = pose[self.bone] * self.inverse_bind;
        let y = bind_to_world.transform_vector(&(frame * Vec3::y()));
        let z = bind_to_world.transform_vector(&(frame * Vec3::z()));
        math::frame(y, z)
    }

    /// The same as [`Self::bind_axes_to_world`], with SIMD types.
    pub fn bind_axes_to_world_simd(&self, pose: &[Affine], frame: Quat) -> Rotation {
        let bind_to_world = pose[self.bone].matrix3 * simd::affine(&self.inverse_bind).matrix3;
        let frame = simd::rotation(frame);
        simd::frame(
            bind_to_world * (frame * Vector::Y),
            bind_to_world * (frame * Vector::Z),
        )
    }

    /// Clamps a `rotation` of the limb to as much as its joint allows. A limb that is past a limit
    /// already may stay there, but go no further.
    ///
    /// `current` is the limb's frame, and `middle` is its frame in the middle of the joint's range.
    /// All three are in one space.
    pub fn clamp_rotation(
        &self,
        middle: Rotation,
        current: Rotation,
        rotation: Rotation,
    ) -> Rotation {
        match self.joint {
            JointKind::Hinge => self.clamp_to_hinge(middle, current, rotation),
            JointKind::Ball => self.clamp_to_ball(middle, current, rotation),
        }
    }

    /// Keeps only the part of `rotation` that is about the hinge's axis, and clamps its angle.
    fn clamp_to_hinge(&self, middle: Rotation, current: Rotation, rotation: Rotation) -> Rotation {
        let hinge_axis = middle * Vector::X;
        let limb_direction = (middle.conjugate() * current) * Vector::Y;
        let current_angle = limb_direction.z.atan2(limb_direction.y);
        let max_change = (self.half_range_radians.x - current_angle).max(0.0);
        let min_change = (-self.half_range_radians.x - current_angle).min(0.0);

        let wanted_change = rotation.to_scaled_axis().dot(hinge_axis.into());
        Rotation::from_axis_angle(
            hinge_axis.into(),
            wanted_change.min(max_change).max(min_change),
        )
    }

    /// Clamps the bend, twist and lean separately. It measures them as the physics engine does: by
    /// the vector part of the joint's quaternion, which is the sine of half of each angle.
    fn clamp_to_ball(&self, middle: Rotation, current: Rotation, rotation: Rotation) -> Rotation {
        let half_sines = |joint: Rotation| joint.xyz() * joint.w.signum();
        let before = half_sines(middle.conjugate() * current);
        let after = half_sines(middle.conjugate() * rotation * current);
        let limit =
            simd::vector(self.half_range_radians.map(|angle| (angle / 2.0).sin())).to_vec3();

        let clamped = after.min(limit.max(before)).max((-limit).min(before));
        if clamped == after {
            return rotation;
        }
        let w = (1.0 - clamped.length_squared()).max(0.0).sqrt();
        let clamped_joint = Rotation::from_vec4(clamped.extend(w)).normalize();
        middle * clamped_joint * current.conjugate()
    }

    /// The limb's frame with its joint at these fractions of its bend, twist and lean. Each runs
    /// from -1 at one limit, through 0 in the middle, to 1 at the other.
    pub fn axes_at_range_fractions(&self, fractions: Vec3) -> Quat {
        self.mid_range_axes * Quat::new(self.half_range_radians.component_mul(&fractions))
    }
}
