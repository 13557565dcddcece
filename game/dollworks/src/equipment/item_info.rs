//! What an item's file, and its place in the catalog, say about it. It is read once for all who wear it.

use super::{
    catalog::{Catalog, Character},
    names::same_name,
    outfit::{HideSkin, Outfit, Variant},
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
use dollworks_core::rig;
use dollworks_core::{
    cache::Cache,
    rig::{FitOptions, Offset, Origin},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{Uuid, algebra::Vector2},
    resource::model::ModelResource,
};
use std::{path::PathBuf, sync::Arc};

/// Holds no model, so that the cache does not keep files loaded.
pub(super) struct ItemInfo {
    pub settings: Arc<ItemSettings>,
    pub path: PathBuf,
    pub name: String,
    pub display_name: String,
    // From here to `weight`, each is from its Outfit. So a plain model has no slot.
    pub slot: Option<Slot>,
    pub layer: i32,
    pub covers: Vec<Slot>,
    pub recolours: Vec<Variant>,
    pub palette_size: Vector2<u32>,
    pub bone: String,
    pub origin: Origin,
    pub offset: Offset,
    pub tags: Vec<String>,
    pub weight: f32,
    /// The id of the body that its Outfit names.
    pub made_for: Option<Uuid>,
    /// The character in whose folder it is.
    pub owner: Option<Character>,
    /// The slot in whose folder it is.
    pub folder: Option<Slot>,
    /// Its textures in the catalog.
    pub files: Item,
    /// The names of the recolours and of the textures.
    pub variants: Vec<String>,
}

static ITEMS: Cache<(ItemId, u64), ItemInfo> = Cache::small("equipment items");

impl ItemInfo {
    /// `None` while the model is loading.
    pub fn of(
        model: &ModelResource,
        catalog: &Catalog,
        resources: &ResourceManager,
    ) -> Option<Result<Arc<Self>, Problem>> {
        let Some(id) = fit::id_of(model) else {
            return import::outcome(resources, model)?.err().map(Err);
        };
        Some(ITEMS.get((id, catalog.stamp), || {
            let path = import::outcome(resources, model).transpose()?.unwrap_or_default();
            let info = Self::read(id, path, model, catalog);
            let why = "the Weight of its Outfit is outside 0 to 1. Use 1 for a common item, and less for a rare one.";
            match (0.0..=1.0).contains(&info.weight) {
                true => Ok(info),
                false => Err(Problem::new(ProblemKind::BadSetting, info.path.display(), why)),
            }
        }))
    }

    fn read(id: ItemId, path: PathBuf, model: &ModelResource, catalog: &Catalog) -> Self {
        let (folder, files) = catalog
            .shelved(&path)
            .map(|(slot, item)| (slot, item.clone()))
            .unzip();
        let (outfit, files) = (Outfit::of(model), files.unwrap_or_default());
        let (slot, outfit) = (
            outfit.as_ref().map(|outfit| (*outfit.slot).clone()),
            outfit.unwrap_or_default(),
        );

        let own = outfit
            .variants
            .iter()
            .map(|variant| variant.name.trim().to_owned());
        let textures = files.textures.iter().map(|(name, _)| name.clone());
        let textures =
            textures.filter(|name| !outfit.variants.iter().any(|own| same_name(&own.name, name)));
        let variants = own
            .chain(textures)
            .filter(|name| !name.is_empty())
            .collect();

        let name = shelf::stem(&path);
        let display_name = Some(outfit.display_name.trim().to_owned())
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| readable(&name));
        let (covers, recolours, palette_size) = (
            outfit.covers.take(),
            outfit.variants.take(),
            *outfit.palette_size,
        );
        let (is_rigid, live) =
            survey(model, &outfit.meshes, import::has_extension(&path, "rgs")).unwrap_or_default();
        let settings = Arc::new(ItemSettings {
            is_rigid,
            live,
            id,
            name: path.display().to_string(),
            fit: FitOptions {
                renames: outfit.renames.take(),
                meshes: outfit.meshes.take(),
                bone: String::new(),
            },
            hides_skin: *outfit.hide_skin == HideSkin::Automatic,
            hides: outfit.hides.take(),
            tailor: *outfit.tailor,
            skin: outfit.skin_materials.take(),
            springs: outfit.springs.take(),
            clip: outfit.clip.take(),
        });
        Self {
            layer: *outfit.layer,
            bone: outfit.bone.trim().into(),
            origin: *outfit.origin,
            offset: *outfit.offset,
            tags: outfit
                .tags
                .iter()
                .map(|tag| tag.trim().to_owned())
                .filter(|tag| !tag.is_empty())
                .collect(),
            weight: *outfit.weight,
            made_for: outfit.made_for.as_ref().map(|body| body.resource_uuid()),
            owner: catalog
                .owner(&path)
                .and_then(|name| catalog.character(name))
                .cloned(),
            settings,
            path,
            name,
            display_name,
            slot,
            covers,
            recolours,
            palette_size,
            folder,
            files,
            variants,
        }
    }
}

/// Whether the item is rigid, and its other nodes. Fitting it reports whatever is wrong.
fn survey(
    model: &ModelResource,
    meshes: &[String],
    is_prefab: bool,
) -> Option<(bool, Vec<LiveNode>)> {
    let model = model.data_ref();
    let graph = &model.as_loaded_ref()?.get_scene().graph;
    let part = Skeleton::of_part(graph, graph.get_root()).ok()?;
    let is_rigid = rig::pick(&part.rig, meshes)
        .ok()?
        .iter()
        .all(|skin| skin.rigid);
    Some((is_rigid, live::plan(graph, &part, meshes, is_prefab)))
}

/// `twin_buns` gives "Twin buns".
fn readable(name: &str) -> String {
    text::capitalised(&name.replace('_', " "))
}
