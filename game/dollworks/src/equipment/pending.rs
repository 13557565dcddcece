//! The look that a character is about to have, while its files load.

use super::{
    catalog::Catalog,
    item_info::ItemInfo,
    messages::EquipmentMessage,
    names::same_name,
    random_pick::RandomPick,
    slot::{Slot, SlotSettings},
    worn_item::WornItem,
};
use crate::{
    import,
    mesh::{Paint, fit, item::LoadedItem, pipeline::LookJob},
    problem::{Problem, ProblemKind, listed},
    skeleton::Skeleton,
};
use dollworks_core::{rig::Hold, tailor::BodyShape};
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

pub(super) struct PendingLook {
    pub catalog: Arc<Catalog>,
    pub character: String,
    pub body: NextBody,
    /// The request that chose the body, if any other body would do as well.
    pub chosen_by: Option<EquipmentMessage>,
    /// One for each slot.
    pub choices: Vec<Choice>,
    pub shape: BodyShape,
    /// Whether the shape was drawn at random, or came along from another body. Then it is no fault if this body cannot have it.
    pub is_shape_loose: bool,
    pub meshes: NextMeshes,
    /// From 0 to 1.
    pub progress: f32,
    pub transfer: Option<Transfer>,
}

/// What the slot has on falls to the ground when the look is shown.
pub(super) struct Transfer {
    pub slot: Slot,
    /// The dropped item that takes its place, and the claim on that.
    pub taken: Option<(Handle<Node>, Arc<()>)>,
}

pub(super) enum NextBody {
    Same,
    Loading(ModelResource),
    /// It is in the scene, disabled, until its clothes are ready.
    Parked {
        root: Handle<Node>,
        skeleton: Skeleton,
    },
}

pub(super) enum NextMeshes {
    /// For files, or for a turn in the mesh pipeline.
    Waiting { turns_missed: u32 },
    Started {
        job: Arc<LookJob>,
        items: Vec<WornItem>,
        loaded: Vec<LoadedItem>,
    },
}

#[derive(Clone)]
pub(super) struct Choice {
    /// The item and variant in here are the wanted ones.
    pub settings: SlotSettings,
    /// A prefab's variants are known only once it has loaded, so "the next" or "any" waits until then.
    pub variant_steps: usize,
    /// Until a random item is known to have the right tags.
    pub draw: Option<Box<RandomPick>>,
    textures: HashMap<PathBuf, TextureResource>,
    /// The body that the item was made for, from the time that it is asked for.
    made_for: Option<ModelResource>,
}

/// What loading an item needs to know of its wearer.
pub(super) struct Wearer<'a> {
    pub catalog: &'a Catalog,
    pub character: &'a str,
    pub slots: &'a [SlotSettings],
    /// False for an item on the ground, or in an icon.
    pub is_worn: bool,
    pub is_tailored: bool,
    /// In the units of its model.
    pub metre: f32,
}

impl<'a> Wearer<'a> {
    pub fn nobody(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            character: "",
            slots: &[],
            is_worn: false,
            is_tailored: false,
            metre: 1.0,
        }
    }
}

pub(super) struct LoadedChoice {
    pub info: Arc<ItemInfo>,
    pub loaded: LoadedItem,
    pub worn: WornItem,
}

impl Choice {
    pub fn new(settings: SlotSettings) -> Self {
        Self {
            settings,
            variant_steps: 0,
            draw: None,
            textures: HashMap::new(),
            made_for: None,
        }
    }

    pub fn set(&mut self, item: Option<ModelResource>, variant: &str) {
        (
            self.settings.item,
            self.settings.variant,
            self.variant_steps,
        ) = (item, variant.into(), 0);
    }

