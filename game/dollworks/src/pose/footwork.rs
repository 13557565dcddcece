//! Keeps a planted foot still on the ground, a swinging one clear of it, and neither under it.
//!
//! Each foot has an offset from where its clips put it. While it is down, the offset takes up whatever would make
//! it slide. In the air, the offset dies away. All of it is in upright space.

use super::{
    figure::{Figure, Leg},
    flat::Flat,
    frame::Frame,
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::first_solid,
};
use fyrox::scene::{
    collider::{BitMask, InteractionGroups},
    graph::Graph,
};
use std::f32::consts::PI;

// As shares of the body's height.
/// A foot is held up to the first height, and is free from the second.
const HELD: [f32; 2] = [0.014, 0.026];
/// A swinging foot is at least this high.
const CLEARANCE: f32 = 0.036;
/// One who stands takes a step to put right a larger offset.
const UNTIDY: f32 = 0.025;

// As shares of the leg.
const MAX_OFFSET: f32 = 0.45;
/// How far above or below the character's own floor a foot may stand.
const MAX_STEP: f32 = 0.4;
/// How far the hips sink, for a foot that is out of reach.
const MAX_CROUCH: f32 = 0.2;

// In radians.
const MAX_TWIST: f32 = 0.8;
const MAX_TILT: f32 = 0.5;

/// In seconds.
const TIDYING_STEP: f32 = 0.22;

/// The input for one tick.
pub(crate) struct Footing {
    /// For each foot: 0 while it is down, and 1 in mid-swing.
    pub air: [f32; 2],
    /// Where the gaits want the ankles. A mix of their joints' turns would miss that, most of all on a slant.
    pub ankles: [Vec3; 2],
    /// How much `ankles` counts.
    pub guidance: f32,
    /// How much of the pose is the gait's. Only that is held in place.
    pub hold: f32,
    /// How much of the pose belongs above the floor.
    pub above: f32,
    pub is_standing: bool,
    /// In cycles per second.
    pub cadence: f32,
    /// Over the ground, in the world. `None` means that the ground is still.
    pub velocity: Option<Vec3>,
    pub ground: BitMask,
    pub dt: f32,
}

impl Footing {
    /// To a clip that covers the gait by `weight`.
    pub fn give_way(&mut self, clip: &Flat, weight: f32) {
        self.hold *= 1.0 - weight;
        self.above *= if clip.is_on_floor { 1.0 } else { 1.0 - weight };
    }
}

#[derive(Clone, Default)]
struct Foot {
    offset: Vec3,
    twist: f32,
    /// How firmly it was held.
    grip: f32,
    /// The height of the ground under it.
    ground: f32,
    /// The seconds left of a tidying step.
    step: f32,
    /// Where the points of its sole were put.
    sole: Vec<Vec3>,
}

#[derive(Clone, Default)]
struct State {
    feet: [Foot; 2],
    crouch: f32,
    to_world: Option<Mat4>,
}

#[derive(Clone, Default)]
pub(super) struct Feet {
    now: f32,
    /// A tick can have several runs, and each starts from this.
    before: State,
    after: State,
}

