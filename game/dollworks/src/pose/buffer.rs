//! The pose buffer: one character's bones, flat and parent-first.

use super::spare::Spare;
use crate::{
    math::{self, Mat4, Quat, Vec3},
    prefetch,
    rig::{Rig, Skeleton},
    simd::{self, Affine, Rotation, Vector},
};
use fyrox::{
    core::visitor::prelude::*,
    graph::SceneGraph,
    scene::{graph::Graph, transform::Transform},
};

thread_local! {
    pub(super) static LOCALS: Spare<LocalPose> = Spare::default();
    static CHANGES: Spare<Changed> = Spare::default();
}

/// A bone's place in the space of its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit)]
#[non_exhaustive]
pub struct LocalPose {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl LocalPose {
    pub(crate) fn of(transform: &Transform) -> Self {
        Self {
            position: **transform.position(),
            rotation: **transform.rotation(),
            scale: **transform.scale(),
        }
    }

    /// Any shear is lost.
    pub(crate) fn from_matrix(matrix: &Mat4) -> Self {
        let mut scale = Vec3::from_fn(|axis, _| matrix.column(axis).norm());
        scale.x *= matrix.determinant().signum();
        Self {
            position: math::position(matrix),
            rotation: math::rotation(matrix),
            scale,
        }
    }

    pub(crate) fn matrix(&self) -> Mat4 {
        self.rotation
            .to_homogeneous()
            .prepend_nonuniform_scaling(&self.scale)
            .append_translation(&self.position)
    }

    pub(crate) fn simd(&self) -> Affine {
        let [position, scale] = [self.position, self.scale].map(|own| simd::vector(own).into());
        Affine::from_scale_rotation_translation(scale, simd::rotation(self.rotation), position)
    }

    /// Setting an equal value would still cut its link to the prefab.
    pub(crate) fn apply(&self, transform: &mut Transform) {
        if **transform.position() != self.position {
            transform.set_position(self.position);
        }
        if **transform.rotation() != self.rotation {
            transform.set_rotation(self.rotation);
        }
        if **transform.scale() != self.scale {
            transform.set_scale(self.scale);
        }
    }

    pub(super) fn lerp(&self, to: &Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(&to.position, share),
            rotation: math::blend(self.rotation, to.rotation, share),
            scale: self.scale.lerp(&to.scale, share),
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        simd::vector(self.position).is_finite()
            && simd::rotation(self.rotation).is_finite()
            && simd::vector(self.scale).is_finite()
    }
}

/// A bone that a stage has changed, and where it was before any stage.
#[derive(Clone, Copy, Debug, Default, Visit)]
pub(super) struct Changed {
    pub bone: u32,
    pub source: LocalPose,
    /// What the scene's bone was given.
    #[visit(skip)]
    pub written: Option<LocalPose>,
}

impl Changed {
    /// What differs from what we wrote is from the engine's animation or from the game, and is the new source.
    pub fn source_under(&self, now: LocalPose) -> LocalPose {
        let (source, written) = (self.source, self.written.unwrap_or(now));
        LocalPose {
            position: if now.position == written.position {
                source.position
            } else {
                now.position
            },
            rotation: if now.rotation == written.rotation {
                source.rotation
            } else {
                now.rotation
            },
            scale: if now.scale == written.scale {
                source.scale
            } else {
                now.scale
            },
        }
    }
}

/// A character's pose in this tick. A bone is an index into the bones of [`Self::rig`].
pub struct Pose {
    pub(super) skeleton: Skeleton,
    root_to_world: Mat4,
    locals: Vec<LocalPose>,
    /// The few nodes that have pivots or a pre-rotation too, as of the first read.
    pivoted: Option<Vec<(usize, Transform)>>,
    pub(super) changed: Vec<Changed>,
    is_changed: Vec<bool>,
}

impl Pose {
    pub fn rig(&self) -> &Rig {
        &self.skeleton.rig
    }

    /// Finds a bone by its name, or by a role such as `Head`. The error says what to try instead.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.rig().find(name)
    }

    pub fn local(&self, bone: usize) -> LocalPose {
        self.locals[bone]
    }

    /// Bone 0 is the model's root. It is the game's to move, so it stays as it is.
    pub fn set_local(&mut self, bone: usize, local: LocalPose) {
        if bone != 0 {
            self.note_change(bone);
            self.overwrite(bone, local);
        }
    }

    pub fn world(&self, bone: usize) -> Mat4 {
        let path = self.rig().upwards(bone).take_while(|&bone| bone != 0);
        self.root_to_world
            * path.fold(Mat4::identity(), |below, bone| {
                simd::matrix(self.affine(bone)) * below
            })
    }

