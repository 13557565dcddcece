//! Draws the meshes of a packed body, whose mesh and bone nodes are out of the graph.
//!
//! The pose is a plain array of transforms. Geometry and materials are shared with the original
//! meshes, except that a surface with morph targets gets a copy of its material.

use crate::{
    batch::PosedSurface,
    material::extra_draws,
    math::{self, Mat4},
    skeleton::nodes,
    workarounds::many_shapes,
};
use dollworks_core::{
    cache::Cache,
    simd::{self, Affine},
};
use fyrox::{
    core::{math::aabb::AxisAlignedBoundingBox, pool::Handle},
    graph::SceneGraph,
    graphics::ElementRange,
    material::MaterialResource,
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
use std::sync::Arc;

/// All that is needed to draw a packed body, in the space of the model's root.
#[derive(Clone, Debug, Default)]
pub(crate) struct Drawing {
    /// The transform of each bone of the rig.
    bones: Vec<Affine>,
    /// A box around every pose so far. It never shrinks.
    pub(super) bounds: AxisAlignedBoundingBox,
    surfaces: Vec<DrawnSurface>,
}

/// A fixed transform in the space of one of the rig's bones.
#[derive(Clone, Debug)]
struct BoneOffset {
    /// The bone's index in the rig.
    bone: usize,
    offset: Affine,
}

/// One surface of a mesh, with the mesh's settings as they were when it was packed.
#[derive(Clone, Debug)]
struct DrawnSurface {
    data: SurfaceResource,
    material: MaterialResource,
    render_path: RenderPath,
    render_mask: BitMask,
    casts_shadows: bool,
    is_body: bool,
    /// The transform of the mesh's node.
    mesh_transform: BoneOffset,
    /// The surface's bone palette, with the inverse bind matrices. It is empty for a rigid surface.
    skin: Arc<Vec<BoneOffset>>,
    /// The weights of the morph targets, as the shader takes them.
    morph_weights: Vec<f32>,
}

impl Drawing {
    /// Captures the current pose, and the visible meshes among `nodes`. `bones` has the node of
    /// each bone of the rig, and the first is the model's root.
    pub(super) fn new(graph: &Graph, bones: &[Handle<Node>], nodes: &[Handle<Node>]) -> Self {
        let root = bones[0];
        let model_pose = bones
            .iter()
            .map(|&bone| simd::affine(&transform_in_ancestor(graph, bone, &[root])))
            .collect();
        let mut drawing = Self {
            bones: model_pose,
            ..Self::default()
        };

        let world_to_model = math::inverse(&graph[root].global_transform());
        let visible_meshes = nodes
            .iter()
            .filter_map(|&node| graph[node].cast::<Mesh>())
            .filter(|mesh| mesh.should_be_rendered(None, BitMask::all()));
        for mesh in visible_meshes {
            drawing
                .bounds
                .add_box(mesh.world_bounding_box().transform(&world_to_model));
            for surface in mesh.surfaces() {
                if !surface.data_ref().is_ok() {
                    continue;
                }
                let drawn = DrawnSurface::new(graph, bones, mesh, surface);
                if let Some(material) = extra_draws::outline_material(mesh, surface) {
                    drawing.surfaces.push(DrawnSurface {
                        material,
                        casts_shadows: false,
                        ..drawn.clone()
                    });
                }
                drawing.surfaces.push(drawn);
            }
        }
        drawing
    }

    /// The transform of each bone of the rig, in the model's space.
    pub fn bones(&self) -> &[Affine] {
        &self.bones
    }

    /// Replaces the pose, and grows the bounds to hold a sphere of `radius` around `centre_bone`.
    pub fn set_pose(&mut self, bones: Vec<Affine>, (centre_bone, radius): (usize, f32)) {
        let mut pose_bounds = AxisAlignedBoundingBox::from_radius(radius);
        pose_bounds.offset(simd::vec3(bones[centre_bone].translation));
        self.bounds.add_box(pose_bounds);
        self.bones = bones;
    }

    /// Whether any morph target is in use.
    pub fn is_morphed(&self) -> bool {
        self.surfaces
            .iter()
            .flat_map(|surface| &surface.morph_weights)
            .any(|&weight| weight != 0.0)
    }

    /// Its surfaces, for drawing in batches. `node` is the packed node that holds this drawing.
    pub fn posed_surfaces(
        &self,
        node: &Base,
    ) -> impl Iterator<Item = PosedSurface<'_, impl Fn(usize) -> Affine>> {
        let model_to_world = simd::affine(&node.global_transform());
        self.surfaces.iter().map(move |surface| PosedSurface {
            data: &surface.data,
            material: &surface.material,
            render_path: surface.render_path,
            render_mask: surface.render_mask,
            casts_shadows: surface.casts_shadows,
            is_body: surface.is_body,
            joint_to_world: move |joint: usize| {
                let on_bone = surface.skin.get(joint).unwrap_or(&surface.mesh_transform);
                model_to_world * self.bones[on_bone.bone] * on_bone.offset
            },
        })
    }

    /// Submits each surface to the render pass. `node` is the packed node that holds this drawing.
    pub(super) fn draw(&self, ctx: &mut RenderContext, node: &Base) {
        let model_to_world = simd::affine(&node.global_transform());
        let is_shadow_pass = renderer::is_shadow_pass(ctx.render_pass_name);
        let to_world = |on_bone: &BoneOffset| {
            simd::matrix(model_to_world * self.bones[on_bone.bone] * on_bone.offset)
        };

        for surface in &self.surfaces {
            let is_masked_out = surface.render_mask & ctx.render_mask == BitMask::none();
            if is_masked_out || (is_shadow_pass && !surface.casts_shadows) {
                continue;
            }

            // Bone matrices are in world space, so a skinned surface gets no transform on top of
            // them. The engine's meshes do the same, and so any shader works.
            let mesh_to_world = to_world(&surface.mesh_transform);
            let world_transform = if surface.skin.is_empty() {
                mesh_to_world
            } else {
                Mat4::identity()
            };
            let instance = SurfaceInstanceData {
                world_transform,
                bone_matrices: surface.skin.iter().map(to_world).collect(),
                blend_shapes_weights: surface.morph_weights.clone(),
                element_range: ElementRange::Full,
                node_handle: node.handle(),
            };
            let sort_index = ctx.calculate_sorting_index(math::position(&mesh_to_world));
            ctx.storage.push(
                &surface.data,
                &surface.material,
                surface.render_path,
                sort_index,
                instance,
            );
        }
    }
}

