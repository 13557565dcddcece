//! The [`ClipPlayer`] script, which mixes a character's clips and gives them to its pose pipeline.
//!
//! Capitalised words, such as Clip, Speed and Once, are the script's settings in the Inspector.
//!
//! The mixer has three lanes: `Setting` for Clip, `Action` for whole-body clips that the game
//! starts, and `Overlay` for those on a part, which is one bone and those under it. The host is the
//! skeleton that plays the clips. Locomotion is the script that chooses a character's gait.

use super::{
    clip_event::{ClipChange, ClipEvent},
    clip_files::ClipFiles,
    clip_mark::{self, ClipMark},
    clip_set::ClipSet,
    clip_summary::ClipSummary,
    clips,
    engine_tracks::EngineTracks,
    face::Face,
    footstep::{self, Footstep},
    limp,
    play::{DEFAULT_FADE_SECONDS, Play},
    root_mover::RootMover,
    runner,
    stages::Ground,
    standing::Standing,
};
use crate::{
    character::{Stage, Tick, bones, system},
    math::{self, Vec3},
    problem::{Problem, Problems},
    ragdoll::blows::{Blows, MeleeHit},
    runtime::Runtime,
    skeleton::Skeleton,
    workarounds::announce,
};
use dollworks_core::{
    animation::{
        ClipMove, Footfall, FoundClip, Lane, LocomotionOutput, Mixer, MixerEvent, Playback,
    },
    rig::{Rig, names},
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{
        animation::{Animation, AnimationPlayer},
        collider::BitMask,
        graph::Graph,
        node::Node,
    },
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};

/// Plays clips by name: the character's own, those of other files, and the library's. It also moves the
/// face. Put it on the character.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a107")]
#[visit(optional)]
pub struct ClipPlayer {
    /// Model files whose clips are added to the character's own. Their meshes and bones stay out of
    /// the scene.
    pub files: InheritableVariable<Vec<Option<ModelResource>>>,
    /// The name of the clip to play. Empty leaves the choice to Locomotion, the animation player or
    /// a state machine.
    pub clip: InheritableVariable<String>,
    /// The seconds in which one Clip fades into the next.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 0.05)]
    pub fade: InheritableVariable<f32>,
    /// How fast Clip plays. Below 0 it plays backwards.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 0.1)]
    pub speed: InheritableVariable<f32>,
    /// Whether Clip plays once and stays in its last pose, and does not loop.
    pub once: InheritableVariable<bool>,
    /// Whether the first Clip and Locomotion begin at their start, as for dancers or soldiers. If it
    /// is off, each character begins a looping Clip and its steps at another point.
    pub in_step: InheritableVariable<bool>,
    /// Events of your own in its clips. They go by the clips' names, so they hold for every body.
    pub marks: InheritableVariable<Vec<ClipMark>>,
    /// Whether its face blinks, if it has a blend shape for that.
    pub blinks: InheritableVariable<bool>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<ClipState>,
}

/// What a problem of a [`ClipPlayer`] is about, which decides when it counts as mended.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Topic {
    /// A file of clips. The problem lasts until the files are read again.
    #[default]
    Files,
    /// The Clip setting. The problem lasts until that changes.
    Clip,
    /// A clip that the game has started. The problem lasts until it starts another.
    Play,
    /// One of its Marks. The problem lasts until those or the clips change.
    Marks,
    /// An expression that its face lacks. The problem lasts until that is cleared, or the body changes.
    Expression,
}

/// The run-time state of a [`ClipPlayer`], which is not saved.
#[derive(Default)]
struct ClipState {
    files: ClipFiles,
    mixer: Mixer,
    /// The clip that was started from the Clip setting, if any.
    started: Option<StartedClip>,
    /// How far the character is out of step with others, from 0 to 1, once the scene has said.
    stagger: Option<f32>,
    /// Whether any Clip has been played.
    has_started_clip: bool,
    /// The last tick in which the clips were advanced.
    last_tick: Option<u64>,
    /// Whether time is stopped, for a preview in the editor.
    is_still: bool,
    /// Whether [`ClipChange::Ready`] has yet to be sent for the present clips.
    is_ready_unannounced: bool,
    /// Whether the game has called `play`, so that Clip is no longer the one that it started with.
    has_played: bool,
    /// Whether the game has called `start` since the clips were last advanced.
    has_new_play: bool,
    /// The Marks that have been checked against the present clips.
    checked_marks: Vec<ClipMark>,
    /// The seconds for which its clips have played.
    clock_seconds: f64,
    face: Face,
    blows: Blows,
    root_mover: RootMover,
    /// The root motion of the last tick.
    last_move: Option<ClipMove>,
    problems: Problems<Topic>,
}

