//! Fits a few boxes to a loose thing, so that it lies as its shape would.

use crate::math::{self, Quat, Vec3};
use fyrox::{core::algebra::Matrix3, scene::rigidbody::RigidBody};

const SLICES: usize = 3;
/// In metres. A thinner box would sink through the floor.
const LEAST_HALF: f32 = 0.008;

pub(crate) struct Block {
    pub centre: Vec3,
    pub turn: Quat,
    pub half: Vec3,
}

/// Slices along the thing's length. A flat one has a single box.
pub(crate) fn fit_boxes(triangles: &[[Vec3; 3]], is_flat: bool) -> Vec<Block> {
    let points = || triangles.iter().flatten().copied();
    let size = |turn: &Quat| {
        let (least, most) = math::bounds(points().map(|point| turn.inverse() * point));
        (least, most - least)
    };
    let mean = points().sum::<Vec3>() / (3 * triangles.len()).max(1) as f32;
    let spread: Matrix3<f32> = points()
        .map(|point| (point - mean) * (point - mean).transpose())
        .sum();
    let axes = spread
        .try_symmetric_eigen(1e-6, 64)
        .map_or_else(Matrix3::identity, |own| own.eigenvectors);
    let tilted = math::frame(axes.column(1).into(), axes.column(2).into());
    let is_tighter =
        !is_flat && size(&tilted).1.product() < 0.8 * size(&Quat::identity()).1.product();
    let turn = if is_tighter { tilted } else { Quat::identity() };

    let ((start, size), count) = (size(&turn), if is_flat { 1 } else { SLICES });
    let axis = size.imax();
    let block = |slice: usize| {
        let [from, to] =
            [slice, slice + 1].map(|end| start[axis] + size[axis] * end as f32 / count as f32);
        let edges = triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges = edges.map(|edge| edge.map(|end| turn.inverse() * end));
        let inside =
            edges.filter(|[a, b]| a[axis].max(b[axis]) >= from && a[axis].min(b[axis]) <= to);
        let cut = |a: Vec3, b: Vec3| match a[axis].clamp(from, to) - a[axis] {
            0.0 => a,
            beyond => a.lerp(&b, beyond / (b[axis] - a[axis])),
        };
        let (least, most) = math::bounds(inside.flat_map(|[a, b]| [cut(a, b), cut(b, a)]));
        let half = ((most - least) / 2.0).map(|half| half.max(LEAST_HALF));
        (least <= most).then(|| Block {
            centre: turn * (least + most) / 2.0,
            turn,
            half,
        })
    };
    (0..count).filter_map(block).collect()
}

/// Tips over a thin thing that has come to rest on an edge. Its boxes can stand there, but the thing itself could not.
pub(crate) struct Tipper {
    /// In the space of the body: the way in which the thing is thinnest.
    thin: Vec3,
    /// The height from which it tips, in metres.
    height: f32,
    pushes_left: u32,
    was_slow: bool,
}

impl Tipper {
    /// `None` for a thing that has no thin side. `turn` is from the space of the boxes to that of the body.
    pub fn new(blocks: &[Block], turn: Quat) -> Option<Self> {
        let axes = blocks.first()?.turn;
        let corners = blocks
            .iter()
            .flat_map(|own| [-own.half, own.half].map(|half| axes.inverse() * own.centre + half));
        let (least, most) = math::bounds(corners);
        let size = most - least;
        let middle = size.sum() - size.min() - size.max();
        let thin = turn * axes * Vec3::ith(size.imin(), 1.0);
        (size.min() < 0.6 * middle).then_some(Self {
            thin,
            height: middle,
            pushes_left: 3,
            was_slow: false,
        })
    }

    /// Call it on every tick, until it returns false.
    pub fn watch(&mut self, body: &mut RigidBody) -> bool {
        let is_slow = body.lin_vel().norm() < 0.02 && body.ang_vel().norm() < 0.1;
        if !std::mem::replace(&mut self.was_slow, is_slow) || !is_slow {
            return true;
        }
        let thin = math::rotation(&body.global_transform()) * self.thin;
        if thin.y.abs() > 0.5 {
            return false;
        }
        // Each push goes the other way, in case a wall is on one side.
        let way = thin * (-1.0f32).powi(self.pushes_left as i32);
        let spin = (25.0 / self.height).sqrt();
        body.set_ang_vel(Vec3::y().cross(&way) * spin);
        body.set_lin_vel(way * spin * self.height / 2.0);
        self.pushes_left -= 1;
        self.pushes_left > 0
    }
}
