//! `editor check`: finds the problems in all of `data/`, with no window, and changes no file.

use crate::{
    rehearsal,
    stage::{Stage, quietly},
};
use dollworks::{
    equipment::{Catalog, EquipmentManager, Outfit, Slot, SlotSettings},
    import,
    orbit_camera::OrbitCamera,
    skeleton::{self, Skeleton},
    springs::Springs,
};
use fyrox::{
    asset::collect_used_resources,
    core::{log::Log, pool::Handle},
    graph::SceneGraph,
    plugin::Plugin,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, collider::BitMask, mesh::Mesh, node::Node},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    path::Path,
    time::Duration,
};

/// The share of an item through which the body may show.
const MOST_SHOWING: f32 = 0.03;

struct Checker {
    stage: Stage,
    problems: BTreeSet<String>,
    /// These do not fail the check.
    warnings: BTreeSet<String>,
    /// What the scenes' managers say: where catalogs are and how they are used, and which slots hold things on a bone.
    folders: BTreeMap<String, Usage>,
    slots: Vec<SlotSettings>,
    /// In lower case: the tags that items have, and those that managers name, each with its scene.
    tags: BTreeSet<String>,
    named_tags: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
struct Usage {
    tailor: bool,
    lenders: Vec<String>,
}

/// `P` is the game's plugin, which has the scripts that its scenes need.
pub fn run<P: Plugin + Default>() -> Result<(), Box<dyn Error>> {
    if !Path::new("data").is_dir() {
        return Err("there is no data folder here. Run this from the project's root.".into());
    }
    Log::set_log_info(false);
    let stage = Stage::quiet(P::default(), Some(Path::new("data")));
    let files: BTreeSet<_> = stage
        .executor
        .resource_manager
        .state()
        .resource_registry
        .lock()
        .inner()
        .values()
        .cloned()
        .collect();
    let mut checker = Checker {
        stage,
        problems: BTreeSet::new(),
        warnings: BTreeSet::new(),
        folders: [(Catalog::DEFAULT_FOLDER.into(), Usage::default())].into(),
        slots: Vec::new(),
        tags: BTreeSet::new(),
        named_tags: BTreeMap::new(),
    };
    for path in &files {
        checker.file(path);
        checker.free_files();
    }
    let fittings: usize = checker
        .folders
        .clone()
        .iter()
        .map(|(folder, usage)| checker.catalog(folder, usage))
        .sum();

    for (tag, scene) in checker
        .named_tags
        .iter()
        .filter(|(tag, _)| !checker.tags.contains(*tag))
    {
        checker.warnings.insert(format!(
            "in {scene}, a manager names the tag \"{tag}\", which no item has. Check its spelling."
        ));
    }
    checker
        .warnings
        .iter()
        .for_each(|warning| println!("Warning: {warning}"));
    checker
        .problems
        .iter()
        .for_each(|problem| println!("{problem}"));
    println!(
        "Checked {} files, and {fittings} items on their characters.",
        files.len()
    );
    match checker.problems.len() {
        0 => Ok(()),
        count => Err(format!("problems found: {count}").into()),
    }
}

impl Checker {
    /// The engine keeps an unused file for a minute, and looks through all that it keeps at each request.
    fn free_files(&mut self) {
        self.stage
            .executor
            .resource_manager
            .state()
            .destroy_unused_resources();
    }

