//! Reads a `.gltf`, `.glb`, `.vrm` or `.vrma` file, and the buffers that it names, into a [`Document`].

use super::{
    compression::{self, DRACO, MESHOPT},
    document::{Document, Image, index, list, take, take_list},
    gltf_material, io,
    limits::{MAX_FILE_MIB, check_buffer_room, check_limit},
    mtoon, omissions,
    paths::may_be_on_network,
    refusal::{Refusal, damaged},
    vrm,
    warnings::Warnings,
};
use crate::text;
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use fyrox::asset::io::ResourceIo;
use serde_json::Value;
use std::{collections::HashSet, ops::Range, path::Path};

/// Prefixes of the extensions that are read, or that play no part in a character's look.
const KNOWN_EXTENSIONS: [&str; 28] = [
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "EXT_texture_webp",
    "VRM",
    "KHR_lights_punctual",
    "EXT_lights_",
    "KHR_xmp",
    "KHR_node_visibility",
    // Its coarser levels are in no scene, so only the finest is shown.
    "MSFT_lod",
    // What is lost from these is reported separately, where they are used.
    "KHR_animation_pointer",
    "KHR_texture_basisu",
    "EXT_texture_avif",
    "KHR_materials_clearcoat",
    "KHR_materials_sheen",
    "KHR_materials_iridescence",
    "KHR_materials_anisotropy",
    "KHR_materials_transmission",
    "KHR_materials_volume",
    "KHR_materials_dispersion",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_specular",
    "KHR_materials_ior",
];

/// The extensions that a model can do without, and what differs then.
const LEFT_OUT_EXTENSIONS: [(&str, &str); 2] = [
    (
        "KHR_materials_variants",
        "only the default materials are drawn",
    ),
    (
        "EXT_mesh_gpu_instancing",
        "each instanced mesh is drawn once",
    ),
];

/// The size of a `.glb` file's header, in bytes.
const GLB_HEADER_BYTES: u8 = 12;

/// Reads a glTF file. Buffers in other files are looked for beside `path`.
pub(super) async fn read(
    bytes: &[u8],
    path: &Path,
    io: &dyn ResourceIo,
    warnings: &mut Warnings,
) -> Result<Document, Refusal> {
    let (json, glb_chunk) = split_container(bytes)?;
    let mut document = Document::new(json);
    check_extensions(&mut document.json, warnings)?;
    omissions::remove(&mut document.json);

    let buffers = merge_buffers(&mut document, glb_chunk, path, io).await?;
    relocate_views(&mut document, &buffers)?;
    compression::draco(&mut document)?;

    take_images(&mut document)?;
    document.materials = gltf_material::read(&document.json);
    document.roots = default_scene(&document.json);
    mtoon::read_all(&document.json, &mut document.materials);
    vrm::translate(&mut document, warnings);

    // These have been read, and the `gltf` crate's parser need not see them.
    for name in ["textures", "samplers", "scenes", "scene"] {
        take(&mut document.json, name);
    }
    Ok(document)
}

/// Copies each of the file's buffers into the document's one, and returns where each of them is.
async fn merge_buffers(
    document: &mut Document,
    mut glb_chunk: Option<Vec<u8>>,
    path: &Path,
    io: &dyn ResourceIo,
) -> Result<Vec<Range<usize>>, Refusal> {
    let mut ranges = Vec::new();
    for buffer in take_list(&mut document.json, "buffers") {
        let uri = buffer["uri"].as_str().map(decode_uri).transpose()?;
        // A fallback buffer is only for readers that cannot decode meshopt.
        let is_fallback =
            compression::meshopt_of(&buffer).is_some_and(|meshopt| meshopt["fallback"] == true);
        let bytes = match uri {
            _ if is_fallback => Vec::new(),
            None => glb_chunk.take().unwrap_or_default(),
            Some(Uri::Data(bytes)) => bytes,
            Some(Uri::File(name)) if may_be_on_network(Path::new(&name), path) => {
                return Err(format!(
                    "it names the file {name}, which may be on another computer. Export it as .glb, or with its files beside it."
                ));
            }
            Some(Uri::File(name)) => {
                let read = io::read(io, &path.with_file_name(&name)).await;
                read.map_err(|reason| format!("it needs the file {name} beside it, but {reason}"))?
            }
        };

        let length = bytes.len();
        check_buffer_room(document, length)?;
        let offset = document.push_bytes(bytes);
        ranges.push(offset..offset + length);
    }
    Ok(ranges)
}

/// Points each buffer view into the document's one buffer, and decodes those that use meshopt.
fn relocate_views(document: &mut Document, buffers: &[Range<usize>]) -> Result<(), Refusal> {
    for mut view in take_list(&mut document.json, "bufferViews") {
        let meshopt = compression::meshopt_of(&view);
        // A compressed view's bytes are where its meshopt settings point.
        let mut range = view_range(meshopt.unwrap_or(&view), buffers)?;
        if let Some(settings) = meshopt {
            let bytes = compression::meshopt(document, settings, &document.bin[range])?;
            range = document.bin.len()..document.bin.len() + bytes.len();
            document.push_bytes(bytes);
        }
        view["buffer"] = 0.into();
        view["byteOffset"] = range.start.into();
        view["byteLength"] = range.len().into();
        document.push("bufferViews", view);
    }
    Ok(())
}

