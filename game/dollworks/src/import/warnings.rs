//! Collects the ways in which a loaded model will differ from its file.

use crate::problem::listed;
use fyrox::core::log::Log;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

/// The warnings about one model. Each gets one line, which lists all the materials that it affects.
#[derive(Default)]
pub(super) struct Warnings {
    /// The quoted names of the affected materials. A warning about the whole model has none.
    materials_by_text: BTreeMap<String, BTreeSet<String>>,
}

impl Warnings {
    /// Adds a warning about the whole model. `text` ends with its full stop.
    pub fn add(&mut self, text: impl Into<String>) {
        self.materials_by_text.entry(text.into()).or_default();
    }

    /// Adds a warning about one material. `effect` has no final full stop.
    pub fn about_material(&mut self, name: &str, effect: &str) {
        let materials = self.materials_by_text.entry(effect.into()).or_default();
        materials.insert(format!("\"{name}\""));
    }

    /// Writes the warnings to the engine's log, and returns the lines.
    pub fn log(self, model: &Path) -> Vec<String> {
        let model = model.display();
        let mut lines = Vec::new();
        for (text, materials) in self.materials_by_text {
            let line = match materials.len() {
                0 => format!("{model}: {text}"),
                1 => format!("{model}: in the material {}, {text}.", listed(materials)),
                _ => format!(
                    "{model}: in each of the materials {}, {text}.",
                    listed(materials)
                ),
            };
            Log::warn(&line);
            lines.push(line);
        }
        lines
    }
}
