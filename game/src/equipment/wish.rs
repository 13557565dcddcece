//! The look that a character is about to have, while its files load.

use super::{
    Catalog, Item, Outfit, Slot, SlotSettings, WornItem, catalog,
    dress::{Job, Piece},
    recolour::Paint,
    same_name,
};
use crate::{
    import,
    problem::{Problem, ProblemKind, listed},
    skeleton::Skeleton,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::{
        model::ModelResource,
        texture::{Texture, TextureResource},
    },
    scene::node::Node,
};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) struct Wish {
    pub catalog: Arc<Catalog>,
    pub character: String,
    /// The file of the body to change to, and then that body, parked.
    pub body: Option<ModelResource>,
    pub parked: Option<(Handle<Node>, Skeleton)>,
    /// One for each slot.
    pub choices: Vec<Choice>,
    /// Set once everything has loaded. Any further request clears it.
    pub job: Option<(Arc<Job>, Vec<WornItem>)>,
    pub progress: f32,
}

#[derive(Clone)]
pub(super) struct Choice {
    /// The item and variant in here are the wanted ones.
    pub settings: SlotSettings,
    /// A prefab's variants are known only once it has loaded, so "the next" or "any" waits until then.
    pub variant_steps: usize,
    textures: HashMap<PathBuf, TextureResource>,
}

impl Choice {
    pub fn new(settings: SlotSettings) -> Self {
        Self { settings, variant_steps: 0, textures: HashMap::new() }
    }

    pub fn set(&mut self, item: Option<ModelResource>, variant: &str) {
        (self.settings.item, self.settings.variant, self.variant_steps) = (item, variant.into(), 0);
    }

    /// `None` while a file is loading. A variant that cannot be had is noted in `minor`, and left off.
    pub fn load(
        &mut self,
        model: &ModelResource,
        catalog: &Catalog,
        slots: &[SlotSettings],
        resources: &ResourceManager,
        minor: &mut Vec<Problem>,
    ) -> Option<Result<(Piece, WornItem), Problem>> {
        let path = match import::outcome(resources, model)? {
            Ok(path) => path,
            Err(problem) => return Some(Err(problem)),
        };
        let slot = self.settings.slot.clone();
        let outfit = Outfit::of(model);
        let shelved = catalog.shelved(&path);
        // A folder such as `misc` says nothing about the slot.
        let folder = shelved
            .as_ref()
            .map(|(slot, _)| slot)
            .filter(|&slot| Slot::DEFAULTS.contains(slot) || slots.iter().any(|other| other.slot == *slot));
        if let Some(own) = outfit.as_ref().map(|outfit| &*outfit.slot).or(folder).filter(|&own| *own != slot)
        {
            let fix = if outfit.is_some() {
                "change the Slot of its Outfit"
            } else {
                "move it to that slot's folder"
            };
            let message = format!("it is an item for {own}, not for {slot}. Equip it in {own}, or {fix}.");
            return Some(Err(Problem::new(ProblemKind::WrongSlot, path.display(), message)));
        }
        let outfit = outfit.unwrap_or_else(|| Outfit::new(slot.clone()));
        let unlisted = Item::default();
        let files = shelved.map_or(&unlisted, |(_, item)| item);

        let mut variants: Vec<_> =
            outfit.variants.iter().map(|variant| variant.name.trim().to_owned()).collect();
        variants.extend(
            files
                .textures
                .iter()
                .map(|(name, _)| name.clone())
                .filter(|name| !outfit.variants.iter().any(|own| same_name(&own.name, name))),
        );
        variants.retain(|name| !name.is_empty());
        // Place 0 is the item's own colours.
        let place = variants
            .iter()
            .position(|name| same_name(name, &self.settings.variant))
            .map_or(0, |index| index + 1);
        if place == 0 && !self.settings.variant.trim().is_empty() {
            let message = format!(
                "it has no variant \"{}\". Choose from {}.",
                self.settings.variant,
                listed(&variants)
            );
            minor.push(Problem::new(ProblemKind::NotInCatalog, path.display(), message));
        }
        let place = (place + std::mem::take(&mut self.variant_steps)) % (variants.len() + 1);
        self.settings.variant = place.checked_sub(1).map(|index| variants[index].clone()).unwrap_or_default();

        let variant = self.settings.variant.clone();
        let recolour = outfit
            .variants
            .iter()
            .find(|own| !variant.is_empty() && same_name(&own.name, &variant))
            .map(|own| own.recolour.clone());
        let texture = files.textures.iter().find(|(name, _)| recolour.is_none() && *name == variant);
        let maps = [texture.map(|(_, path)| path), files.normal_map.as_ref()]
            .map(|path| path.and_then(|path| self.texture(path, resources).map(|texture| (path, texture))));
        if maps.iter().flatten().any(|(_, texture)| texture.is_loading()) {
            return None;
        }
        if let Some((path, _)) = maps.iter().flatten().find(|(_, texture)| !texture.is_ok()) {
            return Some(Err(Problem::new(
                ProblemKind::BadFile,
                path.display(),
                "this texture cannot be read. Save it again as PNG or JPEG.",
            )));
        }
        let [texture, normal_map] = maps.map(|map| map.map(|(_, texture)| texture));

        let name = catalog::stem(&path);
        let display_name = Some(outfit.display_name.trim().to_owned())
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| readable(&name));
        let paint = Paint { recolour, palette_size: *outfit.palette_size, texture, normal_map };
        let worn =
            WornItem { slot, name, display_name, model: model.clone(), variant, variants, covered: false };
        Some(Ok((
            Piece {
                path,
                model: model.clone(),
                outfit,
                bone: self.settings.bone.clone(),
                paint,
                covered: false,
            },
            worn,
        )))
    }

    fn texture(&mut self, path: &Path, resources: &ResourceManager) -> Option<TextureResource> {
        if !self.textures.contains_key(path) {
            self.textures.insert(path.into(), resources.try_request::<Texture>(path)?);
        }
        self.textures.get(path).cloned()
    }
}

/// `twin_buns` gives "Twin buns".
fn readable(name: &str) -> String {
    let spaced = name.replace('_', " ");
    let mut letters = spaced.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
