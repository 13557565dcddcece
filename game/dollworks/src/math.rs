//! Short names and small helpers for transforms.

use fyrox::{
    core::{
        algebra::{Isometry3, Matrix3, Matrix4, Rotation3, Unit, UnitQuaternion, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, transform::Transform},
};

pub type Vec3 = Vector3<f32>;
pub type Mat4 = Matrix4<f32>;
pub type Quat = UnitQuaternion<f32>;

pub fn position(m: &Mat4) -> Vec3 {
    m.column(3).xyz()
}

pub fn point(m: &Mat4, p: Vec3) -> Vec3 {
    (m * p.push(1.0)).xyz()
}

/// Without the translation.
pub(crate) fn linear(m: &Mat4) -> Matrix3<f32> {
    m.fixed_view::<3, 3>(0, 0).into()
}

/// Keeps a normal upright on a surface that `m` moves, though not its length.
pub(crate) fn cofactors(m: &Matrix3<f32>) -> Matrix3<f32> {
    let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(m.column(axis)));
    let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
    cofactors * m.determinant().signum() / cofactors.norm().max(f32::MIN_POSITIVE)
}

/// The mean length of the three axes.
pub fn scale(m: &Mat4) -> f32 {
    (0..3).map(|i| m.column(i).xyz().norm()).sum::<f32>() / 3.0
}

/// Ignores scale. Unlike the engine's own extraction, it is right for every rotation.
pub fn rotation(m: &Mat4) -> Quat {
    frame(m.column(1).xyz(), m.column(2).xyz())
}

/// The rotation whose Y axis is `y`, and whose Z axis is as near to `z` as that allows.
pub fn frame(y: Vec3, z: Vec3) -> Quat {
    let y = direction(y).unwrap_or(Vec3::y());
    let x = direction(y.cross(&z)).unwrap_or_else(|| perpendicular(y));
    let axes = Matrix3::from_columns(&[x, y, x.cross(&y)]);
    Quat::new_normalize(*Quat::from_rotation_matrix(
        &Rotation3::from_matrix_unchecked(axes),
    ))
}

/// The identity for a matrix that has no inverse, such as that of a node scaled to nothing.
pub fn inverse(m: &Mat4) -> Mat4 {
    m.try_inverse().unwrap_or_else(Mat4::identity)
}

pub fn direction(v: Vec3) -> Option<Vec3> {
    v.try_normalize(1e-9).filter(is_finite)
}

pub fn perpendicular(unit: Vec3) -> Vec3 {
    let other = if unit.x.abs() < 0.9 {
        Vec3::x()
    } else {
        Vec3::y()
    };
    unit.cross(&other).normalize()
}

/// The shortest turn that points `from` along `to`.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (direction(from), direction(to)) else {
        return Quat::identity();
    };
    let normal = from.cross(&to);
    let axis = normal
        .try_normalize(1e-6)
        .unwrap_or_else(|| perpendicular(from));
    Quat::from_axis_angle(
        &Unit::new_unchecked(axis),
        normal.norm().atan2(from.dot(&to)),
    )
}

/// The middle joint of two bones whose far ends are `span` apart: how far it is along that line, and how far aside.
#[inline]
pub(crate) fn two_bone_bend(upper: f32, lower: f32, span: f32) -> (f32, f32) {
    let forward = (span * span + upper * upper - lower * lower) / (2.0 * span);
    (forward, (upper * upper - forward * forward).max(0.0).sqrt())
}

pub fn is_finite(v: &Vec3) -> bool {
    v.iter().all(|x| x.is_finite())
}

/// The value that `share` (0 to 1) of the values lie below.
pub fn percentile(values: &mut [f32], share: f32) -> Option<f32> {
    let index = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(index, f32::total_cmp).1)
}

/// A node's world transform as of now. `global_transform` trails animation and physics by a tick.
pub fn world_transform(graph: &Graph, node: Handle<Node>) -> Mat4 {
    ancestors(graph, node).fold(Mat4::identity(), |below, node| {
        graph[node].local_transform().matrix() * below
    })
}

/// The node itself, its parent, and so on up to the scene's root.
pub fn ancestors(graph: &Graph, node: Handle<Node>) -> impl Iterator<Item = Handle<Node>> {
    let valid = move |node: Handle<Node>| graph.is_valid_handle(node).then_some(node);
    std::iter::successors(valid(node), move |&node| valid(graph[node].parent()))
}

/// Whether a node is in the scene and enabled, as of now. `is_globally_enabled` trails by a tick.
pub(crate) fn is_active(graph: &Graph, node: Handle<Node>) -> bool {
    graph.is_valid_handle(node) && ancestors(graph, node).all(|node| graph[node].is_enabled())
}

/// Ignores scale.
pub(crate) fn isometry(m: &Mat4) -> Isometry3<f32> {
    Isometry3::from_parts(position(m).into(), rotation(m))
}

/// Sets a node's position and rotation so that its local transform is `local`. Its scale stays.
pub fn set_local(node: &mut Node, local: &Mat4) {
    set_matrix(node.local_transform_mut(), local);
}

pub(crate) fn set_matrix(transform: &mut Transform, local: &Mat4) {
    let signs = Mat4::new_nonuniform_scaling(&transform.scale().map(f32::signum));
    let turn = transform.pre_rotation().inverse()
        * rotation(&(local * signs))
        * **transform.post_rotation();
    transform.set_position(position(local)).set_rotation(turn);
}

/// The 24 rotations that map axes onto axes, the identity first.
pub fn quarter_turns() -> impl Iterator<Item = Quat> {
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

/// The one of [`quarter_turns`] that differs least from `turn`.
pub(crate) fn nearest_quarter_turn(turn: Quat) -> Quat {
    quarter_turns()
        .min_by(|a, b| a.angle_to(&turn).total_cmp(&b.angle_to(&turn)))
        .unwrap_or(turn)
}

/// The share of the way to a goal to cover in `dt` seconds, at any frame rate. A higher `rate` is quicker.
pub fn ease(rate: f32, dt: f32) -> f32 {
    1.0 - (-rate * dt).exp()
}

/// `share` of the short way from one rotation to another.
pub(crate) fn blend(from: Quat, to: Quat, share: f32) -> Quat {
    Quat::new_normalize(from.lerp(&Quat::new_unchecked(*to * from.dot(&to).signum()), share))
}

/// The least and the most of the points on each axis.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    let empty = (Vec3::repeat(f32::MAX), Vec3::repeat(f32::MIN));
    points.into_iter().fold(empty, |(least, most), point| {
        (least.inf(&point), most.sup(&point))
    })
}
