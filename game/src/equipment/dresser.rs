//! Takes an [`EquipmentManager`] from a request to a changed scene.

use super::{
    Catalog, EquipmentChange, EquipmentManager, EquipmentMessage, Slot, SlotSettings, WornItem,
    dress::{self, Dress, Job, NotStarted, Piece},
    requests::Requests,
    wish::{Choice, Wish},
};
use crate::{
    import,
    problem::{Problem, ProblemKind, Problems},
    skeleton::{self, BoneKind, Skeleton, Worn, body},
    turns::{self, Work},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    graph::SceneGraph,
    scene::{Scene, collider::BitMask, graph::Graph, node::Node},
};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Run {
    pub started: bool,
    pub requests: Vec<EquipmentMessage>,
    pub wish: Option<Box<Wish>>,
    pub character: String,
    pub shown: Vec<WornItem>,
    pub worn: Worn,
    pub changes: Vec<EquipmentChange>,
    pub problems: Problems,
    skeleton: Option<Skeleton>,
    /// Held so that the cache keeps what is on show.
    job: Option<Arc<Job>>,
    /// The body's meshes that are not drawn, with the render masks to give back.
    masked: Vec<(Handle<Node>, BitMask)>,
    /// `hide_skin` and `combine`, as last seen.
    switches: (bool, bool),
    cursors: Vec<(Slot, String)>,
}

impl EquipmentManager {
    pub(super) fn update(
        &mut self,
        scene: &mut Scene,
        node: Handle<Node>,
        resources: &ResourceManager,
        now: f32,
    ) {
        self.run.worn.follow_shapes(&mut scene.graph);
        let switches = (*self.hide_skin, *self.combine);
        if std::mem::replace(&mut self.run.switches, switches) != switches || !self.run.started {
            self.run.requests.insert(0, EquipmentMessage::Refresh);
        }
        if self.run.requests.is_empty() && self.run.wish.is_none() {
            return;
        }
        let result = self
            .take_requests(&mut scene.graph, node, resources)
            .and_then(|wish| self.advance(wish, scene, node, resources, now));
        if let Err(problem) = result {
            self.refuse(problem);
            if self.run.job.is_none() {
                self.unmask(&mut scene.graph);
            }
        }
        if self.run.wish.is_none() {
            body::clear_parking(&mut scene.graph, node);
            self.run.changes.push(EquipmentChange::Ready);
        }
    }

    pub(super) fn undress(&mut self, graph: &mut Graph) {
        std::mem::take(&mut self.run.worn).take_off(graph);
        self.unmask(graph);
    }

    fn refuse(&mut self, problem: Problem) {
        self.run.problems.report(problem.clone());
        self.run.changes.push(EquipmentChange::Refused(problem));
    }

    fn take_requests(
        &mut self,
        graph: &mut Graph,
        node: Handle<Node>,
        resources: &ResourceManager,
    ) -> Result<Box<Wish>, Problem> {
        let requests = std::mem::take(&mut self.run.requests);
        let is_first = !std::mem::replace(&mut self.run.started, true);
        let pending = self.run.wish.take();
        if !self.run.skeleton.as_ref().is_some_and(|skeleton| skeleton.is_intact(graph)) {
            self.run.skeleton = None;
            std::mem::take(&mut self.run.worn).take_off(graph);
            let skeleton = Skeleton::of_host(graph, node)?;
            self.run.character =
                character_of(graph, &skeleton, &Catalog::list(resources, &*self.folder), resources);
            if is_first {
                self.clear_leftovers(graph, &skeleton);
            }
            self.run.skeleton = Some(skeleton);
        }

        let mut wish = pending.unwrap_or_else(|| self.wish_as_set(graph[node].name(), resources));
        if !requests.is_empty() {
            wish.job = None;
        }
        let mut carrier = Requests {
            wish: &mut wish,
            resources,
            node: graph[node].name(),
            cursors: &mut self.run.cursors,
            problems: Vec::new(),
        };
        requests.into_iter().for_each(|request| carrier.carry_out(request));
        carrier.problems.into_iter().for_each(|problem| self.refuse(problem));
        Ok(wish)
    }

    /// A saved or copied character brings along what it wore. It is hidden until dressed, not left naked.
    fn clear_leftovers(&mut self, graph: &mut Graph, skeleton: &Skeleton) {
        skeleton::take_off_all(graph, skeleton);
        let meshes =
            (0..skeleton.nodes.len()).filter(|&bone| skeleton.rig.bones[bone].kind == BoneKind::Mesh);
        for mesh in meshes.map(|bone| skeleton.nodes[bone]) {
            let mask = &mut graph[mesh].render_mask;
            if **mask == BitMask::none() && !mask.is_modified() {
                mask.set_value_silent(BitMask::all());
            }
            self.mask(graph, mesh);
        }
    }

