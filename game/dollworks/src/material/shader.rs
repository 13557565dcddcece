//! The shader of imported materials. It takes every name that the engine's glTF shader takes.
//!
//! The engine fixes culling and depth writing in a shader, so there is one for each choice of them.

use fyrox::{
    asset::{builtin::BuiltInResource, manager::ResourceManager, untyped::ResourceKind},
    core::{Uuid, uuid},
    graphics::CullFace,
    material::{
        MaterialResource,
        shader::{Shader, ShaderResource, ShaderSourceCode},
    },
};
use std::sync::LazyLock;

pub(crate) const BASE: &str = "diffuseTexture";
pub(crate) const NORMAL: &str = "normalTexture";
pub(crate) const METALLIC_ROUGHNESS: &str = "metallicRoughnessTexture";
pub(crate) const EMISSION: &str = "emissionTexture";
pub(crate) const OCCLUSION: &str = "aoTexture";
pub(crate) const OPACITY: &str = "opacityTexture";
pub(crate) const METALLIC: &str = "metallicTexture";
pub(crate) const ROUGHNESS: &str = "roughnessTexture";
pub(crate) const SPECULAR_GLOSSINESS: &str = "specularGlossinessTexture";

pub(crate) const VERTEX_COLOUR: &str = "useVertexColor";

/// A texture's place here is its bit in `secondUvMaps`, and its number in `surface.glsl`.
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

/// Saved materials refer to these ids.
const VARIANTS: [(&str, Uuid); 4] = [
    ("Dollworks", uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a701")),
    (
        "Dollworks Two Sides",
        uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a702"),
    ),
    (
        "Dollworks Blend",
        uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a703"),
    ),
    (
        "Dollworks Blend Two Sides",
        uuid!("0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a704"),
    ),
];

static SHADERS: LazyLock<[ShaderResource; 4]> = LazyLock::new(|| {
    std::array::from_fn(|i| {
        let (name, id) = VARIANTS[i];
        ShaderResource::new_ok(
            id,
            ResourceKind::External,
            assemble(name, i % 2 == 1, i < 2),
        )
    })
});

/// `writes_depth` is for the forward pass. The other passes always write it.
pub(crate) fn get(two_sided: bool, writes_depth: bool) -> ShaderResource {
    SHADERS[usize::from(two_sided) + 2 * usize::from(!writes_depth)].clone()
}

/// The reverse of [`get`]. It goes by the id, since each hot reload makes the shaders again.
pub(crate) fn variant(material: &MaterialResource) -> Option<(bool, bool)> {
    let id = material
        .data_ref()
        .as_loaded_ref()?
        .shader()
        .resource_uuid();
    VARIANTS
        .iter()
        .position(|own| own.1 == id)
        .map(|place| (place % 2 == 1, place < 2))
}

pub(crate) fn is_ours(material: &MaterialResource) -> bool {
    variant(material).is_some()
}

/// Lets saved scenes and the editor find the shaders.
pub(crate) fn register(resources: &ResourceManager) {
    for ((name, _), shader) in VARIANTS.iter().zip(&*SHADERS) {
        resources
            .state()
            .built_in_resources
            .add(BuiltInResource::new_no_source(name, shader.clone()));
    }
}

fn assemble(name: &str, two_sided: bool, writes_depth: bool) -> Shader {
    let mut shader =
        Shader::from_string(include_str!("passes.ron")).expect("passes.ron is a shader");
    shader.definition.name = name.into();
    for pass in &mut shader.definition.passes {
        let main = match pass.name.as_str() {
            "GBuffer" => include_str!("deferred.glsl"),
            "Forward" => include_str!("forward.glsl"),
            _ => include_str!("shadow.glsl"),
        };
        pass.vertex_shader = ShaderSourceCode(include_str!("vertex.glsl").into());
        // `passes.ron` gives a pass its `#define`s.
        pass.fragment_shader.0 += &["\n", include_str!("surface.glsl"), main].concat();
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
            let (id, copy) = (
                get(two_sided, writes_depth).resource_uuid(),
                assemble("", two_sided, writes_depth),
            );
            let earlier = ShaderResource::new_ok(id, ResourceKind::External, copy);
            assert_eq!(variant_of(earlier), Some((two_sided, writes_depth)));
        }
        assert_eq!(variant_of(Material::standard().shader().clone()), None);
    }
}
