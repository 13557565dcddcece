//! Works out how each of a part's bones must move, rotate and stretch to lie along the host's.
//!
//! Only the bones' positions are compared, never their axes, so bone roll and axis conventions do
//! not matter. Everything is in the bind pose, from the part's model space to the host's.
//!
//! The "part" is a model that is worn or held, and the "host" is the character that wears it. In
//! retargeting, the part is the rig that a clip was made for. A rig's `bones` list has every node
//! of its model, meshes included, with the root at index 0. A bone's `weight` is the sum of its
//! skin weights, and it `carries` if it or a bone under it moves any vertex. A "long bone" is an
//! upper arm, a forearm, a thigh or a shin: the roles that have a `tip`. A rig's "stance" is the
//! rotation that takes X, Y and Z to the body's left, up and ahead in model space.

use super::{bones::Rig, matching::Matching, names, role::Role};
use crate::math::{self, Mat4, Quat, Vec3};
use std::ops::{Range, RangeInclusive};

/// Two joints closer than this, in the model's units, give no direction.
const MIN_LINK_LENGTH: f32 = 1e-5;
/// The size ratios between a model in metres and one in centimetres, either way round.
const UNIT_RATIOS: [f32; 2] = [0.01, 100.0];
/// The range of factors by which a limb is made longer or shorter.
const STRETCH_LIMITS: RangeInclusive<f32> = 0.25..=4.0;

/// How a part's skeleton is laid onto a host's. [`align`] makes it.
pub struct Alignment {
    /// The rotation that makes the whole part face as the host does.
    pub facing: Quat,
    /// The host's size divided by the part's.
    pub scale: f32,
    /// Whether the part rests in some frame of a clip, with no bind pose to go by.
    pub is_posed: bool,
    /// For each of the part's bones: its placement, or `None` if it has no match on the host.
    pub bones: Vec<Option<Placement>>,
}

/// Where one of the part's bones goes on the host.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The host's bone that it follows.
    pub host_bone: usize,
    /// The model-space rotation that lays it along the host's bone.
    pub rotation: Quat,
    /// Takes the vertices that the bone moves from the part's model space to the host's.
    pub part_to_host: Mat4,
}

/// The offset from one matched bone to a matched bone under it, in each of the two rigs.
#[derive(Clone, Copy)]
struct Link {
    /// The upper bone, as an index into the part's bones.
    from: usize,
    /// The lower bone, as an index into the part's bones.
    to: usize,
    in_part: Vec3,
    in_host: Vec3,
}

/// Lays the part's skeleton onto the host's.
///
/// It first finds one rotation and one scale for the whole part. Then, parents first, it moves each
/// matched bone onto the host's joint and aims it as the host's is aimed. The long bones of the
/// arms and legs are also stretched to the host's length.
pub fn align(host: &Rig, part: &Rig, matching: &Matching) -> Alignment {
    let [host_joints, part_joints] = [host, part].map(|rig| -> Vec<Vec3> {
        (0..rig.bones.len())
            .map(|bone| rig.bind_position(bone))
            .collect()
    });
    align_joints(host, part, matching, &host_joints, &part_joints)
}

