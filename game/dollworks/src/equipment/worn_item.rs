//! An item that is being worn, and its colours for a wardrobe's buttons.
//!
//! A "variant" is another set of colours for the item. Those of its prefab's `Outfit` script can
//! treat its texture as a "palette": a grid of coloured cells, which they swap for one another.

use super::{
    names::same_name,
    outfit::{Outfit, script_of},
    slot::{Slot, SlotSettings},
};
use crate::{
    geometry::GeometryExt,
    material::texels::{base_colour, cell_at, multiply, with_texels},
    mesh::Recolour,
    text,
};
use dollworks_core::{mesh::Geometry, rig::OwnItem};
use fyrox::{
    core::{algebra::Vector2, color::Color},
    material::MaterialResource,
    resource::model::ModelResource,
    scene::mesh::{Mesh, surface::Surface},
    script::ScriptTrait,
};
use std::path::PathBuf;

/// An item that a character has on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WornItem {
    /// The slot that it is in.
    pub slot: Slot,
    /// The name that a `Look` knows it by.
    pub name: String,
    /// The name that players see.
    pub display_name: String,
    /// Its model file or prefab.
    pub model: ModelResource,
    /// The name of the variant that is worn. It is empty for the item's original colours.
    pub variant: String,
    /// The names of all the variants that it has.
    pub variants: Vec<String>,
    /// Whether another item hides it for now.
    pub covered: bool,
    /// Whether its slot is put away. An item for a hand is then on the back or the hip.
    pub is_put_away: bool,
    /// The path of its icon, if it has one.
    pub icon: Option<PathBuf>,
    /// The tags of its `Outfit`.
    pub tags: Vec<String>,
    /// If it is one of the things that the character in `model` comes with: its name among those.
    pub own_item: String,
    /// Whether it is one of the things that its wearer's own body comes with.
    pub comes_with_body: bool,
    /// The body that it was made for. Holding that keeps it loaded, so the next item that was made
    /// for it is tailored (reshaped for its wearer) sooner.
    pub(super) made_for_body: Option<ModelResource>,
}

/// The triangles of an item that have the same material and the same palette cell.
struct Patch {
    material: MaterialResource,
    /// The cell's column and row.
    cell: Vector2<u32>,
    /// Twice the area of the triangles. It is only compared with that of other patches.
    double_area: f32,
}

impl WornItem {
    /// An item of the first outfit of the character in `body`. `name` is what a look calls it.
    pub(super) fn of_own_item(
        slot: &SlotSettings,
        name: String,
        body: &ModelResource,
        item: &OwnItem,
    ) -> Self {
        Self {
            slot: slot.slot.clone(),
            display_name: text::capitalised(&name.replace(['/', '_'], " ")),
            name,
            model: body.clone(),
            variant: String::new(),
            variants: Vec::new(),
            covered: false,
            is_put_away: slot.is_put_away,
            icon: None,
            tags: Vec::new(),
            own_item: item.name.clone(),
            comes_with_body: false,
            made_for_body: None,
        }
    }

    /// Returns a copy of your own script of this type, as the item's prefab has it.
    pub fn script<T: ScriptTrait + Clone>(&self) -> Option<T> {
        script_of(&self.model)
    }

    /// Returns the item's original colour, and then one colour for each of `variants`.
    ///
    /// Each is the colour of the largest area that a palette variant changes, or else of the
    /// largest area of all. A variant that is a texture has none. This reads the meshes, so keep
    /// the result.
    pub fn swatches(&self) -> Vec<Option<Color>> {
        let outfit = Outfit::of(&self.model).unwrap_or_default();
        let palette_size = outfit.palette_size.map(|cells| cells.max(1));

        let patches = self.patches(palette_size);
        // A patch that a variant swaps beats any that none does. Area decides among the rest.
        let main_patch = patches.iter().max_by(|a, b| {
            let by_swapping = is_swapped(&outfit, a.cell).cmp(&is_swapped(&outfit, b.cell));
            by_swapping.then(a.double_area.total_cmp(&b.double_area))
        });
        let Some(patch) = main_patch else {
            return vec![None; self.variants.len() + 1];
        };

        let original = cell_colour(&patch.material, patch.cell, palette_size);
        let mut swatches = vec![Some(original)];
        for name in &self.variants {
            let variant = outfit
                .variants
                .iter()
                .find(|variant| same_name(&variant.name, name));
            let colour =
                variant.map(|variant| patch.recoloured(&variant.recolour, original, palette_size));
            swatches.push(colour);
        }
        swatches
    }

    /// Groups the item's triangles by material and palette cell.
    fn patches(&self, palette_size: Vector2<u32>) -> Vec<Patch> {
        let mut patches = Vec::new();
        // The model of an own item is a whole character, whose colours are not the item's.
        if !self.own_item.is_empty() {
            return patches;
        }
        let model_guard = self.model.data_ref();
        let Some(model) = model_guard.as_loaded_ref() else {
            return patches;
        };

        let nodes = model.get_scene().graph.linear_iter();
        for mesh in nodes.filter_map(|node| node.cast::<Mesh>()) {
            for surface in mesh.surfaces() {
                add_to_patches(&mut patches, surface, palette_size);
            }
        }
        patches
    }
}

impl Patch {
    /// Returns the colour that a variant gives this patch, whose usual colour is `original`.
    fn recoloured(
        &self,
        recolour: &Recolour,
        original: Color,
        palette_size: Vector2<u32>,
    ) -> Color {
        match recolour {
            Recolour::Tint(tint) => multiply(original, *tint),
            Recolour::Material(material) => cell_colour(material, self.cell, palette_size),
            Recolour::Palette(swaps) => match swaps.iter().find(|swap| swap.from == self.cell) {
                Some(swap) => cell_colour(&self.material, swap.to, palette_size),
                None => original,
            },
        }
    }
}

/// Adds each triangle of the surface to the patch of the cell that its centre is mapped to.
fn add_to_patches(patches: &mut Vec<Patch>, surface: &Surface, palette_size: Vector2<u32>) {
    let geometry = Geometry::read(surface.data_ref());
    for triangle in &geometry.triangles {
        let [a, b, c] = triangle.map(|corner| geometry.vertices[corner as usize]);
        let centre_uv = (a.tex_coord + b.tex_coord + c.tex_coord) / 3.0;
        let cell = cell_at(centre_uv, palette_size);
        let double_area = (b.position - a.position)
            .cross(&(c.position - a.position))
            .norm();

        let existing = patches
            .iter_mut()
            .find(|patch| patch.cell == cell && patch.material == *surface.material());
        match existing {
            Some(patch) => patch.double_area += double_area,
            None => patches.push(Patch {
                material: surface.material().clone(),
                cell,
                double_area,
            }),
        }
    }
}

/// Tells whether any palette variant of the outfit swaps this cell for another.
fn is_swapped(outfit: &Outfit, cell: Vector2<u32>) -> bool {
    outfit
        .variants
        .iter()
        .any(|variant| match &variant.recolour {
            Recolour::Palette(swaps) => swaps.iter().any(|swap| swap.from == cell),
            _ => false,
        })
}

/// Returns the material's albedo at the centre of a palette cell.
fn cell_colour(
    material: &MaterialResource,
    cell: Vector2<u32>,
    palette_size: Vector2<u32>,
) -> Color {
    let centre_uv = cell
        .cast::<f32>()
        .add_scalar(0.5)
        .component_div(&palette_size.cast());
    multiply(
        base_colour(material),
        with_texels(material, |texel| texel(centre_uv).to_opaque()),
    )
}
