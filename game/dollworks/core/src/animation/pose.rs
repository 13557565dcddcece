//! The pose of one rig: each bone's transform relative to its parent, in one array.
//!
//! A rig's `bones` list has every node of its model, meshes included, with the root at index 0.
//! Parents come before their children.

use super::{local_pose::LocalPose, pivots::Pivots, reach};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::Rig,
    simd::{self, Affine, Linear, Rotation, Vector},
};
use std::sync::Arc;

/// A character's pose. A bone is an index into the bones of [`Self::rig`].
///
/// "The world" is the space in which the model's root is placed. When a game's code edits the
/// pose, that is the scene's world space.
#[derive(Clone)]
pub struct Pose {
    rig: Arc<Rig>,
    /// From the model's space to the world. It stands in for the transform of bone 0.
    pub(crate) root: Mat4,
    pub(crate) locals: Vec<LocalPose>,
    /// The few bones that have pivots: the fixed transforms that an FBX file puts between a bone's
    /// position, rotation and scale.
    pivots: Vec<(usize, Pivots)>,
}

impl Pose {
    /// A pose with one of `locals` for each bone. `root` places the model in the world.
    pub fn new(rig: Arc<Rig>, root: Mat4, locals: Vec<LocalPose>) -> Self {
        Self {
            rig,
            root,
            locals,
            pivots: Vec::new(),
        }
    }

    /// The pose in which a rig rests, in its model's space.
    pub fn at_rest(rig: Arc<Rig>) -> Self {
        let rest_of = |bone: usize| {
            let local = rig.local_rest(bone);
            let lengths = Vec3::from_fn(|axis, _| local.column(axis).norm());
            let scale = lengths.component_mul(&rig.bones[bone].scale_signs);
            LocalPose::new(
                math::position(&local),
                rig.node_rotation(bone, &local),
                scale,
            )
        };
        let locals = (0..rig.bones.len()).map(rest_of).collect();
        Self::new(rig, Mat4::identity(), locals)
    }

    /// The same pose, for a model in which these bones have pivots.
    pub fn with_pivots(self, pivots: Vec<(usize, Pivots)>) -> Self {
        Self { pivots, ..self }
    }

    /// Returns this pose with the model's root at another place in the world.
    pub fn with_root(self, root: Mat4) -> Self {
        Self { root, ..self }
    }

