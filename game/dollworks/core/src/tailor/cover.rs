//! Finds the triangles of a body, or of an inner item, that an item covers in the bind pose.
//!
//! A wrongly hidden triangle is a visible hole, so a triangle is kept whenever there is doubt. A
//! point of the skin is covered only if opaque cloth lies close above it, faces the same direction
//! and moves with the same bones. The cloth must also block oblique views of the point, which it
//! does not near a cuff.
//!
//! It also finds the triangles that an item hides by naming bones in its Hides setting.
//!
//! The "host" is the body that wears the item. Its rig's `bones` list has its mesh nodes too. A
//! surface's `joint_bindings` bind each of its bone indices to a bone of the host.

use crate::{
    math::{self, Quat, Vec3},
    rig::{JointBinding, Rig, Role, names},
};
use crate::{
    mesh::{
        Geometry, Vertex,
        skinning::{self, influences},
    },
    rig::SkinnedSurface,
};
use fxhash::FxHashMap;
use parry3d::{
    query::{Ray, RayCast},
    shape::{FeatureId, TriMesh},
};
use std::f32::consts::TAU;
use strum::IntoEnumIterator;

// The lengths below are for a body of human size, and are scaled to suit the host.

/// How far skin may stick out through the cloth and still be hidden, in metres.
const MAX_POKE_THROUGH: f32 = 0.02;
/// The same on the trunk and thighs, where builds differ most, and no ear or toe is meant to stick
/// out.
const MAX_TRUNK_POKE_THROUGH: f32 = 0.05;
/// How far above the skin the cloth may be, in metres.
const MAX_GAP: f32 = 0.06;
/// The largest angle between the normals of the skin and of its cloth, in radians.
const MAX_TILT: f32 = 1.2;
/// The minimum fraction of their bone weights that skin and cloth must have in common.
const MIN_SHARED_WEIGHT: f32 = 0.6;
/// How many surfaces a ray may hit in search of the cloth. A lining or a rim may come first.
const MAX_LAYERS: usize = 4;
/// A negligible distance, in metres, that moves a ray's origin off a surface or an edge.
const RAY_NUDGE: f32 = 1e-4;

/// How many oblique rays, evenly spaced around the skin's normal, must all hit the cloth.
const SIDE_RAY_COUNT: usize = 6;
/// The angle between each oblique ray and the skin's normal, in radians.
const SIDE_RAY_ANGLE: f32 = 1.25;
/// How far an oblique ray may go before it hits the cloth, in metres.
const SIDE_RAY_LENGTH: f32 = 0.25;
/// How far below the cloth the oblique rays start, at least, in metres.
const SIDE_RAY_CLEARANCE: f32 = 0.002;

/// For each surface, whether each of its triangles is hidden. A missing entry hides nothing.
pub type Hidden = Vec<Vec<bool>>;

/// For each of an item's surfaces, the triangles that cannot be seen through.
pub type Opaque = Vec<Vec<[u32; 3]>>;

/// A point on a surface, in the host's model space and bind pose.
#[derive(Clone)]
struct Point {
    position: Vec3,
    normal: Vec3,
    /// The host's bones that move the point, each with its weight. A bone may appear several times.
    bone_weights: Vec<(usize, f32)>,
}

impl Point {
    /// Returns the point midway between some of a triangle's corners, which `indices` selects.
    fn average(corners: [&Self; 3], indices: &[usize]) -> Self {
        let count = indices.len() as f32;
        let position_sum: Vec3 = indices.iter().map(|&index| corners[index].position).sum();
        let normal_sum: Vec3 = indices.iter().map(|&index| corners[index].normal).sum();
        Self {
            position: position_sum / count,
            normal: math::direction(normal_sum).unwrap_or_default(),
            bone_weights: indices
                .iter()
                .flat_map(|&index| &corners[index].bone_weights)
                .map(|&(bone, weight)| (bone, weight / count))
                .collect(),
        }
    }

    /// Returns the total weight that these bones have on the point.
    fn weight_on(&self, bones: &[usize]) -> f32 {
        self.bone_weights
            .iter()
            .filter(|(bone, _)| bones.contains(bone))
            .map(|(_, weight)| weight)
            .sum()
    }
}

