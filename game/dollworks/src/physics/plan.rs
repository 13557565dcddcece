//! Checks a list of limbs against a rig, and turns names into indices and zeros into fitted shapes.
//! Everything here is in the model's space, in its bind pose.

use super::{
    humanoid_limbs::humanoid_limbs,
    limb::{JointKind, Limb},
    shape::Capsule,
    skin_limbs::{Placed, skin_limbs},
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    problem::{Problem, ProblemKind},
    rig::{BoneKind, Rig, Role},
    tailor::{self, BodyShape},
};
use std::sync::Arc;

/// Each limb takes one bit of the solver groups.
const MAX_LIMBS: usize = 32;

pub(crate) struct RagdollPlan {
    /// Parents come first.
    pub limbs: Vec<PlannedLimb>,
    /// For each bone that the ragdoll must place itself: the limb that it goes with.
    pub drivers: Vec<Option<usize>>,
    /// How a humanoid stands: X to its left, Y up, Z ahead.
    pub stance: Option<Quat>,
}

#[derive(Clone)]
pub(crate) struct PlannedLimb {
    pub bone: usize,
    pub parent: Option<usize>,
    /// Only on a whole humanoid.
    pub role: Option<Role>,
    /// In the bind pose.
    pub joint_position: Vec3,
    /// From the model's space to the bone's.
    pub to_bone: Mat4,
    pub capsule: Capsule,
    pub mass_share: f32,
    pub joint: JointKind,
    /// Y runs along the limb, and a bend about X takes it toward Z.
    pub frame: Quat,
    /// The same frame in the middle of the joint's range.
    pub middle: Quat,
    /// How far it turns each way from there about X, Y and Z, in radians.
    pub half_range: Vec3,
    /// A bit for each other limb that it does not hit.
    pub passes_through: u32,
}

impl PlannedLimb {
    /// A frame of the model's bind pose, where this limb has taken it in `pose`.
    pub(super) fn in_world(&self, pose: &[Mat4], frame: Quat) -> Quat {
        let to_world = pose[self.bone] * self.to_bone;
        let [y, z] = [Vec3::y(), Vec3::z()].map(|axis| to_world.transform_vector(&(frame * axis)));
        math::frame(y, z)
    }
}

pub(super) static PLANS: Cache<(u64, Vec<Limb>), RagdollPlan> = Cache::new();
/// The rig, the bone and capsule of each limb, and the shape.
type ShapedKey = (u64, Vec<(usize, Capsule)>, BodyShape);
pub(super) static SHAPED: Cache<ShapedKey, Vec<Capsule>> = Cache::new();

impl RagdollPlan {
    /// An empty list means a fitted one.
    pub fn shared(rig: &Rig, limbs: &[Limb], character: &str) -> Result<Arc<Self>, Problem> {
        PLANS.get((rig.id, limbs.to_vec()), || {
            let (placed, kind) = match limbs {
                [] => (fitted(rig), ProblemKind::NotHumanoid),
                _ => (order(rig, limbs), ProblemKind::BadSetting),
            };
            Ok(Self::new(
                rig,
                &placed.map_err(|why| Problem::new(kind, character, why))?,
            ))
        })
    }

    fn new(rig: &Rig, ordered: &[Placed]) -> Self {
        let total_mass: f32 = ordered.iter().map(|placed| placed.0.mass).sum();
        let limbs: Vec<_> = ordered
            .iter()
            .map(|(limb, bone, parent)| plan_limb(rig, limb, *bone, *parent, total_mass))
            .collect();
        let drivers = drivers(rig, &limbs);

        let stance = rig
            .humanoid
            .stance(rig)
            .filter(|_| rig.humanoid.is_complete());
        let mut plan = Self {
            limbs,
            drivers,
            stance,
        };
        let skin = plan.by_limb(rig, rig.bind_vertices());
        for ((planned, skin), (limb, ..)) in plan.limbs.iter_mut().zip(skin).zip(ordered) {
            let origin = rig.bind_position(planned.bone);
            planned.capsule = match limb.radius > 0.0 {
                true => Capsule {
                    ends: [origin + limb.from, origin + limb.to],
                    radius: limb.radius,
                },
                false => Capsule::around(&skin, planned.frame).unwrap_or(planned.capsule),
            };
        }
        plan
    }

