//! One step of all of a character's springs.
//!
//! From root to tip, a joint's far end keeps some of its speed, is pulled toward its rest and down, and is put back to
//! its length after each collider. That is the method of the VRM specification. The rest is for chains that no artist
//! has tuned.

use super::{
    colliders::{Contact, Stride},
    list::Side,
    plan::{JointSpring, Plan},
    settings::GRAVITY,
    vrm::RATE,
};
use crate::{
    math::Vec3,
    pose::LocalPose,
    simd::{self, Affine, Rotation, Vector},
};

/// In seconds.
pub(super) const STEP: f32 = 1.0 / RATE;
/// How far chains keep above the ground, in metres on a body of human size.
const THICKNESS: f32 = 0.025;

/// The state of a joint's far end, in the world.
#[derive(Clone, Copy, Default)]
pub(super) struct Tail {
    pub place: Vector,
    /// The distance that it goes in one step.
    pub velocity: Vector,
    /// Where it would be if it did not swing.
    pub rigid: Vector,
    /// The joint's, in its parent's space.
    pub rotation: Rotation,
    /// The same at the last whole step.
    pub stepped: Rotation,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    /// In metres per second squared.
    pub gravity: Vec3,
    /// In metres per second.
    pub wind: Vec3,
    pub is_limp: bool,
}

/// A point on it, and its normal.
pub(super) type Plane = [Vector; 2];

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub plan: &'a Plan,
    /// The world transform of each of the plan's frames, now and at the last whole step.
    pub frames: &'a [Affine],
    pub frames_before: &'a [Affine],
    /// Each joint that a clip turns, in their order.
    pub played: &'a [(usize, LocalPose)],
    /// The ground under each carrier.
    pub grounds: &'a [Option<Plane>],
    pub around: Surroundings,
    /// From 0 for a living body to 1 for a limp one.
    pub slack: f32,
    /// The share of its speed that a joint keeps, besides its drag.
    pub liveliness: f32,
    /// The share of a step to take. Less than 1 only turns the joints, as a look ahead.
    pub share: f32,
    /// Multiplies the forces, to find the rest in a few steps.
    pub haste: Option<f32>,
}

