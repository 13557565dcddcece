//! The text that the fitting room prints about a body, its parts and its spring chains.
//!
//! The host is the body's skeleton, and a part is a model that follows the host's bones. A role is
//! what a bone is in a humanoid, such as `Head`. A chain is a line of bones that swings. A rig's
//! `bones` list holds all of its model's nodes, and `joints` gives the indices of the real bones.

use dollworks::{
    equipment::Slot,
    problem::{Problem, ProblemKind},
    ragdoll::fit_limbs,
    skeleton::{Fit, MatchKind, Rig, Role, Skeleton},
    springs::{SpringPreset, Springs},
};
use fyrox::scene::graph::Graph;
use std::path::Path;

/// Describes a body: how many bones it has, whether it is a humanoid, and which bone has each role.
pub(super) fn body(path: &Path, host: &Result<Skeleton, Problem>) -> String {
    let rig = match host {
        Ok(host) => &host.rig,
        Err(problem) if problem.kind == ProblemKind::NoSkinWeights => {
            return format!("{}: {}\n", path.display(), problem.message);
        }
        Err(_) => return format!("{}: no bones\n", path.display()),
    };
    let kind = match rig.humanoid.incomplete_reason() {
        Some(reason) => format!("no humanoid: {reason}"),
        None => "a humanoid".to_string(),
    };
    let mut text = format!(
        "{}: {} bones, {kind}\n",
        path.display(),
        rig.joints().count()
    );

    let trunk = [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head];
    text += &roles_line(rig, &trunk);
    for limb in Role::ARMS.iter().chain(&Role::LEGS) {
        text += &roles_line(rig, limb);
    }
    if rig.humanoid.is_complete() {
        text += &first_outfit(rig);
    }
    text
}

/// Lists what a body comes with: each item's slot, its name, and where it is in the file.
fn first_outfit(rig: &Rig) -> String {
    let items = &rig.first_outfit().items;
    if items.is_empty() {
        return "It comes with nothing that can be told from its body.\n".into();
    }
    let mut text = "It comes with:\n".to_owned();
    for item in items {
        let label = format!("{}: {}, in ", Slot::usual_for(item.kind), item.name);
        text += &list_line(&label, item.sources(rig).into_iter());
    }
    text
}

/// A line for each of the slots in which the body comes with nothing.
pub(super) fn nothing_to_undress(rig: &Rig, slots: &[Slot]) -> String {
    let items = &rig.first_outfit().items;
    (slots.iter())
        .filter(|slot| !items.iter().any(|item| Some(item.kind) == slot.kind()))
        .map(|slot| format!("{slot}: the body comes with nothing there to take off.\n"))
        .collect()
}

/// Lists the bone of each of `roles` that has one.
fn roles_line(rig: &Rig, roles: &[Role]) -> String {
    let entries = roles.iter().filter_map(|&role| {
        let bone = rig.humanoid.bone(role)?;
        Some(format!("{role} = {}", rig.bones[bone].name))
    });
    list_line("", entries)
}

/// Lists the bones that get ragdoll limbs. Empty for a humanoid, whose limbs are always the same.
pub(super) fn limbs(rig: &Rig) -> String {
    if rig.humanoid.is_complete() {
        return String::new();
    }
    // Only the bones are listed, so any mass will do.
    let limbs = fit_limbs(rig, 1.0).unwrap_or_default();
    list_line(
        "It falls with limbs chosen from its skin: ",
        limbs.into_iter().map(|limb| limb.bone),
    )
}

/// Lists the spring chains, each with its first bone, its length and what moves it.
pub(super) fn chains(graph: &Graph, springs: &Springs) -> String {
    let chains = springs.list();
    let mut text = format!("Spring chains: {}\n", chains.len());
    if chains.is_empty() {
        text += "  Only bones that no clip moves swing by themselves, \
                 and an item needs bones of its own.\n";
    }

    for chain in chains {
        let movement = match chain.preset {
            None => "moved by the item's clip".into(),
            Some(SpringPreset::Automatic) => "as the VRM file says".into(),
            Some(preset) => format!("as {preset}"),
        };
        let (first_bone, _) = chain.bones[0];
        let count = chain.bones.len();
        let noun = if count == 1 { "bone" } else { "bones" };
        text += &format!(
            "  {}: {count} {noun}, {movement}\n",
            graph[first_bone].name()
        );
    }
    text
}

/// Describes how a part's bones were matched to those of `host`. The first line is a summary.
pub(crate) fn part(path: &Path, host: &Rig, fit: &Fit) -> String {
    // For each node of the part's rig, `matching` has the host's bone that it is matched with, if
    // any. `carriers` has the host's bone that moves it, matched or not.
    let part = &fit.part;
    let is_matched = |bone: &usize| fit.matching.bones[*bone].is_some();
    let matched_by = |kind| {
        part.joints().filter(move |&bone| {
            fit.matching.bones[bone].is_some_and(|(_, match_kind)| match_kind == kind)
        })
    };
    let with_host_bone = |bone: usize| {
        format!(
            "{} -> {}",
            part.bones[bone].name, host.bones[fit.carriers[bone]].name
        )
    };

    let matched_count = part.joints().filter(is_matched).count();
    let total_count = part.joints().count();
    let mut text = format!(
        "{}: {matched_count} of {total_count} bones matched, scaled by {:.3}\n",
        path.display(),
        fit.scale
    );

    text += &format!(
        "  by {}: {} bones\n",
        MatchKind::ExactName,
        matched_by(MatchKind::ExactName).count()
    );
    for kind in [MatchKind::Rename, MatchKind::SimilarName, MatchKind::Role] {
        text += &list_line(
            &format!("by {kind}: "),
            matched_by(kind).map(with_host_bone),
        );
    }

    text += &list_line(
        "not matched, so riding on another: ",
        fit.unmatched_bones().map(with_host_bone),
    );
    // A bone's `weight` is the sum of its skin weights over all vertices.
    let unused = part
        .joints()
        .filter(|bone| !is_matched(bone) && part.bones[*bone].weight == 0.0);
    text += &list_line(
        "not matched, and moving nothing: ",
        unused.map(|bone| part.bones[bone].name.clone()),
    );
    text
}

/// An indented line of `label` and the entries, or nothing if there are no entries.
fn list_line(label: &str, entries: impl Iterator<Item = String>) -> String {
    let entries: Vec<_> = entries.collect();
    if entries.is_empty() {
        String::new()
    } else {
        format!("  {label}{}\n", entries.join(", "))
    }
}
