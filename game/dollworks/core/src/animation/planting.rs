//! Keeps a foot that is planted in a clip planted on a body of other proportions.
//!
//! Copying the angles of the legs would slide the feet, and sink or lift them. So each ankle gets a
//! target, and IK bends the leg to reach it:
//!
//! 1. Near the floor, the ankle is as far from its hip, and the sole as high, as the source's, to scale.
//! 2. While the source's foot is still, the host's is pinned. The difference is made up in mid-step.
//! 3. The pelvis is pulled as far as the legs need in order to reach.
//!
//! The "host" is the character that is to play the clip, and the "source" is the rig that it was made
//! for. Positions are in the host's upright space, where Y is up. Constants that are lengths are
//! fractions of the leg's length.

use super::{
    baked_clip::{BakedClip, Channel},
    foot_shape::FootShape,
    ik::TwoBone,
    metrics::{HumanoidMetrics, Leg},
    pinning::{self, FootFrame},
    pose::Pose,
    retarget::{RetargetPlan, leg_length},
    source_feet::{SourceFeet, SourceFoot},
};
use crate::{
    math::{self, Mat4, Vec3},
    simd,
};

/// A sole that is higher than this keeps the place that the leg's angles give it.
const MAX_SOLE_HEIGHT: f32 = 0.3;
/// A sole that is no deeper in the floor than this is meant to be on it. One that is twice as deep
/// is a rider's or a swimmer's.
const MAX_SOLE_DEPTH: f32 = 0.12;
/// A leg bears the body's weight if its ankle is this far under its hip.
const STANDING_DEPTH: f32 = 0.6;

/// How far a straight knee counts as sticking out ahead, which settles the way it bends.
const KNEE_BIAS: f32 = 0.03;
/// How far a leg stays from being fully folded, where its knee would have no direction.
const FOLD_MARGIN: f32 = 0.01;

/// Plants the feet in the clips of one retargeting plan.
pub(super) struct Planter {
    host: HumanoidMetrics,
    host_feet: [FootShape; 2],
    source: SourceFeet,
    /// The height of the floor that the retargeted clips stand on.
    floor: f32,
    /// The length of the host's leg when its skin is straight.
    leg_length: f32,
    /// For each leg: from the ankle that the skin shows to the ankle's joint, in the shin's space.
    ankle_offsets: [Vec3; 2],
    /// The distance from a hip's joint to its ankle's when the leg's skin is straight.
    reach: f32,
}

impl Planter {
    /// `None` unless both rigs are humanoids that differ in their proportions, and the source has a
    /// bind pose to find its soles by.
    pub fn new(plan: &RetargetPlan) -> Option<Self> {
        if plan.is_posed || (plan.same_rig && plan.has_same_bone_lengths) {
            return None;
        }
        let host = HumanoidMetrics::measure(plan.host, || Pose::at_rest(plan.host.clone()).locals)?;
        let host_feet = FootShape::of_both(&host);
        let bind_pose: Vec<Mat4> = (0..plan.host.bones.len())
            .map(|bone| host.upright_bind_transform(bone))
            .collect();
        let [left_sole, right_sole] = host_feet
            .each_ref()
            .map(|foot| foot.lowest_height(&bind_pose));
        let leg_length = leg_length(plan.host, &plan.host_joints)?;
        let ankle_offsets = host.legs.each_ref().map(|leg| {
            let offset = plan.host.bind_position(leg.foot) - plan.host_joints[leg.foot];
            math::inverse(&plan.host.bones[leg.shin].bind).transform_vector(&offset)
        });
        let [left_leg, _] = &host.legs;
        let bind_reach = (plan.host.bind_position(left_leg.foot)
            - plan.host.bind_position(left_leg.thigh))
        .norm();
        Some(Self {
            ankle_offsets,
            reach: leg_length.max(bind_reach),
            source: SourceFeet::new(plan, &host)?,
            floor: if plan.same_rig {
                0.0
            } else {
                left_sole.min(right_sole)
            },
            leg_length,
            host,
            host_feet,
        })
    }

