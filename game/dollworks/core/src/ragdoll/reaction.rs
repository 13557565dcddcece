//! What a living character's limbs do on top of its animation: flinch, stumble and hang.
//!
//! It needs no rigid bodies. Each limb gets a rigid move away from its animated position, the legs
//! are planted again by IK, and the moves become changes to the bones of the pose.
//!
//! A limb *drives* a bone if it sets that bone's transform. The *first limb* is the root that the
//! others hang from, which on a humanoid is the hips.

use super::{
    blast::Shot,
    flinch::Flinch,
    hang::Hang,
    legs::{self, Leg},
    plan::RagdollPlan,
    stumble::Stumble,
};
use crate::{
    animation::Pose,
    math::{self, Mat4, Vec3},
    prefetch,
    ray::CastRay,
    rig::{Rig, hanging},
    simd::{self, Affine, RigidMove, Rotation, Vector},
};
use std::sync::Arc;

/// How far a flinch can move the hips, in leg lengths for each radian of its largest angle.
const HIPS_SHIFT_PER_RADIAN: f32 = 0.22;

/// A bone that a limb places.
#[derive(Clone, Copy)]
struct DrivenBone {
    bone: usize,
    limb: usize,
    /// The limb that the bone's parent goes with. The skeleton gives the bone that move already.
    carrier: Option<usize>,
}

/// The flinch, the stumble and the hanging limbs of one living character.
#[derive(Clone)]
pub struct Reaction {
    plan: Arc<RagdollPlan>,
    /// The legs, with the one that leads a stumble first.
    legs: Vec<Leg>,
    driven: Vec<DrivenBone>,
    /// For each bone, whether [`Self::apply`] reads its transform: true for each bone that a limb
    /// drives, and for its ancestors.
    pub is_bone_read: Vec<bool>,
    flinch: Flinch,
    /// The furthest that a flinch turns a joint, in radians.
    max_angle: f32,
    /// The length of the longest leg in metres, as of the last hit.
    leg_length: f32,
    stumble: Option<Stumble>,
    hang: Hang,
}

impl Reaction {
    /// Makes a reaction that does nothing yet, for a rig and the plan of its ragdoll.
    pub fn new(rig: &Rig, plan: Arc<RagdollPlan>) -> Self {
        let mut driven = Vec::new();
        for (bone, &driver) in plan.driving_limb_of_bone.iter().enumerate() {
            if let Some(limb) = driver {
                let parent = rig.bones[bone].parent;
                let carrier = parent.and_then(|parent| plan.limb_of(rig, parent));
                driven.push(DrivenBone {
                    bone,
                    limb,
                    carrier,
                });
            }
        }

        Self {
            legs: legs::find(&plan),
            driven,
            is_bone_read: hanging::mark_with_ancestors(rig, |bone| {
                plan.driving_limb_of_bone[bone].is_some()
            }),
            plan,
            flinch: Flinch::default(),
            max_angle: 0.0,
            leg_length: 0.0,
            stumble: None,
            hang: Hang::default(),
        }
    }

    /// Starts a flinch from a shot, or adds to the one under way.
    ///
    /// `pose` has each bone's world transform, and `body_mass` is in kilograms. No joint turns
    /// further than `max_angle`, in radians.
    pub fn flinch(&mut self, pose: &[Mat4], shot: &Shot, body_mass: f32, max_angle: f32) {
        let is_leg = |limb: usize| self.legs.iter().any(|leg| leg.limbs.contains(&limb));
        self.flinch.hit(&self.plan, pose, shot, body_mass, is_leg);

        let simd_pose: Vec<_> = pose.iter().map(simd::affine).collect();
        let leg_lengths = self
            .legs
            .iter()
            .map(|leg| leg.length(&self.plan, &simd_pose));
        self.leg_length = leg_lengths.fold(0.0, f32::max);
        self.max_angle = max_angle;
    }

    /// Starts a stumble along a shot, unless the character is stumbling already, has no legs, or
    /// has no room. Call it after [`Self::flinch`], which measures the legs.
    pub fn stumble(&mut self, cast_ray: CastRay, pose: &[Mat4], shot: &Shot, body_mass: f32) {
        if self.stumble.is_some() {
            return;
        }
        let Some(hips) = self.plan.world_capsules(pose).next() else {
            return;
        };
        let velocity = shot.impulse / body_mass;
        // Bone 0 is the model's root.
        let up = math::rotation(&pose[0]) * self.up_in_model();
        self.stumble = Stumble::new(cast_ray, hips.centre(), up, self.leg_length, velocity);

        // The leg that is furthest along the push leads, so that the legs do not cross.
        let lag = |leg: &Leg| {
            let thigh = &self.plan.limbs[leg.limbs[0]];
            -math::position(&pose[thigh.bone]).dot(&velocity)
        };
        self.legs.sort_by(|a, b| lag(a).total_cmp(&lag(b)));
    }

