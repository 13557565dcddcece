//! What a manager works out while the game runs.

use super::{
    messages::{EquipmentChange, EquipmentMessage},
    pending::PendingLook,
    slot::Slot,
    worn_item::WornItem,
};
use crate::{
    mesh::{LookOptions, Masks, Worn, pipeline::LookJob},
    problem::{Problem, Problems},
    rig::Skeleton,
    tailor::BodyShape,
};
use fyrox::scene::graph::Graph;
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
    pub changes: Vec<EquipmentChange>,
    pub problems: Problems,
    pub started: bool,
    pub skeleton: Option<Skeleton>,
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
            self.requests.insert(0, EquipmentMessage::SetShape(setting.clone()));
        }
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
