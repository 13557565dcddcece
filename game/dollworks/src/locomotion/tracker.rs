//! Works out a character's velocity, and whether it is in the air, from where it is in each tick.

use crate::{math::Vec3, ray::first_solid};
use dollworks_core::teleport;
use fyrox::scene::{
    collider::{BitMask, InteractionGroups},
    graph::Graph,
};

/// In metres.
const HUMAN_HEIGHT: f32 = 1.7;
/// It must rise or drop this many heights in a second to leave the ground.
const LEAVING: f32 = 0.6;
/// The ground is underfoot within this share of the height.
const UNDERFOOT: f32 = 0.08;

#[derive(Default)]
pub(super) struct Tracker {
    place: Option<Vec3>,
    /// The velocity that the last tick measured, even if that was a teleport.
    last_measured: Vec3,
    pub velocity: Vec3,
    pub is_airborne: bool,
}

impl Tracker {
    /// `feet` and `height` are in the world. `given` is the velocity, if the game tells it.
    pub fn follow(
        &mut self,
        graph: &Graph,
        feet: Vec3,
        height: f32,
        given: Option<Vec3>,
        ground: BitMask,
        dt: f32,
    ) {
        let step = feet - self.place.replace(feet).unwrap_or(feet);
        // A sudden stop, and the tick after a teleport, differ from the last velocity too.
        let is_teleport = [self.last_measured, Vec3::zeros()]
            .into_iter()
            .all(|expected| teleport::is_teleport(step, expected, dt, height / HUMAN_HEIGHT));
        self.last_measured = step / dt;
        let before = self.velocity;
        self.velocity = given.unwrap_or(if is_teleport {
            Vec3::zeros()
        } else {
            self.last_measured
        });
        // With no ground to find, a steady height is all that tells. At the top of a jump that lasts for a tick.
        let is_level = [before, self.velocity]
            .iter()
            .all(|velocity| velocity.y.abs() < 0.01 * height);
        let may_fly = if self.is_airborne {
            !is_level
        } else {
            self.velocity.y.abs() > LEAVING * height
        };
        let (reach, groups) = (
            UNDERFOOT * height,
            InteractionGroups::new(BitMask::all(), ground),
        );
        // It lands only when it touches, but a step down is no fall.
        let depth = if self.is_airborne {
            0.2 * reach
        } else if self.velocity.y < 0.0 {
            3.0 * reach
        } else {
            reach
        };
        self.is_airborne = may_fly
            && first_solid(
                graph,
                feet + Vec3::y() * 3.0 * reach,
                -Vec3::y(),
                3.0 * reach + depth,
                groups,
            )
            .is_none();
    }
}