    /// Advances the flinch and the stumble by `dt` seconds. During a stumble, it returns how far
    /// to move the character, in the world.
    pub fn advance(&mut self, dt: f32) -> Option<Vec3> {
        self.flinch.advance(dt);
        if self.stumble.as_ref().is_some_and(Stumble::is_over) {
            self.stumble = None;
        }
        let stumble = self.stumble.as_mut()?;
        Some(stumble.advance(dt))
    }

    /// Lets weak limbs swing under gravity for `dt` seconds.
    ///
    /// `strengths` has each limb's, from 0 to 1. `pose` gives each bone's world transform, and is
    /// called only if a limb is weak or still hangs.
    pub fn hang(
        &mut self,
        pose: impl FnOnce() -> Vec<Mat4>,
        strengths: &[f32],
        gravity: Vec3,
        dt: f32,
    ) {
        if dt > 0.0 && (!self.hang.is_over() || strengths.iter().any(|&strength| strength < 1.0)) {
            self.hang
                .advance(&self.plan, &pose(), strengths, gravity, dt);
        }
    }

    /// Whether a stumble is under way.
    pub fn is_stumbling(&self) -> bool {
        self.stumble.is_some()
    }

    /// Whether there is no flinch, stumble or hanging limb left to apply.
    pub fn is_over(&self) -> bool {
        self.flinch.is_over() && self.stumble.is_none() && self.hang.is_over()
    }

    /// Turns the limbs of `pose`, and plants its feet again. `takes_steps` is false if the
    /// animation itself moves the feet in a stumble.
    pub fn apply(&self, pose: &mut Pose, takes_steps: bool) {
        // The transforms of the bones that are read, along the world's axes, with the model's root
        // as the origin.
        let animated = pose.world_transforms_from_root(&self.is_bone_read);
        self.changes(&animated, takes_steps, |bone, rotation, shift| {
            pose.turn_and_move_bone(&animated, bone, rotation, shift)
        });
    }

    /// Asks the processor to load this into its cache. Call it a little before [`Self::apply`].
    pub fn prefetch(&self) {
        prefetch::value(&self.driven[..]);
        prefetch::value(&self.legs[..]);
        self.flinch.prefetch();
    }

    /// Calls `change` with each bone that changes, its rotation about its joint, and its shift.
    /// Both are to be made before the bone's ancestors have had theirs.
    ///
    /// `pose` has each bone's animated transform along the world's axes, with any origin.
    fn changes(
        &self,
        pose: &[Affine],
        takes_steps: bool,
        mut change: impl FnMut(usize, Rotation, Option<Vector>),
    ) {
        /// A shift under this fraction of the joint's distance from the origin is rounding error.
        const ROUNDING: f32 = 2e-6;

        let moves = self.moves(pose, takes_steps);
        for &DrivenBone {
            bone,
            limb,
            carrier,
        } in &self.driven
        {
            let wanted = moves[limb];
            let inherited = carrier.map(|carrier| moves[carrier]).unwrap_or_default();
            if wanted == inherited {
                continue;
            }

            let undo_inherited = inherited.rotation.conjugate();
            let joint = pose[bone].translation;
            let shift = undo_inherited * (wanted.point(joint) - inherited.point(joint));
            let is_shifted = shift.abs().max_element() > ROUNDING * joint.abs().max_element();
            change(
                bone,
                undo_inherited * wanted.rotation,
                is_shifted.then_some(shift),
            );
        }
    }

    /// The rigid move that takes each limb from where `pose` has it to where it should be.
    fn moves(&self, pose: &[Affine], takes_steps: bool) -> Vec<RigidMove> {
        // Bone 0 is the model's root.
        let facing = simd::frame(pose[0].matrix3.y_axis, pose[0].matrix3.z_axis);
        let hips_shift = self.flinch.body_shift().map_or(Vector::ZERO, |shift| {
            self.flinch_in_world(facing, shift) * HIPS_SHIFT_PER_RADIAN * self.leg_length
        });
        let body_move = RigidMove {
            translation: hips_shift,
            ..RigidMove::default()
        };

        // Forward kinematics: each limb has its parent's move, and then turns about its joint.
        let mut moves: Vec<RigidMove> = Vec::with_capacity(self.plan.limbs.len());
        for (index, limb) in self.plan.limbs.iter().enumerate() {
            let parent_move = limb.parent.map_or(body_move, |parent| moves[parent]);
            let limb_move = match self.joint_rotation(pose, facing, index, parent_move.rotation) {
                Some(rotation) => {
                    let joint = pose[limb.bone].translation;
                    RigidMove::new(
                        parent_move.rotation * rotation,
                        joint,
                        parent_move.point(joint),
                    )
                }
                None => parent_move,
            };
            moves.push(limb_move);
        }

        if self.stumble.is_some() || (!self.flinch.is_over() && self.is_any_leg_moved(&moves)) {
            self.plant_feet(pose, facing, takes_steps, &mut moves);
        }
        moves
    }

