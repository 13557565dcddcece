//! The [`Locomotion`] script.

use super::{choice::ChosenClips, motions::Motions, stature, tracker::Tracker};
use crate::{
    character::{Stage, Tick, system},
    equipment::{Catalog, EquipmentManager},
    import,
    math::{self, Vec3},
    pose::{
        clip_files::ClipFiles,
        clip_player::{ClipEvent, ClipPlayer, LocomotionLayers},
        limp::{self, Revival},
    },
    problem::{Problem, ProblemKind, Problems},
    runtime::Runtime,
    skeleton::Skeleton,
    workarounds::announce,
};
use dollworks_core::animation::Motion;
use dollworks_core::animation::{LocomotionState, Movement};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{collider::BitMask, graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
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
    state: Runtime<LocomotionRuntime>,
}

#[derive(Default)]
struct LocomotionRuntime {
    /// For a character that has no Clip Player of its own.
    spare_player: Option<Box<ClipPlayer>>,
    /// What `chosen` was made for.
    made_for: Option<Choices>,
    chosen: Option<Arc<ChosenClips>>,
    is_ready: bool,
    gait: LocomotionState,
    tracker: Tracker,
    // What the game has set.
    velocity: Option<Vec3>,
    airborne: Option<bool>,
    aim: Option<Vec3>,
    problems: Problems,
}

/// The clip set and the settings that the clips were chosen for, and the body was sized for.
struct Choices {
    edition: u32,
    motions: Motions,
    /// Height and Height Leeway by their bits, so that a NaN is not tried again on every tick.
    size_bits: [u32; 2],
}

impl Default for Locomotion {
    fn default() -> Self {
        Self {
            motions: Motions::default().into(),
            height: 0.0.into(),
            height_leeway: 0.0.into(),
            // That bit is the ragdolls' by default.
            ground: BitMask::all().without(31).into(),
            state: Runtime::default(),
        }
    }
}

/// What these set holds until it is set again. Vectors are in the world.
impl Locomotion {
    /// The velocity over the ground, for a character on a moving floor. With `None`, it is measured.
    pub fn set_velocity(&mut self, velocity: Option<Vec3>) {
        self.state.velocity = velocity.filter(math::is_finite);
    }

    /// With `None`, it is found from the velocity and a ray.
    pub fn set_airborne(&mut self, airborne: Option<bool>) {
        self.state.airborne = airborne;
    }

    /// Aims the upper body along a direction, as far as it can turn. `None` lowers the arms.
    pub fn set_aim(&mut self, direction: Option<Vec3>) {
        self.state.aim = direction.and_then(math::direction);
    }

    /// True from a ragdoll's `get_up` until the character stands.
    pub fn is_getting_up(&self) -> bool {
        self.state.gait.is_rising()
    }

    /// Whether all of its files have loaded, or been refused. It animates before that too.
    pub fn is_ready(&self) -> bool {
        self.state.is_ready
    }

    /// Each motion, with the name of the clip that it uses.
    pub fn clips(&self) -> impl Iterator<Item = (Motion, &str)> {
        self.state
            .chosen
            .iter()
            .flat_map(|chosen| Motion::iter().map(|motion| (motion, chosen.clips.name(motion))))
    }

    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }
}

/// The clips stage of the character system, for one node. It runs the node's Locomotion and its Clip
/// Player together, since both feed one stage of the pose.
pub(crate) fn animate(tick: &mut Tick, character: Handle<Node>, revival: Option<Revival>) {
    let has_locomotion = tick.with_script(character, |locomotion: &mut Locomotion, tick| {
        let has_player = tick.with_script(character, |player: &mut ClipPlayer, tick| {
            locomotion.animate(tick, character, player, revival)
        });
        if has_player.is_none() {
            let mut player = locomotion.state.spare_player.take().unwrap_or_default();
            locomotion.animate(tick, character, &mut player, revival);
            locomotion.state.problems.adopt(player.problems());
            locomotion.state.spare_player = Some(player);
        }
    });
    if has_locomotion.is_none() {
        tick.with_script(character, |player: &mut ClipPlayer, tick| {
            let dt = player.take_seconds(tick);
            player.prepare(tick, character, None);
            player.play_clips(tick, character, dt, None);
        });
    }
}

impl Locomotion {
    fn animate(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        player: &mut ClipPlayer,
        revival: Option<Revival>,
    ) {
        if let Some(revival) = revival {
            let is_face_up = match revival {
                Revival::Reset => None,
                Revival::GetUp { is_face_up } => Some(is_face_up),
            };
            self.state.gait.restart(is_face_up);
            self.state.tracker = Tracker::default();
            player.drop_actions();
        }

        let dt = player.take_seconds(tick);
        player.prepare(tick, character, Some(files_beside));
        self.follow_settings(tick, character, player.clip_files());
        let layers = player
            .clip_files()
            .clip_set()
            .and_then(|clip_set| self.advance(tick.graph, &clip_set.host, dt));
        player.play_clips(tick, character, dt, layers);
        self.state.is_ready = player.is_ready();
    }

