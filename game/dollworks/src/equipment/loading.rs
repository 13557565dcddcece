//! Waits for the items of a pending look, and puts back each slot whose item is refused.

use super::{
    pending::{LoadedChoice, NextBody, PendingLook, Wearer},
    run::Run,
    slot::{Slot, SlotSettings},
    worn_item::WornItem,
};
use crate::{mesh::item::LoadedItem, problem::Problem};
use fyrox::asset::manager::ResourceManager;
use std::task::Poll;

/// `None` while any is loading.
pub(super) fn load_items(
    look: &mut PendingLook,
    run: &mut Run,
    slots: &[SlotSettings],
    metre: f32,
    resources: &ResourceManager,
) -> Option<(Vec<LoadedItem>, Vec<WornItem>)> {
    let (mut done, mut waiting, mut minor) = (Vec::new(), 0, Vec::new());
    for index in 0..look.choices.len() {
        if settle_draw(look, index, run, resources).is_pending() {
            waiting += 1;
            continue;
        }
        while let Some(model) = look.choices[index].settings.item.clone() {
            let (catalog, character) = (&*look.catalog, &*look.character);
            let wearer = Wearer {
                catalog,
                character,
                slots,
                is_worn: true,
                is_tailored: run.options.tailor,
                metre,
            };
            match look.choices[index].load(&model, &wearer, resources, &mut minor) {
                Some(Err(problem)) => {
                    let slot = look.choices[index].settings.slot.clone();
                    fall_back(look, run, &slot, problem);
                    continue;
                }
                Some(Ok(item)) => done.push(item),
                None => waiting += 1,
            }
            break;
        }
    }
    minor.into_iter().for_each(|problem| run.refuse(problem));
    let body = usize::from(matches!(look.body, NextBody::Loading(_)));
    // Putting it all together counts as one more step.
    look.progress = done.len() as f32 / (done.len() + waiting + body + 1) as f32;

    let covers = |a: usize, b: usize| a != b && done[a].info.covers.contains(&done[b].worn.slot);
    // Of two items that cover each other, the earlier slot's shows.
    let is_covered = |b| (0..done.len()).any(|a| covers(a, b) && !(covers(b, a) && b < a));
    let covered: Vec<bool> = (0..done.len()).map(is_covered).collect();
    let items =
        done.into_iter()
            .zip(covered)
            .map(|(LoadedChoice { loaded, worn, .. }, covered)| {
                (
                    LoadedItem { covered, ..loaded },
                    WornItem { covered, ..worn },
                )
            });
    (waiting == 0).then(|| items.unzip())
}

/// A slot whose item is refused goes back to what it has on, and if that is the one refused, to nothing.
pub(super) fn fall_back(look: &mut PendingLook, run: &mut Run, slot: &Slot, problem: Problem) {
    run.refuse(problem);
    look.transfer.take_if(|own| own.slot == *slot);
    for choice in look
        .choices
        .iter_mut()
        .filter(|choice| choice.settings.slot == *slot)
    {
        let is_other = |old: &&WornItem| {
            Some(&old.model) != choice.settings.item.as_ref()
                || old.variant != choice.settings.variant
        };
        match run.shown_in(slot).filter(is_other) {
            Some(old) => choice.set(Some(old.model.clone()), &old.variant),
            None => choice.set(None, ""),
        }
    }
}

fn settle_draw(
    look: &mut PendingLook,
    index: usize,
    run: &Run,
    resources: &ResourceManager,
) -> Poll<()> {
    let choice = &mut look.choices[index];
    if let (Some(draw), Some(item)) = (&mut choice.draw, &mut choice.settings.item) {
        let shelf = look.catalog.shelf(&look.character, &choice.settings.slot);
        if !std::task::ready!(draw.settle(item, shelf, &look.catalog, resources)) {
            let kept = run
                .shown_in(&choice.settings.slot)
                .filter(|_| !choice.settings.may_be_empty);
            choice.set(
                kept.map(|own| own.model.clone()),
                kept.map_or("", |own| &own.variant),
            );
        }
    }
    choice.draw = None;
    Poll::Ready(())
}
