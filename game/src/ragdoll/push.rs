//! Everything that sets a falling ragdoll's limbs moving.

use super::{Blast, JointKind, Shot, bodies::Weight, fall::Fall};
use crate::math::{self, Mat4, Vec3};
use fyrox::core::rand::{Rng, rngs::StdRng};

impl Fall {
    /// Gives each limb the speed with which it came from where it was `dt` seconds before.
    pub fn keep_momentum(&mut self, before: &[Mat4], dt: f32) {
        // Anything faster is a teleport, or a cut between clips.
        const FASTEST_BODY: f32 = 60.0;
        const FASTEST_LIMB: f32 = 20.0;
        for ((limb, planned), was) in
            self.limbs.iter_mut().zip(&self.plan.limbs).zip(self.plan.world_capsules(before))
        {
            limb.velocity = (limb.capsule.centre() - was.centre()) / dt;
            let [now, was] = [&self.start_pose, before].map(|pose| math::rotation(&pose[planned.bone]));
            limb.spin = (now * was.inverse()).scaled_axis() / dt;
        }
        let whole =
            Some(self.limbs[0].velocity).filter(|whole| whole.norm() < FASTEST_BODY).unwrap_or_default();
        if !self.limbs.iter().all(|limb| (limb.velocity - whole).norm() < FASTEST_LIMB * self.size) {
            self.limbs.iter_mut().for_each(|limb| (limb.velocity, limb.spin) = (whole, Vec3::zeros()));
        }
    }

    /// Takes each limb's velocity and spin, in order.
    pub fn set_motion(&mut self, motion: impl IntoIterator<Item = (Vec3, Vec3)>) {
        for (limb, motion) in self.limbs.iter_mut().zip(motion) {
            (limb.velocity, limb.spin) = motion;
        }
    }

    /// Unlocks the knees and tips the balance, or a body that nothing pushes could stay standing.
    pub fn buckle(&mut self, random: &mut StdRng) {
        self.may_topple = true;
        let tip = jitter(random).component_mul(&Vec3::new(1.0, 0.0, 1.0)) * 0.5;
        let hips = self.limbs[0].capsule.centre();
        for (limb, planned) in self.limbs.iter_mut().zip(&self.plan.limbs) {
            limb.velocity += tip.cross(&(limb.capsule.centre() - hips));
            limb.spin += tip;
            if planned.joint == JointKind::Hinge {
                let axis = (self.start_pose[planned.bone] * planned.to_bone)
                    .transform_vector(&(planned.frame * Vec3::x()));
                limb.spin += math::direction(axis).unwrap_or_default() * random.gen_range(2.0..5.0);
            }
        }
    }

    /// A body that drops straight down can end up sitting or kneeling, so that one is tipped over.
    pub fn topple(&mut self) {
        let (first, hips) = (&self.plan.limbs[0], self.limbs[0]);
        let to_world = hips.turn.to_homogeneous() * self.start_pose[first.bone] * first.to_bone;
        let [side, up] =
            [Vec3::x(), Vec3::y()].map(|axis| to_world.transform_vector(&(first.frame * axis)).normalize());
        if up.y > 0.4 && hips.velocity.norm() < self.size.sqrt() {
            let spin = Vec3::y().cross(&side) * -side.y.signum() * 5.0 / self.size.sqrt();
            for limb in &mut self.limbs {
                limb.velocity += spin.cross(&(limb.capsule.centre() - hips.capsule.centre()));
                limb.spin += spin;
            }
            (self.pushed, self.rest.still_for) = (true, 0.0);
        }
    }

    pub fn blast(&mut self, blast: &Blast, variety: f32, random: &mut StdRng) {
        let hips = self.limbs[0].capsule.centre();
        let tumble = jitter(random) * variety * 0.6 / self.size;
        for limb in &mut self.limbs {
            let push = blast.velocity(&limb.capsule);
            let (speed, tumble) = (push.norm(), tumble * push.norm().min(10.0));
            limb.velocity += push
                + tumble.cross(&(limb.capsule.centre() - hips))
                + jitter(random) * variety * 0.3 * speed.min(10.0);
            limb.spin += tumble;
        }
        self.pushed = true;
        self.rest.restart();
    }

    pub fn shoot(&mut self, shot: &Shot) {
        // What a light limb cannot take without tearing off goes on to its parent, then to the whole.
        const MOST_SPEED: f32 = 8.0;
        const MOST_SPIN: f32 = 15.0;
        let distance = |&index: &usize| self.limbs[index].capsule.distance(shot.point);
        let hit = (0..self.limbs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let mut left = shot.impulse;
        for index in std::iter::successors(hit, |&index| self.plan.limbs[index].parent) {
            let body = Weight::of(&self.plan.limbs[index], &self.start_capsules[index], &self.material);
            let limb = &mut self.limbs[index];
            let taken = left.cap_magnitude(MOST_SPEED * body.mass);
            limb.velocity += taken / body.mass;
            if Some(index) == hit {
                limb.spin += ((shot.point - limb.capsule.centre()).cross(&taken) / body.inertia)
                    .cap_magnitude(MOST_SPIN);
            }
            left -= taken;
        }
        self.limbs.iter_mut().for_each(|limb| limb.velocity += left / self.material.mass);
        self.pushed = true;
        self.rest.restart();
    }
}

pub(super) fn jitter(random: &mut StdRng) -> Vec3 {
    Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0))
}
