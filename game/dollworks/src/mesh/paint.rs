//! The paint step: gives an item's surfaces the colours and textures of one of its variants.
//!
//! It copies the materials and the geometry that it changes, so the model stays as it is.
//!
//! A "variant" is another set of colours that an item comes in. A `SurfacePlan` is a surface that
//! is not yet in a scene.

use super::{derivation::Derivation, plan::SurfacePlan};
use crate::{
    geometry::GeometryExt,
    material::{
        shader,
        texels::{base_colour, base_texture, cell_at, multiply},
    },
};
use dollworks_core::mesh::Geometry;
use fyrox::{
    core::{
        algebra::Vector2, color::Color, reflect::prelude::*, type_traits::prelude::*,
        visitor::prelude::*,
    },
    material::{MaterialResource, MaterialResourceExtension},
    resource::texture::{TextureMagnificationFilter, TextureResource, TextureWrapMode},
};
use std::hash::{Hash, Hasher};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// How a variant of an item changes its colours.
// Saved by position: only append.
#[derive(
    Clone, Debug, PartialEq, Visit, Reflect, TypeUuidProvider, AsRefStr, EnumString, VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a306")]
#[non_exhaustive]
pub enum Recolour {
    /// Tints the item.
    Tint(
        /// Multiplies the item's original colours.
        Color,
    ),
    /// Draws the item with another material.
    Material(
        /// Replaces all of the item's materials.
        MaterialResource,
    ),
    /// Swaps colours in an item whose texture is a grid of coloured cells.
    Palette(
        /// Takes colours from other cells of the same texture, which needs no second material.
        Vec<CellSwap>,
    ),
}

impl Default for Recolour {
    fn default() -> Self {
        Self::Tint(Color::WHITE)
    }
}

/// Replaces one cell of a palette texture with another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a307")]
#[visit(optional)]
pub struct CellSwap {
    /// The column and row of a cell that the item uses, from 0 at the top left.
    pub from: Vector2<u32>,
    /// The cell to use in its place.
    pub to: Vector2<u32>,
}

/// All that a variant changes in how an item looks.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Paint {
    /// The change of colours, if any.
    pub recolour: Option<Recolour>,
    /// The number of columns and rows in the item's palette texture.
    pub palette_size: Vector2<u32>,
    /// Replaces the base colour texture.
    pub texture: Option<TextureResource>,
    /// Replaces the normal map.
    pub normal_map: Option<TextureResource>,
}

impl Hash for Paint {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.palette_size, &self.texture, &self.normal_map).hash(hasher);
        match &self.recolour {
            Some(Recolour::Tint(colour)) => [colour.r, colour.g, colour.b, colour.a].hash(hasher),
            Some(Recolour::Material(material)) => material.hash(hasher),
            Some(Recolour::Palette(swaps)) => {
                for swap in swaps {
                    (swap.from, swap.to).hash(hasher);
                }
            }
            None => {}
        }
    }
}

impl Paint {
    /// Returns an error if the variant names a cell outside the palette, or a missing material.
    pub fn check(&self) -> Result<(), String> {
        match &self.recolour {
            Some(Recolour::Palette(swaps)) if !self.are_inside_palette(swaps) => {
                let message = "its variant names a cell outside the palette. Count cells from 0, \
                               and check Palette Size.";
                Err(message.into())
            }
            Some(Recolour::Material(material)) if !material.is_ok() => {
                Err("its variant's material is missing. Choose it again.".into())
            }
            _ => Ok(()),
        }
    }

    fn are_inside_palette(&self, swaps: &[CellSwap]) -> bool {
        let is_inside =
            |cell: &Vector2<u32>| cell.x < self.palette_size.x && cell.y < self.palette_size.y;
        swaps
            .iter()
            .all(|swap| is_inside(&swap.from) && is_inside(&swap.to))
    }

