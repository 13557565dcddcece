//! The [`Locomotion`] script.
//!
//! In each tick it measures how its character has moved, and has the gait state machine turn that
//! into layers of clips. A Clip Player then plays them, together with the clips that the game asks
//! for. The character system drives all this through [`animate`].
//!
//! The host is the skeleton that plays the clips, and the library is the set of clips built into
//! Dollworks. Capitalised names, such as Height, are settings in the Inspector.

use super::{
    choice::ChosenClips,
    motions::Motions,
    stance::{self, Stance},
    stature,
    tracker::MovementTracker,
};
use crate::{
    character::{Stage, Tick, system},
    equipment::{Catalog, EquipmentManager},
    import,
    math::{self, Vec3},
    pose::{
        clip_event::ClipEvent,
        clip_files::ClipFiles,
        clip_player::{ClipPlayer, LocomotionLayers},
        clip_set::ClipSet,
        footstep::Footstep,
        limp::{self, Revival},
        standing::Standing,
    },
    problem::{Problem, ProblemKind, Problems},
    ragdoll::controller::LIMB_GROUP_BIT,
    runtime::Runtime,
    skeleton::Skeleton,
    text,
    workarounds::announce,
};
use dollworks_core::{
    animation::{HumanoidMetrics, LocomotionState, Motion, MotionClips, Movement, Stride},
    rig::names,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{collider::BitMask, node::Node},
    script::{ScriptContext, ScriptTrait},
};
use std::sync::Arc;
use strum::IntoEnumIterator;

/// The greatest Height that is accepted, as in the Inspector.
const MAX_HEIGHT_METRES: f32 = 1000.0;

/// Animates a humanoid from the way that its node moves. Put it on the character, at or above its
/// model.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a801")]
#[visit(optional)]
pub struct Locomotion {
    /// The clip for each motion. An empty one takes the body's own clip of a usual name, or
    /// else the library's.
    pub motions: InheritableVariable<Motions>,
    /// The name of the stance that it is in, such as crouch. Empty is standing, with the clips of Motions.
    pub stance: InheritableVariable<String>,
    /// Stances whose clips you choose. One whose clips have its name, such as Sword_Idle, need not be listed.
    pub stances: InheritableVariable<Vec<Stance>>,
    /// Scales the model to this many metres, stands it on the character's node and turns it to +Z.
    /// 0 leaves it alone.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 0.05)]
    pub height: InheritableVariable<f32>,
    /// A model that is within this fraction of Height keeps its own size, so that bodies can
    /// differ.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.05)]
    pub height_leeway: InheritableVariable<f32>,
    /// The collision groups that the feet stand on. With none, the floor is level with the
    /// character's node.
    pub ground: InheritableVariable<BitMask>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<LocomotionRuntime>,
}

/// What the script keeps while the game runs. None of it is saved.
#[derive(Default)]
struct LocomotionRuntime {
    /// Plays the clips for a character that has no Clip Player of its own.
    spare_player: Option<Box<ClipPlayer>>,
    /// What `standing` was worked out from.
    applied_settings: Option<AppliedSettings>,
    /// The clips for standing. `None` while there is no body, or it is no humanoid.
    standing: Option<Arc<ChosenClips>>,
    /// The Stance setting that `chosen` was worked out from.
    applied_stance: String,
    /// The clips of the present stance.
    chosen: Option<Arc<ChosenClips>>,
    /// Whether all files of clips have loaded, or been refused.
    is_ready: bool,
    /// The state machine that blends the motions.
    gait: LocomotionState,
    tracker: MovementTracker,
    /// The world velocity that the game has set, which replaces the tracker's.
    velocity_override: Option<Vec3>,
    /// Whether the game says that the character is in the air, whatever the tracker finds.
    airborne_override: Option<bool>,
    /// The unit direction in the world along which the game has the character aim.
    aim_direction: Option<Vec3>,
    problems: Problems<Topic>,
}

