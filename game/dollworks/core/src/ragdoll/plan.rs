//! Checks a list of limbs against a rig, turns its names into indices, and fits a capsule to each
//! limb that has no radius. Everything here is in the model's space, in its bind pose.
//!
//! A rig's `bones` are all of its model's nodes: joints, meshes and others, and the root is the one
//! at index 0. The *first limb* is the one that the others hang from. A limb's *frame* is its
//! orientation, with Y along the limb.

use super::{
    capsule::Capsule,
    humanoid_limbs::humanoid_limbs,
    limb::{JointKind, Limb, ResolvedLimb},
    planned_limb::PlannedLimb,
    skin_limbs::skin_limbs,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    problem::{Problem, ProblemKind},
    rig::{BoneKind, Rig, Role},
    tailor::{self, BodyShape},
};
use std::sync::Arc;

/// The most limbs that a ragdoll can have, since each takes one bit of the physics engine's solver
/// groups, the masks that say which limbs collide.
const MAX_LIMBS: usize = 32;

/// A ragdoll's limbs and joints, worked out for one rig. Characters with the same model share it.
pub struct RagdollPlan {
    /// The limbs, with parents before their children.
    pub limbs: Vec<PlannedLimb>,
    /// For each bone, the limb that drives it. It is `None` for a bone that the ragdoll need not
    /// place, such as one that its parent carries along.
    pub driving_limb_of_bone: Vec<Option<usize>>,
    /// How a whole humanoid stands: X to its left, Y up, Z ahead. It is `None` for any other rig.
    pub bind_stance_rotation: Option<Quat>,
}

/// Plans, by the rig's id and the list of limbs.
static PLANS: Cache<(u64, Vec<Limb>), RagdollPlan> = Cache::small("ragdoll plans");

/// The rig's id, the bone and capsule of each limb, and the body shape.
type ShapedKey = (u64, Vec<(usize, Capsule)>, BodyShape);
/// Each limb's capsule on a shaped body.
static SHAPED: Cache<ShapedKey, Vec<Capsule>> = Cache::small("ragdoll shaped");

impl RagdollPlan {
    /// The cached plan for a rig and a list of limbs. With an empty list, limbs are fitted to the
    /// rig. `character` is the name to report a problem under.
    pub fn shared(rig: &Rig, limbs: &[Limb], character: &str) -> Result<Arc<Self>, Problem> {
        PLANS.get((rig.id, limbs.to_vec()), || {
            let resolved = if limbs.is_empty() {
                automatic_limbs(rig)
                    .map_err(|reason| Problem::new(ProblemKind::NotHumanoid, character, reason))?
            } else {
                resolve(rig, limbs)
                    .map_err(|reason| Problem::new(ProblemKind::BadSetting, character, reason))?
            };
            Ok(Self::new(rig, &resolved))
        })
    }

    fn new(rig: &Rig, resolved: &[ResolvedLimb]) -> Self {
        let total_mass: f32 = resolved.iter().map(|entry| entry.limb.mass).sum();
        let limbs: Vec<_> = resolved
            .iter()
            .map(|entry| plan_limb(rig, entry, total_mass))
            .collect();
        let drivers = (0..rig.bones.len())
            .map(|bone| driver_of(rig, &limbs, bone))
            .collect();
        let stance = rig
            .humanoid
            .stance(rig)
            .filter(|_| rig.humanoid.is_complete());
        let mut plan = Self {
            limbs,
            driving_limb_of_bone: drivers,
            bind_stance_rotation: stance,
        };

        // The drivers say which skin goes with each limb, so only now can the rough capsules be
        // replaced.
        let skins = plan.group_by_limb(rig, rig.bind_vertices());
        for ((planned, skin), entry) in plan.limbs.iter_mut().zip(skins).zip(resolved) {
            let limb = &entry.limb;
            if limb.radius > 0.0 {
                let joint = rig.bind_position(planned.bone);
                planned.capsule = Capsule {
                    ends: [joint + limb.from, joint + limb.to],
                    radius: limb.radius,
                };
            } else if let Some(fitted) = Capsule::around(&skin, planned.bind_axes) {
                planned.capsule = fitted;
            }
        }
        plan
    }