    /// Chooses the clips and sizes the body, if the clip set or the settings have changed.
    fn follow_settings(&mut self, tick: &mut Tick, character: Handle<Node>, files: &ClipFiles) {
        let state = &mut *self.state;
        let height = *self.height;
        let leeway = *self.height_leeway;
        let size_bits = [height, leeway].map(f32::to_bits);
        let is_current = |old: &Choices| {
            old.edition == files.edition()
                && old.size_bits == size_bits
                && old.motions.is_same(&self.motions)
        };
        if state.made_for.as_ref().is_some_and(is_current) {
            return;
        }
        state.made_for = Some(Choices {
            edition: files.edition(),
            motions: (*self.motions).clone(),
            size_bits,
        });
        state.chosen = None;

        let Some(clip_set) = files.clip_set() else {
            state
                .problems
                .check(Skeleton::of_host(tick.graph, character));
            return;
        };
        let chosen = ChosenClips::of(clip_set, self.motions.names().map(String::from).into()).map_err(|reason| {
            let message = format!("it is no humanoid, so Locomotion cannot move it: {reason}. Set its roles in a Humanoid Map.");
            Problem::new(ProblemKind::NotHumanoid, tick.graph[character].name(), message)
        });
        let Some(chosen) = state.problems.check(chosen) else {
            return;
        };
        // A clip that is missing may be in a file that is still loading.
        if files.is_ready() {
            for refusal in &chosen.refusals {
                state.problems.report(tick.bad_setting(character, refusal));
            }
        }

        if !(0.0..=1000.0).contains(&height) || !(0.0..=1.0).contains(&leeway) {
            let message = format!(
                "its Height is {height}, with a leeway of {leeway}. Use 0 to 1000, and 0 to 1."
            );
            state.problems.report(tick.bad_setting(character, message));
        } else if height > 0.0 {
            stature::fit(
                tick.graph,
                character,
                clip_set.host.root(),
                &chosen.clips.metrics,
                height,
                leeway,
            );
        }
        // A new body or size moves the feet, though the character stands still.
        state.tracker = Tracker::default();
        state.chosen = Some(chosen);
    }

    /// Measures how the body has moved in `dt` seconds, and turns that into layers of clips. `None`
    /// while it is limp, or has no clips to move with.
    fn advance(&mut self, graph: &Graph, host: &Skeleton, dt: f32) -> Option<LocomotionLayers> {
        let state = &mut *self.state;
        let clips = &state.chosen.as_ref()?.clips;
        if limp::holder(graph, host).is_some() {
            return None;
        }

        let upright_to_world =
            math::world_transform(graph, host.root()) * math::inverse(&clips.metrics.upright);
        if dt > 0.0 {
            let feet = math::position(&upright_to_world);
            let height = clips.metrics.height * math::scale(&upright_to_world);
            state
                .tracker
                .follow(graph, feet, height, state.velocity, *self.ground, dt);
        }
        let world_to_upright = math::inverse(&upright_to_world);
        let upright =
            |vector: Vec3| Some(world_to_upright.transform_vector(&vector)).filter(math::is_finite);
        let movement = Movement {
            velocity: upright(state.tracker.velocity).unwrap_or_default(),
            is_airborne: state.airborne.unwrap_or(state.tracker.is_airborne),
            aim: state.aim.and_then(upright),
        };

        let mut output = state.gait.advance(clips, &movement, dt);
        if let Some(foot_ik) = &mut output.under.foot_ik {
            foot_ik.velocity = state.velocity;
        }
        Some(LocomotionLayers {
            output,
            ground: *self.ground,
        })
    }
}

/// The other models in the folder of a catalog's character. Any of them may have clips for it.
fn files_beside(tick: &mut Tick, character: Handle<Node>) -> Vec<ModelResource> {
    let model = Skeleton::of_host(tick.graph, character)
        .ok()
        .and_then(|host| host.model(tick.graph));
    let Some(body) = model.and_then(|model| tick.resources.resource_path(model)) else {
        return Vec::new();
    };
    let manager = tick.graph[character].try_get_script::<EquipmentManager>();
    let folder = manager.map_or(Catalog::DEFAULT_FOLDER, |manager| &manager.folder);
    let catalog = tick.shared.catalogs.get(tick.resources, folder);
    catalog
        .models_beside(&body)
        .filter_map(|path| import::request(tick.resources, path).ok())
        .collect()
}

impl ScriptTrait for Locomotion {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        /// The seconds by which the idle clips of two neighbouring nodes are out of step.
        const STAGGER: f32 = 0.37;

        announce::allow_unheard::<ClipEvent>(ctx);
        self.state.gait = LocomotionState::new(ctx.handle.index() as f32 * STAGGER);
        // The editor's Make Character sets an idle Clip, which would cover every other motion.
        if let Some(player) = ctx.scene.graph[ctx.handle].try_get_script_mut::<ClipPlayer>()
            && player.clip.to_lowercase().contains("idle")
        {
            player.clip.clear();
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        // A Clip Player enrols the node itself.
        if !graph[ctx.handle].has_script::<ClipPlayer>() {
            system::state(graph).enrol(Stage::Clips, ctx.handle);
        }
        Ok(())
    }
}
