//! `editor check`: finds the problems in all of `data/`, with no window, and changes no file.
//!
//! A stage is an engine with no window, and a rehearsal runs a scene's Dollworks scripts on it. A
//! catalog is a folder of bodies and their items. A manager is an `EquipmentManager`, the script
//! that dresses a character, and its Tailor setting reshapes items for the body. A held item is a
//! rigid one that sits on a bone.

use crate::{
    rehearsal,
    stage::{Stage, quietly},
};
use dollworks::{
    equipment::{Catalog, EquipmentManager, Outfit, Slot, SlotSettings},
    import,
    math::Vec3,
    orbit_camera::OrbitCamera,
    problem::ProblemKind,
    skeleton::{Skeleton, Sunk},
    springs::Springs,
    tooling::{TermsOfUse, world_triangles},
};
use fyrox::{
    asset::collect_used_resources,
    core::{log::Log, pool::Handle},
    graph::SceneGraph,
    plugin::Plugin,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, collider::BitMask, graph::Graph, mesh::Mesh, node::Node},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    path::{Path, PathBuf},
    thread::JoinHandle,
    time::Duration,
};

/// The largest fraction of an item through which the body may show without a warning.
const MAX_SHOWING_FRACTION: f32 = 0.03;

/// What the check has found so far, and what it has learnt from the scenes.
struct Checker {
    stage: Stage,
    /// Findings that fail the check.
    problems: BTreeSet<String>,
    /// Findings that do not fail the check.
    warnings: BTreeSet<String>,
    /// The folder of each catalog, and how the scenes' equipment managers use it.
    catalogs: BTreeMap<String, CatalogUsage>,
    /// The managers' slots that hold their item on a bone.
    held_slots: Vec<SlotSettings>,
    /// The tags that items have, in lower case.
    item_tags: BTreeSet<String>,
    /// The tags that managers want or rule out, in lower case, each with a scene that names it.
    manager_tags: BTreeMap<String, String>,
    /// The thread that measures the last item's fit while the next is tailored. It may give a warning.
    measuring: Option<JoinHandle<Option<String>>>,
}

/// The triangles of a body and of an item on it, in the world.
struct Fitting {
    body: Vec<[Vec3; 3]>,
    item: Vec<[Vec3; 3]>,
}

/// The settings of all the equipment managers that use one catalog, merged.
#[derive(Clone, Default)]
struct CatalogUsage {
    /// Whether any of them has Tailor on.
    tailor: bool,
    /// The characters from which they borrow items.
    lenders: Vec<String>,
}

