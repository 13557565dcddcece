//! What each request does to a [`PendingLook`]. Nothing here touches the scene.

use super::{
    catalog::Character,
    look::Look,
    messages::{EquipmentMessage, ItemRef},
    names::same_name,
    pending::{Choice, NextBody, PendingLook, Transfer},
    random_pick::{RandomPick, TagRules},
    shapes,
    shelf::{self},
    slot::Slot,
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

pub(super) struct Requests<'a> {
    pub pending: &'a mut PendingLook,
    pub resources: &'a ResourceManager,
    /// The name of the character's node, for problems.
    pub node: &'a str,
    /// The name of the item that each slot last stepped to, so that a broken one can be stepped past.
    pub cursors: &'a mut Vec<(Slot, String)>,
    pub humanoids_only: bool,
    /// The least and the most of a random look's shape.
    pub random_shapes: [&'a BodyShape; 2],
    pub tags: &'a TagRules,
    pub problems: Vec<Problem>,
}

impl Requests<'_> {
    pub fn carry_out(&mut self, request: EquipmentMessage) {
        match request {
            EquipmentMessage::NextCharacter
            | EquipmentMessage::PreviousCharacter
            | EquipmentMessage::Randomize(_, None) => {
                self.pending.chosen_by = Some(request.clone());
            }
            EquipmentMessage::SetCharacter(_)
            | EquipmentMessage::ApplyLook(_)
            | EquipmentMessage::Randomize(..) => {
                self.pending.chosen_by = None;
            }
            _ => {}
        }
        let result = match request {
            EquipmentMessage::Equip(slot, item) => self.equip(&slot, item, ""),
            EquipmentMessage::Unequip(slot) => self.unequip(&slot),
            EquipmentMessage::Next(slot) => self.step(&slot, 1),
            EquipmentMessage::Previous(slot) => self.step(&slot, -1),
            EquipmentMessage::SetVariant(slot, variant) => self
                .choice(&slot)
                .map(|choice| choice.set(choice.settings.item.clone(), &variant)),
            EquipmentMessage::NextVariant(slot) => {
                self.choice(&slot).map(|choice| choice.variant_steps += 1)
            }
            EquipmentMessage::SetCharacter(name) => self.change_character(&name),
            EquipmentMessage::NextCharacter => self.step_character(1),
            EquipmentMessage::PreviousCharacter => self.step_character(-1),
            EquipmentMessage::ApplyLook(look) => self.apply(&look),
            EquipmentMessage::Randomize(seed, character) => self.randomize(seed, character),
            EquipmentMessage::Refresh => Ok(()),
            EquipmentMessage::SetShape(shape) => self.set_shape(shape),
            EquipmentMessage::DropItem(slot) => self.drop_item(slot),
            // It needs the scene, so the dresser calls `pick_up`.
            EquipmentMessage::PickUp(_) => Ok(()),
        };
        self.problems.extend(result.err());
    }

    pub fn pick_up(
        &mut self,
        transfer: Transfer,
        model: ModelResource,
        variant: &str,
    ) -> Result<(), Problem> {
        self.equip(&transfer.slot, ItemRef::Model(model), variant)?;
        self.pending.transfer = Some(transfer);
        Ok(())
    }

    fn drop_item(&mut self, slot: Slot) -> Result<(), Problem> {
        if self.choice(&slot)?.settings.item.is_none() {
            return Err(Problem::new(
                ProblemKind::NoItem,
                self.node,
                format!("it has nothing to drop in its slot {slot}."),
            ));
        }
        self.unequip(&slot)?;
        self.pending.transfer = Some(Transfer { slot, taken: None });
        Ok(())
    }

    fn set_shape(&mut self, shape: BodyShape) -> Result<(), Problem> {
        shape.check().map_err(|why| {
            Problem::new(
                ProblemKind::BadSetting,
                self.node,
                format!("in its Shape, {why}."),
            )
        })?;
        (self.pending.shape, self.pending.is_shape_loose) = (shape, false);
        Ok(())
    }

    fn choice(&mut self, slot: &Slot) -> Result<&mut Choice, Problem> {
        let unknown = || {
            Problem::new(
                ProblemKind::BadSetting,
                self.node,
                match BodyShape::SLIDERS
                    .into_iter()
                    .find(|own| slot.to_string().eq_ignore_ascii_case(own))
                {
                    Some(own) => format!(
                        "it has no slot {slot}. Add one under Slots, or write \"{own}:40\" for the body's shape."
                    ),
                    None => format!("it has no slot {slot}. Add one under Slots."),
                },
            )
        };
        self.pending
            .choices
            .iter_mut()
            .find(|choice| choice.settings.slot == *slot)
            .ok_or_else(unknown)
    }

    fn slots(&self) -> Vec<Slot> {
        self.pending
            .choices
            .iter()
            .map(|choice| choice.settings.slot.clone())
            .collect()
    }

    fn item_name(&mut self, slot: &Slot) -> Option<String> {
        let item = self.choice(slot).ok()?.settings.item.clone()?;
        Some(shelf::stem(&self.resources.resource_path(item)?))
    }

    fn equip(&mut self, slot: &Slot, item: ItemRef, variant: &str) -> Result<(), Problem> {
        self.choice(slot)?;
        let model = match item {
            ItemRef::Model(mut model) => {
                import::start(self.resources, &mut model);
                model
            }
            ItemRef::Path(path) => import::request(self.resources, &path)?,
            ItemRef::Name(name) => {
                let (catalog, character) = (&self.pending.catalog, &self.pending.character);
                let item = catalog.item(character, slot, &name).ok_or_else(|| {
                    let names = listed(
                        catalog
                            .shelf(character, slot)
                            .items
                            .iter()
                            .map(|item| &item.name),
                    );
                    Problem::new(
                        ProblemKind::NotInCatalog,
                        self.node,
                        format!("there is no {slot} item \"{name}\" for it. Choose from {names}."),
                    )
                })?;
                item.request(self.resources)
            }
        };
        self.put(slot, model, variant)
    }

    fn put(&mut self, slot: &Slot, model: ModelResource, variant: &str) -> Result<(), Problem> {
        self.cursors.retain(|(other, _)| other != slot);
        let choice = self.choice(slot)?;
        choice.set(Some(model), variant);
        choice.draw = None;
        Ok(())
    }

    fn unequip(&mut self, slot: &Slot) -> Result<(), Problem> {
        let choice = self.choice(slot)?;
        if !choice.settings.may_be_empty {
            let message = format!(
                "its slot {slot} may not be empty. Equip another item, or tick May Be Empty."
            );
            return Err(Problem::new(ProblemKind::BadSetting, self.node, message));
        }
        choice.set(None, "");
        self.cursors.retain(|(other, _)| other != slot);
        Ok(())
    }

    fn step(&mut self, slot: &Slot, by: isize) -> Result<(), Problem> {
        self.choice(slot)?;
        let cursor = self
            .cursors
            .iter()
            .find(|(other, _)| other == slot)
            .map(|(_, name)| name.clone());
        let from = cursor.or_else(|| self.item_name(slot)).unwrap_or_default();
        let catalog = self.pending.catalog.clone();
        let shelf = catalog.shelf(&self.pending.character, slot);
        let item = stepped(&shelf.items, shelf.place(&from), by).ok_or_else(|| {
            let folder = catalog.slot_folder(&self.pending.character, slot);
            Problem::new(
                ProblemKind::NotInCatalog,
                self.node,
                format!("it has no {slot} items. Put some in {}.", folder.display()),
            )
        })?;
        let result = self.put(slot, item.request(self.resources), "");
        self.cursors.insert(0, (slot.clone(), item.name.clone()));
        result
    }

    fn set_body(&mut self, name: &str) -> Result<(), Problem> {
        let catalog = self.pending.catalog.clone();
        let Character { name, body, .. } = catalog.character(name).ok_or_else(|| {
            let names = listed(catalog.characters().iter().map(|character| &character.name));
            Problem::new(
                ProblemKind::NotInCatalog,
                self.node,
                format!(
                    "there is no character \"{name}\" in {}. Choose from {names}.",
                    catalog.folder().display()
                ),
            )
        })?;
        if *name != self.pending.character {
            self.pending.body = NextBody::Loading(import::request(self.resources, body)?);
            (self.pending.character, self.pending.is_shape_loose) = (name.clone(), true);
        }
        Ok(())
    }

    fn change_character(&mut self, name: &str) -> Result<(), Problem> {
        if same_name(name, &self.pending.character) {
            return Ok(());
        }
        self.set_body(name)?;
        let catalog = self.pending.catalog.clone();
        for slot in self.slots() {
            let Some(worn) = self.item_name(&slot) else {
                continue;
            };
            let variant = self.choice(&slot)?.settings.variant.clone();
            let (shelf, draw) = (catalog.shelf(name, &slot), self.choice(&slot)?.draw.take());
            match (shelf.item(&worn), shelf.items.first()) {
                (Some(same), _) => self.put(&slot, same.request(self.resources), &variant)?,
                (None, Some(first)) => self.put(&slot, first.request(self.resources), "")?,
                // A slot that may not be empty keeps its item, which is fitted to the new body.
                (None, None) => drop(self.unequip(&slot)),
            }
            self.choice(&slot)?.draw = draw;
        }
        Ok(())
    }

    fn step_character(&mut self, by: isize) -> Result<(), Problem> {
        let characters = self.pending.catalog.characters();
        let from = characters
            .iter()
            .position(|other| other.name == self.pending.character);
        let next = self.first_fit(
            (1..=characters.len() as isize)
                .filter_map(|steps| stepped(characters, from, by * steps)),
        );
        next.map_or(Ok(()), |name| self.change_character(&name))
    }

    fn first_fit<'a>(&self, mut characters: impl Iterator<Item = &'a Character>) -> Option<String> {
        let rejected_bodies = self.pending.catalog.rejected_bodies.lock();
        characters
            .find(|own| !self.humanoids_only || !rejected_bodies.contains(&own.name))
            .map(|own| own.name.clone())
    }

    fn apply(&mut self, look: &Look) -> Result<(), Problem> {
        if !look.character.trim().is_empty() {
            let result = self.change_character(&look.character);
            self.problems.extend(result.err());
        }
        let result = self.set_shape(look.shape.clone());
        self.problems.extend(result.err());
        for slot in self.slots().iter().filter(|slot| look.item(slot).is_none()) {
            // A slot that may not be empty keeps its item.
            self.unequip(slot).ok();
        }
        for (slot, wanted) in &look.items {
            let slot = Slot::named(slot);
            // An item from outside the catalog can stay, though it could not be found by name.
            let is_listed = self
                .pending
                .catalog
                .item(&self.pending.character, &slot, &wanted.item)
                .is_some();
            let result = match self.item_name(&slot) {
                Some(worn) if !is_listed && same_name(&worn, &wanted.item) => self
                    .choice(&slot)
                    .map(|choice| choice.set(choice.settings.item.clone(), &wanted.variant)),
                _ => self.equip(&slot, ItemRef::Name(wanted.item.clone()), &wanted.variant),
            };
            self.problems.extend(result.err());
        }
        Ok(())
    }

    fn randomize(&mut self, seed: u64, character: Option<String>) -> Result<(), Problem> {
        let (mut random, catalog) = (StdRng::seed_from_u64(seed), self.pending.catalog.clone());
        // A misfit hands its turn on, so that one seed gives one look before and after it is found out.
        let (all, drawn) = (
            catalog.characters(),
            catalog.characters().choose(&mut random),
        );
        let any = self.first_fit(all.iter().skip_while(|&own| Some(own) != drawn).chain(all));
        if let Some(name) = character
            .or(any)
            .filter(|name| !same_name(name, &self.pending.character))
        {
            self.change_character(&name)?;
        }
        for slot in self.slots() {
            let (roll, steps): (f32, u16) = random.r#gen();
            let item = catalog
                .shelf(&self.pending.character, &slot)
                .items
                .choose(&mut random);
            let settings = &self.choice(&slot)?.settings;
            match item.filter(|_| !settings.may_be_empty || roll >= settings.empty_chance) {
                Some(item) => {
                    self.put(&slot, item.request(self.resources), "")?;
                    // With numbers of its own, so that tags in one slot do not change the others.
                    let draw = RandomPick::new(seed ^ u64::from(roll.to_bits()) << 16, self.tags);
                    let choice = self.choice(&slot)?;
                    (choice.variant_steps, choice.draw) = (steps.into(), Some(draw));
                }
                None => drop(self.unequip(&slot)),
            }
        }
        self.set_shape(shapes::roll(
            self.pending.shape.clone(),
            self.random_shapes,
            &mut random,
        ))?;
        self.pending.is_shape_loose = true;
        Ok(())
    }
}

/// From nowhere, forward gives the first and back gives the last.
fn stepped<T>(list: &[T], from: Option<usize>, by: isize) -> Option<&T> {
    let from = from.map_or(if by > 0 { -1 } else { 0 }, |index| index as isize);
    list.get((from + by).checked_rem_euclid(list.len() as isize)? as usize)
}
