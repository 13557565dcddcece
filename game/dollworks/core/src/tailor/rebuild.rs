//! Turns a welded mesh whose points have moved back into skinned surfaces.
//!
//! Normals, tangents and morph targets are rotated with the faces round them and not worked out
//! afresh, so the shading that the maker chose is kept.
//!
//! A *welded mesh* has one point for all the vertices at one position. *Form space* has a body in
//! its bind pose, upright, facing +Z, standing on Y = 0 and scaled to 1.7 m tall. The body's *main
//! mesh* is the one with the most joints.

use super::{
    anatomy::Anatomy,
    barycentric::{AREA_MAGNIFICATION, area_vector},
    skin_weights::{BoneRef, SkinWeights},
    welded_mesh::{BindPalette, WeldedMesh},
};
use crate::{
    math::{self, Mat4, Vec3},
    mesh::{MAX_BONES, Vertex},
    rig::{JointBinding, SkinnedSurface},
};
use nalgebra::Matrix3;

/// Returns copies of `surfaces` with the positions and skin weights of `mesh`, in the space of the
/// body's main mesh. It fails if a surface would need too many bones.
///
/// `mesh` was welded from `surfaces`, and `original_points` has its points as they were then.
pub fn rebuild(
    body: &Anatomy,
    surfaces: &[SkinnedSurface],
    original_points: &[Vec3],
    mesh: &WeldedMesh,
) -> Result<Vec<SkinnedSurface>, String> {
    let form_to_mesh = math::inverse(&(body.model_to_form * body.mesh_to_model));
    let vectors_to_mesh = math::linear(&form_to_mesh);
    let rebuilder = Rebuilder {
        body,
        mesh,
        point_faces: faces_round_points(original_points, mesh),
        form_to_mesh,
        vectors_to_mesh,
        normals_to_mesh: math::cofactors(&vectors_to_mesh),
    };
    surfaces
        .iter()
        .zip(&mesh.vertex_points)
        .map(|(surface, vertex_points)| rebuilder.rebuild_surface(surface, vertex_points))
        .collect()
}

/// The area vector of one face, before and after its points moved.
#[derive(Clone, Copy)]
struct FaceChange {
    before: Vec3,
    after: Vec3,
}

/// The matrices for a morph target's offsets at one vertex: of position, normal and tangent.
type MorphTransforms = [Matrix3<f32>; 3];

/// What all of an item's surfaces need in order to be rebuilt.
struct Rebuilder<'a> {
    body: &'a Anatomy,
    mesh: &'a WeldedMesh,
    /// The faces round each of the mesh's points.
    point_faces: Vec<Vec<FaceChange>>,
    /// The transform from form space to the space of the body's main mesh.
    form_to_mesh: Mat4,
    /// The same transform for offsets and tangents.
    vectors_to_mesh: Matrix3<f32>,
    /// The same transform for normals.
    normals_to_mesh: Matrix3<f32>,
}