/// What a problem of a [`Locomotion`] is about, which decides when it counts as mended.
#[derive(Clone, Copy, Default, PartialEq)]
enum Topic {
    /// The settings, the body or its clips. The problem lasts until one of them changes.
    #[default]
    Settings,
    /// The Stance setting names no stance. The problem lasts until that or the clips change.
    Stance,
    /// The spare Clip Player has the problem.
    SparePlayer,
}

/// The clip set and the settings that the clips were chosen for, and the body was sized for.
struct AppliedSettings {
    /// The [`ClipFiles::edition`], which changes whenever the clip set does.
    edition: u32,
    motions: Motions,
    stances: Vec<Stance>,
    /// Height and Height Leeway by their bits, so that a NaN equals itself, and is not applied
    /// again on every tick.
    size_bits: [u32; 2],
}

impl Default for Locomotion {
    fn default() -> Self {
        Self {
            motions: Motions::default().into(),
            stance: String::new().into(),
            stances: Vec::new().into(),
            height: 0.0.into(),
            height_leeway: 0.0.into(),
            ground: BitMask::all().without(LIMB_GROUP_BIT).into(),
            state: Runtime::default(),
        }
    }
}

/// What a setter sets holds until it is called again. Vectors are in world space.
impl Locomotion {
    /// Sets the velocity over the ground, in metres per second. With `None`, it is measured from
    /// how the character moves relative to the collider that it stands on.
    pub fn set_velocity(&mut self, velocity: Option<Vec3>) {
        self.state.velocity_override = velocity.filter(math::is_finite);
    }

    /// Sets whether the character is in the air. With `None`, that is found from the velocity and a
    /// ray toward the ground.
    pub fn set_airborne(&mut self, airborne: Option<bool>) {
        self.state.airborne_override = airborne;
    }

    /// Sets Stance, and changes smoothly to its clips. `"crouch"` works on every humanoid, and `""` stands.
    pub fn set_stance(&mut self, name: &str) {
        if !text::is_same(&self.stance, name) {
            self.stance.set_value_and_mark_modified(name.into());
        }
    }

    /// Points the barrel of what the right hand holds along a direction, as far as the body can turn. `None` lowers the arms.
    pub fn set_aim(&mut self, direction: Option<Vec3>) {
        self.state.aim_direction = direction.and_then(math::direction);
    }

    /// Whether the character is getting up: from a ragdoll's `get_up` until it stands.
    pub fn is_getting_up(&self) -> bool {
        self.state.gait.is_getting_up()
    }

    /// Whether all of its files have loaded, or been refused. It animates before that too.
    pub fn is_ready(&self) -> bool {
        self.state.is_ready
    }

    /// Each motion, with the name of the clip that it uses in the present stance. It is empty until clips are chosen.
    pub fn clips(&self) -> impl Iterator<Item = (Motion, &str)> {
        let chosen = self.state.chosen.as_deref();
        Motion::iter().filter_map(move |motion| Some((motion, chosen?.clips.name(motion))))
    }

    /// The problems that it has found with its body, its clips or its settings.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }
}

/// What a Crowd needs in order to keep a member and its character alike.
impl Locomotion {
    /// The clips that it has chosen. `None` while there is no body, or it is no humanoid.
    pub(crate) fn motion_clips(&self) -> Option<&MotionClips> {
        Some(&self.state.chosen.as_ref()?.clips)
    }

    /// Where it is in its idle and in its steps.
    pub(crate) fn stride(&self) -> Stride {
        self.state.gait.stride()
    }

    /// Jumps to another place in its idle and in its steps.
    pub(crate) fn set_stride(&mut self, stride: Stride) {
        self.state.gait.set_stride(stride);
    }
}

/// Whether the node has a Locomotion or a Clip Player that has never posed its body.
pub(crate) fn is_yet_to_be_animated(node: &Node) -> bool {
    match node.try_get_script::<ClipPlayer>() {
        Some(player) => !player.has_animated(),
        None => node
            .try_get_script::<Locomotion>()
            .is_some_and(|locomotion| locomotion.state.spare_player.is_none()),
    }
}

