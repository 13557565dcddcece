//! A body's clip for each motion, measured and trimmed for locomotion.
//!
//! A "gait" is the measured steps of a walk or a run. "Upright space" has the model's units, with
//! the floor at 0, Y up, Z ahead and X to the left.

use super::{
    baked_clip::BakedClip,
    gait::{self, Gait},
    layers::ArmUse,
    metrics::HumanoidMetrics,
    motion::{self, Motion},
    paces::{self, Pace, PaceBuilder},
    pose::Pose,
};
use crate::{
    math::{self, Vec3},
    rig::{InHand, Role},
};
use std::{ops::Range, sync::Arc};
use strum::IntoEnumIterator;

/// The least Y of the unit direction from the hips to the head in an upright body. It allows a
/// lean of about 73 degrees.
const MIN_UPRIGHT_Y: f32 = 0.3;

// These are fractions of the leg's length.
/// A jump clip leaves the ground if its soles get higher than this.
const MIN_JUMP_HEIGHT: f32 = 0.1;
/// A landing clip has not yet touched down while its soles are higher than this.
const TOUCHDOWN_HEIGHT: f32 = 0.03;
/// How far the hips may be from the origin along X and Z in a jump, a fall or a landing.
const MAX_HIP_DRIFT: f32 = 0.15;

/// Nobody sprints below this many body heights per second, however short its legs are.
const MIN_SPRINT_SPEED: f32 = 2.4;
/// A sprint is used only if it is faster than the run by this factor. Some packs have only one of the two.
const MIN_SPRINT_TO_RUN: f32 = 1.1;
/// An empty hand that is further than this from pointing ahead in an aim holds no gun, in radians.
const MAX_BARREL_ERROR: f32 = 0.35;

/// The clips that have been found for one stance, which is a set of motions such as standing or crouching.
pub struct StanceClips {
    /// The clip for each variant of [`Motion`], in their order, where the stance has one.
    pub motions: Vec<Option<MotionClip>>,
    /// Any more gaits, of any speed and direction.
    pub more_gaits: Vec<Arc<Gait>>,
}

/// The clips that locomotion plays on one body in one stance.
pub struct MotionClips {
    /// The measures of that body.
    pub metrics: Arc<HumanoidMetrics>,
    /// One clip for each variant of [`Motion`], in their order.
    clips: Vec<MotionClip>,
    /// The gaits by their speed, the slowest first. There is at least one pace.
    pub(super) paces: Vec<Pace>,
}

/// A clip that [`prepare`] has made ready to play as one motion.
#[derive(Clone)]
pub struct MotionClip {
    name: String,
    /// The clip to play. A walk or a run plays the one in its `gait` instead.
    pub clip: Arc<BakedClip>,
    /// The part of the clip that is played, in seconds.
    pub played_range_seconds: Range<f32>,
    /// Whether the clip ends in the pose that it starts in.
    pub loops: bool,
    /// The measures of its steps, for a walk or a run.
    pub gait: Option<Arc<Gait>>,
    /// What it does with an item that takes both hands.
    pub(super) arms: ArmUse,
    /// For an aim that points the right hand as if it held a gun: that gun's barrel, in the hand's space.
    pub(super) barrel: Option<Vec3>,
}

impl MotionClips {
    /// Completes a stance. One with gaits of its own makes the missing ones from those, and all else
    /// comes from `standing`. The error is the first motion that has no clip.
    pub fn new(
        metrics: Arc<HumanoidMetrics>,
        stance: StanceClips,
        standing: Option<&Self>,
    ) -> Result<Self, Motion> {
        let gait_of = |motion: Motion| stance.motions[motion as usize].as_ref()?.gait.clone();
        let mut builder = PaceBuilder::new(Motion::WALKS.map(gait_of), Motion::RUNS.map(gait_of));
        if let Some(sprint) = gait_of(Motion::Sprint)
            && gait_of(Motion::Run)
                .is_none_or(|run| sprint.speed() > MIN_SPRINT_TO_RUN * run.speed())
        {
            builder.add(sprint, MIN_SPRINT_SPEED * metrics.height);
        }
        for gait in &stance.more_gaits {
            let min_speed = 0.0;
            builder.add(gait.clone(), min_speed);
        }
        let standing_paces = standing.map_or(&[][..], |standing| &standing.paces);
        let mut paces = builder.build(&metrics, standing_paces);

        let mut clips = Vec::new();
        for (motion, found) in Motion::iter().zip(stance.motions) {
            clips.push(match found {
                Some(clip) => clip,
                None => standing
                    .ok_or(motion)?
                    .get(motion)
                    .with_nearest_gait(&paces),
            });
        }
        if paces.is_empty() {
            paces = standing_paces.into();
        }
        Ok(Self {
            metrics,
            clips,
            paces,
        })
    }

