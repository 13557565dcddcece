//! Reads VRM's own materials: MToon, which is its toon shader, and the unlit shaders of version 0.
//!
//! The last argument of `number` and `vector` is the value for a field that the file omits.

use super::{
    appearance::{AlphaMode, Appearance},
    document::{number, vector},
    gltf_material,
};
use crate::{
    material::{
        shader, texels,
        toon::{self, Outline, Rim, Toon},
    },
    math::Vec3,
};
use serde_json::{Value, json};

/// Version 0 gives an outline's width in centimetres, or in percent of half the screen's height.
const VRM0_OUTLINE_UNIT: f32 = 0.01;

/// Amends the glTF materials of a file with what its VRM extensions say of them.
pub(super) fn read_all(json: &Value, materials: &mut [Appearance]) {
    for (index, appearance) in materials.iter_mut().enumerate() {
        if let Some(mtoon) = json["materials"][index]["extensions"].get("VRMC_materials_mtoon") {
            read_toon(json, mtoon, appearance);
        } else {
            read_vrm0_material(
                json,
                &json["extensions"]["VRM"]["materialProperties"][index],
                appearance,
            );
        }
    }
}

/// Reads the extension `VRMC_materials_mtoon`.
fn read_toon(json: &Value, mtoon: &Value, appearance: &mut Appearance) {
    appearance.unlit = false;
    appearance.shows_vertex_colours = false;
    appearance.specular = None;
    appearance.metallic = 0.0;
    appearance.roughness = 1.0;
    appearance.textures.retain(|texture| {
        [shader::BASE, shader::NORMAL, shader::EMISSION].contains(&texture.binding)
    });

    let base = appearance.texture(shader::BASE).cloned();
    let shade = gltf_material::texture(json, toon::SHADE, &mtoon["shadeMultiplyTexture"]);
    let has_shade_settings = shade.is_some() || mtoon.get("shadeColorFactor").is_some();
    let shade_is_base = !has_shade_settings
        || shade
            .as_ref()
            .zip(base.as_ref())
            .is_some_and(|(shade, base)| shade.image == base.image);
    appearance.textures.extend(shade.filter(|_| !shade_is_base));
    for (binding, name) in [
        (toon::MATCAP, "matcapTexture"),
        (toon::RIM_MASK, "rimMultiplyTexture"),
        (toon::OUTLINE_WIDTH, "outlineWidthMultiplyTexture"),
    ] {
        appearance
            .textures
            .extend(gltf_material::texture(json, binding, &mtoon[name]));
    }

    let shade_colour = if has_shade_settings {
        vector(&mtoon["shadeColorFactor"], 1.0)
    } else {
        appearance.colour
    };
    let has_matcap = appearance.texture(toon::MATCAP).is_some();
    let outline_mode = mtoon["outlineWidthMode"].as_str().unwrap_or("none");
    appearance.toon = Some(Toon {
        shade_ratio: toon::shade_ratio(shade_colour, appearance.colour),
        shade_is_base,
        shading_shift: number(&mtoon["shadingShiftFactor"], 0.0),
        shading_sharpness: number(&mtoon["shadingToonyFactor"], 0.9),
        rim: Rim {
            colour: vector(&mtoon["parametricRimColorFactor"], 0.0),
            power: number(&mtoon["parametricRimFresnelPowerFactor"], 5.0),
            lift: number(&mtoon["parametricRimLiftFactor"], 0.0),
            matcap_colour: if has_matcap {
                vector(&mtoon["matcapFactor"], 1.0)
            } else {
                Vec3::zeros()
            },
            lit_fraction: number(&mtoon["rimLightingMixFactor"], 1.0),
        },
        outline: (outline_mode != "none").then(|| Outline {
            width: number(&mtoon["outlineWidthFactor"], 0.0),
            is_on_screen: outline_mode == "screenCoordinates",
            colour: vector(&mtoon["outlineColorFactor"], 0.0),
            lit_fraction: number(&mtoon["outlineLightingMixFactor"], 1.0),
        }),
    });

    let scroll_speeds = [
        "uvAnimationScrollXSpeedFactor",
        "uvAnimationScrollYSpeedFactor",
        "uvAnimationRotationSpeedFactor",
    ];
    if scroll_speeds
        .iter()
        .any(|&speed| number(&mtoon[speed], 0.0) != 0.0)
    {
        appearance
            .undrawn_feature_warnings
            .push("the texture does not scroll or turn");
    }
    if mtoon.get("shadingShiftTexture").is_some() {
        appearance.undrawn_feature_warnings.push(
            "the shading shift texture is left out, so only the light decides where the shade is",
        );
    }
}