    /// Each capsule grows or shrinks as the skin round it does, whether it was fitted or set by hand.
    pub fn shaped(self: Arc<Self>, rig: &Arc<Rig>, shape: &BodyShape) -> Arc<Self> {
        if !shape.changes_build() && shape.blend_shapes.is_empty() {
            return self;
        }
        let capsules: Vec<_> = self
            .limbs
            .iter()
            .map(|limb| (limb.bone, limb.capsule))
            .collect();
        let capsules = SHAPED.get_or_make((rig.id, capsules, shape.build()), || {
            let [plain, shaped] = [rig.bind_vertices(), tailor::shaped_skin(rig, shape)]
                .map(|skin| self.by_limb(rig, skin));
            let capsule = |((limb, plain), shaped): ((&PlannedLimb, Vec<_>), Vec<_>)| {
                let own = limb.capsule;
                let both =
                    Capsule::around(&plain, limb.frame).zip(Capsule::around(&shaped, limb.frame));
                both.map_or(own, |(old, new)| {
                    let radius = own.radius * new.radius / old.radius;
                    let half = (own.length() * new.length() / old.length() / 2.0 - radius).max(0.0);
                    let along =
                        math::direction(own.ends[1] - own.ends[0]).unwrap_or_default() * half;
                    let centre = own.centre() + new.centre() - old.centre();
                    Capsule {
                        ends: [centre - along, centre + along],
                        radius,
                    }
                })
            };
            self.limbs
                .iter()
                .zip(plain)
                .zip(shaped)
                .map(capsule)
                .collect()
        });
        let limbs = self
            .limbs
            .iter()
            .zip(capsules.iter())
            .map(|(limb, &capsule)| PlannedLimb {
                capsule,
                ..limb.clone()
            });
        Arc::new(Self {
            limbs: limbs.collect(),
            drivers: self.drivers.clone(),
            stance: self.stance,
        })
    }

    /// A limb, its parent, and so on.
    pub(super) fn above(&self, limb: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(limb), |&limb| self.limbs[limb].parent)
    }

    pub(super) fn children(&self, limb: usize) -> impl Iterator<Item = usize> {
        (limb..self.limbs.len()).filter(move |&child| self.limbs[child].parent == Some(limb))
    }

    /// The limb that a bone goes with.
    pub fn limb_of(&self, rig: &Rig, bone: usize) -> Option<usize> {
        rig.upwards(bone).find_map(|bone| self.drivers[bone])
    }

    /// Sorts the vertices of a body by the limb that they go with.
    fn by_limb(&self, rig: &Rig, vertices: Vec<(usize, Vec3)>) -> Vec<Vec<Vec3>> {
        let mut skin = vec![Vec::new(); self.limbs.len()];
        for (bone, vertex) in vertices {
            if let Some(limb) = self.limb_of(rig, bone) {
                skin[limb].push(vertex);
            }
        }
        skin
    }

    /// The targets that put each bone that a limb drives where `pose` has it.
    pub fn targets(&self, pose: impl IntoIterator<Item = Mat4>) -> Vec<Option<Mat4>> {
        self.drivers
            .iter()
            .zip(pose)
            .map(|(driver, world)| driver.map(|_| world))
            .collect()
    }

    /// Each limb's capsule in the world, given each bone's world transform.
    pub fn world_capsules(&self, pose: &[Mat4]) -> impl Iterator<Item = Capsule> {
        self.limbs
            .iter()
            .map(|limb| limb.capsule.transformed(&(pose[limb.bone] * limb.to_bone)))
    }
}

/// The limbs that a `RagdollController` uses when its own list is empty, with `mass` kilograms in all.
pub fn fit_limbs(rig: &Rig, mass: f32) -> Result<Vec<Limb>, String> {
    let mut limbs: Vec<_> = fitted(rig)?.into_iter().map(|placed| placed.0).collect();
    // A list goes by names, and those may not tell the bones apart.
    let plan = RagdollPlan::new(rig, &order(rig, &limbs)?);
    for (limb, planned) in limbs.iter_mut().zip(&plan.limbs) {
        [limb.from, limb.to] = planned
            .capsule
            .ends
            .map(|end| end - rig.bind_position(planned.bone));
        limb.radius = planned.capsule.radius;
        limb.mass = planned.mass_share * mass;
    }
    Ok(limbs)
}

fn fitted(rig: &Rig) -> Result<Vec<Placed>, String> {
    humanoid_limbs(rig).map_or_else(|| skin_limbs(rig), |limbs| order(rig, &limbs))
}

