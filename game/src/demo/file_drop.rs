//! The [`FileDrop`] script, which lets the player try a model file by dropping it on the window.
//!
//! The library's `DropIn` reads a file in the background and adds it to the catalog, the list of
//! bodies and items. Its `Arrival` tells what the file turned out to be. The manager is the
//! player's `EquipmentManager`, which takes some ticks to carry out a request.

use super::{hud::Hud, player::Player, prelude::*, sounds::Sounds};
use dollworks::equipment::{Arrival, BodyShape, DropIn, EquipmentChange, EquipmentEvent};
use fyrox::{
    asset::manager::ResourceManager,
    core::log::Log,
    event::{Event, WindowEvent},
    script::{ScriptMessageContext, ScriptMessagePayload},
};
use std::{collections::VecDeque, path::PathBuf, task::Poll};

/// Takes the files that are dropped on the window, or named on the command line. A character
/// becomes the player, and a garment is put on.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a415")]
#[visit(optional)]
pub struct FileDrop {
    /// The slots that are emptied for a new character, so that the player can see who it is.
    pub bared: InheritableVariable<Vec<Slot>>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<FileDropState>,
}

/// The files in progress. Each goes from `waiting` to `reading` to `dressing`.
#[derive(Default)]
struct FileDropState {
    waiting: VecDeque<PathBuf>,
    reading: Option<DropIn>,
    dressing: Option<Dressing>,
    /// The lines of the notice so far. Files that were dropped together share one notice.
    notice_lines: Vec<String>,
}

/// A file that has been read, and that the player is changing into.
struct Dressing {
    arrival: Arrival,
    /// The warnings and refusals to show once the change is done.
    notes: Vec<String>,
}

impl Default for FileDrop {
    fn default() -> Self {
        let bared = ["Hair", "Hat", "Eyes", "Face", "Back"].map(Slot::named);
        Self {
            bared: Vec::from(bared).into(),
            state: Runtime::default(),
        }
    }
}

impl FileDrop {
    /// Queues a file. Files are handled in order, so a garment goes on the character that came
    /// before it.
    pub fn take(&mut self, file: impl Into<PathBuf>) {
        self.state.waiting.push_back(file.into());
    }

    /// Returns whether a file is waiting, being read or being put on.
    pub fn is_busy(&self) -> bool {
        !self.state.waiting.is_empty()
            || self.state.reading.is_some()
            || self.state.dressing.is_some()
    }

    /// Asks the manager to change into the character or the item that a file has brought.
    fn put_on(&self, manager: &mut EquipmentManager, arrival: &Arrival) {
        match arrival {
            Arrival::Character(name) => {
                manager.set_character(name);
                manager.set_shape(BodyShape::default());
                let worn: Vec<_> = self
                    .bared
                    .iter()
                    .filter(|slot| manager.worn(slot).is_some())
                    .collect();
                for slot in worn {
                    manager.unequip(slot.clone());
                }
            }
            Arrival::Item(slot, name) => manager.equip(slot.clone(), name.as_str()),
            _ => {}
        }
    }

    /// Adds lines to the notice, which is the message on the HUD, and shows it.
    fn say(&mut self, graph: &mut Graph, lines: impl IntoIterator<Item = String>) {
        self.state.notice_lines.extend(lines);
        Hud::say(graph, self.state.notice_lines.join("\n"));
        if !self.is_busy() {
            self.state.notice_lines.clear();
        }
    }

    fn start_reading(&mut self, graph: &mut Graph, path: PathBuf, resources: &ResourceManager) {
        let name = path.file_name().unwrap_or_default();
        Hud::say(graph, format!("Reading {} ...", name.display()));
        self.state.reading = Some(DropIn::open(resources, path));
    }

    /// Checks on a file that is being read, and puts it on the player when it is ready.
    fn poll_reading(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        file: DropIn,
        resources: &ResourceManager,
    ) {
        match file.add_for(graph, player, resources) {
            Poll::Pending => self.state.reading = Some(file),
            Poll::Ready(Ok(arrival)) => {
                // `tell` runs the closure on the player's `EquipmentManager`, if it has one.
                tell(graph, player, |manager| self.put_on(manager, &arrival));
                let notes = file.warnings().to_vec();
                self.state.dressing = Some(Dressing { arrival, notes });
            }
            Poll::Ready(Err(problem)) => {
                Log::err(problem.to_string());
                Sounds::play(graph, "refuse");
                self.say(graph, [problem.to_string()]);
            }
        }
    }
}

/// Returns the message for a change that has worked, or `None` if the manager has refused it.
fn success_message(manager: &EquipmentManager, arrival: &Arrival) -> Option<String> {
    match arrival {
        Arrival::Character(name) => {
            (manager.character() == name).then(|| format!("You are {name} now."))
        }
        Arrival::Item(slot, name) => manager
            .worn(slot)
            .filter(|item| item.name == *name)
            .map(|_| format!("You wear {name} now, as {slot}.")),
        _ => None,
    }
}

impl ScriptTrait for FileDrop {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentEvent>(ctx.handle);
        self.state
            .waiting
            .extend(dollworks::executor::named_files().iter().cloned());
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, _: &mut ScriptContext) -> GameResult {
        if let Event::WindowEvent {
            event: WindowEvent::DroppedFile(file),
            ..
        } = event
        {
            self.take(file);
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let Some((player, _)) = find::<Player>(graph) else {
            return Ok(());
        };
        let Some(manager) = script::<EquipmentManager>(graph, player) else {
            return Ok(());
        };
        if !manager.is_ready() {
            return Ok(());
        }

        if let Some(Dressing { arrival, notes }) = self.state.dressing.take() {
            let success = success_message(manager, &arrival);
            self.say(graph, success.into_iter().chain(notes));
        } else if let Some(file) = self.state.reading.take() {
            self.poll_reading(graph, player, file, ctx.resource_manager);
        } else if let Some(path) = self.state.waiting.pop_front() {
            self.start_reading(graph, path, ctx.resource_manager);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(EquipmentEvent {
            character,
            change: EquipmentChange::Refused(problem),
            ..
        }) = message.downcast_ref()
            && let Some(dressing) = &mut self.state.dressing
            && script::<Player>(&ctx.scene.graph, *character).is_some()
        {
            dressing.notes.push(problem.to_string());
        }
        Ok(())
    }
}
