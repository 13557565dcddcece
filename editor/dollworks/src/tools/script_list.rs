//! Folds the scripts in the Inspector, and scrolls to them.
//!
//! Unfolded, a character's first script alone would fill the window.

use fyrox::{
    graph::SceneGraph,
    gui::{
        UserInterface,
        expander::{Expander, ExpanderMessage},
        scroll_viewer::{ScrollViewer, ScrollViewerMessage},
    },
};
use fyroxed_base::plugins::inspector::editors::script::ScriptPropertyEditor;

/// A countdown that folds the scripts halfway through, and scrolls to them at its end.
///
/// The Inspector takes a few frames to show a new selection, and a few more to redo its layout.
#[derive(Default)]
pub(super) struct ScriptReveal {
    frames_left: u32,
}

impl ScriptReveal {
    /// The frames that the Inspector is given before each of the two steps.
    const WAIT_FRAMES: u32 = 4;

    /// Starts the countdown, or starts it again.
    pub fn start(&mut self) {
        self.frames_left = 2 * Self::WAIT_FRAMES;
    }

    /// Whether no countdown is running.
    pub fn is_done(&self) -> bool {
        self.frames_left == 0
    }

    /// Counts one frame, and folds or scrolls if that is due.
    pub fn advance(&mut self, ui: &UserInterface) {
        if self.is_done() {
            return;
        }
        self.frames_left -= 1;

        let mut script_editors = ui
            .nodes()
            .pair_iter()
            .filter(|(_, widget)| widget.cast::<ScriptPropertyEditor>().is_some())
            .map(|(handle, _)| handle);

        if self.frames_left == Self::WAIT_FRAMES {
            for script in script_editors {
                let expander =
                    ui.find_handle_up(script, &mut |widget| widget.cast::<Expander>().is_some());
                ui.send(expander, ExpanderMessage::Expand(false));
            }
        } else if self.is_done()
            && let Some(script) = script_editors.next()
        {
            let viewer = ui.find_handle_up(script, &mut |widget| {
                widget.cast::<ScrollViewer>().is_some()
            });
            ui.send(viewer, ScrollViewerMessage::ScrollToEnd);
        }
    }
}
