//! Retargets the clips of a file, the *source*, to the body that is to play them, the *host*.
//!
//! A [`RetargetPlan`] says which source bone each host bone follows. The tracks then come about in
//! three ways:
//!
//! - **Copied**, for a bone with a [`Twin`]: a source node at the same point of the same rig, whose
//!   local transform means the same.
//! - **Resampled**, for any other bone that follows one. The source is posed at each key time, and
//!   the plan carries that pose over in model space.
//! - **Matched by name**, for blend shapes.
//!
//! A [`Refinement`] then plants the feet, and turns the bones that have no source.
//!
//! A rig's bones include its mesh nodes. Two bodies have the same build if their bones are equally
//! long.
//!
//! A source bone is held if a clip with no track for it may mean it to stay in the source's rest
//! pose. The host's bone then gets a track of one key.

use super::{
    baking,
    clip::{Clip, MadeFor},
    sampling::{self, ClipSampler},
};
use crate::{
    import,
    math::{self, Mat4, Vec3},
    skeleton::Skeleton,
};
use dollworks_core::{
    animation::{
        Channel,
        refine::Refinement,
        retarget::{AT_REST, RetargetPlan},
        twins::{Twin, offset},
    },
    rig::{Rig, names},
};
use fyrox::{
    core::{
        algebra::Vector4,
        log::Log,
        math::curve::{Curve, CurveKey, CurveKeyKind},
    },
    generic_animation::value::ValueBinding,
    scene::{
        animation::{AnimationPlayer, Track},
        graph::Graph,
    },
};
use std::{cell::LazyCell, path::Path, sync::Arc};

/// A longer clip is refused, since resampling keeps a whole pose in memory for each key.
const MAX_SECONDS: f32 = 600.0;

/// Retargets all clips of the source's animation players to `host`.
///
/// `graph` holds the source's nodes, and `file` names it in warnings. The error tells the user why
/// the file cannot be used.
pub(super) fn retarget(
    host: &Arc<Rig>,
    graph: &Graph,
    source: &Skeleton,
    file: &Path,
) -> Result<Vec<Clip>, String> {
    let animations: Vec<_> = source
        .nodes
        .iter()
        .filter_map(|&node| graph[node].cast::<AnimationPlayer>())
        .flat_map(|player| player.animations().iter())
        .collect();
    if animations.is_empty() {
        return Err("it has no clips. Export it with its animation.".into());
    }

    let samplers = || {
        animations
            .iter()
            .map(|animation| ClipSampler::new(animation, graph, source))
    };
    let mut plan = RetargetPlan::new(host, &source.rig)?;
    plan.find_source_floor(samplers().flat_map(|sampler| sampler.spread_poses()));
    warn_of_poor_fit(&plan, file);

    let refinement = Refinement::new(&plan);
    samplers()
        .map(|sampler| retarget_clip(&plan, refinement.as_ref(), &sampler))
        .collect()
}

/// Logs a warning if the clips of another rig will play, but look wrong.
fn warn_of_poor_fit(plan: &RetargetPlan, file: &Path) {
    if plan.same_rig {
        return;
    }
    if plan.host.humanoid.is_four_legged() != plan.source.humanoid.is_four_legged() {
        Log::warn(format!(
            "{}: it and the body do not both stand on two legs, so its clips will bend the body out of shape. Use clips for the same kind of body.",
            file.display()
        ));
    } else if plan.is_posed {
        Log::warn(format!(
            "{}: it has no mesh, and rests in mid-pose, so its clips fit other rigs only roughly. Export it with its mesh.",
            file.display()
        ));
    }
}

/// Retargets the one clip that `sampler` reads. It fails if that clip is too long.
fn retarget_clip(
    plan: &RetargetPlan,
    refinement: Option<&Refinement>,
    sampler: &ClipSampler,
) -> Result<Clip, String> {
    let animation = sampler.clip;
    if animation.length() > MAX_SECONDS {
        return Err(format!(
            "its clip \"{}\" is longer than the limit of {MAX_SECONDS} s. Split it.",
            animation.name()
        ));
    }

    let mut tracks = resampled_tracks(plan, sampler);
    tracks.extend(copied_tracks(plan, sampler));
    if let Some(refinement) = refinement {
        refine(&mut tracks, refinement, sampler);
    }
    tracks.extend(blend_shape_tracks(plan.host, plan.source, sampler));
    Ok(Clip::new(animation, tracks, made_for(plan)))
}

