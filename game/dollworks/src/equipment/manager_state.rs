//! The run-time state of an `EquipmentManager`: its queue of requests, and what is on show.
//!
//! A "look" is a character's whole appearance: its body, its items and its shape. The one "on show"
//! is in the scene. A "parked" body is the one that the designer placed, kept disabled while
//! another is in use. A body is "packed" while the crowd LOD has taken its bones out of the scene
//! graph.

use super::{
    attached_items::AttachedItems,
    body_swap,
    change_watch::ChangeWatch,
    messages::{EquipmentChange, EquipmentMessage},
    own_item_name::OwnItemName,
    pending::{PendingLook, SlotChoice},
    request_handler::SlotCursor,
    request_queue::RequestQueue,
    slot::Slot,
    topic::Topic,
    worn_item::WornItem,
};
use crate::{
    character::{bones, system},
    crowd::{lod::BoneNeed, packed},
    mesh::{LookOptions, Masks, Worn, masks, pipeline::LookJob},
    problem::{Problem, Problems},
    skeleton::Skeleton,
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// What a manager works out while the game runs. A save and a copy keep only `requests` and
/// `has_dropped_loot`.
#[derive(Default)]
pub(super) struct ManagerState {
    /// The requests that are not yet on show.
    pub requests: RequestQueue,
    /// The look that is being prepared.
    pub pending_look: Option<Box<PendingLook>>,
    /// The catalog's name for the body on show. It is empty for a body from elsewhere.
    pub character: String,
    /// The names of all the bodies in that body's file.
    pub bodies_in_file: Vec<String>,
    /// The items of the look on show.
    pub shown_items: Vec<WornItem>,
    /// The slots in which the look on show has taken off what the body comes with.
    pub bare_slots: Vec<Slot>,
    /// The body shape on show.
    pub shown_shape: BodyShape,
    /// The last known value of the manager's Shape setting, by which an edit is noticed.
    pub last_shape_setting: BodyShape,
    /// The mesh nodes that draw the look.
    pub worn_meshes: Worn,
    /// The items' other nodes, and the hands' grips.
    pub attached_items: AttachedItems,
    /// Whether Drop At Death has been carried out since the character last fell, with any result.
    pub has_dropped_loot: bool,
    /// Notices changes to the settings and to the body's meshes.
    pub change_watch: ChangeWatch,
    /// Whether this is an editor preview, in which items are only drawn and never dropped at death.
    pub is_preview: bool,
    /// The changes that are yet to be sent as events.
    pub unsent_changes: Vec<EquipmentChange>,
    /// What is wrong now.
    pub problems: Problems<Topic>,
    /// Whether work on the first look has begun.
    pub has_begun_first_look: bool,
    /// Whether the body was hidden before that, since it would have been drawn before the script ran.
    pub was_hidden_early: bool,
    /// The skeleton of the body on show.
    pub skeleton: Option<Skeleton>,
    /// While the body on show is packed (the crowd LOD has taken its bones out of the graph): the
    /// parked body that was packed along with it, or `Handle::NONE` if there was none.
    packed_parked_body: Option<Handle<Node>>,
    /// The mesh pipeline's result for the look on show. Holding it keeps it in the cache.
    pub shown_job: Option<Arc<LookJob>>,
    /// The body's meshes that are hidden.
    pub hidden_body_meshes: Masks,
    /// The mesh options that the manager's settings last asked for.
    pub options: LookOptions,
    /// Where each slot has got to in stepping through the catalog.
    pub slot_cursors: Vec<SlotCursor>,
}

impl Clone for ManagerState {
    fn clone(&self) -> Self {
        Self {
            requests: self.requests.clone(),
            has_dropped_loot: self.has_dropped_loot,
            ..Self::default()
        }
    }
}

impl std::fmt::Debug for ManagerState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("ManagerState")
    }
}

impl Visit for ManagerState {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        let Ok(mut region) = visitor.enter_region(name) else {
            // A scene that an earlier version saved has no such field. A corpse in it has dropped its
            // loot, and a living character clears the flag in its first update.
            self.has_dropped_loot = true;
            return Ok(());
        };
        self.requests.visit("Requests", &mut region)?;
        self.has_dropped_loot.visit("HasDroppedLoot", &mut region)
    }
}

impl ManagerState {
    /// Tells whether everything that was asked for is on show, or refused.
    pub fn is_ready(&self) -> bool {
        self.has_begun_first_look && !self.requests.has_waiting() && self.pending_look.is_none()
    }

    /// Stores the mesh options, and asks for new meshes if they have changed.
    pub fn set_options(&mut self, options: LookOptions) {
        let has_changed = self.options != options;
        self.options = options;
        if has_changed {
            self.requests.push_first(EquipmentMessage::Refresh);
        }
    }

    /// Turns an edit of the manager's Shape setting into a request. That goes to the front of the
    /// queue, so that an explicit request overrides it.
    pub fn follow_shape_setting(&mut self, setting: &BodyShape) {
        if self.last_shape_setting != *setting {
            self.last_shape_setting = setting.clone();
            self.requests
                .push_first(EquipmentMessage::SetShape(setting.clone()));
        }
    }