    /// Plants the feet of a clip, and returns each bone and channel that it has changed.
    /// `source_pose` gives the source's bones in its model space at a time in the clip.
    pub fn plant(
        &self,
        clip: &mut BakedClip,
        source_pose: impl Fn(f32) -> Vec<Mat4>,
    ) -> Vec<(usize, Channel)> {
        // A clip for the upper body alone leaves the legs to other clips.
        if !self
            .host
            .legs
            .iter()
            .all(|leg| clip.keys_rotation(leg.thigh))
        {
            return Vec::new();
        }

        let rest = self.host.at_rest();
        let mut pose = rest.clone();
        let mut lifts = Vec::new();
        let mut feet: [Vec<FootFrame>; 2] = Default::default();
        for &seconds in clip.times() {
            clip.write_pose_at(seconds, &mut pose.locals);
            let bones = pose.all_in_world();
            let sources = self.source.measure(&source_pose(seconds));
            let lift = self.pelvis_lift(&bones, &sources);
            for (side, frames) in feet.iter_mut().enumerate() {
                frames.push(self.foot_frame(&bones, side, &sources[side], lift, seconds));
            }
            lifts.push(lift);
        }
        for frames in &mut feet {
            pinning::pin(frames, self.leg_length, clip.loops());
        }

        let changed = self.changed_channels();
        for &(bone, channel) in &changed {
            clip.ensure_keyed(bone, channel, &rest.local(bone));
        }
        let mut row = 0;
        clip.rewrite(&rest, |pose| {
            self.stand(pose, lifts[row], feet.each_ref().map(|frames| &frames[row]));
            row += 1;
        });
        changed
    }

    fn changed_channels(&self) -> Vec<(usize, Channel)> {
        let moved = self
            .host
            .bones_that_carry_body()
            .map(|bone| (bone, Channel::Position));
        let leg_bones = self
            .host
            .legs
            .iter()
            .flat_map(|leg| [leg.thigh, leg.shin, leg.foot]);
        moved
            .chain(leg_bones.map(|bone| (bone, Channel::Rotation)))
            .collect()
    }

    /// How much the floor matters to one of the source's feet, from 0 to 1.
    fn grounding(&self, source: &SourceFoot) -> f32 {
        let height = source.height / self.leg_length;
        let fraction_above = height / MAX_SOLE_HEIGHT;
        let fraction_below = (-height - MAX_SOLE_DEPTH) / MAX_SOLE_DEPTH;
        let clearance = fraction_above.max(fraction_below);
        1.0 - math::smoothstep(clearance.clamp(0.0, 1.0))
    }

    /// The height of the host's ankle when its foot, as it is turned in `bones`, touches the floor.
    fn ankle_height_on_floor(&self, bones: &[Mat4], side: usize) -> f32 {
        let ankle = math::position(&bones[self.host.legs[side].foot]);
        self.floor + ankle.y - self.host_feet[side].lowest_height(bones)
    }

    /// Where the host's ankle is if it is as far from its hip as the source's, to scale.
    fn ankle_by_source(&self, bones: &[Mat4], side: usize, source: &SourceFoot) -> Vec3 {
        let leg = &self.host.legs[side];
        math::position(&bones[leg.thigh])
            + source.leg
            + bones[leg.shin].transform_vector(&self.ankle_offsets[side])
    }

    /// How far to raise the pelvis so that the standing legs are as straight as the source's. `bones`
    /// has the host's pose.
    fn pelvis_lift(&self, bones: &[Mat4], sources: &[SourceFoot; 2]) -> f32 {
        let mut weighted_sum = 0.0;
        let mut total_weight: f32 = 0.0;
        for (side, source) in sources.iter().enumerate() {
            let wanted_ankle = self.ankle_height_on_floor(bones, side) + source.height.max(0.0);
            let ankle = self.ankle_by_source(bones, side, source).y;
            let uprightness = (-source.leg.y / (STANDING_DEPTH * self.leg_length)).clamp(0.0, 1.0);
            let weight = self.grounding(source) * uprightness;
            weighted_sum += weight * (wanted_ankle - ankle);
            total_weight += weight;
        }
        // This is the mean while the legs bear the body, and fades to nothing as they stop doing so.
        weighted_sum / total_weight.max(1.0)
    }

