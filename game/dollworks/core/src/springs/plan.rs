//! [`SpringPlan`]: all of one character's chains and colliders, as flat lists for the solver.
//!
//! A plan never changes, and characters that look alike share one.
//!
//! The *host* is the body that the chains hang from, and a chain's *carrier* is the host's bone
//! that it hangs from. A bone's *head* is its pivot, and its *tail* is its far end. A *human metre*
//! is the length on this body that matches one metre on a body of human size. A *contact* is a
//! constraint that keeps one tail out of one collider.
//!
//! A body shape's tone is the colour of its skin.

use super::{
    chains::{Chains, human_metre},
    colliders::{Colliders, Contact, Plane, RestingBone},
    settings::{SpringPreset, Tuning},
};
use crate::{
    animation::{BakedClip, LocalPose},
    cache::Cache,
    math::{self, Mat4, Vec3},
    ragdoll::RagdollPlan,
    rig::{Rig, Role, hanging, names},
    simd::{self, Vector},
    tailor::BodyShape,
};
use std::{ops::Range, sync::Arc};

/// All that the solver needs to know of one character's chains. Lengths are in the model's units.
#[derive(Default)]
pub struct SpringPlan {
    /// The host's bones that the solver reads, and all above them. Parents come before their
    /// children, and the first is the model's root.
    pub frames: Vec<Frame>,
    /// For each of the host's bones: its index in `frames`, or 0 if it is not among them.
    pub frame_of_bone: Vec<usize>,
    /// The bones that chains hang from, as indices into `frames`.
    pub carrier_frame_indices: Vec<usize>,
    /// The chain bones that move, and those above them. Parents come before their children.
    pub joints: Vec<Joint>,
    /// The contacts of all joints. Each `JointSpring` has a range of them.
    pub contacts: Vec<Contact>,
    /// The shapes and legs that the contacts refer to.
    pub colliders: Colliders,
    /// The pairs of joints that hold one sheet of cloth.
    pub links: Vec<Link>,
    /// The clips that worn items play.
    pub clips: Vec<PlayingClip>,
    /// The plane that the host stands on in its bind pose, in model space.
    pub floor: Plane,
    /// A human metre in the model's units.
    pub model_units_per_metre: f32,
    /// The host's foot bones, as indices into its rig.
    pub foot_bones: Vec<usize>,
    /// Whether any joint's tuning is from a VRM file.
    pub has_vrm_joints: bool,
}

/// One of the host's bones whose world transform the solver needs.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Its index in the host's rig.
    pub bone: usize,
    /// The index of its parent in [`SpringPlan::frames`]. The root has 0, which is itself.
    pub parent: usize,
}

/// A chain's bone that swings, is animated by an item's clip, or is above one that does either.
pub struct Joint {
    /// The id of its bone, by which a new plan finds it again.
    pub id: u32,
    /// Which of the character's [`Chains`] it is from.
    pub source_chains: usize,
    /// Its index in the bones of those chains.
    pub source_index: usize,
    /// The index of its parent, in a list of the plan's frames followed by its joints.
    pub parent: usize,
    /// An index into [`SpringPlan::carrier_frame_indices`].
    pub carrier: usize,
    /// Whether it is another joint's parent. If not, the solver skips its world transform.
    pub has_children: bool,
    /// Its rest pose, in its parent's space.
    pub rest: LocalPose,
    /// Its spring, or `None` if it is rigid or a clip animates it.
    pub spring: Option<JointSpring>,
}

/// The constants of one joint's spring.
pub struct JointSpring {
    /// Its stiffness, drag and so on.
    pub tuning: Tuning,
    /// The vector from its head to its tail at rest, in its parent's space.
    pub rest_head_to_tail: Vector,
    /// The position of its tail at rest, in its carrier's space.
    pub rest_tail_in_carrier_space: Vector,
    /// The direction that is down in the bind pose, in its parent's space.
    pub bind_down: Vector,
    /// The limit on its angle from its rest direction.
    pub cone: Cone,
    /// Its range of [`SpringPlan::contacts`].
    pub contacts: Range<usize>,
    /// The bone that a VRM file names as the spring's centre, as an index into
    /// [`SpringPlan::frames`]. The spring is simulated in its space, and does not feel its motion.
    pub simulation_space_frame: Option<usize>,
    /// Whether its tuning is from a VRM file. The solver then keeps to the VRM specification while
    /// the body is alive.
    pub is_vrm: bool,
}