/// The Clip and Once settings at the time that the clip was started, to detect a change in them.
struct StartedClip {
    name: String,
    once: bool,
    /// The speed that the clip has in the engine's animation player, which multiplies Speed.
    base_speed: f32,
    /// The tracks of the clip that only the engine can play, if it has any.
    engine_tracks: Option<EngineTracks>,
    /// Whether it is not played, since Locomotion stands the character instead.
    is_left_to_locomotion: bool,
}

/// What Locomotion gives to be played with the character's other clips.
pub(crate) struct LocomotionLayers {
    /// The gait and aiming layers of this tick.
    pub output: LocomotionOutput,
    /// The collision groups that the feet stand on.
    pub ground: BitMask,
}

/// Finds model files with more clips for a character's body.
type FindClipFiles = fn(&mut Tick, Handle<Node>) -> Vec<ModelResource>;

impl Default for ClipPlayer {
    fn default() -> Self {
        Self {
            files: Vec::new().into(),
            clip: String::new().into(),
            fade: DEFAULT_FADE_SECONDS.into(),
            speed: 1.0.into(),
            once: false.into(),
            in_step: false.into(),
            marks: Vec::new().into(),
            blinks: true.into(),
            state: Runtime::default(),
        }
    }
}

/// Each call takes effect on the next update.
impl ClipPlayer {
    /// Sets Clip, and plays it from its start. A character's first Clip obeys In Step.
    pub fn play(&mut self, clip: &str) {
        self.clip.set_value_and_mark_modified(clip.into());
        self.state.has_played = true;
        // Forget the started name, so that the next update restarts even the same clip.
        if let Some(started) = &mut self.state.started {
            started.name.clear();
        }
    }

    /// Plays a clip over Clip or Locomotion. It replaces the last one that was started on the same
    /// part.
    pub fn start(&mut self, play: Play) {
        let is_setting = false;
        self.state.mixer.start(play.request, is_setting);
        self.state.has_new_play = true;
    }

    /// Fades out what was started on the whole body.
    pub fn stop(&mut self) {
        let any_part = None;
        self.state.mixer.stop(Lane::Action, any_part);
    }

    /// Fades out what was started on this part.
    pub fn stop_on(&mut self, part: impl ToString) {
        self.state
            .mixer
            .stop(Lane::Overlay, Some(&part.to_string()));
    }

    /// Changes the speed of a clip that was started.
    pub fn set_speed(&mut self, clip: &str, speed: f32) {
        let key = names::key(clip);
        self.state
            .mixer
            .set_speed(|_, playing| names::key(playing) == key, speed);
    }

    /// How far a clip has got, in seconds. `None` before it has begun, and once it has faded out.
    pub fn time(&self, clip: &str) -> Option<f32> {
        let key = names::key(clip);
        self.state
            .mixer
            .time(|_, playing| names::key(playing) == key)
    }

    /// Has a clip jump to a time, in seconds. The signals and the root motion in between are skipped.
    pub fn set_time(&mut self, clip: &str, seconds: f32) {
        let key = names::key(clip);
        self.state
            .mixer
            .set_time(|_, playing| names::key(playing) == key, seconds);
    }

    /// How far a started clip meant to move and turn the character in the last tick, even if it plays in
    /// place or a wall was in the way.
    pub fn root_motion(&self) -> Option<ClipMove> {
        self.state.last_move
    }

    /// Whether a clip plays. False once it has ended, been stopped or been replaced.
    pub fn is_playing(&self, clip: &str) -> bool {
        self.state
            .mixer
            .playing()
            .any(|playing| playing == clip || names::key(playing) == names::key(clip))
    }

    /// Has a humanoid look at a point in the world with its eyes, its head and its spine, until this is called
    /// again. `None` gives them back to the clips.
    pub fn look_at(&mut self, point: Option<Vec3>) {
        self.state.face.gaze_point = point.filter(math::is_finite);
    }

    /// Fades an expression to a weight from 0 to 1. It takes a standard name such as `"happy"`, or that of a
    /// blend shape. The other expressions stay as they are.
    pub fn set_expression(&mut self, name: &str, weight: f32) {
        self.state.face.set_expression(name, weight);
    }