/// Skins a surface's vertices into the host's bind pose.
fn bind_points(host: &Rig, geometry: &Geometry, bindings: &[JointBinding]) -> Vec<Point> {
    let palette: Vec<_> = bindings
        .iter()
        .map(|binding| binding.matrix(host))
        .collect();
    let points = geometry.vertices.iter().map(|vertex| {
        let matrix = skinning::skinning_matrix(vertex, &palette);
        Point {
            position: math::point(&matrix, vertex.position),
            normal: math::direction(matrix.transform_vector(&vertex.normal)).unwrap_or_default(),
            bone_weights: influences(vertex)
                .filter(|&(joint, _)| joint < bindings.len())
                .map(|(joint, weight)| (bindings[joint].host_bone, weight))
                .collect(),
        }
    });
    points.collect()
}

/// Asks `is_hidden` about each triangle of `skins`, giving it the corners in the bind pose.
fn hide_triangles(
    host: &Rig,
    skins: &[Option<SkinnedSurface>],
    mut is_hidden: impl FnMut([&Point; 3]) -> bool,
) -> Hidden {
    let mut hidden = Hidden::with_capacity(skins.len());
    for skin in skins {
        let Some(skin) = skin else {
            hidden.push(Vec::new());
            continue;
        };
        let geometry = skin.geometry.read();
        let points = bind_points(host, &geometry, &skin.joint_bindings);

        let mut mask = Vec::with_capacity(geometry.triangles.len());
        for triangle in &geometry.triangles {
            let corners = triangle.map(|index| &points[index as usize]);
            mask.push(is_hidden(corners));
        }
        hidden.push(mask);
    }
    hidden
}

/// Finds the triangles of `skins` that lie under the `opaque` triangles of `item`. Both are bound
/// to the bones of `host`. Nothing is hidden on a skin that is `None`.
pub fn covered_triangles(
    host: &Rig,
    skins: &[Option<SkinnedSurface>],
    item: &[SkinnedSurface],
    opaque: &Opaque,
) -> Hidden {
    /// The corners to average for a triangle's centre and for the middle of each edge. These extra
    /// samples find a gap in the cloth that is smaller than the triangle.
    const MIDPOINTS: [&[usize]; 4] = [&[0, 1, 2], &[0, 1], &[1, 2], &[2, 0]];

    let Some(cloth) = Cloth::new(host, item, opaque) else {
        return Hidden::new();
    };

    // Neighbouring triangles share corners and edges, so each point's answer is cached.
    let mut cache = FxHashMap::default();
    let mut is_covered = |point: &Point| {
        let key = [point.position, point.normal].map(|vector| vector.map(f32::to_bits));
        *cache.entry(key).or_insert_with(|| cloth.covers(point))
    };

    hide_triangles(host, skins, |corners| {
        corners.into_iter().all(&mut is_covered)
            && MIDPOINTS
                .into_iter()
                .all(|indices| is_covered(&Point::average(corners, indices)))
    })
}

/// Looks up the names in an item's Hides setting, each as a mesh, or else as a bone or a role.
///
/// Returns their indices among the host's bones, and the error for the first name that is not
/// found.
pub fn resolve_hides(host: &Rig, hides: &[String]) -> (Vec<usize>, Option<String>) {
    let mut found: Vec<usize> = Vec::new();
    let mut first_error = None;
    for name in hides.iter().filter(|name| !name.trim().is_empty()) {
        // A key is the form of a name that all its spellings share.
        let key = names::key(name);
        let mut meshes: Vec<_> = host
            .meshes()
            .filter(|&mesh| host.bones[mesh].normalized_name == key)
            .collect();
        if let Some(&first) = meshes.first() {
            // A mesh's see-through surfaces are in a child of the same name, which is hidden too.
            meshes.retain(|&mesh| mesh == first || host.bones[mesh].parent == Some(first));
            found.extend(meshes);
            continue;
        }

        match host.find(name) {
            Ok(bone) if key.parse::<Role>().is_ok() => found.extend(body_part_bones(host, bone)),
            Ok(bone) => found.push(bone),
            Err(error) => first_error = first_error.or(Some(error.to_string())),
        }
    }
    (found, first_error)
}

