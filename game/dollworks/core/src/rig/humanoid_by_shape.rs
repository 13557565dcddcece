//! Finds the roles of a humanoid from the shape of its skeleton, for a rig whose names tell
//! nothing.
//!
//! It looks in the bind pose for two legs that go down from the hips, two arms that go out from a
//! chest above the hips, and a head that goes up. The model must stand along +Y. Its left-right
//! axis is found from its symmetry, and its front from the toes.
//!
//! A bone's `weight` is the sum of its skin weights, and it `carries` if it or a bone under it
//! moves any vertex. The rig's `bones` are all nodes of the model, and its `joints` are those that
//! belong to the skeleton. A role is what a bone is in a humanoid, such as the left thigh.

use super::{
    bones::{BoneKind, Rig},
    role::Role,
};
use crate::math::{Quat, Vec3};
use std::{
    collections::{BTreeMap, BTreeSet},
    f32::consts::FRAC_PI_2,
};

/// How far each foot must be below the highest bone, as a fraction of the body's height.
const MIN_FOOT_DEPTH: f32 = 0.9;
/// How much further a foot must reach along -Z than along +Z for the model to count as facing
/// backwards, as a fraction of the body's height.
const TOE_MARGIN: f32 = 0.03;
/// The minimum length of each of a limb's two long bones, as a fraction of the body's height.
const MIN_LIMB_BONE_LENGTH: f32 = 0.06;
/// Within this fraction of the body's height, two bones are level, or a bone is on the centre line.
const POSITION_TOLERANCE: f32 = 0.003;

/// The head's minimum skin weight, as a fraction of that of the heaviest bone above the chest. It
/// keeps a light bone on top of the head, such as one of hair, from being taken for the head.
const MIN_HEAD_WEIGHT: f32 = 0.2;
/// An arm has no hand bone if its long bones come out more than this many times as long when the
/// end of its skin is taken for the wrist.
const HANDLESS_LENGTH_RATIO: f32 = 1.5;

/// Returns the bone for each role, or `None` if the skeleton does not have a humanoid's shape. The
/// caller fills in the spine between the hips and the chest.
pub fn find(rig: &Rig) -> Option<BTreeMap<Role, usize>> {
    let is_skinned = rig.joints().any(|bone| rig.bones[bone].carries);
    let bones: Vec<_> = rig
        .joints()
        .filter(|&bone| rig.bones[bone].weight > 0.0 || !is_skinned)
        .collect();

    let bind_y = |bone: usize| rig.bind_position(bone).y;
    let top = bone_with_max(&bones, bind_y)?;
    let bottom = bone_with_max(&bones, |bone| -bind_y(bone))?;
    let unrotated = Body {
        rig,
        bones: &bones,
        top,
        height: bind_y(top) - bind_y(bottom),
        rotation: Quat::identity(),
    };

    // The symmetry can mislead, so the model's X and Z axes are tried as the left-right axis too.
    let yaws = [unrotated.symmetry_yaw(), 0.0, FRAC_PI_2];
    yaws.into_iter().find_map(|yaw| {
        let body = Body {
            rotation: Quat::new(Vec3::y() * yaw),
            ..unrotated
        };
        body.roles()
    })
}

/// Returns the bone for which `measure` is greatest. The last one wins a tie.
fn bone_with_max(bones: &[usize], measure: impl Fn(usize) -> f32) -> Option<usize> {
    bones
        .iter()
        .copied()
        .max_by(|&a, &b| measure(a).total_cmp(&measure(b)))
}

/// Two consecutive bones of a chain, which may be a limb's long bones, such as a thigh and a shin.
#[derive(Clone, Copy)]
struct BonePair {
    /// The index in the chain of the bone that is nearer to the trunk.
    start: usize,
    /// The length of the shorter of the two.
    shorter_length: f32,
}

/// Returns the pair whose shorter bone is longest, given the positions of a chain's joints.
fn longest_pair(joints: &[Vec3]) -> Option<BonePair> {
    let pairs = joints.windows(3).enumerate().map(|(start, three)| {
        let upper_length = (three[1] - three[0]).norm();
        let lower_length = (three[2] - three[1]).norm();
        BonePair {
            start,
            shorter_length: upper_length.min(lower_length),
        }
    });
    pairs.max_by(|a, b| a.shorter_length.total_cmp(&b.shorter_length))
}

/// A rig's bind pose, rotated about Y by one guess at its left-right axis.
///
/// Its methods take a side of the body as `x_sign`, which is 1 for +X and -1 for -X.
#[derive(Clone, Copy)]
struct Body<'a> {
    rig: &'a Rig,
    /// The joints that move the skin, or all joints if there is no skin.
    bones: &'a [usize],
    /// The highest of `bones`, which is taken to be the head or something on it.
    top: usize,
    /// The height of `top` above the lowest of `bones`, in the model's units.
    height: f32,
    /// The rotation from model space. If the guess is right, it puts the left-right axis along X.
    rotation: Quat,
}