    /// In the world.
    pub fn position(&self, bone: usize) -> Vec3 {
        math::position(&self.world(bone))
    }

    /// The way in the world that the bone faces, whatever its own axes are. In the bind pose that is
    /// straight ahead of the character.
    pub fn facing(&self, bone: usize) -> Vec3 {
        let rig = self.rig();
        let ahead = rig.humanoid.stance(rig).unwrap_or_default() * Vec3::z();
        let from_bind = self.world(bone) * math::inverse(&rig.bones[bone].bind);
        math::direction(from_bind.transform_vector(&ahead)).unwrap_or(ahead)
    }

    /// Turns a bone about its joint by a rotation in the world. The bones under it go along.
    pub fn turn(&mut self, bone: usize, world_turn: Quat) {
        let (world, local) = (self.world(bone), self.local(bone));
        // In a mirrored space, a turn about the same axis goes the other way.
        let axis = math::inverse(&world).transform_vector(&world_turn.scaled_axis())
            * world.determinant().signum();
        let turn = Quat::new(axis.try_normalize(0.0).unwrap_or(axis) * world_turn.angle());
        self.set_local(
            bone,
            LocalPose {
                rotation: local.rotation * turn,
                ..local
            },
        );
    }
}

impl Pose {
    pub(super) fn new(skeleton: Skeleton) -> Self {
        let is_changed = vec![false; skeleton.nodes.len()];
        Self {
            skeleton,
            root_to_world: Mat4::identity(),
            locals: Vec::new(),
            pivoted: None,
            changed: Vec::new(),
            is_changed,
        }
    }

    /// Takes the bones as the scene has them. A node that is gone, or not wanted, stays at its parent.
    pub(super) fn read(&mut self, graph: &Graph, is_wanted: impl Fn(usize) -> bool) {
        self.root_to_world = math::world_transform(graph, self.skeleton.root());
        let (nodes, is_first) = (&self.skeleton.nodes, self.pivoted.is_none());
        let wanted = nodes.iter().enumerate().map(|(bone, &node)| {
            (is_first || is_wanted(bone))
                .then(|| Some(graph.try_get_node(node).ok()?.local_transform()))?
        });
        wanted.clone().flatten().for_each(prefetch::value);
        let unmoved = LocalPose {
            scale: Vec3::repeat(1.0),
            ..LocalPose::default()
        };
        let locals = LOCALS.with(|own| {
            own.take(
                wanted
                    .clone()
                    .map(|local| local.map_or(unmoved, LocalPose::of)),
            )
        });
        if is_first {
            let all = wanted
                .enumerate()
                .filter_map(|(bone, local)| Some((bone, local?)));
            self.pivoted = Some(
                all.filter(|own| is_pivoted(own.1))
                    .map(|(bone, own)| (bone, own.clone()))
                    .collect(),
            );
        }
        self.start(locals);
    }

    /// Takes the bones from a list, for a body whose nodes are out of the scene.
    pub(super) fn fill(&mut self, graph: &Graph, locals: &[LocalPose]) {
        self.root_to_world = math::world_transform(graph, self.skeleton.root());
        self.start(LOCALS.with(|own| own.take(locals.iter().copied())));
    }

    fn start(&mut self, locals: Vec<LocalPose>) {
        self.release();
        (self.locals, self.changed) = (locals, CHANGES.with(|own| own.take([])));
        self.is_changed.fill(false);
    }

    /// Another for the same bones.
    pub(super) fn twin(&self) -> Self {
        Self {
            pivoted: self.pivoted.clone(),
            ..Self::new(self.skeleton.clone())
        }
    }

    /// Gives up the bones until the next read.
    pub(super) fn release(&mut self) {
        LOCALS.with(|own| own.give_back(std::mem::take(&mut self.locals)));
        CHANGES.with(|own| own.give_back(std::mem::take(&mut self.changed)));
    }

    pub(super) fn locals(&self) -> &[LocalPose] {
        &self.locals
    }

    /// Each bone's transform in the space of the model's root.
    pub(super) fn in_model(&self) -> Vec<Affine> {
        self.composed(Affine::IDENTITY, |_| true)
    }

    /// Each wanted bone's transform along the world's axes, from the model's root. Far from the origin, that is more exact.
    pub(super) fn about_root(&self, wanted: &[bool]) -> Vec<Affine> {
        self.composed(
            Affine {
                translation: Vector::ZERO,
                ..simd::affine(&self.root_to_world)
            },
            |bone| wanted[bone],
        )
    }