    /// The clip for a motion.
    pub fn get(&self, motion: Motion) -> &MotionClip {
        &self.clips[motion as usize]
    }

    /// The name of the clip for a motion.
    pub fn name(&self, motion: Motion) -> &str {
        &self.get(motion).name
    }

    /// The size of its clips, in bytes.
    pub fn bytes(&self) -> usize {
        self.clips.iter().map(|motion| motion.clip.bytes()).sum()
    }
}

impl MotionClip {
    /// A standing clip as it serves in another stance: a gait gives way to the nearest of `paces`, if any.
    fn with_nearest_gait(&self, paces: &[Pace]) -> Self {
        let nearest = self.gait.as_ref().and_then(|gait| {
            let candidates = paces.iter().map(|pace| &pace.gaits[gait.direction_index()]);
            paces::nearest_in_speed(candidates, gait.speed(), |other| other.speed())
        });
        match nearest {
            Some(gait) => Self {
                name: "(made from its other gaits)".into(),
                clip: gait.clip.clone(),
                gait: Some(gait.clone()),
                ..self.clone()
            },
            None => self.clone(),
        }
    }
}

/// Measures a clip as a gait, in whichever direction it takes steps. `None` if it takes none.
pub fn gait_in_any_direction(
    metrics: &HumanoidMetrics,
    name: &str,
    clip: &BakedClip,
) -> Option<Gait> {
    let is_trusted = false;
    let measure =
        |direction| Gait::measure(metrics, clip, direction, arm_use(name), is_trusted).ok();
    let gaits = Motion::DIRECTIONS.into_iter().filter_map(measure);
    gaits.max_by(|a, b| a.speed().total_cmp(&b.speed()))
}

/// What one of locomotion's clips does with an item that takes both hands, going by its name.
fn arm_use(name: &str) -> ArmUse {
    let is_attack = false;
    if motion::suggests_both_hands(name, is_attack) {
        ArmUse::Gripping
    } else {
        ArmUse::Carrying
    }
}

/// The direction of the right hand's fingers in that hand's space, if an aim points them ahead. A hand
/// that has a weapon in its own file gets none, since the clip was made for that weapon.
fn barrel_of_empty_hand(metrics: &HumanoidMetrics, aim: &BakedClip) -> Option<Vec3> {
    let rig = &metrics.rig;
    let hand = rig.humanoid.bone(Role::RightHand)?;
    let barrel = InHand::bare_grip_to_bone(rig, hand)?.transform_vector(&Vec3::z());
    let mut pose = metrics.at_rest();
    aim.write_pose_at(aim.duration_seconds(), &mut pose.locals);
    let error = pose.world(hand).transform_vector(&barrel).angle(&Vec3::z());
    (error < MAX_BARREL_ERROR && rig.props_on(Some(Role::RightHand)).is_empty()).then_some(barrel)
}

/// Whether the body stays on its feet throughout a clip, with its head well above its hips.
pub fn is_upright(metrics: &HumanoidMetrics, clip: &BakedClip) -> bool {
    sample_clip(metrics, clip, |pose| metrics.uprightness(pose))
        .iter()
        .all(|sample| sample.value > MIN_UPRIGHT_Y)
}

/// Makes a clip ready to play as `motion`: it measures a gait, stands an idle on the floor, and
/// trims a jump or a landing.
///
/// `is_built_in` says that the clip comes with Dollworks, and so is known to show that motion.
/// The error says why a clip is no walk or run in the motion's direction.
pub fn prepare(
    metrics: &HumanoidMetrics,
    motion: Motion,
    name: &str,
    mut clip: Arc<BakedClip>,
    is_built_in: bool,
) -> Result<MotionClip, &'static str> {
    let loops = clip.loops();
    let mut span = 0.0..clip.duration_seconds();
    let sole_heights = sample_clip(metrics, &clip, |pose| metrics.sole_height(pose));
    let hip_heights = sample_clip(metrics, &clip, |pose| metrics.hip_joints_midpoint(pose).y);

    let arms = match motion {
        Motion::GetUpBack | Motion::GetUpFront => ArmUse::Free,
        _ => arm_use(name),
    };
    let barrel = match motion {
        Motion::Aim | Motion::AimTwoHanded => barrel_of_empty_hand(metrics, &clip),
        _ => None,
    };
    let gait = match travel_direction(motion) {
        Some(direction) => Some(Arc::new(Gait::measure(
            metrics,
            &clip,
            direction,
            arms,
            is_built_in,
        )?)),
        None => None,
    };
    match motion {
        Motion::Idle => {
            let mut heights: Vec<f32> = sole_heights.iter().map(|sample| sample.value).collect();
            let median_height = math::percentile(&mut heights, 0.5).unwrap_or(0.0);
            gait::lower_clip(metrics, Arc::make_mut(&mut clip), median_height);
        }
        Motion::Jump => {
            // It plays from the bottom of the crouch before the push-off, to the top.
            span.end = apex_time(metrics, &sole_heights).unwrap_or(span.end);
            span.start = time_of_minimum(&hip_heights, span.end);
        }
        Motion::Land => span.start = touchdown_time(metrics, &sole_heights, &hip_heights),
        _ => {}
    }
    if matches!(motion, Motion::Jump | Motion::Fall | Motion::Land) {
        remove_flight_path(metrics, Arc::make_mut(&mut clip));
    }

    Ok(MotionClip {
        name: name.into(),
        clip,
        played_range_seconds: span,
        loops,
        gait,
        arms,
        barrel,
    })
}