/// The largest angle between a joint's direction and its rest direction.
#[derive(Clone, Copy)]
pub struct Cone {
    /// The sine of the angle.
    pub sin: f32,
    /// The cosine of the angle.
    pub cos: f32,
}

/// Two joints in neighbouring chains, whose tails pull on each other when they part.
pub struct Link {
    /// Their indices in [`SpringPlan::joints`].
    pub joints: [usize; 2],
    /// The distance between their tails at rest.
    pub rest_distance: f32,
}

/// A clip that a worn item plays on its bones.
pub struct PlayingClip {
    /// The animation.
    pub clip: Arc<BakedClip>,
    /// For each of the clip's bones: its local rest pose in the item's file.
    pub source_rests: Vec<LocalPose>,
    /// The joints that the clip rotates, in the plan's order.
    pub targets: Vec<ClipTarget>,
}

/// A joint that a clip rotates.
#[derive(Clone, Copy)]
pub struct ClipTarget {
    /// Its index in [`SpringPlan::joints`].
    pub joint: usize,
    /// Its bone's index in the clip.
    pub bone: usize,
}

/// A joint that a spring or a clip moves.
pub struct MovingJoint {
    /// Its index in [`SpringPlan::joints`].
    pub index: usize,
    /// Its far end, in the joint's space.
    pub tail: Vec3,
    /// The preset that it swings with, or `None` if a clip rotates it.
    pub preset: Option<SpringPreset>,
}

/// Where one of a plan's joints comes from.
#[derive(Clone, Copy, Debug)]
pub struct JointSource {
    /// Which of the character's [`Chains`] it is from, in the order that the plan was given them.
    pub chains: usize,
    /// Its index in the bones of those chains.
    pub index: usize,
    /// Its index in the rig of the model that it comes from.
    pub bone: usize,
}

/// The rig's id, the ids of its chains, the clip that the game asks for, and the body's shape.
type Key = (u64, Vec<u64>, String, BodyShape);

static PLANS: Cache<Key, SpringPlan> = Cache::small("springs plans");

impl SpringPlan {
    /// The plan for a host of some shape, with `all` the chains of its body and of its items.
    ///
    /// An item that has a clip called `clip` plays that instead of its usual one. The result is
    /// cached.
    pub fn shared(host: &Arc<Rig>, all: &[&Chains], clip: &str, shape: &BodyShape) -> Arc<Self> {
        let key = (
            host.id,
            all.iter().map(|chains| chains.id).collect(),
            names::key(clip),
            shape.without_height_and_tone(),
        );
        PLANS.get_or_make(key, || {
            // Chains collide with the capsules of the ragdoll that would be fitted to the host.
            let body = if all.iter().all(|chains| chains.is_empty()) {
                None
            } else {
                // No limbs are listed, so they are fitted. A failure is dropped, so it needs no
                // name to be reported under.
                RagdollPlan::shared(host, &[], "").ok()
            };
            let body = body.map(|body| body.for_body_shape(host, shape));

            let mut builder = Builder::new(host, body.as_deref());
            for (index, &chains) in all.iter().enumerate() {
                builder.add_chains(index, chains, clip_to_play(chains, clip));
            }
            builder.finish()
        })
    }

    /// Whether nothing swings or is animated.
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    /// The joints that a spring or a clip moves. `all` must be what the plan was made from.
    pub fn moving_joints(&self, all: &[&Chains]) -> Vec<MovingJoint> {
        let mut moving = Vec::new();
        for (index, joint) in self.joints.iter().enumerate() {
            let mut targets = self.clips.iter().flat_map(|playing| &playing.targets);
            let is_animated = targets.any(|target| target.joint == index);
            let preset = joint.spring.as_ref().map(|spring| spring.tuning.preset);
            if is_animated || preset.is_some() {
                let bone = &all[joint.source_chains].bones[joint.source_index];
                moving.push(MovingJoint {
                    index,
                    tail: bone.local_tail,
                    preset,
                });
            }
        }
        moving
    }

    /// Where each joint comes from. `all` must be what the plan was made from.
    pub fn sources<'a>(&'a self, all: &'a [&Chains]) -> impl Iterator<Item = JointSource> {
        self.joints.iter().map(move |joint| JointSource {
            chains: joint.source_chains,
            index: joint.source_index,
            bone: all[joint.source_chains].bones[joint.source_index].source_bone_index,
        })
    }
}

/// The item's clip that is called `requested`, or else its usual one, if it has any.
fn clip_to_play<'a>(chains: &'a Chains, requested: &str) -> Option<&'a Arc<BakedClip>> {
    let requested_index = chains.clips.iter().position(|candidate| {
        !requested.is_empty() && names::key(&candidate.name) == names::key(requested)
    });
    let index = requested_index.or(chains.default_clip_index)?;
    Some(&chains.clips[index].clip)
}

