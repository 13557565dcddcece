//! Runs the real editor, headless, on a copy of `tests/fixtures/data`, and works it from the test's
//! thread.
//!
//! The tools are this project's editor plugin, and the panel is their window, whose buttons are
//! found by name. They are settled when their preview and the panel have caught up with the scene.

use dollworks_editor::tools::Tools;
use fyrox::{
    core::futures::executor::block_on,
    engine::ApplicationLoopController,
    gui::{
        UiNode, UserInterface,
        button::ButtonMessage,
        menu::MenuItemMessage,
        message::{ButtonState, KeyCode, KeyboardModifiers, OsEvent, UiMessage},
        text::Text,
        widget::{WidgetBuilder, WidgetMessage},
    },
    resource::model::{Model, ModelResourceExtension},
    scene::{collider::BitMask, graph::Graph, mesh::Mesh},
};
use fyroxed_base::{
    Editor,
    asset::item::AssetItemBuilder,
    message::Message,
    plugin::EditorPlugin,
    scene::{GameScene, Selection, commands::ChangeSelectionCommand},
    world::selection::GraphSelection,
};
use std::{path::Path, sync::mpsc};
use tests::prelude::*;

/// The editor needs more stack than a new thread has by default.
const EDITOR_STACK_BYTES: usize = 32 << 20;

/// Work that the test hands to the editor's thread.
type Job = Box<dyn FnOnce(&mut Editor) + Send>;

/// An editor plugin that does one job in each frame, just before the frame would be drawn.
struct JobRunner {
    jobs: mpsc::Receiver<Job>,
}

impl EditorPlugin for JobRunner {
    fn on_post_update(&mut self, editor: &mut Editor, controller: ApplicationLoopController) {
        match self.jobs.try_recv() {
            Ok(job) => job(editor),
            Err(mpsc::TryRecvError::Disconnected) => controller.exit(),
            Err(mpsc::TryRecvError::Empty) => {}
        }
    }
}

/// The test's handle on the editor's thread. The editor exits when this is dropped.
pub struct Driver {
    jobs: mpsc::Sender<Job>,
    _project: tempfile::TempDir,
}

/// Makes a temporary project that holds a copy of `tests/fixtures/data`.
pub fn copy_project() -> tempfile::TempDir {
    let project = tempfile::TempDir::new().unwrap();
    copy_folder(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/data"),
        &project.path().join("data"),
    );
    project
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let source = entry.path();
        let copy = to.join(entry.file_name());
        if source.is_dir() {
            copy_folder(&source, &copy);
        } else {
            std::fs::copy(source, copy).unwrap();
        }
    }
}

fn game_scene(editor: &Editor) -> &GameScene {
    editor
        .scenes
        .current_scene_controller_ref()
        .downcast_ref()
        .unwrap()
}

fn widget(ui: &UserInterface, name: &str) -> Handle<UiNode> {
    let found = ui
        .nodes()
        .pair_iter()
        .find(|(_, widget)| widget.name() == name);
    let (handle, _) = found.unwrap_or_else(|| panic!("the panel has no \"{name}\""));
    handle
}

impl Driver {
    /// Makes the project the working directory, and starts the editor on a new thread.
    pub fn start(project: tempfile::TempDir) -> Self {
        std::env::set_current_dir(&project).unwrap();
        let (jobs, queue) = mpsc::channel();
        let run = || {
            let scenes_to_open = Vec::new();
            let mut editor = editor::open(scenes_to_open);
            editor.add_editor_plugin(JobRunner { jobs: queue });
            editor.run_headless();
        };
        std::thread::Builder::new()
            .stack_size(EDITOR_STACK_BYTES)
            .spawn(run)
            .unwrap();
        Self {
            jobs,
            _project: project,
        }
    }

