//! Rewrites another file's clips for a host's bones. Where the file has the host's own rig, its
//! tracks are copied. Otherwise they are sampled, and carried over as a [`RetargetPlan`] says.

use super::{
    baking,
    clip::{Clip, MadeFor},
    sampling::{self, Sampler},
};
use crate::{
    import,
    math::{self, Mat4, Vec3},
    skeleton::Skeleton,
};
use dollworks_core::rig::names;
use dollworks_core::{
    animation::{
        Channel,
        retarget::{AT_REST, Follow, RetargetPlan},
        twins::{Twin, local_rest, offset},
    },
    rig::Rig,
};
use fyrox::{
    core::{
        log::Log,
        math::curve::{Curve, CurveKey, CurveKeyKind},
    },
    generic_animation::value::ValueBinding,
    scene::{
        animation::{AnimationPlayer, Track},
        graph::Graph,
    },
};
use std::{cell::LazyCell, path::Path};

const MAX_SECONDS: f32 = 600.0;

pub(super) fn retarget(
    host: &Rig,
    graph: &Graph,
    source: &Skeleton,
    file: &Path,
) -> Result<Vec<Clip>, String> {
    let players = source
        .nodes
        .iter()
        .filter_map(|&node| graph[node].cast::<AnimationPlayer>());
    let clips: Vec<_> = players
        .flat_map(|player| player.animations().iter())
        .collect();
    if clips.is_empty() {
        return Err("it has no clips. Export it with its animation.".into());
    }
    let plan = RetargetPlan::new(host, &source.rig)?;
    if !plan.same_rig && host.humanoid.is_four_legged() != source.rig.humanoid.is_four_legged() {
        Log::warn(format!(
            "{}: it and the body do not both stand on two legs, so its clips will bend the body out of shape. Use clips for the same kind of body.",
            file.display()
        ));
    } else if !plan.same_rig && plan.is_posed {
        Log::warn(format!(
            "{}: it has no mesh, and rests in mid-pose, so its clips fit other rigs only roughly. Export it with its mesh.",
            file.display()
        ));
    }
    clips
        .into_iter()
        .map(|clip| convert(&plan, &Sampler::new(clip, graph, source)))
        .collect()
}

fn convert(plan: &RetargetPlan, sampler: &Sampler) -> Result<Clip, String> {
    let clip = sampler.clip;
    if clip.length() > MAX_SECONDS {
        return Err(format!(
            "its clip \"{}\" is longer than the limit of {MAX_SECONDS} s. Split it.",
            clip.name()
        ));
    }
    let tracks = [
        baked(plan, sampler),
        copied(plan, sampler),
        shape_tracks(plan.host, plan.source, sampler),
    ];
    let skin = |rig: &Rig| {
        rig.bones
            .iter()
            .map(|bone| bone.weight)
            .sum::<f32>()
            .round()
    };
    let made_for = match (
        plan.same_rig,
        plan.same_build && skin(plan.host) == skin(plan.source),
    ) {
        (true, true) => MadeFor::ThisBody,
        (true, false) => MadeFor::ThisRig,
        (false, _) => MadeFor::AnotherRig,
    };
    Ok(Clip::new(clip, tracks.into_iter().flatten(), made_for))
}

/// A track that holds one of the host's bones at `local`, unless it rests there.
fn holding(plan: &RetargetPlan, bone: usize, binding: ValueBinding, local: &Mat4) -> Option<Track> {
    let rest = local_rest(plan.host, bone);
    let (value, is_at_rest) = match binding {
        ValueBinding::Rotation => (
            math::rotation(local).coords,
            math::rotation(local).angle_to(&math::rotation(&rest)) < AT_REST,
        ),
        _ => (
            math::position(local).push(0.0),
            math::position(&(local - rest)).norm() <= AT_REST * math::position(&rest).norm() + 1e-6,
        ),
    };
    (!is_at_rest).then(|| import::track(binding, vec![(0.0, value)], false))
}

fn copied(plan: &RetargetPlan, sampler: &Sampler) -> Vec<(usize, Track)> {
    let mut tracks = Vec::new();
    for (bone, follow) in plan.follows.iter().enumerate() {
        let copy = |source, binding: ValueBinding, factor, shift| {
            Some(copy_track(
                sampler,
                sampler.track(source, &binding)?,
                binding,
                factor,
                shift,
            ))
        };
        let Some(Twin { source, unit }) = plan.twins[bone] else {
            // The topmost bone may hold the file's units in its scale.
            let scale = follow
                .filter(|_| plan.same_rig)
                .and_then(|Follow { source, .. }| {
                    let factor = math::scale(&local_rest(plan.host, bone))
                        / math::scale(&local_rest(plan.source, source));
                    copy(source, ValueBinding::Scale, factor, Vec3::zeros())
                        .filter(|_| factor.is_finite())
                });
            tracks.extend(scale.map(|track| (bone, track)));
            continue;
        };
        // On another build, a bone slides as far from its own place as the source's does.
        let is_absolute = plan.same_build || follow.is_none_or(|follow| follow.travels);
        let shift = if is_absolute {
            Vec3::zeros()
        } else {
            offset(plan.host, bone) - offset(plan.source, source) * unit
        };
        let mut rest = local_rest(plan.source, source);
        rest.set_column(3, &(math::position(&rest) * unit + shift).push(1.0));
        let held = |binding| {
            (follow.is_some() && plan.is_held(source))
                .then(|| holding(plan, bone, binding, &rest))
                .flatten()
        };
        let own = [
            copy(source, ValueBinding::Rotation, 1.0, Vec3::zeros())
                .or_else(|| held(ValueBinding::Rotation)),
            copy(source, ValueBinding::Position, unit, shift)
                .or_else(|| held(ValueBinding::Position)),
            copy(source, ValueBinding::Scale, 1.0, Vec3::zeros()),
        ];
        tracks.extend(own.into_iter().flatten().map(|track| (bone, track)));
    }
    tracks
}

