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
    math::{self, Mat4, Quat, Vec3},
    rig::Rig,
};
use fyrox::{
    core::algebra::{Isometry3, Point3},
    scene::graph::Graph,
};
use std::sync::Arc;

/// How far a flinch can move the hips, as a share of the leg for each radian of its largest angle.
const SHIFT: f32 = 0.22;

#[derive(Clone)]
pub(crate) struct Reaction {
    plan: Arc<RagdollPlan>,
    legs: Vec<Leg>,
    /// Each bone that a limb drives, that limb, and the one that the skeleton carries the bone with.
    driven: Vec<(usize, usize, Option<usize>)>,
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
            Some((bone, limb?, rig.bones[bone].parent.and_then(|parent| plan.limb_of(rig, parent))))
        });
        Self {
            legs: legs::find(&plan),
            driven: driven.collect(),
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
        let Self { plan, legs, flinch, .. } = self;
        flinch.hit(plan, pose, shot, mass, |limb| legs.iter().any(|leg| leg.limbs.contains(&limb)));
        self.leg_length = legs.iter().map(|leg| leg.length(plan, pose)).fold(0.0, f32::max);
        self.angle = angle;
    }

    /// Call it after [`Self::flinch`]. One that is stumbling already, or has no legs, stays as it is.
    pub fn stumble(&mut self, graph: &Graph, pose: &[Mat4], shot: &Shot, settings: &BodySettings) {
        let Some(first) = self.plan.world_capsules(pose).next().filter(|_| self.stumble.is_none()) else {
            return;
        };
        let (hips, velocity) = (first.centre(), shot.impulse / settings.mass);
        self.stumble = Stumble::new(graph, hips, self.leg_length, velocity, settings.level);
        // The foot that is furthest along the push leads, so that the legs do not cross.
        let along = |leg: &Leg| -math::position(&pose[self.plan.limbs[leg.limbs[0]].bone]).dot(&velocity);
        self.legs.sort_by(|a, b| along(a).total_cmp(&along(b)));
    }

    /// Returns how far a stumble moves the character, in the world.
    pub fn advance(&mut self, dt: f32) -> Option<Vec3> {
        self.flinch.advance(dt);
        self.stumble.take_if(|stumble| stumble.is_over());
        self.stumble.as_mut().map(|stumble| stumble.advance(dt))
    }

    /// `pose` gives each bone's world transform, and `strengths` has each limb's, from 0 to 1.
    pub fn hang(&mut self, pose: impl FnOnce() -> Vec<Mat4>, strengths: &[f32], gravity: Vec3, dt: f32) {
        if dt > 0.0 && (!self.hang.is_over() || strengths.iter().any(|&strength| strength < 1.0)) {
            self.hang.advance(&self.plan, &pose(), strengths, gravity, dt);
        }
    }

    pub fn is_stumbling(&self) -> bool {
        self.stumble.is_some()
    }

    pub fn is_over(&self) -> bool {
        self.flinch.is_over() && self.stumble.is_none() && self.hang.is_over()
    }

    /// For each bone that changes: a turn about its joint, and a move, before those above it have theirs. `pose` is
    /// along the world's axes, with any origin. `takes_steps` is false if the animation moves the feet in a stumble.
    pub fn changes(&self, pose: &[Mat4], takes_steps: bool) -> Vec<(usize, Quat, Vec3)> {
        /// As a share of the distance from the origin.
        const ROUNDING: f32 = 2e-6;
        let moves = self.moves(pose, takes_steps);
        let change = |&(bone, limb, carrier): &(usize, usize, Option<usize>)| {
            let carried = carrier.and_then(|carrier| moves[carrier]);
            (moves[limb] != carried).then(|| {
                let own = carried.unwrap_or_default().inv_mul(&moves[limb].unwrap_or_default());
                let joint = Point3::from(math::position(&pose[bone]));
                let shift = Some(own * joint - joint).filter(|by| by.amax() > ROUNDING * joint.coords.amax());
                (bone, own.rotation, shift.unwrap_or_default())
            })
        };
        self.driven.iter().filter_map(change).collect()
    }

    fn moves(&self, pose: &[Mat4], takes_steps: bool) -> Vec<Option<Isometry3<f32>>> {
        let (plan, facing) = (&*self.plan, math::rotation(&pose[0]));
        let push = |limb: usize| self.flinch.turn(limb).map(|turn| facing * turn * self.angle);
        let shift = self.flinch.shift().map(|shift| facing * shift * self.angle * SHIFT * self.leg_length);
        let mut moves: Vec<Option<Isometry3<f32>>> = Vec::with_capacity(plan.limbs.len());
        for (index, limb) in plan.limbs.iter().enumerate() {
            let joint = math::position(&pose[limb.bone]);
            let above = limb.parent.map_or(shift.map(Isometry3::from), |parent| moves[parent]);
            let mut turn = push(index).map(Quat::new);
            if self.hang.is_slack(index) {
                let way = math::point(&(pose[limb.bone] * limb.to_bone), limb.capsule.centre()) - joint;
                let carried = above.unwrap_or_default().rotation;
                let hanging = self.hang.turn(index, carried * way).unwrap_or_default();
                turn = Some(turn.unwrap_or_default() * carried.inverse() * hanging * carried);
            }
            let own = turn.map(|turn| {
                let middle = limb.parent.map(|parent| plan.limbs[parent].in_world(pose, limb.middle));
                let turn =
                    middle.map_or(turn, |middle| limb.allowed(middle, limb.in_world(pose, limb.frame), turn));
                above.unwrap_or_default() * Isometry3::rotation_wrt_point(turn, joint.into())
            });
            moves.push(own.or(above));
        }
        if self.flinch.is_over() && self.stumble.is_none() {
            return moves;
        }

        let step =
            |leg: usize| self.stumble.filter(|_| takes_steps).map_or(Vec3::zeros(), |own| own.foot(leg));
        let firm = || {
            self.legs
                .iter()
                .enumerate()
                .filter(|(_, leg)| !leg.limbs.iter().any(|&own| self.hang.is_slack(own)))
        };
        let crouch =
            firm().map(|(place, leg)| leg.crouch(plan, pose, &moves, step(place))).fold(0.0, f32::max);
        moves.iter_mut().for_each(|own| own.get_or_insert_default().translation.y -= crouch);
        for (place, leg) in firm() {
            leg.plant(plan, pose, &mut moves, step(place), push(leg.limbs[0]).unwrap_or_default());
        }
        moves
    }
}
