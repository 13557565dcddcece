//! Plans retargeting: how the bones of a host follow those of the source, the rig that a clip was
//! made for.
//!
//! Poses are carried over in model space, so units, up axes and the nodes above the hips do not
//! matter. Most bones take only a rotation, and so the host keeps its proportions. Where both files
//! have the same rig, the plan also finds the [`Twin`]s whose tracks can simply be copied.
//!
//! The "host" is the character that is to play the clip. A rig's `bones` list has every node of its
//! model, meshes included, with the root at index 0. A rig with no `skins` has no mesh. An
//! `Alignment` lays the source's skeleton onto the host's, and its `facing` is the one rotation
//! that makes the two face alike.

use super::{
    baked_clip::Channel,
    foot_shape::ANKLE_HEIGHT,
    retarget_check,
    twins::{self, Twin, offset},
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    problem::listed,
    rig::{MatchKind, Matching, Rig, Role, align, limb_joints},
};
use std::{collections::BTreeSet, sync::Arc};

/// Two bones have the same axes if the offsets from their parents, and their bind rotations, are
/// within this angle.
const SAME_AXES_RADIANS: f32 = 0.6;

/// How near to its rest pose a bone counts as resting: in radians for its rotation, and as a
/// fraction of its offset from its parent for its position.
pub const AT_REST: f32 = 0.005;

/// How one of the host's bones follows one of the source's.
#[derive(Clone, Copy)]
pub struct Follow {
    /// The bone's index in the source rig.
    pub source_bone: usize,
    /// What the source bone's rotation is multiplied by, on the right, to make up for the host
    /// bone's other axes and bind pose.
    pub correction: Quat,
    /// Whether it takes the position too, as the hips do. Other bones keep the host's proportions.
    pub follows_position: bool,
}

/// How to carry the clips of one rig over to another.
pub struct RetargetPlan<'a> {
    /// The rig that is to play the clips.
    pub host: &'a Arc<Rig>,
    /// The rig that the clips were made for.
    pub source: &'a Arc<Rig>,
    /// Whether the two have the same bone names and bone axes, so rotations need no correction.
    pub same_rig: bool,
    /// Whether the source rests in some frame of a clip, with no bind pose to go by. Its rest pose
    /// then says nothing of where its hips stand.
    pub is_posed: bool,
    /// The rotation from the source's model space to the host's.
    pub rotation: Quat,
    /// The factor from distances in the source's model space to those in the host's.
    pub scale: f32,
    /// For each of the host's bones: the source bone that it follows, if any.
    pub follows: Vec<Option<Follow>>,
    /// For each of the host's bones: the source node whose tracks it can copy, if any.
    pub twins: Vec<Option<Twin>>,
    /// Whether the bones are equally long in both rigs, so that position tracks need no change.
    pub has_same_bone_lengths: bool,
    /// The position of each of the host's joints in the bind pose, as its skin shows it.
    pub host_joints: Vec<Vec3>,
    /// The same for the source.
    pub source_joints: Vec<Vec3>,
    /// What takes the source's bind pose onto the floor of its clips, in its model space. It is zero
    /// unless the source rests off the floor, as one does whose hips are at the origin.
    pub bind_to_floor: Vec3,
}

/// The transforms of all of the host's bones in one pose.
struct HostPose {
    locals: Vec<Mat4>,
    in_model: Vec<Mat4>,
}

impl<'a> RetargetPlan<'a> {
    /// Matches the bones of the two rigs. It fails if none match, or if the result would bend the host
    /// out of shape, with a message for the user.
    pub fn new(host: &'a Arc<Rig>, source: &'a Arc<Rig>) -> Result<Self, String> {
        let renames = &[];
        let by_name = Self::for_matching(host, source, &Matching::new(host, source, renames)?)?;
        if retarget_check::fault(&by_name).is_none() {
            return Ok(by_name);
        }

        // One name can mean different bones in two rigs, as `LeftLeg` does.
        let by_role = Self::for_matching(host, source, &Matching::by_role(host, source))?;
        match retarget_check::fault(&by_role) {
            Some(fault) => Err(fault),
            None => Ok(by_role),
        }
    }

