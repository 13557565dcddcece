//! Reads an FBX material. The format leaves much open, and there we do as Blender does.
//!
//! The last argument of `number`, `colour` and `colour_factor` is the default for a property that
//! the file lacks.

use super::{
    appearance::{AlphaMode, Appearance, DEFAULT_ROUGHNESS, Sampler, TextureUse, UvMapping},
    document::Image,
    fbx_mesh::vec3,
};
use crate::{material::shader, math::Vec3};
use fyrox::{
    core::algebra::{Matrix3, Vector2},
    resource::texture::TextureWrapMode,
};
use ufbx::{MaterialMap, ShaderType};

/// The lowest roughness of a Phong material. Old exporters write a shininess that would make skin a
/// mirror.
const MIN_PHONG_ROUGHNESS: f32 = 0.3;

/// A texture's name in the shader, and the FBX texture for it, if the material has one.
type TextureSlot<'a> = (&'static str, Option<&'a ufbx::Texture>);

/// Reads a material, and adds the images that it uses to `images`.
pub(super) fn read(
    scene: &ufbx::Scene,
    material: &ufbx::Material,
    images: &mut Vec<Image>,
) -> Appearance {
    let mut appearance = Appearance {
        name: material.element.name.to_string(),
        // FBX has no alpha mode. A blended material whose alpha turns out to be solid is drawn as
        // an opaque one.
        alpha: AlphaMode::Blend,
        ..Default::default()
    };

    for (binding, texture) in texture_slots(material) {
        let Some(texture) = texture else { continue };
        let image = find_or_add_image(texture, images);
        // The base texture's alpha counts already, so it must not be the opacity map too.
        let repeats_base_alpha = binding == shader::OPACITY
            && appearance
                .texture(shader::BASE)
                .is_some_and(|base| base.image == image);
        if !repeats_base_alpha {
            appearance.textures.push(TextureUse {
                binding,
                image,
                sampler: sampler(texture),
                mapping: mapping(scene, material, texture),
            });
        }
    }

    read_factors(material, &mut appearance);
    appearance.undrawn_feature_warnings = left_out(material);
    appearance
}

/// Whether the material is one of FBX's Lambert or Phong kinds. An unknown kind is taken for one.
fn is_phong(material: &ufbx::Material) -> bool {
    matches!(
        material.shader_type,
        ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong
    )
}

/// Whether the material keeps its transparency in FBX's classic properties, as Blender's also do.
fn is_classic(material: &ufbx::Material) -> bool {
    is_phong(material) || material.shader_type == ShaderType::BlenderPhong
}

/// Chooses the texture for each slot of the shader.
fn texture_slots(material: &ufbx::Material) -> [TextureSlot<'_>; 7] {
    let pbr = &material.pbr;
    let fbx = &material.fbx;

    let base = file_texture(&pbr.base_color).or(file_texture(&fbx.diffuse_color));
    let transparency = if is_classic(material) {
        file_texture(&fbx.transparency_color).or(file_texture(&fbx.transparency_factor))
    } else {
        None
    };
    let normal = file_texture(&pbr.normal_map)
        .or(file_texture(&fbx.normal_map))
        .or(file_texture(&fbx.bump).filter(|texture| is_normal_map(texture)));
    let emission = file_texture(&pbr.emission_color).or(file_texture(&pbr.emission_factor));
    let is_glossiness = material.features.roughness_as_glossiness.enabled;
    let roughness = if is_phong(material) || is_glossiness {
        None
    } else {
        file_texture(&pbr.roughness)
    };

    [
        (shader::BASE, base),
        (shader::OPACITY, transparency.or(file_texture(&pbr.opacity))),
        (shader::NORMAL, normal),
        (shader::EMISSION, emission),
        (shader::METALLIC, file_texture(&pbr.metalness)),
        (shader::ROUGHNESS, roughness),
        (shader::OCCLUSION, file_texture(&pbr.ambient_occlusion)),
    ]
}

/// Whether the material has a texture for the shader's slot `binding`.
fn is_mapped(material: &ufbx::Material, binding: &str) -> bool {
    texture_slots(material)
        .into_iter()
        .any(|(slot, texture)| slot == binding && texture.is_some())
}

