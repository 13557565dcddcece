//! [`Chains`]: the hanging bones of one item or body, as they rest on one host.
//!
//! The *host* is the body that the chains hang from, and a chain's *carrier* is the host's bone
//! that it hangs from. A *human metre* is the length on this body that matches one metre on a body
//! of human size.

use super::settings::{Spring, SpringPreset, Tuning};
use crate::{
    animation::{BakedClip, LocalPose},
    cache,
    math::{self, Mat4, Vec3},
    problem::{Problem, ProblemKind, listed},
    rig::{Rig, names},
};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

/// The hanging bones of one item or body, with their settings, as they rest on one host.
#[derive(Clone, Default)]
pub struct Chains {
    /// The key for caches: a hash of all that decides how they move. [`Self::with_updated_id`] sets
    /// it.
    pub id: u64,
    /// The name by which a problem refers to the model.
    pub name_in_problems: String,
    /// The bones of all chains. Parents come before their children.
    pub bones: Vec<ChainBone>,
    /// Pairs of bones in neighbouring chains that keep together, as indices into `bones`.
    pub links: Vec<[usize; 2]>,
    /// The colliders that the model's VRM file declares, on the host's bones.
    pub colliders: Vec<VrmCollider>,
    /// The clips that an item has for these bones.
    pub clips: Vec<ItemClip>,
    /// The index in `clips` of the clip that plays unless the game asks for another.
    pub default_clip_index: Option<usize>,
    /// The faults that keep some of the bones from swinging.
    pub problems: Vec<Problem>,
}

/// A clip from an item's file that animates the item's chain bones, such as a flap of wings.
#[derive(Clone)]
pub struct ItemClip {
    /// The name by which settings and the game choose it.
    pub name: String,
    /// The animation. Its bone indices are those of [`Chains::bones`].
    pub clip: Arc<BakedClip>,
}

/// One hanging bone.
#[derive(Clone, Debug)]
pub struct ChainBone {
    /// An id that stays the same when the character changes its other clothes. It is never 0.
    pub id: u32,
    /// Its index in the rig of the model that it comes from.
    pub source_bone_index: usize,
    /// Its name in that model.
    pub name: String,
    /// The index of its parent in [`Chains::bones`], or `None` if it hangs directly from the host.
    pub parent: Option<usize>,
    /// The host's bone that its chain hangs from.
    pub carrier_host_bone: usize,
    /// Its rest pose on the host, in the space of its parent, or else of its carrier.
    pub rest: LocalPose,
    /// Its local rest pose in the model that it comes from, which an item's clips are made for.
    pub source_rest: LocalPose,
    /// Its far end, in the bone's space.
    pub local_tail: Vec3,
    /// Whether it may have a spring. It may not if it has no length, only holds other chains, or
    /// is past a limit on the number of bones.
    pub can_swing: bool,
    /// The preset that suits its chain, which `Automatic` stands for.
    pub natural_preset: SpringPreset,
    /// The length of its chain, in human metres.
    pub chain_length: f32,
    /// How it swings, or `None` if it does not.
    pub tuning: Option<Tuning>,
    /// What a VRM file says of it. With `None`, it collides with the body's fitted capsules.
    pub vrm_options: Option<VrmJointOptions>,
}

/// What a VRM file says of a joint, besides its tuning.
#[derive(Clone, Debug)]
pub struct VrmJointOptions {
    /// The radius of the sphere at the joint's tail that collides.
    pub radius: f32,
    /// The colliders that it hits, as indices into [`Chains::colliders`].
    pub colliders: Vec<usize>,
    /// The bone in whose space it is simulated, so that it does not feel that bone's motion.
    pub simulation_space_bone: Option<usize>,
}

/// A sphere, capsule or plane that a VRM file declares.
#[derive(Clone, Debug)]
pub struct VrmCollider {
    /// The bone that it moves with.
    pub bone: usize,
    /// The ends of a capsule's axis, in the bone's space. A sphere has its centre twice. A plane
    /// has a point on it, and that point plus its normal.
    pub ends: [Vec3; 2],
    /// The radius of the sphere or capsule.
    pub radius: f32,
    /// Where it keeps a joint's tail, which also tells a plane from the other shapes.
    pub side: Side,
}

/// Where a collider keeps a joint's tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Outside a sphere or capsule.
    Outside,
    /// Inside a sphere or capsule.
    Inside,
    /// On the side of a plane that its normal points to.
    Above,
}

