//! Reads what an item's file, and its folder in the catalog, say about it. The result is cached, so
//! it is read once for all who wear the item.
//!
//! A "rigid" item has no skin weights, so one bone holds it, as a hand holds a sword.

use super::{
    catalog::{Catalog, Character},
    names::same_name,
    outfit::{HideSkin, Outfit, Variant},
    renamed_meshes,
    shelf::{self, Item},
    slot::Slot,
};
use crate::{
    import,
    mesh::{
        fit::{self, ItemId},
        item::ItemSettings,
        live::{self, LiveNode},
    },
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
    text,
};
use dollworks_core::{
    cache::Cache,
    rig::{self, FitOptions, Holster, Offset, Origin, SecondGrip, StrikingCapsule},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{Uuid, algebra::Vector2},
    resource::model::ModelResource,
};
use std::{path::PathBuf, sync::Arc};

/// The facts about an item that are the same for every wearer.
///
/// The fields from `slot` to `weight` are copied from the item's [`Outfit`] script. A plain model
/// has no slot, and the defaults for the rest. No model is held here, so that the cache does not
/// keep files loaded.
pub(super) struct ItemInfo {
    /// What the mesh pipeline needs to know about the item.
    pub settings: Arc<ItemSettings>,
    /// The path of its model file or prefab.
    pub path: PathBuf,
    /// The name of its file, without the extension.
    pub name: String,
    /// The name that players see.
    pub display_name: String,
    /// The one slot that it goes in.
    pub slot: Option<Slot>,
    /// It lies over items of lower layers. 0 takes its slot's layer.
    pub layer: i32,
    /// The slots whose items are hidden while it is worn.
    pub covered_slots: Vec<Slot>,
    /// The variants that its Outfit defines.
    pub recolours: Vec<Variant>,
    /// The columns and rows of cells in its texture, for palette variants.
    pub palette_size: Vector2<u32>,
    /// For a rigid item: the bone that holds it where its slot names none.
    pub bone: String,
    /// For a rigid item: where its model's origin is.
    pub origin: Origin,
    /// For a rigid item: how it is moved on every wearer.
    pub offset: Offset,
    /// For an item in a hand: where the other hand holds it.
    pub second_grip: SecondGrip,
    /// For an item in a hand: what it strikes with.
    pub striking_shape: StrikingCapsule,
    /// For an item in a hand: where it is put away.
    pub holster: Holster,
    /// The words by which a random look asks for it or rules it out. Blank ones are left out.
    pub tags: Vec<String>,
    /// How often a random look takes it, from 0 for never to 1 for a common item.
    pub weight: f32,
    /// The id of the body that its Outfit says it was modelled on.
    pub made_for_body_id: Option<Uuid>,
    /// The character in whose folder it is.
    pub folder_character: Option<Character>,
    /// The slot in whose folder it is.
    pub folder_slot: Option<Slot>,
    /// Its entry in the catalog, which lists its textures. It is empty for an item from elsewhere.
    pub catalog_entry: Item,
    /// The names of all its variants: the recolours, and then the textures.
    pub variants: Vec<String>,
}

/// The items that have been read, by their ids and the `listing_id` of the catalog that they were
/// read for.
static ITEMS: Cache<(ItemId, u64), ItemInfo> = Cache::small("equipment items");

impl ItemInfo {
    /// Reads an item, or finds it in the cache. `None` while the model is loading.
    pub fn of(
        model: &ModelResource,
        catalog: &Catalog,
        resources: &ResourceManager,
    ) -> Option<Result<Arc<Self>, Problem>> {
        let Some(id) = fit::id_of(model) else {
            // A model has no id while it is loading, or if it has failed to load.
            return match import::outcome(resources, model) {
                Some(Err(problem)) => Some(Err(problem)),
                Some(Ok(_)) | None => None,
            };
        };

        Some(ITEMS.get((id, catalog.listing_id), || {
            let path = import::outcome(resources, model)
                .transpose()?
                .unwrap_or_default();
            renamed_meshes::mend(model);
            let info = Self::read(id, path, model, catalog);
            info.check_numbers()?;
            Ok(info)
        }))
    }

    fn check_numbers(&self) -> Result<(), Problem> {
        let reason = if !(0.0..=1.0).contains(&self.weight) {
            "the Weight of its Outfit is outside 0 to 1. Use 1 for a common item, and less for a rare one."
        } else if !self.second_grip.is_valid() {
            "the Second Grip of its Outfit is not within 2 m of the first, so it is not put on. Give it in metres."
        } else if !self.striking_shape.is_valid() {
            "the Striking Shape of its Outfit is not within 10 m of the grip, or has a negative Radius, so it is not put on. Give it in metres."
        } else {
            return Ok(());
        };
        Err(Problem::new(
            ProblemKind::BadSetting,
            self.path.display(),
            reason,
        ))
    }