    /// Finds a foot's target, before it is pinned. `lift` is the result of [`Self::pelvis_lift`].
    fn foot_frame(
        &self,
        bones: &[Mat4],
        side: usize,
        source: &SourceFoot,
        lift: f32,
        seconds: f32,
    ) -> FootFrame {
        let leg = &self.host.legs[side];
        let ankle = math::position(&bones[leg.foot]);
        let grounding = self.grounding(source);
        let on_floor = self.ankle_height_on_floor(bones, side);

        let by_angles = ankle + Vec3::y() * lift;
        let mut by_source = self.ankle_by_source(bones, side, source);
        by_source.y = on_floor + source.height.max(0.0);
        let mut target = by_angles.lerp(&by_source, grounding);
        if source.height >= 0.0 {
            target.y = target.y.max(on_floor);
        }

        FootFrame {
            seconds,
            target,
            grounding,
            host_pivots: self.host_feet[side]
                .pivots(bones)
                .map(|pivot| pivot - ankle),
            source_pivots: source.pivots,
        }
    }

    /// Raises the pelvis by `lift`, pulls it toward any target that is still out of reach, and bends
    /// each leg to its target.
    fn stand(&self, pose: &mut Pose, lift: f32, feet: [&FootFrame; 2]) {
        /// Each leg's pull on the pelvis changes what the other needs, so they take turns this often.
        const ROUNDS: usize = 4;

        let lift = Vec3::y() * lift;
        let hips = self
            .host
            .legs
            .each_ref()
            .map(|leg| pose.position(leg.thigh) + lift);
        let mut pull = Vec3::zeros();
        for _ in 0..ROUNDS {
            for (hip, foot) in hips.iter().zip(feet) {
                let to_target = foot.target - hip - pull;
                pull += (to_target - to_target.cap_magnitude(self.reach)) * foot.grounding;
            }
        }
        self.host.move_whole_body(pose, lift + pull);

        for (leg, foot) in self.host.legs.iter().zip(feet) {
            self.bend_leg(pose, leg, foot.target + pull * (1.0 - foot.grounding));
        }
    }

    /// Bends a leg so that its ankle is as near to `target` as it can be. The foot keeps its rotation.
    fn bend_leg(&self, pose: &mut Pose, leg: &Leg, target: Vec3) {
        let ankle_of = |pose: &Pose| math::point(&pose.world(leg.shin), leg.limb.end_in_lower);
        let foot_rotation = math::rotation(&pose.world(leg.foot));
        let thigh = pose.world(leg.thigh);
        let hip = math::position(&thigh);
        let knee = pose.position(leg.shin) - hip;
        let ankle = ankle_of(pose) - hip;

        let ahead =
            math::direction(thigh.transform_vector(&leg.limb.pole_in_upper)).unwrap_or_default();
        let knee_hint =
            math::arc(ankle, target - hip) * (knee + ahead * KNEE_BIAS * self.leg_length);
        let Some(direction) = math::direction(target - hip) else {
            return;
        };
        let Some(bend_direction) = math::direction(math::perpendicular_part(knee_hint, direction))
        else {
            return;
        };

        let (thigh_length, shin_length) = (knee.norm(), (ankle - knee).norm());
        let solution = TwoBone {
            upper_bone_length: thigh_length,
            lower_bone_length: shin_length,
            direction: simd::vector(direction),
            distance: (target - hip).norm(),
            max_reach: (thigh_length + shin_length).min(self.reach.max(ankle.norm())),
            fold_margin: FOLD_MARGIN * self.leg_length,
            bend_direction: simd::vector(bend_direction),
        }
        .solve();

        let new_knee = hip + simd::vec3(solution.middle_joint);
        let new_ankle = hip + simd::vec3(solution.end_joint);
        pose.turn(leg.thigh, math::arc(knee, new_knee - hip));
        pose.turn(
            leg.shin,
            math::arc(ankle_of(pose) - new_knee, new_ankle - new_knee),
        );
        pose.turn_to(leg.foot, foot_rotation);
        if !pose.rig().is_under(leg.foot, leg.shin) {
            pose.move_to(leg.foot, new_ankle);
        }
    }
}