/// Checks every file in `data/`, tries every item on its characters, and prints the findings.
///
/// Fails if there is any problem. `P` is the game's plugin, which has the scripts that its scenes
/// need.
pub fn run<P: Plugin + Default>() -> Result<(), Box<dyn Error>> {
    if !Path::new("data").is_dir() {
        return Err("there is no data folder here. Run this from the project's root.".into());
    }

    Log::set_log_info(false);
    let stage = Stage::quiet(P::default(), Some(Path::new("data")));
    let files = registered_files(&stage);
    let mut checker = Checker::new(stage);

    // The files come first, because the scenes among them say which catalogs are in use.
    for path in &files {
        checker.check_file(path);
        checker.free_unused_resources();
    }
    let mut fittings = 0;
    for (folder, usage) in checker.catalogs.clone() {
        fittings += checker.check_catalog(&folder, &usage);
    }
    checker.finish_measuring();
    checker.check_tags();

    for warning in &checker.warnings {
        println!("Warning: {warning}");
    }
    for problem in &checker.problems {
        println!("{problem}");
    }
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
    fn new(stage: Stage) -> Self {
        Self {
            stage,
            problems: BTreeSet::new(),
            warnings: BTreeSet::new(),
            catalogs: [(Catalog::DEFAULT_FOLDER.into(), CatalogUsage::default())].into(),
            held_slots: Vec::new(),
            item_tags: BTreeSet::new(),
            manager_tags: BTreeMap::new(),
            measuring: None,
        }
    }

    /// Frees unused resources now. The engine would keep each for a minute, and it searches all
    /// that it keeps at every request.
    fn free_unused_resources(&mut self) {
        self.stage
            .executor
            .resource_manager
            .state()
            .destroy_unused_resources();
    }

    /// Checks that a file has a `.meta` file, that a model loads, and that a scene's scripts work.
    fn check_file(&mut self, path: &Path) {
        let name = path.display();
        if !path.with_added_extension("meta").exists() {
            self.problems.insert(format!(
                "{name}: it has no .meta file, so scenes cannot refer to it. \
                 Start the editor once, and commit the file that it writes."
            ));
        }
        if !import::is_model(path) {
            return;
        }

        let is_scene = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("rgs"));
        // What the importer logs about a model, such as a missing texture, is worth seeing.
        let loaded = if is_scene {
            quietly(|| self.stage.load_model(path))
        } else {
            self.stage.load_model(path)
        };
        match loaded {
            Ok(model) if is_scene => self.check_scene(&model, path),
            Ok(model) => self.check_model(&model, path),
            Err(problem) => {
                self.problems.insert(problem.to_string());
            }
        }
    }

    /// Checks that a body can move, and warns if its author's terms may forbid shipping it.
    fn check_model(&mut self, model: &ModelResource, path: &Path) {
        let name = path.display();
        let model = model.data_ref();
        let graph = &model.get_scene().graph;

        if let Some(terms) = TermsOfUse::of(&graph[graph.get_root()]) {
            let bars = terms.bars_to_shipping();
            if !bars.is_empty() {
                self.warnings.insert(format!(
                "{name}: its terms of use do not allow {}. Get its author's permission before you ship it.",
                bars.join(", or ")
                ));
            }
            if terms.needs_credit() {
                self.warnings.insert(format!(
                    "{name}: its terms of use ask that you credit its author."
                ));
            }
        }
        if let Err(problem) = quietly(|| Skeleton::of_host(graph, graph.get_root()))
            && problem.kind == ProblemKind::NoSkinWeights
        {
            self.problems.insert(format!("{name}: {}", problem.message));
        }
    }

    /// Checks a scene or a prefab, and records its tags and its managers' settings for later.
    fn check_scene(&mut self, model: &ModelResource, path: &Path) {
        let name = path.display();
        let scene = quietly(|| model.data_ref().get_scene().clone());
        self.check_used_resources(&scene, path);

        for (handle, node) in scene.graph.pair_iter() {
            if let Some(camera) = node.try_get_script::<OrbitCamera>()
                && let Some(problem) = camera.lost_target(&scene.graph, handle)
            {
                self.problems.insert(format!("in {name}, {problem}"));
            }
        }

        if let Some(outfit) = Outfit::of(model) {
            let tags = outfit.tags.iter().filter_map(|tag| normalized_tag(tag));
            self.item_tags.extend(tags);
        }
        for node in scene.graph.linear_iter() {
            if let Some(manager) = node.try_get_script::<EquipmentManager>() {
                self.record_manager(manager, path);
            }
        }

        rehearsal::begin(&mut self.stage, scene);
        self.settle(&format!("in {name}, "));
    }

    /// Reports each resource that the scene uses and that is missing or does not load.
    fn check_used_resources(&mut self, scene: &Scene, path: &Path) {
        for resource in scene
            .collect_used_resources()
            .into_iter()
            .filter(|used| used.is_failed_to_load())
        {
            let id = resource.resource_uuid();
            let file = match self
                .stage
                .executor
                .resource_manager
                .uuid_to_resource_path(id)
            {
                Some(resource_path) => resource_path.display().to_string(),
                None => format!("the file with id {id}"),
            };

            let using_node = scene.graph.find_from_root(&mut |node| {
                #[expect(clippy::mutable_key_type, reason = "the engine asks for this type")]
                let mut used = Default::default();
                collect_used_resources(node, &mut used);
                used.contains(&resource)
            });
            let user = match using_node {
                Some((_, node)) => format!("its node \"{}\"", node.name()),
                None => "it".to_string(),
            };

            self.problems.insert(format!(
                "{}: {user} uses {file}, which is gone or does not load. \
                 Choose another or none, or restore it with its .meta file.",
                path.display()
            ));
        }
    }

    /// Records a manager's settings, so that items are later tried on as the game will wear them.
    fn record_manager(&mut self, manager: &EquipmentManager, scene_path: &Path) {
        let tags = manager
            .wanted_tags
            .iter()
            .chain(manager.ruled_out_tags.iter());
        for tag in tags.filter_map(|tag| normalized_tag(tag)) {
            self.manager_tags
                .insert(tag, scene_path.display().to_string());
        }

        let usage = self.catalogs.entry(manager.folder.to_string()).or_default();
        usage.tailor |= *manager.tailor;
        let new_lenders: Vec<String> = manager
            .borrow_from
            .iter()
            .filter(|name| !usage.lenders.contains(name))
            .cloned()
            .collect();
        usage.lenders.extend(new_lenders);

        let held_slots = manager.slots.iter().filter(|slot| !slot.bone.is_empty());
        self.held_slots.extend(held_slots.cloned());
    }

    /// Warns of each tag that a manager names and no item has.
    fn check_tags(&mut self) {
        for (tag, scene) in &self.manager_tags {
            if !self.item_tags.contains(tag) {
                self.warnings.insert(format!(
                    "in {scene}, a manager names the tag \"{tag}\", which no item has. \
                     Check its spelling."
                ));
            }
        }
    }

    /// Tries each item of a catalog on each character that can wear it. Returns how many it tried.
    fn check_catalog(&mut self, folder: &str, usage: &CatalogUsage) -> usize {
        let without_borrowed = Catalog::list(&self.stage.executor.resource_manager, folder);
        let with_borrowed = without_borrowed.borrowing(&usage.lenders);

        for path in without_borrowed.clips_with_no_body() {
            self.warnings.insert(format!(
                "{}: it has only clips, and its folder has no body to play them. Put it beside a body.",
                path.display()
            ));
        }

        let mut count = 0;
        for character in without_borrowed.characters() {
            // `check_file` has already reported any body or item that does not load.
            let Ok(body) = quietly(|| self.stage.load_model(&character.body)) else {
                continue;
            };
            // A horse in the catalog is not expected to wear what it borrows.
            let catalog = if is_humanoid(&body) {
                &with_borrowed
            } else {
                &without_borrowed
            };

            for slot in catalog.slots(&character.name) {
                for item in catalog.items(&character.name, &slot) {
                    let Ok(model) = quietly(|| self.stage.load_model(&item.path)) else {
                        continue;
                    };
                    let mut manager = EquipmentManager::default();
                    *manager.folder = folder.into();
                    *manager.tailor = usage.tailor;

                    // Collect this item's problems apart from the others.
                    let prefix = format!("on {}, ", character.name);
                    let earlier_problems = std::mem::take(&mut self.problems);
                    let fitting = self.try_on(&body, model, &slot, manager, &prefix);
                    let item_problems = std::mem::replace(&mut self.problems, earlier_problems);

                    if let Some(fitting) = fitting.filter(|_| item_problems.is_empty()) {
                        self.start_measuring(fitting, &prefix, &item.path, usage);
                    }

                    // A new body must not fail the check on items that were never made for it.
                    let is_borrowed = without_borrowed
                        .item(&character.name, &slot, &item.name)
                        .is_none();
                    if is_borrowed {
                        self.warnings.extend(item_problems);
                    } else {
                        self.problems.extend(item_problems);
                    }

                    self.free_unused_resources();
                    count += 1;
                }
            }
        }
        count
    }

    /// Starts to measure how much of an item the body shows through.
    fn start_measuring(
        &mut self,
        fitting: Fitting,
        prefix: &str,
        item: &Path,
        usage: &CatalogUsage,
    ) {
        self.finish_measuring();
        let subject = format!("{prefix}{}", item.display());
        let fix = if usage.tailor {
            "Model it for this body"
        } else {
            "Switch Tailor on"
        };
        self.measuring = Some(std::thread::spawn(move || {
            let showing = Sunk::measure(&fitting.body, &fitting.item).showing;
            let percent = showing * 100.0;
            (showing > MAX_SHOWING_FRACTION).then(|| {
                format!("{subject}: the body pokes through {percent:.0}% of it. {fix}, or rely on Hide Skin.")
            })
        }));
    }

    /// Waits for the measurement that is under way, and records its warning.
    fn finish_measuring(&mut self) {
        if let Some(thread) = self.measuring.take() {
            let warning = thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            self.warnings.extend(warning);
        }
    }

    /// Puts an item on a body, in each of its variants, and records the problems after `prefix`.
    ///
    /// Returns what is needed to measure its fit, or `None` for a held item.
    fn try_on(
        &mut self,
        body: &ModelResource,
        item: ModelResource,
        slot: &Slot,
        mut manager: EquipmentManager,
        prefix: &str,
    ) -> Option<Fitting> {
        let mut settings = self
            .held_slots
            .iter()
            .find(|known| known.slot == *slot)
            .cloned()
            .unwrap_or_else(|| SlotSettings::new(slot.clone()));
        let item_names_bone =
            Outfit::of(&item).is_some_and(|outfit| !outfit.bone.trim().is_empty());
        let is_held = !settings.bone.is_empty() || item_names_bone;
        settings.item = Some(item);
        // The empty name is the item's original colours.
        settings.variant = String::new();
        *manager.slots = vec![settings];

        let mut scene = Scene::new();
        let character = body.instantiate(&mut scene);
        scene.graph[character].add_script(manager);
        scene.graph[character].add_script(Springs::default());
        rehearsal::begin(&mut self.stage, scene);
        self.settle(prefix);

        let variants = self.stage.graph()[character]
            .try_get_script::<EquipmentManager>()
            .and_then(|manager| manager.worn(slot))
            .map(|worn| worn.variants.clone())
            .unwrap_or_default();
        for variant in variants {
            let node = &mut self.stage.graph_mut()[character];
            if let Some(manager) = node.try_get_script_mut::<EquipmentManager>() {
                manager.set_variant(slot.clone(), &variant);
            }
            self.settle(prefix);
        }

        if is_held {
            None
        } else {
            fitting_on(self.stage.graph(), character)
        }
    }

    /// Steps the rehearsal until it is ready, and then records its problems after `prefix`.
    fn settle(&mut self, prefix: &str) {
        while !rehearsal::step(&mut self.stage) {
            std::thread::sleep(Duration::from_millis(1));
        }
        for (_, problem) in rehearsal::problems(&self.stage) {
            self.problems.insert(format!("{prefix}{problem}"));
        }
    }
}