    /// This plan for a body of another shape. Each capsule grows or shrinks as the skin round it
    /// does, whether it was fitted or set by hand.
    pub fn for_body_shape(self: Arc<Self>, rig: &Arc<Rig>, shape: &BodyShape) -> Arc<Self> {
        // The physique is the weight, muscle and head sliders. Height and skin tone reshape no
        // capsule.
        if !shape.changes_physique() && shape.blend_shapes.is_empty() {
            return self;
        }

        let bones_and_capsules: Vec<_> = self
            .limbs
            .iter()
            .map(|limb| (limb.bone, limb.capsule))
            .collect();
        let key = (rig.id, bones_and_capsules, shape.without_height_and_tone());
        let capsules = SHAPED.get_or_make(key, || self.shaped_capsules(rig, shape));

        let mut limbs = self.limbs.clone();
        for (limb, &capsule) in limbs.iter_mut().zip(capsules.iter()) {
            limb.capsule = capsule;
        }
        Arc::new(self.with_limbs(limbs))
    }

    fn shaped_capsules(&self, rig: &Arc<Rig>, shape: &BodyShape) -> Vec<Capsule> {
        let plain_skins = self.group_by_limb(rig, rig.bind_vertices());
        let shaped_skins = self.group_by_limb(rig, tailor::shaped_skin(rig, shape));
        self.limbs
            .iter()
            .zip(plain_skins.iter().zip(&shaped_skins))
            .map(|(limb, (plain, shaped))| {
                reshaped_capsule(limb, plain, shaped).unwrap_or(limb.capsule)
            })
            .collect()
    }

    /// A copy whose ball joints and self-collisions allow each of these poses, since a clip goes
    /// further than a limp body should. Each pose has every bone's world transform.
    pub fn widened_for_poses(&self, poses: impl Iterator<Item = Vec<Mat4>>) -> Self {
        let mut limbs = self.limbs.clone();
        for pose in poses {
            let capsules: Vec<_> = self.world_capsules(&pose).collect();
            for (limb, capsule) in limbs.iter_mut().zip(&capsules) {
                limb.no_collision_mask |= mask_of_limbs_near(capsule, &capsules);
                if limb.joint == JointKind::Ball
                    && let Some(parent) = limb.parent
                {
                    let needed = half_range_for_pose(limb, &self.limbs[parent], &pose);
                    limb.half_range_radians = limb.half_range_radians.sup(&needed);
                }
            }
        }
        self.with_limbs(limbs)
    }

    fn with_limbs(&self, limbs: Vec<PlannedLimb>) -> Self {
        Self {
            limbs,
            driving_limb_of_bone: self.driving_limb_of_bone.clone(),
            bind_stance_rotation: self.bind_stance_rotation,
        }
    }

