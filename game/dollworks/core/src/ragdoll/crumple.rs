//! Bends the knees and the back of a body that is laid down with no physics. Without that it would
//! topple like a plank.

use super::{
    capsule::Capsule,
    legs,
    limb::JointKind,
    limbs::Limbs,
    tuning::collapse::{BACK_BEND, KNEE_BEND},
};
use crate::{
    math::{Mat4, Quat, Vec3},
    rig::Role,
};

/// A body's pose, and how each of its joints bends from there as it crumples.
pub struct Crumple {
    /// Their start pose is that of the body before it crumples.
    limbs: Limbs,
    /// The rotation of each limb about its joint in a full crumple, as an axis in the world times
    /// an angle.
    bends: Vec<Vec3>,
}

impl Crumple {
    /// Plans the crumple of a body from the pose that its limbs have now.
    pub fn of(limbs: &Limbs) -> Self {
        let limbs = limbs.transformed(&Mat4::identity());
        let plan = &limbs.plan;
        // A limb's Y runs along it, and a turn about its X bends it.
        let axes = |limb: usize| limbs.bind_axes_to_world(limb, plan.limbs[limb].bind_axes);

        let mut bends = vec![Vec3::zeros(); plan.limbs.len()];
        for leg in legs::find(plan) {
            if let [thigh, shin, ..] = leg.limbs[..]
                && plan.limbs[shin].joint == JointKind::Hinge
            {
                let present_bend = (axes(thigh) * Vec3::y()).angle(&(axes(shin) * Vec3::y()));
                bends[shin] = axes(shin) * Vec3::x() * (KNEE_BEND - present_bend).max(0.0);
                // The thigh takes half of that the other way, so that the foot stays under the hip.
                bends[thigh] = bends[shin] * -0.5;
            }
        }
        for (limb, planned) in plan.limbs.iter().enumerate() {
            if matches!(planned.role, Some(Role::Spine | Role::Chest | Role::Head)) {
                bends[limb] = axes(limb) * Vec3::x() * BACK_BEND;
            }
        }
        Self { limbs, bends }
    }

    /// Returns the world transform of each bone that a limb drives, for a body that is moved by the
    /// rigid transform `placement` and crumpled by `amount`, from 0 to 1. It sinks as it crumples,
    /// so that its lowest point is as low as it would be otherwise.
    pub fn bone_targets(&mut self, placement: &Mat4, amount: f32) -> Vec<Option<Mat4>> {
        let straight = self.placed_targets(placement, 0.0);
        let mut crumpled = self.placed_targets(placement, amount);
        let lift = self.limbs.gravity.up * (self.bottom(&straight) - self.bottom(&crumpled));
        for target in crumpled.iter_mut().flatten() {
            target.append_translation_mut(&lift);
        }
        crumpled
    }

    fn placed_targets(&mut self, placement: &Mat4, amount: f32) -> Vec<Option<Mat4>> {
        let Limbs { plan, states, .. } = &mut self.limbs;
        // A plan lists each parent before its children.
        for (limb, planned) in plan.limbs.iter().enumerate() {
            if let Some(parent) = planned.parent {
                states[limb].rotation_since_start =
                    states[parent].rotation_since_start * Quat::new(self.bends[limb] * amount);
            }
        }
        let targets = self.limbs.bone_targets().into_iter();
        targets.map(|target| Some(placement * target?)).collect()
    }

    /// The height of the lowest point of any limb, with the bones at these targets.
    fn bottom(&self, targets: &[Option<Mat4>]) -> f32 {
        let pose: Vec<Mat4> = targets
            .iter()
            .map(|target| target.unwrap_or_else(Mat4::identity))
            .collect();
        let bottom_of = |limb: Capsule| limb.bottom_along(self.limbs.gravity.up);
        self.limbs
            .plan
            .world_capsules(&pose)
            .map(bottom_of)
            .fold(f32::MAX, f32::min)
    }
}