    fn for_matching(
        host: &'a Arc<Rig>,
        source: &'a Arc<Rig>,
        matching: &Matching,
    ) -> Result<Self, String> {
        let host_joints = limb_joints::as_skin_shows(host);
        let source_joints = limb_joints::as_skin_shows(source);
        let alignment = align::align_joints(host, source, matching, &host_joints, &source_joints);
        let pairs = pair_bones(host, source, &alignment);
        if pairs.is_empty() {
            let bones = source.joints().map(|bone| &source.bones[bone].name);
            return Err(format!(
                "none of its bones is on the host: {}. Use clips made for this rig, or for a humanoid.",
                listed(bones)
            ));
        }

        let same_rig = is_same_rig(host, source, matching, &pairs);
        let follows = plan_follows(host, &pairs, same_rig);
        // A file with no mesh may rest in any pose, so its alignment is no reason to rotate it.
        let rotation = if same_rig && source.skins.is_empty() {
            Quat::identity()
        } else {
            alignment.facing
        };

        // Only the bones of one and the same rig can be twins.
        let followed_bones: Vec<Option<usize>> = if same_rig {
            follows
                .iter()
                .map(|follow| follow.map(|follow| follow.source_bone))
                .collect()
        } else {
            vec![None; follows.len()]
        };
        // With `from_root`, the nodes above the bones can be twins too.
        let find_twins = |scale: f32, from_root: bool| {
            twins::find(host, source, &followed_bones, scale, from_root)
        };
        let find_bone_twins = |scale: f32| {
            let from_root = false;
            find_twins(scale, from_root)
        };
        // Two rigs have the same build if most of their bones are equally long at this scale.
        let same_build = twins::have_same_build(host, source, &find_bone_twins(alignment.scale));

        // On another build, strides and crouches scale with the legs.
        let scale = match (
            leg_length(host, &host_joints),
            leg_length(source, &source_joints),
        ) {
            (Some(host_leg), Some(source_leg)) if !same_build => host_leg / source_leg,
            _ => alignment.scale,
        };

        // A travelling bone with no twin is carried over in model space, which includes the motion
        // of the nodes above it. Copying their tracks as well would apply that motion twice.
        let mut twins = find_twins(scale, same_rig && rotation.angle() == 0.0);
        let has_traveller_without_twin = follows.iter().zip(&twins).any(|(follow, twin)| {
            twin.is_none() && follow.is_some_and(|follow| follow.follows_position)
        });
        if has_traveller_without_twin {
            twins = find_bone_twins(scale);
        }

        Ok(Self {
            host,
            source,
            same_rig,
            is_posed: alignment.is_posed,
            rotation,
            scale,
            follows,
            twins,
            has_same_bone_lengths: same_build,
            host_joints,
            source_joints,
            bind_to_floor: Vec3::zeros(),
        })
    }

    /// Sets [`Self::bind_to_floor`]. `source_poses` are samples of the source's clips in model space,
    /// and are read only if its bind pose does not stand on the floor.
    pub fn find_source_floor(&mut self, source_poses: impl Iterator<Item = Vec<Mat4>>) {
        /// An ankle that is further than this from its usual height, in leg lengths, does not stand.
        const STANDING_TOLERANCE: f32 = 0.25;
        /// The lower foot is taken to be flat on the floor for at least this fraction of the time.
        const STANDING_FRACTION: f32 = 0.2;

        let humanoid = &self.source.humanoid;
        let (Some(stance), Some(leg), Some(left), Some(right)) = (
            humanoid.stance(self.source),
            leg_length(self.source, &self.source_joints),
            humanoid.bone(Role::LeftFoot),
            humanoid.bone(Role::RightFoot),
        ) else {
            return;
        };
        let up = stance * Vec3::y();
        let standing_height = ANKLE_HEIGHT * leg;
        let bind_height = self.source.bind_position(left).dot(&up);
        if (bind_height - standing_height).abs() < STANDING_TOLERANCE * leg {
            return;
        }

        let lower_ankle = |pose: Vec<Mat4>| {
            math::position(&pose[left])
                .dot(&up)
                .min(math::position(&pose[right]).dot(&up))
        };
        let mut heights: Vec<f32> = source_poses.map(lower_ankle).collect();
        let clip_height = math::percentile(&mut heights, STANDING_FRACTION).unwrap_or(bind_height);
        let is_off_ground =
            |floor_height: f32| clip_height - floor_height > STANDING_TOLERANCE * leg;
        // A clip that never touches down, such as a hang, says nothing of where its floor is.
        let height = if is_off_ground(standing_height) && is_off_ground(bind_height) {
            standing_height
        } else {
            clip_height
        };
        self.bind_to_floor = up * (height - bind_height);
    }

