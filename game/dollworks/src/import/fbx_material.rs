//! Reads an FBX material. The format leaves much open, and there we do as Blender does.

use super::{
    appearance::{Alpha, Appearance, Mapping, TextureUse},
    document::Image,
    fbx_mesh::vec3,
};
use crate::{material::shader, math::Vec3};
use fyrox::{
    core::algebra::{Matrix3, Vector2},
    resource::texture::TextureWrapMode,
};
use ufbx::{MaterialMap, ShaderType};

/// Old exporters write a shininess that would make skin a mirror.
const MIN_PHONG_ROUGHNESS: f32 = 0.3;

/// Adds the images that it uses to `images`.
pub(super) fn read(
    scene: &ufbx::Scene,
    material: &ufbx::Material,
    images: &mut Vec<Image>,
) -> Appearance {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let is_phong = matches!(
        material.shader_type,
        ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong
    );
    let is_classic = is_phong || material.shader_type == ShaderType::BlenderPhong;
    let transparency = [&fbx.transparency_color, &fbx.transparency_factor]
        .into_iter()
        .filter(|_| is_classic);
    let is_glossiness = material.features.roughness_as_glossiness.enabled;
    let maps = [
        (
            shader::BASE,
            file(&pbr.base_color).or(file(&fbx.diffuse_color)),
        ),
        (
            shader::OPACITY,
            transparency.chain([&pbr.opacity]).find_map(file),
        ),
        (
            shader::NORMAL,
            file(&pbr.normal_map)
                .or(file(&fbx.normal_map))
                .or(file(&fbx.bump).filter(is_normal_map)),
        ),
        (
            shader::EMISSION,
            file(&pbr.emission_color).or(file(&pbr.emission_factor)),
        ),
        (shader::METALLIC, file(&pbr.metalness)),
        (
            shader::ROUGHNESS,
            file(&pbr.roughness).filter(|_| !is_phong && !is_glossiness),
        ),
        (shader::OCCLUSION, file(&pbr.ambient_occlusion)),
    ];
    let mut appearance = Appearance {
        name: material.element.name.to_string(),
        alpha: Alpha::Blend,
        ..Default::default()
    };
    for (binding, texture) in maps {
        let Some(texture) = texture else { continue };
        let image = image(texture, images);
        // The base texture's own alpha counts already.
        if binding != shader::OPACITY
            || appearance
                .texture(shader::BASE)
                .is_none_or(|base| base.image != image)
        {
            let mapping = mapping(scene, material, texture);
            appearance.textures.push(TextureUse {
                binding,
                image,
                sampler: sampler(texture),
                mapping,
            });
        }
    }

    // A texture replaces a value in FBX, but is multiplied by it in the shader.
    let is_mapped = |binding| maps.iter().any(|map| map.0 == binding && map.1.is_some());
    let unless_mapped = |binding, value: f32| {
        if is_mapped(binding) {
            1.0
        } else {
            value.clamp(0.0, 1.0)
        }
    };
    let paint = |binding, map, unset| {
        if is_mapped(binding) {
            Vec3::repeat(1.0)
        } else {
            colour(map, unset)
        }
    };
    appearance.colour = paint(shader::BASE, &pbr.base_color, 1.0);
    appearance.emission =
        paint(shader::EMISSION, &pbr.emission_color, 0.0) * number(&pbr.emission_factor, 1.0);
    appearance.opacity = unless_mapped(
        shader::OPACITY,
        if is_classic {
            classic_opacity(material)
        } else {
            number(&pbr.opacity, 1.0)
        },
    );
    appearance.metallic = unless_mapped(shader::METALLIC, number(&pbr.metalness, 0.0));
    let least = if is_phong { MIN_PHONG_ROUGHNESS } else { 0.0 };
    appearance.roughness = unless_mapped(shader::ROUGHNESS, number(&pbr.roughness, 0.8).max(least));
    if material.shader_type == ShaderType::BlenderPhong {
        appearance.normal_scale = number(&fbx.bump_factor, 1.0);
    }

    let unused = [
        (
            file(&fbx.bump).is_some() && !is_mapped(shader::NORMAL),
            "the bump map is left out, so it looks smooth",
        ),
        (
            [
                &pbr.specular_color,
                &pbr.specular_factor,
                &pbr.glossiness,
                &pbr.roughness,
            ]
            .into_iter()
            .any(|map| file(map).is_some())
                && !is_mapped(shader::ROUGHNESS),
            "the specular or gloss map is left out, so it shines evenly",
        ),
        (
            pbr.base_color
                .texture
                .as_ref()
                .is_some_and(|texture| texture.file_textures.len() > 1),
            "only the first of its layered textures is drawn",
        ),
    ];
    appearance.left_out.extend(
        unused
            .into_iter()
            .filter(|unused| unused.0)
            .map(|unused| unused.1),
    );
    appearance
}

