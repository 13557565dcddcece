//! Fits a list of limbs to a humanoid, from a table of masses and joint ranges.
//!
//! Masses are de Leva's percentages of an adult's body, but for the feet: at their true 1.4% the
//! physics lets the body's weight press them into the floor. Ranges are narrower than a living
//! joint's, since a limp body that uses all of them looks broken.
//!
//! A bone's *role* is the part of a humanoid that it is, such as the left shin, whatever its name.

use super::limb::{JointKind, Limb};
use crate::{
    math::{self, Vec3},
    rig::{Rig, Role},
};
use std::ops::Range;

// Masses, in percent of the body's.
const HIPS_MASS: f32 = 11.2;
const BELLY_MASS: f32 = 16.3;
const CHEST_MASS: f32 = 16.0;
/// The belly and the chest together, for a spine of one bone.
const TORSO_MASS: f32 = 32.3;
const HEAD_MASS: f32 = 6.9;
const UPPER_ARM_MASS: f32 = 2.7;
/// The forearm and the hand together.
const FOREARM_MASS: f32 = 2.2;
const THIGH_MASS: f32 = 14.2;
const SHIN_MASS: f32 = 4.3;
const FOOT_MASS: f32 = 2.5;

// Joint ranges, in degrees. A positive bend is forward, except at the knee, and a lean is sideways.
// A single number for a lean or a twist is the limit in each direction.
const SPINE_BEND: Range<f32> = -12.0..28.0;
const SPINE_LEAN: f32 = 16.0;
const SPINE_TWIST: f32 = 18.0;
/// The factor on those three for a spine of one bone, whose one joint does the work of two.
const SINGLE_SPINE_RANGE_FACTOR: f32 = 1.5;
const NECK_BEND: Range<f32> = -35.0..40.0;
const NECK_LEAN: f32 = 28.0;
const NECK_TWIST: f32 = 50.0;
const ELBOW_MAX_BEND: f32 = 135.0;
const KNEE_MAX_BEND: f32 = 125.0;
const ANKLE_BEND: Range<f32> = -40.0..20.0;
const ANKLE_LEAN: f32 = 15.0;

/// The range of a shoulder or a hip. It is centred on a direction of the body, so it is the same
/// whether the model is in an A-pose or a T-pose.
struct BallRange {
    // The parts of the direction in which the limb points in the middle of the range.
    outward: f32,
    down: f32,
    ahead: f32,

    // The limits in each direction from there, in degrees.
    bend: f32,
    lean: f32,
    twist: f32,
}

const SHOULDER: BallRange = BallRange {
    outward: 0.8,
    down: 0.4,
    ahead: 0.4,
    bend: 65.0,
    lean: 70.0,
    twist: 50.0,
};

const HIP: BallRange = BallRange {
    outward: 0.2,
    down: 0.85,
    ahead: 0.5,
    bend: 52.0,
    lean: 25.0,
    twist: 30.0,
};

/// The joints and masses of a humanoid's limbs, parents first. The capsules are left to be fitted
/// to the skin. Returns `None` for a rig that is not a whole humanoid.
pub fn humanoid_limbs(rig: &Rig) -> Option<Vec<Limb>> {
    let humanoid = &rig.humanoid;
    // The stance is the body's orientation in the model: X to its left, Y up, Z ahead.
    let stance = humanoid.stance(rig).filter(|_| humanoid.is_complete())?;
    let [left, up, ahead] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| stance * axis);
    let body = Body { rig, up, ahead };

    let spine = humanoid.spine();
    let hips = humanoid.bone(Role::Hips)?;
    let belly = spine[0];
    let chest = spine[spine.len() / 2];
    let head = humanoid.bone(Role::Head)?;

    let mut limbs = vec![body.limb(hips, None, HIPS_MASS, up)];
    if belly == chest {
        limbs.push(body.spine_limb(chest, hips, TORSO_MASS, SINGLE_SPINE_RANGE_FACTOR));
    } else {
        let range_factor = 1.0;
        limbs.push(body.spine_limb(belly, hips, BELLY_MASS, range_factor));
        limbs.push(body.spine_limb(chest, belly, CHEST_MASS, range_factor));
    }
    limbs.push(Limb {
        bend: NECK_BEND,
        lean: centred_range(0.0, NECK_LEAN),
        twist: centred_range(0.0, NECK_TWIST),
        ..body.limb(head, Some(chest), HEAD_MASS, up)
    });

    for (side, outward) in [left, -left].into_iter().enumerate() {
        limbs.extend(body.arm(side, outward, chest)?);
        limbs.extend(body.leg(side, outward, hips)?);
    }
    Some(limbs)
}

