//! Finds the triangles of a body, or of an inner item, that an item covers in the bind pose, and cuts them out.
//!
//! A wrongly hidden triangle is a hole, so every doubt keeps the skin. A point is covered only if
//! opaque cloth lies close above it, faces the same way, moves with the same bones, and also blocks
//! the view from well to every side, as it does not near a cuff.

use super::plan::{MeshPlan, SurfacePlan};
use crate::{
    geometry::{Geometry, influences},
    material::texels::{self, with_texels},
    math::{self, Mat4, Quat, Vec3},
    rig::{Anchor, Rig, Role, names},
    tailor::Bound,
};
use fyrox::{
    fxhash::FxHashMap,
    scene::mesh::{RenderPath, surface::SurfaceResource},
};
use rapier3d::parry::{
    query::{Ray, RayCast},
    shape::{FeatureId, TriMesh},
};
use std::{f32::consts::TAU, sync::Arc};
use strum::IntoEnumIterator;

// In metres, for a body of human size.
/// How far skin may stick out through the cloth.
const POKE: f32 = 0.02;
/// The same on the trunk and thighs, where builds differ most, and no ear or toe is meant to stick out.
const DEEP_POKE: f32 = 0.05;
/// How far above the skin the cloth may be.
const GAP: f32 = 0.06;
/// How far off the cloth may be to the side.
const SIDE: f32 = 0.25;
const SIDE_VIEWS: usize = 6;
/// From straight out, in radians.
const SIDE_ANGLE: f32 = 1.25;
/// The largest angle between the normals of the skin and of its cloth, in radians.
const MAX_TILT: f32 = 1.2;
/// The least share of their bone weights that skin and cloth have in common.
const MIN_SHARED_WEIGHT: f32 = 0.6;
/// How many surfaces a ray may pass before it finds the cloth. A lining or a rim may come first.
const MAX_LAYERS: usize = 4;

/// For each surface, which triangles are hidden. A missing entry hides nothing.
pub(super) type Hidden = Vec<Vec<bool>>;

/// For each of an item's surfaces, the triangles that cannot be seen through.
pub(super) type Opaque = Vec<Vec<[u32; 3]>>;

/// A vertex in the host's bind pose, with the host's bones that move it.
#[derive(Clone)]
struct Point {
    position: Vec3,
    normal: Vec3,
    bones: Vec<(usize, f32)>,
}

fn points(rig: &Rig, geometry: &Geometry, joints: &[Anchor]) -> Vec<Point> {
    let matrices: Vec<_> = joints.iter().map(|joint| joint.matrix(rig)).collect();
    let points = geometry.vertices.iter().map(|vertex| {
        let influences = influences(vertex).filter(|&(joint, _)| joint < joints.len());
        let matrix: Mat4 = influences
            .clone()
            .map(|(joint, weight)| matrices[joint] * weight)
            .sum();
        Point {
            position: math::point(&matrix, vertex.position),
            normal: math::direction(matrix.transform_vector(&vertex.normal)).unwrap_or_default(),
            bones: influences
                .map(|(joint, weight)| (joints[joint].host_bone, weight))
                .collect(),
        }
    });
    points.collect()
}

/// Calls `hide` with the corners of each triangle.
fn each_triangle(
    rig: &Rig,
    skins: &[Option<Bound>],
    mut hide: impl FnMut([&Point; 3]) -> bool,
) -> Hidden {
    let skins = skins.iter().map(|skin| {
        let Some((data, anchors)) = skin else {
            return Vec::new();
        };
        let geometry = Geometry::read(data);
        let points = points(rig, &geometry, anchors);
        geometry
            .triangles
            .iter()
            .map(|triangle| hide(triangle.map(|index| &points[index as usize])))
            .collect()
    });
    skins.collect()
}

pub(super) fn under(
    rig: &Rig,
    skins: &[Option<Bound>],
    item: &[MeshPlan],
    opaque: &Opaque,
) -> Hidden {
    let Some(cloth) = Cloth::new(rig, item, opaque) else {
        return Hidden::new();
    };
    let mut known = FxHashMap::default();
    let mut covers = |point: &Point| {
        *known
            .entry([point.position, point.normal].map(|v| v.map(f32::to_bits)))
            .or_insert_with(|| cloth.covers(point))
    };
    each_triangle(rig, skins, |corners| {
        // The points between the corners find a gap in the cloth that is smaller than the triangle.
        let between = |of: &[usize]| Point {
            position: of.iter().map(|&i| corners[i].position).sum::<Vec3>() / of.len() as f32,
            normal: math::direction(of.iter().map(|&i| corners[i].normal).sum())
                .unwrap_or_default(),
            bones: of
                .iter()
                .flat_map(|&i| &corners[i].bones)
                .map(|&(bone, weight)| (bone, weight / of.len() as f32))
                .collect(),
        };
        corners.into_iter().all(&mut covers)
            && [&[0, 1, 2][..], &[0, 1], &[1, 2], &[2, 0]]
                .into_iter()
                .all(|of| covers(&between(of)))
    })
}

