//! Foot IK: keeps a planted foot still on the ground, a swinging one clear of it, and neither
//! under it.
//!
//! Each foot has an offset and a twist from where its clips put it. While the foot is planted,
//! they take up whatever would make it slide (foot locking). In the air, they decay. The hips then
//! sink if a foot is out of reach, and two-bone IK bends each leg.
//!
//! All of it is in upright space, which moves with the character: the model's units, with its floor
//! at 0, Y up, Z ahead and X to the left. Pairs are left, then right. A "gait" is a walk or a run
//! clip, and a leg's `sole` is the few points of its foot that can touch the floor.

use super::{
    baked_clip::BakedClip, inertia::Decay, limb::LimbJoints, metrics::HumanoidMetrics, pose::Pose,
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::CastRay,
};
use nalgebra::Isometry3;
use std::f32::consts::PI;

// These are fractions of the body's height.
/// A sole that is lower than this is fully locked to the ground.
const LOCKED_HEIGHT: f32 = 0.014;
/// A sole that is higher than this is not locked at all.
const FREE_HEIGHT: f32 = 0.026;
/// A foot in mid-swing is lifted at least this high.
const SWING_CLEARANCE: f32 = 0.036;
/// A standing character takes a corrective step to get rid of a larger offset.
const MAX_STANDING_OFFSET: f32 = 0.025;

// These are fractions of the leg's length.
/// The limit of the swing's clearance, for a body with short legs.
const MAX_SWING_CLEARANCE: f32 = 0.3;
/// How far a foot may be from where its clips put it.
const MAX_OFFSET: f32 = 0.45;
/// A foot with a larger offset takes a corrective step, before the limit would drag it along.
const FORCED_STEP_OFFSET: f32 = 0.9 * MAX_OFFSET;
/// How far above or below the character's floor a foot may stand.
const MAX_STEP_HEIGHT: f32 = 0.4;
/// How far the hips sink for a foot that is out of reach on level ground.
const MAX_CROUCH: f32 = 0.2;
/// How far an ankle that is right under its hip stays from that.
const MIN_KNEE_ROOM: f32 = 0.3;
/// A smaller shift of the hips is not made. One that dies away would otherwise cost time for ever.
const MIN_HIP_SHIFT: f32 = 1e-5;

/// How far a locked foot may be turned about the vertical from where its clips point it.
const MAX_TWIST_RADIANS: f32 = 0.8;
/// A standing character takes a corrective step to get rid of a larger twist.
const MAX_STANDING_TWIST_RADIANS: f32 = 0.5 * MAX_TWIST_RADIANS;
/// How far a foot tilts to lie on a slope.
const MAX_TILT_RADIANS: f32 = 0.5;

/// The feet lock fully only from this uprightness on, where 1 is standing. A deep crouch has about 0.7.
const MIN_UPRIGHTNESS: f32 = 0.5;
/// The time in which they lock again, once the body is upright.
const TILT_RECOVERY_SECONDS: f32 = 0.3;

/// The duration of a corrective step, which lifts a foot so that its offset and twist can decay.
const CORRECTIVE_STEP_SECONDS: f32 = 0.22;

// These are rates of exponential easing, per second.
/// How quickly a free foot's offset and twist decay, at a cadence of 0 gait cycles per second.
const DECAY_RATE: f32 = 14.0;
/// What each cycle per second adds to that rate, since a quicker gait has a shorter swing.
const DECAY_RATE_PER_CADENCE: f32 = 8.0;
/// How quickly a foot follows a change in the ground's height.
const GROUND_EASE_RATE: f32 = 30.0;
/// How quickly the hips come back up. They sink at once.
const CROUCH_RECOVERY_RATE: f32 = 12.0;
/// How quickly raised hips come back down. It is slow, so that they do not bob with each step.
const KNEE_ROOM_RECOVERY_RATE: f32 = 1.5;

/// How steeply a lifting foot stops pulling the hips down. It has stopped once
/// [`FootTarget::air`] is a fifth.
const CROUCH_RELEASE_SLOPE: f32 = 5.0;

/// The motion of a floor that carries a character, such as a lift. The default is a still floor.
#[derive(Clone, Copy, Default)]
pub struct FloorMotion {
    /// All the movement in the world of the floors that the character has stood on, so far. The
    /// change between two ticks is how far it was carried, however many ticks lie between them.
    pub travel: Isometry3<f32>,
    /// How far the floor is ahead of its collider, which the physics moves only at the tick's end.
    pub collider_lag: Vec3,
}