    /// The bones that it places.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    #[cfg(test)]
    pub(crate) fn shared_rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    /// Finds a bone by its name, or by a role such as `Head`. The error is text, so that a game's
    /// edit of the pose can return it as it is. [`Rig::find`] has the typed one.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        Ok(self.rig.find(name)?)
    }

    /// A bone's place in the space of its parent.
    pub fn local(&self, bone: usize) -> LocalPose {
        self.locals[bone]
    }

    /// The same for every bone.
    pub fn locals(&self) -> &[LocalPose] {
        &self.locals
    }

    /// Places a bone in the space of its parent. Bone 0 is the model's root. It is the game's to
    /// move, so it stays as it is.
    pub fn set_local(&mut self, bone: usize, local: LocalPose) {
        if bone != 0 {
            self.locals[bone] = local;
        }
    }

    /// Moves and turns a bone so that it has this transform in the space of its parent. Its scale
    /// stays.
    pub fn set_local_matrix(&mut self, bone: usize, matrix: &Mat4) {
        let scale = self.locals[bone].scale;
        // A negative scale mirrors the axes, so it is undone before the rotation is read from them.
        let mirror = Mat4::new_nonuniform_scaling(&scale.map(f32::signum));
        let whole = math::rotation(&(matrix * mirror));
        let rotation = self
            .pivots_of(bone)
            .map_or(whole, |pivots| pivots.rotation_for(whole));
        self.set_local(
            bone,
            LocalPose::new(math::position(matrix), rotation, scale),
        );
    }

    /// A bone's transform in the world.
    pub fn world(&self, bone: usize) -> Mat4 {
        let mut in_model = Affine::IDENTITY;
        for bone in self
            .rig
            .bone_and_ancestors(bone)
            .take_while(|&bone| bone != 0)
        {
            in_model = self.local_transform(bone) * in_model;
        }
        self.root * simd::matrix(in_model)
    }

    /// Where a bone's joint is in the world.
    pub fn position(&self, bone: usize) -> Vec3 {
        math::position(&self.world(bone))
    }

    /// The direction in the world that the bone faces, whatever its own axes are. In the bind pose
    /// that is straight ahead of the character.
    pub fn facing(&self, bone: usize) -> Vec3 {
        // The stance takes Z to the direction that the body faces in model space.
        let ahead = self.rig.humanoid.stance(&self.rig).unwrap_or_default() * Vec3::z();
        let from_bind = self.world(bone) * math::inverse(&self.rig.bones[bone].bind);
        math::direction(from_bind.transform_vector(&ahead)).unwrap_or(ahead)
    }

    /// Turns a bone about its joint by a rotation in the world. The bones under it go along.
    pub fn turn(&mut self, bone: usize, world_turn: Quat) {
        let parent = simd::affine(&self.world(self.parent(bone)));
        let rotation = self.turned(bone, parent.matrix3, simd::rotation(world_turn));
        self.set_local(
            bone,
            LocalPose {
                rotation: simd::quat(rotation),
                ..self.locals[bone]
            },
        );
    }

    /// Turns a bone until its axes are those of a rotation in the world.
    pub fn turn_to(&mut self, bone: usize, wanted: Quat) {
        self.turn(bone, wanted * math::rotation(&self.world(bone)).inverse());
    }

    /// Bends an arm or a leg by IK, until the wrist or the ankle is at a point in the world, or as near as
    /// the joints' ranges allow. `end` is the hand or the foot. It fails for any other bone.
    pub fn reach(&mut self, end: usize, point: Vec3) -> Result<(), String> {
        reach::reach(self, end, point)
    }

    /// Moves a bone's joint to a point in the world.
    pub fn move_to(&mut self, bone: usize, position: Vec3) {
        let to_parent = math::inverse(&self.world(self.parent(bone)));
        self.locals[bone].position = math::point(&to_parent, position);
    }

    /// Moves and turns each bone that has a target in the world. The rest are carried along.
    pub fn set_world(&mut self, targets: &[Option<Mat4>]) {
        let mut world = Vec::with_capacity(self.locals.len());
        world.push(self.root);
        for bone in 1..self.locals.len() {
            let parent: Mat4 = world[self.parent(bone)];
            if let Some(Some(target)) = targets.get(bone) {
                self.set_local_matrix(bone, &(math::inverse(&parent) * target));
            }
            world.push(simd::matrix(
                simd::affine(&parent) * self.local_transform(bone),
            ));
        }
    }

    /// Each bone's transform in the world.
    pub fn all_in_world(&self) -> Vec<Mat4> {
        self.all_in_model()
            .into_iter()
            .map(|bone| self.root * simd::matrix(bone))
            .collect()
    }

    /// Each bone's transform in the space of the model's root.
    pub fn all_in_model(&self) -> Vec<Affine> {
        self.composed(Affine::IDENTITY, |_| true)
    }

    /// Each wanted bone's transform along the world's axes, with the model's root as the origin.
    /// Far from the world's origin, that is more exact than [`Self::all_in_world`].
    pub(crate) fn world_transforms_from_root(&self, is_wanted: &[bool]) -> Vec<Affine> {
        let root = Affine {
            translation: Vector::ZERO,
            ..simd::affine(&self.root)
        };
        self.composed(root, |bone| is_wanted[bone])
    }

    /// Turns a bone about its joint, and moves it. Both are in the space of `transforms`, which has
    /// each bone's. A change that is not a number is not made.
    pub(crate) fn turn_and_move_bone(
        &mut self,
        transforms: &[Affine],
        bone: usize,
        turn: Rotation,
        shift: Option<Vector>,
    ) {
        let parent_axes = transforms[self.parent(bone)].matrix3;
        let mut local = self.locals[bone];
        local.rotation = simd::quat(self.turned(bone, parent_axes, turn));
        if let Some(shift) = shift {
            local.position += simd::vec3(parent_axes.inverse() * shift);
        }
        if local.is_finite() {
            self.set_local(bone, local);
        }
    }

    /// A bone's local rotation after a `turn` in the space in which its parent has these axes.
    fn turned(&self, bone: usize, mut parent_axes: Linear, turn: Rotation) -> Rotation {
        if let Some(pivots) = self.pivots_of(bone) {
            parent_axes *= pivots.before_rotation.matrix3;
        }
        // A quaternion's XYZ is its axis times the sine of half its angle. Only the axis has to be
        // brought into the parent's space.
        let axis = Vector::from(turn.xyz());
        // In a mirrored space, a turn about the same axis goes the other way.
        let sine = axis.length().copysign(parent_axes.determinant());
        let local_axis = (parent_axes.transpose() * axis).normalize_or_zero() * sine;
        (Rotation::from_vec4(local_axis.extend(turn.w))
            * simd::rotation(self.locals[bone].rotation))
        .normalize()
    }

    /// Each wanted bone's transform in a space that has the model's root at `root`. The other
    /// bones get `root`.
    fn composed(&self, root: Affine, is_wanted: impl Fn(usize) -> bool) -> Vec<Affine> {
        let mut transforms = vec![root; self.locals.len()];
        for bone in (1..transforms.len()).filter(|&bone| is_wanted(bone)) {
            transforms[bone] = transforms[self.parent(bone)] * self.local_transform(bone);
        }
        transforms
    }

    #[inline]
    fn local_transform(&self, bone: usize) -> Affine {
        match self.pivots_of(bone) {
            Some(pivots) => pivots.transform(&self.locals[bone]),
            None => self.locals[bone].to_simd_affine(),
        }
    }

    #[inline]
    fn pivots_of(&self, bone: usize) -> Option<&Pivots> {
        self.pivots
            .iter()
            .find(|(pivoted, _)| *pivoted == bone)
            .map(|(_, pivots)| pivots)
    }

    fn parent(&self, bone: usize) -> usize {
        self.rig.bones[bone].parent.unwrap_or(0)
    }
}
