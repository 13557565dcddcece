//! Which of a checked document's nodes are in its default scene, and where they are.

use crate::math::Mat4;

pub(super) struct Nodes {
    /// Whether each is in the default scene. Only those draw their meshes.
    pub shown: Vec<bool>,
    /// The shown ones, and any other that a shown skin needs.
    pub kept: Vec<bool>,
    /// In model space.
    pub rest: Vec<Mat4>,
}

impl Nodes {
    pub fn new(parsed: &gltf::Document, roots: &[usize]) -> Self {
        let mut parents = vec![None; parsed.nodes().len()];
        for node in parsed.nodes() {
            node.children()
                .for_each(|child| parents[child.index()] = Some(node.index()));
        }
        let path = |node: usize| std::iter::successors(Some(node), |&node| parents[node]);
        let roots: std::collections::HashSet<_> = roots.iter().collect();
        let shown: Vec<_> = (0..parents.len())
            .map(|node| path(node).any(|node| roots.contains(&node)))
            .collect();

        let mut kept = vec![false; parents.len()];
        let in_scene = || parsed.nodes().filter(|node| shown[node.index()]);
        let skins: std::collections::HashSet<_> = in_scene()
            .filter_map(|node| Some(node.skin()?.index()))
            .collect();
        let joints = parsed
            .skins()
            .filter(|skin| skins.contains(&skin.index()))
            .flat_map(|skin| skin.joints());
        in_scene()
            .chain(joints)
            .flat_map(|node| path(node.index()))
            .for_each(|node| kept[node] = true);

        let locals: Vec<Mat4> = parsed
            .nodes()
            .map(|node| node.transform().matrix().into())
            .collect();
        let rest = (0..parents.len())
            .map(|node| path(node).fold(Mat4::identity(), |below, node| locals[node] * below));
        Self {
            rest: rest.collect(),
            shown,
            kept,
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
