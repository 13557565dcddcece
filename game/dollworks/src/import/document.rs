//! A glTF file in memory, in a form that is easy to change.

use super::appearance::Appearance;
use crate::math::Vec3;
use serde_json::{Value, json};

/// Larger numbers overflow when they are multiplied.
pub(super) const LARGEST: f32 = 1e9;

pub(super) struct Document {
    pub json: Value,
    /// The one buffer that every view points into.
    pub bin: Vec<u8>,
    /// The top nodes of the default scene.
    pub roots: Vec<usize>,
    /// Materials and images are kept out of `json`, since glTF cannot say all that FBX can.
    pub materials: Vec<Appearance>,
    pub images: Vec<Image>,
}

pub(super) struct Image {
    /// Unless the image is embedded, this is its path as the model gives it.
    pub name: String,
    pub embedded: Option<Vec<u8>>,
}

impl Document {
    pub fn new(json: Value) -> Self {
        Self {
            json,
            bin: Vec::new(),
            roots: Vec::new(),
            materials: Vec::new(),
            images: Vec::new(),
        }
    }

    /// The place of a primitive's material in `materials`. Once repaired, every primitive has one.
    pub fn material_of(&self, primitive: &gltf::Primitive) -> usize {
        primitive.material().index().unwrap_or_default()
    }

    /// The bytes of the buffer view with this number.
    pub fn view(&self, number: &Value) -> Option<&[u8]> {
        let view = list(&self.json, "bufferViews").get(index(number)?)?;
        self.bin
            .get(index(&view["byteOffset"])?..)?
            .get(..index(&view["byteLength"])?)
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
        self.push_accessor(
            bytes,
            values.len(),
            gltf::json::accessor::UNSIGNED_INT,
            "SCALAR",
        )
    }

    pub fn push_joints(&mut self, values: &[[u16; 4]]) -> usize {
        let bytes = values.iter().flatten().flat_map(|x| x.to_le_bytes());
        self.push_accessor(
            bytes,
            values.len(),
            gltf::json::accessor::UNSIGNED_SHORT,
            "VEC4",
        )
    }

    pub fn push_view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let offset = self.push_bytes(bytes);
        self.push(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": offset, "byteLength": self.bin.len() - offset }),
        )
    }

    fn push_accessor(
        &mut self,
        bytes: impl Iterator<Item = u8>,
        count: usize,
        component: u32,
        kind: &str,
    ) -> usize {
        let view = self.push_view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }),
        )
    }
}

// A file can hold anything where the format asks for a list, an object or an index.

pub(crate) fn list<'a>(owner: &'a Value, name: &str) -> &'a [Value] {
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

pub(crate) fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Exporters write the largest float for a factor with no end.
pub(crate) fn number(value: &Value, unset: f32) -> f32 {
    value
        .as_f64()
        .map_or(unset, |number| (number as f32).clamp(-LARGEST, LARGEST))
}

/// The first three numbers of a list.
pub(crate) fn vector(value: &Value, unset: f32) -> Vec3 {
    Vec3::from_fn(|i, _| number(&value[i], unset))
}
