//! Builds the engine's nodes from a checked document.
//!
//! A joint is an entry in a skin's list, and a bone is the node that it names. A node that holds a
//! joint's inverse bind matrix is its carrier. That is the bone itself, unless skins disagree on
//! the matrix.

use super::{
    document::Document,
    materials::{Materials, RenderPaths},
    nodes::Nodes,
    properties,
    refusal::Refusal,
    skins::{self, Joint},
    surfaces::{ImportedSurface, MeshSource},
    warnings::Warnings,
};
use crate::{
    math::{Mat4, Quat},
    workarounds::many_shapes,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        graph::Graph,
        mesh::{MeshBuilder, RenderPath},
        node::Node,
        pivot::PivotBuilder,
        transform::TransformBuilder,
    },
};
use std::collections::HashMap;

/// The name of a mesh's property that lists the material of each surface, one name on each line.
/// The engine's materials have no names.
const MATERIALS: &str = "dollworks:materials";

/// A mesh node that has been added to the graph.
struct AddedMesh {
    handle: Handle<Node>,
    /// For each surface, the indices in the skin of the joints that its bone indices stand for.
    surface_joints: Vec<Vec<usize>>,
}

/// The name that the file gives to the material of each of a mesh's surfaces.
pub(crate) fn material_names(mesh: &Node) -> impl Iterator<Item = &str> {
    properties::text(mesh, MATERIALS)
        .into_iter()
        .flat_map(|names| names.split('\n'))
}

/// Adds the document's nodes to the graph. Returns the handle of each, which is `NONE` for those
/// that are not imported.
pub(super) fn build(
    document: &Document,
    parsed: &gltf::Document,
    nodes: &Nodes,
    materials: &mut Materials,
    warnings: &mut Warnings,
    graph: &mut Graph,
) -> Result<Vec<Handle<Node>>, Refusal> {
    let mut skins = Vec::new();
    for skin in parsed.skins() {
        skins.push(skins::read(
            &skin,
            &document.bin,
            &nodes.rest_in_model_space,
        )?);
    }
    // A bone gets the inverse bind matrix of the first skin that has it.
    let mut inverse_binds: HashMap<usize, Mat4> = HashMap::new();
    for joint in skins.iter().flatten() {
        inverse_binds
            .entry(joint.node)
            .or_insert(joint.inverse_bind);
    }

    // The shown nodes are those of the file's default scene. The kept ones are those and the bones
    // that their skins need.
    let mut handles = vec![Handle::NONE; nodes.kept.len()];
    let mut skinned_meshes: Vec<(usize, AddedMesh)> = Vec::new();
    for node in parsed.nodes().filter(|node| nodes.kept[node.index()]) {
        let index = node.index();
        let inverse_bind = inverse_binds
            .get(&index)
            .copied()
            .unwrap_or(Mat4::identity());
        let base = base_builder(&node).with_inv_bind_pose_transform(inverse_bind);
        let Some(mesh) = node.mesh().filter(|_| nodes.shown[index]) else {
            handles[index] = graph.add_node(PivotBuilder::new(base).build_node());
            continue;
        };

        let skin = node.skin().map(|skin| skin.index());
        let joints = skin.map_or(&[][..], |skin| &skins[skin]);
        let weights = node.weights().or(mesh.weights()).unwrap_or_default();
        let source = MeshSource {
            document,
            mesh,
            name: node.name().unwrap_or_default(),
            blend_shape_weights: weights,
            skin_joints: joints,
            mirrors: skins::mirrors(&nodes.rest_in_model_space[index]),
        };
        let surfaces = source.surfaces(materials, warnings)?;
        let meshes = add_meshes(graph, base, &source, &surfaces);
        handles[index] = meshes[0].handle;
        if let Some(skin) = skin {
            for mesh in meshes {
                skinned_meshes.push((skin, mesh));
            }
        }
    }

    // Bones can come after their meshes in the file, so they are assigned once all nodes exist.
    let skin_bones = bind_nodes(graph, &skins, &handles);
    for (skin, mesh) in skinned_meshes {
        assign_bones(graph, mesh, &skin_bones[skin]);
    }

    for node in parsed.nodes() {
        for child in node.children().filter(|child| nodes.kept[child.index()]) {
            graph.link_nodes(handles[child.index()], handles[node.index()]);
        }
    }
    for &node in handles.iter().filter(|node| node.is_some()) {
        many_shapes::move_children_aside(graph, node);
    }
    Ok(handles)
}

/// Gives each of a mesh's surfaces its bones. `bones` has the node for each joint of its skin.
fn assign_bones(graph: &mut Graph, mesh: AddedMesh, bones: &[Handle<Node>]) {
    let surfaces = graph[mesh.handle].as_mesh_mut().surfaces_mut();
    for (surface, joints) in surfaces.iter_mut().zip(mesh.surface_joints) {
        let surface_bones = joints.into_iter().map(|joint| bones[joint]).collect();
        surface.bones.set_value_and_mark_modified(surface_bones);
    }
}

