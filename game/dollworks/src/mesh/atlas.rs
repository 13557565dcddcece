//! The atlas step: gives a look's surfaces one material for each render state, so that the next
//! step can combine them.
//!
//! Textures go into an atlas, and base colours into the vertex colours. So looks that differ only
//! in their tints share an atlas.
//!
//! A "look" is a body with all of its items. A "plan" describes a mesh or a surface that is not yet
//! in a scene. A `Tile` is one material's textures and factors, which get one rectangle of the
//! atlas. The atlas has one texture, or "page", for each kind of map.

use super::plan::{MeshPlan, SurfacePlan};
use crate::{
    geometry::GeometryExt,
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

/// How far texture coordinates may reach past their texture, as a fraction of its size.
const MAX_UV_OVERHANG: f32 = 1.0 / 128.0;

/// The alpha cutoff of a material that sets none, and of every atlas material that does not blend.
const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;

/// The settings that surfaces must have in common to use one material.
#[derive(Clone, Copy, PartialEq)]
struct RenderState {
    path: RenderPath,
    writes_depth: bool,
    is_unlit: bool,
    blends: bool,
    alpha_cutoff: f32,
}

/// A surface that can move into the atlas.
struct Candidate<'a> {
    surface: &'a mut SurfacePlan,
    /// A copy of the surface's geometry, with its texture coordinates brought between 0 and 1.
    geometry: Geometry,
    tile: Tile,
    state: RenderState,
    is_two_sided: bool,
    /// The cutoff of the surface's material, which may differ from the one in `state`.
    original_alpha_cutoff: f32,
}

/// Moves every surface that allows it into one atlas, which is `size` pixels on a side.
///
/// Returns `None`, and changes nothing, if the surfaces need no atlas or do not fit in one. Hold
/// the result for as long as the meshes, so that other looks find it in the cache.
pub(super) fn apply(meshes: &mut [MeshPlan], size: u32) -> Option<Arc<Atlas>> {
    let mut candidates = Vec::new();
    // A mesh with blend shapes is never combined, so it would gain nothing from the atlas.
    for mesh in meshes
        .iter_mut()
        .filter(|mesh| mesh.blend_shapes.is_empty())
    {
        let path = mesh.render_path;
        for surface in &mut mesh.surfaces {
            candidates.extend(Candidate::new(surface, path));
        }
    }
    if all_look_alike(&candidates) {
        return None;
    }

    let atlas = atlas::shared(candidates.iter().map(|candidate| &candidate.tile), size)?;

    // A shared material draws back faces only if every surface that uses it is two-sided.
    let one_sided_states: Vec<RenderState> = candidates
        .iter()
        .filter(|candidate| !candidate.is_two_sided)
        .map(|candidate| candidate.state)
        .collect();

    let mut materials: Vec<(RenderState, MaterialResource)> = Vec::new();
    for mut candidate in candidates {
        let draws_back_faces = !one_sided_states.contains(&candidate.state);
        let existing = materials
            .iter()
            .find(|(state, _)| *state == candidate.state);
        let material = match existing {
            Some((_, material)) => material.clone(),
            None => {
                let material = atlas_material(&atlas, candidate.state, draws_back_faces);
                materials.push((candidate.state, material.clone()));
                material
            }
        };

        candidate.move_into(&atlas);
        if candidate.is_two_sided && !draws_back_faces {
            add_back_faces(&mut candidate.geometry);
        }
        candidate.surface.data = candidate.geometry.into_data();
        candidate.surface.material = material;
    }
    Some(atlas)
}

/// Whether the surfaces all have the same textures and settings, and so combine with no atlas.
fn all_look_alike(candidates: &[Candidate]) -> bool {
    let mut appearances = candidates.iter().map(|candidate| {
        (
            &candidate.tile.id,
            texels::base_colour(&candidate.surface.material),
            candidate.is_two_sided,
            candidate.original_alpha_cutoff,
        )
    });
    let Some(first) = appearances.next() else {
        return true;
    };
    appearances.all(|other| other == first)
}

impl<'a> Candidate<'a> {
    /// Returns `None` for a surface that must keep its material, such as one with a custom shader,
    /// with no alpha test, or with a texture that repeats across it.
    fn new(surface: &'a mut SurfacePlan, path: RenderPath) -> Option<Self> {
        let material = &surface.material;
        let (is_two_sided, writes_depth) = shader::variant(material)?;
        let tile = Tile::of(material)?;
        let alpha_cutoff = texels::number(material, "alphaCutoff", DEFAULT_ALPHA_CUTOFF);
        let has_alpha_test = alpha_cutoff > 0.0;
        if !has_alpha_test {
            return None;
        }

        let is_forward = path == RenderPath::Forward;
        let blends = is_forward && texels::blends(material);
        let state = RenderState {
            path,
            writes_depth: writes_depth || !is_forward,
            is_unlit: is_forward && texels::flag(material, "unlit"),
            blends,
            alpha_cutoff: if blends {
                alpha_cutoff
            } else {
                DEFAULT_ALPHA_CUTOFF
            },
        };

        let geometry = with_uvs_in_unit_square(Geometry::read(&surface.data), &tile)?;
        Some(Self {
            surface,
            geometry,
            tile,
            state,
            is_two_sided,
            original_alpha_cutoff: alpha_cutoff,
        })
    }

