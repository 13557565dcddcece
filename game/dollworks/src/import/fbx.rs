//! Translates an FBX file, as `ufbx` reads it, into a glTF [`Document`], with Y up and in metres. A
//! take is FBX's word for an animation clip.
//!
//! The engine's FBX importer loses what would be needed to repair its result: the units, the
//! weights past the fourth, each mesh's bind pose, and all takes but one.

use super::{
    document::Document,
    fbx_clip, fbx_material,
    fbx_mesh::{self, InverseBinds, node_index, vec3},
    limits::{
        MAX_DEPTH, MAX_NODES, MAX_OFFSETS, MAX_SURFACES, MAX_TRIANGLES, MAX_VERTICES, check_limit,
        too_deep,
    },
    refusal::{Refusal, damaged, not_a_number},
    warnings::Warnings,
};
use serde_json::{Value, json};

/// The most memory that each of `ufbx`'s allocators may take, in bytes.
const ALLOCATOR_LIMIT_BYTES: usize = 1 << 30;

/// Both binary and text FBX files say "FBX" within this many bytes of their start.
const HEADER_BYTES: usize = 4096;

/// Translates the bytes of an FBX file: its materials, nodes, meshes and takes.
pub(super) fn translate(bytes: &[u8], warnings: &mut Warnings) -> Result<Document, Refusal> {
    let scene = load(bytes)?;
    check_totals(&scene)?;

    let mut document = Document::new(json!({ "asset": { "version": "2.0" } }));
    for material in &scene.materials {
        let appearance = fbx_material::read(&scene, material, &mut document.images);
        document.materials.push(appearance);
    }

    document.roots = scene
        .root_node
        .children
        .iter()
        .map(|node| node_index(node) as usize)
        .collect();
    let mut inverse_binds = InverseBinds::new();
    for node in scene.nodes.iter().filter(|node| !node.is_root) {
        let mut json = node_json(node)?;
        if let Some(mesh) = &node.mesh {
            if is_hidden(node) {
                json["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
            }
            fbx_mesh::add(
                &mut document,
                &mut json,
                node,
                mesh,
                &mut inverse_binds,
                warnings,
            )?;
        }
        document.push("nodes", json);
    }

    let mut total_keys = 0;
    for take in &scene.anim_stacks {
        fbx_clip::add(&mut document, &scene, take, &mut total_keys)?;
    }
    Ok(document)
}

/// Refuses a scene that is past a limit, before any of it is translated.
fn check_totals(scene: &ufbx::Scene) -> Result<(), Refusal> {
    check_limit("nodes", scene.nodes.len(), MAX_NODES)?;
    let surfaces = sum_over_meshes(scene, |mesh| mesh.material_parts.len());
    check_limit("surfaces", surfaces, MAX_SURFACES)?;
    let vertices = sum_over_meshes(scene, |mesh| mesh.num_vertices);
    check_limit("vertices", vertices, MAX_VERTICES)?;
    let triangles = sum_over_meshes(scene, |mesh| mesh.num_triangles);
    check_limit("triangles", triangles, MAX_TRIANGLES)?;
    let offsets = sum_over_meshes(scene, |mesh| {
        mesh.num_vertices * fbx_mesh::blend_shapes(mesh).count()
    });
    check_limit("blend shape offsets", offsets, MAX_OFFSETS)
}

/// Sums `count` over the mesh of each node. Each node gets a copy, so a shared mesh counts again.
fn sum_over_meshes(scene: &ufbx::Scene, count: fn(&ufbx::Mesh) -> usize) -> usize {
    scene
        .nodes
        .iter()
        .flat_map(|node| &node.mesh)
        .map(|mesh| count(mesh))
        .sum()
}

/// A glTF node with the name, children and local transform of an FBX node.
fn node_json(node: &ufbx::Node) -> Result<Value, Refusal> {
    let name = node.element.name.to_string();
    let translation = vec3(node.local_transform.translation);
    let rotation = quat(node.local_transform.rotation);
    let scale = vec3(node.local_transform.scale);
    let is_finite = translation
        .iter()
        .chain(&rotation)
        .chain(&scale)
        .all(|x| x.is_finite());
    if !is_finite {
        return Err(not_a_number(&format!("the transform of \"{name}\"")));
    }

    let children: Vec<_> = node
        .children
        .iter()
        .map(|child| node_index(child))
        .collect();
    Ok(json!({
        "name": name,
        "children": children,
        "translation": translation,
        "rotation": rotation,
        "scale": scale,
    }))
}

/// Whether a node or a group above it is hidden, or is a coarser level of a LOD group.
fn is_hidden(node: &ufbx::Node) -> bool {
    let mut ancestors = std::iter::successors(Some(node), |node| node.parent.as_deref());
    ancestors.any(|ancestor| {
        let is_coarse_level = ancestor.parent.as_ref().is_some_and(|parent| {
            parent.attrib_type == ufbx::ElementType::LodGroup
                && node_index(&parent.children[0]) != node_index(ancestor)
        });
        // Riggers hide bones without meaning to hide what those hold.
        is_coarse_level || (!ancestor.visible && ancestor.bone.is_none())
    })
}

/// Parses the file, and converts it to glTF's axes and units.
fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, Refusal> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // The conversion cannot go on the root, whose transform is overwritten when it is placed.
        space_conversion: ufbx::SpaceConversion::AdjustTransforms,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        // Maya writes -1 for each corner of a face that has no texture coordinates.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        generate_missing_normals: true,
        normalize_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        node_depth_limit: MAX_DEPTH as u32,
        temp_allocator: bounded_memory(),
        result_allocator: bounded_memory(),
        ..Default::default()
    };
    let header = String::from_utf8_lossy(&bytes[..bytes.len().min(HEADER_BYTES)]);
    if !header.contains("FBX") {
        return Err(
            "this is not an FBX file, whatever its name says. Export it as FBX or glTF.".into(),
        );
    }
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ufbx::ErrorType::NodeDepthLimit => too_deep(),
        _ => damaged(&error.description),
    })
}

/// The options of an allocator that refuses a file which needs too much memory.
pub(super) fn bounded_memory() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: ALLOCATOR_LIMIT_BYTES,
        ..Default::default()
    }
}

/// Converts a quaternion to single precision, in glTF's order.
pub(super) fn quat(q: ufbx::Quat) -> [f32; 4] {
    [q.x as f32, q.y as f32, q.z as f32, q.w as f32]
}
