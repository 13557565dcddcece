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
            config::{
                MultiWindowDescriptor, SplitTilesDescriptor, TileContentDescriptor, TileDescriptor,
            },
        },
    },
    scene::{node::Node, rigidbody::RigidBody},
};
use fyroxed_base::Editor;

/// Makes a layout with the Character panel the default. A layout that the user has saved is kept.
pub(super) fn dock_panel(editor: &mut Editor) {
    editor.default_layout.root_tile_descriptor = Some(default_layout());

    // A saved layout is sent again, since the panel did not exist when the editor first applied it.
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

/// Three columns. The panel and the Inspector are long, so no tile runs under the outer columns.
fn default_layout() -> TileDescriptor {
    use Orientation::{Horizontal, Vertical};

    let left = split(
        Vertical,
        0.33,
        [window("WorldOutliner"), window(panel::NAME)],
    );
    let under_viewport = tabs(&[
        "AssetBrowser",
        "LogPanel",
        "CommandStackPanel",
        "AudioPanel",
    ]);
    let middle = split(Vertical, 0.68, [window("SceneViewer"), under_viewport]);
    let middle_and_right = split(Horizontal, 0.64, [middle, window("Inspector")]);
    split(Horizontal, 0.25, [left, middle_and_right])
}

/// A tile that holds one window.
fn window(name: &str) -> TileDescriptor {
    TileDescriptor {
        content: TileContentDescriptor::Window(name.into()),
    }
}

/// A tile that holds several windows as tabs, with the first in front.
fn tabs(names: &[&str]) -> TileDescriptor {
    let names = names.iter().map(|&name| name.into()).collect();
    TileDescriptor {
        content: TileContentDescriptor::MultiWindow(MultiWindowDescriptor { index: 0, names }),
    }
}

/// A tile that is split in two. The first child gets `first_fraction` of it.
fn split(
    orientation: Orientation,
    first_fraction: f32,
    children: [TileDescriptor; 2],
) -> TileDescriptor {
    TileDescriptor {
        content: TileContentDescriptor::SplitTiles(SplitTilesDescriptor {
            splitter: first_fraction,
            orientation,
            children: children.map(Box::new),
        }),
    }
}

/// The open scene's first character whose parent is a rigid body, or else its first character.
///
/// Returns `None` while no scene from a file is open, and `Handle::NONE` for a scene that has no
/// enabled character.
pub(super) fn find_player(editor: &Editor) -> Option<Handle<Node>> {
    let is_from_file = editor.scenes.current_scene_entry_ref().path.is_some();
    let scene = game_scene(editor).filter(|_| is_from_file)?;
    let graph = &editor.engine.scenes[scene.scene].graph;

    // The key is `false` for a character under a rigid body. That sorts first, and the first of
    // equals wins.
    let player = graph
        .traverse_iter(scene.scene_content_root)
        .filter(|(_, node)| node.is_globally_enabled() && node.has_script::<EquipmentManager>())
        .min_by_key(|(_, node)| graph.try_get_of_type::<RigidBody>(node.parent()).is_err());
    Some(player.map_or(Handle::NONE, |(handle, _)| handle))
}
