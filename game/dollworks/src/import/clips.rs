//! Imports animation clips key for key.
//!
//! The engine's importer thins keys until joints are two degrees off, and spins a bone the long way
//! round when a quaternion changes sign between keys.

use super::{
    document::Document,
    limits::{MAX_BLEND_SHAPES, MAX_KEYS, are_valid_numbers, check_limit},
    refusal::{Refusal, damaged, not_a_number},
};
use fyrox::{
    core::{
        algebra::Vector4,
        math::curve::{Curve, CurveKey, CurveKeyKind},
        pool::Handle,
    },
    generic_animation::{
        container::{TrackDataContainer, TrackValueKind},
        track::TrackBinding,
        value::{ValueBinding, ValueType},
    },
    scene::{
        animation::{Animation, AnimationContainer, AnimationPlayerBuilder, Track},
        base::BaseBuilder,
        graph::Graph,
        mesh::Mesh,
        node::Node,
    },
};
use gltf::animation::{Channel, Interpolation, util::ReadOutputs};
use std::collections::HashSet;

/// A time in seconds, and a value padded to four numbers.
type Key = (f32, Vector4<f32>);

/// A property of a node, and its keyed values, each padded to four numbers.
type PropertyValues = (ValueBinding, Vec<Vector4<f32>>);

/// Values nearer than this count as equal.
const TOLERANCE: f32 = 2e-6;

/// The memory of a track with no keys, counted in keys. Each track adds it to the total that
/// `MAX_KEYS` limits.
const TRACK_COST: usize = 4;

/// A cubic spline is sampled once for each tick of the game.
const SPLINE_SAMPLES_PER_SECOND: f32 = 60.0;

/// The most samples between two keys of a spline, so that a long gap takes little memory.
const MAX_SPLINE_STEPS: f32 = 64.0;

/// The largest angle between neighbouring quaternions of a track, in radians. The bone rotates by
/// twice this.
const MAX_QUATERNION_STEP: f32 = 0.15;

/// The keys of one property of one node.
struct KeyedTrack {
    node: Handle<Node>,
    binding: ValueBinding,
    keys: Vec<Key>,
    /// Whether each value holds until the next key, with no interpolation.
    stepped: bool,
}

struct KeyedClip {
    name: String,
    tracks: Vec<KeyedTrack>,
}

/// A node, and the name of one of its properties.
type TrackTarget = (Handle<Node>, String);

impl KeyedTrack {
    fn target(&self) -> TrackTarget {
        (self.node, self.binding.to_string())
    }
}

/// Adds an animation player with the document's clips, if it has any. `nodes` holds the handle of
/// each of the document's nodes.
pub(super) fn add(
    document: &Document,
    parsed: &gltf::Document,
    nodes: &[Handle<Node>],
    graph: &mut Graph,
) -> Result<(), Refusal> {
    let mut clips = Vec::new();
    let mut total_keys = 0;
    for animation in parsed.animations() {
        let mut clip = read_clip(&animation, &document.bin, nodes, &mut total_keys)?;
        // The engine would log an error on every tick for a blend shape that is not there.
        clip.tracks
            .retain(|keyed| has_property(&graph[keyed.node], &keyed.binding));
        if !clip.tracks.is_empty() {
            clips.push(clip);
        }
    }

    // Exporters key every bone. What stays at rest in all clips would only cost time.
    let moving: HashSet<TrackTarget> = clips
        .iter()
        .flat_map(|clip| &clip.tracks)
        .filter(|keyed| !stays_at_rest(keyed, &graph[keyed.node]))
        .map(KeyedTrack::target)
        .collect();

    let mut container = AnimationContainer::new();
    for clip in clips {
        let mut animation = build_animation(clip, &moving);
        // Only the first clip plays. If all did, each would overwrite the one before.
        animation.set_enabled(container.alive_count() == 0);
        container.add(animation);
    }
    if container.alive_count() > 0 {
        let player = AnimationPlayerBuilder::new(BaseBuilder::new().with_name("AnimationPlayer"));
        player.with_animations(container).build(graph);
    }
    Ok(())
}

