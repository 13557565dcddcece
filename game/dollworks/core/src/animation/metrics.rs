//! The measures of a humanoid that its motions are fitted to.
//!
//! They are in "upright space": the model's units, with the floor at 0, Y up, Z ahead and X to the
//! left. It is the same for every humanoid, whichever axes its file uses.

use super::{limb::Limb, local_pose::LocalPose, pose::Pose};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    rig::{Rig, Role},
};
use nalgebra::Vector2;
use std::sync::Arc;

// These are fractions of the body's height.
/// Soles that are nearer to the floor than this stand on it.
const MAX_FLOOR_GAP: f32 = 0.004;
/// A model that is further than this from its origin along an axis was not made to stand on it.
const MAX_ORIGIN_DISTANCE: f32 = 0.2;

// A sole is marked where it reaches furthest in directions that point down, and slant by these
// amounts for each unit of depth. The steep ones find the heel and the toes of a foot that rolls.
const SOLE_SLANTS_AHEAD: [f32; 5] = [-3.0, -0.5, 0.0, 0.5, 3.0];
const SOLE_SLANTS_SIDEWAYS: [f32; 2] = [-0.4, 0.4];

/// The metrics of each rig, by its id.
static METRICS: Cache<u64, HumanoidMetrics> = Cache::small("animation figures");

/// The size, the legs and the soles of a humanoid, measured in its bind pose.
///
/// It also defines upright space: the model's units, with the floor at 0, Y up, Z ahead and X to
/// the left. Its methods take poses whose root puts them in that space, as [`Self::at_rest`] does.
pub struct HumanoidMetrics {
    /// The rig that was measured.
    pub rig: Arc<Rig>,
    /// Each bone's local pose as the file has it.
    rest: Vec<LocalPose>,
    /// The transform from model space to upright space.
    pub model_to_upright: Mat4,
    /// The body's height, from its soles to its highest point.
    pub height: f32,
    /// The length of a leg: the thigh and the shin together.
    pub leg_length: f32,
    /// How far above the floor the soles are in the bind pose. It is 0 for a model that stands on
    /// the floor, and negative for one that is sunk into it.
    pub bind_sole_height: f32,
    /// The nearest common ancestor of the head and both thighs.
    pub pelvis: usize,
    /// The head's bone.
    pub head: usize,
    /// The left leg and the right.
    pub legs: [Leg; 2],
    /// The left arm and the right, where there is a bone for the hand.
    arms: [Option<Limb>; 2],
}

/// The bones of one leg, and what IK needs to know about them.
pub struct Leg {
    /// The bone that starts at the hip.
    pub thigh: usize,
    /// The bone that starts at the knee.
    pub shin: usize,
    /// The bone that starts at the ankle. In some rigs it is no child of the shin.
    pub foot: usize,
    /// The same bones, for IK.
    pub(super) limb: Limb,
    /// The points of the foot that can touch the floor.
    pub sole: Markers,
}

impl Leg {
    /// Finds a leg's bones by the roles of its thigh, shin, foot and toes. Its sole is left empty.
    fn measure(rig: &Rig, roles: [Role; 4], model_to_upright: Quat) -> Option<Self> {
        let [_, _, foot, _] = roles;
        let limb = Limb::ending_in(rig, foot, model_to_upright.inverse() * Vec3::z())?;
        Some(Self {
            thigh: limb.upper,
            shin: limb.lower,
            foot: limb.end,
            limb,
            sole: Markers::default(),
        })
    }

    /// The length of the thigh and the shin together, in the bind pose.
    fn length(&self, rig: &Rig) -> f32 {
        let [hip, knee, ankle] =
            [self.thigh, self.shin, self.foot].map(|bone| rig.bind_position(bone));
        (hip - knee).norm() + (knee - ankle).norm()
    }
}

/// A few points of the skin that stand in for a part of the body, such as a sole. Each follows one
/// bone rigidly, so they are cheap to pose.
#[derive(Default)]
pub struct Markers {
    /// Sorted by bone, so that each bone's transform is worked out once.
    markers: Vec<Marker>,
}

#[derive(PartialEq)]
struct Marker {
    bone: usize,
    /// In the space of that bone.
    local_position: Vec3,
}

