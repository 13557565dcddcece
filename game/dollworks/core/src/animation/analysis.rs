//! What is found in a clip by watching it on one body: its footsteps, its blows and its travel.

use super::{
    baked_clip::BakedClip,
    footfalls::{self, Footfall},
    metrics::HumanoidMetrics,
    motion_track::MotionTrack,
    root_path::RootPath,
    strikes::{self, Strike},
};
use std::sync::Arc;

/// A clip, with all that has been found in it.
pub struct ClipAnalysis {
    /// The clip as it was made.
    pub clip: Arc<BakedClip>,
    /// `None` for a clip that neither travels nor turns.
    pub root_motion: Option<RootMotion>,
    /// Each footstep, with its time in seconds.
    pub footfalls: Vec<(f32, Footfall)>,
    /// Each blow of a hand or a foot.
    pub strikes: Vec<Strike>,
}

/// A clip that is split in two: the way that the character goes, and what its body does meanwhile.
pub struct RootMotion {
    /// The way.
    pub path: RootPath,
    /// The clip with that taken out.
    pub in_place: Arc<BakedClip>,
}

impl ClipAnalysis {
    /// Watches a clip, whose `name` hints at what it shows. Nothing is found without the `metrics` of a humanoid.
    pub fn new(clip: Arc<BakedClip>, name: &str, metrics: Option<&HumanoidMetrics>) -> Self {
        let mut analysis = Self {
            clip,
            root_motion: None,
            footfalls: Vec::new(),
            strikes: Vec::new(),
        };
        let Some(metrics) = metrics else {
            return analysis;
        };

        let clip = &analysis.clip;
        analysis.root_motion = RootPath::find(metrics, clip).map(|path| RootMotion {
            in_place: Arc::new(path.taken_out_of(metrics, clip)),
            path,
        });
        let track = MotionTrack::record(metrics, clip);
        if clip.is_on_floor {
            analysis.footfalls = footfalls::find(metrics, &track);
        }
        analysis.strikes = strikes::find(&track, name);
        analysis
    }
}
