//! The shader of imported materials. It has every texture and property that the engine's glTF
//! shader has, under the same names.
//!
//! The engine fixes culling and depth writing in a shader, so there is a variant for each
//! combination of the two.

use fyrox::{
    asset::{builtin::BuiltInResource, manager::ResourceManager, untyped::ResourceKind},
    core::{Uuid, uuid},
    graphics::{
        CullFace,
        gpu_program::{SamplerFallback, SamplerKind, ShaderResourceDefinition, ShaderResourceKind},
    },
    material::{
        MaterialResource,
        shader::{Shader, ShaderResource, ShaderSourceCode},
    },
};
use std::sync::LazyLock;

/// The name of the albedo texture, which may also hold alpha.
pub(crate) const BASE: &str = "diffuseTexture";
/// The name of the tangent-space normal map.
pub(crate) const NORMAL: &str = "normalTexture";
/// The name of the texture with roughness in green and metalness in blue, as glTF packs them.
pub(crate) const METALLIC_ROUGHNESS: &str = "metallicRoughnessTexture";
/// The name of the texture of emitted colour.
pub(crate) const EMISSION: &str = "emissionTexture";
/// The name of the ambient occlusion map, which is read from red.
pub(crate) const OCCLUSION: &str = "aoTexture";
/// The name of the separate opacity map, which is read from red or from alpha.
pub(crate) const OPACITY: &str = "opacityTexture";
/// The name of the separate metalness map, which is read from red.
pub(crate) const METALLIC: &str = "metallicTexture";
/// The name of the separate roughness map, which is read from red.
pub(crate) const ROUGHNESS: &str = "roughnessTexture";
/// The name of the texture with the specular colour, and glossiness in alpha.
pub(crate) const SPECULAR_GLOSSINESS: &str = "specularGlossinessTexture";

/// The name of the volume texture that has a mesh's morph targets.
pub(crate) const MORPH_TARGETS: &str = "blendShapesStorage";

/// The name of the property that turns vertex colours on.
pub(crate) const VERTEX_COLOUR: &str = "useVertexColor";

/// The names of the textures. The index of each is its number in `surface.glsl`, and its bit in the
/// property `secondUvMaps`, which says which textures use the second UV set.
pub(crate) const MAPS: [&str; 9] = [
    BASE,
    NORMAL,
    METALLIC_ROUGHNESS,
    EMISSION,
    OCCLUSION,
    OPACITY,
    METALLIC,
    ROUGHNESS,
    SPECULAR_GLOSSINESS,
];

/// One combination of culling and depth writing.
struct Variant {
    name: &'static str,
    /// Saved materials refer to the shader by this id, so it must never change.
    id: Uuid,
    two_sided: bool,
    writes_depth: bool,
}

/// [`variant_index`] depends on this order.
const VARIANTS: [Variant; 4] = [
    Variant {
        name: "Dollworks",
        id: uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a701"),
        two_sided: false,
        writes_depth: true,
    },
    Variant {
        name: "Dollworks Two Sides",
        id: uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a702"),
        two_sided: true,
        writes_depth: true,
    },
    Variant {
        name: "Dollworks Blend",
        id: uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a703"),
        two_sided: false,
        writes_depth: false,
    },
    Variant {
        name: "Dollworks Blend Two Sides",
        id: uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a704"),
        two_sided: true,
        writes_depth: false,
    },
];

const MESH_VERTEX_STAGE: &str = include_str!("vertex.glsl");
const BATCH_VERTEX_STAGE: &str = include_str!("../batch/vertex.glsl");

/// The textures that a batch has in place of the mesh's morph targets, which are the last of its own.
const BATCH_TEXTURES: [&str; 5] = [
    "batchVertices",
    "batchInstances",
    "batchOverlays",
    "batchPoses",
    "batchBakedPoses",
];

/// The shader that draws a batch, for each of [`VARIANTS`]. No saved material refers to these.
static BATCH_SHADERS: LazyLock<[ShaderResource; 4]> = LazyLock::new(|| {
    VARIANTS.map(|variant| {
        let name = format!("{} Batch", variant.name);
        let mut shader = assemble(
            &name,
            variant.two_sided,
            variant.writes_depth,
            BATCH_VERTEX_STAGE,
        );
        let resources = &mut shader.definition.resources;
        let morph_targets = resources
            .extract_if(.., |resource| resource.name.as_str() == MORPH_TARGETS)
            .last();
        let first_binding = morph_targets.expect("passes.ron has them").binding;
        for (name, binding) in BATCH_TEXTURES.into_iter().zip(first_binding..) {
            resources.push(ShaderResourceDefinition {
                name: name.into(),
                kind: ShaderResourceKind::Texture {
                    kind: SamplerKind::Sampler2D,
                    fallback: SamplerFallback::Black,
                },
                binding,
            });
        }
        ShaderResource::new_embedded(shader)
    })
});

