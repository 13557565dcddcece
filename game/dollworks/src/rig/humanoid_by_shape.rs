//! Finds a humanoid whose names say nothing: two legs going down from a trunk, and above them two
//! arms going out to the sides and a head going up. It assumes that the model stands along +Y, and
//! reads its facing from the toes.

use super::{
    bones::{BoneKind, Rig},
    role::Role,
};
use crate::math::{Quat, Vec3};
use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

// As shares of the body's height.
/// How far below the top of the head both feet are, at least.
const MIN_FOOT_DEPTH: f32 = 0.9;
/// How much further a foot must reach backwards than forwards, for the model to face back.
const TOE_MARGIN: f32 = 0.03;
const SHORTEST_LIMB_BONE: f32 = 0.06;

/// The head moves at least this share of the skin that the heaviest bone above the chest does.
const MIN_HEAD_WEIGHT: f32 = 0.2;

pub(super) fn find(rig: &Rig) -> Option<BTreeMap<Role, usize>> {
    [0.0, FRAC_PI_2].into_iter().find_map(|yaw| find_turned(rig, Quat::new(Vec3::y() * yaw)))
}

/// Succeeds if `turn` puts the body's sides along X.
fn find_turned(rig: &Rig, turn: Quat) -> Option<BTreeMap<Role, usize>> {
    let at = |bone| turn * rig.bind_position(bone);
    let carried = rig.joints().any(|bone| rig.bones[bone].carries);
    let bones: Vec<_> = rig.joints().filter(|&bone| rig.bones[bone].weight > 0.0 || !carried).collect();
    let most = |among: &[usize], measure: &dyn Fn(usize) -> f32| {
        among.iter().copied().max_by(|&a, &b| measure(a).total_cmp(&measure(b)))
    };

    let top = most(&bones, &|bone| at(bone).y)?;
    let beside =
        |sign: f32| bones.iter().copied().filter(move |&bone| (at(bone).x - at(top).x) * sign > 1e-4);
    let mut feet = [1.0, -1.0].map(|sign| most(&beside(sign).collect::<Vec<_>>(), &|bone| -at(bone).y));
    let height = at(top).y - at(feet[0]?).y;
    if feet.iter().any(|foot| foot.is_none_or(|foot| at(foot).y > at(top).y - MIN_FOOT_DEPTH * height)) {
        return None;
    }
    // The bones from just below where `tip` branches off the way to the head, down to `tip`.
    let branch = |tip: usize| {
        let own = std::iter::once(tip).chain(rig.above(tip)).take_while(|&bone| !rig.is_under(top, bone));
        let mut chain: Vec<_> = own.filter(|&bone| rig.bones[bone].kind == BoneKind::Joint).collect();
        chain.reverse();
        chain
    };
    let leg = branch(feet[0]?);
    let [.., ankle, toes] = leg[..] else { return None };
    // The skin of a foot reaches forward even where no bone does.
    let skin = rig.bind_vertices().into_iter().filter(|(bone, _)| [ankle, toes].contains(bone));
    let ahead = skin.map(|(_, vertex)| (turn * vertex).z).chain([at(toes).z]).map(|z| z - at(ankle).z);
    let (back, front) = ahead.fold((0.0, 0.0), |(back, front), z| (z.min(back), z.max(front)));
    let faces_back = back + front < -TOE_MARGIN * height;
    if faces_back {
        feet.reverse();
    }

    let mut roles = BTreeMap::new();
    let (mut hips, mut chest) = (None, None);
    for (side, foot) in feet.into_iter().enumerate() {
        let leg = branch(foot?);
        let fork = rig.bones[*leg.first()?].parent?;
        let outwards = (at(foot?).x - at(top).x).signum();
        let higher: Vec<_> = beside(outwards)
            .filter(|&bone| {
                rig.above(bone).find(|&above| rig.is_under(top, above)).is_some_and(|f| rig.is_under(f, fork))
            })
            .collect();
        let length =
            |chain: &[usize]| chain.windows(2).map(|pair| (at(pair[1]) - at(pair[0])).norm()).sum::<f32>();
        let arm = branch(most(&higher, &|bone| length(&branch(bone)))?);
        if *hips.get_or_insert(fork) != fork
            || *chest.get_or_insert(rig.bones[arm[0]].parent?) != rig.bones[arm[0]].parent?
        {
            return None;
        }
        for (chain, names) in [(&leg, &Role::LEGS[side][..3]), (&arm, &Role::ARMS[side][1..])] {
            // A limb is the longest two bones in a row, and those are of much the same length.
            let shorter = |three: &[usize]| length(&three[..2]).min(length(&three[1..]));
            let three = chain.windows(3).max_by(|a, b| shorter(a).total_cmp(&shorter(b)))?;
            if shorter(three) < SHORTEST_LIMB_BONE * height {
                return None;
            }
            roles.extend(names.iter().copied().zip(three.iter().copied()));
        }
    }
    let mut neck: Vec<_> =
        std::iter::once(top).chain(rig.above(top)).take_while(|&bone| Some(bone) != chest).collect();
    neck.reverse();
    let heaviest = rig.bones[most(&neck, &|bone| rig.bones[bone].weight)?].weight;
    let head = *neck.iter().rfind(|&&bone| rig.bones[bone].weight >= MIN_HEAD_WEIGHT * heaviest)?;
    roles.extend([(Role::Hips, hips?), (Role::Chest, chest?), (Role::Head, head)]);
    roles.extend(neck.first().filter(|&&bone| bone != head).map(|&bone| (Role::Neck, bone)));
    Some(roles)
}
