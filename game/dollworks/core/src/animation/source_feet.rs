//! Reads what a clip does with the feet of its source, the rig that it was made for.
//!
//! The results are in the axes of the host's upright space, where Y is up, and scaled to the host's
//! legs. The host is the character that is to play the clip.

use super::{
    foot_shape::{FootPivots, FootShape},
    metrics::HumanoidMetrics,
    pose::Pose,
    retarget::RetargetPlan,
};
use crate::math::{self, Mat4, Vec3};

/// One of the source's feet at one moment.
pub(super) struct SourceFoot {
    /// From the hip joint to the ankle.
    pub leg: Vec3,
    /// Where its pivots are.
    pub pivots: FootPivots,
    /// The height of its lowest point over the floor.
    pub height: f32,
}

/// Measures the source's feet in its poses.
pub(super) struct SourceFeet {
    metrics: HumanoidMetrics,
    shapes: [FootShape; 2],
    /// From the source's model space to the host's axes and size.
    to_host: Mat4,
    /// The height of the source's floor, after `to_host`.
    floor: f32,
}

impl SourceFeet {
    /// `None` if the source is no humanoid.
    pub fn new(plan: &RetargetPlan, host: &HumanoidMetrics) -> Option<Self> {
        let metrics =
            HumanoidMetrics::measure(plan.source, || Pose::at_rest(plan.source.clone()).locals)?;
        let rotation = math::rotation(&host.model_to_upright) * plan.rotation;
        let mut feet = Self {
            shapes: FootShape::of_both(&metrics),
            metrics,
            to_host: rotation.to_homogeneous() * Mat4::new_scaling(plan.scale),
            floor: 0.0,
        };

        // Clips for the same rig keep their own heights, so their floor is at the origin.
        if !plan.same_rig {
            let bones = plan.source.bones.iter();
            let standing: Vec<Mat4> = bones
                .map(|bone| bone.bind.append_translation(&plan.bind_to_floor))
                .collect();
            let [left, right] = feet.measure(&standing);
            feet.floor = left.height.min(right.height);
        }
        Some(feet)
    }

    /// Measures the left foot and the right. `pose` has each bone's transform in model space.
    pub fn measure(&self, pose: &[Mat4]) -> [SourceFoot; 2] {
        let bones: Vec<Mat4> = pose.iter().map(|bone| self.to_host * bone).collect();
        [0, 1].map(|side| {
            let leg = &self.metrics.legs[side];
            SourceFoot {
                leg: math::position(&bones[leg.foot]) - math::position(&bones[leg.thigh]),
                pivots: self.shapes[side].pivots(&bones),
                height: self.shapes[side].lowest_height(&bones) - self.floor,
            }
        })
    }
}
