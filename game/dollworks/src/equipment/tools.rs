//! What the editor's tools need of an item that nobody wears.
//!
//! An `Outfit` is the script on an item's prefab that describes the item. A rigid item, such as a
//! sword, is "held" by one bone.

use super::{
    catalog::Catalog,
    item_info::ItemInfo,
    outfit::Outfit,
    pending::{SlotChoice, Wearer},
    slot::{Slot, SlotSettings},
};
use crate::{
    math::Mat4,
    mesh::{icon, item::LoadedItem, unworn::UnwornItem},
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
};
use dollworks_core::rig::{Fit, FitOptions, Hold, Rig};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};
use image::RgbaImage;
use std::sync::Arc;

/// Draws an item's icon, `pixels` wide and high. `settings` are those of the item's slot. Returns
/// `None` while a file is loading, so call it again later.
pub fn draw_icon(
    model: &ModelResource,
    settings: &SlotSettings,
    catalog: &Catalog,
    resources: &ResourceManager,
    pixels: u32,
) -> Option<Result<RgbaImage, Problem>> {
    // The slot of the item's Outfit wins, so that the item is not refused for being in another.
    let outfit_slot: Option<Slot> = ItemInfo::of(model, catalog, resources)?
        .ok()
        .and_then(|info| info.slot.clone());
    let settings = SlotSettings {
        bone: settings.bone.clone(),
        ..SlotSettings::new(outfit_slot.unwrap_or(settings.slot.clone()))
    };

    let wearer = Wearer::nobody(catalog);
    let mut ignored_warnings = Vec::new();
    let result =
        SlotChoice::new(settings).load(model, &wearer, resources, &mut ignored_warnings)?;
    Some(result.and_then(|choice| draw_loaded_item(&choice.loaded, pixels)))
}

fn draw_loaded_item(item: &LoadedItem, pixels: u32) -> Result<RgbaImage, Problem> {
    // A garment keeps its worn shape, and is not flattened as it is on the ground.
    let may_lie_flat = false;
    let unworn = UnwornItem::of(item, may_lie_flat)?;
    // The bone may be given as a role, such as Head. Any other name gives `None`.
    let holding_role = item.bone.parse().ok();
    Ok(icon::draw(&unworn, holding_role, pixels))
}

/// Works out how `body` holds an item whose prefab is open in the editor, at `root` in `graph`.
/// Returns `None` for an item that is not held.
pub fn hold_on(
    body: &Arc<Rig>,
    graph: &Graph,
    root: Handle<Node>,
    outfit: &Outfit,
) -> Result<Option<Grasp>, Problem> {
    let refuse = |reason: String| Problem::new(ProblemKind::BadSetting, "the Outfit", reason);
    let part = Skeleton::of_part(graph, root).map_err(refuse)?;
    let offset = outfit
        .offset
        .matrix()
        .map_err(|reason| refuse(format!("its Offset {reason}.")))?;

    // If the Outfit names a body that the item was made for, `body` is taken to be that one.
    let source = outfit.made_for.is_some().then(|| body.clone());
    let hold = Hold {
        is_resized_for_host: *outfit.tailor,
        origin: *outfit.origin,
        made_for_body: source,
        // The body's model is taken to be in metres.
        host_units_per_metre: 1.0,
        offset,
        ..Hold::default()
    };
    let options = FitOptions {
        meshes: outfit.meshes.to_vec(),
        bone: outfit.bone.to_string(),
        ..FitOptions::default()
    };

    let fit = Fit::plan_held(body, &part.rig, "the Outfit", &options, &hold)?;
    Ok(fit.held.as_ref().map(|held| Grasp {
        item_to_body: held.item_to_host,
        bone: held.bone,
        finger_local_transforms: held.fingers.clone(),
    }))
}

/// How a body holds a rigid item.
pub struct Grasp {
    /// The transform from the item's model space to the body's, in the body's bind pose.
    pub item_to_body: Mat4,
    /// The index of the bone that holds the item, in the body's rig.
    pub bone: usize,
    /// Each bone that closes round the item, with its local transform.
    pub finger_local_transforms: Vec<(usize, Mat4)>,
}
