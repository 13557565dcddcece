//! One pose of a rig, apart from any scene.

use super::buffer::LocalPose;
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::Rig,
    simd::{self, Affine},
};

#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub rig: &'a Rig,
    /// From model space to the space that all of these calls work in.
    pub root: Mat4,
    pub locals: Vec<LocalPose>,
}

impl Frame<'_> {
    pub fn matrix(&self, bone: usize) -> Mat4 {
        let path = self.rig.upwards(bone).take_while(|&bone| bone != 0);
        self.root
            * simd::matrix(path.fold(Affine::IDENTITY, |below, bone| {
                self.locals[bone].simd() * below
            }))
    }

    pub fn position(&self, bone: usize) -> Vec3 {
        math::position(&self.matrix(bone))
    }

    fn parent_matrix(&self, bone: usize) -> Mat4 {
        self.matrix(self.rig.bones[bone].parent.unwrap_or(0))
    }

    /// About its joint.
    pub fn turn(&mut self, bone: usize, turn: Quat) {
        let parent = math::linear(&self.parent_matrix(bone));
        // In a mirrored space, a turn about the same axis goes the other way.
        let axis = (parent.transpose() * turn.imag())
            .try_normalize(0.0)
            .unwrap_or_default();
        let axis = axis * parent.determinant().signum() * turn.imag().norm();
        let local = &mut self.locals[bone].rotation;
        *local = Quat::new_normalize(axis.push(turn.w).into()) * *local;
    }

    /// Turns a bone until its axes are those of `wanted`.
    pub fn turn_to(&mut self, bone: usize, wanted: Quat) {
        self.turn(bone, wanted * math::rotation(&self.matrix(bone)).inverse());
    }

    pub fn move_to(&mut self, bone: usize, place: Vec3) {
        self.locals[bone].position = math::point(&math::inverse(&self.parent_matrix(bone)), place);
    }
}