    /// Whether a source bone may be "held": kept still in a rest pose that belongs to the clips. A
    /// clip may have no track for such a bone, and the host's bone must still take that pose.
    pub fn is_held(&self, bone: usize) -> bool {
        let bones = &self.source.bones;
        let Some(parent) = bones[bone].parent else {
            return false;
        };
        // With no mesh, there is no bind pose to compare the rest pose with.
        if self.source.skins.is_empty() {
            return self.same_rig || self.is_posed;
        }

        let local_bind = math::inverse(&bones[parent].bind) * bones[bone].bind;
        let rest_rotation = math::rotation(&self.source.local_rest(bone));
        math::rotation(&local_bind).angle_to(&rest_rotation) > AT_REST
    }

    /// The source's bones and channels whose tracks can change one `channel` of the local transform
    /// of `host_bone`, which follows `source_bone`.
    pub fn contributing_channels(
        &self,
        host_bone: usize,
        source_bone: usize,
        channel: Channel,
    ) -> Vec<(usize, Channel)> {
        // The local transform depends on the source's bones between the one that it follows and
        // the one that its parent follows. Their common ancestors move both alike, and cancel out.
        let chain_to_root = |bone: usize| {
            self.source
                .bone_and_ancestors(bone)
                .collect::<BTreeSet<_>>()
        };
        let parent_chain = self
            .host
            .above(host_bone)
            .find_map(|ancestor| self.follows[ancestor])
            .map(|parent| chain_to_root(parent.source_bone))
            .unwrap_or_default();
        let mut between: BTreeSet<usize> = chain_to_root(source_bone)
            .symmetric_difference(&parent_chain)
            .copied()
            .collect();
        if channel == Channel::Rotation {
            return between
                .into_iter()
                .map(|bone| (bone, Channel::Rotation))
                .collect();
        }

        // The followed bone's scale does not move its joint, so that bone is added apart, below.
        between.remove(&source_bone);
        // A foot that is no child of its shin is still put at the shin's end.
        for [_, shin, foot, _] in Role::LEGS {
            if self.host.humanoid.bone(foot) == Some(host_bone)
                && let Some(shin) = self.host.humanoid.bone(shin)
                && let Some(follow) = self.follows[shin]
            {
                between.extend(chain_to_root(follow.source_bone));
            }
        }

        let all_channels = [Channel::Position, Channel::Rotation, Channel::Scale];
        between
            .into_iter()
            .flat_map(|bone| all_channels.map(|channel| (bone, channel)))
            .chain([
                (source_bone, Channel::Position),
                (source_bone, Channel::Rotation),
            ])
            .collect()
    }

    /// The host's local transforms for one model-space pose of the source.
    pub fn host_locals(&self, source_pose: &[Mat4]) -> Vec<Mat4> {
        let pose = self.host_pose(source_pose, &[]);

        // A detached foot goes at the end of its shin, which is known only after a first pass.
        let pinned_feet: Vec<(usize, Vec3)> = Role::LEGS
            .into_iter()
            .filter_map(|roles| self.detached_foot(roles, &pose.in_model))
            .collect();
        if pinned_feet.is_empty() {
            pose.locals
        } else {
            self.host_pose(source_pose, &pinned_feet).locals
        }
    }

    /// For a leg of the host whose foot is no child of its shin: that foot, and where the shin ends
    /// in a model-space pose. A clip for the same rig already has the foot there.
    fn detached_foot(&self, roles: [Role; 4], host_pose: &[Mat4]) -> Option<(usize, Vec3)> {
        let [_, shin, foot, _] = roles;
        let shin = self.host.humanoid.bone(shin)?;
        let foot = self.host.humanoid.bone(foot)?;
        if self.same_rig || self.host.is_under(foot, shin) {
            return None;
        }

        let bind_to_posed = host_pose[shin] * math::inverse(&self.host.bones[shin].bind);
        Some((
            foot,
            math::point(&bind_to_posed, self.host.bind_position(foot)),
        ))
    }

