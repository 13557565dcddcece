//! The [`DemoPanel`] script, which acts on the buttons of the dressing room's panel.
//!
//! The panel is a UI file, and its widgets are found by name. A button's name is a verb and a
//! subject: `look random` rolls a look. See `act` for the others. The widgets `tabs` and `page` are
//! filled by `pages.rs`.
//!
//! A slot is a place for one item, such as Hat, and a look is a body with its shape and outfit. The
//! panel has a page for each slot, and one for the bodies, for which `pages.open` is `None`. A
//! swatch is a button for one of an item's colours, or variants.
//!
//! `tell` calls a closure with one node's script, and `tell_first` with the scene's first script of
//! that type. Both do nothing if there is no such script.

use super::{
    controls::Controls,
    intent::Intent,
    pages::Pages,
    prelude::*,
    screen::{Screen, Show},
    sounds::Sounds,
};
use dollworks::{
    equipment::{EquipmentChange, EquipmentEvent, Look, LookFile},
    problem::{Problem, ProblemKind},
    skeleton::ClipPlayer,
};
use fyrox::gui::{UiNode, UserInterface, copypasta::ClipboardProvider};
use fyrox::{
    asset::{Resource, manager::ResourceManager},
    core::rand,
    scene::mesh::Mesh,
    script::{ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload},
};

/// The volume slider moves in steps of this many percent.
const VOLUME_STEP: f32 = 10.0;

/// Shows the demo's panel, whose buttons change a character.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a402")]
#[visit(optional)]
pub struct DemoPanel {
    /// The UI file to show.
    pub panel: InheritableVariable<Option<Resource<UserInterface>>>,
    /// The node with the Equipment Manager and the Ragdoll Controller.
    pub character: InheritableVariable<Handle<Node>>,
    /// The file that Save writes. Empty uses the platform's folder for user data.
    pub look_file: InheritableVariable<String>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<PanelState>,
}

/// What a [`DemoPanel`] works out while the game runs.
#[derive(Default)]
struct PanelState {
    screen: Screen,
    /// The buttons that were clicked since the last update.
    clicks: Vec<Handle<UiNode>>,
    /// The line that reports on the last action.
    status: String,
    is_hidden: bool,
    touched_slot: Option<Slot>,
    /// Whether the last button was `done`.
    is_done: bool,
    pages: Pages,
}

/// The parts of a button's name, such as `remove Hat` or `swatch Hair 2`.
struct Command<'a> {
    verb: &'a str,
    subject: &'a str,
    /// The number of a colour's button. It is empty for any other verb than `swatch`.
    swatch_number: &'a str,
}

impl<'a> Command<'a> {
    fn parse(button: &'a str) -> Self {
        let (verb, rest) = button.split_once(' ').unwrap_or((button, ""));
        let (subject, swatch_number) = match rest.rsplit_once(' ') {
            Some(parts) if verb == "swatch" => parts,
            _ => (rest, ""),
        };
        Self {
            verb,
            subject,
            swatch_number,
        }
    }
}

impl DemoPanel {
    /// Queues a click for the next update, unless it is on another UI or the panel is hidden.
    pub fn click(&mut self, ui: Handle<UserInterface>, button: Handle<UiNode>) {
        if ui == self.state.screen.ui && !self.state.is_hidden {
            self.state.clicks.push(button);
        }
    }

    /// Shows or hides the panel.
    pub(super) fn show(&mut self, is_shown: bool) {
        self.state.is_hidden = !is_shown;
    }

    /// Returns the slot of the last button that was used since the last call. A button that belongs
    /// to no slot gives a slot that does not exist, which ends the camera's close-up.
    pub(super) fn take_touched(&mut self) -> Option<Slot> {
        self.state.touched_slot.take()
    }

    /// Returns whether the `done` button was the last one used since the last call.
    pub(super) fn take_done(&mut self) -> bool {
        std::mem::take(&mut self.state.is_done)
    }

    /// Loads the saved look, if there is one. A file that cannot be read is reported on the panel.
    pub(super) fn saved_look(&mut self) -> Option<Look> {
        match self.file().and_then(|file| file.load()) {
            Ok(look) => look,
            Err(problem) => {
                self.state.status = problem.to_string();
                None
            }
        }
    }

    fn file(&self) -> Result<LookFile, Problem> {
        if self.look_file.is_empty() {
            LookFile::for_game(crate::project::NAME)
        } else {
            Ok(LookFile::at(&*self.look_file))
        }
    }

