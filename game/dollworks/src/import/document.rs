//! A glTF file in memory, in a form that is easy to change.
//!
//! A file can hold anything where the format asks for a list, an object or an index, so the
//! functions that read its JSON tolerate a value of the wrong type.

use super::appearance::Appearance;
pub(super) use dollworks_core::json::{LARGEST, index, list, number, vector};
use serde_json::{Value, json};

/// A model as glTF JSON with a single buffer, whatever format its file had.
pub(super) struct Document {
    /// The root object of the glTF JSON.
    pub json: Value,
    /// The one buffer that every view points into.
    pub bin: Vec<u8>,
    /// The top nodes of the default scene.
    pub roots: Vec<usize>,
    /// The materials. They and the images are kept out of `json`, since glTF cannot say all that
    /// FBX can.
    pub materials: Vec<Appearance>,
    /// The images that the materials refer to by index.
    pub images: Vec<Image>,
}

/// An image that a model embeds or names.
pub(super) struct Image {
    /// The image's name. Unless it is embedded, this is its path as the model gives it.
    pub name: String,
    /// The bytes of the image file, if the model contains it.
    pub embedded: Option<Vec<u8>>,
}

impl Document {
    /// Wraps glTF JSON, with an empty buffer and no roots, materials or images.
    pub fn new(json: Value) -> Self {
        Self {
            json,
            bin: Vec::new(),
            roots: Vec::new(),
            materials: Vec::new(),
            images: Vec::new(),
        }
    }

    /// The index of a primitive's material in `materials`. Every primitive has one once
    /// `repair::meshes` has run.
    pub fn material_of(&self, primitive: &gltf::Primitive) -> usize {
        primitive.material().index().unwrap_or_default()
    }

    /// The bytes of the buffer view with this index.
    pub fn view(&self, view_index: &Value) -> Option<&[u8]> {
        let view = list(&self.json, "bufferViews").get(index(view_index)?)?;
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

    /// Appends to the buffer, pads it to a multiple of four bytes, and returns the offset.
    pub fn push_bytes(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let offset = self.bin.len();
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        offset
    }

    /// Adds an accessor of float scalars, vectors or 4x4 matrices, and returns its index.
    pub fn push_floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let bytes = values.iter().flatten().flat_map(|x| x.to_le_bytes());
        self.push_accessor(bytes, values.len(), gltf::json::accessor::FLOAT, &kind)
    }

    /// Adds an accessor of vertex indices, and returns its index.
    pub fn push_indices(&mut self, values: &[u32]) -> usize {
        let bytes = values.iter().flat_map(|x| x.to_le_bytes());
        self.push_accessor(
            bytes,
            values.len(),
            gltf::json::accessor::UNSIGNED_INT,
            "SCALAR",
        )
    }

    /// Adds an accessor of four joint indices for each vertex, and returns its index.
    pub fn push_joints(&mut self, values: &[[u16; 4]]) -> usize {
        let bytes = values.iter().flatten().flat_map(|x| x.to_le_bytes());
        self.push_accessor(
            bytes,
            values.len(),
            gltf::json::accessor::UNSIGNED_SHORT,
            "VEC4",
        )
    }

    /// Adds a buffer view that holds these bytes, and returns its index.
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
        component_type: u32,
        kind: &str,
    ) -> usize {
        let view = self.push_view(bytes);
        let accessor = json!({
            "bufferView": view,
            "componentType": component_type,
            "count": count,
            "type": kind,
        });
        self.push("accessors", accessor)
    }
}

/// The entries of a list that are objects. The rest are left for the parser to refuse.
pub(super) fn objects_mut<'a>(
    owner: &'a mut Value,
    name: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let items = owner.get_mut(name).and_then(Value::as_array_mut);
    items.into_iter().flatten().filter(|item| item.is_object())
}

/// Removes a field and returns it, or null if it is missing.
pub(super) fn take(owner: &mut Value, name: &str) -> Value {
    let taken = owner.as_object_mut().and_then(|object| object.remove(name));
    taken.unwrap_or_default()
}

/// Removes a field and returns its entries, or none if it is not an array.
pub(super) fn take_list(owner: &mut Value, name: &str) -> Vec<Value> {
    match take(owner, name) {
        Value::Array(items) => items,
        _ => Vec::new(),
    }
}