/// Returns a role's bone and its descendants short of the next roles, such as its twist bones and
/// fingers.
fn body_part_bones(rig: &Rig, role_bone: usize) -> Vec<usize> {
    let starts_body_part = |&bone: &usize| {
        bone == role_bone || Role::iter().any(|role| rig.humanoid.bone(role) == Some(bone))
    };
    rig.joints()
        .filter(|&bone| rig.bone_and_ancestors(bone).find(starts_body_part) == Some(role_bone))
        .collect()
}

/// Finds the triangles of `skins` whose corners all have at least half their weight on `bones`.
pub fn triangles_on_bones(host: &Rig, skins: &[Option<SkinnedSurface>], bones: &[usize]) -> Hidden {
    const MIN_WEIGHT: f32 = 0.5;

    if bones.is_empty() {
        return Hidden::new();
    }
    hide_triangles(host, skins, |corners| {
        corners
            .into_iter()
            .all(|corner| corner.weight_on(bones) >= MIN_WEIGHT)
    })
}

/// The triangles of an item that can hide skin, in the host's bind pose, ready for ray casts.
struct Cloth {
    mesh: TriMesh,
    /// One for each vertex of `mesh`.
    points: Vec<Point>,
    /// The factor from metres on a body of human size to the host's units.
    body_scale: f32,
    /// The host's bones on which [`MAX_TRUNK_POKE_THROUGH`] applies.
    trunk_bones: Vec<usize>,
}

impl Cloth {
    /// Joins the item's surfaces into one mesh. It is `None` if no triangle can hide anything, or
    /// if a vertex is not finite.
    fn new(host: &Rig, item: &[SkinnedSurface], opaque: &Opaque) -> Option<Self> {
        let mut points: Vec<Point> = Vec::new();
        let mut triangles = Vec::new();
        for (surface, opaque_triangles) in item.iter().zip(opaque) {
            let geometry = surface.geometry.read();
            let first_vertex = points.len() as u32;
            for triangle in opaque_triangles {
                let swings = triangle.iter().any(|&index| {
                    can_swing(&geometry.vertices[index as usize], &surface.joint_bindings)
                });
                if !swings {
                    triangles.push(triangle.map(|index| index + first_vertex));
                }
            }
            points.extend(bind_points(host, &geometry, &surface.joint_bindings));
        }

        if !points.iter().all(|point| math::is_finite(&point.position)) {
            return None;
        }
        let positions = points.iter().map(|point| point.position.into()).collect();
        let mesh = TriMesh::new(positions, triangles).ok()?;

        Some(Self {
            mesh,
            points,
            body_scale: host.body_metre_in_model_units(),
            trunk_bones: trunk_bones(host),
        })
    }

    /// Whether the cloth hides a point of the skin, both from straight above and from every side.
    fn covers(&self, skin: &Point) -> bool {
        let skin = self.jittered(skin);
        let Some(height) = self.height_above(&skin) else {
            return false;
        };

        // The oblique rays start on the skin, or just under the cloth where the skin pokes through.
        let origin_height = (height - SIDE_RAY_CLEARANCE * self.body_scale).min(0.0);
        let origin = skin.position + skin.normal * origin_height;
        let tilted = skin.normal * SIDE_RAY_ANGLE.cos()
            + math::perpendicular(skin.normal) * SIDE_RAY_ANGLE.sin();

        (0..SIDE_RAY_COUNT).all(|index| {
            let around_normal = Quat::new(skin.normal * TAU * index as f32 / SIDE_RAY_COUNT as f32);
            let direction = around_normal * tilted;
            let ray = Ray::new(origin.into(), direction.into());
            self.mesh
                .intersects_local_ray(&ray, SIDE_RAY_LENGTH * self.body_scale)
        })
    }

    /// Returns the point moved and tilted very slightly. Cloth often has its edges right above the
    /// skin's, and a ray that meets an edge exactly can slip between two triangles.
    fn jittered(&self, skin: &Point) -> Point {
        // Both directions are arbitrary, and uneven so that a mesh is unlikely to line up with
        // them.
        const POSITION_JITTER: Vec3 = Vec3::new(1.3, 1.7, 1.1);
        const NORMAL_JITTER: Vec3 = Vec3::new(0.011, 0.007, 0.013);

        Point {
            position: skin.position + POSITION_JITTER * RAY_NUDGE * self.body_scale,
            normal: (skin.normal + NORMAL_JITTER).normalize(),
            bone_weights: skin.bone_weights.clone(),
        }
    }

