//! Works out how each of a part's bones must move, turn and stretch to lie along the host's.
//!
//! Only the bones' positions are compared, never their axes, so bone roll and axis conventions do
//! not matter. Everything is in the bind pose, from the part's model space to the host's.

use super::{bones::Rig, matching::Matching, names, role::Role};
use crate::math::{self, Mat4, Quat, Vec3};
use std::ops::{Range, RangeInclusive};

/// Shorter lines between bones have no direction. In the model's units.
const SHORTEST_LINK: f32 = 1e-5;
/// A model in metres beside one in centimetres, either way round.
const OTHER_UNITS: [f32; 2] = [0.01, 100.0];
/// The range of factors by which a limb is made longer or shorter.
const STRETCH: RangeInclusive<f32> = 0.25..=4.0;

pub(crate) struct Alignment {
    /// Turns the whole part to face the host's way.
    pub turn: Quat,
    /// The host's size divided by the part's.
    pub scale: f32,
    /// Whether the part rests in some frame of a clip, with no bind pose to go by.
    pub is_posed: bool,
    /// One for each matched bone of the part.
    pub bones: Vec<Option<Placement>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub host_bone: usize,
    pub rotation: Quat,
    /// Moves the vertices that the bone holds.
    pub part_to_host: Mat4,
}

/// The line from a matched bone to the next one, in each rig.
#[derive(Clone, Copy)]
struct Link {
    from: usize,
    to: usize,
    part: Vec3,
    host: Vec3,
}

pub(crate) fn align(host: &Rig, part: &Rig, matching: &Matching) -> Alignment {
    let link = |from: usize, to: usize| {
        let on_host = host.bind_position(matching.host_bone(to)?)
            - host.bind_position(matching.host_bone(from)?);
        let link = Link {
            from,
            to,
            part: part.bind_position(to) - part.bind_position(from),
            host: on_host,
        };
        (link.part.norm() > SHORTEST_LINK && link.host.norm() > SHORTEST_LINK).then_some(link)
    };
    let matched_parent = |bone| {
        part.above(bone)
            .find(|&above| matching.host_bone(above).is_some())
    };
    // Roots, and controls that move no skin on either side, lie wherever the rigger liked.
    let in_body = |bone: usize| {
        let unskinned = !part.bones[0].carries && !host.bones[0].carries;
        matching.host_bone(bone).is_some_and(|other| {
            !is_stem(host, other)
                && (host.bones[other].carries || part.bones[bone].carries || unskinned)
        })
    };
    let links = part.joints().filter(|&bone| in_body(bone));
    let links: Vec<_> = links
        .filter_map(|bone| {
            link(
                matched_parent(bone).filter(|&parent| in_body(parent))?,
                bone,
            )
        })
        .collect();
    let is_posed = rests_in_mid_pose(part);
    // A part with no pair of limbs is taken to be turned as its host is.
    let (host_yaw, part_yaw) = (
        host.humanoid.yaw(host),
        part.humanoid.yaw(part).filter(|_| !is_posed),
    );
    let (host_yaw, part_yaw) = (
        host_yaw.or(part_yaw).unwrap_or_default(),
        part_yaw.or(host_yaw).unwrap_or_default(),
    );
    let turns = math::quarter_turns().map(|square| host_yaw * square * part_yaw.inverse());
    // Between whole humanoids, hips and shoulders tell the facing better than limbs in some pose.
    let turn = match host.humanoid.stance(host).zip(part.humanoid.stance(part)) {
        Some((host, part)) => turns.min_by(|a, b| {
            (a * part)
                .angle_to(&host)
                .total_cmp(&(b * part).angle_to(&host))
        }),
        None => facing(turns, &links),
    };
    let turn = turn.unwrap_or_default();
    // One or two namesakes such as `Bone` may be chance.
    let mut sure = links.clone();
    sure.retain(|link| {
        links.len() > 2
            || part.humanoid.role(link.to).is_some()
            || !names::says_nothing(&part.bones[link.to].name)
    });
    let scale = size_ratio(&sure).unwrap_or_else(|| unit_ratio(host, part, matching));
    let trunk = (matching.uses_roles() && !is_posed)
        .then(|| trunk(host, part, turn, scale))
        .flatten();

    let mut bones: Vec<Option<Placement>> = vec![None; part.bones.len()];
    for bone in part.joints() {
        let Some(host_bone) = matching.host_bone(bone) else {
            continue;
        };
        let role = part.humanoid.role(bone);
        let inherited = matched_parent(bone)
            .and_then(|parent| bones[parent])
            .map_or(turn, |parent| parent.rotation);
        let long_bone = role
            .and_then(Role::tip)
            .and_then(|tip| link(bone, part.humanoid.bone(tip)?));
        let rotation = match long_bone {
            Some(link) => math::arc(inherited * link.part, link.host) * inherited,
            // Two rigs put the joints of a spine or a foot in different places on the same stance.
            None if trunk.is_some() && role.is_some_and(|role| !role.is_hand()) => turn,
            None => swing(
                inherited,
                links
                    .iter()
                    .filter(|link| link.from == bone)
                    .copied()
                    .collect(),
            ),
        };
        let stretch = long_bone.map_or_else(Mat4::identity, |link| {
            stretch(link.host, link.host.norm() / (link.part.norm() * scale))
        });
        let placed = Mat4::new_translation(&host.bind_position(host_bone))
            * stretch
            * rotation.to_homogeneous()
            * Mat4::new_scaling(scale)
            * Mat4::new_translation(&-part.bind_position(bone));
        let in_trunk = matches!(
            role,
            Some(Role::Hips | Role::Spine | Role::LeftClavicle | Role::RightClavicle)
        );
        bones[bone] = Some(Placement {
            host_bone,
            rotation,
            part_to_host: trunk.filter(|_| in_trunk).unwrap_or(placed),
        });
    }
    Alignment {
        turn,
        scale,
        is_posed,
        bones,
    }
}

