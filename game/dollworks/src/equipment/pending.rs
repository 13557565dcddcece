//! The look that a character is about to have, and the loading of each slot's item.
//!
//! A "look" is a character's whole appearance: its body, its items and its shape. An `Outfit` is
//! the script on an item's prefab that describes the item. To "tailor" an item is to reshape it for
//! its wearer's body. A rigid item, such as a sword, is "held" by one bone.

use super::{
    catalog::Catalog,
    item_info::ItemInfo,
    item_steps::ItemSteps,
    messages::EquipmentMessage,
    names::same_name,
    own_item_name::{NONE, OwnItemName},
    random_pick::RandomPick,
    slot::{Slot, SlotSettings},
    transfer::Transfer,
    worn_item::WornItem,
};
use crate::{
    import,
    mesh::{
        Paint, fit,
        item::{ItemSettings, LoadedItem},
        pipeline::LookJob,
    },
    problem::{Problem, ProblemKind, listed},
    skeleton::Skeleton,
};
use dollworks_core::{rig::Hold, tailor::BodyShape};
use fyrox::{
    asset::manager::ResourceManager,
    core::{Uuid, pool::Handle},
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

/// The whole look that a character should have, while it is prepared. Requests edit it.
pub(super) struct PendingLook {
    /// The list of the game's bodies and items, in which names are looked up.
    pub catalog: Arc<Catalog>,
    /// The catalog's name for the wanted body.
    pub character: String,
    /// How far that body has got.
    pub body: NextBody,
    /// The request that chose the body, if any other body would do as well, as for "next" or
    /// "random". It can be repeated if the body turns out to be unusable.
    pub retry_request: Option<EquipmentMessage>,
    /// What is wanted in each slot.
    pub slot_choices: Vec<SlotChoice>,
    /// The wanted body shape.
    pub shape: BodyShape,
    /// Whether the shape is random, or was carried over from another body. What this body cannot
    /// have of such a shape is left out with no report.
    pub is_shape_optional: bool,
    /// How far the meshes have got.
    pub meshes: NextMeshes,
    /// The fraction of the work that is done, from 0 to 1.
    pub progress: f32,
    /// The drop or pick-up that happens when the look is shown.
    pub transfer: Option<Transfer>,
}

/// The state of a pending look's body.
pub(super) enum NextBody {
    /// The body on show stays.
    Same,
    /// Another body's file is loading.
    Loading(ModelResource),
    /// Another body is in the scene, disabled until its clothes are ready.
    Parked {
        root: Handle<Node>,
        skeleton: Skeleton,
    },
}

/// The state of a pending look's meshes.
pub(super) enum NextMeshes {
    /// The look waits for files, or for room in the scene's work budget.
    Waiting {
        /// How many ticks the work budget has put it off for.
        ticks_waited: u32,
    },
    /// The mesh pipeline has the look. `worn` and `loaded` list the same items in the same order.
    Started {
        job: Arc<LookJob>,
        worn: Vec<WornItem>,
        loaded: Vec<LoadedItem>,
        /// The slots in which the look takes off what the body comes with.
        bare_slots: Vec<Slot>,
    },
}

/// The item and variant that are wanted in one slot, and the files that are loading for them.
#[derive(Clone)]
pub(super) struct SlotChoice {
    /// The slot's settings, with the wanted item and variant.
    pub settings: SlotSettings,
    /// How many variants to step forward from the one in `settings`. A prefab's variants are known
    /// only once it has loaded, so "the next variant" and "a random variant" wait here until then.
    pub variant_steps: usize,
    /// The steps to another item that wait for the bodies of lenders to load.
    pub item_steps: Option<ItemSteps>,
    /// Whether the item gives way to what the body comes with in the slot, if it has anything there.
    pub yields_to_own_item: bool,
    /// The random pick that chose the item, until the item's tags and weight have been checked.
    pub random_pick: Option<Box<RandomPick>>,
    /// The textures requested so far. Holding them keeps them loading between ticks.
    textures: HashMap<PathBuf, TextureResource>,
    /// The body that the item was made for, once it has been requested. It is held likewise.
    made_for: Option<ModelResource>,
}

/// What loading an item needs to know of its wearer.
pub(super) struct Wearer<'a> {
    /// The catalog that the wearer uses.
    pub catalog: &'a Catalog,
    /// The catalog's name for the wearer's body.
    pub character: &'a str,
    /// All the wearer's slots.
    pub slots: &'a [SlotSettings],
    /// Whether there is a wearer. It is false for an item on the ground, or in an icon.
    pub has_wearer: bool,
    /// Whether the wearer's manager reshapes items for its body.
    pub tailors_items: bool,
    /// The length of a metre in the units of the wearer's model.
    pub units_per_metre: f32,
}

