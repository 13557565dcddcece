//! The editor plugin: live previews, the Character panel, and the commands in the Utils menu.
//!
//! The editor runs no scripts, so the preview runs ours on a copy of the open scene, and draws the
//! result in its place.

mod actions;
mod add_clips;
mod edit;
mod first_view;
mod holder;
mod make_player;
mod mirror;
mod open_scene;
mod overlay;
mod panel;
mod preview;
mod rows;
mod script_list;
mod time_line;
mod trial;

use actions::{Action, Workbench};
use fyrox::{
    core::{Uuid, pool::Handle, uuid},
    engine::ApplicationLoopController,
    gui::{
        UserInterface,
        menu::{MenuItem, MenuItemMessage},
        message::UiMessage,
    },
};
use fyroxed_base::{Editor, menu::create_menu_item, message::Message, plugin::EditorPlugin};
use open_scene::selected_character;
use panel::Panel;
use preview::Preview;
use script_list::ScriptReveal;
use std::collections::VecDeque;

/// The editor plugin of Dollworks. Add it with `editor.add_editor_plugin(Tools::default())`.
#[derive(Default)]
pub struct Tools {
    /// `None` until the editor has started.
    state: Option<State>,
    /// Whether the editor's first scene is still to load. Its player is then selected.
    pub(crate) awaits_first_scene: bool,
}

/// The parts of the plugin that need a running editor.
struct State {
    /// What actions work on: the preview, the selected character, and the `pending` request, whose
    /// result is yet to be written into the scene.
    workbench: Workbench,
    panel: Panel,
    menu: [MenuEntry; 4],
    /// Actions that have been asked for. Each waits until the one before it has finished.
    queue: VecDeque<Action>,
    /// The last action's message to the user.
    notice: String,
    is_panel_stale: bool,
    /// Folds the scripts in the Inspector and scrolls to them, a few frames after it is started.
    script_reveal: ScriptReveal,
}

/// An item of the Utils menu. A click on it opens the panel, and queues its action if it has one.
struct MenuEntry {
    item: Handle<MenuItem>,
    action: Option<Action>,
}

impl Tools {
    /// Whether the preview and the panel have caught up with the scene.
    pub fn is_settled(&self) -> bool {
        self.state.as_ref().is_some_and(|state| {
            state.workbench.preview.is_ready()
                && state.workbench.pending.is_none()
                && state.queue.is_empty()
                && !state.is_panel_stale
                && state.script_reveal.is_done()
        })
    }
}

impl EditorPlugin for Tools {
    fn on_start(&mut self, editor: &mut Editor) {
        let preview = Preview::new(&editor.engine.resource_manager);
        let menu = add_menu_entries(editor);
        let panel = Panel::new(editor.engine.user_interfaces.first_mut());
        first_view::dock_panel(editor);

        self.state = Some(State {
            workbench: Workbench {
                preview,
                pending: None,
                selected: Handle::NONE,
            },
            panel,
            menu,
            queue: VecDeque::new(),
            notice: String::new(),
            is_panel_stale: true,
            script_reveal: ScriptReveal::default(),
        });
    }

    fn on_message(&mut self, message: &Message, _: &mut Editor) {
        let changes_scene = match message {
            // A change of selection is a command too, but not a significant one.
            Message::DoCommand(command) => command.is_significant(),
            other => matches!(
                other,
                Message::UndoCurrentSceneCommand
                    | Message::RedoCurrentSceneCommand
                    | Message::ForceSync
            ),
        };
        if changes_scene && let Some(state) = &mut self.state {
            state.workbench.preview.invalidate();
            state.workbench.pending = None;
        }
    }

    fn on_ui_message(&mut self, message: &mut UiMessage, editor: &mut Editor) {
        if let Some(state) = &mut self.state {
            state.queue_action_for(message, editor.engine.user_interfaces.first());
        }
    }

    fn on_update(&mut self, editor: &mut Editor, _: ApplicationLoopController) {
        if let Some(state) = &mut self.state {
            state.workbench.preview.before_editing(editor);
        }
    }

