//! Chooses limbs for any skeleton, from the skin that each bone moves.
//!
//! Points are spread over the skin, and each bone that moves some starts as a segment. The shortest
//! segment is merged with a neighbour until all are long enough and few enough. Each one that is
//! left becomes a limb. Everything here is in the model's space, in its bind pose.
//!
//! A rig's `bones` include its mesh nodes and others, so the skeleton is those of the kind `Joint`.

use super::{
    capsule::Capsule,
    limb::{Limb, ResolvedLimb},
};
use crate::{
    math::{self, Vec3},
    rig::{BoneKind, Rig, surface},
};
use std::cmp::Reverse;

/// About how many points are spread over the skin.
const SAMPLE_COUNT: usize = 6000;
/// The most limbs that a fitted ragdoll has. Each one costs a rigid body and a joint.
const MAX_FITTED_LIMBS: usize = 22;
/// The length under which a segment is merged, as a fraction of the body's longest side.
const MIN_LENGTH: f32 = 0.1;
/// The smallest radius of a limb, as a fraction of the body's longest side.
const MIN_RADIUS: f32 = 0.018;
/// The smallest mass, as a fraction of the heaviest limb's. The body would press a lighter limb
/// into the floor.
const MIN_MASS: f32 = 0.14;
/// A limb runs along the body if the cosine between the two is above this: about 45 degrees.
const LENGTHWISE_COSINE: f32 = 0.7;

/// How far a joint turns in each direction from the bind pose, in degrees.
struct JointLimits {
    /// The swing towards the limb's `bend_toward` direction, and away from it.
    bend: f32,
    /// The swing sideways.
    lean: f32,
    twist: f32,
}

/// The limits of a part of the trunk, which is stiff.
const TRUNK_LIMITS: JointLimits = JointLimits {
    bend: 12.0,
    lean: 12.0,
    twist: 10.0,
};

/// The limits of a limb that runs along the body, such as a neck or a tail.
const LENGTHWISE_LIMITS: JointLimits = JointLimits {
    bend: 24.0,
    lean: 24.0,
    twist: 12.0,
};

/// The limits of any other limb, such as a leg. It swings mostly forward and back.
const LEG_LIMITS: JointLimits = JointLimits {
    bend: 42.0,
    lean: 20.0,
    twist: 15.0,
};

/// A part of the body that may become a limb.
struct Segment {
    bone: usize,
    /// The position of that bone.
    joint: Vec3,
    /// The bone of the segment that it hangs from. Only the first segment has none.
    parent_bone: Option<usize>,
    /// The points of the skin that go with it. There is at least one.
    skin: Vec<Vec3>,
}

impl Segment {
    fn centre(&self) -> Vec3 {
        self.skin.iter().sum::<Vec3>() / self.skin.len() as f32
    }
}

/// Fits limbs to a rig's skin, parents first. The first limb's frame has Y up and Z along the body.
/// It fails if fewer than two bones move the model.
pub fn skin_limbs(rig: &Rig) -> Result<Vec<ResolvedLimb>, String> {
    let mut points = surface::surface_points(rig, SAMPLE_COUNT);
    points.retain(|&(bone, _)| rig.bones[bone].kind == BoneKind::Joint);
    if points.is_empty() {
        points = points_along_bones(rig);
    }
    let (min, max) = math::bounds(points.iter().map(|&(_, position)| position));
    let body_size = (max - min).max();

    let mut segments = segment_per_bone(rig, points);
    // `is_normal` is false for a size that is zero or not finite.
    if segments.len() < 2 || !body_size.is_normal() {
        return Err(
            "it has nothing to join, since fewer than two bones move it. Rig it, or drop it as a rigid body."
                .into(),
        );
    }
    while segments.len() > 2
        && let Some(index) = next_to_merge(&segments, MIN_LENGTH * body_size)
    {
        merge_into_parent(&mut segments, index);
    }

    let ahead = forward_axis(&segments);
    let mut limbs: Vec<ResolvedLimb> = Vec::new();
    for segment in &segments {
        let parent = limbs
            .iter()
            .position(|earlier| Some(earlier.bone) == segment.parent_bone);
        let is_trunk = has_fork(&segments, segment.bone);
        let mut limb = fit_limb(rig, segment, is_trunk, ahead, body_size);
        if let Some(parent) = parent {
            limb.parent = limbs[parent].limb.bone.clone();
        }
        limbs.push(ResolvedLimb {
            limb,
            bone: segment.bone,
            parent,
        });
    }

    let max_mass = limbs
        .iter()
        .map(|resolved| resolved.limb.mass)
        .fold(0.0, f32::max);
    for resolved in &mut limbs {
        resolved.limb.mass = (resolved.limb.mass / max_mass).max(MIN_MASS);
    }
    Ok(limbs)
}

