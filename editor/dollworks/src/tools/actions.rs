//! Carries out what the panel's buttons and the menu ask for.
//!
//! Each change to the scene is one undo step.
//!
//! The preview runs the Dollworks scripts on a copy of the open scene, called a rehearsal, whose
//! nodes have the same handles. An outfit is a prefab of one item, a look is a character's body,
//! items and shape, and a host is a body's skeleton. A `stand_in` is a copy of a node, whose
//! scripts a `SetScripts` command then gives to the real one.

use super::{
    add_clips,
    edit::{SetScripts, model_of},
    make_player,
    open_scene::game_scene,
    preview::{Motion, Preview},
};
use crate::fitting_room::{idle_clip, report};
use dollworks::tooling::add_character_scripts;
use dollworks::{
    equipment::{
        BodyShape, Catalog, Correction, EquipmentManager, EquipmentMessage, FirstOutfitMap,
        ItemKind, ItemRef, Outfit, Slot, SlotSettings,
    },
    import,
    ragdoll::{RagdollController, fit_limbs},
    skeleton::{self, ClipPlayer, FitOptions, HumanoidMap, RoleBone, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{Uuid, futures::executor::block_on, pool::Handle, rand, visitor::prelude::*},
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, graph::Graph, node::Node},
};
use fyroxed_base::{
    Editor,
    message::Message,
    scene::{Selection, commands::ChangeSelectionCommand},
    world::selection::GraphSelection,
};
use std::path::{Path, PathBuf};

/// In place of one slot, asks for every slot and the body shape to be copied into the scene.
const EVERY_SLOT: Option<Slot> = None;

/// Something that the user has asked for. All but `Select` and `Move` apply to the selection.
#[derive(Clone)]
pub(super) enum Action {
    /// Adds the scripts of a character.
    MakeCharacter,
    /// Makes the model the player.
    MakePlayer,
    /// Copies the library's clips into the animation player.
    AddClips,
    /// Writes an outfit prefab for the plain model that this slot has on.
    MakeOutfit(Slot),
    /// Sends a request to the preview's equipment manager, and then copies the result into the
    /// scene: this slot, or with `None` every slot and the body shape.
    Dress(Option<Slot>, EquipmentMessage),
    /// Says what a piece of the body's own model is, by its name. `None` takes that back.
    Correct(String, Option<ItemKind>),
    /// Adds a step to the named slider of the body shape, or resets that slider with `None`.
    Shape(&'static str, Option<i32>),
    /// Rolls a random look for the same character.
    Random,
    /// Plays a clip or a ragdoll trial in the preview, or stops it.
    Move(Motion),
    /// Fits the ragdoll's limbs to the body again.
    Refit,
    /// Selects a node, and scrolls the scene's tree to it.
    Select(Handle<Node>),
}

/// A request that the preview's equipment manager is still carrying out.
pub(super) struct Pending {
    character: Handle<Node>,
    /// The slot to copy into the scene afterwards, or `None` for every slot and the body shape.
    slot: Option<Slot>,
}

/// What the actions work on.
pub(super) struct Workbench {
    /// The rehearsal of the open scene.
    pub preview: Preview,
    /// The node that the panel shows.
    pub selected: Handle<Node>,
    /// The request whose result is yet to be written into the scene.
    pub pending: Option<Pending>,
}

impl Workbench {
    /// Carries out an action. Returns a notice for the user, which may be empty, or why it failed.
    pub fn act(&mut self, action: Action, editor: &mut Editor) -> Result<String, String> {
        if let Action::Select(node) = action {
            editor.message_sender.do_command(select_command(node));
            editor.message_sender.send(Message::LocateObject {
                handle: node.into(),
            });
            return Ok(String::new());
        }

        let scene = game_scene(editor).ok_or("Open a scene first.")?;
        let scene_handle = scene.scene;
        let content_root = scene.scene_content_root;
        let graph = &editor.engine.scenes[scene_handle].graph;
        let node = graph
            .try_get_node(self.selected)
            .map_err(|_| "Select a rigged model first.")?;

        match action {
            Action::MakeCharacter => {
                let command =
                    make_character(graph, self.selected, &editor.engine.resource_manager)?;
                editor.message_sender.do_command(command);
            }
            Action::MakePlayer => {
                let engine = &mut editor.engine;
                let (mut command, character) = make_player::command(
                    &mut engine.scenes[scene_handle].graph,
                    content_root,
                    self.selected,
                    &engine.serialization_context,
                    &engine.resource_manager,
                )?;
                command.push(select_command(character));
                editor.message_sender.do_command(command);
            }
            Action::AddClips => {
                let (command, notice) =
                    add_clips::command(graph, self.selected, &editor.engine.resource_manager)?;
                editor.message_sender.send_command(command);
                return Ok(notice);
            }
            Action::Refit => {
                let command = refit_ragdoll(graph, self.selected, node)?;
                editor.message_sender.do_command(command);
            }
            Action::Correct(name, kind) => {
                editor
                    .message_sender
                    .do_command(correct_first_outfit(node, name, kind));
            }
            Action::Move(motion) => self.preview.set_motion(motion),
            Action::Random => {
                let character = self.manager()?.character().into();
                let seed = rand::random();
                self.dress(
                    EVERY_SLOT,
                    EquipmentMessage::Randomize(seed, Some(character)),
                )?;
            }
            Action::Shape(slider, step) => self.step_shape(slider, step)?,
            Action::Dress(slot, request) => self.dress(slot, request)?,
            Action::MakeOutfit(slot) => return self.make_outfit(slot),
            // Handled above, since it needs no selection.
            Action::Select(_) => {}
        }
        Ok(String::new())
    }

