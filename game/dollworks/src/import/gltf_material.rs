//! Reads a glTF file's materials.
//!
//! The last argument of `number` and `vector` is the value for a field that the file omits, which
//! is glTF's default.

use super::{
    appearance::{AlphaMode, Appearance, Sampler, TextureUse, UvMapping},
    document::{index, list, number, vector},
};
use crate::material::shader;
use fyrox::{core::algebra::Matrix2x3, resource::texture::TextureWrapMode};
use gltf::json::texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST};
use serde_json::Value;

/// An extension, the factor that switches it on, and what differs without it.
const UNSUPPORTED_LAYERS: [(&str, &str, &str); 6] = [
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

/// The fraction of light that the shader's non-metals reflect when seen straight on (F0).
const SHADER_REFLECTANCE: f32 = 0.04;

/// A material whose F0 is within this of the shader's gets no warning.
const REFLECTANCE_TOLERANCE: f32 = 0.02;

/// Reads all of the file's materials, in order. What a material omits takes glTF's default.
pub(super) fn read(json: &Value) -> Vec<Appearance> {
    list(json, "materials")
        .iter()
        .enumerate()
        .map(|(material_index, material)| read_material(json, material_index, material))
        .collect()
}

fn read_material(json: &Value, material_index: usize, material: &Value) -> Appearance {
    let pbr = &material["pbrMetallicRoughness"];
    let extensions = &material["extensions"];
    let specular_glossiness = extensions.get("KHR_materials_pbrSpecularGlossiness");
    let colour = match specular_glossiness {
        Some(specular_glossiness) => &specular_glossiness["diffuseFactor"],
        None => &pbr["baseColorFactor"],
    };
    let emissive_strength = number(
        &extensions["KHR_materials_emissive_strength"]["emissiveStrength"],
        1.0,
    );
    let mut appearance = Appearance {
        name: material["name"]
            .as_str()
            .map_or_else(|| format!("material {material_index}"), String::from),
        colour: vector(colour, 1.0),
        opacity: number(&colour[3], 1.0),
        alpha: match material["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Mask {
                cutoff: number(&material["alphaCutoff"], 0.5),
            },
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        metallic: number(&pbr["metallicFactor"], 1.0),
        roughness: match specular_glossiness {
            Some(specular_glossiness) => {
                1.0 - number(&specular_glossiness["glossinessFactor"], 1.0)
            }
            None => number(&pbr["roughnessFactor"], 1.0),
        },
        specular: specular_glossiness
            .map(|specular_glossiness| vector(&specular_glossiness["specularFactor"], 1.0)),
        emission: vector(&material["emissiveFactor"], 0.0) * emissive_strength,
        normal_scale: number(&material["normalTexture"]["scale"], 1.0),
        occlusion_strength: number(&material["occlusionTexture"]["strength"], 1.0),
        two_sided: material["doubleSided"] == true,
        unlit: extensions.get("KHR_materials_unlit").is_some(),
        toon: None,
        shows_vertex_colours: true,
        textures: Vec::new(),
        undrawn_feature_warnings: left_out(extensions),
    };

    // Glass is approximated with alpha blending.
    let transmission = number(
        &extensions["KHR_materials_transmission"]["transmissionFactor"],
        0.0,
    );
    if transmission > 0.0 {
        appearance.alpha = AlphaMode::Blend;
        appearance.opacity *= 1.0 - transmission.min(1.0) * (1.0 - GLASS_OPACITY);
    }

    add_textures(json, material, &mut appearance);
    appearance
}

/// Adds the textures that a material refers to, with a warning for each that has no image.
fn add_textures(json: &Value, material: &Value, appearance: &mut Appearance) {
    let pbr = &material["pbrMetallicRoughness"];
    let specular_glossiness = material["extensions"].get("KHR_materials_pbrSpecularGlossiness");
    let base = match specular_glossiness {
        Some(specular_glossiness) => &specular_glossiness["diffuseTexture"],
        None => &pbr["baseColorTexture"],
    };
    let slots = [
        (shader::BASE, base),
        (shader::NORMAL, &material["normalTexture"]),
        (shader::EMISSION, &material["emissiveTexture"]),
        match specular_glossiness {
            Some(specular_glossiness) => (
                shader::SPECULAR_GLOSSINESS,
                &specular_glossiness["specularGlossinessTexture"],
            ),
            None => (shader::METALLIC_ROUGHNESS, &pbr["metallicRoughnessTexture"]),
        },
        (shader::OCCLUSION, &material["occlusionTexture"]),
    ];

    for (binding, texture_info) in slots {
        // Early VRM exporters wrote -1 for no texture.
        if texture_info.is_null() || texture_info["index"] == -1 {
            continue;
        }
        match texture(json, binding, texture_info) {
            Some(texture) => appearance.textures.push(texture),
            None => appearance
                .undrawn_feature_warnings
                .push("a texture has no image, so it is left out. Export it as PNG or JPEG"),
        }
    }
}

/// A warning for each of a material's extensions that the shader cannot draw.
fn left_out(extensions: &Value) -> Vec<&'static str> {
    let is_on = |factor: &Value| number(factor, 0.0) > 0.0 || vector(factor, 0.0).max() > 0.0;
    let layers = UNSUPPORTED_LAYERS
        .iter()
        .filter(|(name, factor, _)| is_on(&extensions[name][factor]));
    let mut effects: Vec<_> = layers.map(|&(.., effect)| effect).collect();

    let specular = &extensions["KHR_materials_specular"];
    let ior = number(&extensions["KHR_materials_ior"]["ior"], 1.5);
    // Fresnel's formula gives F0 from the index of refraction.
    let reflectance = ((ior - 1.0) / (ior + 1.0)).powi(2)
        * number(&specular["specularFactor"], 1.0)
        * vector(&specular["specularColorFactor"], 1.0).max();
    if (reflectance - SHADER_REFLECTANCE).abs() > REFLECTANCE_TOLERANCE
        || specular.get("specularTexture").is_some()
    {
        effects
            .push("its own specular strength is left out, so its highlights look like plastic's");
    }
    effects
}

