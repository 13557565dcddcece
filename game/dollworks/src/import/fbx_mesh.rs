//! Translates one FBX mesh, with its skin and blend shapes, into glTF.

use super::{
    document::Document,
    limits::{MAX_FILE_MIB, limit},
    refusal::Refusal,
    skins::{self, Influences},
    warnings::Warnings,
};
use crate::material::{shader, texels};
use serde_json::{Value, json};
use std::collections::HashMap;

/// The first inverse bind matrix seen for each bone.
pub(super) type Binds = HashMap<u32, [f32; 16]>;

pub(super) fn add(
    document: &mut Document,
    json: &mut Value,
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    binds: &mut Binds,
    warnings: &mut Warnings,
) -> Result<(), Refusal> {
    let shapes: Vec<_> = blend_shapes(mesh).collect();
    let skin = mesh
        .skin_deformers
        .first()
        .filter(|skin| !skin.weights.is_empty());
    let influences = skin.map(|skin| add_skin(document, json, skin, binds));

    let mut primitives = Vec::new();
    for part in mesh
        .material_parts
        .iter()
        .filter(|part| part.num_triangles > 0)
    {
        let material = node
            .materials
            .get(part.index as usize)
            .map(|material| material.element.typed_id as usize);
        let appearance = material.map(|material| &document.materials[material]);
        let mut sets: Vec<_> = appearance
            .iter()
            .flat_map(|own| own.mappings())
            .map(|mapping| mapping.set as usize)
            .chain([0])
            .collect();
        sets.retain(|&set| set < mesh.uv_sets.len());
        sets.sort();
        sets.dedup();
        // As in Blender, a material hides the vertex colours. In games they are mostly masks.
        let is_painted = mesh.vertex_color.exists && material.is_none();
        if let Some(own) =
            appearance.filter(|own| own.texture(shader::BASE).is_none() && has_colours(mesh))
        {
            warnings.about_material(&own.name, "the mesh's vertex colours are not shown. To see them, export it with no material, or as glTF");
        }
        let (corners, indices) = triangulate(mesh, part, &sets, is_painted);
        // A vertex is split wherever its faces disagree, so only now is their number known.
        let bytes = document.bin.len() + corners.len() * size_of::<[f32; 3]>() * (2 + shapes.len());
        limit("MiB of geometry", bytes >> 20, 3 * MAX_FILE_MIB)?;
        let vertices = || {
            corners
                .iter()
                .map(|&corner| mesh.vertex_indices[corner] as usize)
        };
        let vectors = |list: &ufbx::VertexVec3| {
            corners
                .iter()
                .map(|&corner| vec3(list[corner]))
                .collect::<Vec<_>>()
        };
        let mut attributes = json!({
            "POSITION": document.push_floats(&vectors(&mesh.vertex_position)),
            "NORMAL": document.push_floats(&vectors(&mesh.vertex_normal)),
        });
        for &set in &sets {
            let uvs: Vec<_> = corners
                .iter()
                .map(|&corner| uv(mesh, set, corner))
                .collect();
            attributes[format!("TEXCOORD_{set}")] = document.push_floats(&uvs).into();
        }
        if is_painted {
            let colours: Vec<_> = corners
                .iter()
                .map(|&corner| colour(mesh, corner).map(texels::linear))
                .collect();
            attributes["COLOR_0"] = document.push_floats(&colours).into();
        }
        if let Some(influences) = &influences {
            let strongest = vertices().map(|vertex| {
                skins::strongest(influences.get(vertex).cloned().unwrap_or_default())
            });
            let (joints, weights): (Vec<_>, Vec<_>) = strongest
                .map(|four| (four.map(|one| one.0), four.map(|one| one.1)))
                .unzip();
            attributes["JOINTS_0"] = document.push_joints(&joints).into();
            attributes["WEIGHTS_0"] = document.push_floats(&weights).into();
        }
        let mut primitive = json!({ "attributes": attributes, "indices": document.push_indices(&indices), "material": material });
        let targets = shapes
            .iter()
            .filter_map(|channel| channel.target_shape.as_ref())
            .map(|shape| {
                let offsets = vertices()
                    .map(|vertex| vec3(ufbx::get_blend_shape_vertex_offset(shape, vertex)));
                json!({ "POSITION": document.push_floats(&offsets.collect::<Vec<_>>()) })
            });
        primitive["targets"] = targets.collect();
        primitives.push(primitive);
    }

    let weights: Vec<f64> = shapes.iter().map(|shape| shape.weight).collect();
    // Some exporters put the name of the deformer, and a dot, before the shape's.
    let name = |shape: &&ufbx::BlendChannel| {
        let name: &str = &shape.element.name;
        let inner = |deformer: &ufbx::Ref<ufbx::BlendDeformer>| {
            name.strip_prefix(&*deformer.element.name)?
                .strip_prefix('.')
        };
        mesh.blend_deformers
            .iter()
            .find_map(inner)
            .unwrap_or(name)
            .to_owned()
    };
    let names: Vec<_> = shapes.iter().map(name).collect();
    let mesh =
        json!({ "primitives": primitives, "weights": weights, "extras": { "targetNames": names } });
    json["mesh"] = document.push("meshes", mesh).into();
    Ok(())
}

