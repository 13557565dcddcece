//! Folds the scripts in the Inspector, and scrolls to them. Unfolded, the first one fills the window.

use fyrox::{
    graph::SceneGraph,
    gui::{
        UserInterface,
        expander::{Expander, ExpanderMessage},
        scroll_viewer::{ScrollViewer, ScrollViewerMessage},
    },
};
use fyroxed_base::plugins::inspector::editors::script::ScriptPropertyEditor;

/// The frames that are left. The Inspector needs some to follow a change, and then some for its layout.
#[derive(Default)]
pub(super) struct Reveal(u32);

impl Reveal {
    const FOLD: u32 = 4;

    pub fn start(&mut self) {
        self.0 = 2 * Self::FOLD;
    }

    pub fn is_done(&self) -> bool {
        self.0 == 0
    }

    pub fn advance(&mut self, ui: &UserInterface) {
        let Some(left) = self.0.checked_sub(1) else {
            return;
        };
        self.0 = left;
        for (script, _) in ui
            .nodes()
            .pair_iter()
            .filter(|own| own.1.cast::<ScriptPropertyEditor>().is_some())
        {
            if left == Self::FOLD {
                let expander =
                    ui.find_handle_up(script, &mut |own| own.cast::<Expander>().is_some());
                ui.send(expander, ExpanderMessage::Expand(false));
            } else if left == 0 {
                let viewer =
                    ui.find_handle_up(script, &mut |own| own.cast::<ScrollViewer>().is_some());
                return ui.send(viewer, ScrollViewerMessage::ScrollToEnd);
            }
        }
    }
}
