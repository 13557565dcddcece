//! Chooses a random item for a slot, heeding the items' tags and weights.
//!
//! Tags and weights are in the prefabs, and a catalog may hold thousands of those. So this uses
//! rejection sampling: an item is drawn, loaded, and then kept with a chance equal to its weight,
//! or else drawn again. Only after many rejections is the whole shelf loaded for one weighted
//! choice.
//!
//! A "shelf" is the list of the items that one character has for one slot. A "random look" dresses
//! a character with one such choice for each slot.

use super::{
    catalog::Catalog,
    item_info::ItemInfo,
    names::same_name,
    shelf::{Item, SlotItems},
};
use crate::import;
use fyrox::{
    asset::manager::ResourceManager,
    core::rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom},
    resource::model::ModelResource,
};
use std::task::Poll;

/// The number of items that may be rejected before the whole shelf is loaded.
const MAX_REJECTIONS: u32 = 16;

/// The tags that a random look asks for and rules out.
#[derive(Clone, Default)]
pub(super) struct TagRules {
    /// An item needs one of these tags. If none is given, any item will do.
    pub wanted: Vec<String>,
    /// An item with one of these tags is never chosen.
    pub ruled_out: Vec<String>,
}

/// How to treat an item that has no tags, when some tags are wanted.
#[derive(Clone, Copy, PartialEq)]
enum Untagged {
    Rejected,
    Accepted,
}

impl TagRules {
    /// An item's `weight` if the rules allow an item with these tags, or else 0.
    fn effective_weight(&self, tags: &[String], weight: f32, untagged: Untagged) -> f32 {
        let has_any_of = |list: &[String]| {
            list.iter()
                .any(|name| tags.iter().any(|tag| same_name(tag, name)))
        };
        let wants_tags = self.wanted.iter().any(|name| !name.trim().is_empty());
        let is_fallback = untagged == Untagged::Accepted && tags.is_empty();
        let is_wanted = !wants_tags || has_any_of(&self.wanted) || is_fallback;

        if is_wanted && !has_any_of(&self.ruled_out) {
            weight
        } else {
            0.0
        }
    }
}

/// An item of a shelf, with what its prefab says about choosing it.
struct Candidate<'a> {
    item: &'a Item,
    tags: Vec<String>,
    /// How often it is chosen, from 0 for never to 1 for a common item.
    weight: f32,
}

impl<'a> Candidate<'a> {
    /// Reads an item's tags and weight, or returns `None` while its prefab is loading.
    ///
    /// A plain model has no tags and the full weight, so it is not loaded. A prefab that cannot be
    /// read has no weight.
    fn read(item: &'a Item, catalog: &Catalog, resources: &ResourceManager) -> Option<Self> {
        let mut candidate = Self {
            item,
            tags: Vec::new(),
            weight: 1.0,
        };
        if import::has_extension(&item.path, "rgs") {
            let prefab = item.start_loading(resources);
            match ItemInfo::of(&prefab, catalog, resources)? {
                Ok(info) => {
                    candidate.tags.clone_from(&info.tags);
                    candidate.weight = info.weight;
                }
                Err(_) => candidate.weight = 0.0,
            }
        }
        Some(candidate)
    }
}

/// The random choice of one slot's item. It may take several ticks, since it waits for files.
#[derive(Clone)]
pub(super) struct RandomPick {
    random: StdRng,
    rules: TagRules,
    rejections: u32,
}

impl RandomPick {
    /// Starts a choice. It is boxed because the generator's state is large.
    pub fn new(seed: u64, rules: &TagRules) -> Box<Self> {
        Box::new(Self {
            random: StdRng::seed_from_u64(seed),
            rules: rules.clone(),
            rejections: 0,
        })
    }

    /// Replaces `item`, the current draw, until it is one that the rules accept. Call it again
    /// while it is pending. The result is false if they accept nothing on the shelf.
    pub fn redraw_until_accepted(
        &mut self,
        item: &mut ModelResource,
        shelf: &SlotItems,
        catalog: &Catalog,
        resources: &ResourceManager,
    ) -> Poll<bool> {
        while self.rejections < MAX_REJECTIONS {
            let chance_to_keep = match ItemInfo::of(item, catalog, resources) {
                None => return Poll::Pending,
                Some(Ok(info)) => {
                    self.rules
                        .effective_weight(&info.tags, info.weight, Untagged::Rejected)
                }
                // An item that does not load is kept, so that it is reported.
                Some(Err(_)) => 1.0,
            };
            if self.random.r#gen::<f32>() < chance_to_keep {
                return Poll::Ready(true);
            }

            let Some(next) = shelf.items.choose(&mut self.random) else {
                return Poll::Ready(false);
            };
            *item = next.start_loading(resources);
            self.rejections += 1;
        }

        self.choose_from_whole_shelf(item, shelf, catalog, resources)
    }

    /// Loads every prefab on the shelf, and sets `item` by one weighted choice among all its items.
    fn choose_from_whole_shelf(
        &mut self,
        item: &mut ModelResource,
        shelf: &SlotItems,
        catalog: &Catalog,
        resources: &ResourceManager,
    ) -> Poll<bool> {
        // Every prefab is requested before any is waited for, so that they load together.
        let mut candidates = Vec::new();
        for listed in &shelf.items {
            if let Some(candidate) = Candidate::read(listed, catalog, resources) {
                candidates.push(candidate);
            }
        }
        if candidates.len() < shelf.items.len() {
            return Poll::Pending;
        }

        // Items with no tags stand in only if no item with a wanted tag can be chosen.
        for untagged in [Untagged::Rejected, Untagged::Accepted] {
            let chosen = candidates.choose_weighted(&mut self.random, |candidate| {
                self.rules
                    .effective_weight(&candidate.tags, candidate.weight, untagged)
            });
            if let Ok(candidate) = chosen {
                *item = candidate.item.start_loading(resources);
                return Poll::Ready(true);
            }
        }
        Poll::Ready(false)
    }
}
