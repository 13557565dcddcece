//! What a manager works out while the game runs.

use super::{
    body,
    carried::Carried,
    messages::{EquipmentChange, EquipmentMessage},
    pending::PendingLook,
    slot::{Slot, SlotSettings},
    worn_item::WornItem,
};
use crate::{
    character::{bones, system},
    crowd::{lod::BoneNeed, packed},
    mesh::{LookOptions, Masks, Worn, pipeline::LookJob},
    pose::limp,
    problem::{Problem, Problems},
    skeleton::Skeleton,
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// None of it is saved.
#[derive(Default)]
pub(super) struct Run {
    pub requests: Vec<EquipmentMessage>,
    pub pending: Option<Box<PendingLook>>,
    pub character: String,
    pub shown: Vec<WornItem>,
    /// The one on show.
    pub shape: BodyShape,
    /// The manager's setting, when it was last looked at.
    pub shape_as_set: BodyShape,
    pub worn: Worn,
    pub carried: Carried,
    /// Whether its ragdoll was down in the last tick.
    pub was_limp: bool,
    /// Whether items' other nodes are left out, and nothing is dropped at death.
    pub is_still: bool,
    pub changes: Vec<EquipmentChange>,
    pub problems: Problems,
    pub started: bool,
    pub skeleton: Option<Skeleton>,
    /// While the body is packed: the parked one that is packed with it, if any.
    stowed: Option<Handle<Node>>,
    /// Held so that the cache keeps what is on show.
    pub job: Option<Arc<LookJob>>,
    /// The body's meshes that are not drawn.
    pub masks: Masks,
    pub options: LookOptions,
    pub cursors: Vec<(Slot, String)>,
}

impl Run {
    pub fn is_ready(&self) -> bool {
        self.started && self.requests.is_empty() && self.pending.is_none()
    }

    /// Other options than the last need new meshes.
    pub fn set_options(&mut self, options: LookOptions) {
        if std::mem::replace(&mut self.options, options) != options {
            self.requests.insert(0, EquipmentMessage::Refresh);
        }
    }

    pub fn follow_shape(&mut self, setting: &BodyShape) {
        if self.shape_as_set != *setting {
            self.shape_as_set = setting.clone();
            self.requests
                .insert(0, EquipmentMessage::SetShape(setting.clone()));
        }
    }

    /// The requests that go into the next look. A transfer waits for the look before it, and has one to itself.
    pub fn take_requests(&mut self) -> Vec<EquipmentMessage> {
        let count = match self.requests.iter().position(EquipmentMessage::is_transfer) {
            _ if self
                .pending
                .as_ref()
                .is_some_and(|look| look.transfer.is_some()) =>
            {
                0
            }
            Some(0) => usize::from(self.started && self.pending.is_none()),
            first => first.unwrap_or(self.requests.len()),
        };
        self.requests.drain(..count).collect()
    }

    /// Call it on every tick.
    pub fn follow_body(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        slots: &[SlotSettings],
    ) {
        self.worn.follow_shapes(graph);
        let Some(host) = &self.skeleton else { return };
        // The engine spends as much time on a parked body as on the one that is shown.
        if host.packed(graph).is_none() {
            self.stowed
                .take()
                .into_iter()
                .for_each(|parked| bones::open_all(graph, parked));
        } else if self.stowed.is_none() {
            let parked =
                body::parked_original(graph, character).inspect(|&own| packed::stow(graph, own));
            self.stowed = Some(parked.unwrap_or_default());
        }
        if self.carried.has_mounts() {
            system::state(graph)
                .lod
                .require(host.root(), BoneNeed::Posed);
        }
        if self.carried.hold_on(graph, character, host) {
            self.requests.push(EquipmentMessage::Refresh);
        }
        let dropping = || slots.iter().filter(|own| own.drop_at_death);
        if !self.is_still && dropping().next().is_some() {
            let is_limp = limp::holder(graph, host).is_some();
            if !std::mem::replace(&mut self.was_limp, is_limp) && is_limp {
                let filled =
                    dropping().filter(|own| self.shown.iter().any(|worn| worn.slot == own.slot));
                self.requests
                    .extend(filled.map(|own| EquipmentMessage::DropItem(own.slot.clone())));
            }
        }
    }

    pub fn unpack(&mut self, graph: &mut Graph) {
        self.stowed
            .take()
            .into_iter()
            .for_each(|parked| bones::open_all(graph, parked));
        self.skeleton
            .iter()
            .for_each(|host| bones::open(graph, host));
    }

    pub fn undress(&mut self, graph: &mut Graph) {
        std::mem::take(&mut self.worn).take_off(graph);
        self.masks.show_all(graph);
    }

    pub fn refuse(&mut self, problem: Problem) {
        self.problems.report(problem.clone());
        self.changes.push(EquipmentChange::Refused(problem));
    }

    pub fn shown_in(&self, slot: &Slot) -> Option<&WornItem> {
        self.shown.iter().find(|item| item.slot == *slot)
    }
}
