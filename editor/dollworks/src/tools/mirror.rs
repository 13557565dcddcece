//! Copies what a rehearsal draws into the open scene, under the editor's own root, which is never saved.

use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        collider::BitMask,
        graph::Graph,
        mesh::{Mesh, MeshBuilder},
        node::Node,
        pivot::PivotBuilder,
    },
};

#[derive(Default)]
pub(super) struct Mirror {
    subjects: Vec<Handle<Node>>,
    /// From the rehearsal's nodes to ours.
    nodes: FxHashMap<Handle<Node>, Handle<Node>>,
    root: Handle<Node>,
}

impl Mirror {
    /// Takes the meshes at and under `subjects` and `extra`, their bones, and all that is above those.
    pub fn new(
        source: &Graph,
        subjects: &[Handle<Node>],
        extra: Option<Handle<Node>>,
        scene: &mut Graph,
        editor_root: Handle<Node>,
    ) -> Self {
        let root = PivotBuilder::new(BaseBuilder::new().with_name("Preview"))
            .build(scene)
            .to_base();
        scene.link_nodes(root, editor_root);
        let mut mirror = Self {
            subjects: subjects.into(),
            nodes: [(Handle::NONE, root)].into_iter().collect(),
            root,
        };
        let nodes = source.pair_iter().filter(|(node, _)| {
            dollworks::math::ancestors(source, *node)
                .any(|above| subjects.contains(&above) || extra == Some(above))
        });
        let drawn = nodes.filter(|(_, node)| node.should_be_rendered(None, BitMask::all()));
        for (handle, mesh) in
            drawn.filter_map(|(handle, node)| Some((handle, node.cast::<Mesh>()?)))
        {
            let mut surfaces = mesh.surfaces().to_vec();
            for bone in surfaces
                .iter_mut()
                .flat_map(|surface| surface.bones.iter_mut())
            {
                *bone = mirror.pivot_for(*bone, source, scene);
            }
            let base = BaseBuilder::new()
                .with_name(mesh.name())
                .with_frustum_culling(false)
                .with_cast_shadows(mesh.cast_shadows());
            let copy = MeshBuilder::new(base)
                .with_surfaces(surfaces)
                .with_blend_shapes(mesh.blend_shapes().into());
            let copy = copy.with_render_path(mesh.render_path()).build(scene);
            let place = mirror.pivot_for(handle, source, scene);
            scene.link_nodes(copy, place);
        }
        mirror
    }

    pub fn subjects(&self) -> &[Handle<Node>] {
        &self.subjects
    }

    pub fn follow(&self, source: &Graph, scene: &mut Graph) {
        for (&theirs, &ours) in &self.nodes {
            let Ok(theirs) = source.try_get_node(theirs) else {
                continue;
            };
            *scene[ours].local_transform_mut() = theirs.local_transform().clone();
            let copy = scene[ours]
                .children()
                .iter()
                .copied()
                .find(|&child| scene[child].cast::<Mesh>().is_some());
            if let (Some(mesh), Some(copy)) = (theirs.cast::<Mesh>(), copy) {
                scene[copy]
                    .as_mesh_mut()
                    .blend_shapes_mut()
                    .clone_from_slice(mesh.blend_shapes());
            }
        }
        scene.update_hierarchical_data_for_descendants(self.root);
    }

    pub fn show(&self, scene: &mut Graph, is_shown: bool) {
        if scene
            .try_get_node(self.root)
            .is_ok_and(|root| root.visibility() != is_shown)
        {
            scene[self.root].set_visibility(is_shown);
            scene.update_hierarchical_data_for_descendants(self.root);
        }
    }

    pub fn remove(&self, scene: &mut Graph) {
        if scene.is_valid_handle(self.root) {
            scene.remove_node(self.root);
        }
    }

    fn pivot_for(&mut self, node: Handle<Node>, source: &Graph, scene: &mut Graph) -> Handle<Node> {
        let (None, Ok(theirs)) = (self.nodes.get(&node), source.try_get_node(node)) else {
            return self.nodes.get(&node).copied().unwrap_or(self.root);
        };
        let parent = self.pivot_for(theirs.parent(), source, scene);
        let pivot = PivotBuilder::new(
            BaseBuilder::new().with_inv_bind_pose_transform(theirs.inv_bind_pose_transform()),
        )
        .build(scene)
        .to_base();
        scene.link_nodes(pivot, parent);
        self.nodes.insert(node, pivot);
        pivot
    }
}
