//! The points of a foot that matter when it is planted.

use super::metrics::{HumanoidMetrics, Markers};
use crate::{
    math::{self, Mat4, Vec3},
    rig::Role,
};

// These are fractions of the leg's length.
/// Where a foot with no toe bone has its ball, ahead of the ankle.
const BALL_AHEAD: f32 = 0.15;
/// How far a typical ankle is over its sole.
pub(super) const ANKLE_HEIGHT: f32 = 0.11;
/// An ankle is at most this far over its sole.
const MAX_ANKLE_HEIGHT: f32 = 0.35;

/// The points about which a planted foot may turn: its ankle, its heel and its ball.
pub(super) type FootPivots = [Vec3; 3];

/// One foot of one rig.
pub(super) struct FootShape {
    bone: usize,
    /// In the space of `bone`.
    pivots: FootPivots,
    /// The outermost skin, all round, since a kneeling body rests on the top of its toes. `None` for
    /// a foot with no skin.
    skin: Option<Markers>,
}

impl FootShape {
    /// Measures the left foot and the right.
    pub fn of_both(metrics: &HumanoidMetrics) -> [Self; 2] {
        let vertices = metrics.rig.bind_vertices();
        [0, 1].map(|side| Self::new(metrics, side, &vertices))
    }

    /// `vertices` has the strongest bone and the bind position of each of the body's.
    fn new(metrics: &HumanoidMetrics, side: usize, vertices: &[(usize, Vec3)]) -> Self {
        let rig = &metrics.rig;
        let bone = metrics.legs[side].foot;
        let is_in_foot: Vec<bool> = (0..rig.bones.len())
            .map(|other| other == bone || rig.is_under(other, bone))
            .collect();
        let skin: Vec<(usize, Vec3)> = vertices
            .iter()
            .filter(|&&(other, _)| is_in_foot[other])
            .map(|&(other, position)| (other, math::point(&metrics.model_to_upright, position)))
            .collect();

        let foot_to_upright = metrics.upright_bind_transform(bone);
        let ankle = math::position(&foot_to_upright);
        let [.., toes] = Role::LEGS[side];
        let ball = match rig.humanoid.bone(toes) {
            Some(toes) => math::position(&metrics.upright_bind_transform(toes)),
            None => ankle + Vec3::z() * BALL_AHEAD * metrics.leg_length,
        };
        let sole_y = match skin.iter().map(|(_, position)| position.y).reduce(f32::min) {
            Some(lowest) => lowest,
            None => sole_height_with_no_skin(metrics, ankle, ball),
        };

        let on_sole = |joint: Vec3| Vec3::new(joint.x, sole_y, joint.z);
        Self {
            bone,
            pivots: [ankle, on_sole(ankle), on_sole(ball)]
                .map(|pivot| math::point(&math::inverse(&foot_to_upright), pivot)),
            skin: (!skin.is_empty()).then(|| outermost_of_each_bone(metrics, skin)),
        }
    }

    /// Where its pivots are, given the transform of each bone.
    pub fn pivots(&self, bones: &[Mat4]) -> FootPivots {
        self.pivots
            .map(|pivot| math::point(&bones[self.bone], pivot))
    }

    /// The height of its lowest point, given the transform of each bone to a space with Y up.
    pub fn lowest_height(&self, bones: &[Mat4]) -> f32 {
        let lower = |lowest: f32, point: Vec3| lowest.min(point.y);
        match &self.skin {
            Some(skin) => skin.positions_on(bones).fold(f32::MAX, lower),
            None => self.pivots(bones).into_iter().fold(f32::MAX, lower),
        }
    }
}

/// The height of a sole that has no skin to show it. It is that of the model's origin if the rig
/// stands on that, and is otherwise guessed from its joints.
fn sole_height_with_no_skin(metrics: &HumanoidMetrics, ankle: Vec3, ball: Vec3) -> f32 {
    let origin_y = math::position(&metrics.model_to_upright).y;
    if (0.0..MAX_ANKLE_HEIGHT * metrics.leg_length).contains(&(ankle.y - origin_y)) {
        origin_y
    } else {
        ball.y.min(ankle.y - ANKLE_HEIGHT * metrics.leg_length)
    }
}

/// Marks the vertices of each bone that reach furthest toward the faces, edges and corners of a cube.
fn outermost_of_each_bone(metrics: &HumanoidMetrics, mut skin: Vec<(usize, Vec3)>) -> Markers {
    let steps = [-1.0, 0.0, 1.0];
    let mut directions = Vec::new();
    for x in steps {
        for y in steps {
            directions.extend(steps.map(|z| Vec3::new(x, y, z)));
        }
    }

    directions.retain(|&direction| direction != Vec3::zeros());

    skin.sort_by_key(|&(bone, _)| bone);
    skin.chunk_by(|(a, _), (b, _)| a == b)
        .map(|of_one_bone| Markers::outermost(metrics, of_one_bone, &directions))
        .fold(Markers::default(), Markers::joined)
}