    /// Does what the button of this name does, and returns the new status line.
    fn act(
        &mut self,
        button: &str,
        character: &mut Node,
        ui: &UserInterface,
    ) -> Result<String, Problem> {
        let command = Command::parse(button);
        if command.verb == "page" {
            self.state.pages.open_named(command.subject);
        }
        // The subject of `choose` is an item, whose slot is that of the open page.
        let touched_slot = match &self.state.pages.open {
            Some(slot) if command.verb == "choose" => slot.clone(),
            _ => Slot::named(command.subject),
        };
        self.state.touched_slot = Some(touched_slot);
        self.state.is_done = command.verb == "done";

        match command.verb {
            "play" => {
                require::<ClipPlayer>(character, "Clip Player")?.play(command.subject);
            }
            "ragdoll" => {
                let ragdoll = require::<RagdollController>(character, "Ragdoll Controller")?;
                match command.subject {
                    "kill" => ragdoll.kill(),
                    "rise" => ragdoll.get_up(),
                    _ => ragdoll.reset(),
                }
            }
            verb => {
                let manager = require::<EquipmentManager>(character, "Equipment Manager")?;
                if verb == "look" {
                    return self.act_on_look(command.subject, manager, ui);
                }
                self.act_on_equipment(&command, manager);
            }
        }
        Ok(String::new())
    }

    fn act_on_equipment(&self, command: &Command, manager: &mut EquipmentManager) {
        match (command.verb, command.subject) {
            ("choose", name) => match self.state.pages.open.clone() {
                Some(slot) => manager.equip(slot, name),
                None => manager.set_character(name),
            },
            ("previous", "Character") => manager.previous_character(),
            ("next", "Character") => manager.next_character(),
            ("previous", slot) => manager.previous(Slot::named(slot)),
            ("next", slot) => manager.next(Slot::named(slot)),
            ("colour", slot) => manager.next_variant(Slot::named(slot)),
            ("swatch", slot) => {
                let slot = Slot::named(slot);
                let variant = variant_of_swatch(manager, &slot, command.swatch_number);
                manager.set_variant(slot, &variant.unwrap_or_default());
            }
            ("remove", slot) => manager.unequip(Slot::named(slot)),
            // These toggle leaving out the skin under clothes, and merging the meshes.
            ("switch", "skin") => *manager.hide_skin = !*manager.hide_skin,
            ("switch", "combine") => *manager.combine = !*manager.combine,
            _ => {}
        }
    }

    /// Does what the button `look <action>` does, and returns the new status line.
    fn act_on_look(
        &self,
        action: &str,
        manager: &mut EquipmentManager,
        ui: &UserInterface,
    ) -> Result<String, Problem> {
        let no_clipboard = || {
            Problem::new(
                ProblemKind::BadSetting,
                "the clipboard",
                "it is empty or out of reach. Copy a look first.",
            )
        };
        let status = match action {
            "save" => {
                self.file()?.save(&manager.look())?;
                "Saved."
            }
            "delete" => {
                self.file()?.delete()?;
                "The saved look is deleted."
            }
            "load" => match self.file()?.load()? {
                Some(look) => {
                    manager.apply_look(look);
                    "Loaded."
                }
                None => "No look is saved.",
            },
            "copy" => {
                let mut clipboard = ui.clipboard_mut().ok_or_else(no_clipboard)?;
                clipboard
                    .set_contents(manager.look().to_string())
                    .map_err(|_| no_clipboard())?;
                "Copied."
            }
            "paste" => {
                let text = ui
                    .clipboard_mut()
                    .and_then(|mut clipboard| clipboard.get_contents().ok())
                    .ok_or_else(no_clipboard)?;
                manager.apply_look(text.parse::<Look>()?);
                "Pasted."
            }
            "bare" => {
                let bare = Look::new(manager.character()).with_shape(manager.look().shape);
                manager.apply_look(bare);
                ""
            }
            _ => {
                let any_body = None;
                manager.randomize(rand::random(), any_body);
                ""
            }
        };
        Ok(status.into())
    }

    /// Returns the names of the buttons that were clicked since the last call.
    fn take_clicked_buttons(&mut self, ui: &UserInterface) -> Vec<String> {
        std::mem::take(&mut self.state.clicks)
            .into_iter()
            .filter_map(|button| ui.try_get_node(button).ok())
            .map(|button| button.name().to_owned())
            .collect()
    }

    /// Turns the page as a gamepad asks, and returns the names of the buttons that the gamepad
    /// stands in for.
    fn gamepad_buttons(&mut self, intent: Intent) -> Vec<String> {
        // `intent.page` and `intent.item` are steps: negative for back, and positive for on.
        self.state.pages.step(intent.page);
        let open = self.state.pages.open.as_ref();
        let page = open.map_or("Character", Slot::name);

        let mut buttons = Vec::new();
        if intent.page != 0 {
            buttons.push(format!("page {page}"));
        }
        if intent.item != 0 {
            let verb = if intent.item < 0 { "previous" } else { "next" };
            buttons.push(format!("{verb} {page}"));
        }
        if intent.colour && open.is_some() {
            buttons.push(format!("colour {page}"));
        }
        if intent.random_look {
            buttons.push("look random".into());
        }
        buttons
    }