    /// Returns the distance along the skin's normal to the first cloth that follows the skin, if
    /// any is near enough. It is negative where the skin pokes through.
    fn height_above(&self, skin: &Point) -> Option<f32> {
        /// A point with more than this weight on the trunk's bones is on the trunk.
        const MIN_TRUNK_WEIGHT: f32 = 0.5;

        let max_poke_through = if skin.weight_on(&self.trunk_bones) > MIN_TRUNK_WEIGHT {
            MAX_TRUNK_POKE_THROUGH
        } else {
            MAX_POKE_THROUGH
        };

        // The ray starts inside the body, and goes on from just past each surface that it rejects.
        let mut height = -self.body_scale * max_poke_through;
        for _ in 0..MAX_LAYERS {
            let origin = skin.position + skin.normal * height;
            let ray = Ray::new(origin.into(), skin.normal.into());
            let max_distance = MAX_GAP * self.body_scale - height;
            let is_solid = false;
            let hit = self
                .mesh
                .cast_local_ray_and_get_normal(&ray, max_distance, is_solid)?;
            height += hit.time_of_impact;

            let FeatureId::Face(face) = hit.feature else {
                return None;
            };
            if self.face_follows_skin(face as usize, skin) {
                return Some(height);
            }
            height += RAY_NUDGE * self.body_scale;
        }
        None
    }

    /// Whether a face that a ray hit points in about the skin's direction, and has a corner that
    /// moves with the same bones.
    fn face_follows_skin(&self, face: usize, skin: &Point) -> bool {
        // For a hit on a triangle's back, parry adds the number of triangles to its index.
        let triangles = self.mesh.indices();
        let corners = triangles[face % triangles.len()].map(|index| &self.points[index as usize]);

        let [a, b, c] = corners.map(|corner| corner.position);
        let face_normal = (b - a).cross(&(c - a));
        face_normal.angle(&skin.normal) < MAX_TILT
            && corners
                .iter()
                .any(|corner| shared_weight(corner, skin) >= MIN_SHARED_WEIGHT)
    }
}

/// Whether a vertex of an item can swing away from what it covers. It can if enough of its weight
/// is on bones that the item adds to the host, such as those of a skirt.
fn can_swing(vertex: &Vertex, bindings: &[JointBinding]) -> bool {
    /// Up to this weight on such bones, a vertex stays near enough to the body to hide it.
    const MAX_ITEM_BONE_WEIGHT: f32 = 0.25;

    // `item_bone` is the id of such a bone, and 0 for a bone of the host.
    let item_bone_weight: f32 = influences(vertex)
        .filter(|&(joint, _)| {
            bindings
                .get(joint)
                .is_some_and(|binding| binding.item_bone != 0)
        })
        .map(|(_, weight)| weight)
        .sum();
    item_bone_weight > MAX_ITEM_BONE_WEIGHT
}

/// Returns the hips, the clavicles, the thighs and the bones of the spine.
fn trunk_bones(rig: &Rig) -> Vec<usize> {
    let roles = [
        Role::Hips,
        Role::LeftClavicle,
        Role::RightClavicle,
        Role::LeftThigh,
        Role::RightThigh,
    ];
    roles
        .into_iter()
        .filter_map(|role| rig.humanoid.bone(role))
        .chain(rig.humanoid.spine().iter().copied())
        .collect()
}

/// Returns the overlap of two points' bone weights: the sum, over all bones, of the smaller weight.
/// It is 1 for points that move exactly alike, and 0 for points with no bone in common.
fn shared_weight(a: &Point, b: &Point) -> f32 {
    // A bone may be listed several times, so each entry is scaled by the ratio of the bone's
    // totals.
    a.bone_weights
        .iter()
        .map(|&(bone, weight)| weight * (b.weight_on(&[bone]) / a.weight_on(&[bone])).min(1.0))
        .sum()
}