/// Reads a version 0 material, which keeps its true values under Unity's names. Its glTF material
/// is only a stand-in.
fn read_vrm0_material(json: &Value, unity: &Value, appearance: &mut Appearance) {
    let floats = &unity["floatProperties"];
    let cut_out = AlphaMode::Mask {
        cutoff: number(&floats["_Cutoff"], 0.5),
    };
    let shader_name = unity["shader"].as_str().unwrap_or_default();
    appearance.alpha = match shader_name {
        // MToon's blend modes are 0 for opaque, 1 for cut-out, and higher for transparent.
        "VRM/MToon" => match floats["_BlendMode"].as_f64() {
            None => appearance.alpha,
            Some(0.0) => AlphaMode::Opaque,
            Some(1.0) => cut_out,
            Some(_) => AlphaMode::Blend,
        },
        "VRM/UnlitTexture" => AlphaMode::Opaque,
        "VRM/UnlitCutout" => cut_out,
        "VRM/UnlitTransparent" | "VRM/UnlitTransparentZWrite" => AlphaMode::Blend,
        _ => return,
    };

    let vectors = &unity["vectorProperties"];
    if let Some(colour) = vectors.get("_Color") {
        appearance.colour = vector(colour, 1.0).map(texels::linear);
        appearance.opacity = number(&colour[3], 1.0);
    }
    if let Some(emission) = vectors.get("_EmissionColor") {
        appearance.emission = vector(emission, 0.0);
    }
    if let Some(cull_mode) = floats["_CullMode"].as_f64() {
        // Cull mode 0 is off.
        appearance.two_sided = cull_mode == 0.0;
    }
    for (binding, name) in [
        (shader::BASE, "_MainTex"),
        (shader::NORMAL, "_BumpMap"),
        (shader::EMISSION, "_EmissionMap"),
    ] {
        if appearance.texture(binding).is_none() {
            appearance.textures.extend(gltf_material::texture(
                json,
                binding,
                &vrm0_texture(unity, name),
            ));
        }
    }

    if shader_name == "VRM/MToon" {
        read_toon(json, &toon_from_vrm0(unity), appearance);
    } else {
        appearance.unlit = true;
        appearance.shows_vertex_colours = false;
    }
}

/// A version 0 material's texture, in the form in which a glTF material refers to one.
fn vrm0_texture(unity: &Value, name: &str) -> Value {
    json!({ "index": unity["textureProperties"][name] })
}

/// Restates a version 0 MToon material as the extension of version 1.
fn toon_from_vrm0(unity: &Value) -> Value {
    let float = |name: &str, default: f32| number(&unity["floatProperties"][name], default);
    let colour = |name: &str| -> [f32; 3] {
        vector(&unity["vectorProperties"][name], 0.0)
            .map(texels::linear)
            .into()
    };

    // The shade gives way to the light between these two cosines of the angle to the light.
    let ramp_start = float("_ShadeShift", 0.0);
    let ramp_end = 1.0 + (ramp_start - 1.0) * float("_ShadeToony", 0.9);
    let (outline_mode, outline_unit) = match float("_OutlineWidthMode", 0.0) {
        1.0 => ("worldCoordinates", VRM0_OUTLINE_UNIT),
        // Version 1 measures it against the whole height, and not half.
        2.0 => ("screenCoordinates", VRM0_OUTLINE_UNIT / 2.0),
        _ => ("none", 0.0),
    };

    let mut mtoon = json!({
        "shadingShiftFactor": -(ramp_start + ramp_end) / 2.0,
        "shadingToonyFactor": 1.0 - (ramp_end - ramp_start) / 2.0,
        "parametricRimColorFactor": colour("_RimColor"),
        "parametricRimFresnelPowerFactor": float("_RimFresnelPower", 1.0),
        "parametricRimLiftFactor": float("_RimLift", 0.0),
        "rimLightingMixFactor": float("_RimLightingMix", 0.0),
        "rimMultiplyTexture": vrm0_texture(unity, "_RimTexture"),
        "matcapTexture": vrm0_texture(unity, "_SphereAdd"),
        "outlineWidthMode": outline_mode,
        "outlineWidthFactor": float("_OutlineWidth", 0.0) * outline_unit,
        "outlineWidthMultiplyTexture": vrm0_texture(unity, "_OutlineWidthTexture"),
        "outlineColorFactor": colour("_OutlineColor"),
        // Colour mode 0 is a fixed colour, and 1 mixes the light in.
        "outlineLightingMixFactor": float("_OutlineColorMode", 0.0) * float("_OutlineLightingMix", 1.0),
        "uvAnimationScrollXSpeedFactor": float("_UvAnimScrollX", 0.0),
        "uvAnimationScrollYSpeedFactor": float("_UvAnimScrollY", 0.0),
        "uvAnimationRotationSpeedFactor": float("_UvAnimRotation", 0.0),
    });
    if unity["vectorProperties"].get("_ShadeColor").is_some() {
        // Authors often leave the shade's texture out, and mean the main one.
        let has_shade_texture = unity["textureProperties"].get("_ShadeTexture").is_some();
        let texture = if has_shade_texture {
            "_ShadeTexture"
        } else {
            "_MainTex"
        };
        mtoon["shadeColorFactor"] = json!(colour("_ShadeColor"));
        mtoon["shadeMultiplyTexture"] = vrm0_texture(unity, texture);
    }
    mtoon
}
