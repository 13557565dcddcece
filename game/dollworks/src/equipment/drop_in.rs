//! Adds a model from anywhere on disk to the catalog of a running game.

use super::{
    catalog::{Catalog, SHARED},
    manager::EquipmentManager,
    names::same_name,
    shelf::stem,
    slot::Slot,
    sorting::{self, Kind},
};
use crate::{
    import::{self, Outside},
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

const NO_GARMENT: &str = "it is not a whole humanoid, and too few of its bones match for a garment. Choose a file that is rigged as a human.";

/// A body or a garment from outside the project, such as a file that a player drops on the window.
/// Its files are only read.
pub struct DropIn {
    path: PathBuf,
    file: Outside,
}

/// What a [`DropIn`] turned out to be, and its name in the catalog.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Arrival {
    Character(String),
    Item(Slot, String),
}

impl DropIn {
    /// Starts to read the file, in the background.
    pub fn open(resources: &ResourceManager, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            file: Outside::read(resources, &path),
            path,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What will look different from the file, such as a texture that is missing. Empty until it is read.
    pub fn warnings(&self) -> &[String] {
        self.file.warnings()
    }

    /// Adds it to the catalog of the character's manager, until the game ends. Ask again while it is pending.
    /// A refusal adds nothing.
    pub fn add_for(
        &self,
        graph: &Graph,
        character: Handle<Node>,
        resources: &ResourceManager,
    ) -> Poll<Result<Arrival, Problem>> {
        let model = ready!(self.file.model()).map_err(|why| self.refuse(ProblemKind::BadFile, why));
        Poll::Ready(model.and_then(|model| self.add(model, graph, character, resources)))
    }

    fn refuse(&self, kind: ProblemKind, why: impl Into<String>) -> Problem {
        Problem::new(
            kind,
            self.path
                .file_name()
                .unwrap_or(self.path.as_os_str())
                .display(),
            why,
        )
    }

    fn add(
        &self,
        model: &ModelResource,
        graph: &Graph,
        character: Handle<Node>,
        resources: &ResourceManager,
    ) -> Result<Arrival, Problem> {
        let manager = graph
            .try_get_script_of::<EquipmentManager>(character)
            .map_err(|_| {
                self.refuse(
                    ProblemKind::BadSetting,
                    "its character has no Equipment Manager. Add one.",
                )
            })?;
        let catalog = Catalog::list(resources, &*manager.folder);
        let kind = sorting::kind(
            &model.data_ref().get_scene().graph,
            &self.path,
            &manager.slots,
        );
        let (name, folder, arrival) = match kind.map_err(|(kind, why)| self.refuse(kind, why))? {
            Kind::Body => {
                let name = self
                    .free_name(|name| same_name(name, SHARED) || catalog.character(name).is_some());
                (
                    name.clone(),
                    catalog.folder().join(&name),
                    Arrival::Character(name),
                )
            }
            Kind::Item(settings) => {
                let options = FitOptions {
                    bone: settings.bone.clone(),
                    ..FitOptions::default()
                };
                plan_fit(
                    &Skeleton::of_host(graph, character)?.rig,
                    model,
                    &stem(&self.path),
                    &options,
                )
                .map_err(|problem| match problem.kind {
                    // Its own message lists each bone, for someone who can rename them.
                    ProblemKind::BonesDoNotMatch => self.refuse(problem.kind, NO_GARMENT),
                    _ => self.refuse(problem.kind, problem.message),
                })?;
                let (slot, owners) = (
                    &settings.slot,
                    catalog.characters().iter().map(|own| own.name.as_str()),
                );
                let name = self.free_name(|name| {
                    owners
                        .clone()
                        .chain([SHARED])
                        .any(|owner| catalog.item(owner, slot, name).is_some())
                });
                (
                    name.clone(),
                    catalog.slot_folder("", slot),
                    Arrival::Item(slot.clone(), name),
                )
            }
        };
        let extension = self.path.extension().unwrap_or_default().display();
        import::list_for_now(
            resources,
            [(
                model.resource_uuid(),
                folder.join(format!("{name}.{extension}")),
            )],
        );
        // The engine frees a file that nobody holds, and could not load this one again.
        std::mem::forget(model.clone());
        Ok(arrival)
    }

    /// The file's name, with a number if that is taken.
    fn free_name(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let own = Some(stem(&self.path)).filter(|own| own.chars().any(char::is_alphanumeric));
        let own = own.unwrap_or_else(|| "model".into());
        let numbered = (2..).map(|number| format!("{own} {number}"));
        std::iter::once(own.clone())
            .chain(numbered)
            .find(|name| !is_taken(name))
            .unwrap_or_default()
    }
}
