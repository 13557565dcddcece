//! Copies what a rehearsal draws into the open scene, so that the viewport shows it.
//!
//! The copies go under the root of the editor's nodes, which is never saved.
//!
//! A rehearsal runs the Dollworks scripts on a copy of a scene, which is the `source` graph here.
//! The subjects are the nodes that have such scripts, and `extra` is a body that only the rehearsal
//! has.

use dollworks::tooling::{add_extra_draws, draw_in_batches, with_blend_shapes};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    fxhash::{FxHashMap, FxHashSet},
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

/// Copies of a rehearsal's meshes in the open scene, on a hierarchy of pivots that poses them.
#[derive(Default)]
pub(super) struct Mirror {
    subjects: Vec<Handle<Node>>,
    /// The pivot that stands for each of the rehearsal's nodes. `Handle::NONE` maps to `root`.
    pivots: FxHashMap<Handle<Node>, Handle<Node>>,
    /// The node in the open scene that the whole mirror is under.
    root: Handle<Node>,
}

impl Mirror {
    /// Copies the drawn meshes at and under `subjects` and `extra` from `source` into `scene`.
    ///
    /// Each mesh, each of its bones, and each node above those gets a pivot. Call `follow` to pose
    /// them.
    pub fn new(
        source: &Graph,
        subjects: &[Handle<Node>],
        extra: Option<Handle<Node>>,
        scene: &mut Graph,
        editor_root: Handle<Node>,
        resources: &ResourceManager,
    ) -> Self {
        let root = PivotBuilder::new(BaseBuilder::new().with_name("Preview"))
            .build(scene)
            .to_base();
        scene.link_nodes(root, editor_root);
        let mut mirror = Self {
            subjects: subjects.into(),
            pivots: [(Handle::NONE, root)].into_iter().collect(),
            root,
        };

        let tops: FxHashSet<_> = subjects.iter().copied().chain(extra).collect();
        for (handle, node) in source.pair_iter() {
            let frustum = None;
            if let Some(mesh) = node.cast::<Mesh>()
                && node.should_be_rendered(frustum, BitMask::all())
                && dollworks::math::ancestors(source, handle).any(|above| tops.contains(&above))
            {
                mirror.copy_mesh(handle, mesh, source, scene);
            }
        }
        add_extra_draws(scene, root);
        let models = subjects
            .iter()
            .chain(&extra)
            .filter_map(|subject| mirror.pivots.get(subject));
        draw_in_batches(scene, root, models.copied().collect(), resources);
        mirror
    }

    /// The nodes whose meshes the mirror replaces.
    pub fn subjects(&self) -> &[Handle<Node>] {
        &self.subjects
    }

    /// Copies the current transforms and morph target weights from `source`.
    pub fn follow(&self, source: &Graph, scene: &mut Graph) {
        for (&handle, &pivot) in &self.pivots {
            let Ok(original) = source.try_get_node(handle) else {
                continue;
            };
            *scene[pivot].local_transform_mut() = original.local_transform().clone();

            let copy = scene[pivot]
                .children()
                .iter()
                .copied()
                .find(|&child| scene[child].cast::<Mesh>().is_some());
            if let (Some(mesh), Some(copy)) = (original.cast::<Mesh>(), copy) {
                scene[copy]
                    .as_mesh_mut()
                    .blend_shapes_mut()
                    .clone_from_slice(mesh.blend_shapes());
            }
        }
        scene.update_hierarchical_data_for_descendants(self.root);
    }

    /// Shows or hides the whole mirror.
    pub fn show(&self, scene: &mut Graph, is_shown: bool) {
        if scene
            .try_get_node(self.root)
            .is_ok_and(|root| root.visibility() != is_shown)
        {
            scene[self.root].set_visibility(is_shown);
            scene.update_hierarchical_data_for_descendants(self.root);
        }
    }

    /// Takes the mirror's nodes out of the scene, if they are still there.
    pub fn remove(&self, scene: &mut Graph) {
        if scene.is_valid_handle(self.root) {
            scene.remove_node(self.root);
        }
    }

    /// Copies `mesh`, which is `handle` in `source`, and skins the copy to the mirror's pivots.
    fn copy_mesh(&mut self, handle: Handle<Node>, mesh: &Mesh, source: &Graph, scene: &mut Graph) {
        let mut surfaces = mesh.surfaces().to_vec();
        for surface in &mut surfaces {
            for bone in surface.bones.iter_mut() {
                *bone = self.pivot_for(*bone, source, scene);
            }
        }

        let base = BaseBuilder::new()
            .with_name(mesh.name())
            .with_frustum_culling(false)
            .with_cast_shadows(mesh.cast_shadows());
        let copy = with_blend_shapes(MeshBuilder::new(base), mesh.blend_shapes().into())
            .with_surfaces(surfaces)
            .with_render_path(mesh.render_path())
            .build(scene);
        let pivot = self.pivot_for(handle, source, scene);
        scene.link_nodes(copy, pivot);
    }

    /// The pivot that stands for `node`, which is made with those above it on first use.
    ///
    /// A node that `source` lacks gets the mirror's root.
    fn pivot_for(&mut self, node: Handle<Node>, source: &Graph, scene: &mut Graph) -> Handle<Node> {
        if let Some(&pivot) = self.pivots.get(&node) {
            return pivot;
        }
        let Ok(original) = source.try_get_node(node) else {
            return self.root;
        };

        let parent = self.pivot_for(original.parent(), source, scene);
        let base =
            BaseBuilder::new().with_inv_bind_pose_transform(original.inv_bind_pose_transform());
        let pivot = PivotBuilder::new(base).build(scene).to_base();
        scene.link_nodes(pivot, parent);
        self.pivots.insert(node, pivot);
        pivot
    }
}
