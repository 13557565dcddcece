//! An item that is being worn, and its colours for a wardrobe's buttons.

use super::{
    names::same_name,
    outfit::{Outfit, script_of},
    slot::Slot,
};
use crate::{
    geometry::GeometryExt,
    material::texels::{base_colour, cell_at, multiply, with_texels},
    mesh::Recolour,
};
use dollworks_core::mesh::Geometry;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    material::MaterialResource,
    resource::model::ModelResource,
    scene::mesh::Mesh,
    script::ScriptTrait,
};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WornItem {
    pub slot: Slot,
    /// The name that a `Look` knows it by.
    pub name: String,
    pub display_name: String,
    pub model: ModelResource,
    /// Empty for the item's own colours.
    pub variant: String,
    /// All the variants that it has.
    pub variants: Vec<String>,
    /// Whether another item hides it for now.
    pub covered: bool,
    pub icon: Option<PathBuf>,
    pub tags: Vec<String>,
    /// Held so that it stays loaded, and the next item of that body is tailored sooner.
    pub(super) made_for: Option<ModelResource>,
}

/// A palette cell of one material, and how much of the item it covers.
struct Patch {
    material: MaterialResource,
    cell: Vector2<u32>,
    area: f32,
}

impl WornItem {
    /// A copy of your own script, as its prefab has it.
    pub fn script<T: ScriptTrait + Clone>(&self) -> Option<T> {
        script_of(&self.model)
    }

    /// The item's own colour, then one for each of `variants`. It is the colour of the largest area that a
    /// variant changes. A variant that is a texture has none. It reads the meshes, so keep the result.
    pub fn swatches(&self) -> Vec<Option<Color>> {
        let outfit = Outfit::of(&self.model).unwrap_or_default();
        let size = outfit.palette_size.map(|cells| cells.max(1));
        let is_swapped = |patch: &Patch| {
            outfit.variants.iter().any(|variant| {
                matches!(&variant.recolour, Recolour::Palette(swaps) if swaps.iter().any(|swap| swap.from == patch.cell))
            })
        };
        let patches = self.patches(size);
        let main = patches.iter().max_by(|a, b| {
            is_swapped(a)
                .cmp(&is_swapped(b))
                .then(a.area.total_cmp(&b.area))
        });
        let Some(Patch { material, cell, .. }) = main else {
            return vec![None; self.variants.len() + 1];
        };

        let own = colour(material, *cell, size);
        let variants = self.variants.iter().map(|name| {
            Some(
                match &outfit
                    .variants
                    .iter()
                    .find(|own| same_name(&own.name, name))?
                    .recolour
                {
                    Recolour::Tint(tint) => multiply(own, *tint),
                    Recolour::Material(other) => colour(other, *cell, size),
                    Recolour::Palette(swaps) => swaps
                        .iter()
                        .find(|swap| swap.from == *cell)
                        .map_or(own, |swap| colour(material, swap.to, size)),
                },
            )
        });
        [Some(own)].into_iter().chain(variants).collect()
    }

    fn patches(&self, size: Vector2<u32>) -> Vec<Patch> {
        let (model, mut patches) = (self.model.data_ref(), Vec::<Patch>::new());
        let nodes = model
            .as_loaded_ref()
            .into_iter()
            .flat_map(|model| model.get_scene().graph.linear_iter());
        for surface in nodes
            .filter_map(|node| node.cast::<Mesh>())
            .flat_map(Mesh::surfaces)
        {
            let geometry = Geometry::read(surface.data_ref());
            for triangle in &geometry.triangles {
                let [a, b, c] = triangle.map(|corner| geometry.vertices[corner as usize]);
                let middle = (a.tex_coord + b.tex_coord + c.tex_coord) / 3.0;
                let cell = cell_at(middle, size);
                let area = (b.position - a.position)
                    .cross(&(c.position - a.position))
                    .norm();
                match patches
                    .iter_mut()
                    .find(|patch| patch.cell == cell && patch.material == *surface.material())
                {
                    Some(patch) => patch.area += area,
                    None => patches.push(Patch {
                        material: surface.material().clone(),
                        cell,
                        area,
                    }),
                }
            }
        }
        patches
    }
}

/// At the middle of a palette cell.
fn colour(material: &MaterialResource, cell: Vector2<u32>, size: Vector2<u32>) -> Color {
    let middle = cell
        .cast::<f32>()
        .add_scalar(0.5)
        .component_div(&size.cast());
    multiply(
        base_colour(material),
        with_texels(material, |texel| texel(middle).to_opaque()),
    )
}
