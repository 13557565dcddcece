//! What each request does to a [`PendingLook`]. Nothing here touches the scene.
//!
//! A pending look is the body, items and shape that a character is about to have. A "shelf" is the
//! list of the items that one character has for one slot.

use super::{
    body_names, body_shape,
    catalog::Character,
    item_steps::{ItemSteps, step_wrapping},
    look::Look,
    messages::{EquipmentMessage, ItemRef},
    names::same_name,
    own_item_name::{NONE, OWN, OwnItemName},
    own_items::OwnItems,
    pending::{NextBody, PendingLook, SlotChoice},
    random_pick::{RandomPick, TagRules},
    shelf,
    slot::{Slot, SlotSettings},
    topic::Topic,
    transfer::{ClaimedItem, Transfer},
    worn_item::WornItem,
};
use crate::{
    import,
    problem::{Problem, ProblemKind, listed},
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    asset::manager::ResourceManager,
    core::rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom},
    resource::model::ModelResource,
};
use std::task::{Poll, ready};

/// The variant name that gives an item its original colours.
const NO_VARIANT: &str = "";

/// The item that a slot last stepped to with Next or Previous. The next step starts from it even if
/// it was refused, so that a broken item can be stepped past.
pub(super) struct SlotCursor {
    slot: Slot,
    item_name: String,
}

/// Applies requests to one character's pending look, and collects their problems.
pub(super) struct RequestHandler<'a> {
    /// The look that the requests edit.
    pub pending_look: &'a mut PendingLook,
    /// The engine's resource manager.
    pub resources: &'a ResourceManager,
    /// The name of the character's node, which is the subject of problems.
    pub node_name: &'a str,
    /// The names of the bodies in the file of the body on show. Most files have one.
    pub bodies_in_file: &'a [String],
    /// The items of the look on show.
    pub shown_items: &'a [WornItem],
    /// At most one cursor for each slot.
    pub slot_cursors: &'a mut Vec<SlotCursor>,
    /// Whether steps and random looks skip the bodies that the catalog lists as rejected: those
    /// that are not humanoids, or do not load.
    pub humanoids_only: bool,
    /// The minimum and the maximum of a random look's shape.
    pub shape_limits: [&'a BodyShape; 2],
    /// The tags that a random look asks for or rules out.
    pub tags: &'a TagRules,
    /// Why requests, or parts of them, were refused.
    pub problems: Vec<(Topic, Problem)>,
}