/// Parents first, and otherwise as listed.
fn order(rig: &Rig, limbs: &[Limb]) -> Result<Vec<Placed>, String> {
    if limbs.len() > MAX_LIMBS {
        return Err(format!(
            "Limbs has {} entries, and the limit is {MAX_LIMBS}. Remove the smallest.",
            limbs.len()
        ));
    }
    let wrong = |limb: &Limb, why: &str| format!("in Limbs, \"{}\" is wrong: {why}", limb.bone);
    let mut bones = Vec::new();
    for limb in limbs {
        if let Some(rule) = limb.fault() {
            return Err(wrong(limb, &format!("{rule}.")));
        }
        let bone = rig.find(&limb.bone).map_err(|why| wrong(limb, &why))?;
        if bones.contains(&bone) {
            return Err(wrong(limb, "its bone has two limbs. Remove one."));
        }
        bones.push(bone);
    }
    let mut waiting = Vec::new();
    for (limb, &bone) in limbs.iter().zip(&bones) {
        let parent = match limb.parent.trim() {
            "" => rig.above(bone).find(|above| bones.contains(above)),
            name => Some(rig.find(name).map_err(|why| wrong(limb, &why))?),
        };
        waiting.push((limb, bone, parent));
    }

    let mut ordered: Vec<Placed> = Vec::new();
    while let Some(&(stuck, ..)) = waiting.first() {
        let place = |bone| ordered.iter().position(|done| done.1 == bone);
        let next = waiting.iter().position(|&(.., parent)| {
            parent.map_or(ordered.is_empty(), |parent| place(parent).is_some())
        });
        let next = next.ok_or_else(|| {
            wrong(
                stuck,
                "it is not joined to the other limbs. Set its Parent to one of their bones.",
            )
        })?;
        let (limb, bone, parent) = waiting.remove(next);
        ordered.push((limb.clone(), bone, parent.and_then(place)));
    }
    Ok(ordered)
}

fn plan_limb(
    rig: &Rig,
    limb: &Limb,
    bone: usize,
    parent: Option<usize>,
    total_mass: f32,
) -> PlannedLimb {
    let origin = rig.bind_position(bone);
    let children: Vec<_> = rig
        .joints()
        .filter(|&child| rig.bones[child].parent == Some(bone))
        .collect();
    let to_children = children
        .iter()
        .map(|&child| rig.bind_position(child) - origin)
        .sum::<Vec3>()
        / children.len().max(1) as f32;
    let from_parent = origin - rig.bind_position(rig.bones[bone].parent.unwrap_or(0));
    let axis = [limb.axis, to_children, from_parent]
        .into_iter()
        .find_map(math::direction)
        .unwrap_or(Vec3::y());
    let frame = math::frame(axis, limb.bend_toward);

    let ranges = [&limb.bend, &limb.twist, &limb.lean];
    let free = if limb.joint == JointKind::Hinge {
        Vec3::x()
    } else {
        Vec3::repeat(1.0)
    };
    let middle =
        Vec3::from_fn(|i, _| free[i] * (ranges[i].end + ranges[i].start).to_radians() / 2.0);
    let half_range =
        Vec3::from_fn(|i, _| free[i] * (ranges[i].end - ranges[i].start).to_radians() / 2.0);
    let middle =
        frame * Quat::new(Vec3::new(middle.x, 0.0, middle.z)) * Quat::new(Vec3::y() * middle.y);

    // For a limb with no skin to measure.
    let size = rig
        .joints()
        .map(|other| (rig.bind_position(other) - origin).norm())
        .fold(1e-3, f32::max);
    let length = to_children.norm().max(0.1 * size);
    let capsule = Capsule {
        ends: [0.2, 0.8].map(|share| origin + axis * length * share),
        radius: (0.15 * length).max(0.04 * size),
    };
    let to_bone = math::inverse(&rig.bones[bone].bind);
    PlannedLimb {
        bone,
        parent,
        role: rig
            .humanoid
            .role(bone)
            .filter(|_| rig.humanoid.is_complete()),
        joint_position: origin,
        to_bone,
        capsule,
        mass_share: limb.mass / total_mass,
        joint: limb.joint,
        frame,
        middle,
        half_range,
        passes_through: 0,
    }
}

/// A bone under a limb is carried along. Any other would be left behind, and the skin with it.
fn drivers(rig: &Rig, limbs: &[PlannedLimb]) -> Vec<Option<usize>> {
    let limb_under = |bone| limbs.iter().position(|limb| rig.is_under(limb.bone, bone));
    let driver = |bone: usize| {
        let own = limbs.iter().position(|limb| limb.bone == bone);
        if own.is_some()
            || rig.bones[bone].kind != BoneKind::Joint
            || limbs.iter().any(|limb| rig.is_under(bone, limb.bone))
        {
            return own;
        }
        let distance = |&limb: &usize| limbs[limb].capsule.distance(rig.bind_position(bone));
        let nearest = (0..limbs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let in_armature = rig.bones[bone].carries
            || rig
                .above(bone)
                .any(|above| above != 0 && limb_under(above).is_some());
        match limb_under(bone) {
            Some(limb) => (rig.bones[bone].weight > 0.0).then_some(limb),
            None if rig.bones[bone].weight > 0.0 => nearest,
            None => nearest
                .filter(|_| in_armature && rig.bones[bone].parent.and_then(limb_under).is_some()),
        }
    };
    (0..rig.bones.len()).map(driver).collect()
}
