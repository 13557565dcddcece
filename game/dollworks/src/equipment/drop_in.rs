//! Adds a model from anywhere on disk to the catalog of a running game.
//!
//! The catalog lists characters and items by their paths in the engine's resource registry. So a
//! model joins it by being registered under a path in the catalog's folder. `SHARED` names the
//! subfolder whose items every character has.
//!
//! A host is a character's body, without what it wears or carries.

use super::{
    catalog::{Catalog, SHARED},
    manager::EquipmentManager,
    names::same_name,
    shelf::stem,
    slot::{Slot, SlotSettings},
    sorting::{self, ModelKind},
};
use crate::{
    import::{self, AddedFile, Origin, Outside},
    mesh::plan_fit,
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
};
use dollworks_core::rig::FitOptions;
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};
use std::{
    path::{Path, PathBuf},
    task::{Poll, ready},
};

/// The reason for refusing a model that is neither a body nor a garment that fits.
const NO_GARMENT: &str = "it is not a whole humanoid, and too few of its bones match for a garment. Choose a file that is rigged as a human.";

/// A body or a garment from outside the project, such as a file that a player drops on the window.
/// Its files are only read.
pub struct DropIn {
    path: PathBuf,
    /// Where the file is read again from, if the engine has freed it.
    absolute_path: PathBuf,
    file: Outside,
}

/// What a [`DropIn`] turned out to be, and its name in the catalog.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Arrival {
    /// A body, which is now the character with this name.
    Character(String),
    /// An item, which every character now has in this slot under this name.
    Item(Slot, String),
}

impl DropIn {
    /// Starts to read the file, in the background.
    pub fn open(resources: &ResourceManager, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            file: Outside::read(resources, &path),
            absolute_path: std::path::absolute(&path).unwrap_or_else(|_| path.clone()),
            path,
        }
    }

    /// The path of the file that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lists what will look different from the file, such as a texture that is missing. The list is
    /// empty until the file has been read.
    pub fn warnings(&self) -> &[String] {
        self.file.warnings()
    }

    /// Adds the model to the catalog of the character's manager, until the game ends. Ask again
    /// while the result is pending. A refusal adds nothing.
    pub fn add_for(
        &self,
        graph: &Graph,
        character: Handle<Node>,
        resources: &ResourceManager,
    ) -> Poll<Result<Arrival, Problem>> {
        let result = match ready!(self.file.model()) {
            Ok(model) => self.add(model, graph, character, resources),
            Err(reason) => Err(self.refusal(ProblemKind::BadFile, reason)),
        };
        Poll::Ready(result)
    }

    /// A problem whose subject is the file's name.
    fn refusal(&self, kind: ProblemKind, reason: impl Into<String>) -> Problem {
        let file_name = self.path.file_name().unwrap_or(self.path.as_os_str());
        Problem::new(kind, file_name.display(), reason)
    }

    /// Decides whether the model is a body or an item, and lists it in the resource registry under
    /// the path that such a file would have in the catalog. Nothing is written to disk.
    fn add(
        &self,
        model: &ModelResource,
        graph: &Graph,
        character: Handle<Node>,
        resources: &ResourceManager,
    ) -> Result<Arrival, Problem> {
        let Ok(manager) = graph.try_get_script_of::<EquipmentManager>(character) else {
            let reason = "its character has no Equipment Manager. Add one.";
            return Err(self.refusal(ProblemKind::BadSetting, reason));
        };
        let catalog = Catalog::list(resources, &*manager.folder);

        // The model's lock is released at the end of this statement, before `check_fit` takes it.
        let sorted = sorting::kind(
            &model.data_ref().get_scene().graph,
            &self.path,
            &manager.slots,
        );
        match sorted {
            Ok(ModelKind::Body) => {
                let name = self.free_character_name(&catalog);
                self.register(model, &catalog.folder().join(&name), &name, resources);
                Ok(Arrival::Character(name))
            }
            Ok(ModelKind::Item(settings)) => {
                self.check_fit(model, settings, graph, character)?;
                let slot = &settings.slot;
                let name = self.free_item_name(&catalog, slot);
                let no_character = "";
                let shared_folder = catalog.slot_folder(no_character, slot);
                self.register(model, &shared_folder, &name, resources);
                Ok(Arrival::Item(slot.clone(), name))
            }
            Err((kind, reason)) => Err(self.refusal(kind, reason)),
        }
    }

    /// Checks that the model, as an item in this slot, can be bound to the character's skeleton.
    fn check_fit(
        &self,
        model: &ModelResource,
        settings: &SlotSettings,
        graph: &Graph,
        character: Handle<Node>,
    ) -> Result<(), Problem> {
        let options = FitOptions {
            bone: settings.bone.clone(),
            ..FitOptions::default()
        };
        // A packed body cannot be searched, but its manager knows its rig.
        let known_rig = graph
            .try_get_script_of::<EquipmentManager>(character)
            .ok()
            .and_then(EquipmentManager::rig);
        let rig = match known_rig {
            Some(rig) => rig,
            None => Skeleton::of_host(graph, character)?.rig,
        };
        let Err(problem) = plan_fit(&rig, model, &stem(&self.path), &options) else {
            return Ok(());
        };

        Err(match problem.kind {
            // The usual message lists each bone, for someone who can rename them. A player cannot.
            ProblemKind::BonesDoNotMatch => self.refusal(problem.kind, NO_GARMENT),
            _ => self.refusal(problem.kind, problem.message),
        })
    }

    /// Lists the model in the registry as the file `name` in `folder`.
    fn register(
        &self,
        model: &ModelResource,
        folder: &Path,
        name: &str,
        resources: &ResourceManager,
    ) {
        let extension = self.path.extension().unwrap_or_default().display();
        let path = folder.join(format!("{name}.{extension}"));
        let file = AddedFile {
            id: Some(model.resource_uuid()),
            origin: Origin::Outside(self.absolute_path.clone()),
        };
        import::add_files(resources, [(path, file)]);
    }

    /// A name that neither a character nor the shared folder has.
    fn free_character_name(&self, catalog: &Catalog) -> String {
        self.free_name(|name| same_name(name, SHARED) || catalog.character(name).is_some())
    }

    /// A name that no item in the slot has. Any character's item would hide a shared namesake.
    fn free_item_name(&self, catalog: &Catalog, slot: &Slot) -> String {
        self.free_name(|name| {
            catalog
                .characters()
                .iter()
                .map(|character| character.name.as_str())
                .chain([SHARED])
                .any(|owner| catalog.item(owner, slot, name).is_some())
        })
    }

    /// The file's name, with a number after it if that is taken. A name with no letter or digit is
    /// replaced by `model`.
    fn free_name(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let mut base_name = stem(&self.path);
        if !base_name.chars().any(char::is_alphanumeric) {
            base_name = "model".into();
        }
        if !is_taken(&base_name) {
            return base_name;
        }

        (2..)
            .map(|number| format!("{base_name} {number}"))
            .find(|name| !is_taken(name))
            .unwrap_or_default()
    }
}