/// Runs the clips stage of the character system for one node.
///
/// The node's Locomotion and its Clip Player run together, since both feed one stage of the pose.
/// It may have either or both. `revival` is set in the tick in which a ragdoll gives the body back.
pub(crate) fn animate(tick: &mut Tick, character: Handle<Node>, revival: Option<Revival>) {
    let has_locomotion = tick
        .with_large_script(character, |locomotion: &mut Locomotion, tick| {
            locomotion.animate(tick, character, revival);
        })
        .is_some();
    if !has_locomotion {
        tick.with_large_script(character, |player: &mut ClipPlayer, tick| {
            let dt = player.take_seconds_to_advance(tick);
            let more_files = None;
            player.prepare(tick, character, more_files);
            let locomotion_layers = None;
            player.play_clips(tick, character, dt, locomotion_layers);
        });
    }
}

impl Locomotion {
    /// Runs one tick with the character's Clip Player, or with the spare one if it has none.
    fn animate(&mut self, tick: &mut Tick, character: Handle<Node>, revival: Option<Revival>) {
        let has_player = tick
            .with_large_script(character, |player: &mut ClipPlayer, tick| {
                self.animate_with_player(tick, character, player, revival);
            })
            .is_some();
        if !has_player {
            let mut player = self.state.spare_player.take().unwrap_or_default();
            self.animate_with_player(tick, character, &mut player, revival);
            // The game cannot reach the spare player, so its problems are listed here.
            self.state
                .problems
                .adopt(Topic::SparePlayer, player.problems());
            self.state.spare_player = Some(player);
        }
    }

    /// Runs one tick: takes up new files and settings, advances the gait, and has `player` play it.
    fn animate_with_player(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        player: &mut ClipPlayer,
        revival: Option<Revival>,
    ) {
        // After a ragdoll fall, nothing that was measured or playing before it still applies.
        if let Some(revival) = revival {
            let is_face_up = match revival {
                Revival::Reset => None,
                Revival::GetUp { is_face_up } => Some(is_face_up),
            };
            // With `Some`, the gait starts by getting up.
            self.state.gait.restart(is_face_up);
            self.state.tracker = MovementTracker::default();
            // Actions are the clips that the game has started.
            player.drop_actions();
        }

        self.state.gait.set_stagger(player.stagger(tick));
        let dt = player.take_seconds_to_advance(tick);
        player.prepare(tick, character, Some(models_beside_body));
        self.apply_settings(tick, character, player.clip_files());

        let layers = match player.clip_files().clip_set() {
            Some(clip_set) if limp::holder(tick.graph, &clip_set.host).is_some() => {
                player.drop_actions();
                None
            }
            Some(clip_set) => self.advance(tick, character, clip_set, dt),
            None => None,
        };
        player.play_clips(tick, character, dt, layers);
        self.state.is_ready = player.is_ready();
    }

    /// Chooses the clips and sizes the body, if the clip set or the settings have changed.
    fn apply_settings(&mut self, tick: &mut Tick, character: Handle<Node>, files: &ClipFiles) {
        let size_bits = [self.height.to_bits(), self.height_leeway.to_bits()];
        let is_applied = self.state.applied_settings.as_ref().is_some_and(|applied| {
            applied.edition == files.edition()
                && applied.size_bits == size_bits
                && applied.motions.is_same(&self.motions)
                && applied.stances.len() == self.stances.len()
                && applied
                    .stances
                    .iter()
                    .zip(self.stances.iter())
                    .all(|(a, b)| a.is_same(b))
        });
        if !is_applied {
            self.state.applied_settings = Some(AppliedSettings {
                edition: files.edition(),
                motions: (*self.motions).clone(),
                stances: (*self.stances).clone(),
                size_bits,
            });
            self.choose_standing_clips(tick, character, files);
        }
        if !is_applied || !text::is_same(&self.state.applied_stance, &self.stance) {
            self.state.applied_stance.clone_from(&self.stance);
            self.take_stance(tick, character, files);
        }
    }

