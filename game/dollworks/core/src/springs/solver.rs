//! One fixed step of all of a character's springs.
//!
//! The method is the Verlet integration of the VRM specification. Joints are solved from root to
//! tip. Each tail keeps some of its velocity, is pulled toward its rest direction and by gravity,
//! and is put back at the bone's length after each collider. The joint then rotates to point at it.
//!
//! Chains that no artist has tuned also get drag against the body, gravity compensation, a cone
//! limit, planes on the legs and the floor, and links to their neighbours.
//!
//! A *joint* is a chain's bone as the plan has it: its *head* is its pivot, and its *tail* is its
//! far end. The *host* is the body that the chains hang from, a chain's *carrier* is the host's
//! bone that it hangs from, and a *frame* is one of the host's bones whose world transform the
//! solver reads. A *human metre* is the length on this body that matches one metre on a body of
//! human size.
//!
//! A game's tick may end between two steps. A *look-ahead* is the part of a step that shows the
//! chains at that moment, without advancing their state.

use super::{
    chains::Side,
    colliders::{Contact, LegContact, LegSwing, Plane, Shape},
    plan::{Cone, JointSpring, SpringPlan},
    settings::GRAVITY,
    vrm::STEPS_PER_SECOND,
};
use crate::{
    animation::LocalPose,
    math::Vec3,
    simd::{self, Affine, Rotation, Vector},
};

/// The length of one whole step.
pub const STEP_SECONDS: f32 = 1.0 / STEPS_PER_SECOND;

/// How far above the ground a tail is kept, in human metres.
const GROUND_CLEARANCE: f32 = 0.025;

/// The fraction of its speed relative to the body that a tail keeps in a step on the ground.
const GROUND_SPEED_KEPT: f32 = 0.5;

/// The fastest that a tail moves relative to the body, in bone lengths per step. A hard push from
/// a collider would otherwise travel down the chain like the crack of a whip.
const MAX_RELATIVE_SPEED: f32 = 0.4;

/// The shortest that a hard swing may make a VRM bone, as a multiple of its rest length.
const MIN_VRM_STRETCH: f32 = 0.8;

/// The longest that a hard swing may make a VRM bone, as a multiple of its rest length.
const MAX_VRM_STRETCH: f32 = 1.25;

/// The moving state of one joint. Positions are in world space.
#[derive(Clone, Copy, Default)]
pub struct JointState {
    /// The position of its tail at the last whole step.
    pub tail: Vector,
    /// The velocity of its tail, as a distance per step.
    pub velocity: Vector,
    /// Where its tail would have been at the last whole step, if the chain were rigid.
    pub tail_if_rigid: Vector,
    /// Its rotation in its parent's space, with any look-ahead. This is the solver's output.
    pub rotation: Rotation,
    /// That rotation at the last whole step.
    pub stepped_rotation: Rotation,
}

/// What acts on a character's chains, besides the motion of its body.
#[derive(Clone, Copy, Default)]
pub struct Environment {
    /// The scene's gravity in world space, in metres per second squared.
    pub gravity: Vec3,
    /// The velocity of the air in world space, in metres per second.
    pub wind: Vec3,
    /// Whether the body is a ragdoll, so that chains go slack and lie on the ground.
    pub is_limp: bool,
}

/// The inputs of one step.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The joints to solve, and their colliders.
    pub plan: &'a SpringPlan,
    /// The world transform of each of the plan's frames at the end of this step.
    pub world_frames: &'a [Affine],
    /// The same transforms at the last whole step.
    pub previous_world_frames: &'a [Affine],
    /// The index and local pose of each joint that a clip animates, in order of index.
    pub animated_joint_poses: &'a [(usize, LocalPose)],
    /// The ground under each of the plan's carriers, in world space.
    pub ground_under_carriers: &'a [Option<Plane>],
    /// The gravity and wind, and whether the body is limp.
    pub environment: Environment,
    /// How slack the chains are, from 0 on a living body to 1 on a limp one.
    pub slack: f32,
    /// The fraction of its speed that a tail keeps on top of its drag. Below 1 it calms the chains.
    pub speed_kept: f32,
    /// The fraction of a step to take. Below 1 it is a look-ahead, which sets the joints' rotations
    /// and leaves the rest of their state as it was.
    pub fraction: f32,
    /// A multiplier for the forces, to find the resting shape in a few steps. With it, tails gain
    /// no velocity, and VRM joints stay at their rest poses.
    pub settling_gain: Option<f32>,
}

