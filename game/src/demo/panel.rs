//! The [`DemoPanel`] script.
//!
//! The panel is a UI file, and its widgets are found by name: `next Hair` is the button that steps the
//! Hair slot, and `item Hair` is the text that names the item. See `act` and `labels` for the rest.

use crate::{
    equipment::{EquipmentChange, EquipmentEvent, EquipmentManager, Look, LookFile, Slot},
    problem::{Problem, ProblemKind},
    ragdoll::RagdollController,
    runtime::Runtime,
    skeleton::ClipPlayer,
};
use fyrox::{
    asset::Resource,
    core::{
        log::Log, pool::Handle, rand, reflect::prelude::*, type_traits::prelude::*,
        variable::InheritableVariable, visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::node::Node,
    script::{ScriptContext, ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};
use fyrox_ui::{
    UiNode, UserInterface, copypasta::ClipboardProvider, progress_bar::ProgressBarMessage, text::TextMessage,
};

/// Shows the demo's panel, and works a character with it.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a402")]
#[visit(optional)]
pub struct DemoPanel {
    /// The UI file to show.
    pub panel: InheritableVariable<Option<Resource<UserInterface>>>,
    /// The node with the Equipment Manager, Ragdoll Controller and Clip Player.
    pub character: InheritableVariable<Handle<Node>>,
    /// The file that Save writes. Empty uses the platform's folder for user data.
    pub look_file: InheritableVariable<String>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    ui: Handle<UserInterface>,
    clicks: Vec<Handle<UiNode>>,
    status: String,
    labels: Vec<(String, String)>,
    progress: f32,
}

impl DemoPanel {
    pub fn click(&mut self, ui: Handle<UserInterface>, button: Handle<UiNode>) {
        if ui == self.run.ui {
            self.run.clicks.push(button);
        }
    }

    /// Does what the button of this name does, and returns what to say about it.
    fn act(&self, button: &str, character: &mut Node, ui: &UserInterface) -> Result<String, Problem> {
        let (verb, subject) = button.split_once(' ').unwrap_or((button, ""));
        let name = character.name_owned();
        let lacks =
            |script| Problem::new(ProblemKind::BadSetting, &name, format!("it has no {script}. Add one."));
        if verb == "play" {
            character.try_get_script_mut::<ClipPlayer>().ok_or_else(|| lacks("Clip Player"))?.play(subject);
        } else if verb == "ragdoll" {
            let ragdoll = character
                .try_get_script_mut::<RagdollController>()
                .ok_or_else(|| lacks("Ragdoll Controller"))?;
            match subject {
                "kill" => ragdoll.kill(),
                "rise" => ragdoll.get_up(),
                _ => ragdoll.reset(),
            }
        } else {
            let manager = character
                .try_get_script_mut::<EquipmentManager>()
                .ok_or_else(|| lacks("Equipment Manager"))?;
            match (verb, subject) {
                ("previous", "Character") => manager.previous_character(),
                ("next", "Character") => manager.next_character(),
                ("previous", slot) => manager.previous(Slot::named(slot)),
                ("next", slot) => manager.next(Slot::named(slot)),
                ("colour", slot) => manager.next_variant(Slot::named(slot)),
                ("remove", slot) => manager.unequip(Slot::named(slot)),
                ("switch", "skin") => *manager.hide_skin = !*manager.hide_skin,
                ("switch", "combine") => *manager.combine = !*manager.combine,
                ("look", action) => return self.act_on_look(action, manager, ui),
                _ => {}
            }
        }
        Ok(String::new())
    }

    fn act_on_look(
        &self,
        action: &str,
        manager: &mut EquipmentManager,
        ui: &UserInterface,
    ) -> Result<String, Problem> {
        let file = || {
            if self.look_file.is_empty() {
                LookFile::for_game(crate::NAME)
            } else {
                Ok(LookFile::at(&*self.look_file))
            }
        };
        let no_clipboard = || {
            Problem::new(
                ProblemKind::BadSetting,
                "the clipboard",
                "it is empty or out of reach. Copy a look first.",
            )
        };
        let said = match action {
            "save" => file()?.save(&manager.look()).map(|()| "Saved.")?,
            "delete" => file()?.delete().map(|()| "The saved look is deleted.")?,
            "load" => file()?
                .load()?
                .map(|look| manager.apply_look(look))
                .map_or("No look is saved.", |()| "Loaded."),
            "copy" => {
                let copied = ui
                    .clipboard_mut()
                    .and_then(|mut clipboard| clipboard.set_contents(manager.look().to_string()).ok());
                copied.map(|()| "Copied.").ok_or_else(no_clipboard)?
            }
            "paste" => {
                let text = ui.clipboard_mut().and_then(|mut clipboard| clipboard.get_contents().ok());
                manager.apply_look(text.ok_or_else(no_clipboard)?.parse::<Look>()?);
                "Pasted."
            }
            _ => {
                manager.randomize(rand::random(), None);
                ""
            }
        };
        Ok(said.into())
    }

    /// Each text widget's name, and what it should say.
    fn labels(&self, manager: &EquipmentManager, surfaces: usize) -> Vec<(String, String)> {
        let on_off = |on: bool| if on { "on" } else { "off" };
        let mut labels = vec![
            ("item Character".into(), manager.character().into()),
            ("state skin".into(), format!("Hide skin: {}", on_off(*manager.hide_skin))),
            ("state combine".into(), format!("Combine: {}", on_off(*manager.combine))),
            ("surfaces".into(), format!("Surfaces drawn: {surfaces}")),
            ("status".into(), self.run.status.clone()),
        ];
        for slot in manager.slots.iter().map(|settings| &settings.slot) {
            let item = manager.worn(slot);
            let name = item
                .map(|item| format!("{}{}", item.display_name, if item.covered { " (covered)" } else { "" }));
            let variant = item.map(|item| if item.variant.is_empty() { "original" } else { &item.variant });
            labels.push((format!("item {slot}"), name.unwrap_or_else(|| "None".into())));
            labels.push((format!("variant {slot}"), variant.unwrap_or_default().into()));
        }
        labels
    }
}

impl ScriptTrait for DemoPanel {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<EquipmentEvent>(ctx.handle);
        match self.panel.as_ref().and_then(|panel| panel.data_ref().as_loaded_ref().cloned()) {
            Some(panel) => self.run.ui = ctx.user_interfaces.add(panel),
            None => Log::err("Demo Panel: its Panel is not set, or did not load. Choose data/demo/panel.ui."),
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let (Ok(ui), Ok(character)) =
            (ctx.user_interfaces.try_get(self.run.ui), graph.try_get_node_mut(*self.character))
        else {
            return Ok(());
        };
        for button in std::mem::take(&mut self.run.clicks) {
            self.run.status = self
                .act(ui.try_get_node(button)?.name(), character, ui)
                .unwrap_or_else(|problem| problem.to_string());
        }

        let Some(manager) = graph[*self.character].try_get_script::<EquipmentManager>() else {
            return Ok(());
        };
        let meshes = graph
            .traverse_iter(*self.character)
            .filter_map(|(_, node)| node.cast::<fyrox::scene::mesh::Mesh>());
        let drawn = meshes.filter(|mesh| mesh.is_globally_enabled() && mesh.render_mask.0 != 0);
        let labels = self.labels(manager, drawn.map(|mesh| mesh.surfaces().len()).sum());
        let widget = |name: &str| ui.find_by_name_from_root(name).map(|(widget, _)| widget);
        for (name, text) in labels.iter().filter(|label| !self.run.labels.contains(label)) {
            widget(name).into_iter().for_each(|widget| ui.send(widget, TextMessage::Text(text.clone())));
        }
        if self.run.progress != manager.progress() {
            widget("progress")
                .into_iter()
                .for_each(|widget| ui.send(widget, ProgressBarMessage::Progress(manager.progress())));
        }
        (self.run.labels, self.run.progress) = (labels, manager.progress());
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(EquipmentEvent { change: EquipmentChange::Refused(problem), .. }) = message.downcast_ref()
        {
            self.run.status = problem.to_string();
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        if ctx.user_interfaces.is_valid_handle(self.run.ui) {
            ctx.user_interfaces.remove(self.run.ui);
        }
        Ok(())
    }
}