/// What foot IK needs to know about the character's motion in one tick.
#[derive(Clone, Copy)]
pub struct FootIkInput {
    /// How far each foot is in the air: 0 while it is planted, and 1 in mid-swing.
    pub airborne_fractions: [f32; 2],
    /// Where the gaits want the ankles, in upright space. A blend of the gaits' joint rotations
    /// misses those points, most of all when the character moves diagonally.
    pub upright_ankle_targets: [Vec3; 2],
    /// How far the feet are moved to `upright_ankle_targets`, from 0 to 1.
    pub ankle_target_weight: f32,
    /// The weight of foot locking, from 0 to 1: how much of the pose is standing or stepping.
    pub lock_weight: f32,
    /// The weight of keeping the feet on or above the ground, from 0 to 1. It is 0 in the air, and
    /// for a clip that does not play on the floor.
    pub ground_weight: f32,
    /// Whether the character stands still, and so has no steps that would bring a foot back.
    pub is_standing: bool,
    /// The rate of the gaits, in cycles of two steps per second.
    pub gait_cycles_per_second: f32,
    /// The character's velocity relative to the ground, in the world, if the game has given one.
    /// With `None`, the character's transform and `floor` tell how it has moved.
    pub velocity: Option<Vec3>,
    /// How the floor under the character moves.
    pub floor: FloorMotion,
    /// Whether the gaits have changed suddenly, as with a new stance. The feet then ease into the new ones.
    pub is_cut: bool,
    /// The duration of the tick, in seconds.
    pub dt: f32,
}

impl FootIkInput {
    /// Weakens foot IK for a clip that is blended over the gaits with this `weight`.
    pub fn weaken_for(&mut self, clip: &BakedClip, weight: f32) {
        self.lock_weight *= 1.0 - weight;
        if !clip.is_on_floor {
            self.ground_weight *= 1.0 - weight;
        }
    }
}

/// What one foot remembers from tick to tick.
#[derive(Clone, Default)]
struct Foot {
    /// Its horizontal displacement from where its clips put it.
    offset: Vec3,
    /// Its rotation about the vertical from where its clips point it, in radians.
    twist: f32,
    /// How firmly its height said that it should be locked, from 0 to 1.
    lock_weight: f32,
    /// The eased height of the ground under it.
    ground_height: f32,
    /// The time left of a corrective step. It is 0 or less when there is none.
    step_seconds_left: f32,
    /// Where the points of its sole were put. It is empty before the first tick.
    sole: Vec<Vec3>,
    /// The last guide, which is the shift from the animated ankle to where the gaits want it.
    guide: Vec3,
    /// What is added to the guide since a cut.
    guide_decay: Decay,
    /// How far the gaits last had it in the air.
    air: f32,
    /// What is added to that since a cut, as its X.
    air_decay: Decay,
}

impl Foot {
    /// Returns the gaits' `guide` and `air`, with any sudden change at a cut spread over the next ticks.
    fn hide_cuts(&mut self, guide: Vec3, air: f32, input: &FootIkInput) -> (Vec3, f32) {
        self.guide_decay.advance(input.dt);
        self.air_decay.advance(input.dt);
        if input.is_cut && !self.sole.is_empty() {
            self.guide_decay.offset += self.guide - guide;
            self.air_decay.offset.x += self.air - air;
        }
        self.guide = guide;
        self.air = air;
        (
            guide + self.guide_decay.offset,
            (air + self.air_decay.offset.x).clamp(0.0, 1.0),
        )
    }

    fn is_between_steps(&self) -> bool {
        self.step_seconds_left <= 0.0
    }

    /// Its offset and twist together, where 1 is as much as a standing character puts up with.
    fn misplacement(&self, body_height: f32) -> f32 {
        self.offset.norm() / (MAX_STANDING_OFFSET * body_height)
            + self.twist.abs() / MAX_STANDING_TWIST_RADIANS
    }

    /// Moves a corrective step on, and starts one if the offset is near its limit. It returns how
    /// far that step has the foot in the air, from 0 to 1.
    fn advance_corrective_step(&mut self, leg_length: f32, dt: f32) -> f32 {
        if self.is_between_steps() && self.offset.norm() > FORCED_STEP_OFFSET * leg_length {
            self.step_seconds_left = CORRECTIVE_STEP_SECONDS;
        }
        self.step_seconds_left -= dt;
        (PI * self.step_seconds_left.max(0.0) / CORRECTIVE_STEP_SECONDS).sin()
    }
}