impl<'a> Wearer<'a> {
    /// Stands in for the wearer of an item on the ground, or in an icon.
    pub fn nobody(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            character: "",
            slots: &[],
            has_wearer: false,
            tailors_items: false,
            units_per_metre: 1.0,
        }
    }
}

/// A slot's item, with all its files loaded.
pub(super) struct LoadedChoice {
    /// The slots whose items are hidden while it is worn.
    pub covered_slots: Vec<Slot>,
    /// The item as the mesh pipeline takes it.
    pub loaded: LoadedItem,
    /// The item as a game sees it.
    pub worn: WornItem,
}

/// A texture that has been requested, with its path for messages.
struct RequestedTexture<'a> {
    path: &'a Path,
    texture: TextureResource,
}

impl SlotChoice {
    /// Starts with the item and variant that the settings name.
    pub fn new(settings: SlotSettings) -> Self {
        Self {
            settings,
            variant_steps: 0,
            item_steps: None,
            yields_to_own_item: false,
            random_pick: None,
            textures: HashMap::new(),
            made_for: None,
        }
    }

    /// Replaces the wanted item and variant. `None` leaves what the body comes with.
    pub fn set(&mut self, item: Option<ModelResource>, variant: &str) {
        self.settings.item = item;
        self.settings.variant = variant.into();
        self.settings.own_item.clear();
        self.variant_steps = 0;
        self.item_steps = None;
        self.yields_to_own_item = false;
    }

    /// Takes the slot's item off, which leaves what the body comes with there.
    pub fn clear(&mut self) {
        self.set(None, "");
    }

    /// Empties the slot, also of what the body comes with.
    pub fn strip(&mut self) {
        self.clear();
        self.settings.own_item = NONE.into();
    }

    /// Polls the files that the item `model` needs, and returns `None` while any is loading. An
    /// error refuses the item. A problem that it can be worn with, such as an unknown variant, is
    /// added to `warnings`.
    pub fn load(
        &mut self,
        model: &ModelResource,
        wearer: &Wearer,
        resources: &ResourceManager,
        warnings: &mut Vec<Problem>,
    ) -> Option<Result<LoadedChoice, Problem>> {
        self.try_load(model, wearer, resources, warnings)
            .transpose()
    }

