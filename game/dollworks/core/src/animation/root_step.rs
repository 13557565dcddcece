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
        let mut offset = self.shift.translation.vector;
        let mut turn = self.shift.rotation;
        let mut correction = Vec3::zeros();
        if let Some(warp) = &self.warp {
            let target = math::point(&math::inverse(upright_to_world), warp.world_target);
            let to_target = math::perpendicular_part(target, Vec3::y());
            let steering = warp.steering(to_target, dt);
            offset = steering * offset;
            turn = steering * turn;
            // The miss is spread over the rest of the way, so the character stands when the clip does.
            correction = (to_target - steering * warp.travel_left) * warp.progress;
        }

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