    fn file(&mut self, path: &Path) {
        let name = path.display();
        if !path.with_added_extension("meta").exists() {
            self.problems.insert(format!("{name}: it has no .meta file, so scenes cannot refer to it. Start the editor once, and commit the file that it writes."));
        }
        if !import::is_model(path) {
            return;
        }
        let is_scene = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("rgs"));
        let load = || self.stage.load_model(path);
        // A model's own warnings, such as a missing texture, are worth seeing.
        let model = match if is_scene { quietly(load) } else { load() } {
            Ok(model) if is_scene => model,
            other => {
                return self
                    .problems
                    .extend(other.err().map(|problem| problem.to_string()));
            }
        };
        let scene = quietly(|| model.data_ref().get_scene().clone());
        self.lost_files(&scene, path);
        for (handle, node) in scene.graph.pair_iter() {
            let camera = node.try_get_script::<OrbitCamera>();
            let problem = camera.and_then(|camera| camera.lost_target(&scene.graph, handle));
            self.problems
                .extend(problem.map(|problem| format!("in {name}, {problem}")));
        }
        let plain = |tag: &String| Some(tag.trim().to_lowercase()).filter(|tag| !tag.is_empty());
        self.tags.extend(
            Outfit::of(&model)
                .iter()
                .flat_map(|outfit| outfit.tags.iter().filter_map(plain)),
        );
        for manager in scene
            .graph
            .linear_iter()
            .filter_map(|node| node.try_get_script::<EquipmentManager>())
        {
            let named = manager
                .wanted_tags
                .iter()
                .chain(manager.ruled_out_tags.iter())
                .filter_map(plain);
            self.named_tags
                .extend(named.map(|tag| (tag, name.to_string())));
            let usage = self.folders.entry(manager.folder.to_string()).or_default();
            usage.tailor |= *manager.tailor;
            usage.lenders.extend(
                manager
                    .borrow_from
                    .iter()
                    .filter(|name| !usage.lenders.contains(name))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            self.slots.extend(
                manager
                    .slots
                    .iter()
                    .filter(|slot| !slot.bone.is_empty())
                    .cloned(),
            );
        }
        rehearsal::begin(&mut self.stage, scene);
        self.settle(&format!("in {name}, "));
    }

    fn lost_files(&mut self, scene: &Scene, path: &Path) {
        for lost in scene
            .collect_used_resources()
            .into_iter()
            .filter(|used| used.is_failed_to_load())
        {
            let id = lost.resource_uuid();
            let file = self
                .stage
                .executor
                .resource_manager
                .uuid_to_resource_path(id);
            let file = file.map_or(format!("the file with id {id}"), |path| {
                path.display().to_string()
            });
            let user = scene.graph.find_from_root(&mut |node| {
                #[expect(clippy::mutable_key_type, reason = "the engine asks for this type")]
                let mut used = Default::default();
                collect_used_resources(node, &mut used);
                used.contains(&lost)
            });
            let user = user.map_or("it".into(), |(_, node)| {
                format!("its node \"{}\"", node.name())
            });
            self.problems.insert(format!("{}: {user} uses {file}, which is gone or does not load. Choose another or none, or restore it with its .meta file.", path.display()));
        }
    }

    /// Returns how many items were tried.
    fn catalog(&mut self, folder: &str, usage: &Usage) -> usize {
        let own = Catalog::list(&self.stage.executor.resource_manager, folder);
        let borrowing = own.borrowing(&usage.lenders);
        let mut count = 0;
        for character in own.characters() {
            let Ok(body) = quietly(|| self.stage.load_model(&character.body)) else {
                continue;
            };
            let skeleton = {
                let body = body.data_ref();
                Skeleton::of_host(&body.get_scene().graph, body.get_scene().graph.get_root())
            };
            // A horse in the catalog is not expected to wear what it borrows.
            let is_humanoid = skeleton.is_ok_and(|skeleton| skeleton.rig.humanoid.is_complete());
            let catalog = if is_humanoid { &borrowing } else { &own };
            for slot in catalog.slots(&character.name) {
                for item in catalog.items(&character.name, &slot) {
                    // One that does not load has been reported.
                    let Ok(model) = quietly(|| self.stage.load_model(&item.path)) else {
                        continue;
                    };
                    let mut manager = EquipmentManager::default();
                    (*manager.folder, *manager.tailor) = (folder.into(), usage.tailor);
                    let place = format!("on {}, ", character.name);
                    let known = std::mem::take(&mut self.problems);
                    let showing = self.item(&body, model, &slot, manager, &place);
                    let found = std::mem::replace(&mut self.problems, known);
                    if found.is_empty() && showing > MOST_SHOWING {
                        let fix = if usage.tailor {
                            "Model it for this body"
                        } else {
                            "Switch Tailor on"
                        };
                        self.warnings.insert(format!(
                            "{place}{}: the body pokes through {:.0}% of it. {fix}, or rely on Hide Skin.",
                            item.path.display(),
                            showing * 100.0
                        ));
                    }
                    // A new body must not fail the check on items that were never made for it.
                    let is_borrowed = own.item(&character.name, &slot, &item.name).is_none();
                    if is_borrowed {
                        &mut self.warnings
                    } else {
                        &mut self.problems
                    }
                    .extend(found);
                    self.free_files();
                    count += 1;
                }
            }
        }
        count
    }