    /// Does the work of [`Self::load`]. `Ok(None)` means that a file is still loading.
    fn try_load(
        &mut self,
        model: &ModelResource,
        wearer: &Wearer,
        resources: &ResourceManager,
        warnings: &mut Vec<Problem>,
    ) -> Result<Option<LoadedChoice>, Problem> {
        let Some(info) = ItemInfo::of(model, wearer.catalog, resources).transpose()? else {
            return Ok(None);
        };
        if !matches!(self.settings.own_item.trim(), "" | NONE) {
            return self.load_own_item(model, &info, wearer).map(Some);
        }
        self.check_slot(&info, wearer.slots)?;

        let bone = self.holding_bone(&info);
        let may_be_held = info.settings.is_rigid || !bone.is_empty();

        self.request_made_for(made_for_id(&info, wearer, may_be_held), resources);
        let mut made_for = self.made_for.clone();
        if let Some(body) = &made_for {
            let Some(outcome) = import::outcome(resources, body) else {
                return Ok(None);
            };
            // Without that body, tailoring can only let the item out, which loosens it to clear
            // the wearer.
            if let Err(reason) = outcome {
                let message = format!(
                    "the body that it was made for does not load, so it is only let out. {reason}"
                );
                warnings.push(item_problem(&info, ProblemKind::BadFile, message));
                made_for = None;
            }
        }

        if self.settings.is_put_away && !may_be_held {
            warnings.push(fit::not_in_hand(&info.settings.name));
        }
        let hold = if may_be_held {
            self.hold(&info, made_for.as_ref(), wearer.units_per_metre)?
        } else {
            Hold::default()
        };

        self.resolve_variant(&info, warnings);
        let Some(paint) = self.load_paint(&info, resources)? else {
            return Ok(None);
        };

        let worn = WornItem {
            slot: self.settings.slot.clone(),
            name: info.name.clone(),
            display_name: info.display_name.clone(),
            model: model.clone(),
            variant: self.settings.variant.clone(),
            variants: info.variants.clone(),
            // Whether another item hides this one is set later, in `loading.rs`.
            covered: false,
            is_put_away: self.settings.is_put_away,
            icon: info.catalog_entry.icon.clone(),
            tags: info.tags.clone(),
            own_item: String::new(),
            comes_with_body: false,
            made_for_body: made_for.clone(),
        };
        let loaded = LoadedItem {
            settings: info.settings.clone(),
            model: model.clone(),
            bone,
            hold,
            paint,
            covered: false,
            layer: self.layer(&info),
            kind: self.settings.kind(),
            made_for_body: made_for,
        };
        Ok(Some(LoadedChoice {
            covered_slots: info.covered_slots.clone(),
            loaded,
            worn,
        }))
    }

    /// Takes one of the things that the character in `body` comes with. `info` is that of its file.
    fn load_own_item(
        &self,
        body: &ModelResource,
        info: &ItemInfo,
        wearer: &Wearer,
    ) -> Result<LoadedChoice, Problem> {
        let rig = fit::source_rig(body, &info.settings.name)?;
        let outfit = rig.first_outfit();
        let wanted = &self.settings.own_item;
        let Some(item) = outfit.index_of(wanted).map(|index| &outfit.items[index]) else {
            return Err(item_problem(
                info,
                ProblemKind::NotInCatalog,
                outfit.missing_item_message(wanted),
            ));
        };
        let kind = self.settings.kind();
        let is_in_right_slot = kind
            .is_none_or(|kind| kind == item.kind || (kind.is_in_hand() && item.kind.is_in_hand()));
        if !is_in_right_slot {
            let slot = Slot::usual_for(item.kind);
            let message = format!(
                "its {} is an item for {slot}, not for {}. Equip it in {slot}.",
                item.name, self.settings.slot
            );
            return Err(item_problem(info, ProblemKind::WrongSlot, message));
        }

        let lender = info
            .folder_character
            .as_ref()
            .map_or(&info.name, |character| &character.name);
        let name = OwnItemName {
            lender: Some(lender),
            item: &item.name,
        };
        let loaded = LoadedItem {
            bone: self.settings.bone.clone(),
            hold: self.hold(info, Some(body), wearer.units_per_metre)?,
            layer: self.settings.layer_or_usual(),
            kind,
            made_for_body: Some(body.clone()),
            ..LoadedItem::new(
                ItemSettings::of_own_item(info.settings.id, &name.text(), item),
                body,
            )
        };
        Ok(LoadedChoice {
            covered_slots: Vec::new(),
            loaded,
            worn: WornItem::of_own_item(&self.settings, name.text(), body, item),
        })
    }