fn number(map: &MaterialMap, unset: f32) -> f32 {
    Some(map.value_vec4.x as f32)
        .filter(|x| map.has_value && x.is_finite())
        .unwrap_or(unset)
}

fn colour(map: &MaterialMap, unset: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let colour = Vec3::from(vec3(ufbx::Vec3 { x, y, z }));
    if map.has_value && crate::math::is_finite(&colour) {
        colour
    } else {
        Vec3::repeat(unset)
    }
}

fn file(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture
        .as_ref()?
        .file_textures
        .first()
        .map(|texture| &**texture)
}

/// 3ds Max puts normal maps where heights belong.
fn is_normal_map(texture: &&ufbx::Texture) -> bool {
    let name = texture.filename.to_lowercase();
    ["norm", "nrm", "_n."]
        .iter()
        .any(|mark| name.contains(mark))
}

/// Exporters disagree on which of three properties holds it. A factor of 0 or 1 is often a mere default.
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

fn image(texture: &ufbx::Texture, images: &mut Vec<Image>) -> usize {
    let names = [
        &texture.relative_filename,
        &texture.filename,
        &texture.element.name,
    ];
    let name = names
        .iter()
        .find(|name| !name.is_empty())
        .map_or_else(String::new, |name| name.replace('\\', "/"));
    // Exporters drop the folders from the names of what they embed.
    let differs = |bytes: &Vec<u8>| !texture.content.is_empty() && bytes[..] != texture.content[..];
    let is_same =
        |image: &Image| image.name == name && !image.embedded.as_ref().is_some_and(differs);
    let place = images.iter().position(is_same).unwrap_or_else(|| {
        images.push(Image {
            name,
            embedded: None,
        });
        images.len() - 1
    });
    // Of several textures with one file, only one may hold its content.
    if images[place].embedded.is_none() && !texture.content.is_empty() {
        images[place].embedded = Some(texture.content.to_vec());
    }
    place
}

/// `None` leaves a texture file its own import options.
fn sampler(texture: &ufbx::Texture) -> Option<(bool, [TextureWrapMode; 2])> {
    let wrap = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Clamp => TextureWrapMode::ClampToEdge,
        ufbx::WrapMode::Repeat => TextureWrapMode::Repeat,
    });
    (wrap != [TextureWrapMode::Repeat; 2]).then_some((false, wrap))
}

fn mapping(scene: &ufbx::Scene, material: &ufbx::Material, texture: &ufbx::Texture) -> Mapping {
    let is_user = |mesh: &&ufbx::Mesh| {
        mesh.materials
            .iter()
            .any(|own| own.element.typed_id == material.element.typed_id)
    };
    let mut users = scene.meshes.iter().map(|mesh| &**mesh).filter(is_user);
    let set = users.find_map(|mesh| {
        mesh.uv_sets
            .iter()
            .position(|set| *set.name == *texture.uv_set)
    });
    let ufbx::Transform {
        translation, scale, ..
    } = texture.uv_transform;
    let m = &texture.texture_to_uv;
    let transform = if material.shader_type == ShaderType::BlenderPhong {
        // Blender writes the inverse of each step, and its turn in radians.
        let turn = ufbx::find_prop(&texture.element.props, "Rotation")
            .map_or(0.0, |prop| prop.value_vec4.z);
        let shift = Matrix3::new_translation(&-Vector2::new(translation.x, translation.y));
        Matrix3::new_nonuniform_scaling(&Vector2::new(scale.x, scale.y))
            * Matrix3::new_rotation(turn)
            * shift
    } else {
        Matrix3::new(m.m00, m.m01, m.m03, m.m10, m.m11, m.m13, 0.0, 0.0, 1.0)
    };
    // V runs up in FBX, and down in our meshes.
    let flip = Matrix3::new(1.0, 0.0, 0.0, 0.0, -1.0, 1.0, 0.0, 0.0, 1.0);
    let transform = if texture.has_uv_transform {
        flip * transform * flip
    } else {
        Matrix3::identity()
    };
    Mapping {
        set: set.unwrap_or(0) as u32,
        transform: transform.fixed_rows::<2>(0).into_owned().cast(),
    }
}
