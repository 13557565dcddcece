//! The [`ClipPlayer`] script.

use super::performer::{ClipEvent, Performer, Turn};
use crate::{
    importance,
    pose::{
        BodyChanged, Lane, Play, Repertoire, Revived, Strode,
        clips::{self, find_clip, find_player},
    },
    problem::Problem,
    rig::{Skeleton, names},
    runtime::Runtime,
    workarounds::announce,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};

/// Plays clips by name: the character's own, those of other files, and the library's. Put it on the character.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a107")]
#[visit(optional)]
pub struct ClipPlayer {
    /// Model files whose clips are added to the character's own. Their meshes and bones stay out of the scene.
    pub files: InheritableVariable<Vec<Option<ModelResource>>>,
    /// The name of the clip to play. Empty leaves the choice to Locomotion, the animation player or a state machine.
    pub clip: InheritableVariable<String>,
    /// The seconds in which one Clip fades into the next.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 0.05)]
    pub fade: InheritableVariable<f32>,
    /// How fast Clip plays. Below 0 it plays backwards.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 0.1)]
    pub speed: InheritableVariable<f32>,
    /// Whether Clip plays once and stays in its last pose, and does not loop.
    pub once: InheritableVariable<bool>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    performer: Performer,
    playing: Option<Started>,
    /// The updates for which Locomotion runs this player in its place.
    led: u8,
    is_still: bool,
    /// Whether the scene had a Crowd Budget when Clip was started.
    had_budget: bool,
}

/// Clip and Once as they were started.
struct Started {
    clip: String,
    once: bool,
    /// Whether the engine's animation player has the clip, and not our mixer.
    by_engine: bool,
}

impl Default for ClipPlayer {
    fn default() -> Self {
        Self {
            files: Vec::new().into(),
            clip: String::new().into(),
            fade: 0.0.into(),
            speed: 1.0.into(),
            once: false.into(),
            run: Runtime::default(),
        }
    }
}

/// Each call takes effect on the next update.
impl ClipPlayer {
    /// Sets Clip, and plays it from its start.
    pub fn play(&mut self, clip: &str) {
        self.clip.set_value_and_mark_modified(clip.into());
        self.run
            .playing
            .iter_mut()
            .for_each(|playing| playing.clip.clear());
    }

    /// Plays a clip over Clip or Locomotion. It replaces the last one that was started on the same part.
    pub fn start(&mut self, play: Play) {
        self.run.performer.mixer.start(play, false);
    }

    /// Fades out what was started on the whole body.
    pub fn stop(&mut self) {
        self.run.performer.mixer.stop(Lane::Action, None);
    }

    /// Fades out what was started on this part.
    pub fn stop_on(&mut self, part: impl ToString) {
        self.run
            .performer
            .mixer
            .stop(Lane::Overlay, Some(&part.to_string()));
    }

    /// Changes the speed of a clip that was started.
    pub fn set_speed(&mut self, clip: &str, speed: f32) {
        let key = names::key(clip);
        self.run
            .performer
            .mixer
            .set_speed(|_, own| names::key(own) == key, speed);
    }

    /// False once it has ended, been stopped or been replaced.
    pub fn is_playing(&self, clip: &str) -> bool {
        let by_engine = self
            .run
            .playing
            .iter()
            .filter(|own| own.by_engine)
            .map(|own| own.clip.as_str());
        self.run
            .performer
            .mixer
            .playing()
            .chain(by_engine)
            .any(|own| own == clip || names::key(own) == names::key(clip))
    }

    /// Whether all of its files have loaded, or been refused.
    pub fn is_ready(&self) -> bool {
        self.run.performer.is_ready
    }

    /// The clips that it can play now.
    pub fn names(&self) -> Vec<String> {
        self.run
            .performer
            .repertoire()
            .map(|own| own.names())
            .unwrap_or_default()
    }

    /// A clip's length in seconds.
    pub fn length(&self, clip: &str) -> Option<f32> {
        Some(self.run.performer.repertoire()?.find(clip).ok()?.length())
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.performer.problems.list()
    }
}

impl ClipPlayer {
    /// Stops time for this player and the character's Locomotion, as the editor's previews need.
    #[doc(hidden)]
    pub fn set_still(&mut self, is_still: bool) {
        self.run.is_still = is_still;
    }

    pub(crate) fn performer(&mut self) -> &mut Performer {
        &mut self.run.performer
    }

    /// Whether a file that it lists may still bring clips.
    pub(crate) fn is_loading(&self) -> bool {
        !self.files.is_empty() && !self.is_ready()
    }

    /// Leaves this update and the next to the caller, whichever of the two scripts comes first.
    pub(crate) fn lead(&mut self) {
        self.run.led = 2;
    }

    /// Takes up a new body, and the files that have loaded. `more` gives the files to add for a new body.
    pub(crate) fn prepare(
        &mut self,
        turn: &mut Turn,
        more: impl FnOnce(&Turn) -> Vec<ModelResource>,
    ) {
        let run = &mut *self.run;
        turn.dt *= f32::from(!run.is_still);
        if run.performer.follow_body(turn) {
            run.performer.more_files = more(turn);
            // The mixer's clip goes on from where it is.
            if run.playing.take_if(|own| own.by_engine).is_none()
                && (run.led > 0 || run.playing.is_some())
            {
                run.performer.take_over(turn);
            }
        }
        run.performer.load(turn, &self.files);
    }

