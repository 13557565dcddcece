//! What a living character's limbs do on top of its animation: flinch, stumble and hang. It needs no bodies.

use super::{
    blast::Shot,
    bodies::BodySettings,
    flinch::Flinch,
    hang::Hang,
    legs::{self, Leg},
    plan::RagdollPlan,
    stumble::Stumble,
};
use crate::{
    math::{self, Mat4, Vec3},
    prefetch,
    rig::Rig,
    simd::{self, Affine, Move, Rotation, Vector},
};
use fyrox::scene::graph::Graph;
use std::sync::Arc;

/// How far a flinch can move the hips, as a share of the leg for each radian of its largest angle.
const SHIFT: f32 = 0.22;

#[derive(Clone)]
pub(crate) struct Reaction {
    plan: Arc<RagdollPlan>,
    legs: Vec<Leg>,
    /// Each bone that a limb drives, that limb, and the one that the skeleton carries the bone with.
    driven: Vec<(usize, usize, Option<usize>)>,
    /// For each bone: whether it is one of those, or above one.
    pub reads: Vec<bool>,
    flinch: Flinch,
    /// The largest, in radians.
    angle: f32,
    /// In metres, as of the last hit.
    leg_length: f32,
    stumble: Option<Stumble>,
    hang: Hang,
}

impl Reaction {
    pub fn new(rig: &Rig, plan: Arc<RagdollPlan>) -> Self {
        let driven = plan.drivers.iter().enumerate().filter_map(|(bone, &limb)| {
            Some((
                bone,
                limb?,
                rig.bones[bone]
                    .parent
                    .and_then(|parent| plan.limb_of(rig, parent)),
            ))
        });
        Self {
            legs: legs::find(&plan),
            driven: driven.collect(),
            reads: rig.at_or_above(|bone| plan.drivers[bone].is_some()),
            plan,
            flinch: Flinch::default(),
            angle: 0.0,
            leg_length: 0.0,
            stumble: None,
            hang: Hang::default(),
        }
    }

    /// `pose` has each bone's world transform. No joint turns further than `angle`, in radians.
    pub fn flinch(&mut self, pose: &[Mat4], shot: &Shot, mass: f32, angle: f32) {
        let Self {
            plan, legs, flinch, ..
        } = self;
        flinch.hit(plan, pose, shot, mass, |limb| {
            legs.iter().any(|leg| leg.limbs.contains(&limb))
        });
        let pose: Vec<_> = pose.iter().map(simd::affine).collect();
        self.leg_length = legs
            .iter()
            .map(|leg| leg.length(plan, &pose))
            .fold(0.0, f32::max);
        self.angle = angle;
    }

    /// Call it after [`Self::flinch`]. One that is stumbling already, or has no legs, stays as it is.
    pub fn stumble(&mut self, graph: &Graph, pose: &[Mat4], shot: &Shot, settings: &BodySettings) {
        let Some(first) = self
            .plan
            .world_capsules(pose)
            .next()
            .filter(|_| self.stumble.is_none())
        else {
            return;
        };
        let (hips, velocity) = (first.centre(), shot.impulse / settings.mass);
        self.stumble = Stumble::new(graph, hips, self.leg_length, velocity, settings.level);
        // The foot that is furthest along the push leads, so that the legs do not cross.
        let along =
            |leg: &Leg| -math::position(&pose[self.plan.limbs[leg.limbs[0]].bone]).dot(&velocity);
        self.legs.sort_by(|a, b| along(a).total_cmp(&along(b)));
    }

    /// Returns how far a stumble moves the character, in the world.
    pub fn advance(&mut self, dt: f32) -> Option<Vec3> {
        self.flinch.advance(dt);
        self.stumble.take_if(|stumble| stumble.is_over());
        self.stumble.as_mut().map(|stumble| stumble.advance(dt))
    }

    /// `pose` gives each bone's world transform, and `strengths` has each limb's, from 0 to 1.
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

    pub fn is_stumbling(&self) -> bool {
        self.stumble.is_some()
    }

    pub fn is_over(&self) -> bool {
        self.flinch.is_over() && self.stumble.is_none() && self.hang.is_over()
    }