/// Sets the colours and factors. A texture replaces a value in FBX, but the shader multiplies the
/// two, so a value that has a texture becomes 1.
fn read_factors(material: &ufbx::Material, appearance: &mut Appearance) {
    let pbr = &material.pbr;
    let scalar_factor = |binding: &str, value: f32| {
        if is_mapped(material, binding) {
            1.0
        } else {
            value.clamp(0.0, 1.0)
        }
    };
    let colour_factor = |binding: &str, map: &MaterialMap, default: f32| {
        if is_mapped(material, binding) {
            Vec3::repeat(1.0)
        } else {
            colour(map, default)
        }
    };

    appearance.colour = colour_factor(shader::BASE, &pbr.base_color, 1.0);
    appearance.emission = colour_factor(shader::EMISSION, &pbr.emission_color, 0.0)
        * number(&pbr.emission_factor, 1.0);
    appearance.metallic = scalar_factor(shader::METALLIC, number(&pbr.metalness, 0.0));

    let opacity = if is_classic(material) {
        classic_opacity(material)
    } else {
        number(&pbr.opacity, 1.0)
    };
    appearance.opacity = scalar_factor(shader::OPACITY, opacity);

    let min_roughness = if is_phong(material) {
        MIN_PHONG_ROUGHNESS
    } else {
        0.0
    };
    let roughness = number(&pbr.roughness, DEFAULT_ROUGHNESS).max(min_roughness);
    appearance.roughness = scalar_factor(shader::ROUGHNESS, roughness);

    if material.shader_type == ShaderType::BlenderPhong {
        appearance.normal_scale = number(&material.fbx.bump_factor, 1.0);
    }
}

/// A warning for each kind of texture that the material has and the shader cannot draw.
fn left_out(material: &ufbx::Material) -> Vec<&'static str> {
    let pbr = &material.pbr;
    let mut effects = Vec::new();

    if file_texture(&material.fbx.bump).is_some() && !is_mapped(material, shader::NORMAL) {
        effects.push("the bump map is left out, so it looks smooth");
    }

    let gloss_maps = [
        &pbr.specular_color,
        &pbr.specular_factor,
        &pbr.glossiness,
        &pbr.roughness,
    ];
    let has_gloss_map = gloss_maps
        .into_iter()
        .any(|map| file_texture(map).is_some());
    if has_gloss_map && !is_mapped(material, shader::ROUGHNESS) {
        effects.push("the specular or gloss map is left out, so it shines evenly");
    }

    if let Some(texture) = &pbr.base_color.texture
        && texture.file_textures.len() > 1
    {
        effects.push("only the first of its layered textures is drawn");
    }
    effects
}

/// A property's number, or `default` if it is missing or not finite.
fn number(map: &MaterialMap, default: f32) -> f32 {
    let value = map.value_vec4.x as f32;
    if map.has_value && value.is_finite() {
        value
    } else {
        default
    }
}

/// A property's colour, or the grey `default` if it is missing or not finite.
fn colour(map: &MaterialMap, default: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let colour = Vec3::from(vec3(ufbx::Vec3 { x, y, z }));
    if map.has_value && crate::math::is_finite(&colour) {
        colour
    } else {
        Vec3::repeat(default)
    }
}

/// The first image file of a property's texture, which may have several layers.
fn file_texture(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture
        .as_ref()?
        .file_textures
        .first()
        .map(|texture| &**texture)
}

/// Whether a bump texture's file name marks it as a normal map. 3ds Max puts normal maps where
/// height maps belong.
fn is_normal_map(texture: &ufbx::Texture) -> bool {
    let name = texture.filename.to_lowercase();
    ["norm", "nrm", "_n."]
        .iter()
        .any(|mark| name.contains(mark))
}