    /// Gathers the facts from a loaded model, its Outfit script if it has one, and the catalog.
    fn read(id: ItemId, path: PathBuf, model: &ModelResource, catalog: &Catalog) -> Self {
        let (folder, files) = match catalog.item_at_path(&path) {
            Some((slot, item)) => (Some(slot), item.clone()),
            None => (None, Item::default()),
        };

        let outfit = Outfit::of(model);
        let slot = outfit.as_ref().map(|outfit| (*outfit.slot).clone());
        let outfit = outfit.unwrap_or_default();
        let variants = variant_names(&outfit.variants, &files);

        let name = shelf::stem(&path);
        let display_name = match outfit.display_name.trim() {
            "" => display_name_from_file(&name),
            given => given.to_owned(),
        };

        let is_prefab = import::has_extension(&path, "rgs");
        let Contents {
            is_rigid,
            live_nodes,
        } = Contents::of(model, &outfit.meshes, is_prefab).unwrap_or_default();
        let settings = Arc::new(ItemSettings {
            is_rigid,
            live_nodes,
            id,
            name: path.display().to_string(),
            fit: FitOptions {
                renames: outfit.renames.take(),
                meshes: outfit.meshes.take(),
                ..FitOptions::default()
            },
            hides_skin: *outfit.hide_skin == HideSkin::Automatic,
            names_to_hide: outfit.hides.take(),
            tailor: *outfit.tailor,
            skin_materials: outfit.skin_materials.take(),
            springs: outfit.springs.take(),
            clip: outfit.clip.take(),
        });

        Self {
            layer: *outfit.layer,
            bone: outfit.bone.trim().into(),
            origin: *outfit.origin,
            offset: *outfit.offset,
            second_grip: *outfit.second_grip,
            striking_shape: *outfit.striking_shape,
            holster: *outfit.holster,
            tags: outfit
                .tags
                .iter()
                .map(|tag| tag.trim().to_owned())
                .filter(|tag| !tag.is_empty())
                .collect(),
            weight: *outfit.weight,
            made_for_body_id: outfit.made_for.as_ref().map(|body| body.resource_uuid()),
            folder_character: catalog
                .folder_character_name(&path)
                .and_then(|name| catalog.character(name))
                .cloned(),
            settings,
            path,
            name,
            display_name,
            slot,
            covered_slots: outfit.covers.take(),
            recolours: outfit.variants.take(),
            palette_size: *outfit.palette_size,
            folder_slot: folder,
            catalog_entry: files,
            variants,
        }
    }
}

/// The names of an item's variants: its recolours, and then the textures that no recolour is named
/// like. Empty names are left out.
fn variant_names(recolours: &[Variant], files: &Item) -> Vec<String> {
    let recolour_names = recolours
        .iter()
        .map(|recolour| recolour.name.trim().to_owned());
    let texture_names = files
        .textures
        .iter()
        .map(|(name, _)| name.clone())
        .filter(|name| {
            !recolours
                .iter()
                .any(|recolour| same_name(&recolour.name, name))
        });
    recolour_names
        .chain(texture_names)
        .filter(|name| !name.is_empty())
        .collect()
}

/// What the nodes of an item's model show about it.
#[derive(Default)]
struct Contents {
    /// Whether all the chosen meshes are rigid, as a sword's are.
    is_rigid: bool,
    /// The nodes that it has besides its meshes: pivots, lights, sounds, particles and scripts.
    live_nodes: Vec<LiveNode>,
}

impl Contents {
    /// Looks at the named `meshes` of a model, or at all of them if none is named. `None` if that
    /// fails. The reason is not kept, since fitting the item fails in the same way and reports it.
    fn of(model: &ModelResource, meshes: &[String], is_prefab: bool) -> Option<Self> {
        let model = model.data_ref();
        let graph = &model.as_loaded_ref()?.get_scene().graph;
        let part = Skeleton::of_part(graph, graph.get_root()).ok()?;
        // `pick` returns the surfaces of the named meshes.
        let is_rigid = rig::pick(&part.rig, meshes)
            .ok()?
            .iter()
            .all(|skin| skin.has_no_skin_weights);
        Some(Self {
            is_rigid,
            live_nodes: live::plan(graph, &part, meshes, is_prefab),
        })
    }
}

/// Makes a name for players from a file's name: `twin_buns` gives "Twin buns".
fn display_name_from_file(name: &str) -> String {
    text::capitalised(&name.replace('_', " "))
}
