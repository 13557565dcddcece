//! Works out looks for a body that has no node, by the rules of an Equipment Manager.
//!
//! To resolve a look is to choose its items, load them and fit them to the body. A Crowd does that for
//! each of its members.

use super::{
    attached_items, body_shape,
    catalog::Catalog,
    loading,
    look::Look,
    manager::EquipmentManager,
    manager_state::ManagerState,
    messages::EquipmentMessage,
    own_items::OwnItems,
    pending::{NextBody, NextMeshes, PendingLook, SlotChoice},
    request_handler::RequestHandler,
    topic::Topic,
};
use crate::{
    character::SceneState,
    mesh::{
        pieces::{BodyPieces, FittedItems},
        pipeline::NotStarted,
    },
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
};
use dollworks_core::{rig::Rig, tailor::BodyShape};
use fyrox::{asset::manager::ResourceManager, resource::model::ModelResource, scene::graph::Graph};
use std::sync::Arc;

/// Resolves looks for one body.
pub(crate) struct LookResolver {
    /// A copy of the manager whose settings it follows.
    settings: EquipmentManager,
    /// Stands in for that manager's state. It shows no look, and only collects problems.
    state: ManagerState,
    rig: Arc<Rig>,
    units_per_metre: f32,
    own_items: OwnItems,
    /// The body's meshes.
    pub pieces: Arc<BodyPieces>,
}

/// A look whose files may still be loading.
pub(crate) struct UnresolvedLook(Box<PendingLook>);

/// A look that is ready for its meshes to be built.
pub(crate) struct ResolvedLook {
    /// What it has turned out to be, without any item that was refused.
    pub look: Look,
    /// Its items, on the body's bones.
    pub items: FittedItems,
    /// The files of those items.
    pub models: Vec<ModelResource>,
    /// Whether it has an item in a slot with Drop At Death.
    pub has_loot: bool,
}

impl LookResolver {
    /// `manager` must show the body `host` with nothing on. `settings` is that manager as its prefab has
    /// it, since showing a look changes some of them.
    pub fn new(
        graph: &Graph,
        host: &Skeleton,
        manager: &EquipmentManager,
        settings: EquipmentManager,
    ) -> Self {
        let mut state = ManagerState::default();
        state.character = manager.character().into();
        state.options = manager.state.options;
        Self {
            settings,
            rig: host.rig.clone(),
            units_per_metre: attached_items::units_per_metre(graph, host),
            own_items: OwnItems::of(graph, host),
            pieces: Arc::new(BodyPieces::new(graph, host, state.options)),
            state,
        }
    }

    /// The catalog's name for the body.
    pub fn character(&self) -> &str {
        &self.state.character
    }

    /// What has been refused.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }

    /// Chooses the items that a request asks for, and starts to load them. It must not ask for another
    /// body.
    pub fn start(
        &mut self,
        request: EquipmentMessage,
        shared: &mut SceneState,
        resources: &ResourceManager,
    ) -> UnresolvedLook {
        let settings = &self.settings;
        let catalog: Arc<Catalog> = shared
            .catalogs
            .get(resources, &settings.folder)
            .borrowing(&settings.borrow_from);
        let mut look = Box::new(PendingLook {
            catalog,
            character: self.state.character.clone(),
            body: NextBody::Same,
            retry_request: None,
            slot_choices: settings
                .slots
                .iter()
                .cloned()
                .map(SlotChoice::new)
                .collect(),
            shape: BodyShape::clone(&settings.shape),
            is_shape_optional: false,
            meshes: NextMeshes::Waiting { ticks_waited: 0 },
            progress: 0.0,
            transfer: None,
        });

        let mut handler = RequestHandler {
            pending_look: &mut look,
            resources,
            node_name: "a member of a Crowd",
            bodies_in_file: &[],
            shown_items: &[],
            slot_cursors: &mut Vec::new(),
            humanoids_only: true,
            shape_limits: [&settings.least_shape, &settings.most_shape],
            tags: &settings.tag_rules(),
            problems: Vec::new(),
        };
        handler.handle(request);
        for (topic, problem) in handler.problems {
            self.state.problems.report_on(topic, problem);
        }

        for fault in body_shape::remove_unsupported(&mut look.shape, &self.rig) {
            if !look.is_shape_optional {
                let problem = Problem::new(ProblemKind::BadSetting, "a member of a Crowd", fault);
                self.state.problems.report_on(Topic::Shape, problem);
            }
        }
        UnresolvedLook(look)
    }

    /// Returns the look once its files have loaded.
    pub fn poll(
        &mut self,
        UnresolvedLook(pending): &mut UnresolvedLook,
        resources: &ResourceManager,
    ) -> Option<ResolvedLook> {
        // No events are sent for a member's look.
        self.state.unsent_changes.clear();
        let slots = &self.settings.slots;

        // Each refusal empties one slot, so the loop ends.
        loop {
            for choice in &mut pending.slot_choices {
                if let Some(problem) = self.own_items.settle(choice, "a member of a Crowd") {
                    self.state
                        .problems
                        .report_on(Topic::Slot(choice.settings.slot.clone()), problem);
                }
            }
            let items = loading::load_items(
                pending,
                &mut self.state,
                slots,
                self.units_per_metre,
                resources,
            )?;
            let kept = self
                .own_items
                .keep(&pending.slot_choices, &items.covered_slots);
            let fitted = match self.pieces.fit(&items.loaded, &kept.kept) {
                Ok(fitted) => fitted,
                Err(NotStarted::Refused { item, problem }) => {
                    loading::revert_slot(pending, &mut self.state, &items.worn[item].slot, problem);
                    continue;
                }
                Err(NotStarted::OverBudget) => return None,
            };

            let mut worn = items.worn;
            self.own_items.mark_own(&mut worn);
            worn.extend(kept.in_slots.worn);
            let look = Look::of_worn(&pending.character, &worn, &kept.bare_slots)
                .with_shape(pending.shape.clone());
            return Some(ResolvedLook {
                has_loot: slots.iter().any(|slot| {
                    slot.drop_at_death
                        && slot.may_be_empty
                        && worn.iter().any(|item| item.slot == slot.slot)
                }),
                look,
                items: fitted,
                models: worn.into_iter().map(|item| item.model).collect(),
            });
        }
    }
}
