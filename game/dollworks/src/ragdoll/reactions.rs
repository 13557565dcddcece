//! What a character does while it is up: it flinches, stumbles, and lets weak limbs hang.
//!
//! A character is up while it is alive or getting up. A limb is weak if the controller's setting
//! Strengths gives it less than 1.

use super::{context::Context, settings::LimbStrength, shapes::Shapes};
use crate::{
    character::{Tick, capsule},
    pose::{missed_steps::Feet, runner},
    problem::Problem,
    ray,
    skeleton::Skeleton,
};
use dollworks_core::ragdoll::{Reaction, Shot};
use std::sync::Arc;

/// A character's reactions. Most characters have none, and then it holds nothing.
#[derive(Default)]
pub(super) struct Reactions {
    active: Option<Box<ActiveReactions>>,
}

/// The state of a character that is flinching or stumbling, or has weak limbs.
struct ActiveReactions {
    skeleton: Skeleton,
    /// The simulation of the flinch, the stumble and the hanging limbs. The pose pipeline shares it
    /// until the end of the tick.
    reaction: Arc<Reaction>,
    /// The setting Strengths as it was last read, to notice a change.
    strengths_setting: Vec<LimbStrength>,
    /// Each limb's strength from that setting, from 0 to 1.
    strengths: Vec<f32>,
}

impl ActiveReactions {
    /// `plan` has the ragdoll's limbs and joints, as worked out for this skeleton.
    fn new(Shapes { skeleton, plan }: Shapes) -> Box<Self> {
        let strengths = vec![1.0; plan.limbs.len()];
        let reaction = Arc::new(Reaction::new(&skeleton.rig, plan));
        Box::new(Self {
            skeleton,
            reaction,
            strengths_setting: Vec::new(),
            strengths,
        })
    }
}

impl Reactions {
    /// Whether there is any reaction to advance.
    pub fn are_active(&self) -> bool {
        self.active.is_some()
    }

    /// Whether a stumble is moving the character.
    pub fn is_stumbling(&self) -> bool {
        self.active
            .as_ref()
            .is_some_and(|active| active.reaction.is_stumbling())
    }

    /// Jolts the limb that a shot hits. With `stumbles`, the character also takes a few steps.
    pub fn flinch(
        &mut self,
        context: &mut Context,
        shot: Shot,
        stumbles: bool,
    ) -> Result<(), Problem> {
        shot.check().map_err(|reason| context.bad_setting(reason))?;
        let active = match &mut self.active {
            Some(active) => {
                context.check_settings(&active.skeleton)?;
                active
            }
            empty => empty.insert(ActiveReactions::new(context.checked_shapes()?)),
        };

        let graph = &*context.tick.graph;
        let settings = context.settings;
        // The true pose is each bone's world transform. It is up to date even if the Crowd Budget
        // script has let the bone nodes fall behind, to save time.
        let pose = runner::true_pose(graph, &active.skeleton, Feet::AsAnimated);
        let reaction = Arc::make_mut(&mut active.reaction);
        reaction.flinch(
            &pose,
            &shot,
            *settings.mass,
            settings.flinch_angle.to_radians(),
        );
        if stumbles {
            // `level` gives the collision groups with which a ray hits the level, but no limb.
            let cast_ray = |origin, direction, length| {
                ray::hit(graph, origin, direction, length, settings.level())
            };
            reaction.stumble(&cast_ray, &pose, &shot, *settings.mass);
        }
        Ok(())
    }

    /// Moves the reactions on by a tick, and gives them to the pose pipeline.
    pub fn advance(&mut self, context: &mut Context) -> Result<(), Problem> {
        // A skeleton that has lost a node is not the one that the other scripts pose any more.
        let graph = &*context.tick.graph;
        let active = self
            .active
            .take()
            .filter(|active| active.skeleton.is_intact_or_packed(graph));
        let mut active = match active {
            Some(active) => active,
            None if context.settings.strengths.is_empty() => return Ok(()),
            None => ActiveReactions::new(context.shapes()?),
        };
        if active.strengths_setting != *context.settings.strengths {
            active.strengths_setting = context.settings.strengths.to_vec();
            active.strengths = context.strengths_or_full();
        }

        let character = context.body.character;
        let Tick {
            graph, shared, dt, ..
        } = context.tick;
        let reaction = Arc::make_mut(&mut active.reaction);
        if let Some(stumble_offset) = reaction.advance(*dt) {
            capsule::move_character(graph, character, stumble_offset);
        }
        reaction.hang(
            || active.skeleton.world_pose(graph),
            &active.strengths,
            *graph.physics.gravity,
            *dt,
        );

        let is_over = reaction.is_over();
        if !is_over {
            runner::with_pipeline(graph, shared, character, &active.skeleton, |pipeline, _| {
                pipeline.set_reaction(active.reaction.clone())
            });
        }
        // A character with weak limbs keeps its reactions, since they must go on hanging.
        if !is_over || !active.strengths_setting.is_empty() {
            self.active = Some(active);
        }
        Ok(())
    }
}
