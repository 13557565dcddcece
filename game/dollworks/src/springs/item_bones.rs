//! The nodes of the bones that an item keeps, under the bones of its host.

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

#[derive(Clone)]
pub(crate) struct ItemBones {
    pub chains: Arc<Chains>,
    /// One for each of their bones.
    pub nodes: Vec<Handle<Node>>,
    /// The node under the host's root whose [`KeptBones`] holds a copy of this.
    note: Handle<Node>,
    /// For each bone: from the host's model to the bone, at rest.
    to_bones: Vec<Mat4>,
}

/// Tells a character's springs of the bones that an item has brought. It is added by itself, and never runs.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa03")]
#[visit(optional)]
pub(crate) struct KeptBones {
    #[visit(skip)]
    #[reflect(hidden)]
    kept: Runtime<Option<ItemBones>>,
}

impl ScriptTrait for KeptBones {}

/// The kept bones of all that the host wears, whoever put it on.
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
    /// Each node takes the inverse bind matrix of the first of `anchors` that is on it.
    pub fn add(
        graph: &mut Graph,
        host: &Skeleton,
        chains: &Arc<Chains>,
        anchors: &[&JointBinding],
        tag: &str,
    ) -> Self {
        let to_bones = chains.binds(&host.rig).iter().map(math::inverse).collect();
        let base = |name: &str| BaseBuilder::new().with_name(name).with_tag(tag.into());
        let note = base("Kept bones")
            .with_enabled(false)
            .with_script(KeptBones::default());
        let note = nodes::add_child(graph, host.root(), PivotBuilder::new(note).build_node());
        let mut kept = Self {
            chains: chains.clone(),
            nodes: Vec::new(),
            note,
            to_bones,
        };
        for (place, bone) in chains.bones.iter().enumerate() {
            let anchor = anchors.iter().find(|own| own.item_bone == bone.id);
            let inverse_bind = anchor.map_or(kept.to_bones[place], |own| {
                kept.inverse_bind(&host.rig, place, own)
            });
            let mut local = Transform::identity();
            transforms::apply(&bone.rest, &mut local);
            let base = base(&bone.name)
                .with_local_transform(local)
                .with_inv_bind_pose_transform(inverse_bind);
            let parent = bone
                .parent
                .map_or(host.nodes[bone.carrier], |own| kept.nodes[own]);
            kept.nodes.push(nodes::add_child(
                graph,
                parent,
                PivotBuilder::new(base).build_node(),
            ));
        }
        graph[note]
            .try_get_script_mut::<KeptBones>()
            .into_iter()
            .for_each(|own| *own.kept = Some(kept.clone()));
        kept
    }

    fn inverse_bind(&self, host: &Rig, place: usize, anchor: &JointBinding) -> Mat4 {
        self.to_bones[place]
            * host.bones[anchor.host_bone].bind
            * anchor.inverse_bind.unwrap_or_default()
    }

    fn place(&self, id: u32) -> Option<usize> {
        self.chains.bones.iter().position(|bone| bone.id == id)
    }

    pub fn node(&self, id: u32) -> Option<Handle<Node>> {
        Some(self.nodes[self.place(id)?])
    }

    /// The node of an anchor's own bone, and the inverse bind matrix to use with it.
    pub fn follow(&self, host: &Rig, anchor: &JointBinding) -> Option<(Handle<Node>, Mat4)> {
        let place = self.place(anchor.item_bone)?;
        Some((self.nodes[place], self.inverse_bind(host, place, anchor)))
    }

    pub fn remove(self, graph: &mut Graph) {
        nodes::remove_all(graph, self.nodes.into_iter().chain([self.note]));
    }
}
