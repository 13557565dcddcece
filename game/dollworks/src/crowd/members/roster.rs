//! The members of one crowd, each under a name that stays valid.

use super::member::{Member, MemberState};
use crate::stored;
use fyrox::core::visitor::prelude::*;
use serde::{Deserialize, Serialize};

/// All the members. It is saved as one field of JSON text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Roster {
    slots: Vec<Slot>,
    /// The indices of the slots that have no member.
    free: Vec<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Slot {
    /// The number of members that it has had.
    generation: u32,
    state: Option<MemberState>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn add(&mut self, state: MemberState) -> Member {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot {
                generation: 0,
                state: None,
            });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.generation += 1;
        slot.state = Some(state);
        Member {
            index,
            generation: slot.generation,
        }
    }

    pub fn remove(&mut self, member: Member) {
        if self.get(member).is_some() {
            self.slots[member.index as usize].state = None;
            self.free.push(member.index);
        }
    }

    pub fn get(&self, member: Member) -> Option<&MemberState> {
        let slot = self.slots.get(member.index as usize)?;
        slot.state
            .as_ref()
            .filter(|_| slot.generation == member.generation)
    }

    pub fn get_mut(&mut self, member: Member) -> Option<&mut MemberState> {
        let slot = self.slots.get_mut(member.index as usize)?;
        slot.state
            .as_mut()
            .filter(|_| slot.generation == member.generation)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Member, &MemberState)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(index, Slot { generation, state })| {
                Some((
                    Member {
                        index,
                        generation: *generation,
                    },
                    state.as_ref()?,
                ))
            })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Member, &mut MemberState)> {
        (0..)
            .zip(&mut self.slots)
            .filter_map(|(index, Slot { generation, state })| {
                Some((
                    Member {
                        index,
                        generation: *generation,
                    },
                    state.as_mut()?,
                ))
            })
    }
}

impl Visit for Roster {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        stored::visit_as_json(self, name, visitor)
    }
}

impl std::fmt::Debug for Roster {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} members", self.len())
    }
}
