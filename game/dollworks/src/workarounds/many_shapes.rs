//! The renderer panics on a mesh with over 128 blend shapes, and many faces have more.
//!
//! Such a mesh keeps all of its shapes, so that they are used like any others. But it does not draw
//! itself: `material::extra_draws` does that, and gives the shader only the shapes that are in use.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        graph::Graph,
        mesh::{BatchingMode, Mesh, MeshBuilder, surface::BlendShape},
        node::Node,
        pivot::PivotBuilder,
    },
};

/// The most weights that the engine passes to a shader.
pub(crate) const ENGINE_LIMIT: usize = 128;

/// The most blend shapes on one mesh. With more, a shape's index would leave too few bits for its
/// weight in the one number that holds both.
pub(crate) const MAX_BLEND_SHAPES: usize = 1024;

/// The weight of a blend shape at full strength on a mesh node. A shader takes 1 for that.
const FULL_WEIGHT: f32 = 100.0;

// A code is one number that holds a shape's index and its weight. Each shape has a range of codes,
// whose middle stands for a weight of 0. The first code is far above any real weight.
// `material/vertex.glsl` has the same two numbers.
const FIRST_SHAPE_CODE: f32 = 1024.0;
const CODES_PER_SHAPE: f32 = 8.0;

/// The largest weight that stays inside its shape's range of codes.
const MAX_CODED_WEIGHT: f32 = 3.9;

/// Gives a new mesh its blend shapes. With more than the engine draws, the mesh must get no
/// children, and needs `add_extra_draws` on a node above it.
pub fn with_blend_shapes(builder: MeshBuilder, shapes: Vec<BlendShape>) -> MeshBuilder {
    // A statically batched mesh draws only its children.
    let batching = if shapes.len() > ENGINE_LIMIT {
        BatchingMode::Static
    } else {
        BatchingMode::None
    };
    builder
        .with_batching_mode(batching)
        .with_blend_shapes(shapes)
}

/// If a node is a mesh with too many shapes, moves its children to a pivot in the same place. The
/// engine would bake them into a batch that never moves.
pub(crate) fn move_children_aside(graph: &mut Graph, node: Handle<Node>) {
    let Some(mesh) = graph[node].cast::<Mesh>() else {
        return;
    };
    if !has_too_many(mesh) || mesh.children().is_empty() {
        return;
    }

    let (parent, children) = (mesh.parent(), mesh.children().to_vec());
    let base = BaseBuilder::new()
        .with_name(format!("{} children", mesh.name()))
        .with_local_transform(mesh.local_transform().clone());
    let pivot = graph.add_node(PivotBuilder::new(base).build_node());
    graph.link_nodes(pivot, parent);
    for child in children {
        graph.link_nodes(child, pivot);
    }
}

/// Whether a mesh has more blend shapes than the engine draws.
pub(crate) fn has_too_many(mesh: &Mesh) -> bool {
    mesh.blend_shapes().len() > ENGINE_LIMIT
}

/// The numbers to give the shader for a mesh: the weight of each shape, or for a mesh with too
/// many, the codes of the strongest.
pub(crate) fn shader_weights(mesh: &Mesh) -> Vec<f32> {
    let weights = mesh
        .blend_shapes()
        .iter()
        .map(|shape| shape.weight / FULL_WEIGHT);
    if !has_too_many(mesh) {
        return weights.collect();
    }

    let mut in_use: Vec<(usize, f32)> = weights
        .enumerate()
        .filter(|&(_, weight)| weight != 0.0)
        .collect();
    in_use.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    in_use.truncate(ENGINE_LIMIT);
    in_use
        .into_iter()
        .map(|(shape, weight)| {
            let middle = FIRST_SHAPE_CODE + (shape as f32 + 0.5) * CODES_PER_SHAPE;
            middle + weight.clamp(-MAX_CODED_WEIGHT, MAX_CODED_WEIGHT)
        })
        .collect()
}