    /// Refuses an item that is meant for another slot, going by its Outfit or else its folder.
    fn check_slot(&self, info: &ItemInfo, slots: &[SlotSettings]) -> Result<(), Problem> {
        // A folder that is named after no slot, such as `misc`, says nothing.
        let folder_slot = info.folder_slot.as_ref().filter(|&slot| {
            Slot::DEFAULTS.contains(slot) || slots.iter().any(|other| other.slot == *slot)
        });
        let (item_slot, remedy) = match (&info.slot, folder_slot) {
            (Some(outfit_slot), _) => (outfit_slot, "change the Slot of its Outfit"),
            (None, Some(folder_slot)) => (folder_slot, "move it to that slot's folder"),
            (None, None) => return Ok(()),
        };

        let slot = &self.settings.slot;
        if item_slot == slot {
            return Ok(());
        }
        let message = format!(
            "it is an item for {item_slot}, not for {slot}. Equip it in {item_slot}, or {remedy}."
        );
        Err(item_problem(info, ProblemKind::WrongSlot, message))
    }

    /// Returns the name of the bone that holds a rigid item: the slot's, or else the Outfit's. It
    /// is empty if neither names one.
    fn holding_bone(&self, info: &ItemInfo) -> String {
        if self.settings.bone.trim().is_empty() {
            info.bone.clone()
        } else {
            self.settings.bone.clone()
        }
    }

    /// Returns the item's layer, which puts it over items of lower layers. It is the Outfit's, or
    /// else the slot's, or else the usual one. 0 means "not set".
    fn layer(&self, info: &ItemInfo) -> i32 {
        if info.layer != 0 {
            info.layer
        } else {
            self.settings.layer_or_usual()
        }
    }

    /// Makes `made_for` the body with this id, and starts to load it unless it was that already.
    fn request_made_for(&mut self, id: Option<Uuid>, resources: &ResourceManager) {
        let Some(id) = id else {
            self.made_for = None;
            return;
        };
        if let Some(body) = &self.made_for
            && body.resource_uuid() == id
        {
            return;
        }

        let mut body: ModelResource = resources.find_uuid(id);
        import::start(resources, &mut body);
        self.made_for = Some(body);
    }

    /// Gathers the settings for holding a rigid item. The Outfit's offset is applied to the item
    /// first, and then the slot's.
    fn hold(
        &self,
        info: &ItemInfo,
        made_for: Option<&ModelResource>,
        units_per_metre: f32,
    ) -> Result<Hold, Problem> {
        let bad_offset = |owner: &str, reason: &str| {
            let message = format!("the Offset of its {owner} {reason}.");
            item_problem(info, ProblemKind::BadSetting, message)
        };
        let slot_offset = self
            .settings
            .offset
            .matrix()
            .map_err(|reason| bad_offset("slot", reason))?;
        let outfit_offset = info
            .offset
            .matrix()
            .map_err(|reason| bad_offset("Outfit", reason))?;

        let item_name = &info.settings.name;
        // The rig of the body that the item was made for.
        let source = made_for
            .map(|body| fit::source_rig(body, item_name))
            .transpose()?;
        Ok(Hold {
            // The host is the wearer.
            is_resized_for_host: info.settings.tailor,
            // Which point of the item's model goes in the grip, or on the head.
            origin: info.origin,
            made_for_body: source,
            host_units_per_metre: units_per_metre,
            offset: slot_offset * outfit_offset,
            second_grip: info.second_grip,
            striking_shape: info.striking_shape,
            holster: self.settings.is_put_away.then_some(info.holster),
        })
    }

