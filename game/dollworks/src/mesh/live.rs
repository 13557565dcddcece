//! Brings an item's live nodes into the scene: its pivots, lights, sounds, particles and scripts.
//! Its visible meshes go through the mesh pipeline instead, which fits and combines them.
//!
//! Each subtree of live nodes hangs under a mount, which is a tagged pivot. The mounts are found
//! again after a save or a copy, and move from a wearer to the ground and back. So the scripts keep
//! their state.
//!
//! A rig's `bones` list has an entry for every node of the model, its meshes too. `part` is the
//! skeleton of the item's model, whose `nodes` are in the same order.

use crate::{
    math::{self, Mat4, Vec3},
    skeleton::{
        Skeleton,
        nodes::{add_child, children_where},
    },
};
use dollworks_core::rig::{Rig, names};
use fyrox::{
    asset::untyped::UntypedResource,
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::{NodeHandleMap, SceneGraph},
    resource::model::ModelResource,
    scene::{
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        base::BaseBuilder,
        collider::Collider,
        graph::Graph,
        joint::Joint,
        mesh::Mesh,
        node::Node,
        pivot::{Pivot, PivotBuilder},
        rigidbody::RigidBody,
    },
    script::{Script, ScriptTrait},
};
use std::any::TypeId;

/// How the tag of every mount begins.
const MOUNT_TAG_PREFIX: &str = "dollworks:item ";

/// A node of an item's prefab that is in the scene for as long as the item is.
pub(crate) struct LiveNode {
    /// The node in the prefab's graph.
    source: Handle<Node>,
    /// The same node, as an index into the bones of the item's rig.
    pub bone: usize,
    /// Its parent's index among the live nodes. A node with no parent gets a mount.
    parent: Option<usize>,
    /// Whether it is copied whole. Any other becomes a pivot with its name and its scripts.
    is_copied: bool,
    /// Whether it is a mesh, or has one below it.
    pub holds_meshes: bool,
}

/// A script that is added only to be overwritten by a copied one, since the engine adds a script
/// only by its type.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a322")]
struct Placeholder {}

impl ScriptTrait for Placeholder {}

/// Returns a node's scripts that come from the game, and not from this library.
fn game_scripts(node: &Node) -> impl Iterator<Item = &Script> {
    node.scripts()
        .filter(|&script| (**script).assembly_name() != env!("CARGO_PKG_NAME"))
}

/// Chooses the live nodes of an item's model, with each parent before its children.
///
/// `picked` has the names of the meshes that are worn, and is empty if all are. `is_prefab` is
/// whether the model is a scene from the editor, in which an author may have added nodes.
pub(crate) fn plan(
    graph: &Graph,
    part: &Skeleton,
    picked: &[String],
    is_prefab: bool,
) -> Vec<LiveNode> {
    let rig = &part.rig;
    // Each of `skins` is a surface.
    let has_skeleton =
        rig.skins.iter().any(|skin| !skin.has_no_skin_weights) || rig.humanoid.is_complete();

    let mut live: Vec<LiveNode> = Vec::new();
    // The first node is the model's root.
    for (bone, &source) in part.nodes.iter().enumerate().skip(1) {
        let node = &graph[source];
        let holds_meshes = has_mesh_at_or_below(rig, bone);
        let has_library_script = game_scripts(node).count() < node.scripts().count();
        let is_plain = !holds_meshes && !has_library_script;
        // A node with no resource came from no model file.
        let is_added_in_editor = is_prefab && node.resource().is_none();
        let is_copied = is_copied_whole(node, is_added_in_editor, is_plain);

        let live_parent = live
            .iter()
            .position(|other| Some(other.bone) == rig.bones[bone].parent);
        let mesh_free_parent = live_parent.filter(|&parent| !live[parent].holds_meshes);

        // A marker is an empty node that a game looks for, such as a muzzle. A model file's bones
        // and its markers are both pivots, so they are told apart by where they are.
        let is_marker = node.cast::<Pivot>().is_some() && is_plain && {
            let is_whole_rigid_model = !has_skeleton && picked.is_empty();
            let hangs_from_item = mesh_free_parent.is_some()
                || rig
                    .above(bone)
                    .any(|ancestor| is_picked_mesh(rig, ancestor, picked));
            let moves_vertices = rig.bones[bone].carries;
            is_whole_rigid_model
                || node.is_resource_instance_root()
                || (hangs_from_item && !moves_vertices)
        };

        if is_copied || is_marker || game_scripts(node).next().is_some() {
            // On a garment, each subtree gets a separate mount, so that it can follow its bone.
            let parent = if has_skeleton {
                mesh_free_parent
            } else {
                live_parent
            };
            live.push(LiveNode {
                source,
                bone,
                parent,
                is_copied,
                holds_meshes,
            });
        }
    }
    live
}