/// Resolves `texture_info`, a material's reference to one of the file's textures. Returns `None` if
/// it leads to no image.
pub(super) fn texture(
    json: &Value,
    binding: &'static str,
    texture_info: &Value,
) -> Option<TextureUse> {
    let texture = list(json, "textures").get(index(&texture_info["index"])?)?;
    // An image in a format that we do not read is still named, so that there is a warning for it.
    let other_formats = texture["extensions"]
        .as_object()
        .into_iter()
        .flat_map(|extensions| extensions.values());
    let mut sources = [texture, &texture["extensions"]["EXT_texture_webp"]]
        .into_iter()
        .chain(other_formats);
    let image = sources.find_map(|owner| index(&owner["source"]))?;

    let sampler =
        index(&texture["sampler"]).map_or(&Value::Null, |sampler| &json["samplers"][sampler]);
    let wrap = ["wrapS", "wrapT"].map(|axis| match &sampler[axis] {
        mode if *mode == CLAMP_TO_EDGE => TextureWrapMode::ClampToEdge,
        mode if *mode == MIRRORED_REPEAT => TextureWrapMode::MirroredRepeat,
        _ => TextureWrapMode::Repeat,
    });
    let sampler = Some(Sampler {
        is_nearest: sampler["magFilter"] == NEAREST,
        wrap,
    });
    Some(TextureUse {
        binding,
        image,
        sampler,
        mapping: mapping(texture_info),
    })
}

/// The UV set of a texture reference, and its `KHR_texture_transform`.
fn mapping(texture_info: &Value) -> UvMapping {
    let transform = &texture_info["extensions"]["KHR_texture_transform"];
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    let offset = vector(&transform["offset"], 0.0);
    let scale = vector(&transform["scale"], 1.0);
    UvMapping {
        set: index(&transform["texCoord"])
            .or(index(&texture_info["texCoord"]))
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
