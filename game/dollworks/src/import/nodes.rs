//! Which of a valid glTF document's nodes are in its default scene, and where they are.

use crate::math::Mat4;
use std::collections::HashSet;

/// Facts about a document's nodes. Each list has one entry for each node.
pub(super) struct Nodes {
    /// Whether the node is in the default scene. Only such nodes draw their meshes.
    pub shown: Vec<bool>,
    /// Whether the node is imported: it is shown, or a shown skin needs it.
    pub kept: Vec<bool>,
    /// The node's rest transform, in model space.
    pub rest_in_model_space: Vec<Mat4>,
}

impl Nodes {
    /// Surveys a document whose default scene has the top nodes `roots`.
    pub fn new(parsed: &gltf::Document, roots: &[usize]) -> Self {
        let mut parents = vec![None; parsed.nodes().len()];
        for node in parsed.nodes() {
            for child in node.children() {
                parents[child.index()] = Some(node.index());
            }
        }
        let path_to_root = |node: usize| std::iter::successors(Some(node), |&node| parents[node]);

        let roots: HashSet<_> = roots.iter().collect();
        let shown: Vec<_> = (0..parents.len())
            .map(|node| path_to_root(node).any(|ancestor| roots.contains(&ancestor)))
            .collect();

        let shown_nodes = || parsed.nodes().filter(|node| shown[node.index()]);
        let shown_skins: HashSet<_> = shown_nodes()
            .filter_map(|node| Some(node.skin()?.index()))
            .collect();
        let joints = parsed
            .skins()
            .filter(|skin| shown_skins.contains(&skin.index()))
            .flat_map(|skin| skin.joints());
        let mut kept = vec![false; parents.len()];
        for node in shown_nodes().chain(joints) {
            for ancestor in path_to_root(node.index()) {
                kept[ancestor] = true;
            }
        }

        let local_transforms: Vec<Mat4> = parsed
            .nodes()
            .map(|node| node.transform().matrix().into())
            .collect();
        let mut rest = Vec::with_capacity(parents.len());
        for node in 0..parents.len() {
            let mut transform = Mat4::identity();
            for ancestor in path_to_root(node) {
                transform = local_transforms[ancestor] * transform;
            }
            rest.push(transform);
        }

        Self {
            shown,
            kept,
            rest_in_model_space: rest,
        }
    }

    /// The shown nodes that have a mesh.
    pub fn meshes<'a>(
        &self,
        parsed: &'a gltf::Document,
    ) -> impl Iterator<Item = (gltf::Node<'a>, gltf::Mesh<'a>)> {
        parsed
            .nodes()
            .filter(|node| self.shown[node.index()])
            .filter_map(|node| node.mesh().map(|mesh| (node, mesh)))
    }
}