impl RequestHandler<'_> {
    /// Applies one request. If it is refused, the reason is added to `problems`.
    pub fn handle(&mut self, request: EquipmentMessage) {
        self.update_retry_request(&request);
        let topic = Topic::of(&request);

        let result = match request {
            EquipmentMessage::Equip(slot, item) => self.equip(&slot, item, NO_VARIANT),
            EquipmentMessage::Unequip(slot) => self.unequip(&slot),
            EquipmentMessage::Next(slot) => self.step_item(&slot, 1),
            EquipmentMessage::Previous(slot) => self.step_item(&slot, -1),
            EquipmentMessage::SetVariant(slot, variant) => self.set_variant(&slot, &variant),
            EquipmentMessage::NextVariant(slot) => self.next_variant(&slot),
            EquipmentMessage::SetCharacter(name) => self.change_character(&name),
            EquipmentMessage::NextCharacter => self.step_character(1),
            EquipmentMessage::PreviousCharacter => self.step_character(-1),
            EquipmentMessage::ApplyLook(look) => {
                self.apply_look(&look);
                Ok(())
            }
            EquipmentMessage::Randomize(seed, character) => self.randomize(seed, character),
            // Any request rebuilds the look, so there is nothing to edit.
            EquipmentMessage::Refresh => Ok(()),
            EquipmentMessage::SetShape(shape) => self.set_shape(shape),
            EquipmentMessage::DropItem(slot) => self.drop_item(slot),
            EquipmentMessage::PutAway(slot) => self.set_put_away(&slot, true),
            EquipmentMessage::Draw(slot) => self.set_put_away(&slot, false),
            // Claiming the item needs the scene, so the caller does that and then calls `pick_up`.
            EquipmentMessage::PickUp(_) => Ok(()),
        };
        self.collect_problem(topic, result);
    }

    /// Equips a dropped item that has been claimed. It leaves the world when the look is shown.
    pub fn pick_up(&mut self, item: ClaimedItem) {
        match self.equip(
            &item.transfer.slot,
            ItemRef::Model(item.model),
            &item.variant,
        ) {
            Ok(()) => {
                if let Ok(choice) = self.choice(&item.transfer.slot) {
                    choice.settings.own_item = item.own_item;
                }
                self.pending_look.transfer = Some(item.transfer);
            }
            Err(problem) => self.problems.push((Topic::PickUp, problem)),
        }
    }

    /// Remembers a request for the next, the previous or a random character, so that it can be
    /// repeated if the body that it chose is unusable. A request for a particular body or look
    /// clears that.
    fn update_retry_request(&mut self, request: &EquipmentMessage) {
        match request {
            EquipmentMessage::NextCharacter
            | EquipmentMessage::PreviousCharacter
            | EquipmentMessage::Randomize(_, None) => {
                self.pending_look.retry_request = Some(request.clone());
            }
            EquipmentMessage::SetCharacter(_)
            | EquipmentMessage::ApplyLook(_)
            | EquipmentMessage::Randomize(..) => {
                self.pending_look.retry_request = None;
            }
            _ => {}
        }
    }

    fn drop_item(&mut self, slot: Slot) -> Result<(), Problem> {
        if !self.shown_items.iter().any(|item| item.slot == slot) {
            let message = format!("it has nothing to drop in its slot {slot}.");
            return Err(self.problem(ProblemKind::NoItem, message));
        }

        self.choice_to_empty(&slot)?.strip();
        // A transfer that claims no item on the ground is a plain drop.
        self.pending_look.transfer = Some(Transfer { slot, claim: None });
        Ok(())
    }

    fn set_shape(&mut self, shape: BodyShape) -> Result<(), Problem> {
        if let Err(reason) = shape.check() {
            let message = format!("in its Shape, {reason}.");
            return Err(self.problem(ProblemKind::BadSetting, message));
        }

        // The shape was asked for, so any of it that the body cannot have is to be reported.
        self.pending_look.shape = shape;
        self.pending_look.is_shape_optional = false;
        Ok(())
    }

    fn set_variant(&mut self, slot: &Slot, variant: &str) -> Result<(), Problem> {
        let choice = self.choice(slot)?;
        choice.settings.variant = variant.into();
        choice.variant_steps = 0;
        Ok(())
    }

    fn set_put_away(&mut self, slot: &Slot, is_put_away: bool) -> Result<(), Problem> {
        self.choice(slot)?.settings.is_put_away = is_put_away;
        Ok(())
    }

    fn next_variant(&mut self, slot: &Slot) -> Result<(), Problem> {
        self.choice(slot)?.variant_steps += 1;
        Ok(())
    }

    /// Starts to load the item, and makes it the slot's wanted one.
    fn equip(&mut self, slot: &Slot, item: ItemRef, variant: &str) -> Result<(), Problem> {
        // Refuse an unknown slot before any file is requested.
        self.choice(slot)?;

        let model = match item {
            ItemRef::Model(mut model) => {
                // The model of a `WornItem` that a body comes with is that body.
                let characters = self.pending_look.catalog.characters();
                let is_body = characters
                    .iter()
                    .any(|character| character.id == model.resource_uuid());
                if is_body && self.choice(slot)?.settings.kind().is_some() {
                    import::start(self.resources, &mut model);
                    let mut shown = self.shown_items.iter();
                    let worn = shown.find(|item| item.slot == *slot && item.model == model);
                    return self.borrow(slot, model, worn.map_or("", |item| &item.own_item));
                }
                import::start(self.resources, &mut model);
                model
            }
            ItemRef::Path(path) => {
                let mut model = import::find(self.resources, &path)?;
                import::start(self.resources, &mut model);
                model
            }
            ItemRef::Name(name) => return self.equip_by_name(slot, &name, variant),
        };
        self.set_item(slot, model, variant)
    }

    /// Equips the catalog's item of this name, or else something that a body comes with.
    fn equip_by_name(&mut self, slot: &Slot, name: &str, variant: &str) -> Result<(), Problem> {
        let catalog = self.pending_look.catalog.clone();
        let character = self.pending_look.character.clone();
        if let Some(item) = catalog.item(&character, slot, name) {
            return self.set_item(slot, item.start_loading(self.resources), variant);
        }

        let wanted = OwnItemName::parse(name);
        let Some(lender_name) = wanted.lender else {
            if wanted.item == NONE {
                return self.choice_to_empty(slot).map(SlotChoice::strip);
            }
            self.forget_cursor(slot);
            let choice = self.choice(slot)?;
            choice.clear();
            choice.random_pick = None;
            // A slot that may not be empty names the item, so that a body without it is refused.
            choice.settings.own_item = if choice.settings.may_be_empty {
                wanted.item.into()
            } else {
                name_in_outfit(&choice.settings, wanted.item)
            };
            return Ok(());
        };

        let Some(lender) = catalog.character(lender_name) else {
            let names = listed(
                catalog
                    .shelf(&character, slot)
                    .items
                    .iter()
                    .map(|item| &item.name),
            );
            let message =
                format!("there is no {slot} item \"{name}\" for it. Choose from {names}.");
            return Err(self.problem(ProblemKind::NotInCatalog, message));
        };
        let is_wearer = same_name(&lender.name, body_names::folder_of(&character));
        if !is_wearer && !catalog.lenders().any(|other| other == lender) {
            let message = format!(
                "it does not borrow from {}. Add that name to its Borrow From.",
                lender.name
            );
            return Err(self.problem(ProblemKind::NotInCatalog, message));
        }

        self.borrow(slot, lender.start_loading(self.resources), wanted.item)
    }

    /// Equips something that the character in `body` comes with: `item`, or the slot's usual one.
    fn borrow(&mut self, slot: &Slot, body: ModelResource, item: &str) -> Result<(), Problem> {
        self.set_item(slot, body, NO_VARIANT)?;
        let settings = &mut self.choice(slot)?.settings;
        settings.own_item = name_in_outfit(settings, item);
        Ok(())
    }

    /// Makes `model` the slot's wanted item, and forgets the slot's cursor and random pick.
    fn set_item(
        &mut self,
        slot: &Slot,
        model: ModelResource,
        variant: &str,
    ) -> Result<(), Problem> {
        self.forget_cursor(slot);
        let choice = self.choice(slot)?;
        choice.set(Some(model), variant);
        choice.random_pick = None;
        Ok(())
    }

    /// Takes off what the slot has. What the body comes with is back once another item is off.
    fn unequip(&mut self, slot: &Slot) -> Result<(), Problem> {
        // A new body is not yet seen in its own things, so the request cannot be meant for those.
        let keeps_body = matches!(self.pending_look.body, NextBody::Same);
        let has_other_item = self.has_other_item(slot)?;
        let choice = self.choice_to_empty(slot)?;
        if keeps_body && !has_other_item {
            choice.strip();
        } else {
            choice.clear();
        }
        Ok(())
    }

    /// Whether a slot wants an item that the body on show does not come with. An own prop that is put
    /// away has that body as its item.
    fn has_other_item(&mut self, slot: &Slot) -> Result<bool, Problem> {
        let mut shown = self.shown_items.iter();
        let own_item = shown.find(|item| item.slot == *slot && item.comes_with_body);
        let wanted = self.choice(slot)?.settings.item.as_ref();
        Ok(wanted.is_some_and(|wanted| own_item.is_none_or(|item| item.model != *wanted)))
    }

    /// Returns what is wanted in a slot that is about to be emptied, and forgets the slot's cursor.
    /// Fails if it may not be empty.
    fn choice_to_empty(&mut self, slot: &Slot) -> Result<&mut SlotChoice, Problem> {
        if !self.choice(slot)?.settings.may_be_empty {
            let message = format!(
                "its slot {slot} may not be empty. Equip another item, or tick May Be Empty."
            );
            return Err(self.problem(ProblemKind::BadSetting, message));
        }
        self.forget_cursor(slot);
        self.choice(slot)
    }

    /// Leaves only what the body comes with in the slot. One that may not be empty keeps its item,
    /// and nothing is reported.
    fn clear_if_allowed(&mut self, slot: &Slot) {
        if let Ok(choice) = self.choice_to_empty(slot) {
            choice.clear();
        }
    }

    /// Equips the slot's next item if `step` is 1, or its previous one if it is -1.
    fn step_item(&mut self, slot: &Slot, step: isize) -> Result<(), Problem> {
        if let Some(steps) = &mut self.choice(slot)?.item_steps {
            steps.count += step;
            return Ok(());
        }

        let cursor = self.slot_cursors.iter().find(|cursor| cursor.slot == *slot);
        let cursor_name = cursor.map(|cursor| cursor.item_name.clone());
        let own_item = OwnItemName {
            lender: None,
            item: &self.choice(slot)?.settings.own_item,
        }
        .text();
        let current_name = (cursor_name.or_else(|| self.item_name(slot))).unwrap_or(own_item);

        let catalog = self.pending_look.catalog.clone();
        let character = self.pending_look.character.clone();
        let shelf = catalog.shelf(&character, slot);
        let next_on_shelf = match shelf.index_of(&current_name) {
            Some(index) => index.checked_add_signed(step),
            None => (step > 0 && current_name == OWN).then_some(0),
        };
        if let Some(item) = next_on_shelf.and_then(|index| shelf.items.get(index)) {
            return self.step_to(slot, &item.name, NO_VARIANT);
        }

        let mut steps = ItemSteps::start(current_name, &catalog, &character, self.resources);
        steps.count = step;
        self.set_variant(slot, NO_VARIANT)?;
        self.choice(slot)?.item_steps = Some(steps);
        Ok(())
    }

    /// Carries out the steps that have waited for the bodies of lenders, once those have loaded.
    /// `own_items` are those of the look's body.
    pub fn finish_steps(&mut self, own_items: &OwnItems) -> Poll<()> {
        let catalog = self.pending_look.catalog.clone();
        let character = self.pending_look.character.clone();
        for index in 0..self.pending_look.slot_choices.len() {
            let choice = &mut self.pending_look.slot_choices[index];
            let Some(steps) = &choice.item_steps else {
                continue;
            };
            let slot = choice.settings.slot.clone();
            let names =
                (catalog.shelf(&character, &slot).items.iter()).map(|item| item.name.clone());
            let destination =
                ready!(steps.destination(names, &choice.settings, own_items, self.resources));

            // Requests for a variant that came after the steps are for the item that they end on.
            choice.item_steps = None;
            let variant = choice.settings.variant.clone();
            let variant_steps = choice.variant_steps;
            let result = match destination {
                Some(name) => self.step_to(&slot, &name, &variant),
                None => {
                    let folder = catalog.slot_folder(&character, &slot);
                    let message =
                        format!("it has no {slot} items. Put some in {}.", folder.display());
                    Err(self.problem(ProblemKind::NotInCatalog, message))
                }
            };
            self.pending_look.slot_choices[index].variant_steps = variant_steps;
            self.collect_problem(Topic::Slot(slot), result);
        }
        Poll::Ready(())
    }

    /// Equips the item that a step has led to, and moves the slot's cursor there.
    fn step_to(&mut self, slot: &Slot, name: &str, variant: &str) -> Result<(), Problem> {
        let result = self.equip_by_name(slot, name, variant);
        let cursor = SlotCursor {
            slot: slot.clone(),
            item_name: name.into(),
        };
        self.slot_cursors.insert(0, cursor);
        result
    }

    /// Starts to load the named character's body, and makes it the wanted one.
    fn set_body(&mut self, name: &str) -> Result<(), Problem> {
        let catalog = self.pending_look.catalog.clone();
        let Some(character) = catalog.character(name) else {
            let names = listed(catalog.characters().iter().map(|character| &character.name));
            let message = format!(
                "there is no character \"{name}\" in {}. Choose from {names}.",
                catalog.folder().display()
            );
            return Err(self.problem(ProblemKind::NotInCatalog, message));
        };

        let name = body_names::in_folder(&character.name, name);
        if !same_name(&name, &self.pending_look.character) {
            let model = import::request(self.resources, &character.body)?;
            self.pending_look.body = NextBody::Loading(model);
            self.pending_look.character = name;
            // The shape was chosen for the old body. What the new one cannot have goes unreported.
            self.pending_look.is_shape_optional = true;
        }
        Ok(())
    }

    /// Changes the body. Each filled slot takes the new character's item of the same name, or else
    /// its first item.
    fn change_character(&mut self, name: &str) -> Result<(), Problem> {
        if same_name(name, &self.pending_look.character) {
            return Ok(());
        }
        self.set_body(name)?;

        let catalog = self.pending_look.catalog.clone();
        for slot in self.slots() {
            // What a lender comes with suits any body, and the old body's own things go with it.
            if !self.has_other_item(&slot)? {
                let settings = &mut self.choice(&slot)?.settings;
                settings.item = None;
                settings.own_item.clear();
            }
            let is_lent = !self.choice(&slot)?.settings.own_item.is_empty();
            let Some(old_name) = self.item_name(&slot).filter(|_| !is_lent) else {
                continue;
            };
            let choice = self.choice(&slot)?;
            let variant = choice.settings.variant.clone();
            // `set_item` clears an unfinished random pick, which must still check the new item.
            let random_pick = choice.random_pick.take();

            let shelf = catalog.shelf(name, &slot);
            if let Some(namesake) = shelf.item(&old_name) {
                self.set_item(&slot, namesake.start_loading(self.resources), &variant)?;
            } else if let Some(first) = shelf.items.first() {
                self.set_item(&slot, first.start_loading(self.resources), NO_VARIANT)?;
            } else {
                // The new character has no item for the slot. If the slot may not be empty, its old
                // item stays and is fitted to the new body.
                self.clear_if_allowed(&slot);
            }
            self.choice(&slot)?.random_pick = random_pick;
        }
        Ok(())
    }

    /// Changes to the next usable character if `step` is 1, or to the previous one if it is -1.
    fn step_character(&mut self, step: isize) -> Result<(), Problem> {
        let current = &self.pending_look.character;
        let next_in_file = self
            .bodies_in_file
            .iter()
            .position(|name| same_name(name, current))
            .and_then(|index| self.bodies_in_file.get(index.checked_add_signed(step)?));
        if let Some(name) = next_in_file {
            return self.change_character(name);
        }

        let characters = self.pending_look.catalog.characters();
        let current_index = characters
            .iter()
            .position(|character| character.name == body_names::folder_of(current));
        let candidates = (1..=characters.len() as isize)
            .filter_map(|distance| step_wrapping(characters, current_index, step * distance));

        let next = self.first_usable(candidates);
        match next {
            // The catalog has only this file, so a step back wraps round to its last body.
            Some(name) if step < 0 && name == *current => match self.bodies_in_file.last() {
                Some(last) => self.change_character(last),
                None => Ok(()),
            },
            Some(name) => self.change_character(&name),
            None => Ok(()),
        }
    }

    /// Returns the name of the first candidate that Humanoids Only does not rule out.
    fn first_usable<'a>(
        &self,
        mut candidates: impl Iterator<Item = &'a Character>,
    ) -> Option<String> {
        let rejected_bodies = self.pending_look.catalog.rejected_bodies.lock();
        candidates
            .find(|character| !self.humanoids_only || !rejected_bodies.contains(&character.name))
            .map(|character| character.name.clone())
    }

    /// Applies as much of the look as it can, and collects a problem for each part that it cannot.
    fn apply_look(&mut self, look: &Look) {
        if !look.character.trim().is_empty() {
            let result = self.change_character(&look.character);
            self.collect_problem(Topic::Body, result);
        }

        let result = self.set_shape(look.shape.clone());
        self.collect_problem(Topic::Shape, result);

        for slot in self.slots() {
            if look.item(&slot).is_none() {
                self.clear_if_allowed(&slot);
                // A slot that may not be empty still has its item. Whether the body has one of its own
                // is known once it has loaded.
                if let Ok(choice) = self.choice(&slot) {
                    choice.yields_to_own_item = choice.settings.item.is_some();
                }
            }
        }
        for (slot_name, wanted) in &look.items {
            let slot = Slot::named(slot_name);
            let result = self.apply_look_item(&slot, &wanted.item, &wanted.variant);
            self.collect_problem(Topic::Slot(slot), result);
        }
    }

    /// Equips an item that a look names. An item from outside the catalog cannot be found by its
    /// name, but it can stay if the slot has it already.
    fn apply_look_item(&mut self, slot: &Slot, name: &str, variant: &str) -> Result<(), Problem> {
        let catalog = &self.pending_look.catalog;
        let is_in_catalog = catalog
            .item(&self.pending_look.character, slot, name)
            .is_some();
        let is_in_slot = self
            .item_name(slot)
            .is_some_and(|current| same_name(&current, name));

        if is_in_slot && !is_in_catalog {
            self.set_variant(slot, variant)
        } else {
            self.equip(slot, ItemRef::Name(name.into()), variant)
        }
    }

    /// Chooses a random body, unless `character` names one, and then random items and a random
    /// shape. The order of the draws decides which look a seed gives.
    fn randomize(&mut self, seed: u64, character: Option<String>) -> Result<(), Problem> {
        let mut random = StdRng::seed_from_u64(seed);

        let random_character = self.random_character(&mut random);
        if let Some(name) = character.or(random_character) {
            self.change_character(&name)?;
        }

        for slot in self.slots() {
            self.randomize_slot(&slot, seed, &mut random)?;
        }

        let current_shape = self.pending_look.shape.clone();
        let shape = body_shape::randomize(current_shape, self.shape_limits, &mut random);
        self.set_shape(shape)?;
        self.pending_look.is_shape_optional = true;
        Ok(())
    }

    /// Draws among all the characters, and then takes the first usable one from there on. Drawing
    /// among the usable ones would change what a seed gives whenever a body is found to be
    /// unusable.
    fn random_character(&self, random: &mut StdRng) -> Option<String> {
        let characters = self.pending_look.catalog.characters();
        let drawn = characters.choose(random);
        let from_drawn = characters
            .iter()
            .skip_while(|&character| Some(character) != drawn);
        self.first_usable(from_drawn.chain(characters))
    }

    /// Gives the slot a random item in a random variant, or empties it by its Empty Chance. The
    /// item is only a first candidate: its tags and weight are checked once it has loaded.
    fn randomize_slot(
        &mut self,
        slot: &Slot,
        seed: u64,
        random: &mut StdRng,
    ) -> Result<(), Problem> {
        let catalog = self.pending_look.catalog.clone();
        // The number of variants is unknown until the item loads. Any number of steps will do,
        // since they wrap round.
        let (empty_roll, variant_steps): (f32, u16) = random.r#gen();
        let candidate = catalog
            .shelf(&self.pending_look.character, slot)
            .items
            .choose(random);

        let settings = &self.choice(slot)?.settings;
        let should_fill = !settings.may_be_empty || empty_roll >= settings.empty_chance;
        if should_fill && let Some(item) = candidate {
            self.set_item(slot, item.start_loading(self.resources), NO_VARIANT)?;

            // The pick gets a separate generator, so that redrawing for the tags of one slot does
            // not change the other slots. Mixing in the roll gives each slot a different seed.
            let slot_seed = seed ^ (u64::from(empty_roll.to_bits()) << 16);
            let random_pick = RandomPick::new(slot_seed, self.tags);
            let choice = self.choice(slot)?;
            choice.variant_steps = variant_steps.into();
            choice.random_pick = Some(random_pick);
        } else {
            self.clear_if_allowed(slot);
        }
        Ok(())
    }

    /// Returns what is wanted in the slot. Fails if the character has no such slot.
    fn choice(&mut self, slot: &Slot) -> Result<&mut SlotChoice, Problem> {
        let node_name = self.node_name;
        self.pending_look
            .slot_choices
            .iter_mut()
            .find(|choice| choice.settings.slot == *slot)
            .ok_or_else(|| unknown_slot_problem(node_name, slot))
    }

    fn slots(&self) -> Vec<Slot> {
        self.pending_look
            .slot_choices
            .iter()
            .map(|choice| choice.settings.slot.clone())
            .collect()
    }

    /// Returns the name of the slot's wanted item, if that is in a file.
    fn item_name(&mut self, slot: &Slot) -> Option<String> {
        let settings = self.choice(slot).ok()?.settings.clone();
        let path = self.resources.resource_path(settings.item?)?;
        let stem = shelf::stem(&path);
        if settings.own_item.is_empty() {
            return Some(stem);
        }
        let lender = self.pending_look.catalog.folder_character_name(&path);
        let name = OwnItemName {
            lender: Some(lender.unwrap_or(&stem)),
            item: &settings.own_item,
        };
        Some(name.text())
    }

    fn forget_cursor(&mut self, slot: &Slot) {
        self.slot_cursors.retain(|cursor| cursor.slot != *slot);
    }

    /// Makes a problem whose subject is the character's node.
    fn problem(&self, kind: ProblemKind, message: String) -> Problem {
        Problem::new(kind, self.node_name, message)
    }

    fn collect_problem(&mut self, topic: Topic, result: Result<(), Problem>) {
        if let Err(problem) = result {
            self.problems.push((topic, problem));
        }
    }
}

/// What to ask a first outfit for: the named item, or with no name the one of the slot's kind.
fn name_in_outfit(settings: &SlotSettings, item: &str) -> String {
    match (item, settings.kind()) {
        ("", Some(kind)) => kind.as_ref().to_lowercase(),
        ("", None) => settings.slot.name().into(),
        (item, _) => item.into(),
    }
}

/// Makes the problem for a slot that the character lacks. A slot that is named like a shape slider
/// is probably a mistake in a look's text, so the message then shows how a slider is written.
fn unknown_slot_problem(node_name: &str, slot: &Slot) -> Problem {
    let slider = BodyShape::SLIDERS
        .into_iter()
        .find(|slider| slot.to_string().eq_ignore_ascii_case(slider));
    let message = match slider {
        Some(slider) => format!(
            "it has no slot {slot}. Add one under Slots, or write \"{slider}:40\" for the body's shape."
        ),
        None => format!("it has no slot {slot}. Add one under Slots."),
    };
    Problem::new(ProblemKind::BadSetting, node_name, message)
}
