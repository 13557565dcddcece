//! Collects instances into batches, and hands those to the renderer.

use super::{
    data_texture::{DataTexture, Texel},
    materials::{self, Materials},
    part::Part,
};
use crate::math::Vec3;
use dollworks_core::mesh::lod;
use fyrox::{
    core::{Uuid, color::Color, pool::Handle},
    fxhash::FxHashMap,
    graphics::ElementRange,
    material::{MaterialResource, shader::ShaderDefinition},
    renderer::{
        self,
        bundle::{RenderContext, SurfaceInstanceData},
    },
    resource::texture::TextureResource,
    scene::{mesh::RenderPath, node::Node},
};
use std::sync::Arc;

/// What has not been drawn for this many views is forgotten.
pub(super) const VIEWS_KEPT: u64 = 120;

/// A draw call's instances go in the engine's uniforms, as four numbers each. This many fit among
/// the weights of blend shapes, after the eight numbers that describe the call. More go in a texture.
const INSTANCES_IN_WEIGHTS: usize = ShaderDefinition::MAX_BLEND_SHAPE_WEIGHT_GROUPS - 2;

/// The most triangles in one draw call, which bounds the memory of its indices.
const MAX_TRIANGLES_PER_CALL: usize = 1 << 17;

/// The bit above an instance's alpha, which `vertex.glsl` reads as [`Instance::is_body`].
const BODY_BIT: f32 = 256.0;

/// A part in one material. It is valid until the next view begins.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    batch: usize,
    /// Red, green and blue as the bytes of one whole number, and then alpha.
    colour: [f32; 2],
}

/// One copy of a part.
#[derive(Clone, Copy)]
pub(crate) struct Instance {
    /// Its part and its material.
    pub style: Style,
    /// The index of its level of detail.
    pub level: usize,
    /// The address of its pose in [`Batcher::poses`].
    pub pose: u32,
    /// The address of its overlay, if it has one.
    pub overlay: Option<u32>,
    /// Whether it is of the body, and so lies under any item.
    pub is_body: bool,
    /// Where it is in the world, by which see-through batches are sorted.
    pub position: Vec3,
}

/// The batches of one node.
#[derive(Default)]
pub(crate) struct Batcher {
    /// The poses of this view's instances. `vertex.glsl` describes the two kinds.
    pub poses: DataTexture,
    /// The instances of this pass's larger draw calls.
    instances: DataTexture,
    /// How many of those belong to the camera's forward pass, which is drawn after the shadows.
    forward_instance_count: usize,
    /// The number of this view.
    view: u64,
    materials: Materials,
    batches: Vec<Batch>,
    index_by_key: FxHashMap<BatchKey, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchKey {
    part: Uuid,
    material_fingerprint: u64,
    is_forward: bool,
}

struct Batch {
    key: BatchKey,
    part: Arc<Part>,
    material: MaterialResource,
    render_path: RenderPath,
    has_baked_poses: bool,
    last_view: u64,
    /// For each level of detail, this pass's instances as the shader reads them.
    instances: [Vec<Texel>; lod::TARGETS.len()],
    /// The position of the instance that was added last.
    position: Vec3,
}

impl Batcher {
    /// Starts on another picture. All styles and poses so far are then out of date.
    pub fn begin_view(&mut self) {
        self.view += 1;
        self.poses.truncate(0);
        self.forward_instance_count = 0;
        if self.view.is_multiple_of(VIEWS_KEPT) {
            let oldest_kept = self.view - VIEWS_KEPT;
            self.materials.forget_before(oldest_kept);
            self.batches.retain(|batch| batch.last_view >= oldest_kept);
            let keys = self.batches.iter().map(|batch| batch.key);
            self.index_by_key = keys.zip(0..).collect();
        }
    }

    /// The number of this view.
    pub(super) fn view(&self) -> u64 {
        self.view
    }

    /// Whether a material can be drawn in batches.
    pub(super) fn takes(&mut self, material: &MaterialResource) -> bool {
        self.materials.facts(material, self.view).is_some()
    }

    /// The material that draws this one's toon outline, if it has one.
    pub fn outline_of(&mut self, material: &MaterialResource) -> Option<MaterialResource> {
        self.materials.outline(material, self.view)
    }

