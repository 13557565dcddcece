//! The [`EquipmentManager`] script: its settings and its calls.
//!
//! A "look" is a character's whole appearance: its body, its items and its shape. The look "on
//! show" is the one in the scene, and the "pending" one is still being prepared. The "catalog"
//! lists the characters and items under the script's Folder.

use super::{
    catalog::Catalog,
    look::Look,
    look_updater::LookUpdater,
    loot,
    manager_state::ManagerState,
    messages::{EquipmentChange, EquipmentEvent, EquipmentMessage, ItemRef},
    random_pick::TagRules,
    slot::{Slot, SlotSettings},
    topic::Topic,
    worn_item::WornItem,
};
use crate::{
    character::{Stage, bones, system},
    math,
    mesh::{LookOptions, live, worn},
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
    workarounds::announce,
};
use dollworks_core::{
    rig::{Fit, Rig},
    tailor::BodyShape,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{
        ScriptContext, ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload,
        ScriptMessageSender, ScriptTrait,
    },
};
use std::sync::Arc;

/// The smallest Atlas Size, in pixels each way.
const MIN_ATLAS_SIZE: u32 = 256;
/// The largest Atlas Size, in pixels each way.
const MAX_ATLAS_SIZE: u32 = 4096;
/// Under a Crowd Budget, a character is checked for changes only once in this many ticks.
const CROWD_WATCH_TICKS: u64 = 8;

/// Dresses a character. Put it on the character's model, or on a node above that. It must be above
/// the model if it is to change bodies.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a308")]
#[visit(optional)]
pub struct EquipmentManager {
    /// The slots, and what the character starts with in each. Add your own at will.
    pub slots: InheritableVariable<Vec<SlotSettings>>,
    /// Whether the body's triangles that clothes cover are left out, so that no skin shows through.
    pub hide_skin: InheritableVariable<bool>,
    /// Whether body and clothes become one mesh, with one draw call for each material.
    pub combine: InheritableVariable<bool>,
    /// With Combine: the pixels each way into which the look's textures are packed, so that it has
    /// one material. 0 means no atlas.
    #[reflect(min_value = 0.0, max_value = 4096.0, step = 256.0)]
    pub atlas_size: InheritableVariable<u32>,
    /// The folder with one folder for each character, and in each of those one for each slot.
    pub folder: InheritableVariable<String>,
    /// Whether bodies that are no humanoids, or do not load, are skipped by the next, previous and
    /// random character.
    pub humanoids_only: InheritableVariable<bool>,
    /// Whether items are reshaped for this body, and so that a higher layer goes over a lower one.
    pub tailor: InheritableVariable<bool>,
    /// The names of the characters whose items it offers as its own. `*` stands for all. Use it
    /// with Tailor.
    pub borrow_from: InheritableVariable<Vec<String>>,
    /// The body's weight, muscle, height, head size and skin tone.
    #[component(include)]
    pub shape: InheritableVariable<BodyShape>,
    /// The minimum of each slider in a random look. A slider whose two limits are 0 is left alone.
    pub least_shape: InheritableVariable<BodyShape>,
    /// The maximum of each slider in a random look.
    pub most_shape: InheritableVariable<BodyShape>,
    /// A random look takes items that have one of these tags. A slot that has no such item takes
    /// one with no tags.
    pub wanted_tags: InheritableVariable<Vec<String>>,
    /// A random look takes no item that has one of these tags.
    pub ruled_out_tags: InheritableVariable<Vec<String>>,
    // What a save keeps of the state is the work that is unfinished.
    #[visit(rename = "Unfinished")]
    #[reflect(hidden)]
    pub(super) state: ManagerState,
}

impl Default for EquipmentManager {
    fn default() -> Self {
        Self {
            slots: Vec::from(Slot::DEFAULTS.map(SlotSettings::new)).into(),
            hide_skin: true.into(),
            combine: false.into(),
            atlas_size: 0.into(),
            folder: Catalog::DEFAULT_FOLDER.to_owned().into(),
            humanoids_only: false.into(),
            tailor: true.into(),
            borrow_from: Vec::new().into(),
            shape: BodyShape::default().into(),
            least_shape: BodyShape::default().into(),
            most_shape: BodyShape::default().into(),
            wanted_tags: Vec::new().into(),
            ruled_out_tags: Vec::new().into(),
            state: ManagerState::default(),
        }
    }
}

/// Each call starts on the script's next update. The old look stays until the whole new one is
/// ready.
impl EquipmentManager {
    /// Puts an item in the slot. It takes the item's name, such as `"hoodie"`, or a path, or a
    /// model.
    pub fn equip(&mut self, slot: Slot, item: impl Into<ItemRef>) {
        self.request(EquipmentMessage::Equip(slot, item.into()));
    }

