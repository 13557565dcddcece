//! A camera and a budget for a crowd, and what a scene hands to the renderer.

use crate::world::World;
use dollworks::{
    crowd::CrowdBudget,
    math::{self, Mat4, Vec3},
};
use fyrox::{
    core::{ImmutableString, pool::Handle},
    graph::SceneGraph,
    material::MaterialResource,
    renderer::{
        bundle::{RenderContext, RenderDataBundleStorageTrait, SurfaceInstanceData},
        cache::DynamicSurfaceCache,
        observer::ObserverPosition,
    },
    resource::texture::{TextureResource, TextureResourceExtension},
    scene::{
        base::BaseBuilder,
        camera::CameraBuilder,
        collider::BitMask,
        mesh::{
            RenderPath,
            buffer::{
                TriangleBufferRefMut, VertexAttributeDescriptor, VertexAttributeUsage as Usage,
                VertexBufferRefMut, VertexReadTrait,
            },
            surface::SurfaceResource,
        },
        node::Node,
        pivot::PivotBuilder,
    },
};

/// Stands in for the renderer, and keeps the skinned vertices of each draw call, in world space.
#[derive(Default)]
struct DrawCallRecorder {
    vertices: Vec<Vec<Vec3>>,
}

impl RenderDataBundleStorageTrait for DrawCallRecorder {
    fn push_triangles(
        &mut self,
        _: &mut DynamicSurfaceCache,
        _: &[VertexAttributeDescriptor],
        _: &MaterialResource,
        _: RenderPath,
        _: u64,
        _: Handle<Node>,
        _: &mut dyn FnMut(VertexBufferRefMut, TriangleBufferRefMut),
    ) {
        unreachable!("characters are not batched");
    }

    fn push(
        &mut self,
        data: &SurfaceResource,
        _: &MaterialResource,
        _: RenderPath,
        _: u64,
        instance: SurfaceInstanceData,
    ) {
        let data = data.data_ref();
        let vertices = data.vertex_buffer.iter().map(|vertex| {
            let skin = match vertex.read_4_u8(Usage::BoneIndices) {
                Ok(bones) if !instance.bone_matrices.is_empty() => {
                    let weights = vertex.read_4_f32(Usage::BoneWeight).unwrap();
                    (0..4)
                        .map(|influence| {
                            let bone = usize::from(bones[influence]);
                            instance.bone_matrices[bone] * weights[influence]
                        })
                        .sum()
                }
                _ => Mat4::identity(),
            };
            math::point(
                &(instance.world_transform * skin),
                vertex.read_3_f32(Usage::Position).unwrap(),
            )
        });
        self.vertices.push(vertices.collect());
    }
}

impl World {
    /// Adds a camera with the engine's usual lens, on a screen of 1920 by 1080.
    pub fn add_camera(&mut self, eye: Vec3, ahead: Vec3) -> Handle<Node> {
        self.scene_mut().rendering_options.render_target =
            Some(TextureResource::new_render_target(1920, 1080));
        let camera: Handle<Node> = CameraBuilder::new(BaseBuilder::new())
            .build(self.graph_mut())
            .to_base();
        self.graph_mut()[camera]
            .local_transform_mut()
            .set_position(eye)
            .set_rotation(math::frame(Vec3::y(), ahead));
        camera
    }

    /// Adds a node with a [`CrowdBudget`], which packs a corpse into one node once it has been
    /// still for `pack_after` seconds. 0 means never.
    pub fn add_budget_packing_after(&mut self, pack_after: f32) -> Handle<Node> {
        let mut budget = CrowdBudget::default();
        *budget.pack_after = pack_after;
        PivotBuilder::new(BaseBuilder::new().with_script(budget))
            .build(self.graph_mut())
            .to_base()
    }

    /// Returns the world vertices of each draw call that the nodes at or under `root` ask for.
    pub fn draw_calls(&self, root: Handle<Node>) -> Vec<Vec<Vec3>> {
        let mut recorder = DrawCallRecorder::default();
        let mut ctx = RenderContext {
            render_mask: BitMask::all(),
            elapsed_time: 0.0,
            observer_position: &ObserverPosition::default(),
            frustum: None,
            storage: &mut recorder,
            graph: self.graph(),
            render_pass_name: &ImmutableString::new("GBuffer"),
            dynamic_surface_cache: &mut DynamicSurfaceCache::default(),
        };
        for (_, node) in self.graph().traverse_iter(root) {
            _ = node.collect_render_data(&mut ctx);
        }
        recorder.vertices
    }
}
