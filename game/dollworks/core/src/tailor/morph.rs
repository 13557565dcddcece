//! Bakes a look's blend shapes (morph targets) into the geometry.
//!
//! A *look* is the saved description of one character's appearance.

use super::body_shape::{BlendShapeWeight, BodyShape};
use crate::{cache::Cache, math, mesh::SharedGeometry, rig::Rig};
use fxhash::hash64;
use std::sync::Arc;

/// The morphed rigs, by the id of the plain rig and the blend shapes. The string names the
/// cache, and the closure gives a rig's size in bytes.
static MORPHED: Cache<(u64, Vec<BlendShapeWeight>), Rig> = Cache::sized("tailor morphed", |rig| {
    rig.skins.iter().map(|skin| skin.geometry.bytes()).sum()
});

/// Applies the blend shapes that `shape` lists to the vertices, and removes those morph targets
/// from the geometry. Returns `None` if the geometry has none of them.
pub fn bake(data: &SharedGeometry, shape: &BodyShape) -> Option<SharedGeometry> {
    let target_weights: Vec<Option<f32>> = data
        .shape_names()
        .iter()
        .map(|name| shape.blend_shape(name))
        .collect();
    if target_weights.iter().all(Option::is_none) {
        return None;
    }

    let mut geometry = data.read();
    for (target, &weight) in target_weights.iter().enumerate() {
        let Some(weight) = weight else {
            continue;
        };
        let offsets = geometry.shape_offsets(target);
        for ([position_offset, normal_offset, _tangent_offset], vertex) in
            offsets.into_iter().zip(&mut geometry.vertices)
        {
            vertex.position += position_offset * weight;
            vertex.normal =
                math::direction(vertex.normal + normal_offset * weight).unwrap_or(vertex.normal);
        }
    }
    // Keep only the targets that were not baked, with their offsets unchanged.
    geometry.edit_shapes(
        |target| target_weights[target].is_none(),
        |_, offsets| offsets,
    );
    // The result is stored in the same kind of container as `data`, such as an engine surface.
    Some(data.store_alike(geometry))
}

/// Returns a rig with the same bones, and with its skin as it is drawn: with the shape's blend
/// shapes, and with any others at the weights that its file gives them. It is the same rig if they
/// are all 0.
pub fn morphed(rig: &Arc<Rig>, shape: &BodyShape) -> Arc<Rig> {
    let mut drawn = BodyShape::default();
    for default in rig
        .appearances
        .iter()
        .flat_map(|appearance| &appearance.default_shapes)
    {
        drawn = drawn.with_blend_shape(&default.name, default.percent);
    }
    for listed in &shape.blend_shapes {
        drawn = drawn.with_blend_shape(&listed.name, listed.percent);
    }
    if drawn
        .blend_shapes
        .iter()
        .all(|blend_shape| blend_shape.percent == 0)
    {
        return rig.clone();
    }

    let key = (rig.id, drawn.blend_shapes.clone());
    let id = hash64(&key);
    MORPHED.get_or_make(key, || {
        let mut skins = rig.skins.clone();
        for skin in &mut skins {
            if let Some(baked) = bake(&skin.geometry, &drawn) {
                skin.geometry = baked;
            }
        }
        rig.with_skins(id, skins)
    })
}