/// What the whole body remembers from tick to tick.
#[derive(Clone, Default)]
struct State {
    feet: [Foot; 2],
    /// How far the hips are lowered.
    crouch: f32,
    /// How far they are raised.
    knee_room: f32,
    /// Where upright space was in the world. `None` before the first tick.
    upright_to_world: Option<Mat4>,
    /// The [`FloorMotion::travel`] at that time.
    floor_travel: Isometry3<f32>,
    /// How far the feet are freed because the body is not upright, or has just not been, from 0 to 1.
    tilt_release: f32,
}

impl State {
    /// Frees the feet of a body that comes out of a clip upside down, as from a roll that is cut short. They
    /// would be dragged to the floor. It returns the lock's weight with that taken off.
    fn release_while_tilted(
        &mut self,
        metrics: &HumanoidMetrics,
        input: &FootIkInput,
        pose: &Pose,
    ) -> f32 {
        if input.lock_weight < 1.0 || self.tilt_release > 0.0 {
            let tilt = (1.0 - metrics.uprightness(pose) / MIN_UPRIGHTNESS).clamp(0.0, 1.0);
            self.tilt_release = tilt.max(self.tilt_release - input.dt / TILT_RECOVERY_SECONDS);
        }
        input.lock_weight * math::smoothstep(1.0 - self.tilt_release)
    }

    /// Starts a corrective step with the foot that is more out of place, if that is too far out
    /// and neither foot is in such a step.
    fn step_if_misplaced(&mut self, body_height: f32) {
        let [left, right] = self
            .feet
            .each_ref()
            .map(|foot| foot.misplacement(body_height));
        let worse_side: usize = if right > left { 1 } else { 0 };
        if self.feet[worse_side].misplacement(body_height) > 1.0
            && self.feet.iter().all(Foot::is_between_steps)
        {
            self.feet[worse_side].step_seconds_left = CORRECTIVE_STEP_SECONDS;
        }
    }

    /// Lowers the hips until the legs reach the targets of the planted feet, within a limit. It raises
    /// them where a leg would be folded flat.
    fn place_hips(
        &mut self,
        metrics: &HumanoidMetrics,
        input: &FootIkInput,
        targets: &[FootTarget; 2],
        pose: &mut Pose,
    ) {
        let mut shortfall: f32 = 0.0;
        let mut missing_room: f32 = 0.0;
        // How far the hips can rise before the straighter leg is stretched.
        let mut headroom = f32::MAX;
        for (leg, target) in metrics.legs.iter().zip(targets) {
            let joints = leg.limb.joints(pose);
            let planted_weight = (1.0 - CROUCH_RELEASE_SLOPE * target.air).max(0.0);
            shortfall = shortfall.max(vertical_shortfall(&joints, target.ankle) * planted_weight);
            headroom =
                headroom.min((joints.length() - (joints.base - target.ankle).norm()).max(0.0));
            missing_room = missing_room.max(missing_knee_room(&joints, target.ankle));
        }

        // Ground that is lower than the character's floor allows that much more of a crouch.
        let lowest_ground = self.feet[0].ground_height.min(self.feet[1].ground_height);
        let ground_depth = -lowest_ground * input.ground_weight;
        let max_crouch = MAX_CROUCH * metrics.leg_length + ground_depth.max(0.0);

        let needed = shortfall.min(max_crouch) * input.lock_weight;
        let recovering = self.crouch * (1.0 - math::ease(CROUCH_RECOVERY_RATE, input.dt));
        self.crouch = needed.max(recovering);
        let kept_room = self.knee_room * (1.0 - math::ease(KNEE_ROOM_RECOVERY_RATE, input.dt));
        self.knee_room = (missing_room * input.lock_weight).max(kept_room.min(headroom));

        // Bone 0 is the model's root, which only the game may move.
        let rise = self.knee_room - self.crouch;
        if metrics.pelvis != 0 && rise.abs() > MIN_HIP_SHIFT * metrics.leg_length {
            let moved = pose.position(metrics.pelvis) + Vec3::y() * rise;
            pose.move_to(metrics.pelvis, moved);
        }
    }
}

