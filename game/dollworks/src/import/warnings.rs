//! What a model that loads will do differently than its file asks.

use crate::problem::listed;
use fyrox::core::log::Log;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

/// Each effect gets one line, with all the materials that have it.
#[derive(Default)]
pub(super) struct Warnings(BTreeMap<String, BTreeSet<String>>);

impl Warnings {
    pub fn add(&mut self, text: impl Into<String>) {
        self.0.entry(text.into()).or_default();
    }

    pub fn about_material(&mut self, name: &str, effect: &str) {
        self.0
            .entry(effect.into())
            .or_default()
            .insert(format!("\"{name}\""));
    }

    /// Returns the lines too.
    pub fn log(self, model: &Path) -> Vec<String> {
        let lines = self
            .0
            .into_iter()
            .map(|(text, materials)| match materials.len() {
                0 => format!("{}: {text}", model.display()),
                1 => format!(
                    "{}: in the material {}, {text}.",
                    model.display(),
                    listed(materials)
                ),
                _ => format!(
                    "{}: in each of the materials {}, {text}.",
                    model.display(),
                    listed(materials)
                ),
            });
        lines.inspect(|line| Log::warn(line)).collect()
    }
}
