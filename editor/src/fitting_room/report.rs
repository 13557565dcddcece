//! Prints what matched, how, and what did not.

use game::skeleton::{Fit, MatchKind, Rig, Role, Skeleton};
use std::path::Path;

pub(super) fn body(path: &Path, host: Option<&Skeleton>) {
    let Some(rig) = host.map(|host| &host.rig) else {
        println!("{}: no bones", path.display());
        return;
    };
    let kind =
        rig.humanoid.why_not().map_or_else(|| "a humanoid".into(), |why| format!("no humanoid: {why}"));
    println!("{}: {} bones, {kind}", path.display(), rig.joints().count());
    let trunk = [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head];
    for roles in [&trunk[..]].into_iter().chain(Role::ARMS.iter().chain(&Role::LEGS).map(|limb| &limb[..])) {
        let found = roles
            .iter()
            .filter_map(|&role| Some(format!("{role} = {}", rig.bones[rig.humanoid.bone(role)?].name)));
        line("", found.collect());
    }
}

pub(super) fn part(path: &Path, host: &Rig, fit: &Fit) {
    let part = &fit.part;
    let matched = |bone: &usize| fit.matching.bones[*bone].is_some();
    println!(
        "{}: {} of {} bones matched, scaled by {:.3}",
        path.display(),
        part.joints().filter(matched).count(),
        part.joints().count(),
        fit.scale
    );
    let pair = |bone: usize| format!("{} -> {}", part.bones[bone].name, host.bones[fit.carriers[bone]].name);
    for kind in [MatchKind::Rename, MatchKind::ExactName, MatchKind::SimilarName, MatchKind::Role] {
        let bones =
            part.joints().filter(|&bone| fit.matching.bones[bone].is_some_and(|(_, how)| how == kind));
        let named =
            bones.map(
                |bone| if kind == MatchKind::ExactName { part.bones[bone].name.clone() } else { pair(bone) },
            );
        line(&format!("by {kind}: "), named.collect());
    }
    line("not matched, so riding on another: ", fit.riders().map(pair).collect());
    let unused = part.joints().filter(|bone| !matched(bone) && part.bones[*bone].weight == 0.0);
    line("not matched, and moving nothing: ", unused.map(|bone| part.bones[bone].name.clone()).collect());
}

fn line(label: &str, entries: Vec<String>) {
    if !entries.is_empty() {
        println!("  {label}{}", entries.join(", "));
    }
}
