//! Joins skinned surfaces into one mesh in form space. Vertices with the same position are welded
//! into one point, so that seams stay shut when the points move.
//!
//! *Form space* has a body in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to
//! 1.7 m tall. A *part* is one of the 15 regions of a humanoid, such as the left shin.

use super::{
    anatomy::Anatomy,
    barycentric::{BarycentricPoint, area_vector, point_normals},
    body_part::{BodyPart, PartWeights},
    grid::cell,
    skin_weights::{BoneRef, SkinWeights},
    tuning,
};
use crate::{
    math::{self, Mat4, Vec3},
    mesh::{Vertex, influences, skinning},
    rig::{JointBinding, SkinnedSurface},
};
use fxhash::FxHashMap;

/// Vertices in one cell of this width, in metres, become one point.
pub(super) const WELD_CELL_SIZE: f32 = 2e-5;

/// An item or a body as one indexed mesh, in the bind pose.
#[derive(Clone, Default)]
pub struct WeldedMesh {
    /// The position of each point, in form space.
    pub points: Vec<Vec3>,
    /// The skin weights of each point.
    pub weights: Vec<SkinWeights>,
    /// The weight of each point on each part of the body.
    pub part_weights: Vec<PartWeights>,
    /// The triangles, as indices of points. Those that welding collapsed are left out.
    pub triangles: Vec<[u32; 3]>,
    /// The index of the point that each vertex became, in one list for each surface.
    pub vertex_points: Vec<Vec<u32>>,
}

impl WeldedMesh {
    /// Welds surfaces that are bound to the bones of `body`. A point takes the skin weights of the
    /// first vertex at its position.
    pub fn weld(body: &Anatomy, surfaces: &[SkinnedSurface]) -> Self {
        let mut mesh = Self::default();
        let mut point_in_cell = FxHashMap::<[i32; 3], u32>::default();
        for surface in surfaces {
            let geometry = surface.geometry.read();
            let palette = BindPalette::new(body, &surface.joint_bindings);

            let mut vertex_points: Vec<u32> = Vec::with_capacity(geometry.vertices.len());
            for vertex in &geometry.vertices {
                let position = palette.position(vertex);
                let point = *point_in_cell
                    .entry(cell(position, WELD_CELL_SIZE))
                    .or_insert_with(|| mesh.add_point(body, position, palette.weights(vertex)));
                vertex_points.push(point);
            }

            for triangle in &geometry.triangles {
                let [a, b, c] = triangle.map(|corner| vertex_points[corner as usize]);
                if a != b && b != c && c != a {
                    mesh.triangles.push([a, b, c]);
                }
            }
            mesh.vertex_points.push(vertex_points);
        }
        mesh
    }

    /// Appends a point, and returns its index.
    fn add_point(&mut self, body: &Anatomy, position: Vec3, weights: SkinWeights) -> u32 {
        self.points.push(position);
        self.part_weights.push(body.part_weights_of(&weights));
        self.weights.push(weights);
        self.points.len() as u32 - 1
    }

    /// Returns the same points and triangles as they lie on another body. `surfaces` are those that
    /// this mesh was welded from, bound to the bones of that body.
    pub fn on_other_body(&self, body: &Anatomy, surfaces: &[SkinnedSurface]) -> Self {
        let mut mesh = self.clone();
        for (surface, vertex_points) in surfaces.iter().zip(&self.vertex_points) {
            let geometry = surface.geometry.read();
            let palette = BindPalette::new(body, &surface.joint_bindings);
            for (vertex, &point) in geometry.vertices.iter().zip(vertex_points) {
                let point = point as usize;
                mesh.points[point] = palette.position(vertex);
                mesh.set_weights(body, point, palette.weights(vertex));
            }
        }
        mesh
    }

    /// Replaces a point's skin weights, and the part weights that follow from them.
    pub fn set_weights(&mut self, body: &Anatomy, point: usize, weights: SkinWeights) {
        self.part_weights[point] = body.part_weights_of(&weights);
        self.weights[point] = weights;
    }