impl Body<'_> {
    /// Returns a bone's bind position after the rotation.
    fn position(&self, bone: usize) -> Vec3 {
        self.rotation * self.rig.bind_position(bone)
    }

    fn positions(&self, chain: &[usize]) -> Vec<Vec3> {
        chain.iter().map(|&bone| self.position(bone)).collect()
    }

    /// Returns the angle about Y, in radians, that best puts the lines between mirrored bones
    /// along X. Two bones count as mirrored if they are level and equally deep in the hierarchy.
    fn symmetry_yaw(&self) -> f32 {
        struct Sample {
            depth: usize,
            position: Vec3,
        }

        let mut samples: Vec<_> = self
            .bones
            .iter()
            .map(|&bone| Sample {
                // `above` lists a bone's ancestors, the parent first.
                depth: self.rig.above(bone).count(),
                position: self.position(bone),
            })
            .collect();
        // This order puts mirrored bones next to each other.
        samples.sort_by(|a, b| {
            let by_height = a.position.y.total_cmp(&b.position.y);
            a.depth.cmp(&b.depth).then(by_height)
        });
        let mirror_lines = samples
            .windows(2)
            .filter(|pair| pair[0].depth == pair[1].depth)
            .map(|pair| pair[1].position - pair[0].position)
            .filter(|line| line.y.abs() < POSITION_TOLERANCE * self.height);

        // A line may point either way, and opposite directions would cancel in a plain mean. So
        // this sums the sine and cosine of twice each line's angle, weighted by its squared length.
        let mut sin_sum = 0.0_f32;
        let mut cos_sum = 0.0_f32;
        for line in mirror_lines {
            sin_sum += 2.0 * line.x * line.z;
            cos_sum += line.x * line.x;
            cos_sum -= line.z * line.z;
        }
        f32::atan2(sin_sum, cos_sum) / 2.0
    }

    /// Returns the bones on one side of the centre line, which runs through the highest bone.
    fn bones_on_side(&self, x_sign: f32) -> Vec<usize> {
        let centre_x = self.position(self.top).x;
        let is_on_side = |&bone: &usize| {
            (self.position(bone).x - centre_x) * x_sign > POSITION_TOLERANCE * self.height
        };
        self.bones.iter().copied().filter(is_on_side).collect()
    }

    /// Whether a bone is on the path from the root to the highest bone, without the latter.
    fn is_on_trunk(&self, bone: usize) -> bool {
        self.rig.is_under(self.top, bone)
    }

    /// Returns the chain of joints from the first one that is off the trunk, out to `tip`.
    fn branch(&self, tip: usize) -> Vec<usize> {
        let rig = self.rig;
        let mut chain: Vec<_> = rig
            .bone_and_ancestors(tip)
            .take_while(|&bone| !self.is_on_trunk(bone))
            .filter(|&bone| rig.bones[bone].kind == BoneKind::Joint)
            .collect();
        chain.reverse();
        chain
    }

    /// Returns the length of the branch that ends at `tip`, measured along its bones.
    fn branch_length(&self, tip: usize) -> f32 {
        self.positions(&self.branch(tip))
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).norm())
            .sum()
    }

    /// Returns the bone that a branch is attached to.
    fn branch_parent(&self, branch: &[usize]) -> Option<usize> {
        self.rig.bones[*branch.first()?].parent
    }

    /// Whether a leg's foot points along -Z.
    fn faces_backwards(&self, leg: &[usize]) -> bool {
        let [.., ankle, toes] = *leg else {
            return false;
        };

        // The skin counts as well as the last bone, since a foot may have no toe bone.
        let skin_z = self
            .rig
            .bind_vertices()
            .into_iter()
            .filter(|(bone, _)| [ankle, toes].contains(bone))
            .map(|(_, vertex)| (self.rotation * vertex).z);

        let ankle_z = self.position(ankle).z;
        let mut min_offset = 0.0_f32;
        let mut max_offset = 0.0_f32;
        for z in skin_z.chain([self.position(toes).z]) {
            let offset = z - ankle_z;
            min_offset = offset.min(min_offset);
            max_offset = offset.max(max_offset);
        }
        min_offset + max_offset < -TOE_MARGIN * self.height
    }

    /// Returns the branch to the lowest bone on one side, if that bone is low enough for a foot.
    fn leg(&self, x_sign: f32) -> Option<Vec<usize>> {
        let lowest = bone_with_max(&self.bones_on_side(x_sign), |bone| -self.position(bone).y)?;
        let max_foot_y = self.position(self.top).y - MIN_FOOT_DEPTH * self.height;
        (self.position(lowest).y <= max_foot_y).then(|| self.branch(lowest))
    }

    /// Returns the longest branch on one side that leaves the trunk between the hips and the head.
    fn arm(&self, x_sign: f32, hips: usize) -> Option<Vec<usize>> {
        let rig = self.rig;
        let mut tips = self.bones_on_side(x_sign);
        tips.retain(|&bone| {
            let fork = rig.above(bone).find(|&ancestor| self.is_on_trunk(ancestor));
            fork.is_some_and(|fork| rig.is_under(fork, hips))
        });
        let tip = bone_with_max(&tips, |tip| self.branch_length(tip))?;
        Some(self.branch(tip))
    }

    /// Returns the index in a limb's chain of its thigh or upper arm, which is the first of its two
    /// long bones. With `may_lack_hand`, the second long bone may be the last of the chain.
    fn upper_bone_index(&self, chain: &[usize], may_lack_hand: bool) -> Option<usize> {
        let mut joints = self.positions(chain);
        let between_joints = longest_pair(&joints);

        // No joint marks the far end of the last bone, so its skin gives its length.
        if let Some(&last) = chain.last()
            && let Some(skin_end) = self.rig.skin_end(last)
        {
            joints.push(self.rotation * skin_end);
        }
        let handless = longest_pair(&joints).filter(|handless| {
            may_lack_hand
                && between_joints.is_none_or(|pair| {
                    handless.shorter_length > HANDLESS_LENGTH_RATIO * pair.shorter_length
                })
        });

        let pair = handless.or(between_joints)?;
        (pair.shorter_length >= MIN_LIMB_BONE_LENGTH * self.height).then_some(pair.start)
    }

    /// Returns the roles, or `None` if the body is no humanoid when it is rotated like this.
    fn roles(&self) -> Option<BTreeMap<Role, usize>> {
        // These arrays hold the left side, then the right. A model that faces +Z has +X on its
        // left.
        let mut x_signs = [1.0, -1.0];
        let mut legs = [self.leg(x_signs[0])?, self.leg(x_signs[1])?];
        if self.faces_backwards(&legs[0]) {
            x_signs.reverse();
            legs.reverse();
        }

        let hips = self.branch_parent(&legs[0])?;
        let arms = [self.arm(x_signs[0], hips)?, self.arm(x_signs[1], hips)?];
        let chest = self.branch_parent(&arms[0])?;
        if self.branch_parent(&legs[1])? != hips || self.branch_parent(&arms[1])? != chest {
            return None;
        }

        let mut roles = BTreeMap::from([(Role::Hips, hips), (Role::Chest, chest)]);
        for (side, (leg, arm)) in legs.iter().zip(&arms).enumerate() {
            let may_lack_hand = false;
            let thigh_index = self.upper_bone_index(leg, may_lack_hand)?;
            let from_thigh = leg[thigh_index..].iter().copied();
            roles.extend(Role::LEGS[side].into_iter().zip(from_thigh));

            let [clavicle, arm_roles @ ..] = Role::ARMS[side];
            let may_lack_hand = true;
            let upper_arm_index = self.upper_bone_index(arm, may_lack_hand)?;
            let from_upper_arm = arm[upper_arm_index..].iter().copied();
            roles.extend(arm_roles.into_iter().zip(from_upper_arm));
            if upper_arm_index > 0 {
                roles.insert(clavicle, arm[0]);
            }
        }

        let (neck, head) = self.neck_and_head(chest)?;
        roles.insert(Role::Head, head);
        if let Some(neck) = neck {
            roles.insert(Role::Neck, neck);
        }

        // A bone with two roles shows that the rotation is wrong: seen from the side, one leg's
        // heel and toes pass for two feet.
        let distinct_bones = roles.values().collect::<BTreeSet<_>>().len();
        (distinct_bones == roles.len()).then_some(roles)
    }

    /// Returns the neck, if there is one, and the head. On the chain from the chest to the highest
    /// bone, the head is the last bone that moves enough skin, and the neck is the first bone.
    fn neck_and_head(&self, chest: usize) -> Option<(Option<usize>, usize)> {
        let rig = self.rig;
        let mut chain: Vec<_> = rig
            .bone_and_ancestors(self.top)
            .take_while(|&bone| bone != chest)
            .collect();
        chain.reverse();

        let weight = |bone: usize| rig.bones[bone].weight;
        let max_weight = weight(bone_with_max(&chain, weight)?);
        let head = *chain
            .iter()
            .rfind(|&&bone| weight(bone) >= MIN_HEAD_WEIGHT * max_weight)?;
        let neck = chain.first().copied().filter(|&bone| bone != head);
        Some((neck, head))
    }
}
