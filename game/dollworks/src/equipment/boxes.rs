//! Gives a dropped item its collision shape: a few boxes fitted to its triangles, so that it lies
//! as its mesh would. Also tips over a thin item whose boxes have come to rest on an edge.

use crate::math::{self, Quat, Vec3};
use fyrox::{core::algebra::Matrix3, scene::rigidbody::RigidBody};

/// The number of slices that an item is cut into along its length. Each gets one box.
const SLICE_COUNT: usize = 3;

/// The smallest half extent of a box, in metres. A thinner box would sink through the floor.
const MIN_HALF_EXTENT: f32 = 0.008;

/// An item's principal axes replace its model's axes only if they shrink the volume of its bounding
/// box below this fraction. Most items are modelled along their axes already.
const MAX_TILTED_VOLUME_FRACTION: f32 = 0.8;

/// A box with any rotation, in the space of the item's triangles.
pub(crate) struct OrientedBox {
    /// The position of its middle.
    pub centre: Vec3,
    /// The rotation from the box's axes to the item's.
    pub rotation: Quat,
    /// Half of its size along each of its axes, in metres.
    pub half_extents: Vec3,
}

/// Cuts an item into equal slices along its longest axis, and bounds each slice with a box. All the
/// boxes have the same rotation. A garment that lies flat gets a single, axis-aligned box.
pub(crate) fn fit_boxes(triangles: &[[Vec3; 3]], is_flat: bool) -> Vec<OrientedBox> {
    let rotation = if is_flat {
        Quat::identity()
    } else {
        tightest_rotation(triangles)
    };
    let slice_count = if is_flat { 1 } else { SLICE_COUNT };

    let (min, max) = bounds_along(triangles, rotation);
    let size = max - min;
    let axis = size.imax();
    let slice_start = |slice: usize| min[axis] + size[axis] * slice as f32 / slice_count as f32;

    (0..slice_count)
        .map(|slice| Slab {
            axis,
            start: slice_start(slice),
            end: slice_start(slice + 1),
        })
        .filter_map(|slab| fit_slice(triangles, rotation, &slab))
        .collect()
}

/// The rotation of the item's principal axes if they bound it much more tightly than its model's
/// axes do, or else the identity.
fn tightest_rotation(triangles: &[[Vec3; 3]]) -> Quat {
    let volume = |rotation: Quat| {
        let (min, max) = bounds_along(triangles, rotation);
        (max - min).product()
    };

    let tilted = principal_axes(triangles);
    if volume(tilted) < MAX_TILTED_VOLUME_FRACTION * volume(Quat::identity()) {
        tilted
    } else {
        Quat::identity()
    }
}

/// Principal component analysis: the rotation whose axes are the eigenvectors of the vertices'
/// covariance. It is the identity if the solver does not converge.
fn principal_axes(triangles: &[[Vec3; 3]]) -> Quat {
    const TOLERANCE: f32 = 1e-6;
    const MAX_ITERATIONS: usize = 64;

    let points = || triangles.iter().flatten().copied();
    let mean = points().sum::<Vec3>() / (3 * triangles.len()).max(1) as f32;
    // It is not divided by the number of points, which would not change its eigenvectors.
    let covariance: Matrix3<f32> = points()
        .map(|point| (point - mean) * (point - mean).transpose())
        .sum();
    let axes = covariance
        .try_symmetric_eigen(TOLERANCE, MAX_ITERATIONS)
        .map_or_else(Matrix3::identity, |eigen| eigen.eigenvectors);
    // `frame` builds a rotation from a Y and a Z axis. The eigenvectors alone may be a reflection.
    math::frame(axes.column(1).into(), axes.column(2).into())
}

/// The minimum and maximum corners of the triangles, measured along the axes of `rotation`.
fn bounds_along(triangles: &[[Vec3; 3]], rotation: Quat) -> (Vec3, Vec3) {
    let points = triangles.iter().flatten().copied();
    math::bounds(points.map(|point| rotation.inverse() * point))
}

/// The space between two planes that are perpendicular to one axis.
struct Slab {
    axis: usize,
    start: f32,
    end: f32,
}

impl Slab {
    /// Whether any part of the edge from `a` to `b` is in the slab.
    fn overlaps(&self, a: Vec3, b: Vec3) -> bool {
        let axis = self.axis;
        a[axis].max(b[axis]) >= self.start && a[axis].min(b[axis]) <= self.end
    }

    /// Moves one end of an overlapping edge along that edge, until it is in the slab.
    fn clip(&self, point: Vec3, other_end: Vec3) -> Vec3 {
        let axis = self.axis;
        let to_slab = point[axis].clamp(self.start, self.end) - point[axis];
        if to_slab == 0.0 {
            point
        } else {
            point.lerp(&other_end, to_slab / (other_end[axis] - point[axis]))
        }
    }
}