pub(super) fn blend_shapes(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    let channels = mesh
        .blend_deformers
        .iter()
        .flat_map(|deformer| &deformer.channels);
    channels.filter(|channel| channel.target_shape.is_some())
}

fn uv(mesh: &ufbx::Mesh, set: usize, corner: usize) -> [f32; 2] {
    let uvs = &mesh.uv_sets[set].vertex_uv;
    let uv = if uvs.exists {
        uvs[corner]
    } else {
        Default::default()
    };
    [uv.x as f32, 1.0 - uv.y as f32]
}

/// In sRGB.
fn colour(mesh: &ufbx::Mesh, corner: usize) -> [f32; 3] {
    let ufbx::Vec4 { x, y, z, .. } = mesh.vertex_color[corner];
    vec3(ufbx::Vec3 { x, y, z })
}

/// Black, white and grey say nothing.
fn has_colours(mesh: &ufbx::Mesh) -> bool {
    mesh.vertex_color
        .values
        .iter()
        .any(|colour| colour.x != colour.y || colour.y != colour.z)
}

/// The distinct face corners of a part, and its triangles as indices into them.
fn triangulate(
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    uv_sets: &[usize],
    is_painted: bool,
) -> (Vec<usize>, Vec<u32>) {
    let (mut corners, mut indices, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
    let mut triangles = vec![0; mesh.max_face_triangles * 3];
    for &face in &part.face_indices {
        let count = ufbx::triangulate_face(&mut triangles, mesh, mesh.faces[face as usize]);
        for corner in triangles[..count as usize * 3]
            .iter()
            .map(|&corner| corner as usize)
        {
            let normal = vec3(mesh.vertex_normal[corner]).map(f32::to_bits);
            // A vertex draws two sets at most, beside the first.
            let uvs: [_; 3] = std::array::from_fn(|i| {
                uv_sets
                    .get(i)
                    .map(|&set| uv(mesh, set, corner).map(f32::to_bits))
            });
            let colour = is_painted.then(|| colour(mesh, corner).map(f32::to_bits));
            let key = (mesh.vertex_indices[corner], normal, uvs, colour);
            indices.push(*seen.entry(key).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            }));
        }
    }
    (corners, indices)
}

/// Returns the influences on each of the mesh's vertices.
fn add_skin(
    document: &mut Document,
    json: &mut Value,
    skin: &ufbx::SkinDeformer,
    binds: &mut Binds,
) -> Vec<Influences> {
    let clusters = skin
        .clusters
        .iter()
        .filter_map(|cluster| Some((cluster, cluster.bone_node.as_ref()?)));
    let mut clusters: Vec<_> = clusters.collect();
    // A vertex with no weight follows the first bone.
    clusters.sort_by_key(|(_, bone)| bone.node_depth);

    let mut influences = vec![Vec::new(); skin.vertices.len()];
    let (mut joints, mut matrices) = (Vec::new(), Vec::new());
    for (joint, (cluster, bone)) in clusters.into_iter().enumerate() {
        for (&vertex, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            if let Some(influences) = influences.get_mut(vertex as usize) {
                influences.push((joint as u16, weight as f32));
            }
        }
        let m = &cluster.geometry_to_bone;
        let matrix = [
            m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03,
            m.m13, m.m23, 1.0,
        ];
        let matrix = matrix.map(|x| x as f32);
        // The engine adds a node wherever two skins' matrices differ at all, if only by rounding.
        let first = *binds.entry(node_index(bone)).or_insert(matrix);
        let size = matrix[..3].iter().map(|x| x.abs()).sum::<f32>();
        let same = first
            .iter()
            .zip(matrix)
            .all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs().max(size));
        joints.push(node_index(bone));
        matrices.push(if same { first } else { matrix });
    }
    let skin = json!({ "joints": joints, "inverseBindMatrices": document.push_floats(&matrices) });
    json["skin"] = document.push("skins", skin).into();
    influences
}

/// FBX's own root, which comes first, is left out.
pub(super) fn node_index(node: &ufbx::Node) -> u32 {
    node.element.typed_id.saturating_sub(1)
}

pub(super) fn vec3(v: ufbx::Vec3) -> [f32; 3] {
    [v.x as f32, v.y as f32, v.z as f32]
}