    fn on_post_update(&mut self, editor: &mut Editor, _: ApplicationLoopController) {
        let Some(state) = &mut self.state else {
            return;
        };
        if self.awaits_first_scene
            && let Some(player) = first_view::find_player(editor)
        {
            self.awaits_first_scene = false;
            // The handle is `Handle::NONE` if the scene has no enabled character.
            if player.is_some() {
                state.queue.push_back(Action::Select(player));
            }
            state.script_reveal.start();
        }
        state.update(editor);
    }

    /// Keeps the editor from idling while the preview moves or has work to do.
    fn is_in_preview_mode(&self, _: &Editor) -> bool {
        self.state
            .as_ref()
            .is_some_and(|state| state.workbench.preview.is_moving())
            || !self.is_settled()
    }
}

impl State {
    /// Queues the action that a click or a drop on the panel or the menu asks for, if any.
    fn queue_action_for(&mut self, message: &UiMessage, ui: &UserInterface) {
        let mut action = self.panel.action_for(message, ui);
        if let Some(MenuItemMessage::Click) = message.data()
            && let Some(entry) = self
                .menu
                .iter()
                .find(|entry| message.destination() == entry.item)
        {
            action = entry.action.clone();
            self.panel.open(ui);
        }
        if let Some(action) = action {
            self.queue.push_back(action);
        }
    }

    /// Advances the preview. Once that is ready, runs one queued action or refreshes the panel.
    fn update(&mut self, editor: &mut Editor) {
        let selected = selected_character(editor, self.workbench.selected);
        if selected != self.workbench.selected {
            self.workbench.selected = selected;
            self.is_panel_stale = true;
            self.notice.clear();
        }

        let became_ready = self.workbench.preview.before_drawing(editor, selected);
        self.is_panel_stale |= became_ready;
        if !self.workbench.preview.is_ready() {
            return;
        }

        // A command restarts the preview, which would lose an action that began in the meantime.
        let sent_command = self.workbench.finish_pending(editor);
        if sent_command {
            return;
        }

        // The rows are not replaced while the mouse is down on one, or its button would lose the
        // click.
        let is_pressed = self.panel.is_pressed(editor.engine.user_interfaces.first());
        self.script_reveal
            .advance(editor.engine.user_interfaces.first());

        if let Some(action) = self.queue.pop_front() {
            if matches!(action, Action::MakeCharacter | Action::MakePlayer) {
                self.script_reveal.start();
            }
            self.notice = self
                .workbench
                .act(action, editor)
                .unwrap_or_else(|reason| reason);
            self.is_panel_stale = true;
        } else if self.is_panel_stale && !is_pressed {
            self.is_panel_stale = false;
            let rows = rows::describe(&self.workbench.preview, selected, &self.notice);
            self.panel
                .show(rows, editor.engine.user_interfaces.first_mut());
        }
    }
}

/// Adds the plugin's items to the editor's Utils menu.
fn add_menu_entries(editor: &mut Editor) -> [MenuEntry; 4] {
    let utils_menu = editor.menu.utils_menu.menu;
    let ui = editor.engine.user_interfaces.first_mut();
    let mut add_entry = |text: &str, id: Uuid, action: Option<Action>| {
        let item = create_menu_item(text, id, Vec::new(), &mut ui.build_ctx());
        ui[item].set_name(text);
        ui.send(utils_menu, MenuItemMessage::AddItem(item));
        MenuEntry { item, action }
    };
    [
        add_entry(
            "Make Character",
            uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a602"),
            Some(Action::MakeCharacter),
        ),
        add_entry(
            "Make Player",
            uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a604"),
            Some(Action::MakePlayer),
        ),
        add_entry(
            "Add Library Clips",
            uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a605"),
            Some(Action::AddClips),
        ),
        add_entry(
            "Character Panel",
            uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a603"),
            None,
        ),
    ]
}
