//! Divides a humanoid into the parts that all rigs have in common, and places it in form space.

use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    rig::{Anchor, Rig, Role},
};
use fyrox::scene::mesh::surface::SurfaceResource;
use std::sync::Arc;

/// A surface's geometry, and the bones of a host that move it.
pub(crate) type Bound = (SurfaceResource, Vec<Anchor>);

pub(super) const HEIGHT: f32 = 1.7;
pub(super) const PARTS: usize = 15;
pub(super) const TRUNK: usize = 0;
pub(super) const NECK: usize = 1;
pub(super) const HEAD: usize = 2;

/// A limb's parts follow each other, from the trunk outwards.
const ROLES: [Role; PARTS] = {
    use Role::*;
    [
        Hips,
        Neck,
        Head,
        LeftUpperArm,
        LeftForearm,
        LeftHand,
        RightUpperArm,
        RightForearm,
        RightHand,
        LeftThigh,
        LeftShin,
        LeftFoot,
        RightThigh,
        RightShin,
        RightFoot,
    ]
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Trunk,
    Neck,
    Head,
    UpperArm,
    Forearm,
    Hand,
    Thigh,
    Shin,
    Foot,
}

pub(super) fn kind(part: usize) -> Kind {
    use Kind::*;
    [
        [Trunk, Neck, Head],
        [UpperArm, Forearm, Hand],
        [Thigh, Shin, Foot],
    ][(part / 3).div_ceil(2)][part % 3]
}

/// Whether skin that one rig gives to one of these parts may belong to the other in another rig.
pub(super) fn are_joined(a: usize, b: usize) -> bool {
    let (inner, outer) = (a.min(b), a.max(b));
    outer <= HEAD
        || inner == TRUNK && outer % 3 == 0
        || inner / 3 == outer / 3 && outer - inner <= 1
}

/// How much of a point moves with each part. They add up to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts(pub [f32; PARTS]);

impl Parts {
    pub fn main(&self) -> usize {
        (1..PARTS).fold(0, |best, part| {
            if self.0[part] > self.0[best] {
                part
            } else {
                best
            }
        })
    }

    /// 1 for two points that move alike, and 0 for two that share no part.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a.min(*b)).sum()
    }

    /// Fingers are too fine to be matched or pushed. A glove goes by its bones, and by the size of the hand.
    pub fn is_hand(&self) -> bool {
        self.iter()
            .any(|(part, share)| share > 0.7 && kind(part) == Kind::Hand)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        self.0.into_iter().enumerate().filter(|part| part.1 > 0.0)
    }
}

/// A host's bone, and the id of an item's own bone under it, or 0.
pub(super) type Mover = (u32, u32);

/// The four bones that move a point most, strongest first.
#[derive(Clone, Copy, Default)]
pub(super) struct Weights([(Mover, f32); 4]);

impl Weights {
    pub fn mix(weights: impl IntoIterator<Item = (Mover, f32)>) -> Self {
        let (mut all, mut count) = ([((0, 0), 0.0); 16], 0);
        for (bone, weight) in weights {
            let place = all[..count]
                .iter()
                .position(|own| own.0 == bone)
                .unwrap_or(count);
            if place < all.len() {
                (all[place], count) = ((bone, all[place].1 + weight), count.max(place + 1));
            }
        }
        all[..count].sort_by(|a, b| b.1.total_cmp(&a.1));
        let total = all[..4]
            .iter()
            .map(|own| own.1)
            .sum::<f32>()
            .max(f32::MIN_POSITIVE);
        Self(std::array::from_fn(|place| {
            (all[place].0, all[place].1 / total)
        }))
    }

