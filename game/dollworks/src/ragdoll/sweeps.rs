//! Sweeps a capsule against a character's limbs.

use super::{controller::RagdollController, shapes::LimbHit};
use crate::{
    math::{self, Vec3},
    pose::{missed_steps::Feet, runner},
};
use dollworks_core::ragdoll::{Capsule, Touch};
use fyrox::scene::graph::Graph;

/// The way of a capsule in the world. Each of its ends goes straight from one place to the next.
pub(super) struct SweptPath {
    places: Vec<Capsule>,
    /// The least and the greatest corner of a box round it all. `None` if it is not made of numbers.
    bounds: Option<(Vec3, Vec3)>,
}

/// Where a [`SweptPath`] first touches a character.
pub(super) struct PathTouch {
    pub hit: LimbHit,
    /// How far along it is: 0 at the first place, 1 at the second, and so on.
    pub progress: f32,
    /// How far the point that touches moves from one place to the next.
    pub step: Vec3,
}

impl SweptPath {
    pub fn new(places: Vec<Capsule>) -> Self {
        let corners: Vec<Vec3> = places
            .iter()
            .flat_map(|place| {
                place
                    .ends
                    .map(|end| [end.add_scalar(-place.radius), end.add_scalar(place.radius)])
            })
            .flatten()
            .collect();
        let is_finite = corners.iter().all(|corner| corner.norm().is_finite());
        Self {
            bounds: is_finite.then(|| math::bounds(corners)),
            places,
        }
    }

    /// Where it first touches a character's limbs, as those are now.
    pub fn first_touch(&self, graph: &Graph, controller: &RagdollController) -> Option<PathTouch> {
        let (min, max) = self.bounds?;
        if let Some((centre, radius)) = controller.known_bounds(graph)
            && (centre.sup(&min).inf(&max) - centre).norm() > radius
        {
            return None;
        }

        let shapes = controller.shapes(graph).ok()?;
        let pose = runner::true_pose(graph, &shapes.skeleton, Feet::Planted);
        let limbs: Vec<Capsule> = shapes.plan.world_capsules(&pose).collect();
        for (index, pair) in self.places.windows(2).enumerate() {
            let (from, to) = (&pair[0], &pair[1]);
            // Of the limbs that it starts in, the nearest to its middle counts.
            let order = |touch: &Touch| (touch.fraction, (touch.point - from.centre()).norm());
            let first = (limbs.iter().zip(&shapes.plan.limbs))
                .filter_map(|(capsule, limb)| Some((from.sweep(to, capsule)?, limb.bone)))
                .reduce(|best, other| {
                    if order(&other.0) < order(&best.0) {
                        other
                    } else {
                        best
                    }
                });
            let Some((touch, bone)) = first else {
                continue;
            };

            // The game gets the handle of a bone, so the body must not be packed at once.
            controller.note_given_bones();
            let touching = from.lerp(to, touch.fraction);
            let [near_end, far_end] = touching.ends;
            let along = (touching.nearest_on_axis(touch.point) - near_end).norm()
                / (far_end - near_end).norm().max(f32::EPSILON);
            let [near_step, far_step] = [0, 1].map(|end| to.ends[end] - from.ends[end]);
            return Some(PathTouch {
                hit: LimbHit {
                    bone: shapes.skeleton.nodes[bone],
                    role: shapes.skeleton.rig.humanoid.role(bone),
                    distance: (touching.centre() - self.places[0].centre()).norm(),
                    point: touch.point,
                },
                progress: index as f32 + touch.fraction,
                step: near_step.lerp(&far_step, along),
            });
        }
        None
    }
}
