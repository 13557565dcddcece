//! The requests to an `EquipmentManager` that are not yet on show. A save and a copy keep them.
//!
//! The manager's settings hold the look on show. Making the same requests again from there gives
//! the look that was being prepared, so nothing of that needs to be saved.

use super::messages::EquipmentMessage;
use fyrox::core::visitor::prelude::*;

/// Requests in the order in which they were made.
#[derive(Default)]
pub(super) struct RequestQueue {
    /// Those that are part of the look that is being prepared.
    in_progress: Vec<EquipmentMessage>,
    /// Those that are not yet part of a look.
    waiting: Vec<EquipmentMessage>,
}

impl RequestQueue {
    /// Adds a request at the end.
    pub fn push(&mut self, request: EquipmentMessage) {
        self.waiting.push(request);
    }

    /// Adds a request before those that wait, so that they win where they conflict with it.
    pub fn push_first(&mut self, request: EquipmentMessage) {
        self.waiting.insert(0, request);
    }

    /// Whether any request is not yet part of a look.
    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Returns the waiting requests up to the first drop or pick-up, which are then in progress.
    /// With `may_transfer`, a drop or a pick-up at the very front is returned by itself.
    pub fn begin_next(&mut self, may_transfer: bool) -> Vec<EquipmentMessage> {
        let count = match self.waiting.iter().position(EquipmentMessage::is_transfer) {
            Some(0) if may_transfer => 1,
            Some(first_transfer) => first_transfer,
            None => self.waiting.len(),
        };
        let next: Vec<_> = self.waiting.drain(..count).collect();
        self.in_progress.extend_from_slice(&next);
        next
    }

    /// Drops the requests in progress, since their look has been shown or refused.
    pub fn finish(&mut self) {
        self.in_progress.clear();
    }

    /// Has the requests in progress wait again, since their look must be begun anew.
    pub fn start_over(&mut self) {
        self.waiting.splice(..0, self.in_progress.drain(..));
    }

    fn all(&self) -> impl Iterator<Item = &EquipmentMessage> {
        self.in_progress.iter().chain(&self.waiting)
    }

    /// The requests that a loaded or copied manager must make. It dresses afresh anyway.
    fn to_repeat(&self) -> Vec<EquipmentMessage> {
        self.all()
            .filter(|&request| *request != EquipmentMessage::Refresh)
            .cloned()
            .collect()
    }
}

impl Clone for RequestQueue {
    /// Leaves out each pick-up, since only the original can have that item.
    fn clone(&self) -> Self {
        let mut waiting = self.to_repeat();
        waiting.retain(|request| !matches!(request, EquipmentMessage::PickUp(_)));
        Self {
            in_progress: Vec::new(),
            waiting,
        }
    }
}

impl Visit for RequestQueue {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        let mut waiting = self.to_repeat();
        waiting.visit(name, visitor)?;
        if visitor.is_reading() {
            *self = Self {
                in_progress: Vec::new(),
                waiting,
            };
        }
        Ok(())
    }
}