    /// Each wanted bone's transform in a space that has the model's root at `root`. The other bones get `root`.
    fn composed(&self, root: Affine, is_wanted: impl Fn(usize) -> bool) -> Vec<Affine> {
        let mut pose = vec![root; self.locals.len()];
        for (bone, own) in self
            .rig()
            .bones
            .iter()
            .enumerate()
            .skip(1)
            .filter(|own| is_wanted(own.0))
        {
            pose[bone] = pose[own.parent.unwrap_or(0)] * self.affine(bone);
        }
        pose
    }

    /// Sets a bone, and does not count that as a stage's change.
    pub(super) fn overwrite(&mut self, bone: usize, local: LocalPose) {
        self.locals[bone] = local;
    }

    /// The whole transform of a bone that has more than a [`LocalPose`].
    fn pivoted(&self, bone: usize) -> Option<Transform> {
        let mut transform = self
            .pivoted
            .iter()
            .flatten()
            .find(|own| own.0 == bone)?
            .1
            .clone();
        self.locals[bone].apply(&mut transform);
        Some(transform)
    }

    /// In the space of its parent.
    #[inline]
    fn affine(&self, bone: usize) -> Affine {
        let pivoted = self
            .pivoted
            .as_ref()
            .filter(|all| !all.is_empty())
            .and_then(|_| self.pivoted(bone));
        pivoted.map_or_else(
            || self.locals[bone].simd(),
            |transform| simd::affine(&transform.matrix()),
        )
    }

    /// Moves and turns a bone in the space of its parent.
    pub(crate) fn set_matrix(&mut self, bone: usize, local: &Mat4) {
        self.note_change(bone);
        let mut transform = self.pivoted(bone).unwrap_or_default();
        math::set_matrix(transform.set_scale(self.locals[bone].scale), local);
        self.locals[bone] = LocalPose::of(&transform);
    }

    /// Turns a bone about its joint, and moves it. Both are in the space of `pose`, which has each bone's transform.
    pub(super) fn nudge(
        &mut self,
        pose: &[Affine],
        bone: usize,
        turn: Rotation,
        shift: Option<Vector>,
    ) {
        let (own, about, mut local) = (
            pose[bone].matrix3,
            Vector::from(turn.xyz()),
            self.local(bone),
        );
        // In a mirrored space, a turn about the same axis goes the other way.
        let axis = (own.transpose() * about).normalize_or_zero()
            * about.length().copysign(own.determinant());
        let rotation =
            (simd::rotation(local.rotation) * Rotation::from_vec4(axis.extend(turn.w))).normalize();
        let shift = shift.map(|shift| {
            pose[self.rig().bones[bone].parent.unwrap_or(0)]
                .matrix3
                .inverse()
                * shift
        });
        if rotation.is_finite() && shift.is_none_or(Vector::is_finite) {
            local.rotation = simd::quat(rotation);
            shift
                .into_iter()
                .for_each(|shift| local.position += simd::vec3(shift));
            self.set_local(bone, local);
        }
    }

    /// Moves and turns each bone that has a target in the world. The rest are carried along.
    pub(super) fn set_world(&mut self, targets: &[Option<Mat4>]) {
        let mut world = Vec::with_capacity(self.locals.len());
        world.push(self.root_to_world);
        for bone in 1..self.locals.len() {
            let parent: Mat4 = world[self.rig().bones[bone].parent.unwrap_or(0)];
            if let Some(Some(target)) = targets.get(bone) {
                self.set_matrix(bone, &(math::inverse(&parent) * target));
            }
            world.push(simd::matrix(simd::affine(&parent) * self.affine(bone)));
        }
    }

    /// Each write costs the engine a message, so a bone that is already in place is left alone.
    pub(super) fn write(&self, graph: &mut Graph, bones: impl IntoIterator<Item = usize>) {
        for bone in bones {
            if let Ok(node) = graph.try_get_node_mut(self.skeleton.nodes[bone])
                && LocalPose::of(node.local_transform()) != self.local(bone)
            {
                self.locals[bone].apply(node.local_transform_mut());
                // The engine keeps the matrix, which is quicker to work out while the node is at hand.
                node.local_transform().matrix();
            }
        }
    }

    fn note_change(&mut self, bone: usize) {
        if !std::mem::replace(&mut self.is_changed[bone], true) {
            self.changed.push(Changed {
                bone: bone as u32,
                source: self.local(bone),
                written: None,
            });
        }
    }
}

fn is_pivoted(own: &Transform) -> bool {
    let offsets = [
        own.rotation_offset(),
        own.rotation_pivot(),
        own.scaling_offset(),
        own.scaling_pivot(),
    ];
    offsets.iter().any(|offset| ***offset != Vec3::zeros())
        || [own.pre_rotation(), own.post_rotation()]
            .iter()
            .any(|turn| ***turn != Quat::identity())
}
