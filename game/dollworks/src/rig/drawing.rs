//! Draws meshes in a fixed pose, with no nodes for their bones. It shares their geometry and materials.

use crate::math::{self, Mat4};
use fyrox::{
    core::{math::aabb::AxisAlignedBoundingBox, pool::Handle},
    graph::SceneGraph,
    graphics::ElementRange,
    material::{MaterialResource, MaterialResourceExtension},
    renderer::{
        self,
        bundle::{RenderContext, SurfaceInstanceData},
    },
    scene::{
        base::Base,
        collider::BitMask,
        graph::Graph,
        mesh::{
            Mesh, RenderPath,
            surface::{Surface, SurfaceResource},
        },
        node::{Node, NodeTrait},
    },
};

/// All of it is in the space of the model's root.
#[derive(Clone, Debug, Default)]
pub(super) struct Drawing {
    pub bounds: AxisAlignedBoundingBox,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    data: SurfaceResource,
    material: MaterialResource,
    path: RenderPath,
    mask: BitMask,
    casts_shadows: bool,
    /// That of its mesh.
    place: Mat4,
    bones: Vec<Mat4>,
    shapes: Vec<f32>,
}

impl Drawing {
    pub fn new(graph: &Graph, root: Handle<Node>, nodes: &[Handle<Node>]) -> Self {
        let (to_root, mut drawing) = (math::inverse(&graph[root].global_transform()), Self::default());
        let skin = |&bone: &Handle<Node>| {
            let bone = graph.try_get_node(bone);
            to_root
                * bone.map_or(Mat4::identity(), |own| own.global_transform() * own.inv_bind_pose_transform())
        };
        let meshes = nodes.iter().filter_map(|&node| graph[node].cast::<Mesh>());
        for mesh in meshes.filter(|mesh| mesh.should_be_rendered(None, BitMask::all())) {
            drawing.bounds.add_box(mesh.world_bounding_box().transform(&to_root));
            drawing.pieces.extend(mesh.surfaces().iter().filter(|own| own.data_ref().is_ok()).map(|own| {
                Piece {
                    data: own.data(),
                    material: material(own),
                    path: mesh.render_path(),
                    mask: *mesh.render_mask,
                    casts_shadows: mesh.cast_shadows(),
                    place: to_root * mesh.global_transform(),
                    bones: own.bones().iter().map(skin).collect(),
                    shapes: mesh.blend_shapes().iter().map(|shape| shape.weight / 100.0).collect(),
                }
            }));
        }
        drawing
    }

    pub fn draw(&self, ctx: &mut RenderContext, node: &Base) {
        let (world, is_shadow) = (node.global_transform(), renderer::is_shadow_pass(ctx.render_pass_name));
        for piece in &self.pieces {
            if piece.mask & ctx.render_mask == BitMask::none() || is_shadow && !piece.casts_shadows {
                continue;
            }
            // As the engine's meshes do, for any shader.
            let instance = SurfaceInstanceData {
                world_transform: if piece.bones.is_empty() { world * piece.place } else { Mat4::identity() },
                bone_matrices: piece.bones.iter().map(|bone| world * bone).collect(),
                blend_shapes_weights: piece.shapes.clone(),
                element_range: ElementRange::Full,
                node_handle: node.handle(),
            };
            let order = ctx.calculate_sorting_index(math::position(&(world * piece.place)));
            ctx.storage.push(&piece.data, &piece.material, piece.path, order, instance);
        }
    }
}

/// A shader finds the blend shapes in its material.
fn material(surface: &Surface) -> MaterialResource {
    let data = surface.data_ref().data_ref();
    let shapes = data.blend_shapes_container.as_ref().and_then(|own| own.blend_shape_storage.clone());
    let Some(shapes) = shapes.filter(|_| surface.material().is_ok()) else {
        return surface.material().clone();
    };
    let material = surface.material().deep_copy();
    material.data_ref().bind("blendShapesStorage", shapes);
    material
}