impl Feet {
    pub fn plant(
        &mut self,
        graph: &Graph,
        figure: &Figure,
        input: &Footing,
        to_world: Mat4,
        frame: &mut Frame,
        now: f32,
    ) {
        if std::mem::replace(&mut self.now, now) != now {
            self.before.clone_from(&self.after);
        } else {
            self.after.clone_from(&self.before);
        }
        let (state, from_world) = (&mut self.after, math::inverse(&to_world));
        // From the last tick's upright space to this one's.
        let mut carry = from_world * state.to_world.replace(to_world).unwrap_or(to_world);
        if let Some(velocity) = input.velocity {
            carry.set_column(
                3,
                &from_world
                    .transform_vector(&(-velocity * input.dt))
                    .push(1.0),
            );
        }
        if math::position(&carry).norm() > figure.height || !carry.iter().all(|x| x.is_finite()) {
            (state.feet, carry) = (Default::default(), Mat4::identity());
        }

        let untidy = |foot: &Foot| {
            foot.offset.norm() / (UNTIDY * figure.height) + foot.twist.abs() / (0.5 * MAX_TWIST)
        };
        let worse = usize::from(untidy(&state.feet[1]) > untidy(&state.feet[0]));
        if input.is_standing
            && untidy(&state.feet[worse]) > 1.0
            && state.feet.iter().all(|foot| foot.step <= 0.0)
        {
            state.feet[worse].step = TIDYING_STEP;
        }
        let place = Place {
            graph,
            figure,
            input,
            to_world,
            from_world,
            carry,
        };
        let goals = [0, 1].map(|side| place.goal(frame, side, &mut state.feet[side]));

        let short =
            figure.legs.iter().zip(&goals).map(|(leg, goal)| {
                shortfall(frame, leg, goal.ankle) * (1.0 - 5.0 * goal.air).max(0.0)
            });
        let sunk = -state.feet[0].ground.min(state.feet[1].ground) * input.above;
        let needed = short
            .fold(0.0, f32::max)
            .min(MAX_CROUCH * figure.leg + sunk.max(0.0))
            * input.hold;
        state.crouch = needed.max(state.crouch * (1.0 - math::ease(12.0, input.dt)));
        if figure.pelvis != 0 && state.crouch > 0.0 {
            frame.move_to(
                figure.pelvis,
                frame.position(figure.pelvis) - Vec3::y() * state.crouch,
            );
        }
        for (leg, goal) in figure.legs.iter().zip(goals) {
            // A foot that is still out of reach leaves the ground, and so does not slide over it.
            let lift = shortfall(frame, leg, goal.ankle).min(MAX_CROUCH * figure.leg);
            reach(
                frame,
                leg,
                goal.ankle + Vec3::y() * lift * input.hold,
                goal.rotation,
            );
        }
    }
}

struct Place<'a> {
    graph: &'a Graph,
    figure: &'a Figure,
    input: &'a Footing,
    to_world: Mat4,
    from_world: Mat4,
    carry: Mat4,
}

struct Goal {
    ankle: Vec3,
    rotation: Quat,
    air: f32,
}

impl Place<'_> {
    fn goal(&self, frame: &Frame, side: usize, foot: &mut Foot) -> Goal {
        let (
            Self {
                figure,
                input,
                carry,
                ..
            },
            leg,
        ) = (self, &self.figure.legs[side]);
        let (own, mut sole): (_, Vec<_>) =
            (frame.matrix(leg.foot), leg.sole.places(frame).collect());
        let guide = (input.ankles[side] - math::position(&own)) * input.guidance * input.hold;
        sole.iter_mut().for_each(|point| *point += guide);
        let (ankle, low) = (
            math::position(&own) + guide,
            sole.iter().map(|point| point.y).fold(f32::MAX, f32::min),
        );
        // A foot that can be held no longer steps, and is not dragged.
        if foot.step <= 0.0 && foot.offset.norm() > 0.9 * MAX_OFFSET * figure.leg {
            foot.step = TIDYING_STEP;
        }
        foot.step -= input.dt;
        let air = input.air[side].max((PI * foot.step.max(0.0) / TIDYING_STEP).sin());
        let clearance = (CLEARANCE * figure.height).min(0.3 * figure.leg);
        let height = low.max(0.0) + (air * low.max(clearance) - low.max(0.0)) * input.hold;
        let [held, free] = HELD.map(|share| share * clearance / CLEARANCE);
        let grip = input.hold * ((free - height) / (free - held)).clamp(0.0, 1.0);
        // A foot that has just come down is held from where it lands.
        let grip = grip.min(std::mem::replace(&mut foot.grip, grip));
        let fade = 1.0 - math::ease(input.cadence.mul_add(8.0, 14.0) * (1.0 - grip), input.dt);

        foot.twist =
            ((foot.twist + grip * carry.m13.atan2(carry.m33)) * fade).clamp(-MAX_TWIST, MAX_TWIST);
        let middle = sole.iter().sum::<Vec3>() / sole.len() as f32 + foot.offset;
        let (ground, normal) = self.ground(middle).unwrap_or((0.0, Vec3::y()));
        let last = foot.ground + carry.m24;
        // A foot that swings over an edge must not jump.
        let is_settled = foot.sole.is_empty() || air == 0.0 && (ground - last).abs() < held;
        foot.ground = if is_settled {
            ground
        } else {
            last + (ground - last) * math::ease(30.0, input.dt)
        };
        let tilt = Quat::new(
            math::arc(Vec3::y(), normal)
                .scaled_axis()
                .cap_magnitude(MAX_TILT)
                * (1.0 - air)
                * input.hold,
        );
        let turn = tilt * Quat::new(Vec3::y() * foot.twist);
        sole.iter_mut()
            .for_each(|point| *point = ankle + turn * (*point - ankle));

        let up = tilt * Vec3::y();
        let floor = Vec3::new(
            middle.x - foot.offset.x,
            foot.ground,
            middle.z - foot.offset.z,
        );
        let heights = sole
            .iter()
            .map(|point| (point - floor).dot(&up) / up.y)
            .enumerate();
        let (contact, lowest) = heights
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        if let Some(&last) = foot.sole.get(contact) {
            let slip = sole[contact] + foot.offset - math::point(carry, last);
            foot.offset -= Vec3::new(slip.x, 0.0, slip.z) * grip;
        }
        foot.offset = (foot.offset * fade).cap_magnitude(MAX_OFFSET * figure.leg);
        let shift = foot.offset + Vec3::y() * (height - lowest) * input.above;
        sole.iter_mut().for_each(|point| *point += shift);
        foot.sole = sole;
        Goal {
            ankle: ankle + shift,
            rotation: turn * math::rotation(&own),
            air,
        }
    }

    /// The height and the normal of what is solid under a point.
    fn ground(&self, under: Vec3) -> Option<(f32, Vec3)> {
        if self.input.ground == BitMask::none() || self.input.above == 0.0 {
            return None;
        }
        let step = MAX_STEP * self.figure.leg;
        let [from, to] =
            [step, -step].map(|y| math::point(&self.to_world, Vec3::new(under.x, y, under.z)));
        let groups = InteractionGroups::new(BitMask::all(), self.input.ground);
        let hit = first_solid(
            self.graph,
            from,
            math::direction(to - from)?,
            (to - from).norm(),
            groups,
        )?;
        let normal = self.from_world.transform_vector(&hit.normal);
        Some((
            math::point(&self.from_world, hit.position.coords).y,
            normal * normal.y.signum(),
        ))
    }
}