/// The two ends of a chain's bone at rest, in the host's model space.
#[derive(Clone, Copy)]
pub struct Span {
    /// The point that the bone rotates about.
    pub head: Vec3,
    /// The bone's far end.
    pub tail: Vec3,
}

impl Span {
    /// The bone's length, in the model's units.
    pub fn length(&self) -> f32 {
        (self.tail - self.head).norm()
    }
}

/// A human metre in the units of the host's model. It is never 0, so it is safe to divide by.
pub fn human_metre(host: &Rig) -> f32 {
    host.body_metre_in_model_units().max(1e-6)
}

/// The indices of the names that equal `wanted`, or if none does, of those that contain it.
///
/// Names are compared by [`names::key`]. An empty `wanted` matches them all.
pub fn matching_names<'a>(all: impl Iterator<Item = &'a str>, wanted: &str) -> Vec<usize> {
    let keys: Vec<_> = all.map(names::key).collect();
    let wanted = names::key(wanted);
    let has_exact_match = !wanted.is_empty() && keys.contains(&wanted);
    let is_match = |&index: &usize| {
        if has_exact_match {
            keys[index] == wanted
        } else {
            keys[index].contains(&wanted)
        }
    };
    (0..keys.len()).filter(is_match).collect()
}

impl Chains {
    /// Whether the model has no hanging bones.
    pub fn is_empty(&self) -> bool {
        self.bones.is_empty()
    }

    /// The id of the first bone, which identifies an item's chains among those that a host wears.
    pub fn first_id(&self) -> Option<u32> {
        self.bones.first().map(|bone| bone.id)
    }

    /// Brings `id` up to date. Call it after any change, or caches will serve stale plans.
    pub fn with_updated_id(mut self) -> Self {
        let mut hasher = DefaultHasher::new();
        (
            &self.bones,
            &self.links,
            &self.colliders,
            self.default_clip_index,
        )
            .hash(&mut hasher);
        for clip in &self.clips {
            clip.name.hash(&mut hasher);
        }
        self.id = hasher.finish();
        self
    }

