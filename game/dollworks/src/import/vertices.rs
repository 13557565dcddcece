//! Checks and repairs vertex data: indices, normals, skin weights and tangents.

use super::{
    check::not_a_number,
    document::Document,
    limits::are_numbers,
    refusal::{Refusal, damaged},
};
use crate::math::{self, Mat4, Vec3};
use fyrox::{
    core::algebra::Vector4,
    scene::{
        graph::Graph,
        mesh::{
            Mesh,
            buffer::{VertexAttributeUsage, VertexReadTrait, VertexWriteTrait},
        },
    },
};
use gltf::mesh::Mode;
use half::f16;
use serde_json::Value;

type Influences = Vec<(u8, f32)>;

pub(super) fn repair(document: &mut Document, parsed: &gltf::Document) -> Result<(), Refusal> {
    for node in parsed.nodes() {
        let Some(mesh) = node.mesh() else { continue };
        let name = node.name().unwrap_or_default();
        for primitive in mesh.primitives() {
            let reader = primitive.reader(|_| Some(&document.bin));
            let positions: Vec<Vec3> =
                reader.read_positions().into_iter().flatten().map(Vec3::from).collect();
            if !are_numbers(positions.iter().flatten()) {
                return Err(not_a_number(&format!("a vertex of \"{name}\"")));
            }
            let indices: Vec<u32> = match reader.read_indices() {
                Some(indices) => indices.into_u32().collect(),
                None => (0..positions.len() as u32).collect(),
            };
            if indices.iter().any(|&index| index as usize >= positions.len()) {
                return Err(damaged(format!("a triangle of \"{name}\" uses a vertex that is not there")));
            }
            let shapes = reader
                .read_morph_targets()
                .flat_map(|(positions, normals, tangents)| [positions, normals, tangents]);
            // The engine keeps these as 16-bit floats.
            if !shapes.flatten().flatten().flatten().all(|x| x.abs() <= f16::MAX.to_f32()) {
                return Err(not_a_number(&format!("a blend shape of \"{name}\"")));
            }
            let has_normals =
                reader.read_normals().is_some_and(|mut normals| normals.all(|normal| are_numbers(&normal)));
            let transform =
                primitive.material().index().map(|i| &document.json["materials"][i]["uvTransform"]);
            let moved_uvs = reader
                .read_tex_coords(0)
                .and_then(|uvs| repaired_uvs(uvs.into_f32().collect(), transform.unwrap_or(&Value::Null)));
            let influences =
                node.skin().map(|skin| influences(&document.bin, &primitive, &skin, positions.len(), name));

            let mut attributes =
                document.json["meshes"][mesh.index()]["primitives"][primitive.index()]["attributes"].take();
            if !has_normals {
                let normals = normals(&positions, &indices, primitive.mode());
                attributes["NORMAL"] = document.push_floats(&normals).into();
            }
            if let Some(uvs) = moved_uvs {
                attributes["TEXCOORD_0"] = document.push_floats(&uvs).into();
            }
            if let Some(influences) = influences.transpose()? {
                document.push_influences(&mut attributes, influences.into_iter());
            }
            document.json["meshes"][mesh.index()]["primitives"][primitive.index()]["attributes"] = attributes;
        }
    }
    Ok(())
}