/// The box round the parts of the triangles' edges that are in a slab, or `None` if there are none.
/// The slab is measured along the axes of `rotation`.
fn fit_slice(triangles: &[[Vec3; 3]], rotation: Quat, slab: &Slab) -> Option<OrientedBox> {
    let clipped_ends = triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
        .map(|edge| edge.map(|end| rotation.inverse() * end))
        .filter(|&[a, b]| slab.overlaps(a, b))
        .flat_map(|[a, b]| [slab.clip(a, b), slab.clip(b, a)]);
    let (min, max) = math::bounds(clipped_ends);

    let has_points = min <= max;
    has_points.then(|| OrientedBox {
        centre: rotation * (min + max) / 2.0,
        rotation,
        half_extents: ((max - min) / 2.0).map(|half| half.max(MIN_HALF_EXTENT)),
    })
}

/// Tips over a thin item that has come to rest on an edge. Its boxes have flat sides and can stand
/// there, but the item that they stand for could not.
pub(crate) struct EdgeTipper {
    /// The direction in which the item is thinnest, in the space of its rigid body.
    local_thin_axis: Vec3,
    /// The item's height when it stands on its long edge, in metres.
    height: f32,
    pushes_left: u32,
    /// Whether the body was nearly at rest on the previous tick.
    was_slow: bool,
}

impl EdgeTipper {
    /// An item is thin if its shortest side is under this fraction of its second shortest.
    const MAX_THIN_RATIO: f32 = 0.6;
    /// The pushes after which an item that still stands is left alone.
    const MAX_PUSHES: u32 = 3;
    /// The speed below which a body counts as at rest, in metres a second.
    const REST_SPEED: f32 = 0.02;
    /// The angular speed below which a body counts as at rest, in radians a second.
    const REST_ANGULAR_SPEED: f32 = 0.1;
    /// An item lies on its face if the vertical part of its thin axis is above this cosine, which
    /// is that of 60 degrees.
    const MIN_LYING_COSINE: f32 = 0.5;
    /// The square of a push's angular speed, times the item's height, in metres a second squared.
    /// The spin that topples a box falls with the square root of its height.
    const PUSH_STRENGTH: f32 = 25.0;

    /// Makes a tipper for an item with these boxes, or `None` if the item is not thin.
    pub fn new(boxes: &[OrientedBox], item_to_body: Quat) -> Option<Self> {
        let box_to_item = boxes.first()?.rotation;
        let corners = boxes.iter().flat_map(|fitted| {
            let centre = box_to_item.inverse() * fitted.centre;
            [-fitted.half_extents, fitted.half_extents].map(|offset| centre + offset)
        });
        let (min, max) = math::bounds(corners);
        let size = max - min;

        let median_side = size.sum() - size.min() - size.max();
        let local_thin_axis = item_to_body * box_to_item * Vec3::ith(size.imin(), 1.0);
        let is_thin = size.min() < Self::MAX_THIN_RATIO * median_side;
        is_thin.then_some(Self {
            local_thin_axis,
            height: median_side,
            pushes_left: Self::MAX_PUSHES,
            was_slow: false,
        })
    }

    /// Pushes the body if it has rested on an edge for two ticks. Call it on every tick until it
    /// returns false, which means that the item lies on its face or the pushes are used up.
    /// `up` is the unit direction against gravity.
    pub fn update(&mut self, body: &mut RigidBody, up: Vec3) -> bool {
        let is_slow = body.lin_vel().norm() < Self::REST_SPEED
            && body.ang_vel().norm() < Self::REST_ANGULAR_SPEED;
        let is_at_rest = self.was_slow && is_slow;
        self.was_slow = is_slow;
        if !is_at_rest {
            return true;
        }

        let world_thin_axis = math::rotation(&body.global_transform()) * self.local_thin_axis;
        if world_thin_axis.dot(&up).abs() > Self::MIN_LYING_COSINE {
            return false;
        }

        // The pushes alternate in direction, in case a wall is on one side.
        let direction = world_thin_axis * (-1.0f32).powi(self.pushes_left as i32);
        let angular_speed = (Self::PUSH_STRENGTH / self.height).sqrt();
        body.set_ang_vel(up.cross(&direction) * angular_speed);
        // The centre moves too, so that the item pivots on its bottom edge.
        body.set_lin_vel(direction * angular_speed * self.height / 2.0);

        self.pushes_left -= 1;
        self.pushes_left > 0
    }
}
