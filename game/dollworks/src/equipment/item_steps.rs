//! Steps through the items of a slot that are not files: those that lenders' bodies come with, and
//! then the wearer's own.
//!
//! They are known only once those bodies have loaded. So a step that leaves the catalog's items waits
//! here, and no body is loaded for it until then.

use super::{
    body_names::folder_of, catalog::Catalog, names::same_name, own_item_name::OwnItemName,
    own_items::OwnItems, slot::SlotSettings,
};
use crate::{import, mesh::fit};
use fyrox::{asset::manager::ResourceManager, resource::model::ModelResource};
use std::task::Poll;

/// Next and Previous requests for one slot that are yet to be carried out.
#[derive(Clone)]
pub(super) struct ItemSteps {
    /// The name of the item to step from. It is empty if the slot has no item.
    from: String,
    /// The number of steps forwards, less that of those back.
    pub count: isize,
    lenders: Vec<Lender>,
}

#[derive(Clone)]
struct Lender {
    name: String,
    body: ModelResource,
}

impl ItemSteps {
    /// Starts with no steps, and loads the bodies of those who lend to the `wearer`.
    pub fn start(
        from: String,
        catalog: &Catalog,
        wearer: &str,
        resources: &ResourceManager,
    ) -> Self {
        let others =
            (catalog.lenders()).filter(|lender| !same_name(&lender.name, folder_of(wearer)));
        let lenders = others.map(|lender| Lender {
            name: lender.name.clone(),
            body: lender.start_loading(resources),
        });
        Self {
            from,
            count: 0,
            lenders: lenders.collect(),
        }
    }

    /// The name of the item that the steps end on, or `None` if there is no item at all.
    /// `catalog_names` are those of the catalog's items for the slot, in their order.
    pub fn destination(
        &self,
        catalog_names: impl Iterator<Item = String>,
        settings: &SlotSettings,
        own_items: &OwnItems,
        resources: &ResourceManager,
    ) -> Poll<Option<String>> {
        if (self.lenders.iter()).any(|lender| import::outcome(resources, &lender.body).is_none()) {
            return Poll::Pending;
        }

        let mut names: Vec<String> = catalog_names.collect();
        for lender in &self.lenders {
            // A body that does not load lends nothing. That is reported when it is itself used.
            let Ok(rig) = fit::source_rig(&lender.body, &lender.name) else {
                continue;
            };
            let items = rig.first_outfit().items.iter();
            for item in items.filter(|item| Some(item.kind) == settings.kind()) {
                let name = OwnItemName {
                    lender: Some(&lender.name),
                    item: &item.name,
                };
                names.push(name.text());
            }
        }
        // The wearer's usual item is last, so that one step from it gives the catalog's first.
        names.extend(own_items.names_for(settings).into_iter().rev());

        let start = names.iter().position(|name| same_name(name, &self.from));
        Poll::Ready(step_wrapping(&names, start, self.count).cloned())
    }
}

/// Returns the element that is `step` places on from the index `start`, and wraps round the ends.
/// With no start, a step of 1 gives the first element and -1 gives the last.
pub(super) fn step_wrapping<T>(list: &[T], start: Option<usize>, step: isize) -> Option<&T> {
    let start = match start {
        Some(index) => index as isize,
        None if step > 0 => -1,
        None => 0,
    };
    let index = (start + step).checked_rem_euclid(list.len() as isize)?;
    list.get(index as usize)
}