/// Gives a segment a capsule, a joint, and a mass that grows with its volume. The limb's parent is
/// left for the caller to name.
fn fit_limb(rig: &Rig, segment: &Segment, is_trunk: bool, ahead: Vec3, body_size: f32) -> Limb {
    let axis = match segment.parent_bone {
        Some(_) => math::direction(segment.centre() - segment.joint).unwrap_or(Vec3::y()),
        None => Vec3::y(),
    };
    // A neck, a back or a tail bends up and down.
    let is_lengthwise = axis.dot(&ahead).abs() > LENGTHWISE_COSINE;
    let bend_toward = if is_lengthwise { Vec3::y() } else { ahead };
    let JointLimits { bend, lean, twist } = if is_trunk {
        TRUNK_LIMITS
    } else if is_lengthwise {
        LENGTHWISE_LIMITS
    } else {
        LEG_LIMITS
    };

    let frame = math::frame(axis, bend_toward);
    let mut capsule = Capsule::around(&segment.skin, frame).unwrap_or(Capsule {
        ends: [segment.centre(); 2],
        radius: 0.0,
    });
    capsule.radius = capsule.radius.max(MIN_RADIUS * body_size);

    Limb {
        radius: capsule.radius,
        from: capsule.ends[0] - segment.joint,
        to: capsule.ends[1] - segment.joint,
        mass: (capsule.radius / body_size).powi(2) * capsule.length() / body_size,
        axis,
        bend_toward,
        bend: -bend..bend,
        lean: -lean..lean,
        twist: -twist..twist,
        ..Limb::on(&rig.bones[segment.bone].name)
    }
}

/// A stand-in skin for a skeleton that has none: points on the line from each joint to each of its
/// children, each with the bone that moves it.
fn points_along_bones(rig: &Rig) -> Vec<(usize, Vec3)> {
    const STEPS: usize = 10;

    let mut points = Vec::new();
    for bone in rig.joints() {
        if let Some(parent) = rig.bones[bone].parent
            && rig.bones[parent].kind == BoneKind::Joint
        {
            let from = rig.bind_position(parent);
            let to = rig.bind_position(bone);
            for step in 0..=STEPS {
                points.push((parent, from.lerp(&to, step as f32 / STEPS as f32)));
            }
        }
    }
    points
}

/// A bone that has skin and no ancestor with any, together with its descendants that have skin.
/// A rig has several if, say, its feet hang from IK controls and not from its legs.
struct BoneTree {
    root: usize,
    /// The root and those descendants, parents first.
    bones: Vec<usize>,
}

impl BoneTree {
    /// Finds every tree. `skins` has each bone's points.
    fn find_all(rig: &Rig, skins: &[Vec<Vec3>]) -> Vec<Self> {
        let has_skin = |bone: usize| !skins[bone].is_empty();
        let root_of = |bone: usize| {
            rig.bone_and_ancestors(bone)
                .filter(|&ancestor| has_skin(ancestor))
                .last()
        };

        let mut trees = Vec::new();
        for root in (0..skins.len()).filter(|&bone| root_of(bone) == Some(bone)) {
            let bones = (0..skins.len())
                .filter(|&bone| has_skin(bone) && root_of(bone) == Some(root))
                .collect();
            trees.push(Self { root, bones });
        }
        trees
    }