    fn wish_as_set(&mut self, node: &str, resources: &ResourceManager) -> Box<Wish> {
        let mut choices: Vec<Choice> = Vec::new();
        let slots = self.slots.to_vec();
        for mut settings in slots {
            let fault = match settings.slot.name() {
                "" => "a slot with no name".into(),
                name if choices.iter().any(|choice| choice.settings.slot == settings.slot) => {
                    format!("two slots called {name}")
                }
                _ => {
                    settings
                        .item
                        .iter_mut()
                        .filter(|item| !item.is_ok())
                        .for_each(|item| resources.request_resource(item));
                    choices.push(Choice::new(settings));
                    continue;
                }
            };
            self.refuse(Problem::new(
                ProblemKind::BadSetting,
                node,
                format!("it has {fault}. Rename or remove one under Slots."),
            ));
        }
        let catalog = Catalog::list(resources, &*self.folder);
        Box::new(Wish {
            catalog,
            character: self.run.character.clone(),
            body: None,
            parked: None,
            choices,
            job: None,
            progress: 0.0,
            waited: 0,
        })
    }

    /// Shows the wish if it is ready, and otherwise keeps it for the next tick.
    fn advance(
        &mut self,
        mut wish: Box<Wish>,
        scene: &mut Scene,
        node: Handle<Node>,
        resources: &ResourceManager,
        now: f32,
    ) -> Result<(), Problem> {
        if let Err(problem) = self.prepare_body(&mut wish, scene, node, resources) {
            // The items were chosen for that body, so the whole wish goes.
            self.refuse(problem);
            wish = self.wish_as_set(scene.graph[node].name(), resources);
        }
        let graph = &mut scene.graph;
        let host = match &wish.parked {
            Some((_, skeleton)) => Some(skeleton.clone()),
            None => self.run.skeleton.clone().filter(|_| wish.body.is_none()),
        };
        // Each failure puts one slot back, so this ends.
        while wish.job.is_none() {
            let (Some((pieces, items)), Some(host)) = (self.load_items(&mut wish, resources), &host) else {
                break;
            };
            let take_turn = || turns::take(Work::PlanLook, graph, now, wish.waited);
            match dress::start(graph, host, pieces, self.run.switches, resources, take_turn) {
                Ok(job) => wish.job = Some((job, items)),
                Err(NotStarted::Refused(piece, problem)) => {
                    self.fall_back(&mut wish, &items[piece].slot, problem)
                }
                Err(NotStarted::NoTurn) => {
                    wish.waited += 1;
                    break;
                }
            }
        }
        match (wish.job.clone(), host) {
            (Some((job, items)), Some(host)) if job.get().is_some() => {
                job.get().into_iter().for_each(|dress| self.show(graph, node, &wish, &host, dress));
                self.record(&wish, items);
                (self.run.job, self.run.skeleton) = (Some(job), Some(host));
            }
            _ => self.run.wish = Some(wish),
        }
        Ok(())
    }

    fn prepare_body(
        &self,
        wish: &mut Wish,
        scene: &mut Scene,
        node: Handle<Node>,
        resources: &ResourceManager,
    ) -> Result<(), Problem> {
        if wish.character == self.run.character {
            (wish.body, wish.parked) = (None, None);
        }
        let (Some(model), None, Some(skeleton)) = (&wish.body, &wish.parked, &self.run.skeleton) else {
            return Ok(());
        };
        if body::of(&scene.graph, node, skeleton).is_none() {
            let message = "it cannot change its body, since the script is on the model itself. Put the script on a parent node.";
            return Err(Problem::new(ProblemKind::BadSetting, scene.graph[node].name(), message));
        }
        let Some(path) = import::outcome(resources, model).transpose()? else {
            return Ok(());
        };
        let graph = &scene.graph;
        let is_wanted = |&body: &Handle<Node>| {
            Skeleton::of_host(graph, body)
                .is_ok_and(|own| character_of(graph, &own, &wish.catalog, resources) == wish.character)
        };
        let body = body::parked_original(graph, node)
            .filter(is_wanted)
            .unwrap_or_else(|| body::spawn_parked(scene, node, model));
        let skeleton = Skeleton::of_host(&scene.graph, body)
            .map_err(|problem| Problem::new(problem.kind, path.display(), problem.message))?;
        wish.parked = Some((body, skeleton));
        Ok(())
    }

