//! Skins meshes in the scene to a host's bones. The host is the character that wears them.
//!
//! Worn items and the parts of a shared skeleton are both bound here.
//!
//! A "part" is a skinned model, such as a coat, that follows the host's bones. A `MeshPlan`
//! describes a mesh that is to be drawn. An "anchor" is a `JointBinding`, one entry in a surface's
//! bone list: a bone of the host, and an inverse bind matrix. "Chains" are the bones that an item
//! has and its host lacks, such as those of a skirt.

use super::plan::MeshPlan;
use crate::{
    skeleton::{
        Skeleton,
        nodes::{add_child, children_where, remove_all},
    },
    springs::item_bones::ItemBones,
    workarounds::unsaved,
};
use dollworks_core::rig::{JointBinding, names};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        graph::Graph,
        mesh::{
            Mesh,
            surface::{BlendShape, SurfaceBuilder},
        },
        node::Node,
        pivot::PivotBuilder,
    },
};

/// The helper nodes and the links that tie some meshes to one host.
#[derive(Default)]
pub(crate) struct Binding {
    /// The bones that items bring and the host lacks, such as those of a skirt.
    item_bones: Vec<ItemBones>,
    pivots: Vec<BindPosePivot>,
    shape_links: Vec<BlendShapeLink>,
}

/// A child of a bone that moves with it, but has another inverse bind matrix.
struct BindPosePivot {
    anchor: JointBinding,
    node: Handle<Node>,
}

/// A blend shape of a bound mesh that copies its weight from one of the host's.
struct BlendShapeLink {
    source: BlendShapeRef,
    follower: BlendShapeRef,
}

/// One blend shape of one mesh in the scene.
#[derive(Clone, Copy)]
struct BlendShapeRef {
    mesh: Handle<Node>,
    index: usize,
}

impl BlendShapeRef {
    /// Returns the shape's weight, or `None` if the mesh or the shape is gone.
    fn weight(self, graph: &Graph) -> Option<f32> {
        let mesh = graph.try_get_of_type::<Mesh>(self.mesh).ok()?;
        Some(mesh.blend_shapes().get(self.index)?.weight)
    }
}

impl Binding {
    /// Adds nodes for the bones that the plan's items bring, unless an earlier plan has added them.
    /// Call it before [`Self::bind`].
    pub fn add_item_bones(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        plan: &MeshPlan,
        tag: &str,
    ) {
        for chains in &plan.chains {
            let needs_nodes = chains
                .first_id()
                .is_some_and(|id| self.kept_bone(id).is_none());
            if needs_nodes {
                let anchors: Vec<_> = plan
                    .surfaces
                    .iter()
                    .flat_map(|surface| &surface.joint_bindings)
                    .collect();
                self.item_bones
                    .push(ItemBones::add(graph, host, chains, &anchors, tag));
            }
        }
    }

    /// Returns the node that [`Self::add_item_bones`] added for the item bone with this id. A bone
    /// is "kept" if it gets such a node, instead of being bound to one of the host's. Its id stays
    /// the same when the character changes its other clothes.
    pub fn kept_bone(&self, id: u32) -> Option<Handle<Node>> {
        self.item_bones.iter().find_map(|bones| bones.node(id))
    }

    /// Gives `mesh` the plan's surfaces, skinned to the host. Any helper nodes get the `tag`.
    ///
    /// Nothing is marked as modified, so a scene is saved without the binding.
    pub fn bind(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        mesh: Handle<Node>,
        plan: &MeshPlan,
        tag: &str,
    ) {
        let mut surfaces = Vec::with_capacity(plan.surfaces.len());
        for (index, planned) in plan.surfaces.iter().enumerate() {
            // A surface that already has this geometry is reused, to keep its link to its file.
            let mut surface = match graph[mesh].as_mesh().surfaces().get(index) {
                Some(existing) if existing.data_ref() == &planned.data => existing.clone(),
                _ => SurfaceBuilder::new(planned.data.clone())
                    .with_material(planned.material.clone())
                    .build(),
            };
            if surface.material() != &planned.material {
                surface.set_material(planned.material.clone());
            }

            let mut bones = Vec::with_capacity(planned.joint_bindings.len());
            for anchor in &planned.joint_bindings {
                bones.push(self.find_or_add_bone_node(graph, host, anchor, tag));
            }
            surface.bones.set_value_silent(bones);
            surfaces.push(surface);
        }

        unsaved::set_surfaces(&mut graph[mesh], surfaces);
        self.link_blend_shapes(graph, host, mesh);
    }

