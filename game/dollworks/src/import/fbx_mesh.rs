//! Translates one FBX mesh, with its skin and blend shapes, into glTF.
//!
//! A part is the faces of a mesh that share one material, and becomes one glTF primitive. A corner
//! is one face's use of a vertex, with its normal, UVs and colour.

use super::{
    appearance::Appearance,
    document::Document,
    limits::{MAX_FILE_MIB, check_limit},
    refusal::Refusal,
    skins::{self, Influences},
    warnings::Warnings,
};
use crate::material::{shader, texels};
use serde_json::{Value, json};
use std::collections::HashMap;

/// The first inverse bind matrix seen for each bone, by the bone's node index.
pub(super) type InverseBinds = HashMap<u32, [f32; 16]>;

/// The size limit of the translated geometry, in MiB. It outgrows the file, which is compressed.
const MAX_GEOMETRY_MIB: usize = 3 * MAX_FILE_MIB;

/// Inverse bind matrices that differ by less than this fraction count as equal.
const BIND_TOLERANCE: f32 = 1e-5;

/// Adds a node's mesh and skin to the document, and refers to them from the node's JSON.
pub(super) fn add(
    document: &mut Document,
    node_json: &mut Value,
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    inverse_binds: &mut InverseBinds,
    warnings: &mut Warnings,
) -> Result<(), Refusal> {
    warn_of_dropped_deformers(mesh, warnings);

    let mut influences = None;
    if let Some(skin) = mesh.skin_deformers.first()
        && !skin.weights.is_empty()
    {
        influences = Some(add_skin(document, node_json, skin, inverse_binds));
    }

    let mut primitives = Vec::new();
    for part in &mesh.material_parts {
        if part.num_triangles > 0 {
            let primitive =
                add_primitive(document, node, mesh, part, influences.as_deref(), warnings)?;
            primitives.push(primitive);
        }
    }

    let weights: Vec<f64> = blend_shapes(mesh).map(|shape| shape.weight).collect();
    let names: Vec<String> = blend_shapes(mesh)
        .map(|shape| blend_shape_name(mesh, shape))
        .collect();
    let mesh_json =
        json!({ "primitives": primitives, "weights": weights, "extras": { "targetNames": names } });
    node_json["mesh"] = document.push("meshes", mesh_json).into();
    Ok(())
}

/// Warns of the kinds of skinning and of blend shape that glTF and the engine lack.
fn warn_of_dropped_deformers(mesh: &ufbx::Mesh, warnings: &mut Warnings) {
    use ufbx::SkinningMethod::{BlendedDqLinear, DualQuaternion};

    if mesh
        .skin_deformers
        .iter()
        .any(|skin| matches!(skin.skinning_method, DualQuaternion | BlendedDqLinear))
    {
        warnings.add("dual quaternion skinning is drawn as linear skinning, so joints look thinner when they bend or twist far.");
    }
    if blend_shapes(mesh).any(|shape| shape.keyframes.len() > 1) {
        warnings.add(
            "in-between shapes are left out, so a blend shape moves straight to its full target.",
        );
    }
}

/// Adds the accessors for the faces of one material, and returns their glTF primitive.
/// `influences` has an entry for each vertex of a skinned mesh.
fn add_primitive(
    document: &mut Document,
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    influences: Option<&[Influences]>,
    warnings: &mut Warnings,
) -> Result<Value, Refusal> {
    let material = node
        .materials
        .get(part.index as usize)
        .map(|material| material.element.typed_id as usize);
    let appearance = material.map(|material| &document.materials[material]);
    let uv_sets = used_uv_sets(mesh, appearance);

    // As in Blender, a material hides the vertex colours. In games they are mostly masks.
    let has_vertex_colours = mesh.vertex_color.exists && material.is_none();
    if let Some(appearance) = appearance
        && appearance.texture(shader::BASE).is_none()
        && has_colours(mesh)
    {
        let effect = "the mesh's vertex colours are not shown. \
            To see them, export it with no material, or as glTF";
        warnings.about_material(&appearance.name, effect);
    }

    // A vertex is split wherever its faces give it different attributes, so the number of vertices
    // is known only after triangulation. Each has a position, a normal, and an offset for each
    // blend shape.
    let (corners, indices) = triangulate(mesh, part, &uv_sets, has_vertex_colours);
    let vectors_per_vertex = 2 + blend_shapes(mesh).count();
    let bytes = document.bin.len() + corners.len() * size_of::<[f32; 3]>() * vectors_per_vertex;
    check_limit("MiB of geometry", bytes >> 20, MAX_GEOMETRY_MIB)?;

    let mut attributes = add_attributes(document, mesh, &corners, &uv_sets, has_vertex_colours);
    if let Some(influences) = influences {
        let mut joints = Vec::with_capacity(corners.len());
        let mut weights = Vec::with_capacity(corners.len());
        for &corner in &corners {
            let vertex = mesh.vertex_indices[corner] as usize;
            let strongest = skins::strongest(influences.get(vertex).cloned().unwrap_or_default());
            joints.push(strongest.map(|(joint, _)| joint));
            weights.push(strongest.map(|(_, weight)| weight));
        }
        attributes["JOINTS_0"] = document.push_joints(&joints).into();
        attributes["WEIGHTS_0"] = document.push_floats(&weights).into();
    }

    let indices = document.push_indices(&indices);
    let mut primitive =
        json!({ "attributes": attributes, "indices": indices, "material": material });
    primitive["targets"] = add_morph_targets(document, mesh, &corners).into();
    Ok(primitive)
}