/// Reads the channels that move an imported node, and shifts their keys to start at time zero.
fn read_clip(
    animation: &gltf::Animation,
    bin: &[u8],
    nodes: &[Handle<Node>],
    total_keys: &mut usize,
) -> Result<KeyedClip, Refusal> {
    let name = animation
        .name()
        .map_or_else(|| format!("Animation {}", animation.index()), String::from);
    let mut tracks = Vec::new();
    for channel in animation.channels() {
        // A node that is not imported has the handle `NONE`.
        if nodes[channel.target().node().index()].is_some() {
            tracks.extend(read_channel(&channel, bin, nodes, &name, total_keys)?);
        }
    }

    let start_seconds = key_times(&tracks).fold(f32::MAX, f32::min);
    for keyed in &mut tracks {
        for (time, _) in &mut keyed.keys {
            *time -= start_seconds;
        }
    }
    Ok(KeyedClip { name, tracks })
}

fn key_times(tracks: &[KeyedTrack]) -> impl Iterator<Item = f32> {
    tracks
        .iter()
        .flat_map(|keyed| &keyed.keys)
        .map(|&(time, _)| time)
}

/// Makes the engine's animation from those of a clip's tracks whose targets are in `moving`.
fn build_animation(clip: KeyedClip, moving: &HashSet<TrackTarget>) -> Animation {
    let end_seconds = key_times(&clip.tracks).fold(0.0, f32::max);
    let mut animation = Animation::default();
    animation.set_name(clip.name);
    animation.set_time_slice(0.0..end_seconds);
    for keyed in clip.tracks {
        if moving.contains(&keyed.target()) {
            animation.add_track_with_binding(
                TrackBinding::new(keyed.node),
                track(keyed.binding, keyed.keys, keyed.stepped),
            );
        }
    }
    animation
}

/// The binding of a track that drives the weight of the blend shape with this index.
pub(crate) fn shape_binding(shape: usize) -> ValueBinding {
    ValueBinding::Property {
        name: format!("blend_shapes[{shape}].weight").into(),
        value_type: ValueType::F32,
    }
}

/// The blend shape that a track moves, if it moves one.
pub(crate) fn bound_shape(binding: &ValueBinding) -> Option<usize> {
    let ValueBinding::Property { name, .. } = binding else {
        return None;
    };
    name.strip_prefix("blend_shapes[")?
        .strip_suffix("].weight")?
        .parse()
        .ok()
}

/// Whether a node has the property. Only a blend shape can be missing.
fn has_property(node: &Node, binding: &ValueBinding) -> bool {
    let shapes = node
        .cast::<Mesh>()
        .map_or(0, |mesh| mesh.blend_shapes().len());
    !matches!(binding, ValueBinding::Property { .. })
        || (0..shapes).any(|shape| shape_binding(shape) == *binding)
}

/// Whether every key equals the node's rest pose. A blend shape's track never counts as resting.
fn stays_at_rest(keyed: &KeyedTrack, node: &Node) -> bool {
    let transform = node.local_transform();
    let rest = match keyed.binding {
        ValueBinding::Position => transform.position().push(0.0),
        ValueBinding::Rotation => transform.rotation().coords,
        ValueBinding::Scale => transform.scale().push(0.0),
        ValueBinding::Property { .. } => return false,
    };
    keyed
        .keys
        .iter()
        .all(|(_, value)| (value - rest).norm() <= TOLERANCE * rest.norm().max(1.0))
}