/// What a step works out once, for all joints to use.
struct Prepared {
    /// The length in the world of one of the model's units.
    scale: f32,
    /// One for each of the plan's shapes.
    shapes: Vec<WorldShape>,
    /// One for each of the plan's legs.
    leg_swings: Vec<LegSwing>,
    /// The result of [`Step::link_pulls`].
    link_pulls: Vec<Vector>,
    /// The result of [`Step::tails_before_step`].
    tails_before_step: Vec<Vector>,
}

/// A [`Shape`] in world space.
#[derive(Clone, Copy)]
struct WorldShape {
    start: Vector,
    /// The vector from `start` to the other end.
    axis: Vector,
    /// The reciprocal of the squared length of `axis`.
    inverse_length_squared: f32,
}

impl WorldShape {
    fn new(shape: &Shape, world_bone: &Affine) -> Self {
        let [start, end] = shape.ends.map(|end| world_bone.transform_point3a(end));
        let axis = end - start;
        Self {
            start,
            axis,
            // A sphere's axis has no length.
            inverse_length_squared: 1.0 / axis.length_squared().max(1e-20),
        }
    }

    /// The shape as a plane through its start, whose normal is along its axis.
    fn plane(&self) -> Plane {
        Plane {
            point: self.start,
            normal: self.axis * self.inverse_length_squared.sqrt(),
        }
    }

    fn nearest_on_axis(&self, point: Vector) -> Vector {
        let fraction = (point - self.start).dot(self.axis) * self.inverse_length_squared;
        self.start + self.axis * fraction.clamp(0.0, 1.0)
    }
}

/// How a tail moves in a step with no force on it, in world space.
struct Coasting {
    /// Where it starts.
    start: Vector,
    /// How far its velocity, the wind and its drag take it.
    displacement: Vector,
}

