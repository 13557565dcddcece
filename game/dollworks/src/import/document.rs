//! A glTF file in memory, in a form that is easy to change.

use super::refusal::{Refusal, damaged};
use fyrox::resource::texture::TextureWrapMode;
use serde_json::{Value, json};

pub(super) struct Document {
    pub json: Value,
    /// The one buffer that every view points into.
    pub bin: Vec<u8>,
    /// Images and their uses are kept out of `json`, so that the engine never sees them.
    pub images: Vec<Image>,
    pub textures: Vec<TextureUse>,
}

pub(super) struct Image {
    /// Unless the image is embedded, this is its path as the model gives it.
    pub name: String,
    pub embedded: Option<Vec<u8>>,
}

pub(super) struct TextureUse {
    pub material: usize,
    /// The texture's name in the engine's glTF shader.
    pub binding: &'static str,
    pub image: usize,
    /// Whether its pixels stay sharp, and how it wraps along U and V.
    pub sampler: Option<(bool, [TextureWrapMode; 2])>,
}

impl Document {
    pub fn new(json: Value) -> Self {
        Self { json, bin: Vec::new(), images: Vec::new(), textures: Vec::new() }
    }

    /// Appends to a top-level list, and returns the new index.
    pub fn push(&mut self, name: &str, value: Value) -> usize {
        let mut items = take_list(&mut self.json, name);
        items.push(value);
        let index = items.len() - 1;
        self.json[name] = items.into();
        index
    }

    /// Appends to the buffer, and returns the offset.
    pub fn push_bytes(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let offset = self.bin.len();
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        offset
    }

    pub fn push_floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let bytes = values.iter().flatten().flat_map(|x| x.to_le_bytes());
        self.push_accessor(bytes, values.len(), gltf::json::accessor::FLOAT, &kind)
    }

    pub fn push_indices(&mut self, values: &[u32]) -> usize {
        let bytes = values.iter().flat_map(|x| x.to_le_bytes());
        self.push_accessor(bytes, values.len(), gltf::json::accessor::UNSIGNED_INT, "SCALAR")
    }

    /// Gives a primitive the four largest influences of each vertex, scaled to sum to one.
    pub fn push_influences(
        &mut self,
        attributes: &mut Value,
        vertices: impl Iterator<Item = Vec<(u8, f32)>>,
    ) {
        let (joints, weights): (Vec<[u8; 4]>, Vec<[f32; 4]>) = vertices
            .map(|mut influences| {
                influences.retain(|&(_, weight)| weight > 0.0);
                influences.sort_by(|a, b| b.1.total_cmp(&a.1));
                influences.truncate(4);
                if influences.is_empty() {
                    // With no weight at all, the vertex would be drawn at the world's origin.
                    influences.push((0, 1.0));
                }
                let sum: f32 = influences.iter().map(|&(_, weight)| weight).sum();
                influences.resize(4, (0, 0.0));
                (std::array::from_fn(|i| influences[i].0), std::array::from_fn(|i| influences[i].1 / sum))
            })
            .unzip();
        let bytes = joints.iter().flatten().copied();
        attributes["JOINTS_0"] =
            self.push_accessor(bytes, joints.len(), gltf::json::accessor::UNSIGNED_BYTE, "VEC4").into();
        attributes["WEIGHTS_0"] = self.push_floats(&weights).into();
    }

    fn push_accessor(
        &mut self,
        bytes: impl Iterator<Item = u8>,
        count: usize,
        component: u32,
        kind: &str,
    ) -> usize {
        let offset = self.push_bytes(bytes);
        let view = json!({ "buffer": 0, "byteOffset": offset, "byteLength": self.bin.len() - offset });
        let view = self.push("bufferViews", view);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }),
        )
    }

    pub fn to_glb(&self) -> Result<Vec<u8>, Refusal> {
        let glb = gltf::Glb {
            header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
            json: self.json.to_string().into_bytes().into(),
            bin: Some((&self.bin).into()),
        };
        glb.to_vec().map_err(damaged)
    }
}

// A file can hold anything where the format asks for a list, an object or an index.

pub(super) fn list<'a>(owner: &'a Value, name: &str) -> &'a [Value] {
    owner[name].as_array().map_or(&[], Vec::as_slice)
}

/// The entries of a list that are objects. The rest are left for the parser to refuse.
pub(super) fn objects_mut<'a>(
    owner: &'a mut Value,
    name: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let items = owner.get_mut(name).and_then(Value::as_array_mut);
    items.into_iter().flatten().filter(|item| item.is_object())
}

pub(super) fn take(owner: &mut Value, name: &str) -> Value {
    let taken = owner.as_object_mut().and_then(|object| object.remove(name));
    taken.unwrap_or_default()
}

pub(super) fn take_list(owner: &mut Value, name: &str) -> Vec<Value> {
    match take(owner, name) {
        Value::Array(items) => items,
        _ => Vec::new(),
    }
}

pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}