    /// Each weight with its bone of the host. A bone comes twice if an item's own bone hangs from it.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
        self.times(1.0)
            .map(|(mover, weight)| (mover.0 as usize, weight))
    }

    pub fn times(&self, share: f32) -> impl Iterator<Item = (Mover, f32)> + Clone + use<> {
        self.0
            .into_iter()
            .filter(|own| own.1 > 0.0)
            .map(move |(mover, weight)| (mover, weight * share))
    }

    /// The share that is on an item's own bones.
    pub fn loose(&self) -> f32 {
        self.times(1.0)
            .filter(|own| own.0.1 != 0)
            .map(|own| own.1)
            .sum()
    }

    /// The host's bone that moves all of it, if one does.
    pub fn sole_bone(&self) -> Option<usize> {
        let first = self.iter().next()?.0;
        (self
            .iter()
            .filter(|own| own.0 == first)
            .map(|own| own.1)
            .sum::<f32>()
            > 0.99)
            .then_some(first)
    }
}

pub(crate) struct Anatomy {
    pub(super) rig: Arc<Rig>,
    /// From the model's space to form space.
    pub(super) space: Mat4,
    /// From the space of the body's largest mesh. Geometry that is kept in it needs no bind pivots.
    pub(super) mesh_to_model: Mat4,
    /// For each bone.
    pub(super) parts: Vec<usize>,
    /// For each bone: whether it is far out on a tail, a cape or long hair, which clothes do not go round.
    pub(super) dangles: Vec<bool>,
    /// For each part: its first joint, and the next. The two are equal where there is no next.
    pub(super) axes: [[Vec3; 2]; PARTS],
    /// For each part: the usual distance of its skin from that line.
    pub(super) radii: [f32; PARTS],
}

pub(super) static ANATOMIES: Cache<u64, Anatomy> = Cache::new();

impl Anatomy {
    /// The error says why the rig has none.
    pub fn of(rig: &Arc<Rig>) -> Result<Arc<Self>, String> {
        ANATOMIES.get(rig.id, || match rig.humanoid.why_not() {
            Some(why) => Err(format!("is no humanoid ({why})")),
            None => Self::measure(rig).ok_or_else(|| "has no skin on its bones".into()),
        })
    }

    fn measure(rig: &Arc<Rig>) -> Option<Self> {
        /// A bone dangles if it is further than this from every joint that has a role.
        const DANGLING: f32 = 0.25;
        let (humanoid, bones) = (&rig.humanoid, 0..rig.bones.len());
        let has_role = |bone: usize| humanoid.role(bone).is_some();
        let part = |bone: usize| {
            let role = match rig.role_over(bone) {
                Some(Role::LeftToes) => Some(Role::LeftFoot),
                Some(Role::RightToes) => Some(Role::RightFoot),
                role => role,
            };
            ROLES
                .iter()
                .position(|&own| Some(own) == role)
                .unwrap_or(TRUNK)
        };
        let parts: Vec<_> = bones.clone().map(part).collect();

        let turn = humanoid.stance(rig)?.inverse();
        let skin = rig.bind_vertices();
        let heights = || skin.iter().map(|vertex| (turn * vertex.1).y);
        let (floor, top) = (heights().reduce(f32::min)?, heights().reduce(f32::max)?);
        let hips = humanoid.between(rig, Role::LeftThigh, Role::RightThigh)?;
        let origin = Vec3::new((turn * hips).x, floor, (turn * hips).z);
        let space = turn
            .to_homogeneous()
            .append_translation(&-origin)
            .append_scaling(HEIGHT / (top - floor));
        space.iter().all(|x| x.is_finite()).then_some(())?;

        let at = |bone| math::point(&space, rig.bind_position(bone));
        let joints: Vec<_> = rig
            .joints()
            .filter(|&bone| has_role(bone))
            .map(at)
            .collect();
        let dangles = bones.map(|bone| {
            parts[bone] <= HEAD
                && !rig.upwards(bone).take(2).any(has_role)
                && rig.role_over(bone).is_some()
                && joints
                    .iter()
                    .all(|joint| (joint - at(bone)).norm() > DANGLING)
        });

        let joint = |part: usize| humanoid.bone(ROLES[part]).map(at);
        let mut axes: [[Vec3; 2]; PARTS] = std::array::from_fn(|part| {
            let start = joint(part).or_else(|| joint(if part == NECK { HEAD } else { part - 1 }));
            let end = if part % 3 == 2 { None } else { joint(part + 1) };
            [start.unwrap_or_default(), end.or(start).unwrap_or_default()]
        });
        let shoulders = humanoid.between(rig, Role::LeftUpperArm, Role::RightUpperArm)?;
        axes[TRUNK] = [hips, shoulders].map(|end| math::point(&space, end));

        let mut distances: [Vec<f32>; PARTS] = Default::default();
        for &(bone, vertex) in &skin {
            let [start, end] = axes[parts[bone]];
            let (from, along) = (
                math::point(&space, vertex) - start,
                math::direction(end - start),
            );
            distances[parts[bone]]
                .push(along.map_or(from.norm(), |along| from.cross(&along).norm()));
        }

        let main = rig
            .skins
            .iter()
            .filter(|skin| !skin.rigid)
            .max_by_key(|skin| skin.joints.len());
        let bound = main.and_then(|skin| skin.joints.iter().find(|joint| joint.weight > 0.0));
        let mesh_to_model = bound.map(|joint| rig.bones[joint.bone].bind * joint.inverse_bind);
        Some(Self {
            rig: rig.clone(),
            space,
            mesh_to_model: mesh_to_model
                .filter(Mat4::is_invertible)
                .unwrap_or_else(Mat4::identity),
            dangles: dangles.collect(),
            parts,
            axes,
            radii: distances.map(|mut own| math::percentile(&mut own, 0.6).unwrap_or(0.0)),
        })
    }