impl Step<'_> {
    /// Takes the step. `states` has one entry for each of the plan's joints.
    pub fn take(&self, states: &mut [JointState]) {
        let prepared = self.prepare(states);

        // The frames come first and the solved joints follow, and `joint.parent` indexes this.
        let mut world_transforms: Vec<Affine> =
            Vec::with_capacity(self.world_frames.len() + states.len());
        world_transforms.extend_from_slice(self.world_frames);

        let mut animated = self.animated_joint_poses.iter().peekable();
        for (index, (joint, state)) in self.plan.joints.iter().zip(states).enumerate() {
            let parent = world_transforms[joint.parent];
            let local = match animated.next_if(|(animated_joint, _)| *animated_joint == index) {
                Some((_, pose)) => pose,
                None => &joint.rest,
            };
            let position = simd::vector(local.position);
            state.rotation = simd::rotation(local.rotation);

            if let Some(spring) = &joint.spring
                && (!spring.is_vrm || self.settling_gain.is_none())
            {
                self.swing_joint(index, spring, &parent, position, state, &prepared);
            }
            if self.is_whole() {
                state.stepped_rotation = state.rotation;
            }

            let world_transform = if joint.has_children {
                parent
                    * Affine::from_scale_rotation_translation(
                        simd::vector(local.scale).into(),
                        state.rotation,
                        position.into(),
                    )
            } else {
                // Nothing reads this entry. It only keeps the indices in line.
                parent
            };
            world_transforms.push(world_transform);
        }
    }

    /// Whether this is a whole step, and not a look-ahead.
    fn is_whole(&self) -> bool {
        self.fraction == 1.0
    }

    /// The world transform of one of the host's bones.
    fn frame_of(&self, host_bone: usize) -> &Affine {
        &self.world_frames[self.plan.frame_of_bone[host_bone]]
    }

    fn prepare(&self, states: &[JointState]) -> Prepared {
        // The first frame is the model's root.
        let scale = self.world_frames[0].matrix3.x_axis.length();
        let colliders = &self.plan.colliders;
        Prepared {
            scale,
            shapes: colliders
                .shapes
                .iter()
                .map(|shape| WorldShape::new(shape, self.frame_of(shape.bone)))
                .collect(),
            leg_swings: colliders
                .legs
                .iter()
                .map(|leg| leg.swing(self.frame_of(leg.bone), self.frame_of(leg.hips)))
                .collect(),
            link_pulls: self.link_pulls(states, scale),
            tails_before_step: self.tails_before_step(states),
        }
    }

    /// Moves one joint's tail, and rotates the joint from its rest pose to point at it.
    ///
    /// `parent` is the parent's world transform, and `local_position` the joint's position in it.
    #[inline]
    fn swing_joint(
        &self,
        index: usize,
        spring: &JointSpring,
        parent: &Affine,
        local_position: Vector,
        state: &mut JointState,
        prepared: &Prepared,
    ) {
        let plan = self.plan;
        let scale = prepared.scale;
        let carrier = plan.joints[index].carrier;
        let head = parent.transform_point3a(local_position);
        // The arm is the vector from the head to the tail. `rest_head_to_tail` is in the parent's
        // space, whether or not a clip animates the joint.
        let rest_arm = parent.matrix3 * spring.rest_head_to_tail;
        let rest_length = rest_arm.length();
        let rest_direction = rest_arm / rest_length;
        let rigid_tail = self.world_frames[plan.carrier_frame_indices[carrier]]
            .transform_point3a(spring.rest_tail_in_carrier_space);

        // Integrate the tail as a free particle.
        let coasting = self.coast(spring, state, rigid_tail);
        let bind_down = parent.matrix3 * spring.bind_down / scale;
        let force_push =
            self.force(spring, rest_direction, bind_down) * (scale * STEP_SECONDS * STEP_SECONDS);
        let link_pull = prepared
            .link_pulls
            .get(index)
            .copied()
            .unwrap_or(Vector::ZERO);
        let push = force_push * self.settling_gain.unwrap_or(1.0) + link_pull;
        let displacement = coasting.displacement + push * self.fraction;

        // Put it back at the bone's length, and then meet each constraint in turn.
        let length = if spring.is_vrm {
            head.distance(prepared.tails_before_step[index])
                .clamp(MIN_VRM_STRETCH * rest_length, MAX_VRM_STRETCH * rest_length)
        } else {
            rest_length
        };
        let mut bone = SwingingBone {
            head,
            length,
            direction: (coasting.start + displacement - head).normalize_or(rest_direction),
        };
        bone.keep_in_cone(rest_direction, spring.cone);
        for contact in &plan.contacts[spring.contacts.clone()] {
            bone.resolve(contact, prepared);
        }
        let touches_ground = match self.ground_under_carriers[carrier] {
            Some(ground) if self.environment.is_limp || !spring.is_vrm => bone.keep_above(
                ground,
                GROUND_CLEARANCE * plan.model_units_per_metre * scale,
            ),
            _ => false,
        };

        if self.is_whole() {
            let tail = bone.tail();
            let mut velocity = tail - coasting.start;
            if !spring.is_vrm || self.slack > 0.0 {
                let body_velocity = rigid_tail - state.tail_if_rigid;
                let relative =
                    (velocity - body_velocity).clamp_length_max(MAX_RELATIVE_SPEED * length);
                let kept = if touches_ground {
                    GROUND_SPEED_KEPT
                } else {
                    1.0
                };
                velocity = body_velocity + relative * kept;
            }
            state.tail = tail;
            state.tail_if_rigid = rigid_tail;
            state.velocity = if self.settling_gain.is_some() {
                Vector::ZERO
            } else {
                velocity
            };
        }

        let local_direction = parent.matrix3.transpose() * bone.direction;
        state.rotation = simd::arc(spring.rest_head_to_tail, local_direction) * state.rotation;
    }

    /// Moves a tail by its velocity and drag. `rigid_tail` is where a rigid chain would have it.
    ///
    /// Drag blends the tail's velocity toward that of its surroundings: the air for the spring's
    /// `air_drag_fraction`, and the body for the rest. With the air alone, a well-damped chain
    /// would stream out flat behind a runner.
    fn coast(&self, spring: &JointSpring, state: &JointState, rigid_tail: Vector) -> Coasting {
        /// The drag, and the fraction of it against the air, of a VRM joint on a limp body.
        const SLACK_DRAG: f32 = 0.2;

        let mut drag = spring.tuning.drag;
        let mut air_fraction = spring.tuning.air_drag_fraction;
        if spring.is_vrm && spring.tuning.slackens {
            drag += (SLACK_DRAG - drag) * self.slack;
            air_fraction += (SLACK_DRAG - air_fraction) * self.slack;
        }
        let drag = 1.0 - (1.0 - drag) * self.speed_kept;

        let mut start = state.tail;
        let mut velocity = state.velocity;
        let mut body_displacement = rigid_tail - state.tail_if_rigid;
        // A VRM file can name a centre: a frame whose motion the joint does not feel.
        if let Some(centre) = spring.simulation_space_frame {
            // Carrying the old state along with the centre hides that bone's motion from the joint.
            let centre_motion =
                self.world_frames[centre] * self.previous_world_frames[centre].inverse();
            start = centre_motion.transform_point3a(start);
            velocity = centre_motion.matrix3 * velocity;
            body_displacement = rigid_tail - centre_motion.transform_point3a(state.tail_if_rigid);
        }

        // The body's displacement already covers just this fraction of a step.
        let wind = simd::vector(self.environment.wind) * (STEP_SECONDS * drag * air_fraction);
        let displacement = (velocity * (1.0 - drag) + wind) * self.fraction
            + body_displacement * (drag * (1.0 - air_fraction));
        Coasting {
            start,
            displacement,
        }
    }

    /// The acceleration of a tail from stiffness and gravity, in the model's units and world axes.
    ///
    /// `bind_down` is the bind pose's downward direction, rotated with the joint's parent.
    fn force(&self, spring: &JointSpring, rest_direction: Vector, bind_down: Vector) -> Vector {
        /// A slack joint keeps at most this stiffness, as a fraction of its weight.
        const SLACK_STIFFNESS: f32 = 0.12;

        // Its `stiffness` and `gravity_acceleration` are accelerations: along the rest direction,
        // and under a scene gravity of `GRAVITY`.
        let tuning = &spring.tuning;
        let gravity = simd::vector(self.environment.gravity) / GRAVITY;

        // While the parent is upright, this redirects gravity along the rest direction. So the
        // joint does not sag from its modelled shape, and gravity shows only when the body leans.
        let compensation = (rest_direction - bind_down) * gravity.length();
        let living_force = rest_direction * tuning.stiffness
            + (compensation + gravity) * tuning.gravity_acceleration
            + simd::vector(tuning.vrm_gravity);
        if self.slack == 0.0 || !tuning.slackens {
            return living_force;
        }

        let weight = GRAVITY * self.plan.model_units_per_metre;
        let slack_stiffness = tuning.stiffness.min(SLACK_STIFFNESS * weight);
        let slack_force = rest_direction * slack_stiffness + gravity * weight;
        living_force.lerp(slack_force, self.slack)
    }

    /// Where each tail is with the new frames, but the rotations of the last whole step.
    ///
    /// The three-vrm library measures a bone's length up to this point, and VRM joints do so too in
    /// order to match it. The list is empty if the plan has no VRM joints.
    fn tails_before_step(&self, states: &[JointState]) -> Vec<Vector> {
        if !self.plan.has_vrm_joints {
            return Vec::new();
        }

        let mut world_transforms = self.world_frames.to_vec();
        let mut tails = Vec::with_capacity(states.len());
        for (joint, state) in self.plan.joints.iter().zip(states) {
            let parent = world_transforms[joint.parent];
            let local = LocalPose {
                rotation: simd::quat(state.stepped_rotation),
                ..joint.rest
            };
            let from_rest =
                state.stepped_rotation * simd::rotation(joint.rest.rotation).conjugate();
            let arm = joint
                .spring
                .as_ref()
                .map_or(Vector::ZERO, |spring| from_rest * spring.rest_head_to_tail);
            tails.push(parent.transform_point3a(simd::vector(local.position) + arm));
            world_transforms.push(parent * local.to_simd_affine());
        }
        tails
    }

    /// For each joint: how far its overstretched links pull its tail in one step.
    ///
    /// The list is empty if the plan has no links.
    fn link_pulls(&self, states: &[JointState], scale: f32) -> Vec<Vector> {
        /// A link pulls once it is longer than this multiple of its rest distance.
        const FREE_STRETCH: f32 = 1.1;
        /// The fraction of the excess length that each end makes up in a step.
        const FIRMNESS: f32 = 0.15;

        if self.plan.links.is_empty() {
            return Vec::new();
        }

        let mut pulls = vec![Vector::ZERO; states.len()];
        for link in &self.plan.links {
            let [a, b] = link.joints;
            let a_to_b = states[b].tail - states[a].tail;
            let max_distance = link.rest_distance * scale * FREE_STRETCH;
            if a_to_b.length_squared() > max_distance * max_distance {
                let pull = a_to_b * (FIRMNESS * (1.0 - max_distance / a_to_b.length()));
                pulls[a] += pull;
                pulls[b] -= pull;
            }
        }
        pulls
    }
}

