//! Builds the engine's nodes from a checked document.

use super::{
    document::Document,
    materials::{Materials, Paths},
    nodes::Nodes,
    refusal::Refusal,
    skins::{self, Joint},
    surfaces::{Piece, Source},
    warnings::Warnings,
};
use crate::math::{Mat4, Quat};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::{BaseBuilder, Property, PropertyValue},
        graph::Graph,
        mesh::{MeshBuilder, RenderPath},
        node::Node,
        pivot::PivotBuilder,
        transform::TransformBuilder,
    },
};
use std::collections::HashMap;

/// A mesh's property: a line for each surface, with the name of its material. The engine's materials have no names.
const MATERIALS: &str = "dollworks:materials";

/// The name that the file gives to the material of each of a mesh's surfaces.
pub(crate) fn material_names(mesh: &Node) -> impl Iterator<Item = &str> {
    let names = mesh
        .properties
        .iter()
        .filter(|property| property.name == MATERIALS);
    names.flat_map(|names| {
        if let PropertyValue::String(names) = &names.value {
            names.split('\n')
        } else {
            "".split('\n')
        }
    })
}

/// Returns the handle of each of the document's nodes, which is `NONE` for those of other scenes.
pub(super) fn build(
    document: &Document,
    parsed: &gltf::Document,
    nodes: &Nodes,
    materials: &mut Materials,
    warnings: &mut Warnings,
    graph: &mut Graph,
) -> Result<Vec<Handle<Node>>, Refusal> {
    let skins = parsed
        .skins()
        .map(|skin| skins::read(&skin, &document.bin, &nodes.rest));
    let skins: Vec<_> = skins.collect::<Result<_, _>>()?;
    // Collected backwards, so that the first skin's matrix stays.
    let binds: HashMap<_, _> = skins
        .iter()
        .flatten()
        .rev()
        .map(|joint| (joint.node, joint.inverse_bind))
        .collect();

    let (mut handles, mut skinned) = (vec![Handle::NONE; nodes.kept.len()], Vec::new());
    for node in parsed.nodes().filter(|node| nodes.kept[node.index()]) {
        let (index, name) = (node.index(), node.name().unwrap_or_default());
        let base = placed(&node)
            .with_inv_bind_pose_transform(binds.get(&index).copied().unwrap_or(Mat4::identity()));
        let Some(mesh) = node.mesh().filter(|_| nodes.shown[index]) else {
            handles[index] = graph.add_node(PivotBuilder::new(base).build_node());
            continue;
        };
        let skin = node.skin().map(|skin| skin.index());
        let joints = skin.map_or(&[][..], |skin| &skins[skin]);
        let weights = node.weights().or(mesh.weights()).unwrap_or_default();
        let source = Source {
            document,
            mesh,
            name,
            weights,
            skin: joints,
            mirrors: skins::mirrors(&nodes.rest[index]),
        };
        let meshes = add_meshes(graph, base, &source, source.pieces(materials, warnings)?);
        handles[index] = meshes[0].0;
        skinned.extend(
            skin.into_iter()
                .flat_map(|skin| meshes.iter().map(move |mesh| (skin, mesh.clone()))),
        );
    }

    let bones = bind_nodes(graph, &skins, &handles);
    for (skin, (mesh, joints)) in skinned {
        for (surface, joints) in graph[mesh]
            .as_mesh_mut()
            .surfaces_mut()
            .iter_mut()
            .zip(joints)
        {
            surface.bones.set_value_and_mark_modified(
                joints.into_iter().map(|joint| bones[skin][joint]).collect(),
            );
        }
    }
    for node in parsed.nodes() {
        for child in node.children().filter(|child| nodes.kept[child.index()]) {
            graph.link_nodes(handles[child.index()], handles[node.index()]);
        }
    }
    Ok(handles)
}

fn placed(node: &gltf::Node) -> BaseBuilder {
    let (position, rotation, scale) = node.transform().decomposed();
    let transform = TransformBuilder::new()
        .with_local_position(position.into())
        .with_local_rotation(Quat::new_normalize(rotation.into()))
        .with_local_scale(scale.into());
    BaseBuilder::new()
        .with_name(node.name().unwrap_or_default())
        .with_local_transform(transform.build())
}

/// A node has one render path. Pieces that need both put their forward half on a child, `Name #0`.
/// Returns each node with the joints of its surfaces.
fn add_meshes(
    graph: &mut Graph,
    base: BaseBuilder,
    source: &Source,
    pieces: Vec<Piece>,
) -> Vec<(Handle<Node>, Vec<Vec<usize>>)> {
    let mut add = |mesh: MeshBuilder, path| {
        let other = if path == RenderPath::Deferred {
            Paths::Forward
        } else {
            Paths::Deferred
        };
        let own = pieces.iter().filter(|piece| piece.paths != other);
        let names: Vec<_> = own
            .clone()
            .map(|piece| piece.material.replace('\n', " "))
            .collect();
        let (surfaces, joints) = own
            .map(|piece| (piece.surface.clone(), piece.joints.clone()))
            .unzip();
        let mut node = mesh
            .with_surfaces(surfaces)
            .with_render_path(path)
            .build_node();
        node.properties.push(Property {
            name: MATERIALS.into(),
            value: PropertyValue::String(names.join("\n")),
        });
        (graph.add_node(node), joints)
    };
    let mesh = MeshBuilder::new(base).with_blend_shapes(source.blend_shapes());
    let all_on = |paths| pieces.iter().all(|piece| piece.paths == paths);
    if all_on(Paths::Deferred) {
        return vec![add(mesh, RenderPath::Deferred)];
    }
    if all_on(Paths::Forward) {
        return vec![add(mesh, RenderPath::Forward)];
    }
    let casts_shadows = pieces.iter().any(|piece| piece.paths == Paths::Forward);
    let child = BaseBuilder::new()
        .with_name(format!("{} #0", source.name))
        .with_cast_shadows(casts_shadows);
    let both = vec![
        add(mesh, RenderPath::Deferred),
        add(MeshBuilder::new(child), RenderPath::Forward),
    ];
    graph.link_nodes(both[1].0, both[0].0);
    both
}

/// The nodes that each skin's joints are bound to.
///
/// The engine keeps an inverse bind matrix on the bone. So a bone that skin 1 binds in another way than an earlier
/// skin gets a child, `Bone:1`, to carry that one.
fn bind_nodes(
    graph: &mut Graph,
    skins: &[Vec<Joint>],
    handles: &[Handle<Node>],
) -> Vec<Vec<Handle<Node>>> {
    let mut carriers: HashMap<usize, Vec<Handle<Node>>> = HashMap::new();
    let mut carrier = |skin: usize, joint: &Joint| {
        let bone = handles[joint.node];
        let known = carriers.entry(joint.node).or_insert_with(|| vec![bone]);
        let fits = |&node: &Handle<Node>| {
            node.is_none() || graph[node].inv_bind_pose_transform() == joint.inverse_bind
        };
        known.iter().copied().find(fits).unwrap_or_else(|| {
            let base = BaseBuilder::new().with_name(format!("{}:{skin}", joint.name));
            let child = graph.add_node(
                PivotBuilder::new(base.with_inv_bind_pose_transform(joint.inverse_bind))
                    .build_node(),
            );
            graph.link_nodes(child, bone);
            known.push(child);
            child
        })
    };
    skins
        .iter()
        .enumerate()
        .map(|(skin, joints)| joints.iter().map(|joint| carrier(skin, joint)).collect())
        .collect()
}
