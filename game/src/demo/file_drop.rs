//! The [`FileDrop`] script.

use super::{hud::Hud, player::Player, prelude::*, sounds::Sounds};
use dollworks::equipment::{Arrival, BodyShape, DropIn, EquipmentChange, EquipmentEvent};
use fyrox::{
    core::log::Log,
    event::{Event, WindowEvent},
    script::{ScriptMessageContext, ScriptMessagePayload},
};
use std::{collections::VecDeque, path::PathBuf, task::Poll};

/// Takes the files that are dropped on the window, or named on the command line. A character becomes the player, and a garment is put on.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a415")]
#[visit(optional)]
pub struct FileDrop {
    /// The slots that are emptied for a new character, so that the player can see who it is.
    pub bared: InheritableVariable<Vec<Slot>>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    waiting: VecDeque<PathBuf>,
    reading: Option<DropIn>,
    /// What the player is changing into, and all that there is to say about it.
    dressing: Option<(Arrival, Vec<String>)>,
    /// About the earlier files of one drop.
    said: Vec<String>,
}

impl Default for FileDrop {
    fn default() -> Self {
        let bared = ["Hair", "Hat", "Eyes", "Face", "Back"].map(Slot::named);
        Self {
            bared: Vec::from(bared).into(),
            run: Runtime::default(),
        }
    }
}

impl FileDrop {
    /// Files take their turns, so a garment goes on the character that came before it.
    pub fn take(&mut self, file: impl Into<PathBuf>) {
        self.run.waiting.push_back(file.into());
    }

    pub fn is_busy(&self) -> bool {
        !self.run.waiting.is_empty() || self.run.reading.is_some() || self.run.dressing.is_some()
    }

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
                worn.into_iter()
                    .for_each(|slot| manager.unequip(slot.clone()));
            }
            Arrival::Item(slot, name) => manager.equip(slot.clone(), name.as_str()),
            _ => {}
        }
    }

    fn say(&mut self, graph: &mut Graph, lines: impl IntoIterator<Item = String>) {
        self.run.said.extend(lines);
        Hud::say(graph, self.run.said.join("\n"));
        if !self.is_busy() {
            self.run.said.clear();
        }
    }
}

/// `None` if the manager has refused it.
fn success(manager: &EquipmentManager, arrival: &Arrival) -> Option<String> {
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
        self.run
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
        let Some(manager) = script::<EquipmentManager>(graph, player).filter(|own| own.is_ready())
        else {
            return Ok(());
        };
        if let Some((arrival, notes)) = self.run.dressing.take() {
            let done = success(manager, &arrival);
            self.say(graph, done.into_iter().chain(notes));
        } else if let Some(file) = self.run.reading.take() {
            match file.add_for(graph, player, ctx.resource_manager) {
                Poll::Pending => self.run.reading = Some(file),
                Poll::Ready(Ok(arrival)) => {
                    tell(graph, player, |manager| self.put_on(manager, &arrival));
                    self.run.dressing = Some((arrival, file.warnings().to_vec()));
                }
                Poll::Ready(Err(problem)) => {
                    Log::err(problem.to_string());
                    Sounds::play(graph, "refuse");
                    self.say(graph, [problem.to_string()]);
                }
            }
        } else if let Some(path) = self.run.waiting.pop_front() {
            Hud::say(
                graph,
                format!(
                    "Reading {} ...",
                    path.file_name().unwrap_or_default().display()
                ),
            );
            self.run.reading = Some(DropIn::open(ctx.resource_manager, path));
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
            && let Some((_, notes)) = &mut self.run.dressing
            && script::<Player>(&ctx.scene.graph, *character).is_some()
        {
            notes.push(problem.to_string());
        }
        Ok(())
    }
}