    /// Applies `variant_steps`, and leaves the variant's name in the settings as the item spells
    /// it. An unknown variant is added to `warnings`, and counts as the item's original colours.
    fn resolve_variant(&mut self, info: &ItemInfo, warnings: &mut Vec<Problem>) {
        let variants = &info.variants;
        let wanted = &self.settings.variant;
        let wanted_index = variants.iter().position(|name| same_name(name, wanted));
        if wanted_index.is_none() && !wanted.trim().is_empty() {
            let names = listed(variants);
            let message = format!("it has no variant \"{wanted}\". Choose from {names}.");
            warnings.push(item_problem(info, ProblemKind::NotInCatalog, message));
        }

        // Steps go round a cycle that has the original colours at 0, and then the variants.
        let start = wanted_index.map_or(0, |index| index + 1);
        let position = (start + self.variant_steps) % (variants.len() + 1);
        self.variant_steps = 0;
        self.settings.variant = if position == 0 {
            String::new()
        } else {
            variants[position - 1].clone()
        };
    }

    /// Gathers the variant's recolouring or texture, and the item's normal map. `Ok(None)` means
    /// that a texture is still loading.
    fn load_paint(
        &mut self,
        info: &ItemInfo,
        resources: &ResourceManager,
    ) -> Result<Option<Paint>, Problem> {
        let variant = &self.settings.variant;
        let recolour = info
            .recolours
            .iter()
            .find(|candidate| !variant.is_empty() && same_name(&candidate.name, variant))
            .map(|found| found.recolour.clone());
        // A variant of the Outfit takes precedence over a texture file of the same name.
        let albedo_path = if recolour.is_some() {
            None
        } else {
            let textures = &info.catalog_entry.textures;
            textures
                .iter()
                .find(|(name, _)| name == variant)
                .map(|(_, path)| path.as_path())
        };

        let albedo = self.request_texture(albedo_path, resources);
        let normal_map = self.request_texture(info.catalog_entry.normal_map.as_deref(), resources);

        let mut requested = albedo.iter().chain(&normal_map);
        if requested.clone().any(|map| map.texture.is_loading()) {
            return Ok(None);
        }
        if let Some(failed) = requested.find(|map| !map.texture.is_ok()) {
            return Err(Problem::new(
                ProblemKind::BadFile,
                failed.path.display(),
                "this texture cannot be read. Save it again as PNG or JPEG.",
            ));
        }

        Ok(Some(Paint {
            recolour,
            // How many cells the item's palette texture has, across and down.
            palette_size: info.palette_size,
            texture: albedo.map(|map| map.texture),
            normal_map: normal_map.map(|map| map.texture),
        }))
    }

    /// Returns the texture at `path`, if there is a path. The first call starts to load it, or
    /// retries it if it has failed before.
    fn request_texture<'a>(
        &mut self,
        path: Option<&'a Path>,
        resources: &ResourceManager,
    ) -> Option<RequestedTexture<'a>> {
        let path = path?;
        if !self.textures.contains_key(path) {
            let texture = resources.try_request::<Texture>(path)?;
            import::try_again(resources, &texture);
            self.textures.insert(path.into(), texture);
        }
        let texture = self.textures.get(path)?.clone();
        Some(RequestedTexture { path, texture })
    }
}

/// Returns the id of the body that the item was made for, if fitting it to this wearer needs that
/// body. It is the body that the Outfit names, or else that of the character whose folder it is in.
fn made_for_id(info: &ItemInfo, wearer: &Wearer, may_be_held: bool) -> Option<Uuid> {
    let is_held = may_be_held && wearer.has_wearer;
    let is_tailored = wearer.tailors_items && info.settings.tailor;
    if !is_held && !is_tailored {
        return None;
    }
    if info.made_for_body_id.is_some() {
        return info.made_for_body_id;
    }

    // A garment from the wearer's folder already fits, so tailoring it needs no other body.
    let owner = info.folder_character.as_ref()?;
    let is_needed = is_held || owner.name != wearer.character;
    is_needed.then_some(owner.id)
}

/// Makes a problem whose subject is the item's file.
fn item_problem(info: &ItemInfo, kind: ProblemKind, message: String) -> Problem {
    Problem::new(kind, info.path.display(), message)
}
