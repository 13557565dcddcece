//! Chooses a body's clip for each motion. All characters with the same clips share the result.
//!
//! A motion is one of the movements that Locomotion blends, such as walking, and a stance is a set of them. A
//! usual name is one that clips of a motion commonly have. The library is the set of clips built into Dollworks.

use super::{
    motion_sources,
    motions::Motions,
    stance::{self, Stance},
};
use crate::pose::{clip_set::ClipSet, clip_source::ClipSource};
use dollworks_core::{
    animation::{
        Gait, HumanoidMetrics, Motion, MotionClip, MotionClips, StanceClips, motion, motion_clips,
    },
    cache::Cache,
};
use std::sync::Arc;
use strum::IntoEnumIterator;

/// The clips that a body moves about with in one stance.
pub(super) struct ChosenClips {
    /// One clip for each motion, measured on the body.
    pub clips: MotionClips,
    /// A message for each clip that the settings name but that cannot be used. Its motion has the
    /// clip that an empty name would give.
    pub refusals: Vec<String>,
    /// A hash of its key in the cache, which is part of the keys of the stances that are made from it.
    id: u64,
}

/// All that a choice depends on.
#[derive(Clone, PartialEq, Hash)]
struct ChoiceKey {
    clip_set_id: u64,
    motions: Motions,
    /// For any stance but standing: its name, and the id of the standing clips.
    stance: Option<(String, u64)>,
    /// For standing: the names of the other stances.
    other_stances: Vec<String>,
}

static CHOSEN: Cache<ChoiceKey, ChosenClips> =
    Cache::sized("motion clips", |chosen| chosen.clips.bytes());

impl ChosenClips {
    /// The clips for standing. The error says why the body cannot move about.
    pub fn standing(
        clip_set: &ClipSet,
        motions: &Motions,
        stances: &[Stance],
    ) -> Result<Arc<Self>, String> {
        let stance = None;
        Self::of(clip_set, motions, stance, stances)
    }

    /// The clips for the stance of this name. These must be the standing clips.
    pub fn for_stance(
        &self,
        clip_set: &ClipSet,
        name: &str,
        motions: &Motions,
    ) -> Result<Arc<Self>, String> {
        Self::of(clip_set, motions, Some((name, self)), &[])
    }

    fn of(
        clip_set: &ClipSet,
        motions: &Motions,
        stance: Option<(&str, &Self)>,
        other_stances: &[Stance],
    ) -> Result<Arc<Self>, String> {
        let key = ChoiceKey {
            clip_set_id: clip_set.id(),
            motions: motions.clone(),
            stance: stance.map(|(name, standing)| (name.into(), standing.id)),
            other_stances: other_stances
                .iter()
                .map(|other| other.name.clone())
                .collect(),
        };
        let id = fyrox::fxhash::hash64(&key);
        CHOSEN.get(key, || {
            let mut chooser =
                Chooser::new(clip_set, stance.map_or("", |(name, _)| name), other_stances)?;
            let found = chooser.choose_all(motions);
            if found.motions.iter().all(Option::is_none)
                && found.more_gaits.is_empty()
                && chooser.refusals.is_empty()
            {
                return Err("no clip has its name and that of a motion, as Crouch_Idle has".into());
            }
            let standing = stance.map(|(_, standing)| &standing.clips);
            let clips = MotionClips::new(chooser.metrics, found, standing)
                .map_err(|motion| format!("no clip for {motion} suits its legs"))?;
            Ok(Self {
                clips,
                refusals: chooser.refusals,
                id,
            })
        })
    }
}

/// Finds the clips of one stance.
struct Chooser<'a> {
    clip_set: &'a ClipSet,
    metrics: Arc<HumanoidMetrics>,
    /// The stance's name, which is empty for standing.
    stance: &'a str,
    /// The stances whose clips this one must leave alone.
    other_stances: &'a [Stance],
    /// Where to look for a usual name. Any usable clip of an earlier group wins.
    groups: Vec<Vec<ClipSource>>,
    library: Option<ClipSource>,
    refusals: Vec<String>,
}

impl<'a> Chooser<'a> {
    fn new(
        clip_set: &'a ClipSet,
        stance: &'a str,
        other_stances: &'a [Stance],
    ) -> Result<Self, String> {
        let Some(metrics) = clip_set.metrics.clone() else {
            let reason = clip_set.host.rig.humanoid.incomplete_reason();
            return Err(reason.unwrap_or_else(|| "its legs have no length".into()));
        };
        let library = clip_set.library()?;
        Ok(Self {
            clip_set,
            metrics,
            stance,
            other_stances,
            groups: motion_sources::in_order(clip_set, library.as_ref()),
            library,
            refusals: Vec::new(),
        })
    }

