//! Brings an item's other nodes into the scene: its pivots, lights, sounds, particles and scripts.
//!
//! Each group hangs under a tagged mount. The mounts are found again after a save or a copy, and go from a
//! wearer to the ground and back. So the scripts keep their state.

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

const TAG: &str = "dollworks:item ";

/// A node of an item's prefab that exists while the item does.
pub(crate) struct LiveNode {
    source: Handle<Node>,
    /// An index into the bones of the item's rig.
    pub bone: usize,
    /// Its parent's place in the list. One with none gets a mount.
    parent: Option<usize>,
    /// Whether it is copied whole. Any other becomes a pivot with its name and its scripts.
    is_copied: bool,
    pub holds_meshes: bool,
}

/// The engine adds a script only by its type, so this keeps the place for a copied one.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a322")]
struct Placeholder {}

impl ScriptTrait for Placeholder {}

fn game_scripts(node: &Node) -> impl Iterator<Item = &Script> {
    node.scripts()
        .filter(|&script| (**script).assembly_name() != env!("CARGO_PKG_NAME"))
}

/// Parents come first. `picked` has the names of the meshes to take, or nothing for all.
pub(crate) fn plan(
    graph: &Graph,
    part: &Skeleton,
    picked: &[String],
    is_prefab: bool,
) -> Vec<LiveNode> {
    let rig = &part.rig;
    let has_bones = rig.skins.iter().any(|skin| !skin.rigid) || rig.humanoid.is_complete();
    let is_picked = |bone: usize| {
        rig.meshes().any(|mesh| mesh == bone)
            && (picked.is_empty()
                || picked.iter().any(|name| {
                    names::key(names::without_duplicate_suffix(name)) == rig.bones[bone].key
                }))
    };
    let holds_meshes = |bone: usize| {
        rig.meshes()
            .any(|mesh| rig.upwards(mesh).any(|own| own == bone))
    };
    let mut live: Vec<LiveNode> = Vec::new();
    for (bone, &source) in part.nodes.iter().enumerate().skip(1) {
        let (node, holds_meshes) = (&graph[source], holds_meshes(bone));
        let is_added = is_prefab && node.resource().is_none();
        let above = live
            .iter()
            .position(|own| Some(own.bone) == rig.bones[bone].parent);
        let is_physics = node.cast::<RigidBody>().is_some()
            || node.cast::<Collider>().is_some()
            || node.cast::<Joint>().is_some();
        let plays_clips = node.cast::<AnimationPlayer>().is_some()
            || node.cast::<AnimationBlendingStateMachine>().is_some();
        let has_ours = game_scripts(node).count() < node.scripts().count();
        let is_copied = match () {
            // A visible mesh is drawn with the rest of the item.
            () if node.cast::<Mesh>().is_some() => is_added && !node.visibility(),
            () if plays_clips || node.cast::<Pivot>().is_some() => {
                is_added && !holds_meshes && !has_ours
            }
            () => !is_physics,
        };
        // A model file's bones and its markers are both pivots.
        let is_marker = node.cast::<Pivot>().is_some()
            && !holds_meshes
            && !has_ours
            && (!has_bones && picked.is_empty()
                || node.is_resource_instance_root()
                || above
                    .is_some_and(|above| !live[above].holds_meshes && !rig.bones[bone].carries)
                || rig
                    .above(bone)
                    .any(|above| is_picked(above) && !rig.bones[bone].carries));
        if is_copied || is_marker || game_scripts(node).next().is_some() {
            // On a garment, each group follows a bone of its own.
            let parent = above.filter(|&above| !has_bones || !live[above].holds_meshes);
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

/// The mounts that hang straight under these nodes.
pub(crate) fn mounts_under(graph: &Graph, nodes: &[Handle<Node>]) -> Vec<Handle<Node>> {
    children_where(graph, nodes, |node| node.tag().starts_with(TAG))
}

/// Returns the item's mounts. They are taken out of `spare` if they are there, and are otherwise new. `place`
/// gives the parent for a node's mount, and the transform from the item's model to that parent.
pub(crate) fn mount(
    graph: &mut Graph,
    (model, rig, live): (&ModelResource, &Rig, &[LiveNode]),
    spare: &mut Vec<Handle<Node>>,
    place: impl Fn(&LiveNode) -> (Handle<Node>, Mat4),
) -> Vec<Handle<Node>> {
    let tops = || live.iter().enumerate().filter(|own| own.1.parent.is_none());
    let tag = |index: usize| format!("{TAG}{} {index}", model.resource_uuid());
    let find = |tag: String| {
        spare
            .iter()
            .copied()
            .find(|&own| graph.try_get_node(own).is_ok_and(|own| own.tag() == tag))
    };
    let found: Option<Vec<_>> = tops().map(|(index, _)| find(tag(index))).collect();
    let mounts = found.unwrap_or_else(|| {
        let nodes = copy(graph, model, live);
        let mount = |(index, _)| {
            let base = BaseBuilder::new()
                .with_name("Item")
                .with_tag(tag(index))
                .with_child(nodes[index]);
            PivotBuilder::new(base).build(graph).to_base()
        };
        if nodes.is_empty() {
            Vec::new()
        } else {
            tops().map(mount).collect()
        }
    });
    spare.retain(|own| !mounts.contains(own));
    for (&mount, (_, node)) in mounts.iter().zip(tops()) {
        let (parent, placement) = place(node);
        let local = placement * rig.bones[rig.bones[node.bone].parent.unwrap_or(0)].bind;
        graph[mount]
            .local_transform_mut()
            .set_scale(Vec3::from_fn(|axis, _| local.column(axis).norm()));
        math::set_local(&mut graph[mount], &local);
        graph.link_nodes(mount, parent);
        graph.update_hierarchical_data_for_descendants(mount);
    }
    mounts
}

/// Empty if the model has been reloaded, and no longer has the nodes.
fn copy(graph: &mut Graph, model: &ModelResource, live: &[LiveNode]) -> Vec<Handle<Node>> {
    let (mut map, mut nodes) = (NodeHandleMap::default(), Vec::new());
    {
        let model = model.data_ref();
        let source = model.as_loaded_ref().map(|model| &model.get_scene().graph);
        let Some(source) =
            source.filter(|source| live.iter().all(|own| source.is_valid_handle(own.source)))
        else {
            return nodes;
        };
        // A handle to a node that is not copied would mean some other node in this scene.
        source
            .pair_iter()
            .for_each(|(handle, _)| _ = map.insert(handle, Handle::NONE));
        for own in live {
            let original = &source[own.source];
            let node = if own.is_copied {
                source.copy_single_node(own.source)
            } else {
                stand_in(original)
            };
            let parent = own.parent.map_or(graph.get_root(), |parent| nodes[parent]);
            nodes.push(add_child(graph, parent, node));
            map.insert(own.source, nodes[nodes.len() - 1]);
        }
    }
    nodes
        .iter()
        .for_each(|&node| map.remap_handles(&mut graph[node], &[TypeId::of::<UntypedResource>()]));
    nodes
}

/// It has no link to a model file, from which the engine would bring the meshes back on a load.
fn stand_in(original: &Node) -> Node {
    let base = BaseBuilder::new()
        .with_name(original.name())
        .with_tag(original.tag_owned());
    let mut node = PivotBuilder::new(base.with_enabled(original.is_enabled())).build_node();
    let local = original.local_transform().matrix();
    node.local_transform_mut()
        .set_scale(**original.local_transform().scale());
    math::set_local(&mut node, &local);
    game_scripts(original).for_each(|_| node.add_script(Placeholder {}));
    node.scripts_mut()
        .zip(game_scripts(original))
        .for_each(|(own, script)| *own = script.clone());
    node
}

pub(crate) fn find(
    graph: &Graph,
    mounts: &[Handle<Node>],
    is_wanted: impl Fn(&Node) -> bool,
) -> Option<Handle<Node>> {
    let mounts = mounts.iter().filter(|&&mount| graph.is_valid_handle(mount));
    mounts
        .flat_map(|&mount| graph.traverse_iter(mount).skip(1))
        .find(|own| is_wanted(own.1))
        .map(|own| own.0)
}