    /// The indices of a limb itself, its parent, and so on up to the first limb.
    pub fn limb_and_ancestors(&self, limb: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(limb), |&limb| self.limbs[limb].parent)
    }

    /// The indices of the limbs whose parent is `limb`.
    pub fn children(&self, limb: usize) -> impl Iterator<Item = usize> {
        (limb..self.limbs.len()).filter(move |&child| self.limbs[child].parent == Some(limb))
    }

    /// The limb that a bone goes with: the one that drives it, or else its nearest driven ancestor.
    pub fn limb_of(&self, rig: &Rig, bone: usize) -> Option<usize> {
        rig.bone_and_ancestors(bone)
            .find_map(|bone| self.driving_limb_of_bone[bone])
    }

    /// Sorts vertices, each with the bone that moves it most, into a list for each limb.
    fn group_by_limb(&self, rig: &Rig, vertices: Vec<(usize, Vec3)>) -> Vec<Vec<Vec3>> {
        let mut skins = vec![Vec::new(); self.limbs.len()];
        for (bone, vertex) in vertices {
            if let Some(limb) = self.limb_of(rig, bone) {
                skins[limb].push(vertex);
            }
        }
        skins
    }

    /// Keeps from `pose` the world transform of each bone that a limb drives, and gives `None` for
    /// the other bones.
    pub fn driven_bone_transforms(
        &self,
        pose: impl IntoIterator<Item = Mat4>,
    ) -> Vec<Option<Mat4>> {
        self.driving_limb_of_bone
            .iter()
            .zip(pose)
            .map(|(driver, world)| driver.map(|_| world))
            .collect()
    }

    /// Each limb's capsule in the world, given each bone's world transform.
    pub fn world_capsules(&self, pose: &[Mat4]) -> impl Iterator<Item = Capsule> {
        self.limbs.iter().map(|limb| {
            limb.capsule
                .transformed(&(pose[limb.bone] * limb.inverse_bind))
        })
    }

    /// The distance to the first hit zone along a ray with a unit direction, and the bone of its limb.
    pub fn cast_ray(
        &self,
        pose: &[Mat4],
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<(f32, usize)> {
        self.hit_zones(pose)
            .into_iter()
            .filter_map(|(limb, capsule)| {
                let distance = capsule.cast_ray(origin, direction, max_distance)?;
                Some((distance, self.limbs[limb].bone))
            })
            .min_by(|(a, _), (b, _)| a.total_cmp(b))
    }

    /// The capsules that a shot can hit in a pose, each with the index of its limb. They are the
    /// limbs' own, and one in each gap along the spine.
    pub fn hit_zones(&self, pose: &[Mat4]) -> Vec<(usize, Capsule)> {
        /// The radius of a neck, as a fraction of that of the head or the chest.
        const NECK_FRACTION: f32 = 0.5;

        let capsules: Vec<Capsule> = self.world_capsules(pose).collect();
        let mut zones: Vec<_> = capsules.iter().copied().enumerate().collect();
        for (limb, planned) in self.limbs.iter().enumerate() {
            let thickness = match planned.role {
                Some(Role::Spine | Role::Chest) => 1.0,
                Some(Role::Head) => NECK_FRACTION,
                _ => continue,
            };
            if let Some(parent) = planned.parent {
                let [upper, lower] = [capsules[limb], capsules[parent]];
                // The filler is a blend of the two. It lies in the gap between their surfaces, which is
                // nearer to the thinner one's axis.
                let fraction_up = lower.radius / (lower.radius + upper.radius);
                let filler = Capsule {
                    ends: [0, 1].map(|end| lower.ends[end].lerp(&upper.ends[end], fraction_up)),
                    radius: lower.radius.min(upper.radius) * thickness,
                };
                zones.push((parent, filler));
            }
        }
        zones
    }
}

/// Changes a limb's capsule in radius, length and position, as much as one fitted to its skin
/// changes with the body's shape. Returns `None` if there is too little skin to fit one to.
fn reshaped_capsule(
    limb: &PlannedLimb,
    plain_skin: &[Vec3],
    shaped_skin: &[Vec3],
) -> Option<Capsule> {
    let plain = Capsule::around(plain_skin, limb.bind_axes)?;
    let shaped = Capsule::around(shaped_skin, limb.bind_axes)?;
    let capsule = limb.capsule;

    let radius = capsule.radius * shaped.radius / plain.radius;
    let length = capsule.length() * shaped.length() / plain.length();
    let centre = capsule.centre() + shaped.centre() - plain.centre();
    let direction = math::direction(capsule.ends[1] - capsule.ends[0]).unwrap_or_default();
    let centre_to_end = direction * (length / 2.0 - radius).max(0.0);
    Some(Capsule {
        ends: [centre - centre_to_end, centre + centre_to_end],
        radius,
    })
}

