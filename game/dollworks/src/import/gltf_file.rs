//! Reads a `.gltf` or `.glb` file, and the buffers that it names, into a [`Document`].

use super::{
    document::{Document, Image, TextureUse, index, list, objects_mut, take, take_list},
    io,
    limits::{MAX_FILE_BYTES, limit},
    refusal::{Refusal, damaged},
};
use crate::text;
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use fyrox::asset::io::ResourceIo;
use fyrox::resource::texture::TextureWrapMode;
use gltf::json::texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST};
use serde_json::Value;
use std::path::Path;

/// Blender marks these as required. Lights are left out, and a texture's transform goes into the mesh.
const SUPPORTED_EXTENSIONS: [&str; 3] =
    ["KHR_materials_emissive_strength", "KHR_lights_punctual", "KHR_texture_transform"];

pub(super) async fn read(bytes: &[u8], path: &Path, io: &dyn ResourceIo) -> Result<Document, Refusal> {
    let (json, mut embedded) = split(bytes)?;
    let mut document = Document::new(json);
    for extension in take_list(&mut document.json, "extensionsRequired") {
        if !SUPPORTED_EXTENSIONS.iter().any(|supported| extension == *supported) {
            return Err(format!(
                "it requires the glTF extension {extension}, which is not supported. Export it without that extension."
            ));
        }
    }

    let mut buffers = Vec::new();
    for buffer in take_list(&mut document.json, "buffers") {
        let bytes = match buffer["uri"].as_str().map(decode).transpose()? {
            None => embedded.take().ok_or_else(|| damaged("a buffer is missing"))?,
            Some(Uri::Data(bytes)) => bytes,
            Some(Uri::File(name)) => {
                let read = io::read(io, &path.with_file_name(&name)).await;
                read.map_err(|why| format!("it needs the file {name} beside it, but {why}"))?
            }
        };
        let length = bytes.len();
        limit("MiB of buffers", (document.bin.len() + length) >> 20, MAX_FILE_BYTES as usize >> 20)?;
        buffers.push((document.push_bytes(bytes), length));
    }
    for view in objects_mut(&mut document.json, "bufferViews") {
        let start = index(&view["byteOffset"]).unwrap_or(0);
        let end = start.saturating_add(index(&view["byteLength"]).unwrap_or(0));
        let buffer = index(&view["buffer"]).and_then(|buffer| buffers.get(buffer));
        let Some((offset, _)) = buffer.filter(|&&(_, length)| end <= length) else {
            return Err(damaged("a buffer is shorter than its contents"));
        };
        view["buffer"] = 0.into();
        view["byteOffset"] = (offset + start).into();
    }
    take_textures(&mut document)?;
    Ok(document)
}

/// The JSON, and the binary chunk if this is a `.glb`.
fn split(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>), Refusal> {
    let (json, bin) = if bytes.starts_with(b"glTF") {
        // The parser underflows on a stated length that is shorter than the header.
        if bytes.get(8..12).is_some_and(|length| length[0] < 12 && length[1..] == [0; 3]) {
            return Err(damaged("its header gives no length"));
        }
        let glb = gltf::Glb::from_slice(bytes).map_err(damaged)?;
        (glb.json, glb.bin.map(Vec::from))
    } else {
        (bytes.into(), None)
    };
    let Some(json) = text::decode(&json).filter(|json| json.trim_start().starts_with('{')) else {
        return Err("this is not a glTF file, whatever its name says. Export it as glTF 2.0.".into());
    };
    let json: Value = serde_json::from_str(&json).map_err(damaged)?;
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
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
    let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) else {
        return Ok(Uri::File(uri.replace('\\', "/")));
    };
    // Both base64 alphabets are found in files.
    let data = data.trim_end_matches('=').replace('-', "+").replace('_', "/");
    BASE64_STANDARD_NO_PAD.decode(data).map(Uri::Data).map_err(damaged)
}

/// Moves the images, and the materials' references to them, out of the JSON.
fn take_textures(document: &mut Document) -> Result<(), Refusal> {
    let mut total = 0;
    for (number, image) in take_list(&mut document.json, "images").iter().enumerate() {
        let name = image["name"].as_str().map_or_else(|| format!("image {number}"), String::from);
        let in_buffer = || {
            let view = list(&document.json, "bufferViews").get(index(&image["bufferView"])?)?;
            let bytes = document.bin.get(index(&view["byteOffset"])?..)?;
            bytes.get(..index(&view["byteLength"])?).map(Vec::from)
        };
        let image = match image["uri"].as_str().map(decode) {
            Some(Ok(Uri::File(name))) => Image { name, embedded: None },
            Some(Ok(Uri::Data(bytes))) => Image { name, embedded: Some(bytes) },
            _ => Image { name, embedded: Some(in_buffer().unwrap_or_default()) },
        };
        total += image.embedded.as_ref().map_or(0, Vec::len);
        limit("MiB of images", total >> 20, MAX_FILE_BYTES as usize >> 20)?;
        document.images.push(image);
    }

    let textures = take(&mut document.json, "textures");
    let samplers = take(&mut document.json, "samplers");
    for (number, material) in objects_mut(&mut document.json, "materials").enumerate() {
        let pbr = &mut material["pbrMetallicRoughness"];
        let uses = [
            ("diffuseTexture", take(pbr, "baseColorTexture")),
            ("metallicRoughnessTexture", take(pbr, "metallicRoughnessTexture")),
            ("normalTexture", take(material, "normalTexture")),
            ("emissionTexture", take(material, "emissiveTexture")),
            ("aoTexture", take(material, "occlusionTexture")),
        ];
        material["uvTransform"] = uses[0].1["extensions"]["KHR_texture_transform"].clone();
        for (binding, used) in uses {
            let Some(texture) = index(&used["index"]).map(|texture| &textures[texture]) else {
                continue;
            };
            let Some(image) = index(&texture["source"]) else {
                continue;
            };
            let sampler = index(&texture["sampler"]).map_or(&Value::Null, |sampler| &samplers[sampler]);
            let wrap = ["wrapS", "wrapT"].map(|axis| match &sampler[axis] {
                mode if *mode == CLAMP_TO_EDGE => TextureWrapMode::ClampToEdge,
                mode if *mode == MIRRORED_REPEAT => TextureWrapMode::MirroredRepeat,
                _ => TextureWrapMode::Repeat,
            });
            let sampler = Some((sampler["magFilter"] == NEAREST, wrap));
            document.textures.push(TextureUse { material: number, binding, image, sampler });
        }
    }
    Ok(())
}