    /// Fades out every expression.
    pub fn clear_expressions(&mut self) {
        self.state.face.clear_expressions();
    }

    /// The expressions that its face has now.
    pub fn expressions(&self) -> Vec<String> {
        self.state.face.names()
    }

    /// Whether all of its files have loaded, or been refused.
    pub fn is_ready(&self) -> bool {
        self.state.files.is_ready()
    }

    /// The clips that it can play now.
    pub fn names(&self) -> Vec<String> {
        self.state
            .files
            .clip_set()
            .map(ClipSet::names)
            .unwrap_or_default()
    }

    /// A clip's length in seconds.
    pub fn length(&self, clip: &str) -> Option<f32> {
        Some(
            self.state
                .files
                .clip_set()?
                .find(clip)
                .ok()?
                .duration_seconds(),
        )
    }

    /// A clip's travel and its events, on the present body.
    pub fn summary(&self, graph: &Graph, clip: &str) -> Option<ClipSummary> {
        let clip_set = self.state.files.clip_set()?;
        let found = find_marked(clip_set, &self.marks, clip).ok()?;
        Some(ClipSummary::new(graph, clip_set, found))
    }

    /// What is wrong with its files and its clips.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }
}

impl ClipPlayer {
    /// Stops time for this player and the character's Locomotion, as the editor's previews need.
    #[doc(hidden)]
    pub fn set_still(&mut self, is_still: bool) {
        self.state.is_still = is_still;
    }

    /// The character's clips, and the state of their files.
    pub(crate) fn clip_files(&self) -> &ClipFiles {
        &self.state.files
    }

    /// Its swings that have yet to land, with the clips of the body that makes them.
    pub(crate) fn blows(&mut self) -> Option<(&mut Blows, &ClipSet)> {
        let state = &mut *self.state;
        Some((&mut state.blows, state.files.clip_set()?))
    }

    /// Moves the playhead of what was started on the whole body.
    pub(crate) fn set_action_time(&mut self, seconds: f32) {
        self.state
            .mixer
            .set_time(|lane, _| lane == Lane::Action, seconds);
    }

    /// How far the character is out of step with others, from 0 to 1.
    pub(crate) fn stagger(&mut self, tick: &mut Tick) -> f32 {
        if *self.in_step {
            return 0.0;
        }
        *self
            .state
            .stagger
            .get_or_insert_with(|| tick.shared.next_stagger())
    }

    /// Whether its clips have ever been played on the body.
    pub(crate) fn has_animated(&self) -> bool {
        self.state.last_tick.is_some()
    }

    /// Whether a file that it lists may still bring clips.
    pub(crate) fn is_loading(&self) -> bool {
        !self.files.is_empty() && !self.is_ready()
    }

    /// Returns the seconds by which the character's clips advance now. Only a tick's first call
    /// gets any, since a later one shows the same moment again. A character that is posed before its
    /// scripts have started gets none either.
    pub(crate) fn take_seconds_to_advance(&mut self, tick: &Tick) -> f32 {
        let is_first = self.state.last_tick != Some(tick.shared.tick_number);
        self.state.last_tick = Some(tick.shared.tick_number);
        if is_first && !self.state.is_still && !tick.shared.is_ending_tick {
            tick.dt
        } else {
            0.0
        }
    }

    /// Drops what was started, so that a fallen character goes on from Clip or Locomotion.
    pub(crate) fn drop_actions(&mut self) {
        self.state.mixer.clear(Lane::Action);
        self.state.mixer.clear(Lane::Overlay);
    }