    /// Takes off what the slot has on. If that is another item, what the body comes with there is back.
    /// It is refused if the slot may not be empty.
    pub fn unequip(&mut self, slot: Slot) {
        self.request(EquipmentMessage::Unequip(slot));
    }

    /// Takes the slot's item off, and leaves it in the world. The event `Dropped` gives its node.
    pub fn drop_item(&mut self, slot: Slot) {
        self.request(EquipmentMessage::DropItem(slot));
    }

    /// Puts on the item of a node that has a `DroppedItem` script, and removes that node. It drops
    /// what was in the slot.
    pub fn pick_up(&mut self, node: Handle<Node>) {
        self.request(EquipmentMessage::PickUp(node));
    }

    /// Moves the slot's item from its hand to the back or the hip, as its Outfit's Holster says. The slot
    /// stays put away when it gets another item.
    pub fn put_away(&mut self, slot: Slot) {
        self.request(EquipmentMessage::PutAway(slot));
    }

    /// Takes the slot's item back into its hand.
    pub fn draw(&mut self, slot: Slot) {
        self.request(EquipmentMessage::Draw(slot));
    }

    /// Equips the slot's next item: the catalog's, then those that lenders come with, and then the
    /// body's own. After the last comes the first.
    pub fn next(&mut self, slot: Slot) {
        self.request(EquipmentMessage::Next(slot));
    }

    /// Equips the slot's previous item, in the order of [`next`](Self::next).
    pub fn previous(&mut self, slot: Slot) {
        self.request(EquipmentMessage::Previous(slot));
    }

    /// Gives the slot's item the named variant. An empty name gives its original colours.
    pub fn set_variant(&mut self, slot: Slot, variant: &str) {
        self.request(EquipmentMessage::SetVariant(slot, variant.into()));
    }

    /// Gives the slot's item its next variant. After the last come its original colours.
    pub fn next_variant(&mut self, slot: Slot) {
        self.request(EquipmentMessage::NextVariant(slot));
    }

    /// Changes the body. Each slot takes the new character's item of the same name, or else its
    /// first.
    pub fn set_character(&mut self, name: &str) {
        self.request(EquipmentMessage::SetCharacter(name.into()));
    }

    /// Changes to the body of the catalog's next character, as [`Self::set_character`] does.
    pub fn next_character(&mut self) {
        self.request(EquipmentMessage::NextCharacter);
    }

    /// Changes to the body of the catalog's previous character, as [`Self::set_character`] does.
    pub fn previous_character(&mut self) {
        self.request(EquipmentMessage::PreviousCharacter);
    }

    /// Changes the body's sliders and blend shapes.
    pub fn set_shape(&mut self, shape: BodyShape) {
        self.request(EquipmentMessage::SetShape(shape));
    }

    /// Applies a whole look. Whatever it names that the catalog lacks is reported, and the rest is
    /// applied.
    pub fn apply_look(&mut self, look: Look) {
        self.request(EquipmentMessage::ApplyLook(look));
    }

    /// Applies a random look. The same seed and catalog always give the same look. With `None`, the
    /// character is random too.
    pub fn randomize(&mut self, seed: u64, character: Option<&str>) {
        self.request(EquipmentMessage::Randomize(
            seed,
            character.map(String::from),
        ));
    }

    /// Dresses afresh, as after `forget_plans`. A change to the settings does not need it, and nor
    /// does giving the body another material.
    pub fn refresh(&mut self) {
        self.request(EquipmentMessage::Refresh);
    }

    /// Queues a request, as sending it to the character's node does.
    pub fn request(&mut self, request: EquipmentMessage) {
        self.state.requests.push(request);
    }

    /// Returns the slot's item in the look on show.
    pub fn worn(&self, slot: &Slot) -> Option<&WornItem> {
        self.state.shown_item_in(slot)
    }

    /// Finds a node of the prefab that is worn in the slot, such as a gun's `Muzzle`.
    pub fn node(&self, graph: &Graph, slot: &Slot, name: &str) -> Option<Handle<Node>> {
        live::find(graph, self.state.attached_items.mounts(slot), |node| {
            node.name() == name
        })
    }

    /// Finds the node of the slot's prefab on which your own script of this type is running.
    pub fn node_with<T: ScriptTrait>(&self, graph: &Graph, slot: &Slot) -> Option<Handle<Node>> {
        live::find(graph, self.state.attached_items.mounts(slot), |node| {
            node.has_script::<T>()
        })
    }

