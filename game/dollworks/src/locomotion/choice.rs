//! Chooses a body's clip for each motion. All characters with the same clips share the result.
//!
//! A motion is one of the movements that Locomotion blends, such as walking. A usual name is one
//! that clips of that motion commonly have. The library is the set of clips built into Dollworks.

use crate::pose::clip_set::{ClipSet, ClipSource};
use dollworks_core::{
    animation::{HumanoidMetrics, Motion, MotionClip, MotionClips, motion, motion_clips},
    cache::Cache,
};
use std::sync::Arc;
use strum::IntoEnumIterator;

/// The clips that a body moves about with.
pub(super) struct ChosenClips {
    /// One clip for each motion, measured on the body.
    pub clips: MotionClips,
    /// A message for each clip that the settings name but that cannot be used. Its motion has the
    /// clip that an empty name would give.
    pub refusals: Vec<String>,
}

/// The choices made so far, by the id of the clip set and the names that the settings give.
/// The closure gives the size of a choice, in bytes.
static CHOSEN: Cache<(u64, Vec<String>), ChosenClips> = Cache::sized("motion clips", |chosen| {
    let moves = &chosen.clips.clips;
    moves.iter().map(|motion| motion.clip.bytes()).sum()
});

impl ChosenClips {
    /// Chooses a clip for each motion, or takes the choice from the cache.
    ///
    /// `names` has a clip's name for each motion, in the order of [`Motion`]. For an empty one, the
    /// body's clips and then the library's are searched for a usual name. The error says why the
    /// body cannot move about.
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
        let library = clip_set.library()?;

        let mut moves = Vec::new();
        let mut refusals = Vec::new();
        for (motion, name) in Motion::iter().zip(names) {
            let name = name.trim();
            if !name.is_empty() {
                match prepare_named_clip(&metrics, motion, clip_set, name) {
                    Ok(clip) => {
                        moves.push(clip);
                        continue;
                    }
                    Err(reason) => refusals.push(format!("its {motion} is wrong: {reason}")),
                }
            }

            let find_in_body_clips = || {
                let is_built_in = false;
                find_by_usual_name(&metrics, motion, &clip_set.sources, is_built_in)
            };
            let find_in_library = || {
                let is_built_in = true;
                find_by_usual_name(&metrics, motion, library.as_slice(), is_built_in)
            };
            let clip = find_in_body_clips()
                .or_else(find_in_library)
                .ok_or_else(|| format!("no clip for {motion} suits its legs"))?;
            moves.push(clip);
        }

        Ok(Self {
            clips: MotionClips {
                metrics,
                clips: moves,
            },
            refusals,
        })
    }
}

/// Prepares the clip that the settings name for a motion. The error says that there is no such
/// clip, or why it does not show that motion.
fn prepare_named_clip(
    metrics: &HumanoidMetrics,
    motion: Motion,
    clip_set: &ClipSet,
    name: &str,
) -> Result<MotionClip, String> {
    let clip = clip_set.find(name)?;
    let is_built_in = false;
    motion_clips::prepare(metrics, motion, name, clip, is_built_in)
        .map_err(|reason| format!("\"{name}\" will not do, since {reason}. Choose another clip."))
}

/// Of the clips in `sources` that can serve for a motion, prepares the one whose name suits it
/// best. `is_built_in` says that they are the library's, whose names can be trusted.
fn find_by_usual_name(
    metrics: &HumanoidMetrics,
    motion: Motion,
    sources: &[ClipSource],
    is_built_in: bool,
) -> Option<MotionClip> {
    let mut candidates = Vec::new();
    for source in sources {
        // Words that all the names have, such as the character's name, are ignored in the match.
        let shared_words = motion::shared_words(source.names());
        for (name, clip) in source.named_clips() {
            if let Some(rank) = motion.rank(name, &shared_words) {
                candidates.push((rank, name, clip));
            }
        }
    }
    // The lowest rank is the best. The sort is stable, so an earlier source wins a tie.
    candidates.sort_by_key(|&(rank, _, _)| rank);

    // Some packs call a death `Fall`, so the body must also stay upright, unless it is to get up.
    let starts_lying = matches!(motion, Motion::GetUpBack | Motion::GetUpFront);
    let must_be_upright = !is_built_in && !starts_lying;
    for (_, name, clip) in candidates {
        let baked = clip.baked(Some(metrics));
        if must_be_upright && !motion_clips::is_upright(metrics, &baked) {
            continue;
        }
        if let Ok(prepared) = motion_clips::prepare(metrics, motion, name, baked, is_built_in) {
            return Some(prepared);
        }
    }
    None
}