    /// Updates the clip set for a new body, and for the files that have loaded. A character with
    /// Locomotion passes a function that finds more files for a new body.
    pub(crate) fn prepare(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        more_files: Option<FindClipFiles>,
    ) {
        let state = &mut *self.state;
        let is_new_body = state.files.follow_body(tick.graph, character);
        if is_new_body {
            if let Some(find_files) = more_files {
                state.files.set_unlisted(find_files(tick, character));
            }
            if more_files.is_some() || state.started.is_some() {
                clips::stop_engine_clips(tick.graph, character);
            }
        }

        let has_new_clips = state
            .files
            .load(tick, character, &self.files, &mut state.problems);
        if has_new_clips {
            // The mixer looks each clip up again, and keeps its playheads and fades.
            state.mixer.forget_clips();
            state.is_ready_unannounced = state.files.is_ready();
            if let Some(clip_set) = state.files.clip_set() {
                state.face.follow_body(tick.graph, character, clip_set);
            }
        }
        if let Some(faults) = state.face.look_up_expressions() {
            state.problems.mend(Topic::Expression);
            for fault in faults {
                state
                    .problems
                    .report_on(Topic::Expression, tick.bad_setting(character, fault));
            }
        }
        if (has_new_clips || state.checked_marks != *self.marks)
            && state.files.is_ready()
            && let Some(clip_set) = state.files.clip_set()
        {
            state.checked_marks.clone_from(&self.marks);
            // A clip that is playing takes its new marks as it is looked up again.
            state.mixer.forget_clips();
            state.problems.mend(Topic::Marks);
            for fault in self
                .marks
                .iter()
                .filter_map(|mark| mark.check(clip_set).err())
            {
                let problem =
                    tick.bad_setting(character, format!("one of its Marks is wrong: {fault}"));
                state.problems.report_on(Topic::Marks, problem);
            }
        }
        // The scripts that would listen may have been spawned with the character, and not started yet.
        if state.is_ready_unannounced && !tick.shared.is_ending_tick {
            state.is_ready_unannounced = false;
            send_event(tick, character, ClipChange::Ready);
        }

        // The mixer keeps its time in the clip, but the engine's tracks must be started again in
        // the new body's animation player.
        if is_new_body
            && let Some(started) = &mut state.started
            && !started.is_left_to_locomotion
            && let Some(clip_set) = state.files.clip_set()
        {
            started.engine_tracks =
                engine_clip(tick.graph, character, &started.name).and_then(|(player, clip)| {
                    EngineTracks::start(tick.graph, &clip_set.host, player, clip)
                });
        }
    }

    /// Advances the clips by `dt` seconds, and gives them to the pose pipeline.
    pub(crate) fn play_clips(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        dt: f32,
        locomotion: Option<LocomotionLayers>,
    ) {
        // While files load, a Clip that is already there beats the rest pose.
        let has_clip =
            |clip_set: &ClipSet| self.state.started.is_none() && clip_set.find(&self.clip).is_ok();
        if self.is_ready()
            || (!self.clip.is_empty() && self.state.files.clip_set().is_some_and(has_clip))
        {
            let is_left_to_locomotion = locomotion.is_some() && self.starts_with_plain_idle();
            self.follow_settings(tick, character, is_left_to_locomotion);
        }
        let state = &mut *self.state;
        // A limp ragdoll owns the bones.
        let is_alive = |clip_set: &&ClipSet| limp::holder(tick.graph, &clip_set.host).is_none();
        let Some(clip_set) = state.files.clip_set().filter(is_alive) else {
            state.mixer.end_ranges();
            state.root_mover.let_go(tick.graph, character);
            state.last_move = None;
            send_mixer_events(tick, character, &mut state.mixer, &mut state.blows);
            return;
        };

        let is_loading = !state.files.is_ready();
        // A first Clip needs no fade if no gait has been seen under it.
        let is_bare = locomotion.is_none() || state.clock_seconds == 0.0;
        state.clock_seconds += f64::from(dt);
        let failures = state.mixer.find_clips(
            &clip_set.host.rig,
            |name| find_marked(clip_set, &self.marks, name),
            is_loading,
            is_bare,
        );
        if std::mem::take(&mut state.has_new_play) {
            state.problems.mend(Topic::Play);
        }
        for reason in failures {
            state.problems.report_on(
                Topic::Play,
                tick.bad_setting(character, format!("a clip cannot be played: {reason}")),
            );
        }
        if let Some(started) = &state.started
            && let Some(tracks) = &started.engine_tracks
            && let Some(time) = state.mixer.time(|lane, _| lane == Lane::Setting)
        {
            tracks.play(tick.graph, time, dt * *self.speed * started.base_speed);
        }
        let root_step = state.mixer.advance(dt);

        let get_up_weight = locomotion
            .as_ref()
            .map_or(0.0, |locomotion| locomotion.output.get_up_weight);
        let ground = locomotion.as_ref().map(|locomotion| locomotion.ground);
        let mut footfalls = send_mixer_events(tick, character, &mut state.mixer, &mut state.blows);
        if state.blows.has_swings() {
            tick.shared.enrol(Stage::Blows, character);
        }
        if let Some(locomotion) = &locomotion
            && !state.mixer.covers_legs()
        {
            footfalls.extend(locomotion.output.footfalls.into_iter().flatten());
        }
        let standing = |graph: &Graph| Standing::new(graph, character, clip_set, ground);
        // With no time, this is a second look at a tick whose step has been taken.
        if dt > 0.0
            && (root_step.is_some() || state.last_move.is_some() || state.root_mover.is_busy())
        {
            let standing = standing(tick.graph);
            state.last_move = state
                .root_mover
                .take_step(tick.graph, &standing, root_step, dt);
        }
        for footfall in footfalls {
            footstep::announce(tick, &standing(tick.graph), footfall);
        }

        let mut playback = stack_layers(
            &clip_set.host.rig,
            &state.mixer,
            locomotion.map(|locomotion| locomotion.output),
        );
        playback.clock.seconds = state.clock_seconds;
        playback.wielded = (tick.shared.wielded_by(&clip_set.host))
            .filter(|wielded| wielded.both_hands_weight > 0.0)
            .cloned();
        state
            .face
            .advance(tick, clip_set, *self.blinks, dt, &mut playback, || {
                // A clip on the whole body, such as a roll, needs the head.
                (1.0 - get_up_weight) * (1.0 - state.mixer.coverage(Lane::Action))
            });
        if playback.gaze.is_some() || playback.wielded.is_some() {
            playback.metrics.clone_from(&clip_set.metrics);
        }
        if !playback.is_empty() {
            let ground = ground.map(|groups| Ground {
                groups,
                soles: clip_set.soles(tick.graph),
            });
            runner::with_pipeline(
                tick.graph,
                tick.shared,
                character,
                &clip_set.host,
                |pipeline, _| pipeline.set_playback(playback, ground),
            );
        }
    }

