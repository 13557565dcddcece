//! Translates an FBX file, as `ufbx` reads it, into a glTF [`Document`], with Y up and in metres. A
//! take is FBX's word for an animation clip.
//!
//! The engine's FBX importer loses what would be needed to repair its result: the units, the
//! weights past the fourth, each mesh's bind pose, and all takes but one.

use super::{
    document::Document,
    fbx_material,
    fbx_mesh::{self, InverseBinds, node_index, vec3},
    limits::{
        MAX_DEPTH, MAX_KEYS, MAX_NODES, MAX_OFFSETS, MAX_SURFACES, MAX_TRIANGLES, MAX_VERTICES,
        check_limit, too_deep,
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
        add_clip(&mut document, &scene, take, &mut total_keys)?;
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
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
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

fn bounded_memory() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: ALLOCATOR_LIMIT_BYTES,
        ..Default::default()
    }
}

fn quat(q: ufbx::Quat) -> [f32; 4] {
    [q.x as f32, q.y as f32, q.z as f32, q.w as f32]
}

/// Bakes a take into a glTF animation. `total_keys` counts the keys of all clips.
fn add_clip(
    document: &mut Document,
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    total_keys: &mut usize,
) -> Result<(), Refusal> {
    let options = ufbx::BakeOpts {
        trim_start_time: true,
        temp_allocator: bounded_memory(),
        result_allocator: bounded_memory(),
        ..Default::default()
    };
    let baked =
        ufbx::bake_anim(scene, &take.anim, options).map_err(|error| damaged(&error.description))?;
    *total_keys += baked
        .nodes
        .iter()
        .map(|node| node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len())
        .sum::<usize>();
    check_limit("keys", *total_keys, MAX_KEYS)?;

    let mut clip = Clip::default();
    // Node 0 is FBX's root, which the document leaves out.
    for keyed in baked.nodes.iter().filter(|keyed| keyed.typed_id != 0) {
        let node = node_index(&scene.nodes[keyed.typed_id as usize]);
        let translations = keyed
            .translation_keys
            .iter()
            .map(|key| (key.time, vec3(key.value)));
        clip.add_keys(document, node, "translation", translations);
        let rotations = keyed
            .rotation_keys
            .iter()
            .map(|key| (key.time, quat(key.value)));
        clip.add_keys(document, node, "rotation", rotations);
        let scales = keyed
            .scale_keys
            .iter()
            .map(|key| (key.time, vec3(key.value)));
        clip.add_keys(document, node, "scale", scales);
    }
    for node in &scene.nodes {
        clip.add_morph_weights(document, &baked, node, total_keys)?;
    }

    if !clip.channels.is_empty() {
        let name: &str = &take.element.name;
        document.push(
            "animations",
            json!({ "name": name, "channels": clip.channels, "samplers": clip.samplers }),
        );
    }
    Ok(())
}

/// The baked keys of a blend shape's weight, in percent, if the take animates it.
fn weight_keys<'a>(
    baked: &'a ufbx::BakedAnim,
    shape: &ufbx::BlendChannel,
) -> Option<&'a [ufbx::BakedVec3]> {
    let element = baked
        .elements
        .iter()
        .find(|element| element.element_id == shape.element.element_id)?;
    let property = element
        .props
        .iter()
        .find(|property| property.name == "DeformPercent")?;
    Some(&*property.keys)
}

/// A glTF animation that is being built.
#[derive(Default)]
struct Clip {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Clip {
    /// Adds a channel for the blend shapes of a node's mesh, if the take animates any of them.
    fn add_morph_weights(
        &mut self,
        document: &mut Document,
        baked: &ufbx::BakedAnim,
        node: &ufbx::Node,
        total_keys: &mut usize,
    ) -> Result<(), Refusal> {
        let shapes: Vec<_> = node
            .mesh
            .iter()
            .flat_map(|mesh| fbx_mesh::blend_shapes(mesh))
            .collect();

        // glTF keys all of a mesh's shapes together, so each is sampled at the key times of all.
        let mut times: Vec<f64> = shapes
            .iter()
            .filter_map(|shape| weight_keys(baked, shape))
            .flatten()
            .map(|key| key.time)
            .collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        *total_keys += times.len() * shapes.len();
        check_limit("keys", *total_keys, MAX_KEYS)?;

        let mut weights = Vec::new();
        for &time in &times {
            for &shape in &shapes {
                // The keys are in percent, with the number in `x`. A shape with no keys keeps its
                // default weight, which is a fraction already.
                let weight = match weight_keys(baked, shape) {
                    Some(keys) => ufbx::evaluate_baked_vec3(keys, time).x / 100.0,
                    None => shape.weight,
                };
                weights.push([weight as f32]);
            }
        }
        self.add_channel(document, node_index(node), "weights", &times, &weights);
        Ok(())
    }

    /// Adds a channel from pairs of a time in seconds and a value.
    fn add_keys<const N: usize>(
        &mut self,
        document: &mut Document,
        node: u32,
        path: &str,
        keys: impl Iterator<Item = (f64, [f32; N])>,
    ) {
        let (times, values): (Vec<_>, Vec<_>) = keys.unzip();
        self.add_channel(document, node, path, &times, &values);
    }

    /// Adds a channel and its sampler, unless it has no keys. `path` is glTF's name for the
    /// property.
    fn add_channel<const N: usize>(
        &mut self,
        document: &mut Document,
        node: u32,
        path: &str,
        times: &[f64],
        values: &[[f32; N]],
    ) {
        if times.is_empty() {
            return;
        }
        let times: Vec<_> = times.iter().map(|&time| [time as f32]).collect();
        let sampler = self.samplers.len();
        let target = json!({ "node": node, "path": path });
        self.channels
            .push(json!({ "sampler": sampler, "target": target }));

        let input = document.push_floats(&times);
        let output = document.push_floats(values);
        self.samplers
            .push(json!({ "input": input, "output": output }));
    }
}