    fn point_count(&self, skins: &[Vec<Vec3>]) -> usize {
        self.bones.iter().map(|&bone| skins[bone].len()).sum()
    }

    /// A segment for each of its bones. That of its root hangs from the bone `attached_to`.
    fn segments(&self, rig: &Rig, skins: &[Vec<Vec3>], attached_to: Option<usize>) -> Vec<Segment> {
        let mut segments = Vec::new();
        for &bone in &self.bones {
            let skinned_ancestor = rig
                .above(bone)
                .find(|&ancestor| !skins[ancestor].is_empty());
            segments.push(Segment {
                bone,
                joint: rig.bind_position(bone),
                parent_bone: skinned_ancestor.or(attached_to),
                skin: skins[bone].clone(),
            });
        }
        segments
    }
}

/// Makes a segment for each bone that has skin, parents first, all joined into one hierarchy. The
/// tree with the most skin comes first. Each other tree then joins the skin nearest to its root.
fn segment_per_bone(rig: &Rig, points: Vec<(usize, Vec3)>) -> Vec<Segment> {
    let mut skins: Vec<Vec<Vec3>> = vec![Vec::new(); rig.bones.len()];
    for (bone, position) in points {
        skins[bone].push(position);
    }

    let mut loose_trees = BoneTree::find_all(rig, &skins);
    let largest =
        (0..loose_trees.len()).min_by_key(|&tree| Reverse(loose_trees[tree].point_count(&skins)));
    let Some(largest) = largest else {
        return Vec::new();
    };

    let mut segments = loose_trees.remove(largest).segments(rig, &skins, None);
    while let Some(attachment) = nearest_attachment(rig, &loose_trees, &segments) {
        let tree = loose_trees.remove(attachment.tree);
        segments.extend(tree.segments(rig, &skins, Some(attachment.bone)));
    }
    segments
}

/// A way to join a loose tree to the segments.
#[derive(Clone, Copy)]
struct Attachment {
    /// The index of the tree.
    tree: usize,
    /// The bone of the segment that it would hang from.
    bone: usize,
    /// The distance from the tree's root to that segment's skin.
    gap: f32,
}

/// The attachment with the smallest gap, or `None` if no tree is left.
fn nearest_attachment(
    rig: &Rig,
    loose_trees: &[BoneTree],
    segments: &[Segment],
) -> Option<Attachment> {
    let mut nearest: Option<Attachment> = None;
    for (index, tree) in loose_trees.iter().enumerate() {
        let root_position = rig.bind_position(tree.root);
        for segment in segments {
            for &point in &segment.skin {
                let gap = (point - root_position).norm();
                if nearest.is_none_or(|nearest| gap.total_cmp(&nearest.gap).is_lt()) {
                    nearest = Some(Attachment {
                        tree: index,
                        bone: segment.bone,
                        gap,
                    });
                }
            }
        }
    }
    nearest
}

/// The indices of the segments that hang from the segment of `bone`.
fn children(segments: &[Segment], bone: usize) -> impl Iterator<Item = usize> {
    (0..segments.len()).filter(move |&child| segments[child].parent_bone == Some(bone))
}

/// Whether several segments hang from that of `bone`, or from one under it, as from a trunk.
fn has_fork(segments: &[Segment], bone: usize) -> bool {
    children(segments, bone).count() > 1
        || children(segments, bone).any(|child| has_fork(segments, segments[child].bone))
}

