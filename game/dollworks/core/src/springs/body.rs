//! A body's chains: those that its VRM file lists, or else the hair and tails that no clip moves.
//!
//! A bone *hangs* if it is in a chain, and is *fixed* if it is a part of the body proper. VRM is an
//! avatar format whose files can list their spring bones.

use super::{
    chains::{Chains, matching_names},
    find::{Attachment, Model, find_chains},
    settings::Spring,
    vrm::{self, Vrm, VrmSource},
};
use crate::{
    cache::Cache,
    math::{self, Mat4},
    rig::{Rig, Skin, hanging},
};
use fxhash::hash64;
use std::sync::Arc;

/// The rig's id, a hash of its VRM springs, the bones that clips rotate, and the settings.
type Key = (u64, u64, Vec<usize>, Vec<Spring>);

static BODIES: Cache<Key, Chains> = Cache::small("springs bodies");

/// Finds the chains among a body's bones, and applies `springs` to them. The result is cached.
///
/// `animated` lists the bones that the body's clips rotate. The problems in the result have an
/// empty subject, the name of what they are about, since characters of different names share it.
pub fn of_body(
    rig: &Rig,
    vrm: Option<VrmSource>,
    animated: &[usize],
    springs: &[Spring],
) -> Arc<Chains> {
    let key = (
        rig.id,
        hash64(&vrm.map(|vrm| vrm.json)),
        animated.into(),
        springs.into(),
    );
    BODIES.get_or_make(key, || {
        let skins: Vec<_> = rig.skins.iter().collect();
        let vrm = vrm.and_then(|vrm| vrm::read(rig, vrm));
        let named = named_bones(rig, springs);
        let mut hangs = hanging_bones(rig, &skins, vrm.is_some(), animated, &named);
        if let Some(vrm) = &vrm {
            add_vrm_joints(rig, vrm, &mut hangs);
        }

        // A body's bone has its index as its id. Bone 0 is the model's root, which never hangs.
        let ids: Vec<_> = (0..hangs.len())
            .map(|bone| if hangs[bone] { bone as u32 } else { 0 })
            .collect();
        let attach = |bone: usize| attachment(rig, &hangs, bone);
        let model = Model {
            rig,
            subject: "",
            skins: &skins,
            ids: &ids,
            rest_transform: |bone| bone.rest,
            attach: &attach,
            scale: 1.0,
            vrm,
            is_held: false,
        };

        let mut chains = find_chains(rig, model);
        // "Chains" is what the Inspector calls this list of settings.
        let is_valid_elsewhere = |_name: &str| false;
        let problems = chains.apply_settings(rig, "Chains", springs, is_valid_elsewhere);
        chains.problems.extend(problems);
        chains.with_updated_id()
    })
}

/// The bones that the settings name. An entry for all chains names none.
fn named_bones(rig: &Rig, springs: &[Spring]) -> Vec<usize> {
    let bone_names = || rig.bones.iter().map(|bone| bone.name.as_str());
    springs
        .iter()
        .filter(|spring| !spring.bone.trim().is_empty())
        .flat_map(|spring| matching_names(bone_names(), &spring.bone))
        .collect()
}

/// For each bone: whether it hangs off the body, going by its name, the clips and the settings.
fn hanging_bones(
    rig: &Rig,
    skins: &[&Skin],
    has_vrm_springs: bool,
    animated: &[usize],
    named: &[usize],
) -> Vec<bool> {
    let is_in_named_chain = |bone: usize| {
        rig.bone_and_ancestors(bone)
            .any(|above| named.contains(&above))
    };
    let has_name_hint = |bone: usize| {
        rig.bone_and_ancestors(bone)
            .any(|above| hanging::hint(&rig.bones[above].name).is_some())
    };
    let is_fixed = |bone: usize| {
        // A VRM file lists what swings, so nothing is guessed for it. A non-humanoid has no roles
        // to say where its body ends, so there only a name such as "tail" can.
        let is_body = has_vrm_springs
            || animated.contains(&bone)
            || (!rig.humanoid.is_complete() && !has_name_hint(bone));
        // A bone's `weight` is the sum of its skin weights over all vertices.
        let moves_skin = rig.bones[bone].weight > 0.0;
        is_body && moves_skin && !is_in_named_chain(bone)
    };
    let is_requested = |bone: usize| named.contains(&bone);
    let body_part = |bone: usize| rig.nearest_role(bone);
    hanging::hanging(rig, skins, is_fixed, is_requested, body_part)
}

/// Marks the file's joints as hanging, and each bone between a hanging bone and such a joint.
fn add_vrm_joints(rig: &Rig, vrm: &Vrm, hangs: &mut [bool]) {
    let is_vrm_joint = |bone: usize| vrm.joints.iter().any(|joint| joint.bone == bone);
    let above_joints = hanging::mark_with_ancestors(rig, is_vrm_joint);
    // Bone 0, the model's root, is skipped since it has no parent.
    for (bone, is_above_joint) in above_joints.into_iter().enumerate().skip(1) {
        let parent_hangs = hangs[rig.bones[bone].parent.unwrap_or(0)];
        hangs[bone] |= is_vrm_joint(bone) || (is_above_joint && parent_hangs);
    }
}

/// Attaches a hanging bone to the nearest fixed bone above it, and a fixed bone to itself.
fn attachment(rig: &Rig, hangs: &[bool], bone: usize) -> Attachment {
    match rig.bone_and_ancestors(bone).find(|&above| !hangs[above]) {
        Some(carrier) if carrier != bone => Attachment {
            host_bone: carrier,
            to_host_bone: math::inverse(&rig.bones[carrier].rest) * rig.bones[bone].rest,
        },
        _ => Attachment {
            host_bone: bone,
            to_host_bone: Mat4::identity(),
        },
    }
}