    /// The selected character's equipment manager in the preview.
    fn manager(&mut self) -> Result<&mut EquipmentManager, String> {
        let node = self
            .preview
            .stage
            .graph_mut()
            .try_get_node_mut(self.selected)
            .ok();
        node.and_then(|node| node.try_get_script_mut())
            .ok_or_else(|| "Use Make Character first.".into())
    }

    /// Sends a request to the preview's manager. `finish_pending` later copies the result for
    /// `slot` into the scene.
    fn dress(&mut self, slot: Option<Slot>, request: EquipmentMessage) -> Result<(), String> {
        self.manager()?.request(request);
        self.preview.expect_change();
        self.pending = Some(Pending {
            character: self.selected,
            slot,
        });
        Ok(())
    }

    /// Adds `step` to a slider of the body shape, or resets the slider to 0 with `None`.
    fn step_shape(&mut self, slider: &'static str, step: Option<i32>) -> Result<(), String> {
        let shape = self.manager()?.look().shape;
        let current = BodyShape::SLIDERS
            .into_iter()
            .zip(shape.sliders())
            .find(|(name, _)| *name == slider);
        let value = match (current, step) {
            (Some((_, value)), Some(step)) => value + step,
            _ => 0,
        };
        let shape = shape.with(slider, value.clamp(-BodyShape::LIMIT, BodyShape::LIMIT));
        self.dress(EVERY_SLOT, EquipmentMessage::SetShape(shape))
    }

    /// Writes the result of the pending request into the scene. Returns whether it sent a command.
    ///
    /// A request that the manager refused has changed nothing, so it sends none.
    pub fn finish_pending(&mut self, editor: &Editor) -> bool {
        let Some(pending) = self.pending.take() else {
            return false;
        };
        let Some(scene) = game_scene(editor) else {
            return false;
        };
        let scene_graph = &editor.engine.scenes[scene.scene].graph;
        let Some(command) = copy_look(self.preview.stage.graph(), scene_graph, &pending) else {
            return false;
        };
        editor.message_sender.do_command(command);
        true
    }

