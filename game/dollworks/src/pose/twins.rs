//! Copies tracks as they are, between nodes that two files of one rig have in the same place.

use super::sampling::Sampler;
use crate::{
    import,
    math::{self, Mat4, Vec3},
    rig::{Rig, names},
};
use fyrox::{
    core::math::curve::{Curve, CurveKey, CurveKeyKind},
    generic_animation::value::ValueBinding,
    scene::animation::Track,
};

/// A node of the source whose parent has the same axes as the host node's.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    pub source: usize,
    /// From the source parent's units to the host parent's.
    pub unit: f32,
}

/// For each of the host's nodes. `follows` gives the source's bone for those that have one. With `from_root`,
/// the nodes above them are paired too, as far as they rest alike.
pub(super) fn find(
    host: &Rig,
    source: &Rig,
    follows: &[Option<usize>],
    scale: f32,
    from_root: bool,
) -> Vec<Option<Twin>> {
    let (mut twins, mut pairs) = (vec![None; host.bones.len()], follows.to_vec());
    pairs[0] = from_root.then_some(0);
    for (index, bone) in host.bones.iter().enumerate() {
        let Some((parent, theirs)) = bone
            .parent
            .and_then(|parent| Some((parent, pairs[parent]?)))
        else {
            continue;
        };
        let is_child = |&other: &usize| source.bones[other].parent == Some(theirs);
        let is_alike = |&other: &usize| {
            let rests_alike =
                || (source.bones[other].rest - bone.rest).amax() < 1e-4 * bone.rest.amax();
            // What hangs on a bone may rest anywhere. What holds the bones must not.
            (source.bones[other].kind, &source.bones[other].key) == (bone.kind, &bone.key)
                && (!bone.carries || rests_alike())
        };
        let own = match follows[index] {
            Some(own) => Some(own).filter(is_child),
            None => (0..source.bones.len()).filter(is_child).find(is_alike),
        };
        pairs[index] = pairs[index].or(own);
        let unit =
            scale * math::scale(&source.bones[theirs].rest) / math::scale(&host.bones[parent].rest);
        twins[index] = own
            .filter(|_| unit.is_finite())
            .map(|source| Twin { source, unit });
    }
    twins
}

/// Whether the bones are as long in both. A few may differ, since a file can rest in mid-pose.
pub(super) fn have_same_build(host: &Rig, source: &Rig, twins: &[Option<Twin>]) -> bool {
    let lengths = host.joints().filter_map(|bone| {
        let twin = twins[bone]?;
        Some((
            offset(host, bone).norm(),
            offset(source, twin.source).norm() * twin.unit,
        ))
    });
    let same = lengths
        .clone()
        .filter(|(ours, theirs)| (ours - theirs).abs() <= 0.01 * ours + 1e-6)
        .count();
    same > 0 && same * 5 >= lengths.count() * 4
}

pub(super) fn local_rest(rig: &Rig, bone: usize) -> Mat4 {
    math::inverse(&rig.bones[rig.bones[bone].parent.unwrap_or(0)].rest) * rig.bones[bone].rest
}

pub(super) fn offset(rig: &Rig, bone: usize) -> Vec3 {
    math::position(&local_rest(rig, bone))
}

/// A new track that starts at 0 s, whose values are the old ones times `factor`, plus `shift`.
pub(super) fn copy(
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
pub(super) fn shape_tracks(host: &Rig, source: &Rig, sampler: &Sampler) -> Vec<(usize, Track)> {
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
            copy(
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