    /// Points the texture coordinates at the surface's tile, and bakes the material's base colour
    /// into the vertex colours.
    fn move_into(&mut self, atlas: &Atlas) {
        let material = &self.surface.material;
        let (tile_corner, tile_size) = atlas.place(&self.tile);

        let mut base_colour = texels::base_colour(material).as_frgba();
        // With its alpha scaled, the shared cutoff cuts the same outline as the original one did.
        base_colour.w *= self.state.alpha_cutoff / self.original_alpha_cutoff;

        let geometry = &mut self.geometry;
        // `extras` has the vertex colours. The atlas material shows them, so drop any that the old
        // material ignored. `PLAIN` is opaque white.
        if !texels::uses_vertex_colour(material) {
            geometry.extras.clear();
        }
        geometry
            .extras
            .resize(geometry.vertices.len(), Extra::PLAIN);

        for (vertex, extra) in geometry.vertices.iter_mut().zip(&mut geometry.extras) {
            vertex.tex_coord = tile_corner + vertex.tex_coord.component_mul(&tile_size);
            let tinted = extra.colour.xyz().zip_map(&base_colour.xyz(), |a, b| {
                texels::srgb(texels::linear(a) * texels::linear(b))
            });
            extra.colour = tinted.push(extra.colour.w * base_colour.w);
        }
    }
}

/// Shifts each connected piece by whole repeats of the texture, to bring its texture coordinates
/// between 0 and 1. Returns `None` if one stays outside, since a tile of an atlas cannot repeat.
fn with_uvs_in_unit_square(mut geometry: Geometry, tile: &Tile) -> Option<Geometry> {
    let repeats = tile.repeats();
    let allowed = -MAX_UV_OVERHANG..=1.0 + MAX_UV_OVERHANG;

    for piece in dollworks_core::mesh::pieces(geometry.vertices.len(), &geometry.triangles) {
        let uv_sum = piece
            .iter()
            .map(|&vertex| geometry.vertices[vertex].tex_coord)
            .sum::<Vector2<f32>>();
        let mean_uv = uv_sum / piece.len() as f32;
        let shift = mean_uv.map(|x| if repeats { x.floor() } else { 0.0 });

        for &vertex in &piece {
            let uv = &mut geometry.vertices[vertex].tex_coord;
            // A tile with no textures is the same all over, so its centre serves every vertex.
            *uv = if tile.is_flat() {
                Vector2::repeat(0.5)
            } else {
                *uv - shift
            };
            if !uv.iter().all(|x| allowed.contains(x)) {
                return None;
            }
        }
    }
    Some(geometry)
}

/// Adds a reversed copy of each triangle, for a two-sided surface whose material culls back faces.
fn add_back_faces(geometry: &mut Geometry) {
    let front_count = geometry.vertices.len();
    geometry.vertices.extend_from_within(..);
    geometry.extras.extend_from_within(..);
    for vertex in &mut geometry.vertices[front_count..] {
        vertex.normal = -vertex.normal;
        vertex.tangent = -vertex.tangent;
    }

    let back_faces: Vec<_> = geometry
        .triangles
        .iter()
        .map(|&[a, b, c]| [a, c, b].map(|index| index + front_count as u32))
        .collect();
    geometry.triangles.extend(back_faces);
}

/// Makes the material that draws from the atlas with one render state.
fn atlas_material(atlas: &Atlas, state: RenderState, is_two_sided: bool) -> MaterialResource {
    let mut material = Material::from_shader(shader::get(is_two_sided, state.writes_depth));
    for (name, texture) in &atlas.pages {
        material.bind(*name, texture.clone());
    }

    let has_emission = atlas
        .pages
        .iter()
        .any(|(name, _)| *name == shader::EMISSION);
    // Each tile's factors are baked into the pages, so the material's are 1.
    let emission_strength = if has_emission { 1.0 } else { 0.0 };
    material.set_property("emissionStrength", Vec3::repeat(emission_strength));
    material.set_property("metallicFactor", 1.0f32);
    material.set_property("alphaCutoff", state.alpha_cutoff);
    material.set_property("unlit", state.is_unlit);
    // Only the forward pass reads `blend`. A deferred material keeps the default, which is true.
    material.set_property("blend", state.blends || state.path != RenderPath::Forward);
    material.set_property(shader::VERTEX_COLOUR, true);
    MaterialResource::new_embedded(material)
}
