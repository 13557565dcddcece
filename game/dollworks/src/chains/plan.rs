//! All of one character's chains with their colliders, as flat lists that characters share.

use super::{
    colliders::{Colliders, Contact, Place},
    list::{Chains, size},
    settings::{SpringPreset, Tuning},
};
use crate::{
    cache::Cache,
    math::{self, Vec3},
    physics::RagdollPlan,
    pose::{Flat, LocalPose},
    rig::{Rig, Role, names},
    simd::{self, Vector},
    tailor::BodyShape,
};
use std::{ops::Range, sync::Arc};

#[derive(Default)]
pub(crate) struct Plan {
    /// The host's bones that are read, each with its parent's place. The first is the model's root.
    pub(super) frames: Vec<(usize, usize)>,
    /// For each of the host's bones: its place among those, if it has one.
    pub(super) places: Vec<usize>,
    /// The places of the bones that chains hang from.
    pub(super) carriers: Vec<usize>,
    pub(super) joints: Vec<Joint>,
    pub(super) contacts: Vec<Contact>,
    pub(super) colliders: Colliders,
    /// Two joints, and how far apart their far ends may be.
    pub(super) links: Vec<([usize; 2], f32)>,
    pub(super) clips: Vec<Playing>,
    /// In the model's space: its lowest point, and the way up.
    pub(super) floor: [Vector; 2],
    /// A metre on a body of human size, in the model's units.
    pub(super) size: f32,
    /// The ends of the host's legs.
    pub(super) feet: Vec<usize>,
    pub(super) has_written: bool,
}

pub(super) struct Joint {
    pub id: u32,
    /// Which of the character's chains it is from, and its place in that.
    pub source: (usize, usize),
    /// A place among the frames, or past their end among the joints.
    pub parent: usize,
    /// A place among the carriers.
    pub carrier: usize,
    pub has_children: bool,
    pub rest: LocalPose,
    pub spring: Option<JointSpring>,
}

pub(super) struct JointSpring {
    pub tuning: Tuning,
    /// At rest: to its far end in its parent's space, that end in its carrier's, and down in its parent's.
    pub arm: Vector,
    pub tail: Vector,
    pub down: Vector,
    /// The sine and cosine of its cone.
    pub cone: (f32, f32),
    pub contacts: Range<usize>,
    /// A place among the frames.
    pub centre: Option<usize>,
    /// Whether it is from a VRM file, and so gets no help that the file does not ask for.
    pub is_written: bool,
}

pub(super) struct Playing {
    pub clip: Arc<Flat>,
    /// The item's bones as its own model has them.
    pub made: Vec<LocalPose>,
    /// Each joint that it turns, with its place among those.
    pub joints: Vec<(usize, usize)>,
}

/// The rig, its chains, the clip that the game asks for, and the shape.
type Key = (u64, Vec<u64>, String, BodyShape);

pub(super) static PLANS: Cache<Key, Plan> = Cache::new();

impl Plan {
    /// An item that has a clip called `clip` plays that.
    pub fn shared(host: &Arc<Rig>, all: &[&Chains], clip: &str, shape: &BodyShape) -> Arc<Self> {
        let key = (
            host.id,
            all.iter().map(|own| own.id).collect(),
            names::key(clip),
            shape.build(),
        );
        PLANS.get_or_make(key, || {
            let is_needed = all.iter().any(|own| !own.is_empty());
            let body = is_needed
                .then(|| RagdollPlan::shared(host, &[], "").ok())
                .flatten();
            Self::new(
                host,
                all,
                clip,
                body.map(|body| body.shaped(host, shape)).as_deref(),
            )
        })
    }

