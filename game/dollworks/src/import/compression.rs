//! Decompresses meshopt buffer views and Draco meshes, so that later steps see plain accessors.

use super::{
    document::{Document, index, list, objects_mut, take, take_list},
    limits::{MAX_FILE_BYTES, MAX_TRIANGLES, MAX_VERTICES, check_buffer_room},
    refusal::{Refusal, damaged},
};
use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use gltf::json::accessor::{BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT};
use meshopt::ffi;
use serde_json::Value;

/// The name of the glTF extension for Draco meshes.
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
/// The names of the glTF extensions for meshopt buffer views.
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// A buffer's or a view's meshopt settings.
pub(super) fn meshopt_of(owner: &Value) -> Option<&Value> {
    MESHOPT
        .iter()
        .find_map(|name| owner["extensions"].get(name))
}

/// Decodes the contents of one buffer view. `packed` is its compressed bytes.
pub(super) fn meshopt(
    document: &Document,
    settings: &Value,
    packed: &[u8],
) -> Result<Vec<u8>, Refusal> {
    // `index` reads a JSON value as a `usize`.
    let [count, stride] = ["count", "byteStride"].map(|name| index(&settings[name]).unwrap_or(0));
    check_buffer_room(document, count.saturating_mul(stride))?;

    let undecodable = || damaged("its meshopt data cannot be decoded");
    // Each mode and each filter takes only the strides that the extension allows for it.
    let decode = match (settings["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        (Some("TRIANGLES"), 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        (Some("INDICES"), 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(undecodable()),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (settings["filter"].as_str(), stride)
    {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        _ => return Err(undecodable()),
    };

    // The decoders write whole words, which must be aligned.
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let out = words.as_mut_ptr().cast();
    // SAFETY: `out` has room for `count` values of `stride` bytes, and both are in the ranges that
    // each function asks for. The decoders check `packed` themselves. The crate's safe wrappers
    // cannot be used, because they fix the stride at compile time.
    unsafe {
        if decode(out, count, stride, packed.as_ptr(), packed.len()) != 0 {
            return Err(undecodable());
        }
        if let Some(filter) = filter {
            filter(out, count, stride);
        }
    }
    Ok(words
        .iter()
        .flat_map(|word| word.to_ne_bytes())
        .take(count * stride)
        .collect())
}

/// Gives each Draco primitive plain accessors.
pub(super) fn draco(document: &mut Document) -> Result<(), Refusal> {
    // The meshes are taken out meanwhile, so that accessors can be added to the document.
    let mut meshes = take_list(&mut document.json, "meshes");
    for mesh in &mut meshes {
        for primitive in objects_mut(mesh, "primitives") {
            expand_draco_primitive(document, primitive)?;
        }
    }
    document.json["meshes"] = meshes.into();
    Ok(())
}

/// Replaces a primitive's indices and attributes with its decoded Draco data, if it has any.
fn expand_draco_primitive(document: &mut Document, primitive: &mut Value) -> Result<(), Refusal> {
    let Some(settings) = primitive["extensions"].get(DRACO).cloned() else {
        return Ok(());
    };
    let mesh = draco_mesh(document.view(&settings["bufferView"]).unwrap_or_default())?;

    let indices: Vec<u32> = mesh.faces().iter().flatten().map(|point| point.0).collect();
    check_buffer_room(document, size_of_val(&indices[..]))?;
    primitive["indices"] = document.push_indices(&indices).into();
    // Draco's faces are a triangle list, which is the default, so `take` removes the mode.
    take(primitive, "mode");

    let Some(attribute_ids) = settings["attributes"].as_object() else {
        return Ok(());
    };
    for (name, id) in attribute_ids {
        let attribute = index(id)
            .and_then(|id| mesh.attribute_by_unique_id(id as u32))
            .ok_or_else(|| damaged(format!("its Draco data has no {name}")))?;
        let Some(accessor_index) = primitive
            .get_mut("attributes")
            .and_then(|attributes| attributes.get_mut(name))
        else {
            continue;
        };
        let declared = index(accessor_index)
            .and_then(|i| list(&document.json, "accessors").get(i))
            .cloned();
        let Some(mut accessor) = declared.filter(Value::is_object) else {
            continue;
        };

        let count = mesh.num_points();
        let components: usize = attribute.num_components().into();
        check_buffer_room(document, count * components * size_of::<f32>())?;

        // The values are stored in the component type that the file's accessor declares.
        let values = attribute.read_f32s(count, components).into_iter();
        let component_type = index(&accessor["componentType"]).unwrap_or(0) as u32;
        let bytes: Vec<u8> = match component_type {
            BYTE | UNSIGNED_BYTE => values.map(|x| x as i32 as u8).collect(),
            SHORT | UNSIGNED_SHORT => values
                .flat_map(|x| (x as i32 as u16).to_le_bytes())
                .collect(),
            FLOAT => values.flat_map(f32::to_le_bytes).collect(),
            _ => {
                return Err(damaged(format!(
                    "its {name} holds the wrong kind of numbers"
                )));
            }
        };
        accessor["bufferView"] = document.push_view(bytes).into();
        accessor["byteOffset"] = 0.into();
        accessor["count"] = count.into();
        *accessor_index = document.push("accessors", accessor).into();
    }
    Ok(())
}

/// Decodes one Draco mesh, within the limits on a model file.
fn draco_mesh(packed: &[u8]) -> Result<Mesh, Refusal> {
    let limits = DecodeLimits::default()
        .with_max_points(MAX_VERTICES as u64)
        .with_max_faces(MAX_TRIANGLES as u64)
        .with_max_decoded_bytes(MAX_FILE_BYTES);
    let mut mesh = Mesh::new();
    match MeshDecoder::new().decode(
        &mut DecoderBuffer::new(packed).with_limits(limits),
        &mut mesh,
    ) {
        Ok(()) => Ok(mesh),
        Err(error) if error.kind() == ErrorKind::LimitExceeded => Err(format!(
            "one of its Draco meshes is past a limit ({error}). Export it with fewer vertices."
        )),
        Err(error) => Err(damaged(format!(
            "its Draco data cannot be decoded: {error}"
        ))),
    }
}