/// Replaces or adds the tracks that the refinement changes, such as those of the legs.
fn refine(tracks: &mut Vec<(usize, Track)>, refinement: &Refinement, sampler: &ClipSampler) {
    let borrowed: Vec<(usize, &Track)> =
        tracks.iter().map(|(bone, track)| (*bone, track)).collect();
    let mut baked = baking::bake(&borrowed, 0.0..sampler.clip.length());

    for (bone, channel) in refinement.apply(&mut baked, |time| sampler.model_pose(time)) {
        let binding = baking::binding_of(channel);
        tracks
            .retain(|(other_bone, track)| *other_bone != bone || *track.value_binding() != binding);
        let is_stepped = false;
        tracks.push((
            bone,
            import::track(binding, baked.keys_of(bone, channel), is_stepped),
        ));
    }
}

/// Tells how like the host the source is. They count as one body if they have the same rig, bones
/// of the same lengths, and the same amount of skin.
fn made_for(plan: &RetargetPlan) -> MadeFor {
    if !plan.same_rig {
        MadeFor::AnotherRig
    } else if plan.has_same_bone_lengths
        && total_skin_weight(plan.host) == total_skin_weight(plan.source)
    {
        MadeFor::ThisBody
    } else {
        MadeFor::ThisRig
    }
}

/// The sum of all skin weights, rounded. Each vertex adds 1, so it tells two meshes apart cheaply.
fn total_skin_weight(rig: &Rig) -> f32 {
    // A bone's `weight` is the sum of its skin weights over all vertices.
    let total: f32 = rig.bones.iter().map(|bone| bone.weight).sum();
    total.round()
}

/// The rotation and position tracks of the host's bones that follow a source bone but have no
/// twin, each with its bone.
fn resampled_tracks(plan: &RetargetPlan, sampler: &ClipSampler) -> Vec<(usize, Track)> {
    let source_tracks = sampler.tracks_by_bone.iter().flatten();
    let times = sampling::key_times(source_tracks, sampler.clip.time_slice());
    // The host's local transforms at each of `times`. A clip that is only copied never needs them.
    let host_poses = LazyCell::new(|| {
        times
            .iter()
            .map(|&time| plan.host_locals(&sampler.model_pose(time)))
            .collect::<Vec<_>>()
    });

    let mut tracks = Vec::new();
    for (bone, follow) in plan.follows.iter().enumerate() {
        let Some(follow) = follow else {
            continue;
        };
        if plan.twins[bone].is_some() {
            continue;
        }

        // A bone that travels, as the hips do, takes the source's position too.
        let channels: &[Channel] = if follow.follows_position {
            &[Channel::Rotation, Channel::Position]
        } else {
            &[Channel::Rotation]
        };
        for &channel in channels {
            // A channel that the clip does not affect gets no track, and so is left to other clips.
            let causes = plan.contributing_channels(bone, follow.source_bone, channel);
            let is_keyed = causes.iter().any(|&(source_bone, source_channel)| {
                let binding = baking::binding_of(source_channel);
                sampler.track(source_bone, &binding).is_some()
            });

            if is_keyed {
                let keys = times
                    .iter()
                    .zip(&*host_poses)
                    .map(|(&time, locals)| {
                        (time, key_value(plan.host, bone, channel, &locals[bone]))
                    })
                    .collect();
                let is_stepped = false;
                let track = import::track(baking::binding_of(channel), keys, is_stepped);
                tracks.push((bone, track));
            } else if causes
                .iter()
                .any(|&(source_bone, _)| plan.is_held(source_bone))
                && let Some(track) = constant_track(plan.host, bone, channel, &host_poses[0][bone])
            {
                tracks.push((bone, track));
            }
        }
    }
    tracks
}

