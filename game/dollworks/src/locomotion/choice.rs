//! Chooses a body's clip for each motion. All characters with the same clips share the result.

use crate::pose::clip_set::{ClipSet, ClipSource};
use dollworks_core::animation::Motion;
use dollworks_core::{
    animation::{HumanoidMetrics, MotionClip, MotionClips, motion, motion_clips},
    cache::Cache,
};
use std::sync::Arc;
use strum::IntoEnumIterator;

/// The clips that a body moves about with.
pub(super) struct ChosenClips {
    pub clips: MotionClips,
    /// Why each clip that the settings name is not used, if it is not.
    pub refusals: Vec<String>,
}

/// By the id of the clip set, and the names that the settings give.
static CHOSEN: Cache<(u64, Vec<String>), ChosenClips> = Cache::sized("motion clips", |chosen| {
    chosen
        .clips
        .moves
        .iter()
        .map(|motion| motion.clip.bytes())
        .sum()
});

impl ChosenClips {
    /// `names` has one for each motion. An empty one leaves the choice to us. The error says why
    /// the body cannot move about.
    pub fn of(clip_set: &ClipSet, names: Vec<String>) -> Result<Arc<Self>, String> {
        CHOSEN.get((clip_set.id(), names.clone()), || {
            Self::choose(clip_set, &names)
        })
    }

    fn choose(clip_set: &ClipSet, names: &[String]) -> Result<Self, String> {
        let Some(metrics) = clip_set.metrics.clone() else {
            let reason = clip_set.host.rig.humanoid.incomplete_reason();
            return Err(reason.unwrap_or_else(|| "its legs have no length".into()));
        };
        let library = clip_set.library();

        let mut moves = Vec::new();
        let mut refusals = Vec::new();
        for (motion, name) in Motion::iter().zip(names) {
            let name = name.trim();
            if !name.is_empty() {
                match by_name(&metrics, motion, clip_set, name) {
                    Ok(clip) => {
                        moves.push(clip);
                        continue;
                    }
                    Err(reason) => refusals.push(format!("its {motion} is wrong: {reason}")),
                }
            }
            let usual = by_usual_name(&metrics, motion, &clip_set.sets, false)
                .or_else(|| by_usual_name(&metrics, motion, library.as_slice(), true));
            moves.push(usual.ok_or_else(|| format!("no clip for {motion} suits its legs"))?);
        }
        Ok(Self {
            clips: MotionClips { metrics, moves },
            refusals,
        })
    }
}

fn by_name(
    metrics: &HumanoidMetrics,
    motion: Motion,
    clip_set: &ClipSet,
    name: &str,
) -> Result<MotionClip, String> {
    motion_clips::prepare(metrics, motion, name, clip_set.find(name)?, false)
        .map_err(|reason| format!("\"{name}\" will not do, since {reason}. Choose another clip."))
}

/// Unless the clips are ours, a name is not enough: some packs call a death `Fall`.
fn by_usual_name(
    metrics: &HumanoidMetrics,
    motion: Motion,
    sets: &[ClipSource],
    is_ours: bool,
) -> Option<MotionClip> {
    let mut ranked = Vec::new();
    for set in sets {
        let shared = motion::shared_words(set.named().map(|own| own.0));
        ranked.extend(
            set.named()
                .filter_map(|(name, clip)| Some((motion.rank(name, &shared)?, name, clip))),
        );
    }
    ranked.sort_by_key(|found| found.0);
    ranked.into_iter().find_map(|(_, name, clip)| {
        let clip = clip.baked(Some(metrics));
        let may_lie = matches!(motion, Motion::GetUpBack | Motion::GetUpFront);
        (is_ours || may_lie || motion_clips::is_upright(metrics, &clip))
            .then(|| motion_clips::prepare(metrics, motion, name, clip, is_ours).ok())?
    })
}