    /// Returns the requests that go into the next look. A transfer (a drop or a
    /// pick-up) waits until the look before it is on show, and then gets a look to itself.
    pub fn take_requests(&mut self) -> Vec<EquipmentMessage> {
        if let Some(look) = &self.pending_look
            && look.transfer.is_some()
        {
            return Vec::new();
        }

        let is_idle = self.has_begun_first_look && self.pending_look.is_none();
        self.requests.begin_next(is_idle)
    }

    /// Keeps what is worn in step with the body. Call it on every tick.
    pub fn follow_body(&mut self, graph: &mut Graph, character: Handle<Node>) {
        self.worn_meshes.follow_shapes(graph);
        self.sync_parked_body_packing(graph, character);
        self.update_attached_items(graph, character);
    }

    /// Begins the look anew, since the game has changed the items under Slots.
    pub fn start_over(&mut self) {
        self.pending_look = None;
        self.slot_cursors.clear();
        self.requests.start_over();
        self.requests.push_first(EquipmentMessage::Refresh);
        self.problems
            .mend_where(|topic| matches!(topic, Topic::Slot(_)));
    }

    /// Hides the body's meshes until the first look is shown, so that it is never seen naked.
    pub fn hide_body(&mut self, graph: &mut Graph, host: &Skeleton) {
        self.hidden_body_meshes.show_all(graph);
        // A saved or copied mesh may be hidden already. It first gets back the mask that it had.
        for mesh in host.rig.meshes().map(|bone| host.nodes[bone]) {
            masks::recover(&mut graph[mesh]);
            self.hidden_body_meshes.hide_with_note(graph, mesh);
        }
    }

    /// Brings the bones of the parked body and of the body on show back into the graph.
    pub fn unpack_bodies(&mut self, graph: &mut Graph) {
        self.unpack_parked_body(graph);
        if let Some(host) = &self.skeleton {
            // To open a body is to unpack it.
            bones::open(graph, host);
        }
    }

    /// Removes the look's meshes, and shows the body's original ones again.
    pub fn undress(&mut self, graph: &mut Graph) {
        std::mem::take(&mut self.worn_meshes).take_off(graph);
        self.hidden_body_meshes.show_all(graph);
    }

    /// Reports the problem under a topic, and queues a `Refused` event for it.
    pub fn refuse(&mut self, topic: Topic, problem: Problem) {
        self.problems.report_on(topic, problem.clone());
        self.unsent_changes.push(EquipmentChange::Refused(problem));
    }

    /// Returns the item that the look on show has in the slot.
    pub fn shown_item_in(&self, slot: &Slot) -> Option<&WornItem> {
        self.shown_items.iter().find(|item| item.slot == *slot)
    }

    /// Gives a slot's choice what the look on show has there.
    pub fn restore(&self, choice: &mut SlotChoice) {
        let slot = &choice.settings.slot;
        match self.shown_item_in(slot) {
            Some(shown) if shown.comes_with_body => {
                choice.clear();
                choice.settings.own_item = OwnItemName::parse(&shown.name).item.into();
            }
            Some(shown) => {
                choice.set(Some(shown.model.clone()), &shown.variant);
                choice.settings.own_item.clone_from(&shown.own_item);
            }
            None if self.bare_slots.contains(slot) => choice.strip(),
            None => choice.clear(),
        }
    }

    /// Takes the slot's item out of the look on show, ahead of its meshes, and queues the event.
    pub fn forget_shown_item(&mut self, slot: Slot) {
        if let Some(index) = self.shown_items.iter().position(|item| item.slot == slot) {
            self.shown_items.remove(index);
            self.attached_items.items.remove(index);
            self.unsent_changes.push(EquipmentChange::Slot(slot, None));
        }
    }

    /// Packs the parked body for as long as the body on show is packed. The engine spends as much
    /// time on a parked body's nodes as on those that are shown.
    fn sync_parked_body_packing(&mut self, graph: &mut Graph, character: Handle<Node>) {
        let Some(host) = &self.skeleton else {
            return;
        };

        if host.packed(graph).is_none() {
            self.unpack_parked_body(graph);
        } else if self.packed_parked_body.is_none() {
            let parked = body_swap::parked_original(graph, character);
            if let Some(parked) = parked {
                packed::stow(graph, parked);
            }
            self.packed_parked_body = Some(parked.unwrap_or_default());
        }
    }

    fn unpack_parked_body(&mut self, graph: &mut Graph) {
        if let Some(parked) = self.packed_parked_body.take() {
            bones::open_all(graph, parked);
        }
    }

    fn update_attached_items(&mut self, graph: &mut Graph, character: Handle<Node>) {
        let Some(host) = &self.skeleton else {
            return;
        };

        // The items' nodes hang from bones, so the LOD must keep those bones posed.
        // A mount is a node of an item that follows a bone.
        if self.attached_items.has_mounts() {
            system::state(graph)
                .lod
                .require(host.root(), BoneNeed::Posed);
        }

        self.attached_items.pose_fingers(graph, character, host);
        // Items in the hands are sized for the body's scale, so a new scale needs a new look.
        if self.attached_items.detect_rescale(graph, host) {
            self.requests.push(EquipmentMessage::Refresh);
        }
    }
}