    /// Poses the host, from the root down, for one model-space pose of the source. `pinned` gives
    /// the model-space positions of some following bones outright.
    fn host_pose(&self, source_pose: &[Mat4], pinned: &[(usize, Vec3)]) -> HostPose {
        let mut locals = vec![Mat4::identity()];
        let mut in_model = vec![Mat4::identity()];
        for (index, bone) in self.host.bones.iter().enumerate().skip(1) {
            // A bone that follows nothing keeps its rest transform relative to its parent.
            let parent = bone.parent.unwrap_or(0);
            let mut transform: Mat4 =
                in_model[parent] * math::inverse(&self.host.bones[parent].rest) * bone.rest;

            if let Some(follow) = self.follows[index] {
                let source_transform = &source_pose[follow.source_bone];
                let rotation = self.rotation * math::rotation(source_transform) * follow.correction;
                let pin = pinned
                    .iter()
                    .find(|&&(pinned_bone, _)| pinned_bone == index);
                let position = match pin {
                    Some(&(_, position)) => position,
                    None if follow.follows_position => self.travelling_position(
                        index,
                        follow.source_bone,
                        source_transform,
                        rotation,
                    ),
                    None => math::position(&transform),
                };
                // `math::rotation` takes a mirrored bone's X axis to be the reversed one.
                let mirror = Vec3::new(transform.determinant().signum(), 1.0, 1.0);
                transform = Mat4::new_translation(&position)
                    * rotation.to_homogeneous()
                    * Mat4::new_nonuniform_scaling(&(mirror * math::scale(&transform)));
            }

            locals.push(math::inverse(&in_model[parent]) * transform);
            in_model.push(transform);
        }
        HostPose { locals, in_model }
    }

    /// The model-space position of a host bone that takes its source bone's position too.
    /// `host_rotation` is the model-space rotation that it has been given.
    fn travelling_position(
        &self,
        host_bone: usize,
        source_bone: usize,
        source_transform: &Mat4,
        host_rotation: Quat,
    ) -> Vec3 {
        // On the same rig, or with no bind pose to measure from, the position is taken as it is.
        if self.same_rig || self.is_posed {
            return self.rotation * math::position(source_transform) * self.scale;
        }

        // Otherwise the host's pivot moves from its bind position as the source's does, to scale,
        // and the bone's joint swings about that pivot.
        let (host_pivot, source_pivot) = self.pivots(host_bone, source_bone);
        let source_from_bind =
            source_transform * math::inverse(&self.source.bones[source_bone].bind);
        let source_travel =
            math::point(&source_from_bind, source_pivot) - source_pivot - self.bind_to_floor;
        let host_from_bind =
            host_rotation * math::rotation(&self.host.bones[host_bone].bind).inverse();
        host_pivot
            + self.rotation * source_travel * self.scale
            + host_from_bind * (self.host.bind_position(host_bone) - host_pivot)
    }

    /// The points of the host and of the source that travel alike, in the bind pose. For most bones
    /// they are the joints. Rigs put their hips bone anywhere from the knees to the waist, so that
    /// one goes by the point between the thighs.
    fn pivots(&self, host_bone: usize, source_bone: usize) -> (Vec3, Vec3) {
        let between_thighs =
            |rig: &Rig| rig.humanoid.between(rig, Role::LeftThigh, Role::RightThigh);
        if self.source.humanoid.bone(Role::Hips) == Some(source_bone)
            && let Some(host_pivot) = between_thighs(self.host)
            && let Some(source_pivot) = between_thighs(self.source)
        {
            return (host_pivot, source_pivot);
        }
        (
            self.host.bind_position(host_bone),
            self.source.bind_position(source_bone),
        )
    }
}

/// A bone of the source, and the host's bone that matches it.
struct BonePair {
    source: usize,
    host: usize,
    /// The [`Follow::correction`] that the bind poses call for.
    correction: Quat,
}

