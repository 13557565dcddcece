//! Takes a character from its requests to a changed scene.

use super::{
    body, carried,
    catalog::Catalog,
    loading,
    messages::{EquipmentChange, EquipmentMessage},
    pending::{Choice, NextBody, NextMeshes, PendingLook},
    random_pick::TagRules,
    requests::Requests,
    run::Run,
    shapes,
    slot::SlotSettings,
    transfer,
    worn_item::WornItem,
};
use crate::{
    character::{SceneState, Work, bones},
    import, math,
    mesh::{
        LookMeshes, live, masks,
        pipeline::{self, NotStarted, Order},
        worn,
    },
    pose::{limp, runner},
    problem::{Problem, ProblemKind, listed},
    skeleton::Skeleton,
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    asset::manager::ResourceManager,
    core::{pool::Handle, variable::InheritableVariable},
    scene::{Scene, graph::Graph, node::Node},
};
use std::sync::Arc;

/// One character's wardrobe, lent for the length of one update.
pub(super) struct Dresser<'a> {
    pub slots: &'a mut InheritableVariable<Vec<SlotSettings>>,
    pub folder: &'a str,
    pub humanoids_only: bool,
    pub lenders: &'a [String],
    pub shape: &'a mut InheritableVariable<BodyShape>,
    pub random_shapes: [&'a BodyShape; 2],
    pub tags: &'a TagRules,
    pub run: &'a mut Run,
    pub scene: &'a mut Scene,
    pub node: Handle<Node>,
    pub resources: &'a ResourceManager,
    pub shared: &'a mut SceneState,
    pub dt: f32,
}

