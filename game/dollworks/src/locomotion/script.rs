//! The [`Locomotion`] script.

use super::{motions::Motions, stature, tracker::Tracker};
use crate::{
    equipment::{Catalog, EquipmentManager},
    import,
    math::{self, Vec3},
    pose::{BodyChanged, Motion, Movement, Moves, Revived, Stride, Strode},
    problem::{Problem, ProblemKind, Problems},
    rig::Skeleton,
    runtime::Runtime,
    skeleton::{ClipPlayer, Turn, subscribe},
    turns,
};
use fyrox::{
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::collider::BitMask,
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};
use std::sync::Arc;
use strum::IntoEnumIterator;

/// Animates a humanoid from the way that its node moves. Put it on the character, at or above its model.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a801")]
#[visit(optional)]
pub struct Locomotion {
    /// The clip for each motion. An empty one takes the body's own clip of a usual name, or else the library's.
    pub motions: InheritableVariable<Motions>,
    /// Scales the model to this many metres, stands it on the character's node and turns it to +Z. 0 leaves it alone.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 0.05)]
    pub height: InheritableVariable<f32>,
    /// A model that is within this share of Height keeps its own size, so that bodies can differ.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.05)]
    pub height_leeway: InheritableVariable<f32>,
    /// The collision groups that the feet stand on. With none, the floor is level with the character's node.
    pub ground: InheritableVariable<BitMask>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    /// For a character that has no Clip Player.
    spare: Option<ClipPlayer>,
    /// The edition of the repertoire, and the settings, that `moves` was made for.
    made_for: Option<(u32, Motions, [u32; 2])>,
    moves: Option<Arc<Moves>>,
    is_ready: bool,
    stride: Stride,
    tracker: Tracker,
    velocity: Option<Vec3>,
    airborne: Option<bool>,
    aim: Option<Vec3>,
    problems: Problems,
}

impl Default for Locomotion {
    fn default() -> Self {
        Self {
            motions: Motions::default().into(),
            height: 0.0.into(),
            height_leeway: 0.0.into(),
            // That bit is the ragdolls' by default.
            ground: BitMask::all().without(31).into(),
            run: Runtime::default(),
        }
    }
}

/// What these set holds until it is set again. Vectors are in the world.
impl Locomotion {
    /// The velocity over the ground, for a character on a moving floor. With `None`, it is measured.
    pub fn set_velocity(&mut self, velocity: Option<Vec3>) {
        self.run.velocity = velocity.filter(math::is_finite);
    }

    /// With `None`, it is found from the velocity and a ray.
    pub fn set_airborne(&mut self, airborne: Option<bool>) {
        self.run.airborne = airborne;
    }

    /// Aims the upper body along a direction, as far as it can turn. `None` lowers the arms.
    pub fn set_aim(&mut self, direction: Option<Vec3>) {
        self.run.aim = direction.and_then(math::direction);
    }

    /// True from a ragdoll's `get_up` until the character stands.
    pub fn is_getting_up(&self) -> bool {
        self.run.stride.is_rising()
    }

    /// Whether all of its files have loaded, or been refused. It animates before that too.
    pub fn is_ready(&self) -> bool {
        self.run.is_ready
    }

    /// Each motion, with the name of the clip that it uses.
    pub fn clips(&self) -> impl Iterator<Item = (Motion, &str)> {
        self.run
            .moves
            .iter()
            .flat_map(|moves| Motion::iter().map(|motion| (motion, moves.name(motion))))
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }
}

impl Locomotion {
    /// Runs the character's Clip Player too, since both feed one stage of the pose.
    fn animate(&mut self, turn: &mut Turn, is_revived: bool) {
        let own = turn.graph[turn.node]
            .try_get_script_mut::<ClipPlayer>()
            .map(std::mem::take);
        let has_own = own.is_some();
        let mut clips = own.or_else(|| self.run.spare.take()).unwrap_or_default();
        clips.lead();
        if is_revived {
            clips.drop_actions();
        }
        clips.prepare(turn, files_beside);
        self.follow_settings(turn, &mut clips);
        let strode = self.stride(turn, &mut clips);
        clips.perform(turn, strode);
        self.run.is_ready = clips.is_ready();
        match turn.graph[turn.node]
            .try_get_script_mut::<ClipPlayer>()
            .filter(|_| has_own)
        {
            Some(own) => *own = clips,
            None => {
                self.run.problems.adopt(clips.problems());
                self.run.spare = Some(clips);
            }
        }
    }