    /// Paints one surface.
    pub fn apply(&self, surface: &mut SurfacePlan) {
        let mut tinted_colour = None;
        match &self.recolour {
            Some(Recolour::Material(material)) => surface.material = material.clone(),
            Some(Recolour::Palette(swaps)) => self.swap_cells(surface, swaps),
            Some(Recolour::Tint(tint)) => {
                tinted_colour = Some(multiply(*tint, base_colour(&surface.material)));
            }
            None => {}
        }

        if tinted_colour.is_some() || self.texture.is_some() || self.normal_map.is_some() {
            self.customise_material(surface, tinted_colour);
        }
    }

    /// Gives a surface a copy of its material, with the variant's textures and base colour.
    fn customise_material(&self, surface: &mut SurfacePlan, tinted_colour: Option<Color>) {
        if let Some(original_texture) = base_texture(&surface.material) {
            for texture in [&self.texture, &self.normal_map].into_iter().flatten() {
                copy_sampler(&original_texture, texture);
            }
        }

        let alpha = base_colour(&surface.material).a;
        surface.material = surface.material.deep_copy_as_embedded();
        let mut material = surface.material.data_ref();
        let Some(material) = material.as_loaded_mut() else {
            return;
        };

        if let Some(colour) = tinted_colour {
            material.set_property("diffuseColor", colour);
        } else if self.texture.is_some() {
            // A white base colour shows the variant's texture as it was painted.
            material.set_property("diffuseColor", Color::WHITE.with_new_alpha(alpha));
        }
        if let Some(texture) = &self.texture {
            material.bind(shader::BASE, texture.clone());
        }
        if let Some(normal_map) = &self.normal_map {
            material.bind(shader::NORMAL, normal_map.clone());
        }
    }

    /// Moves texture coordinates from one palette cell to another. A vertex keeps its position
    /// within the cell, so that a gradient in the palette still shades the item.
    fn swap_cells(&self, surface: &mut SurfacePlan, swaps: &[CellSwap]) {
        let palette_size = self.palette_size.cast::<f32>();
        let mut geometry = Geometry::read(&surface.data);
        for vertex in &mut geometry.vertices {
            let cell = cell_at(vertex.tex_coord, self.palette_size);
            if let Some(swap) = swaps.iter().find(|swap| swap.from == cell) {
                let offset_in_cells = swap.to.cast::<f32>() - swap.from.cast::<f32>();
                vertex.tex_coord += offset_in_cells.component_div(&palette_size);
            }
        }
        let base = std::mem::replace(&mut surface.data, geometry.into_data());
        if swaps.len() <= Derivation::MAX_CELL_SWAPS {
            let derivation = Derivation {
                base,
                palette_size: self.palette_size,
                cell_swaps: swaps.into(),
                hidden_vertices: Vec::new(),
            };
            surface.derivation = Some(derivation.record(&surface.data));
        }
    }
}

/// Makes a variant's texture wrap and filter as the model's texture does, since the two have the
/// same layout.
fn copy_sampler(from: &TextureResource, to: &TextureResource) {
    // The settings are copied out first, so that only one texture is locked at a time.
    let sampler = from.data_ref().as_loaded_ref().map(|texture| {
        (
            texture.s_wrap_mode(),
            texture.t_wrap_mode(),
            texture.magnification_filter(),
            texture.anisotropy_level(),
        )
    });
    let mut to = to.data_ref();
    let Some((s_wrap, t_wrap, filter, anisotropy)) = sampler else {
        return;
    };
    let Some(to) = to.as_loaded_mut() else {
        return;
    };

    // Where the model has the default settings, the variant's texture keeps its import options.
    if [s_wrap, t_wrap] != [TextureWrapMode::Repeat; 2] {
        to.set_s_wrap_mode(s_wrap);
        to.set_t_wrap_mode(t_wrap);
    }
    if filter == TextureMagnificationFilter::Nearest {
        to.set_magnification_filter(filter);
        to.set_anisotropy_level(anisotropy);
    }
}