impl Dresser<'_> {
    pub fn update(mut self) {
        match self.take_requests() {
            Ok(look) => self.advance(look),
            Err(problem) => {
                self.run.refuse(problem);
                self.run.undress(&mut self.scene.graph);
                self.run.carried.clear(&mut self.scene.graph);
            }
        }
        if self.run.pending.is_none() {
            body::clear_parking(&mut self.scene.graph, self.node);
            self.run.changes.extend(
                self.run
                    .requests
                    .is_empty()
                    .then_some(EquipmentChange::Ready),
            );
        }
    }

    fn take_requests(&mut self) -> Result<Box<PendingLook>, Problem> {
        let requests = self.run.take_requests();
        let is_first = !std::mem::replace(&mut self.run.started, true);
        let (pending, graph) = (self.run.pending.take(), &self.scene.graph);
        let is_new_skeleton = !self
            .run
            .skeleton
            .as_ref()
            .is_some_and(|skeleton| skeleton.is_intact(graph));
        if is_new_skeleton {
            // What is worn stays on until the meshes for these nodes are ready.
            (self.run.skeleton, self.run.job) = (None, None);
            let skeleton = Skeleton::of_host(graph, self.node)?;
            let catalog = self.catalog();
            self.run.character =
                character_of(&self.scene.graph, &skeleton, &catalog, self.resources);
            if is_first {
                self.clear_leftovers(&skeleton);
            }
            self.run.skeleton = Some(skeleton);
        }

        let mut look = pending.unwrap_or_else(|| self.look_as_set());
        if (is_new_skeleton || !requests.is_empty())
            && matches!(look.meshes, NextMeshes::Started { .. })
        {
            look.meshes = NextMeshes::Waiting { turns_missed: 0 };
        }
        let name = self.scene.graph[self.node].name_owned();
        let taken = match requests[..] {
            [EquipmentMessage::PickUp(node)] => {
                Some(transfer::claim(&mut self.scene.graph, node, &name))
            }
            _ => None,
        };
        let mut carrier = Requests {
            pending: &mut look,
            resources: self.resources,
            node: &name,
            cursors: &mut self.run.cursors,
            humanoids_only: self.humanoids_only,
            random_shapes: self.random_shapes,
            tags: self.tags,
            problems: Vec::new(),
        };
        requests
            .into_iter()
            .for_each(|request| carrier.carry_out(request));
        if let Some(Err(problem)) = taken.map(|own| {
            own.and_then(|(transfer, model, variant)| carrier.pick_up(transfer, model, &variant))
        }) {
            carrier.problems.push(problem);
        }
        carrier
            .problems
            .into_iter()
            .for_each(|problem| self.run.refuse(problem));
        Ok(look)
    }

    /// A saved or copied character brings along what it wore. It is hidden until dressed, not left naked.
    fn clear_leftovers(&mut self, skeleton: &Skeleton) {
        let graph = &mut self.scene.graph;
        self.run.carried.spare = live::mounts_under(graph, &worn::bones(graph, skeleton));
        self.run.carried.move_to(graph, skeleton.root());
        worn::take_off_all(graph, skeleton);
        for mesh in skeleton.rig.meshes().map(|bone| skeleton.nodes[bone]) {
            masks::recover(&mut graph[mesh]);
            self.run.masks.hide_with_note(graph, mesh);
        }
    }

    fn problem(&self, kind: ProblemKind, message: String) -> Problem {
        Problem::new(kind, self.scene.graph[self.node].name(), message)
    }

    fn catalog(&mut self) -> Arc<Catalog> {
        self.shared
            .catalogs
            .get(self.resources, self.folder)
            .borrowing(self.lenders)
    }

    fn look_as_set(&mut self) -> Box<PendingLook> {
        let mut choices: Vec<Choice> = Vec::new();
        for mut settings in self.slots.iter().cloned() {
            let fault = match settings.slot.name() {
                "" => "a slot with no name".into(),
                name if choices
                    .iter()
                    .any(|choice| choice.settings.slot == settings.slot) =>
                {
                    format!("two slots called {name}")
                }
                _ => {
                    let unloaded = settings.item.iter_mut().filter(|item| !item.is_ok());
                    unloaded.for_each(|item| self.resources.request_resource(item));
                    choices.push(Choice::new(settings));
                    continue;
                }
            };
            let message = format!("it has {fault}. Rename or remove one under Slots.");
            let problem = self.problem(ProblemKind::BadSetting, message);
            self.run.refuse(problem);
        }
        let catalog = self.catalog();
        if let Some(name) = catalog.unknown_lender(self.lenders) {
            let names = listed(catalog.characters().iter().map(|character| &character.name));
            let message = format!(
                "its Borrow From has \"{name}\", which is no character. Choose from {names}, or *."
            );
            let problem = self.problem(ProblemKind::NotInCatalog, message);
            self.run.problems.report(problem);
        }
        Box::new(PendingLook {
            catalog,
            shape: self.run.shape.clone(),
            is_shape_loose: false,
            character: self.run.character.clone(),
            body: NextBody::Same,
            chosen_by: None,
            choices,
            meshes: NextMeshes::Waiting { turns_missed: 0 },
            progress: 0.0,
            transfer: None,
        })
    }

    /// Shows the look if it is ready, and otherwise keeps it for the next tick.
    fn advance(&mut self, mut look: Box<PendingLook>) {
        if let Err(problem) = self.prepare_body(&mut look) {
            // The items were chosen for that body, so the whole look goes.
            let is_misfit = self.humanoids_only && problem.kind != ProblemKind::BadSetting;
            let again = look.chosen_by.take().filter(|_| is_misfit);
            if again.is_none()
                || look
                    .catalog
                    .rejected_bodies
                    .lock()
                    .insert(look.character.clone())
            {
                self.run.refuse(problem);
            }
            look = self.look_as_set();
            if let Some(request) = again {
                self.run.requests.push(request);
                self.run.pending = Some(look);
                return;
            }
        }
        let host = match &look.body {
            NextBody::Same => self.run.skeleton.clone(),
            NextBody::Loading(_) => None,
            NextBody::Parked { skeleton, .. } => Some(skeleton.clone()),
        };
        self.start_meshes(&mut look, host.as_ref());
        if let (NextMeshes::Started { job, items, loaded }, Some(host)) = (&mut look.meshes, host)
            && let Some(meshes) = job.get()
        {
            if let Some(own) = look.transfer.take() {
                transfer::carry_out(self.run, &mut self.scene.graph, own, self.folder, self.dt);
            }
            self.change_body(&look.body, &look.character);
            self.show(&host, meshes);
            self.run.carried.change(
                &mut self.scene.graph,
                (&host, &self.run.worn),
                items,
                std::mem::take(loaded),
                !self.run.is_still,
            );
            self.record(&look.choices, std::mem::take(items));
            self.record_shape(&host, &look.shape);
            (self.run.job, self.run.skeleton) = (Some(job.clone()), Some(host));
        } else {
            self.run.pending = Some(look);
        }
    }

    fn prepare_body(&mut self, look: &mut PendingLook) -> Result<(), Problem> {
        if look.character == self.run.character {
            look.body = NextBody::Same;
        }
        let (NextBody::Loading(model), Some(skeleton)) = (&look.body, &self.run.skeleton) else {
            return Ok(());
        };
        // A look that this one has replaced may have left a body.
        body::clear_parking(&mut self.scene.graph, self.node);
        // A loaded scene can have it packed.
        if let Some(parked) = body::parked_original(&self.scene.graph, self.node) {
            bones::open_all(&mut self.scene.graph, parked);
        }
        let (graph, node) = (&self.scene.graph, self.node);
        if body::of(graph, node, skeleton).is_none() {
            let message = "it cannot change its body, since the script is on the model itself. Put the script on a parent node.";
            return Err(Problem::new(
                ProblemKind::BadSetting,
                graph[node].name(),
                message,
            ));
        }
        let Some(path) = import::outcome(self.resources, model).transpose()? else {
            return Ok(());
        };
        let is_wanted = |&body: &Handle<Node>| {
            Skeleton::of_host(graph, body).is_ok_and(|own| {
                character_of(graph, &own, &look.catalog, self.resources) == look.character
            })
        };
        let original = body::parked_original(graph, node).filter(is_wanted);
        let root = original.unwrap_or_else(|| body::spawn_parked(self.scene, node, model));
        let skeleton = Skeleton::of_host(&self.scene.graph, root)
            .map_err(|problem| Problem::new(problem.kind, path.display(), problem.message))?;
        if let Some(why) = skeleton
            .rig
            .humanoid
            .incomplete_reason()
            .filter(|_| self.humanoids_only)
        {
            let message = format!(
                "it is left out, since it is no humanoid: {why}. Move it out of {}.",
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

    /// Gives the look to the mesh pipeline, once its files have loaded. There is no `host` while its body loads.
    fn start_meshes(&mut self, look: &mut PendingLook, host: Option<&Skeleton>) {
        // Each refusal puts one slot back, so this ends.
        while let NextMeshes::Waiting { turns_missed } = look.meshes {
            let metre = host.map_or(1.0, |host| carried::metre(&self.scene.graph, host));
            let items = loading::load_items(look, self.run, self.slots, metre, self.resources);
            let (Some((loaded, items)), Some(host)) = (items, host) else {
                return;
            };
            for why in shapes::confine(&mut look.shape, &host.rig)
                .into_iter()
                .filter(|_| !look.is_shape_loose)
            {
                let problem = self.problem(ProblemKind::BadSetting, why);
                self.run.refuse(problem);
            }
            let (graph, order) = (
                &self.scene.graph,
                Order {
                    items: &loaded,
                    options: self.run.options,
                    shape: &look.shape,
                },
            );
            let take_turn = || self.shared.work.try_spend(Work::PlanLook, turns_missed);
            match pipeline::start(
                graph,
                host,
                &self.run.masks,
                order,
                self.resources,
                take_turn,
            ) {
                Ok(job) => look.meshes = NextMeshes::Started { job, items, loaded },
                Err(NotStarted::Refused { item, problem }) => {
                    loading::fall_back(look, self.run, &items[item].slot, problem)
                }
                Err(NotStarted::NoTurn) => {
                    return look.meshes = NextMeshes::Waiting {
                        turns_missed: turns_missed + 1,
                    };
                }
            }
        }
    }

    fn change_body(&mut self, next: &NextBody, character: &str) {
        let graph = &mut self.scene.graph;
        if let (NextBody::Parked { root, .. }, Some(own)) = (next, &self.run.skeleton)
            && let Some(old) = body::of(graph, self.node, own)
        {
            limp::leave_behind(graph, own);
            // The scripts of a parked body do not run, so its pipeline would never end.
            let now = self.shared.tick;
            runner::with_pipeline(graph, self.shared, self.node, own, |pipeline, graph| {
                pipeline.stop(graph, now)
            });
            shapes::set_height(graph, own, 1.0);
            self.run.carried.move_to(graph, self.node);
            self.run.undress(graph);
            body::swap(graph, self.node, old, *root);
            self.run.character = character.into();
            self.run
                .changes
                .push(EquipmentChange::Character(character.into()));
        }
    }

    fn show(&mut self, host: &Skeleton, look: &LookMeshes) {
        let (
            Run {
                job,
                worn,
                masks,
                carried,
                ..
            },
            graph,
        ) = (&mut *self.run, &mut self.scene.graph);
        masks.show_all(graph);
        let old = job
            .as_ref()
            .and_then(|job| job.get())
            .map_or(&[][..], |old| &old.meshes);
        if job.is_none() || old.iter().any(|mesh| !mesh.chains.is_empty()) {
            carried.move_to(graph, host.root());
        }
        worn.change(graph, host, old, &look.meshes);
        look.replaced
            .iter()
            .for_each(|&mesh| masks.hide_with_note(graph, host.nodes[mesh]));
        look.problems
            .iter()
            .for_each(|problem| self.run.problems.report(problem.clone()));
    }

    fn record_shape(&mut self, host: &Skeleton, shape: &BodyShape) {
        shapes::set_height(&mut self.scene.graph, host, shape.scale());
        if self.run.shape != *shape {
            self.run.shape = shape.clone();
            self.run.changes.push(EquipmentChange::Shape(shape.clone()));
        }
        if **self.shape != *shape {
            (**self.shape, self.run.shape_as_set) = (shape.clone(), shape.clone());
        }
    }

    /// The settings are what is saved, so they take what is now worn.
    fn record(&mut self, choices: &[Choice], items: Vec<WornItem>) {
        for SlotSettings {
            slot,
            item,
            variant,
            ..
        } in choices.iter().map(|choice| &choice.settings)
        {
            let (now, before) = (
                items.iter().find(|worn| worn.slot == *slot),
                self.run.shown_in(slot),
            );
            if now.map(|worn| (&worn.model, &worn.variant))
                != before.map(|worn| (&worn.model, &worn.variant))
            {
                self.run
                    .changes
                    .push(EquipmentChange::Slot(slot.clone(), now.cloned()));
            }
            // Writing an equal value would still cut the link to the character's prefab.
            let index = self.slots.iter().position(|own| own.slot == *slot);
            let differs = |&index: &usize| {
                (&self.slots[index].item, &self.slots[index].variant) != (item, variant)
            };
            if let Some(index) = index.filter(differs) {
                (self.slots[index].item, self.slots[index].variant) =
                    (item.clone(), variant.clone());
            }
        }
        self.run.shown = items;
    }
}

fn character_of(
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
    paths
        .find_map(|path| catalog.owner(&path))
        .unwrap_or_default()
        .into()
}