    fn follow_settings(&mut self, turn: &mut Turn, clips: &mut ClipPlayer) {
        let (performer, run) = (clips.performer(), &mut *self.run);
        let (height, leeway) = (*self.height, *self.height_leeway);
        let sizes = [height, leeway].map(f32::to_bits);
        if run.made_for.as_ref().is_some_and(|old| {
            (old.0, old.2) == (performer.edition, sizes) && old.1.is_same(&self.motions)
        }) {
            return;
        }
        (run.made_for, run.moves) = (
            Some((performer.edition, (*self.motions).clone(), sizes)),
            None,
        );
        let Some(repertoire) = performer.repertoire() else {
            run.problems.check(Skeleton::of_host(turn.graph, turn.node));
            return;
        };
        let moves = Moves::of(repertoire, self.motions.names().map(String::from).into()).map_err(|why| {
            let message = format!(
                "it is no humanoid, so Locomotion cannot move it: {why}. Set its roles in a Humanoid Map."
            );
            Problem::new(ProblemKind::NotHumanoid, turn.graph[turn.node].name(), message)
        });
        let Some(moves) = run.problems.check(moves) else {
            return;
        };
        // A clip that is missing may be in a file that is still loading.
        for why in moves.refusals.iter().filter(|_| performer.is_ready) {
            run.problems.report(turn.bad_setting(why.clone()));
        }
        if !(0.0..=1000.0).contains(&height) || !(0.0..=1.0).contains(&leeway) {
            let message = format!(
                "its Height is {height}, with a leeway of {leeway}. Use 0 to 1000, and 0 to 1."
            );
            run.problems.report(turn.bad_setting(message));
        } else if height > 0.0 {
            stature::fit(
                turn.graph,
                turn.node,
                repertoire.host.root(),
                &moves.figure,
                height,
                leeway,
            );
        }
        // A new body or size moves the feet, though the character stands still.
        run.tracker = Tracker::default();
        run.moves = Some(moves);
    }

    fn stride(&mut self, turn: &Turn, clips: &mut ClipPlayer) -> Option<Strode> {
        let (performer, run) = (clips.performer(), &mut *self.run);
        let (moves, host) = (run.moves.as_ref()?, &performer.repertoire()?.host);
        if performer.is_limp(turn.graph) {
            return None;
        }
        let to_world =
            math::world_transform(turn.graph, host.root()) * math::inverse(&moves.figure.upright);
        if turn.dt > 0.0 {
            let (feet, height) = (
                math::position(&to_world),
                moves.figure.height * math::scale(&to_world),
            );
            run.tracker.follow(
                turn.graph,
                feet,
                height,
                run.velocity,
                *self.ground,
                turn.dt,
            );
        }
        let from_world = math::inverse(&to_world);
        let upright =
            |vector: Vec3| Some(from_world.transform_vector(&vector)).filter(math::is_finite);
        let movement = Movement {
            velocity: upright(run.tracker.velocity).unwrap_or_default(),
            is_airborne: run.airborne.unwrap_or(run.tracker.is_airborne),
            aim: run.aim.and_then(upright),
        };
        let mut strode = run.stride.advance(moves, &movement, turn.dt);
        for footing in strode.under.footing.iter_mut() {
            (footing.velocity, footing.ground) = (run.velocity, *self.ground);
        }
        Some(strode)
    }
}

/// The other models in the folder of a catalog's character. Any of them may have clips for it.
fn files_beside(turn: &Turn) -> Vec<ModelResource> {
    let manager = turn.graph[turn.node].try_get_script::<EquipmentManager>();
    let folder = manager.map_or(Catalog::DEFAULT_FOLDER, |manager| &manager.folder);
    let catalog = Catalog::in_tick(turn.resources, folder, turns::tick(turn.graph, turn.now));
    let model = Skeleton::of_host(turn.graph, turn.node)
        .ok()
        .and_then(|host| host.model(turn.graph));
    let body = model.and_then(|model| turn.resources.resource_path(model));
    let paths = body.iter().flat_map(|body| catalog.models_beside(body));
    paths
        .filter_map(|path| import::request(turn.resources, path).ok())
        .collect()
}

impl ScriptTrait for Locomotion {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        subscribe(ctx);
        self.run.stride = Stride::new(ctx.handle.index() as f32 * 0.37);
        if let Some(clips) = ctx.scene.graph[ctx.handle].try_get_script_mut::<ClipPlayer>() {
            clips.lead();
            // Make Character sets one, which would cover every other motion.
            if clips.clip.to_lowercase().contains("idle") {
                clips.clip.clear();
            }
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.animate(&mut Turn::update(ctx), false);
        Ok(())
    }

    /// A new or revived body would otherwise be drawn in its rest pose for a frame.
    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(&Revived { face_up }) = message.downcast_ref() {
            self.run.stride.restart(face_up);
            self.run.tracker = Tracker::default();
            self.animate(&mut Turn::message(ctx), true);
        } else if message.downcast_ref::<BodyChanged>().is_some() {
            self.animate(&mut Turn::message(ctx), false);
        }
        Ok(())
    }
}