impl Step<'_> {
    pub fn take(&self, tails: &mut [Tail]) {
        let (plan, scale) = (self.plan, self.frames[0].matrix3.x_axis.length());
        let frame = |bone: usize| &self.frames[plan.places[bone]];
        let shapes = plan.colliders.shapes.iter().map(|(bone, ends)| {
            let [start, end] = ends.map(|end| frame(*bone).transform_point3a(end));
            (
                start,
                end - start,
                1.0 / (end - start).length_squared().max(1e-20),
            )
        });
        let shapes: Vec<_> = shapes.collect();
        let strides: Vec<_> = plan
            .colliders
            .legs
            .iter()
            .map(|leg| leg.stride(leg.bones.map(frame)))
            .collect();
        let (pulls, unturned) = (self.pulls(tails, scale), self.unturned(tails));

        let mut worlds = Vec::with_capacity(self.frames.len() + tails.len());
        worlds.extend_from_slice(self.frames);
        let mut played = self.played.iter().peekable();
        for (place, (joint, tail)) in plan.joints.iter().zip(tails).enumerate() {
            let parent: Affine = worlds[joint.parent];
            let rest = played
                .next_if(|own| own.0 == place)
                .map_or(&joint.rest, |own| &own.1);
            tail.rotation = simd::rotation(rest.rotation);
            let position = simd::vector(rest.position);
            if let Some(spring) = joint
                .spring
                .as_ref()
                .filter(|own| !own.is_written || self.haste.is_none())
            {
                let (head, arm) = (
                    parent.transform_point3a(position),
                    parent.matrix3 * spring.arm,
                );
                let length = arm.length();
                let (along, rigid) = (
                    arm / length,
                    self.frames[plan.carriers[joint.carrier]].transform_point3a(spring.tail),
                );
                let (from, by) = self.drift(spring, tail, rigid);
                let force = self.force(spring, along, parent.matrix3 * spring.down / scale)
                    * (scale * STEP * STEP);
                let by = by
                    + (force * self.haste.unwrap_or(1.0)
                        + pulls.get(place).unwrap_or(&Vector::ZERO))
                        * self.share;

                // A hard swing must not shrink or stretch it by much.
                let length = match spring.is_written {
                    true => head
                        .distance(unturned[place])
                        .clamp(0.8 * length, 1.25 * length),
                    false => length,
                };
                let mut bone = Bone {
                    head,
                    length,
                    way: (from + by - head).normalize_or(along),
                };
                bone.keep_in_cone(along, spring.cone);
                for contact in &plan.contacts[spring.contacts.clone()] {
                    bone.meet(contact, &shapes, &strides, scale);
                }
                let ground = self.grounds[joint.carrier]
                    .filter(|_| self.around.is_limp || !spring.is_written);
                let rubs =
                    ground.is_some_and(|plane| bone.lift(plane, THICKNESS * plan.size * scale));

                if self.share == 1.0 {
                    let (to, carried) = (bone.end(), rigid - tail.rigid);
                    let mut velocity = to - from;
                    if !spring.is_written || self.slack > 0.0 {
                        // A hard push from a collider would otherwise go on as a whip.
                        let own = (velocity - carried).clamp_length_max(0.4 * length);
                        velocity = carried + own * if rubs { 0.5 } else { 1.0 };
                    }
                    (tail.place, tail.rigid) = (to, rigid);
                    tail.velocity = if self.haste.is_some() {
                        Vector::ZERO
                    } else {
                        velocity
                    };
                }
                tail.rotation =
                    simd::arc(spring.arm, parent.matrix3.transpose() * bone.way) * tail.rotation;
            }
            if self.share == 1.0 {
                tail.stepped = tail.rotation;
            }
            worlds.push(match joint.has_children {
                true => {
                    parent
                        * Affine::from_scale_rotation_translation(
                            simd::vector(rest.scale).into(),
                            tail.rotation,
                            position.into(),
                        )
                }
                false => parent,
            });
        }
    }

    /// Where a far end starts from, and how far its speed and the air take it.
    fn drift(&self, spring: &JointSpring, tail: &Tail, rigid: Vector) -> (Vector, Vector) {
        /// For a joint from a file, on a limp body.
        const SLACK_DRAG: f32 = 0.2;
        let (mut from, mut velocity, mut carried) = (tail.place, tail.velocity, rigid - tail.rigid);
        let (mut drag, mut air) = (spring.tuning.drag, spring.tuning.air);
        if spring.is_written && spring.tuning.slackens {
            (drag, air) = (
                drag + (SLACK_DRAG - drag) * self.slack,
                air + (SLACK_DRAG - air) * self.slack,
            );
        }
        if let Some(centre) = spring.centre {
            let moved = self.frames[centre] * self.frames_before[centre].inverse();
            (from, velocity) = (moved.transform_point3a(from), moved.matrix3 * velocity);
            carried = rigid - moved.transform_point3a(tail.rigid);
        }
        let drag = 1.0 - (1.0 - drag) * self.liveliness;
        let wind = simd::vector(self.around.wind) * (STEP * drag * air);
        (
            from,
            (velocity * (1.0 - drag) + wind) * self.share + carried * (drag * (1.0 - air)),
        )
    }

    /// `along` is the joint's rest, and `down` is where down would be if its parent were upright.
    fn force(&self, spring: &JointSpring, along: Vector, down: Vector) -> Vector {
        /// A slack joint keeps at most this stiffness, as a share of its weight.
        const SLACK_STIFFNESS: f32 = 0.12;
        let (tuning, gravity) = (&spring.tuning, simd::vector(self.around.gravity) / GRAVITY);
        let held = (along - down) * gravity.length();
        let living =
            along * tuning.stiffness + (held + gravity) * tuning.weight + simd::vector(tuning.pull);
        if self.slack == 0.0 || !tuning.slackens {
            return living;
        }
        let weight = GRAVITY * self.plan.size;
        living.lerp(
            along * tuning.stiffness.min(SLACK_STIFFNESS * weight) + gravity * weight,
            self.slack,
        )
    }

    /// Where each far end is before this step turns any joint. three-vrm measures a bone up to there, and this follows
    /// it. Empty if there are no such joints.
    fn unturned(&self, tails: &[Tail]) -> Vec<Vector> {
        if !self.plan.has_written {
            return Vec::new();
        }
        let (mut worlds, mut ends) = (self.frames.to_vec(), Vec::with_capacity(tails.len()));
        for (joint, tail) in self.plan.joints.iter().zip(tails) {
            let (parent, rest) = (
                worlds[joint.parent],
                LocalPose {
                    rotation: simd::quat(tail.stepped),
                    ..joint.rest
                },
            );
            let turn = tail.stepped * simd::rotation(joint.rest.rotation).conjugate();
            let arm = joint
                .spring
                .as_ref()
                .map_or(Vector::ZERO, |spring| turn * spring.arm);
            ends.push(parent.transform_point3a(simd::vector(rest.position) + arm));
            worlds.push(parent * rest.simd());
        }
        ends
    }

    /// What its neighbours in a sheet add to each joint's move.
    fn pulls(&self, tails: &[Tail], scale: f32) -> Vec<Vector> {
        const STRETCH: f32 = 1.1;
        /// The share of the excess that each end makes up in a step.
        const FIRMNESS: f32 = 0.15;
        let mut pulls = vec![
            Vector::ZERO;
            if self.plan.links.is_empty() {
                0
            } else {
                tails.len()
            }
        ];
        for &([a, b], rest) in &self.plan.links {
            let (apart, most) = (tails[b].place - tails[a].place, rest * scale * STRETCH);
            if apart.length_squared() > most * most {
                let pull = apart * (FIRMNESS * (1.0 - most / apart.length()));
                (pulls[a], pulls[b]) = (pulls[a] + pull, pulls[b] - pull);
            }
        }
        pulls
    }
}