fn has_mesh_at_or_below(rig: &Rig, bone: usize) -> bool {
    rig.meshes().any(|mesh| {
        rig.bone_and_ancestors(mesh)
            .any(|ancestor| ancestor == bone)
    })
}

/// Whether `bone` is a mesh that is named in `picked`. An empty list picks every mesh.
fn is_picked_mesh(rig: &Rig, bone: usize, picked: &[String]) -> bool {
    let is_named = || {
        picked.iter().any(|name| {
            names::key(names::without_duplicate_suffix(name)) == rig.bones[bone].normalized_name
        })
    };
    rig.meshes().any(|mesh| mesh == bone) && (picked.is_empty() || is_named())
}

/// Whether a node goes into the scene as it is. `is_plain` is whether it has no mesh below it, and
/// no script of this library.
fn is_copied_whole(node: &Node, is_added_in_editor: bool, is_plain: bool) -> bool {
    if node.cast::<Mesh>().is_some() {
        // A visible mesh is drawn with the rest of the item.
        return is_added_in_editor && !node.visibility();
    }

    let plays_clips = node.cast::<AnimationPlayer>().is_some()
        || node.cast::<AnimationBlendingStateMachine>().is_some();
    if plays_clips || node.cast::<Pivot>().is_some() {
        return is_added_in_editor && is_plain;
    }

    let is_physics = node.cast::<RigidBody>().is_some()
        || node.cast::<Collider>().is_some()
        || node.cast::<Joint>().is_some();
    !is_physics
}

/// Returns the mounts that are direct children of these nodes.
pub(crate) fn mounts_under(graph: &Graph, nodes: &[Handle<Node>]) -> Vec<Handle<Node>> {
    children_where(graph, nodes, |node| {
        node.tag().starts_with(MOUNT_TAG_PREFIX)
    })
}

/// Puts an item's live nodes into the scene, and returns their mounts.
///
/// The mounts are taken out of `spare` if they are all there, and are otherwise new. For the root
/// of each subtree, `attachment` returns the parent of its mount, and the transform from the item's
/// model space to that parent's space.
pub(crate) fn mount(
    graph: &mut Graph,
    (model, rig, live): (&ModelResource, &Rig, &[LiveNode]),
    spare: &mut Vec<Handle<Node>>,
    attachment: impl Fn(&LiveNode) -> (Handle<Node>, Mat4),
) -> Vec<Handle<Node>> {
    let mounts = match find_mounts(graph, model, live, spare) {
        Some(mounts) => mounts,
        None => add_mounts(graph, model, live),
    };
    spare.retain(|mount| !mounts.contains(mount));

    for (&mount, (_, root)) in mounts.iter().zip(subtree_roots(live)) {
        // A mount stands where the root's parent was in the model, so that the root's local
        // transform still holds.
        let (parent, model_to_parent) = attachment(root);
        let parent_in_model = rig.bones[root.bone].parent.unwrap_or(0);
        let local = model_to_parent * rig.bones[parent_in_model].bind;

        let scale = Vec3::from_fn(|axis, _| local.column(axis).norm());
        graph[mount].local_transform_mut().set_scale(scale);
        math::set_local(&mut graph[mount], &local);
        graph.link_nodes(mount, parent);
        graph.update_hierarchical_data_for_descendants(mount);
    }
    mounts
}

/// Returns the live nodes that get a mount, each with its index in the list.
fn subtree_roots(live: &[LiveNode]) -> impl Iterator<Item = (usize, &LiveNode)> {
    live.iter()
        .enumerate()
        .filter(|(_, node)| node.parent.is_none())
}