    /// A bone, its parent, and so on up to the one that hangs from the host.
    pub fn bone_and_ancestors(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// Each bone's transform at rest, in model space, with the host in its bind pose.
    pub fn model_rest_transforms(&self, host: &Rig) -> Vec<Mat4> {
        let mut binds: Vec<Mat4> = Vec::with_capacity(self.bones.len());
        for bone in &self.bones {
            let parent_bind = match bone.parent {
                Some(parent) => binds[parent],
                None => host.bones[bone.carrier_host_bone].bind,
            };
            binds.push(parent_bind * bone.rest.matrix());
        }
        binds
    }

    /// Each bone's head and tail at rest, in model space, with the host in its bind pose.
    pub fn model_rest_spans(&self, host: &Rig) -> Vec<Span> {
        let span = |(bind, bone): (&Mat4, &ChainBone)| Span {
            head: math::position(bind),
            tail: math::point(bind, bone.local_tail),
        };
        self.model_rest_transforms(host)
            .iter()
            .zip(&self.bones)
            .map(span)
            .collect()
    }

    /// The furthest from the host's middle bone that any pose can take a tail, in model units.
    ///
    /// The middle bone is the centre of the sphere that holds the host in any pose. The result is
    /// the longest path along the bones from a tail to that bone.
    pub fn max_tail_distance(&self, host: &Rig) -> f32 {
        let spans = self.model_rest_spans(host);
        let (middle, _) = host.reach();

        let mut longest_path: f32 = 0.0;
        for (bone, span) in spans.iter().enumerate() {
            let chain_heads = self.bone_and_ancestors(bone).map(|above| spans[above].head);
            let host_heads = host
                .bone_and_ancestors(self.bones[bone].carrier_host_bone)
                .take_while(|&above| host.is_under(above, middle))
                .chain([middle])
                .map(|above| host.bind_position(above));

            let mut path: f32 = 0.0;
            let mut previous = span.tail;
            for head in chain_heads.chain(host_heads) {
                path += (head - previous).norm();
                previous = head;
            }
            longest_path = longest_path.max(path);
        }
        longest_path
    }

    /// Records why some bones do not swing, unless that is recorded already.
    pub fn report(&mut self, reason: impl Into<String>) {
        let problem = Problem::new(ProblemKind::BadChain, &self.name_in_problems, reason);
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// Applies a designer's settings in order, so that each entry builds on the earlier ones.
    ///
    /// A wrong entry is skipped, and returned as a problem that calls the list `list_name`.
    /// `is_valid_elsewhere` says whether a name that matches no bone here is right all the same.
    pub fn apply_settings(
        &mut self,
        host: &Rig,
        list_name: &str,
        springs: &[Spring],
        is_valid_elsewhere: impl Fn(&str) -> bool,
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        for spring in springs {
            let name = spring.bone.trim();
            let named = matching_names(self.bones.iter().map(|bone| bone.name.as_str()), name);
            let is_unknown = named.is_empty() && !name.is_empty() && !is_valid_elsewhere(name);

            let reason = match spring.check() {
                Err(reason) => reason,
                Ok(()) if is_unknown => self.unknown_name_reason(),
                Ok(()) => {
                    self.apply_entry(host, spring, &named);
                    continue;
                }
            };
            let message = format!("in {list_name}, \"{name}\" is wrong: {reason}");
            problems.push(Problem::new(
                ProblemKind::BadSetting,
                &self.name_in_problems,
                message,
            ));
        }
        problems
    }

    fn unknown_name_reason(&self) -> String {
        let roots = self.bones.iter().filter(|bone| bone.parent.is_none());
        format!(
            "no bone that can swing has that name. The chains here start at: {}. An item's are set in its Outfit, and a body's in its Springs script.",
            listed(roots.map(|bone| &bone.name))
        )
    }

    /// Applies one valid entry to the `named` bones, and to all bones under them.
    fn apply_entry(&mut self, host: &Rig, spring: &Spring, named: &[usize]) {
        let has_name = !spring.bone.trim().is_empty();
        for index in 0..self.bones.len() {
            if !self
                .bone_and_ancestors(index)
                .any(|above| named.contains(&above))
            {
                continue;
            }

            let bone = &mut self.bones[index];
            let tuning = match spring.preset {
                // Naming a still bone makes it swing. An entry for all chains leaves it still.
                SpringPreset::Automatic if has_name && bone.tuning.is_none() => {
                    bone.preset_tuning(host, bone.natural_preset)
                }
                SpringPreset::Automatic => bone.tuning.clone(),
                preset => bone.preset_tuning(host, preset),
            };
            bone.tuning = tuning.map(|tuning| tuning.adjusted_by(spring));
        }
    }
}

impl ChainBone {
    /// The tuning that a preset gives this bone, or `None` if it would not swing.
    fn preset_tuning(&self, host: &Rig, preset: SpringPreset) -> Option<Tuning> {
        if !self.can_swing {
            return None;
        }
        Tuning::of_preset(preset, self.chain_length, human_metre(host))
    }
}

// The hashes below take their values apart, so that a new field cannot be left out unnoticed.

impl Hash for ChainBone {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            id,
            source_bone_index,
            name,
            parent,
            carrier_host_bone,
            rest,
            source_rest,
            local_tail,
            can_swing,
            natural_preset,
            chain_length,
            tuning,
            vrm_options,
        } = self;
        (id, source_bone_index, name, parent, carrier_host_bone).hash(hasher);
        (can_swing, natural_preset, tuning, vrm_options).hash(hasher);
        hash_pose(rest, hasher);
        hash_pose(source_rest, hasher);
        cache::hash_floats(
            [local_tail.x, local_tail.y, local_tail.z, *chain_length],
            hasher,
        );
    }
}

impl Hash for VrmJointOptions {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            radius,
            colliders,
            simulation_space_bone: centre,
        } = self;
        (colliders, centre).hash(hasher);
        cache::hash_floats([*radius], hasher);
    }
}

impl Hash for VrmCollider {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            bone,
            ends,
            radius,
            side,
        } = self;
        (bone, side).hash(hasher);
        cache::hash_floats(ends.iter().flatten().copied().chain([*radius]), hasher);
    }
}

fn hash_pose(pose: &LocalPose, hasher: &mut impl Hasher) {
    cache::hash_floats(pose.position.iter().copied(), hasher);
    cache::hash_floats(pose.rotation.coords.iter().copied(), hasher);
    cache::hash_floats(pose.scale.iter().copied(), hasher);
}
