//! What the editor's tools need of an item that nobody wears.

use super::{
    catalog::Catalog,
    item_info::ItemInfo,
    outfit::Outfit,
    pending::{Choice, Wearer},
    slot::{Slot, SlotSettings},
};
use crate::{
    math::Mat4,
    mesh::{icon, unworn::UnwornItem},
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

/// `None` while a file is loading. `settings` are those of its slot.
pub fn draw_icon(
    model: &ModelResource,
    settings: &SlotSettings,
    catalog: &Catalog,
    resources: &ResourceManager,
    pixels: u32,
) -> Option<Result<RgbaImage, Problem>> {
    let own: Option<Slot> = ItemInfo::of(model, catalog, resources)?
        .ok()
        .and_then(|info| info.slot.clone());
    let settings = SlotSettings {
        bone: settings.bone.clone(),
        ..SlotSettings::new(own.unwrap_or(settings.slot.clone()))
    };
    let item =
        Choice::new(settings).load(model, &Wearer::nobody(catalog), resources, &mut Vec::new())?;
    Some(item.and_then(|item| {
        Ok(icon::draw(
            &*UnwornItem::of(&item.loaded, false)?,
            item.loaded.bone.parse().ok(),
            pixels,
        ))
    }))
}

/// How `body` holds the item whose open prefab is at `root`. `None` for an item that is not held.
pub fn hold_on(
    body: &Arc<Rig>,
    graph: &Graph,
    root: Handle<Node>,
    outfit: &Outfit,
) -> Result<Option<Grasp>, Problem> {
    let refuse = |why: String| Problem::new(ProblemKind::BadSetting, "the Outfit", why);
    let part = Skeleton::of_part(graph, root).map_err(refuse)?;
    let offset = outfit
        .offset
        .matrix()
        .map_err(|why| refuse(format!("its Offset {why}.")))?;
    let source = outfit.made_for.is_some().then(|| body.clone());
    let hold = Hold {
        is_sized: *outfit.tailor,
        origin: *outfit.origin,
        source,
        metre: 1.0,
        offset,
    };
    let options = FitOptions {
        meshes: outfit.meshes.to_vec(),
        bone: outfit.bone.to_string(),
        ..FitOptions::default()
    };
    let fit = Fit::plan_held(body, &part.rig, "the Outfit", &options, &hold)?;
    Ok(fit.held.as_ref().map(|held| Grasp {
        placement: held.placement,
        bone: held.bone,
        fingers: held.fingers.clone(),
    }))
}

pub struct Grasp {
    /// From the item's space to the body's, in its bind pose.
    pub placement: Mat4,
    pub bone: usize,
    /// Each bone that closes round the item, with its local transform.
    pub fingers: Vec<(usize, Mat4)>,
}