/// A joint whose far end is being placed.
struct Bone {
    head: Vector,
    length: f32,
    way: Vector,
}

impl Bone {
    fn end(&self) -> Vector {
        self.head + self.way * self.length
    }

    fn keep_in_cone(&mut self, along: Vector, (sin, cos): (f32, f32)) {
        let now = self.way.dot(along);
        if now < cos {
            self.way = along * cos
                + (self.way - along * now).normalize_or(along.any_orthonormal_vector()) * sin;
        }
    }

    /// Turns it until its end is `height` above a plane. Returns whether it had to.
    fn lift(&mut self, [point, normal]: Plane, height: f32) -> bool {
        let (least, now) = (
            ((point - self.head).dot(normal) + height) / self.length,
            self.way.dot(normal),
        );
        if now < least {
            let (least, aside) = (least.min(1.0), self.way - normal * now);
            let aside = aside
                .try_normalize()
                .unwrap_or_else(|| normal.any_orthonormal_vector());
            self.way = normal * least + aside * (1.0 - least * least).max(0.0).sqrt();
        }
        now < least
    }

    /// A shape is a start, an axis, and 1 over the square of that.
    fn meet(
        &mut self,
        contact: &Contact,
        shapes: &[(Vector, Vector, f32)],
        strides: &[Stride],
        scale: f32,
    ) {
        match *contact {
            Contact::Shape {
                shape,
                side: Side::Above,
                distance,
            } => {
                let (point, normal, inverse) = shapes[shape];
                self.lift([point, normal * inverse.sqrt()], distance * scale);
            }
            Contact::Shape {
                shape,
                side,
                distance,
            } => {
                let ((start, axis, inverse), end, distance) =
                    (shapes[shape], self.end(), distance * scale);
                let nearest = start + axis * ((end - start).dot(axis) * inverse).clamp(0.0, 1.0);
                if ((end - nearest).length_squared() < distance * distance)
                    == (side == Side::Outside)
                {
                    let on_surface = nearest + (end - nearest).normalize_or(self.way) * distance;
                    self.way = (on_surface - self.head).normalize_or(self.way);
                }
            }
            Contact::Leg {
                leg,
                offset,
                height,
                width,
                is_skirt,
            } => {
                /// How steeply cloth hangs off a leg.
                const SLOPE: f32 = 4.0;
                /// A leg that has swung less than this lifts less.
                const FULL_SWING: f32 = 0.3;
                let Stride {
                    start,
                    way,
                    normal,
                    axis,
                    amount,
                } = strides[leg];
                let (ahead, aside) = (offset.dot(way), offset.dot(axis[0]));
                let clear = (-ahead).max(0.0) + ((offset - way * ahead).length() - width).max(0.0);
                let slack = SLOPE * clear + height * (1.0 - amount / FULL_SWING).max(0.0);
                if way == Vector::ZERO {
                    return;
                }
                if is_skirt {
                    // Spread legs stretch a hem, which would pull the chain beside a leg across it.
                    let beside = (2.0 * aside.abs() - height).min(height);
                    self.lift([start, axis[1] * aside.signum()], (beside - slack) * scale);
                }
                self.lift([start, normal], (ahead.min(height) - slack) * scale);
            }
        }
    }
}