impl DrawnSurface {
    fn new(graph: &Graph, bones: &[Handle<Node>], mesh: &Mesh, surface: &Surface) -> Self {
        let palette_entry = |&joint: &Handle<Node>| {
            let inverse_bind = graph
                .try_get_node(joint)
                .map_or(Mat4::identity(), |node| node.inv_bind_pose_transform());
            BoneOffset::new(graph, bones, joint, inverse_bind)
        };
        Self {
            data: surface.data(),
            material: extra_draws::material_with_morph_targets(surface, surface.material()),
            render_path: mesh.render_path(),
            render_mask: *mesh.render_mask,
            casts_shadows: mesh.cast_shadows(),
            is_body: !nodes::is_generated(mesh),
            mesh_transform: BoneOffset::new(graph, bones, mesh.handle(), Mat4::identity()),
            skin: shared_skin(surface.bones().iter().map(palette_entry).collect()),
            morph_weights: many_shapes::shader_weights(mesh),
        }
    }
}

/// Returns the one copy of a bone palette that all bodies share. With a copy each, a crowd's drawing
/// would mostly wait for memory.
fn shared_skin(skin: Vec<BoneOffset>) -> Arc<Vec<BoneOffset>> {
    static SKINS: Cache<Vec<(usize, [u32; 12])>, Vec<BoneOffset>> =
        Cache::sized("packed skins", |skin| size_of_val(skin.as_slice()));

    let bits = |joint: &BoneOffset| (joint.bone, joint.offset.to_cols_array().map(f32::to_bits));
    SKINS.get_or_make(skin.iter().map(bits).collect(), || skin)
}

impl BoneOffset {
    /// Takes `local`, a transform in the space of `node`, into that of the nearest of `bones` at or
    /// above the node. A node that is outside the model is fixed to the root.
    fn new(graph: &Graph, bones: &[Handle<Node>], node: Handle<Node>, local: Mat4) -> Self {
        let nearest_bone = math::ancestors(graph, node)
            .find_map(|ancestor| bones.iter().position(|&bone| bone == ancestor));

        // With no bone above the node, `node_to_top` ends in world space, and not in a bone's.
        let node_to_top = transform_in_ancestor(graph, node, bones);
        let top_to_bone = if nearest_bone.is_some() {
            Mat4::identity()
        } else {
            math::inverse(&math::world_transform(graph, bones[0]))
        };
        Self {
            bone: nearest_bone.unwrap_or(0),
            offset: simd::affine(&(top_to_bone * node_to_top * local)),
        }
    }
}

/// The transform of `node` in the space of the nearest of `tops` at or above it, or else in the
/// world.
fn transform_in_ancestor(graph: &Graph, node: Handle<Node>, tops: &[Handle<Node>]) -> Mat4 {
    math::ancestors(graph, node)
        .take_while(|ancestor| !tops.contains(ancestor))
        .fold(Mat4::identity(), |below, ancestor| {
            graph[ancestor].local_transform().matrix() * below
        })
}
