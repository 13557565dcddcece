//! The [`DemoPanel`] script.
//!
//! The panel is a UI file, and its widgets are found by name: `next Hair` is the button that steps the
//! Hair slot, and `item Hair` is the text that names the item. See `act` and `show_slot` for the rest.

use super::{
    prelude::*,
    screen::{Screen, Show},
};
use dollworks::{
    equipment::{EquipmentChange, EquipmentEvent, Look, LookFile, WornItem},
    problem::{Problem, ProblemKind},
    skeleton::ClipPlayer,
};
use fyrox::gui::{UiNode, UserInterface, copypasta::ClipboardProvider};
use fyrox::{
    asset::Resource,
    core::{color::Color, rand},
    scene::mesh::Mesh,
    script::{ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload},
};

/// The most colours of one item that the panel has buttons for.
const SWATCHES: usize = 6;

/// Shows the demo's panel, and works a character with it.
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
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    screen: Screen,
    clicks: Vec<Handle<UiNode>>,
    status: String,
    hidden: bool,
    touched: Option<Slot>,
    done: bool,
    /// The one that the slots' widgets show.
    look: Option<Look>,
}

impl DemoPanel {
    pub fn click(&mut self, ui: Handle<UserInterface>, button: Handle<UiNode>) {
        if ui == self.run.screen.ui && !self.run.hidden {
            self.run.clicks.push(button);
        }
    }

    pub(super) fn show(&mut self, show: bool) {
        self.run.hidden = !show;
    }

    /// The slot whose buttons were last used. Any other button gives a slot that there is not.
    pub(super) fn take_touched(&mut self) -> Option<Slot> {
        self.run.touched.take()
    }

    pub(super) fn take_done(&mut self) -> bool {
        std::mem::take(&mut self.run.done)
    }

    /// A file that cannot be read is reported on the panel.
    pub(super) fn saved_look(&mut self) -> Option<Look> {
        let look = self.file().and_then(|file| file.load());
        look.map_err(|problem| self.run.status = problem.to_string()).ok()?
    }

    fn file(&self) -> Result<LookFile, Problem> {
        if self.look_file.is_empty() {
            LookFile::for_game(crate::project::NAME)
        } else {
            Ok(LookFile::at(&*self.look_file))
        }
    }

    /// Does what the button of this name does, and returns what to say about it.
    fn act(&mut self, button: &str, character: &mut Node, ui: &UserInterface) -> Result<String, Problem> {
        let (verb, subject) = button.split_once(' ').unwrap_or((button, ""));
        // `swatch Hair 2` is a slot's third colour.
        let (subject, place) = subject.rsplit_once(' ').filter(|_| verb == "swatch").unwrap_or((subject, ""));
        self.run.touched = Some(Slot::named(subject));
        self.run.done = verb == "done";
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
                ("swatch", slot) => {
                    let variants = manager.worn(&Slot::named(slot)).map_or(&[][..], |item| &item.variants);
                    let variant =
                        place.parse::<usize>().ok().and_then(|place| variants.get(place.checked_sub(1)?));
                    manager.set_variant(Slot::named(slot), &variant.cloned().unwrap_or_default());
                }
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
        let no_clipboard = || {
            Problem::new(
                ProblemKind::BadSetting,
                "the clipboard",
                "it is empty or out of reach. Copy a look first.",
            )
        };
        let said = match action {
            "save" => self.file()?.save(&manager.look()).map(|()| "Saved.")?,
            "delete" => self.file()?.delete().map(|()| "The saved look is deleted.")?,
            "load" => self
                .file()?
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

    fn show_slot(screen: &mut Screen, ui: &UserInterface, slot: &Slot, item: Option<&WornItem>) {
        let name =
            item.map(|item| format!("{}{}", item.display_name, if item.covered { " (covered)" } else { "" }));
        let variant = item.map(|item| if item.variant.is_empty() { "original" } else { &item.variant });
        screen.set(ui, &format!("item {slot}"), Show::Text(name.unwrap_or_else(|| "None".into())));
        screen.set(ui, &format!("variant {slot}"), Show::Text(variant.unwrap_or_default().into()));

        let swatches = item.map(WornItem::swatches).unwrap_or_default();
        let chosen = item.and_then(|item| item.variants.iter().position(|name| *name == item.variant));
        for place in 0..SWATCHES {
            let (swatch, is_chosen) = (swatches.get(place), chosen.map_or(0, |index| index + 1) == place);
            screen.set(ui, &format!("swatch {slot} {place}"), Show::Visible(swatch.is_some()));
            screen.set(ui, &format!("chosen {slot} {place}"), Show::Visible(is_chosen));
            // A variant that is a texture has no one colour.
            screen.set(ui, &format!("pattern {slot} {place}"), Show::Visible(swatch == Some(&None)));
            let colour = swatch.copied().flatten().unwrap_or(Color::WHITE);
            screen.set(ui, &format!("paint {slot} {place}"), Show::Colour(colour));
        }
    }
}

impl ScriptTrait for DemoPanel {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<EquipmentEvent>(ctx.handle);
        self.run.screen = Screen::open(ctx.user_interfaces, &self.panel, "Demo Panel: its Panel");
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let (Ok(ui), Ok(character)) =
            (ctx.user_interfaces.try_get(self.run.screen.ui), graph.try_get_node_mut(*self.character))
        else {
            return Ok(());
        };
        for button in std::mem::take(&mut self.run.clicks) {
            self.run.status = self
                .act(ui.try_get_node(button)?.name(), character, ui)
                .unwrap_or_else(|problem| problem.to_string());
        }

        let Run { screen, hidden, status, look, .. } = &mut *self.run;
        screen.fit(ui);
        screen.set(ui, "panel", Show::Visible(!*hidden));
        let Some(manager) = script::<EquipmentManager>(graph, *self.character).filter(|_| !*hidden) else {
            return Ok(());
        };
        let meshes = graph.traverse_iter(*self.character).filter_map(|(_, node)| node.cast::<Mesh>());
        let drawn = meshes.filter(|mesh| mesh.is_globally_enabled() && mesh.render_mask.0 != 0);
        let surfaces: usize = drawn.map(|mesh| mesh.surfaces().len()).sum();
        let on_off = |on: bool| if on { "on" } else { "off" };
        for (widget, text) in [
            ("item Character", manager.character().into()),
            ("state skin", format!("Hide skin: {}", on_off(*manager.hide_skin))),
            ("state combine", format!("Combine: {}", on_off(*manager.combine))),
            ("surfaces", format!("Surfaces drawn: {surfaces}")),
            ("status", status.clone()),
        ] {
            screen.set(ui, widget, Show::Text(text));
        }
        screen.set(ui, "progress", Show::Progress(manager.progress()));
        if look.replace(manager.look()) != *look {
            manager
                .slots
                .iter()
                .for_each(|own| Self::show_slot(screen, ui, &own.slot, manager.worn(&own.slot)));
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(EquipmentEvent { character, change: EquipmentChange::Refused(problem), .. }) =
            message.downcast_ref()
            && *character == *self.character
        {
            self.run.status = problem.to_string();
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run.screen.close(ctx.user_interfaces);
        Ok(())
    }
}