/// Returns the tag of the mount for a model's live node at `index`.
fn mount_tag(model: &ModelResource, index: usize) -> String {
    format!("{MOUNT_TAG_PREFIX}{} {index}", model.resource_uuid())
}

/// Finds the item's mounts among the `spare` ones. Returns `None` if any is missing.
fn find_mounts(
    graph: &Graph,
    model: &ModelResource,
    live: &[LiveNode],
    spare: &[Handle<Node>],
) -> Option<Vec<Handle<Node>>> {
    let mut mounts = Vec::new();
    for (index, _) in subtree_roots(live) {
        let tag = mount_tag(model, index);
        let mount = spare.iter().copied().find(|&mount| {
            graph
                .try_get_node(mount)
                .is_ok_and(|node| node.tag() == tag)
        })?;
        mounts.push(mount);
    }
    Some(mounts)
}

/// Copies the live nodes into the scene, and puts each subtree under a new mount.
fn add_mounts(graph: &mut Graph, model: &ModelResource, live: &[LiveNode]) -> Vec<Handle<Node>> {
    let copies = copy_nodes(graph, model, live);
    if copies.is_empty() {
        return Vec::new();
    }

    let mut mounts = Vec::new();
    for (index, _) in subtree_roots(live) {
        let base = BaseBuilder::new()
            .with_name("Item")
            .with_tag(mount_tag(model, index))
            .with_child(copies[index]);
        mounts.push(PivotBuilder::new(base).build(graph).to_base());
    }
    mounts
}

/// Copies the live nodes into the scene, and returns the copies in the same order. There are none
/// if the model has been reloaded, and no longer has the nodes.
fn copy_nodes(graph: &mut Graph, model: &ModelResource, live: &[LiveNode]) -> Vec<Handle<Node>> {
    let mut source_to_copy = NodeHandleMap::default();
    let mut copies = Vec::new();

    // The model is locked only within this block.
    {
        let model = model.data_ref();
        let Some(source) = model.as_loaded_ref().map(|model| &model.get_scene().graph) else {
            return copies;
        };
        if !live.iter().all(|node| source.is_valid_handle(node.source)) {
            return copies;
        }

        // A handle to a node that is not copied would mean some other node in this scene.
        for (handle, _) in source.pair_iter() {
            source_to_copy.insert(handle, Handle::NONE);
        }

        for live_node in live {
            let node = if live_node.is_copied {
                source.copy_single_node(live_node.source)
            } else {
                stand_in(&source[live_node.source])
            };
            let parent = live_node
                .parent
                .map_or(graph.get_root(), |parent| copies[parent]);
            let copy = add_child(graph, parent, node);
            copies.push(copy);
            source_to_copy.insert(live_node.source, copy);
        }
    }

    for &copy in &copies {
        // Point the copy's handles at the other copies, without looking inside resources.
        source_to_copy.remap_handles(&mut graph[copy], &[TypeId::of::<UntypedResource>()]);
    }
    copies
}

/// Makes a pivot with a node's name, tag, transform and game scripts. Unlike a copy, it has no link
/// to a model file, from which the engine would bring the meshes back on a load.
fn stand_in(original: &Node) -> Node {
    let base = BaseBuilder::new()
        .with_name(original.name())
        .with_tag(original.tag_owned())
        .with_enabled(original.is_enabled());
    let mut node = PivotBuilder::new(base).build_node();

    let local = original.local_transform().matrix();
    node.local_transform_mut()
        .set_scale(**original.local_transform().scale());
    math::set_local(&mut node, &local);

    for _ in game_scripts(original) {
        node.add_script(Placeholder {});
    }
    for (placeholder, script) in node.scripts_mut().zip(game_scripts(original)) {
        *placeholder = script.clone();
    }
    node
}

/// Returns the first node below these mounts that `is_wanted` accepts.
pub(crate) fn find(
    graph: &Graph,
    mounts: &[Handle<Node>],
    is_wanted: impl Fn(&Node) -> bool,
) -> Option<Handle<Node>> {
    mounts
        .iter()
        .filter(|&&mount| graph.is_valid_handle(mount))
        .flat_map(|&mount| graph.traverse_iter(mount).skip(1))
        .find(|&(_, node)| is_wanted(node))
        .map(|(handle, _)| handle)
}