/// The UV sets to import, in order: the first, and those that the material's textures use.
fn used_uv_sets(mesh: &ufbx::Mesh, appearance: Option<&Appearance>) -> Vec<usize> {
    let mut sets = vec![0];
    if let Some(appearance) = appearance {
        for mapping in appearance.mappings() {
            sets.push(mapping.set as usize);
        }
    }
    sets.retain(|&set| set < mesh.uv_sets.len());
    sets.sort();
    sets.dedup();
    sets
}

/// Adds the positions, normals, UVs and colours of `corners`, and returns glTF's `attributes`.
fn add_attributes(
    document: &mut Document,
    mesh: &ufbx::Mesh,
    corners: &[usize],
    uv_sets: &[usize],
    has_vertex_colours: bool,
) -> Value {
    let positions: Vec<_> = corners
        .iter()
        .map(|&corner| vec3(mesh.vertex_position[corner]))
        .collect();
    let normals: Vec<_> = corners.iter().map(|&corner| normal(mesh, corner)).collect();
    let positions = document.push_floats(&positions);
    let normals = document.push_floats(&normals);
    let mut attributes = json!({ "POSITION": positions, "NORMAL": normals });

    for &set in uv_sets {
        let uvs: Vec<_> = corners
            .iter()
            .map(|&corner| uv(mesh, set, corner))
            .collect();
        attributes[format!("TEXCOORD_{set}")] = document.push_floats(&uvs).into();
    }
    if has_vertex_colours {
        let colours: Vec<_> = corners
            .iter()
            .map(|&corner| colour(mesh, corner).map(texels::linear))
            .collect();
        attributes["COLOR_0"] = document.push_floats(&colours).into();
    }
    attributes
}

/// Adds each blend shape's position offsets at `corners`, and returns glTF's morph targets.
fn add_morph_targets(document: &mut Document, mesh: &ufbx::Mesh, corners: &[usize]) -> Vec<Value> {
    let mut targets = Vec::new();
    for shape in blend_shapes(mesh).filter_map(|channel| channel.target_shape.as_ref()) {
        let offsets: Vec<_> = corners
            .iter()
            .map(|&corner| mesh.vertex_indices[corner] as usize)
            .map(|vertex| vec3(ufbx::get_blend_shape_vertex_offset(shape, vertex)))
            .collect();
        let accessor = document.push_floats(&offsets);
        targets.push(json!({ "POSITION": accessor }));
    }
    targets
}

/// A blend shape's name, without the deformer's name and the dot that some exporters put before it.
fn blend_shape_name(mesh: &ufbx::Mesh, shape: &ufbx::BlendChannel) -> String {
    let name: &str = &shape.element.name;
    for deformer in &mesh.blend_deformers {
        if let Some(rest) = name.strip_prefix(&*deformer.element.name)
            && let Some(short_name) = rest.strip_prefix('.')
        {
            return short_name.to_owned();
        }
    }
    name.to_owned()
}

/// The blend channels of a mesh that have a shape.
pub(super) fn blend_shapes(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    let channels = mesh
        .blend_deformers
        .iter()
        .flat_map(|deformer| &deformer.channels);
    channels.filter(|channel| channel.target_shape.is_some())
}

/// The value of one attribute at a face corner. `None` if the file maps no value to that corner.
fn corner_value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// The normal of a face corner, or that of its face if the file gives it none.
fn normal(mesh: &ufbx::Mesh, corner: usize) -> [f32; 3] {
    let normals = &mesh.vertex_normal;
    let normal = corner_value(&normals.values, &normals.indices, corner).unwrap_or_else(|| {
        let faces_begun = mesh
            .faces
            .partition_point(|face| face.index_begin as usize <= corner);
        ufbx::get_weighted_face_normal(&mesh.vertex_position, mesh.faces[faces_begun - 1])
    });
    vec3(normal)
}