/// The hip, the knee and the ankle.
fn joints(frame: &Frame, leg: &Leg) -> [Vec3; 3] {
    let shin = frame.matrix(leg.shin);
    [
        frame.position(leg.thigh),
        math::position(&shin),
        math::point(&shin, leg.ankle),
    ]
}

/// A knee that locks straight snaps, unless its clip has it so.
fn longest([hip, knee, ankle]: [Vec3; 3]) -> f32 {
    (0.995 * ((knee - hip).norm() + (ankle - knee).norm())).max((ankle - hip).norm())
}

/// How much nearer in height the hip and `goal` must be, for the leg to reach it.
fn shortfall(frame: &Frame, leg: &Leg, goal: Vec3) -> f32 {
    let joints = joints(frame, leg);
    let way = joints[0] - goal;
    (way.y
        - (longest(joints).powi(2) - way.xz().norm_squared())
            .max(0.0)
            .sqrt())
    .max(0.0)
}

fn reach(frame: &mut Frame, leg: &Leg, goal: Vec3, rotation: Quat) {
    let [hip, knee, ankle] = joints(frame, leg);
    let (thigh, shin) = ((knee - hip).norm(), (ankle - knee).norm());
    let (Some(before), Some(along)) = (math::direction(ankle - hip), math::direction(goal - hip))
    else {
        return;
    };
    let span = (goal - hip)
        .norm()
        .min(longest([hip, knee, ankle]))
        .max((thigh - shin).abs() + 1e-3 * thigh);

    // A straight leg does not say where its knee points.
    let ahead = frame
        .matrix(leg.thigh)
        .transform_vector(&leg.ahead)
        .normalize();
    let out = math::arc(before, along) * (knee - hip + ahead * 0.03 * thigh);
    let Some(out) = math::direction(out - along * out.dot(&along)) else {
        return;
    };
    let (forward, sideways) = math::two_bone_bend(thigh, shin, span);
    let bent = hip + along * forward + out * sideways;

    frame.turn(leg.thigh, math::arc(knee - hip, bent - hip));
    if !frame.rig.is_under(leg.shin, leg.thigh) {
        frame.move_to(leg.shin, bent);
    }
    let [_, knee, ankle] = joints(frame, leg);
    frame.turn(leg.shin, math::arc(ankle - knee, hip + along * span - knee));
    if !frame.rig.is_under(leg.foot, leg.shin) {
        frame.move_to(leg.foot, hip + along * span);
    }
    frame.turn_to(leg.foot, rotation);
}
