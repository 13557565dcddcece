//! The hanging bones of one item or body, on one host.

use super::settings::{Spring, SpringPreset, Tuning};
use crate::{
    math::{self, Mat4, Vec3},
    pose::{Flat, LocalPose},
    problem::{Problem, ProblemKind, listed},
    rig::{Rig, names},
};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Chains {
    /// A hash of the bones, the colliders and the clip: the key for caches.
    pub(super) id: u64,
    /// What a problem calls the model.
    pub(super) subject: String,
    /// Parents come first.
    pub(super) bones: Vec<ChainBone>,
    /// Pairs of bones in neighbouring chains, which keep together.
    pub(super) links: Vec<[usize; 2]>,
    pub(super) colliders: Vec<WrittenCollider>,
    /// An item's own clips, which number the bones as this list does.
    pub(super) clips: Vec<(String, Arc<Flat>)>,
    /// The one that plays unless the game asks for another.
    pub(super) clip: Option<usize>,
    /// What keeps some of it from swinging.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub(super) struct ChainBone {
    /// The same in every look.
    pub id: u32,
    /// Its place in the rig of its own model.
    pub source: usize,
    pub name: String,
    pub parent: Option<usize>,
    /// The host's bone that its chain hangs from.
    pub carrier: usize,
    /// Its local transform at rest on the host.
    pub rest: LocalPose,
    /// The same in its own model.
    pub made: LocalPose,
    /// Its far end, in its own space.
    pub tail: Vec3,
    /// False for one with no length, or that is past a limit.
    pub can_swing: bool,
    /// The preset that suits it, and its chain's length in metres on a body of human size.
    pub natural: (SpringPreset, f32),
    pub tuning: Option<Tuning>,
    /// With none, it hits the body's fitted capsules.
    pub written: Option<Written>,
}

/// What a VRM file says of a joint, besides its tuning.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub radius: f32,
    pub colliders: Vec<usize>,
    /// A bone whose motion it does not feel.
    pub centre: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct WrittenCollider {
    pub bone: usize,
    /// In the bone's space. A plane has a point on it, and the end of its normal.
    pub ends: [Vec3; 2],
    pub radius: f32,
    pub side: Side,
}

/// Where a collider keeps a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Outside,
    Inside,
    Above,
}

/// A metre on a body of human size, in the model's units. It is never 0, so it can divide.
pub(super) fn size(host: &Rig) -> f32 {
    host.size().max(1e-6)
}

/// The places of the names that are `wanted`, or failing that, of those that hold it.
pub(super) fn matching<'a>(all: impl Iterator<Item = &'a str>, wanted: &str) -> Vec<usize> {
    let (keys, wanted): (Vec<_>, _) = (all.map(names::key).collect(), names::key(wanted));
    let is_exact = !wanted.is_empty() && keys.contains(&wanted);
    (0..keys.len())
        .filter(|&own| {
            if is_exact {
                keys[own] == wanted
            } else {
                keys[own].contains(&wanted)
            }
        })
        .collect()
}

impl Chains {
    pub fn is_empty(&self) -> bool {
        self.bones.is_empty()
    }

    pub fn first_id(&self) -> Option<u32> {
        self.bones.first().map(|bone| bone.id)
    }

    /// Call it after any change.
    pub(super) fn sealed(mut self) -> Self {
        self.id =
            fyrox::fxhash::hash64(&format!("{:?}", (&self.bones, &self.colliders, self.clip)));
        self
    }

    /// A bone, its parent, and so on.
    pub(super) fn upwards(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// Each bone's transform at rest, in the space of the host's model.
    pub(super) fn binds(&self, host: &Rig) -> Vec<Mat4> {
        let mut binds: Vec<Mat4> = Vec::with_capacity(self.bones.len());
        for bone in &self.bones {
            binds.push(
                bone.parent
                    .map_or(host.bones[bone.carrier].bind, |own| binds[own])
                    * bone.rest.matrix(),
            );
        }
        binds
    }

    /// Each bone's joint and far end, in the same space.
    pub(super) fn spans(&self, host: &Rig) -> Vec<[Vec3; 2]> {
        let span = |(bind, bone): (&Mat4, &ChainBone)| {
            [math::position(bind), math::point(bind, bone.tail)]
        };
        self.binds(host).iter().zip(&self.bones).map(span).collect()
    }

    /// How far from the middle of the host any pose can take the end of a chain.
    pub fn reach(&self, host: &Rig) -> f32 {
        let (spans, middle) = (self.spans(host), host.reach().0);
        let path = |bone: usize| {
            let body = host
                .upwards(self.bones[bone].carrier)
                .take_while(|&own| host.is_under(own, middle));
            let joints = self.upwards(bone).map(|own| spans[own][0]);
            let joints = joints.chain(body.chain([middle]).map(|own| host.bind_position(own)));
            joints
                .fold((0.0, spans[bone][1]), |(sum, last), own| {
                    (sum + (own - last).norm(), own)
                })
                .0
        };
        (0..spans.len()).map(path).fold(0.0, f32::max)
    }

    pub(super) fn report(&mut self, why: impl Into<String>) {
        let problem = Problem::new(ProblemKind::BadChain, &self.subject, why);
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// A later entry goes on from the earlier ones. A wrong one is passed over, and returned as a problem. `elsewhere`
    /// says whether a name that is in no chain here is right all the same.
    pub(super) fn set(
        &mut self,
        host: &Rig,
        (setting, springs): (&str, &[Spring]),
        elsewhere: impl Fn(&str) -> bool,
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        for spring in springs {
            let name = spring.bone.trim();
            let named = matching(self.bones.iter().map(|bone| bone.name.as_str()), name);
            let unknown = (named.is_empty() && !name.is_empty() && !elsewhere(name)).then(|| {
                let tops = self.bones.iter().filter(|bone| bone.parent.is_none()).map(|bone| &bone.name);
                format!(
                    "no bone that can swing has that name. The chains here start at: {}. An item's are set in its Outfit, and a body's in its Springs script.",
                    listed(tops)
                )
            });
            if let Some(why) = spring.check().err().or(unknown) {
                let message = format!("in {setting}, \"{name}\" is wrong: {why}");
                problems.push(Problem::new(
                    ProblemKind::BadSetting,
                    &self.subject,
                    message,
                ));
                continue;
            }
            for place in 0..self.bones.len() {
                if !self.upwards(place).any(|own| named.contains(&own)) {
                    continue;
                }
                let bone = &mut self.bones[place];
                let of = |preset| {
                    Tuning::of(preset, bone.natural.1, size(host)).filter(|_| bone.can_swing)
                };
                let tuning = match spring.preset {
                    SpringPreset::Automatic => bone
                        .tuning
                        .clone()
                        .or_else(|| of(bone.natural.0).filter(|_| !name.is_empty())),
                    preset => of(preset),
                };
                bone.tuning = tuning.map(|tuning| tuning.times(spring));
            }
        }
        problems
    }
}
