//! Plays clips from files, and from the library, on a character.

use super::World;
use dollworks::skeleton::{self, ClipPlayer};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use std::path::Path;

/// A Clip Player whose character moves just as its twin does.
pub fn player_in_step() -> ClipPlayer {
    let mut player = ClipPlayer::default();
    *player.in_step = true;
    player
}

impl World {
    /// Adds a character whose Clip Player has begun to play a clip of its own or of the library.
    pub fn character_playing(&mut self, model: impl AsRef<Path>, clip: &str) -> Handle<Node> {
        let character = self.character(model);
        self.add(character, player_in_step());
        self.script::<ClipPlayer>(character).play(clip);
        character
    }

    /// Retargets the clips of a file to a character, as `try` does, and returns their names.
    pub fn add_clips_from(
        &mut self,
        character: Handle<Node>,
        file: impl AsRef<Path>,
    ) -> Vec<String> {
        let model = self.load_model(&file).unwrap();
        let host = self.skeleton(character);
        let added = skeleton::add_clips(self.graph_mut(), &host, &model, file.as_ref()).unwrap();
        let player = skeleton::find_player(self.graph(), character).unwrap();
        let clips = self.graph().try_get(player).unwrap().animations();
        added
            .into_iter()
            .map(|clip| clips[clip].name().to_owned())
            .collect()
    }
}