/// A node such as `Armature` or `root`: it holds the whole body, and is no part of it.
pub(crate) fn is_stem(rig: &Rig, bone: usize) -> bool {
    let holds_all = || {
        rig.joints()
            .all(|other| rig.bones[other].weight == 0.0 || rig.is_under(other, bone))
    };
    rig.bones[bone].weight == 0.0
        && rig.bones[bone].carries
        && rig.humanoid.role(bone).is_none()
        && holds_all()
}

/// Files disagree about up and forward by quarter turns. A pose alone should not tip the choice.
fn facing(turns: impl Iterator<Item = Quat>, links: &[Link]) -> Option<Quat> {
    const COST_OF_A_RADIAN: f32 = 0.05;
    let score = |turn: &Quat| {
        let agreement: f32 = links
            .iter()
            .map(|link| (turn * link.part).normalize().dot(&link.host.normalize()))
            .sum();
        agreement / links.len().max(1) as f32 - COST_OF_A_RADIAN * turn.angle()
    };
    turns.max_by(|a, b| score(a).total_cmp(&score(b)))
}

fn size_ratio(links: &[Link]) -> Option<f32> {
    const SAME_RATIO: f32 = 1.01;
    const SIMILAR_SIZE: Range<f32> = 0.8..1.25;
    let mut ratios: Vec<_> = links
        .iter()
        .map(|link| link.host.norm() / link.part.norm())
        .collect();
    let [low, median, high] = [0.1, 0.5, 0.9].map(|share| math::percentile(&mut ratios, share));
    let one_rig_rescaled = links.len() > 1 && high? / low? < SAME_RATIO;
    // Otherwise bones of slightly other lengths mean other proportions, and no change in girth.
    let units = [1.0]
        .into_iter()
        .chain(OTHER_UNITS)
        .find(|unit| median.is_some_and(|m| SIMILAR_SIZE.contains(&(m / unit))));
    if one_rig_rescaled {
        median
    } else {
        units.or(median)
    }
}

/// With a single bone, as in a hat, only its height above the ground tells centimetres from metres.
fn unit_ratio(host: &Rig, part: &Rig, matching: &Matching) -> f32 {
    const SIMILAR_HEIGHT: Range<f32> = 0.67..1.5;
    let ratio = |bone| {
        Some(host.bind_position(matching.host_bone(bone)?).norm() / part.bind_position(bone).norm())
    };
    let ratio = part
        .joints()
        .filter(|&bone| part.bones[bone].carries)
        .filter_map(ratio)
        .last()
        .unwrap_or(1.0);
    OTHER_UNITS
        .into_iter()
        .find(|unit| SIMILAR_HEIGHT.contains(&(ratio / unit)))
        .unwrap_or(1.0)
}

/// Turns a bone so that its children lie along the host's.
fn swing(inherited: Quat, mut links: Vec<Link>) -> Quat {
    /// The sine of the smallest angle at which two children fan out.
    const MIN_SPREAD: f32 = 0.2;
    /// In radians.
    const SAME_DIRECTION: f32 = 0.02;
    links.sort_by(|a, b| b.part.norm().total_cmp(&a.part.norm()));
    let Some(longest) = links.first() else {
        return inherited;
    };
    let spread = |link: &&Link| {
        link.part
            .normalize()
            .cross(&longest.part.normalize())
            .norm()
    };
    let Some(side) = links
        .iter()
        .filter(|link| spread(link) > MIN_SPREAD)
        .max_by(|a, b| spread(a).total_cmp(&spread(b)))
    else {
        return math::arc(inherited * longest.part, longest.host) * inherited;
    };
    // Children that fan out fix the whole rotation, but only if they fan out alike on both rigs.
    let exact =
        math::frame(longest.host, side.host) * math::frame(longest.part, side.part).inverse();
    let fits = links
        .iter()
        .all(|link| (exact * link.part).angle(&link.host) < SAME_DIRECTION);
    if fits { exact } else { inherited }
}