/// The path of every resource that the stage's engine knows.
fn registered_files(stage: &Stage) -> BTreeSet<PathBuf> {
    stage
        .executor
        .resource_manager
        .state()
        .resource_registry
        .lock()
        .inner()
        .values()
        .cloned()
        .collect()
}

/// A tag, trimmed and in lower case, or `None` if it is blank.
fn normalized_tag(tag: &str) -> Option<String> {
    Some(tag.trim().to_lowercase()).filter(|tag| !tag.is_empty())
}

fn is_humanoid(body: &ModelResource) -> bool {
    let model = body.data_ref();
    let graph = &model.get_scene().graph;
    Skeleton::of_host(graph, graph.get_root())
        .is_ok_and(|skeleton| skeleton.rig.humanoid.is_complete())
}

/// Reads the character's body and the item that it wears.
///
/// A body mesh that the item replaces or hides whole does not count. The other body meshes count
/// as they were modelled, with no skin cut away.
fn fitting_on(graph: &Graph, character: Handle<Node>) -> Option<Fitting> {
    // The host is the skeleton of the character's body. Its `nodes` hold the body's meshes as well
    // as its bones.
    let host = Skeleton::of_host(graph, character).ok()?;
    let worn_meshes = graph[character]
        .try_get_script::<EquipmentManager>()
        .map_or(&[][..], EquipmentManager::meshes);

    // A body mesh is drawn either itself, or through a copy among the manager's meshes.
    let is_drawn = |mesh: Handle<Node>| {
        *graph[mesh].render_mask != BitMask::none()
            || worn_meshes
                .iter()
                .any(|&worn| is_worn_copy(graph, worn, mesh))
    };
    let body_meshes: Vec<_> = host
        .nodes
        .iter()
        .copied()
        .filter(|&node| is_skinned_mesh(&graph[node]) && is_drawn(node))
        .collect();
    let item_meshes: Vec<_> = worn_meshes
        .iter()
        .copied()
        .filter(|&worn| {
            !body_meshes
                .iter()
                .any(|&mesh| is_worn_copy(graph, worn, mesh))
        })
        .collect();

    Some(Fitting {
        body: world_triangles(graph, &body_meshes),
        item: world_triangles(graph, &item_meshes),
    })
}

/// Whether `worn` is the equipment manager's copy of `body_mesh`, going by its name.
fn is_worn_copy(graph: &Graph, worn: Handle<Node>, body_mesh: Handle<Node>) -> bool {
    graph[worn].name().strip_prefix("Worn ") == Some(graph[body_mesh].name())
}

fn is_skinned_mesh(node: &Node) -> bool {
    node.cast::<Mesh>().is_some_and(|mesh| {
        mesh.surfaces()
            .iter()
            .any(|surface| !surface.bones().is_empty())
    })
}