/// A bone whose constraints are being met, in world space. They change only its direction.
struct SwingingBone {
    head: Vector,
    length: f32,
    /// The unit vector from its head to its tail.
    direction: Vector,
}

impl SwingingBone {
    fn tail(&self) -> Vector {
        self.head + self.direction * self.length
    }

    /// Rotates the bone back onto the cone round its rest direction, if it is outside.
    fn keep_in_cone(&mut self, rest_direction: Vector, cone: Cone) {
        let cos = self.direction.dot(rest_direction);
        if cos < cone.cos {
            let sideways = (self.direction - rest_direction * cos)
                .normalize_or(rest_direction.any_orthonormal_vector());
            self.direction = rest_direction * cone.cos + sideways * cone.sin;
        }
    }

    /// Rotates the bone until its tail is at least `height` above a plane, or as near as it can be.
    ///
    /// Returns whether the tail was too low.
    fn keep_above(&mut self, plane: Plane, height: f32) -> bool {
        let Plane { point, normal } = plane;
        // Both are cosines of the angle between the bone and the normal.
        let min_cos = ((point - self.head).dot(normal) + height) / self.length;
        let cos = self.direction.dot(normal);

        let is_too_low = cos < min_cos;
        if is_too_low {
            let new_cos = min_cos.min(1.0);
            let new_sin = (1.0 - new_cos * new_cos).max(0.0).sqrt();
            let sideways = (self.direction - normal * cos)
                .try_normalize()
                .unwrap_or_else(|| normal.any_orthonormal_vector());
            self.direction = normal * new_cos + sideways * new_sin;
        }
        is_too_low
    }