/// A mask with a bit for each other capsule that overlaps this one, or nearly does.
fn mask_of_limbs_near(capsule: &Capsule, all_capsules: &[Capsule]) -> u32 {
    /// The factor on the radius that makes a margin. A clip also moves bones that are not limbs,
    /// such as a clavicle, so a ragdoll cannot follow its path exactly.
    const RADIUS_FACTOR: f32 = 2.0;

    let inflated = Capsule {
        radius: RADIUS_FACTOR * capsule.radius,
        ..*capsule
    };
    let mut mask = 0_u32;
    for (index, other) in all_capsules.iter().enumerate() {
        if capsule != other && inflated.sinks_into(other) {
            mask |= 1 << index;
        }
    }
    mask
}

/// How far a ball joint must turn from its middle about each axis to take `pose`, in radians.
fn half_range_for_pose(limb: &PlannedLimb, parent: &PlannedLimb, pose: &[Mat4]) -> Vec3 {
    /// The sine of half of the largest such angle, which is about 144 degrees.
    const MAX_HALF_SINE: f32 = 0.95;

    let from_middle = parent
        .bind_axes_to_world(pose, limb.mid_range_axes)
        .inverse()
        * limb.bind_axes_to_world(pose, limb.bind_axes);
    from_middle
        .imag()
        .map(|half_sine| 2.0 * half_sine.abs().min(MAX_HALF_SINE).asin())
}

/// The limbs that a `RagdollController` uses when its list is empty, with their capsules filled in,
/// and with `mass` kilograms in all.
pub fn fit_limbs(rig: &Rig, mass: f32) -> Result<Vec<Limb>, FitLimbsError> {
    let automatic = automatic_limbs(rig).map_err(FitLimbsError)?;
    let mut limbs: Vec<_> = automatic.into_iter().map(|entry| entry.limb).collect();

    // Resolve the list afresh, since it goes by names, and those may not tell the bones apart.
    let resolved = resolve(rig, &limbs).map_err(FitLimbsError)?;
    let plan = RagdollPlan::new(rig, &resolved);
    for (limb, planned) in limbs.iter_mut().zip(&plan.limbs) {
        let joint = rig.bind_position(planned.bone);
        limb.from = planned.capsule.ends[0] - joint;
        limb.to = planned.capsule.ends[1] - joint;
        limb.radius = planned.capsule.radius;
        limb.mass = planned.mass_fraction * mass;
    }
    Ok(limbs)
}

/// The standard limbs for a humanoid, or limbs chosen from the skin for any other rig.
fn automatic_limbs(rig: &Rig) -> Result<Vec<ResolvedLimb>, String> {
    match humanoid_limbs(rig) {
        Some(limbs) => resolve(rig, &limbs),
        None => skin_limbs(rig),
    }
}

/// A limb whose bones have been found, but which is not yet in order.
struct UnsortedLimb<'a> {
    limb: &'a Limb,
    bone: usize,
    parent_bone: Option<usize>,
}

/// Checks a list of limbs and finds their bones. The result has parents first, and is otherwise in
/// the order of the list.
fn resolve(rig: &Rig, limbs: &[Limb]) -> Result<Vec<ResolvedLimb>, String> {
    if limbs.len() > MAX_LIMBS {
        return Err(format!(
            "Limbs has {} entries, and the limit is {MAX_LIMBS}. Remove the smallest.",
            limbs.len()
        ));
    }

    let mut bones = Vec::new();
    for limb in limbs {
        if let Some(rule) = limb.fault() {
            return Err(limb_error(limb, &format!("{rule}.")));
        }
        let bone = find_bone(rig, limb, &limb.bone)?;
        if bones.contains(&bone) {
            return Err(limb_error(limb, "its bone has two limbs. Remove one."));
        }
        bones.push(bone);
    }

    let mut unsorted = Vec::new();
    for (limb, &bone) in limbs.iter().zip(&bones) {
        let parent_bone = match limb.parent.trim() {
            "" => rig.above(bone).find(|ancestor| bones.contains(ancestor)),
            name => Some(find_bone(rig, limb, name)?),
        };
        unsorted.push(UnsortedLimb {
            limb,
            bone,
            parent_bone,
        });
    }
    sort_parents_first(unsorted)
}

