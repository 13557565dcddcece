//! An item's chains: its hanging bones that the host lacks.
//!
//! The *host* is the body that wears the item, and a `Fit` says which of the host's bones each of
//! the item's follows. A bone's *head* is its pivot, and its *tail* is its far end. A *human metre*
//! is the length on this body that matches one metre on a body of human size. *Tailoring* reshapes
//! an item's mesh for the host.

use super::{
    chains::{Chains, human_metre, matching_names},
    find::{Attachment, Model, find_chains},
    settings::Spring,
    vrm::{self, VrmSource},
};
use crate::{
    math::{self, Mat4, Vec3},
    mesh::skinning,
    problem::{Problem, ProblemKind, listed},
    rig::{Fit, Rig, SkinnedSurface, names},
};
use std::sync::Arc;

/// A joint follows mostly the tailored cloth within about this distance of it, in human metres.
const FOLLOW_RADIUS: f32 = 0.02;

/// Finds the chains of an item that is fitted to a host. `name` is what a problem calls the item.
///
/// The caller adds the item's clips, and then calls [`Chains::with_updated_id`] to update their
/// cache key.
pub fn of_item(host: &Rig, fit: &Fit, vrm: Option<VrmSource>, name: &str) -> Chains {
    // The fit's `part` is the rig of the item's model, and its `meshes` are those that are worn.
    let rig = &*fit.part;
    let skins: Vec<_> = rig
        .skins
        .iter()
        .filter(|skin| fit.meshes.iter().any(|mesh| mesh.node == skin.mesh_node))
        .collect();
    // For each of the item's bones, `carriers` has the host's bone that moves it.
    let attach = |bone: usize| {
        let host_bone = fit.carriers[bone];
        let model_to_host_bone = math::inverse(&host.bones[host_bone].bind);
        Attachment {
            host_bone,
            to_host_bone: model_to_host_bone
                * fit.part_to_host_by_bone[bone]
                * rig.bones[bone].bind,
        }
    };
    // `kept_bone_ids` has an id for each bone that stays a bone on the host, and 0 for the others.
    let has_hanging_bones = fit.kept_bone_ids.iter().any(|&id| id != 0);
    let vrm = vrm
        .filter(|_| has_hanging_bones)
        .and_then(|vrm| vrm::read(rig, vrm));

    let model = Model {
        rig,
        subject: name,
        skins: &skins,
        ids: &fit.kept_bone_ids,
        rest_transform: |bone| bone.bind,
        attach: &attach,
        scale: fit.scale,
        vrm,
        is_held: fit.held.is_some(),
    };
    find_chains(host, model)
}

/// Applies an item's Springs and Clip settings to its chains, and returns what is wrong in them.
///
/// A wrong entry of `springs` is skipped. With a wrong `clip`, no clip plays.
pub fn apply_item_settings(
    chains: &mut Arc<Chains>,
    host: &Rig,
    fit: &Fit,
    springs: &[Spring],
    clip: &str,
) -> Vec<Problem> {
    let names_clip = !clip.trim().is_empty();
    if springs.is_empty() && !names_clip {
        return Vec::new();
    }

    // A bone that matches one of this host's is in no chain here. Naming it is still right, since
    // it would swing on a host that lacks it.
    let matches_host_bone = |name: &str| {
        let item_rig = &fit.part;
        let named = matching_names(item_rig.bones.iter().map(|bone| bone.name.as_str()), name);
        named.into_iter().any(|bone| {
            let has_match_on_host = fit.matching.bones[bone].is_some();
            has_match_on_host && item_rig.humanoid.role(bone).is_none()
        })
    };
    let mut changed = Chains::clone(chains);
    let mut problems = changed.apply_settings(host, "Springs", springs, matches_host_bone);

    if names_clip && !changed.is_empty() {
        changed.default_clip_index = changed
            .clips
            .iter()
            .position(|candidate| names::key(&candidate.name) == names::key(clip));
        if changed.default_clip_index.is_none() {
            let clips = listed(changed.clips.iter().map(|candidate| &candidate.name));
            let message = format!(
                "its Clip is \"{clip}\", and no clip of that name turns its own bones. Those that do: {clips}."
            );
            problems.push(Problem::new(
                ProblemKind::BadSetting,
                &changed.name_in_problems,
                message,
            ));
        }
    }

    *chains = Arc::new(changed.with_updated_id());
    problems
}

/// Moves each bone's head and tail as tailoring has moved the cloth round them.
///
/// `original` and `tailored` are the item's surfaces before and after. They have the same vertices,
/// in the same order.
pub fn follow_tailoring(
    chains: &Arc<Chains>,
    host: &Rig,
    original: &[SkinnedSurface],
    tailored: &[SkinnedSurface],
) -> Arc<Chains> {
    let geometry_id = |surface: &SkinnedSurface| surface.geometry.id();
    if chains.is_empty()
        || original
            .iter()
            .map(geometry_id)
            .eq(tailored.iter().map(geometry_id))
    {
        return chains.clone();
    }

    let warp = ClothWarp {
        original: bind_positions(host, original),
        tailored: bind_positions(host, tailored),
        radius_squared: (FOLLOW_RADIUS * human_metre(host)).powi(2),
    };
    let mut moved = Chains::clone(chains);
    let mut binds: Vec<Mat4> = Vec::new();
    for (bone, span) in moved.bones.iter_mut().zip(chains.model_rest_spans(host)) {
        let parent_bind = match bone.parent {
            Some(parent) => binds[parent],
            None => host.bones[bone.carrier_host_bone].bind,
        };
        bone.rest.position = math::point(&math::inverse(&parent_bind), warp.apply(span.head));

        let bind = parent_bind * bone.rest.matrix();
        bone.local_tail = math::point(&math::inverse(&bind), warp.apply(span.tail));
        binds.push(bind);
    }
    Arc::new(moved.with_updated_id())
}

/// How tailoring has moved an item's vertices, in the host's bind pose.
struct ClothWarp {
    original: Vec<Vec3>,
    tailored: Vec<Vec3>,
    /// The square of [`FOLLOW_RADIUS`], in the model's units.
    radius_squared: f32,
}

impl ClothWarp {
    /// Moves a point by the mean displacement of the vertices, with inverse distance weighting.
    fn apply(&self, point: Vec3) -> Vec3 {
        let mut weighted_sum = Vec3::zeros();
        // Starting above 0 keeps the division below safe when there are no vertices.
        let mut total_weight = f32::MIN_POSITIVE;
        for (&original, &tailored) in self.original.iter().zip(&self.tailored) {
            let displacement = tailored - original;
            if !math::is_finite(&displacement) {
                continue;
            }
            let distance_squared = (original - point).norm_squared();
            let weight = (self.radius_squared / (distance_squared + self.radius_squared)).powi(3);
            weighted_sum += displacement * weight;
            total_weight += weight;
        }
        point + weighted_sum / total_weight
    }
}

/// The positions of all vertices of `surfaces`, skinned to the host's bind pose.
fn bind_positions(host: &Rig, surfaces: &[SkinnedSurface]) -> Vec<Vec3> {
    let mut positions = Vec::new();
    for surface in surfaces {
        let palette = surface.bind_palette(host);
        let vertices = surface.geometry.read().vertices;
        positions.extend(
            vertices
                .iter()
                .map(|vertex| skinning::skinned_position(vertex, &palette)),
        );
    }
    positions
}
