//! What the editor shows when it opens: the player selected, and the Character panel docked.

use super::{open_scene::game_scene, panel};
use dollworks::equipment::EquipmentManager;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    gui::{
        Orientation,
        dock::{
            DockingManagerMessage,
            config::{SplitTilesDescriptor, TileContentDescriptor, TileDescriptor},
        },
    },
    scene::{node::Node, rigidbody::RigidBody},
};
use fyroxed_base::Editor;

/// A layout that the user has saved is kept.
pub(super) fn dock_panel(editor: &mut Editor) {
    use Orientation::{Horizontal, Vertical};
    let window = |name: &str| TileDescriptor {
        content: TileContentDescriptor::Window(name.into()),
    };
    let split = |orientation, splitter, children: [TileDescriptor; 2]| {
        let children = children.map(Box::new);
        TileDescriptor {
            content: TileContentDescriptor::SplitTiles(SplitTilesDescriptor {
                splitter,
                orientation,
                children,
            }),
        }
    };
    let tabs =
        |names: &[&str]| {
            let names = names.iter().map(|&name| name.into()).collect();
            let content = TileContentDescriptor::MultiWindow(
                fyrox::gui::dock::config::MultiWindowDescriptor { index: 0, names },
            );
            TileDescriptor { content }
        };
    // The panel and the Inspector are long, so each side has the window's whole height.
    let left = split(
        Vertical,
        0.33,
        [window("WorldOutliner"), window(panel::NAME)],
    );
    let below = tabs(&[
        "AssetBrowser",
        "LogPanel",
        "CommandStackPanel",
        "AudioPanel",
    ]);
    let middle = split(Vertical, 0.68, [window("SceneViewer"), below]);
    let layout = split(
        Horizontal,
        0.25,
        [left, split(Horizontal, 0.64, [middle, window("Inspector")])],
    );
    editor.default_layout.root_tile_descriptor = Some(layout);

    // A saved layout is sent again, since our panel did not exist when the editor read it.
    let layout = editor
        .settings
        .windows
        .layout
        .as_ref()
        .unwrap_or(&editor.default_layout);
    editor.engine.user_interfaces.first().send(
        editor.docking_manager,
        DockingManagerMessage::Layout(layout.clone()),
    );
}

/// The first character of the open scene that has a rigid body, or else the first. `None` while no scene from a file is open.
pub(super) fn player(editor: &Editor) -> Option<Handle<Node>> {
    editor.scenes.current_scene_entry_ref().path.as_ref()?;
    let scene = game_scene(editor)?;
    let graph = &editor.engine.scenes[scene.scene].graph;
    let nodes = graph.traverse_iter(scene.scene_content_root);
    let characters = nodes
        .filter(|(_, node)| node.is_globally_enabled() && node.has_script::<EquipmentManager>());
    let found = characters
        .min_by_key(|(_, node)| graph.try_get_of_type::<RigidBody>(node.parent()).is_err());
    Some(found.map_or(Handle::NONE, |own| own.0))
}