/// Sorts limbs topologically. It fails unless they form one tree.
fn sort_parents_first(mut waiting: Vec<UnsortedLimb<'_>>) -> Result<Vec<ResolvedLimb>, String> {
    let mut sorted: Vec<ResolvedLimb> = Vec::new();
    while !waiting.is_empty() {
        let sorted_index = |bone: usize| sorted.iter().position(|entry| entry.bone == bone);
        let ready = waiting.iter().position(|entry| match entry.parent_bone {
            Some(parent_bone) => sorted_index(parent_bone).is_some(),
            // Only the first limb may have no parent.
            None => sorted.is_empty(),
        });
        let Some(ready) = ready else {
            return Err(limb_error(
                waiting[0].limb,
                "it is not joined to the other limbs. Set its Parent to one of their bones.",
            ));
        };

        let entry = waiting.remove(ready);
        let parent = entry.parent_bone.and_then(sorted_index);
        sorted.push(ResolvedLimb {
            limb: entry.limb.clone(),
            bone: entry.bone,
            parent,
        });
    }
    Ok(sorted)
}

/// Finds a bone that `limb` names, or says what is wrong with that limb.
fn find_bone(rig: &Rig, limb: &Limb, name: &str) -> Result<usize, String> {
    rig.find(name)
        .map_err(|error| limb_error(limb, &error.to_string()))
}

fn limb_error(limb: &Limb, reason: &str) -> String {
    format!("in Limbs, \"{}\" is wrong: {reason}", limb.bone)
}

/// Works out a limb's frame and joint range. Its capsule is a rough one, from the bones alone.
fn plan_limb(rig: &Rig, resolved: &ResolvedLimb, total_mass: f32) -> PlannedLimb {
    let limb = &resolved.limb;
    let bone = resolved.bone;
    let joint_position = rig.bind_position(bone);

    // The limb points along the first of these that is not zero.
    let to_children = mean_offset_to_children(rig, bone);
    let from_parent = joint_position - rig.bind_position(rig.bones[bone].parent.unwrap_or(0));
    let axis = [limb.axis, to_children, from_parent]
        .into_iter()
        .find_map(math::direction)
        .unwrap_or(Vec3::y());
    let frame = math::frame(axis, limb.bend_toward);

    // The ranges about the frame's X, Y and Z. A hinge is free only about X.
    let ranges = [&limb.bend, &limb.twist, &limb.lean];
    let free_axes = if limb.joint == JointKind::Hinge {
        Vec3::x()
    } else {
        Vec3::repeat(1.0)
    };
    let middle_angles =
        Vec3::from_fn(|i, _| free_axes[i] * (ranges[i].end + ranges[i].start).to_radians() / 2.0);
    let half_range =
        Vec3::from_fn(|i, _| free_axes[i] * (ranges[i].end - ranges[i].start).to_radians() / 2.0);
    let middle_swing = Quat::new(Vec3::new(middle_angles.x, 0.0, middle_angles.z));
    let middle_twist = Quat::new(Vec3::y() * middle_angles.y);

    PlannedLimb {
        bone,
        parent: resolved.parent,
        role: rig
            .humanoid
            .role(bone)
            .filter(|_| rig.humanoid.is_complete()),
        joint_position,
        inverse_bind: math::inverse(&rig.bones[bone].bind),
        capsule: rough_capsule(rig, joint_position, axis, to_children.norm()),
        mass_fraction: limb.mass / total_mass,
        joint: limb.joint,
        bind_axes: frame,
        mid_range_axes: frame * middle_swing * middle_twist,
        half_range_radians: half_range,
        no_collision_mask: 0,
    }
}

