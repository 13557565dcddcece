//! Runs the real editor, headless, on a copy of `tests/fixtures/data`, and works it from the test's thread.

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

type Job = Box<dyn FnOnce(&mut Editor) + Send>;

/// Does one job in each frame, just before the frame would be drawn.
struct Hands(mpsc::Receiver<Job>);

impl EditorPlugin for Hands {
    fn on_post_update(&mut self, editor: &mut Editor, controller: ApplicationLoopController) {
        match self.0.try_recv() {
            Ok(job) => job(editor),
            Err(mpsc::TryRecvError::Disconnected) => controller.exit(),
            Err(mpsc::TryRecvError::Empty) => {}
        }
    }
}

pub struct Driver {
    jobs: mpsc::Sender<Job>,
    _project: tempfile::TempDir,
}

pub fn copy_project() -> tempfile::TempDir {
    fn copy(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            match (entry.path(), to.join(entry.file_name())) {
                (from, to) if from.is_dir() => copy(&from, &to),
                (from, to) => _ = std::fs::copy(from, to).unwrap(),
            }
        }
    }
    let project = tempfile::TempDir::new().unwrap();
    copy(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/data"),
        &project.path().join("data"),
    );
    project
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
    found
        .unwrap_or_else(|| panic!("the panel has no \"{name}\""))
        .0
}

impl Driver {
    pub fn start(project: tempfile::TempDir) -> Self {
        std::env::set_current_dir(&project).unwrap();
        let (jobs, queue) = mpsc::channel();
        let run = || {
            let mut editor = editor::open(Vec::new());
            editor.add_editor_plugin(Hands(queue));
            editor.run_headless();
        };
        std::thread::Builder::new()
            .stack_size(32 << 20)
            .spawn(run)
            .unwrap();
        Self {
            jobs,
            _project: project,
        }
    }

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

    pub fn graph<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Graph) -> T + Send + 'static,
    ) -> T {
        self.with(|editor| {
            let scene = game_scene(editor).scene;
            job(&mut editor.engine.scenes[scene].graph)
        })
    }

    /// The limit on frames only turns a hang into a failure.
    pub fn until(&self, what: &str, done: impl Fn() -> bool) {
        assert!((0..2000).any(|_| done()), "never happened: {what}");
    }

    /// Waits for five quiet frames in a row: a click takes a few to become a command.
    pub fn settle(&self) {
        let is_quiet = |_| self.with(|editor| editor.plugins.get::<Tools>().is_settled());
        self.until("the tools settle", || (0..5).all(is_quiet));
    }

    pub fn send(&self, message: impl FnOnce(&Editor) -> Message + Send + 'static) {
        self.with(|editor| editor.message_sender.send(message(editor)));
        self.settle();
    }

    pub fn open(&self, path: &'static str) {
        self.settle();
        self.send(move |_| Message::LoadScene(path.into()));
        let is_open = move |editor: &mut Editor| {
            editor.scenes.current_scene_entry_ref().path == Some(path.into())
        };
        self.until("the scene opens", || self.with(is_open));
        self.settle();
    }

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
            let (scene, content) = (
                game_scene(editor).scene,
                game_scene(editor).scene_content_root,
            );
            let node = model.instantiate(&mut editor.engine.scenes[scene]);
            editor.engine.scenes[scene].graph.link_nodes(node, content);
            node
        });
        self.send(|_| Message::ForceSync);
        node
    }

    pub fn node(&self, name: &'static str) -> Handle<Node> {
        self.graph(move |graph| graph.find_by_name_from_root(name).unwrap().0)
    }

    pub fn select(&self, node: Handle<Node>) {
        let selection = move || Selection::new(GraphSelection::single_or_empty(node));
        self.with(move |editor| {
            editor
                .message_sender
                .do_command(ChangeSelectionCommand::new(selection()))
        });
        self.settle();
    }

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

    pub fn click_and_go_on(&self, name: &'static str) {
        self.with(move |editor| {
            let ui = editor.engine.user_interfaces.first();
            let is_menu = ["Make Character", "Make Player", "Add Library Clips"].contains(&name);
            if !is_menu {
                ui.send(widget(ui, name), WidgetMessage::Focus);
            }
            ui.send_message(match is_menu {
                true => UiMessage::for_widget(widget(ui, name), MenuItemMessage::Click),
                false => UiMessage::from_widget(widget(ui, name), ButtonMessage::Click),
            });
        });
    }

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

    pub fn drop_asset(&self, path: &'static str, on: &'static str) {
        // Picking it up selects it.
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
            let (resources, sender) = (
                editor.engine.resource_manager.clone(),
                editor.message_sender.clone(),
            );
            let ui = editor.engine.user_interfaces.first_mut();
            let item = AssetItemBuilder::new(WidgetBuilder::new()).with_path(path);
            let item = item.build(resources, sender, &mut ui.build_ctx());
            ui.post(widget(ui, on), WidgetMessage::Drop(item.to_base()));
        });
        self.settle();
    }

    /// All of the panel's text.
    pub fn panel(&self) -> String {
        self.with(|editor| {
            let ui = editor.engine.user_interfaces.first();
            let texts = ui
                .traverse_iter(widget(ui, "Character rows"))
                .filter_map(|(_, w)| w.cast::<Text>());
            texts.map(|text| text.text() + "\n").collect()
        })
    }

    /// The skinned vertices that the viewport draws.
    pub fn seen(&self) -> Vec<Vec3> {
        self.graph(|graph| {
            let drawn = graph
                .linear_iter()
                .filter(|node| node.should_be_rendered(None, BitMask::all()));
            let surfaces = drawn
                .filter_map(|node| node.cast::<Mesh>())
                .flat_map(|mesh| mesh.surfaces().iter().map(move |surface| (mesh, surface)));
            let skinned = surfaces.filter(|(_, surface)| !surface.bones().is_empty());
            skinned
                .flat_map(|(mesh, surface)| {
                    dollworks::skeleton::world_vertices(graph, mesh, surface)
                })
                .collect()
        })
    }

    /// Saves the scene as the menu would, and returns the file.
    pub fn saved(&self) -> String {
        let path = self.with(|editor| {
            editor
                .scenes
                .current_scene_entry_ref()
                .path
                .clone()
                .unwrap()
        });
        std::fs::write(&path, "").unwrap();
        let to = path.clone();
        self.send(|editor| Message::SaveScene {
            id: editor.scenes.current_scene_entry_ref().id,
            path: to,
        });
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.len() > 1000, "the scene was not saved");
        text
    }
}