/// The foot IK of one character, which remembers where its feet are planted.
#[derive(Clone, Default)]
pub struct FootIk {
    /// The tick of the last call to [`Self::plant`].
    tick: u64,
    /// The state at the start of that tick. A tick can have several calls, and each starts from it.
    before: State,
    /// The state that the last call left.
    after: State,
}

impl FootIk {
    /// Moves the feet of `pose` onto the ground that `cast_ray` finds, and keeps them from sliding.
    ///
    /// The pose's root must put it in upright space, and `upright_to_world` puts that in the scene.
    /// A further call with the same `tick` redoes that tick, and does not advance time again.
    pub fn plant(
        &mut self,
        cast_ray: CastRay,
        metrics: &HumanoidMetrics,
        input: &FootIkInput,
        upright_to_world: Mat4,
        pose: &mut Pose,
        tick: u64,
    ) {
        if self.tick == tick {
            self.after.clone_from(&self.before);
        } else {
            self.tick = tick;
            self.before.clone_from(&self.after);
        }
        let state = &mut self.after;
        let input = &FootIkInput {
            lock_weight: state.release_while_tilted(metrics, input, pose),
            ..*input
        };

        let world_to_upright_axes =
            math::inverse(&math::linear(&upright_to_world).to_homogeneous());
        let previous_to_world = match state.upright_to_world {
            Some(previous) if input.floor.travel == state.floor_travel => previous,
            Some(previous) => {
                (input.floor.travel * state.floor_travel.inverse()).to_homogeneous() * previous
            }
            None => upright_to_world,
        };
        state.upright_to_world = Some(upright_to_world);
        state.floor_travel = input.floor.travel;

        // Positions are subtracted before they are turned. Far from the world's origin, the other
        // order leaves a rounding error that the feet would take for a slip on every tick.
        let previous_from_here =
            previous_to_world.append_translation(&-math::position(&upright_to_world));
        let mut ground_motion =
            ground_motion_since(&previous_from_here, &world_to_upright_axes, input);
        // No leg reaches a foot that was planted a whole body's height away.
        let has_left_feet_behind = math::position(&ground_motion).norm() > metrics.height;
        if has_left_feet_behind || !ground_motion.iter().all(|element| element.is_finite()) {
            state.feet = Default::default();
            ground_motion = Mat4::identity();
        }

        if input.is_standing {
            state.step_if_misplaced(metrics.height);
        }

        let placer = FootPlacer {
            cast_ray,
            metrics,
            input,
            upright_to_world,
            world_to_upright_axes,
            ground_motion,
        };
        let [left, right] = &mut state.feet;
        let targets = [placer.place(pose, 0, left), placer.place(pose, 1, right)];

        state.place_hips(metrics, input, &targets, pose);
        for (leg, target) in metrics.legs.iter().zip(targets) {
            // A foot that is still out of reach leaves the ground, and so does not slide over it.
            let lift = vertical_shortfall(&leg.limb.joints(pose), target.ankle)
                .min(MAX_CROUCH * metrics.leg_length);
            let ankle = target.ankle + Vec3::y() * lift * input.lock_weight;
            leg.limb.bend(pose, ankle);
            pose.turn_to(leg.foot, target.rotation);
        }
    }
}

/// The transform that takes a point of the ground from the previous tick's upright space to this
/// tick's. `previous_from_here` places the former along the world's axes, from the latter's origin.
fn ground_motion_since(
    previous_from_here: &Mat4,
    world_to_upright_axes: &Mat4,
    input: &FootIkInput,
) -> Mat4 {
    let mut motion: Mat4 = world_to_upright_axes * previous_from_here;
    if let Some(velocity) = input.velocity {
        let translation = world_to_upright_axes.transform_vector(&(-velocity * input.dt));
        motion.set_column(3, &translation.push(1.0));
    }
    motion
}

/// Where one foot should go.
struct FootTarget {
    ankle: Vec3,
    rotation: Quat,
    /// 0 while the foot is planted, and 1 in mid-swing. It includes corrective steps.
    air: f32,
}

/// The ground under a foot.
struct Ground {
    height: f32,
    normal: Vec3,
}

/// Works out the feet's targets for one tick.
struct FootPlacer<'a> {
    cast_ray: CastRay<'a>,
    metrics: &'a HumanoidMetrics,
    input: &'a FootIkInput,
    upright_to_world: Mat4,
    /// Takes a direction or an offset from the world to upright space.
    world_to_upright_axes: Mat4,
    /// See [`ground_motion_since`].
    ground_motion: Mat4,
}

