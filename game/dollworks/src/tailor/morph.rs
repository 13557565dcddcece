//! Bakes a look's blend shapes into the geometry.

use super::shape::{BlendShapeWeight, BodyShape};
use crate::{
    cache::Cache,
    geometry::{self, Geometry},
    math,
    rig::Rig,
};
use fyrox::{fxhash::hash64, scene::mesh::surface::SurfaceResource};
use std::sync::Arc;

pub(super) static MORPHED: Cache<(u64, Vec<BlendShapeWeight>), Rig> =
    Cache::bounded(32 << 20, |rig| {
        rig.skins
            .iter()
            .map(|skin| geometry::bytes(&skin.data))
            .sum()
    });

/// The geometry with the shape's blend shapes in its vertices, and no longer in its list. `None` if it has none of them.
pub(crate) fn bake(data: &SurfaceResource, shape: &BodyShape) -> Option<SurfaceResource> {
    let weights: Vec<_> = geometry::shape_names(data)
        .iter()
        .map(|name| shape.blend_shape(name))
        .collect();
    weights.iter().any(Option::is_some).then_some(())?;
    let mut geometry = Geometry::read(data);
    for (layer, weight) in weights
        .iter()
        .enumerate()
        .filter_map(|(layer, weight)| Some((layer, (*weight)?)))
    {
        for ([position, normal, _], vertex) in geometry
            .shape_offsets(layer)
            .into_iter()
            .zip(&mut geometry.vertices)
        {
            vertex.position += position * weight;
            vertex.normal =
                math::direction(vertex.normal + normal * weight).unwrap_or(vertex.normal);
        }
    }
    geometry.edit_shapes(|layer| weights[layer].is_none(), |_, offsets| offsets);
    Some(geometry.into_data())
}

/// The same bones, with the shape's blend shapes baked into the skin.
pub(crate) fn morphed(rig: &Arc<Rig>, shape: &BodyShape) -> Arc<Rig> {
    if shape.blend_shapes.iter().all(|own| own.percent == 0) {
        return rig.clone();
    }
    let key = (rig.id, shape.blend_shapes.clone());
    let id = hash64(&key);
    MORPHED.get_or_make(key, || {
        rig.with_skins(id, |data| bake(data, shape).unwrap_or_else(|| data.clone()))
    })
}
