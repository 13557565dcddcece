//! The one way in which a mesh in the scene is bound to a host's bones.

use super::plan::{MeshPlan, SurfacePlan};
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
        mesh::{Mesh, surface::SurfaceBuilder},
        node::Node,
        pivot::PivotBuilder,
    },
};

#[derive(Default)]
pub(crate) struct Binding {
    kept: Vec<ItemBones>,
    pivots: Vec<(JointBinding, Handle<Node>)>,
    /// The host's blend shape, then the part's that follows it.
    shapes: Vec<[(Handle<Node>, usize); 2]>,
}

impl Binding {
    /// Gives the plan's own bones their nodes, unless an earlier plan has. Call it before [`Self::bind`].
    pub fn keep_bones(&mut self, graph: &mut Graph, host: &Skeleton, plan: &MeshPlan, tag: &str) {
        for chains in &plan.chains {
            if chains
                .first_id()
                .is_some_and(|id| self.kept_bone(id).is_none())
            {
                let anchors: Vec<_> = plan
                    .surfaces
                    .iter()
                    .flat_map(|surface| &surface.anchors)
                    .collect();
                self.kept
                    .push(ItemBones::add(graph, host, chains, &anchors, tag));
            }
        }
    }

    pub fn kept_bone(&self, id: u32) -> Option<Handle<Node>> {
        self.kept.iter().find_map(|kept| kept.node(id))
    }

    /// Gives `mesh` the plan's surfaces, skinned to the host. Nodes that this needs get the `tag`.
    /// Nothing is marked as changed, so a scene is saved without the binding.
    pub fn bind(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        mesh: Handle<Node>,
        plan: &MeshPlan,
        tag: &str,
    ) {
        let mut surfaces = Vec::with_capacity(plan.surfaces.len());
        for (
            index,
            SurfacePlan {
                data,
                material,
                anchors,
                ..
            },
        ) in plan.surfaces.iter().enumerate()
        {
            // A surface that has this geometry already keeps its link to its file.
            let own = graph[mesh]
                .as_mesh()
                .surfaces()
                .get(index)
                .filter(|own| own.data_ref() == data);
            let mut surface = own.cloned().unwrap_or_else(|| {
                SurfaceBuilder::new(data.clone())
                    .with_material(material.clone())
                    .build()
            });
            if surface.material() != material {
                surface.set_material(material.clone());
            }
            surface
                .bones
                .set_value_silent(self.bones(graph, host, anchors, tag));
            surfaces.push(surface);
        }
        unsaved::set_surfaces(&mut graph[mesh], surfaces);
        self.link_shapes(graph, host, mesh);
    }

    /// The nodes to skin a surface to.
    ///
    /// The engine keeps an inverse bind matrix on the bone, not on the mesh. So wherever the part
    /// needs another one than the host's, it is skinned to a child of the bone that carries its own.
    fn bones(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        anchors: &[JointBinding],
        tag: &str,
    ) -> Vec<Handle<Node>> {
        let node_for = |anchor: &JointBinding| {
            let own = self
                .kept
                .iter()
                .find_map(|kept| kept.follow(&host.rig, anchor));
            let bone = own.map_or(host.nodes[anchor.host_bone], |own| own.0);
            let anchor = &JointBinding {
                inverse_bind: own.map(|own| own.1).or(anchor.inverse_bind),
                ..*anchor
            };
            if anchor.is_like(&JointBinding {
                inverse_bind: Some(graph[bone].inv_bind_pose_transform()),
                ..*anchor
            }) {
                return bone;
            }
            if let Some(&(_, pivot)) = self
                .pivots
                .iter()
                .find(|own| own.0.is_like(anchor) && graph.is_valid_handle(own.1))
            {
                return pivot;
            }
            let base = BaseBuilder::new()
                .with_name("Bind pose")
                .with_tag(tag.into());
            let base = base.with_inv_bind_pose_transform(anchor.inverse_bind.unwrap_or_default());
            let pivot = add_child(graph, bone, PivotBuilder::new(base).build_node());
            self.pivots.push((*anchor, pivot));
            pivot
        };
        anchors.iter().map(node_for).collect()
    }

    /// Makes the blend shapes of `mesh` follow the host's of the same name.
    fn link_shapes(&mut self, graph: &Graph, host: &Skeleton, mesh: Handle<Node>) {
        let shapes = |node: Handle<Node>| {
            let shapes = graph[node]
                .cast::<Mesh>()
                .map_or(&[][..], Mesh::blend_shapes);
            shapes
                .iter()
                .enumerate()
                .map(move |(index, shape)| ((node, index), names::key(&shape.name)))
        };
        for (ours, name) in shapes(mesh) {
            let theirs = host
                .nodes
                .iter()
                .flat_map(|&node| shapes(node))
                .find(|(_, other)| *other == name);
            self.shapes.extend(theirs.map(|(theirs, _)| [theirs, ours]));
        }
    }

    pub fn follow_shapes(&self, graph: &mut Graph) {
        for &[theirs, ours] in &self.shapes {
            let weight = |(node, index): (Handle<Node>, usize)| {
                Some(
                    graph
                        .try_get_of_type::<Mesh>(node)
                        .ok()?
                        .blend_shapes()
                        .get(index)?
                        .weight,
                )
            };
            if let (Some(wanted), Some(now)) = (weight(theirs), weight(ours))
                && wanted != now
            {
                graph[ours.0].as_mesh_mut().blend_shapes_mut()[ours.1].weight = wanted;
            }
        }
    }

    /// Whether it keeps no bones, and follows no blend shape.
    pub fn has_only_pivots(&self) -> bool {
        self.kept.is_empty() && self.shapes.is_empty()
    }

    /// `meshes` are all that it has bound.
    pub fn remove_unused_pivots(&mut self, graph: &mut Graph, meshes: &[Handle<Node>]) {
        let surfaces = || {
            meshes
                .iter()
                .flat_map(|&mesh| graph[mesh].as_mesh().surfaces())
        };
        let unused = self.pivots.extract_if(.., |own| {
            surfaces().all(|surface| !surface.bones().contains(&own.1))
        });
        let unused: Vec<_> = unused.map(|own| own.1).collect();
        remove_all(graph, unused);
    }

    pub fn remove(self, graph: &mut Graph) {
        remove_all(graph, self.pivots.into_iter().map(|(_, pivot)| pivot));
        self.kept.into_iter().for_each(|kept| kept.remove(graph));
    }
}

/// Removes what a saved or copied scene brought along, so that it can be built afresh.
pub(crate) fn remove_tagged(graph: &mut Graph, host: &Skeleton, tag: &str) {
    let tagged = children_where(graph, &host.nodes, |node| node.tag() == tag);
    remove_all(graph, tagged);
}
