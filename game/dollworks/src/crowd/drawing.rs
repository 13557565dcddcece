//! Draws meshes with no nodes for their bones. It shares their geometry and materials.

use crate::math::{self, Mat4};
use dollworks_core::simd::{self, Affine};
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
pub(crate) struct Drawing {
    /// One for each bone of the rig.
    bones: Vec<Affine>,
    /// It only grows.
    pub(super) bounds: AxisAlignedBoundingBox,
    pieces: Vec<Piece>,
}

/// A bone of the rig, and a transform in its space.
type OnBone = (usize, Affine);

#[derive(Clone, Debug)]
struct Piece {
    data: SurfaceResource,
    material: MaterialResource,
    path: RenderPath,
    mask: BitMask,
    casts_shadows: bool,
    /// That of its mesh.
    place: OnBone,
    skin: Vec<OnBone>,
    shapes: Vec<f32>,
}

impl Drawing {
    /// Draws the meshes among `nodes`. `bones` has the node of each of the rig's, and the first is the root.
    pub(super) fn new(graph: &Graph, bones: &[Handle<Node>], nodes: &[Handle<Node>]) -> Self {
        let root = &graph[bones[0]];
        let below = |node, is_top: &dyn Fn(&Handle<Node>) -> bool| {
            let path = math::ancestors(graph, node).take_while(|own| !is_top(own));
            path.fold(Mat4::identity(), |below, own| {
                graph[own].local_transform().matrix() * below
            })
        };
        let on_bone = |node, more: Mat4| {
            let bone = math::ancestors(graph, node)
                .find_map(|own| bones.iter().position(|&bone| bone == own));
            let outside = || math::inverse(&math::world_transform(graph, bones[0]));
            let from = bone.map_or_else(outside, |_| Mat4::identity());
            (
                bone.unwrap_or(0),
                simd::affine(&(from * below(node, &|own| bones.contains(own)) * more)),
            )
        };
        let skin = |&bone: &Handle<Node>| {
            on_bone(
                bone,
                graph
                    .try_get_node(bone)
                    .map_or(Mat4::identity(), |own| own.inv_bind_pose_transform()),
            )
        };
        let pose = bones
            .iter()
            .map(|&bone| simd::affine(&below(bone, &|own| *own == bones[0])));
        let mut drawing = Self {
            bones: pose.collect(),
            ..Self::default()
        };
        let meshes = nodes.iter().filter_map(|&node| graph[node].cast::<Mesh>());
        for mesh in meshes.filter(|mesh| mesh.should_be_rendered(None, BitMask::all())) {
            drawing.bounds.add_box(
                mesh.world_bounding_box()
                    .transform(&math::inverse(&root.global_transform())),
            );
            drawing.pieces.extend(
                mesh.surfaces()
                    .iter()
                    .filter(|own| own.data_ref().is_ok())
                    .map(|own| Piece {
                        data: own.data(),
                        material: material(own),
                        path: mesh.render_path(),
                        mask: *mesh.render_mask,
                        casts_shadows: mesh.cast_shadows(),
                        place: on_bone(mesh.handle(), Mat4::identity()),
                        skin: own.bones().iter().map(skin).collect(),
                        shapes: mesh
                            .blend_shapes()
                            .iter()
                            .map(|shape| shape.weight / 100.0)
                            .collect(),
                    }),
            );
        }
        drawing
    }

    pub fn bones(&self) -> &[Affine] {
        &self.bones
    }

    /// `radius` is that of a sphere round the body, about the bone `middle`.
    pub fn set_pose(&mut self, bones: Vec<Affine>, (middle, radius): (usize, f32)) {
        let mut sphere = AxisAlignedBoundingBox::from_radius(radius);
        sphere.offset(simd::vec3(bones[middle].translation));
        self.bounds.add_box(sphere);
        self.bones = bones;
    }

    pub(super) fn draw(&self, ctx: &mut RenderContext, node: &Base) {
        let (world, is_shadow) = (
            simd::affine(&node.global_transform()),
            renderer::is_shadow_pass(ctx.render_pass_name),
        );
        let in_world = |&(bone, own): &OnBone| simd::matrix(world * self.bones[bone] * own);
        for piece in &self.pieces {
            if piece.mask & ctx.render_mask == BitMask::none() || is_shadow && !piece.casts_shadows
            {
                continue;
            }
            // As the engine's meshes do, for any shader.
            let place = in_world(&piece.place);
            let instance = SurfaceInstanceData {
                world_transform: if piece.skin.is_empty() {
                    place
                } else {
                    Mat4::identity()
                },
                bone_matrices: piece.skin.iter().map(in_world).collect(),
                blend_shapes_weights: piece.shapes.clone(),
                element_range: ElementRange::Full,
                node_handle: node.handle(),
            };
            let order = ctx.calculate_sorting_index(math::position(&place));
            ctx.storage
                .push(&piece.data, &piece.material, piece.path, order, instance);
        }
    }
}

/// A shader finds the blend shapes in its material.
fn material(surface: &Surface) -> MaterialResource {
    let data = surface.data_ref().data_ref();
    let shapes = data
        .blend_shapes_container
        .as_ref()
        .and_then(|own| own.blend_shape_storage.clone());
    let Some(shapes) = shapes.filter(|_| surface.material().is_ok()) else {
        return surface.material().clone();
    };
    let material = surface.material().deep_copy();
    material.data_ref().bind("blendShapesStorage", shapes);
    material
}
