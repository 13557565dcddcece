//! Finds a humanoid whose names say nothing: two legs going down from a trunk, and above them two
//! arms going out to the sides and a head going up. It assumes that the model stands along +Y. Its sides
//! are found from its symmetry, and its front from the toes.

use super::{
    bones::{BoneKind, Rig},
    role::Role,
};
use crate::math::{Quat, Vec3};
use std::{
    collections::{BTreeMap, BTreeSet},
    f32::consts::FRAC_PI_2,
};

// As shares of the body's height.
/// How far below the top of the head both feet are, at least.
const MIN_FOOT_DEPTH: f32 = 0.9;
/// How much further a foot must reach backwards than forwards, for the model to face back.
const TOE_MARGIN: f32 = 0.03;
const SHORTEST_LIMB_BONE: f32 = 0.06;
/// Nearer than this, two bones are level, or a bone is in the middle.
const NEAR: f32 = 0.003;

/// The head moves at least this share of the skin that the heaviest bone above the chest does.
const MIN_HEAD_WEIGHT: f32 = 0.2;
/// An arm has no hand bone if its halves come out this much longer without one.
const HANDLESS: f32 = 1.5;

pub(super) fn find(rig: &Rig) -> Option<BTreeMap<Role, usize>> {
    let carried = rig.joints().any(|bone| rig.bones[bone].carries);
    let bones: Vec<_> = rig
        .joints()
        .filter(|&bone| rig.bones[bone].weight > 0.0 || !carried)
        .collect();
    let y = |bone| rig.bind_position(bone).y;
    let (top, bottom) = (most(&bones, y)?, most(&bones, |bone| -y(bone))?);
    let upright = Body {
        rig,
        bones: &bones,
        top,
        height: y(top) - y(bottom),
        turn: Quat::identity(),
    };
    let turned = |yaw| Body {
        turn: Quat::new(Vec3::y() * yaw),
        ..upright
    };
    [upright.yaw(), 0.0, FRAC_PI_2]
        .into_iter()
        .find_map(|yaw| turned(yaw).roles())
}

fn most(among: &[usize], measure: impl Fn(usize) -> f32) -> Option<usize> {
    among
        .iter()
        .copied()
        .max_by(|&a, &b| measure(a).total_cmp(&measure(b)))
}

/// The longest two bones in a row: where they start among `joints`, and the length of the shorter.
fn longest_pair(joints: &[Vec3]) -> Option<(usize, f32)> {
    let shorter = |three: &[Vec3]| {
        (three[1] - three[0])
            .norm()
            .min((three[2] - three[1]).norm())
    };
    joints
        .windows(3)
        .map(shorter)
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

#[derive(Clone, Copy)]
struct Body<'a> {
    rig: &'a Rig,
    /// Those that move the skin.
    bones: &'a [usize],
    /// The highest of them.
    top: usize,
    height: f32,
    /// It should put the body's sides along X.
    turn: Quat,
}

