//! Expands meshopt's buffer views and Draco's meshes, so that later steps see plain lists.

use super::{
    document::{Document, index, list, objects_mut, take, take_list},
    limits::{MAX_FILE_BYTES, MAX_VERTICES, room_for},
    refusal::{Refusal, damaged},
};
use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use gltf::json::accessor::{BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT};
use meshopt::ffi;
use serde_json::Value;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// A buffer's or a view's meshopt settings.
pub(super) fn meshopt_of(owner: &Value) -> Option<&Value> {
    MESHOPT
        .iter()
        .find_map(|name| owner["extensions"].get(name))
}

/// The contents of one buffer view, from its `packed` bytes.
pub(super) fn meshopt(
    document: &Document,
    settings: &Value,
    packed: &[u8],
) -> Result<Vec<u8>, Refusal> {
    let [count, stride] = ["count", "byteStride"].map(|name| index(&settings[name]).unwrap_or(0));
    room_for(document, count.saturating_mul(stride))?;
    let bad = || damaged("its meshopt data cannot be decoded");
    let decode = match (settings["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        (Some("TRIANGLES"), 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        (Some("INDICES"), 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(bad()),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (settings["filter"].as_str(), stride)
    {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        _ => return Err(bad()),
    };
    // The decoders write whole words, which must be aligned.
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let out = words.as_mut_ptr().cast();
    // SAFETY: `out` has room for `count` values of `stride` bytes, and both are in the ranges that each
    // function asks for. The decoders check `packed` themselves. The crate's safe forms fix the stride.
    unsafe {
        if decode(out, count, stride, packed.as_ptr(), packed.len()) != 0 {
            return Err(bad());
        }
        filter
            .into_iter()
            .for_each(|filter| filter(out, count, stride));
    }
    Ok(words
        .iter()
        .flat_map(|word| word.to_ne_bytes())
        .take(count * stride)
        .collect())
}

/// Gives each Draco primitive plain accessors.
pub(super) fn draco(document: &mut Document) -> Result<(), Refusal> {
    let mut meshes = serde_json::json!({ "meshes": take_list(&mut document.json, "meshes") });
    for primitive in
        objects_mut(&mut meshes, "meshes").flat_map(|mesh| objects_mut(mesh, "primitives"))
    {
        let Some(settings) = primitive["extensions"].get(DRACO).cloned() else {
            continue;
        };
        let mesh = draco_mesh(document.view(&settings["bufferView"]).unwrap_or_default())?;
        let indices: Vec<u32> = mesh.faces().iter().flatten().map(|point| point.0).collect();
        room_for(document, size_of_val(&indices[..]))?;
        primitive["indices"] = document.push_indices(&indices).into();
        take(primitive, "mode");
        for (name, id) in settings["attributes"].as_object().into_iter().flatten() {
            let attribute = index(id).and_then(|id| mesh.attribute_by_unique_id(id as u32));
            let attribute =
                attribute.ok_or_else(|| damaged(format!("its Draco data has no {name}")))?;
            let Some(slot) = primitive
                .get_mut("attributes")
                .and_then(|all| all.get_mut(name))
            else {
                continue;
            };
            let stated = index(slot)
                .and_then(|i| list(&document.json, "accessors").get(i))
                .cloned();
            let Some(mut accessor) = stated.filter(Value::is_object) else {
                continue;
            };

            let (count, width) = (mesh.num_points(), attribute.num_components().into());
            room_for(document, count * width * size_of::<f32>())?;
            let values = attribute.read_f32s(count, width).into_iter();
            let component = index(&accessor["componentType"]).unwrap_or(0) as u32;
            let bytes: Vec<u8> = match component {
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
            *slot = document.push("accessors", accessor).into();
        }
    }
    document.json["meshes"] = take(&mut meshes, "meshes");
    Ok(())
}

fn draco_mesh(packed: &[u8]) -> Result<Mesh, Refusal> {
    let limits = DecodeLimits::default()
        .with_max_points(MAX_VERTICES as u64)
        .with_max_faces(2 * MAX_VERTICES as u64)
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
