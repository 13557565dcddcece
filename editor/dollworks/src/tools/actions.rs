//! What the panel's buttons do. Each change to the scene is one undo step.

use super::{
    add_clips,
    edit::{SetScripts, add_character_scripts, model_of},
    make_player,
    open_scene::game_scene,
    preview::{Motion, Preview},
};
use crate::fitting_room::{idle_clip, report};
use dollworks::{
    equipment::{BodyShape, Catalog, EquipmentManager, EquipmentMessage, ItemRef, Outfit, Slot},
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
use std::path::Path;

#[derive(Clone)]
pub(super) enum Action {
    MakeCharacter,
    MakePlayer,
    AddClips,
    MakeOutfit(Slot),
    /// Asks the preview's manager, and keeps what it then wears in this slot, or in all of them.
    Dress(Option<Slot>, EquipmentMessage),
    /// Adds to a slider of the body shape, or sets it back with `None`.
    Shape(&'static str, Option<i32>),
    Random,
    Move(Motion),
    Refit,
    Select(Handle<Node>),
}

pub(super) struct Pending {
    character: Handle<Node>,
    slot: Option<Slot>,
}

/// What to tell the user, whether it went well or not.
type Said = Result<String, String>;

/// What the actions work on.
pub(super) struct Workbench {
    pub preview: Preview,
    /// The selection that the panel shows.
    pub selected: Handle<Node>,
    /// An action that waits for the preview to carry it out.
    pub pending: Option<Pending>,
}

impl Workbench {
    pub fn act(&mut self, action: Action, editor: &mut Editor) -> Said {
        if let Action::Select(node) = action {
            editor
                .message_sender
                .do_command(ChangeSelectionCommand::new(Selection::new(
                    GraphSelection::single_or_empty(node),
                )));
            editor.message_sender.send(Message::LocateObject {
                handle: node.into(),
            });
            return Ok(String::new());
        }
        let scene = game_scene(editor).ok_or("Open a scene first.")?;
        let graph = &editor.engine.scenes[scene.scene].graph;
        let node = graph
            .try_get_node(self.selected)
            .map_err(|_| "Select a rigged model first.")?;
        match action {
            Action::MakeCharacter => editor.message_sender.do_command(make_character(
                graph,
                self.selected,
                &editor.engine.resource_manager,
            )?),
            Action::MakePlayer => {
                let (handle, content) = (scene.scene, scene.scene_content_root);
                let engine = &mut editor.engine;
                let graph = &mut engine.scenes[handle].graph;
                let (mut command, character) = make_player::command(
                    graph,
                    content,
                    self.selected,
                    &engine.serialization_context,
                    &engine.resource_manager,
                )?;
                command.push(ChangeSelectionCommand::new(Selection::new(
                    GraphSelection::single_or_empty(character),
                )));
                editor.message_sender.do_command(command);
            }
            Action::AddClips => {
                let (command, said) =
                    add_clips::command(graph, self.selected, &editor.engine.resource_manager)?;
                editor.message_sender.send_command(command);
                return Ok(said);
            }
            Action::Refit => {
                let rig = Skeleton::of_host(graph, self.selected)
                    .map_err(|problem| problem.to_string())?
                    .rig;
                let mass = node
                    .try_get_script::<RagdollController>()
                    .map_or(1.0, |ragdoll| *ragdoll.mass);
                let limbs =
                    fit_limbs(&rig, mass).map_err(|why| format!("{}: {why}", node.name()))?;
                editor
                    .message_sender
                    .do_command(SetScripts::new("Refit Ragdoll", node, |node| {
                        node.try_get_script_mut::<RagdollController>()
                            .into_iter()
                            .for_each(|ragdoll| *ragdoll.limbs = limbs.clone());
                    }));
            }
            Action::Move(motion) => self.preview.set_motion(motion),
            Action::Random => {
                let character = self.manager()?.character().into();
                self.dress(
                    None,
                    EquipmentMessage::Randomize(rand::random(), Some(character)),
                )?;
            }
            Action::Shape(slider, step) => {
                let shape = self.manager()?.look().shape;
                let now = BodyShape::SLIDERS
                    .into_iter()
                    .zip(shape.sliders())
                    .find(|own| own.0 == slider);
                let value = now.zip(step).map_or(0, |(now, step)| now.1 + step);
                let shape = shape.with(slider, value.clamp(-BodyShape::LIMIT, BodyShape::LIMIT));
                self.dress(None, EquipmentMessage::SetShape(shape))?;
            }
            Action::Dress(slot, request) => self.dress(slot, request)?,
            Action::MakeOutfit(slot) => return self.make_outfit(slot),
            Action::Select(_) => {}
        }
        Ok(String::new())
    }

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

    fn dress(&mut self, slot: Option<Slot>, request: EquipmentMessage) -> Result<(), String> {
        self.manager()?.request(request);
        self.preview.expect_change();
        self.pending = Some(Pending {
            character: self.selected,
            slot,
        });
        Ok(())
    }

    /// Writes what the preview now wears into the scene. After a refusal that is no change.
    pub fn finish_pending(&mut self, editor: &Editor) -> Option<()> {
        let Pending { character, slot } = self.pending.take()?;
        let worn = self
            .preview
            .stage
            .graph()
            .try_get_node(character)
            .ok()?
            .try_get_script::<EquipmentManager>()?;
        let node = editor.engine.scenes[game_scene(editor)?.scene]
            .graph
            .try_get_node(character)
            .ok()?;
        let manager = node.try_get_script::<EquipmentManager>()?;
        let (before, shape) = (manager.slots.to_vec(), worn.look().shape);
        let keep = |(old, new): (&_, &dollworks::equipment::SlotSettings)| {
            Clone::clone(if slot.as_ref().is_none_or(|slot| *slot == new.slot) {
                new
            } else {
                old
            })
        };
        let slots: Vec<_> = before.iter().zip(worn.slots.iter()).map(keep).collect();
        // Setting an equal value would still cut its link to the prefab.
        let (slots, shape) = (
            Some(slots).filter(|new| *new != before),
            Some(shape).filter(|new| slot.is_none() && *new != *manager.shape),
        );
        (slots.is_some() || shape.is_some()).then(|| {
            editor.message_sender.do_command(SetScripts::new(
                if slots.is_some() {
                    "Change Outfit"
                } else {
                    "Change Body Shape"
                },
                node,
                |node| {
                    let Some(manager) = node.try_get_script_mut::<EquipmentManager>() else {
                        return;
                    };
                    slots
                        .iter()
                        .for_each(|slots| *manager.slots = slots.clone());
                    shape
                        .iter()
                        .for_each(|shape| *manager.shape = shape.clone());
                },
            ));
        })
    }

    /// Writes a prefab around the model that the slot has on, and wears it. A model from outside the catalog gets it in that slot's folder.
    fn make_outfit(&mut self, slot: Slot) -> Said {
        let resources = self.preview.stage.executor.resource_manager.clone();
        let (character, manager) = (self.selected, self.manager()?);
        let item = manager
            .worn(&slot)
            .ok_or("Drop a model on the slot first.")?
            .clone();
        let catalog = Catalog::list(&resources, &*manager.folder);
        // Its folder says which body it was made for, and who may wear it.
        let file = resources.resource_path(&item.model).unwrap_or_default();
        let own = file
            .parent()
            .filter(|own| own.parent().and_then(Path::parent) == Some(catalog.folder()));
        let own = own.map(Path::to_owned);
        // The prefab of another character's body goes to the wearer's folder, so it must name that body itself.
        let is_body = catalog
            .characters()
            .iter()
            .any(|character| character.body == file);
        let folder = own.unwrap_or_else(|| catalog.slot_folder(manager.character(), &slot));
        let path = folder.join(format!("{}.rgs", item.name));
        let mut options = FitOptions::default();
        options.bone = manager
            .slots
            .iter()
            .find(|settings| settings.slot == slot)
            .map(|settings| settings.bone.clone())
            .unwrap_or_default();
        if path.exists() {
            return Err(format!(
                "{}: it exists already. Open it to change it, or rename the model.",
                path.display()
            ));
        }
        let host = Skeleton::of_host(self.preview.stage.graph(), character)
            .map_err(|problem| problem.to_string())?;
        let fit = skeleton::plan_fit(&host.rig, &item.model, &item.name, &options)
            .map_err(|problem| problem.to_string())?;

        let failed = |error: &dyn std::fmt::Display| {
            format!(
                "{}: it cannot be written ({error}). Check the folder.",
                path.display()
            )
        };
        let mut outfit = Outfit::new(slot.clone());
        *outfit.bone = options.bone.clone();
        *outfit.made_for = is_body.then(|| item.model.clone());
        write_prefab(&item.model, outfit, &path).map_err(|error| failed(&error))?;

        let registry = resources.state().resource_registry.clone();
        registry
            .lock()
            .modify()
            .write_metadata(Uuid::new_v4(), path.clone())
            .map_err(|error| failed(&error))?;
        let prefab = import::request(&resources, &path).map_err(|problem| problem.to_string())?;
        block_on(prefab.clone()).map_err(|error| failed(&error))?;
        self.dress(
            Some(slot.clone()),
            EquipmentMessage::Equip(slot, ItemRef::Model(prefab)),
        )?;
        Ok(match options.bone.is_empty() {
            true => {
                format!(
                    "Wrote {}",
                    report::part(&path, &host.rig, &fit)
                        .lines()
                        .next()
                        .unwrap_or_default()
                )
            }
            false => format!("Wrote {}: held by {}", path.display(), options.bone),
        })
    }
}

fn write_prefab(
    model: &ModelResource,
    outfit: Outfit,
    path: &Path,
) -> Result<(), Box<dyn std::error::Error>> {
    let (mut scene, mut visitor) = (Scene::new(), Visitor::new());
    let root = model.instantiate(&mut scene);
    scene.graph[root].add_script(outfit);
    scene.save("Scene", &mut visitor)?;
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(visitor.save_ascii_to_file(path)?)
}

/// Adds whichever of the scripts the model lacks.
fn make_character(
    graph: &Graph,
    selected: Handle<Node>,
    resources: &ResourceManager,
) -> Result<SetScripts, String> {
    let character = model_of(graph, selected);
    let rig = Skeleton::of_host(graph, character)
        .map_err(|problem| problem.to_string())?
        .rig;
    let player = skeleton::find_player(graph, character).map(|player| graph[player].animations());
    let idle = player.and_then(|clips| Some(clips[idle_clip(clips)?].name()));

    Ok(SetScripts::new(
        "Make Character",
        &graph[character],
        |node| {
            let had_clips = node.has_script::<ClipPlayer>();
            add_character_scripts(node, &rig, resources);
            if let Some(clips) = node
                .try_get_script_mut::<ClipPlayer>()
                .filter(|_| !had_clips)
            {
                // The library has an idle for any humanoid.
                *clips.clip = idle
                    .or(rig.humanoid.is_complete().then_some("idle"))
                    .unwrap_or_default()
                    .into();
            }
            if !node.has_script::<HumanoidMap>() && !rig.humanoid.is_complete() {
                let blanks = rig.humanoid.missing().into_iter().map(|role| RoleBone {
                    role,
                    bone: String::new(),
                });
                node.add_script(HumanoidMap {
                    roles: blanks.collect::<Vec<_>>().into(),
                });
            }
        },
    ))
}