    /// Whether Clip is a plain idle that the game has not asked for by a call. The editor's Make
    /// Character sets such a Clip, and over Locomotion it would cover every other motion.
    fn starts_with_plain_idle(&self) -> bool {
        if self.state.has_played || self.clip.is_empty() {
            return false;
        }
        // A clip that has been started or passed over is not judged again on each tick.
        match &self.state.started {
            Some(started) if started.name == *self.clip => started.is_left_to_locomotion,
            _ => self
                .state
                .files
                .clip_set()
                .is_some_and(|clip_set| clip_set.is_plain_idle(&self.clip)),
        }
    }

    /// Starts or stops the clip that the setting Clip names, if that has changed. With
    /// `is_left_to_locomotion` it is not played.
    fn follow_settings(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        is_left_to_locomotion: bool,
    ) {
        let stagger = self.stagger(tick);
        let state = &mut *self.state;
        match &state.started {
            None if self.clip.is_empty() => return,
            Some(started)
                if !self.clip.is_empty()
                    && started.name == *self.clip
                    && started.once == *self.once
                    && started.is_left_to_locomotion == is_left_to_locomotion =>
            {
                state.mixer.set_speed(
                    |lane, _| lane == Lane::Setting,
                    *self.speed * started.base_speed,
                );
                return;
            }
            _ => {}
        }

        // A Crowd Budget may have taken the bones and the animation player out of the graph.
        bones::open_all(tick.graph, character);
        if let Some(tracks) = state
            .started
            .take()
            .and_then(|started| started.engine_tracks)
        {
            tracks.stop(tick.graph);
        }
        state.problems.mend(Topic::Clip);
        if self.clip.is_empty() || is_left_to_locomotion {
            let any_part = None;
            state.mixer.stop(Lane::Setting, any_part);
        }
        if self.clip.is_empty() {
            return;
        }

        let started = state.started.insert(StartedClip {
            name: self.clip.to_string(),
            once: *self.once,
            base_speed: 1.0,
            engine_tracks: None,
            is_left_to_locomotion,
        });
        if is_left_to_locomotion {
            return;
        }
        let found = match state.files.clip_set() {
            Some(clip_set) => clip_set.find(&self.clip).map(|_| &clip_set.host),
            None => Err("it has no clips. Add a file of them to Files.".into()),
        };
        let host = match found {
            Ok(host) => host,
            Err(reason) => {
                state.problems.report_on(
                    Topic::Clip,
                    tick.bad_setting(character, format!("its Clip is wrong: {reason}")),
                );
                return;
            }
        };

        clips::stop_engine_clips(tick.graph, character);
        let mut loops = !*self.once;
        if let Some((player, clip)) = engine_clip(tick.graph, character, &self.clip) {
            let animation = &tick.graph[player].animations()[clip];
            loops &= animation.is_loop();
            started.base_speed = animation.speed();
            started.engine_tracks = EngineTracks::start(tick.graph, host, player, clip);
        }
        let play = if loops {
            Play::looped(&self.clip)
        } else {
            Play::held(&self.clip)
        };
        let mut play = play
            .fade(*self.fade)
            .speed(*self.speed * started.base_speed);
        if loops && !state.has_started_clip {
            play.request.start_fraction = stagger;
        }
        state.has_started_clip = true;
        let is_setting = true;
        state.mixer.start(play.request, is_setting);
    }
}