    /// Chooses the clips that Motions asks for, sizes the body, and checks each of Stances.
    fn choose_standing_clips(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        files: &ClipFiles,
    ) {
        self.state.standing = None;
        self.state.problems.mend(Topic::Settings);

        let Some(clip_set) = files.clip_set() else {
            // There is no body. Searching for it again gives the reason, to report.
            let search = Skeleton::of_host(tick.graph, character);
            // `check` reports the problem in a result, or else returns its value.
            self.state.problems.check(search);
            return;
        };
        let choice = ChosenClips::standing(clip_set, &self.motions, &self.stances).map_err(|reason| {
            let message = format!(
                "it is no humanoid, so Locomotion cannot move it: {reason}. Set its roles in a Humanoid Map."
            );
            Problem::new(ProblemKind::NotHumanoid, tick.graph[character].name(), message)
        });
        let Some(standing) = self.state.problems.check(choice) else {
            return;
        };
        // A clip that is missing may be in a file that is still loading.
        if files.is_ready() {
            let mut faults = standing.refusals.clone();
            for stance in self.stances.iter() {
                match self.clips_of_stance(&standing, clip_set, &stance.name) {
                    Ok(_) if stance::is_standing(&stance.name) => faults.push(format!(
                        "one of its Stances is called \"{}\", which means standing. Rename it, or set its clips under Motions.",
                        stance.name
                    )),
                    Ok(chosen) => faults.extend_from_slice(&chosen.refusals),
                    Err(fault) => faults.push(fault),
                }
            }
            for fault in faults {
                self.state
                    .problems
                    .report(tick.bad_setting(character, fault));
            }
        }

        self.apply_height(
            tick,
            character,
            clip_set.host.root(),
            &standing.clips.metrics,
        );
        // A new body or size moves the feet, which must not be measured as a velocity.
        self.state.tracker = MovementTracker::default();
        self.state.standing = Some(standing);
    }

    /// Changes to the clips of Stance, or to the standing ones if there is no such stance.
    fn take_stance(&mut self, tick: &Tick, character: Handle<Node>, files: &ClipFiles) {
        self.state.problems.mend(Topic::Stance);
        let mut chosen = self.state.standing.clone();
        if let Some(standing) = &chosen
            && let Some(clip_set) = files.clip_set()
        {
            match self.clips_of_stance(standing, clip_set, &self.stance) {
                Ok(of_stance) => chosen = Some(of_stance),
                Err(fault) if files.is_ready() => {
                    self.state
                        .problems
                        .report_on(Topic::Stance, tick.bad_setting(character, fault));
                }
                Err(_) => {}
            }
        }
        if chosen.as_ref().map(Arc::as_ptr) != self.state.chosen.as_ref().map(Arc::as_ptr) {
            self.state.gait.change_clips();
        }
        self.state.chosen = chosen;
    }

    /// The clips of the stance with this name, whether or not Stances lists it. The error is for the user.
    fn clips_of_stance(
        &self,
        standing: &Arc<ChosenClips>,
        clip_set: &ClipSet,
        name: &str,
    ) -> Result<Arc<ChosenClips>, String> {
        if stance::is_standing(name) {
            return Ok(standing.clone());
        }
        let unlisted = Stance::named(name);
        let mut listed = self.stances.iter();
        let stance = listed
            .find(|stance| names::key(&stance.name) == names::key(name))
            .unwrap_or(&unlisted);
        standing
            .for_stance(clip_set, &stance.name, &stance.motions)
            .map_err(|reason| {
                format!(
                    "it has no stance \"{name}\": {reason}. Name the stance's clips under Stances."
                )
            })
    }

