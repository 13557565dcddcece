//! Adds a clip to a [`Document`], for the formats that are translated into glTF.

use super::document::Document;
use serde_json::{Value, json};

/// A glTF animation that is being built.
#[derive(Default)]
pub(super) struct Animation {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Animation {
    /// Adds a channel and its sampler, unless it has no keys. `path` is glTF's name for the
    /// property.
    pub fn add_channel<const N: usize>(
        &mut self,
        document: &mut Document,
        node: u32,
        path: &str,
        times: &[f64],
        values: &[[f32; N]],
    ) {
        if times.is_empty() {
            return;
        }
        let times: Vec<_> = times.iter().map(|&time| [time as f32]).collect();
        let sampler = self.samplers.len();
        let target = json!({ "node": node, "path": path });
        self.channels
            .push(json!({ "sampler": sampler, "target": target }));

        let input = document.push_floats(&times);
        let output = document.push_floats(values);
        self.samplers
            .push(json!({ "input": input, "output": output }));
    }

    /// Adds it to the document, unless it has no channels.
    pub fn finish(self, document: &mut Document, name: &str) {
        if !self.channels.is_empty() {
            let animation =
                json!({ "name": name, "channels": self.channels, "samplers": self.samplers });
            document.push("animations", animation);
        }
    }
}