    /// Writes an outfit prefab around the model that the slot has on, and puts the prefab on.
    fn make_outfit(&mut self, slot: Slot) -> Result<String, String> {
        let resources = self.preview.stage.executor.resource_manager.clone();
        let character = self.selected;
        let manager = self.manager()?;
        let item = manager
            .worn(&slot)
            .ok_or("Drop a model on the slot first.")?
            .clone();
        let catalog = Catalog::list(&resources, &*manager.folder);
        let model_path = resources.resource_path(&item.model).unwrap_or_default();

        // The prefab goes beside a model that is in a slot's folder, because that folder says which
        // body the model was made for, and who may wear it. Any other goes to the wearer's folder.
        let folder = slot_folder_of(&model_path, &catalog)
            .unwrap_or_else(|| catalog.slot_folder(manager.character(), &slot));
        let path = folder.join(format!("{}.rgs", item.name));
        if path.exists() {
            return Err(format!(
                "{}: it exists already. Open it to change it, or rename the model.",
                path.display()
            ));
        }

        let bone = manager
            .slots
            .iter()
            .find(|settings| settings.slot == slot)
            .map(|settings| settings.bone.clone())
            .unwrap_or_default();
        let options = FitOptions {
            bone,
            ..FitOptions::default()
        };
        let host = Skeleton::of_host(self.preview.stage.graph(), character)
            .map_err(|problem| problem.to_string())?;
        // A fit says how the item's bones match those of the host.
        let fit = skeleton::plan_fit(&host.rig, &item.model, &item.name, &options)
            .map_err(|problem| problem.to_string())?;

        // If the model is a character's body, the wearer's folder would imply the wrong body for
        // it. So the prefab names the right one.
        let is_body = catalog
            .characters()
            .iter()
            .any(|character| character.body == model_path);
        let mut outfit = Outfit::new(slot.clone());
        *outfit.bone = options.bone.clone();
        *outfit.made_for = is_body.then(|| item.model.clone());

        let prefab = create_prefab(&item.model, outfit, &path, &resources)?;
        self.dress(
            Some(slot.clone()),
            EquipmentMessage::Equip(slot, ItemRef::Model(prefab)),
        )?;

        // An item with no bone to hold it is skinned, so the notice says how its bones matched.
        if options.bone.is_empty() {
            let report = report::part(&path, &host.rig, &fit);
            let summary = report.lines().next().unwrap_or_default();
            Ok(format!("Wrote {summary}"))
        } else {
            Ok(format!(
                "Wrote {}: held by {}",
                path.display(),
                options.bone
            ))
        }
    }
}

/// The command that sets or removes one correction in a character's First Outfit Map.
fn correct_first_outfit(node: &Node, name: String, kind: Option<ItemKind>) -> SetScripts {
    SetScripts::new("Correct First Outfit", node, |stand_in| {
        if !stand_in.has_script::<FirstOutfitMap>() {
            stand_in.add_script(FirstOutfitMap::default());
        }
        if let Some(map) = stand_in.try_get_script_mut::<FirstOutfitMap>() {
            map.corrections.retain(|correction| correction.name != name);
            map.corrections
                .extend(kind.map(|kind| Correction { name, kind }));
        }
    })
}

fn select_command(node: Handle<Node>) -> ChangeSelectionCommand {
    ChangeSelectionCommand::new(Selection::new(GraphSelection::single_or_empty(node)))
}

/// The command that copies the result of a request from the preview's manager to the scene's.
///
/// `None` if nothing differs, or if the character is gone.
fn copy_look(preview: &Graph, scene: &Graph, pending: &Pending) -> Option<SetScripts> {
    let preview_manager = preview
        .try_get_node(pending.character)
        .ok()?
        .try_get_script::<EquipmentManager>()?;
    let node = scene.try_get_node(pending.character).ok()?;
    let scene_manager = node.try_get_script::<EquipmentManager>()?;

    let mut slots: Vec<SlotSettings> = Vec::new();
    for (old, new) in scene_manager.slots.iter().zip(preview_manager.slots.iter()) {
        let is_copied = pending.slot.as_ref().is_none_or(|slot| *slot == new.slot);
        slots.push(if is_copied { new.clone() } else { old.clone() });
    }
    let shape = preview_manager.look().shape;

    // Set only what differs. Setting an equal value would still cut its link to the prefab.
    let slots_differ = slots != *scene_manager.slots;
    let shape_differs = pending.slot.is_none() && shape != *scene_manager.shape;
    let name = if slots_differ {
        "Change Outfit"
    } else if shape_differs {
        "Change Body Shape"
    } else {
        return None;
    };

    Some(SetScripts::new(name, node, |stand_in| {
        let Some(manager) = stand_in.try_get_script_mut::<EquipmentManager>() else {
            return;
        };
        if slots_differ {
            *manager.slots = slots;
        }
        if shape_differs {
            *manager.shape = shape;
        }
    }))
}

/// The folder of a model, if that is `<catalog>/<character>/<slot>`.
fn slot_folder_of(model_path: &Path, catalog: &Catalog) -> Option<PathBuf> {
    let folder = model_path.parent()?;
    let is_slot_folder = folder.parent().and_then(Path::parent) == Some(catalog.folder());
    is_slot_folder.then(|| folder.to_owned())
}

/// Writes a prefab of `model` with `outfit` on its root, registers it, and loads it.
fn create_prefab(
    model: &ModelResource,
    outfit: Outfit,
    path: &Path,
    resources: &ResourceManager,
) -> Result<ModelResource, String> {
    let cannot_write = |error: &dyn std::fmt::Display| {
        format!(
            "{}: it cannot be written ({error}). Check the folder.",
            path.display()
        )
    };
    write_prefab(model, outfit, path).map_err(|error| cannot_write(&error))?;

    let registry = resources.state().resource_registry.clone();
    registry
        .lock()
        .modify()
        .write_metadata(Uuid::new_v4(), path.to_path_buf())
        .map_err(|error| cannot_write(&error))?;

    let prefab = import::request(resources, path).map_err(|problem| problem.to_string())?;
    block_on(prefab.clone()).map_err(|error| cannot_write(&error))?;
    Ok(prefab)
}

fn write_prefab(
    model: &ModelResource,
    outfit: Outfit,
    path: &Path,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    let root = model.instantiate(&mut scene);
    scene.graph[root].add_script(outfit);

    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor)?;
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(visitor.save_ascii_to_file(path)?)
}