/// A humanoid's rig, with the directions in which it stands and faces in the bind pose.
struct Body<'a> {
    rig: &'a Rig,
    up: Vec3,
    ahead: Vec3,
}

impl Body<'_> {
    /// The upper arm and the forearm on one side: 0 for the left, or 1 for the right.
    fn arm(&self, side: usize, outward: Vec3, chest: usize) -> Option<[Limb; 2]> {
        let [_clavicle, upper_arm, forearm, hand] =
            Role::ARMS[side].map(|role| self.rig.humanoid.bone(role));
        let upper_arm = upper_arm?;
        let forearm = forearm?;

        let upper_axis = self.bind_offset(upper_arm, forearm);
        let wrist = match hand {
            Some(hand) => Some(self.rig.bind_position(hand)),
            None => self.rig.skin_end(forearm),
        };
        let lower_axis = wrist.map_or(upper_axis, |wrist| wrist - self.rig.bind_position(forearm));

        let upper = self.limb(upper_arm, Some(chest), UPPER_ARM_MASS, upper_axis);
        let lower = self.limb(forearm, Some(upper_arm), FOREARM_MASS, lower_axis);
        Some([
            self.with_ball_joint(upper, outward, &SHOULDER),
            with_hinge(lower, upper_axis, self.ahead, ELBOW_MAX_BEND),
        ])
    }

    /// The thigh, the shin and the foot on one side: 0 for the left, or 1 for the right.
    fn leg(&self, side: usize, outward: Vec3, hips: usize) -> Option<[Limb; 3]> {
        let [thigh, shin, foot, _toes] = Role::LEGS[side].map(|role| self.rig.humanoid.bone(role));
        let thigh = thigh?;
        let shin = shin?;
        let foot = foot?;

        let thigh_axis = self.bind_offset(thigh, shin);
        let upper = self.limb(thigh, Some(hips), THIGH_MASS, thigh_axis);
        let lower = self.limb(shin, Some(thigh), SHIN_MASS, self.bind_offset(shin, foot));
        Some([
            self.with_ball_joint(upper, outward, &HIP),
            with_hinge(lower, thigh_axis, -self.ahead, KNEE_MAX_BEND),
            Limb {
                bend: ANKLE_BEND,
                lean: centred_range(0.0, ANKLE_LEAN),
                ..self.limb(foot, Some(shin), FOOT_MASS, -self.up)
            },
        ])
    }

    fn spine_limb(&self, bone: usize, parent: usize, mass: f32, range_factor: f32) -> Limb {
        Limb {
            bend: SPINE_BEND.start * range_factor..SPINE_BEND.end * range_factor,
            lean: centred_range(0.0, SPINE_LEAN * range_factor),
            twist: centred_range(0.0, SPINE_TWIST * range_factor),
            ..self.limb(bone, Some(parent), mass, self.up)
        }
    }

    /// A limb that points along `axis` and bends forward, with the default ranges.
    fn limb(&self, bone: usize, parent_bone: Option<usize>, mass: f32, axis: Vec3) -> Limb {
        Limb {
            parent: parent_bone
                .map(|parent| self.name_of(parent))
                .unwrap_or_default(),
            mass,
            axis: math::direction(axis).unwrap_or(self.up),
            bend_toward: self.ahead,
            ..Limb::on(&self.name_of(bone))
        }
    }

    /// Gives a limb the range of a shoulder or a hip, as angles from its bind pose.
    fn with_ball_joint(&self, limb: Limb, outward: Vec3, range: &BallRange) -> Limb {
        /// The furthest that the middle of a range is from the bind pose, in degrees. It keeps the
        /// limits within 180.
        const MAX_OFFSET: f32 = 100.0;

        let middle_direction =
            outward * range.outward - self.up * range.down + self.ahead * range.ahead;
        // In this frame Y runs along the limb, a bend is about X, and a lean is about Z.
        let frame = math::frame(limb.axis, limb.bend_toward);
        let radians_to_middle =
            frame.inverse() * math::arc(limb.axis, middle_direction).scaled_axis();
        let degrees_to_middle =
            radians_to_middle.map(|angle| angle.to_degrees().clamp(-MAX_OFFSET, MAX_OFFSET));
        Limb {
            bend: centred_range(degrees_to_middle.x, range.bend),
            lean: centred_range(degrees_to_middle.z, range.lean),
            twist: centred_range(0.0, range.twist),
            ..limb
        }
    }

    /// A name by which the bone can be found. Two bones can share a name but not a role, so a bone
    /// that its name does not lead to goes by its role.
    fn name_of(&self, bone: usize) -> String {
        let humanoid = &self.rig.humanoid;
        let name = &self.rig.bones[bone].name;
        if let Some(role) = humanoid.role(bone)
            && self.rig.find(name) != Ok(bone)
            && humanoid.bone(role) == Some(bone)
        {
            return role.to_string();
        }
        name.clone()
    }

    /// The offset from one bone to another, in the bind pose.
    fn bind_offset(&self, from: usize, to: usize) -> Vec3 {
        self.rig.bind_position(to) - self.rig.bind_position(from)
    }
}

