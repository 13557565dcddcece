//! The step before combining: gives a look's surfaces one material for each way of drawing.
//!
//! Textures go into an atlas, and colours into the vertices. So looks that differ only in tints share an atlas.

use super::plan::{MeshPlan, SurfacePlan};
use crate::{
    geometry::{self, GeometryExt},
    material::{
        atlas::{self, Atlas},
        shader, texels,
        tile::Tile,
    },
    math::Vec3,
};
use dollworks_core::mesh::{Extra, Geometry};
use fyrox::{
    core::algebra::Vector2,
    material::{Material, MaterialResource},
    scene::mesh::RenderPath,
};
use std::sync::Arc;

/// How far texture coordinates may reach past their texture, as a share of it.
const OVERHANG: f32 = 1.0 / 128.0;

/// What the surfaces of one material must have in common.
#[derive(Clone, Copy, PartialEq)]
struct Way {
    path: RenderPath,
    writes_depth: bool,
    is_unlit: bool,
    blends: bool,
    cutoff: f32,
}

struct Member<'a> {
    surface: &'a mut SurfacePlan,
    /// With all texture coordinates from 0 to 1.
    geometry: Geometry,
    tile: Tile,
    way: Way,
    is_two_sided: bool,
    /// Its material's, which may differ from that of its `way`.
    cutoff: f32,
}

/// Hold the result for as long as the meshes, so that other looks find it.
pub(super) fn apply(meshes: &mut [MeshPlan], size: u32) -> Option<Arc<Atlas>> {
    let plain = meshes
        .iter_mut()
        .filter(|mesh| mesh.blend_shapes.is_empty());
    let members = plain.flat_map(|mesh| {
        let path = mesh.render_path;
        mesh.surfaces
            .iter_mut()
            .filter_map(move |surface| Member::new(surface, path))
    });
    let members: Vec<_> = members.collect();
    let mut looks = members.iter().map(|own| {
        (
            &own.tile.id,
            texels::base_colour(&own.surface.material),
            own.is_two_sided,
            own.cutoff,
        )
    });
    // These combine as they are.
    if looks
        .next()
        .is_none_or(|first| looks.all(|other| other == first))
    {
        return None;
    }
    let atlas = atlas::shared(members.iter().map(|own| &own.tile), size)?;
    let sides: Vec<_> = members
        .iter()
        .map(|own| (own.way, own.is_two_sided))
        .collect();
    let mut materials: Vec<(Way, MaterialResource)> = Vec::new();
    for mut member in members {
        let is_two_sided = sides
            .iter()
            .all(|&(way, is_two_sided)| way != member.way || is_two_sided);
        let place = materials
            .iter()
            .position(|own| own.0 == member.way)
            .unwrap_or_else(|| {
                materials.push((member.way, material(&atlas, member.way, is_two_sided)));
                materials.len() - 1
            });
        member.move_into(&atlas);
        if member.is_two_sided && !is_two_sided {
            add_far_side(&mut member.geometry);
        }
        (member.surface.data, member.surface.material) =
            (member.geometry.into_data(), materials[place].1.clone());
    }
    Some(atlas)
}

impl<'a> Member<'a> {
    /// `None` for a surface that must stay apart.
    fn new(surface: &'a mut SurfacePlan, path: RenderPath) -> Option<Self> {
        let material = &surface.material;
        let ((is_two_sided, writes_depth), tile) =
            (shader::variant(material)?, Tile::of(material)?);
        let cutoff =
            Some(texels::number(material, "alphaCutoff", 0.5)).filter(|&cutoff| cutoff > 0.0)?;
        let is_forward = path == RenderPath::Forward;
        let blends = is_forward && texels::blends(material);
        let way = Way {
            path,
            writes_depth: writes_depth || !is_forward,
            is_unlit: is_forward && texels::flag(material, "unlit"),
            blends,
            cutoff: if blends { cutoff } else { 0.5 },
        };
        let (mut geometry, repeats) = (Geometry::read(&surface.data), tile.repeats());
        for piece in geometry::pieces(geometry.vertices.len(), &geometry.triangles) {
            let middle = piece
                .iter()
                .map(|&own| geometry.vertices[own].tex_coord)
                .sum::<Vector2<f32>>();
            let shift =
                (middle / piece.len() as f32).map(|x| if repeats { x.floor() } else { 0.0 });
            for &vertex in &piece {
                let uv = &mut geometry.vertices[vertex].tex_coord;
                *uv = if tile.is_flat() {
                    Vector2::repeat(0.5)
                } else {
                    *uv - shift
                };
                uv.iter()
                    .all(|x| (-OVERHANG..=1.0 + OVERHANG).contains(x))
                    .then_some(())?;
            }
        }
        Some(Self {
            surface,
            geometry,
            tile,
            way,
            is_two_sided,
            cutoff,
        })
    }

    fn move_into(&mut self, atlas: &Atlas) {
        let (material, (corner, size)) = (&self.surface.material, atlas.place(&self.tile));
        let mut factor = texels::base_colour(material).as_frgba();
        // So each keeps its own outline under the one cutoff.
        factor.w *= self.way.cutoff / self.cutoff;
        if !texels::uses_vertex_colour(material) {
            self.geometry.extras.clear();
        }
        self.geometry
            .extras
            .resize(self.geometry.vertices.len(), Extra::PLAIN);
        for (vertex, Extra { colour, .. }) in self
            .geometry
            .vertices
            .iter_mut()
            .zip(&mut self.geometry.extras)
        {
            vertex.tex_coord = corner + vertex.tex_coord.component_mul(&size);
            let lit = colour.xyz().zip_map(&factor.xyz(), |a, b| {
                texels::srgb(texels::linear(a) * texels::linear(b))
            });
            *colour = lit.push(colour.w * factor.w);
        }
    }
}

/// For a surface with two sides, in a material that draws one.
fn add_far_side(geometry: &mut Geometry) {
    let count = geometry.vertices.len();
    geometry.vertices.extend_from_within(..);
    geometry.extras.extend_from_within(..);
    for vertex in &mut geometry.vertices[count..] {
        (vertex.normal, vertex.tangent) = (-vertex.normal, -vertex.tangent);
    }
    let far: Vec<_> = geometry
        .triangles
        .iter()
        .map(|&[a, b, c]| [a, c, b].map(|own| own + count as u32))
        .collect();
    geometry.triangles.extend(far);
}

fn material(atlas: &Atlas, way: Way, is_two_sided: bool) -> MaterialResource {
    let mut material = Material::from_shader(shader::get(is_two_sided, way.writes_depth));
    atlas
        .pages
        .iter()
        .for_each(|(name, texture)| material.bind(*name, texture.clone()));
    let glows = atlas.pages.iter().any(|page| page.0 == shader::EMISSION);
    material.set_property("emissionStrength", Vec3::repeat(f32::from(glows)));
    material.set_property("metallicFactor", 1.0f32);
    material.set_property("alphaCutoff", way.cutoff);
    material.set_property("unlit", way.is_unlit);
    material.set_property("blend", way.blends || way.path != RenderPath::Forward);
    material.set_property(shader::VERTEX_COLOUR, true);
    MaterialResource::new_embedded(material)
}
