//! Chooses the item that a character aims or holds in both hands, and tells its clips of that.
//!
//! The main hand has the item, and the off hand takes its second grip.

use crate::{character::system, math, skeleton::Skeleton};
use dollworks_core::{
    animation::Wielded,
    rig::{Fit, InHand, Role},
};
use fyrox::scene::graph::Graph;
use std::sync::Arc;

/// The time in which the off hand takes hold of an item, or lets go.
const FADE_SECONDS: f32 = 0.3;

/// What one character wields.
#[derive(Default)]
pub(super) struct Wielding {
    /// The item of the look on show.
    item: Option<Arc<InHand>>,
    /// Whether that has a second grip, and the off hand is empty.
    takes_both_hands: bool,
    /// What the pose goes by. That is an earlier item until the off hand has let go of it.
    shown: Option<Wielded>,
    /// Whether any look has been shown.
    has_begun: bool,
}

impl Wielding {
    /// Takes up the items that a new look has in its hands.
    pub fn replace(&mut self, in_hands: &[Arc<Fit>]) {
        let items = || {
            in_hands
                .iter()
                .filter_map(|fit| fit.held.as_ref()?.in_hand.as_ref())
        };
        let is_two_handed = |item: &&Arc<InHand>| {
            item.off_hand.is_some() && items().all(|other| other.hand == item.hand)
        };
        let two_handed = items().find(is_two_handed);
        self.takes_both_hands = two_handed.is_some();
        self.item = two_handed
            .or_else(|| items().find(|item| item.hand == Role::RightHand))
            .cloned();

        // A character that appears with an item is holding it already.
        if !std::mem::replace(&mut self.has_begun, true) {
            self.shown = self.item.clone().map(|item| Wielded {
                item,
                both_hands_weight: if self.takes_both_hands { 1.0 } else { 0.0 },
            });
        }
    }

    /// Moves the off hand's fade on, and tells the scene's character system. Call it on every tick.
    pub fn announce(&mut self, graph: &mut Graph, host: &Skeleton, dt: f32) {
        let weight = self
            .shown
            .as_ref()
            .map_or(0.0, |shown| shown.both_hands_weight);
        // A rifle and a hilt are held so differently that the hands let go of one before they take the other.
        let is_long_gun = |item: &Arc<InHand>| item.is_long_gun();
        let is_held_alike = self.shown.as_ref().map(|shown| is_long_gun(&shown.item))
            == self.item.as_ref().map(is_long_gun);
        let takes_hold = self.takes_both_hands && is_held_alike;
        let both_hands_weight = math::fade(weight, takes_hold, dt, FADE_SECONDS);
        let is_letting_go = !takes_hold && both_hands_weight > 0.0;
        let item = match self.shown.take() {
            Some(shown) if is_letting_go => Some(shown.item),
            _ => self.item.clone(),
        };
        self.shown = item.map(|item| Wielded {
            item,
            both_hands_weight,
        });
        if let Some(shown) = &self.shown {
            system::state(graph)
                .wielded
                .insert(host.root(), shown.clone());
        }
    }
}