impl FootPlacer<'_> {
    /// Advances the state of the foot on one `side`, and returns where that foot should go.
    fn place(&self, pose: &Pose, side: usize, foot: &mut Foot) -> FootTarget {
        let metrics = self.metrics;
        let input = self.input;
        let leg = &metrics.legs[side];

        // Start from the animated foot, moved to where the gaits want its ankle.
        let animated = pose.world(leg.foot);
        let animated_ankle = math::position(&animated);
        let guide = (input.upright_ankle_targets[side] - animated_ankle)
            * input.ankle_target_weight
            * input.lock_weight;
        let (guide, gait_air) = foot.hide_cuts(guide, input.airborne_fractions[side], input);
        let ankle = animated_ankle + guide;
        let mut sole: Vec<Vec3> = leg
            .sole
            .positions(pose)
            .map(|point| point + guide)
            .collect();

        // Choose how high above the ground the sole goes. That also says how firmly it is locked.
        let step_air = foot.advance_corrective_step(metrics.leg_length, input.dt);
        let air = gait_air.max(step_air);
        let sole_height = self.wanted_sole_height(&sole, air);
        let lock_weight = self.update_lock(foot, sole_height);

        // As far as the foot is not locked, it decays back to where its clips put it.
        let decay_rate = input
            .gait_cycles_per_second
            .mul_add(DECAY_RATE_PER_CADENCE, DECAY_RATE);
        let kept_fraction = 1.0 - math::ease(decay_rate * (1.0 - lock_weight), input.dt);

        // A locked foot turns with the ground, and so keeps its heading while the body turns.
        // `m13` and `m33` are the X and Z of the ground's turned Z axis.
        let ground_yaw = self.ground_motion.m13.atan2(self.ground_motion.m33);
        foot.twist = ((foot.twist + lock_weight * ground_yaw) * kept_fraction)
            .clamp(-MAX_TWIST_RADIANS, MAX_TWIST_RADIANS);

        // Tilt the sole to the ground and twist it, both about the ankle.
        let sole_centre = sole.iter().sum::<Vec3>() / sole.len() as f32 + foot.offset;
        let ground = self.ground_under(sole_centre).unwrap_or(Ground {
            height: 0.0,
            normal: Vec3::y(),
        });
        self.follow_ground_height(foot, ground.height, air);
        let slope = math::arc(Vec3::y(), ground.normal)
            .scaled_axis()
            .cap_magnitude(MAX_TILT_RADIANS);
        let tilt = Quat::new(slope * (1.0 - air) * input.lock_weight);
        let rotation = tilt * Quat::new(Vec3::y() * foot.twist);
        for point in &mut sole {
            *point = ankle + rotation * (*point - ankle);
        }

        // Cancel the slip of the point that touches the ground. The points of `sole` do not have
        // the offset yet, so the ground's plane is given without it too.
        let ground_point = Vec3::new(
            sole_centre.x - foot.offset.x,
            foot.ground_height,
            sole_centre.z - foot.offset.z,
        );
        let (contact, contact_height) = lowest_over_plane(&sole, ground_point, tilt * Vec3::y());
        if let Some(&previous) = foot.sole.get(contact) {
            let slip = sole[contact] + foot.offset - math::point(&self.ground_motion, previous);
            foot.offset -= Vec3::new(slip.x, 0.0, slip.z) * lock_weight;
        }
        foot.offset = (foot.offset * kept_fraction).cap_magnitude(MAX_OFFSET * metrics.leg_length);

        let shift = foot.offset + Vec3::y() * (sole_height - contact_height) * input.ground_weight;
        for point in &mut sole {
            *point += shift;
        }
        foot.sole = sole;

        FootTarget {
            ankle: ankle + shift,
            rotation: rotation * math::rotation(&animated),
            air,
        }
    }

    /// The least height of a sole in mid-swing, in the model's units.
    fn clearance(&self) -> f32 {
        (SWING_CLEARANCE * self.metrics.height).min(MAX_SWING_CLEARANCE * self.metrics.leg_length)
    }

    /// Turns a fraction of the body's height into the model's units. Where short legs limit the
    /// clearance, the result shrinks with it, so that a swinging foot still comes free.
    fn lock_threshold(&self, height_fraction: f32) -> f32 {
        height_fraction * self.clearance() / SWING_CLEARANCE
    }

    /// How high above the ground a sole's lowest point should be. A gait has it at 0 when planted
    /// and clear of the ground in mid-swing. Other clips keep their height, if it is above 0.
    fn wanted_sole_height(&self, sole: &[Vec3], air: f32) -> f32 {
        let lowest = sole.iter().map(|point| point.y).fold(f32::MAX, f32::min);
        let animated_height = lowest.max(0.0);
        let gait_height = air * lowest.max(self.clearance());
        animated_height + (gait_height - animated_height) * self.input.lock_weight
    }

    /// Records how firmly a sole at this height is locked, and returns the weight for this tick.
    fn update_lock(&self, foot: &mut Foot, sole_height: f32) -> f32 {
        let locked_height = self.lock_threshold(LOCKED_HEIGHT);
        let free_height = self.lock_threshold(FREE_HEIGHT);
        let nearness =
            ((free_height - sole_height) / (free_height - locked_height)).clamp(0.0, 1.0);

        // The lock tightens a tick late, so that a foot is held where it lands, and not where it
        // last was in the air.
        let previous_weight = foot.lock_weight;
        foot.lock_weight = self.input.lock_weight * nearness;
        foot.lock_weight.min(previous_weight)
    }

    /// Updates the height of the ground under a foot. A planted foot takes a small change at once.
    /// Any other change is eased, so that a foot that swings over an edge does not jump.
    fn follow_ground_height(&self, foot: &mut Foot, measured: f32, air: f32) {
        // `m24` is the Y of the translation.
        let ground_rise = self.ground_motion.m24;
        let previous = foot.ground_height + ground_rise;
        let is_first_tick = foot.sole.is_empty();
        let is_small_change = (measured - previous).abs() < self.lock_threshold(LOCKED_HEIGHT);

        foot.ground_height = if is_first_tick || (air == 0.0 && is_small_change) {
            measured
        } else {
            previous + (measured - previous) * math::ease(GROUND_EASE_RATE, self.input.dt)
        };
    }

    /// Casts a ray down through a point, from a step above the character's floor to a step below.
    fn ground_under(&self, point: Vec3) -> Option<Ground> {
        if self.input.ground_weight == 0.0 {
            return None;
        }

        let step_height = MAX_STEP_HEIGHT * self.metrics.leg_length;
        let top = Vec3::new(point.x, step_height, point.z);
        let origin = math::point(&self.upright_to_world, top) - self.input.floor.collider_lag;
        let world_path = self
            .upright_to_world
            .transform_vector(&(Vec3::y() * -2.0 * step_height));
        let hit = (self.cast_ray)(origin, math::direction(world_path)?, world_path.norm())?;

        let normal = self.world_to_upright_axes.transform_vector(&hit.normal);
        let fraction_down = hit.distance / world_path.norm();
        Some(Ground {
            height: step_height * (1.0 - 2.0 * fraction_down),
            // A normal that points down is flipped.
            normal: normal * normal.y.signum(),
        })
    }
}

