//! Lays a body down in one piece, with no physics, when the budget has no room for its fall.

use super::ground;
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::first_solid,
};
use dollworks_core::ragdoll::Limbs;
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};

/// In seconds. A drop from a height takes as long as gravity needs.
const TIME: f32 = 0.4;
/// How far down the ground is looked for, in metres.
const DEPTH: f32 = 100.0;
/// The upward part of a body's thinnest axis, past which it is nearly lying already.
const LYING: f32 = 0.5;

pub(crate) struct KinematicCollapse {
    start: Vec<Option<Mat4>>,
    /// It goes along with this body of the level, which was at `ground_place` at the start.
    ground: Handle<Node>,
    ground_place: Isometry3<f32>,
    pivot: Vec3,
    /// The axis, times the angle.
    turn: Vec3,
    drop: f32,
    time: f32,
    elapsed: f32,
}

impl KinematicCollapse {
    /// `None` in a scene with no gravity.
    pub(super) fn new(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Self> {
        let gravity = Some(-graph.physics.gravity.y).filter(|&gravity| gravity > 0.0)?;
        let ends = limbs
            .states
            .iter()
            .flat_map(|limb| limb.capsule.ends.map(|end| (end, limb.capsule.radius)));
        let top = |along: Vec3| {
            ends.clone()
                .map(|(end, radius)| end.dot(&along) + radius)
                .fold(f32::MIN, f32::max)
        };
        let width = |along: Vec3| top(along) + top(-along);

        let (first, hips) = (&limbs.plan.limbs[0], limbs.states[0]);
        let (frame, centre) = (
            hips.turn * first.in_world(&limbs.start_pose, first.frame),
            hips.capsule.centre(),
        );
        let [side, front] = [Vec3::x(), Vec3::z()].map(|axis| frame * axis);
        let thin = if width(side) < width(front) {
            side
        } else {
            front
        };
        let height = width(Vec3::y());
        let room = |way: Vec3| {
            first_solid(graph, centre, way, height, level).map_or(height, |hit| hit.toi)
        };
        // The side that ends on top is the one that it falls away from.
        let upper = if thin.y.abs() > LYING {
            thin.y
        } else {
            [room(-thin) - room(thin), -thin.dot(&hips.velocity)]
                .into_iter()
                .find(|&lead| lead != 0.0)
                .unwrap_or(1.0)
        };
        let turn = math::arc(thin * upper.signum(), Vec3::y());

        let pivot = Vec3::new(centre.x, -top(-Vec3::y()), centre.z);
        let down = turn.inverse() * -Vec3::y();
        let lowest = pivot.y - (top(down) - pivot.dot(&down));
        let above = pivot + turn * (centre - pivot);
        let floor = first_solid(
            graph,
            Vec3::new(above.x, centre.y, above.z),
            -Vec3::y(),
            DEPTH,
            level,
        );
        let drop = lowest - floor.map_or(pivot.y, |hit| hit.position.y);
        let time = TIME.max((2.0 * drop.max(0.0) / gravity).sqrt());
        let ground = ground::under(graph, limbs, level);
        Some(Self {
            start: limbs.bone_targets(),
            ground,
            ground_place: ground::place(graph, ground),
            pivot,
            turn: turn.scaled_axis(),
            drop,
            time,
            elapsed: 0.0,
        })
    }

    /// A target in the world for each bone that a limb drives, after `dt` more seconds.
    pub fn advance(&mut self, graph: &Graph, dt: f32) -> Vec<Option<Mat4>> {
        self.elapsed += dt;
        let share = (self.elapsed / self.time).min(1.0).powi(2);
        let turn = Quat::new(self.turn * share);
        let shift = turn
            .to_homogeneous()
            .append_translation(&(self.pivot - turn * self.pivot - Vec3::y() * self.drop * share));
        let carried = graph
            .is_valid_handle(self.ground)
            .then(|| ground::place(graph, self.ground) * self.ground_place.inverse());
        let shift = carried.unwrap_or_default().to_homogeneous() * shift;
        self.start
            .iter()
            .map(|start| start.map(|start| shift * start))
            .collect()
    }

    pub fn is_over(&self) -> bool {
        self.elapsed >= self.time
    }
}