    fn choose_all(&mut self, motions: &Motions) -> StanceClips {
        let mut found = StanceClips {
            motions: Vec::new(),
            more_gaits: Vec::new(),
        };
        for (motion, name) in Motion::iter().zip(motions.names()) {
            let named = self.take_named(&motion.to_string(), name, |chooser, name| {
                chooser.prepare_named(motion, name)
            });
            found
                .motions
                .push(named.or_else(|| self.find_by_usual_name(motion)));
        }
        for name in &motions.more_gaits {
            found
                .more_gaits
                .extend(self.take_named("More Gaits", name, Self::measure_named));
        }
        found
    }

    /// What `prepare` makes of the name in a setting, unless that is empty. A failure becomes a refusal.
    fn take_named<T>(
        &mut self,
        setting: &str,
        name: &str,
        prepare: impl Fn(&Self, &str) -> Result<T, String>,
    ) -> Option<T> {
        let name = Some(name.trim()).filter(|name| !name.is_empty())?;
        let owner = match self.stance {
            "" => "its".into(),
            stance => format!("in its stance \"{stance}\","),
        };
        prepare(self, name)
            .map_err(|reason| {
                self.refusals
                    .push(format!("{owner} {setting} is wrong: {reason}"))
            })
            .ok()
    }

    /// The error says that there is no such clip, or why it does not show that motion.
    fn prepare_named(&self, motion: Motion, name: &str) -> Result<MotionClip, String> {
        let clip = self.clip_set.find(name)?;
        let is_built_in = false;
        motion_clips::prepare(&self.metrics, motion, name, clip, is_built_in).map_err(|reason| {
            format!("\"{name}\" will not do, since {reason}. Choose another clip.")
        })
    }

    fn measure_named(&self, name: &str) -> Result<Arc<Gait>, String> {
        let clip = self.clip_set.find(name)?;
        let gait = motion_clips::gait_in_any_direction(&self.metrics, name, &clip);
        gait.map(Arc::new).ok_or_else(|| {
            format!("\"{name}\" will not do, since its feet take no steps. Choose another clip.")
        })
    }

    fn find_by_usual_name(&self, motion: Motion) -> Option<MotionClip> {
        let of_files = self.groups.iter().map(|group| (&group[..], false));
        let of_library = (self.library.as_slice(), true);
        of_files
            .chain([of_library])
            .find_map(|(sources, is_built_in)| self.best_in(sources, motion, is_built_in))
    }

    /// Of the clips in `sources` that can serve for a motion, prepares the one whose name suits it
    /// best. `is_built_in` says that they are the library's, whose names can be trusted.
    fn best_in(
        &self,
        sources: &[ClipSource],
        motion: Motion,
        is_built_in: bool,
    ) -> Option<MotionClip> {
        let mut candidates = Vec::new();
        for source in sources {
            // Words that all the names have, such as the character's name, are ignored in the match.
            let shared_words = motion::shared_words(source.names());
            for (name, clip) in source.named_clips() {
                let is_of = |other: &Stance| {
                    !stance::is_standing(&other.name)
                        && motion
                            .rank_in_stance(name, &shared_words, &other.name)
                            .is_some()
                };
                if let Some(rank) = motion.rank_in_stance(name, &shared_words, self.stance)
                    && !self.other_stances.iter().any(is_of)
                {
                    candidates.push((rank, name, clip));
                }
            }
        }
        // The lowest rank is the best. The sort is stable, so an earlier source wins a tie.
        candidates.sort_by_key(|&(rank, _, _)| rank);

        // Some packs call a death `Fall`, so the body must also stay upright, unless it is to get up. A
        // stance may be on all fours.
        let is_standing = self.stance.is_empty();
        let starts_lying = matches!(motion, Motion::GetUpBack | Motion::GetUpFront);
        let must_be_upright = is_standing && !is_built_in && !starts_lying;
        let metrics = &*self.metrics;
        for (_, name, clip) in candidates {
            let baked = clip.baked(Some(metrics));
            if must_be_upright && !motion_clips::is_upright(metrics, &baked) {
                continue;
            }
            // A clip that has only the stance's name may be its idle, its walk, the way into it or an attack.
            let is_bare_name = motion::is_only_stance(name, self.stance);
            let takes_steps =
                || motion_clips::gait_in_any_direction(metrics, name, &baked).is_some();
            let is_attack = || !clip.analysis(name, Some(metrics)).strikes.is_empty();
            if is_bare_name
                && (!baked.loops() || is_attack() || (motion == Motion::Idle && takes_steps()))
            {
                continue;
            }
            let is_trusted = is_built_in && !is_bare_name;
            if let Ok(prepared) = motion_clips::prepare(metrics, motion, name, baked, is_trusted) {
                return Some(prepared);
            }
        }
        None
    }
}