impl Markers {
    /// Marks the vertex that reaches furthest in each of the `directions`. Each of the `vertices`
    /// is a bone and a position in the bind pose, in upright space.
    pub fn outermost(
        metrics: &HumanoidMetrics,
        vertices: &[(usize, Vec3)],
        directions: &[Vec3],
    ) -> Self {
        let mut markers: Vec<Marker> = Vec::new();
        for direction in directions {
            let furthest = vertices
                .iter()
                .max_by(|(_, a), (_, b)| a.dot(direction).total_cmp(&b.dot(direction)));
            if let Some(&(bone, position)) = furthest {
                markers.push(Marker {
                    bone,
                    local_position: math::point(
                        &math::inverse(&metrics.upright_bind_transform(bone)),
                        position,
                    ),
                });
            }
        }

        // Several directions may find one vertex. Sorting by position too puts those side by side.
        markers.sort_by_key(|marker| {
            let position = marker.local_position;
            (
                marker.bone,
                [position.x, position.y, position.z].map(f32::to_bits),
            )
        });
        markers.dedup();
        Self { markers }
    }

    /// Where the markers are in a pose, always in the same order.
    pub fn positions(&self, pose: &Pose) -> impl Iterator<Item = Vec3> {
        self.markers
            .chunk_by(|a, b| a.bone == b.bone)
            .flat_map(|on_one_bone| {
                let transform = pose.world(on_one_bone[0].bone);
                on_one_bone
                    .iter()
                    .map(move |marker| math::point(&transform, marker.local_position))
            })
    }

    /// These markers, and then those of `later_bones`.
    pub(super) fn joined(mut self, later_bones: Self) -> Self {
        self.markers.extend(later_bones.markers);
        self
    }

    /// Where the markers are, given the transform of each bone.
    pub(super) fn positions_on(&self, bones: &[Mat4]) -> impl Iterator<Item = Vec3> {
        self.markers
            .iter()
            .map(|marker| math::point(&bones[marker.bone], marker.local_position))
    }

    /// The height of the lowest marker in a pose, or `f32::MAX` if there is none.
    pub fn lowest_height(&self, pose: &Pose) -> f32 {
        self.positions(pose)
            .map(|position| position.y)
            .fold(f32::MAX, f32::min)
    }
}

impl HumanoidMetrics {
    /// The cached metrics of a rig, or `None` if it is no humanoid. `rest` gives each bone's local
    /// pose as its file has it, and is called only when the rig has to be measured.
    pub fn of(rig: &Arc<Rig>, rest: impl FnOnce() -> Vec<LocalPose>) -> Option<Arc<Self>> {
        METRICS
            .get(rig.id, || Self::measure(rig, rest).ok_or(()))
            .ok()
    }

    /// As [`Self::of`], with no cache.
    pub(super) fn measure(rig: &Arc<Rig>, rest: impl FnOnce() -> Vec<LocalPose>) -> Option<Self> {
        let humanoid = &rig.humanoid;
        let stance = humanoid.stance(rig)?;
        if !humanoid.is_complete() {
            return None;
        }
        // The stance takes X, Y and Z to the body's left, up and ahead, so this stands it upright.
        let rotation = stance.inverse();
        let head = humanoid.bone(Role::Head)?;
        let legs = [
            Leg::measure(rig, Role::LEGS[0], rotation)?,
            Leg::measure(rig, Role::LEGS[1], rotation)?,
        ];

        // These positions are along the axes of upright space, but still from the model's origin.
        let skin = rotated_skin(rig, rotation);
        let left_ankle_y = (rotation * rig.bind_position(legs[0].foot)).y;
        let soles_y = skin
            .iter()
            .filter(|&&(bone, _)| legs.iter().any(|leg| is_at_or_under(rig, bone, leg.foot)))
            .map(|(_, position)| position.y)
            .fold(left_ankle_y, f32::min);
        let head_y = (rotation * rig.bind_position(head)).y;
        let top_y = skin
            .iter()
            .map(|(_, position)| position.y)
            .fold(head_y, f32::max);
        let height = top_y - soles_y;

        // The model's origin is kept on each axis along which the body stands near it. On the
        // others, the origin moves to the point under the hips.
        let hips = rotation * humanoid.between(rig, Role::LeftThigh, Role::RightThigh)?;
        let origin = Vec3::new(hips.x, soles_y, hips.z).map(|coordinate| {
            if coordinate.abs() > MAX_ORIGIN_DISTANCE * height {
                coordinate
            } else {
                0.0
            }
        });
        let floor_gap = soles_y - origin.y;
        // A gap that is too small to matter counts as standing on the floor.
        let hover = if floor_gap.abs() > MAX_FLOOR_GAP * height {
            floor_gap
        } else {
            0.0
        };

        let mut metrics = Self {
            rig: rig.clone(),
            rest: rest(),
            model_to_upright: rotation.to_homogeneous().append_translation(&-origin),
            height,
            leg_length: legs[0].length(rig),
            bind_sole_height: hover,
            pelvis: rig
                .above(head)
                .find(|&bone| legs.iter().all(|leg| rig.is_under(leg.thigh, bone)))?,
            head,
            legs,
            arms: [Role::LeftHand, Role::RightHand]
                .map(|hand| Limb::ending_in(rig, hand, stance * Vec3::z())),
        };

        // Bare feet may stand a little above the floor, to leave room for shoes. Their markers are
        // lowered onto the floor, so that foot IK keeps that room.
        let sole_origin = origin + Vec3::y() * (floor_gap - hover).max(0.0);
        for side in [0, 1] {
            let foot = metrics.legs[side].foot;
            let ankle = rotation * rig.bind_position(foot);
            let vertices: Vec<(usize, Vec3)> = skin
                .iter()
                .copied()
                .filter(|&(bone, _)| is_at_or_under(rig, bone, foot))
                .chain([(foot, ankle)])
                .map(|(bone, position)| (bone, position - sole_origin))
                .collect();
            metrics.legs[side].sole = Markers::outermost(&metrics, &vertices, &sole_directions());
        }

        (metrics.leg_length > 0.0 && height > 0.0).then_some(metrics)
    }