/// The meshes and bones that an item's Hides names, and what is wrong with the first name that is neither.
pub(super) fn named(rig: &Rig, names: &[String]) -> (Vec<usize>, Option<String>) {
    let (mut found, mut fault) = (Vec::new(), None);
    for name in names.iter().filter(|name| !name.trim().is_empty()) {
        let meshes: Vec<_> = rig
            .meshes()
            .filter(|&mesh| rig.bones[mesh].key == names::key(name))
            .collect();
        match meshes.first() {
            // With the see-through half of it, which is a child of the same name.
            Some(&first) => found.extend(
                meshes
                    .iter()
                    .filter(|&&mesh| mesh == first || rig.bones[mesh].parent == Some(first)),
            ),
            None => match rig.find(name) {
                Ok(bone) if names::key(name).parse::<Role>().is_ok() => {
                    found.extend(with_role_of(rig, bone))
                }
                Ok(bone) => found.push(bone),
                Err(why) => fault = fault.or(Some(why)),
            },
        }
    }
    (found, fault)
}

/// A role's bone, and those between it and the next roles, such as twist bones and fingers.
fn with_role_of(rig: &Rig, bone: usize) -> Vec<usize> {
    let plays =
        |own: usize| own == bone || Role::iter().any(|role| rig.humanoid.bone(role) == Some(own));
    rig.joints()
        .filter(|&own| rig.upwards(own).find(|&own| plays(own)) == Some(bone))
        .collect()
}

/// The triangles whose corners all go mostly with these bones.
pub(super) fn on_bones(rig: &Rig, skins: &[Option<Bound>], bones: &[usize]) -> Hidden {
    if bones.is_empty() {
        return Hidden::new();
    }
    let share = |point: &Point| {
        point
            .bones
            .iter()
            .filter(|(bone, _)| bones.contains(bone))
            .map(|(_, weight)| weight)
            .sum::<f32>()
    };
    each_triangle(rig, skins, |corners| {
        corners.into_iter().all(|corner| share(corner) >= 0.5)
    })
}

/// What is left of a surface.
pub(super) enum Cut {
    Whole,
    Part(SurfaceResource),
    Nothing,
}

impl Cut {
    /// Returns whether anything is left.
    pub fn apply(&self, surface: &mut SurfacePlan) -> bool {
        if let Self::Part(data) = self {
            surface.data = data.clone();
        }
        !matches!(self, Self::Nothing)
    }
}

/// Leaves the hidden triangles out of the surface that has this `place` in each list.
pub(super) fn cut(data: &SurfaceResource, place: usize, hidden: &[Arc<Hidden>]) -> Cut {
    let masks: Vec<_> = hidden
        .iter()
        .filter_map(|hidden| hidden.get(place))
        .filter(|mask| mask.contains(&true))
        .collect();
    if masks.is_empty() {
        return Cut::Whole;
    }
    let mut geometry = Geometry::read(data);
    let mut indices = 0..;
    geometry.triangles.retain(|_| {
        indices
            .next()
            .is_some_and(|index| !masks.iter().any(|mask| mask.get(index) == Some(&true)))
    });
    if geometry.triangles.is_empty() {
        Cut::Nothing
    } else {
        Cut::Part(geometry.without_loose_vertices().into_data())
    }
}

/// An item's opaque triangles.
struct Cloth {
    mesh: TriMesh,
    points: Vec<Point>,
    /// 1 for a body of human size.
    size: f32,
    trunk: Vec<usize>,
}

impl Cloth {
    fn new(rig: &Rig, item: &[MeshPlan], opaque: &Opaque) -> Option<Self> {
        let (mut all, mut triangles) = (Vec::new(), Vec::new());
        for (SurfacePlan { data, anchors, .. }, solid) in
            item.iter().flat_map(|mesh| &mesh.surfaces).zip(opaque)
        {
            let geometry = Geometry::read(data);
            // Cloth on the item's own bones can swing away from what it covers.
            let swings = |corner: &u32| {
                let joints = influences(&geometry.vertices[*corner as usize]);
                let own = joints
                    .filter(|joint| anchors.get(joint.0).is_some_and(|own| own.own_bone != 0));
                own.map(|joint| joint.1).sum::<f32>() > 0.25
            };
            let solid = solid.iter().filter(|triangle| !triangle.iter().any(swings));
            triangles.extend(solid.map(|triangle| triangle.map(|index| index + all.len() as u32)));
            all.extend(points(rig, &geometry, anchors));
        }
        let positions = all
            .iter()
            .map(|point| math::is_finite(&point.position).then(|| point.position.into()));
        let mesh = TriMesh::new(positions.collect::<Option<_>>()?, triangles).ok()?;
        let roles = [
            Role::Hips,
            Role::LeftClavicle,
            Role::RightClavicle,
            Role::LeftThigh,
            Role::RightThigh,
        ];
        let trunk = roles
            .into_iter()
            .filter_map(|role| rig.humanoid.bone(role))
            .chain(rig.humanoid.spine().iter().copied());
        Some(Self {
            mesh,
            points: all,
            size: rig.size(),
            trunk: trunk.collect(),
        })
    }