    /// Runs a job on the editor's thread in its next frame, and returns the result.
    pub fn with<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Editor) -> T + Send + 'static,
    ) -> T {
        let (reply, answer) = mpsc::channel();
        self.jobs
            .send(Box::new(move |editor| reply.send(job(editor)).unwrap()))
            .unwrap();
        answer.recv().expect("the editor has crashed")
    }

    /// Runs a job on the current scene's graph, and returns the result.
    pub fn graph<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Graph) -> T + Send + 'static,
    ) -> T {
        self.with(|editor| {
            let scene = game_scene(editor).scene;
            job(&mut editor.engine.scenes[scene].graph)
        })
    }

    /// Asks `done` until it is true. The limit on tries only turns a hang into a failure.
    pub fn until(&self, what: &str, done: impl Fn() -> bool) {
        for _ in 0..2000 {
            if done() {
                return;
            }
        }
        panic!("never happened: {what}");
    }

    /// Waits for five quiet frames in a row: a click takes a few to become a command.
    pub fn settle(&self) {
        let is_quiet = |_| self.with(|editor| editor.plugins.get::<Tools>().is_settled());
        self.until("the tools settle", || (0..5).all(is_quiet));
    }

    /// Sends the editor a message, and waits until the tools settle.
    pub fn send(&self, message: impl FnOnce(&Editor) -> Message + Send + 'static) {
        self.with(|editor| editor.message_sender.send(message(editor)));
        self.settle();
    }

    /// Opens a scene file, and waits until it is the current scene.
    pub fn open(&self, path: &'static str) {
        self.settle();
        self.send(move |_| Message::LoadScene(path.into()));
        let is_open = move |editor: &mut Editor| {
            editor.scenes.current_scene_entry_ref().path == Some(path.into())
        };
        self.until("the scene opens", || self.with(is_open));
        self.settle();
    }

    /// Opens an empty scene, and saves it at `path`.
    pub fn open_new(&self, path: &'static str) {
        self.send(|_| Message::NewScene);
        self.send(move |editor| Message::SaveScene {
            id: editor.scenes.current_scene_entry_ref().id,
            path: path.into(),
        });
    }

    /// Puts a model into the scene.
    pub fn place(&self, path: &'static str) -> Handle<Node> {
        let model = self.with(move |editor| editor.engine.resource_manager.request::<Model>(path));
        let model = block_on(model).unwrap();
        let node = self.with(move |editor| {
            let scene = game_scene(editor).scene;
            let content = game_scene(editor).scene_content_root;
            let node = model.instantiate(&mut editor.engine.scenes[scene]);
            editor.engine.scenes[scene].graph.link_nodes(node, content);
            node
        });
        // The graph was changed without a command, so the editor has to be told.
        self.send(|_| Message::ForceSync);
        node
    }

    /// Returns the current scene's node with this name.
    pub fn node(&self, name: &'static str) -> Handle<Node> {
        self.graph(move |graph| {
            let (handle, _) = graph.find_by_name_from_root(name).unwrap();
            handle
        })
    }

    /// Selects one node, as a click in the scene tree would.
    pub fn select(&self, node: Handle<Node>) {
        let selection = move || Selection::new(GraphSelection::single_or_empty(node));
        self.with(move |editor| {
            editor
                .message_sender
                .do_command(ChangeSelectionCommand::new(selection()))
        });
        self.settle();
    }

    /// Returns the selected nodes.
    pub fn selected(&self) -> Vec<Handle<Node>> {
        self.with(|editor| {
            editor
                .scenes
                .current_scene_entry_ref()
                .selection
                .as_graph()
                .unwrap()
                .nodes()
                .into()
        })
    }

    /// Clicks a button of the panel, or one of our menu items.
    pub fn click(&self, name: &'static str) {
        self.click_and_go_on(name);
        self.settle();
    }

    /// Clicks as [`Self::click`] does, without waiting for the tools to settle.
    pub fn click_and_go_on(&self, name: &'static str) {
        self.with(move |editor| {
            let ui = editor.engine.user_interfaces.first();
            let is_menu = ["Make Character", "Make Player", "Add Library Clips"].contains(&name);
            let target = widget(ui, name);
            if is_menu {
                ui.send_message(UiMessage::for_widget(target, MenuItemMessage::Click));
            } else {
                // A real click also gives the button the keyboard focus.
                ui.send(target, WidgetMessage::Focus);
                ui.send_message(UiMessage::from_widget(target, ButtonMessage::Click));
            }
        });
    }

    /// Presses and releases the keys for undo.
    pub fn press_control_z(&self) {
        for control in [true, false] {
            self.with(move |editor| {
                let ui = editor.engine.user_interfaces.first_mut();
                ui.process_os_event(&OsEvent::KeyboardModifiers(KeyboardModifiers {
                    control,
                    ..Default::default()
                }));
                let state = if control {
                    ButtonState::Pressed
                } else {
                    ButtonState::Released
                };
                ui.process_os_event(&OsEvent::KeyboardInput {
                    button: KeyCode::KeyZ,
                    state,
                    text: String::new(),
                });
            });
            self.settle();
        }
    }

    /// Drags a file from the asset browser, and drops it on the widget named `on`.
    pub fn drop_asset(&self, path: &'static str, on: &'static str) {
        // Picking an asset up selects it, so the character is no longer selected at the drop.
        self.send(move |_| Message::ShowInAssetBrowser(path.into()));
        assert!(self.with(|editor| {
            editor
                .scenes
                .current_scene_entry_ref()
                .selection
                .as_graph()
                .is_none()
        }));
        self.with(move |editor| {
            let resources = editor.engine.resource_manager.clone();
            let sender = editor.message_sender.clone();
            let ui = editor.engine.user_interfaces.first_mut();
            let item = AssetItemBuilder::new(WidgetBuilder::new()).with_path(path);
            let item = item.build(resources, sender, &mut ui.build_ctx());
            ui.post(widget(ui, on), WidgetMessage::Drop(item.to_base()));
        });
        self.settle();
    }

    /// Returns all of the panel's text, with a line for each label.
    pub fn panel_text(&self) -> String {
        self.with(|editor| {
            let ui = editor.engine.user_interfaces.first();
            let texts = ui
                .traverse_iter(widget(ui, "Character rows"))
                .filter_map(|(_, node)| node.cast::<Text>());
            texts.map(|text| text.text() + "\n").collect()
        })
    }

    /// Returns the skinned vertices that the viewport draws, in world space.
    pub fn drawn_vertices(&self) -> Vec<Vec3> {
        self.graph(|graph| {
            let mut vertices = Vec::new();
            let drawn = graph
                .linear_iter()
                .filter(|node| node.should_be_rendered(None, BitMask::all()));
            for mesh in drawn.filter_map(|node| node.cast::<Mesh>()) {
                for surface in mesh.surfaces() {
                    if !surface.bones().is_empty() {
                        vertices.extend(dollworks::skeleton::world_vertices(graph, mesh, surface));
                    }
                }
            }
            vertices
        })
    }

    /// Returns the ends of each line that is drawn over the scene in the viewport.
    pub fn drawn_lines(&self) -> Vec<[Vec3; 2]> {
        self.with(|editor| {
            let scene = &editor.engine.scenes[game_scene(editor).scene];
            let lines = scene.drawing_context.lines.iter();
            lines.map(|line| [line.begin, line.end]).collect()
        })
    }

    /// Saves the scene as the menu would, and returns the file's text.
    pub fn save_and_read(&self) -> String {
        let path = self.with(|editor| {
            editor
                .scenes
                .current_scene_entry_ref()
                .path
                .clone()
                .unwrap()
        });
        // The file is emptied first, so that an earlier save cannot pass for this one.
        std::fs::write(&path, "").unwrap();
        let destination = path.clone();
        self.send(|editor| Message::SaveScene {
            id: editor.scenes.current_scene_entry_ref().id,
            path: destination,
        });
        let text = std::fs::read_to_string(path).unwrap();
        // Any saved scene is far longer than this.
        assert!(text.len() > 1000, "the scene was not saved");
        text
    }
}
