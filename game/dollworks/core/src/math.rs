//! Short names for the engine's vector types, and small helpers for transforms.

use nalgebra::{
    Isometry3, Matrix3, Matrix4, Point3, Rotation3, Unit, UnitQuaternion, Vector2, Vector3,
};

/// A point or a vector in 3D.
pub type Vec3 = Vector3<f32>;
/// A 4×4 transform that acts on column vectors.
pub type Mat4 = Matrix4<f32>;
/// A rotation, as a unit quaternion.
pub type Quat = UnitQuaternion<f32>;

/// The translation of a transform.
pub fn position(transform: &Mat4) -> Vec3 {
    transform.column(3).xyz()
}

/// Applies an affine transform to a point.
pub fn point(transform: &Mat4, point: Vec3) -> Vec3 {
    (transform * point.push(1.0)).xyz()
}

/// The rotation, scale and shear of a transform, without its translation.
pub fn linear(transform: &Mat4) -> Matrix3<f32> {
    transform.fixed_view::<3, 3>(0, 0).into()
}

/// The normal matrix of `linear`: it keeps normals at right angles to a surface that `linear`
/// transforms, but does not keep their length.
///
/// It is the cofactor matrix, which exists even where the inverse does not, scaled to a norm of 1.
/// Its sign is such that the normals of a mirrored surface still point outwards.
pub fn cofactors(linear: &Matrix3<f32>) -> Matrix3<f32> {
    let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(linear.column(axis)));
    let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
    cofactors * linear.determinant().signum() / cofactors.norm().max(f32::MIN_POSITIVE)
}

/// The scale of a transform as one number: the mean length of its three axes.
pub fn scale(transform: &Mat4) -> f32 {
    (0..3)
        .map(|axis| transform.column(axis).xyz().norm())
        .sum::<f32>()
        / 3.0
}

/// The rotation of a transform, whatever its scale. Unlike the engine's extraction, it is right for
/// every rotation.
pub fn rotation(transform: &Mat4) -> Quat {
    frame(transform.column(1).xyz(), transform.column(2).xyz())
}

/// The rotation whose Y axis is `y`, and whose Z axis is as near to `z` as that allows.
pub fn frame(y: Vec3, z: Vec3) -> Quat {
    let y = direction(y).unwrap_or(Vec3::y());
    let x = direction(y.cross(&z)).unwrap_or_else(|| perpendicular(y));
    let axes = Matrix3::from_columns(&[x, y, x.cross(&y)]);
    let rotation = Quat::from_rotation_matrix(&Rotation3::from_matrix_unchecked(axes));
    Quat::new_normalize(*rotation)
}

/// The inverse of a transform. It is the identity for one that has none, such as that of a node
/// scaled to nothing.
pub fn inverse(transform: &Mat4) -> Mat4 {
    transform.try_inverse().unwrap_or_else(Mat4::identity)
}

/// The unit vector along `vector`. `None` if that is too short to have a direction, or not finite.
pub fn direction(vector: Vec3) -> Option<Vec3> {
    const MIN_LENGTH: f32 = 1e-9;

    vector.try_normalize(MIN_LENGTH).filter(is_finite)
}

/// Some unit vector at right angles to the unit vector `unit`.
pub fn perpendicular(unit: Vec3) -> Vec3 {
    /// Above this cosine, an axis is too nearly parallel to `unit` for a good cross product.
    const MAX_COSINE: f32 = 0.9;

    let axis = if unit.x.abs() < MAX_COSINE {
        Vec3::x()
    } else {
        Vec3::y()
    };
    unit.cross(&axis).normalize()
}

/// The shortest rotation that points `from` along `to`. It is the identity if either has no
/// direction.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    /// Below this sine the two are parallel or opposite, and any perpendicular axis will do.
    const MIN_SINE: f32 = 1e-6;

    let (Some(from), Some(to)) = (direction(from), direction(to)) else {
        return Quat::identity();
    };
    let normal = from.cross(&to);
    let axis = normal
        .try_normalize(MIN_SINE)
        .unwrap_or_else(|| perpendicular(from));
    let angle = normal.norm().atan2(from.dot(&to));
    Quat::from_axis_angle(&Unit::new_unchecked(axis), angle)
}

/// The part of `vector` that is at right angles to the unit vector `axis`.
pub fn perpendicular_part(vector: Vec3, axis: Vec3) -> Vec3 {
    vector - axis * vector.dot(&axis)
}

