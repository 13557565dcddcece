//! A body's own chains: those that its VRM file lists, or else the hair and tails that no clip moves.

use super::{
    find::{Model, find},
    list::{Chains, matching},
    settings::Spring,
    vrm,
};
use crate::{
    cache::Cache,
    math::{self, Mat4},
    pose::Repertoire,
    rig::{Skeleton, hanging},
};
use fyrox::{fxhash::hash64, scene::graph::Graph};
use std::sync::Arc;

/// The rig, its VRM springs, the bones that clips turn, and the settings.
type Key = (u64, u64, Vec<usize>, Vec<Spring>);

pub(super) static BODIES: Cache<Key, Chains> = Cache::new();

/// Its problems have no subject.
pub(crate) fn of_body(
    graph: &Graph,
    host: &Skeleton,
    clips: &Repertoire,
    springs: &[Spring],
) -> Arc<Chains> {
    let rig = &host.rig;
    let turned: Vec<_> = rig.joints().filter(|&bone| clips.turns(bone)).collect();
    BODIES.get_or_make(
        (
            rig.id,
            hash64(&vrm::text(graph, host)),
            turned.clone(),
            springs.into(),
        ),
        || {
            let named = springs
                .iter()
                .filter(|spring| !spring.bone.trim().is_empty());
            let asked: Vec<_> = named
                .flat_map(|own| {
                    matching(rig.bones.iter().map(|bone| bone.name.as_str()), &own.bone)
                })
                .collect();
            let is_asked = |bone: usize| rig.upwards(bone).any(|own| asked.contains(&own));
            let (skins, vrm): (Vec<_>, _) = (rig.skins.iter().collect(), vrm::read(graph, host));
            // With no roles to say where the body ends, only a name can.
            let is_hinted = |bone: usize| {
                rig.upwards(bone)
                    .any(|own| hanging::hint(&rig.bones[own].name).is_some())
            };
            let is_fixed = |bone: usize| {
                let is_body = vrm.is_some()
                    || turned.contains(&bone)
                    || !rig.humanoid.is_complete() && !is_hinted(bone);
                is_body && rig.bones[bone].weight > 0.0 && !is_asked(bone)
            };
            let mut hangs = rig.hanging(
                &skins,
                is_fixed,
                |bone| asked.contains(&bone),
                |bone| rig.role_over(bone),
            );
            let is_written = |bone: usize| {
                vrm.iter()
                    .flat_map(|vrm| &vrm.joints)
                    .any(|own| own.bone == bone)
            };
            for (bone, holds_joints) in rig.at_or_above(is_written).into_iter().enumerate().skip(1)
            {
                hangs[bone] |=
                    is_written(bone) || holds_joints && hangs[rig.bones[bone].parent.unwrap_or(0)];
            }

            let ids: Vec<_> = (0..hangs.len())
                .map(|bone| if hangs[bone] { bone as u32 } else { 0 })
                .collect();
            let place = |bone: usize| match rig
                .upwards(bone)
                .find(|&own| !hangs[own])
                .filter(|&own| own != bone)
            {
                Some(carrier) => (
                    carrier,
                    math::inverse(&rig.bones[carrier].rest) * rig.bones[bone].rest,
                ),
                None => (bone, Mat4::identity()),
            };
            let model = Model {
                rig,
                subject: "",
                skins: &skins,
                ids: &ids,
                pose: |bone| bone.rest,
                place: &place,
                scale: 1.0,
                vrm,
            };
            let mut chains = find(rig, model);
            let problems = chains.set(rig, ("Chains", springs), |_| false);
            chains.problems.extend(problems);
            chains.sealed()
        },
    )
}