/// The tracks that are copied from the source without resampling, each with its host bone.
fn copied_tracks(plan: &RetargetPlan, sampler: &ClipSampler) -> Vec<(usize, Track)> {
    let mut tracks = Vec::new();
    for (bone, &twin) in plan.twins.iter().enumerate() {
        if let Some(twin) = twin {
            for track in twin_tracks(plan, sampler, bone, twin).into_iter().flatten() {
                tracks.push((bone, track));
            }
        } else if let Some(track) = scale_track_without_twin(plan, sampler, bone) {
            tracks.push((bone, track));
        }
    }
    tracks
}

/// The rotation, position and scale tracks of a host bone that has a twin, as far as it needs them.
fn twin_tracks(
    plan: &RetargetPlan,
    sampler: &ClipSampler,
    bone: usize,
    twin: Twin,
) -> [Option<Track>; 3] {
    let follow = plan.follows[bone];

    // On a body of another build, a bone slides as far from its rest position as the source's does
    // from its own. That keeps the host's proportions.
    let is_position_absolute =
        plan.has_same_bone_lengths || follow.is_none_or(|follow| follow.follows_position);
    // `offset` is a bone's rest position in its parent's space. `source_to_host_scale` is between
    // the units of the two parents.
    let position_shift = if is_position_absolute {
        Vec3::zeros()
    } else {
        offset(plan.host, bone) - offset(plan.source, twin.source) * twin.source_to_host_scale
    };
    let position_map = ValueMap {
        factor: twin.source_to_host_scale,
        shift: position_shift,
    };

    // Where the clip has no track, it may mean the bone to stay as the source's file has it.
    let mut source_rest = plan.source.local_rest(twin.source);
    let rest_position = math::position(&source_rest) * twin.source_to_host_scale + position_shift;
    // Column 3 of the matrix is its translation.
    source_rest.set_column(3, &rest_position.push(1.0));
    let hold_at_source_rest = |channel: Channel| {
        if follow.is_some() && plan.is_held(twin.source) {
            constant_track(plan.host, bone, channel, &source_rest)
        } else {
            None
        }
    };

    let copy = |binding: ValueBinding, map: ValueMap| {
        let track = sampler.track(twin.source, &binding)?;
        Some(copy_track(sampler, track, binding, map))
    };
    let rotation = copy(ValueBinding::Rotation, ValueMap::identity())
        .or_else(|| hold_at_source_rest(Channel::Rotation));
    let position = copy(ValueBinding::Position, position_map)
        .or_else(|| hold_at_source_rest(Channel::Position));
    let scale = copy(ValueBinding::Scale, ValueMap::identity());
    [rotation, position, scale]
}

/// The scale track of a bone of the same rig that has no twin. Resampling carries no scale over.
fn scale_track_without_twin(
    plan: &RetargetPlan,
    sampler: &ClipSampler,
    bone: usize,
) -> Option<Track> {
    if !plan.same_rig {
        return None;
    }
    let source_bone = plan.follows[bone]?.source_bone;
    let track = sampler.track(source_bone, &ValueBinding::Scale)?;

    // The topmost bone may hold its file's units in its scale, so the keys are taken relative to
    // the scale at rest.
    let host_scale = math::scale(&plan.host.local_rest(bone));
    let source_scale = math::scale(&plan.source.local_rest(source_bone));
    let factor = host_scale / source_scale;
    if !factor.is_finite() {
        return None;
    }
    let map = ValueMap {
        factor,
        shift: Vec3::zeros(),
    };
    Some(copy_track(sampler, track, ValueBinding::Scale, map))
}

/// A track of one key, which holds the rotation or the position of a host bone as `local` has it.
/// `None` if the bone rests so anyway.
fn constant_track(host: &Rig, bone: usize, channel: Channel, local: &Mat4) -> Option<Track> {
    /// Allows for rounding in a bone that rests at its parent's origin. In the parent's units.
    const MIN_POSITION_TOLERANCE: f32 = 1e-6;

    let rest = host.local_rest(bone);
    // `AT_REST` is in radians for a rotation, and a fraction of the rest offset for a position.
    let is_at_rest = if channel == Channel::Rotation {
        math::rotation(local).angle_to(&math::rotation(&rest)) < AT_REST
    } else {
        let distance = math::position(&(local - rest)).norm();
        distance <= AT_REST * math::position(&rest).norm() + MIN_POSITION_TOLERANCE
    };
    if is_at_rest {
        return None;
    }

    let keys = vec![(0.0, key_value(host, bone, channel, local))];
    let is_stepped = false;
    Some(import::track(baking::binding_of(channel), keys, is_stepped))
}