/// The direction in which a walk or a run travels, in upright space. `None` for other motions.
fn travel_direction(motion: Motion) -> Option<Vec3> {
    if motion == Motion::Sprint {
        return Some(Vec3::z());
    }
    let index = [Motion::WALKS, Motion::RUNS]
        .iter()
        .find_map(|gaits| gaits.iter().position(|&gait| gait == motion))?;
    Some(Motion::DIRECTIONS[index])
}

/// When the soles are highest in a jump clip. `None` for a clip that stays on the ground.
fn apex_time(metrics: &HumanoidMetrics, sole_heights: &[Sample]) -> Option<f32> {
    let leaves_ground = sole_heights
        .iter()
        .any(|sample| sample.value > MIN_JUMP_HEIGHT * metrics.leg_length);
    if !leaves_ground {
        return None;
    }

    // Unlike `max_by`, this takes the first of several equal heights.
    let highest = sole_heights
        .iter()
        .min_by(|a, b| b.value.total_cmp(&a.value))?;
    Some(highest.time)
}

/// The last time at which a landing clip is in the air before its deepest crouch, or else 0.
fn touchdown_time(
    metrics: &HumanoidMetrics,
    sole_heights: &[Sample],
    hip_heights: &[Sample],
) -> f32 {
    let crouch_time = time_of_minimum(hip_heights, f32::MAX);
    sole_heights
        .iter()
        .rfind(|sample| {
            sample.time < crouch_time && sample.value > TOUCHDOWN_HEIGHT * metrics.leg_length
        })
        .map_or(0.0, |sample| sample.time)
}

/// Keeps the hips near the origin and no higher than when standing. It is the game that lifts the
/// character and carries it along, so a clip that did so too would double the motion.
fn remove_flight_path(metrics: &HumanoidMetrics, clip: &mut BakedClip) {
    let max_drift = MAX_HIP_DRIFT * metrics.leg_length;
    clip.rewrite(&metrics.at_rest(), |pose| {
        let hips = metrics.hip_joints_midpoint(pose);
        let limited = Vec3::new(
            hips.x.clamp(-max_drift, max_drift),
            hips.y.min(metrics.standing_hip_height()),
            hips.z.clamp(-max_drift, max_drift),
        );
        metrics.move_whole_body(pose, limited - hips);
    });
}

/// A measure of a clip's pose at one time.
struct Sample {
    time: f32,
    value: f32,
}

/// Measures a clip's pose in upright space at even times, from its start to its end.
fn sample_clip(
    metrics: &HumanoidMetrics,
    clip: &BakedClip,
    measure: impl Fn(&Pose) -> f32,
) -> Vec<Sample> {
    const INTERVALS: usize = 40;

    let mut pose = metrics.at_rest();
    let mut samples = Vec::with_capacity(INTERVALS + 1);
    for index in 0..=INTERVALS {
        let time = clip.duration_seconds() * index as f32 / INTERVALS as f32;
        clip.write_pose_at(time, &mut pose.locals);
        samples.push(Sample {
            time,
            value: measure(&pose),
        });
    }
    samples
}

/// The time of the smallest value among the samples up to the time `until`.
fn time_of_minimum(samples: &[Sample], until: f32) -> f32 {
    samples
        .iter()
        .filter(|sample| sample.time <= until)
        .min_by(|a, b| a.value.total_cmp(&b.value))
        .map_or(0.0, |sample| sample.time)
}