/// How long a segment counts as: from its joint to where it ends, but less if it has little skin.
fn effective_length(segments: &[Segment], segment: &Segment) -> f32 {
    /// A segment with a smaller fraction of the skin is a whisker or a helper bone, however far it
    /// reaches, so its length is scaled down.
    const MIN_SKIN_FRACTION: f32 = 0.004;
    /// The limit of the length, in diagonals of the skin's bounding box. A bone can be far from the
    /// skin that it moves.
    const MAX_DIAGONALS: f32 = 1.5;

    let (min, max) = math::bounds(segment.skin.iter().copied());
    let length = if segment.parent_bone.is_some() {
        let to_end_of_skin = 2.0 * (segment.centre() - segment.joint).norm();
        let reach = children(segments, segment.bone)
            .map(|child| (segments[child].joint - segment.joint).norm())
            .fold(to_end_of_skin, f32::max);
        reach.min(MAX_DIAGONALS * (max - min).norm())
    } else {
        // The first segment has no joint, so its skin alone counts.
        (max - min).max()
    };

    let total_points: usize = segments.iter().map(|other| other.skin.len()).sum();
    let skin_fraction = segment.skin.len() as f32 / total_points as f32;
    (skin_fraction / MIN_SKIN_FRACTION).min(1.0) * length
}

/// The index of the segment to merge into its parent, so that the shortest segment grows or goes.
/// Returns `None` once the segments are long enough and few enough.
fn next_to_merge(segments: &[Segment], min_length: f32) -> Option<usize> {
    let lengths: Vec<_> = segments
        .iter()
        .map(|segment| effective_length(segments, segment))
        .collect();
    let shortest = (0..segments.len())
        .min_by(|&a, &b| lengths[a].total_cmp(&lengths[b]))
        .unwrap_or(0);
    if lengths[shortest] >= min_length && segments.len() <= MAX_FITTED_LIMBS {
        return None;
    }

    let child_indices: Vec<_> = children(segments, segments[shortest].bone).collect();
    if segments[shortest].parent_bone.is_none() {
        // The first segment has no parent to merge into, so it takes in its largest child.
        let largest_child = child_indices
            .iter()
            .copied()
            .max_by_key(|&child| segments[child].skin.len());
        return Some(largest_child.unwrap_or(1));
    }
    match child_indices[..] {
        // Short neighbours pair up. Otherwise a chain of short bones would all go to its first.
        [only_child] if lengths[only_child] < min_length => Some(only_child),
        _ => Some(shortest),
    }
}

/// Removes a segment, and gives its skin and its children to its parent.
fn merge_into_parent(segments: &mut Vec<Segment>, index: usize) {
    let removed = segments.remove(index);
    for segment in segments {
        if Some(segment.bone) == removed.parent_bone {
            segment.skin.extend(&removed.skin);
        } else if segment.parent_bone == Some(removed.bone) {
            segment.parent_bone = removed.parent_bone;
        }
    }
}

/// The horizontal axis that the body faces along, X or Z: the one that lies in its mirror plane.
fn forward_axis(segments: &[Segment]) -> Vec3 {
    /// Z is the usual axis, so X wins only if the asymmetry across Z is under this fraction of that
    /// across X.
    const MAX_ASYMMETRY_RATIO: f32 = 0.5;

    let centres: Vec<_> = segments.iter().map(Segment::centre).collect();
    // An upright body is nearly the same from the front and from behind, so symmetry is trusted
    // only for one that is longer along X than it is tall.
    let (min, max) = math::bounds(centres.iter().copied());
    let is_long = max.x - min.x > max.y - min.y;
    if is_long
        && asymmetry(&centres, Vec3::z()) < MAX_ASYMMETRY_RATIO * asymmetry(&centres, Vec3::x())
    {
        Vec3::x()
    } else {
        Vec3::z()
    }
}

/// How unlike their mirror image some points are, across the plane through their mean that has this
/// `normal`. It is the sum of the distances from each mirrored point to the nearest real one.
fn asymmetry(points: &[Vec3], normal: Vec3) -> f32 {
    let mean = points.iter().sum::<Vec3>() / points.len() as f32;
    let distance_to_nearest = |mirrored: Vec3| {
        let distances = points.iter().map(|&point| (point - mirrored).norm());
        distances.fold(f32::MAX, f32::min)
    };
    points
        .iter()
        .map(|&point| point - normal * 2.0 * (point - mean).dot(&normal))
        .map(distance_to_nearest)
        .sum()
}
