//! A body without its first outfit, which is the hair and the clothes that its model comes with.

use super::{
    anatomy::Anatomy,
    cover::Hidden,
    made_skin::{self, MadeSkin},
};
use crate::{cache::Cache, rig::Rig};
use fxhash::hash64;
use std::sync::Arc;

/// A body with all of its items but the props taken off, and with skin made where they had none under them.
pub struct Undressed {
    /// It has the dressed rig's bones, and what is left of each of its skins, in the same order. The
    /// made skin, if there is any, comes after those.
    pub rig: Arc<Rig>,
    /// For each triangle of the made skin: the item that lay over each of its corners.
    items_over_made_skin: Vec<[Option<usize>; 3]>,
}

static UNDRESSED: Cache<u64, Undressed> = Cache::sized("undressed bodies", |body| {
    body.rig
        .skins
        .iter()
        .map(|skin| skin.geometry.bytes())
        .sum()
});

impl Undressed {
    /// Undresses a body, or finds the result in the cache.
    pub fn of(dressed: &Arc<Rig>) -> Arc<Self> {
        UNDRESSED.get_or_make(dressed.id, || Self::new(dressed))
    }

    fn new(dressed: &Arc<Rig>) -> Self {
        let outfit = dressed.first_outfit();
        let mut skins = Vec::new();
        for (surface, skin) in dressed.skins.iter().enumerate() {
            skins.push(if outfit.has_clothes_in(surface) {
                skin.with_only(|triangle| outfit.owner(surface, triangle).is_none())
            } else {
                skin.clone()
            });
        }

        let mut items_over_made_skin = Vec::new();
        if let Ok(anatomy) = Anatomy::of(dressed)
            && let Some(MadeSkin { skin, items_over }) = made_skin::make(&anatomy)
        {
            skins.push(skin);
            items_over_made_skin = items_over;
        }
        Self {
            rig: Arc::new(dressed.with_skins(hash64(&(dressed.id, "undressed")), skins)),
            items_over_made_skin,
        }
    }

    /// The index of the made skin among the skins of [`Self::rig`], if there is any.
    pub fn made_skin(&self) -> Option<usize> {
        (!self.items_over_made_skin.is_empty()).then(|| self.rig.skins.len() - 1)
    }

    /// The triangles of the made skin that are not needed while only these items are off.
    pub fn unneeded_skin(&self, items_off: &[usize]) -> Hidden {
        let is_off = |item: &Option<usize>| item.is_some_and(|item| items_off.contains(&item));
        let mut hidden = vec![Vec::new(); self.rig.skins.len()];
        if let Some(made_skin) = self.made_skin() {
            let triangles = self.items_over_made_skin.iter();
            hidden[made_skin] = triangles.map(|items| !items.iter().any(is_off)).collect();
        }
        hidden
    }
}
