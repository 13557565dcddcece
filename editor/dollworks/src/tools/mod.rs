//! Our editor plugin: live previews, the Character panel, and the commands on it.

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
mod trial;

use actions::{Action, Workbench};
use fyrox::{
    core::{pool::Handle, uuid},
    engine::ApplicationLoopController,
    gui::{
        menu::{MenuItem, MenuItemMessage},
        message::UiMessage,
    },
};
use fyroxed_base::{Editor, menu::create_menu_item, message::Message, plugin::EditorPlugin};
use open_scene::selection;
use panel::Panel;
use preview::Preview;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Tools {
    /// Made when the editor has started.
    started: Option<Started>,
    /// Until the scene that the editor starts on has loaded.
    pub(crate) awaits_first_scene: bool,
}

struct Started {
    bench: Workbench,
    panel: Panel,
    /// Each opens the panel too.
    menu: [(Handle<MenuItem>, Option<Action>); 4],
    /// Clicks that wait for the one before.
    waiting: VecDeque<Action>,
    /// What the last action has to say.
    notice: String,
    /// Whether the panel is out of date.
    stale: bool,
    reveal: script_list::Reveal,
}

impl Tools {
    /// Whether the preview and the panel have caught up with the scene.
    pub fn is_settled(&self) -> bool {
        self.started.as_ref().is_some_and(|tools| {
            tools.bench.preview.is_ready()
                && tools.bench.pending.is_none()
                && tools.waiting.is_empty()
                && !tools.stale
                && tools.reveal.is_done()
        })
    }
}

impl EditorPlugin for Tools {
    fn on_start(&mut self, editor: &mut Editor) {
        let preview = Preview::new(&editor.engine.resource_manager);
        let ui = editor.engine.user_interfaces.first_mut();
        let items = [
            (
                "Make Character",
                uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a602"),
                Some(Action::MakeCharacter),
            ),
            (
                "Make Player",
                uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a604"),
                Some(Action::MakePlayer),
            ),
            (
                "Add Library Clips",
                uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a605"),
                Some(Action::AddClips),
            ),
            (
                "Character Panel",
                uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a603"),
                None,
            ),
        ];
        let menu = items.map(|(text, id, action)| {
            let item = create_menu_item(text, id, Vec::new(), &mut ui.build_ctx());
            ui[item].set_name(text);
            ui.send(editor.menu.utils_menu.menu, MenuItemMessage::AddItem(item));
            (item, action)
        });
        let panel = Panel::new(ui);
        first_view::dock_panel(editor);
        self.started = Some(Started {
            bench: Workbench {
                preview,
                pending: None,
                selected: Handle::NONE,
            },
            panel,
            menu,
            waiting: VecDeque::new(),
            notice: String::new(),
            stale: true,
            reveal: Default::default(),
        });
    }

    fn on_message(&mut self, message: &Message, _: &mut Editor) {
        let changes_scene = match message {
            // Selecting is a command too.
            Message::DoCommand(command) => command.is_significant(),
            other => matches!(
                other,
                Message::UndoCurrentSceneCommand
                    | Message::RedoCurrentSceneCommand
                    | Message::ForceSync
            ),
        };
        if let Some(tools) = self.started.as_mut().filter(|_| changes_scene) {
            tools.bench.preview.invalidate();
            tools.bench.pending = None;
        }
    }

    fn on_ui_message(&mut self, message: &mut UiMessage, editor: &mut Editor) {
        let Some(tools) = &mut self.started else {
            return;
        };
        let ui = editor.engine.user_interfaces.first();
        let mut action = tools.panel.action(message, ui);
        if let Some(MenuItemMessage::Click) = message.data()
            && let Some((_, chosen)) = tools
                .menu
                .iter()
                .find(|(item, _)| message.destination() == *item)
        {
            action = chosen.clone();
            tools.panel.open(ui);
        }
        tools.waiting.extend(action);
    }

    fn on_update(&mut self, editor: &mut Editor, _: ApplicationLoopController) {
        self.started
            .iter_mut()
            .for_each(|tools| tools.bench.preview.before_editing(editor));
    }

    fn on_post_update(&mut self, editor: &mut Editor, _: ApplicationLoopController) {
        let Some(tools) = &mut self.started else {
            return;
        };
        if self.awaits_first_scene
            && let Some(player) = first_view::player(editor)
        {
            self.awaits_first_scene = false;
            tools
                .waiting
                .extend(player.is_some().then_some(Action::Select(player)));
            tools.reveal.start();
        }
        let selected = selection(editor, tools.bench.selected);
        if std::mem::replace(&mut tools.bench.selected, selected) != selected {
            tools.stale = true;
            tools.notice.clear();
        }
        tools.stale |= tools.bench.preview.before_drawing(editor, selected);
        // A command starts the preview afresh, which would lose an action that began meanwhile.
        if !tools.bench.preview.is_ready() || tools.bench.finish_pending(editor).is_some() {
            return;
        }
        let is_pressed = tools
            .panel
            .is_pressed(editor.engine.user_interfaces.first());
        tools.reveal.advance(editor.engine.user_interfaces.first());
        if let Some(action) = tools.waiting.pop_front() {
            if matches!(action, Action::MakeCharacter | Action::MakePlayer) {
                tools.reveal.start();
            }
            tools.notice = tools.bench.act(action, editor).unwrap_or_else(|why| why);
            tools.stale = true;
        } else if !is_pressed && std::mem::take(&mut tools.stale) {
            let rows = rows::describe(&tools.bench.preview, selected, &tools.notice);
            tools
                .panel
                .show(rows, editor.engine.user_interfaces.first_mut());
        }
    }

    /// Keeps the editor from idling.
    fn is_in_preview_mode(&self, _: &Editor) -> bool {
        self.started
            .as_ref()
            .is_some_and(|tools| tools.bench.preview.is_moving())
            || !self.is_settled()
    }
}