/// The rotation of a host bone's local transform, or for any other channel its position, as a key's value.
fn key_value(host: &Rig, bone: usize, channel: Channel, local: &Mat4) -> Vector4<f32> {
    if channel == Channel::Rotation {
        host.node_rotation(bone, local).coords
    } else {
        math::position(local).push(0.0)
    }
}

/// How a copied track's values change: each is multiplied by `factor`, and then `shift` is added.
#[derive(Clone, Copy)]
struct ValueMap {
    factor: f32,
    shift: Vec3,
}

impl ValueMap {
    fn identity() -> Self {
        Self {
            factor: 1.0,
            shift: Vec3::zeros(),
        }
    }
}

/// Copies one of the sampler's tracks to a new one for the property `binding`. The copy starts at
/// 0 seconds, and its values have gone through `map`.
fn copy_track(sampler: &ClipSampler, track: &Track, binding: ValueBinding, map: ValueMap) -> Track {
    let start_seconds = sampler.clip.time_slice().start;
    let mut data = track.data_container().clone();

    // A track has one curve for each component of its value. A quaternion's fourth is not shifted.
    for (axis, curve) in data.curves_mut().iter_mut().enumerate() {
        let shift: f32 = map.shift.get(axis).copied().unwrap_or(0.0);
        let mut keys = Vec::with_capacity(curve.keys().len());
        for key in curve.keys() {
            let time = key.location - start_seconds;
            let value = key.value * map.factor + shift;
            let kind = scale_tangents(&key.kind, map.factor);
            keys.push(CurveKey::new(time, value, kind));
        }
        *curve = Curve::from(keys);
    }
    Track::new(data, binding)
}

/// A key's interpolation, for a curve whose values are multiplied by `factor`.
fn scale_tangents(kind: &CurveKeyKind, factor: f32) -> CurveKeyKind {
    match kind {
        CurveKeyKind::Cubic {
            left_tangent,
            right_tangent,
        } => CurveKeyKind::Cubic {
            left_tangent: *left_tangent * factor,
            right_tangent: *right_tangent * factor,
        },
        other => other.clone(),
    }
}

/// One blend shape (morph target) of a rig.
struct NamedShape {
    /// The mesh's index among the rig's bones.
    mesh: usize,
    /// The shape's index in that mesh.
    index: usize,
    name: String,
}

/// The blend shapes of all of a rig's meshes.
fn named_shapes(rig: &Rig) -> Vec<NamedShape> {
    let mut shapes = Vec::new();
    for mesh in rig.meshes() {
        for (index, name) in rig.blend_shapes(mesh).into_iter().enumerate() {
            shapes.push(NamedShape { mesh, index, name });
        }
    }
    shapes
}

/// The tracks for the host's blend shapes, each with its mesh.
///
/// A shape copies the track of the source's shape of the same name. If there are several, one on a
/// mesh of the same name is preferred.
fn blend_shape_tracks(host: &Rig, source: &Rig, sampler: &ClipSampler) -> Vec<(usize, Track)> {
    let source_shapes = named_shapes(source);

    let mut tracks = Vec::new();
    for shape in named_shapes(host) {
        let is_on_same_mesh = |other: &NamedShape| {
            source.bones[other.mesh].normalized_name == host.bones[shape.mesh].normalized_name
        };
        // A shape with no name has only its number, which means nothing on another mesh.
        let best_match = source_shapes
            .iter()
            .filter(|&other| other.name == shape.name)
            .filter(|&other| is_on_same_mesh(other) || !names::is_number(&shape.name))
            .min_by_key(|&other| !is_on_same_mesh(other));

        if let Some(matched) = best_match
            && let Some(track) = sampler.track(matched.mesh, &import::shape_binding(matched.index))
        {
            let binding = import::shape_binding(shape.index);
            let copy = copy_track(sampler, track, binding, ValueMap::identity());
            tracks.push((shape.mesh, copy));
        }
    }
    tracks
}
