//! The chains of an item: its bones that the host lacks.

use super::{
    find::{Model, find},
    list::{Chains, matching, size},
    settings::Spring,
    vrm,
};
use crate::{
    geometry::{Geometry, influences},
    math::{self, Mat4, Vec3},
    pose::{self, clips::find_player},
    problem::{Problem, ProblemKind, listed},
    rig::{Fit, Rig, Skeleton, names},
    tailor::Bound,
};
use fyrox::scene::graph::Graph;
use std::sync::Arc;

/// `part` is the item's model in `graph`, and `name` is what a problem calls it.
pub(crate) fn of_item(
    host: &Rig,
    fit: &Fit,
    (graph, part): (&Graph, &Skeleton),
    name: &str,
) -> Arc<Chains> {
    let rig = &*fit.part;
    let skins: Vec<_> = rig
        .skins
        .iter()
        .filter(|skin| fit.meshes.iter().any(|own| own.node == skin.mesh))
        .collect();
    let place = |bone: usize| {
        let carrier = fit.carriers[bone];
        (
            carrier,
            math::inverse(&host.bones[carrier].bind) * fit.placements[bone] * rig.bones[bone].bind,
        )
    };
    let (ids, scale) = (&fit.own_bones, fit.scale);
    let vrm = ids
        .iter()
        .any(|&id| id != 0)
        .then(|| vrm::read(graph, part))
        .flatten();
    let model = Model {
        rig,
        subject: name,
        skins: &skins,
        ids,
        pose: |bone| bone.bind,
        place: &place,
        scale,
        vrm,
    };
    let mut chains = find(host, model);
    if let Some(player) = find_player(graph, part.root()).filter(|_| !chains.is_empty()) {
        let bones: Vec<_> = chains.bones.iter().map(|bone| bone.source).collect();
        let clips = pose::own_clips(graph[player].animations().iter(), part, &bones);
        chains.clips = clips
            .into_iter()
            .map(|(name, clip)| (name, Arc::new(clip)))
            .collect();
        // An item that is cut out of a whole character has that one's many clips.
        chains.clip = (graph[player].animations().iter().count() == 1 && chains.clips.len() == 1)
            .then_some(0);
    }
    Arc::new(chains.sealed())
}

/// Applies an item's Springs and Clip. What is wrong in them is passed over, and returned.
pub(crate) fn set_for_item(
    chains: &mut Arc<Chains>,
    host: &Rig,
    fit: &Fit,
    springs: &[Spring],
    clip: &str,
) -> Vec<Problem> {
    if springs.is_empty() && clip.trim().is_empty() {
        return Vec::new();
    }
    let mut own = (**chains).clone();
    // Another body may lack a bone that this one has.
    let is_matched = |name: &str| {
        let named = matching(fit.part.bones.iter().map(|bone| bone.name.as_str()), name);
        named.into_iter().any(|bone| {
            fit.matching.bones[bone].is_some() && fit.part.humanoid.role(bone).is_none()
        })
    };
    let mut problems = own.set(host, ("Springs", springs), is_matched);
    if !clip.trim().is_empty() && !own.is_empty() {
        own.clip = own
            .clips
            .iter()
            .position(|own| names::key(&own.0) == names::key(clip));
        if own.clip.is_none() {
            let clips = listed(own.clips.iter().map(|own| &own.0));
            let message = format!(
                "its Clip is \"{clip}\", and no clip of that name turns its own bones. Those that do: {clips}."
            );
            problems.push(Problem::new(ProblemKind::BadSetting, &own.subject, message));
        }
    }
    *chains = Arc::new(own.sealed());
    problems
}

/// Moves each joint as the cloth round it has moved. `made` and `now` have the same vertices.
pub(crate) fn follow_tailoring(
    chains: &Arc<Chains>,
    host: &Rig,
    made: &[Bound],
    now: &[Bound],
) -> Arc<Chains> {
    if chains.is_empty()
        || made
            .iter()
            .map(|own| &own.0)
            .eq(now.iter().map(|own| &own.0))
    {
        return chains.clone();
    }
    let (made, now) = (points(host, made), points(host, now));
    let near = (0.02 * size(host)).powi(2);
    let moved = |at: Vec3| {
        let (mut sum, mut total) = (Vec3::zeros(), f32::MIN_POSITIVE);
        for (made, now) in made
            .iter()
            .zip(&now)
            .filter(|own| math::is_finite(&(own.1 - own.0)))
        {
            let weight = (near / ((made - at).norm_squared() + near)).powi(3);
            (sum, total) = (sum + (now - made) * weight, total + weight);
        }
        at + sum / total
    };
    let (mut own, mut binds) = ((**chains).clone(), Vec::<Mat4>::new());
    for (bone, span) in own.bones.iter_mut().zip(chains.spans(host)) {
        let ([head, tail], above) = (
            span.map(moved),
            bone.parent
                .map_or(host.bones[bone.carrier].bind, |own| binds[own]),
        );
        bone.rest.position = math::point(&math::inverse(&above), head);
        binds.push(above * bone.rest.matrix());
        bone.tail = math::point(&math::inverse(&binds[binds.len() - 1]), tail);
    }
    Arc::new(own.sealed())
}

/// In the host's bind pose.
fn points(host: &Rig, surfaces: &[Bound]) -> Vec<Vec3> {
    let mut points = Vec::new();
    for (data, anchors) in surfaces {
        let palette: Vec<_> = anchors.iter().map(|own| own.matrix(host)).collect();
        points.extend(Geometry::read(data).vertices.iter().map(|vertex| {
            let moved = |(joint, weight): (usize, f32)| {
                Some(math::point(palette.get(joint)?, vertex.position) * weight)
            };
            influences(vertex).filter_map(moved).sum::<Vec3>()
        }));
    }
    points
}