    /// Finds or makes the batch for a part in a material. `None` if the material cannot be batched.
    /// `baked_poses` is the texture that a Crowd's members take their poses from.
    pub fn style(
        &mut self,
        part: &Arc<Part>,
        material: &MaterialResource,
        render_path: RenderPath,
        baked_poses: Option<&TextureResource>,
    ) -> Option<Style> {
        let facts = self.materials.facts(material, self.view)?;
        let key = BatchKey {
            part: part.id,
            material_fingerprint: facts.fingerprint,
            is_forward: render_path == RenderPath::Forward,
        };
        if !self.index_by_key.contains_key(&key) {
            let mut material = materials::batched_copy(material)?;
            material.bind("batchVertices", part.vertices.clone());
            material.bind(
                "batchOverlays",
                part.overlays.lock().texels.texture().clone(),
            );
            material.bind("batchPoses", self.poses.texture().clone());
            material.bind("batchInstances", self.instances.texture().clone());
            material.bind("batchBakedPoses", baked_poses.cloned());
            self.index_by_key.insert(key, self.batches.len());
            self.batches.push(Batch {
                key,
                part: part.clone(),
                material: MaterialResource::new_embedded(material),
                render_path,
                has_baked_poses: baked_poses.is_some(),
                last_view: self.view,
                instances: Default::default(),
                position: Vec3::zeros(),
            });
        }

        let batch = self.index_by_key[&key];
        self.batches[batch].last_view = self.view;
        let Color { r, g, b, a } = facts.colour;
        Some(Style {
            batch,
            colour: [u32::from_le_bytes([r, g, b, 0]) as f32, f32::from(a)],
        })
    }

    /// The part that a style draws.
    pub fn part(&self, style: Style) -> &Part {
        &self.batches[style.batch].part
    }

    /// Adds an instance to this pass.
    #[inline]
    pub fn add(&mut self, instance: &Instance) {
        let [colour, alpha] = instance.style.colour;
        let batch = &mut self.batches[instance.style.batch];
        batch.position = instance.position;
        batch.instances[instance.level].push([
            instance.pose as f32,
            instance.overlay.map_or(-1.0, |address| address as f32),
            colour,
            alpha + if instance.is_body { BODY_BIT } else { 0.0 },
        ]);
    }

    /// Has the renderer draw this pass's instances, as if they belonged to `node`.
    pub fn submit(&mut self, ctx: &mut RenderContext, node: Handle<Node>) {
        self.instances.truncate(self.forward_instance_count);
        self.submit_path(RenderPath::Forward, ctx, node);
        if !renderer::is_shadow_pass(ctx.render_pass_name) {
            self.forward_instance_count = self.instances.next_address();
        }
        self.submit_path(RenderPath::Deferred, ctx, node);
        self.instances.publish();
        self.poses.publish();
    }

    fn submit_path(&mut self, path: RenderPath, ctx: &mut RenderContext, node: Handle<Node>) {
        for batch in &mut self.batches {
            if batch.render_path == path && !batch.instances.iter().all(Vec::is_empty) {
                batch.submit(ctx, node, &mut self.instances);
            }
        }
    }
}

impl Batch {
    /// Submits and forgets its instances. Those of a large call are added to `texture`.
    fn submit(&mut self, ctx: &mut RenderContext, node: Handle<Node>, texture: &mut DataTexture) {
        self.part.overlays.lock().texels.publish();
        let sort_index = ctx.calculate_sorting_index(self.position);

        let copies_per_call: Vec<usize> = (self.part.levels.iter().zip(&self.instances))
            .map(|(level, instances)| {
                let most = MAX_TRIANGLES_PER_CALL / level.triangles.len().max(1);
                instances.len().min(most.max(1))
            })
            .collect();
        let copies = self.part.copies(&copies_per_call);

        for (index, level) in self.part.levels.iter().enumerate() {
            let mut instances = &self.instances[index][..];
            while !instances.is_empty() && !level.triangles.is_empty() {
                // With the texture full, the rest are drawn in small calls.
                let mut count = instances.len().min(copies_per_call[index]);
                if !texture.has_room_for(count) {
                    count = count.min(INSTANCES_IN_WEIGHTS);
                }
                let (drawn, rest) = instances.split_at(count);
                instances = rest;

                // `vertex.glsl` reads these in place of the weights of blend shapes.
                let is_in_texture = count > INSTANCES_IN_WEIGHTS;
                let mut numbers = vec![
                    level.first_vertex as f32,
                    level.vertex_count as f32,
                    level.depth_bias,
                    f32::from(self.has_baked_poses),
                    f32::from(is_in_texture),
                    texture.next_address() as f32,
                    f32::from(renderer::is_shadow_pass(ctx.render_pass_name)),
                    0.0,
                ];
                if is_in_texture {
                    texture.write(texture.next_address(), drawn);
                } else {
                    numbers.extend(drawn.as_flattened());
                }

                let call = SurfaceInstanceData {
                    node_handle: node,
                    blend_shapes_weights: numbers,
                    element_range: ElementRange::Specific {
                        offset: copies.first_triangles[index],
                        count: count * level.triangles.len(),
                    },
                    ..SurfaceInstanceData::default()
                };
                let (surface, material) = (&copies.surface, &self.material);
                ctx.storage
                    .push(surface, material, self.render_path, sort_index, call);
            }
            self.instances[index].clear();
        }
    }
}