/// Reads one channel: a single track, or one for each morph target.
///
/// `total_keys` counts the keys of all clips, including those that interpolation adds.
fn read_channel(
    channel: &Channel,
    bin: &[u8],
    nodes: &[Handle<Node>],
    clip_name: &str,
    total_keys: &mut usize,
) -> Result<Vec<KeyedTrack>, Refusal> {
    let reader = channel.reader(|_| Some(bin));
    let times: Vec<f32> = reader.read_inputs().into_iter().flatten().collect();
    let interpolation = channel.sampler().interpolation();
    let is_spline = interpolation == Interpolation::CubicSpline;
    let stepped = interpolation == Interpolation::Step;
    // A key of a spline has an in-tangent, a value and an out-tangent.
    let values_per_key = if is_spline { 3 } else { 1 };
    let values_per_track = times.len() * values_per_key;
    let target = channel.target().node();

    let mut tracks = Vec::new();
    for (binding, values) in split_outputs(reader.read_outputs(), values_per_track)? {
        if values.len() < values_per_track {
            return Err(damaged(format!(
                "the clip \"{clip_name}\" has fewer values than keys"
            )));
        }
        if !are_valid_numbers(values.iter().flatten().chain(&times)) {
            return Err(not_a_number(&format!(
                "a key of \"{}\" in the clip \"{clip_name}\"",
                target.name().unwrap_or_default()
            )));
        }

        // Sampling a spline multiplies its keys, so the limit is checked before they are made.
        let expected_keys: usize = if is_spline {
            times
                .windows(2)
                .map(|span| spline_steps(span) as usize)
                .sum()
        } else {
            times.len()
        };
        check_limit("keys", *total_keys + expected_keys, MAX_KEYS)?;
        let keys: Vec<Key> = if is_spline {
            sample_spline(&times, &values)
        } else {
            times.iter().copied().zip(values).collect()
        };

        let stored_keys = if binding == ValueBinding::Rotation && !stepped {
            subdivide_rotations(&keys).len()
        } else {
            keys.len()
        };
        *total_keys += TRACK_COST + stored_keys;
        check_limit("keys", *total_keys, MAX_KEYS)?;

        tracks.push(KeyedTrack {
            node: nodes[target.index()],
            binding,
            keys,
            stepped,
        });
    }
    Ok(tracks)
}

/// Sorts a channel's output values by the property that they drive.
fn split_outputs(
    outputs: Option<ReadOutputs>,
    values_per_track: usize,
) -> Result<Vec<PropertyValues>, Refusal> {
    let padded = |[x, y, z]: [f32; 3]| Vector4::new(x, y, z, 0.0);
    let mut properties: Vec<PropertyValues> = Vec::new();
    match outputs {
        Some(ReadOutputs::Translations(translations)) => {
            properties.push((ValueBinding::Position, translations.map(padded).collect()));
        }
        Some(ReadOutputs::Scales(scales)) => {
            properties.push((ValueBinding::Scale, scales.map(padded).collect()));
        }
        Some(ReadOutputs::Rotations(rotations)) => {
            let values = rotations.into_f32().map(Vector4::from).collect();
            properties.push((ValueBinding::Rotation, values));
        }
        Some(ReadOutputs::MorphTargetWeights(weights)) => {
            // glTF interleaves the weights of all morph targets. The engine wants them in percent.
            let percents: Vec<Vector4<f32>> = weights
                .into_f32()
                .map(|weight| Vector4::x() * weight * 100.0)
                .collect();
            let shape_count = percents.len() / values_per_track.max(1);
            check_limit("blend shapes on one mesh", shape_count, MAX_BLEND_SHAPES)?;
            for shape in 0..shape_count {
                let values = percents.iter().skip(shape).step_by(shape_count);
                properties.push((shape_binding(shape), values.copied().collect()));
            }
        }
        None => {}
    }
    Ok(properties)
}

/// How many samples to take between the two key times in `span`.
fn spline_steps(span: &[f32]) -> f32 {
    let seconds = span[1] - span[0];
    (seconds * SPLINE_SAMPLES_PER_SECOND)
        .clamp(1.0, MAX_SPLINE_STEPS)
        .round()
}

