//! Makes a random look heed the items' tags and weights.
//!
//! Those are in the prefabs, and a catalog may hold thousands. So an item is drawn, loaded, and then kept or
//! drawn again. Only after many misses is the whole shelf loaded.

use super::{
    catalog::Catalog,
    item_info::ItemInfo,
    names::same_name,
    shelf::{Item, Shelf},
};
use crate::import;
use fyrox::{
    asset::manager::ResourceManager,
    core::rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom},
    resource::model::ModelResource,
};
use std::task::Poll;

const MOST_TRIES: u32 = 16;

#[derive(Clone, Default)]
pub(super) struct TagRules {
    pub wanted: Vec<String>,
    pub ruled_out: Vec<String>,
}

/// The choice of one slot's item.
#[derive(Clone)]
pub(super) struct RandomPick {
    random: StdRng,
    rules: TagRules,
    tries: u32,
}

impl TagRules {
    /// With `untagged`, items that have no tags stand in for the wanted ones.
    fn weight(&self, tags: &[String], weight: f32, untagged: bool) -> f32 {
        let has_any = |list: &[String]| {
            list.iter()
                .any(|name| tags.iter().any(|tag| same_name(tag, name)))
        };
        let asks = self.wanted.iter().any(|name| !name.trim().is_empty());
        let is_wanted = !asks || has_any(&self.wanted) || untagged && tags.is_empty();
        if is_wanted && !has_any(&self.ruled_out) {
            weight
        } else {
            0.0
        }
    }
}

impl RandomPick {
    pub fn new(seed: u64, rules: &TagRules) -> Box<Self> {
        Box::new(Self {
            random: StdRng::seed_from_u64(seed),
            rules: rules.clone(),
            tries: 0,
        })
    }

    /// Changes `item` until it is one that may be worn. The result says whether there is any.
    pub fn settle(
        &mut self,
        item: &mut ModelResource,
        shelf: &Shelf,
        catalog: &Catalog,
        resources: &ResourceManager,
    ) -> Poll<bool> {
        while self.tries < MOST_TRIES {
            // An item that does not load is kept, so that it is reported.
            let Some(info) = ItemInfo::of(item, catalog, resources) else {
                return Poll::Pending;
            };
            let chance = info.map_or(1.0, |info| {
                self.rules.weight(&info.tags, info.weight, false)
            });
            if self.random.r#gen::<f32>() < chance {
                return Poll::Ready(true);
            }
            let Some(next) = shelf.items.choose(&mut self.random) else {
                return Poll::Ready(false);
            };
            (*item, self.tries) = (next.request(resources), self.tries + 1);
        }
        let read = |own: &Item| match import::has_extension(&own.path, "rgs") {
            true => ItemInfo::of(&own.request(resources), catalog, resources).map(|info| {
                info.map_or((Vec::new(), 0.0), |info| (info.tags.clone(), info.weight))
            }),
            false => Some((Vec::new(), 1.0)),
        };
        // All are asked for before any is waited for.
        let all: Vec<_> = shelf
            .items
            .iter()
            .map(|own| Some((own, read(own)?)))
            .collect();
        let Some(all) = all.into_iter().collect::<Option<Vec<_>>>() else {
            return Poll::Pending;
        };
        let chosen = [false, true].into_iter().find_map(|untagged| {
            all.choose_weighted(&mut self.random, |(_, (tags, weight))| {
                self.rules.weight(tags, *weight, untagged)
            })
            .ok()
        });
        chosen
            .iter()
            .for_each(|own| *item = own.0.request(resources));
        Poll::Ready(chosen.is_some())
    }
}
