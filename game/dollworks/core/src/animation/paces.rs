//! Sorts a stance's gaits into paces, and makes those that it lacks.
//!
//! A gait is a measured walk or run in one direction. A pace has one for each of the four directions, all
//! of about one speed. A stance is a set of motions, such as standing or crouching.

use super::{baked_clip::BakedClip, gait::Gait, metrics::HumanoidMetrics};
use crate::math::{self, Vec3};
use std::sync::Arc;

/// A gait for each of `Motion::DIRECTIONS`, where there is one.
type Gaits = [Option<Arc<Gait>>; 4];

/// The gaits of one speed, such as the walks.
#[derive(Clone)]
pub(super) struct Pace {
    /// One for each of `Motion::DIRECTIONS`.
    pub gaits: [Arc<Gait>; 4],
    /// It is not used below this speed, in the model's units per second.
    pub min_speed: f32,
}

/// The gaits that a stance has, as they are being sorted into paces.
pub(super) struct PaceBuilder {
    /// Each pace so far, with its least speed.
    paces: Vec<(Gaits, f32)>,
}

impl PaceBuilder {
    pub fn new(walks: Gaits, runs: Gaits) -> Self {
        let mut paces = vec![(walks, 0.0), (runs, 0.0)];
        paces.retain(|(gaits, _)| gaits.iter().any(Option::is_some));
        Self { paces }
    }

    /// Adds a gait to the pace nearest to it in speed, or as a new pace if that one has its direction.
    pub fn add(&mut self, gait: Arc<Gait>, min_speed: f32) {
        let direction = gait.direction_index();
        let nearest = nearest_in_speed(self.paces.iter_mut(), gait.speed(), |(gaits, _)| {
            speed_of(gaits)
        });
        if let Some((gaits, _)) = nearest
            && gaits[direction].is_none()
        {
            gaits[direction] = Some(gait);
        } else {
            let mut gaits = Gaits::default();
            gaits[direction] = Some(gait);
            self.paces.push((gaits, min_speed));
        }
    }

    /// Returns the paces, the slowest first. A pace takes a direction that it lacks from the nearest one that
    /// has it. If none has, that direction is made with the steps of `standing`.
    pub fn build(mut self, metrics: &HumanoidMetrics, standing: &[Pace]) -> Vec<Pace> {
        self.paces
            .sort_by(|(a, _), (b, _)| speed_of(a).total_cmp(&speed_of(b)));
        let complete = |(gaits, min_speed): &(Gaits, f32)| {
            let posture = gaits.iter().flatten().next()?;
            let gait_toward = |direction: usize| {
                let of_stance = self
                    .paces
                    .iter()
                    .filter_map(|(gaits, _)| gaits[direction].clone());
                let of_standing = standing.iter().map(|pace| &pace.gaits[direction]);
                (gaits[direction].clone())
                    .or_else(|| nearest_in_speed(of_stance, posture.speed(), |gait| gait.speed()))
                    .or_else(|| {
                        let steps =
                            nearest_in_speed(of_standing, posture.speed(), |gait| gait.speed())?;
                        Some(Arc::new(graft(metrics, posture, steps)))
                    })
            };
            Some(Pace {
                gaits: [
                    gait_toward(0)?,
                    gait_toward(1)?,
                    gait_toward(2)?,
                    gait_toward(3)?,
                ],
                min_speed: *min_speed,
            })
        };
        self.paces.iter().filter_map(complete).collect()
    }
}

/// The speed of a pace: that of its first gait.
fn speed_of(gaits: &Gaits) -> f32 {
    gaits
        .iter()
        .flatten()
        .next()
        .map_or(0.0, |gait| gait.speed())
}

/// The candidate whose speed differs from `speed` by the smallest factor.
pub(super) fn nearest_in_speed<T>(
    candidates: impl Iterator<Item = T>,
    speed: f32,
    speed_of: impl Fn(&T) -> f32,
) -> Option<T> {
    let difference = |candidate: &T| (speed_of(candidate) / speed).ln().abs();
    candidates.min_by(|a, b| difference(a).total_cmp(&difference(b)))
}

/// Makes a gait that carries its body as `posture` does, and puts its feet where `steps` does. So a
/// crouch that only goes ahead gets a crouched sidestep.
fn graft(metrics: &HumanoidMetrics, posture: &Gait, steps: &Gait) -> Gait {
    let pose_at = |time: f32| {
        let mut stepping = metrics.at_rest();
        steps.clip.write_pose_at(time, &mut stepping.locals);
        let mut pose = metrics.at_rest();
        posture
            .clip
            .write_pose_at(posture.time_at(steps.cycles_at(time)), &mut pose.locals);

        // The hips sway as those of `steps` do, and are never so high that the feet are out of reach.
        let hips = metrics.hip_joints_midpoint(&pose);
        let stepping_hips = metrics.hip_joints_midpoint(&stepping);
        let shift = Vec3::new(
            stepping_hips.x - hips.x,
            (stepping_hips.y - hips.y).min(0.0),
            0.0,
        );
        metrics.move_whole_body(&mut pose, shift);

        for leg in &metrics.legs {
            let foot = stepping.world(leg.foot);
            let ankle = math::position(&foot);
            let pole_weight = 1.0;
            let knee_pole = Vec3::z()
                + Vec3::x() * (pose.position(leg.thigh).x - stepping_hips.x) / metrics.leg_length;
            leg.limb.swing(&mut pose, ankle, knee_pole, pole_weight);
            leg.limb.bend(&mut pose, ankle);
            pose.turn_to(leg.foot, math::rotation(&foot));
            // The toes bend with their own foot.
            for bone in metrics
                .rig
                .joints()
                .filter(|&bone| metrics.rig.is_under(bone, leg.foot))
            {
                pose.set_local(bone, stepping.local(bone));
            }
        }
        pose
    };
    let clip = BakedClip::from_poses(&metrics.at_rest(), steps.clip.times(), pose_at);
    steps.with_clip(clip, posture.arms)
}
