//! Draws what the engine's meshes cannot: the outlines of toon materials, and meshes with more blend
//! shapes than the engine takes.
//!
//! One [`ExtraDraws`] node under a model's root does that for all the meshes under that root, worn
//! ones included. So nothing else in the library needs to know of either.

use crate::{
    material::{shader, toon},
    math::Mat4,
    workarounds::many_shapes,
};
use fyrox::{
    core::{
        Uuid, math::aabb::AxisAlignedBoundingBox, pool::Handle, reflect::prelude::*,
        type_traits::prelude::*, visitor::prelude::*,
    },
    graph::{SceneGraph, constructor::ConstructorProvider},
    material::{MaterialResource, MaterialResourceExtension},
    renderer::{
        self,
        bundle::{RenderContext, SurfaceInstanceData},
    },
    scene::{
        base::{Base, BaseBuilder},
        graph::Graph,
        mesh::{Mesh, RenderPath, surface::Surface},
        node::{Node, NodeTrait, RdcControlFlow, constructor::NodeConstructor},
    },
};
use std::ops::{Deref, DerefMut};

/// The tag that marks an [`ExtraDraws`] node as generated.
const TAG: &str = "dollworks:extra draws";

/// A node that draws the outlines and the many-shaped meshes under its parent.
#[derive(Clone, Debug, Default, Visit, Reflect, ComponentProvider, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab03")]
#[reflect(derived_type = "Node")]
pub(crate) struct ExtraDraws {
    base: Base,
}

/// Adds the node that draws toon outlines and meshes with over 128 blend shapes to a model's root,
/// if a mesh under that needs it and it has none yet.
pub fn add_if_needed(graph: &mut Graph, root: Handle<Node>) {
    if !has_extra_draws(graph, root) && meshes_under(graph, root).into_iter().any(needs_extra_draws)
    {
        let base = BaseBuilder::new()
            .with_name("Dollworks extra draws")
            .with_tag(TAG.into())
            .build_base();
        let node = graph.add_node(Node::new(ExtraDraws { base }));
        graph.link_nodes(node, root);
    }
}

/// Whether a mesh has an outline, or more blend shapes than the engine draws.
pub(crate) fn needs_extra_draws(mesh: &Mesh) -> bool {
    many_shapes::has_too_many(mesh)
        || mesh
            .surfaces()
            .iter()
            .any(|surface| toon::has_outline(surface.material()))
}

fn has_extra_draws(graph: &Graph, root: Handle<Node>) -> bool {
    graph[root]
        .children()
        .iter()
        .any(|&child| graph[child].cast::<ExtraDraws>().is_some())
}

/// The meshes under `root`, without those of a nested model that has a node of its own for this.
fn meshes_under(graph: &Graph, root: Handle<Node>) -> Vec<&Mesh> {
    let mut meshes = Vec::new();
    let mut unvisited = graph[root].children().to_vec();
    while let Some(node) = unvisited.pop() {
        if !has_extra_draws(graph, node) {
            meshes.extend(graph[node].cast::<Mesh>());
            unvisited.extend(graph[node].children());
        }
    }
    meshes
}

/// The material that draws a surface's outline, if it has one. A see-through surface has none.
pub(crate) fn outline_material(mesh: &Mesh, surface: &Surface) -> Option<MaterialResource> {
    let is_outlined =
        mesh.render_path() == RenderPath::Deferred && toon::has_outline(surface.material());
    is_outlined.then(|| material_with_morph_targets(surface, &toon::outline_of(surface.material())))
}

/// Returns `material`, ready to draw the surface. A shader reads morph targets from a texture in its
/// material, so a surface that has any gets a copy with that texture bound.
pub(crate) fn material_with_morph_targets(
    surface: &Surface,
    material: &MaterialResource,
) -> MaterialResource {
    let data = surface.data_ref().data_ref();
    let morph_texture = data
        .blend_shapes_container
        .as_ref()
        .and_then(|container| container.blend_shape_storage.clone());
    let Some(morph_texture) = morph_texture.filter(|_| material.is_ok()) else {
        return material.clone();
    };

    let copy = material.deep_copy();
    copy.data_ref().bind(shader::MORPH_TARGETS, morph_texture);
    copy
}

/// Submits those of a mesh's draws that the mesh does not submit itself.
pub(crate) fn draw_mesh(ctx: &mut RenderContext, mesh: &Mesh) {
    let is_shadow_pass = renderer::is_shadow_pass(ctx.render_pass_name);
    let draws_surfaces =
        many_shapes::has_too_many(mesh) && (!is_shadow_pass || mesh.cast_shadows());

    for surface in mesh
        .surfaces()
        .iter()
        .filter(|surface| surface.data_ref().is_ok())
    {
        if draws_surfaces {
            draw_surface(
                ctx,
                mesh,
                surface,
                &material_with_morph_targets(surface, surface.material()),
            );
        }
        if !is_shadow_pass && let Some(material) = outline_material(mesh, surface) {
            draw_surface(ctx, mesh, surface, &material);
        }
    }
}

/// Submits a surface as its mesh would, but with this material.
fn draw_surface(
    ctx: &mut RenderContext,
    mesh: &Mesh,
    surface: &Surface,
    material: &MaterialResource,
) {
    let bone_matrix = |&bone: &Handle<Node>| match ctx.graph.try_get_node(bone) {
        Ok(bone) => bone.global_transform() * bone.inv_bind_pose_transform(),
        Err(_) => Mat4::identity(),
    };
    let instance = SurfaceInstanceData {
        // Bone matrices are in world space already.
        world_transform: if surface.bones().is_empty() {
            mesh.global_transform()
        } else {
            Mat4::identity()
        },
        bone_matrices: surface.bones().iter().map(bone_matrix).collect(),
        blend_shapes_weights: many_shapes::shader_weights(mesh),
        node_handle: mesh.handle(),
        ..SurfaceInstanceData::default()
    };
    let sort_index = ctx.calculate_sorting_index(mesh.global_position());
    ctx.storage.push(
        surface.data_ref(),
        material,
        mesh.render_path(),
        sort_index,
        instance,
    );
}

impl NodeTrait for ExtraDraws {
    fn local_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.local_bounding_box()
    }

    fn world_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.world_bounding_box()
    }

    fn id(&self) -> Uuid {
        Self::type_uuid()
    }

    fn collect_render_data(&self, ctx: &mut RenderContext) -> RdcControlFlow {
        for mesh in meshes_under(ctx.graph, self.parent()) {
            if mesh.should_be_rendered(ctx.frustum, ctx.render_mask) {
                draw_mesh(ctx, mesh);
            }
        }
        RdcControlFlow::Continue
    }
}

impl ConstructorProvider<Node, Graph> for ExtraDraws {
    fn constructor() -> NodeConstructor {
        NodeConstructor::new::<Self>()
    }
}

impl Deref for ExtraDraws {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.base
    }
}

impl DerefMut for ExtraDraws {
    fn deref_mut(&mut self) -> &mut Base {
        &mut self.base
    }
}
