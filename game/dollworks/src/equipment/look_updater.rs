//! Takes a character from its requests to a changed scene.
//!
//! Each update goes as far as it can through these steps, and the next update resumes:
//!
//! 1. Apply the queued requests to the pending look.
//! 2. If the look has another body, load that and park it, disabled, under the character.
//! 3. Load the items, and start the mesh pipeline's background job.
//! 4. When the job has finished, change the scene all at once, and record the changes.
//!
//! A "look" is a character's whole appearance: its body, its items and its shape. The "pending"
//! look is the one being prepared, and the look "on show" is the one in the scene. `host` is the
//! skeleton of the body that wears the items. An item's lights, sounds and scripts are its "live
//! nodes", which hang on the bones under pivots called "mounts". To `refuse` a problem is to
//! log it, and queue a `Refused` event for it.

use super::{
    attached_items, body_names, body_shape, body_swap,
    catalog::Catalog,
    loading,
    manager_state::ManagerState,
    messages::{EquipmentChange, EquipmentMessage},
    names::same_name,
    own_items::OwnItems,
    pending::{NextBody, NextMeshes, PendingLook, SlotChoice},
    random_pick::TagRules,
    request_handler::RequestHandler,
    slot::SlotSettings,
    topic::Topic,
    transfer,
    worn_item::WornItem,
};
use crate::{
    character::{SceneState, Stage, Work, bones},
    import, math,
    mesh::{
        LookMeshes, live,
        pipeline::{self, LookRequest, NotStarted},
        worn,
    },
    pose::{limp, runner},
    problem::{Problem, ProblemKind, listed},
    skeleton::{Skeleton, height::set_lift},
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    asset::manager::ResourceManager,
    core::{pool::Handle, variable::InheritableVariable},
    scene::{Scene, graph::Graph, node::Node},
};
use std::{
    sync::Arc,
    task::{Poll, ready},
};

/// One update of one character's look. It borrows the manager's settings and state, and the scene.
pub(super) struct LookUpdater<'a> {
    /// The manager's Slots setting. The items of a look are written back to it once they are shown.
    pub slots: &'a mut InheritableVariable<Vec<SlotSettings>>,
    /// The catalog's folder.
    pub folder: &'a str,
    /// Whether a new body must be a complete humanoid.
    pub humanoids_only: bool,
    /// The names of the characters whose items this one can wear too.
    pub borrow_from: &'a [String],
    /// The manager's Shape setting. The shape of a look is written back to it once it is shown.
    pub shape_setting: &'a mut InheritableVariable<BodyShape>,
    /// The minimum and the maximum of a random look's shape.
    pub shape_limits: [&'a BodyShape; 2],
    /// The tags that a random look asks for or rules out.
    pub tags: &'a TagRules,
    /// The manager's run-time state.
    pub state: &'a mut ManagerState,
    /// The character's scene.
    pub scene: &'a mut Scene,
    /// The character's node, which has the manager script.
    pub node: Handle<Node>,
    /// The engine's resource manager.
    pub resources: &'a ResourceManager,
    /// What all the characters of the scene share: catalogs, the work budget and the tick count.
    pub shared: &'a mut SceneState,
    /// The length of the tick, in seconds.
    pub dt: f32,
}

