//! Reads a glTF file's materials.

use super::{
    appearance::{Alpha, Appearance, Mapping, TextureUse},
    document::{index, list, number, vector},
};
use crate::material::shader;
use fyrox::{core::algebra::Matrix2x3, resource::texture::TextureWrapMode};
use gltf::json::texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST};
use serde_json::Value;

/// An extension, the factor that switches it on, and what differs without it.
const LAYERS: [(&str, &str, &str); 6] = [
    (
        "KHR_materials_clearcoat",
        "clearcoatFactor",
        "the clear coat is left out, so it looks less glossy",
    ),
    (
        "KHR_materials_sheen",
        "sheenColorFactor",
        "the sheen is left out, so its edges look darker",
    ),
    (
        "KHR_materials_iridescence",
        "iridescenceFactor",
        "iridescence is left out, so its colour does not shift",
    ),
    (
        "KHR_materials_anisotropy",
        "anisotropyStrength",
        "anisotropy is left out, so its highlights are round",
    ),
    (
        "KHR_materials_transmission",
        "transmissionFactor",
        "glass is drawn see-through, and bends no light",
    ),
    (
        "KHR_materials_diffuse_transmission",
        "diffuseTransmissionFactor",
        "translucency is left out, so no light shines through it",
    ),
];

/// Clear glass keeps this much opacity, so that its highlights show.
const GLASS_OPACITY: f32 = 0.2;

pub(super) fn read(json: &Value) -> Vec<Appearance> {
    list(json, "materials")
        .iter()
        .enumerate()
        .map(|(place, material)| one(json, place, material))
        .collect()
}

fn one(json: &Value, place: usize, material: &Value) -> Appearance {
    let (pbr, extensions) = (&material["pbrMetallicRoughness"], &material["extensions"]);
    let glossy = extensions.get("KHR_materials_pbrSpecularGlossiness");
    let (colour, base) = match glossy {
        Some(glossy) => (&glossy["diffuseFactor"], &glossy["diffuseTexture"]),
        None => (&pbr["baseColorFactor"], &pbr["baseColorTexture"]),
    };
    let strength = number(
        &extensions["KHR_materials_emissive_strength"]["emissiveStrength"],
        1.0,
    );
    let mut appearance = Appearance {
        name: material["name"]
            .as_str()
            .map_or_else(|| format!("material {place}"), String::from),
        colour: vector(colour, 1.0),
        opacity: number(&colour[3], 1.0),
        alpha: match material["alphaMode"].as_str() {
            Some("MASK") => Alpha::Mask {
                cutoff: number(&material["alphaCutoff"], 0.5),
            },
            Some("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        metallic: number(&pbr["metallicFactor"], 1.0),
        roughness: match glossy {
            Some(glossy) => 1.0 - number(&glossy["glossinessFactor"], 1.0),
            None => number(&pbr["roughnessFactor"], 1.0),
        },
        specular: glossy.map(|glossy| vector(&glossy["specularFactor"], 1.0)),
        emission: vector(&material["emissiveFactor"], 0.0) * strength,
        normal_scale: number(&material["normalTexture"]["scale"], 1.0),
        occlusion_strength: number(&material["occlusionTexture"]["strength"], 1.0),
        two_sided: material["doubleSided"] == true,
        unlit: extensions.get("KHR_materials_unlit").is_some(),
        textures: Vec::new(),
        left_out: left_out(extensions),
    };
    let transmission = number(
        &extensions["KHR_materials_transmission"]["transmissionFactor"],
        0.0,
    );
    if transmission > 0.0 {
        appearance.alpha = Alpha::Blend;
        appearance.opacity *= 1.0 - transmission.min(1.0) * (1.0 - GLASS_OPACITY);
    }
    let maps = [
        (shader::BASE, base),
        (shader::NORMAL, &material["normalTexture"]),
        (shader::EMISSION, &material["emissiveTexture"]),
        match glossy {
            Some(glossy) => (
                shader::SPECULAR_GLOSSINESS,
                &glossy["specularGlossinessTexture"],
            ),
            None => (shader::METALLIC_ROUGHNESS, &pbr["metallicRoughnessTexture"]),
        },
        (shader::OCCLUSION, &material["occlusionTexture"]),
    ];
    for (binding, used) in maps.into_iter().filter(|map| !map.1.is_null()) {
        match texture(json, binding, used) {
            Some(texture) => appearance.textures.push(texture),
            None => appearance
                .left_out
                .push("a texture has no image, so it is left out. Export it as PNG or JPEG"),
        }
    }
    appearance
}

fn left_out(extensions: &Value) -> Vec<&'static str> {
    let is_on = |factor: &Value| number(factor, 0.0) > 0.0 || vector(factor, 0.0).max() > 0.0;
    let layers = LAYERS
        .iter()
        .filter(|(name, factor, _)| is_on(&extensions[name][factor]));
    let mut effects: Vec<_> = layers.map(|&(.., effect)| effect).collect();

    // The share of light that a surface mirrors when seen straight on. Ours is always 0.04.
    let (specular, ior) = (
        &extensions["KHR_materials_specular"],
        number(&extensions["KHR_materials_ior"]["ior"], 1.5),
    );
    let mirrored = ((ior - 1.0) / (ior + 1.0)).powi(2)
        * number(&specular["specularFactor"], 1.0)
        * vector(&specular["specularColorFactor"], 1.0).max();
    if (mirrored - 0.04).abs() > 0.02 || specular.get("specularTexture").is_some() {
        effects
            .push("its own specular strength is left out, so its highlights look like plastic's");
    }
    effects
}

/// `used` is the material's reference to one of the file's textures.
pub(super) fn texture(json: &Value, binding: &'static str, used: &Value) -> Option<TextureUse> {
    let texture = list(json, "textures").get(index(&used["index"])?)?;
    // An image in a format that we do not read is still named, so that there is a warning for it.
    let others = texture["extensions"]
        .as_object()
        .into_iter()
        .flat_map(|extensions| extensions.values());
    let mut sources = [texture, &texture["extensions"]["EXT_texture_webp"]]
        .into_iter()
        .chain(others);
    let image = sources.find_map(|owner| index(&owner["source"]))?;
    let sampler =
        index(&texture["sampler"]).map_or(&Value::Null, |sampler| &json["samplers"][sampler]);
    let wrap = ["wrapS", "wrapT"].map(|axis| match &sampler[axis] {
        mode if *mode == CLAMP_TO_EDGE => TextureWrapMode::ClampToEdge,
        mode if *mode == MIRRORED_REPEAT => TextureWrapMode::MirroredRepeat,
        _ => TextureWrapMode::Repeat,
    });
    let sampler = Some((sampler["magFilter"] == NEAREST, wrap));
    Some(TextureUse {
        binding,
        image,
        sampler,
        mapping: mapping(used),
    })
}

fn mapping(used: &Value) -> Mapping {
    let transform = &used["extensions"]["KHR_texture_transform"];
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    let (offset, scale) = (
        vector(&transform["offset"], 0.0),
        vector(&transform["scale"], 1.0),
    );
    Mapping {
        set: index(&transform["texCoord"])
            .or(index(&used["texCoord"]))
            .unwrap_or(0) as u32,
        transform: Matrix2x3::new(
            cos * scale.x,
            sin * scale.y,
            offset.x,
            -sin * scale.x,
            cos * scale.y,
            offset.y,
        ),
    }
}