/// The mean offset from a bone to its child joints, or zero if it has none.
fn mean_offset_to_children(rig: &Rig, bone: usize) -> Vec3 {
    let origin = rig.bind_position(bone);
    let offsets: Vec<Vec3> = rig
        .joints()
        .filter(|&child| rig.bones[child].parent == Some(bone))
        .map(|child| rig.bind_position(child) - origin)
        .collect();
    offsets.iter().copied().sum::<Vec3>() / offsets.len().max(1) as f32
}

/// A capsule along a bone, for a limb with no skin to measure.
fn rough_capsule(rig: &Rig, joint: Vec3, axis: Vec3, bone_length: f32) -> Capsule {
    /// The smallest size that a skeleton counts as, in the model's units.
    const MIN_SKELETON_SIZE: f32 = 1e-3;
    /// The shortest that a bone counts as, as a fraction of the skeleton's size.
    const MIN_LENGTH: f32 = 0.1;
    /// The smallest radius, as a fraction of the skeleton's size.
    const MIN_RADIUS: f32 = 0.04;
    /// The usual radius, as a fraction of the bone's length.
    const RADIUS: f32 = 0.15;
    /// Where the centres of the ends are along the bone, so that the caps stay about within it.
    const END_FRACTIONS: [f32; 2] = [0.2, 0.8];

    let skeleton_size = rig
        .joints()
        .map(|other| (rig.bind_position(other) - joint).norm())
        .fold(MIN_SKELETON_SIZE, f32::max);
    let length = bone_length.max(MIN_LENGTH * skeleton_size);
    Capsule {
        ends: END_FRACTIONS.map(|fraction| joint + axis * length * fraction),
        radius: (RADIUS * length).max(MIN_RADIUS * skeleton_size),
    }
}

/// The limb that must place a bone, if any.
///
/// A limb drives its bone, and the skeleton carries along the bones under that. Any other joint
/// would be left behind in a fall, and its skin with it, so it may need a driver too.
fn driver_of(rig: &Rig, limbs: &[PlannedLimb], bone: usize) -> Option<usize> {
    if let Some(limb) = limbs.iter().position(|limb| limb.bone == bone) {
        return Some(limb);
    }
    if rig.bones[bone].kind != BoneKind::Joint
        || limbs.iter().any(|limb| rig.is_under(bone, limb.bone))
    {
        return None;
    }

    // A bone above the limbs, such as the root, stays behind unless it moves skin.
    let first_limb_under = |ancestor: usize| {
        limbs
            .iter()
            .position(|limb| rig.is_under(limb.bone, ancestor))
    };
    // A bone's `weight` is the sum of its skin weights over all vertices.
    let moves_skin = rig.bones[bone].weight > 0.0;
    if let Some(limb) = first_limb_under(bone) {
        return moves_skin.then_some(limb);
    }

    // What is left is on a side branch, such as an IK control. It goes with the nearest limb if it
    // moves skin, or if it is the top of a branch of the armature.
    let is_branch_top = rig.bones[bone].parent.and_then(first_limb_under).is_some();
    // `carries` is true if the bone, or one under it, moves any vertex.
    let is_in_armature = rig.bones[bone].carries
        || rig
            .above(bone)
            .any(|ancestor| ancestor != 0 && first_limb_under(ancestor).is_some());
    if moves_skin || (is_branch_top && is_in_armature) {
        let distance = |limb: usize| limbs[limb].capsule.distance(rig.bind_position(bone));
        (0..limbs.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    } else {
        None
    }
}

/// The error for a rig to which no limbs can be fitted. Its text has the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FitLimbsError(String);

/// Lets `?` pass the error on from a function whose error is a message.
impl From<FitLimbsError> for String {
    fn from(FitLimbsError(message): FitLimbsError) -> Self {
        message
    }
}
