//! Looks at a point with the eyes, the head and the spine.
//!
//! All of it is in upright space: the model's units, with the floor at 0, Y up, Z ahead and X to the left.
//! Angles are a yaw to the left and a pitch upward, in radians.

use super::{metrics::HumanoidMetrics, pose::Pose};
use crate::{
    math::{self, Quat, Vec3},
    rig::{FaceRig, Role},
};
use nalgebra::Vector2;
use std::sync::Arc;

/// The time in which a character turns to a point, or back to its clips.
const FADE_SECONDS: f32 = 0.35;
/// How quickly it follows a point that moves, per second.
const FOLLOW_RATE: f32 = 10.0;
/// A point that is further round counts as being at this yaw. So a point that passes behind the
/// character takes its head round by the front.
const MAX_POINT_YAW: f32 = 2.1;
/// A nearer point counts as being this far from the head's joint, as a fraction of the body's height.
const MIN_DISTANCE: f32 = 0.25;
/// How far the spine, the neck and the head together turn from where the clips have the face.
const MAX_HEAD_TURN: Vector2<f32> = Vector2::new(1.65, 1.0);
/// The gaze lets go of a face that a clip turns further from ahead than this cosine, as in a spin. The short
/// way to the point would change sides as the face goes by the back.
const MIN_FACING_AHEAD: f32 = 0.4;
/// The part of a turn that is left to the eyes, as far as their range allows.
const EYE_SHARE: f32 = 0.25;
/// The part of the head's turn that the spine makes.
const SPINE_SHARE: f32 = 0.25;
/// The part of what is then left that the neck makes.
const NECK_SHARE: f32 = 0.4;

/// What one character's gaze keeps from tick to tick.
#[derive(Default)]
pub struct GazeState {
    weight: f32,
    /// The eased angles of the point, from the head's joint in the bind pose.
    angles: Vector2<f32>,
    /// One over its eased distance from there. A jump to a far point then eases as one to a near point does.
    nearness: f32,
}

/// Where a character looks in one tick.
#[derive(Clone)]
pub struct Gaze {
    point: Vec3,
    /// How far it has turned from its clips to the point, from 0 to 1.
    pub weight: f32,
    /// The part of the turn that the eyes make.
    eye_angles: Vector2<f32>,
    face: Arc<FaceRig>,
}

impl GazeState {
    /// Whether the head has gone back to its clips.
    pub fn is_idle(&self) -> bool {
        self.weight == 0.0
    }

    /// Turns toward a point, or with `None` back to the clips.
    pub fn advance(
        &mut self,
        metrics: &HumanoidMetrics,
        face: &Arc<FaceRig>,
        point: Option<Vec3>,
        dt: f32,
    ) -> Option<Gaze> {
        /// A point further than this many body heights looks no different, and its square could overflow.
        const MAX_DISTANCE: f32 = 1e4;

        let head = math::position(&metrics.upright_bind_transform(metrics.head));
        if let Some(point) = point {
            let mut angles = math::yaw_and_pitch(point - head);
            angles.x = angles.x.clamp(-MAX_POINT_YAW, MAX_POINT_YAW);
            let heights_away =
                ((point - head).norm() / metrics.height).clamp(MIN_DISTANCE, MAX_DISTANCE);
            let step = if self.is_idle() {
                1.0
            } else {
                math::ease(FOLLOW_RATE, dt)
            };
            self.angles += (angles - self.angles) * step;
            self.nearness += (heights_away.recip() - self.nearness) * step;
        }
        self.weight = math::fade(self.weight, point.is_some(), dt, FADE_SECONDS);

        let eye_range = face.eye_range;
        (!self.is_idle()).then(|| Gaze {
            point: head
                + math::from_yaw_and_pitch(self.angles) * Vec3::z() * metrics.height
                    / self.nearness,
            weight: math::smoothstep(self.weight),
            eye_angles: (self.angles * EYE_SHARE).map(|angle| angle.clamp(-eye_range, eye_range)),
            face: face.clone(),
        })
    }
}

impl Gaze {
    /// How far eyes that have no bones turn left and up, as fractions of their range from -1 to 1.
    pub fn eye_shape_weights(&self) -> Vector2<f32> {
        if self.face.eyes.is_empty() && self.face.eye_range > 0.0 {
            self.eye_angles * self.weight / self.face.eye_range
        } else {
            Vector2::zeros()
        }
    }

    /// Turns the bones. `spine_weight` is 0 while something else needs the spine, such as an aim.
    pub(super) fn apply(&self, metrics: &HumanoidMetrics, pose: &mut Pose, spine_weight: f32) {
        let facing = |pose: &Pose, bone| metrics.turn_from_bind(pose, bone) * Vec3::z();
        let clip_facing = facing(pose, metrics.head);
        let weight =
            self.weight * math::smoothstep((clip_facing.z / MIN_FACING_AHEAD).clamp(0.0, 1.0));
        let start = math::yaw_and_pitch(clip_facing);
        let wanted =
            math::yaw_and_pitch(self.point - pose.position(metrics.head)) - self.eye_angles;
        let turn = (wanted - start).sup(&-MAX_HEAD_TURN).inf(&MAX_HEAD_TURN);
        let goal = math::from_yaw_and_pitch(start + turn * weight);

        // Each bone makes its share of what is left, and the head makes all of it.
        let humanoid = &metrics.rig.humanoid;
        let share_of_each = SPINE_SHARE * spine_weight / humanoid.spine().len() as f32;
        // A 3ds Max Biped has its thighs under its spine, and they must stay where they are.
        let has_legs = |bone: usize| metrics.rig.is_under(metrics.legs[0].thigh, bone);
        let spine = humanoid.spine().iter().filter(|&&bone| !has_legs(bone));
        let neck = humanoid.bone(Role::Neck).map(|neck| (neck, NECK_SHARE));
        for (bone, share) in (spine.map(|&bone| (bone, share_of_each)))
            .chain(neck)
            .chain([(metrics.head, 1.0)])
        {
            let present = math::from_yaw_and_pitch(math::yaw_and_pitch(facing(pose, metrics.head)));
            pose.turn(
                bone,
                Quat::new((goal * present.inverse()).scaled_axis() * share),
            );
        }

        let ahead = facing(pose, metrics.head);
        for &eye in &self.face.eyes {
            let turn = math::arc(ahead, self.point - pose.position(eye)).scaled_axis();
            let direction = Quat::new(turn.cap_magnitude(self.face.eye_range)) * ahead;
            pose.turn(
                eye,
                Quat::new(math::arc(facing(pose, eye), direction).scaled_axis() * weight),
            );
        }
    }
}