/// The tracks of the bones that have no twin.
fn baked(plan: &RetargetPlan, sampler: &Sampler) -> Vec<(usize, Track)> {
    let times = sampling::key_times(sampler.tracks.iter().flatten(), sampler.clip.time_slice());
    let poses = LazyCell::new(|| {
        times
            .iter()
            .map(|&time| plan.host_locals(&sampler.pose(time)))
            .collect::<Vec<_>>()
    });
    let mut tracks = Vec::new();
    for (bone, follow) in plan
        .follows
        .iter()
        .enumerate()
        .filter(|(bone, _)| plan.twins[*bone].is_none())
    {
        let Some(follow) = follow else { continue };
        for binding in [ValueBinding::Rotation]
            .into_iter()
            .chain(follow.travels.then_some(ValueBinding::Position))
        {
            let channel = if binding == ValueBinding::Rotation {
                Channel::Rotation
            } else {
                Channel::Position
            };
            let causes = plan.causes(bone, follow.source, channel);
            let value = |local: &Mat4| match binding {
                ValueBinding::Rotation => math::rotation(local).coords,
                _ => math::position(local).push(0.0),
            };
            if causes.iter().any(|&(cause, channel)| {
                sampler.track(cause, &baking::binding_of(channel)).is_some()
            }) {
                let keys = times
                    .iter()
                    .zip(&*poses)
                    .map(|(&time, pose)| (time, value(&pose[bone])))
                    .collect();
                tracks.push((bone, import::track(binding, keys, false)));
            } else if causes.iter().any(|&(cause, _)| plan.is_held(cause)) {
                tracks.extend(
                    holding(plan, bone, binding, &poses[0][bone]).map(|track| (bone, track)),
                );
            }
        }
    }
    tracks
}

/// A new track that starts at 0 s, whose values are the old ones times `factor`, plus `shift`.
fn copy_track(
    sampler: &Sampler,
    track: &Track,
    binding: ValueBinding,
    factor: f32,
    shift: Vec3,
) -> Track {
    let mut data = track.data_container().clone();
    for (axis, curve) in data.curves_mut().iter_mut().enumerate() {
        let moved = |key: &CurveKey| {
            let kind = match key.kind {
                CurveKeyKind::Cubic {
                    left_tangent,
                    right_tangent,
                } => CurveKeyKind::Cubic {
                    left_tangent: left_tangent * factor,
                    right_tangent: right_tangent * factor,
                },
                ref kind => kind.clone(),
            };
            let value = key.value * factor + shift.get(axis).unwrap_or(&0.0);
            CurveKey::new(key.location - sampler.clip.time_slice().start, value, kind)
        };
        *curve = Curve::from(curve.keys().iter().map(moved).collect::<Vec<_>>());
    }
    Track::new(data, binding)
}

/// The tracks for the host's blend shapes, by name. A mesh of the same name goes before any other.
fn shape_tracks(host: &Rig, source: &Rig, sampler: &Sampler) -> Vec<(usize, Track)> {
    let shapes = |rig: &Rig| -> Vec<(usize, usize, String)> {
        let of_mesh = |mesh| {
            rig.blend_shapes(mesh)
                .into_iter()
                .enumerate()
                .map(move |(shape, name)| (mesh, shape, name))
        };
        rig.meshes().flat_map(of_mesh).collect()
    };
    let theirs = shapes(source);
    let tracks = shapes(host).into_iter().filter_map(|(mesh, shape, name)| {
        let is_same_mesh = |other: usize| source.bones[other].key == host.bones[mesh].key;
        // A shape with no name has only its number, which means nothing on another mesh.
        let namesakes = theirs
            .iter()
            .filter(|other| other.2 == name && (is_same_mesh(other.0) || !names::is_number(&name)));
        let &(other, place, _) = namesakes.min_by_key(|other| !is_same_mesh(other.0))?;
        let track = sampler.track(other, &import::shape_binding(place))?;
        Some((
            mesh,
            copy_track(
                sampler,
                track,
                import::shape_binding(shape),
                1.0,
                Vec3::zeros(),
            ),
        ))
    });
    tracks.collect()
}