    /// Fits `model` to Height and Height Leeway, or reports that they are out of range.
    fn apply_height(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        model: Handle<Node>,
        metrics: &HumanoidMetrics,
    ) {
        let height = *self.height;
        let leeway = *self.height_leeway;
        if !(0.0..=MAX_HEIGHT_METRES).contains(&height) || !(0.0..=1.0).contains(&leeway) {
            let message = format!(
                "its Height is {height}, with a leeway of {leeway}. Use 0 to 1000, and 0 to 1."
            );
            let problem = tick.bad_setting(character, message);
            self.state.problems.report(problem);
        } else if height > 0.0 {
            stature::fit(tick.graph, character, model, metrics, height, leeway);
        }
    }

    /// Measures how the body has moved in `dt` seconds, and turns that into layers of clips. `None`
    /// while it has no clips to move with.
    fn advance(
        &mut self,
        tick: &Tick,
        character: Handle<Node>,
        clip_set: &ClipSet,
        dt: f32,
    ) -> Option<LocomotionLayers> {
        let graph = &*tick.graph;
        let state = &mut *self.state;
        let clips = &state.chosen.as_ref()?.clips;

        // The gait works in upright space: the model's units, with the floor at 0, Y up, Z ahead.
        let walker = Standing::new(graph, character, clip_set, Some(*self.ground));
        if dt > 0.0 {
            state
                .tracker
                .update(graph, &walker, state.velocity_override, dt);
        }

        let world_to_upright = math::inverse(&walker.upright_to_world);
        let to_upright = |world_vector: Vec3| {
            let vector = world_to_upright.transform_vector(&world_vector);
            // The conversion can overflow, for a model that is scaled to almost nothing.
            math::is_finite(&vector).then_some(vector)
        };
        let movement = Movement {
            velocity: to_upright(state.tracker.velocity).unwrap_or_default(),
            is_airborne: state.airborne_override.unwrap_or(state.tracker.is_airborne),
            aim: state.aim_direction.and_then(to_upright),
            wielded: tick.shared.wielded_by(&clip_set.host),
        };

        let mut output = state.gait.advance(clips, &movement, dt);
        // `base_playback` is what plays under the character's other clips: the gait, with its foot
        // IK.
        if let Some(foot_ik) = &mut output.base_playback.foot_ik {
            foot_ik.velocity = state.velocity_override;
            foot_ik.floor = state.tracker.floor.motion;
        }
        Some(LocomotionLayers {
            output,
            ground: *self.ground,
        })
    }
}

/// Starts loading the other models in the folder of a body that is in the equipment catalog. Any of
/// them may have clips for it.
fn models_beside_body(tick: &mut Tick, character: Handle<Node>) -> Vec<ModelResource> {
    let body = Skeleton::of_host(tick.graph, character)
        .ok()
        .and_then(|host| host.model(tick.graph));
    let Some(body_path) = body.and_then(|model| tick.resources.resource_path(model)) else {
        return Vec::new();
    };

    let manager = tick.graph[character].try_get_script::<EquipmentManager>();
    let folder = manager.map_or(Catalog::DEFAULT_FOLDER, |manager| &manager.folder);
    let catalog = tick.shared.catalogs.get(tick.resources, folder);

    let mut models = Vec::new();
    for path in catalog.models_beside(&body_path) {
        if let Ok(model) = import::request(tick.resources, path) {
            models.push(model);
        }
    }
    models
}

impl ScriptTrait for Locomotion {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // The engine would warn of each event that no script subscribes to.
        announce::allow_unheard::<ClipEvent>(ctx);
        announce::allow_unheard::<Footstep>(ctx);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        // The character system calls `animate` for each node that is enrolled in the clips stage. A
        // Clip Player enrols its node itself.
        if !graph[ctx.handle].has_script::<ClipPlayer>() {
            system::state(graph).enrol(Stage::Clips, ctx.handle);
        }
        Ok(())
    }
}
