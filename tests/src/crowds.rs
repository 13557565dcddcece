//! A camera and a budget for a crowd, and what a scene hands to the renderer.

use crate::world::World;
use dollworks::{
    crowd::{Crowd, CrowdBudget, Member},
    equipment::EquipmentManager,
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
use std::path::{Path, PathBuf};

/// Stands in for the renderer, and keeps each draw call.
#[derive(Default)]
struct DrawCallRecorder {
    calls: Vec<DrawCall>,
}

struct DrawCall {
    surface: SurfaceResource,
    instance: SurfaceInstanceData,
}

impl DrawCall {
    /// The surface's vertices after skinning, in world space.
    fn world_vertices(&self) -> Vec<Vec3> {
        let Self { surface, instance } = self;
        let data = surface.data_ref();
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
        vertices.collect()
    }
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
        surface: &SurfaceResource,
        _: &MaterialResource,
        _: RenderPath,
        _: u64,
        instance: SurfaceInstanceData,
    ) {
        let surface = surface.clone();
        self.calls.push(DrawCall { surface, instance });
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

    /// Adds a node with a [`Crowd`] of this prefab or model, which has no members yet.
    pub fn add_crowd(&mut self, prefab: impl AsRef<Path>) -> Handle<Node> {
        let mut crowd = Crowd::default();
        *crowd.prefab = Some(self.load_model(prefab).unwrap());
        PivotBuilder::new(BaseBuilder::new().with_name("Crowd").with_script(crowd))
            .build(self.graph_mut())
            .to_base()
    }

    /// The [`Crowd`] on a node.
    pub fn crowd(&mut self, node: Handle<Node>) -> &mut Crowd {
        self.script(node)
    }

    /// Runs the engine until a crowd's members are all dressed, and can fall.
    pub fn settle_crowd(&mut self, node: Handle<Node>) {
        self.run(1);
        self.wait_until(|world| world.crowd(node).is_ready());
    }

    /// Has a member become a full character, and returns the node of that.
    pub fn summon(&mut self, crowd: Handle<Node>, member: Member) -> Handle<Node> {
        self.crowd(crowd).summon(member, true);
        self.wait_until(|world| world.crowd(crowd).character(member).is_some());
        self.crowd(crowd).character(member).unwrap()
    }

    /// Writes a prefab that has a model under a node with this manager.
    pub fn character_prefab(&self, model: impl AsRef<Path>, manager: EquipmentManager) -> PathBuf {
        let name = format!("{}.rgs", fyrox::core::Uuid::new_v4());
        self.prefab_with(&name, model, |graph, model| {
            PivotBuilder::new(BaseBuilder::new().with_script(manager).with_child(model))
                .build(graph);
        })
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
        let nodes = self.graph().traverse_iter(root);
        let calls = nodes.flat_map(|(_, node)| self.draw_calls_of(node));
        calls.map(|call| call.world_vertices()).collect()
    }

    /// Returns the surfaces that one node asks the renderer to draw.
    pub fn surfaces_drawn_by(&self, node: &Node) -> Vec<SurfaceResource> {
        let calls = self.draw_calls_of(node).into_iter();
        calls.map(|call| call.surface).collect()
    }

    fn draw_calls_of(&self, node: &Node) -> Vec<DrawCall> {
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
        _ = node.collect_render_data(&mut ctx);
        recorder.calls
    }
}