/// As [`align`], but it aims the bones at the given position of each rig's joints.
pub fn align_joints(
    host: &Rig,
    part: &Rig,
    matching: &Matching,
    host_joints: &[Vec3],
    part_joints: &[Vec3],
) -> Alignment {
    let rigs = MatchedRigs {
        host,
        part,
        matching,
        host_joints,
        part_joints,
    };
    let links = rigs.body_links();
    let is_posed = rests_in_mid_pose(part);
    let facing = rigs.facing(&links, is_posed);
    let scale = rigs.scale(&links);
    // A bone that was matched by its humanoid role, and not by name, suggests two kinds of rig.
    let trunk = if matching.uses_roles() && !is_posed {
        trunk_to_host(host, part, facing, scale)
    } else {
        None
    };

    let mut bones: Vec<Option<Placement>> = vec![None; part.bones.len()];
    for bone in part.joints() {
        let Some(host_bone) = matching.host_bone(bone) else {
            continue;
        };
        let role = part.humanoid.role(bone);
        let inherited = rigs
            .matched_ancestor(bone)
            .and_then(|ancestor| bones[ancestor])
            .map_or(facing, |ancestor| ancestor.rotation);
        let long_bone = role
            .and_then(Role::tip)
            .and_then(|tip| rigs.link(bone, part.humanoid.bone(tip)?));

        let rotation = match long_bone {
            Some(link) => aim_along(inherited, &link),
            // Two kinds of rig put the joints of a spine or a foot in different positions even
            // when they stand alike. Aiming at those joints would tilt the mesh.
            None if trunk.is_some() && role.is_some_and(|role| !role.is_hand()) => facing,
            None => aim_at_children(inherited, bone, &links),
        };
        let lengthening = long_bone.map_or_else(Mat4::identity, |link| {
            let factor = link.in_host.norm() / (link.in_part.norm() * scale);
            stretch(link.in_host, factor)
        });
        let joint_to_joint = Mat4::new_translation(&host.bind_position(host_bone))
            * lengthening
            * rotation.to_homogeneous()
            * Mat4::new_scaling(scale)
            * Mat4::new_translation(&-part.bind_position(bone));

        let is_in_trunk = matches!(
            role,
            Some(Role::Hips | Role::Spine | Role::LeftClavicle | Role::RightClavicle)
        );
        let part_to_host = match trunk {
            Some(trunk) if is_in_trunk => trunk,
            _ => joint_to_joint,
        };
        bones[bone] = Some(Placement {
            host_bone,
            rotation,
            part_to_host,
        });
    }

    Alignment {
        facing,
        scale,
        is_posed,
        bones,
    }
}

/// Whether a bone is a root such as `Armature`: the whole body is under it, but it has no skin and
/// no role itself.
pub fn is_armature_root(rig: &Rig, bone: usize) -> bool {
    let holds_whole_body = || {
        rig.joints()
            .all(|other| rig.bones[other].weight == 0.0 || rig.is_under(other, bone))
    };
    rig.bones[bone].weight == 0.0
        && rig.bones[bone].carries
        && rig.humanoid.role(bone).is_none()
        && holds_whole_body()
}

/// The two rigs and the pairing of their bones. Its methods take indices into the part's bones.
struct MatchedRigs<'a> {
    host: &'a Rig,
    part: &'a Rig,
    matching: &'a Matching,
    /// The position of each of the host's bones.
    host_joints: &'a [Vec3],
    /// The position of each of the part's bones.
    part_joints: &'a [Vec3],
}