impl LookUpdater<'_> {
    /// Applies the queued requests, and shows the resulting look if it is ready.
    pub fn update(mut self) {
        match self.updated_pending_look() {
            Ok(look) => self.advance(look),
            Err(problem) => {
                self.state.refuse(Topic::Settings, problem);
                self.state.undress(&mut self.scene.graph);
                self.state.attached_items.clear(&mut self.scene.graph);
            }
        }

        if self.state.pending_look.is_none() {
            self.state.requests.finish();
            body_swap::clear_parking(&mut self.scene.graph, self.node);
            if !self.state.requests.has_waiting() {
                self.state.unsent_changes.push(EquipmentChange::Ready);
            }
        }
    }

    /// Takes the pending look out of the state, or starts one, and applies the queued requests to
    /// it. Fails if the character has no skeleton.
    fn updated_pending_look(&mut self) -> Result<Box<PendingLook>, Problem> {
        let requests = self.state.take_requests();
        self.state
            .problems
            .mend_where(|topic| requests.iter().any(|request| topic.is_replaced_by(request)));
        let is_first_update = !self.state.has_begun_first_look;
        self.state.has_begun_first_look = true;
        let pending = self.state.pending_look.take();

        let needs_skeleton = match &self.state.skeleton {
            Some(skeleton) => !skeleton.is_intact(&self.scene.graph),
            None => true,
        };
        if is_first_update {
            self.replace_unloadable_body();
        }
        if needs_skeleton {
            self.find_skeleton(is_first_update)?;
        }

        let mut look = pending.unwrap_or_else(|| self.look_from_settings());
        let is_job_outdated = needs_skeleton || !requests.is_empty();
        if is_job_outdated && matches!(look.meshes, NextMeshes::Started { .. }) {
            look.meshes = NextMeshes::Waiting { ticks_waited: 0 };
        }

        self.apply_requests(&mut look, requests);
        Ok(look)
    }

    /// Brings the designer's body back, if a saved game has another whose file does not load.
    fn replace_unloadable_body(&mut self) {
        if !body_swap::replace_unloadable(&mut self.scene.graph, self.node) {
            return;
        }
        let message = "its body's file is gone, so it has its first body again. Put the file back, or drop it in again.";
        let problem = self.problem(ProblemKind::BadFile, message.into());
        self.state.refuse(Topic::Body, problem);
        self.shared.enrol(Stage::RagdollRequests, self.node);
    }

    /// Finds the body's skeleton in the graph, and the body's name in the catalog. What is worn
    /// stays on until the meshes for this skeleton are ready.
    fn find_skeleton(&mut self, is_first_update: bool) -> Result<(), Problem> {
        self.state.skeleton = None;
        self.state.shown_job = None;

        let skeleton = self
            .shared
            .skeletons
            .find(&mut self.scene.graph, self.node)?;
        let catalog = self.catalog();
        self.state.character =
            character_name(&self.scene.graph, &skeleton, &catalog, self.resources);
        self.list_bodies_in_file(skeleton.root());
        if is_first_update {
            self.clear_leftovers(&skeleton);
        }
        self.state.skeleton = Some(skeleton);
        Ok(())
    }

    /// Records which bodies the model at `root` has. Call it whenever the body on show changes.
    fn list_bodies_in_file(&mut self, root: Handle<Node>) {
        let folder = body_names::folder_of(&self.state.character);
        self.state.bodies_in_file = body_names::all(&self.scene.graph, root, folder);
    }

    /// Removes the meshes that a saved or copied character brings along, and keeps its items'
    /// mounts for reuse. The body is hidden until it is dressed, so that it is never seen naked.
    fn clear_leftovers(&mut self, skeleton: &Skeleton) {
        let graph = &mut self.scene.graph;

        self.state.attached_items.spare_mounts =
            live::mounts_under(graph, &worn::bones(graph, skeleton));
        self.state
            .attached_items
            .move_mounts_to(graph, skeleton.root());
        worn::take_off_all(graph, skeleton);

        self.state.hide_body(graph, skeleton);
    }

    /// Applies the requests to the look in order, and reports those that are refused.
    fn apply_requests(&mut self, look: &mut PendingLook, requests: Vec<EquipmentMessage>) {
        // `take_requests` always gives a pick-up by itself. Its item on the ground is claimed here,
        // so that nobody else takes it. That needs the scene, which the handler lacks.
        let pick_up = match requests[..] {
            [EquipmentMessage::PickUp(node)] => {
                Some(transfer::claim(&mut self.scene.graph, node, self.node))
            }
            _ => None,
        };

        self.with_handler(look, |handler| {
            for request in requests {
                handler.handle(request);
            }
            match pick_up {
                Some(Ok(item)) => handler.pick_up(item),
                Some(Err(problem)) => handler.problems.push((Topic::PickUp, problem)),
                None => {}
            }
        });
    }

    /// Lets `edit` change the look through a handler, and reports what that refuses.
    fn with_handler<T>(
        &mut self,
        look: &mut PendingLook,
        edit: impl FnOnce(&mut RequestHandler) -> T,
    ) -> T {
        let mut handler = RequestHandler {
            pending_look: look,
            resources: self.resources,
            node_name: self.scene.graph[self.node].name(),
            shown_items: &self.state.shown_items,
            bodies_in_file: &self.state.bodies_in_file,
            slot_cursors: &mut self.state.slot_cursors,
            humanoids_only: self.humanoids_only,
            shape_limits: self.shape_limits,
            tags: self.tags,
            problems: Vec::new(),
        };
        let result = edit(&mut handler);

        let problems = handler.problems;
        for (topic, problem) in problems {
            self.state.refuse(topic, problem);
        }
        result
    }

    /// Starts a look with the current body and shape, and the items of the Slots setting.
    fn look_from_settings(&mut self) -> Box<PendingLook> {
        self.state.problems.mend(Topic::Settings);
        let choices = self.choices_from_settings();
        let catalog = self.catalog();
        self.check_borrow_from(&catalog);

        Box::new(PendingLook {
            catalog,
            shape: self.state.shown_shape.clone(),
            is_shape_optional: false,
            character: self.state.character.clone(),
            body: NextBody::Same,
            retry_request: None,
            slot_choices: choices,
            meshes: NextMeshes::Waiting { ticks_waited: 0 },
            progress: 0.0,
            transfer: None,
        })
    }

    /// Makes a choice for each slot, and starts to load its item. A slot with no name, or with the
    /// name of an earlier one, is reported and left out.
    fn choices_from_settings(&mut self) -> Vec<SlotChoice> {
        let mut choices: Vec<SlotChoice> = Vec::new();
        for mut settings in self.slots.iter().cloned() {
            if let Some(fault) = slot_name_fault(&settings, &choices) {
                let message = format!("it has {fault}. Rename or remove one under Slots.");
                let problem = self.problem(ProblemKind::BadSetting, message);
                self.state.refuse(Topic::Settings, problem);
                continue;
            }

            if let Some(item) = &mut settings.item
                && !item.is_ok()
                && !item.is_failed_to_load()
            {
                import::start(self.resources, item);
            }
            choices.push(SlotChoice::new(settings));
        }
        choices
    }

    /// Reports a name under Borrow From that is no character of the catalog.
    fn check_borrow_from(&mut self, catalog: &Catalog) {
        if let Some(name) = catalog.unknown_lender(self.borrow_from) {
            let names = listed(catalog.characters().iter().map(|character| &character.name));
            let message = format!(
                "its Borrow From has \"{name}\", which is no character. Choose from {names}, or *."
            );
            let problem = self.problem(ProblemKind::NotInCatalog, message);
            self.state.problems.report_on(Topic::Settings, problem);
        }
    }

    /// Shows the look if it is ready, and otherwise keeps it pending for the next tick.
    fn advance(&mut self, mut look: Box<PendingLook>) {
        if let Err(problem) = self.prepare_body(&mut look) {
            let retry_request = self.reject_body(&mut look, problem);
            // The items were chosen for the rejected body, so the whole look is discarded.
            self.state.requests.finish();
            look = self.look_from_settings();
            if let Some(request) = retry_request {
                self.state.requests.push(request);
                self.state.pending_look = Some(look);
                return;
            }
        }

        let host = match &look.body {
            NextBody::Same => self.state.skeleton.clone(),
            NextBody::Loading(_) => None,
            NextBody::Parked { skeleton, .. } => Some(skeleton.clone()),
        };
        self.start_meshes(&mut look, host.as_ref());

        let is_shown = match host {
            Some(host) => self.show_if_ready(&mut look, host),
            None => false,
        };
        if !is_shown {
            self.state.pending_look = Some(look);
        }
    }

    /// Reports why the look's body cannot be used. If any other body would do, it lists this one
    /// as rejected and returns the request that chose it, which will now choose another.
    fn reject_body(
        &mut self,
        look: &mut PendingLook,
        problem: Problem,
    ) -> Option<EquipmentMessage> {
        // A bad setting is the character's fault, so another body would fail too.
        let may_skip_body = self.humanoids_only && problem.kind != ProblemKind::BadSetting;
        if !may_skip_body || look.retry_request.is_none() {
            self.state.refuse(Topic::Body, problem);
            return None;
        }

        // Of all the characters that share the catalog, only the first reports a skipped body.
        let name = look.character.clone();
        let is_newly_rejected = look.catalog.rejected_bodies.lock().insert(name);
        if is_newly_rejected {
            self.state.refuse(Topic::SkippedBody, problem);
        }
        look.retry_request.take()
    }

    /// Moves the look's body from `Loading` to `Parked`, once its file has loaded. The body that
    /// the designer placed is reused if it is the wanted one.
    fn prepare_body(&mut self, look: &mut PendingLook) -> Result<(), Problem> {
        if same_name(&look.character, &self.state.character) {
            look.character.clone_from(&self.state.character);
            look.body = NextBody::Same;
        }
        let NextBody::Loading(model) = &look.body else {
            return Ok(());
        };
        let Some(current_skeleton) = &self.state.skeleton else {
            return Ok(());
        };

        // A pending look that this one replaced may have left its body parked.
        body_swap::clear_parking(&mut self.scene.graph, self.node);
        // In a loaded scene, the parked body may be packed: the crowd LOD has taken its bones out
        // of the graph. This puts them back.
        if let Some(parked) = body_swap::parked_original(&self.scene.graph, self.node) {
            bones::open_all(&mut self.scene.graph, parked);
        }

        if body_swap::body_root(&self.scene.graph, self.node, current_skeleton).is_none() {
            let message = "it cannot change its body, since the script is on the model itself. Put the script on a parent node.";
            return Err(self.problem(ProblemKind::BadSetting, message.into()));
        }
        let Some(path) = import::outcome(self.resources, model).transpose()? else {
            // The file is still loading.
            return Ok(());
        };

        let root = match self.parked_original_named(&look.character, &look.catalog) {
            Some(original) => original,
            None => {
                let root = body_swap::spawn_parked(self.scene, self.node, model);
                look.character = body_names::show(&mut self.scene.graph, root, &look.character)
                    .map_err(|message| {
                        Problem::new(ProblemKind::NotInCatalog, path.display(), message)
                    })?;
                root
            }
        };
        let skeleton = self
            .shared
            .skeletons
            .find(&mut self.scene.graph, root)
            .map_err(|problem| Problem::new(problem.kind, path.display(), problem.message))?;

        if self.humanoids_only
            && let Some(reason) = skeleton.rig.humanoid.incomplete_reason()
        {
            let message = format!(
                "it is left out, since it is no humanoid: {reason}. Move it out of {}.",
                self.folder
            );
            return Err(Problem::new(
                ProblemKind::NotHumanoid,
                path.display(),
                message,
            ));
        }

        look.body = NextBody::Parked { root, skeleton };
        Ok(())
    }

    /// Returns the body that the designer placed, if it is parked and has this name in the catalog.
    fn parked_original_named(&self, name: &str, catalog: &Catalog) -> Option<Handle<Node>> {
        let graph = &self.scene.graph;
        let body = body_swap::parked_original(graph, self.node)?;
        let skeleton = Skeleton::of_host(graph, body).ok()?;
        let is_wanted = character_name(graph, &skeleton, catalog, self.resources) == name;
        is_wanted.then_some(body)
    }

    /// Gives the look to the mesh pipeline, once its files have loaded. `host` is `None` while the
    /// look's body loads, and the items load in the meantime.
    fn start_meshes(&mut self, look: &mut PendingLook, host: Option<&Skeleton>) {
        // The loop repeats only when an item is refused. Each refusal reverts one slot, so the loop
        // ends.
        while let NextMeshes::Waiting { ticks_waited } = look.meshes {
            let own_items = host.map(|host| OwnItems::of(&self.scene.graph, host));
            if let Some(own_items) = &own_items
                && self.settle_own_items(look, own_items).is_pending()
            {
                return;
            }
            let units_per_metre = match host {
                Some(host) => attached_items::units_per_metre(&self.scene.graph, host),
                None => 1.0,
            };
            let items = loading::load_items(
                look,
                self.state,
                self.slots,
                units_per_metre,
                self.resources,
            );
            let (Some(mut items), Some(host), Some(own_items)) = (items, host, own_items) else {
                return;
            };
            self.restrict_shape_to_body(look, host);
            let kept = own_items.keep(&look.slot_choices, &items.covered_slots);

            let order = LookRequest {
                items: &items.loaded,
                kept: &kept.kept,
                options: self.state.options,
                shape: &look.shape,
            };
            // The scene limits how many new looks start in one tick.
            let try_spend_budget = || {
                self.shared
                    .work_budget
                    .try_spend(Work::PlanLook, ticks_waited)
            };
            let started = pipeline::start(
                &self.scene.graph,
                host,
                &self.state.hidden_body_meshes,
                order,
                self.resources,
                try_spend_budget,
            );

            match started {
                Ok(job) => {
                    own_items.mark_own(&mut items.worn);
                    items.worn.extend(kept.in_slots.worn);
                    items.loaded.extend(kept.in_slots.loaded);
                    look.meshes = NextMeshes::Started {
                        bare_slots: kept.bare_slots,
                        job,
                        worn: items.worn,
                        loaded: items.loaded,
                    };
                }
                Err(NotStarted::Refused { item, problem }) => {
                    loading::revert_slot(look, self.state, &items.worn[item].slot, problem);
                }
                Err(NotStarted::OverBudget) => {
                    look.meshes = NextMeshes::Waiting {
                        ticks_waited: ticks_waited + 1,
                    };
                    return;
                }
            }
        }
    }

    /// Settles what each slot asks of the things that the look's body comes with.
    fn settle_own_items(&mut self, look: &mut PendingLook, own_items: &OwnItems) -> Poll<()> {
        ready!(self.with_handler(look, |handler| handler.finish_steps(own_items)));
        for choice in &mut look.slot_choices {
            if let Some(problem) = own_items.settle(choice, self.scene.graph[self.node].name()) {
                self.state
                    .refuse(Topic::Slot(choice.settings.slot.clone()), problem);
                if !choice.settings.may_be_empty {
                    self.state.restore(choice);
                }
            }
        }
        Poll::Ready(())
    }

    /// Takes out of the look's shape what the body cannot have, and reports that if the shape was
    /// explicitly asked for.
    fn restrict_shape_to_body(&mut self, look: &mut PendingLook, host: &Skeleton) {
        let faults = body_shape::remove_unsupported(&mut look.shape, &host.rig);
        if look.is_shape_optional {
            return;
        }
        for fault in faults {
            let problem = self.problem(ProblemKind::BadSetting, fault);
            self.state.refuse(Topic::Shape, problem);
        }
    }

    /// Puts the look on show, if the mesh pipeline has finished it. Returns whether it did.
    fn show_if_ready(&mut self, look: &mut PendingLook, host: Skeleton) -> bool {
        if let Some(transfer) = look
            .transfer
            .as_ref()
            .filter(|transfer| transfer.has_lost_its_item())
        {
            let slot = transfer.slot.clone();
            let message =
                "it cannot pick up an item that another character took while it was disabled.";
            let problem = self.problem(ProblemKind::NoItem, message.into());
            loading::cancel_pick_up(look, self.state, &slot, problem);
            return false;
        }
        let NextMeshes::Started {
            job,
            worn,
            loaded,
            bare_slots,
        } = &mut look.meshes
        else {
            return false;
        };
        let Some(meshes) = job.get() else {
            return false;
        };

        // A transfer is a drop or a pick-up. It comes first, while the old item is still worn.
        if let Some(pending_transfer) = look.transfer.take() {
            let graph = &mut self.scene.graph;
            transfer::carry_out(self.state, graph, pending_transfer, self.folder, self.dt);
        }
        self.swap_body(&look.body, &look.character);
        self.show_meshes(&host, meshes);

        // In the editor's preview, items are only drawn.
        let with_live_nodes = !self.state.is_preview;
        self.state.attached_items.replace(
            &mut self.scene.graph,
            &host,
            &self.state.worn_meshes,
            worn,
            std::mem::take(loaded),
            with_live_nodes,
        );

        self.record_items(&look.slot_choices, std::mem::take(worn));
        self.state.bare_slots = std::mem::take(bare_slots);
        body_shape::set_height(&mut self.scene.graph, &host, look.shape.scale());
        set_lift(&mut self.scene.graph[host.root()], meshes.lift);
        self.record_shape(&look.shape);
        self.state.shown_job = Some(job.clone());
        self.state.skeleton = Some(host);
        true
    }

    /// Replaces the body on show with the look's parked one, if it has one.
    fn swap_body(&mut self, next: &NextBody, character: &str) {
        let NextBody::Parked { root: new_body, .. } = next else {
            return;
        };
        let Some(old_skeleton) = &self.state.skeleton else {
            return;
        };
        let graph = &mut self.scene.graph;
        let Some(old_body) = body_swap::body_root(graph, self.node, old_skeleton) else {
            return;
        };

        // If the old body is a limp ragdoll, the new one takes over its pose.
        limp::leave_behind(graph, old_skeleton);
        // The scripts of a parked body do not run, so its pose pipeline would never end by itself.
        let tick = self.shared.tick_number;
        runner::with_pipeline(
            graph,
            self.shared,
            self.node,
            old_skeleton,
            |pipeline, graph| pipeline.stop(graph, tick),
        );
        let unscaled_height = 1.0;
        // The new body copies the old one's transform, which must not include the look's height or its lift.
        set_lift(&mut graph[old_skeleton.root()], 0.0);
        body_shape::set_height(graph, old_skeleton, unscaled_height);

        self.state.attached_items.move_mounts_to(graph, self.node);
        self.state.undress(graph);
        body_swap::swap(graph, self.node, old_body, *new_body);

        self.state.character = character.into();
        self.list_bodies_in_file(*new_body);
        self.state
            .unsent_changes
            .push(EquipmentChange::Character(character.into()));
    }

    /// Replaces the meshes on show with those of `look`, and hides the body's meshes that they
    /// stand in for.
    fn show_meshes(&mut self, host: &Skeleton, look: &LookMeshes) {
        let state = &mut *self.state;
        let graph = &mut self.scene.graph;
        let old_meshes = match state.shown_job.as_ref().and_then(|job| job.get()) {
            Some(old_look) => &old_look.meshes[..],
            None => &[],
        };
        // Bones that the old items added (`chains`, as of a skirt) can be removed now, and would
        // take their mounts along.
        let may_have_item_bones =
            state.shown_job.is_none() || old_meshes.iter().any(|mesh| !mesh.chains.is_empty());
        if may_have_item_bones {
            state.attached_items.move_mounts_to(graph, host.root());
        }
        state
            .worn_meshes
            .change(graph, host, old_meshes, &look.meshes);

        // These are indices into the host's nodes.
        let hidden = look.hidden_body_meshes.iter().map(|&mesh| host.nodes[mesh]);
        state.hidden_body_meshes.hide_only(graph, hidden);
        state.problems.replace(Topic::Meshes, &look.problems);
    }

    /// Records the shape as the one on show, and writes it to the Shape setting, which is saved.
    fn record_shape(&mut self, shape: &BodyShape) {
        if self.state.shown_shape != *shape {
            self.state.shown_shape = shape.clone();
            self.state
                .unsent_changes
                .push(EquipmentChange::Shape(shape.clone()));
        }
        if **self.shape_setting != *shape {
            **self.shape_setting = shape.clone();
            self.state.last_shape_setting = shape.clone();
        }
    }

    /// Records the items as those on show, and queues an event for each slot that has changed.
    fn record_items(&mut self, choices: &[SlotChoice], items: Vec<WornItem>) {
        for choice in choices {
            let slot = &choice.settings.slot;
            let new_item = items.iter().find(|item| item.slot == *slot);
            if !is_same_item(new_item, self.state.shown_item_in(slot)) {
                let change = EquipmentChange::Slot(slot.clone(), new_item.cloned());
                self.state.unsent_changes.push(change);
            }
            self.write_slot_setting(&choice.settings);
        }
        self.state.shown_items = items;
    }

    /// Writes a slot's item, its variant and whether it is put away to the Slots setting, which is saved.
    fn write_slot_setting(&mut self, shown: &SlotSettings) {
        let Some(index) = self.slots.iter().position(|saved| saved.slot == shown.slot) else {
            return;
        };

        // Any write marks the setting as modified, and it then stops inheriting from the
        // character's prefab. So an equal value is not written.
        let saved = &self.slots[index];
        if saved.item != shown.item
            || saved.variant != shown.variant
            || saved.own_item != shown.own_item
            || saved.is_put_away != shown.is_put_away
        {
            self.slots[index].is_put_away = shown.is_put_away;
            self.slots[index].item = shown.item.clone();
            self.slots[index].variant = shown.variant.clone();
            self.slots[index].own_item = shown.own_item.clone();
        }
    }

    /// Makes a problem whose subject is the character's node.
    fn problem(&self, kind: ProblemKind, message: String) -> Problem {
        Problem::new(kind, self.scene.graph[self.node].name(), message)
    }

    /// Returns the catalog as this character sees it, with the items that it borrows.
    fn catalog(&mut self) -> Arc<Catalog> {
        self.shared
            .catalogs
            .get(self.resources, self.folder)
            .borrowing(self.borrow_from)
    }
}