    /// Updates the pages and the volume slider, which both show and change their settings.
    fn update_controls(
        &mut self,
        graph: &mut Graph,
        ui: &mut UserInterface,
        resources: &ResourceManager,
    ) {
        let PanelState { screen, pages, .. } = &mut *self.state;
        tell(graph, *self.character, |manager: &mut EquipmentManager| {
            pages.show(screen, ui, manager, resources)
        });
        tell_first(graph, |sounds: &mut Sounds| {
            let volume = *sounds.volume as f32;
            if let Some(percent) = screen.sync_slider(ui, "slider volume", volume, VOLUME_STEP) {
                sounds.set_volume(percent as u32);
            }
        });
    }

    /// Updates the labels and the progress bar that report on the character.
    fn update_labels(&mut self, graph: &Graph, ui: &UserInterface) {
        let Some(manager) = script::<EquipmentManager>(graph, *self.character) else {
            return;
        };
        let surfaces = count_drawn_surfaces(graph, *self.character);
        let on_off = |is_on: bool| if is_on { "on" } else { "off" };

        let PanelState { screen, status, .. } = &mut *self.state;
        for (widget, text) in [
            ("item Character", manager.character().to_owned()),
            (
                "state skin",
                format!("Hide skin: {}", on_off(*manager.hide_skin)),
            ),
            (
                "state combine",
                format!("Combine: {}", on_off(*manager.combine)),
            ),
            ("surfaces", format!("Surfaces drawn: {surfaces}")),
            ("status", status.clone()),
        ] {
            screen.set(ui, widget, Show::Text(text));
        }
        screen.set(ui, "progress", Show::Progress(manager.progress()));
    }
}

/// Returns the character's script of type `T`, or a problem that says to add a `script_name`.
fn require<'a, T: ScriptTrait>(
    character: &'a mut Node,
    script_name: &str,
) -> Result<&'a mut T, Problem> {
    let name = character.name_owned();
    character.try_get_script_mut::<T>().ok_or_else(|| {
        Problem::new(
            ProblemKind::BadSetting,
            &name,
            format!("it has no {script_name}. Add one."),
        )
    })
}

/// Returns the variant that a colour's button stands for. Button 0, the original colour, has none.
fn variant_of_swatch(manager: &EquipmentManager, slot: &Slot, number: &str) -> Option<String> {
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    manager.worn(slot)?.variants.get(index).cloned()
}

/// Counts the surfaces under a character. The library hides a mesh by clearing its render mask.
fn count_drawn_surfaces(graph: &Graph, character: Handle<Node>) -> usize {
    graph
        .traverse_iter(character)
        .filter_map(|(_, node)| node.cast::<Mesh>())
        .filter(|mesh| mesh.is_globally_enabled() && mesh.render_mask.0 != 0)
        .map(|mesh| mesh.surfaces().len())
        .sum()
}

impl ScriptTrait for DemoPanel {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentEvent>(ctx.handle);
        // The last argument names this script and its field, for the error if the file is missing.
        self.state.screen = Screen::open(ctx.user_interfaces, &self.panel, "Demo Panel: its Panel");
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let Ok(ui) = ctx.user_interfaces.try_get_mut(self.state.screen.ui) else {
            return Ok(());
        };

        let mut buttons = self.take_clicked_buttons(ui);
        let is_shown = !self.state.is_hidden;
        if is_shown {
            buttons.extend(self.gamepad_buttons(Controls::now(graph)));
        }
        for button in buttons {
            Sounds::play(graph, "button");
            let Ok(character) = graph.try_get_node_mut(*self.character) else {
                break;
            };
            self.state.status = self
                .act(&button, character, ui)
                .unwrap_or_else(|problem| problem.to_string());
        }

        self.state.screen.fit(ui);
        self.state.screen.set(ui, "panel", Show::Visible(is_shown));
        if is_shown {
            self.update_controls(graph, ui, ctx.resource_manager);
            self.update_labels(graph, ui);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        let change = message
            .downcast_ref::<EquipmentEvent>()
            .filter(|event| event.character == *self.character)
            .map(|event| &event.change);
        match change {
            Some(EquipmentChange::Refused(problem)) => {
                self.state.status = problem.to_string();
                Sounds::play(&mut ctx.scene.graph, "refuse");
            }
            Some(EquipmentChange::Slot(..)) => Sounds::play(&mut ctx.scene.graph, "cloth"),
            _ => {}
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.state.screen.close(ctx.user_interfaces);
        Ok(())
    }
}
