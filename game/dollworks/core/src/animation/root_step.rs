//! One tick of a clip's root motion, and how it is warped to end at a target.
//!
//! Upright space is the character's own: the model's units, with the floor at 0, Y up and Z ahead.

use crate::math::{self, Mat4, Quat, Vec3};
use nalgebra::Isometry3;

/// How quickly a warped clip turns its way toward the target, per second.
const WARP_TURN_RATE: f32 = 15.0;
/// A warp adds at most this speed, in metres per second. A character that a wall has held up would
/// otherwise shoot through it in the clip's last tick.
const MAX_WARP_SPEED: f32 = 20.0;

/// How far a clip has taken its character in one tick, in upright space as it was before that.
pub struct RootStep {
    /// The move and the turn.
    pub shift: Isometry3<f32>,
    /// Whether the character is to be moved. If not, the step is only for the game to read.
    pub moves_character: bool,
    pub(super) warp: Option<Warp>,
    pub(super) facing: Option<Facing>,
}

/// What a [`RootStep`] needs in order to turn the character toward a point.
pub(super) struct Facing {
    pub world_point: Vec3,
    /// The fraction of what is left of the turn that this tick covers.
    pub progress: f32,
}

/// What a [`RootStep`] needs in order to end at a target.
pub(super) struct Warp {
    /// Where the character's feet are to be at the end, in the world.
    pub world_target: Vec3,
    /// The clip's whole travel, which is zero for one that only turns.
    pub travel: Vec3,
    /// What was left of that before this tick.
    pub travel_left: Vec3,
    /// The fraction of what was left of the way that this tick covers.
    pub progress: f32,
}

/// How far a clip has taken its character in one tick, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipMove {
    /// The move over the floor, in metres.
    pub offset: Vec3,
    /// The turn about the character's up axis.
    pub turn: Quat,
}

impl RootStep {
    /// The step of a character that stands at `upright_to_world`, in a tick of `dt` seconds.
    pub fn in_world(&self, upright_to_world: &Mat4, dt: f32) -> ClipMove {
        let over_floor = |world_point: Vec3| {
            math::perpendicular_part(
                math::point(&math::inverse(upright_to_world), world_point),
                Vec3::y(),
            )
        };
        let steering = match (&self.facing, &self.warp) {
            (Some(facing), warp) => {
                // It is to face the point from where the warp ends, however its hips sway on the way.
                let end = warp
                    .as_ref()
                    .filter(|warp| warp.world_target != facing.world_point);
                let from = end.map_or(Vec3::zeros(), |warp| over_floor(warp.world_target));
                let to_point = over_floor(facing.world_point) - from;
                Quat::new(Vec3::y() * to_point.x.atan2(to_point.z) * facing.progress)
            }
            (None, Some(warp)) => warp.steering(over_floor(warp.world_target), dt),
            (None, None) => Quat::identity(),
        };
        let offset = steering * self.shift.translation.vector;
        let turn = steering * self.shift.rotation;
        // The miss is spread over the rest of the way, so the character stands when the clip does.
        let correction = self.warp.as_ref().map_or(Vec3::zeros(), |warp| {
            (over_floor(warp.world_target) - steering * warp.travel_left) * warp.progress
        });

        let to_world = |vector: Vec3| upright_to_world.transform_vector(&vector);
        let up = math::direction(to_world(Vec3::y())).unwrap_or(Vec3::y());
        // In a mirrored space, a turn goes the other way.
        let handedness = math::linear(upright_to_world).determinant().signum();
        ClipMove {
            offset: to_world(offset) + to_world(correction).cap_magnitude(MAX_WARP_SPEED * dt),
            turn: Quat::new(up * turn.scaled_axis().y * handedness),
        }
    }
}

impl Warp {
    /// This tick's part of the turn that points the way at the target. There is none near the end of the
    /// way or near the target, where a small miss is a large angle.
    fn steering(&self, to_target: Vec3, dt: f32) -> Quat {
        let travel = self.travel.norm();
        if travel == 0.0
            || self.travel_left.norm() <= travel / 2.0
            || to_target.norm() <= travel / 4.0
        {
            return Quat::identity();
        }
        let way = self.travel_left;
        let angle = way.cross(&to_target).y.atan2(way.dot(&to_target));
        Quat::new(Vec3::y() * angle * math::ease(WARP_TURN_RATE, dt))
    }
}