/// The clip of this name in the character's animation player, if it has one.
fn engine_clip(
    graph: &Graph,
    character: Handle<Node>,
    name: &str,
) -> Option<(Handle<AnimationPlayer>, Handle<Animation>)> {
    let player = clips::find_player(graph, character)?;
    let clip = clips::find_clip(graph[player].animations(), name).ok()?;
    Some((player, clip))
}

/// Puts all layers in their blending order. From the bottom up, that is: the gait, the Clip
/// setting, aiming, whole-body actions, and overlays. A layer that moves the legs weakens foot IK.
fn stack_layers(rig: &Rig, mixer: &Mixer, locomotion: Option<LocomotionOutput>) -> Playback {
    // `base_playback` has the gait's layers, and the input for foot IK.
    let (mut playback, aim) = match locomotion {
        Some(output) => (output.base_playback, output.aim),
        None => (Playback::default(), None),
    };
    if let Some(aim) = &mut playback.aim {
        aim.give_way(mixer.coverage(Lane::Action));
    }
    let started = mixer
        .layers(Lane::Action)
        .chain(mixer.layers(Lane::Overlay));
    for layer in mixer.layers(Lane::Setting).chain(aim).chain(started) {
        if let Some(foot_ik) = &mut playback.foot_ik
            && layer.part.has_legs(rig)
        {
            foot_ik.weaken_for(&layer.clip, layer.weight);
        }
        playback.layers.push(layer);
    }
    playback
}

/// Finds a clip by name, with those of the `marks` that are for it.
fn find_marked(clip_set: &ClipSet, marks: &[ClipMark], name: &str) -> Result<FoundClip, String> {
    Ok(FoundClip {
        analysis: clip_set.analysis(name)?,
        marks: clip_mark::for_clip(marks, name),
    })
}

/// Sends what has happened in the mixer, but for the swings, which go to `blows`, and the footsteps, which
/// it returns.
fn send_mixer_events(
    tick: &Tick,
    character: Handle<Node>,
    mixer: &mut Mixer,
    blows: &mut Blows,
) -> Vec<Footfall> {
    let mut footfalls = Vec::new();
    for event in mixer.take_events() {
        let change = match event {
            MixerEvent::Ended(clip) => ClipChange::Ended(clip),
            MixerEvent::Interrupted(clip) => ClipChange::Interrupted(clip),
            MixerEvent::Signal { clip, signal } => ClipChange::Signal { clip, signal },
            MixerEvent::RangeBegan { clip, range } => ClipChange::RangeBegan { clip, range },
            MixerEvent::RangeEnded { clip, range } => ClipChange::RangeEnded { clip, range },
            MixerEvent::Footstep(footfall) => {
                footfalls.push(footfall);
                continue;
            }
            MixerEvent::Swing(swing) => {
                blows.add(swing);
                continue;
            }
        };
        send_event(tick, character, change);
    }
    footfalls
}

fn send_event(tick: &Tick, character: Handle<Node>, change: ClipChange) {
    tick.announce(ClipEvent { character, change });
}

/// The clips that the character's Clip Player has for this body. With no such player, they are the
/// body's own clips and the library's.
pub(crate) fn clip_set_of(graph: &Graph, character: Handle<Node>, host: &Skeleton) -> ClipSet {
    let player = graph[character].try_get_script::<ClipPlayer>();
    match player.and_then(|player| player.state.files.clip_set()) {
        Some(clip_set) if clip_set.host.nodes == host.nodes => clip_set.clone(),
        _ => ClipSet::new(graph, host.clone()),
    }
}

impl ScriptTrait for ClipPlayer {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<Play>(ctx.handle);
        // The engine would warn of each event that no script subscribes to.
        announce::allow_unheard::<ClipEvent>(ctx);
        announce::allow_unheard::<Footstep>(ctx);
        announce::allow_unheard::<MeleeHit>(ctx);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        system::state(&mut ctx.scene.graph).enrol(Stage::Clips, ctx.handle);
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(play) = message.downcast_ref::<Play>() {
            self.start(play.clone());
        }
        Ok(())
    }
}