/// Samples a cubic Hermite spline into linear keys. For each time, `values` holds an in-tangent, a
/// value and an out-tangent.
fn sample_spline(times: &[f32], values: &[Vector4<f32>]) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    if let Some(&start) = times.first() {
        let first_value = values[1];
        keys.push((start, first_value));
    }
    for (i, span) in times.windows(2).enumerate() {
        let seconds = span[1] - span[0];
        let [from, out_tangent, in_tangent, to] = [1, 2, 3, 4].map(|offset| values[3 * i + offset]);
        let steps = spline_steps(span);
        for step in 1..=steps as u32 {
            let t = step as f32 / steps;
            let tangents = (out_tangent * (1.0 - t) - in_tangent * t) * t * (1.0 - t) * seconds;
            let value = from.lerp(&to, t * t * (3.0 - 2.0 * t)) + tangents;
            keys.push((span[0] + t * seconds, value));
        }
    }
    keys
}

/// Makes the engine's track from keys. With `stepped`, each value holds until the next key.
pub(crate) fn track(binding: ValueBinding, mut keys: Vec<Key>, stepped: bool) -> Track {
    let kind = match binding {
        ValueBinding::Position | ValueBinding::Scale => TrackValueKind::Vector3,
        ValueBinding::Rotation => TrackValueKind::UnitQuaternion,
        ValueBinding::Property { .. } => TrackValueKind::Real,
    };
    if binding == ValueBinding::Rotation && stepped {
        for (_, rotation) in &mut keys {
            *rotation = unit_quaternion(*rotation);
        }
    } else if binding == ValueBinding::Rotation {
        keys = subdivide_rotations(&keys);
    }
    let interpolation = if stepped {
        CurveKeyKind::Constant
    } else {
        CurveKeyKind::Linear
    };

    let mut data = TrackDataContainer::new(kind);
    for (axis, curve) in data.curves_mut().iter_mut().enumerate() {
        // A component that never changes needs only its first key.
        let first_value = keys.first().map_or(0.0, |(_, value)| value[axis]);
        let is_constant = keys
            .iter()
            .all(|(_, value)| (value[axis] - first_value).abs() <= TOLERANCE);
        let key_count = if is_constant { 1 } else { keys.len() };
        let curve_keys: Vec<CurveKey> = keys
            .iter()
            .take(key_count)
            .map(|(time, value)| CurveKey::new(*time, value[axis], interpolation.clone()))
            .collect();
        *curve = Curve::from(curve_keys);
    }
    Track::new(data, binding)
}

/// Makes each rotation take the short way from the one before, and adds slerped keys in large
/// steps.
///
/// The engine blends quaternions component by component, which is right only for near neighbours.
fn subdivide_rotations(keys: &[Key]) -> Vec<Key> {
    let mut subdivided: Vec<Key> = Vec::with_capacity(keys.len());
    for &(time, value) in keys {
        let mut to = unit_quaternion(value);
        if let Some(&(previous_time, from)) = subdivided.last() {
            // A quaternion and its negative are the same rotation, so take the nearer of the two.
            to *= from.dot(&to).signum();
            let angle = from.dot(&to).min(1.0).acos();
            let steps = (angle / MAX_QUATERNION_STEP).ceil();
            for step in 1..steps as u32 {
                let t = step as f32 / steps;
                let between =
                    (from * ((1.0 - t) * angle).sin() + to * (t * angle).sin()) / angle.sin();
                subdivided.push((previous_time + t * (time - previous_time), between));
            }
        }
        subdivided.push((time, to));
    }
    subdivided
}

/// Normalises a quaternion's components. Zero becomes the identity.
fn unit_quaternion(rotation: Vector4<f32>) -> Vector4<f32> {
    rotation.try_normalize(0.0).unwrap_or(Vector4::w())
}