impl Body<'_> {
    fn at(&self, bone: usize) -> Vec3 {
        self.turn * self.rig.bind_position(bone)
    }

    /// The turn that puts the lines between twin bones along X. Twins are level, and as deep in the hierarchy.
    fn yaw(&self) -> f32 {
        let mut places: Vec<_> = self
            .bones
            .iter()
            .map(|&bone| (self.rig.above(bone).count(), self.at(bone)))
            .collect();
        places.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.y.total_cmp(&b.1.y)));
        let twins = places
            .windows(2)
            .filter(|pair| pair[0].0 == pair[1].0)
            .map(|pair| pair[1].1 - pair[0].1);
        let lines = twins.filter(|line| line.y.abs() < NEAR * self.height);
        // A line has no front or back, so the angles are doubled before they are summed.
        let (sin, cos) = lines.fold((0.0, 0.0), |(sin, cos), line| {
            (
                sin + 2.0 * line.x * line.z,
                cos + line.x * line.x - line.z * line.z,
            )
        });
        f32::atan2(sin, cos) / 2.0
    }

    fn beside(&self, sign: f32) -> Vec<usize> {
        let is_out =
            |&bone: &usize| (self.at(bone).x - self.at(self.top).x) * sign > NEAR * self.height;
        self.bones.iter().copied().filter(is_out).collect()
    }

    /// The bones from just below where `tip` branches off the way to the head, down to `tip`.
    fn branch(&self, tip: usize) -> Vec<usize> {
        let rig = self.rig;
        let own = rig
            .upwards(tip)
            .take_while(|&bone| !rig.is_under(self.top, bone));
        let mut chain: Vec<_> = own
            .filter(|&bone| rig.bones[bone].kind == BoneKind::Joint)
            .collect();
        chain.reverse();
        chain
    }

    fn places(&self, chain: &[usize]) -> Vec<Vec3> {
        chain.iter().map(|&bone| self.at(bone)).collect()
    }

    fn faces_back(&self, leg: &[usize]) -> bool {
        let [.., ankle, toes] = *leg else {
            return false;
        };
        // The skin of a foot reaches forward even where no bone does.
        let skin = self
            .rig
            .bind_vertices()
            .into_iter()
            .filter(|(bone, _)| [ankle, toes].contains(bone));
        let ahead = skin
            .map(|(_, vertex)| (self.turn * vertex).z)
            .chain([self.at(toes).z])
            .map(|z| z - self.at(ankle).z);
        let (back, front) = ahead.fold((0.0, 0.0), |(back, front), z| (z.min(back), z.max(front)));
        back + front < -TOE_MARGIN * self.height
    }

    /// The longest branch on one side, above the hips.
    fn arm(&self, sign: f32, hips: usize) -> Option<Vec<usize>> {
        let rig = self.rig;
        let mut higher = self.beside(sign);
        higher.retain(|&bone| {
            rig.above(bone)
                .find(|&above| rig.is_under(self.top, above))
                .is_some_and(|fork| rig.is_under(fork, hips))
        });
        let length = |bone| {
            self.places(&self.branch(bone))
                .windows(2)
                .map(|pair| (pair[1] - pair[0]).norm())
                .sum()
        };
        most(&higher, length).map(|tip| self.branch(tip))
    }

    /// Where in its chain a limb's upper bone is.
    fn upper_bone(&self, chain: &[usize], may_end_early: bool) -> Option<usize> {
        let mut joints = self.places(chain);
        let whole = longest_pair(&joints);
        joints.extend(
            chain
                .last()
                .and_then(|&last| self.rig.skin_end(last))
                .map(|end| self.turn * end),
        );
        let early = longest_pair(&joints).filter(|early| {
            may_end_early && whole.is_none_or(|whole| early.1 > HANDLESS * whole.1)
        });
        early
            .or(whole)
            .filter(|pair| pair.1 >= SHORTEST_LIMB_BONE * self.height)
            .map(|pair| pair.0)
    }

    fn roles(&self) -> Option<BTreeMap<Role, usize>> {
        let rig = self.rig;
        let is_low =
            |&foot: &usize| self.at(foot).y <= self.at(self.top).y - MIN_FOOT_DEPTH * self.height;
        let leg = |sign| {
            Some((
                sign,
                self.branch(most(&self.beside(sign), |bone| -self.at(bone).y).filter(is_low)?),
            ))
        };
        let mut legs = [leg(1.0)?, leg(-1.0)?];
        if self.faces_back(&legs[0].1) {
            legs.reverse();
        }

        let fork = |chain: &[usize]| rig.bones[*chain.first()?].parent;
        let hips = fork(&legs[0].1)?;
        let arms = [self.arm(legs[0].0, hips)?, self.arm(legs[1].0, hips)?];
        let chest = fork(&arms[0])?;
        if fork(&legs[1].1)? != hips || fork(&arms[1])? != chest {
            return None;
        }
        let mut roles = BTreeMap::from([(Role::Hips, hips), (Role::Chest, chest)]);
        for (side, ((_, leg), arm)) in legs.iter().zip(&arms).enumerate() {
            let (thigh, upper_arm) = (self.upper_bone(leg, false)?, self.upper_bone(arm, true)?);
            let [clavicle, rest @ ..] = Role::ARMS[side];
            roles.extend(
                Role::LEGS[side]
                    .into_iter()
                    .zip(leg[thigh..].iter().copied()),
            );
            roles.extend(rest.into_iter().zip(arm[upper_arm..].iter().copied()));
            roles.extend(arm[..upper_arm].first().map(|&bone| (clavicle, bone)));
        }

        let mut neck: Vec<_> = rig
            .upwards(self.top)
            .take_while(|&bone| bone != chest)
            .collect();
        neck.reverse();
        let heaviest = rig.bones[most(&neck, |bone| rig.bones[bone].weight)?].weight;
        let head = *neck
            .iter()
            .rfind(|&&bone| rig.bones[bone].weight >= MIN_HEAD_WEIGHT * heaviest)?;
        roles.insert(Role::Head, head);
        roles.extend(
            neck.first()
                .filter(|&&bone| bone != head)
                .map(|&bone| (Role::Neck, bone)),
        );
        // Seen from the side, one leg's heel and toes pass for two feet.
        (roles.values().collect::<BTreeSet<_>>().len() == roles.len()).then_some(roles)
    }
}