/// The matched bones, without host nodes such as `Armature` that only hold the body.
fn pair_bones(host: &Rig, source: &Rig, alignment: &align::Alignment) -> Vec<BonePair> {
    let mut pairs = Vec::new();
    for source_bone in source.joints() {
        if let Some(placement) = alignment.bones[source_bone]
            && !align::is_armature_root(host, placement.host_bone)
        {
            let aligned_bind = placement.rotation * bind_rotation(source, source_bone);
            pairs.push(BonePair {
                source: source_bone,
                host: placement.host_bone,
                correction: aligned_bind.inverse() * bind_rotation(host, placement.host_bone),
            });
        }
    }
    pairs
}

/// Whether the source has the host's rig: all bones are matched by name, and nine in ten have the
/// same axes, not counting one. `pairs` must not be empty.
///
/// A file of clips for the host's rig often rests in some frame of a clip, so corrections from its
/// rest pose would be wrong.
fn is_same_rig(host: &Rig, source: &Rig, matching: &Matching, pairs: &[BonePair]) -> bool {
    let is_matched_by_name = matching
        .bones
        .iter()
        .flatten()
        .all(|&(_, kind)| kind != MatchKind::Role);
    if !is_matched_by_name {
        return false;
    }

    let has_same_axes = |pair: &BonePair| {
        // Offsets do not show a bone's roll. A bind pose does, but that needs a file with a mesh.
        offset(source, pair.source).angle(&offset(host, pair.host)) < SAME_AXES_RADIANS
            && (source.skins.is_empty() || pair.correction.angle() < SAME_AXES_RADIANS)
    };
    let agreeing = pairs.iter().filter(|&pair| has_same_axes(pair)).count();
    agreeing * 10 >= (pairs.len() - 1) * 9
}

/// How each of the host's bones follows the source. The hips travel, and so does each bone that
/// has no following bone above it to carry it along.
fn plan_follows(host: &Rig, pairs: &[BonePair], same_rig: bool) -> Vec<Option<Follow>> {
    // Parents come before their children, so the lowest index stands in for hips that are missing.
    let hips = host
        .humanoid
        .bone(Role::Hips)
        .or_else(|| pairs.iter().map(|pair| pair.host).min());
    let is_paired = |host_bone: usize| pairs.iter().any(|pair| pair.host == host_bone);

    let mut follows = vec![None; host.bones.len()];
    for pair in pairs {
        let is_carried = host.above(pair.host).any(is_paired);
        follows[pair.host] = Some(Follow {
            source_bone: pair.source,
            correction: if same_rig {
                Quat::identity()
            } else {
                pair.correction
            },
            follows_position: Some(pair.host) == hips || !is_carried,
        });
    }

    if !same_rig
        && let Some(hips) = hips
        && let Some(hips_follow) = follows[hips]
        && let Some(pelvis) = separate_pelvis(host, hips)
        && follows[pelvis].is_none()
    {
        // The pelvis moves rigidly with the hips.
        let correction = hips_follow.correction
            * bind_rotation(host, hips).inverse()
            * bind_rotation(host, pelvis);
        follows[pelvis] = Some(Follow {
            correction,
            ..hips_follow
        });
    }
    follows
}

/// In a rig whose thighs are not under its hips: the bone that carries both, if it is a part of
/// the body. It may have skin, which must not stay behind.
fn separate_pelvis(rig: &Rig, hips: usize) -> Option<usize> {
    let thigh = rig.humanoid.bone(Role::LeftThigh)?;
    if rig.is_under(thigh, hips) {
        return None;
    }
    let pelvis = rig.above(hips).find(|&bone| rig.is_under(thigh, bone))?;
    (!align::is_armature_root(rig, pelvis)).then_some(pelvis)
}

/// The length of the left thigh and shin together, if the rig has such a leg. `joints` has the
/// position of each of its bones.
pub(super) fn leg_length(rig: &Rig, joints: &[Vec3]) -> Option<f32> {
    let [thigh, shin, foot, _] = Role::LEGS[0];
    let hip = joints[rig.humanoid.bone(thigh)?];
    let knee = joints[rig.humanoid.bone(shin)?];
    let ankle = joints[rig.humanoid.bone(foot)?];
    let length = (hip - knee).norm() + (knee - ankle).norm();
    (length > 0.0).then_some(length)
}

/// A bone's rotation in the bind pose, in model space.
fn bind_rotation(rig: &Rig, bone: usize) -> Quat {
    math::rotation(&rig.bones[bone].bind)
}
