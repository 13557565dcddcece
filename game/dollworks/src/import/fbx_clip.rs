//! Bakes a take, which is FBX's word for an animation clip, into a glTF animation.

use super::{
    animation::Animation,
    document::Document,
    fbx::{bounded_memory, quat},
    fbx_mesh::{self, node_index, vec3},
    limits::{MAX_KEYS, check_limit},
    refusal::{Refusal, damaged},
};

/// Bakes a take into a glTF animation. `total_keys` counts the keys of all clips.
pub(super) fn add(
    document: &mut Document,
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    total_keys: &mut usize,
) -> Result<(), Refusal> {
    let options = ufbx::BakeOpts {
        trim_start_time: true,
        temp_allocator: bounded_memory(),
        result_allocator: bounded_memory(),
        ..Default::default()
    };
    let baked =
        ufbx::bake_anim(scene, &take.anim, options).map_err(|error| damaged(&error.description))?;
    *total_keys += baked
        .nodes
        .iter()
        .map(|node| node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len())
        .sum::<usize>();
    check_limit("keys", *total_keys, MAX_KEYS)?;

    let mut clip = Clip {
        seconds: take.time_end - take.time_begin,
        ..Clip::default()
    };
    // Node 0 is FBX's root, which the document leaves out.
    for keyed in baked.nodes.iter().filter(|keyed| keyed.typed_id != 0) {
        let node = node_index(&scene.nodes[keyed.typed_id as usize]);
        for (path, keys) in [
            ("translation", &keyed.translation_keys),
            ("scale", &keyed.scale_keys),
        ] {
            let times = clip.key_times(keys.iter().map(|key| key.time));
            let values: Vec<_> = times
                .iter()
                .map(|&time| vec3(ufbx::evaluate_baked_vec3(keys, time)))
                .collect();
            clip.animation
                .add_channel(document, node, path, &times, &values);
        }
        let keys = &keyed.rotation_keys;
        let times = clip.key_times(keys.iter().map(|key| key.time));
        let values: Vec<_> = times
            .iter()
            .map(|&time| quat(ufbx::evaluate_baked_quat(keys, time)))
            .collect();
        clip.animation
            .add_channel(document, node, "rotation", &times, &values);
    }
    for node in &scene.nodes {
        clip.add_morph_weights(document, &baked, node, total_keys)?;
    }

    clip.animation.finish(document, &take.element.name);
    Ok(())
}

/// The baked keys of a blend shape's weight, in percent, if the take animates it.
fn weight_keys<'a>(
    baked: &'a ufbx::BakedAnim,
    shape: &ufbx::BlendChannel,
) -> Option<&'a [ufbx::BakedVec3]> {
    let element = baked
        .elements
        .iter()
        .find(|element| element.element_id == shape.element.element_id)?;
    let property = element
        .props
        .iter()
        .find(|property| property.name == "DeformPercent")?;
    Some(&*property.keys)
}

/// A take that is being translated.
#[derive(Default)]
struct Clip {
    /// The take's length. It is 0 if the file gives none, and the keys then decide.
    seconds: f64,
    animation: Animation,
}

impl Clip {
    /// Adds a channel for the blend shapes of a node's mesh, if the take animates any of them.
    fn add_morph_weights(
        &mut self,
        document: &mut Document,
        baked: &ufbx::BakedAnim,
        node: &ufbx::Node,
        total_keys: &mut usize,
    ) -> Result<(), Refusal> {
        let shapes: Vec<_> = node
            .mesh
            .iter()
            .flat_map(|mesh| fbx_mesh::blend_shapes(mesh))
            .collect();

        // glTF keys all of a mesh's shapes together, so each is sampled at the key times of all.
        let keys_by_shape: Vec<_> = shapes
            .iter()
            .map(|shape| weight_keys(baked, shape))
            .collect();
        let keys = keys_by_shape.iter().copied().flatten().flatten();
        let times = self.key_times(keys.map(|key| key.time));
        *total_keys += times.len() * shapes.len();
        check_limit("keys", *total_keys, MAX_KEYS)?;

        let mut weights = Vec::new();
        for &time in &times {
            for (shape, keys) in shapes.iter().zip(&keys_by_shape) {
                // The keys are in percent, with the number in `x`. A shape with no keys keeps its
                // default weight, which is a fraction already.
                let weight = match keys {
                    Some(keys) => ufbx::evaluate_baked_vec3(keys, time).x / 100.0,
                    None => shape.weight,
                };
                weights.push([weight as f32]);
            }
        }
        self.animation
            .add_channel(document, node_index(node), "weights", &times, &weights);
        Ok(())
    }

    /// The times at which to key a channel: those of `keys` that are within the take, and its two ends.
    /// Takes often share one long curve, and each plays its own part of that.
    fn key_times(&self, keys: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut times: Vec<f64> = keys.collect();
        if self.seconds > 0.0 && !times.is_empty() {
            times.retain(|time| (0.0..self.seconds).contains(time));
            times.extend([0.0, self.seconds]);
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}
