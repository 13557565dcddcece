//! Translates an FBX file, as `ufbx` reads it, into a glTF [`Document`], upright and in metres.
//!
//! The engine's own FBX importer has by then lost what we would need to repair its result: the units,
//! the weights past the fourth, each mesh's own bind pose, and all takes but one.

use super::{
    document::Document,
    fbx_material,
    fbx_mesh::{self, Binds, node_index, vec3},
    limits::{
        MAX_DEPTH, MAX_KEYS, MAX_NODES, MAX_OFFSETS, MAX_SURFACES, MAX_VERTICES, limit, too_deep,
    },
    refusal::{Refusal, damaged, not_a_number},
    warnings::Warnings,
};
use serde_json::{Value, json};

pub(super) fn translate(bytes: &[u8], warnings: &mut Warnings) -> Result<Document, Refusal> {
    let scene = load(bytes)?;
    limit("nodes", scene.nodes.len(), MAX_NODES)?;
    // Each node gets a copy of its mesh.
    let total = |count: fn(&ufbx::Mesh) -> usize| {
        scene
            .nodes
            .iter()
            .flat_map(|node| &node.mesh)
            .map(|mesh| count(mesh))
            .sum()
    };
    limit(
        "surfaces",
        total(|mesh| mesh.material_parts.len()),
        MAX_SURFACES,
    )?;
    limit("vertices", total(|mesh| mesh.num_vertices), MAX_VERTICES)?;
    limit(
        "triangles",
        total(|mesh| mesh.num_triangles),
        2 * MAX_VERTICES,
    )?;
    limit(
        "blend shape offsets",
        total(|mesh| mesh.num_vertices * fbx_mesh::blend_shapes(mesh).count()),
        MAX_OFFSETS,
    )?;
    let mut document = Document::new(json!({ "asset": { "version": "2.0" } }));
    for material in &scene.materials {
        document
            .materials
            .push(fbx_material::read(&scene, material, &mut document.images));
    }
    document.roots = scene
        .root_node
        .children
        .iter()
        .map(|node| node_index(node) as usize)
        .collect();
    let mut binds = Binds::new();
    for node in scene.nodes.iter().filter(|node| !node.is_root) {
        let name = node.element.name.to_string();
        let transform = &node.local_transform;
        let (translation, rotation, scale) = (
            vec3(transform.translation),
            quat(transform.rotation),
            vec3(transform.scale),
        );
        if !translation
            .iter()
            .chain(&rotation)
            .chain(&scale)
            .all(|x| x.is_finite())
        {
            return Err(not_a_number(&format!("the transform of \"{name}\"")));
        }
        let children: Vec<_> = node
            .children
            .iter()
            .map(|child| node_index(child))
            .collect();
        let mut json = json!({
            "name": name, "children": children, "translation": translation, "rotation": rotation, "scale": scale,
        });
        if let Some(mesh) = &node.mesh {
            fbx_mesh::add(&mut document, &mut json, node, mesh, &mut binds, warnings)?;
        }
        document.push("nodes", json);
    }
    let mut keys = 0;
    for take in &scene.anim_stacks {
        add_clip(&mut document, &scene, take, &mut keys)?;
    }
    Ok(document)
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, Refusal> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Not at the root: whoever places the model overwrites the root's transform.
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
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    if !head.contains("FBX") {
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
        memory_limit: 1 << 30,
        ..Default::default()
    }
}

fn quat(q: ufbx::Quat) -> [f32; 4] {
    [q.x as f32, q.y as f32, q.z as f32, q.w as f32]
}

/// `total` counts the keys of all clips.
fn add_clip(
    document: &mut Document,
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    total: &mut usize,
) -> Result<(), Refusal> {
    let options = ufbx::BakeOpts {
        trim_start_time: true,
        temp_allocator: bounded_memory(),
        result_allocator: bounded_memory(),
        ..Default::default()
    };
    let baked =
        ufbx::bake_anim(scene, &take.anim, options).map_err(|error| damaged(&error.description))?;
    *total += baked
        .nodes
        .iter()
        .map(|node| node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len())
        .sum::<usize>();
    limit("keys", *total, MAX_KEYS)?;
    let mut clip = Clip::default();
    for keyed in baked.nodes.iter().filter(|keyed| keyed.typed_id != 0) {
        let node = node_index(&scene.nodes[keyed.typed_id as usize]);
        clip.add(
            document,
            node,
            "translation",
            keyed
                .translation_keys
                .iter()
                .map(|key| (key.time, vec3(key.value))),
        );
        clip.add(
            document,
            node,
            "rotation",
            keyed
                .rotation_keys
                .iter()
                .map(|key| (key.time, quat(key.value))),
        );
        clip.add(
            document,
            node,
            "scale",
            keyed
                .scale_keys
                .iter()
                .map(|key| (key.time, vec3(key.value))),
        );
    }
    for node in &scene.nodes {
        let shapes: Vec<_> = node
            .mesh
            .iter()
            .flat_map(|mesh| fbx_mesh::blend_shapes(mesh))
            .collect();
        let keys = |shape: &ufbx::BlendChannel| {
            let element = baked
                .elements
                .iter()
                .find(|element| element.element_id == shape.element.element_id)?;
            element
                .props
                .iter()
                .find(|prop| prop.name == "DeformPercent")
                .map(|prop| &prop.keys)
        };
        // glTF keys all of a mesh's shapes together.
        let mut times: Vec<f64> = shapes
            .iter()
            .filter_map(|shape| keys(shape))
            .flatten()
            .map(|key| key.time)
            .collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        *total += times.len() * shapes.len();
        limit("keys", *total, MAX_KEYS)?;
        let weight = |shape, time| {
            keys(shape).map_or(shape.weight, |keys| {
                ufbx::evaluate_baked_vec3(keys, time).x / 100.0
            })
        };
        let weights = times.iter().flat_map(|&time| {
            shapes
                .iter()
                .map(move |&shape| [weight(shape, time) as f32])
        });
        clip.add_lists(
            document,
            node_index(node),
            "weights",
            &times,
            &weights.collect::<Vec<_>>(),
        );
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

#[derive(Default)]
struct Clip {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Clip {
    fn add<const N: usize>(
        &mut self,
        document: &mut Document,
        node: u32,
        path: &str,
        keys: impl Iterator<Item = (f64, [f32; N])>,
    ) {
        let (times, values): (Vec<_>, Vec<_>) = keys.unzip();
        self.add_lists(document, node, path, &times, &values);
    }

    fn add_lists<const N: usize>(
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
        self.channels.push(
            json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }),
        );
        self.samplers
            .push(json!({ "input": document.push_floats(&times), "output": document.push_floats(values) }));
    }
}