/// The texture coordinates of a face corner, with V flipped to run down as in glTF.
fn uv(mesh: &ufbx::Mesh, set: usize, corner: usize) -> [f32; 2] {
    let uvs = &mesh.uv_sets[set].vertex_uv;
    let uv = corner_value(&uvs.values, &uvs.indices, corner).unwrap_or_default();
    [uv.x as f32, 1.0 - uv.y as f32]
}

/// The vertex colour of a face corner, in sRGB.
fn colour(mesh: &ufbx::Mesh, corner: usize) -> [f32; 3] {
    let colours = &mesh.vertex_color;
    match corner_value(&colours.values, &colours.indices, corner) {
        Some(ufbx::Vec4 { x, y, z, .. }) => vec3(ufbx::Vec3 { x, y, z }),
        None => [1.0; 3],
    }
}

/// Whether any vertex colour has a hue. Black, white and grey are not worth a warning.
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
    has_vertex_colours: bool,
) -> (Vec<usize>, Vec<u32>) {
    let mut corners = Vec::new();
    let mut indices = Vec::new();
    let mut index_by_attributes = HashMap::new();
    let mut triangles = vec![0; mesh.max_face_triangles * 3];
    for &face in &part.face_indices {
        let count = ufbx::triangulate_face(&mut triangles, mesh, mesh.faces[face as usize]);
        for corner in triangles[..count as usize * 3]
            .iter()
            .map(|&corner| corner as usize)
        {
            let normal = normal(mesh, corner).map(f32::to_bits);
            // `uv_sets` has three at most that matter: the first set, and the two that the
            // material's textures can be drawn with.
            let uvs: [_; 3] = std::array::from_fn(|i| {
                uv_sets
                    .get(i)
                    .map(|&set| uv(mesh, set, corner).map(f32::to_bits))
            });
            let colour = has_vertex_colours.then(|| colour(mesh, corner).map(f32::to_bits));
            let key = (mesh.vertex_indices[corner], normal, uvs, colour);
            let index = *index_by_attributes.entry(key).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            });
            indices.push(index);
        }
    }
    (corners, indices)
}

/// Adds a skin to the document and the node. Returns the influences on each of the mesh's vertices.
fn add_skin(
    document: &mut Document,
    node_json: &mut Value,
    skin: &ufbx::SkinDeformer,
    inverse_binds: &mut InverseBinds,
) -> Vec<Influences> {
    // A cluster is one bone of the skin, with the vertices that it moves and their weights.
    let clusters = skin
        .clusters
        .iter()
        .filter_map(|cluster| Some((cluster, cluster.bone_node.as_ref()?)));
    let mut clusters: Vec<_> = clusters.collect();
    // A vertex with no weight follows the first bone, so that should be the one nearest the root.
    clusters.sort_by_key(|(_, bone)| bone.node_depth);

    let mut influences = vec![Vec::new(); skin.vertices.len()];
    let mut joints = Vec::new();
    let mut matrices = Vec::new();
    for (joint, (cluster, bone)) in clusters.into_iter().enumerate() {
        for (&vertex, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            if let Some(influences) = influences.get_mut(vertex as usize) {
                influences.push((joint as u16, weight as f32));
            }
        }

        // The importer adds a node wherever two skins' matrices for a bone differ at all, so a
        // matrix that differs from the first only by rounding is replaced with it.
        let matrix = column_major(&cluster.geometry_to_bone);
        let first = *inverse_binds.entry(node_index(bone)).or_insert(matrix);
        let is_same = nearly_equal(first, matrix);
        joints.push(node_index(bone));
        matrices.push(if is_same { first } else { matrix });
    }

    let skin = json!({ "joints": joints, "inverseBindMatrices": document.push_floats(&matrices) });
    node_json["skin"] = document.push("skins", skin).into();
    influences
}

/// An affine transform as glTF stores it: a 4x4 matrix, column by column.
fn column_major(m: &ufbx::Matrix) -> [f32; 16] {
    let elements = [
        m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03, m.m13,
        m.m23, 1.0,
    ];
    elements.map(|x| x as f32)
}

/// Whether two matrices differ only by rounding, relative to each element or to the matrix's scale.
fn nearly_equal(first: [f32; 16], matrix: [f32; 16]) -> bool {
    // The size of the first column stands for the matrix's scale.
    let scale = matrix[..3].iter().map(|x| x.abs()).sum::<f32>();
    first
        .iter()
        .zip(matrix)
        .all(|(a, b)| (a - b).abs() <= BIND_TOLERANCE * b.abs().max(scale))
}

/// A node's index in the document, which leaves out FBX's first node, the root.
pub(super) fn node_index(node: &ufbx::Node) -> u32 {
    node.element.typed_id.saturating_sub(1)
}

/// Converts a vector to single precision.
pub(super) fn vec3(v: ufbx::Vec3) -> [f32; 3] {
    [v.x as f32, v.y as f32, v.z as f32]
}