    fn covers(&self, skin: &Point) -> bool {
        // Cloth often has its edges right above the skin's, and a ray along an edge can slip through.
        let normal = (skin.normal + Vec3::new(0.011, 0.007, 0.013)).normalize();
        let skin = &Point {
            position: skin.position + Vec3::new(1.3, 1.7, 1.1) * 1e-4 * self.size,
            normal,
            bones: skin.bones.clone(),
        };
        let Some(height) = self.height_above(skin) else {
            return false;
        };
        let eye = skin.position + skin.normal * (height - 0.002 * self.size).min(0.0);
        let tilted =
            skin.normal * SIDE_ANGLE.cos() + math::perpendicular(skin.normal) * SIDE_ANGLE.sin();
        (0..SIDE_VIEWS).all(|view| {
            let direction = Quat::new(skin.normal * TAU * view as f32 / SIDE_VIEWS as f32) * tilted;
            self.mesh
                .intersects_local_ray(&Ray::new(eye.into(), direction.into()), SIDE * self.size)
        })
    }

    /// The distance to the cloth along the skin's normal. Negative where the skin pokes through.
    fn height_above(&self, skin: &Point) -> Option<f32> {
        let on_trunk = skin
            .bones
            .iter()
            .filter(|(bone, _)| self.trunk.contains(bone))
            .map(|(_, weight)| weight);
        let mut height = -self.size
            * if on_trunk.sum::<f32>() > 0.5 {
                DEEP_POKE
            } else {
                POKE
            };
        for _ in 0..MAX_LAYERS {
            let ray = Ray::new(
                (skin.position + skin.normal * height).into(),
                skin.normal.into(),
            );
            let hit =
                self.mesh
                    .cast_local_ray_and_get_normal(&ray, GAP * self.size - height, false)?;
            height += hit.time_of_impact;
            let FeatureId::Face(face) = hit.feature else {
                return None;
            };
            let corners = self.mesh.indices()[face as usize % self.mesh.indices().len()]
                .map(|index| &self.points[index as usize]);
            let outwards = (corners[1].position - corners[0].position)
                .cross(&(corners[2].position - corners[0].position));
            if outwards.angle(&skin.normal) < MAX_TILT
                && corners
                    .iter()
                    .any(|corner| shared_weight(corner, skin) >= MIN_SHARED_WEIGHT)
            {
                return Some(height);
            }
            height += 1e-4 * self.size;
        }
        None
    }
}

/// 1 for two points that move exactly alike.
fn shared_weight(a: &Point, b: &Point) -> f32 {
    let on = |point: &Point, bone| {
        point
            .bones
            .iter()
            .filter(|(own, _)| *own == bone)
            .map(|(_, weight)| weight)
            .sum::<f32>()
    };
    a.bones
        .iter()
        .map(|&(bone, weight)| weight * (on(b, bone) / on(a, bone)).min(1.0))
        .sum()
}

pub(super) fn opaque_triangles(item: &[MeshPlan]) -> Opaque {
    let of_surface = |mesh: &MeshPlan, surface: &SurfacePlan| {
        let is_blended =
            mesh.render_path != RenderPath::Deferred && texels::blends(&surface.material);
        if is_blended {
            Vec::new()
        } else {
            solid_triangles(surface)
        }
    };
    item.iter()
        .flat_map(|mesh| {
            mesh.surfaces
                .iter()
                .map(move |surface| of_surface(mesh, surface))
        })
        .collect()
}

/// The triangles that the material's alpha does not cut into, as it does in lace or hair cards.
fn solid_triangles(SurfacePlan { data, material, .. }: &SurfacePlan) -> Vec<[u32; 3]> {
    /// Along each edge of a triangle.
    const SAMPLES: usize = 5;
    let Some(least) = texels::least_solid_alpha(material) else {
        return Vec::new();
    };
    let Geometry {
        vertices,
        extras,
        mut triangles,
        ..
    } = Geometry::read(data);
    let is_faded = |index: &u32| {
        extras
            .get(*index as usize)
            .is_some_and(|extra| extra.colour.w < 1.0)
    };
    triangles.retain(|triangle| !triangle.iter().any(is_faded));
    if least == 0 {
        return triangles;
    }
    // A third of a step in from the edges.
    let share = |step: usize| (step as f32 + 0.33) / SAMPLES as f32;
    with_texels(material, |texel| {
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].tex_coord);
            let mut grid =
                (0..SAMPLES).flat_map(|i| (0..SAMPLES - i).map(move |j| (share(i), share(j))));
            grid.all(|(i, j)| texel(a + (b - a) * i + (c - a) * j).a >= least)
        })
    });
    triangles
}
