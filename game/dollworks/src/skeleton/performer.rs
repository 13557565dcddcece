//! What a character's clips need from tick to tick: their files, their mixer, and the way into the pose pipeline.

use crate::{
    import,
    pose::{
        self, Feeder, Lane, Layer, Mixer, Part, Playback, Repertoire, Strode,
        clips::{add_clips, find_player},
    },
    problem::{Problem, ProblemKind, Problems},
    rig::{Skeleton, nodes},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptMessageSender},
};

/// Sent to every script that subscribes to it.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct ClipEvent {
    pub character: Handle<Node>,
    pub change: ClipChange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipChange {
    /// Its files have loaded, or been refused. This comes again for each new body.
    Ready,
    /// A clip that plays once has reached its end. It has the name that it was started by.
    Ended(String),
}

/// What an update and a message have in common.
pub(crate) struct Turn<'a> {
    pub graph: &'a mut Graph,
    pub resources: &'a ResourceManager,
    pub sender: &'a ScriptMessageSender,
    pub node: Handle<Node>,
    /// The engine's elapsed time.
    pub now: f32,
    /// 0 in a message, which only shows the same moment again.
    pub dt: f32,
}

impl<'a> Turn<'a> {
    pub fn update(ctx: &'a mut ScriptContext) -> Self {
        let (resources, sender) = (ctx.resource_manager, ctx.message_sender);
        Self {
            graph: &mut ctx.scene.graph,
            resources,
            sender,
            node: ctx.handle,
            now: ctx.elapsed_time,
            dt: ctx.dt,
        }
    }

    pub fn message(ctx: &'a mut ScriptMessageContext) -> Self {
        let (resources, sender) = (ctx.resource_manager, ctx.message_sender);
        Self {
            graph: &mut ctx.scene.graph,
            resources,
            sender,
            node: ctx.handle,
            now: ctx.elapsed_time,
            dt: 0.0,
        }
    }

    pub fn bad_setting(&self, message: String) -> Problem {
        Problem::new(
            ProblemKind::BadSetting,
            self.graph[self.node].name(),
            message,
        )
    }

    fn announce(&self, change: ClipChange) {
        self.sender.send_global(ClipEvent {
            character: self.node,
            change,
        });
    }
}

#[derive(Default)]
pub(crate) struct Performer {
    pub mixer: Mixer,
    /// The root of the body, or the character's own node if it has none.
    body: Handle<Node>,
    /// Those that are in the animation player.
    added: Vec<ModelResource>,
    /// Files that the settings do not list, whose clips come after the body's own.
    pub more_files: Vec<ModelResource>,
    /// The files that the repertoire was made with, and how many of all had loaded.
    made_with: Option<(Vec<Option<ModelResource>>, usize)>,
    repertoire: Option<Repertoire>,
    feeder: Feeder,
    /// Counts the repertoires.
    pub edition: u32,
    pub is_ready: bool,
    pub problems: Problems,
}

impl Performer {
    pub fn repertoire(&self) -> Option<&Repertoire> {
        self.repertoire.as_ref()
    }

    /// Returns whether the character has a body that it did not have before.
    pub fn follow_body(&mut self, turn: &Turn) -> bool {
        let is_whole = self
            .repertoire
            .as_ref()
            .is_none_or(|own| own.host.is_whole(turn.graph));
        if self.body.is_some() && is_whole && !nodes::is_replaced(turn.graph, self.body) {
            return false;
        }
        let body = Skeleton::of_host(turn.graph, turn.node).map_or(turn.node, |host| host.root());
        (self.made_with, self.repertoire) = (None, None);
        let is_new = std::mem::replace(&mut self.body, body) != body;
        if is_new {
            (self.added, self.more_files, self.is_ready) = Default::default();
        }
        is_new
    }