impl MatchedRigs<'_> {
    /// The link between two bones. `None` if one has no match, or if they coincide in either rig.
    fn link(&self, from: usize, to: usize) -> Option<Link> {
        let in_host = self.host_joints[self.matching.host_bone(to)?]
            - self.host_joints[self.matching.host_bone(from)?];
        let in_part = self.part_joints[to] - self.part_joints[from];
        let has_direction = in_part.norm() > MIN_LINK_LENGTH && in_host.norm() > MIN_LINK_LENGTH;
        has_direction.then_some(Link {
            from,
            to,
            in_part,
            in_host,
        })
    }

    /// The nearest bone above `bone` that has a match on the host.
    fn matched_ancestor(&self, bone: usize) -> Option<usize> {
        self.part
            .above(bone)
            .find(|&ancestor| self.matching.host_bone(ancestor).is_some())
    }

    /// Whether a bone is matched, and its position says something about the body. Roots, and
    /// controls that move no skin in either rig, lie wherever the rigger liked.
    fn is_in_body(&self, bone: usize) -> bool {
        let Some(host_bone) = self.matching.host_bone(bone) else {
            return false;
        };
        let neither_has_skin = !self.part.bones[0].carries && !self.host.bones[0].carries;
        let moves_skin = self.host.bones[host_bone].carries || self.part.bones[bone].carries;
        !is_armature_root(self.host, host_bone) && (moves_skin || neither_has_skin)
    }

    /// The link to each bone of the body from its matched ancestor, if that is of the body too.
    fn body_links(&self) -> Vec<Link> {
        let mut links = Vec::new();
        for bone in self.part.joints() {
            if self.is_in_body(bone)
                && let Some(ancestor) = self.matched_ancestor(bone)
                && self.is_in_body(ancestor)
                && let Some(link) = self.link(ancestor, bone)
            {
                links.push(link);
            }
        }
        links
    }

    /// The rotation that makes the whole part face as the host does.
    ///
    /// Files disagree about up and forward by quarter turns. So the candidates are the 24
    /// axis-aligned rotations, corrected for the yaw that each model has in its file.
    fn facing(&self, links: &[Link], is_posed: bool) -> Quat {
        let measured_host_yaw = self.host.humanoid.yaw(self.host);
        let measured_part_yaw = self.part.humanoid.yaw(self.part).filter(|_| !is_posed);
        // A rig whose yaw cannot be measured is taken to have that of the other.
        let host_yaw = measured_host_yaw.or(measured_part_yaw).unwrap_or_default();
        let part_yaw = measured_part_yaw.or(measured_host_yaw).unwrap_or_default();
        let candidates =
            math::cube_rotations().map(|axis_aligned| host_yaw * axis_aligned * part_yaw.inverse());

        // Between whole humanoids, hips and shoulders tell the facing better than the limbs do,
        // since those may be in any pose.
        let host_stance = self.host.humanoid.stance(self.host);
        let part_stance = self.part.humanoid.stance(self.part);
        let best = match host_stance.zip(part_stance) {
            Some((host_stance, part_stance)) => {
                let error = |candidate: &Quat| (candidate * part_stance).angle_to(&host_stance);
                candidates.min_by(|a, b| error(a).total_cmp(&error(b)))
            }
            None => facing_by_links(candidates, links),
        };
        best.unwrap_or_default()
    }

    /// The host's size divided by the part's.
    fn scale(&self, links: &[Link]) -> f32 {
        /// This many links between bones with generic names, such as `Bone`, may match by chance.
        const MAX_CHANCE_LINKS: usize = 2;

        let is_trusted = |link: &Link| {
            links.len() > MAX_CHANCE_LINKS
                || self.part.humanoid.role(link.to).is_some()
                || !names::is_generic(&self.part.bones[link.to].name)
        };
        let trusted: Vec<Link> = links.iter().copied().filter(is_trusted).collect();
        scale_by_links(&trusted).unwrap_or_else(|| self.scale_by_height())
    }

    /// The scale for a part with no links, such as a hat on a single bone. Only the bone's distance
    /// from the origin, on the ground, tells centimetres from metres.
    fn scale_by_height(&self) -> f32 {
        /// The ratios between the heights of two bodies that are in the same units.
        const SIMILAR_HEIGHT: Range<f32> = 0.67..1.5;

        let height_ratio = |bone: usize| {
            let host_bone = self.matching.host_bone(bone)?;
            Some(self.host.bind_position(host_bone).norm() / self.part.bind_position(bone).norm())
        };
        // Parents come before their children, so the last bone that moves skin is at a chain's end.
        let ratio = self
            .part
            .joints()
            .filter(|&bone| self.part.bones[bone].carries)
            .filter_map(height_ratio)
            .last()
            .unwrap_or(1.0);
        UNIT_RATIOS
            .into_iter()
            .find(|unit_ratio| SIMILAR_HEIGHT.contains(&(ratio / unit_ratio)))
            .unwrap_or(1.0)
    }
}

/// The candidate under which the part's links point most nearly as the host's do.
fn facing_by_links(candidates: impl Iterator<Item = Quat>, links: &[Link]) -> Option<Quat> {
    /// Taken off the mean cosine, so that a different pose alone does not rotate the whole part.
    const PENALTY_PER_RADIAN: f32 = 0.05;

    let score = |candidate: &Quat| {
        let sum_of_cosines: f32 = links
            .iter()
            .map(|link| {
                (candidate * link.in_part)
                    .normalize()
                    .dot(&link.in_host.normalize())
            })
            .sum();
        sum_of_cosines / links.len().max(1) as f32 - PENALTY_PER_RADIAN * candidate.angle()
    };
    candidates.max_by(|a, b| score(a).total_cmp(&score(b)))
}