    pub(crate) fn perform(&mut self, turn: &mut Turn, strode: Option<Strode>) {
        if self.is_ready() {
            self.follow_settings(turn);
        }
        self.run.performer.play(turn, strode);
    }

    fn follow_settings(&mut self, turn: &mut Turn) {
        let Run {
            performer,
            playing,
            led,
            had_budget,
            ..
        } = &mut *self.run;
        performer
            .mixer
            .set_speed(|lane, _| lane == Lane::Setting, *self.speed);
        // A game may read the engine's player, or change its clips, so a plain loop is left to that.
        let is_plain = *self.fade == 0.0 && *self.speed == 1.0 && !*self.once && *led == 0;
        let (clip, once) = (&*self.clip, *self.once);
        let has_budget = || importance::has_budget(turn.graph, turn.now);
        if playing.as_ref().map_or(clip.is_empty(), |own| {
            (&own.clip, own.once) == (clip, once)
                && !clip.is_empty()
                && (!own.by_engine || is_plain && (*had_budget || !has_budget()))
        }) {
            return;
        }
        performer.unpack(turn.graph);
        let player = find_player(turn.graph, turn.node).filter(|_| is_plain && !clip.is_empty());
        let own = player.and_then(|player| {
            Some((
                player,
                find_clip(turn.graph[player].animations(), clip).ok()?,
            ))
        });
        *had_budget = importance::has_budget(turn.graph, turn.now);
        // A budget can only slow down our own clips.
        let own = own.filter(|&(player, own)| {
            let own = &turn.graph[player].animations()[own];
            let is_special = !own.signals().is_empty() || own.root_motion_settings_ref().is_some();
            !*had_budget || is_special || !own.is_loop() || own.speed() != 1.0
        });
        *playing = (!clip.is_empty()).then(|| Started {
            clip: clip.clone(),
            once,
            by_engine: own.is_some(),
        });
        let found = performer.repertoire().map(|own| own.find(clip).map(drop));
        match (own, found) {
            _ if clip.is_empty() => performer.mixer.stop(Lane::Setting, None),
            (Some((player, own)), _) => {
                performer.mixer.clear(Lane::Setting);
                clips::switch(turn.graph, player, own);
            }
            (None, Some(Ok(()))) => {
                performer.take_over(turn);
                let play = if once {
                    Play::held(clip)
                } else {
                    Play::looped(clip)
                };
                performer
                    .mixer
                    .start(play.fade(*self.fade).speed(*self.speed), true);
            }
            (None, found) => {
                let why = found
                    .and_then(Result::err)
                    .unwrap_or_else(|| "it has no clips. Add a file of them to Files.".into());
                performer
                    .problems
                    .report(turn.bad_setting(format!("its Clip is wrong: {why}")));
            }
        }
    }

    /// A revived character starts again from Clip or Locomotion.
    pub(crate) fn drop_actions(&mut self) {
        [Lane::Action, Lane::Overlay]
            .into_iter()
            .for_each(|lane| self.run.performer.mixer.clear(lane));
    }
}

/// All that the character's Clip Player has for this body, or else the body's own clips and the library's.
pub(crate) fn repertoire_of(graph: &Graph, character: Handle<Node>, host: &Skeleton) -> Repertoire {
    let clips = graph[character].try_get_script::<ClipPlayer>();
    let known = clips.and_then(|clips| clips.run.performer.repertoire());
    let known = known.filter(|own| own.host.nodes == host.nodes).cloned();
    known.unwrap_or_else(|| Repertoire::new(graph, host.clone()))
}

/// For a script that plays clips.
pub(crate) fn subscribe(ctx: &mut ScriptContext) {
    ctx.message_dispatcher
        .subscribe_to::<BodyChanged>(ctx.handle);
    ctx.message_dispatcher.subscribe_to::<Revived>(ctx.handle);
    announce::allow_unheard::<ClipEvent>(ctx);
}

impl ScriptTrait for ClipPlayer {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        subscribe(ctx);
        ctx.message_dispatcher.subscribe_to::<Play>(ctx.handle);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.run.led = self.run.led.saturating_sub(1);
        if self.run.led == 0 {
            let turn = &mut Turn::update(ctx);
            self.prepare(turn, |_| Vec::new());
            self.perform(turn, None);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        message
            .downcast_ref::<Play>()
            .into_iter()
            .for_each(|play| self.start(play.clone()));
        // A new or revived body would otherwise be drawn in its rest pose for a frame.
        if self.run.led == 0
            && (message.downcast_ref::<BodyChanged>().is_some()
                || message.downcast_ref::<Revived>().is_some())
        {
            let turn = &mut Turn::message(ctx);
            self.prepare(turn, |_| Vec::new());
            self.perform(turn, None);
        }
        Ok(())
    }
}
