//! Reads a `.gltf`, `.glb` or `.vrm` file, and the buffers that it names, into a [`Document`].

use super::{
    compression::{self, DRACO, MESHOPT},
    document::{Document, Image, index, list, take, take_list},
    gltf_material, io,
    limits::{MAX_FILE_MIB, limit, room_for},
    refusal::{Refusal, damaged},
    vrm,
    warnings::Warnings,
};
use crate::text;
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use fyrox::asset::io::ResourceIo;
use serde_json::Value;
use std::{collections::HashSet, ops::Range, path::Path};

/// The starts of the names of the extensions that we read, or that are no part of a character's look.
const KNOWN_EXTENSIONS: [&str; 26] = [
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
    // What these lose gets a warning of its own.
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
const LEFT_OUT_EXTENSIONS: [(&str, &str); 3] = [
    (
        "KHR_materials_variants",
        "only the default materials are drawn",
    ),
    (
        "EXT_mesh_gpu_instancing",
        "each instanced mesh is drawn once",
    ),
    (
        "VRMC_node_constraint",
        "bones that should follow others stay still",
    ),
];

pub(super) async fn read(
    bytes: &[u8],
    path: &Path,
    io: &dyn ResourceIo,
    warnings: &mut Warnings,
) -> Result<Document, Refusal> {
    let (json, mut embedded) = split(bytes)?;
    let mut document = Document::new(json);
    extensions(&mut document.json, warnings)?;

    let mut buffers = Vec::new();
    for buffer in take_list(&mut document.json, "buffers") {
        let bytes = match buffer["uri"].as_str().map(decode).transpose()? {
            // It is only for readers that cannot expand the views in it.
            _ if compression::meshopt_of(&buffer)
                .is_some_and(|meshopt| meshopt["fallback"] == true) =>
            {
                Vec::new()
            }
            None => embedded.take().unwrap_or_default(),
            Some(Uri::Data(bytes)) => bytes,
            Some(Uri::File(name)) => {
                let read = io::read(io, &path.with_file_name(&name)).await;
                read.map_err(|why| format!("it needs the file {name} beside it, but {why}"))?
            }
        };
        let length = bytes.len();
        room_for(&document, length)?;
        let offset = document.push_bytes(bytes);
        buffers.push(offset..offset + length);
    }
    for mut view in take_list(&mut document.json, "bufferViews") {
        let meshopt = compression::meshopt_of(&view);
        let mut place = place(meshopt.unwrap_or(&view), &buffers)?;
        if let Some(settings) = meshopt {
            let bytes = compression::meshopt(&document, settings, &document.bin[place])?;
            place = document.bin.len()..document.bin.len() + bytes.len();
            document.push_bytes(bytes);
        }
        view["buffer"] = 0.into();
        view["byteOffset"] = place.start.into();
        view["byteLength"] = place.len().into();
        document.push("bufferViews", view);
    }
    compression::draco(&mut document)?;
    take_images(&mut document)?;
    document.materials = gltf_material::read(&document.json);
    document.roots = default_scene(&document.json);
    vrm::translate(&mut document);
    for name in ["textures", "samplers", "scenes", "scene"] {
        take(&mut document.json, name);
    }
    Ok(document)
}

fn extensions(json: &mut Value, warnings: &mut Warnings) -> Result<(), Refusal> {
    let required = take_list(json, "extensionsRequired");
    for extension in required.iter().chain(list(json, "extensionsUsed")) {
        let name = extension.as_str().unwrap_or_default();
        match LEFT_OUT_EXTENSIONS
            .iter()
            .find(|left_out| left_out.0 == name)
        {
            Some((_, effect)) => {
                warnings.add(format!("the extension {name} is left out, so {effect}."))
            }
            None if KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known)) => {}
            None if required.contains(extension) => {
                return Err(format!(
                    "it requires the glTF extension {extension}, which is not supported. Export it without that extension."
                ));
            }
            None => warnings.add(format!(
                "the extension {extension} is not known, so what it adds is not shown."
            )),
        }
    }
    Ok(())
}

/// Where a view's bytes are, given where each of the file's buffers is.
fn place(view: &Value, buffers: &[Range<usize>]) -> Result<Range<usize>, Refusal> {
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
    let nodes = list(json, "nodes");
    let children: HashSet<_> = nodes
        .iter()
        .flat_map(|node| list(node, "children"))
        .filter_map(index)
        .collect();
    match scenes.find(|roots| !roots.is_empty()) {
        Some(roots) => roots.iter().filter_map(index).collect(),
        None => (0..nodes.len())
            .filter(|node| !children.contains(node))
            .collect(),
    }
}

/// The JSON, and the binary chunk if this is a `.glb`.
fn split(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>), Refusal> {
    let (json, bin) = if bytes.starts_with(b"glTF") {
        // The parser underflows on a stated length that is shorter than the header.
        if bytes
            .get(8..12)
            .is_some_and(|length| length[0] < 12 && length[1..] == [0; 3])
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

enum Uri {
    Data(Vec<u8>),
    File(String),
}

fn decode(uri: &str) -> Result<Uri, Refusal> {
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

fn take_images(document: &mut Document) -> Result<(), Refusal> {
    let mut total = 0;
    for (number, image) in take_list(&mut document.json, "images").iter().enumerate() {
        let name = image["name"]
            .as_str()
            .map_or_else(|| format!("image {number}"), String::from);
        let image = match image["uri"].as_str().map(decode) {
            Some(Ok(Uri::File(name))) => Image {
                name,
                embedded: None,
            },
            Some(Ok(Uri::Data(bytes))) => Image {
                name,
                embedded: Some(bytes),
            },
            _ => Image {
                name,
                embedded: Some(
                    document
                        .view(&image["bufferView"])
                        .unwrap_or_default()
                        .into(),
                ),
            },
        };
        total += image.embedded.as_ref().map_or(0, Vec::len);
        limit("MiB of images", total >> 20, MAX_FILE_MIB)?;
        document.images.push(image);
    }
    Ok(())
}
