//! What a character does while it is up: it flinches, stumbles, and lets weak limbs hang.

use super::{lifecycle::Lifecycle, run::Reacting, shapes::Shapes, suspend};
use crate::{
    math,
    physics::{Reaction, Shot},
    pose,
    problem::Problem,
};
use std::sync::Arc;

impl Lifecycle<'_> {
    pub fn flinch(&mut self, shot: Shot, stumbles: bool) -> Result<(), Problem> {
        shot.check().map_err(|why| self.refuse(why))?;
        if let Some(root) = self.run.reacting.as_ref().map(|own| own.skeleton.root()) {
            self.settings
                .check(self.graph, root)
                .map_err(|why| self.refuse(why))?;
        }
        let mut reacting = match self.run.reacting.take() {
            Some(reacting) => reacting,
            None => Reacting::new(self.checked_shapes()?),
        };
        let (pose, reaction) = (
            pose::true_pose(self.graph, &reacting.skeleton),
            Arc::make_mut(&mut reacting.reaction),
        );
        reaction.flinch(
            &pose,
            &shot,
            self.settings.mass,
            self.settings.flinch_angle.to_radians(),
        );
        if stumbles {
            reaction.stumble(self.graph, &pose, &shot, &self.settings.bodies());
        }
        self.run.reacting = Some(reacting);
        Ok(())
    }

    /// Call it in each update in which the character is reacting, or has any Strengths.
    pub fn react(&mut self, dt: f32) -> Result<(), Problem> {
        self.follow_body()?;
        let mut reacting = match self.run.reacting.take() {
            Some(reacting) => reacting,
            None => Reacting::new(self.shapes()?),
        };
        if reacting.listed != self.settings.strengths {
            (reacting.listed, reacting.strengths) =
                (self.settings.strengths.into(), self.strengths_or_full());
        }
        let Reacting {
            skeleton,
            reaction,
            strengths,
            feeder,
            ..
        } = &mut *reacting;
        let (graph, character, own) = (
            &mut *self.graph,
            self.run.character,
            Arc::make_mut(reaction),
        );
        if let Some(step) = own.advance(dt) {
            let mover = suspend::top_node(graph, character);
            let step = math::inverse(&math::world_transform(graph, graph[mover].parent()))
                .transform_vector(&step);
            graph[mover].local_transform_mut().offset(step);
        }
        own.hang(
            || skeleton.world_pose(graph),
            strengths,
            *graph.physics.gravity,
            dt,
        );
        let is_over = own.is_over();
        if !is_over {
            feeder.feed(graph, character, skeleton, |pipeline| {
                pipeline.set_reaction(reaction.clone())
            });
        }
        self.run.reacting = (!is_over || !reacting.listed.is_empty()).then_some(reacting);
        Ok(())
    }

    /// Each limb's, from the list in the settings.
    pub fn strengths(&mut self) -> Result<Vec<f32>, Problem> {
        let Shapes { skeleton, plan } = self.shapes()?;
        let mut listed = vec![None; plan.limbs.len()];
        for entry in self.settings.strengths {
            let wrong = |why: &str| {
                self.refuse(format!("in Strengths, \"{}\" is wrong: {why}", entry.bone))
            };
            if entry.bone.trim().is_empty() {
                return Err(self.refuse(
                    "an entry of Strengths has no Bone. Fill that in, or remove the entry.",
                ));
            }
            let bone = skeleton.rig.find(&entry.bone).map_err(|why| wrong(&why))?;
            let limb = plan
                .limb_of(&skeleton.rig, bone)
                .ok_or_else(|| wrong("it is on no limb. Choose a bone that is."))?;
            if !(0.0..=1.0).contains(&entry.strength) {
                return Err(wrong(&format!(
                    "its Strength is {}. Use a number from 0 to 1.",
                    entry.strength
                )));
            }
            listed[limb] = Some(entry.strength);
        }
        let mut strengths: Vec<f32> = Vec::new();
        for (limb, listed) in plan.limbs.iter().zip(listed) {
            strengths.push(
                listed.unwrap_or_else(|| limb.parent.map_or(1.0, |parent| strengths[parent])),
            );
        }
        Ok(strengths)
    }

    /// A wrong list is reported, and counts as empty.
    pub fn strengths_or_full(&mut self) -> Vec<f32> {
        let strengths = self.strengths();
        let strengths = self.run.problems.check(strengths);
        strengths.unwrap_or_else(|| vec![1.0; self.shapes().map_or(0, |own| own.plan.limbs.len())])
    }
}

impl Reacting {
    fn new(Shapes { skeleton, plan }: Shapes) -> Box<Self> {
        let strengths = vec![1.0; plan.limbs.len()];
        Box::new(Self {
            reaction: Arc::new(Reaction::new(&skeleton.rig, plan)),
            skeleton,
            feeder: Default::default(),
            listed: Vec::new(),
            strengths,
        })
    }
}