    /// Rotates the bone so that its tail obeys one contact: a constraint from a collider or a leg.
    fn resolve(&mut self, contact: &Contact, prepared: &Prepared) {
        let scale = prepared.scale;
        match *contact {
            Contact::Shape {
                shape,
                side: Side::Above,
                distance,
            } => {
                self.keep_above(prepared.shapes[shape].plane(), distance * scale);
            }
            Contact::Shape {
                shape,
                side,
                distance,
            } => {
                self.keep_to_side_of_capsule(&prepared.shapes[shape], side, distance * scale);
            }
            Contact::Leg(contact) => {
                self.lift_with_leg(&contact, &prepared.leg_swings[contact.leg], scale);
            }
        }
    }

    /// Points the bone at the capsule's surface, if its tail is on the wrong side of that.
    fn keep_to_side_of_capsule(&mut self, capsule: &WorldShape, side: Side, radius: f32) {
        let tail = self.tail();
        let nearest = capsule.nearest_on_axis(tail);
        let offset = tail - nearest;
        let is_inside = offset.length_squared() < radius * radius;
        let belongs_outside = side == Side::Outside;
        if is_inside == belongs_outside {
            let on_surface = nearest + offset.normalize_or(self.direction) * radius;
            self.direction = (on_surface - self.head).normalize_or(self.direction);
        }
    }

    /// Keeps cloth above a plane on the leading side of a swinging leg.
    fn lift_with_leg(&mut self, contact: &LegContact, swing: &LegSwing, scale: f32) {
        /// How steeply cloth hangs off a leg: its drop for each unit that it is out of the path.
        const DRAPE_SLOPE: f32 = 4.0;
        /// A leg lifts cloth fully once the sine of its swing reaches this.
        const FULL_SWING: f32 = 0.3;

        // `bind_direction` is the way that the leg has now swung, in the axes of the bind pose. It
        // is zero for a leg that has not swung.
        if swing.bind_direction == Vector::ZERO {
            return;
        }

        let LegContact {
            bind_offset,
            max_distance_from_axis,
            full_lift_half_width,
            is_skirt,
            ..
        } = *contact;
        // Where the tail rests relative to the leg: ahead along the swing, and to the side.
        // `bind_offset` runs from the leg's axis to the tail, and the leg swings about `bind_axis`.
        let ahead = bind_offset.dot(swing.bind_direction);
        let aside = bind_offset.dot(swing.bind_axis);

        // The plane is lowered for cloth that is out of the leg's path, and for a small swing.
        let behind_path = (-ahead).max(0.0);
        let beside_path =
            ((bind_offset - swing.bind_direction * ahead).length() - full_lift_half_width).max(0.0);
        let lowering = DRAPE_SLOPE * (behind_path + beside_path)
            + max_distance_from_axis * (1.0 - swing.angle_sine / FULL_SWING).max(0.0);

        if is_skirt {
            // Spread legs stretch a hem, which would pull the chain beside a leg across that leg.
            // A second plane keeps the chain on its side.
            let side_plane = Plane {
                point: swing.world_joint,
                normal: swing.world_axis * aside.signum(),
            };
            // The plane is as far out as the tail rests, less the amount by which that falls short
            // of `max_distance_from_axis`, and never further out than that maximum.
            let side_distance =
                (2.0 * aside.abs() - max_distance_from_axis).min(max_distance_from_axis);
            self.keep_above(side_plane, (side_distance - lowering) * scale);
        }
        let leading_plane = Plane {
            point: swing.world_joint,
            normal: swing.world_normal,
        };
        self.keep_above(
            leading_plane,
            (ahead.min(max_distance_from_axis) - lowering) * scale,
        );
    }
}