/// The shader of each of [`VARIANTS`].
static SHADERS: LazyLock<[ShaderResource; 4]> = LazyLock::new(|| {
    VARIANTS.map(|variant| {
        let shader = assemble(
            variant.name,
            variant.two_sided,
            variant.writes_depth,
            MESH_VERTEX_STAGE,
        );
        ShaderResource::new_ok(variant.id, ResourceKind::External, shader)
    })
});

/// Returns a variant of the shader. `writes_depth` applies to the forward pass; the other passes
/// always write depth.
pub(crate) fn get(two_sided: bool, writes_depth: bool) -> ShaderResource {
    SHADERS[variant_index(two_sided, writes_depth)].clone()
}

/// As [`get`], for drawing a batch.
pub(crate) fn get_batched(two_sided: bool, writes_depth: bool) -> ShaderResource {
    BATCH_SHADERS[variant_index(two_sided, writes_depth)].clone()
}

fn variant_index(two_sided: bool, writes_depth: bool) -> usize {
    match (two_sided, writes_depth) {
        (false, true) => 0,
        (true, true) => 1,
        (false, false) => 2,
        (true, false) => 3,
    }
}

/// Returns the `(two_sided, writes_depth)` of a material's shader, or `None` if it is not ours.
/// Shaders are compared by id, since each hot reload makes them again.
pub(crate) fn variant(material: &MaterialResource) -> Option<(bool, bool)> {
    let id = material
        .data_ref()
        .as_loaded_ref()?
        .shader()
        .resource_uuid();
    VARIANTS
        .iter()
        .find(|variant| variant.id == id)
        .map(|variant| (variant.two_sided, variant.writes_depth))
}

/// Whether a material uses any variant of this shader.
pub(crate) fn is_ours(material: &MaterialResource) -> bool {
    variant(material).is_some()
}

/// Adds the shaders to the built-in resources, so that saved scenes and the editor find them.
pub(crate) fn register(resources: &ResourceManager) {
    for (variant, shader) in VARIANTS.iter().zip(&*SHADERS) {
        resources
            .state()
            .built_in_resources
            .add(BuiltInResource::new_no_source(variant.name, shader.clone()));
    }
}

/// Builds one variant, by filling in the passes of `passes.ron` with the GLSL files.
fn assemble(name: &str, two_sided: bool, writes_depth: bool, vertex_stage: &str) -> Shader {
    let mut shader =
        Shader::from_string(include_str!("passes.ron")).expect("passes.ron is a shader");
    shader.definition.name = name.into();
    let lighting = concat!(include_str!("lights.glsl"), include_str!("toon.glsl"));
    for pass in &mut shader.definition.passes {
        let main = match pass.name.as_str() {
            "GBuffer" => [lighting, include_str!("deferred.glsl")],
            "Forward" => [lighting, include_str!("forward.glsl")],
            _ => ["", include_str!("shadow.glsl")],
        };
        pass.vertex_shader =
            ShaderSourceCode([include_str!("vertex_common.glsl"), vertex_stage].concat());
        // The code is appended, because `passes.ron` starts it with the pass's `#define`s.
        let ShaderSourceCode(fragment_code) = &mut pass.fragment_shader;
        *fragment_code += &["\n", include_str!("surface.glsl"), &main.concat()].concat();
        pass.draw_parameters.cull_face = (!two_sided).then_some(CullFace::Back);
        pass.draw_parameters.depth_write = writes_depth || pass.name != "Forward";
    }
    shader
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox::material::Material;

    #[test]
    fn a_shader_from_before_a_hot_reload_is_still_ours() {
        let variant_of = |shader| {
            variant(&MaterialResource::new_embedded(Material::from_shader(
                shader,
            )))
        };
        for (two_sided, writes_depth) in
            [(false, false), (false, true), (true, false), (true, true)]
        {
            let id = get(two_sided, writes_depth).resource_uuid();
            let copy = assemble("", two_sided, writes_depth, MESH_VERTEX_STAGE);
            let earlier = ShaderResource::new_ok(id, ResourceKind::External, copy);
            assert_eq!(variant_of(earlier), Some((two_sided, writes_depth)));
        }
        assert_eq!(variant_of(Material::standard().shader().clone()), None);
    }
}