/// The command that gives the ragdoll controller of `character`, which is `node`, fresh limbs.
fn refit_ragdoll(
    graph: &Graph,
    character: Handle<Node>,
    node: &Node,
) -> Result<SetScripts, String> {
    let rig = Skeleton::of_host(graph, character)
        .map_err(|problem| problem.to_string())?
        .rig;
    let mass = node
        .try_get_script::<RagdollController>()
        .map_or(1.0, |ragdoll| *ragdoll.mass);
    let limbs = fit_limbs(&rig, mass).map_err(|reason| format!("{}: {reason}", node.name()))?;

    Ok(SetScripts::new("Refit Ragdoll", node, |stand_in| {
        if let Some(ragdoll) = stand_in.try_get_script_mut::<RagdollController>() {
            *ragdoll.limbs = limbs;
        }
    }))
}

/// The command that adds whichever of a character's scripts the selected model lacks.
fn make_character(
    graph: &Graph,
    selected: Handle<Node>,
    resources: &ResourceManager,
) -> Result<SetScripts, String> {
    let character = model_of(graph, selected);
    let rig = Skeleton::of_host(graph, character)
        .map_err(|problem| problem.to_string())?
        .rig;
    let is_humanoid = rig.humanoid.is_complete();

    let clips = skeleton::find_player(graph, character).map(|player| graph[player].animations());
    let model_idle = clips.and_then(|clips| Some(clips[idle_clip(clips)?].name()));
    // The clip library has an idle for any humanoid.
    let library_idle = if is_humanoid { "idle" } else { "" };
    let idle = model_idle.unwrap_or(library_idle);

    let node = &graph[character];
    Ok(SetScripts::new("Make Character", node, |stand_in| {
        let had_clip_player = stand_in.has_script::<ClipPlayer>();
        add_character_scripts(stand_in, &rig, resources);
        if !had_clip_player && let Some(clip_player) = stand_in.try_get_script_mut::<ClipPlayer>() {
            *clip_player.clip = idle.into();
        }

        // Each role that was not found gets a blank entry, for the user to fill in.
        if !is_humanoid && !stand_in.has_script::<HumanoidMap>() {
            let blanks = rig.humanoid.missing().into_iter().map(|role| RoleBone {
                role,
                bone: String::new(),
            });
            stand_in.add_script(HumanoidMap {
                roles: blanks.collect::<Vec<_>>().into(),
            });
        }
    }))
}
