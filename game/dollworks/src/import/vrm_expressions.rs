//! Reads the expressions of a VRM avatar, in either version of the format, as far as they are blend shapes.

use super::document::{index, list};
use dollworks_core::rig::face::{BLINK, DeclaredExpression, LOOKS};
use serde_json::Value;

/// The presets of version 0 that version 1 has renamed.
const RENAMED_PRESETS: [(&str, &str); 14] = [
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookleft", LOOKS[0]),
    ("lookright", LOOKS[1]),
    ("lookup", LOOKS[2]),
    ("lookdown", LOOKS[3]),
];

/// The expressions of a document. `name_of` gives the name of the node with an index, if that was imported.
pub(super) fn read(
    json: &Value,
    name_of: impl Fn(usize) -> Option<String>,
) -> Vec<DeclaredExpression> {
    let mut expressions = Vec::new();

    for group in ["preset", "custom"] {
        let by_name = json["extensions"]["VRMC_vrm"]["expressions"][group].as_object();
        for (name, expression) in by_name.into_iter().flatten() {
            let shape = |bind: &Value| {
                Some((
                    name_of(index(&bind["node"])?)?,
                    index(&bind["index"])?,
                    bind["weight"].as_f64()? as f32,
                ))
            };
            expressions.push(DeclaredExpression {
                name: name.clone(),
                shapes: list(expression, "morphTargetBinds")
                    .iter()
                    .filter_map(shape)
                    .collect(),
                stops_blinking: name != BLINK
                    && expression["overrideBlink"]
                        .as_str()
                        .is_some_and(|mode| mode != "none"),
            });
        }
    }

    for group in list(
        &json["extensions"]["VRM"]["blendShapeMaster"],
        "blendShapeGroups",
    ) {
        let preset = group["presetName"]
            .as_str()
            .filter(|&preset| !["", "unknown"].contains(&preset));
        let renamed = RENAMED_PRESETS
            .into_iter()
            .find(|&(old, _)| Some(old) == preset);
        let Some(name) = renamed
            .map(|(_, new)| new)
            .or(preset)
            .or(group["name"].as_str())
        else {
            continue;
        };
        // Version 0 names a mesh and not its node, and gives weights in percent.
        let shape = |bind: &Value| {
            let mesh = index(&bind["mesh"])?;
            let node = list(json, "nodes")
                .iter()
                .position(|node| index(&node["mesh"]) == Some(mesh))?;
            Some((
                name_of(node)?,
                index(&bind["index"])?,
                bind["weight"].as_f64()? as f32 / 100.0,
            ))
        };
        expressions.push(DeclaredExpression {
            name: name.into(),
            shapes: list(group, "binds").iter().filter_map(shape).collect(),
            // Version 0 cannot say so, but its joy usually shuts the eyes.
            stops_blinking: preset == Some("joy"),
        });
    }
    expressions
}
