//! What a body does once it is down: it bears others, is dragged, and takes a saved posture.

use super::{
    corpse::Corpse,
    lifecycle::Lifecycle,
    messages::{RagdollChange, RagdollState::*},
    run::{Grip, Lying, Run},
    shapes::Shapes,
};
use crate::{
    math::{self, Vec3},
    physics::{
        Obstacle, PhysicalRig, Posture, Push,
        notices::{self, News, Notice},
    },
    problem::Problem,
};
use fyrox::{core::pool::Handle, scene::node::Node};

/// A corpse is told of a fall this many seconds before that could reach it.
const WARNING: f32 = 0.15;
/// The steps of a fall in which it counts as beginning. A corpse hears of it a tick late.
const FIRST_STEPS: u8 = 2;
/// A corpse that has moved by this share of its reach is measured again.
const MOVED: f32 = 0.005;

impl Lifecycle<'_> {
    pub fn advance_corpse(&mut self, dt: f32) -> Result<(), Problem> {
        let Run {
            corpse: Some(corpse),
            skeleton: Some(skeleton),
            plan: Some(plan),
            ..
        } = self.run
        else {
            return Ok(());
        };
        let Some(targets) = corpse.advance(self.graph, skeleton, plan, self.settings.bodies(), dt)
        else {
            return self.heed_notices().map(|()| self.lie_still(dt));
        };
        self.move_bones(targets);
        self.forget_place();
        Ok(())
    }

    pub fn tell_of_fall(&mut self) {
        if let Some(fall) = self.run.fall.as_ref().filter(|_| self.settings.piles_up) {
            let news = if fall.steps < FIRST_STEPS {
                News::BeginsToFall
            } else {
                News::Falls
            };
            notices::post(
                self.graph,
                self.now,
                self.run.character,
                news,
                fall.rig.capsules(),
                fall.rig.speed() * WARNING,
            );
        }
    }

    /// A frozen corpse is solid while something falls near it, and wakes when one that it lies on has gone.
    pub fn heed_notices(&mut self) -> Result<(), Problem> {
        let Run {
            character,
            skeleton: Some(skeleton),
            plan: Some(plan),
            lying,
            ..
        } = self.run
        else {
            return Ok(());
        };
        let graph = &mut *self.graph;
        let near = notices::near(graph, self.now, *character, || skeleton.world_reach(graph));
        if near.is_empty()
            && lying
                .as_ref()
                .map_or(!self.settings.piles_up, |own| own.obstacle.is_none())
        {
            return Ok(());
        }
        let (middle, reach) = skeleton.world_reach(graph);
        let old = lying.take_if(|own| (own.middle - middle).norm() > MOVED * reach);
        old.and_then(|own| own.obstacle)
            .into_iter()
            .for_each(|obstacle| obstacle.remove(graph));
        let Lying {
            limbs, obstacle, ..
        } = &mut **lying.get_or_insert_with(|| {
            Box::new(Lying {
                middle,
                limbs: plan.world_capsules(&skeleton.world_pose(graph)).collect(),
                obstacle: None,
            })
        });

        // Only a higher one wakes, so two cannot wake each other for ever.
        let has_borne = |other: &Notice| {
            other.centre.y < notices::centre(limbs).y
                && limbs
                    .iter()
                    .any(|own| other.limbs.iter().any(|under| own.lies_on(under)))
        };
        if self.settings.piles_up
            && near
                .iter()
                .any(|other| other.news == News::HasLeft && has_borne(other))
        {
            return self.fall(0.0).map(drop);
        }
        let falls = near
            .iter()
            .map(|other| &**other)
            .filter(|other| other.news != News::HasLeft);
        let is_needed = falls.clone().next().is_some();
        obstacle
            .take_if(|own| !is_needed || own.is_lost(graph))
            .into_iter()
            .for_each(|own| own.remove(graph));
        if is_needed {
            let new = || Obstacle::new(graph, *character, limbs.clone(), &self.settings.bodies());
            obstacle.get_or_insert_with(new).let_through(graph, falls);
        }
        Ok(())
    }

    /// Call it when a frozen corpse wakes or goes.
    pub fn leave_pile(&mut self) {
        self.run.tell_of_leaving(self.graph, self.now);
        self.forget_place();
    }

    fn forget_place(&mut self) {
        self.run
            .lying
            .take()
            .and_then(|own| own.obstacle)
            .into_iter()
            .for_each(|own| own.remove(self.graph));
    }

    pub fn grab(&mut self, bone: Handle<Node>, to: Vec3) -> Result<(), Problem> {
        if !math::is_finite(&to) {
            return Err(
                self.refuse("the point to drag it to is not a number. Check how it is worked out.")
            );
        }
        let Shapes { skeleton, plan } = self.shapes()?;
        let place = skeleton.nodes.iter().position(|&node| node == bone);
        let Some(limb) = place.and_then(|place| plan.limb_of(&skeleton.rig, place)) else {
            return Err(self.refuse(
                "the node to drag it by is on none of its limbs. Use a bone from cast_ray or limb_shapes.",
            ));
        };
        self.fall(0.0)?;
        self.run.grip = Some(Grip {
            limb,
            bone: Some(bone).filter(|_| place != Some(plan.limbs[limb].bone)),
            to,
        });
        Ok(())
    }

    /// Call it after each step of `dt` seconds.
    pub fn pull(&self, rig: &mut PhysicalRig, dt: f32) {
        let Some(Grip { limb, bone, to }) = self.run.grip else {
            return;
        };
        let Some(middle) = rig.capsules().get(limb).map(|own| own.centre()) else {
            return;
        };
        let from = bone.map_or(middle, |bone| {
            math::position(&math::world_transform(self.graph, bone))
        });
        rig.push(Push::Drag { limb, from, to, dt });
    }

    /// A body of another build would be in the ground or above it, so it settles.
    pub fn lie(&mut self, posture: &Posture) -> Result<(), Problem> {
        self.follow_body()?;
        let Shapes { skeleton, plan } = self.checked_shapes()?;
        posture
            .check(&skeleton.rig, &plan)
            .map_err(|why| self.refuse(why))?;
        if matches!(self.state, Alive | GettingUp) {
            self.suspend(&skeleton);
            self.run.changes.push(RagdollChange::Fell);
        }
        self.stop_moving();
        let pose = skeleton.world_pose(self.graph);
        let (fits, targets) = (
            posture.fits(&plan, &pose),
            posture.targets(&skeleton.rig, &plan, pose),
        );
        self.run.set_skeleton(Some(skeleton));
        (self.run.plan, self.run.grip) = (Some(plan), None);
        self.move_bones(targets);
        self.enter(Frozen, RagdollChange::Froze);
        self.run.corpse = Some(Box::new(Corpse::Loaded { steps: 0 }));
        if fits {
            Ok(())
        } else {
            self.fall(0.0).map(drop)
        }
    }
}