    /// Takes a reading of the flinch from the model's axes to the world's, and multiplies it by
    /// `max_angle`. `facing` is the model's rotation in the world.
    ///
    /// A reading is a limb's axis of rotation, or the direction of the hips' shift, with a length
    /// from 0 to 1 for how far. A limb's comes out as a rotation vector in radians. The caller
    /// converts the shift to metres.
    fn flinch_in_world(&self, facing: Rotation, reading: Vec3) -> Vector {
        facing * simd::vector(reading) * self.max_angle
    }

    /// The rotation vector of a limb's flinch, in the world, if it flinches.
    fn limb_flinch(&self, facing: Rotation, limb: usize) -> Option<Vector> {
        let reading = self.flinch.rotation(limb)?;
        Some(self.flinch_in_world(facing, reading))
    }

    /// How a limb turns about its joint as it flinches and hangs, within the joint's range. The
    /// result is to be applied before `parent_rotation`. Returns `None` if it does neither.
    fn joint_rotation(
        &self,
        pose: &[Affine],
        facing: Rotation,
        index: usize,
        parent_rotation: Rotation,
    ) -> Option<Rotation> {
        let limb = &self.plan.limbs[index];
        let flinch = self
            .limb_flinch(facing, index)
            .map(|vector| Rotation::from_scaled_axis(vector.into()));

        let rotation = if self.hang.is_slack(index) {
            let local_centre = simd::vector(math::point(&limb.inverse_bind, limb.capsule.centre()));
            let direction = parent_rotation * (pose[limb.bone].matrix3 * local_centre);
            let hang = self.hang.rotation(index, simd::vec3(direction));
            let hang = simd::rotation(hang.unwrap_or_default());
            // The hang applies after the parent's rotation, so it is carried back to before it.
            flinch.unwrap_or_default() * parent_rotation.conjugate() * hang * parent_rotation
        } else {
            flinch?
        };

        // The first limb has no joint to limit it.
        let Some(parent) = limb.parent else {
            return Some(rotation);
        };
        // `bind_axes` move with the limb, and `mid_range_axes` with the parent.
        let range_middle =
            self.plan.limbs[parent].bind_axes_to_world_simd(pose, limb.mid_range_axes);
        Some(limb.clamp_rotation(
            range_middle,
            limb.bind_axes_to_world_simd(pose, limb.bind_axes),
            rotation,
        ))
    }

    /// The direction from the feet to the head of the standing body, in its model's space.
    fn up_in_model(&self) -> Vec3 {
        self.plan.bind_stance_rotation.unwrap_or_default() * Vec3::y()
    }

    fn is_any_leg_moved(&self, moves: &[RigidMove]) -> bool {
        let mut leg_limbs = self.legs.iter().flat_map(|leg| &leg.limbs);
        leg_limbs.any(|&limb| moves[limb] != RigidMove::default())
    }

    /// Lowers the body until the feet can reach their targets, and then bends each leg to its
    /// target. A leg that hangs is left out.
    fn plant_feet(
        &self,
        pose: &[Affine],
        facing: Rotation,
        takes_steps: bool,
        moves: &mut [RigidMove],
    ) {
        let foot_offset = |index: usize| match &self.stumble {
            Some(stumble) if takes_steps => simd::vector(stumble.foot_offset(index)),
            _ => Vector::ZERO,
        };
        let is_firm = |leg: &Leg| !leg.limbs.iter().any(|&limb| self.hang.is_slack(limb));

        let up = facing * simd::vector(self.up_in_model());
        let mut crouch = 0.0_f32;
        for (index, leg) in self.legs.iter().enumerate() {
            if is_firm(leg) {
                crouch = crouch.max(leg.needed_crouch_depth(
                    &self.plan,
                    pose,
                    moves,
                    foot_offset(index),
                    up,
                ));
            }
        }
        for limb_move in moves.iter_mut() {
            limb_move.translation -= up * crouch;
        }

        for (index, leg) in self.legs.iter().enumerate() {
            if is_firm(leg) {
                // With the foot planted, the thigh's flinch only swings the knee aside.
                let thigh_flinch = self.limb_flinch(facing, leg.limbs[0]);
                leg.plant(&self.plan, pose, moves, foot_offset(index), thigh_flinch);
            }
        }
    }
}
