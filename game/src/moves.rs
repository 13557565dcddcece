//! The player's roll and attacks. Their clips carry the character along, and say when a blow can hit.

use crate::walker;
use dollworks::{equipment::WornItem, prelude::*};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// A body's own clip of that name may roll on the spot, so this asks for the library's.
const ROLL: &str = "library:roll";
const ARMED_COMBO: [&str; 3] = ["sword_1", "sword_2", "sword_3"];
const UNARMED_COMBO: [&str; 1] = ["library:punch"];
/// The name of the slot whose item the player attacks with.
const WEAPON_SLOT: &str = "Weapon";

/// The roll or the attack that one character is in.
#[derive(Default)]
pub struct Moves {
    /// The clip that was started last.
    clip: Option<&'static str>,
    /// Whether that is an attack whose blow is over, so that the next move may cut it short.
    has_struck: bool,
    /// Whether the player has asked for an attack that has yet to start.
    wants_attack: bool,
}

impl Moves {
    /// Starts the moves that the player asks for. It returns whether one is playing, and so has the body.
    ///
    /// A roll goes in `direction`, and an attack turns to it. With a zero direction, both go ahead.
    pub fn update(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        wants_roll: bool,
        wants_attack: bool,
        direction: Vec3,
    ) -> bool {
        let is_armed = weapon(&graph[character]).is_some_and(|item| !item.is_put_away);
        let ahead = direction
            .try_normalize(0.01)
            .unwrap_or(walker::facing(graph, character));
        // The point is far off, so that the move does not take the character past it.
        let faced_point = walker::place_of(graph, character) + ahead * 100.0;
        let Some(clips) = graph[character].try_get_script_mut::<ClipPlayer>() else {
            return false;
        };

        self.clip = self.clip.filter(|clip| clips.is_playing(clip));
        self.wants_attack |= wants_attack;
        if self.clip.is_some() && !self.has_struck {
            return true;
        }

        let next = if wants_roll {
            Some(ROLL)
        } else if self.wants_attack {
            self.next_blow(if is_armed {
                &ARMED_COMBO
            } else {
                &UNARMED_COMBO
            })
        } else {
            None
        };
        if let Some(clip) = next {
            clips.start(Play::once(clip).facing(faced_point));
            *self = Self {
                clip: next,
                ..Self::default()
            };
        }
        self.clip.is_some()
    }

    /// Takes in an event of the character's own clips.
    pub fn hear(&mut self, change: &ClipChange) {
        if let ClipChange::RangeEnded { clip, range } = change {
            self.has_struck |= range == "strike" && self.clip == Some(clip);
        }
    }

    /// The blow that follows the present one. The last of a combo has none, and so plays to its end.
    fn next_blow(&self, combo: &[&'static str]) -> Option<&'static str> {
        let present = combo.iter().position(|&clip| Some(clip) == self.clip);
        combo.get(present.map_or(0, |index| index + 1)).copied()
    }
}

/// Puts a character's weapon away, or draws it.
pub fn put_away_or_draw(character: &mut Node) {
    if let Some(is_put_away) = weapon(character).map(|item| item.is_put_away)
        && let Some(manager) = character.try_get_script_mut::<EquipmentManager>()
    {
        if is_put_away {
            manager.draw(Slot::named(WEAPON_SLOT));
        } else {
            manager.put_away(Slot::named(WEAPON_SLOT));
        }
    }
}

fn weapon(character: &Node) -> Option<&WornItem> {
    character
        .try_get_script::<EquipmentManager>()?
        .worn(&Slot::named(WEAPON_SLOT))
}
