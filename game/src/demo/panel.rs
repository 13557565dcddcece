//! The [`DemoPanel`] script.
//!
//! The panel is a UI file, and its widgets are found by name: `look random` is the button that rolls
//! a look. See `act` for the other buttons. The widgets `tabs` and `page` are filled by `pages.rs`.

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
    asset::Resource,
    core::rand,
    scene::mesh::Mesh,
    script::{ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload},
};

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
    pages: Pages,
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
        look.map_err(|problem| self.run.status = problem.to_string())
            .ok()?
    }

    fn file(&self) -> Result<LookFile, Problem> {
        if self.look_file.is_empty() {
            LookFile::for_game(crate::project::NAME)
        } else {
            Ok(LookFile::at(&*self.look_file))
        }
    }

    /// Does what the button of this name does, and returns what to say about it.
    fn act(
        &mut self,
        button: &str,
        character: &mut Node,
        ui: &UserInterface,
    ) -> Result<String, Problem> {
        let (verb, subject) = button.split_once(' ').unwrap_or((button, ""));
        // `swatch Hair 2` is a slot's third colour.
        let (subject, place) = subject
            .rsplit_once(' ')
            .filter(|_| verb == "swatch")
            .unwrap_or((subject, ""));
        if verb == "page" {
            self.run.pages.open_named(subject);
        }
        let open = self.run.pages.open.clone();
        self.run.touched = Some(
            open.clone()
                .filter(|_| verb == "choose")
                .unwrap_or_else(|| Slot::named(subject)),
        );
        self.run.done = verb == "done";
        let name = character.name_owned();
        let lacks = |script| {
            Problem::new(
                ProblemKind::BadSetting,
                &name,
                format!("it has no {script}. Add one."),
            )
        };
        if verb == "play" {
            character
                .try_get_script_mut::<ClipPlayer>()
                .ok_or_else(|| lacks("Clip Player"))?
                .play(subject);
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
                ("choose", name) => match open {
                    Some(slot) => manager.equip(slot, name),
                    None => manager.set_character(name),
                },
                ("previous", "Character") => manager.previous_character(),
                ("next", "Character") => manager.next_character(),
                ("previous", slot) => manager.previous(Slot::named(slot)),
                ("next", slot) => manager.next(Slot::named(slot)),
                ("colour", slot) => manager.next_variant(Slot::named(slot)),
                ("swatch", slot) => {
                    let variants = manager
                        .worn(&Slot::named(slot))
                        .map_or(&[][..], |item| &item.variants);
                    let variant = place
                        .parse::<usize>()
                        .ok()
                        .and_then(|place| variants.get(place.checked_sub(1)?));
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
            "delete" => self
                .file()?
                .delete()
                .map(|()| "The saved look is deleted.")?,
            "load" => self
                .file()?
                .load()?
                .map(|look| manager.apply_look(look))
                .map_or("No look is saved.", |()| "Loaded."),
            "copy" => {
                let copied = ui.clipboard_mut().and_then(|mut clipboard| {
                    clipboard.set_contents(manager.look().to_string()).ok()
                });
                copied.map(|()| "Copied.").ok_or_else(no_clipboard)?
            }
            "paste" => {
                let text = ui
                    .clipboard_mut()
                    .and_then(|mut clipboard| clipboard.get_contents().ok());
                manager.apply_look(text.ok_or_else(no_clipboard)?.parse::<Look>()?);
                "Pasted."
            }
            "bare" => {
                manager.apply_look(Look::new(manager.character()).with_shape(manager.look().shape));
                ""
            }
            _ => {
                manager.randomize(rand::random(), None);
                ""
            }
        };
        Ok(said.into())
    }

    /// The names of the buttons that a gamepad stands in for.
    fn pressed_by(&mut self, intent: Intent) -> Vec<String> {
        self.run.pages.step(intent.page);
        let page = self.run.pages.open.as_ref().map_or("Character", Slot::name);
        let buttons = [
            (intent.page != 0, format!("page {page}")),
            (intent.item < 0, format!("previous {page}")),
            (intent.item > 0, format!("next {page}")),
            (
                intent.colour && self.run.pages.open.is_some(),
                format!("colour {page}"),
            ),
            (intent.random_look, "look random".into()),
        ];
        buttons
            .into_iter()
            .filter_map(|(is_pressed, name)| is_pressed.then_some(name))
            .collect()
    }
}

impl ScriptTrait for DemoPanel {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentEvent>(ctx.handle);
        self.run.screen = Screen::open(ctx.user_interfaces, &self.panel, "Demo Panel: its Panel");
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let Ok(ui) = ctx.user_interfaces.try_get_mut(self.run.screen.ui) else {
            return Ok(());
        };
        let clicked = self
            .run
            .clicks
            .drain(..)
            .filter_map(|button| ui.try_get_node(button).ok());
        let mut buttons: Vec<_> = clicked.map(|button| button.name().to_owned()).collect();
        if !self.run.hidden {
            buttons.extend(self.pressed_by(Controls::now(graph)));
        }
        for button in buttons {
            Sounds::play(graph, "button");
            let Ok(character) = graph.try_get_node_mut(*self.character) else {
                break;
            };
            self.run.status = self
                .act(&button, character, ui)
                .unwrap_or_else(|problem| problem.to_string());
        }

        let Run {
            screen,
            hidden,
            status,
            pages,
            ..
        } = &mut *self.run;
        screen.fit(ui);
        screen.set(ui, "panel", Show::Visible(!*hidden));
        if !*hidden {
            tell(graph, *self.character, |manager| {
                pages.show(screen, ui, manager, ctx.resource_manager)
            });
            tell_first(graph, |sounds: &mut Sounds| {
                let moved = screen.slide(ui, "slider volume", *sounds.volume as f32, 10.0);
                moved
                    .into_iter()
                    .for_each(|percent| sounds.set_volume(percent as u32));
            });
        }
        let Some(manager) = script::<EquipmentManager>(graph, *self.character).filter(|_| !*hidden)
        else {
            return Ok(());
        };
        let meshes = graph
            .traverse_iter(*self.character)
            .filter_map(|(_, node)| node.cast::<Mesh>());
        let drawn = meshes.filter(|mesh| mesh.is_globally_enabled() && mesh.render_mask.0 != 0);
        let surfaces: usize = drawn.map(|mesh| mesh.surfaces().len()).sum();
        let on_off = |on: bool| if on { "on" } else { "off" };
        for (widget, text) in [
            ("item Character", manager.character().into()),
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
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        match message
            .downcast_ref::<EquipmentEvent>()
            .filter(|own| own.character == *self.character)
            .map(|own| &own.change)
        {
            Some(EquipmentChange::Refused(problem)) => {
                self.run.status = problem.to_string();
                Sounds::play(&mut ctx.scene.graph, "refuse");
            }
            Some(EquipmentChange::Slot(..)) => Sounds::play(&mut ctx.scene.graph, "cloth"),
            _ => {}
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run.screen.close(ctx.user_interfaces);
        Ok(())
    }
}