    pub(super) fn parts_of(&self, weights: &Weights) -> Parts {
        let mut parts = Parts::default();
        weights
            .iter()
            .for_each(|(bone, weight)| parts.0[self.parts[bone]] += weight);
        parts
    }

    /// Whether a point of the skin is on a part. Between two joints of a limb its place counts too, since a coarse
    /// mesh has vertices only at the joints.
    pub(super) fn is_on(&self, part: usize, at: Vec3, parts: &Parts) -> bool {
        let [start, end] = &self.axes[part];
        let is_beside =
            || (0.0..(end - start).norm_squared()).contains(&(at - start).dot(&(end - start)));
        let in_limb = || parts.0[part / 3 * 3..][..3].iter().sum::<f32>() > 0.5;
        parts.0[part] > 0.5 || part > HEAD && in_limb() && is_beside()
    }

    /// For a bone of a hand or a foot: the forearm or the shin.
    pub(super) fn limb_above(&self, bone: usize) -> Option<usize> {
        let part =
            Some(self.parts[bone]).filter(|&part| matches!(kind(part), Kind::Hand | Kind::Foot))?;
        self.rig.humanoid.bone(ROLES[part - 1])
    }

    /// A part's axes. Y runs along a limb, and is up for the other parts.
    pub(super) fn frame(&self, part: usize) -> Quat {
        let along = |part: usize| math::direction(self.axes[part][1] - self.axes[part][0]);
        let along = match kind(part) {
            Kind::Trunk | Kind::Neck | Kind::Head | Kind::Foot => None,
            Kind::Hand => along(part - 1).or_else(|| along(part - 2)),
            _ => along(part).or_else(|| along(part - 1)),
        };
        math::frame(along.unwrap_or(Vec3::y()), Vec3::z())
    }

    /// The point on the floor under the hips, in the model's space.
    pub fn feet(&self) -> Vec3 {
        math::position(&math::inverse(&self.space))
    }

    /// Whether a bone is the head, or moves with it.
    pub fn is_in_head(&self, bone: usize) -> bool {
        self.parts[bone] == HEAD
    }

    /// Whether a point of the bind pose is on the face or a hand, where skin is most often bare.
    pub fn is_often_bare(&self, bone: usize, point: Vec3) -> bool {
        let from_head = math::point(&self.space, point) - self.axes[HEAD][0];
        match kind(self.parts[bone]) {
            Kind::Head => from_head.z > 0.0 && from_head.y < self.radii[HEAD],
            other => other == Kind::Hand,
        }
    }
}