    /// Returns the share of the item through which the body shows.
    fn item(
        &mut self,
        body: &ModelResource,
        model: ModelResource,
        slot: &Slot,
        mut manager: EquipmentManager,
        place: &str,
    ) -> f32 {
        let mut settings = self
            .slots
            .iter()
            .find(|known| known.slot == *slot)
            .cloned()
            .unwrap_or_else(|| SlotSettings::new(slot.clone()));
        let own_bone = Outfit::of(&model).is_some_and(|outfit| !outfit.bone.trim().is_empty());
        (settings.item, settings.variant) = (Some(model), String::new());
        let is_held = !settings.bone.is_empty() || own_bone;
        *manager.slots = vec![settings];
        let mut scene = Scene::new();
        let character = body.instantiate(&mut scene);
        scene.graph[character].add_script(manager);
        scene.graph[character].add_script(Springs::default());
        rehearsal::begin(&mut self.stage, scene);
        self.settle(place);

        let worn = self.stage.graph()[character]
            .try_get_script::<EquipmentManager>()
            .and_then(|manager| manager.worn(slot));
        for variant in worn.map(|worn| worn.variants.clone()).unwrap_or_default() {
            let manager =
                self.stage.graph_mut()[character].try_get_script_mut::<EquipmentManager>();
            manager
                .into_iter()
                .for_each(|manager| manager.set_variant(slot.clone(), &variant));
            self.settle(place);
        }
        if is_held {
            0.0
        } else {
            self.showing(character)
        }
    }

    /// A mesh of the body that the item replaces or hides whole does not count. The others count uncut.
    fn showing(&mut self, character: Handle<Node>) -> f32 {
        let graph = self.stage.graph();
        let Ok(host) = Skeleton::of_host(graph, character) else {
            return 0.0;
        };
        let worn = graph[character]
            .try_get_script::<EquipmentManager>()
            .map_or(&[][..], EquipmentManager::meshes);
        let is_copy = |own: Handle<Node>, worn: Handle<Node>| {
            graph[worn].name().strip_prefix("Worn ") == Some(graph[own].name())
        };
        let is_skin = |own: Handle<Node>| {
            graph[own].cast::<Mesh>().is_some_and(|mesh| {
                mesh.surfaces()
                    .iter()
                    .any(|surface| !surface.bones().is_empty())
            })
        };
        let is_left = |own: Handle<Node>| {
            *graph[own].render_mask != BitMask::none()
                || worn.iter().any(|&worn| is_copy(own, worn))
        };
        let body: Vec<_> = host
            .nodes
            .iter()
            .copied()
            .filter(|&own| is_skin(own) && is_left(own))
            .collect();
        let item: Vec<_> = worn
            .iter()
            .copied()
            .filter(|&worn| !body.iter().any(|&own| is_copy(own, worn)))
            .collect();
        skeleton::sunk(graph, &body, &item).showing
    }

    fn settle(&mut self, place: &str) {
        while !rehearsal::step(&mut self.stage) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.problems.extend(
            rehearsal::problems(&self.stage)
                .into_iter()
                .map(|(_, problem)| format!("{place}{problem}")),
        );
    }
}
