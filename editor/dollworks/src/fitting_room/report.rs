//! Says what matched, how, and what did not.

use dollworks::{
    ragdoll::fit_limbs,
    skeleton::{Fit, MatchKind, Rig, Role, Skeleton},
    springs::{SpringPreset, Springs},
};
use fyrox::scene::graph::Graph;
use std::path::Path;

pub(super) fn body(path: &Path, host: Option<&Skeleton>) -> String {
    let Some(rig) = host.map(|host| &host.rig) else {
        return format!("{}: no bones\n", path.display());
    };
    let kind = rig
        .humanoid
        .why_not()
        .map_or_else(|| "a humanoid".into(), |why| format!("no humanoid: {why}"));
    let mut text = format!(
        "{}: {} bones, {kind}\n",
        path.display(),
        rig.joints().count()
    );
    let trunk = [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head];
    for roles in [&trunk[..]]
        .into_iter()
        .chain(Role::ARMS.iter().chain(&Role::LEGS).map(|limb| &limb[..]))
    {
        text += &line(
            "",
            roles.iter().filter_map(|&role| {
                Some(format!(
                    "{role} = {}",
                    rig.bones[rig.humanoid.bone(role)?].name
                ))
            }),
        );
    }
    text
}

/// Nothing for a humanoid, whose limbs are always the same.
pub(super) fn limbs(rig: &Rig) -> String {
    let limbs = (!rig.humanoid.is_complete())
        .then(|| fit_limbs(rig, 1.0).ok())
        .flatten()
        .unwrap_or_default();
    line(
        "It falls with limbs chosen from its skin: ",
        limbs.into_iter().map(|limb| limb.bone),
    )
}

pub(super) fn chains(graph: &Graph, springs: &Springs) -> String {
    let lines = springs.list().iter().map(|chain| {
        let how = match chain.preset {
            None => "moved by the item's clip".into(),
            Some(SpringPreset::Automatic) => "as the VRM file says".into(),
            Some(preset) => format!("as {preset}"),
        };
        let count = chain.bones.len();
        format!(
            "  {}: {count} {}, {how}\n",
            graph[chain.bones[0].0].name(),
            if count == 1 { "bone" } else { "bones" }
        )
    });
    let none = "  Only bones that no clip moves swing by themselves, and an item needs bones of its own.\n";
    let lines = if springs.list().is_empty() {
        none.into()
    } else {
        lines.collect::<String>()
    };
    format!("Spring chains: {}\n{lines}", springs.list().len())
}

pub(crate) fn part(path: &Path, host: &Rig, fit: &Fit) -> String {
    let part = &fit.part;
    let matched = |bone: &usize| fit.matching.bones[*bone].is_some();
    let (count, all) = (part.joints().filter(matched).count(), part.joints().count());
    let mut text = format!(
        "{}: {count} of {all} bones matched, scaled by {:.3}\n",
        path.display(),
        fit.scale
    );
    let pair = |bone: usize| {
        format!(
            "{} -> {}",
            part.bones[bone].name, host.bones[fit.carriers[bone]].name
        )
    };
    let by = |kind| {
        part.joints()
            .filter(move |&bone| fit.matching.bones[bone].is_some_and(|(_, how)| how == kind))
    };
    text += &format!(
        "  by {}: {} bones\n",
        MatchKind::ExactName,
        by(MatchKind::ExactName).count()
    );
    for kind in [MatchKind::Rename, MatchKind::SimilarName, MatchKind::Role] {
        text += &line(&format!("by {kind}: "), by(kind).map(pair));
    }
    text += &line(
        "not matched, so riding on another: ",
        fit.riders().map(pair),
    );
    let unused = part
        .joints()
        .filter(|bone| !matched(bone) && part.bones[*bone].weight == 0.0);
    text + &line(
        "not matched, and moving nothing: ",
        unused.map(|bone| part.bones[bone].name.clone()),
    )
}

fn line(label: &str, entries: impl Iterator<Item = String>) -> String {
    let entries: Vec<_> = entries.collect();
    if entries.is_empty() {
        String::new()
    } else {
        format!("  {label}{}\n", entries.join(", "))
    }
}