/// Starts a node with the name and local transform of one of the document's.
fn base_builder(node: &gltf::Node) -> BaseBuilder {
    let (position, rotation, scale) = node.transform().decomposed();
    let transform = TransformBuilder::new()
        .with_local_position(position.into())
        .with_local_rotation(Quat::new_normalize(rotation.into()))
        .with_local_scale(scale.into());
    BaseBuilder::new()
        .with_name(node.name().unwrap_or_default())
        .with_local_transform(transform.build())
}

/// Adds the mesh node for `source`, which comes first in the result.
///
/// A node has one render path. If the surfaces need both, the forward half goes on a child node,
/// `Name #0`.
fn add_meshes(
    graph: &mut Graph,
    base: BaseBuilder,
    source: &MeshSource,
    surfaces: &[ImportedSurface],
) -> Vec<AddedMesh> {
    let builder = many_shapes::with_blend_shapes(MeshBuilder::new(base), source.blend_shapes());
    let all_on = |paths| surfaces.iter().all(|surface| surface.render_paths == paths);
    if all_on(RenderPaths::Deferred) {
        return vec![add_mesh(graph, builder, surfaces, RenderPath::Deferred)];
    }
    if all_on(RenderPaths::Forward) {
        return vec![add_mesh(graph, builder, surfaces, RenderPath::Forward)];
    }

    // A surface with both solid and see-through texels is on both paths, and already casts a shadow
    // from its deferred half.
    let casts_shadows = surfaces
        .iter()
        .any(|surface| surface.render_paths == RenderPaths::Forward);
    let child = BaseBuilder::new()
        .with_name(format!("{} #0", source.name))
        .with_cast_shadows(casts_shadows);
    let deferred = add_mesh(graph, builder, surfaces, RenderPath::Deferred);
    // The child needs no blend shapes, since a surface that they move is kept on the deferred path.
    let forward = add_mesh(
        graph,
        MeshBuilder::new(child),
        surfaces,
        RenderPath::Forward,
    );
    graph.link_nodes(forward.handle, deferred.handle);
    vec![deferred, forward]
}

/// Adds a mesh node with those of `surfaces` that are drawn on `path`.
fn add_mesh(
    graph: &mut Graph,
    builder: MeshBuilder,
    surfaces: &[ImportedSurface],
    path: RenderPath,
) -> AddedMesh {
    let other_path_only = if path == RenderPath::Deferred {
        RenderPaths::Forward
    } else {
        RenderPaths::Deferred
    };
    let mut drawn = Vec::new();
    let mut names = Vec::new();
    let mut surface_joints = Vec::new();
    for imported in surfaces {
        if imported.render_paths != other_path_only {
            drawn.push(imported.surface.clone());
            names.push(imported.material_name.replace('\n', " "));
            surface_joints.push(imported.joints.clone());
        }
    }

    let mut node = builder
        .with_surfaces(drawn)
        .with_render_path(path)
        .build_node();
    properties::add_text(&mut node, MATERIALS, names.join("\n"));
    AddedMesh {
        handle: graph.add_node(node),
        surface_joints,
    }
}

/// Returns, for each skin, the node that each of its joints is bound to.
///
/// The engine keeps one inverse bind matrix on each bone. So a bone that skin 1 binds differently
/// from an earlier skin gets a child, `Bone:1`, to carry that skin's matrix.
fn bind_nodes(
    graph: &mut Graph,
    skins: &[Vec<Joint>],
    handles: &[Handle<Node>],
) -> Vec<Vec<Handle<Node>>> {
    // For each bone, the nodes that carry its matrices: the bone itself, then any added children.
    let mut carriers_by_bone: HashMap<usize, Vec<Handle<Node>>> = HashMap::new();
    let mut skin_bones = Vec::new();
    for (skin, joints) in skins.iter().enumerate() {
        let mut bones = Vec::new();
        for joint in joints {
            let bone = handles[joint.node];
            let carriers = carriers_by_bone
                .entry(joint.node)
                .or_insert_with(|| vec![bone]);
            // A bone that is not imported has the handle `NONE`, and needs no carrier.
            let matching = carriers.iter().copied().find(|&node| {
                node.is_none() || graph[node].inv_bind_pose_transform() == joint.inverse_bind
            });
            if let Some(carrier) = matching {
                bones.push(carrier);
            } else {
                let carrier = add_carrier(graph, bone, skin, joint);
                carriers.push(carrier);
                bones.push(carrier);
            }
        }
        skin_bones.push(bones);
    }
    skin_bones
}

/// Adds a child to `bone` that holds the joint's inverse bind matrix for one skin.
fn add_carrier(graph: &mut Graph, bone: Handle<Node>, skin: usize, joint: &Joint) -> Handle<Node> {
    let base = BaseBuilder::new()
        .with_name(format!("{}:{skin}", joint.name))
        .with_inv_bind_pose_transform(joint.inverse_bind);
    let carrier = graph.add_node(PivotBuilder::new(base).build_node());
    graph.link_nodes(carrier, bone);
    carrier
}