    /// Call it a little before [`Self::changes`].
    pub fn prefetch(&self) {
        prefetch::value(&self.driven[..]);
        prefetch::value(&self.legs[..]);
        self.flinch.prefetch();
    }

    /// Gives `change` each bone that changes: a turn about its joint, and a move, before those above it have theirs.
    /// `pose` is along the world's axes, with any origin. `takes_steps` is false if the animation moves the feet in a stumble.
    pub fn changes(
        &self,
        pose: &[Affine],
        takes_steps: bool,
        mut change: impl FnMut(usize, Rotation, Option<Vector>),
    ) {
        /// As a share of the distance from the origin.
        const ROUNDING: f32 = 2e-6;
        let moves = self.moves(pose, takes_steps);
        for &(bone, limb, carrier) in &self.driven {
            let (own, carried) = (
                moves[limb],
                carrier.map(|carrier| moves[carrier]).unwrap_or_default(),
            );
            if own != carried {
                let (back, joint) = (carried.turn.conjugate(), pose[bone].translation);
                let shift = back * (own.point(joint) - carried.point(joint));
                let is_shifted = shift.abs().max_element() > ROUNDING * joint.abs().max_element();
                change(bone, back * own.turn, is_shifted.then_some(shift));
            }
        }
    }

    fn moves(&self, pose: &[Affine], takes_steps: bool) -> Vec<Move> {
        let (plan, facing) = (
            &*self.plan,
            simd::frame(pose[0].matrix3.y_axis, pose[0].matrix3.z_axis),
        );
        let in_world = |own: Vec3| facing * simd::vector(own) * self.angle;
        let push = |limb: usize| self.flinch.turn(limb).map(in_world);
        let shift = self.flinch.shift().map_or(Vector::ZERO, |shift| {
            in_world(shift) * SHIFT * self.leg_length
        });
        let mut moves: Vec<Move> = Vec::with_capacity(plan.limbs.len());
        for (index, limb) in plan.limbs.iter().enumerate() {
            let above = limb.parent.map_or(
                Move {
                    shift,
                    ..Move::default()
                },
                |parent| moves[parent],
            );
            let mut turn = push(index).map(|push| Rotation::from_scaled_axis(push.into()));
            if self.hang.is_slack(index) {
                let way = pose[limb.bone].matrix3
                    * simd::vector(math::point(&limb.to_bone, limb.capsule.centre()));
                let hanging = simd::rotation(
                    self.hang
                        .turn(index, simd::vec3(above.turn * way))
                        .unwrap_or_default(),
                );
                turn =
                    Some(turn.unwrap_or_default() * above.turn.conjugate() * hanging * above.turn);
            }
            moves.push(turn.map_or(above, |turn| {
                let middle = limb
                    .parent
                    .map(|parent| plan.limbs[parent].placed(pose, limb.middle));
                let turn = middle.map_or(turn, |middle| {
                    limb.allowed(middle, limb.placed(pose, limb.frame), turn)
                });
                let joint = pose[limb.bone].translation;
                Move::new(above.turn * turn, joint, above.point(joint))
            }));
        }
        let is_moved = |leg: &Leg| leg.limbs.iter().any(|&own| moves[own] != Move::default());
        if self.stumble.is_none() && (self.flinch.is_over() || !self.legs.iter().any(is_moved)) {
            return moves;
        }

        let step = |leg: usize| {
            self.stumble
                .filter(|_| takes_steps)
                .map_or(Vector::ZERO, |own| simd::vector(own.foot(leg)))
        };
        let firm = || {
            self.legs
                .iter()
                .enumerate()
                .filter(|(_, leg)| !leg.limbs.iter().any(|&own| self.hang.is_slack(own)))
        };
        let crouch = firm()
            .map(|(place, leg)| leg.crouch(plan, pose, &moves, step(place)))
            .fold(0.0, f32::max);
        moves
            .iter_mut()
            .for_each(|own| own.shift -= Vector::Y * crouch);
        for (place, leg) in firm() {
            leg.plant(plan, pose, &mut moves, step(place), push(leg.limbs[0]));
        }
        moves
    }
}