    /// Returns the node that one joint of a surface is to be skinned to.
    ///
    /// The engine keeps an inverse bind matrix on the bone, not on the mesh. So a joint that needs
    /// another matrix than the bone's is skinned to a pivot under the bone, which has that matrix.
    fn find_or_add_bone_node(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        anchor: &JointBinding,
        tag: &str,
    ) -> Handle<Node> {
        let mut wanted = *anchor;
        let mut bone = host.nodes[anchor.host_bone];
        let item_bone = self
            .item_bones
            .iter()
            .find_map(|bones| bones.node_and_inverse_bind(&host.rig, anchor));
        if let Some((node, inverse_bind)) = item_bone {
            bone = node;
            wanted.inverse_bind = Some(inverse_bind);
        }

        // The bone itself will do if it already has the wanted matrix. A joint that no vertex uses
        // wants `None`, which `approx_eq` takes as equal to any matrix.
        let offered_by_bone = JointBinding {
            inverse_bind: Some(graph[bone].inv_bind_pose_transform()),
            ..wanted
        };
        if wanted.approx_eq(&offered_by_bone) {
            return bone;
        }

        let existing = self
            .pivots
            .iter()
            .find(|pivot| pivot.anchor.approx_eq(&wanted) && graph.is_valid_handle(pivot.node));
        if let Some(pivot) = existing {
            return pivot.node;
        }

        let base = BaseBuilder::new()
            .with_name("Bind pose")
            .with_tag(tag.into())
            .with_inv_bind_pose_transform(wanted.inverse_bind.unwrap_or_default());
        let node = add_child(graph, bone, PivotBuilder::new(base).build_node());
        self.pivots.push(BindPosePivot {
            anchor: wanted,
            node,
        });
        node
    }

    /// Links each blend shape of `mesh` to the host's first one of the same name.
    fn link_blend_shapes(&mut self, graph: &Graph, host: &Skeleton, mesh: Handle<Node>) {
        for (index, shape) in blend_shapes(graph, mesh).iter().enumerate() {
            if let Some(source) = find_host_blend_shape(graph, host, &shape.name) {
                let follower = BlendShapeRef { mesh, index };
                self.shape_links.push(BlendShapeLink { source, follower });
            }
        }
    }

    /// Copies the weights of the host's blend shapes to the shapes that are linked to them.
    pub fn follow_shapes(&self, graph: &mut Graph) {
        for BlendShapeLink { source, follower } in &self.shape_links {
            if let Some(wanted) = source.weight(graph)
                && let Some(current) = follower.weight(graph)
                && wanted != current
            {
                let shapes = graph[follower.mesh].as_mesh_mut().blend_shapes_mut();
                shapes[follower.index].weight = wanted;
            }
        }
    }

    /// Whether it has no item bones, and links no blend shapes.
    pub fn has_only_pivots(&self) -> bool {
        self.item_bones.is_empty() && self.shape_links.is_empty()
    }

    /// Removes the pivots that no surface is skinned to. `meshes` must be all that it has bound.
    pub fn remove_unused_pivots(&mut self, graph: &mut Graph, meshes: &[Handle<Node>]) {
        let is_used = |node: Handle<Node>| {
            meshes
                .iter()
                .flat_map(|&mesh| graph[mesh].as_mesh().surfaces())
                .any(|surface| surface.bones().contains(&node))
        };
        let unused: Vec<_> = self
            .pivots
            .extract_if(.., |pivot| !is_used(pivot.node))
            .map(|pivot| pivot.node)
            .collect();
        remove_all(graph, unused);
    }

    /// Removes every node that it has added. The meshes stay.
    pub fn remove(self, graph: &mut Graph) {
        remove_all(graph, self.pivots.into_iter().map(|pivot| pivot.node));
        for bones in self.item_bones {
            bones.remove(graph);
        }
    }
}

/// Returns a node's blend shapes. A node that is not a mesh has none.
fn blend_shapes(graph: &Graph, node: Handle<Node>) -> &[BlendShape] {
    match graph[node].cast::<Mesh>() {
        Some(mesh) => mesh.blend_shapes(),
        None => &[],
    }
}

fn find_host_blend_shape(graph: &Graph, host: &Skeleton, name: &str) -> Option<BlendShapeRef> {
    // A key is the form of a name that all its spellings share.
    let key = names::key(name);
    host.nodes.iter().find_map(|&mesh| {
        let index = blend_shapes(graph, mesh)
            .iter()
            .position(|shape| names::key(&shape.name) == key)?;
        Some(BlendShapeRef { mesh, index })
    })
}

/// Removes the children of the host's nodes that have this tag. A saved or copied scene brings
/// them along with no [`Binding`], so they must be built afresh.
pub(crate) fn remove_tagged(graph: &mut Graph, host: &Skeleton, tag: &str) {
    let tagged = children_where(graph, &host.nodes, |node| node.tag() == tag);
    remove_all(graph, tagged);
}