/// For each bone: whether it needs a joint, because it or a bone under it swings or is animated.
fn bones_needing_joints(chains: &Chains, is_animated: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut is_needed: Vec<bool> = (0..chains.bones.len())
        .map(|index| chains.bones[index].tuning.is_some() || is_animated(index))
        .collect();
    for (index, bone) in chains.bones.iter().enumerate().rev() {
        if is_needed[index]
            && let Some(parent) = bone.parent
        {
            is_needed[parent] = true;
        }
    }
    is_needed
}

/// A plan that is being built.
///
/// The frames are known only once all chains are added. Until [`Self::number_frames`], the plan's
/// `carrier_frame_indices` and each spring's `simulation_space_frame` are the host's bones, and
/// each `parent` is a joint.
struct Builder<'a> {
    host: &'a Rig,
    /// The capsules that are fitted to the host.
    body: Option<&'a RagdollPlan>,
    /// The direction that is up in the host's bind pose, in model space.
    up: Vec3,
    plan: SpringPlan,
    /// For each joint: whether it hangs directly from its carrier.
    is_root: Vec<bool>,
}

impl<'a> Builder<'a> {
    fn new(host: &'a Rig, body: Option<&'a RagdollPlan>) -> Self {
        Self {
            host,
            body,
            // The stance is a humanoid's orientation in its model. Any other host has Y up.
            up: host.humanoid.stance(host).unwrap_or_default() * Vec3::y(),
            plan: SpringPlan {
                model_units_per_metre: human_metre(host),
                ..SpringPlan::default()
            },
            is_root: Vec::new(),
        }
    }

    /// Adds the joints, links and clip of one body or item.
    fn add_chains(&mut self, source_chains: usize, chains: &Chains, clip: Option<&Arc<BakedClip>>) {
        let is_animated = |bone: usize| clip.is_some_and(|clip| clip.keys_rotation(bone));
        let swings = |bone: usize| chains.bones[bone].tuning.is_some() && !is_animated(bone);
        let needs_joint = bones_needing_joints(chains, is_animated);
        let binds = chains.model_rest_transforms(self.host);
        // A span is a bone's head and tail at rest, in model space.
        let spans = chains.model_rest_spans(self.host);

        let mut joint_of_bone: Vec<usize> = vec![0; chains.bones.len()];
        for (index, bone) in chains.bones.iter().enumerate() {
            if !needs_joint[index] {
                continue;
            }

            let spring = match &bone.tuning {
                Some(tuning) if !is_animated(index) => {
                    let resting = RestingBone {
                        chains,
                        index,
                        spans: &spans,
                    };
                    Some(self.add_spring(&resting, tuning, &binds))
                }
                _ => None,
            };
            let carrier = self.find_or_add_carrier(bone.carrier_host_bone);
            let has_children = chains
                .bones
                .iter()
                .zip(&needs_joint)
                .any(|(child, &has_joint)| has_joint && child.parent == Some(index));

            joint_of_bone[index] = self.plan.joints.len();
            self.is_root.push(bone.parent.is_none());
            self.plan.joints.push(Joint {
                id: bone.id,
                source_chains,
                source_index: index,
                parent: bone.parent.map_or(0, |parent| joint_of_bone[parent]),
                carrier,
                has_children,
                rest: bone.rest,
                spring,
            });
        }

        for &[a, b] in &chains.links {
            if swings(a) && swings(b) {
                self.plan.links.push(Link {
                    joints: [joint_of_bone[a], joint_of_bone[b]],
                    rest_distance: (spans[a].tail - spans[b].tail).norm(),
                });
            }
        }

        if let Some(clip) = clip {
            let targets = (0..chains.bones.len())
                .filter(|&bone| is_animated(bone))
                .map(|bone| ClipTarget {
                    joint: joint_of_bone[bone],
                    bone,
                });
            self.plan.clips.push(PlayingClip {
                clip: Arc::clone(clip),
                source_rests: chains.bones.iter().map(|bone| bone.source_rest).collect(),
                targets: targets.collect(),
            });
        }
    }