impl Rebuilder<'_> {
    /// Rebuilds one surface. `vertex_points` has the mesh's point for each of its vertices.
    fn rebuild_surface(
        &self,
        surface: &SkinnedSurface,
        vertex_points: &[u32],
    ) -> Result<SkinnedSurface, String> {
        let mut geometry = surface.geometry.read();
        let palette = BindPalette::new(self.body, &surface.joint_bindings);
        let has_morph_targets = geometry.morph_targets.is_some();

        let mut bones: Vec<BoneRef> = Vec::new();
        let mut morph_transforms: Vec<MorphTransforms> = Vec::new();
        for (vertex, &point) in geometry.vertices.iter_mut().zip(vertex_points) {
            let point = point as usize;
            let transforms = self.move_vertex(vertex, point, &palette);
            if has_morph_targets {
                morph_transforms.push(transforms);
            }
            bind_vertex(vertex, &self.mesh.weights[point], &mut bones);
        }
        if bones.len() > MAX_BONES {
            return Err(format!(
                "one of its surfaces would need over {MAX_BONES} bones"
            ));
        }

        // Keep every morph target, and transform its offsets to match the moved vertices.
        geometry.edit_shapes(
            |_| true,
            |vertex, offsets| {
                std::array::from_fn(|attribute| {
                    morph_transforms[vertex][attribute] * offsets[attribute]
                })
            },
        );
        Ok(SkinnedSurface {
            // `store_alike` puts the new geometry in the same kind of storage as the old.
            geometry: surface.geometry.store_alike(geometry),
            joint_bindings: bones.into_iter().map(|bone| self.binding(bone)).collect(),
        })
    }

    /// Moves a vertex to its point, and rotates its normal and tangent with the faces there.
    /// Returns the transforms that its morph target offsets need to match.
    fn move_vertex(
        &self,
        vertex: &mut Vertex,
        point: usize,
        palette: &BindPalette,
    ) -> MorphTransforms {
        // The palette's skinning matrix takes the original vertex to form space.
        let vectors_to_form = math::linear(&palette.matrix(vertex));
        let normals_to_form = math::cofactors(&vectors_to_form);
        let (rotation, scale) =
            surface_change(&self.point_faces[point], normals_to_form * vertex.normal);

        // Each goes into form space, rotates there, and comes out in the main mesh's space.
        let for_vectors = self.vectors_to_mesh * rotation * vectors_to_form;
        let for_normals = self.normals_to_mesh * rotation * normals_to_form;
        let for_normals = normalising(for_normals, vertex.normal);
        let for_tangents = normalising(for_vectors, vertex.tangent.xyz());

        // A transform that mirrors also flips the bitangent.
        let handedness = vertex.tangent.w * for_vectors.determinant().signum();
        vertex.position = math::point(&self.form_to_mesh, self.mesh.points[point]);
        vertex.normal = for_normals * vertex.normal;
        vertex.tangent = (for_tangents * vertex.tangent.xyz()).push(handedness);

        [for_vectors * scale, for_normals, for_tangents]
    }

    /// Binds a bone to geometry that is in the main mesh's space and the bind pose.
    fn binding(&self, bone: BoneRef) -> JointBinding {
        // The host is the body that wears the item, so this is an index into the body's rig.
        let host_bone = bone.host_bone as usize;
        let model_to_bone = math::inverse(&self.body.rig.bones[host_bone].bind);
        JointBinding {
            host_bone,
            // The id of the item's own bone under `host_bone`, such as a skirt's, or 0 for none.
            item_bone: bone.item_bone,
            inverse_bind: Some(model_to_bone * self.body.mesh_to_model),
        }
    }
}

fn faces_round_points(original_points: &[Vec3], mesh: &WeldedMesh) -> Vec<Vec<FaceChange>> {
    let mut point_faces = vec![Vec::new(); original_points.len()];
    for triangle in &mesh.triangles {
        let face = FaceChange {
            before: area_vector(original_points, triangle),
            after: area_vector(&mesh.points, triangle),
        };
        for &corner in triangle {
            point_faces[corner as usize].push(face);
        }
    }
    point_faces
}

/// Returns the rotation and the linear scale that the surface round a vertex has undergone.
/// `normal` is the vertex's original normal in form space, of any length.
fn surface_change(faces: &[FaceChange], normal: Vec3) -> (Matrix3<f32>, f32) {
    /// A face counts if the cosine between it and the normal is above this. Any other is on the far
    /// side of a sharp edge.
    const MIN_SMOOTH_COSINE: f32 = 0.5;
    /// Below this magnified area, the faces are too small to give a scale.
    const MIN_AREA: f32 = 1e-6;

    let smooth_faces = || {
        faces.iter().filter(|face| {
            face.before.dot(&normal) > MIN_SMOOTH_COSINE * face.before.norm() * normal.norm()
        })
    };
    // The areas are magnified so that those of small faces still have a direction.
    let before = smooth_faces().map(|face| face.before).sum::<Vec3>() * AREA_MAGNIFICATION;
    let after = smooth_faces().map(|face| face.after).sum::<Vec3>() * AREA_MAGNIFICATION;

    let rotation = math::arc(before, after).to_rotation_matrix().into_inner();
    let scale = if before.norm() > MIN_AREA {
        (after.norm() / before.norm()).sqrt()
    } else {
        1.0
    };
    (rotation, scale)
}

/// Scales a transform so that it takes `vector` to a unit vector.
fn normalising(transform: Matrix3<f32>, vector: Vec3) -> Matrix3<f32> {
    transform / (transform * vector).norm().max(f32::MIN_POSITIVE)
}

/// Writes skin weights into a vertex, as indices into `bones`. It appends the bones that are new.
pub(super) fn bind_vertex(vertex: &mut Vertex, weights: &SkinWeights, bones: &mut Vec<BoneRef>) {
    vertex.bone_indices = [0; 4];
    vertex.bone_weights = [0.0; 4];
    for (slot, (bone, weight)) in weights.iter().enumerate() {
        let index = bones
            .iter()
            .position(|&known| known == bone)
            .unwrap_or(bones.len());
        if index == bones.len() {
            bones.push(bone);
        }
        vertex.bone_indices[slot] = index as u8;
        vertex.bone_weights[slot] = weight;
    }
}
