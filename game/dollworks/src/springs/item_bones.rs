//! Adds nodes for an item's kept bones under the bones of its host.
//!
//! Most of an item's bones are replaced by the host's when it is worn. A kept bone is one that the
//! host lacks, such as a bone of a skirt, and that gets a new node so that it can still move.
//!
//! The host is the body that wears the item. A [`JointBinding`] says what moves one joint of the
//! item's skin: a bone of the host, and the id of a kept bone if there is one.

use crate::{
    math::{self, Mat4},
    pose::transforms,
    runtime::Runtime,
    skeleton::{Skeleton, nodes},
};
use dollworks_core::{
    rig::{JointBinding, Rig},
    springs::Chains,
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    scene::{
        base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder, transform::Transform,
    },
    script::ScriptTrait,
};
use std::sync::Arc;

/// The kept bones of one worn item, and their nodes.
#[derive(Clone)]
pub(crate) struct ItemBones {
    /// The chains that the bones form.
    pub chains: Arc<Chains>,
    /// The node of each of `chains.bones`, in their order.
    pub nodes: Vec<Handle<Node>>,
    /// The disabled child of the host's root whose [`KeptBones`] script holds a copy of this.
    marker: Handle<Node>,
    /// For each bone, the transform from the host's model space to the bone's, in the bind pose.
    model_to_bone: Vec<Mat4>,
}

/// Lets a character's Springs find the bones that a worn item has added. The library adds this
/// script, which only holds data and never runs.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa03")]
#[visit(optional)]
pub(crate) struct KeptBones {
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    kept: Runtime<Option<ItemBones>>,
}

impl ScriptTrait for KeptBones {}

/// Lists the kept bones of each item that the host wears, whichever script put it on.
pub(crate) fn kept_on<'a>(
    graph: &'a Graph,
    host: &Skeleton,
) -> impl Iterator<Item = &'a ItemBones> + use<'a> {
    let children = graph
        .try_get_node(host.root())
        .map_or(&[][..], |root| root.children());
    children
        .iter()
        .filter_map(|&child| graph[child].try_get_script::<KeptBones>()?.kept.as_ref())
}

impl ItemBones {
    /// Adds a node with this `tag` for each bone of `chains`, in its rest pose.
    ///
    /// A node can hold one inverse bind matrix, and takes that of the first of `bindings` that is
    /// for its bone.
    pub fn add(
        graph: &mut Graph,
        host: &Skeleton,
        chains: &Arc<Chains>,
        bindings: &[&JointBinding],
        tag: &str,
    ) -> Self {
        let model_to_bone = chains
            .model_rest_transforms(&host.rig)
            .iter()
            .map(math::inverse)
            .collect();
        let tagged_base = |name: &str| BaseBuilder::new().with_name(name).with_tag(tag.into());

        let marker_base = tagged_base("Kept bones")
            .with_enabled(false)
            .with_script(KeptBones::default());
        let marker = nodes::add_child(
            graph,
            host.root(),
            PivotBuilder::new(marker_base).build_node(),
        );
        let mut item = Self {
            chains: chains.clone(),
            nodes: Vec::new(),
            marker,
            model_to_bone,
        };

        for (index, bone) in chains.bones.iter().enumerate() {
            let inverse_bind = match bindings.iter().find(|binding| binding.item_bone == bone.id) {
                Some(binding) => item.inverse_bind(&host.rig, index, binding),
                None => item.model_to_bone[index],
            };
            let mut local_rest = Transform::identity();
            transforms::apply(&bone.rest, &mut local_rest);
            let base = tagged_base(&bone.name)
                .with_local_transform(local_rest)
                .with_inv_bind_pose_transform(inverse_bind);

            // The carrier is the host's bone that the chain hangs from.
            let parent = match bone.parent {
                Some(parent) => item.nodes[parent],
                None => host.nodes[bone.carrier_host_bone],
            };
            let node = nodes::add_child(graph, parent, PivotBuilder::new(base).build_node());
            item.nodes.push(node);
        }

        if let Some(script) = graph[marker].try_get_script_mut::<KeptBones>() {
            *script.kept = Some(item.clone());
        }
        item
    }

    /// The transform from a mesh's space to that of the kept bone at `index`, in the bind pose.
    /// `binding` leads from the mesh to a bone of the host, and this goes on through model space.
    fn inverse_bind(&self, host: &Rig, index: usize, binding: &JointBinding) -> Mat4 {
        self.model_to_bone[index]
            * host.bones[binding.host_bone].bind
            * binding.inverse_bind.unwrap_or_default()
    }

    fn index_of(&self, id: u32) -> Option<usize> {
        self.chains.bones.iter().position(|bone| bone.id == id)
    }

    /// The node of the kept bone with this id. `None` if the item has no such bone.
    pub fn node(&self, id: u32) -> Option<Handle<Node>> {
        Some(self.nodes[self.index_of(id)?])
    }

    /// The node of the kept bone that `binding` names, and the inverse bind matrix to use with it.
    /// `None` if the item has no such bone.
    pub fn node_and_inverse_bind(
        &self,
        host: &Rig,
        binding: &JointBinding,
    ) -> Option<(Handle<Node>, Mat4)> {
        let index = self.index_of(binding.item_bone)?;
        Some((self.nodes[index], self.inverse_bind(host, index, binding)))
    }

    /// Removes all the nodes that [`Self::add`] has added.
    pub fn remove(self, graph: &mut Graph) {
        nodes::remove_all(graph, self.nodes.into_iter().chain([self.marker]));
    }
}