/// Makes a limb an elbow or a knee that bends by up to `max_bend` degrees. The range starts where
/// the limb is in line with `parent_axis`, however bent it was modelled.
fn with_hinge(limb: Limb, parent_axis: Vec3, usual_bend_direction: Vec3, max_bend: f32) -> Limb {
    /// Limits give a little under load, so the stop comes this many degrees short of straight.
    const SHORT_OF_STRAIGHT: f32 = 4.0;
    /// The sine of the smallest modelled bend that shows the hinge's plane: about 20 degrees.
    const MIN_MODELLED_BEND_SINE: f32 = 0.35;
    /// A modelled bend is taken to be backward, and is ignored, unless its cosine with the usual
    /// direction is above this.
    const MIN_AGREEMENT_COSINE: f32 = -0.2;

    let parent_axis = math::direction(parent_axis).unwrap_or(limb.axis);
    let modelled_bend_direction = (limb.axis * limb.axis.dot(&parent_axis) - parent_axis)
        .try_normalize(MIN_MODELLED_BEND_SINE)
        .filter(|direction| direction.dot(&usual_bend_direction) > MIN_AGREEMENT_COSINE);
    let bend_toward = modelled_bend_direction.unwrap_or(usual_bend_direction);

    // The angle from the bind pose at which the limb is straight, in degrees.
    let local_parent_axis = math::frame(limb.axis, bend_toward).inverse() * parent_axis;
    let straight = local_parent_axis
        .z
        .atan2(local_parent_axis.y)
        .to_degrees()
        .min(180.0 - max_bend);
    Limb {
        joint: JointKind::Hinge,
        bend_toward,
        bend: (straight + SHORT_OF_STRAIGHT)..straight + max_bend,
        ..limb
    }
}

fn centred_range(middle: f32, half_width: f32) -> Range<f32> {
    middle - half_width..middle + half_width
}