    /// `None` while a file is loading. A variant that cannot be had is noted in `minor`, and left off.
    pub fn load(
        &mut self,
        model: &ModelResource,
        &Wearer {
            catalog,
            character,
            slots,
            is_worn,
            is_tailored,
            metre,
        }: &Wearer,
        resources: &ResourceManager,
        minor: &mut Vec<Problem>,
    ) -> Option<Result<LoadedChoice, Problem>> {
        let info = match ItemInfo::of(model, catalog, resources)? {
            Ok(info) => info,
            Err(problem) => return Some(Err(problem)),
        };
        let (
            ItemInfo {
                path,
                files,
                variants,
                ..
            },
            slot,
        ) = (&*info, self.settings.slot.clone());
        // A folder such as `misc` says nothing about the slot.
        let folder = info.folder.as_ref().filter(|&slot| {
            Slot::DEFAULTS.contains(slot) || slots.iter().any(|other| other.slot == *slot)
        });
        let (own, fix) = match &info.slot {
            None => (folder, "move it to that slot's folder"),
            Some(own) => (Some(own), "change the Slot of its Outfit"),
        };
        if let Some(own) = own.filter(|&own| *own != slot) {
            let message =
                format!("it is an item for {own}, not for {slot}. Equip it in {own}, or {fix}.");
            return Some(Err(Problem::new(
                ProblemKind::WrongSlot,
                path.display(),
                message,
            )));
        }

        let is_tailored = is_tailored && info.settings.tailor;
        let bone = if self.settings.bone.trim().is_empty() {
            &info.bone
        } else {
            &self.settings.bone
        }
        .clone();
        let may_be_held = info.settings.is_rigid || !bone.is_empty();
        let is_seated = may_be_held && is_worn;
        let owner = info
            .owner
            .as_ref()
            .filter(|owner| is_seated || is_tailored && owner.name != character);
        let named = info.made_for.filter(|_| is_seated || is_tailored);
        self.made_for = named.or(owner.map(|owner| owner.id)).map(|id| {
            self.made_for
                .take()
                .filter(|body| body.resource_uuid() == id)
                .unwrap_or_else(|| {
                    let mut body = resources.find_uuid(id);
                    import::start(resources, &mut body);
                    body
                })
        });
        let mut made_for = self.made_for.clone();
        if let Some(body) = &made_for
            && let Err(why) = import::outcome(resources, body)?
        {
            let message = format!(
                "the body that it was made for does not load, so it is only let out. {why}"
            );
            minor.push(Problem::new(ProblemKind::BadFile, path.display(), message));
            made_for = None;
        }

        let hold = match may_be_held {
            true => self.hold(&info, made_for.as_ref(), metre),
            false => Ok(Hold::default()),
        };
        let hold = match hold {
            Ok(hold) => hold,
            Err(problem) => return Some(Err(problem)),
        };

        // Place 0 is the item's own colours.
        let place = variants
            .iter()
            .position(|name| same_name(name, &self.settings.variant))
            .map_or(0, |index| index + 1);
        if place == 0 && !self.settings.variant.trim().is_empty() {
            let message = format!(
                "it has no variant \"{}\". Choose from {}.",
                self.settings.variant,
                listed(variants)
            );
            minor.push(Problem::new(
                ProblemKind::NotInCatalog,
                path.display(),
                message,
            ));
        }
        let place = (place + std::mem::take(&mut self.variant_steps)) % (variants.len() + 1);
        self.settings.variant = place
            .checked_sub(1)
            .map(|index| variants[index].clone())
            .unwrap_or_default();

        let variant = self.settings.variant.clone();
        let recolour = info
            .recolours
            .iter()
            .find(|own| !variant.is_empty() && same_name(&own.name, &variant))
            .map(|own| own.recolour.clone());
        let texture = files
            .textures
            .iter()
            .find(|(name, _)| recolour.is_none() && *name == variant);
        let maps = [texture.map(|(_, path)| path), files.normal_map.as_ref()].map(|path| {
            path.and_then(|path| self.texture(path, resources).map(|texture| (path, texture)))
        });
        if maps
            .iter()
            .flatten()
            .any(|(_, texture)| texture.is_loading())
        {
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

        let paint = Paint {
            recolour,
            palette_size: info.palette_size,
            texture,
            normal_map,
        };
        let (name, display_name, variants) = (
            info.name.clone(),
            info.display_name.clone(),
            variants.clone(),
        );
        let layer = [info.layer, self.settings.layer]
            .into_iter()
            .find(|&layer| layer != 0)
            .unwrap_or(slot.usual_layer());
        let worn = WornItem {
            slot,
            name,
            display_name,
            model: model.clone(),
            variant,
            variants,
            covered: false,
            icon: files.icon.clone(),
            tags: info.tags.clone(),
            made_for: made_for.clone(),
        };
        let loaded = LoadedItem {
            settings: info.settings.clone(),
            model: model.clone(),
            bone,
            hold,
            paint,
            covered: false,
            layer,
            made_for,
        };
        Some(Ok(LoadedChoice { info, loaded, worn }))
    }

    fn hold(
        &self,
        info: &ItemInfo,
        made_for: Option<&ModelResource>,

        metre: f32,
    ) -> Result<Hold, Problem> {
        let refuse = |whose, why| {
            Problem::new(
                ProblemKind::BadSetting,
                info.path.display(),
                format!("the Offset of its {whose} {why}."),
            )
        };
        let offset = self
            .settings
            .offset
            .matrix()
            .map_err(|why| refuse("slot", why))?
            * info.offset.matrix().map_err(|why| refuse("Outfit", why))?;
        let source = made_for
            .map(|body| fit::source_rig(body, &info.settings.name))
            .transpose()?;
        Ok(Hold {
            is_sized: info.settings.tailor,
            origin: info.origin,
            source,
            metre,
            offset,
        })
    }

    fn texture(&mut self, path: &Path, resources: &ResourceManager) -> Option<TextureResource> {
        if !self.textures.contains_key(path) {
            let texture = resources.try_request::<Texture>(path)?;
            import::try_again(resources, &texture);
            self.textures.insert(path.into(), texture);
        }
        self.textures.get(path).cloned()
    }
}