/// Warns of each extension that is not supported, and refuses a file that requires an unknown one.
fn check_extensions(json: &mut Value, warnings: &mut Warnings) -> Result<(), Refusal> {
    let required = take_list(json, "extensionsRequired");
    for extension in required.iter().chain(list(json, "extensionsUsed")) {
        let name = extension.as_str().unwrap_or_default();
        let left_out = LEFT_OUT_EXTENSIONS
            .iter()
            .find(|&&(left_out, _)| left_out == name);
        if let Some((_, effect)) = left_out {
            warnings.add(format!("the extension {name} is left out, so {effect}."));
            continue;
        }
        if KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known)) {
            continue;
        }
        if required.contains(extension) {
            return Err(format!(
                "it requires the glTF extension {extension}, which is not supported. Export it without that extension."
            ));
        }
        warnings.add(format!(
            "the extension {extension} is not known, so what it adds is not shown."
        ));
    }
    Ok(())
}

/// Where a view's bytes are, given where each of the file's buffers is.
fn view_range(view: &Value, buffers: &[Range<usize>]) -> Result<Range<usize>, Refusal> {
    let start = index(&view["byteOffset"]).unwrap_or(0);
    let end = start.saturating_add(index(&view["byteLength"]).unwrap_or(0));
    match index(&view["buffer"]).and_then(|buffer| buffers.get(buffer)) {
        Some(buffer) if end <= buffer.len() => Ok(buffer.start + start..buffer.start + end),
        _ => Err(damaged("a buffer is missing, or shorter than its contents")),
    }
}

/// The top nodes of the default scene. If no scene has any, all nodes with no parent.
fn default_scene(json: &Value) -> Vec<usize> {
    let chosen = index(&json["scene"]).map(|scene| &json["scenes"][scene]);
    let mut scenes = chosen
        .into_iter()
        .chain(list(json, "scenes"))
        .map(|scene| list(scene, "nodes"));
    if let Some(roots) = scenes.find(|roots| !roots.is_empty()) {
        return roots.iter().filter_map(index).collect();
    }

    let nodes = list(json, "nodes");
    let children: HashSet<_> = nodes
        .iter()
        .flat_map(|node| list(node, "children"))
        .filter_map(index)
        .collect();
    (0..nodes.len())
        .filter(|node| !children.contains(node))
        .collect()
}

/// Splits a file into its JSON and, if it is a `.glb`, its binary chunk.
fn split_container(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>), Refusal> {
    let (json, bin) = if bytes.starts_with(b"glTF") {
        // The parser underflows on a stated length that is shorter than the header. Bytes 8 to 11
        // hold that length, lowest byte first.
        if bytes
            .get(8..12)
            .is_some_and(|length| length[0] < GLB_HEADER_BYTES && length[1..] == [0; 3])
        {
            return Err(damaged("its header gives no length"));
        }
        let glb = gltf::Glb::from_slice(bytes).map_err(damaged)?;
        (glb.json, glb.bin.map(Vec::from))
    } else {
        (bytes.into(), None)
    };

    let Some(json) = text::decode(&json).filter(|json| json.trim_start().starts_with('{')) else {
        return Err(
            "this is not a glTF file, whatever its name says. Export it as glTF 2.0.".into(),
        );
    };
    let json: Value = serde_json::from_str(&json).map_err(damaged)?;
    if !json["asset"]["version"]
        .as_str()
        .is_some_and(|version| version.starts_with('2'))
    {
        return Err("this is not a glTF 2.0 file. Export it as glTF 2.0.".into());
    }
    Ok((json, bin))
}

/// What the `uri` of a buffer or an image refers to.
enum Uri {
    /// The bytes of a `data:` URI.
    Data(Vec<u8>),
    /// A path, with forward slashes.
    File(String),
}

fn decode_uri(uri: &str) -> Result<Uri, Refusal> {
    let uri = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let Some((_, data)) = uri
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(','))
    else {
        return Ok(Uri::File(uri.replace('\\', "/")));
    };
    // Both base64 alphabets are found in files.
    let data = data
        .trim_end_matches('=')
        .replace('-', "+")
        .replace('_', "/");
    BASE64_STANDARD_NO_PAD
        .decode(data)
        .map(Uri::Data)
        .map_err(damaged)
}

/// Moves the images out of the JSON and into the document's list.
fn take_images(document: &mut Document) -> Result<(), Refusal> {
    let mut total_bytes = 0;
    for (image_index, json) in take_list(&mut document.json, "images").iter().enumerate() {
        let name = json["name"]
            .as_str()
            .map_or_else(|| format!("image {image_index}"), String::from);
        let image = match json["uri"].as_str().map(decode_uri) {
            Some(Ok(Uri::File(path))) => Image {
                name: path,
                embedded: None,
            },
            Some(Ok(Uri::Data(bytes))) => Image {
                name,
                embedded: Some(bytes),
            },
            _ => {
                let bytes = document.view(&json["bufferView"]).unwrap_or_default();
                Image {
                    name,
                    embedded: Some(bytes.to_vec()),
                }
            }
        };
        total_bytes += image.embedded.as_ref().map_or(0, Vec::len);
        check_limit("MiB of images", total_bytes >> 20, MAX_FILE_MIB)?;
        document.images.push(image);
    }
    Ok(())
}