    /// Makes this a preview for the editor: items are only drawn, and none is dropped at death.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.state.is_preview = true;
    }

    /// Returns the name of the body's folder in the catalog. It is empty for a body from elsewhere.
    pub fn character(&self) -> &str {
        &self.state.character
    }

    /// Returns the names of the bodies in the file of the one on show. A file with several characters
    /// on one skeleton has one for each, such as `pack` and `pack/Knight`.
    pub fn bodies_in_file(&self) -> &[String] {
        &self.state.bodies_in_file
    }

    /// Returns the look that is on show, without anything that is still loading.
    pub fn look(&self) -> Look {
        let state = &self.state;
        Look::of_worn(self.character(), &state.shown_items, &state.bare_slots)
            .with_shape(state.shown_shape.clone())
    }

    /// Tells whether everything asked for is on show, or refused.
    pub fn is_ready(&self) -> bool {
        self.state.is_ready()
    }

    /// Returns how far loading has got, from 0 to 1. It is 1 only when the manager is ready.
    pub fn progress(&self) -> f32 {
        if self.is_ready() {
            1.0
        } else {
            self.state
                .pending_look
                .as_ref()
                .map_or(0.0, |look| look.progress)
        }
    }

    /// Returns the nodes that draw the clothes, and the body wherever it has been changed.
    pub fn meshes(&self) -> &[Handle<Node>] {
        self.state.worn_meshes.meshes()
    }

    /// Returns what is wrong, oldest first. A refused request is listed until the next of its kind.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }
}

/// What the other features ask of a manager.
impl EquipmentManager {
    /// Whether a dead character has yet to drop the items of its slots with Drop At Death.
    pub(crate) fn owes_loot(&self) -> bool {
        self.state.skeleton.is_some()
            && self.slots.iter().any(|settings| settings.drop_at_death)
            && !self.state.has_dropped_loot
    }

    /// The fit of each item that it has put in a hand of this body.
    pub(crate) fn fits_in_hands_of(&self, body: &Skeleton) -> &[Arc<Fit>] {
        match &self.state.skeleton {
            Some(host) if host.nodes == body.nodes => &self.state.attached_items.in_hands,
            _ => &[],
        }
    }

    /// The rig of the body on show. `None` before the first update.
    pub(super) fn rig(&self) -> Option<Arc<Rig>> {
        self.state.skeleton.as_ref().map(|host| host.rig.clone())
    }

    /// Whether it has neither begun to dress its body, nor hidden it.
    pub(crate) fn would_be_seen_naked(&self) -> bool {
        !self.state.has_begun_first_look && !self.state.was_hidden_early
    }

    /// Hides the body of a character whose scripts have not run yet. A copy of a dressed character
    /// is left alone, since it is drawn as its original is.
    pub(crate) fn hide_until_dressed(&mut self, graph: &mut Graph, character: Handle<Node>) {
        self.state.was_hidden_early = true;
        // After a load, the engine draws a packed body bare, as its file has it.
        bones::open_all(graph, character);
        if let Ok(host) = Skeleton::of_host(graph, character)
            && !worn::has_drawable_meshes(graph, &host)
        {
            self.state.hide_body(graph, &host);
        }
    }
}

impl EquipmentManager {
    /// Asks for a new look if the game has changed the settings or the body's meshes.
    fn watch_for_changes(&mut self, graph: &mut Graph, character: Handle<Node>) {
        let state = &mut self.state;
        let shared = system::state(graph);
        // Adding the node's index spreads the checks of a crowd over the ticks.
        let is_its_turn =
            (shared.tick_number + u64::from(character.index())).is_multiple_of(CROWD_WATCH_TICKS);
        if shared.lod.is_on() && !is_its_turn && state.is_ready() {
            return;
        }

        // A look that is on its way would write its own items over the game's.
        if state.change_watch.update_items(&self.slots) {
            state.start_over();
        }
        // Other settings can wait for the next look, which any request begins from them.
        if state.pending_look.is_none()
            && state.change_watch.update_other_settings(
                &self.slots,
                &self.folder,
                &self.borrow_from,
            )
        {
            state
                .problems
                .mend_where(|topic| matches!(topic, Topic::Slot(_)));
            if !state.requests.has_waiting() {
                state.requests.push(EquipmentMessage::Refresh);
            }
        }
        if let Some(host) = &state.skeleton
            && host.packed(graph).is_none()
            && state.change_watch.update_body(graph, host)
        {
            state.requests.push_first(EquipmentMessage::Refresh);
        }
    }

    /// Keeps what an update has changed itself from counting as the game's change.
    fn overlook_changes(&mut self, graph: &Graph) {
        let state = &mut self.state;
        state.change_watch.update_items(&self.slots);
        if let Some(host) = &state.skeleton {
            state.change_watch.update_body(graph, host);
        }
    }

    /// The tags that a random look asks for or rules out.
    pub(super) fn tag_rules(&self) -> TagRules {
        TagRules {
            wanted: self.wanted_tags.to_vec(),
            ruled_out: self.ruled_out_tags.to_vec(),
        }
    }