    /// A bone's transform in the bind pose, in upright space.
    pub fn upright_bind_transform(&self, bone: usize) -> Mat4 {
        self.model_to_upright * self.rig.bones[bone].bind
    }

    /// How far a bone has turned from the bind pose, in upright space.
    pub(super) fn turn_from_bind(&self, pose: &Pose, bone: usize) -> Quat {
        math::rotation(&pose.world(bone))
            * math::rotation(&self.upright_bind_transform(bone)).inverse()
    }

    /// The arm that ends in a hand.
    pub(super) fn arm(&self, hand: Role) -> Option<&Limb> {
        self.arms[usize::from(hand == Role::RightHand)].as_ref()
    }

    /// The pose that the file rests in, with a root that puts it in upright space.
    pub fn at_rest(&self) -> Pose {
        Pose::new(self.rig.clone(), self.model_to_upright, self.rest.clone())
    }

    /// The bones to move in order to move the whole body: the pelvis, and each foot that is not
    /// under it. The model's root, which is bone 0, is never one of them.
    pub fn bones_that_carry_body(&self) -> impl Iterator<Item = usize> {
        let detached_feet = self
            .legs
            .iter()
            .map(|leg| leg.foot)
            .filter(|&foot| !self.rig.is_under(foot, self.pelvis));
        std::iter::once(self.pelvis)
            .chain(detached_feet)
            .filter(|&bone| bone != 0)
    }

    /// Moves the whole body by `offset`.
    pub fn move_whole_body(&self, pose: &mut Pose, offset: Vec3) {
        for bone in self.bones_that_carry_body() {
            let position = pose.position(bone) + offset;
            pose.move_to(bone, position);
        }
    }

    /// The point between the hip joints.
    pub fn hip_joints_midpoint(&self, pose: &Pose) -> Vec3 {
        (pose.position(self.legs[0].thigh) + pose.position(self.legs[1].thigh)) / 2.0
    }

    /// The Y of the unit direction from the hips to the head: 1 for a body that stands, and 0 for one that lies.
    pub fn uprightness(&self, pose: &Pose) -> f32 {
        math::direction(pose.position(self.head) - self.hip_joints_midpoint(pose))
            .map_or(0.0, |up| up.y)
    }

    /// The height of the hip joints when the body stands on the floor in its bind pose.
    pub fn standing_hip_height(&self) -> f32 {
        math::position(&self.upright_bind_transform(self.legs[0].thigh)).y - self.bind_sole_height
    }

    /// The height of the lowest point of either sole.
    pub fn sole_height(&self, pose: &Pose) -> f32 {
        Vector2::from(self.legs.each_ref().map(|leg| leg.sole.lowest_height(pose))).min()
    }
}

/// The body's vertices, and the joints that move any, in the bind pose and rotated by `rotation`.
/// Each comes with its bone.
fn rotated_skin(rig: &Rig, rotation: Quat) -> Vec<(usize, Vec3)> {
    let mut skin = rig.bind_vertices();
    // A bone's `weight` is the sum of its skin weights.
    skin.extend(
        rig.joints()
            .filter(|&bone| rig.bones[bone].weight > 0.0)
            .map(|bone| (bone, rig.bind_position(bone))),
    );
    for (_, position) in &mut skin {
        *position = rotation * *position;
    }
    skin
}

fn is_at_or_under(rig: &Rig, bone: usize, ancestor: usize) -> bool {
    bone == ancestor || rig.is_under(bone, ancestor)
}

/// The directions in which a sole is marked, in upright space.
fn sole_directions() -> Vec<Vec3> {
    SOLE_SLANTS_AHEAD
        .into_iter()
        .flat_map(|z| SOLE_SLANTS_SIDEWAYS.map(|x| Vec3::new(x, -1.0, z)))
        .chain([-Vec3::y()])
        .collect()
}