/// The opacity of a classic material. Exporters disagree on which of three properties holds it, and
/// a transparency factor of 0 or 1 is often a mere default.
fn classic_opacity(material: &ufbx::Material) -> f32 {
    let factor = number(&material.fbx.transparency_factor, 0.0);
    if factor > 0.0 && factor < 1.0 {
        return 1.0 - factor;
    }
    let stated =
        ufbx::find_prop(&material.element.props, "Opacity").map(|prop| prop.value_vec4.x as f32);
    stated
        .filter(|x| x.is_finite())
        .unwrap_or(1.0 - factor * colour(&material.fbx.transparency_color, 0.0).mean())
}

/// The index of a texture's image in `images`, to which it is added if it is new.
fn find_or_add_image(texture: &ufbx::Texture, images: &mut Vec<Image>) -> usize {
    let names = [
        &texture.relative_filename,
        &texture.filename,
        &texture.element.name,
    ];
    let name = names
        .iter()
        .find(|name| !name.is_empty())
        .map_or_else(String::new, |name| name.replace('\\', "/"));

    // Exporters drop the folders from embedded names, so two images can share one name.
    let differs = |bytes: &Vec<u8>| !texture.content.is_empty() && bytes[..] != texture.content[..];
    let is_same =
        |image: &Image| image.name == name && !image.embedded.as_ref().is_some_and(differs);
    let image_index = match images.iter().position(is_same) {
        Some(existing) => existing,
        None => {
            images.push(Image {
                name,
                embedded: None,
            });
            images.len() - 1
        }
    };

    // Of several textures with one file, perhaps only one has the embedded bytes.
    if images[image_index].embedded.is_none() && !texture.content.is_empty() {
        images[image_index].embedded = Some(texture.content.to_vec());
    }
    image_index
}

/// A texture's wrap modes. Plain repeating gives `None`, which keeps the file's import options.
fn sampler(texture: &ufbx::Texture) -> Option<Sampler> {
    let wrap = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Clamp => TextureWrapMode::ClampToEdge,
        ufbx::WrapMode::Repeat => TextureWrapMode::Repeat,
    });
    (wrap != [TextureWrapMode::Repeat; 2]).then_some(Sampler {
        is_nearest: false,
        wrap,
    })
}

/// A texture's UV set and UV transform. The set is found by name, in a mesh that has the material.
fn mapping(scene: &ufbx::Scene, material: &ufbx::Material, texture: &ufbx::Texture) -> UvMapping {
    let uses_material = |mesh: &&ufbx::Mesh| {
        mesh.materials
            .iter()
            .any(|candidate| candidate.element.typed_id == material.element.typed_id)
    };
    let mut users = scene
        .meshes
        .iter()
        .map(|mesh| &**mesh)
        .filter(uses_material);
    let set = users.find_map(|mesh| {
        mesh.uv_sets
            .iter()
            .position(|set| *set.name == *texture.uv_set)
    });

    let ufbx::Transform {
        translation, scale, ..
    } = texture.uv_transform;
    let to_uv = &texture.texture_to_uv;
    let transform = if material.shader_type == ShaderType::BlenderPhong {
        // Blender writes the inverse of each step, and its rotation in radians.
        let radians = ufbx::find_prop(&texture.element.props, "Rotation")
            .map_or(0.0, |prop| prop.value_vec4.z);
        let shift = Matrix3::new_translation(&-Vector2::new(translation.x, translation.y));
        Matrix3::new_nonuniform_scaling(&Vector2::new(scale.x, scale.y))
            * Matrix3::new_rotation(radians)
            * shift
    } else {
        // The 2D part of `ufbx`'s 3D transform, row by row.
        Matrix3::new(
            to_uv.m00, to_uv.m01, to_uv.m03, to_uv.m10, to_uv.m11, to_uv.m13, 0.0, 0.0, 1.0,
        )
    };

    // V runs up in FBX, and down in our meshes. This matrix turns `v` into `1 - v`.
    let flip_v = Matrix3::new(1.0, 0.0, 0.0, 0.0, -1.0, 1.0, 0.0, 0.0, 1.0);
    let transform = if texture.has_uv_transform {
        flip_v * transform * flip_v
    } else {
        Matrix3::identity()
    };
    UvMapping {
        set: set.unwrap_or(0) as u32,
        transform: transform.fixed_rows::<2>(0).into_owned().cast(),
    }
}