    /// Interpolates the part weights at a location on the mesh.
    pub fn part_weights_at(&self, location: &BarycentricPoint) -> PartWeights {
        let mut parts = PartWeights::default();
        for (corner, weight) in location.iter() {
            let corner_parts = &self.part_weights[corner];
            for part in BodyPart::ALL {
                parts[part] += corner_parts[part] * weight;
            }
        }
        parts
    }

    /// Interpolates the skin weights at a location on the mesh.
    pub fn weights_at(&self, location: &BarycentricPoint) -> SkinWeights {
        SkinWeights::mix(
            location
                .iter()
                .flat_map(|(corner, weight)| self.weights[corner].scaled(weight)),
        )
    }

    /// Returns the total area of the triangles, in square metres.
    pub fn area(&self) -> f32 {
        self.triangles
            .iter()
            .map(|triangle| area_vector(&self.points, triangle).norm())
            .sum()
    }

    /// Returns each point's normal, as the sum of the area vectors round it. It is not normalised.
    pub fn normals(&self) -> Vec<Vec3> {
        point_normals(&self.points, &self.triangles)
    }

    /// Returns the locations at which to test the mesh against another: first each of its points,
    /// then samples on the faces between them, which are where a curved body first comes through.
    pub fn probe_locations(&self) -> Vec<BarycentricPoint> {
        use tuning::probes::{AREA_PER_SAMPLE, MAX_FACE_SAMPLES, MIN_FACE_SAMPLES};

        let count = |area: f32| {
            ((area / AREA_PER_SAMPLE) as usize).clamp(MIN_FACE_SAMPLES, MAX_FACE_SAMPLES)
        };
        let on_points = (0..self.points.len()).map(BarycentricPoint::at_point);
        let on_faces = BarycentricPoint::sample_evenly(&self.points, &self.triangles, count);
        on_points.chain(on_faces).collect()
    }

    /// Estimates the mesh's size in memory, for the caches.
    pub fn bytes(&self) -> usize {
        self.points.len() * size_of::<(Vec3, SkinWeights, PartWeights)>()
            + size_of_val(&self.triangles[..])
    }
}

/// The skinning matrices that take one surface's vertices to the bind pose in form space.
pub struct BindPalette {
    /// The bone behind each of the surface's bone indices.
    bones: Vec<BoneRef>,
    matrices: Vec<Mat4>,
}

impl BindPalette {
    /// Makes the palette of a surface whose bone indices are bound to `body` by `bindings`.
    pub fn new(body: &Anatomy, bindings: &[JointBinding]) -> Self {
        // `item_bone` is the id of a bone that only the item has, such as a skirt's, or 0 for none.
        let bone = |binding: &JointBinding| BoneRef {
            host_bone: binding.host_bone as u32,
            item_bone: binding.item_bone,
        };
        // `host_bone` is the body's bone. Only a bone that no vertex uses has no `inverse_bind`.
        let matrix = |binding: &JointBinding| {
            body.model_to_form
                * body.rig.bones[binding.host_bone].bind
                * binding.inverse_bind.unwrap_or_default()
        };
        Self {
            bones: bindings.iter().map(bone).collect(),
            matrices: bindings.iter().map(matrix).collect(),
        }
    }

    /// Returns the blended matrix that takes a vertex from its surface's space to form space.
    pub fn matrix(&self, vertex: &Vertex) -> Mat4 {
        skinning::skinning_matrix(vertex, &self.matrices)
    }

    /// Returns a vertex's position in form space, or the origin if that is not finite.
    fn position(&self, vertex: &Vertex) -> Vec3 {
        let position = skinning::skinned_position(vertex, &self.matrices);
        if math::is_finite(&position) {
            position
        } else {
            Vec3::zeros()
        }
    }

    fn weights(&self, vertex: &Vertex) -> SkinWeights {
        SkinWeights::mix(
            influences(vertex)
                .filter_map(|(joint, weight)| Some((*self.bones.get(joint)?, weight))),
        )
    }
}