/// The host's size divided by the part's, from the lengths of their links. `None` with no links.
fn scale_by_links(links: &[Link]) -> Option<f32> {
    /// Length ratios that differ by less than this factor come from one rig at two sizes.
    const SAME_RATIO: f32 = 1.01;
    /// The ratios between the bones of two bodies that count as being of one size.
    const SIMILAR_SIZE: Range<f32> = 0.8..1.25;

    let mut ratios: Vec<f32> = links
        .iter()
        .map(|link| link.in_host.norm() / link.in_part.norm())
        .collect();
    let lowest_decile = math::percentile(&mut ratios, 0.1)?;
    let median = math::percentile(&mut ratios, 0.5)?;
    let highest_decile = math::percentile(&mut ratios, 0.9)?;

    let is_one_rig_rescaled = links.len() > 1 && highest_decile / lowest_decile < SAME_RATIO;
    if is_one_rig_rescaled {
        return Some(median);
    }

    // Bones of slightly other lengths mean other proportions, not a thicker or thinner body. So a
    // median that is near 1, or near a change of units, snaps to that.
    let snapped = [1.0_f32]
        .into_iter()
        .chain(UNIT_RATIOS)
        .find(|unit_ratio| SIMILAR_SIZE.contains(&(median / unit_ratio)));
    Some(snapped.unwrap_or(median))
}

/// Adds to `inherited` the shortest rotation that points the part's link along the host's.
fn aim_along(inherited: Quat, link: &Link) -> Quat {
    math::arc(inherited * link.in_part, link.in_host) * inherited
}

/// The rotation that lays the links from `bone` to its children along the host's. It is
/// `inherited`, that of the bone's matched ancestor, if the children do not give one.
fn aim_at_children(inherited: Quat, bone: usize, links: &[Link]) -> Quat {
    /// The sine of the smallest angle at which two children fan out.
    const MIN_SPREAD: f32 = 0.2;
    /// Links that differ by less than this, in radians, point in the same direction.
    const SAME_DIRECTION: f32 = 0.02;

    let mut children: Vec<Link> = links
        .iter()
        .filter(|link| link.from == bone)
        .copied()
        .collect();
    children.sort_by(|a, b| b.in_part.norm().total_cmp(&a.in_part.norm()));
    let Some(longest) = children.first() else {
        return inherited;
    };

    // A link's spread is the sine of its angle to the longest link.
    let longest_direction = longest.in_part.normalize();
    let spread = |link: &Link| link.in_part.normalize().cross(&longest_direction).norm();
    let widest = children
        .iter()
        .filter(|link| spread(link) > MIN_SPREAD)
        .max_by(|a, b| spread(a).total_cmp(&spread(b)));
    let Some(widest) = widest else {
        return aim_along(inherited, longest);
    };

    // Children that fan out fix the twist too, but only if they fan out alike on both rigs.
    let exact = math::frame(longest.in_host, widest.in_host)
        * math::frame(longest.in_part, widest.in_part).inverse();
    let fits_all = children
        .iter()
        .all(|link| (exact * link.in_part).angle(&link.in_host) < SAME_DIRECTION);
    if fits_all { exact } else { inherited }
}

/// Scales by `factor`, within [`STRETCH_LIMITS`], along one direction only.
fn stretch(direction: Vec3, factor: f32) -> Mat4 {
    let axis = math::direction(direction).unwrap_or_default().push(0.0);
    let factor = factor.clamp(*STRETCH_LIMITS.start(), *STRETCH_LIMITS.end());
    Mat4::identity() + axis * axis.transpose() * (factor - 1.0)
}

/// The position and extent of a humanoid's trunk, in model space.
struct Trunk {
    /// The point between the hip joints.
    hips: Vec3,
    /// From `hips` to the point between the shoulder joints.
    up: Vec3,
    /// From the point between the shoulder joints to the left one.
    left: Vec3,
}