    /// Returns the Atlas Size setting. A wrong one is reported, and counts as 0.
    fn checked_atlas_size(&mut self, ctx: &ScriptContext) -> u32 {
        self.state.problems.mend(Topic::Atlas);
        let size = *self.atlas_size;
        let is_in_range = (MIN_ATLAS_SIZE..=MAX_ATLAS_SIZE).contains(&size);
        if size == 0 || (is_in_range && *self.combine) {
            return size;
        }

        let message = if is_in_range {
            "it has an Atlas Size, which needs Combine. Switch that on, or set the size to 0."
                .to_owned()
        } else {
            format!(
                "its Atlas Size is {size}. Use {MIN_ATLAS_SIZE} to {MAX_ATLAS_SIZE}, or 0 for no atlas."
            )
        };
        let node_name = ctx.scene.graph[ctx.handle].name();
        let problem = Problem::new(ProblemKind::BadSetting, node_name, message);
        self.state.problems.report_on(Topic::Atlas, problem);
        0
    }

    /// Works on the look that has been asked for, and tells of what changes.
    fn advance_look(&mut self, ctx: &mut ScriptContext) {
        // Changing the look needs the bones, which the crowd LOD may have taken out of the graph.
        self.state.unpack_bodies(&mut ctx.scene.graph);
        let is_first_update = !self.state.has_begun_first_look;
        self.update_look(ctx);
        self.overlook_changes(&ctx.scene.graph);
        if is_first_update {
            // Only now is the skeleton known, by which it tells whether the character is alive.
            loot::drop_if_overdue(self, &mut ctx.scene.graph, ctx.dt);
        }
        let changes = &self.state.unsent_changes;
        if changes
            .iter()
            .any(|change| matches!(change, EquipmentChange::Character(_)))
        {
            notify_ragdolls(&mut ctx.scene.graph, ctx.handle);
        }
        self.send_events(ctx.message_sender, ctx.handle);
    }

    /// Applies the queued requests, and shows the pending look if it is ready.
    fn update_look(&mut self, ctx: &mut ScriptContext) {
        let node = ctx.handle;
        let resources = ctx.resource_manager;
        let dt = ctx.dt;
        let tags = self.tag_rules();

        system::with_scene_state(
            ctx.scene,
            |scene| &mut scene.graph,
            |scene, shared| {
                let updater = LookUpdater {
                    slots: &mut self.slots,
                    folder: &self.folder,
                    humanoids_only: *self.humanoids_only,
                    borrow_from: &self.borrow_from,
                    shape_setting: &mut self.shape,
                    shape_limits: [&self.least_shape, &self.most_shape],
                    tags: &tags,
                    state: &mut self.state,
                    scene,
                    shared,
                    node,
                    resources,
                    dt,
                };
                updater.update();
            },
        );
    }

    /// Sends an event for each change that has been recorded.
    pub(super) fn send_events(&mut self, sender: &ScriptMessageSender, character: Handle<Node>) {
        for change in self.state.unsent_changes.drain(..) {
            sender.send_global(EquipmentEvent { character, change });
        }
    }
}

/// Makes any ragdoll at or above the character's node take up its new body in this tick.
fn notify_ragdolls(graph: &mut Graph, character: Handle<Node>) {
    let ancestors: Vec<_> = math::ancestors(graph, character).collect();
    // Enrolling a node has the character system visit it in that stage of its next pass.
    let shared = system::state(graph);
    for node in ancestors {
        shared.enrol(Stage::RagdollRequests, node);
    }
}

impl ScriptTrait for EquipmentManager {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentMessage>(ctx.handle);
        // A game need not subscribe to the events.
        announce::allow_unheard::<EquipmentEvent>(ctx);

        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let atlas_size = self.checked_atlas_size(ctx);
        self.watch_for_changes(&mut ctx.scene.graph, ctx.handle);
        // Keep what is worn in step with the body, as in the weights of its blend shapes.
        self.state.follow_body(&mut ctx.scene.graph, ctx.handle);
        loot::drop_if_overdue(self, &mut ctx.scene.graph, ctx.dt);
        self.state.set_options(LookOptions {
            hide_skin: *self.hide_skin,
            combine: *self.combine,
            tailor: *self.tailor,
            atlas_size,
        });
        // An edit of the Shape setting becomes a request.
        self.state.follow_shape_setting(&self.shape);
        if !self.state.is_ready() {
            self.advance_look(ctx);
        }
        let state = &mut self.state;
        if let Some(host) = &state.skeleton {
            state
                .attached_items
                .wielding
                .announce(&mut ctx.scene.graph, host, ctx.dt);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(request) = message.downcast_ref::<EquipmentMessage>() {
            self.state.requests.push(request.clone());
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.state.unpack_bodies(&mut ctx.scene.graph);
        self.state.undress(&mut ctx.scene.graph);
        self.state.attached_items.clear(&mut ctx.scene.graph);
        Ok(())
    }
}
