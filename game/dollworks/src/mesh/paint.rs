//! Gives an item's surfaces a variant's colours. It never changes the model.

use super::plan::SurfacePlan;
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

// Saved by position: only append.
#[derive(
    Clone, Debug, PartialEq, Visit, Reflect, TypeUuidProvider, AsRefStr, EnumString, VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a306")]
#[non_exhaustive]
pub enum Recolour {
    Tint(
        /// Multiplies the item's own colours.
        Color,
    ),
    Material(
        /// Replaces all of the item's materials.
        MaterialResource,
    ),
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a307")]
#[visit(optional)]
pub struct CellSwap {
    /// The column and row of a cell that the item uses, from 0 at the top left.
    pub from: Vector2<u32>,
    /// The cell to use in its place.
    pub to: Vector2<u32>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Paint {
    pub recolour: Option<Recolour>,
    pub palette_size: Vector2<u32>,
    pub texture: Option<TextureResource>,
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
    pub fn check(&self) -> Result<(), String> {
        let is_inside =
            |cell: &Vector2<u32>| cell.x < self.palette_size.x && cell.y < self.palette_size.y;
        match &self.recolour {
            Some(Recolour::Palette(swaps)) if !swaps.iter().all(|swap| is_inside(&swap.from) && is_inside(&swap.to)) => {
                Err("its variant names a cell outside the palette. Count cells from 0, and check Palette Size.".into())
            }
            Some(Recolour::Material(material)) if !material.is_ok() => Err("its variant's material is missing. Choose it again.".into()),
            _ => Ok(()),
        }
    }

    pub fn apply(&self, surface: &mut SurfacePlan) {
        let mut tint = None;
        match &self.recolour {
            Some(Recolour::Material(material)) => surface.material = material.clone(),
            Some(Recolour::Palette(swaps)) => self.swap_cells(surface, swaps),
            Some(Recolour::Tint(colour)) => {
                tint = Some(multiply(*colour, base_colour(&surface.material)))
            }
            None => {}
        }
        if tint.is_none() && self.texture.is_none() && self.normal_map.is_none() {
            return;
        }
        let own = base_texture(&surface.material);
        for (own, texture) in own.iter().flat_map(|own| {
            self.texture
                .iter()
                .chain(&self.normal_map)
                .map(move |texture| (own, texture))
        }) {
            copy_sampler(own, texture);
        }
        let alpha = base_colour(&surface.material).a;
        surface.material = surface.material.deep_copy_as_embedded();
        let mut material = surface.material.data_ref();
        let Some(material) = material.as_loaded_mut() else {
            return;
        };
        // A variant's texture shows as it was painted.
        if let Some(colour) = tint.or(self
            .texture
            .as_ref()
            .map(|_| Color::WHITE.with_new_alpha(alpha)))
        {
            material.set_property("diffuseColor", colour);
        }
        for (name, texture) in [
            (shader::BASE, &self.texture),
            (shader::NORMAL, &self.normal_map),
        ] {
            texture
                .iter()
                .for_each(|texture| material.bind(name, texture.clone()));
        }
    }

    /// A vertex keeps its place within the cell, so that a gradient in the palette still shades.
    fn swap_cells(&self, surface: &mut SurfacePlan, swaps: &[CellSwap]) {
        let size = self.palette_size.cast::<f32>();
        let mut geometry = Geometry::read(&surface.data);
        for vertex in &mut geometry.vertices {
            let cell = cell_at(vertex.tex_coord, self.palette_size);
            if let Some(swap) = swaps.iter().find(|swap| swap.from == cell) {
                vertex.tex_coord +=
                    (swap.to.cast::<f32>() - swap.from.cast::<f32>()).component_div(&size);
            }
        }
        surface.data = geometry.into_data();
    }
}

/// A texture beside a model has the same layout as the model's own, so it must wrap and stay sharp as that does.
fn copy_sampler(from: &TextureResource, to: &TextureResource) {
    let sampler = from.data_ref().as_loaded_ref().map(|own| {
        (
            own.s_wrap_mode(),
            own.t_wrap_mode(),
            own.magnification_filter(),
            own.anisotropy_level(),
        )
    });
    let mut to = to.data_ref();
    let (Some((s, t, filter, anisotropy)), Some(to)) = (sampler, to.as_loaded_mut()) else {
        return;
    };
    // A model that asks for nothing leaves the texture its own import options.
    if [s, t] != [TextureWrapMode::Repeat; 2] {
        to.set_s_wrap_mode(s);
        to.set_t_wrap_mode(t);
    }
    if filter == TextureMagnificationFilter::Nearest {
        to.set_magnification_filter(filter);
        to.set_anisotropy_level(anisotropy);
    }
}