    /// Takes in the files that have loaded since the last call.
    pub fn load(&mut self, turn: &mut Turn, files: &[Option<ModelResource>]) {
        let is_same = |(old, _): &(Vec<_>, _)| old == files;
        if self.is_ready && self.made_with.as_ref().is_some_and(is_same) {
            return;
        }
        let all = || files.iter().flatten().chain(&self.more_files);
        let loaded: Vec<_> = all()
            .map_while(|file| Some((file.clone(), import::outcome(turn.resources, file)?)))
            .collect();
        if self
            .made_with
            .as_ref()
            .is_some_and(|made| is_same(made) && made.1 == loaded.len())
        {
            return;
        }
        (self.made_with, self.is_ready) = (
            Some((files.into(), loaded.len())),
            loaded.len() == all().count(),
        );
        self.unpack(turn.graph);
        self.feeder = Feeder::default();
        let host = Skeleton::of_host(turn.graph, turn.node);
        self.repertoire = host
            .clone()
            .ok()
            .map(|host| Repertoire::new(turn.graph, host));
        for (place, (file, path)) in loaded.into_iter().enumerate() {
            let is_listed = place < files.iter().flatten().count();
            let Some(path) = self.problems.check(path) else {
                continue;
            };
            if let Some(repertoire) = &mut self.repertoire {
                // A listed one is reported below. Another may well be no file of clips.
                repertoire.add(&file, &path, is_listed).ok();
            }
            if is_listed && !self.added.contains(&file) {
                self.problems.check(
                    host.clone()
                        .and_then(|host| add_clips(turn.graph, &host, &file, &path)),
                );
                self.added.push(file);
            }
        }
        self.edition += 1;
        self.mixer.forget_clips();
        if self.is_ready {
            turn.announce(ClipChange::Ready);
        }
    }

    pub fn unpack(&self, graph: &mut Graph) {
        self.repertoire
            .iter()
            .for_each(|own| own.host.unpack(graph));
    }

    /// Whether a ragdoll has the body.
    pub fn is_limp(&self, graph: &Graph) -> bool {
        self.repertoire
            .as_ref()
            .is_some_and(|own| pose::holder(graph, &own.host).is_some())
    }

    /// Stops the engine's own clips, and puts what they moved back to rest.
    pub fn take_over(&self, turn: &mut Turn) {
        if let Some(player) = find_player(turn.graph, turn.node) {
            pose::clips::switch(turn.graph, player, Handle::NONE);
        }
    }

    /// Moves the clips on, and gives them to the pipeline with what `strode` has for it.
    pub fn play(&mut self, turn: &mut Turn, strode: Option<Strode>) {
        let Some(repertoire) = self
            .repertoire
            .as_ref()
            .filter(|_| !self.is_limp(turn.graph))
        else {
            return;
        };
        for why in self
            .mixer
            .find_clips(repertoire, !self.is_ready, strode.is_none())
        {
            self.problems
                .report(turn.bad_setting(format!("a clip cannot be played: {why}")));
        }
        self.mixer
            .advance(turn.dt)
            .into_iter()
            .for_each(|clip| turn.announce(ClipChange::Ended(clip)));

        let (mut playback, aim) = strode.map_or((Playback::default(), None), |strode| {
            (strode.under, strode.aim)
        });
        let whole = self
            .mixer
            .layers(Lane::Setting)
            .chain(self.mixer.layers(Lane::Action));
        for layer in whole.chain(aim).chain(self.mixer.layers(Lane::Overlay)) {
            if let Some(footing) = playback
                .footing
                .as_mut()
                .filter(|_| moves_legs(repertoire, &layer))
            {
                footing.give_way(&layer.clip, layer.weight);
            }
            playback.layers.push(layer);
        }
        if playback.layers.is_empty() {
            return;
        }
        if turn.dt > 0.0 {
            return self
                .feeder
                .feed(turn.graph, turn.node, &repertoire.host, |own| {
                    own.set_playback(playback)
                });
        }
        // A message may come after the end of the tick.
        pose::with_pipeline(
            turn.graph,
            turn.node,
            &repertoire.host,
            |pipeline, graph| {
                pipeline.set_playback(playback);
                pipeline.run(graph, turn.now);
            },
        );
    }
}

fn moves_legs(repertoire: &Repertoire, layer: &Layer) -> bool {
    use crate::rig::Role::*;
    let role = |bone| repertoire.host.rig.humanoid.role(bone);
    match layer.part {
        Part::Whole => true,
        Part::From(bone) | Part::Steady(bone) => {
            matches!(
                role(bone),
                Some(Hips | LeftThigh | RightThigh | LeftShin | RightShin)
            )
        }
    }
}