    /// Adds a swinging bone's contacts, and returns its spring. `binds` is
    /// [`Chains::model_rest_transforms`].
    fn add_spring(
        &mut self,
        resting: &RestingBone,
        tuning: &Tuning,
        binds: &[Mat4],
    ) -> JointSpring {
        let first_contact = self.plan.contacts.len();
        let contacts = self
            .plan
            .colliders
            .add_contacts(self.host, self.body, resting);
        self.plan.contacts.extend(contacts);

        let bone = &resting.chains.bones[resting.index];
        let carrier_bind = &self.host.bones[bone.carrier_host_bone].bind;
        let parent_bind = bone.parent.map_or(carrier_bind, |parent| &binds[parent]);
        let bind_tail = resting.spans[resting.index].tail;
        let down = -self.up;
        let (sin, cos) = tuning.max_swing_radians.sin_cos();
        JointSpring {
            tuning: tuning.clone(),
            rest_head_to_tail: simd::vector(bone.rest.matrix().transform_vector(&bone.local_tail)),
            rest_tail_in_carrier_space: simd::vector(math::point(
                &math::inverse(carrier_bind),
                bind_tail,
            )),
            bind_down: simd::vector(math::inverse(parent_bind).transform_vector(&down)),
            cone: Cone { sin, cos },
            contacts: first_contact..self.plan.contacts.len(),
            simulation_space_frame: bone
                .vrm_options
                .as_ref()
                .and_then(|options| options.simulation_space_bone),
            // Only a tuning from a VRM file has `Automatic` as its preset.
            is_vrm: tuning.preset == SpringPreset::Automatic,
        }
    }

    /// The index of one of the host's bones in the plan's carriers.
    fn find_or_add_carrier(&mut self, host_bone: usize) -> usize {
        let carriers = &mut self.plan.carrier_frame_indices;
        if let Some(index) = carriers.iter().position(|&known| known == host_bone) {
            return index;
        }
        carriers.push(host_bone);
        carriers.len() - 1
    }

    /// Adds what the plan needs to know of the host, unless there is nothing to move.
    fn finish(mut self) -> SpringPlan {
        if self.plan.is_empty() {
            return self.plan;
        }

        let host = self.host;
        let up = self.up;
        let vertices = host.bind_vertices();
        let lowest = vertices
            .iter()
            .map(|(_, position)| position.dot(&up))
            .reduce(f32::min);
        self.plan.floor = Plane {
            point: simd::vector(up * lowest.unwrap_or(0.0)),
            normal: simd::vector(up),
        };
        self.plan.foot_bones = [Role::LeftFoot, Role::RightFoot]
            .into_iter()
            .filter_map(|role| host.humanoid.bone(role))
            .collect();
        self.plan.has_vrm_joints = self
            .plan
            .joints
            .iter()
            .any(|joint| joint.spring.as_ref().is_some_and(|spring| spring.is_vrm));

        self.list_frames();
        self.number_frames();
        self.plan
    }

    /// Makes a frame of each host's bone that the plan refers to, and of all bones above those.
    fn list_frames(&mut self) {
        let host = self.host;
        let plan = &mut self.plan;

        let mut used = plan.carrier_frame_indices.clone();
        // Besides the shapes there are the `legs`: the thighs and shins that lift cloth. Their
        // swing is measured against the hips.
        used.extend(plan.colliders.shapes.iter().map(|shape| shape.bone));
        used.extend(
            plan.colliders
                .legs
                .iter()
                .flat_map(|leg| [leg.bone, leg.hips]),
        );
        used.extend(
            plan.joints
                .iter()
                .filter_map(|joint| joint.spring.as_ref()?.simulation_space_frame),
        );
        let needs_frame = hanging::mark_with_ancestors(host, |bone| used.contains(&bone));

        plan.frame_of_bone = vec![0; host.bones.len()];
        for (bone, is_needed) in needs_frame.into_iter().enumerate() {
            if is_needed {
                plan.frame_of_bone[bone] = plan.frames.len();
                let parent = plan.frame_of_bone[host.bones[bone].parent.unwrap_or(0)];
                plan.frames.push(Frame { bone, parent });
            }
        }
    }

    /// Gives the carriers, parents and centres their final indices, which count the frames.
    fn number_frames(&mut self) {
        let plan = &mut self.plan;
        for carrier in &mut plan.carrier_frame_indices {
            *carrier = plan.frame_of_bone[*carrier];
        }
        for (joint, &is_root) in plan.joints.iter_mut().zip(&self.is_root) {
            joint.parent = if is_root {
                plan.carrier_frame_indices[joint.carrier]
            } else {
                plan.frames.len() + joint.parent
            };
            if let Some(spring) = &mut joint.spring {
                spring.simulation_space_frame = spring
                    .simulation_space_frame
                    .map(|bone| plan.frame_of_bone[bone]);
            }
        }
    }
}