    fn new(host: &Rig, all: &[&Chains], clip: &str, body: Option<&RagdollPlan>) -> Self {
        let up = host.humanoid.stance(host).unwrap_or_default() * Vec3::y();
        let mut plan = Self {
            size: size(host),
            ..Self::default()
        };
        // Until the frames are known, `carriers` and each `centre` have the host's bones, and `parent` is a joint.
        let mut is_top = Vec::new();
        for (set, &chains) in all.iter().enumerate() {
            let asked = chains
                .clips
                .iter()
                .position(|own| !clip.is_empty() && names::key(&own.0) == names::key(clip));
            let clip = asked.or(chains.clip).map(|own| &chains.clips[own].1);
            let is_played = |bone: usize| clip.is_some_and(|clip| clip.turns(bone));
            let mut moves: Vec<_> = (0..chains.bones.len())
                .map(|own| chains.bones[own].tuning.is_some() || is_played(own))
                .collect();
            for bone in (0..moves.len()).rev() {
                chains.bones[bone]
                    .parent
                    .into_iter()
                    .for_each(|parent| moves[parent] |= moves[bone]);
            }
            let (binds, spans, mut places) =
                (chains.binds(host), chains.spans(host), vec![0; moves.len()]);
            for (bone, own) in chains.bones.iter().enumerate().filter(|own| moves[own.0]) {
                let (carrier, first) = (&host.bones[own.carrier].bind, plan.contacts.len());
                let spring = own
                    .tuning
                    .clone()
                    .filter(|_| !is_played(bone))
                    .map(|tuning| {
                        plan.contacts.extend(plan.colliders.contacts(
                            host,
                            body,
                            &Place {
                                chains,
                                bone,
                                spans: &spans,
                            },
                        ));
                        let to_parent =
                            math::inverse(own.parent.map_or(carrier, |parent| &binds[parent]));
                        JointSpring {
                            arm: simd::vector(own.rest.matrix().transform_vector(&own.tail)),
                            tail: simd::vector(math::point(
                                &math::inverse(carrier),
                                spans[bone][1],
                            )),
                            down: simd::vector(to_parent.transform_vector(&-up)),
                            cone: tuning.cone.sin_cos(),
                            contacts: first..plan.contacts.len(),
                            centre: own.written.as_ref().and_then(|own| own.centre),
                            is_written: tuning.preset == SpringPreset::Automatic,
                            tuning,
                        }
                    });
                if !plan.carriers.contains(&own.carrier) {
                    plan.carriers.push(own.carrier);
                }
                places[bone] = plan.joints.len();
                is_top.push(own.parent.is_none());
                plan.joints.push(Joint {
                    id: own.id,
                    source: (set, bone),
                    parent: own.parent.map_or(0, |parent| places[parent]),
                    carrier: plan
                        .carriers
                        .iter()
                        .position(|&known| known == own.carrier)
                        .unwrap_or(0),
                    has_children: chains
                        .bones
                        .iter()
                        .zip(&moves)
                        .any(|other| other.0.parent == Some(bone) && *other.1),
                    rest: own.rest,
                    spring,
                });
            }
            let swings = |&own: &usize| chains.bones[own].tuning.is_some() && !is_played(own);
            let links = chains.links.iter().filter(|link| link.iter().all(swings));
            plan.links.extend(
                links.map(|&[a, b]| ([places[a], places[b]], (spans[a][1] - spans[b][1]).norm())),
            );
            plan.clips.extend(clip.map(|clip| {
                Playing {
                    clip: clip.clone(),
                    made: chains.bones.iter().map(|own| own.made).collect(),
                    joints: (0..moves.len())
                        .filter(|&own| is_played(own))
                        .map(|own| (places[own], own))
                        .collect(),
                }
            }));
        }
        if !plan.joints.is_empty() {
            let lowest = host
                .bind_vertices()
                .iter()
                .map(|own| own.1.dot(&up))
                .reduce(f32::min);
            plan.floor = [up * lowest.unwrap_or(0.0), up].map(simd::vector);
            plan.feet = [Role::LeftFoot, Role::RightFoot]
                .into_iter()
                .filter_map(|own| host.humanoid.bone(own))
                .collect();
            plan.has_written = plan
                .joints
                .iter()
                .flat_map(|own| &own.spring)
                .any(|own| own.is_written);
            plan.number_frames(host, &is_top);
        }
        plan
    }

    fn number_frames(&mut self, host: &Rig, is_top: &[bool]) {
        let Colliders { shapes, legs } = &self.colliders;
        let centres = self
            .joints
            .iter()
            .filter_map(|own| own.spring.as_ref()?.centre);
        let mut used: Vec<_> = shapes
            .iter()
            .map(|own| own.0)
            .chain(legs.iter().flat_map(|own| own.bones))
            .collect();
        used.extend(centres.chain(self.carriers.iter().copied()));
        self.places = vec![0; host.bones.len()];
        for (bone, _) in host
            .at_or_above(|bone| used.contains(&bone))
            .into_iter()
            .enumerate()
            .filter(|own| own.1)
        {
            self.places[bone] = self.frames.len();
            self.frames
                .push((bone, self.places[host.bones[bone].parent.unwrap_or(0)]));
        }
        self.carriers
            .iter_mut()
            .for_each(|own| *own = self.places[*own]);
        for (joint, &is_top) in self.joints.iter_mut().zip(is_top) {
            joint.parent = if is_top {
                self.carriers[joint.carrier]
            } else {
                self.frames.len() + joint.parent
            };
            joint
                .spring
                .iter_mut()
                .flat_map(|own| &mut own.centre)
                .for_each(|own| *own = self.places[*own]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    /// `all` is as it was for the plan.
    pub fn moving(&self, all: &[&Chains]) -> Vec<MovingJoint> {
        let joints = self.joints.iter().enumerate().filter_map(|(place, joint)| {
            let own = &all[joint.source.0].bones[joint.source.1];
            let clip = self
                .clips
                .iter()
                .any(|clip| clip.joints.iter().any(|own| own.0 == place));
            let preset = joint.spring.as_ref().map(|own| own.tuning.preset);
            (clip || preset.is_some()).then_some(MovingJoint {
                place,
                tail: own.tail,
                preset,
            })
        });
        joints.collect()
    }

    /// For each joint: which of the character's chains it is from, its place in those, and its bone in its own model.
    pub fn sources<'a>(
        &'a self,
        all: &'a [&Chains],
    ) -> impl Iterator<Item = (usize, usize, usize)> {
        self.joints.iter().map(
            |&Joint {
                 source: (set, place),
                 ..
             }| (set, place, all[set].bones[place].source),
        )
    }
}

pub(crate) struct MovingJoint {
    /// Among the plan's joints.
    pub place: usize,
    /// Its far end, in its own space.
    pub tail: Vec3,
    /// `None` if a clip turns it.
    pub preset: Option<SpringPreset>,
}