/// The index of the point that is lowest over a plane, and its vertical distance from that plane.
fn lowest_over_plane(points: &[Vec3], plane_point: Vec3, normal: Vec3) -> (usize, f32) {
    points
        .iter()
        .map(|point| (point - plane_point).dot(&normal) / normal.y)
        .enumerate()
        .min_by(|(_, a), (_, b)| a.total_cmp(b))
        .unwrap_or_default()
}

/// How much higher the hip must be, for an ankle at `target` not to come too near it. That happens in a crouch
/// on short legs and large feet, and the knee then has no steady side to bend to.
fn missing_knee_room(joints: &LimbJoints, target: Vec3) -> f32 {
    let to_hip = joints.base - target;
    let needed_height = MIN_KNEE_ROOM * joints.length() - to_hip.xz().norm() / 2.0;
    (needed_height - to_hip.y).min(2.0 * needed_height).max(0.0)
}

/// How much nearer in height the hip and `target` must be, for the ankle to reach the target.
fn vertical_shortfall(joints: &LimbJoints, target: Vec3) -> f32 {
    let to_hip = joints.base - target;
    let vertical_reach = (joints.max_reach().powi(2) - to_hip.xz().norm_squared())
        .max(0.0)
        .sqrt();
    (to_hip.y - vertical_reach).max(0.0)
}
