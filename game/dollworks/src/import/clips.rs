//! Imports clips key for key. The engine thins them until joints are two degrees off, and spins a
//! bone the long way round when a quaternion changes sign between keys.

use super::{
    document::Document,
    limits::{MAX_BLEND_SHAPES, MAX_KEYS, are_numbers, limit},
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

/// A time, and a value padded to four numbers.
type Key = (f32, Vector4<f32>);

/// Values nearer than this are the same.
const TOLERANCE: f32 = 2e-6;

/// A track takes the memory of this many keys.
const TRACK_COST: usize = 4;

struct Motion {
    node: Handle<Node>,
    binding: ValueBinding,
    keys: Vec<Key>,
    stepped: bool,
}

pub(super) fn add(
    document: &Document,
    parsed: &gltf::Document,
    nodes: &[Handle<Node>],
    graph: &mut Graph,
) -> Result<(), Refusal> {
    let (mut clips, mut total) = (Vec::new(), 0);
    for clip in parsed.animations() {
        let name = clip
            .name()
            .map_or_else(|| format!("Animation {}", clip.index()), String::from);
        let mut motions = Vec::new();
        for channel in clip
            .channels()
            .filter(|channel| nodes[channel.target().node().index()].is_some())
        {
            motions.extend(read(&channel, &document.bin, nodes, &name, &mut total)?);
        }
        let start = motions
            .iter()
            .flat_map(|motion| &motion.keys)
            .map(|key| key.0)
            .fold(f32::MAX, f32::min);
        motions
            .iter_mut()
            .flat_map(|motion| &mut motion.keys)
            .for_each(|key| key.0 -= start);
        // The engine would log an error on every tick for a blend shape that is not there.
        motions.retain(|motion| has(&graph[motion.node], &motion.binding));
        if !motions.is_empty() {
            clips.push((name, motions));
        }
    }

    // Exporters key every bone. What stays at rest in all clips would only cost time.
    let motions = clips.iter().flat_map(|(_, motions)| motions);
    let moving = motions.filter(|motion| !rests(motion, &graph[motion.node]));
    let moving: HashSet<_> = moving
        .map(|motion| (motion.node, motion.binding.to_string()))
        .collect();

    let mut container = AnimationContainer::new();
    for (name, motions) in clips {
        let mut clip = Animation::default();
        clip.set_name(name);
        let times = motions
            .iter()
            .flat_map(|motion| &motion.keys)
            .map(|key| key.0);
        clip.set_time_slice(0.0..times.fold(0.0, f32::max));
        for motion in motions {
            if moving.contains(&(motion.node, motion.binding.to_string())) {
                clip.add_track_with_binding(
                    TrackBinding::new(motion.node),
                    track(motion.binding, motion.keys, motion.stepped),
                );
            }
        }
        // With all of them playing, each would overwrite the one before.
        clip.set_enabled(container.alive_count() == 0);
        container.add(clip);
    }
    if container.alive_count() > 0 {
        let player = AnimationPlayerBuilder::new(BaseBuilder::new().with_name("AnimationPlayer"));
        player.with_animations(container).build(graph);
    }
    Ok(())
}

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

fn has(node: &Node, binding: &ValueBinding) -> bool {
    let shapes = node
        .cast::<Mesh>()
        .map_or(0, |mesh| mesh.blend_shapes().len());
    !matches!(binding, ValueBinding::Property { .. })
        || (0..shapes).any(|shape| shape_binding(shape) == *binding)
}

fn rests(motion: &Motion, node: &Node) -> bool {
    let transform = node.local_transform();
    let rest = match motion.binding {
        ValueBinding::Position => transform.position().push(0.0),
        ValueBinding::Rotation => transform.rotation().coords,
        ValueBinding::Scale => transform.scale().push(0.0),
        ValueBinding::Property { .. } => return false,
    };
    motion
        .keys
        .iter()
        .all(|(_, value)| (value - rest).norm() <= TOLERANCE * rest.norm().max(1.0))
}

/// `total` counts the keys of all clips, with those that are added between the file's own.
fn read(
    channel: &Channel,
    bin: &[u8],
    nodes: &[Handle<Node>],
    clip: &str,
    total: &mut usize,
) -> Result<Vec<Motion>, Refusal> {
    let reader = channel.reader(|_| Some(bin));
    let times: Vec<f32> = reader.read_inputs().into_iter().flatten().collect();
    let interpolation = channel.sampler().interpolation();
    let per_time = if interpolation == Interpolation::CubicSpline {
        3
    } else {
        1
    };
    let padded = |[x, y, z]: [f32; 3]| Vector4::new(x, y, z, 0.0);
    let lists: Vec<(ValueBinding, Vec<Vector4<f32>>)> = match reader.read_outputs() {
        Some(ReadOutputs::Translations(v)) => {
            vec![(ValueBinding::Position, v.map(padded).collect())]
        }
        Some(ReadOutputs::Scales(v)) => vec![(ValueBinding::Scale, v.map(padded).collect())],
        Some(ReadOutputs::Rotations(v)) => {
            vec![(
                ValueBinding::Rotation,
                v.into_f32().map(Vector4::from).collect(),
            )]
        }
        Some(ReadOutputs::MorphTargetWeights(v)) => {
            let percents: Vec<_> = v
                .into_f32()
                .map(|weight| Vector4::x() * weight * 100.0)
                .collect();
            let shapes = percents.len() / (times.len() * per_time).max(1);
            limit("blend shapes on one mesh", shapes, MAX_BLEND_SHAPES)?;
            let list = |shape| {
                (
                    shape_binding(shape),
                    percents
                        .iter()
                        .skip(shape)
                        .step_by(shapes)
                        .copied()
                        .collect(),
                )
            };
            (0..shapes).map(list).collect()
        }
        None => Vec::new(),
    };

    let target = channel.target().node();
    let motion = |(binding, values): (ValueBinding, Vec<Vector4<f32>>)| {
        if values.len() < times.len() * per_time {
            return Err(damaged(format!(
                "the clip \"{clip}\" has fewer values than keys"
            )));
        }
        if !are_numbers(values.iter().flatten().chain(&times)) {
            return Err(not_a_number(&format!(
                "a key of \"{}\" in the clip \"{clip}\"",
                target.name().unwrap_or_default()
            )));
        }
        let is_spline = interpolation == Interpolation::CubicSpline;
        let count = if is_spline {
            times
                .windows(2)
                .map(|span| spline_steps(span) as usize)
                .sum()
        } else {
            times.len()
        };
        limit("keys", *total + count, MAX_KEYS)?;
        let keys = if is_spline {
            sample_spline(&times, &values)
        } else {
            times.iter().copied().zip(values).collect()
        };
        let is_blended_turn =
            binding == ValueBinding::Rotation && interpolation != Interpolation::Step;
        *total += TRACK_COST
            + if is_blended_turn {
                short_turns(&keys).len()
            } else {
                keys.len()
            };
        limit("keys", *total, MAX_KEYS)?;
        Ok(Motion {
            node: nodes[target.index()],
            binding,
            keys,
            stepped: interpolation == Interpolation::Step,
        })
    };
    lists.into_iter().map(motion).collect()
}

/// One for each tick between two keys, up to a limit.
fn spline_steps(span: &[f32]) -> f32 {
    ((span[1] - span[0]) * 60.0).clamp(1.0, 64.0).round()
}

/// Each key of a spline is a tangent in, a value, and a tangent out.
fn sample_spline(times: &[f32], values: &[Vector4<f32>]) -> Vec<Key> {
    let mut keys: Vec<Key> = times
        .iter()
        .take(1)
        .map(|&time| (time, values[1]))
        .collect();
    for (i, span) in times.windows(2).enumerate() {
        let length = span[1] - span[0];
        let [from, out, into, to] = [1, 2, 3, 4].map(|offset| values[3 * i + offset]);
        let steps = spline_steps(span);
        for t in (1..=steps as u32).map(|step| step as f32 / steps) {
            let tangents = (out * (1.0 - t) - into * t) * t * (1.0 - t) * length;
            keys.push((
                span[0] + t * length,
                from.lerp(&to, t * t * (3.0 - 2.0 * t)) + tangents,
            ));
        }
    }
    keys
}

pub(crate) fn track(binding: ValueBinding, mut keys: Vec<Key>, stepped: bool) -> Track {
    let kind = match binding {
        ValueBinding::Position | ValueBinding::Scale => TrackValueKind::Vector3,
        ValueBinding::Rotation => TrackValueKind::UnitQuaternion,
        ValueBinding::Property { .. } => TrackValueKind::Real,
    };
    if binding == ValueBinding::Rotation && stepped {
        keys.iter_mut().for_each(|key| key.1 = unit(key.1));
    } else if binding == ValueBinding::Rotation {
        keys = short_turns(&keys);
    }
    let interpolation = if stepped {
        CurveKeyKind::Constant
    } else {
        CurveKeyKind::Linear
    };
    let mut data = TrackDataContainer::new(kind);
    for (axis, curve) in data.curves_mut().iter_mut().enumerate() {
        let constant = keys
            .iter()
            .all(|key| (key.1[axis] - keys[0].1[axis]).abs() <= TOLERANCE);
        let kept = keys.iter().take(if constant { 1 } else { keys.len() });
        let kept =
            kept.map(|(time, value)| CurveKey::new(*time, value[axis], interpolation.clone()));
        *curve = Curve::from(kept.collect::<Vec<_>>());
    }
    Track::new(data, binding)
}

/// The engine blends quaternions number by number, which is right only between near neighbours.
fn short_turns(keys: &[Key]) -> Vec<Key> {
    const MAX_STEP: f32 = 0.15;
    let mut turns: Vec<Key> = Vec::with_capacity(keys.len());
    for &(time, value) in keys {
        let mut to = unit(value);
        if let Some(&(before, from)) = turns.last() {
            to *= from.dot(&to).signum();
            let angle = from.dot(&to).min(1.0).acos();
            let steps = (angle / MAX_STEP).ceil();
            for t in (1..steps as u32).map(|step| step as f32 / steps) {
                let between =
                    (from * ((1.0 - t) * angle).sin() + to * (t * angle).sin()) / angle.sin();
                turns.push((before + t * (time - before), between));
            }
        }
        turns.push((time, to));
    }
    turns
}

fn unit(rotation: Vector4<f32>) -> Vector4<f32> {
    rotation.try_normalize(0.0).unwrap_or(Vector4::w())
}