impl Trunk {
    /// `None` if the rig lacks a thigh or an upper arm.
    fn measure(rig: &Rig) -> Option<Self> {
        let humanoid = &rig.humanoid;
        let hips = humanoid.between(rig, Role::LeftThigh, Role::RightThigh)?;
        let shoulders = humanoid.between(rig, Role::LeftUpperArm, Role::RightUpperArm)?;
        let left_shoulder = rig.bind_position(humanoid.bone(Role::LeftUpperArm)?);
        Some(Self {
            hips,
            up: shoulders - hips,
            left: left_shoulder - shoulders,
        })
    }
}

/// The one transform for all bones of the trunk: hip joints onto hip joints, shoulders onto
/// shoulders. Between two kinds of rig, the spines do not correspond bone for bone.
fn trunk_to_host(host: &Rig, part: &Rig, facing: Quat, scale: f32) -> Option<Mat4> {
    let host = Trunk::measure(host)?;
    let part = Trunk::measure(part)?;

    let stretch_to_match = |in_host: Vec3, in_part: Vec3| {
        stretch(in_host, in_host.norm() / (in_part.norm() * scale).max(1e-6))
    };
    let rotation = math::arc(facing * part.up, host.up) * facing;
    let reshape = stretch_to_match(host.up, part.up)
        * stretch_to_match(host.left, part.left)
        * rotation.to_homogeneous()
        * Mat4::new_scaling(scale);
    Some(Mat4::new_translation(&host.hips) * reshape * Mat4::new_translation(&-part.hips))
}

/// Whether a rig has nothing that can serve as a bind pose. With no skin it has no real one, and
/// its rest pose can stand in only if that is symmetrical.
fn rests_in_mid_pose(rig: &Rig) -> bool {
    rig.skins.is_empty()
        && (is_lopsided(rig, Role::LeftFoot, Role::RightFoot) == Some(true)
            || is_lopsided(rig, Role::LeftHand, Role::RightHand) == Some(true))
}

/// Whether one of a pair of bones is higher or further ahead than the other. `None` if the rig
/// lacks the roles to tell by.
fn is_lopsided(rig: &Rig, left: Role, right: Role) -> Option<bool> {
    /// The largest difference in a symmetrical pose, as a fraction of that from hips to head.
    const MAX_ASYMMETRY: f32 = 0.1;

    let to_upright = rig.humanoid.stance(rig)?.inverse();
    let position = |role: Role| Some(to_upright * rig.bind_position(rig.humanoid.bone(role)?));
    let asymmetry = (position(left)? - position(right)?).yz().norm();
    let hips_to_head = (position(Role::Head)? - position(Role::Hips)?).norm();
    Some(asymmetry > MAX_ASYMMETRY * hips_to_head)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{self, mixamo};

    /// Aligns a copy of the host whose joints `change` has moved. It asserts that each bone takes
    /// its joint, and the next one along a limb, to the host's.
    #[track_caller]
    fn aligned(change: impl Fn(Vec3) -> Vec3) -> Alignment {
        let bones: Vec<_> = mixamo()
            .into_iter()
            .map(|(name, parent, position)| (name, parent, change(position)))
            .collect();
        let host = samples::rig(&mixamo());
        let part = samples::rig(&bones);
        let renames = &[];
        let alignment = align(&host, &part, &Matching::new(&host, &part, renames).unwrap());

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
            let alignment = aligned(|position| position * size);
            assert!((alignment.scale * size - 1.0).abs() < 1e-4, "{size}");
        }
    }

    #[test]
    fn another_up_or_forward_axis_becomes_the_turn() {
        for rotation in math::cube_rotations() {
            let alignment = aligned(|position| rotation * position);
            assert!((alignment.facing * rotation).angle() < 1e-3, "{rotation}");
        }
    }

    #[test]
    fn an_a_pose_with_longer_arms_is_turned_and_stretched_but_not_scaled() {
        // The sample's shoulders are 0.2 from its centre line.
        let beyond_shoulder = |position: Vec3| (position.x.abs() - 0.2).max(0.0);
        let alignment = aligned(|position| position - Vec3::y() * beyond_shoulder(position));
        assert_eq!(alignment.scale, 1.0);
    }
}