/// Every set of joints and weights. The engine would read the first set alone.
fn influences(
    bin: &[u8],
    primitive: &gltf::Primitive,
    skin: &gltf::Skin,
    count: usize,
    mesh: &str,
) -> Result<Vec<Influences>, Refusal> {
    let bones: Vec<_> = skin.joints().map(|joint| joint.name().unwrap_or_default()).collect();
    let binds = skin.reader(|_| Some(bin)).read_inverse_bind_matrices();
    let binds: Vec<Mat4> = binds.into_iter().flatten().take(bones.len()).map(Mat4::from).collect();
    if let Some((bone, _)) = bones.iter().zip(&binds).find(|(_, bind)| !are_numbers(*bind)) {
        return Err(not_a_number(&format!("the bind pose of \"{bone}\"")));
    }
    let flat: Vec<bool> = binds.iter().map(|bind| !bind.is_invertible()).collect();

    let reader = primitive.reader(|_| Some(bin));
    let mut vertices = vec![Influences::new(); count];
    for (joints, weights) in (0..).map_while(|set| reader.read_joints(set).zip(reader.read_weights(set))) {
        for (vertex, (joints, weights)) in vertices.iter_mut().zip(joints.into_u16().zip(weights.into_f32()))
        {
            for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                let Some(bone) = bones.get(joint as usize) else {
                    return Err(damaged(format!("\"{mesh}\" is weighted to a bone that is not there")));
                };
                if !are_numbers(&[weight]) {
                    return Err(not_a_number(&format!("a skin weight of \"{mesh}\"")));
                }
                if flat.get(joint as usize) == Some(&true) {
                    return Err(format!(
                        "the bind pose of \"{bone}\" has a scale of zero, so \"{mesh}\" would be invisible. Apply the armature's scale, and export again."
                    ));
                }
                vertex.push((joint as u8, weight));
            }
        }
    }
    Ok(vertices)
}

/// `None` if they can stay as they are.
fn repaired_uvs(uvs: Vec<[f32; 2]>, transform: &Value) -> Option<Vec<[f32; 2]>> {
    let is_sound = transform.is_null() && are_numbers(uvs.as_flattened());
    let moved = uvs.into_iter().map(uv_transform(transform));
    (!is_sound).then(|| moved.map(|uv| if are_numbers(&uv) { uv } else { [0.0; 2] }).collect())
}

/// The base colour's `KHR_texture_transform`, which then serves all of the material's textures.
fn uv_transform(transform: &Value) -> impl Fn([f32; 2]) -> [f32; 2] {
    let number = |value: &Value, unset| value.as_f64().unwrap_or(unset) as f32;
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    let [offset, scale] = [("offset", 0.0), ("scale", 1.0)]
        .map(|(key, unset)| [0, 1].map(|i| number(&transform[key][i], unset)));
    move |[u, v]| {
        let (u, v) = (u * scale[0], v * scale[1]);
        [offset[0] + cos * u + sin * v, offset[1] - sin * u + cos * v]
    }
}

fn normals(positions: &[Vec3], indices: &[u32], mode: Mode) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::zeros(); positions.len()];
    for (i, corners) in indices.windows(3).enumerate() {
        let triangle = match mode {
            Mode::TriangleFan => [indices[0], corners[1], corners[2]],
            Mode::TriangleStrip if i % 2 == 1 => [corners[1], corners[0], corners[2]],
            Mode::Triangles if i % 3 != 0 => continue,
            _ => [corners[0], corners[1], corners[2]],
        };
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        for index in triangle {
            sums[index as usize] += (b - a).cross(&(c - a));
        }
    }
    sums.into_iter()
        .map(|sum| sum.try_normalize(0.0).filter(|normal| normal.norm() > 0.5).unwrap_or(Vec3::y()).into())
        .collect()
}

/// With no texture coordinates, or with all of a triangle's on one spot of a palette, the engine's
/// tangents are zero or NaN, and the triangle is drawn black.
pub(super) fn repair_tangents(graph: &Graph) {
    let meshes = graph.linear_iter().filter_map(|node| node.cast::<Mesh>());
    for surface in meshes.flat_map(Mesh::surfaces) {
        let mut data = surface.data_ref().data_ref();
        for mut vertex in data.vertex_buffer.modify().iter_mut() {
            let (Ok(normal), Ok(tangent)) = (
                vertex.read_3_f32(VertexAttributeUsage::Normal),
                vertex.read_4_f32(VertexAttributeUsage::Tangent),
            ) else {
                continue;
            };
            // The shader divides by its length.
            let normal = math::direction(normal).unwrap_or_else(|| {
                vertex.write_3_f32(VertexAttributeUsage::Normal, Vec3::y()).ok();
                Vec3::y()
            });
            let usable =
                are_numbers(&tangent) && tangent.xyz().cross(&normal).norm() > 0.1 && tangent.w.abs() > 0.5;
            if !usable {
                let tangent: Vector4<f32> = math::perpendicular(normal).push(1.0);
                vertex.write_4_f32(VertexAttributeUsage::Tangent, tangent).ok();
            }
        }
    }
}
