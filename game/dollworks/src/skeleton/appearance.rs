//! Reads how the surfaces of a model look in its file: their materials' names, their colours and
//! their default blend shapes.

use super::origin;
use crate::{
    geometry::{Extra, Geometry},
    import,
    material::texels::{self, with_texels},
};
use dollworks_core::rig::{Albedo, Appearance, DefaultShape, Skin};
use fyrox::{
    core::algebra::Vector2,
    material::MaterialResource,
    scene::{mesh::Mesh, node::Node},
};

/// Reads the appearance of one surface of a mesh node.
///
/// All instances of a model share a rig, so what a game has changed on this one is passed over.
pub(super) fn read(node: &Node, skin: &Skin) -> Appearance {
    let in_file = origin::with(node, |_, file, source| Settings::of(&file[source], skin));
    let Some(settings) = in_file.flatten().or_else(|| Settings::of(node, skin)) else {
        return Appearance::default();
    };
    Appearance {
        material_name: (import::material_names(node).nth(skin.index_in_mesh))
            .unwrap_or_default()
            .into(),
        triangle_colours: triangle_colours(&settings.material, &skin.geometry.read()),
        default_shapes: settings.default_shapes,
    }
}

/// What a game can change about a surface.
struct Settings {
    material: MaterialResource,
    default_shapes: Vec<DefaultShape>,
}

impl Settings {
    fn of(node: &Node, skin: &Skin) -> Option<Self> {
        let mesh = node.cast::<Mesh>()?;
        let shapes = mesh.blend_shapes().iter().map(|shape| DefaultShape {
            name: shape.name.clone(),
            percent: shape.weight.round() as i32,
        });
        Some(Self {
            material: mesh.surfaces().get(skin.index_in_mesh)?.material().clone(),
            default_shapes: shapes.filter(|shape| shape.percent != 0).collect(),
        })
    }
}

/// The albedo in the middle of each triangle: the product of the texel, the material's base colour
/// and the first corner's vertex colour.
pub(crate) fn triangle_colours(material: &MaterialResource, geometry: &Geometry) -> Vec<Albedo> {
    let tint = texels::base_colour(material).as_frgb();
    let min_alpha = texels::least_solid_alpha(material).unwrap_or(0);
    let shows_vertex_colours = texels::uses_vertex_colour(material);

    with_texels(material, |texel_at| {
        let albedo = |corners: &[u32; 3]| {
            let uvs = corners.map(|corner| geometry.vertices[corner as usize].tex_coord);
            let texel = texel_at(uvs.iter().sum::<Vector2<f32>>() / 3.0);
            let extra = geometry.extras.get(corners[0] as usize);
            let extra = extra
                .filter(|_| shows_vertex_colours)
                .unwrap_or(&Extra::PLAIN);
            let colour = (texel.as_frgb().component_mul(&tint)).component_mul(&extra.colour.xyz());
            Albedo {
                srgb: colour.map(texels::byte).into(),
                is_cut_out: texel.a < min_alpha,
            }
        };
        geometry.triangles.iter().map(albedo).collect()
    })
}