fn stretch(along: Vec3, factor: f32) -> Mat4 {
    let along = math::direction(along).unwrap_or_default().push(0.0);
    Mat4::identity()
        + along * along.transpose() * (factor.clamp(*STRETCH.start(), *STRETCH.end()) - 1.0)
}

/// Between two kinds of rig the spines do not correspond bone for bone, so the trunk moves as one
/// piece: hip joints onto hip joints, shoulders onto shoulders.
fn trunk(host: &Rig, part: &Rig, turn: Quat, scale: f32) -> Option<Mat4> {
    let measure = |rig: &Rig| {
        let hips = rig
            .humanoid
            .between(rig, Role::LeftThigh, Role::RightThigh)?;
        let shoulders = rig
            .humanoid
            .between(rig, Role::LeftUpperArm, Role::RightUpperArm)?;
        Some((
            hips,
            shoulders - hips,
            rig.bind_position(rig.humanoid.bone(Role::LeftUpperArm)?) - shoulders,
        ))
    };
    let ((host_hips, host_up, host_side), (part_hips, part_up, part_side)) =
        (measure(host)?, measure(part)?);
    let along =
        |host: Vec3, part: Vec3| stretch(host, host.norm() / (part.norm() * scale).max(1e-6));
    let turn = math::arc(turn * part_up, host_up) * turn;
    let shape = along(host_up, part_up)
        * along(host_side, part_side)
        * turn.to_homogeneous()
        * Mat4::new_scaling(scale);
    Some(Mat4::new_translation(&host_hips) * shape * Mat4::new_translation(&-part_hips))
}

/// With no skin there is no bind pose. A rest pose that can stand in for one is symmetrical.
fn rests_in_mid_pose(rig: &Rig) -> bool {
    /// As a share of the height of the head above the hips.
    const MAX_ASYMMETRY: f32 = 0.1;
    let is_lopsided = |[left, right]: [Role; 2]| {
        let upright = rig.humanoid.stance(rig)?.inverse();
        let at = |role| Some(upright * rig.bind_position(rig.humanoid.bone(role)?));
        Some(
            (at(left)? - at(right)?).yz().norm()
                > MAX_ASYMMETRY * (at(Role::Head)? - at(Role::Hips)?).norm(),
        )
    };
    let pairs = [
        [Role::LeftFoot, Role::RightFoot],
        [Role::LeftHand, Role::RightHand],
    ];
    rig.skins.is_empty()
        && pairs
            .into_iter()
            .any(|pair| is_lopsided(pair) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rig::samples::{self, mixamo};

    /// Aligns a changed copy of the host. Each bone must carry its joint, and the next one along a limb,
    /// to the host's.
    #[track_caller]
    fn aligned(change: impl Fn(Vec3) -> Vec3) -> Alignment {
        let bones: Vec<_> = mixamo()
            .into_iter()
            .map(|(name, parent, at)| (name, parent, change(at)))
            .collect();
        let (host, part) = (samples::rig(&mixamo()), samples::rig(&bones));
        let alignment = align(&host, &part, &Matching::new(&host, &part, &[]).unwrap());
        for bone in part.joints() {
            let tip = part
                .humanoid
                .role(bone)
                .and_then(Role::tip)
                .and_then(|tip| part.humanoid.bone(tip));
            for joint in tip.into_iter().chain([bone]) {
                let placed = math::point(
                    &alignment.bones[bone].unwrap().part_to_host,
                    part.bind_position(joint),
                );
                assert!(
                    (placed - host.bind_position(joint)).norm() < 1e-4,
                    "{}",
                    part.bones[bone].name
                );
            }
        }
        alignment
    }

    #[test]
    fn units_become_the_scale() {
        for size in [1.0, 100.0, 0.7] {
            assert!(
                (aligned(|at| at * size).scale * size - 1.0).abs() < 1e-4,
                "{size}"
            );
        }
    }

    #[test]
    fn another_up_or_forward_axis_becomes_the_turn() {
        for turn in math::quarter_turns() {
            assert!(
                (aligned(|at| turn * at).turn * turn).angle() < 1e-3,
                "{turn}"
            );
        }
    }

    #[test]
    fn an_a_pose_with_longer_arms_is_turned_and_stretched_but_not_scaled() {
        let beyond_shoulder = |at: Vec3| (at.x.abs() - 0.2).max(0.0);
        assert_eq!(
            aligned(|at| at - Vec3::y() * beyond_shoulder(at)).scale,
            1.0
        );
    }
}
