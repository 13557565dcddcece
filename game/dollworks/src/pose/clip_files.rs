//! Keeps a character's set of clips up to date as its body changes and its files load.
//!
//! The host is the skeleton that plays the clips. A packed body is one whose bone nodes a Crowd
//! Budget has taken out of the graph.

use super::{clip_player::Topic, clip_set::ClipSet, clip_source::ClipOrigin, clips};
use crate::{
    character::{Tick, bones},
    import,
    problem::Problems,
    skeleton::{Skeleton, nodes},
};
use fyrox::{
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};

/// The clips of one character, and the files that they come from.
#[derive(Default)]
pub(crate) struct ClipFiles {
    /// The root of the body, or the character's own node if it has none.
    body: Handle<Node>,
    /// Files that Locomotion has found, and that the Clip Player's Files setting does not list.
    /// Their clips come after the body's own.
    unlisted: Vec<ModelResource>,
    /// The listed files whose clips have been put in the engine's animation player.
    in_engine_player: Vec<ModelResource>,
    /// The files that had loaded when the clip set was made. `None` forces a new clip set.
    loaded_files: Option<LoadedFiles>,
    clip_set: Option<ClipSet>,
    /// Goes up with each new clip set, so that what is made from one can tell when it is out of
    /// date.
    edition: u32,
    is_ready: bool,
}

/// How far loading had got when a clip set was made.
struct LoadedFiles {
    /// The Clip Player's Files setting at that time.
    listed: Vec<Option<ModelResource>>,
    /// How many of the listed and the unlisted files had loaded or failed.
    count: usize,
}

impl ClipFiles {
    /// The clips that can be played now. `None` for a character with no body.
    pub fn clip_set(&self) -> Option<&ClipSet> {
        self.clip_set.as_ref()
    }

    /// A number that changes whenever the clip set is made anew.
    pub fn edition(&self) -> u32 {
        self.edition
    }

    /// Whether all files have loaded, or been refused.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Sets the files to load besides those of the Files setting.
    pub(super) fn set_unlisted(&mut self, files: Vec<ModelResource>) {
        self.unlisted = files;
    }

    /// Drops the clip set if the body has been replaced or has lost nodes. Returns whether the
    /// character has a body that it did not have before.
    pub(super) fn follow_body(&mut self, graph: &mut Graph, character: Handle<Node>) -> bool {
        let is_whole = self
            .clip_set
            .as_ref()
            .is_none_or(|clip_set| clip_set.host.is_intact_or_packed(graph));
        if self.body.is_some() && is_whole && !nodes::is_replaced(graph, self.body) {
            return false;
        }
        self.loaded_files = None;
        self.clip_set = None;
        bones::open_all(graph, character);
        let body = Skeleton::of_host(graph, character).map_or(character, |host| host.root());
        let is_new = body != self.body;
        if is_new {
            *self = Self {
                body,
                edition: self.edition,
                ..Self::default()
            };
        }
        is_new
    }

    /// Takes in the files that have loaded since the last call. Returns whether that has made a new
    /// clip set.
    pub(super) fn load(
        &mut self,
        tick: &mut Tick,
        character: Handle<Node>,
        listed: &[Option<ModelResource>],
        problems: &mut Problems<Topic>,
    ) -> bool {
        // `None` if there is no clip set for this list of files yet.
        let previous_count = self
            .loaded_files
            .as_ref()
            .filter(|files| files.listed == listed)
            .map(|files| files.count);
        if self.is_ready && previous_count.is_some() {
            return false;
        }

        let listed_count = listed.iter().flatten().count();
        let files = listed.iter().flatten().chain(&self.unlisted);
        // Stop at the first file that is still loading, so that the order of the clips is always
        // the same.
        let outcomes: Vec<_> = files
            .map_while(|file| Some((file.clone(), import::outcome(tick.resources, file)?)))
            .collect();
        if previous_count == Some(outcomes.len()) {
            return false;
        }
        self.loaded_files = Some(LoadedFiles {
            listed: listed.into(),
            count: outcomes.len(),
        });
        self.is_ready = outcomes.len() == listed_count + self.unlisted.len();
        self.edition += 1;

        // The search for the skeleton needs the bone nodes, so a packed body is unpacked.
        bones::open_all(tick.graph, character);
        let host = Skeleton::of_animated(tick.graph, character)
            .map(|found| tick.shared.skeletons.agree_on(tick.graph, found));
        problems.mend(Topic::Files);
        self.clip_set = host.clone().ok().map(|host| ClipSet::new(tick.graph, host));
        for (index, (file, outcome)) in outcomes.into_iter().enumerate() {
            // An outcome is the file's path, or why it failed to load. `check` reports a failure.
            let Some(path) = problems.check(outcome) else {
                continue;
            };
            let is_listed = index < listed_count;
            if let Some(clip_set) = &mut self.clip_set {
                let origin = if is_listed {
                    ClipOrigin::Listed
                } else {
                    ClipOrigin::Beside
                };
                // The error is ignored: `add_clips` below reports it for a listed file, and an
                // unlisted one may well have no clips.
                clip_set.add(&file, &path, origin).ok();
            }
            if is_listed && !self.in_engine_player.contains(&file) {
                let added = host
                    .clone()
                    .and_then(|host| clips::add_clips(tick.graph, &host, &file, &path));
                if problems.check(added).is_some() {
                    self.in_engine_player.push(file);
                }
            }
        }
        if let Some(clip_set) = &mut self.clip_set
            && listed_count > 0
        {
            clip_set.keep_body_file(tick.graph);
        }
        true
    }
}