/// The transform that scales by `factor` about the point `pivot`.
pub fn scaling_about(pivot: Vec3, factor: f32) -> Mat4 {
    Mat4::new_scaling(factor).append_translation(&(pivot * (1.0 - factor)))
}

/// Whether no coordinate is infinite or NaN.
pub fn is_finite(vector: &Vec3) -> bool {
    vector.iter().all(|coordinate| coordinate.is_finite())
}

/// The value that `fraction` (0 to 1) of the values lie below, or `None` if there are none. It
/// reorders `values`.
pub fn percentile(values: &mut [f32], fraction: f32) -> Option<f32> {
    let last_index = values.len().checked_sub(1)?;
    let index = (last_index as f32 * fraction).round() as usize;
    let (_, value, _) = values.select_nth_unstable_by(index, f32::total_cmp);
    Some(*value)
}

/// The translation and the rotation of a transform, without its scale.
pub fn isometry(transform: &Mat4) -> Isometry3<f32> {
    Isometry3::from_parts(position(transform).into(), rotation(transform))
}

/// How far the rigid transform `shift` carries `point`.
pub fn displacement(shift: &Isometry3<f32>, point: Vec3) -> Vec3 {
    (shift * Point3::from(point)).coords - point
}

/// The 24 rotations that map axes onto axes, the identity first.
pub fn cube_rotations() -> impl Iterator<Item = Quat> {
    let axes = [
        Vec3::y(),
        Vec3::z(),
        Vec3::x(),
        -Vec3::y(),
        -Vec3::z(),
        -Vec3::x(),
    ];
    axes.into_iter().flat_map(move |y| {
        axes.into_iter()
            .filter(move |z| y.dot(z) == 0.0)
            .map(move |z| frame(y, z))
    })
}

/// The one of [`cube_rotations`] that differs least from `rotation`.
pub fn nearest_quarter_turn(rotation: Quat) -> Quat {
    cube_rotations()
        .min_by(|a, b| a.angle_to(&rotation).total_cmp(&b.angle_to(&rotation)))
        .unwrap_or(rotation)
}

/// The fraction of the remaining distance to a goal to cover in `dt` seconds, for exponential
/// smoothing that is the same at any frame rate. `rate` is per second, and a higher one is quicker.
pub fn ease(rate: f32, dt: f32) -> f32 {
    1.0 - (-rate * dt).exp()
}

/// The rotation that is `fraction` of the shorter path from `from` to `to`, by normalized linear
/// interpolation (nlerp).
pub fn blend(from: Quat, to: Quat, fraction: f32) -> Quat {
    // A quaternion and its negative are the same rotation. Take the one that is nearer to `from`.
    let nearer_to = Quat::new_unchecked(*to * from.dot(&to).signum());
    Quat::new_normalize(from.lerp(&nearer_to, fraction))
}

/// The minimum and the maximum corner of the axis-aligned box round some points. With no points,
/// the minimum is above the maximum.
pub fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    let mut min = Vec3::repeat(f32::MAX);
    let mut max = Vec3::repeat(f32::MIN);
    for point in points {
        min = min.inf(&point);
        max = max.sup(&point);
    }
    (min, max)
}

/// Moves a weight towards 1 or 0, at the rate that covers the whole range in `fade_seconds`.
pub fn fade(weight: f32, is_fading_in: bool, dt: f32, fade_seconds: f32) -> f32 {
    let signed_dt = if is_fading_in { dt } else { -dt };
    (weight + signed_dt / fade_seconds).clamp(0.0, 1.0)
}

/// A direction's angle from +Z toward +X, and its angle above the horizontal, in radians.
pub fn yaw_and_pitch(direction: Vec3) -> Vector2<f32> {
    Vector2::new(
        direction.x.atan2(direction.z),
        direction.y.atan2(direction.x.hypot(direction.z)),
    )
}

/// The rotation with no roll that points +Z along the direction with this [`yaw_and_pitch`].
pub fn from_yaw_and_pitch(angles: Vector2<f32>) -> Quat {
    Quat::new(Vec3::y() * angles.x) * Quat::new(Vec3::x() * -angles.y)
}

/// Eases a value from 0 to 1 in and out. It does not clamp the value.
pub fn smoothstep(fraction: f32) -> f32 {
    fraction * fraction * (3.0 - 2.0 * fraction)
}