    /// `None` while any is loading.
    fn load_items(
        &mut self,
        wish: &mut Wish,
        resources: &ResourceManager,
    ) -> Option<(Vec<Piece>, Vec<WornItem>)> {
        let (mut loaded, mut waiting, mut minor) = (Vec::new(), 0, Vec::new());
        for index in 0..wish.choices.len() {
            while let Some(model) = wish.choices[index].settings.item.clone() {
                match wish.choices[index].load(&model, &wish.catalog, &self.slots, resources, &mut minor) {
                    Some(Err(problem)) => {
                        let slot = wish.choices[index].settings.slot.clone();
                        self.fall_back(wish, &slot, problem);
                        continue;
                    }
                    Some(Ok(item)) => loaded.push(item),
                    None => waiting += 1,
                }
                break;
            }
        }
        minor.into_iter().for_each(|problem| self.refuse(problem));
        let body = usize::from(wish.body.is_some() && wish.parked.is_none());
        // Putting it all together counts as one more step.
        wish.progress = loaded.len() as f32 / (loaded.len() + waiting + body + 1) as f32;

        let covers = |a: usize, b: usize| a != b && loaded[a].0.facts.covers.contains(&loaded[b].1.slot);
        // Of two items that cover each other, the earlier slot's shows.
        let is_covered = |b| (0..loaded.len()).any(|a| covers(a, b) && !(covers(b, a) && b < a));
        let covered: Vec<bool> = (0..loaded.len()).map(is_covered).collect();
        for ((piece, item), covered) in loaded.iter_mut().zip(covered) {
            (piece.covered, item.covered) = (covered, covered);
        }
        (waiting == 0).then(|| loaded.into_iter().unzip())
    }

    /// A slot whose item is refused goes back to what it has on, and if that is the one refused, to nothing.
    fn fall_back(&mut self, wish: &mut Wish, slot: &Slot, problem: Problem) {
        self.refuse(problem);
        for choice in wish.choices.iter_mut().filter(|choice| choice.settings.slot == *slot) {
            let is_other = |old: &&WornItem| {
                Some(&old.model) != choice.settings.item.as_ref() || old.variant != choice.settings.variant
            };
            match self.worn(slot).filter(is_other) {
                Some(old) => choice.set(Some(old.model.clone()), &old.variant),
                None => choice.set(None, ""),
            }
        }
    }

    fn show(&mut self, graph: &mut Graph, node: Handle<Node>, wish: &Wish, host: &Skeleton, dress: &Dress) {
        self.unmask(graph);
        if let (Some((new, _)), Some(own)) = (&wish.parked, &self.run.skeleton)
            && let Some(old) = body::of(graph, node, own)
        {
            self.undress(graph);
            body::swap(graph, node, old, *new);
            self.run.character = wish.character.clone();
            self.run.changes.push(EquipmentChange::Character(wish.character.clone()));
        }
        let Run { job, worn, .. } = &mut *self.run;
        let old = job.as_ref().and_then(|job| job.get()).map_or(&[][..], |old| &old.meshes);
        worn.change(graph, host, old, &dress.meshes);
        dress.replaced.iter().for_each(|&mesh| self.mask(graph, host.nodes[mesh]));
    }

    /// The settings are the saved truth, so they take what is now worn.
    fn record(&mut self, wish: &Wish, items: Vec<WornItem>) {
        for SlotSettings { slot, item, variant, .. } in wish.choices.iter().map(|choice| &choice.settings) {
            let (now, before) = (items.iter().find(|worn| worn.slot == *slot), self.worn(slot));
            if now.map(|worn| (&worn.model, &worn.variant)) != before.map(|worn| (&worn.model, &worn.variant))
            {
                self.run.changes.push(EquipmentChange::Slot(slot.clone(), now.cloned()));
            }
            // Writing an equal value would still cut the link to the character's prefab.
            let index = self.slots.iter().position(|own| own.slot == *slot);
            if let Some(index) = index
                .filter(|&index| (&self.slots[index].item, &self.slots[index].variant) != (item, variant))
            {
                (self.slots[index].item, self.slots[index].variant) = (item.clone(), variant.clone());
            }
        }
        self.run.shown = items;
    }

    /// Unlike visibility, a mask that is set silently is not saved, and does not reach the node's children.
    fn mask(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        self.run.masked.push((mesh, graph[mesh].render_mask.set_value_silent(BitMask::none())));
    }

    fn unmask(&mut self, graph: &mut Graph) {
        for (mesh, mask) in self.run.masked.drain(..).rev() {
            if let Ok(mesh) = graph.try_get_node_mut(mesh) {
                mesh.render_mask.set_value_silent(mask);
            }
        }
    }
}

fn character_of(
    graph: &Graph,
    skeleton: &Skeleton,
    catalog: &Catalog,
    resources: &ResourceManager,
) -> String {
    // A body may be a prefab in the character's folder around a model from elsewhere.
    let prefabs = crate::math::ancestors(graph, skeleton.root()).filter_map(|node| graph[node].resource());
    let mut paths =
        skeleton.model(graph).into_iter().chain(prefabs).filter_map(|model| resources.resource_path(model));
    paths.find_map(|path| catalog.owner(&path)).unwrap_or_default().into()
}