/// Says what is wrong with a slot's name, if anything, as the object of "it has".
fn slot_name_fault(settings: &SlotSettings, earlier: &[SlotChoice]) -> Option<String> {
    let name = settings.slot.name();
    if name.is_empty() {
        Some("a slot with no name".into())
    } else if earlier
        .iter()
        .any(|choice| choice.settings.slot == settings.slot)
    {
        Some(format!("two slots called {name}"))
    } else {
        None
    }
}

/// Tells whether two slots' contents are the same model in the same variant, or are both empty.
fn is_same_item(a: Option<&WornItem>, b: Option<&WornItem>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => {
            a.model == b.model
                && a.own_item == b.own_item
                && a.variant == b.variant
                && a.is_put_away == b.is_put_away
        }
        (None, None) => true,
        _ => false,
    }
}

/// Returns the name of the catalog's character whose folder the body comes from. It is empty for a
/// body from elsewhere.
fn character_name(
    graph: &Graph,
    skeleton: &Skeleton,
    catalog: &Catalog,
    resources: &ResourceManager,
) -> String {
    // A body may be a prefab in the character's folder around a model from elsewhere.
    let prefabs = math::ancestors(graph, skeleton.root()).filter_map(|node| graph[node].resource());
    let mut paths = skeleton
        .model(graph)
        .into_iter()
        .chain(prefabs)
        .filter_map(|model| resources.resource_path(model));
    match paths.find_map(|path| catalog.folder_character_name(&path)) {
        Some(folder) => body_names::shown(graph, skeleton.root(), folder),
        None => String::new(),
    }
}
